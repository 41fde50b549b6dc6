#include "kit/paths.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/dtype.h"
#include "core/steering.h"
#include "kit/random.h"
#include "kit/routes.h"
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
        printf("%-7s %s", asz_isa_name(isa), how);
        const unsigned features = asz_traits_of(isa)->features;
        if (asz_isa_available(isa) && isa >= ASZ_ISA_AVX2 && isa <= ASZ_ISA_NEON)
            printf("; its dot of bytes %s", features & FEATURE_BYTE_DOT ? "too" : "is skipped");
        if (asz_isa_available(isa) && isa == ASZ_ISA_AVX512)
            printf("; of bf16 %s", features & FEATURE_BF16_DOT ? "too" : "is skipped");
        putchar('\n');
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
    if (fabsl(got - wanted.value) <= wanted.bound)
        return true;
    if (wanted.or_not_finite &&
        (isnan(got) || got == oracle_round(dtype, NAN) || got == oracle_round(dtype, INFINITY) ||
         got == oracle_round(dtype, -INFINITY)))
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

typedef enum { ALONE, IN_TURN, ON_THREADS } pool_kind;

typedef struct {
    asz_isa isa;
    const asz_route *forced; /* NULL for the preferred routes */
    int variant;
    pool_kind pool;
} path;

/* From 2 to 8, and the same whenever the case is run. */
static int thread_count_for(const kit_case *c) {
    int64_t elements = 0;
    for (int i = 0; i < KIT_OUTPUTS; i++)
        elements += c->outputs[i].view ? oracle_count(c->outputs[i].view) : 0;
    return 2 + (int)(elements % 7);
}

/* False if the build leaves out a dtype of the case. */
static bool run_path(const kit_case *c, path p) {
    asz_steering steering = {.forced = p.forced,
                             .wide = p.variant == 1,
                             .eager = p.pool == IN_TURN,
                             .watch = p.forced ? NULL : kit_watch_route};
    if (p.pool != ALONE)
        steering.threads =
            p.pool == IN_TURN ? kit_threads_in_turn(thread_count_for(c)) : kit_threads();
    static char name[96];
    (void)snprintf(name, sizeof name, "%s, route %s, variant %d, %d thread(s)", asz_isa_name(p.isa),
                   p.forced ? p.forced->name : "as preferred", p.variant,
                   p.pool == ALONE ? 1 : steering.threads.count);
    kit_describe_path(name);
    asz_error error = {0};
    attempt a = {
        c, {.error = &error, .isa = p.isa, .threads = steered(&steering)}, p.variant, ASZ_OK};
    if (p.pool == ON_THREADS || c->foreign)
        make_call(&a);
    else
        kit_run_within_stack(p.isa, c->large_stack, make_call, &a);
    if (kit_is_left_out(a.status, &error))
        return false;
    REQUIRE(a.status == ASZ_OK && error.message[0] == '\0', "refused: %s", error.message);
    return true;
}

static void run_on_gpu(const kit_case *c, const asz_route *forced, int variant, bool strained) {
    static char name[96];
    (void)snprintf(name, sizeof name, "GPU, route %s%s", forced ? forced->name : "as preferred",
                   strained ? ", strained" : "");
    kit_describe_path(name);
    asz_steering steering = {.forced = forced, .watch = strained ? NULL : kit_watch_route};
    asz_context ctx = *kit_gpu->context(strained);
    ctx.threads = steered(&steering);
    if (strained && !c->waits)
        kit_gpu->capture();
    const asz_status status = c->call(&ctx, c->arguments, variant);
    REQUIRE(status == ASZ_OK, "refused: %s", ctx.error->message);
    kit_gpu->fetch();
}

static void restore(int which, const asz_tensor *output, const void *initial) {
    kit_poison(output);
    REQUIRE(kit_all_canaries(output), "output %d was written outside its elements", which);
    if (initial)
        kit_unpack(output, initial);
}

/* Compares a run's outputs with their answers if it is the first, and else with its bits, which
 * `first` keeps. Then it makes them ready for the next run. */
static void check_outputs(const kit_case *c, const void **first, const void *const *initial) {
    for (int i = 0; i < KIT_OUTPUTS; i++) {
        const kit_output *output = &c->outputs[i];
        if (!output->view)
            continue;
        const bool anew = !first[i] || c->foreign || (kit_gpu && output->varies);
        if (anew && output->judge)
            output->judge(c->arguments);
        else
            compare(i, output, anew ? output->packed : first[i]);
        first[i] = first[i] ? first[i] : kit_pack(output->view);
    }
    for (int i = 0; i < KIT_OUTPUTS; i++)
        if (c->outputs[i].view)
            restore(i, c->outputs[i].view, initial[i]);
}

static int variants_of(const kit_case *c) { return c->variants ? c->variants : 1; }

/* Each variant alone, then the first on each pool. A forced route gets one of each kind of run. */
static void check_route(const kit_case *c, asz_isa isa, const asz_route *forced,
                        const void *const *initial) {
    const void *first[KIT_OUTPUTS] = {0};
    const int alone = forced ? 1 : variants_of(c), pools = forced ? IN_TURN : ON_THREADS;
    for (int run = 0; run < alone + pools; run++) {
        const bool is_alone = run < alone;
        if (!run_path(c, (path){isa, forced, is_alone ? run : 0,
                                is_alone ? ALONE : IN_TURN + run - alone})) {
            kit_left_out++;
            return;
        }
        check_outputs(c, first, initial);
    }
}

static void check_on_cpu(const kit_case *c, const void *const *initial) {
    KIT_EACH_ISA(isa) {
        const kit_route_set *others = &kit_start_route_log(isa)->passed_over;
        check_route(c, isa, NULL, initial);
        for (int i = 0; i < others->count; i++)
            check_route(c, isa, others->at[i], initial);
    }
}

/* The first variant as planned, and the last one strained; then each other route, strained. */
static void check_on_gpu(const kit_case *c, const void *const *initial) {
    const kit_route_set *others = &kit_start_route_log(ASZ_ISA_SCALAR)->passed_over;
    const void *first[KIT_OUTPUTS] = {0};
    for (int strained = 0; strained < 2; strained++) {
        run_on_gpu(c, NULL, strained * (variants_of(c) - 1), strained);
        check_outputs(c, first, initial);
    }
    for (int i = 0; i < others->count; i++) {
        run_on_gpu(c, others->at[i], 0, true);
        check_outputs(c, (const void *[KIT_OUTPUTS]){0}, initial);
    }
}

void kit_check(const kit_case *c) {
    const void *initial[KIT_OUTPUTS] = {0};
    for (int i = 0; i < KIT_OUTPUTS; i++)
        if (c->outputs[i].read_too)
            initial[i] = kit_pack(c->outputs[i].view);
    (kit_gpu ? check_on_gpu : check_on_cpu)(c, initial);
}
