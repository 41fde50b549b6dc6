#include "fuzz/fuzz.h"
#include "sample/calls.h"

const char *const fuzzed_tests[] = {
    "sample/planes",       "sample/volumes",          "sample/warps",
    "sample/gentle_warps", "sample/backward_planes",  "sample/backward_volumes",
    "sample/affine_grids", "sample/affine_gradients", NULL};

static void damage_options_and_map(sampling *s) {
    FUZZ_ENUM(s->options.interpolation);
    FUZZ_ENUM(s->options.coordinates);
    /* Under the other paddings, a far point may read any pixel. */
    if (s->options.padding <= ASZ_PAD_BORDER)
        fuzz_values(&s->map);
    else
        FUZZ_ENUM(s->options.padding);
}

BEFORE(check_forward, const sampling *given, const oracle_answer *answer) {
    sampling s = *given;
    FUZZ_TENSORS(1, &s.out, &s.input, &s.map, fuzz_own(&s.options.scale),
                 fuzz_own(&s.options.bias));
    damage_options_and_map(&s);
    if (fuzz_is_accepted(call_forward, &s))
        __real_check_forward(&s, answer);
}

BEFORE(check_backward, const sampling *given, const oracle_answer *grad_input,
       const oracle_answer *grad_grid) {
    sampling s = *given;
    FUZZ_TENSORS(2, fuzz_own(&s.grad_input), fuzz_own(&s.grad_grid), &s.out, &s.input, &s.map,
                 fuzz_own(&s.options.scale));
    damage_options_and_map(&s);
    if (fuzz_is_accepted(call_backward, &s))
        __real_check_backward(&s, grad_input, grad_grid);
}

BEFORE(check_affine, const affine *given) {
    affine a = *given;
    FUZZ_TENSORS(1, a.backward ? &a.theta : &a.grid, a.backward ? &a.grid : &a.theta);
    if (fuzz_is_accepted(call_affine, &a))
        __real_check_affine(&a);
}
