/* The kernels of detection.h. */
#include <algorithm>

#include "call.h"

namespace anysize {
namespace {

using executorch::aten::IntArrayRef;

Tensor &deformable_attention(KernelRuntimeContext &runtime, const Tensor &value,
                             const Tensor &locations, const Tensor &weights, IntArrayRef numbers,
                             Tensor &out) {
    call c(runtime);
    asz_level levels[ASZ_MAX_LEVELS] = {};
    const size_t count = numbers.size() / 3;
    for (size_t l = 0; l < std::min<size_t>(count, ASZ_MAX_LEVELS); l++)
        levels[l] = {numbers[3 * l], numbers[3 * l + 1], numbers[3 * l + 2]};
    const shape sizes = shape().append(
        {size_of(value, 0), size_of(locations, 1), size_of(value, 2), size_of(value, 3)});
    c.check(asz_deformable_attention(c.context(), c.resized(out, sizes), c.view(value),
                                     c.view(locations), c.view(weights), levels,
                                     static_cast<int>(count)));
    return out;
}

Tensor &roi_align(KernelRuntimeContext &runtime, const Tensor &input, const Tensor &boxes,
                  const OptionalTensor &images, double scale, int64_t samples, bool unaligned,
                  IntArrayRef size, Tensor &out) {
    call c(runtime);
    const asz_roi_options options = {
        scale, samples <= INT32_MAX ? static_cast<int32_t>(samples) : -1, unaligned, {}};
    const shape sizes = shape().append({size_of(boxes, 0), size_of(input, 1)}).append(size);
    c.check(asz_roi_align(c.context(), c.resized(out, sizes), c.view(input), c.view(boxes),
                          c.view(images), &options));
    return out;
}

/* NOLINTBEGIN(cert-err58-cpp): ExecuTorch registers kernels at start-up. */
EXECUTORCH_LIBRARY(anysize, "deformable_attention.out", deformable_attention);
EXECUTORCH_LIBRARY(anysize, "roi_align.out", roi_align);
/* NOLINTEND(cert-err58-cpp) */

} // namespace
} // namespace anysize
