/* Gradients that sum so many terms that a plain loop would drift. The terms repeat, so the oracle
 * needs only one period of them. */
#include <math.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "oracle/sample.h"
#include "sample/calls.h"

static const long double PROMISED = 1e-4L;

/* One period: `points` in a row, at quarter pixels in and around an image of at most 64 pixels. The
 * image rises along every axis and all gradients are alike, so the roundings lean one way. */
static sampling one_period(int64_t channels, int64_t points, bool interleaved) {
    const asz_dtype dtype = kit_one_in(4) ? ASZ_F64 : ASZ_F32;
    const int dims = kit_one_in(3) ? 3 : 2, last = interleaved ? 1 : dims + 1;
    const int64_t side = dims == 3 ? KIT_PICK(1, 2, 4) : KIT_PICK(1, 2, 8);
    sampling s = {.options = mode_numbered((int)kit_between(0, MODES - 1))};
    s.options.coordinates = ASZ_COORDS_PIXELS;
    s.input =
        kit_dense_with_last(dtype, dims + 2, (int64_t[]){1, channels, side, side, side}, last);
    s.out = dims == 2 ? kit_dense_with_last(dtype, KIT_SHAPE(1, channels, 1, points), last)
                      : kit_dense_with_last(dtype, KIT_SHAPE(1, channels, 1, 1, points), last);
    s.out = KIT_WITH(s.out, 0.1);
    s.map = dims == 2 ? KIT_DENSE(dtype, 1, 1, points, 2) : KIT_DENSE(dtype, 1, 1, 1, points, 3);
    ORACLE_EACH(&s.input, e) {
        oracle_write(dtype, e.address, 1 + e.index[2] + e.index[3] + (dims == 3 ? e.index[4] : 0));
    }
    ORACLE_EACH(&s.map, e) {
        oracle_write(dtype, e.address, (double)kit_between(-2, 4 * side - 2) / 4);
    }
    return s;
}

static asz_tensor repeated(asz_tensor t, int dim, int64_t times) {
    t.shape[dim] = times;
    t.stride[dim] = 0;
    return t;
}

/* The bound is never above the promised share of the terms' magnitudes: it takes that of their sum,
 * and the oracle's own bound for the error of each term. */
static void repeat_answer(oracle_answer *answer, const asz_tensor *t, int64_t times) {
    for (int64_t i = 0; i < oracle_count(t); i++) {
        answer[i].value *= times;
        answer[i].bound = answer[i].bound * times +
                          oracle_bound(t->dtype == ASZ_F64, PROMISED * fabsl(answer[i].value));
    }
}

/* Each sum has about as many terms, and each case takes about as long, whatever the mode. */
static int64_t taps_of(const sampling *s) {
    const int64_t taps = s->options.interpolation == ASZ_INTERP_CUBIC ? 4 : 2;
    return taps * taps * (s->input.ndim == 5 ? taps : 1);
}

static void few_pixels_case(void) {
    const bool interleaved = kit_one_in(3);
    const int64_t channels = interleaved ? KIT_PICK(3, 17) : KIT_PICK(1, 2, 5),
                  points = KIT_PICK(8, 16, 37);
    sampling s = one_period(channels, points, interleaved);
    const asz_tensor grad_input = kit_dense_with_last(s.input.dtype, s.input.ndim, s.input.shape,
                                                      interleaved ? 1 : s.input.ndim - 1);
    oracle_answer *answer = kit_blank_answer(&grad_input);
    oracle_sample_backward(answer, NULL, &s.out, &s.input, &s.map, &s.options);

    const int64_t times = 800000 / taps_of(&s) / points / (interleaved ? 4 : 1);
    const bool by_batch = kit_one_in(2);
    repeat_answer(answer, &grad_input, times);
    s.out = repeated(s.out, by_batch ? 0 : 2, times);
    s.map = repeated(s.map, by_batch ? 0 : 1, times);
    s.grad_input = &grad_input;
    check_backward(&s, answer, NULL);
}

TEST(sample_long_sums, many_points_on_few_pixels) {
    if (kit_gpu)
        kit_skip("a GPU sums this gradient with atomics, as a plain loop does");
    kit_generate(12, few_pixels_case);
}

static void shared_grid_case(void) {
    const bool many_channels = kit_one_in(3);
    const int64_t channels = many_channels ? 4200 : KIT_PICK(1, 1, 5);
    sampling s = one_period(channels, KIT_PICK(1, 3), many_channels || kit_one_in(2));
    const asz_tensor grad_grid = kit_like(&s.map);
    oracle_answer *answer = kit_blank_answer(&grad_grid);
    oracle_sample_backward(NULL, answer, &s.out, &s.input, &s.map, &s.options);
    const int64_t times = 1 + 200000 / taps_of(&s) / channels;
    repeat_answer(answer, &grad_grid, times);
    s.out = repeated(s.out, 0, times);
    s.input = repeated(s.input, 0, times);
    s.grad_grid = &grad_grid;
    check_backward(&s, NULL, answer);
}

TEST(sample_long_sums, a_grid_shared_by_a_large_batch) { kit_generate(8, shared_grid_case); }

/* A grid of zeros on one pixel, which a plain sum of f32 leaves 4% short. */
TEST(sample_long_sums, four_million_points_on_one_pixel) {
    if (kit_gpu)
        kit_skip("a GPU sums this gradient with atomics, as a plain loop does");
    const asz_tensor tenth = KIT_WITH(KIT_DENSE(ASZ_F32, 2048), 0.1),
                     zeros = KIT_WITH(KIT_DENSE(ASZ_F32, 2048, 2), 0),
                     pixel = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1, 1, 1), 1),
                     grad_input = kit_like(&pixel);
    const asz_tensor grad_out = asz_expand(&tenth, KIT_SHAPE(1, 1, 2048, 2048)),
                     grid = asz_expand(&zeros, KIT_SHAPE(1, 2048, 2048, 2));
    CHECK(asz_grid_sample_backward(NULL, &grad_input, NULL, &grad_out, &pixel, &grid, NULL) ==
          ASZ_OK);
    CHECK(fabsl(oracle_read(ASZ_F32, grad_input.data) / 419430.4L - 1) < PROMISED);
}
