/* The kernels of asz_resize. */
#ifndef ASZ_CUDA_RESIZE_KERNELS_CUH
#define ASZ_CUDA_RESIZE_KERNELS_CUH

#include "route.cuh"

using resize_routes = routes_for<asz_resize_plan>;
DECLARE_BOTH(resize_routes::kernel, asz_resize_general);
DECLARE_BOTH(routes_for<asz_border_plan>::kernel, asz_paint_border);

#endif
