/* Distances, gradients and neighbours of random and of hostile points, against the oracle. */
#include <math.h>

#include "distance/calls.h"
#include "kit/differences.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"

typedef enum { FORWARD, BACKWARD, NEIGHBOURS, SEARCH } call_kind;

static asz_distance_options any_options(call_kind kind) {
    static const double powers[] = {0, 0.3, 0.5, 1,  1,        1.5, 2,  2.7,
                                    3, 4,   7.5, 10, INFINITY, 30,  1e4};
    asz_distance_options options = {.metric = (asz_metric)KIT_PICK(0, 0, 0, 1, 2, 2, 2, 3, 4, 5),
                                    .method = (asz_method)kit_between(0, 2)};
    if (options.metric == ASZ_METRIC_HAMMING && kind == BACKWARD)
        options.metric = ASZ_METRIC_EUCLIDEAN;
    if (options.metric == ASZ_METRIC_MINKOWSKI)
        options.p = powers[kit_between(0, COUNT_OF(powers) - (kind == BACKWARD ? 3 : 1))];
    return options;
}

static void check_gradients(measuring m, const asz_tensor *y) {
    const asz_tensor grad_out = kit_any_input(m.out.dtype, m.out.ndim, m.out.shape, m.out.ndim - 2);
    const asz_tensor grad_x = kit_any_output(m.x.dtype, m.x.ndim, m.x.shape, m.x.ndim - 2),
                     grad_y = kit_any_output(y->dtype, y->ndim, y->shape, y->ndim - 2);
    kit_fill_uniform(&grad_out, -0.5, 1);
    m.grad_out = &grad_out;
    m.grad_x = kit_one_in(8) ? NULL : &grad_x;
    m.grad_y = kit_one_in(8) || !m.y ? NULL : &grad_y;
    check_distances_backward(&m, NULL);
}

static void distance_case(call_kind kind, int64_t budget, bool large) {
    const bool searches = kind == SEARCH;
    kind = searches ? NEIGHBOURS : kind;
    measuring m = {.options = any_options(kind)};
    asz_dtype dtype = (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F32, ASZ_F32, ASZ_F32, ASZ_F64, ASZ_F64,
                                          ASZ_F16, ASZ_BF16, ASZ_U8, ASZ_I8);
    dtype = m.options.metric == ASZ_METRIC_HAMMING ? ASZ_U8
            : kind == BACKWARD && dtype != ASZ_F64 ? ASZ_F32
                                                   : dtype;
    const bool condensed = kind != NEIGHBOURS && kit_one_in(4);
    const int leading = large ? kit_one_in(5) : KIT_PICK(0, 0, 0, 1, 2);
    if (m.options.p != 0 && m.options.p != 1 && m.options.p != 2 && !isinf(m.options.p))
        budget /= 8; /* The oracle's pow is slow. */

    int64_t of_x[4], of_y[4], of_out[4];
    for (int d = 0; d < leading; d++) {
        of_x[d] = of_y[d] = of_out[d] = kit_size(3);
        if (!condensed && kit_one_in(2))
            (kit_one_in(2) ? of_x : of_y)[d] = 1;
        budget = budget / 2;
    }
    const int64_t dimensions = kit_size(KIT_PICK(4, 20, 70, 70, 300, 2500)),
                  pairs = budget / (dimensions + 4) + 1;
    int64_t rows = condensed
                       ? (int64_t)sqrt(2.0 * (double)pairs)
                       : kit_size(KIT_PICK(3, 20, 200) < pairs ? KIT_PICK(3, 20, 200) : pairs);
    int64_t columns = large ? pairs / (rows + 1) + 1 : kit_size(pairs / (rows + 1) + 1);
    if (condensed)
        rows = columns = large ? rows : kit_size(rows);
    const bool swapped = kind != NEIGHBOURS && kit_one_in(3);
    of_out[leading] = of_x[leading] = swapped ? columns : rows;
    of_out[leading + 1] = of_y[leading] = swapped ? rows : columns;
    of_x[leading + 1] = of_y[leading + 1] = dimensions;
    if (condensed)
        of_out[leading] = rows * (rows - 1) / 2;
    if (kind == NEIGHBOURS && columns > 0)
        of_out[leading + 1] =
            kit_one_in(8) ? columns : kit_size(columns < 9 || kit_one_in(4) ? columns : 9);
    if (searches && kit_one_in(5))
        of_out[leading + 1] = columns + kit_between(1, 3);

    const int dropped = leading > 0 && of_y[0] == 1 && kit_one_in(2);
    const asz_tensor y = kit_any_input(dtype, leading + 2 - dropped, of_y + dropped,
                                       kit_one_in(3) ? leading - dropped : -1);
    const bool mixed =
        !condensed && dtype != ASZ_F64 && m.options.metric != ASZ_METRIC_HAMMING && kit_one_in(3);
    m.x = kit_any_input(mixed ? ASZ_F32 : dtype, leading + 2, of_x, kit_one_in(3) ? leading : -1);
    m.y = condensed ? NULL : &y;
    m.out = kit_any_output(dtype == ASZ_F64 ? ASZ_F64 : ASZ_F32, leading + 2 - condensed, of_out,
                           kit_one_in(3) ? leading : -1);

    const hostility data = (hostility)kit_between(PLAIN, NOT_FINITE);
    const int64_t groups = KIT_PICK(1, 5, 100);
    /* A gradient needs its distances, so those must not overflow, nor squared ones underflow.
     * Products that overflow have no order to judge neighbours by. */
    const bool squared = (kind == BACKWARD && m.options.metric == ASZ_METRIC_SQEUCLIDEAN) ||
                         (kind == NEIGHBOURS && m.options.metric == ASZ_METRIC_NEGATIVE_DOT);
    const double reach = (dtype == ASZ_F64 ? 8 : 1) * (squared ? 12 : kind == BACKWARD ? 25 : 38);
    const double extreme = pow(10, kit_uniform(-reach, reach));
    kit_describe_more(" data %d", data);
    fill_points(&m.x, data, groups, extreme);
    fill_points(&y, data, groups, extreme);

    const asz_tensor indices = kit_any_output(kit_one_in(3) ? ASZ_I32 : ASZ_I64,
                                              kind == NEIGHBOURS ? m.out.ndim : 0, of_out, -1);
    m.indices = kind == NEIGHBOURS ? &indices : NULL;
    if (searches)
        make_search(&m);
    if (kind == NEIGHBOURS)
        check_neighbours(m);
    else if (kind == BACKWARD)
        check_gradients(m, &y);
    else
        check_distances(&m, NULL);
}

/* Points and gradients of any size each, as long as the answer is in range. */
static void extreme_gradients(void) {
    const asz_dtype dtype = kit_one_in(3) ? ASZ_F64 : ASZ_F32;
    const asz_metric metric = (asz_metric)KIT_PICK(ASZ_METRIC_EUCLIDEAN, ASZ_METRIC_EUCLIDEAN,
                                                   ASZ_METRIC_SQEUCLIDEAN, ASZ_METRIC_COSINE);
    const double range = dtype == ASZ_F64 ? 300 : 33,
                 of_points = kit_uniform(-range / 3, range / 3);
    const double gain = metric == ASZ_METRIC_SQEUCLIDEAN ? of_points
                        : metric == ASZ_METRIC_COSINE    ? -of_points
                                                         : 0;
    const double of_gradient = kit_one_in(2) ? range - fmax(gain, 0) : -range - fmin(gain, 0);
    const bool condensed = kit_one_in(4);
    const int64_t rows = kit_between(2, 20), columns = kit_one_in(4) ? 530 : kit_between(1, 40),
                  dimensions = kit_between(2, columns < 40 && kit_one_in(3) ? 200 : 20);
    const asz_tensor x = KIT_DENSE(dtype, rows, dimensions),
                     y = KIT_DENSE(dtype, columns, dimensions), grad_x = kit_like(&x),
                     grad_y = kit_like(&y),
                     grad_out = condensed ? KIT_DENSE(dtype, rows * (rows - 1) / 2)
                                          : KIT_DENSE(dtype, rows, columns);
    const double size = pow(10, of_points),
                 other_size = metric == ASZ_METRIC_COSINE
                                  ? pow(10, kit_uniform(-range / 3, range / 3))
                                  : size;
    kit_fill_uniform(&x, -size, size);
    kit_fill_uniform(&y, -other_size, other_size);
    kit_fill_uniform(&grad_out, -pow(10, of_gradient) / 2, pow(10, of_gradient));
    check_distances_backward(&(measuring){kit_like(&grad_out),
                                          x,
                                          condensed ? NULL : &y,
                                          {metric},
                                          &grad_out,
                                          &grad_x,
                                          condensed || other_size != size ? NULL : &grad_y},
                             NULL);
}

/* One or two descriptors against many that lie end to end. */
static void dense_codes(void) {
    const int64_t rows = kit_between(1, 2), columns = kit_size(700),
                  bytes = kit_one_in(3) ? kit_between(65, 200) : KIT_PICK(32, 64, 61, 128);
    const asz_tensor x = KIT_DENSE(ASZ_U8, rows, bytes), y = KIT_DENSE(ASZ_U8, columns, bytes);
    kit_fill_uniform(&x, 0, 255);
    kit_fill_uniform(&y, 0, 255);
    check_distances(&(measuring){KIT_DENSE(ASZ_F32, rows, columns), x, &y, {ASZ_METRIC_HAMMING}},
                    NULL);
}

static void small_forward(void) { distance_case(FORWARD, 40000, false); }
static void small_backward(void) { distance_case(BACKWARD, 30000, false); }
static void small_neighbours(void) { distance_case(NEIGHBOURS, 40000, false); }
static void small_search(void) { distance_case(SEARCH, 30000, false); }
static void large_search(void) { distance_case(SEARCH, 1200000, true); }
static void large_forward(void) { distance_case(FORWARD, 1500000, true); }
static void large_backward(void) { distance_case(BACKWARD, 900000, true); }
static void large_neighbours(void) { distance_case(NEIGHBOURS, 1200000, true); }

TEST(distance, matrices) { kit_generate(4000, small_forward); }
TEST(distance, dense_codes) { kit_generate(90, dense_codes); }
TEST(distance, gradients) { kit_generate(2500, small_backward); }
TEST(distance, extreme_gradients) { kit_generate(300, extreme_gradients); }
TEST(distance, neighbours) { kit_generate(2500, small_neighbours); }
TEST(distance, search) { kit_generate(2500, small_search); }

TEST(distance, matrices_on_threads) { kit_generate_large(60, large_forward); }
TEST(distance, gradients_on_threads) { kit_generate_large(60, large_backward); }
TEST(distance, neighbours_on_threads) { kit_generate_large(60, large_neighbours); }
TEST(distance, search_on_threads) { kit_generate_large(40, large_search); }

static void forward(const void *arguments) {
    CHECK(call_distances(kit_listening(), arguments, 0) == ASZ_OK);
}

static void differences(void) {
    const bool condensed = kit_one_in(3);
    const asz_tensor y = KIT_DENSE(ASZ_F64, 3, 4), grad_y = kit_like(&y),
                     grad_x = KIT_DENSE(ASZ_F64, 2, 5, 4);
    const asz_tensor grad_out = condensed ? KIT_DENSE(ASZ_F64, 2, 10) : KIT_DENSE(ASZ_F64, 2, 5, 3);
    const measuring m = {kit_like(&grad_out),
                         kit_like(&grad_x),
                         condensed ? NULL : &y,
                         any_options(BACKWARD),
                         &grad_out,
                         &grad_x,
                         &grad_y};
    /* Coordinates are kept apart, since below p = 2 a distance bends sharply where two meet. */
    ORACLE_EACH(&m.x, e) {
        *(double *)e.address =
            (double)((e.flat * 7 + e.flat / 4) % 40) / 20 - 1 + kit_uniform(0, 0.01);
    }
    ORACLE_EACH(&y, e) {
        *(double *)e.address = (double)kit_between(-20, 20) / 20 + 0.025;
    }
    kit_fill_uniform(&grad_out, -0.1, 0.1);
    forward(&m);
    CHECK(call_distances_backward(NULL, &m, 0) == ASZ_OK);
    kit_check_gradient(forward, &m, &m.out, &grad_out, &m.x, &grad_x);
    if (!condensed)
        kit_check_gradient(forward, &m, &m.out, &grad_out, &y, &grad_y);
}

TEST(distance, finite_differences) {
    kit_need_all_dtypes();
    kit_generate(150, differences);
}
