/* The kernels of sampling's routes. All but the general ones work on patches of points, in f32. */
#ifndef ASZ_CUDA_SAMPLE_KERNELS_CUH
#define ASZ_CUDA_SAMPLE_KERNELS_CUH

#include "route.cuh"

/* The dtypes that patches are compiled for, and the channels of a packet. */
constexpr unsigned PATCH_DTYPES = DTYPE_BIT(ASZ_F32) | DTYPE_BIT(ASZ_F16) | DTYPE_BIT(ASZ_U8);
constexpr int PACKET_CHANNELS = 4;

using sample_routes = routes_for<asz_sample_plan>;
sample_routes::kernel asz_sample_in_packets, asz_sample_across_channels, asz_sample_along_rows;
DECLARE_BOTH(sample_routes::kernel, asz_sample_general);
DECLARE_BOTH(sample_routes::kernel, asz_sample_frame);

using sample_backward_routes = routes_for<asz_sample_gradients>;
sample_backward_routes::kernel asz_sample_backward_across_channels, asz_sample_backward_along_rows;
DECLARE_BOTH(sample_backward_routes::kernel, asz_sample_backward_general);

/* The two differ only in their image. */
inline const asz_sample_plan &any_plan_of(const asz_sample_gradients &wanted) {
    return wanted.of_grid ? *wanted.of_grid->sample : *wanted.of_input;
}

#endif
