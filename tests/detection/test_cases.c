/* Values worked out from the definitions, sizes that go wrong, and refusals. */
#include <math.h>

#include "detection/calls.h"
#include "kit/differences.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"

#define TWO_TO(power) (INT64_C(1) << (power))

static asz_tensor filled(asz_tensor t, double low, double high) {
    kit_fill_uniform(&t, low, high);
    return t;
}

/* One query for each location, in one level, with one channel. */
static attending queries_in(const asz_level *level, asz_tensor value, asz_tensor locations) {
    const int64_t queries = locations.shape[1];
    return (attending){KIT_DENSE(ASZ_F32, 1, queries, 1, 1),
                       value,
                       locations,
                       KIT_WITH(KIT_DENSE(ASZ_F32, 1, queries, 1, 1), 2),
                       level,
                       1};
}

TEST(detection_cases, attention_pads_with_zeros) {
    const attending a =
        queries_in(&(asz_level){2, 2, 1}, KIT_WITH(KIT_DENSE(ASZ_F32, 1, 4, 1, 1), 1, 2, 3, 4),
                   KIT_WITH(KIT_DENSE(ASZ_F32, 1, 7, 1, 1, 2), 0.5, 0.5, 0.75, 0.25, 0, 0, 1, 0.5,
                            1.25, 0.5, NAN, 0.5, 0.5, INFINITY));
    check_attention(&a, KIT_ANSWER(&a.out, 0, 5, 4, 0.5, 3, 0, 0, 0));
}

/* Taps that are outside read some pixel, and must not spread it. */
TEST(detection_cases, a_hole_does_not_grow) {
    const asz_tensor pixels = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 4, 1, 1), NAN, 1, INFINITY, 3),
                     value = KIT_DENSE(ASZ_F32, 1, 4, 1, 32);
    ORACLE_EACH(&value, e) {
        *(float *)e.address = ((const float *)pixels.data)[e.index[1]];
    }
    attending a = queries_in(&(asz_level){1, 4, 1}, value,
                             KIT_WITH(KIT_DENSE(ASZ_F32, 1, 2, 1, 1, 2), 0.375, 0.5, -9, 0.5));
    a.out = KIT_DENSE(ASZ_F32, 1, 2, 1, 32);
    oracle_answer *answer = kit_blank_answer(&a.out);
    for (int c = 0; c < 32; c++)
        answer[c].value = 2;
    check_attention(&a, answer);

    const aligning r = {KIT_DENSE(ASZ_F32, 1, 1, 1, 3),
                        asz_permute(&pixels, (const int[]){0, 2, 3, 1}),
                        KIT_WITH(KIT_DENSE(ASZ_F32, 1, 4), 1, 0, 4, 1)};
    check_roi_align(&r, KIT_ANSWER(&r.bins, 0, 1, INFINITY, 3));
}

TEST(detection_cases, many_points_do_not_drift) {
    enum { POINTS = 100000 };
    const asz_tensor centre = KIT_WITH(KIT_DENSE(ASZ_F32, 1), 0.5),
                     weight = KIT_WITH(KIT_DENSE(ASZ_F32, 1), 0.1);
    const attending a = {KIT_DENSE(ASZ_F32, 1, 1, 1, 1),
                         KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1, 1, 1), 1),
                         asz_expand(&centre, KIT_SHAPE(1, 1, 1, POINTS, 2)),
                         asz_expand(&weight, KIT_SHAPE(1, 1, 1, POINTS)),
                         &(asz_level){1, 1, POINTS},
                         1};
    check_attention(&a, KIT_ANSWER(&a.out, 2e-6, POINTS * 0.1));
}

/* f32 could not tell these pixels from their neighbours. */
TEST(detection_cases, long_levels_have_f64_positions) {
    static const asz_level levels[][2] = {{{1, 3, 1}, {1, 70001, 2}}, {{4099, 4099, 1}, {3, 5, 2}}};
    const asz_tensor few = filled(KIT_DENSE(ASZ_F32, 70004), -1, 1),
                     grad_locations = KIT_DENSE(ASZ_F32, 1, 9, 1, 3, 2),
                     grad_value = KIT_DENSE(ASZ_F32, 1, 70004, 1, 1);
    attending a = {filled(KIT_DENSE(ASZ_F32, 1, 9, 1, 1), -1, 1),
                   asz_tensor_of(few.data, ASZ_F32, 4, grad_value.shape),
                   filled(kit_like(&grad_locations), 0, 1),
                   filled(KIT_DENSE(ASZ_F32, 1, 9, 1, 3), -1, 1),
                   levels[0],
                   2,
                   true,
                   &grad_value,
                   &grad_locations};
    check_attention(&a, NULL);
    a = (attending){kit_like(&a.out), a.value, a.locations, a.weights, levels[0], 2};
    check_attention(&a, NULL);
    if (kit_gpu)
        kit_skip("the rest needs a sparse tensor, which stays on the host");
    a.levels = levels[1];
    a.value = kit_sparse(ASZ_F32, KIT_SHAPE(1, 4099 * 4099 + 15, 1, 1));
    filled(asz_slice(&a.value, 1, a.value.shape[1] - 15, a.value.shape[1], 1), -1, 1);
    check_attention(&a, NULL);
}

/* Dense, unless `far` is a dimension: that one then reaches past 2^32 elements. */
static asz_tensor maybe_far(int ndim, const int64_t *shape, int innermost, int far, int sign) {
    if (far < 0 || far >= ndim)
        return kit_dense_with_last(ASZ_F32, ndim, shape, innermost);
    return kit_far(ASZ_F32, ndim, shape, innermost == far ? -1 : innermost, far,
                   sign * (TWO_TO(32) / (shape[far] - 1) + 4099));
}

TEST(detection_cases, each_dimension_of_attention_past_2_to_the_32) {
    static const asz_level levels[] = {{3, 2, 2}, {1, 2, 1}};
    for (int far = 0; far < 4; far++) {
        kit_describe("dimension %d", far);
        attending a = {maybe_far(KIT_SHAPE(2, 3, 2, 20), -1, far, -1),
                       filled(maybe_far(KIT_SHAPE(2, 8, 2, 20), -1, far, 1), -1, 1),
                       filled(maybe_far(KIT_SHAPE(2, 3, 2, 3, 2), -1, far, -1), 0, 1),
                       filled(KIT_DENSE(ASZ_F32, 2, 3, 2, 3), -1, 1),
                       levels,
                       2};
        check_attention(&a, NULL);
        const asz_tensor grad_value = maybe_far(4, a.value.shape, -1, far, -1),
                         grad_weights = maybe_far(4, a.weights.shape, -1, far, 1);
        filled(a.out, -1, 1);
        a.backward = true, a.grad_value = &grad_value, a.grad_weights = &grad_weights;
        check_attention(&a, NULL);
        kit_release();
    }
}

static void attend(const void *arguments) { CHECK(call_attention(NULL, arguments, 0) == ASZ_OK); }

static void align(const void *arguments) { CHECK(call_roi_align(NULL, arguments, 0) == ASZ_OK); }

TEST(detection_cases, finite_differences) {
    kit_need_all_dtypes();
    kit_seed(1);
    static const asz_level levels[] = {{3, 4, 2}, {2, 2, 1}};
    attending a = {KIT_DENSE(ASZ_F64, 1, 2, 2, 3),
                   filled(KIT_DENSE(ASZ_F64, 1, 16, 2, 3), -1, 1),
                   filled(KIT_DENSE(ASZ_F64, 1, 2, 2, 3, 2), -0.1, 1.1),
                   filled(KIT_DENSE(ASZ_F64, 1, 2, 2, 3), -1, 1),
                   levels,
                   2};
    const asz_tensor grad_out = filled(kit_like(&a.out), -1, 1),
                     *variables[] = {&a.value, &a.locations, &a.weights},
                     gradients[] = {kit_like(&a.value), kit_like(&a.locations),
                                    kit_like(&a.weights)};
    CHECK(asz_deformable_attention_backward(NULL, &gradients[0], &gradients[1], &gradients[2],
                                            &grad_out, &a.value, &a.locations, &a.weights, levels,
                                            2) == ASZ_OK);
    for (int i = 0; i < 3; i++)
        kit_check_gradient(attend, &a, &a.out, &grad_out, variables[i], &gradients[i]);

    const aligning r = {KIT_DENSE(ASZ_F64, 2, 1, 2, 3),
                        filled(KIT_DENSE(ASZ_F64, 1, 1, 4, 5), -1, 1),
                        KIT_WITH(KIT_DENSE(ASZ_F64, 2, 4), -1.3, 0.2, 4.1, 3.7, 2.2, 1.1, 7, 2.9)};
    const asz_tensor grad_bins = filled(kit_like(&r.bins), -1, 1), grad_image = kit_like(&r.image);
    CHECK(asz_roi_align_backward(NULL, &grad_image, &grad_bins, &r.boxes, NULL, NULL) == ASZ_OK);
    kit_check_gradient(align, &r, &r.bins, &grad_bins, &r.image, &grad_image);
}

/* A box from x1 to x2, on the row 10, 20, 30, 40. */
#define CHECK_BINS(x1, x2, count, options, ...)                                               \
    do {                                                                                      \
        const aligning r = {KIT_DENSE(ASZ_F32, 1, 1, 1, count),                               \
                            KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1, 1, 4), 10, 20, 30, 40),         \
                            KIT_WITH(KIT_DENSE(ASZ_F32, 1, 4), x1, 0, x2, 1), NULL, options}; \
        check_roi_align(&r, KIT_ANSWER(&r.bins, 1e-6, __VA_ARGS__));                          \
    } while (0)
#define WITH(...) ((asz_roi_options){__VA_ARGS__})

TEST(detection_cases, roi_conventions) {
    CHECK_BINS(0, 4, 2, WITH(0), 15, 35);
    CHECK_BINS(0, 4, 2, WITH(.unaligned = true), 20, 37.5);
    CHECK_BINS(0, 2, 4, WITH(.scale = 2), 10, 20, 30, 40);
    CHECK_BINS(1, 1.5, 1, WITH(0), 17.5);
    CHECK_BINS(1, 1.5, 1, WITH(.unaligned = true), 25);
    CHECK_BINS(2, 2, 1, WITH(0), 0);
    CHECK_BINS(2, 2, 1, WITH(.samples = 1), 25);
    CHECK_BINS(4, 0, 2, WITH(0), 0, 0);
    CHECK_BINS(4, 0, 2, WITH(.samples = 2), 35, 15);
    CHECK_BINS(0, NAN, 1, WITH(.unaligned = true), 0);
    CHECK_BINS(-INFINITY, 3, 1, WITH(.samples = 2), 0);
}

/* Up to a pixel outside a sample is the edge's, and from there on it is 0. */
TEST(detection_cases, the_edge_is_not_a_padding) {
    CHECK_BINS(-1.25, 0.25, 3, WITH(.samples = 1), 0, 10, 10);
    CHECK_BINS(3.75, 5.25, 3, WITH(.samples = 1), 40, 40, 0);
}

/* The samples that meet the row are at -1, 0, 1, 2, 3 and 4; in the last case at 0.5 and 2.5. */
TEST(detection_cases, a_vast_box_costs_no_more_than_the_image) {
    CHECK_BINS(-0x1p39, 0x1p39, 1, WITH(0), 150 * 0x1p-40);
    CHECK_BINS(-3e38, 3e38, 3, WITH(0), 0, 0, 0);
    CHECK_BINS(-0x1p12, 0x1p12, 1, WITH(.samples = 1 << 12), 50 * 0x1p-12);
}

TEST(detection_cases, a_large_bin_does_not_drift) {
    const asz_tensor tenth = KIT_WITH(KIT_DENSE(ASZ_F32, 1), 0.1);
    for (int axis = 0; axis < 2; axis++) {
        const int64_t height = axis ? 60000 : 3, width = axis ? 3 : 60000;
        const aligning r = {KIT_DENSE(ASZ_F32, 1, 1, 1, 1),
                            asz_expand(&tenth, KIT_SHAPE(1, 1, height, width)),
                            KIT_WITH(KIT_DENSE(ASZ_F32, 1, 4), 0, 0, width, height)};
        check_roi_align(&r, KIT_ANSWER(&r.bins, 4e-6, 0.1));
    }
}

TEST(detection_cases, a_row_of_more_than_2_to_the_32_pixels) {
    if (kit_gpu)
        kit_skip("a sparse tensor stays on the host");
    const asz_tensor row = kit_sparse(ASZ_F32, KIT_SHAPE(1, 1, 1, TWO_TO(32) + 1024));
    filled(asz_slice(&row, 3, TWO_TO(32) - 1024, TWO_TO(32) + 1024, 1), 1, 2);
    check_roi_align(
        &(aligning){KIT_DENSE(ASZ_F32, 1, 1, 1, 50), row,
                    KIT_WITH(KIT_DENSE(ASZ_F32, 1, 4), 0x1p32 - 512, 0, 0x1p32 + 1536, 1)},
        NULL);
}

TEST(detection_cases, each_dimension_of_roi_align_past_2_to_the_32) {
    for (int form = 0; form < 8; form++) {
        kit_describe("form %d", form);
        const int far = form / 2, innermost = form % 2 ? 1 : -1;
        const asz_tensor images = KIT_WITH(KIT_DENSE(ASZ_I64, 2), 1, 0);
        aligning r = {maybe_far(KIT_SHAPE(2, 17, 2, 4), innermost, far, -1),
                      filled(maybe_far(KIT_SHAPE(2, 17, 3, 18), innermost, far, 1), -1, 1),
                      KIT_WITH(KIT_DENSE(ASZ_F32, 2, 4), 0.3, 0.1, 18, 3, 4, 1, 9.5, 2.5), &images};
        check_roi_align(&r, NULL);
        filled(r.bins, -1, 1);
        kit_poison(&r.image);
        r.backward = true;
        check_roi_align(&r, NULL);
        kit_release();
    }
}

TEST(detection_cases, refusals_of_attention) {
    kit_need_all_dtypes();
    const asz_context *ctx = kit_listening();
    const asz_tensor out = KIT_DENSE(ASZ_F32, 1, 3, 2, 4),
                     value = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 6, 2, 4), 1),
                     at = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 3, 2, 4, 2), 0.5),
                     weights = KIT_WITH(kit_like(&out), 1), halves = KIT_DENSE(ASZ_F16, 1, 3, 2, 4),
                     in_space = KIT_DENSE(ASZ_F32, 1, 3, 2, 4, 3),
                     narrow = asz_slice(&out, 3, 0, 3, 1), of_value = kit_like(&value);
    const asz_level level = {2, 3, 4};
#define REFUSES(status, words, ...) \
    REFUSED(asz_deformable_attention(ctx, __VA_ARGS__), status, words)
#define LEVEL(...) &out, &value, &at, &weights, (&(asz_level){__VA_ARGS__}), 1
    REFUSES(ASZ_ERR_SHAPE, "value has 6 pixels, but the levels have 9", LEVEL(3, 3, 4));
    REFUSES(ASZ_ERR_SHAPE, "locations has 4 points, but the levels have 2", LEVEL(2, 3, 2));
    REFUSES(ASZ_ERR_ARGUMENT, "level 0 is -2 by -3", LEVEL(-2, -3, 4));
    REFUSES(ASZ_ERR_TOO_LARGE, "2^52", LEVEL(INT64_MAX, INT64_MAX, 4));
    REFUSES(ASZ_ERR_ARGUMENT, "level_count is 17", &out, &value, &at, &weights, &level, 17);
    REFUSES(ASZ_ERR_ARGUMENT, "levels is NULL", &out, &value, &at, &weights, NULL, 1);
    REFUSES(ASZ_ERR_DTYPE, "out has dtype f16", &halves, &value, &at, &weights, &level, 1);
    REFUSES(ASZ_ERR_DTYPE, "weights has dtype f16", &out, &value, &at, &halves, &level, 1);
    REFUSES(ASZ_ERR_SHAPE, "locations has shape", &out, &value, &in_space, &weights, &level, 1);
    REFUSES(ASZ_ERR_SHAPE, "out has shape", &narrow, &value, &at, &weights, &level, 1);
    REFUSES(ASZ_ERR_OVERLAP, "overlaps", &weights, &value, &at, &weights, &level, 1);
#define BACKWARD(...) \
    asz_deformable_attention_backward(ctx, __VA_ARGS__, &value, &at, &weights, &level, 1)
    REFUSED(BACKWARD(&of_value, NULL, &narrow, &weights), ASZ_ERR_SHAPE, "grad_weights has shape");
    REFUSED(BACKWARD(&of_value, NULL, NULL, &halves), ASZ_ERR_DTYPE, "grad_out");
    REFUSED(BACKWARD(&of_value, &at, NULL, &weights), ASZ_ERR_OVERLAP, "overlaps");
}

TEST(detection_cases, refusals_of_roi_align) {
    kit_need_all_dtypes();
    const asz_context *ctx = kit_listening();
    const asz_tensor out = KIT_DENSE(ASZ_F32, 2, 3, 2, 2),
                     image = KIT_WITH(KIT_DENSE(ASZ_F32, 2, 3, 4, 4), 1),
                     boxes = KIT_WITH(KIT_DENSE(ASZ_F32, 2, 4), 1),
                     fives = KIT_DENSE(ASZ_F32, 2, 5), doubles = KIT_DENSE(ASZ_F64, 2, 4),
                     three = KIT_DENSE(ASZ_I64, 3), floats = KIT_DENSE(ASZ_F32, 2),
                     grey = asz_slice(&out, 1, 0, 1, 1), halves = KIT_DENSE(ASZ_F16, 2, 3, 2, 2),
                     one = asz_slice(&floats, 0, 0, 1, 1),
                     endless = asz_expand(&one, KIT_SHAPE(1, 3, 1, TWO_TO(53)));
#define OPTION(...) asz_roi_align(ctx, &out, &image, &boxes, NULL, &WITH(__VA_ARGS__))
    REFUSED(OPTION(.scale = -1), ASZ_ERR_ARGUMENT, "scale");
    REFUSED(OPTION(.scale = NAN), ASZ_ERR_ARGUMENT, "scale");
    REFUSED(OPTION(.samples = -1), ASZ_ERR_ARGUMENT, "samples is -1");
    REFUSED(OPTION(.reserved[1] = 1), ASZ_ERR_ARGUMENT, "reserved");
    REFUSED(asz_roi_align(ctx, &out, &image, &fives, NULL, NULL), ASZ_ERR_SHAPE, "boxes has shape");
    REFUSED(asz_roi_align(ctx, &out, &image, &doubles, NULL, NULL), ASZ_ERR_DTYPE,
            "boxes has dtype f64");
    REFUSED(asz_roi_align(ctx, &out, &image, &boxes, &three, NULL), ASZ_ERR_SHAPE,
            "images has shape");
    REFUSED(asz_roi_align(ctx, &out, &image, &boxes, &floats, NULL), ASZ_ERR_DTYPE, "images");
    REFUSED(asz_roi_align(ctx, &grey, &image, &boxes, NULL, NULL), ASZ_ERR_SHAPE, "out has shape");
    REFUSED(asz_roi_align(ctx, &halves, &image, &boxes, NULL, NULL), ASZ_ERR_DTYPE,
            "out has dtype f16");
    REFUSED(asz_roi_align(ctx, &image, &image, &boxes, NULL, NULL), ASZ_ERR_OVERLAP, "overlaps");
    REFUSED(asz_roi_align(ctx, &out, &endless, &boxes, NULL, NULL), ASZ_ERR_TOO_LARGE, "2^52");
    REFUSED(asz_roi_align_backward(ctx, &image, &halves, &boxes, NULL, NULL), ASZ_ERR_DTYPE,
            "grad_out");
}
