/* The kernels of asz_copy's routes. The plan's loop goes in the order of dst's memory. */
#ifndef ASZ_CUDA_COPY_KERNELS_CUH
#define ASZ_CUDA_COPY_KERNELS_CUH

#include "route.cuh"

using copy_routes = routes_for<asz_copy_plan>;
copy_routes::kernel asz_copy_transposing, asz_copy_general;

inline int src_inner_dim(const asz_loop &loop) {
    return nearest_in_src(&loop, loop.dim[loop.ndim - 1].stride[COPY_SRC]);
}

/* The plan with dtypes that pass through f32 unchanged, if it only moves bits and there are such.
 */
inline asz_copy_plan as_numbers(asz_copy_plan plan) {
    const int size = dtype_size(plan.dst_dtype);
    if (plan.dst_dtype == plan.src_dtype && size <= 4)
        plan.dst_dtype = plan.src_dtype = size == 1 ? ASZ_U8 : size == 2 ? ASZ_U16 : ASZ_F32;
    return plan;
}

inline bool goes_through_f32(const asz_copy_plan &plan) {
    const unsigned held = (DTYPE_BIT(ASZ_F32) | DTYPES_NARROW) & ASZ_DTYPES;
    return dtype_in(plan.dst_dtype, held) && dtype_in(plan.src_dtype, held);
}

#endif
