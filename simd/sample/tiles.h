/* The forward call by tiles of the output, in place of its rows. */
#ifndef ASZ_SIMD_SAMPLE_TILES_H
#define ASZ_SIMD_SAMPLE_TILES_H

#include "sample/blend.h"

/* The sets without f64 are those of small processors, which spare the flash. */
#define HAS_TILES (!IS_SCALAR && TRAIT(F64, ASZ_KERNEL_ISA) && !REAL_IS_F64)

/* Whether so many lines would meet in one set of the first cache as repay a tile's transposes.
 * Fewer do with a stride that is a power of two, which crowds the second cache as well. */
INLINE bool crowds_cache(const asz_sample_plan *plan) {
    enum { WAY_BYTES = 4096 };
    if (plan->image.axis[1] % ALIASING_BYTES != 0)
        return false;
    const uint64_t stride = magnitude(plan->image.axis[1]),
                   period = UINT64_C(1) << lowest_bit((uint32_t)stride | WAY_BYTES),
                   planes = is_interleaved(&plan->image)
                                ? 1
                                : (uint64_t)min64(plan->channels, CHANNEL_GROUP);
    return planes * period >= (stride == period ? WAY_BYTES * 3 / 4 : WAY_BYTES);
}

INLINE bool may_take_tiles(const asz_sample_plan *plan) {
    enum { LEAST_WIDTH = 64, LEAST_POINTS = 64 * 64, LEAST_HEIGHT = 8 };
    const asz_points *points = &plan->points;
    return crowds_cache(plan) && points->dims == 2 && !points->f64 && !plan->transparent &&
           plan->row_points >= LEAST_WIDTH && points_per_image(points) >= LEAST_POINTS &&
           points_per_image(points) / LEAST_HEIGHT >= plan->row_points;
}

/* Whether the rows at the centre of an entry's output run down the image's columns. It uses the
 * packet as scratch. */
bool KERNEL(asz_calls_for_tiles)(const asz_sample_plan *plan, sample_packet *packet, int64_t entry);

/* Takes the share of an entry that goes with its strips [begin, end). */
void KERNEL(asz_blend_tiles)(const asz_sample_plan *plan, sample_packet *packet, int64_t entry,
                             int64_t begin, int64_t end, blend_fn *blend);

#define calls_for_tiles KERNEL(asz_calls_for_tiles)
#define blend_tiles KERNEL(asz_blend_tiles)

#endif
