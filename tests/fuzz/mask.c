#include "fuzz/fuzz.h"
#include "mask/calls.h"

const char *const fuzzed_tests[] = {"mask/generated", NULL};

BEFORE(check_masking, masking m) {
    if (m.call == FILL)
        FUZZ_TENSORS(0, &m.spread, &m.mask);
    else if (m.call == BACKWARD)
        FUZZ_TENSORS(2, fuzz_own(&m.grad_self), m.grad_source ? &m.compact : NULL, &m.spread,
                     &m.mask);
    else if (m.async)
        FUZZ_TENSORS(2, fuzz_own(&m.count), &m.compact, &m.spread, &m.mask);
    else
        FUZZ_TENSORS(1, &m.compact, &m.spread, &m.mask);
    m.grad_source = m.grad_source ? &m.compact : NULL;
    m.trues = -1;
    fuzz_values(&m.mask);
    if (fuzz_is_accepted(call_masked, &m))
        __real_check_masking(m);
}
