/* The kernels of the routes of distances, neighbours and gradients. All but the general ones, and
 * "heaps", compute in f32. */
#ifndef ASZ_CUDA_DISTANCE_KERNELS_CUH
#define ASZ_CUDA_DISTANCE_KERNELS_CUH

#include "packets.cuh"
#include "route.cuh"

/* The most coordinates for "thin" and "nearest", which keep points in registers; and for the routes
 * whose two levels of plain sums would beyond it break the bound. */
constexpr int THIN_DIMENSIONS = 16, NEAREST_DIMENSIONS = 4, PLAIN_DIMENSIONS = 4096;

/* A key has this many bits for a point's index, below those of its distance. Most distances need
 * none for a sign. */
inline __host__ __device__ int key_index_bits(const asz_distance_plan &plan) {
    return plan.metric.formula == FORMULA_NEGATIVE_DOT ? 32 : 33;
}

using distance_routes = routes_for<asz_distance_plan>;
distance_routes::kernel asz_distances_thin, asz_distances_few_rows, asz_distances_centred,
    asz_distances_direct, asz_knn_nearest, asz_knn_select;
DECLARE_BOTH(distance_routes::kernel, asz_distances_general);
DECLARE_BOTH(distance_routes::kernel, asz_knn_in_heaps);

using gradient_routes = routes_for<asz_gradient_plan>;
gradient_routes::kernel asz_gradient_thin, asz_gradient_centred;
DECLARE_BOTH(gradient_routes::kernel, asz_gradient_general);

/* How many other points a block of the gradient route "centred" sums over. */
int64_t asz_others_in_centred_part(const asz_gradient_plan &plan);

inline bool has_f32_points(const asz_distance_plan &plan) {
    return plan.x.dtype == ASZ_F32 && plan.y.dtype == ASZ_F32;
}

/* Whether all points are f32, and can be read four coordinates at a time. */
inline bool has_packets(const asz_distance_plan &plan) {
    const asz_matrix &x = plan.x, &y = plan.y;
    return has_f32_points(plan) && x.column == sizeof(float) && y.column == sizeof(float) &&
           plan.metric.dimensions % 4 == 0 &&
           is_aligned(PACKET_BYTES, x.data, x.row, y.data, y.row) &&
           is_aligned_along(PACKET_BYTES, plan.batch, DISTANCE_X) &&
           is_aligned_along(PACKET_BYTES, plan.batch, DISTANCE_Y);
}

#endif
