#include "call.h"

#include <algorithm>
#include <iterator>

#include <executorch/runtime/kernel/thread_parallel_interface.h>

namespace anysize {
namespace {

using executorch::aten::ScalarType;

/* 0, which every call refuses, for one that the library lacks. */
asz_dtype dtype_of(ScalarType type) {
    static constexpr ScalarType in_order[] = {
        ScalarType::Float,        ScalarType::Double, ScalarType::Half, ScalarType::BFloat16,
        ScalarType::Bool,         ScalarType::Byte,   ScalarType::Char, ScalarType::UInt16,
        ScalarType::Short,        ScalarType::Int,    ScalarType::Long, ScalarType::ComplexFloat,
        ScalarType::ComplexDouble};
    const ScalarType *found = std::find(std::begin(in_order), std::end(in_order), type);
    return static_cast<asz_dtype>(found == std::end(in_order) ? 0 : 1 + (found - in_order));
}

void on_runtime_threads(void *runtime, int64_t tasks, void (*run)(void *, int64_t), void *job) {
    const auto run_range = [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; i++)
            run(job, i);
    };
    if (!executorch::extension::parallel_for(0, tasks, 1, run_range))
        static_cast<KernelRuntimeContext *>(runtime)->fail(executorch::runtime::Error::Internal);
}

} // namespace

int64_t size_of(const Tensor &tensor, int64_t dim) {
    const int64_t index = dim < 0 ? tensor.dim() + dim : dim;
    return index >= 0 && index < tensor.dim() ? tensor.size(index) : 1;
}

shape::shape(const Tensor &a, const Tensor &b, int dropped) {
    for (int64_t dim = -std::max(a.dim(), b.dim()); dim < -dropped; dim++)
        append({size_of(a, dim) == 1 ? size_of(b, dim) : size_of(a, dim)});
}

shape &shape::append(executorch::aten::IntArrayRef more) {
    for (const int64_t size : more)
        if (ndim < std::size(sizes))
            sizes[ndim++] = static_cast<executorch::aten::SizesType>(size);
    return *this;
}

call::call(KernelRuntimeContext &of) : runtime(of) {
    settings.error = &error;
    settings.threads = {on_runtime_threads, &runtime,
                        static_cast<int>(executorch::extension::get_thread_count())};
}

const asz_tensor *call::view(const Tensor &tensor) {
    asz_tensor &made = views[used++];
    made.data = tensor.mutable_data_ptr();
    made.dtype = dtype_of(tensor.scalar_type());
    made.ndim = static_cast<int>(tensor.dim());
    for (int dim = 0; dim < std::min(made.ndim, ASZ_MAX_DIMS); dim++) {
        made.shape[dim] = tensor.size(dim);
        made.stride[dim] = tensor.strides()[static_cast<size_t>(dim)];
    }
    return &made;
}

const asz_tensor *call::view(const OptionalTensor &tensor) {
    return tensor ? view(*tensor) : nullptr;
}

const asz_tensor *call::resized(Tensor &out, const shape &to) {
    if (executorch::runtime::resize_tensor(out, to.all()) == executorch::runtime::Error::Ok)
        return view(out);
    views[used].ndim = -1;
    return &views[used++];
}

bool call::check(asz_status status) {
    if (status == ASZ_OK)
        return true;
    ET_LOG(Error, "anysize: %s", error.message);
    runtime.fail(executorch::runtime::Error::InvalidArgument);
    return false;
}

} // namespace anysize
