#include "kit/paths.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/dtype.h"
#include "kit/random.h"

#include "kit/tensors.h"
#include "kit/test.h"

const kit_gpu_hooks *kit_gpu;
long kit_left_out;

void kit_print_paths(void) {
    if (kit_gpu)
        kit_gpu->open();
    for (asz_isa isa = ASZ_ISA_SCALAR; (int)isa < ISA_SLOTS && !kit_gpu; isa++) {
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

void kit_need_all_dtypes(void) {
    if (ASZ_DTYPES != DTYPES_ALL)
        kit_skip("it needs a build with all dtypes");
}

bool kit_is_left_out(asz_status status, const asz_error *error) {
    return ASZ_DTYPES != DTYPES_ALL && status == ASZ_ERR_UNSUPPORTED &&
           strstr(error->message, "leaves out");
}

void kit_generate_large(int count, void (*body)(void)) {
    const int before = kit_parallel_calls();
    kit_generate(count, body);
    if (!kit_gpu && kit_parallel_calls() == before && getenv("ASZ_TEST_SCALE"))
        kit_skip("so few cases passed, but none was large enough for threads");
    CHECK(kit_gpu || kit_parallel_calls() > before);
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

/* False if the build leaves out a dtype of the case. */
static bool run_path(const kit_case *c, asz_isa isa, int variant, bool threaded) {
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
    if (kit_is_left_out(a.status, &error))
        return false;
    REQUIRE(a.status == ASZ_OK && error.message[0] == '\0', "refused: %s", error.message);
    return true;
}

static void run_on_gpu(const kit_case *c, int variant, bool strained) {
    kit_describe_path(strained ? "GPU, 64-bit indices and a tiny grid" : "GPU");
    const asz_context *ctx = kit_gpu->context(strained);
    const asz_status status = c->call(ctx, c->arguments, variant);
    REQUIRE(status == ASZ_OK, "refused: %s", ctx->error->message);
    kit_gpu->fetch();
}

static void restore(int which, const asz_tensor *output, const void *initial) {
    kit_poison(output);
    REQUIRE(kit_all_canaries(output), "output %d was written outside its elements", which);
    if (initial)
        kit_unpack(output, initial);
}

/* On a CPU: each variant alone, then the first with threads. On a GPU: the first, then the last. */
static void check_runs(const kit_case *c, asz_isa isa, const void *const *initial) {
    const void *first[KIT_OUTPUTS] = {0};
    const int variants = c->variants ? c->variants : 1;
    for (int run = 0; run <= (kit_gpu ? 1 : variants); run++) {
        if (kit_gpu)
            run_on_gpu(c, run * (variants - 1), run == 1);
        else if (!run_path(c, isa, run % variants, run == variants)) {
            kit_left_out++;
            return;
        }
        for (int i = 0; i < KIT_OUTPUTS; i++) {
            const kit_output *output = &c->outputs[i];
            if (!output->view)
                continue;
            const bool anew = run == 0 || c->foreign || (kit_gpu && output->atomic);
            if (run == 0 && output->judge)
                output->judge(c->arguments);
            else
                compare(i, output, anew ? output->packed : first[i]);
            first[i] = run == 0 ? kit_pack(output->view) : first[i];
        }
        for (int i = 0; i < KIT_OUTPUTS; i++)
            if (c->outputs[i].view)
                restore(i, c->outputs[i].view, initial[i]);
    }
}

void kit_check(const kit_case *c) {
    const void *initial[KIT_OUTPUTS] = {0};
    for (int i = 0; i < KIT_OUTPUTS; i++)
        if (c->outputs[i].read_too)
            initial[i] = kit_pack(c->outputs[i].view);
    KIT_EACH_ISA(isa) {
        if (!kit_gpu || isa == ASZ_ISA_SCALAR)
            check_runs(c, isa, initial);
    }
}
