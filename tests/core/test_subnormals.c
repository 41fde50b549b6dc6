/* The one exception to the bounds: the arithmetic of some instruction sets takes subnormals as 0.
 */
#include <stddef.h>

#include "kit/paths.h"
#include "kit/tensors.h"
#include "kit/test.h"

#define SUBNORMAL 0x1p-140

enum { SIDE = 16 };

/* Whether every element of a dense f32 square is `value`. */
static bool is_all(const asz_tensor *t, double value) {
    for (int i = 0; i < SIDE * SIDE; i++)
        if (((const float *)t->data)[i] != value)
            return false;
    return true;
}

static asz_tensor square_of(double value) {
    return kit_with(KIT_DENSE(ASZ_F32, SIDE, SIDE), 1, &value);
}

static bool flushes(asz_isa isa) { return isa == ASZ_ISA_NEON32 || isa == ASZ_ISA_HELIUM; }

TEST(subnormals, are_moved_unchanged) {
    const asz_tensor tiny = square_of(SUBNORMAL), turned = asz_transpose(&tiny, 0, 1),
                     image = ASZ_TENSOR(tiny.data, ASZ_F32, 1, 1, SIDE, SIDE),
                     grid = KIT_WITH(KIT_DENSE(ASZ_F32, 1, SIDE, SIDE, 2), 0.1),
                     mask = KIT_WITH(KIT_DENSE(ASZ_BOOL, SIDE, SIDE), 1);
    KIT_EACH_ISA(isa) {
        const asz_context context = {.isa = isa};
        const asz_tensor copied = square_of(1), chosen = square_of(1), sampled = square_of(1),
                         samples = ASZ_TENSOR(sampled.data, ASZ_F32, 1, 1, SIDE, SIDE);
        kit_describe_path(asz_isa_name(isa));
        CHECK(asz_copy(&context, &copied, &turned) == ASZ_OK && is_all(&copied, SUBNORMAL));
        CHECK(asz_masked_copy(&context, &chosen, &mask, &tiny) == ASZ_OK &&
              is_all(&chosen, SUBNORMAL));
        CHECK(asz_grid_sample(&context, &samples, &image, &grid,
                              &(asz_sample_options){.interpolation = ASZ_INTERP_NEAREST}) ==
                  ASZ_OK &&
              is_all(&sampled, SUBNORMAL));
    }
}

TEST(subnormals, count_in_arithmetic_unless_the_set_flushes) {
    const asz_tensor tiny = square_of(SUBNORMAL), huge = square_of(0x1p100), zero = square_of(0);
    const asz_distance_options differing = {.metric = ASZ_METRIC_MINKOWSKI, .p = 0};
    KIT_EACH_ISA(isa) {
        const asz_context context = {.isa = isa};
        const asz_tensor product = square_of(1), distances = square_of(1);
        kit_describe_path(asz_isa_name(isa));
        CHECK(asz_matmul(&context, &product, &tiny, &huge) == ASZ_OK &&
              is_all(&product, flushes(isa) ? 0 : SIDE * SUBNORMAL * 0x1p100));
        CHECK(asz_cdist(&context, &distances, &tiny, &zero, &differing) == ASZ_OK &&
              is_all(&distances, SIDE));
    }
}
