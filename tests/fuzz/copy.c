#include "copy/calls.h"
#include "fuzz/fuzz.h"

const char *const fuzzed_tests[] = {"copy/generated", NULL};

BEFORE(check_copy, asz_tensor dst, asz_tensor src) {
    FUZZ_TENSORS(1, &dst, &src);
    fuzz_values(&src);
    if (fuzz_is_accepted(call_copy, (asz_tensor[]){dst, src}))
        __real_check_copy(dst, src);
}
