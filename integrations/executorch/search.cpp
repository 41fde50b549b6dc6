/* The kernels of search.h. EXECUTORCH_LIBRARY takes only one output, so most unpack their own
 * arguments. */
#include <algorithm>

#include "options.h"

namespace anysize {
namespace {

using executorch::runtime::EValue;
using executorch::runtime::Kernel;
using arguments = executorch::runtime::Span<EValue *>;

template <bool IN_TREE> void search(KernelRuntimeContext &runtime, arguments given) {
    call c(runtime);
    const Tensor &queries = given[0]->toTensor(), &points = given[1]->toTensor();
    const shape rows = shape(queries, IN_TREE ? queries : points, 2).append({size_of(queries, -2)}),
                sizes = shape(rows).append({given[2]->toInt()});
    const bool is_counted = given[4]->toBool();
    const asz_search_options options = {
        measuring(given[5]->toInt(), given[6]->toInt(), given[7]->toDouble()), {}};
    const asz_tensor *counts =
        c.resized(given[10]->toTensor(), is_counted ? rows : shape().append({0}));
    c.check((IN_TREE ? asz_tree_search : asz_search)(
        c.context(), c.resized(given[8]->toTensor(), sizes), c.resized(given[9]->toTensor(), sizes),
        is_counted ? counts : nullptr, c.view(queries), c.view(points), given[3]->toDouble(),
        &options));
}

Tensor &tree_build(KernelRuntimeContext &runtime, const Tensor &points, Tensor &out) {
    call c(runtime);
    const asz_tensor *cloud = c.view(points);
    c.check(asz_tree_build(
        c.context(), c.resized(out, shape().append({std::max<int64_t>(asz_tree_bytes(cloud), 0)})),
        cloud));
    return out;
}

void farthest_points(KernelRuntimeContext &runtime, arguments given) {
    call c(runtime);
    const Tensor &points = given[0]->toTensor();
    c.check(asz_farthest_points(
        c.context(),
        c.resized(given[3]->toTensor(), shape(points, points, 2).append({given[1]->toInt()})),
        c.resized(given[4]->toTensor(), shape(points, points, 1)), c.view(points),
        given[2]->toInt()));
}

/* Registering at start-up is ExecuTorch's own way. NOLINTBEGIN(cert-err58-cpp) */
EXECUTORCH_LIBRARY(anysize, "tree_build.out", tree_build);
const Kernel kernels[] = {Kernel("anysize::search.out", search<false>),
                          Kernel("anysize::tree_search.out", search<true>),
                          Kernel("anysize::farthest_points.out", farthest_points)};
[[maybe_unused]] const auto registered = executorch::runtime::register_kernels(kernels);
/* NOLINTEND(cert-err58-cpp) */

} // namespace
} // namespace anysize
