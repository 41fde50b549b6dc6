/* Small inputs that other libraries get wrong, with values worked out by hand. */
#include <math.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "sample/calls.h"

enum { POINTS = 37 }; /* Listed points repeat, so that they fill whole vectors and a partial one. */

/* Samples the row [10, 20, 30, 40] of a 2D or 3D image at the given x, and at 0 on other axes. */
static sampling along_row(asz_dtype dtype, int dims, asz_sample_options options, int count,
                          const double *x) {
    sampling s = {.options = options};
    s.input = KIT_WITH(dims == 2 ? KIT_DENSE(dtype, 1, 1, 1, 4) : KIT_DENSE(dtype, 1, 1, 1, 1, 4),
                       10, 20, 30, 40);
    s.out = dims == 2 ? KIT_DENSE(dtype, 1, 1, 1, POINTS) : KIT_DENSE(dtype, 1, 1, 1, 1, POINTS);
    s.map = dims == 2 ? KIT_DENSE(dtype, 1, 1, POINTS, 2) : KIT_DENSE(dtype, 1, 1, 1, POINTS, 3);
    ORACLE_EACH(&s.map, e) {
        oracle_write(dtype, e.address, e.flat % dims ? 0 : x[e.flat / dims % count]);
    }
    return s;
}

static void check_row(asz_sample_options options, int count, const double *x,
                      const double *wanted) {
    for (int form = 0; form < 4; form++) {
        kit_describe("form %d", form);
        const sampling s = along_row(form % 2 ? ASZ_F64 : ASZ_F32, 2 + form / 2, options, count, x);
        check_forward(&s, kit_answer(&s.out, 0, count, wanted));
    }
}

#define VALUES(...) \
    (const double[]) { __VA_ARGS__ }

TEST(sample_cases, nan_is_nowhere) {
    for (int mode = 0; mode < MODES; mode++) {
        asz_sample_options options = mode_numbered(mode);
        check_row(options, 1, VALUES(NAN), VALUES(0));
        options.fill = -7;
        check_row(options, 1, VALUES(NAN), VALUES(-7));
    }
}

TEST(sample_cases, far_points_do_not_overflow) {
    for (int mode = 0; mode < 3; mode++) {
        asz_sample_options options = mode_numbered(mode);
        check_row(options, 4, VALUES(4e9, 3e38, INFINITY, -INFINITY), VALUES(0, 0, 0, 0));
        options.padding = ASZ_PAD_BORDER;
        check_row(options, 4, VALUES(4e9, 3e38, INFINITY, -INFINITY), VALUES(40, 40, 40, 10));
        for (options.padding = ASZ_PAD_REFLECTION; options.padding <= ASZ_PAD_WRAP;
             options.padding++)
            check_row(options, 2, VALUES(INFINITY, -INFINITY), VALUES(0, 0));
    }
}

/* Rounding these down carries within a double's low word, or out of it. */
TEST(sample_cases, far_fractions_wrap) {
    check_row((asz_sample_options){.padding = ASZ_PAD_WRAP, .coordinates = ASZ_COORDS_PIXELS}, 3,
              VALUES(-8388607.5, -4194305.5, -4194306.5), VALUES(15, 35, 25));
}

TEST(sample_cases, nowhere_has_no_gradient) {
    for (int form = 0; form < 4 * MODES; form++) {
        kit_describe("form %d", form);
        const asz_sample_options options = mode_numbered(form / 4);
        const double x[] = {NAN, options.padding == ASZ_PAD_BORDER ? NAN : INFINITY};
        sampling s = along_row(form % 2 ? ASZ_F64 : ASZ_F32, 2 + form / 2 % 2, options, 2, x);
        const asz_tensor grad_input = kit_dense(s.out.dtype, s.input.ndim, s.input.shape),
                         grad_grid = kit_dense(s.out.dtype, s.map.ndim, s.map.shape);
        s.out = KIT_WITH(s.out, 1, 1, NAN);
        s.grad_input = &grad_input;
        s.grad_grid = &grad_grid;
        check_backward(&s, KIT_ANSWER(&grad_input, 0, 0), KIT_ANSWER(&grad_grid, 0, 0));
    }
}

/* Which pixels a point reads is open so far away, but its weights still add up to 1. */
TEST(sample_cases, huge_positions_keep_their_gradient_inside) {
    for (int mode = 0; mode < MODES; mode++) {
        const asz_sample_options options = mode_numbered(mode);
        if (options.padding < ASZ_PAD_REFLECTION)
            continue;
        const sampling s = along_row(ASZ_F32, 2, options, 4, VALUES(4e9, -4e9, 1e38, -1e38));
        const asz_tensor ones = KIT_WITH(s.out, 1), grad_input = KIT_DENSE(ASZ_F32, 1, 1, 1, 4),
                         grad_grid = KIT_DENSE(ASZ_F32, 1, 1, POINTS, 2);
        KIT_EACH_ISA(isa) {
            CHECK(asz_grid_sample_backward(&(asz_context){.isa = isa}, &grad_input, &grad_grid,
                                           &ones, &s.input, &s.map, &options) == ASZ_OK);
            const float *sums = grad_input.data;
            CHECK(sums[0] + sums[1] + sums[2] + sums[3] == POINTS);
        }
    }
}

TEST(sample_cases, nearest_rounds_ties_to_even) {
    check_row((asz_sample_options){.interpolation = ASZ_INTERP_NEAREST}, 3, VALUES(-0.5, 0, 0.5),
              VALUES(10, 30, 30));
    /* -1.5 and 4.5 mirror to the ties 0.5 and 2.5. */
    check_row((asz_sample_options){.interpolation = ASZ_INTERP_NEAREST,
                                   .padding = ASZ_PAD_REFLECTION,
                                   .coordinates = ASZ_COORDS_PIXELS},
              2, VALUES(-1.5, 4.5), VALUES(10, 30));
}

TEST(sample_cases, cubic_pads_the_taps) {
    asz_sample_options options = {.interpolation = ASZ_INTERP_CUBIC, .padding = ASZ_PAD_BORDER};
    check_row(options, 2, VALUES(-1, -1.125), VALUES(9.0625, 9.6484375));
    options.padding = ASZ_PAD_REFLECTION;
    check_row(options, 2, VALUES(-1, -1.125), VALUES(8.125, 8.59375));
}

TEST(sample_cases, a_nan_fill_spares_whole_pixels) {
    check_row((asz_sample_options){.coordinates = ASZ_COORDS_PIXELS, .fill = NAN}, 4,
              VALUES(0, 3, 3.5, -0.25), VALUES(10, 40, NAN, NAN));
}

TEST(sample_cases, a_hole_does_not_grow) {
    for (int mode = 0; mode < MODES; mode++) {
        kit_describe("mode %d", mode);
        sampling s = {KIT_DENSE(ASZ_F32, 1, 1, 1, 4),
                      KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1, 1, 4), 1, 2, NAN, 4),
                      KIT_WITH(KIT_DENSE(ASZ_F32, 1, 2, 3), 1, 0, 0, 0, 1, 0), mode_numbered(mode)};
        s.options.coordinates = ASZ_COORDS_PIXELS;
        check_forward(&s, KIT_ANSWER(&s.out, 0, 1, 2, NAN, 4));
    }
}

TEST(sample_cases, slopes_at_whole_pixels) {
    /* At x = -1, 0, 1 and 3, by padding; then reflection with align_corners. */
    static const double slopes[][4] = {
        {10, 10, 10, -40}, {0, 0, 10, 0}, {0, 10, 10, 0}, {-30, 10, 10, -30}, {-10, 10, 10, -10}};
    for (int row = 0; row < COUNT_OF(slopes); row++) {
        kit_describe("row %d", row);
        const asz_sample_options options = {.padding =
                                                row < 4 ? (asz_padding)row : ASZ_PAD_REFLECTION,
                                            .coordinates = ASZ_COORDS_PIXELS,
                                            .align_corners = row == 4};
        sampling s = along_row(ASZ_F32, 2, options, 4, VALUES(-1, 0, 1, 3));
        const asz_tensor grad_grid = KIT_DENSE(ASZ_F32, 1, 1, POINTS, 2);
        s.out = KIT_WITH(s.out, 1);
        s.grad_grid = &grad_grid;
        /* Along y, the image is one row: only constant padding has a slope, down to 0. */
        const double *x = slopes[row], y = row == 0 ? -1 : 0;
        check_backward(
            &s, NULL, KIT_ANSWER(&grad_grid, 0, x[0], 0, x[1], 10 * y, x[2], 20 * y, x[3], 40 * y));
    }
}

TEST(sample_cases, positions_are_not_16_bit) {
    for (int form = 0; form < 4; form++) {
        const asz_dtype dtype = form % 2 ? ASZ_BF16 : ASZ_F16;
        const sampling s = {
            .out = KIT_DENSE(dtype, 1, 1, 1, POINTS),
            .input = KIT_WITH(KIT_DENSE(dtype, 1, 1, 1, form % 2 ? 600 : 3000), 0, 1),
            .map = KIT_WITH(KIT_DENSE(form / 2 ? dtype : ASZ_F32, 1, 1, POINTS, 2), 0.5, 0),
        };
        check_forward(&s, KIT_ANSWER(&s.out, 0, 0.5));
    }
}

static void identity_case(void) {
    const asz_dtype dtype =
        (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F64, ASZ_F16, ASZ_BF16, ASZ_U8, ASZ_U16, ASZ_I16);
    const int64_t shape[] = {1, KIT_PICK(1, 3, 20), kit_between(1, 9), kit_between(1, 150)};
    sampling s = {.options = mode_numbered((int)kit_between(0, MODES - 1))};
    s.input = kit_any_input(dtype, 4, shape, 1);
    s.out = kit_any_output(dtype, 4, shape, 1);
    kit_fill_uniform(&s.input, -1000, 1000);
    if (kit_one_in(2))
        punch_holes(&s.input, 5);
    s.options.coordinates = kit_one_in(3) ? ASZ_COORDS_FLOW : ASZ_COORDS_PIXELS;
    s.map = KIT_WITH(KIT_DENSE(ASZ_F32, 1, shape[2], shape[3], 2), 0);
    if (s.options.coordinates == ASZ_COORDS_PIXELS) {
        ORACLE_EACH(&s.map, e) {
            *(float *)e.address = (float)e.index[2 - e.index[3]];
        }
        if (kit_one_in(2))
            s.map = KIT_WITH(KIT_DENSE(ASZ_F32, 1, kit_between(2, 3), 3), 1, 0, 0, 0);
    }
    oracle_answer *image = kit_blank_answer(&s.out);
    ORACLE_EACH(&s.input, e) {
        image[e.flat].value = oracle_read(dtype, e.address);
    }
    check_forward(&s, image);
}

TEST(sample_cases, whole_pixels_do_not_drift) { kit_generate(200, identity_case); }

TEST(sample_cases, an_empty_batch_is_fine) {
    const asz_tensor theta = ASZ_TENSOR(NULL, ASZ_F32, 0, 2, 3),
                     grid = ASZ_TENSOR(NULL, ASZ_F32, 0, 4, 5, 2);
    const asz_tensor input = ASZ_TENSOR(NULL, ASZ_F32, 0, 3, 6, 6),
                     out = ASZ_TENSOR(NULL, ASZ_F32, 0, 3, 4, 5);
    CHECK(asz_affine_grid(NULL, &grid, &theta, false) == ASZ_OK);
    CHECK(asz_affine_grid_backward(NULL, &theta, &grid, false) == ASZ_OK);
    CHECK(asz_grid_sample(NULL, &out, &input, &grid, NULL) == ASZ_OK);
    CHECK(asz_warp(NULL, &out, &input, &theta, NULL) == ASZ_OK);
    CHECK(asz_grid_sample_backward(NULL, &input, &grid, &out, &input, &grid, NULL) == ASZ_OK);
}

/* The oracle says what is right; this says that the two routes agree to the bit. */
static void warp_case(void) {
    const asz_dtype dtype = kit_one_in(2) ? ASZ_F32 : ASZ_F64;
    const asz_sample_options options = mode_numbered((int)kit_between(0, MODES - 1));
    const int64_t height = kit_between(1, 9);
    const asz_tensor input = KIT_DENSE(dtype, 2, 2, 11, 13), theta = KIT_DENSE(dtype, 2, 2, 3),
                     grid = KIT_DENSE(dtype, 2, height, 128, 2);
    const asz_tensor warped = KIT_DENSE(dtype, 2, 2, height, 128),
                     sampled = KIT_DENSE(dtype, 2, 2, height, 128);
    kit_fill_uniform(&input, -1, 1);
    kit_fill_uniform(&theta, -1, 1);
    KIT_EACH_ISA(isa) {
        const asz_context ctx = {.isa = isa};
        CHECK(asz_affine_grid(&ctx, &grid, &theta, options.align_corners) == ASZ_OK);
        CHECK(asz_grid_sample(&ctx, &sampled, &input, &grid, &options) == ASZ_OK);
        CHECK(asz_warp(&ctx, &warped, &input, &theta, &options) == ASZ_OK);
        ORACLE_EACH(&warped, e) {
            CHECK(oracle_read(dtype, e.address) == oracle_at(&sampled, e.index));
        }
    }
}

TEST(sample_cases, warp_is_affine_grid_then_grid_sample) {
    kit_need_all_dtypes();
    kit_generate(40, warp_case);
}

TEST(sample_cases, transparent_padding_lays_the_image_over_the_output) {
    const asz_tensor scale = KIT_WITH(KIT_DENSE(ASZ_F32, 1), 2),
                     bias = KIT_WITH(KIT_DENSE(ASZ_F32, 1), 4);
    const asz_sample_options options = {.padding = ASZ_PAD_TRANSPARENT,
                                        .coordinates = ASZ_COORDS_PIXELS,
                                        .fill = 77,
                                        .scale = &scale,
                                        .bias = &bias};
    for (int dims = 2; dims <= 3; dims++) {
        const sampling s =
            along_row(ASZ_F32, dims, options, 6, VALUES(-1, -0.25, 1.5, 3, 3.5, NAN));
        KIT_WITH(s.out, 100, 100, NAN, NAN, 100, -3);
        check_forward(&s, KIT_ANSWER(&s.out, 0, 100, 43, 54, 84, 92, -3));
    }
}

/* One row above the image, cubic taps reach it with weight 0, whatever their weights along x. */
TEST(sample_cases, transparent_padding_keeps_every_bit_outside) {
    enum { WIDTH = 150 };
    for (int f64 = 0; f64 <= 1; f64++) {
        const asz_dtype dtype = f64 ? ASZ_F64 : ASZ_F32;
        const sampling s = {
            KIT_WITH(KIT_DENSE(dtype, 1, 1, 1, WIDTH), 1.75),
            KIT_WITH(KIT_DENSE(dtype, 1, 1, 4, 4), 9),
            KIT_WITH(KIT_DENSE(dtype, 1, 2, 3), 1.0 / WIDTH, 0, 0, 0, 0, -1),
            {ASZ_INTERP_CUBIC, ASZ_PAD_TRANSPARENT, .coordinates = ASZ_COORDS_PIXELS}};
        check_forward(&s, NULL);
    }
}

TEST(sample_cases, labels_and_their_fill_keep_every_bit) {
    const sampling s = {
        KIT_DENSE(ASZ_I32, 1, 2, 1, 3),
        KIT_WITH(KIT_DENSE(ASZ_I32, 1, 2, 1, 2), 16777217, -5, INT32_MIN, 2000000001),
        KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1, 3, 2), 1, 0, 2, 0, 0.4, 0),
        {ASZ_INTERP_NEAREST, .coordinates = ASZ_COORDS_PIXELS, .fill = 2147483001}};
    check_forward(
        &s, KIT_ANSWER(&s.out, 0, -5, 2147483001, 16777217, 2000000001, 2147483001, INT32_MIN));
}
