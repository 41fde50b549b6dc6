#include "detection/calls.h"
#include "fuzz/fuzz.h"

const char *const fuzzed_tests[] = {"detection/attention", "detection/attention_backward",
                                    "detection/roi_align", "detection/roi_align_backward", NULL};

BEFORE(check_attention, const attending *given, const oracle_answer *answer) {
    attending a = *given;
    if (a.backward)
        FUZZ_TENSORS(3, fuzz_own(&a.grad_value), fuzz_own(&a.grad_locations),
                     fuzz_own(&a.grad_weights), &a.out, &a.value, &a.locations, &a.weights);
    else
        FUZZ_TENSORS(1, &a.out, &a.value, &a.locations, &a.weights);
    a.level_count -= kit_one_in(12);
    fuzz_values(&a.locations);
    if (fuzz_is_accepted(call_attention, &a))
        __real_check_attention(&a, answer);
}

BEFORE(check_roi_align, const aligning *given, const oracle_answer *answer) {
    aligning a = *given;
    FUZZ_TENSORS(1, a.backward ? &a.image : &a.bins, a.backward ? &a.bins : &a.image, &a.boxes,
                 fuzz_own(&a.images));
    FUZZ_ENUM(a.options.samples);
    fuzz_number(&a.options.scale);
    fuzz_values(&a.boxes);
    if (fuzz_is_accepted(call_roi_align, &a))
        __real_check_roi_align(&a, answer);
}
