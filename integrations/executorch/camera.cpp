/* The operators of lenses and frames. Their parameters follow the schemas in anysize.torch. */
#include "options.h"

#include <algorithm>

namespace anysize {
namespace {

using executorch::aten::IntArrayRef;
using executorch::aten::ScalarType;
using Doubles = executorch::runtime::ArrayRef<double>;

/* With too few numbers or too many it stays zero, which the call refuses. */
asz_lens lens_of(int64_t model, Doubles numbers) {
    asz_lens lens = {};
    lens.model = static_cast<asz_lens_model>(model);
    if (numbers.size() == 3 * 9 + 14) {
        std::copy_n(numbers.begin(), 9, lens.camera);
        std::copy_n(numbers.begin() + 9, 14, lens.distortion);
        std::copy_n(numbers.begin() + 23, 9, lens.rotation);
        std::copy_n(numbers.begin() + 32, 9, lens.projection);
    }
    return lens;
}

asz_yuv frame_of(call &c, const Tensor &y, const Tensor &u, const Tensor &v, int64_t colors) {
    return {*c.view(y), *c.view(u), *c.view(v), static_cast<asz_yuv_colors>(colors), {}};
}

/* N and C. A batch of 1 is shared. */
shape pictures(const Tensor &y, const Tensor &positions) {
    return shape().append({size_of(size_of(y, 0) == 1 ? positions : y, 0), 3});
}

Tensor &lens_grid(KernelRuntimeContext &runtime, const Tensor &, int64_t model, Doubles numbers,
                  IntArrayRef size, Tensor &out) {
    call c(runtime);
    const asz_lens lens = lens_of(model, numbers);
    const shape sizes = shape().append({1}).append(size).append({2});
    c.check(asz_lens_grid(c.context(), c.resized(out, sizes), &lens));
    return out;
}

Tensor &undistort(KernelRuntimeContext &runtime, const Tensor &input, int64_t model,
                  Doubles numbers, const OptionalTensor &scale, const OptionalTensor &bias,
                  int64_t interpolation, int64_t padding, int64_t coordinates, bool align_corners,
                  double fill, ScalarType, IntArrayRef size, Tensor &out) {
    call c(runtime);
    const asz_lens lens = lens_of(model, numbers);
    const asz_sample_options options =
        sampling(c, scale, bias, interpolation, padding, coordinates, align_corners, fill);
    const shape sizes = shape().append({size_of(input, 0), size_of(input, 1)}).append(size);
    c.check(asz_undistort(c.context(), c.resized(out, sizes), c.view(input), &lens, &options));
    return out;
}

Tensor &yuv_to_rgb(KernelRuntimeContext &runtime, const Tensor &y, const Tensor &u, const Tensor &v,
                   int64_t colors, ScalarType, Tensor &out) {
    call c(runtime);
    const asz_yuv frame = frame_of(c, y, u, v, colors);
    const shape sizes = pictures(y, y).append({size_of(y, 2), size_of(y, 3)});
    c.check(asz_yuv_to_rgb(c.context(), c.resized(out, sizes), &frame));
    return out;
}

Tensor &resize_yuv(KernelRuntimeContext &runtime, const Tensor &y, const Tensor &u, const Tensor &v,
                   int64_t colors, const OptionalTensor &scale, const OptionalTensor &bias,
                   const OptionalTensor &letterbox, int64_t filter, int64_t alignment,
                   bool antialias, ScalarType, IntArrayRef size, Tensor &out) {
    call c(runtime);
    const asz_yuv frame = frame_of(c, y, u, v, colors);
    const asz_resize_options options =
        resizing(c, scale, bias, letterbox, filter, alignment, antialias);
    const shape sizes = pictures(y, y).append(size);
    c.check(asz_resize_yuv(c.context(), c.resized(out, sizes), &frame, &options));
    return out;
}

Tensor &grid_sample_yuv(KernelRuntimeContext &runtime, const Tensor &y, const Tensor &u,
                        const Tensor &v, int64_t colors, const Tensor &grid,
                        const OptionalTensor &scale, const OptionalTensor &bias,
                        int64_t interpolation, int64_t padding, int64_t coordinates,
                        bool align_corners, double fill, ScalarType, Tensor &out) {
    call c(runtime);
    const asz_yuv frame = frame_of(c, y, u, v, colors);
    const asz_sample_options options =
        sampling(c, scale, bias, interpolation, padding, coordinates, align_corners, fill);
    const shape sizes = pictures(y, grid).append({size_of(grid, 1), size_of(grid, 2)});
    c.check(
        asz_grid_sample_yuv(c.context(), c.resized(out, sizes), &frame, c.view(grid), &options));
    return out;
}

Tensor &warp_yuv(KernelRuntimeContext &runtime, const Tensor &y, const Tensor &u, const Tensor &v,
                 int64_t colors, const Tensor &transform, const OptionalTensor &scale,
                 const OptionalTensor &bias, int64_t interpolation, int64_t padding,
                 int64_t coordinates, bool align_corners, double fill, ScalarType, IntArrayRef size,
                 Tensor &out) {
    call c(runtime);
    const asz_yuv frame = frame_of(c, y, u, v, colors);
    const asz_sample_options options =
        sampling(c, scale, bias, interpolation, padding, coordinates, align_corners, fill);
    const shape sizes = pictures(y, transform).append(size);
    c.check(asz_warp_yuv(c.context(), c.resized(out, sizes), &frame, c.view(transform), &options));
    return out;
}

Tensor &undistort_yuv(KernelRuntimeContext &runtime, const Tensor &y, const Tensor &u,
                      const Tensor &v, int64_t colors, int64_t model, Doubles numbers,
                      const OptionalTensor &scale, const OptionalTensor &bias,
                      int64_t interpolation, int64_t padding, int64_t coordinates,
                      bool align_corners, double fill, ScalarType, IntArrayRef size, Tensor &out) {
    call c(runtime);
    const asz_yuv frame = frame_of(c, y, u, v, colors);
    const asz_lens lens = lens_of(model, numbers);
    const asz_sample_options options =
        sampling(c, scale, bias, interpolation, padding, coordinates, align_corners, fill);
    const shape sizes = pictures(y, y).append(size);
    c.check(asz_undistort_yuv(c.context(), c.resized(out, sizes), &frame, &lens, &options));
    return out;
}

/* Registering at start-up is ExecuTorch's own way. NOLINTBEGIN(cert-err58-cpp) */
EXECUTORCH_LIBRARY(anysize, "lens_grid.out", lens_grid);
EXECUTORCH_LIBRARY(anysize, "undistort.out", undistort);
EXECUTORCH_LIBRARY(anysize, "yuv_to_rgb.out", yuv_to_rgb);
EXECUTORCH_LIBRARY(anysize, "resize_yuv.out", resize_yuv);
EXECUTORCH_LIBRARY(anysize, "grid_sample_yuv.out", grid_sample_yuv);
EXECUTORCH_LIBRARY(anysize, "warp_yuv.out", warp_yuv);
EXECUTORCH_LIBRARY(anysize, "undistort_yuv.out", undistort_yuv);
/* NOLINTEND(cert-err58-cpp) */

} // namespace
} // namespace anysize
