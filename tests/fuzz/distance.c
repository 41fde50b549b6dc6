#include "distance/calls.h"
#include "fuzz/fuzz.h"

const char *const fuzzed_tests[] = {"distance/matrices", "distance/gradients",
                                    "distance/neighbours", "distance/search", NULL};

static bool is_accepted_forward(measuring *m) {
    FUZZ_TENSORS(3, &m->out, fuzz_own(&m->indices), fuzz_own(&m->counts), &m->x, fuzz_own(&m->y));
    FUZZ_ENUM(m->options.metric);
    FUZZ_ENUM(m->options.method);
    fuzz_number(&m->options.p);
    fuzz_values(&m->x);
    fuzz_values(m->y ? m->y : &m->x);
    return fuzz_is_accepted(call_distances, m);
}

BEFORE(check_distances, const measuring *given, const oracle_answer *answer) {
    measuring m = *given;
    if (is_accepted_forward(&m))
        __real_check_distances(&m, answer);
}

BEFORE(check_neighbours, measuring m) {
    if (is_accepted_forward(&m))
        __real_check_neighbours(m);
}

BEFORE(check_distances_backward, const measuring *given, const oracle_answer *grad_x) {
    measuring m = *given;
    FUZZ_TENSORS(3, fuzz_own(&m.grad_x), fuzz_own(&m.grad_y), &m.out, fuzz_own(&m.grad_out), &m.x,
                 fuzz_own(&m.y));
    FUZZ_ENUM(m.options.method);
    /* The check runs the forward call first, for its distances. */
    if (fuzz_is_accepted(call_distances_backward, &m) && fuzz_is_accepted(call_distances, &m))
        __real_check_distances_backward(&m, grad_x);
}
