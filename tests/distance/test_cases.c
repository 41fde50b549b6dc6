/* Distances that other libraries get wrong, and refusals. */
#include <math.h>

#include "distance/calls.h"
#include "distance/pair_index.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"

#define EACH_METHOD(method) \
    for (asz_method method = ASZ_METHOD_AUTO; (method) <= ASZ_METHOD_MATMUL; (method)++)
#define MINKOWSKI(power) \
    (asz_distance_options) { .metric = ASZ_METRIC_MINKOWSKI, .p = (power) }

TEST(distance_cases, a_point_is_at_0_from_itself) {
    const asz_tensor x = KIT_DENSE(ASZ_F32, 26, 3);
    ORACLE_EACH(&x, e) {
        *(float *)e.address = 10 + 0.1F * (float)e.flat;
    }
    oracle_answer *answer = kit_allocate((int64_t)26 * 26, sizeof *answer);
    for (int i = 0; i < 26 * 26; i++) {
        const int apart = i / 26 - i % 26;
        answer[i] = (oracle_answer){fabs(0.3 * sqrt(3) * apart), apart ? 1e-4 : 0};
    }
    EACH_METHOD(method) {
        check_distances(&(measuring){KIT_DENSE(ASZ_F32, 26, 26), x, &x, {.method = method}},
                        answer);
    }
}

TEST(distance_cases, the_cosine_of_equal_rows_is_0) {
    for (asz_dtype dtype = ASZ_F32; dtype <= ASZ_BF16; dtype++) {
        for (int dimensions = 3; dimensions < 400; dimensions *= 5) {
            const asz_tensor row = KIT_WITH(KIT_DENSE(dtype, 1, dimensions), 0.1, 0.1, 0.2, 0, 0.7),
                             signed_zeros = KIT_WITH(kit_like(&row), 0.1, 0.1, 0.2, -0.0, 0.7),
                             y = asz_expand(&signed_zeros, KIT_SHAPE(19, dimensions)),
                             out = KIT_DENSE(dtype == ASZ_F64 ? ASZ_F64 : ASZ_F32, 7, 19);
            check_distances(
                &(measuring){
                    out, asz_expand(&row, KIT_SHAPE(7, dimensions)), &y, {ASZ_METRIC_COSINE}},
                KIT_ANSWER(&out, 0, 0));
        }
    }
}

/* Such a base is read in order and prefetched, and a smaller one as four streams. */
TEST(distance_cases, one_query_against_more_than_a_cache) {
    const asz_tensor rows = KIT_DENSE(ASZ_F32, 8203, 256), y = asz_slice(&rows, 1, 0, 17, 1),
                     x = KIT_DENSE(ASZ_F32, 1, 17);
    kit_fill_uniform(&x, -1, 1);
    kit_fill_uniform(&y, -1, 1);
    check_distances(&(measuring){KIT_DENSE(ASZ_F32, 1, 8203), x, &y}, NULL);
}

TEST(distance_cases, no_cancellation) {
    const asz_tensor x = KIT_WITH(KIT_DENSE(ASZ_F32, 26, 1), 30000),
                     y = KIT_WITH(KIT_DENSE(ASZ_F32, 26, 1), 30001),
                     out = KIT_DENSE(ASZ_F32, 26, 26);
    EACH_METHOD(method) {
        check_distances(&(measuring){out, x, &y, {.method = method}}, KIT_ANSWER(&out, 0, 1));
    }
}

TEST(distance_cases, no_nan_gradient_at_distance_0) {
    const asz_tensor y = KIT_WITH(KIT_DENSE(ASZ_F32, 2, 2), 1, 2, 4, 6),
                     grad_out = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 2), 1),
                     grad_x = KIT_DENSE(ASZ_F32, 1, 2);
    EACH_METHOD(method) {
        check_distances_backward(&(measuring){kit_like(&grad_out),
                                              KIT_WITH(kit_like(&grad_x), 1, 2),
                                              &y,
                                              {.method = method},
                                              &grad_out,
                                              &grad_x},
                                 KIT_ANSWER(&grad_x, 1e-6, -0.6, -0.8));
    }
}

/* The gradient over the distance, or twice the gradient, is out of range; the answer is not. */
TEST(distance_cases, no_quotient_leaves_the_range) {
    static const struct {
        asz_metric metric;
        double x[2], y[2], gradient, wanted[2];
    } cases[] = {
        {ASZ_METRIC_EUCLIDEAN, {1e-6, 0}, {0, 0}, 1e33, {1e33, 0}},
        {ASZ_METRIC_EUCLIDEAN, {1e9, 0}, {0, 0}, 1e-35, {1e-35, 0}},
        {ASZ_METRIC_SQEUCLIDEAN, {1e-6, 0}, {0, 0}, 3e38, {6e32, 0}},
        {ASZ_METRIC_COSINE, {0, 1}, {1e-6, 0}, 1e33, {-1e33, 0}},
        {ASZ_METRIC_COSINE, {0, 1}, {1e9, 0}, 1e-35, {-1e-35, 0}},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        kit_describe("case %d", i);
        const asz_tensor y = kit_with(KIT_DENSE(ASZ_F32, 1, 2), 2, cases[i].y),
                         grad_x = kit_like(&y),
                         grad_out = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1), cases[i].gradient);
        check_distances_backward(&(measuring){kit_like(&grad_out),
                                              kit_with(kit_like(&y), 2, cases[i].x),
                                              &y,
                                              {cases[i].metric},
                                              &grad_out,
                                              &grad_x},
                                 kit_answer(&grad_x, 1e-5, 2, cases[i].wanted));
    }
}

/* As in PyTorch, all of it, though one coordinate is the other point's. */
TEST(distance_cases, a_nan_row_spoils_only_its_own_gradient) {
    EACH_METHOD(method) {
        const asz_tensor y = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 2), 4, 6),
                         grad_out = KIT_WITH(KIT_DENSE(ASZ_F32, 2, 1), 1),
                         grad_x = KIT_DENSE(ASZ_F32, 2, 2);
        check_distances_backward(&(measuring){kit_like(&grad_out),
                                              KIT_WITH(kit_like(&grad_x), NAN, 6, 1, 2),
                                              &y,
                                              {.method = method},
                                              &grad_out,
                                              &grad_x},
                                 KIT_ANSWER(&grad_x, 1e-6, NAN, NAN, -0.6, -0.8));
    }
}

static void check_from_origin(asz_distance_options options, const double *two_points, double first,
                              double second) {
    const asz_tensor y = kit_with(KIT_DENSE(ASZ_F32, 38, 2), 4, two_points),
                     out = KIT_DENSE(ASZ_F32, 7, 38);
    EACH_METHOD(method) {
        options.method = method;
        check_distances(&(measuring){out, KIT_WITH(KIT_DENSE(ASZ_F32, 7, 2), 0), &y, options},
                        KIT_ANSWER(&out, 1e-6, first, second));
    }
}

TEST(distance_cases, powers_may_leave_the_range) {
    check_from_origin(MINKOWSKI(2), (double[]){3e20, 4e20, 3e-30, 4e-30}, 5e20, 5e-30);
    check_from_origin(MINKOWSKI(30), (double[]){30, 40, 0.003, 0.004}, 40.00024, 0.004000024);
    check_from_origin(MINKOWSKI(1e300), (double[]){1, 0.5, 3, 4}, 1, 4);
}

/* The nearest point's squared norm overflows, but neither the query's nor their product does. */
TEST(distance_cases, the_screen_keeps_a_point_whose_norm_overflows) {
    const asz_tensor points = KIT_WITH(KIT_DENSE(ASZ_F32, 200, 1), 0),
                     indices = KIT_DENSE(ASZ_I64, 1, 1);
    ((float *)points.data)[0] = 1e18F; /* so that the zeros are screened out */
    ((float *)points.data)[150] = 1.9e19F;
    check_neighbours((measuring){KIT_DENSE(ASZ_F32, 1, 1),
                                 KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1), 1.7e19),
                                 &points,
                                 {.method = ASZ_METHOD_MATMUL},
                                 .indices = &indices});
}

/* Threads each take a part of the points. Whole parts are NaN, at the start or further on. */
TEST(distance_cases, nan_neighbours_come_last) {
    for (int form = 0; form < 12; form++) {
        kit_describe("form %d", form);
        const asz_dtype dtype = form % 2 ? ASZ_F64 : ASZ_F32;
        const int64_t k = form / 2 % 2 ? 3 : 50, first_good = form / 4 * INT64_C(180);
        const asz_tensor points = KIT_WITH(KIT_DENSE(dtype, 400, 4), NAN),
                         good = asz_slice(&points, 0, first_good, first_good + 40, 1),
                         indices = KIT_DENSE(ASZ_I64, 1, k);
        kit_fill_uniform(&good, -1, 1);
        check_neighbours((measuring){KIT_DENSE(dtype, 1, k), KIT_WITH(KIT_DENSE(dtype, 1, 4), 0.5),
                                     &points, .indices = &indices});
    }
}

/* Their squares are subnormal, and so mostly rounding. */
static void tiny_neighbours(void) {
    const asz_dtype dtype = kit_one_in(2) ? ASZ_F64 : ASZ_F32;
    const double size = (dtype == ASZ_F64 ? 1e-161 : 1e-22) * kit_uniform(0.3, 3);
    const int64_t dimensions = KIT_PICK(2, 5, 20), k = kit_between(1, 4);
    const asz_tensor queries = KIT_DENSE(dtype, 7, dimensions),
                     points = KIT_DENSE(dtype, 300, dimensions), indices = KIT_DENSE(ASZ_I64, 7, k);
    kit_fill_uniform(&queries, -size, size);
    kit_fill_uniform(&points, -size, size);
    check_neighbours((measuring){KIT_DENSE(dtype, 7, k),
                                 queries,
                                 &points,
                                 {.method = (asz_method)kit_between(0, 2)},
                                 .indices = &indices});
}

TEST(distance_cases, the_screen_keeps_points_whose_squares_underflow) {
    kit_generate(24, tiny_neighbours);
}

/* Around the smallest normal number, and around its square root. */
TEST(distance_cases, differences_may_be_subnormal) {
    static const asz_distance_options metrics[] = {{.metric = ASZ_METRIC_EUCLIDEAN},
                                                   {.metric = ASZ_METRIC_SQEUCLIDEAN},
                                                   {.metric = ASZ_METRIC_COSINE},
                                                   {.metric = ASZ_METRIC_MINKOWSKI, .p = 0},
                                                   {.metric = ASZ_METRIC_MINKOWSKI, .p = 0.5},
                                                   {.metric = ASZ_METRIC_MINKOWSKI, .p = 1},
                                                   {.metric = ASZ_METRIC_MINKOWSKI, .p = 1.2},
                                                   {.metric = ASZ_METRIC_MINKOWSKI, .p = 3},
                                                   {.metric = ASZ_METRIC_MINKOWSKI, .p = INFINITY}};
    static const double sizes[] = {0x1p-127, 0x1p-124, 0x1p-62};
    const asz_tensor x = KIT_DENSE(ASZ_F32, 3, 10), y = KIT_DENSE(ASZ_F32, 21, 10),
                     matrix = KIT_DENSE(ASZ_F32, 3, 21);
    for (int s = 0; s < COUNT_OF(sizes); s++) {
        kit_fill_uniform(&x, -sizes[s], sizes[s]);
        kit_fill_uniform(&y, -sizes[s], sizes[s]);
        for (int m = 0; m < COUNT_OF(metrics); m++) {
            kit_describe("size %g", sizes[s]);
            check_distances(&(measuring){matrix, x, &y, metrics[m]}, NULL);
            for (int k = 1; k <= 2; k++) {
                const asz_tensor indices = KIT_DENSE(ASZ_I64, 3, k);
                check_neighbours(
                    (measuring){KIT_DENSE(ASZ_F32, 3, k), x, &y, metrics[m], .indices = &indices});
            }
        }
    }
}

/* Each weight is normal and their sum is not, which a far point's coordinates then magnify. */
TEST(distance_cases, weights_may_cancel_to_a_subnormal) {
    const float far = 0x1p20F;
    const asz_tensor x = KIT_WITH(KIT_DENSE(ASZ_F32, 2, 2), 0, 0, far, 0),
                     y = KIT_WITH(KIT_DENSE(ASZ_F32, 2, 2), far / 2, far, far / 2, far),
                     grad_out = KIT_DENSE(ASZ_F32, 2, 2), grad_x = kit_like(&x);
    for (int squared = 0; squared < 2; squared++) {
        kit_describe("squared %d", squared);
        ORACLE_EACH(&grad_out, e) {
            *(float *)e.address = (e.index[1] ? -1.5F : 2) * (squared ? 1 : far) * 0x1p-126F;
        }
        const asz_metric metric = squared ? ASZ_METRIC_SQEUCLIDEAN : ASZ_METRIC_EUCLIDEAN;
        check_distances_backward(
            &(measuring){kit_like(&grad_out), x, &y, {metric}, &grad_out, &grad_x}, NULL);
    }
}

/* The deepest call there is: few queries, on a pool that runs its tasks on top of the call. */
TEST(distance_cases, few_queries_stay_within_the_stack) {
    static const double powers[] = {2, 2.5, 2.3, 0.7};
    for (int form = 0; form < 2 * COUNT_OF(powers); form++) {
        kit_describe("form %d", form);
        const asz_dtype dtype = form % 2 ? ASZ_F64 : ASZ_F32;
        const asz_tensor queries = KIT_DENSE(dtype, 2, 64), points = KIT_DENSE(dtype, 700, 64),
                         indices = KIT_DENSE(ASZ_I64, 2, 10);
        kit_fill_uniform(&queries, -1, 1);
        kit_fill_uniform(&points, -1, 1);
        check_neighbours((measuring){KIT_DENSE(dtype, 2, 10),
                                     queries,
                                     &points,
                                     {ASZ_METRIC_MINKOWSKI, .p = powers[form / 2]},
                                     .indices = &indices});
    }
}

TEST(distance_cases, no_comparison_drops_a_nan) {
    check_from_origin(MINKOWSKI(0), (double[]){NAN, 1, 1, NAN}, NAN, NAN);
    check_from_origin(MINKOWSKI(INFINITY), (double[]){NAN, 1, 1, NAN}, NAN, NAN);
}

TEST(distance_cases, backward_of_nothing) {
    const asz_tensor x = KIT_DENSE(ASZ_F32, 0, 3), none = KIT_DENSE(ASZ_F32, 0);
    CHECK(asz_pdist_backward(NULL, &x, &none, &x, &none, NULL) == ASZ_OK);
}

/* Equal terms are the worst case for a plain sum: all its roundings lean one way. */
TEST(distance_cases, long_rows_of_equal_terms) {
    static const int64_t lengths[] = {128, 256, 2048, 4096, 100000};
    for (int form = 0; form < 6 * COUNT_OF(lengths); form++) {
        kit_describe("form %d", form);
        const int64_t dimensions = lengths[form / 6], rows = form % 2 ? 7 : 1,
                      columns = dimensions > 4096 ? 2 : 17;
        const asz_tensor x = KIT_DENSE(ASZ_F32, rows, dimensions),
                         y = KIT_DENSE(ASZ_F32, columns, dimensions);
        ORACLE_EACH(&x, e) {
            *(float *)e.address = 0.1F + 0.37F * (float)e.index[0];
        }
        ORACLE_EACH(&y, e) {
            *(float *)e.address = 0.53F * (float)e.index[0] - 2.9F;
        }
        const asz_distance_options options[] = {{ASZ_METRIC_SQEUCLIDEAN, ASZ_METHOD_DIRECT},
                                                {ASZ_METRIC_SQEUCLIDEAN, ASZ_METHOD_MATMUL},
                                                {ASZ_METRIC_COSINE}};
        check_distances(
            &(measuring){KIT_DENSE(ASZ_F32, rows, columns), x, &y, options[form / 2 % 3]}, NULL);
        kit_release();
    }
}

/* Few coordinates and long dense rows of pairs have kernels of their own. Some pairs coincide, and
 * one is too near to divide by. */
TEST(distance_cases, few_coordinates_in_long_rows) {
    static const double powers[] = {2, 2, 1, 2.7, INFINITY};
    for (int form = 0; form < 8 * COUNT_OF(powers); form++) {
        kit_describe("form %d", form);
        const asz_dtype dtype = form % 2 ? ASZ_F64 : ASZ_F32;
        const int64_t dimensions = (int64_t[]){1, 3, 7, 16}[form / 2 % 4], columns = 1100 + form;
        const asz_tensor x = KIT_DENSE(dtype, 3, dimensions),
                         y = KIT_DENSE(dtype, 2, columns, dimensions),
                         grad_out = KIT_DENSE(dtype, 2, 3, columns), grad_x = kit_like(&x);
        kit_fill_uniform(&x, -1, 1);
        kit_fill_uniform(&y, -1, 1);
        kit_fill_uniform(&grad_out, -0.5, 1);
        KIT_WITH(asz_slice(&x, 0, 1, 2, 1), 0);
        KIT_WITH(asz_slice(&y, 1, 5, 6, 1), 0);
        KIT_WITH(asz_slice(&y, 1, 600, 601, 1), form < 8 ? 1e-3 : 1e-25);
        measuring m = {kit_like(&grad_out), x, &y, MINKOWSKI(powers[form / 8]), &grad_out, &grad_x};
        if (form < 8)
            m.options = (asz_distance_options){ASZ_METRIC_SQEUCLIDEAN};
        check_distances(&m, NULL);
        check_distances_backward(&m, NULL);
        kit_release();
    }
}

TEST(distance_cases, rows_more_than_2_to_the_32_apart) {
    const int64_t apart = INT64_C(1) << 28;
    const asz_tensor x = kit_far(ASZ_F32, KIT_SHAPE(18, 40), -1, 0, apart + 1),
                     y = kit_far(ASZ_F32, KIT_SHAPE(19, 40), -1, 0, -apart);
    const asz_tensor out = kit_far(ASZ_F32, KIT_SHAPE(18, 19), -1, 0, apart),
                     grad_out = kit_far(ASZ_F32, KIT_SHAPE(18, 19), -1, 1, apart),
                     grad_y = kit_like(&y);
    kit_fill_uniform(&x, -1, 1);
    kit_fill_uniform(&y, -1, 1);
    kit_fill_uniform(&grad_out, -1, 1);
    const asz_tensor grad_x = kit_far(ASZ_F32, KIT_SHAPE(18, 40), -1, 0, -apart),
                     indices =
                         kit_like(&(asz_tensor){.dtype = ASZ_I64, .ndim = 2, .shape = {18, 19}});
    EACH_METHOD(method) {
        measuring m = {out, x, &y, {.method = method}, &grad_out, &grad_x, &grad_y};
        check_distances(&m, NULL);
        check_distances_backward(&m, NULL);
        m.indices = &indices;
        check_neighbours(m);
    }
}

/* Counted row by row, for point counts around 2^31, 2^32, 2^53 and 2^63 pairs. */
TEST(distance_cases, the_pair_index_is_exact) {
    static const int64_t counts[][2] = {{65536, 2147450880},
                                        {65537, 2147516416},
                                        {92682, 4294930221},
                                        {92683, 4295022903},
                                        {134217728, 9007199187632128},
                                        {134217729, 9007199321849856},
                                        {4294967296, 9223372034707292160}};
    for (int c = 0; c < COUNT_OF(counts); c++) {
        const int64_t n = counts[c][0], pairs = counts[c][1];
        CHECK(pair_count(n) == pairs);
        for (int64_t i = 0, from_start = 0, from_end = pairs; i < 60000;
             from_start += n - 1 - i, i++) {
            from_end -= i + 1;
            CHECK(pair_index(n, i, i + 1) == from_start &&
                  pair_index(n, i, n - 1) == from_start + n - i - 2);
            CHECK(pair_index(n, n - 2 - i, n - 1 - i) == from_end);
        }
    }
    CHECK(pair_count(4294967297) == -1 && pair_count(0) == 0 && pair_count(1) == 0);
}

#define F32(...) \
    (asz_tensor[]) { KIT_DENSE(ASZ_F32, __VA_ARGS__) }
#define I64(...) \
    (asz_tensor[]) { KIT_DENSE(ASZ_I64, __VA_ARGS__) }

TEST(distance_cases, refusals) {
    kit_need_all_dtypes();
    const asz_context *ctx = kit_listening();
    const asz_tensor *x = F32(2, 3), *y = F32(4, 3), *out = F32(2, 4), *square = F32(3, 3);
    const asz_tensor bytes = KIT_DENSE(ASZ_U8, 2, 3), doubles = KIT_DENSE(ASZ_F64, 2, 3),
                     vast = ASZ_TENSOR(NULL, ASZ_F32, INT64_C(1) << 33, 0);
    const asz_distance_options hamming = {.metric = ASZ_METRIC_HAMMING};
    REFUSED(asz_cdist(ctx, out, x, F32(4, 4), NULL), ASZ_ERR_SHAPE,
            "cdist: x has 3 columns but y has 4");
    REFUSED(asz_cdist(ctx, F32(4, 2), x, y, NULL), ASZ_ERR_SHAPE, "must have [2,4]");
    REFUSED(asz_cdist(ctx, out, F32(3), y, NULL), ASZ_ERR_SHAPE, "x must have 2 to 8 dimensions");
    REFUSED(asz_cdist(ctx, out, x, NULL, NULL), ASZ_ERR_ARGUMENT, "y is NULL");
    REFUSED(asz_cdist(ctx, out, x, y, &MINKOWSKI(-1)), ASZ_ERR_ARGUMENT, "p is negative");
    REFUSED(asz_cdist(ctx, out, x, y, &MINKOWSKI(NAN)), ASZ_ERR_ARGUMENT, "p is NaN");
    REFUSED(asz_cdist(ctx, out, x, y, &(asz_distance_options){.p = 1}), ASZ_ERR_ARGUMENT,
            "not ASZ_METRIC_MINKOWSKI");
    REFUSED(asz_cdist(ctx, out, x, y, &(asz_distance_options){.metric = 6}), ASZ_ERR_ARGUMENT,
            "unknown metric 6");
    REFUSED(asz_cdist(ctx, out, x, y, &(asz_distance_options){.method = 3}), ASZ_ERR_ARGUMENT,
            "unknown method 3");
    REFUSED(asz_cdist(ctx, out, x, y, &hamming), ASZ_ERR_DTYPE, "the Hamming metric takes u8");
    REFUSED(asz_cdist(ctx, out, &bytes, y, NULL), ASZ_ERR_DTYPE, "y has dtype f32 but x has u8");
    REFUSED(asz_cdist(ctx, F32(2, 2), &doubles, &doubles, NULL), ASZ_ERR_DTYPE,
            "points of f64 give f64");
    REFUSED(asz_cdist(ctx, square, square, square, NULL), ASZ_ERR_OVERLAP, "out overlaps x");
    REFUSED(asz_pdist(ctx, F32(5), y, NULL), ASZ_ERR_SHAPE,
            "pdist: out has shape [5] but must have [6]");
    REFUSED(asz_pdist(ctx, F32(5), &vast, NULL), ASZ_ERR_TOO_LARGE, "8589934592 rows");
    REFUSED(asz_knn(ctx, F32(2, 5), I64(2, 5), x, y, NULL), ASZ_ERR_SHAPE,
            "knn: k is 5 but there are only 4 points");
    REFUSED(asz_knn(ctx, F32(2, 2), I64(2, 3), x, y, NULL), ASZ_ERR_SHAPE,
            "indices has shape [2,3]");
    REFUSED(asz_knn(ctx, F32(2, 2), F32(2, 2), x, y, NULL), ASZ_ERR_DTYPE, "indices has dtype f32");
    REFUSED(asz_knn(ctx, F32(2, 2), NULL, x, y, NULL), ASZ_ERR_ARGUMENT, "indices is NULL");
    REFUSED(
        asz_cdist_backward(ctx, F32(2, 3), NULL, F32(2, 2), &bytes, &bytes, F32(2, 2), &hamming),
        ASZ_ERR_ARGUMENT, "has no gradient");
    REFUSED(asz_cdist_backward(ctx, F32(2, 3), F32(2, 3), out, x, y, out, NULL), ASZ_ERR_SHAPE,
            "grad_y has shape [2,3]");
    REFUSED(asz_cdist_backward(ctx, F32(2, 3), NULL, out, x, y, NULL, NULL), ASZ_ERR_ARGUMENT,
            "distances is NULL");
    REFUSED(asz_pdist_backward(ctx, y, F32(6), y, F32(6), NULL), ASZ_ERR_OVERLAP,
            "pdist_backward: grad_x overlaps x");
}
