#include "bench.h"
#include "core/dtype.h"

enum { HEIGHT = 1080, WIDTH = 1920, CHW = -1, HWC = 1 };

typedef struct {
    asz_tensor out, image;
    asz_yuv frame;
    asz_lens lens;
    asz_sample_options options;
} camera;

static asz_status convert(const asz_context *ctx, const void *arguments) {
    const camera *c = arguments;
    return asz_yuv_to_rgb(ctx, &c->out, &c->frame);
}

static asz_status resize(const asz_context *ctx, const void *arguments) {
    const camera *c = arguments;
    return asz_resize_yuv(ctx, &c->out, &c->frame, NULL);
}

static asz_status undistort(const asz_context *ctx, const void *arguments) {
    const camera *c = arguments;
    return c->image.data ? asz_undistort(ctx, &c->out, &c->image, &c->lens, &c->options)
                         : asz_undistort_yuv(ctx, &c->out, &c->frame, &c->lens, &c->options);
}

enum { RGB = ASZ_YUV_UYVY + 1 };

/* f32 goes to planes, and bytes to interleaved pixels. */
static void bench(const char *name, asz_status (*call)(const asz_context *, const void *),
                  int layout, asz_dtype dtype, asz_lens_model model,
                  asz_interpolation interpolation) {
    static const char *const layouts[] = {"NV12", "NV21", "I420", "YV12", "YUYV", "UYVY", "RGB"};
    if (!selected("camera %s %s to %s", name, layouts[layout], dtype_name(dtype)))
        return;
    const int64_t frame[] = {1, 3, HEIGHT, WIDTH}, network[] = {1, 3, 384, 640};
    const asz_tensor bytes = random_tensor(ASZ_U8, 4, frame, HWC, 0, 255);
    camera c = {.out = random_tensor(dtype, 4, call == resize ? network : frame,
                                     dtype == ASZ_U8 ? HWC : CHW, 0, 0),
                .lens = {.model = model,
                         .camera = {1400, 0, 955, 0, 1400, 545, 0, 0, 1},
                         .distortion = {-0.3, 0.1, 1e-3, -1e-3}},
                .options.interpolation = interpolation};
    if (layout == RGB)
        c.image = bytes;
    else
        c.frame = asz_yuv_frame(bytes.data, (asz_yuv_layout)layout, HEIGHT, WIDTH, 0);
    const double share = layout == RGB ? 1 : layout >= ASZ_YUV_YUYV ? 2.0 / 3 : 0.5;
    measure(&(workload){call, &c, (double)asz_numel(&c.out), "elem",
                        bytes_of(&c.out) + share * bytes_of(&bytes), 0, false});
}

void bench_camera(void) {
    for (int layout = ASZ_YUV_NV12; layout <= ASZ_YUV_YUYV; layout += 2) {
        bench("convert", convert, layout, ASZ_U8, ASZ_LENS_PINHOLE, ASZ_INTERP_LINEAR);
        bench("resize", resize, layout, ASZ_F32, ASZ_LENS_PINHOLE, ASZ_INTERP_LINEAR);
        bench("pinhole", undistort, layout, ASZ_U8, ASZ_LENS_PINHOLE, ASZ_INTERP_LINEAR);
    }
    bench("convert", convert, ASZ_YUV_NV12, ASZ_F32, ASZ_LENS_PINHOLE, ASZ_INTERP_LINEAR);
    bench("pinhole cubic", undistort, ASZ_YUV_NV12, ASZ_U8, ASZ_LENS_PINHOLE, ASZ_INTERP_CUBIC);
    bench("pinhole", undistort, RGB, ASZ_U8, ASZ_LENS_PINHOLE, ASZ_INTERP_LINEAR);
    bench("fisheye", undistort, RGB, ASZ_U8, ASZ_LENS_FISHEYE, ASZ_INTERP_LINEAR);
}
