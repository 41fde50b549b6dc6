#include "sample/calls.h"

#include <math.h>

#include "kit/random.h"
#include "kit/test.h"
#include "oracle/sample.h"

static asz_sample_options placed_options(const asz_context *ctx, asz_sample_options options) {
    options.scale = PLACED(options.scale);
    options.bias = PLACED(options.bias);
    return options;
}

asz_status call_forward(const asz_context *ctx, const void *arguments, int variant) {
    const sampling *s = arguments;
    const asz_sample_options options = placed_options(ctx, s->options);
    (void)variant;
    return (s->map.ndim == 3 ? CALLING(asz_warp) : CALLING(asz_grid_sample))(
        ctx, PLACED(&s->out), PLACED(&s->input), PLACED(&s->map), &options);
}

asz_status call_backward(const asz_context *ctx, const void *arguments, int variant) {
    const sampling *s = arguments;
    const asz_sample_options options = placed_options(ctx, s->options);
    (void)variant;
    return CALLING(asz_grid_sample_backward)(ctx, PLACED(s->grad_input), PLACED(s->grad_grid),
                                             PLACED(&s->out), PLACED(&s->input), PLACED(&s->map),
                                             &options);
}

static void describe(const sampling *s) {
    const asz_sample_options *o = &s->options;
    kit_describe_more("\n  interpolation %d, padding %d, coordinates %d, align_corners %d, fill %g",
                      o->interpolation, o->padding, o->coordinates, o->align_corners, o->fill);
    kit_describe_tensor("out", &s->out);
    kit_describe_tensor("input", &s->input);
    kit_describe_tensor("map", &s->map);
    kit_describe_tensor("scale", o->scale);
    kit_describe_tensor("bias", o->bias);
    kit_describe_tensor("grad_input", s->grad_input);
    kit_describe_tensor("grad_grid", s->grad_grid);
}

void check_forward(const sampling *s, const oracle_answer *answer) {
    describe(s);
    if (!answer) {
        oracle_answer *computed = kit_blank_answer(&s->out);
        oracle_sample(computed, &s->out, &s->input, &s->map, &s->options, false);
        answer = computed;
    }
    kit_check(&(kit_case){call_forward,
                          s,
                          2,
                          {{.view = &s->out,
                            .answer = answer,
                            .read_too = s->options.padding == ASZ_PAD_TRANSPARENT}}});
}

void check_backward(const sampling *s, const oracle_answer *grad_input,
                    const oracle_answer *grad_grid) {
    describe(s);
    oracle_answer *of_input = kit_blank_answer(s->grad_input),
                  *of_grid = kit_blank_answer(s->grad_grid);
    if ((s->grad_input && !grad_input) || (s->grad_grid && !grad_grid))
        oracle_sample_backward(of_input, of_grid, &s->out, &s->input, &s->map, &s->options);
    kit_check(&(kit_case){
        call_backward,
        s,
        2,
        {{.view = s->grad_input, .answer = grad_input ? grad_input : of_input, .varies = true},
         {.view = s->grad_grid, .answer = grad_grid ? grad_grid : of_grid}}});
}

asz_status call_affine(const asz_context *ctx, const void *arguments, int variant) {
    const affine *a = arguments;
    (void)variant;
    return a->backward ? CALLING(asz_affine_grid_backward)(ctx, PLACED(&a->theta), PLACED(&a->grid),
                                                           a->align_corners)
                       : CALLING(asz_affine_grid)(ctx, PLACED(&a->grid), PLACED(&a->theta),
                                                  a->align_corners);
}

void check_affine(const affine *a) {
    const asz_tensor *out = a->backward ? &a->theta : &a->grid;
    oracle_answer *answer = kit_blank_answer(out);
    if (a->backward)
        oracle_affine_grid_backward(answer, &a->grid, a->align_corners);
    else
        oracle_affine_grid(answer, &a->grid, &a->theta, a->align_corners);
    kit_check(&(kit_case){call_affine, a, 1, {{.view = out, .answer = answer}}});
}

asz_sample_options mode_numbered(int number) {
    return (asz_sample_options){.interpolation = (asz_interpolation)(number % 3),
                                .padding = (asz_padding)(number / 3 % 4),
                                .align_corners = number / 12 % 2};
}

static double coordinate_at(const sampling *s, double position, double size, double own_index) {
    if (s->options.coordinates != ASZ_COORDS_NORMALIZED)
        return s->options.coordinates == ASZ_COORDS_FLOW ? position - own_index : position;
    return s->options.align_corners ? 2 * position / fmax(size - 1, 1) - 1
                                    : (2 * position + 1) / size - 1;
}

void fill_grid(const sampling *s, bool huge) {
    static const double strange[] = {NAN,  INFINITY, -INFINITY, 1e-30,  -1e-30, 4e9,
                                     -4e9, 3e38,     -3e38,     0x1p31, 0x1p24};
    const int dims = s->input.ndim - 2;
    const int margin = KIT_PICK(-1, -1, 0, 1, 3, 40), rarity = KIT_PICK(3, 30, 1000),
              strangeness = KIT_PICK(10, 200, 1 << 30, 1 << 30);
    const bool smooth = kit_one_in(2);
    ORACLE_EACH(&s->map, e) {
        const int dim = dims - (int)e.index[dims + 1];
        const double size = fmax((double)s->input.shape[dim + 1], 1), own = (double)e.index[dim];
        const double inset = margin < 0 && size > 5 ? 1.5 : -margin;
        const double share =
            smooth ? (own + kit_uniform(0, 1)) / (double)s->map.shape[dim] : kit_uniform(0, 1);
        double position = inset + share * (size - 1 - 2 * inset);
        if (kit_one_in(rarity))
            position = round(2 * position) / 2;
        const double odd_one = strange[kit_between(0, huge ? COUNT_OF(strange) - 1 : 4)];
        oracle_write(s->map.dtype, e.address,
                     kit_one_in(strangeness) ? odd_one : coordinate_at(s, position, size, own));
    }
}

void punch_holes(const asz_tensor *image, int one_in) {
    static const double holes[] = {NAN, NAN, INFINITY, -INFINITY};
    ORACLE_EACH(image, e) {
        if (kit_one_in(one_in))
            oracle_write(image->dtype, e.address, holes[kit_between(0, COUNT_OF(holes) - 1)]);
    }
}

asz_sample_options any_sample_options(void) {
    asz_sample_options options = mode_numbered((int)kit_between(0, MODES - 1));
    options.interpolation = kit_one_in(3) ? ASZ_INTERP_LINEAR : options.interpolation;
    options.coordinates = (asz_coordinates)kit_between(0, 2);
    options.fill = kit_one_in(2) ? 0 : kit_uniform(-50, 300);
    return options;
}

void fill_transform(const sampling *s) {
    const int dims = s->input.ndim - 2;
    const bool in_pixels = s->options.coordinates == ASZ_COORDS_PIXELS, coarse = kit_one_in(4);
    ORACLE_EACH(&s->map, e) {
        const int row = (int)e.index[1], column = (int)e.index[2];
        double value = (row == column ? 0.8 : 0) + kit_uniform(-0.3, 0.3);
        if (coarse) /* Ties, and a homography's zeros. */
            value = (double)kit_between(-2, 2) / 2;
        else if (in_pixels)
            value *= (row < dims ? (double)s->input.shape[dims + 1 - row] : 1) /
                     (column < dims ? (double)s->out.shape[dims + 1 - column] + 1 : 1);
        oracle_write(s->map.dtype, e.address, kit_one_in(500) ? INFINITY : value);
    }
}
