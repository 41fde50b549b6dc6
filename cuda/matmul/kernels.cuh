/* The kernels of the products' routes, which take plans with terms. */
#ifndef ASZ_CUDA_MATMUL_KERNELS_CUH
#define ASZ_CUDA_MATMUL_KERNELS_CUH

#include "route.cuh"

/* For "few_rows". At this depth a lane's plain sum has 256 terms, which keeps the bound. */
constexpr int MOST_FEW_ROWS = 8, MOST_FEW_ROWS_DEPTH = 8192;

using product_routes = routes_for<asz_product>;
product_routes::kernel asz_product_few_rows, asz_product_biased;
DECLARE_BOTH(product_routes::kernel, asz_product_in_passes);
DECLARE_BOTH(product_routes::kernel, asz_product_general);

/* Applies c and the activation to the products that out holds, or to none if there are no terms. */
DECLARE_BOTH(product_routes::kernel, asz_finish_product);

#endif
