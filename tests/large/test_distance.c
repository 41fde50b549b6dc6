/* Distances at sizes where others run out of memory or of 32 bits. Entries are checked by sample.
 */
#include <math.h>

#include "distance/calls.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "oracle/distance.h"

enum { MOST_DIMENSIONS = 256 };

static asz_tensor random_floats(int ndim, const int64_t *shape) {
    const asz_tensor t = kit_sparse(ASZ_F32, ndim, shape);
    for (int64_t i = 0, count = oracle_count(&t); i < count; i++)
        ((float *)t.data)[i] = (float)kit_uniform(-0.5, 1);
    return t;
}

static void read_point(long double *to, const asz_tensor *points, int64_t entry, int64_t row) {
    const float *from =
        (const float *)points->data + (entry * points->shape[1] + row) * points->shape[2];
    for (int64_t k = 0; k < points->shape[2]; k++)
        to[k] = from[k];
}

static void check_gradient_row(const measuring *m, int side, int64_t entry, int64_t row) {
    const asz_tensor *own = side ? m->y : &m->x, *others = side ? &m->x : m->y,
                     *gradient = side ? m->grad_y : m->grad_x;
    long double x[MOST_DIMENSIONS], y[MOST_DIMENSIONS];
    oracle_answer wanted[MOST_DIMENSIONS] = {{0}};
    read_point(x, own, entry, row);
    for (int64_t j = 0; j < others->shape[1]; j++) {
        read_point(y, others, entry, j);
        oracle_add_gradient(wanted, x, y, own->shape[2],
                            ORACLE_AT(m->grad_out, entry, side ? j : row, side ? row : j),
                            &m->options, false);
    }
    for (int64_t k = 0; k < own->shape[2]; k++)
        CHECK(kit_agrees(ASZ_F32, ORACLE_AT(gradient, entry, row, k), wanted[k]));
}

static void check_both_ways(int64_t batch, int64_t rows, int64_t columns, int64_t dimensions,
                            double p) {
    const asz_tensor y = random_floats(KIT_SHAPE(batch, columns, dimensions)),
                     grad_out = random_floats(KIT_SHAPE(batch, rows, columns));
    const asz_tensor grad_x = KIT_DENSE(ASZ_F32, batch, rows, dimensions), grad_y = kit_like(&y);
    const measuring m = {kit_like(&grad_out),
                         random_floats(3, grad_x.shape),
                         &y,
                         {.metric = ASZ_METRIC_MINKOWSKI, .p = p},
                         &grad_out,
                         &grad_x,
                         &grad_y};
    const asz_context ctx = {.threads = kit_threads()};
    CHECK(call_distances(&ctx, &m, 0) == ASZ_OK && call_distances_backward(&ctx, &m, 0) == ASZ_OK);

    for (int sample = 0; sample < 20000; sample++) {
        const bool last = sample == 0;
        const int64_t entry = last ? batch - 1 : kit_between(0, batch - 1),
                      i = last ? rows - 1 : kit_between(0, rows - 1),
                      j = last ? columns - 1 : kit_between(0, columns - 1);
        long double a[MOST_DIMENSIONS], b[MOST_DIMENSIONS];
        read_point(a, &m.x, entry, i);
        read_point(b, &y, entry, j);
        CHECK(kit_agrees(ASZ_F32, ORACLE_AT(&m.out, entry, i, j),
                         oracle_distance(a, b, dimensions, &m.options, false)));
        if (sample < (rows > 1 ? 4 : 1))
            check_gradient_row(&m, 0, entry, i);
        if (sample < 100)
            check_gradient_row(&m, 1, entry, j);
    }
}

TEST(large_distance, pixels_against_prototypes_at_p_2) { check_both_ways(1, 133, 972800, 12, 2); }
TEST(large_distance, pixels_against_prototypes_at_p_1) { check_both_ways(1, 133, 972800, 12, 1); }
TEST(large_distance, one_row_against_40_million) { check_both_ways(1, 1, 40000000, 3, 2); }
TEST(large_distance, a_batch_of_feature_maps) { check_both_ways(8, 2500, 2500, 256, 2); }

TEST(large_distance, the_nearest_of_40_million) {
    const asz_tensor points = random_floats(KIT_SHAPE(40000000, 3)),
                     query = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 3), 5, 0, 0);
    const asz_tensor distances = KIT_DENSE(ASZ_F32, 1, 2), indices = KIT_DENSE(ASZ_I64, 1, 2);
    KIT_WITH(asz_slice(&points, 0, 39999999, 40000000, 1), 5, 0, 1);
    KIT_WITH(asz_slice(&points, 0, 16777217, 16777218, 1), 5, 2, 0);
    CHECK(asz_knn(&(asz_context){.threads = kit_threads()}, &distances, &indices, &query, &points,
                  NULL) == ASZ_OK);
    CHECK(ORACLE_AT(&indices, 0, 0) == 39999999 && ORACLE_AT(&indices, 0, 1) == 16777217 &&
          ORACLE_AT(&distances, 0, 0) == 1 && ORACLE_AT(&distances, 0, 1) == 2);
}

TEST(large_distance, a_count_past_32_bits) {
    const int64_t n = (INT64_C(1) << 32) + 5;
    const asz_tensor points = kit_sparse(ASZ_U8, KIT_SHAPE(n, 1)),
                     query = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1), 5),
                     distances = KIT_DENSE(ASZ_F32, 1, 2), indices = KIT_DENSE(ASZ_I64, 1, 2),
                     counts = KIT_DENSE(ASZ_I64, 1);
    ((uint8_t *)points.data)[n - 1] = 4;
    ((uint8_t *)points.data)[n - 2] = 11;
    CHECK(asz_search(&(asz_context){.threads = kit_threads()}, &distances, &indices, &counts,
                     &query, &points, 5, NULL) == ASZ_OK);
    CHECK(ORACLE_AT(&indices, 0, 0) == n - 1 && ORACLE_AT(&indices, 0, 1) == 0 &&
          ORACLE_AT(&counts, 0) == n - 1);
}

/* Its tree passes 4 GiB. Point i is at -i, so the last leaf has the first points. */
TEST(large_distance, a_tree_of_30_million) {
    const int64_t n = 30000000;
    const asz_context ctx = {.threads = kit_threads()};
    const asz_tensor line = KIT_DENSE(ASZ_F64, n, 1), points = asz_expand(&line, KIT_SHAPE(n, 16)),
                     tree = kit_sparse(ASZ_U8, KIT_SHAPE(asz_tree_bytes(&points))),
                     ends = KIT_WITH(KIT_DENSE(ASZ_F64, 2, 1), 1, -n),
                     queries = asz_expand(&ends, KIT_SHAPE(2, 16)),
                     distances = KIT_DENSE(ASZ_F64, 2, 1), indices = KIT_DENSE(ASZ_I32, 2, 1);
    for (int64_t i = 0; i < n; i++)
        ((double *)line.data)[i] = (double)-i;
    CHECK(tree.shape[0] > UINT32_MAX && asz_tree_build(&ctx, &tree, &points) == ASZ_OK);
    CHECK(asz_tree_search(&ctx, &distances, &indices, NULL, &queries, &tree, INFINITY, NULL) ==
          ASZ_OK);
    CHECK(ORACLE_AT(&indices, 0, 0) == 0 && ORACLE_AT(&indices, 1, 0) == n - 1 &&
          ORACLE_AT(&distances, 0, 0) == 4 && ORACLE_AT(&distances, 1, 0) == 4);
}

/* Row i is the point i, so pair (i, j) is at j - i, and its gradient is -1 for i and 1 for j. */
static void check_pdist(int64_t n) {
    const asz_tensor x = KIT_DENSE(ASZ_F32, n, 1), grad_x = kit_like(&x),
                     out = kit_sparse(ASZ_F32, KIT_SHAPE(n * (n - 1) / 2)),
                     one = KIT_WITH(KIT_DENSE(ASZ_F32, 1), 1);
    const asz_tensor ones = asz_expand(&one, 1, out.shape);
    const asz_context ctx = {.threads = kit_threads()};
    ORACLE_EACH(&x, e) {
        *(float *)e.address = (float)e.flat;
    }
    CHECK(asz_pdist(&ctx, &out, &x, NULL) == ASZ_OK);
    const float *next = out.data;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = i + 1; j < n; j++)
            REQUIRE(*next++ == (float)(j - i), "pair (%lld, %lld)", (long long)i, (long long)j);
    CHECK(asz_pdist_backward(&ctx, &grad_x, &ones, &x, &out, NULL) == ASZ_OK);
    ORACLE_EACH(&grad_x, e) {
        CHECK(fabs(*(float *)e.address - (double)(2 * e.flat - (n - 1))) <= 1e-4 * (double)n);
    }
}

TEST(large_distance, pdist_of_46400_rows) { check_pdist(46400); }
