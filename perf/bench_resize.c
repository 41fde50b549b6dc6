#include "bench.h"
#include "core/dtype.h"

typedef struct {
    asz_tensor out, input;
    asz_resize_options options;
} resizing;

static asz_status resize(const asz_context *ctx, const void *arguments) {
    const resizing *r = arguments;
    return asz_resize(ctx, &r->out, &r->input, &r->options);
}

enum { CHW = -1, HWC = 1 };

static void bench(const char *name, asz_resize_options options, asz_dtype dtype, int innermost,
                  const int64_t from[4], int64_t height, int64_t width) {
    if (!selected("resize %s %s %s %lldx%lldx%lld to %lldx%lld", name, dtype_name(dtype),
                  innermost == HWC ? "HWC" : "CHW", (long long)from[1], (long long)from[2],
                  (long long)from[3], (long long)height, (long long)width))
        return;
    const resizing r = {
        random_tensor(dtype, 4, (int64_t[]){from[0], from[1], height, width}, innermost, 0, 0),
        random_tensor(dtype, 4, from, innermost, 0, 255), options};
    measure(&(workload){resize, &r, (double)asz_numel(&r.out), "elem",
                        bytes_of(&r.out) + bytes_of(&r.input), 0, false});
}

void bench_resize(void) {
    const int64_t frame[] = {1, 3, 1080, 1920}, features[] = {1, 64, 80, 80},
                  grey[] = {1, 1, 480, 640};
    const asz_resize_options linear = {ASZ_FILTER_LINEAR}, smooth = {.antialias = true},
                             smooth_cubic = {ASZ_FILTER_CUBIC, .antialias = true};
    bench("antialias", smooth, ASZ_U8, HWC, frame, 224, 224);
    bench("antialias", smooth, ASZ_F32, CHW, frame, 224, 224);
    bench("antialias cubic", smooth_cubic, ASZ_U8, HWC, frame, 224, 224);
    bench("antialias cubic", smooth_cubic, ASZ_U8, HWC, frame, 18, 32);
    bench("area", (asz_resize_options){ASZ_FILTER_AREA}, ASZ_U8, HWC, frame, 384, 682);
    bench("nearest", (asz_resize_options){ASZ_FILTER_NEAREST}, ASZ_U8, HWC, frame, 384, 682);
    bench("linear", linear, ASZ_U8, HWC, frame, 384, 682);
    bench("linear", linear, ASZ_U8, HWC, frame, 1440, 2560);
    bench("linear", linear, ASZ_U8, CHW, grey, 240, 320);
    bench("linear", linear, ASZ_F32, CHW, grey, 720, 960);
    bench("linear", linear, ASZ_F32, CHW, features, 160, 160);
    bench("linear", linear, ASZ_F32, HWC, features, 160, 160);
}
