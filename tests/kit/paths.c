#include "kit/paths.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "kit/stack.h"
#include "kit/tensors.h"
#include "kit/test.h"

void kit_print_paths(void) {
    for (asz_isa isa = ASZ_ISA_SCALAR; isa <= ASZ_ISA_NEON; isa++) {
        const char *how =
            asz_isa_available(isa) ? KIT_HOW_RUN : "skipped, not in this build or processor";
#ifdef ASZ_AVX512_STAND_IN
        if (isa == ASZ_ISA_AVX512)
            how = "the kernels on a plain-C stand-in; the intrinsics are skipped";
#endif
        printf("%-7s %s\n", asz_isa_name(isa), how);
    }
    (void)fflush(stdout);
}

oracle_answer *kit_blank_answer(const asz_tensor *t) {
    return t ? kit_allocate(oracle_count(t), sizeof(oracle_answer)) : NULL;
}

const oracle_answer *kit_answer(const asz_tensor *t, double tolerance, int count,
                                const double *values) {
    oracle_answer *answer = kit_blank_answer(t);
    for (int64_t i = 0; i < oracle_count(t); i++) {
        const double value = values[i % count];
        answer[i] = (oracle_answer){value, isfinite(value) ? tolerance * fabs(value) : 0};
    }
    return answer;
}

bool kit_agrees(asz_dtype dtype, long double got, oracle_answer wanted) {
    if (isinf(wanted.bound) || fabsl(got - wanted.value) <= wanted.bound)
        return true;
    if (isnan(wanted.value))
        return isnan(got) || got == oracle_round(dtype, wanted.value);
    return got >= oracle_round(dtype, wanted.value - wanted.bound) &&
           got <= oracle_round(dtype, wanted.value + wanted.bound);
}

static void compare(int which, const kit_output *output, const void *packed) {
    const asz_tensor *t = output->view;
    const size_t size = (size_t)oracle_size(t->dtype);
    ORACLE_EACH(t, e) {
        if (packed) {
            REQUIRE(memcmp(e.address, (const char *)packed + (size_t)e.flat * size, size) == 0,
                    "output %d, element %lld has the wrong bits", which, (long long)e.flat);
            continue;
        }
        const long double got = oracle_read(t->dtype, e.address);
        const oracle_answer wanted = output->answer[e.flat];
        REQUIRE(kit_agrees(t->dtype, got, wanted),
                "output %d, element %lld is %.17Lg, not %.17Lg within %.3Lg", which,
                (long long)e.flat, got, wanted.value, wanted.bound);
    }
}

typedef struct {
    const kit_case *c;
    asz_context context;
    int variant;
    asz_status status;
} attempt;

static void make_call(void *argument) {
    attempt *a = argument;
    a->status = a->c->call(&a->context, a->c->arguments, a->variant);
}

static void run_path(const kit_case *c, asz_isa isa, int variant, bool threaded) {
    static char path[64];
    (void)snprintf(path, sizeof path, "%s, variant %d, %d thread(s)", asz_isa_name(isa), variant,
                   threaded ? 3 : 1);
    kit_describe_path(path);
    asz_error error = {0};
    attempt a = {c, {.error = &error, .isa = isa}, variant, ASZ_OK};
    if (threaded)
        a.context.threads = kit_threads();
    if (threaded || c->foreign)
        make_call(&a);
    else
        kit_run_within_stack(isa, c->large_stack, make_call, &a);
    REQUIRE(a.status == ASZ_OK && error.message[0] == '\0', "refused: %s", error.message);
}

static void restore(int which, const asz_tensor *output, const void *initial) {
    kit_poison(output);
    REQUIRE(kit_all_canaries(output), "output %d was written outside its elements", which);
    if (initial)
        kit_unpack(output, initial);
}

void kit_check(const kit_case *c) {
    enum { OUTPUTS = COUNT_OF(c->outputs) };
    const void *initial[OUTPUTS] = {0};
    for (int i = 0; i < OUTPUTS; i++)
        if (c->outputs[i].read_too)
            initial[i] = kit_pack(c->outputs[i].view);

    KIT_EACH_ISA(isa) {
        const void *first[OUTPUTS] = {0};
        /* Each variant alone, then the first with threads. */
        const int variants = c->variants ? c->variants : 1;
        for (int run = 0; run <= variants; run++) {
            run_path(c, isa, run % variants, run == variants);
            for (int i = 0; i < OUTPUTS; i++) {
                const kit_output *output = &c->outputs[i];
                if (!output->view)
                    continue;
                if (run == 0 && output->judge)
                    output->judge(c->arguments);
                else
                    compare(i, output, run == 0 || c->foreign ? output->packed : first[i]);
                first[i] = run == 0 ? kit_pack(output->view) : first[i];
            }
            for (int i = 0; i < OUTPUTS; i++)
                if (c->outputs[i].view)
                    restore(i, c->outputs[i].view, initial[i]);
        }
    }
}
