/* The kernels of deformable attention and RoI align. In each a real is a position. */
#ifndef ASZ_CUDA_DETECTION_KERNELS_CUH
#define ASZ_CUDA_DETECTION_KERNELS_CUH

#include "route.cuh"

constexpr int HEAD_PACKET = 4; /* channels */

using attention_routes = routes_for<asz_attention_plan>;
attention_routes::kernel asz_attend_in_packets;
DECLARE_BOTH(attention_routes::kernel, asz_attend_general);

/* Each copy takes only the boxes whose positions are in its own arithmetic. */
using roi_kernel = void(asz_queue &, const asz_roi_plan &, bool backward);
DECLARE_BOTH(roi_kernel, asz_align_boxes);

#endif
