#include "bench.h"
#include "core/dtype.h"

static asz_status copy(const asz_context *ctx, const void *arguments) {
    const asz_tensor *tensors = arguments;
    return asz_copy(ctx, &tensors[0], &tensors[1]);
}

static void copy_frame(asz_dtype to, int to_last, asz_dtype from, int from_last, int64_t channels) {
    if (!selected("copy %lldx360x640 %s %s to %s %s", (long long)channels, dtype_name(from),
                  from_last ? "CHW" : "HWC", dtype_name(to), to_last ? "CHW" : "HWC"))
        return;
    const int64_t shape[] = {channels, 360, 640};
    const asz_tensor tensors[] = {random_tensor(to, 3, shape, to_last, 0, 0),
                                  random_tensor(from, 3, shape, from_last, 0, 255)};
    measure(&(workload){copy, tensors, (double)asz_numel(tensors), "elem",
                        bytes_of(&tensors[0]) + bytes_of(&tensors[1]), 0, false});
}

void bench_copy(void) {
    enum { CHW = -1, HWC = 0 };
    copy_frame(ASZ_F16, CHW, ASZ_F32, CHW, 3);
    copy_frame(ASZ_F32, CHW, ASZ_U8, CHW, 3);
    copy_frame(ASZ_F32, CHW, ASZ_U8, HWC, 3);
    copy_frame(ASZ_U8, HWC, ASZ_F32, CHW, 3);
    copy_frame(ASZ_F32, HWC, ASZ_F32, CHW, 3);
    copy_frame(ASZ_F32, HWC, ASZ_F32, CHW, 32);
    copy_frame(ASZ_F32, CHW, ASZ_F32, HWC, 32);
}
