/* A thread for each element: any copy, and zeroing. */
#include "copy/kernels.cuh"
#include "elements.cuh"
#include "launch.cuh"

namespace {

enum class conversion { none, through_f32, through_f64 };

template <conversion HOW> struct copy_job {
    asz_copy_plan plan;
    element_mover move;

    template <class Index> DEVICE void operator()(Index element) const {
        const offsets<Index> at = offsets_at(plan.planes, element);
        char *to = plan.dst + at.of[COPY_DST];
        const char *from = plan.src + at.of[COPY_SRC];
        if (HOW == conversion::none)
            move(to, from);
        else if (HOW == conversion::through_f32)
            store_real(plan.dst_dtype, to, load_real(plan.src_dtype, from));
        else if (plan.src_dtype == ASZ_I64)
            set_number(plan.dst_dtype, to,
                       double_of_integer(*reinterpret_cast<const int64_t *>(from),
                                         plan.dst_dtype != ASZ_F64));
        else
            set_number(plan.dst_dtype, to, number_at(plan.src_dtype, from));
    }
};

struct zero_job {
    asz_sequence sequence;
    int64_t first;
    element_mover move;

    template <class Index> DEVICE void operator()(Index item) const {
        move(element_at(sequence, (Index)first + item), nullptr);
    }
};

} // namespace

void asz_copy_general(asz_queue &queue, const asz_copy_plan &plan) {
    const int64_t count = loop_count(&plan.planes);
    const element_mover move(dtype_size(plan.dst_dtype), plan.dst, plan.src);
    if (plan.dst_dtype == plan.src_dtype)
        launch_indexed(queue, count, copy_job<conversion::none>{plan, move});
    else if (goes_through_f32(plan))
        launch_indexed(queue, count, copy_job<conversion::through_f32>{plan, move});
    else
        launch_indexed(queue, count, copy_job<conversion::through_f64>{plan, move});
}

asz_status asz_gpu_zero(const asz_call *call, const asz_sequence *sequence, int64_t first,
                        int64_t count) {
    asz_queue queue(call);
    if (!is_dense(*sequence))
        launch_indexed(
            queue, count,
            zero_job{*sequence, first, element_mover(sequence->size, sequence->data, nullptr)});
    else if (queue.ok())
        queue.check(cudaMemsetAsync(sequence->data + first * sequence->size, 0,
                                    (size_t)(count * sequence->size), queue.device().stream),
                    "zeroing");
    return queue.status();
}
