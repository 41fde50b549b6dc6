/* Cases that are just large enough to be worked in several pieces, parts, passes or steps. */
#include <math.h>

#include "cuda/gpu.h"
#include "distance/calls.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "mask/calls.h"
#include "matmul/calls.h"

static asz_tensor uniform(asz_tensor t) {
    kit_fill_uniform(&t, -1, 1);
    return t;
}

/* Each is one of a few, so that most distances tie. */
static asz_tensor repeated_points(int64_t count, int64_t dimensions) {
    const asz_tensor t = KIT_DENSE(ASZ_F32, count, dimensions);
    int64_t kind = 0;
    ORACLE_EACH(&t, e) {
        kind = e.index[1] == 0 ? kit_between(0, 200) : kind;
        *(float *)e.address = (float)sin((double)(kind * 7919 + e.index[1] * e.index[1] * 104729));
    }
    return t;
}

static void check_search(int64_t queries, int64_t points, int64_t dimensions, int64_t k) {
    const asz_tensor y = repeated_points(points, dimensions),
                     indices = KIT_DENSE(ASZ_I64, queries, k);
    check_neighbours((measuring){KIT_DENSE(ASZ_F32, queries, k),
                                 repeated_points(queries, dimensions), &y, .indices = &indices});
}

TEST(cuda_pieces, more_neighbours_than_a_block_sorts) {
    check_search(2, 8000, 3, 2500);
    check_search(1, 2049, 2, 2049);
    check_search(1, 33000, 1, 1025);
}

TEST(cuda_pieces, equal_points_in_different_pieces_of_a_product) { check_search(20, 1200, 40, 60); }

/* Points in order of falling distance never let the bound keep any out. */
TEST(cuda_pieces, ever_nearer_points) {
    const asz_tensor y = KIT_DENSE(ASZ_F32, 16000, 1), indices = KIT_DENSE(ASZ_I64, 1, 700);
    ORACLE_EACH(&y, e) {
        *(float *)e.address = (float)(16000 - e.flat);
    }
    check_neighbours((measuring){KIT_DENSE(ASZ_F32, 1, 700), KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1), 0),
                                 &y, .indices = &indices});
}

static void check_with_gradients(asz_tensor x, const asz_tensor *y, asz_metric metric) {
    const int64_t rows = x.shape[0];
    const asz_tensor grad_out = uniform(y ? KIT_DENSE(ASZ_F32, rows, y->shape[0])
                                          : KIT_DENSE(ASZ_F32, rows * (rows - 1) / 2)),
                     grad_x = kit_like(&x), grad_y = kit_like(y ? y : &x);
    const measuring m = {kit_like(&grad_out), x, y, {metric}, &grad_out, &grad_x,
                         y ? &grad_y : NULL};
    check_distances(&m, NULL);
    check_distances_backward(&m, NULL);
}

TEST(cuda_pieces, pdist_over_several_tiles) {
    check_with_gradients(repeated_points(270, 7), NULL, ASZ_METRIC_EUCLIDEAN);
    check_with_gradients(repeated_points(140, 132), NULL, ASZ_METRIC_SQEUCLIDEAN);
}

TEST(cuda_pieces, more_lengths_of_cosine_than_there_is_room_for) {
    const asz_tensor y = uniform(KIT_DENSE(ASZ_F32, 3700, 3));
    check_with_gradients(uniform(KIT_DENSE(ASZ_F32, 2, 3)), &y, ASZ_METRIC_COSINE);
}

/* Its f32 products are cut along the rows, and then along the columns too. */
TEST(cuda_pieces, an_activation_of_16_bit_products) {
    for (int64_t columns = 1000; columns <= 8000; columns += 7000) {
        const int64_t rows = 16000 / columns;
        const asz_tensor bias = uniform(KIT_DENSE(ASZ_F16, columns));
        check_product(&(product){LINEAR, KIT_DENSE(ASZ_F16, rows, columns),
                                 uniform(KIT_DENSE(ASZ_F16, rows, 3)),
                                 uniform(KIT_DENSE(ASZ_F16, columns, 3)), &bias,
                                 .activation = ASZ_ACT_GELU},
                      NULL);
    }
}

TEST(cuda_pieces, spans_of_a_mask_with_several_steps) {
    const int64_t n = (INT64_C(1) << 22) + 5001;
    const asz_tensor mask = KIT_DENSE(ASZ_BOOL, n), data = KIT_DENSE(ASZ_U8, n);
    for (int64_t i = 0; i < n; i++) {
        ((uint8_t *)mask.data)[i] = (i < 30000 || i > n - 30000) && kit_one_in(2);
        ((uint8_t *)data.data)[i] = (uint8_t)kit_bits();
    }
    check_masking((masking){SELECT, data, KIT_WITH(KIT_DENSE(ASZ_U8, 60000), 0), mask});
}
