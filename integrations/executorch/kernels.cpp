/* The forward operators of anysize.torch that have no file of their own. Their parameters follow
 * the schemas there. */
#include "options.h"

#include <algorithm>

namespace anysize {
namespace {

using executorch::aten::IntArrayRef;
using executorch::aten::ScalarType;
using executorch::runtime::EValue;

/* N and C. A batch of 1 is shared. */
shape images(const Tensor &input, const Tensor &positions) {
    const int64_t batch = size_of(size_of(input, 0) == 1 ? positions : input, 0);
    return shape().append({batch, size_of(input, 1)});
}

Tensor &grid_sample(KernelRuntimeContext &runtime, const Tensor &input, const Tensor &grid,
                    const OptionalTensor &scale, const OptionalTensor &bias, int64_t interpolation,
                    int64_t padding, int64_t coordinates, bool align_corners, double fill,
                    ScalarType, Tensor &out) {
    call c(runtime);
    const asz_sample_options options =
        sampling(c, scale, bias, interpolation, padding, coordinates, align_corners, fill);
    shape sizes = images(input, grid);
    for (int64_t dim = 1; dim < grid.dim() - 1; dim++)
        sizes.append({grid.size(dim)});
    c.check(
        asz_grid_sample(c.context(), c.resized(out, sizes), c.view(input), c.view(grid), &options));
    return out;
}

Tensor &warp(KernelRuntimeContext &runtime, const Tensor &input, const Tensor &transform,
             const OptionalTensor &scale, const OptionalTensor &bias, int64_t interpolation,
             int64_t padding, int64_t coordinates, bool align_corners, double fill, ScalarType,
             IntArrayRef size, Tensor &out) {
    call c(runtime);
    const asz_sample_options options =
        sampling(c, scale, bias, interpolation, padding, coordinates, align_corners, fill);
    const shape sizes = images(input, transform).append(size);
    c.check(
        asz_warp(c.context(), c.resized(out, sizes), c.view(input), c.view(transform), &options));
    return out;
}

Tensor &affine_grid(KernelRuntimeContext &runtime, const Tensor &theta, IntArrayRef size,
                    bool align_corners, Tensor &out) {
    call c(runtime);
    const shape sizes = shape()
                            .append({size_of(theta, 0)})
                            .append(size)
                            .append({static_cast<int64_t>(size.size())});
    c.check(asz_affine_grid(c.context(), c.resized(out, sizes), c.view(theta), align_corners));
    return out;
}

Tensor &resize(KernelRuntimeContext &runtime, const Tensor &input, const OptionalTensor &scale,
               const OptionalTensor &bias, const OptionalTensor &letterbox, int64_t filter,
               int64_t alignment, bool antialias, ScalarType, IntArrayRef size, Tensor &out) {
    call c(runtime);
    const asz_resize_options options =
        resizing(c, scale, bias, letterbox, filter, alignment, antialias);
    const shape sizes = images(input, input).append(size);
    c.check(asz_resize(c.context(), c.resized(out, sizes), c.view(input), &options));
    return out;
}

shape product(const Tensor &a, const Tensor &b) {
    return shape(a, b, 2).append({size_of(a, -2), size_of(b, -1)});
}

Tensor &matmul(KernelRuntimeContext &runtime, const Tensor &a, const Tensor &b, Tensor &out) {
    call c(runtime);
    c.check(asz_matmul(c.context(), c.resized(out, product(a, b)), c.view(a), c.view(b)));
    return out;
}

Tensor &addmm(KernelRuntimeContext &runtime, const Tensor &a, const Tensor &b, const Tensor &addend,
              double alpha, double beta, Tensor &out) {
    call c(runtime);
    c.check(asz_addmm(c.context(), c.resized(out, product(a, b)), alpha, c.view(a), c.view(b), beta,
                      c.view(addend)));
    return out;
}

Tensor &linear(KernelRuntimeContext &runtime, const Tensor &x, const Tensor &weight,
               const OptionalTensor &bias, int64_t activation, Tensor &out) {
    call c(runtime);
    const asz_linear_options options = {static_cast<asz_activation>(activation)};
    const shape sizes = shape(x, x, 1).append({size_of(weight, 0)});
    c.check(asz_linear(c.context(), c.resized(out, sizes), c.view(x), c.view(weight), c.view(bias),
                       &options));
    return out;
}

Tensor &linear_quantized(KernelRuntimeContext &runtime, const Tensor &x, const Tensor &weight,
                         const OptionalTensor &bias, const OptionalTensor &scale,
                         const OptionalTensor &multiplier, const OptionalTensor &shift,
                         int64_t input_zero, int64_t output_zero, int64_t least, int64_t most,
                         executorch::aten::ScalarType, Tensor &out) {
    call c(runtime);
    const auto level = [](int64_t wide) {
        return static_cast<int32_t>(std::clamp<int64_t>(wide, INT32_MIN, INT32_MAX));
    };
    const asz_quantized_options options = {
        level(input_zero), level(output_zero), level(least),  level(most),
        c.view(scale),     c.view(multiplier), c.view(shift), {}};
    const shape sizes = shape(x, x, 1).append({size_of(weight, 0)});
    c.check(asz_linear_quantized(c.context(), c.resized(out, sizes), c.view(x), c.view(weight),
                                 c.view(bias), &options));
    return out;
}

Tensor &cdist(KernelRuntimeContext &runtime, const Tensor &x, const Tensor &y, int64_t metric,
              int64_t method, double p, Tensor &out) {
    call c(runtime);
    const asz_distance_options options = measuring(metric, method, p);
    const shape sizes = shape(x, y, 2).append({size_of(x, -2), size_of(y, -2)});
    c.check(asz_cdist(c.context(), c.resized(out, sizes), c.view(x), c.view(y), &options));
    return out;
}

Tensor &pdist(KernelRuntimeContext &runtime, const Tensor &x, int64_t metric, int64_t method,
              double p, Tensor &out) {
    call c(runtime);
    const asz_distance_options options = measuring(metric, method, p);
    const shape sizes = shape(x, x, 2).append({size_of(x, -2) * (size_of(x, -2) - 1) / 2});
    c.check(asz_pdist(c.context(), c.resized(out, sizes), c.view(x), &options));
    return out;
}

/* EXECUTORCH_LIBRARY takes only one output, so this unpacks its own arguments. */
void knn(KernelRuntimeContext &runtime, executorch::runtime::Span<EValue *> given) {
    call c(runtime);
    const Tensor &queries = given[0]->toTensor(), &points = given[1]->toTensor();
    const shape sizes = shape(queries, points, 2).append({size_of(queries, -2), given[2]->toInt()});
    const asz_distance_options options =
        measuring(given[3]->toInt(), given[4]->toInt(), given[5]->toDouble());
    c.check(asz_knn(c.context(), c.resized(given[6]->toTensor(), sizes),
                    c.resized(given[7]->toTensor(), sizes), c.view(queries), c.view(points),
                    &options));
}

Tensor &masked_scatter(KernelRuntimeContext &runtime, const Tensor &input, const Tensor &mask,
                       const Tensor &source, Tensor &out) {
    call c(runtime);
    const asz_tensor *self = c.resized(out, shape(input, mask, 0));
    if (c.check(asz_copy(c.context(), self, c.view(input))))
        c.check(asz_masked_scatter(c.context(), self, nullptr, c.view(mask), c.view(source)));
    return out;
}

Tensor &masked_copy(KernelRuntimeContext &runtime, const Tensor &input, const Tensor &mask,
                    const Tensor &source, Tensor &out) {
    call c(runtime);
    const asz_tensor *self = c.resized(out, shape(input, mask, 0));
    if (c.check(asz_copy(c.context(), self, c.view(input))))
        c.check(asz_masked_copy(c.context(), self, c.view(mask), c.view(source)));
    return out;
}

Tensor &masked_select(KernelRuntimeContext &runtime, const Tensor &input, const Tensor &mask,
                      Tensor &out) {
    call c(runtime);
    const shape both(input, mask, 0);
    int64_t sizes[ASZ_MAX_DIMS] = {}, count = 0;
    const int ndim = static_cast<int>(both.all().size());
    std::copy_n(both.all().begin(), std::min(ndim, ASZ_MAX_DIMS), sizes);
    const asz_tensor spread = asz_expand(c.view(mask), ndim, sizes);
    if (c.check(asz_mask_count(c.context(), &count, &spread)))
        c.check(asz_masked_select(c.context(), c.resized(out, shape().append({count})), nullptr,
                                  c.view(input), &spread));
    return out;
}

/* Registering at start-up is ExecuTorch's own way. NOLINTBEGIN(cert-err58-cpp) */
EXECUTORCH_LIBRARY(anysize, "grid_sample.out", grid_sample);
EXECUTORCH_LIBRARY(anysize, "warp.out", warp);
EXECUTORCH_LIBRARY(anysize, "affine_grid.out", affine_grid);
EXECUTORCH_LIBRARY(anysize, "resize.out", resize);
EXECUTORCH_LIBRARY(anysize, "matmul.out", matmul);
EXECUTORCH_LIBRARY(anysize, "addmm.out", addmm);
EXECUTORCH_LIBRARY(anysize, "linear.out", linear);
EXECUTORCH_LIBRARY(anysize, "linear_quantized.out", linear_quantized);
EXECUTORCH_LIBRARY(anysize, "cdist.out", cdist);
EXECUTORCH_LIBRARY(anysize, "pdist.out", pdist);
EXECUTORCH_LIBRARY(anysize, "masked_scatter.out", masked_scatter);
EXECUTORCH_LIBRARY(anysize, "masked_copy.out", masked_copy);
EXECUTORCH_LIBRARY(anysize, "masked_select.out", masked_select);
[[maybe_unused]] const auto knn_registered =
    executorch::runtime::register_kernel(executorch::runtime::Kernel("anysize::knn.out", knn));
/* NOLINTEND(cert-err58-cpp) */

} // namespace
} // namespace anysize
