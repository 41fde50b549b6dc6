#include "fuzz/fuzz.h"
#include "resize/calls.h"

const char *const fuzzed_tests[] = {"resize/images",
                                    "resize/volumes",
                                    "resize/several_bands",
                                    "resize/many_rows_to_one",
                                    "resize/pictures_of_bytes",
                                    "resize/halved_images",
                                    "resize/mild_ratios",
                                    "resize/doubled_rows",
                                    "resize/few_rows",
                                    NULL};

BEFORE(check_resize, const resizing *given, const oracle_answer *answer) {
    resizing r = *given;
    FUZZ_TENSORS(1, &r.out, &r.input, fuzz_own(&r.options.scale), fuzz_own(&r.options.bias),
                 fuzz_own(&r.options.letterbox));
    FUZZ_ENUM(r.options.filter);
    FUZZ_ENUM(r.options.alignment);
    if (fuzz_is_accepted(call_resize, &r))
        __real_check_resize(&r, answer);
}
