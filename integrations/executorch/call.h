/* One execution of a kernel, in anysize's terms. */
#ifndef ASZ_EXECUTORCH_CALL_H
#define ASZ_EXECUTORCH_CALL_H

#include <anysize/anysize.h>

#include <initializer_list>
#include <optional>

#include <executorch/extension/kernel_util/make_boxed_from_unboxed_functor.h>
#include <executorch/runtime/kernel/kernel_includes.h>

namespace anysize {

using executorch::aten::Tensor;
using executorch::runtime::KernelRuntimeContext;
using OptionalTensor = std::optional<Tensor>;

/* Sizes of a result. An input of the wrong rank gives some sizes, which the call then refuses. */
class shape {
  public:
    shape() = default;
    /* The sizes that two tensors broadcast to, without the last `dropped` of each. */
    shape(const Tensor &a, const Tensor &b, int dropped);
    shape &append(executorch::aten::IntArrayRef more);
    shape &append(std::initializer_list<int64_t> more) {
        return append(executorch::aten::IntArrayRef(more.begin(), more.size()));
    }
    executorch::runtime::ArrayRef<executorch::aten::SizesType> all() const { return {sizes, ndim}; }

  private:
    size_t ndim = 0;
    executorch::aten::SizesType sizes[executorch::runtime::kTensorDimensionLimit] = {};
};

/* A negative dimension counts from the end. One that the tensor lacks has size 1. */
int64_t size_of(const Tensor &tensor, int64_t dim);

class call {
  public:
    explicit call(KernelRuntimeContext &of);
    call(const call &) = delete;
    call &operator=(const call &) = delete;

    /* With the runtime's threads. */
    const asz_context *context() const { return &settings; }

    /* These views last as long as the call. */
    const asz_tensor *view(const Tensor &tensor);
    const asz_tensor *view(const OptionalTensor &tensor);
    /* Planned memory has room for the largest shape. If that is too small, the view is invalid. */
    const asz_tensor *resized(Tensor &out, const shape &to);

    /* Logs a refusal, and fails the kernel. Returns whether the status is ASZ_OK. */
    bool check(asz_status status);

  private:
    static constexpr int MOST_VIEWS = 7;

    KernelRuntimeContext &runtime;
    asz_error error = {};
    asz_context settings = {};
    asz_tensor views[MOST_VIEWS] = {};
    int used = 0;
};

} // namespace anysize

#endif
