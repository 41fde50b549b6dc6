/* asz_affine_grid and asz_lens_grid, from the very coordinates that sampling computes. */
#include "sample/transform_packet.h"

void KERNEL(asz_affine_strips)(const void *job, int64_t begin, int64_t end) {
    const asz_affine_plan *plan = job;
    const asz_field *grid = &plan->grid;
    for (packet_walk walk = walk_from(&plan->points, begin, end); walk_on(&walk, &plan->points);) {
        VEC_ALIGNED real coordinate[3][PACKET];
        transform_packet(&plan->points, &walk, whole_vectors(walk.count), coordinate);
        store_channels(grid->dtype, field_at(grid, walk.entry, walk.at), grid->axis[0],
                       grid->channel, coordinate[0], PACKET, plan->points.dims, walk.count);
    }
}
