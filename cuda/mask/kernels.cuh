/* The kernels of the masked operators' routes. */
#ifndef ASZ_CUDA_MASK_KERNELS_CUH
#define ASZ_CUDA_MASK_KERNELS_CUH

#include "route.cuh"

/* A scatter or a select. Its positions are cut into `mask.parts` spans, a block for each, and
 * `mask.counts` has the true positions of each. */
struct asz_move_plan {
    asz_mask_plan mask;
    int64_t span, room;
    int64_t *total; /* on the GPU, or NULL */
};

/* Cuts a plan into spans. */
asz_move_plan asz_plan_move(const asz_mask_plan &plan, int64_t room);

/* Fills the counts in, and a copy of them unless that is NULL. */
void asz_count_spans(asz_queue &queue, const asz_move_plan &plan, int64_t *copy);

using move_routes = routes_for<asz_move_plan>;
move_routes::kernel asz_move_dense, asz_move_general;

using blend_routes = routes_for<asz_mask_plan>;
blend_routes::kernel asz_blend_packets, asz_blend_general;

#endif
