#include <stdatomic.h>
#include <string.h>

#include "core/config.h"
#include "core/parallel.h"
#include "kit/paths.h"
#include "kit/stack.h"
#include "kit/test.h"

TEST(context, names) {
    CHECK(strcmp(asz_version(), ASZ_VERSION) == 0);
    CHECK(strcmp(asz_isa_name(ASZ_ISA_AVX512), "avx512") == 0 &&
          strcmp(asz_isa_name(ASZ_ISA_BEST), "best") == 0 &&
          strcmp(asz_isa_name((asz_isa)ISA_SLOTS), "unknown") == 0);
    for (asz_status a = ASZ_OK; a <= ASZ_ERR_DEVICE + 1; a++)
        for (asz_status b = ASZ_OK; b < a; b++)
            CHECK(strcmp(asz_status_string(a), asz_status_string(b)) != 0);
}

TEST(context, instruction_sets) {
    CHECK(asz_isa_available(ASZ_ISA_SCALAR) && asz_isa_available(ASZ_ISA_BEST) &&
          !asz_isa_available((asz_isa)ISA_SLOTS));
    CHECK(asz_isa_best() != ASZ_ISA_BEST && asz_isa_available(asz_isa_best()));
#if ASZ_WITH_AVX2
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    CHECK(asz_isa_available(ASZ_ISA_AVX2) == has_avx2 &&
          (asz_isa_best() != ASZ_ISA_SCALAR) == has_avx2);
#elif ASZ_WITH_NEON
    CHECK(asz_isa_best() == ASZ_ISA_NEON);
#elif ASZ_WITH_HELIUM || ASZ_WITH_WASM || ASZ_WITH_RVV
    CHECK(asz_isa_best() == (ASZ_WITH_HELIUM ? ASZ_ISA_HELIUM
                             : ASZ_WITH_WASM ? ASZ_ISA_WASM
                                             : ASZ_ISA_RVV));
#endif
#ifdef _WIN64
    CHECK(asz_stack_bytes(ASZ_ISA_SCALAR) == 5120);
#else
    CHECK(asz_stack_bytes(ASZ_ISA_SCALAR) == 4096);
#endif
    CHECK(asz_stack_bytes(ASZ_ISA_BEST) == asz_stack_bytes(asz_isa_best()));
}

static atomic_int visits[1000];

static void visit(const void *job, int64_t begin, int64_t end) {
    (void)job;
    for (int64_t i = begin; i < end; i++)
        visits[i]++;
}

TEST(context, every_item_runs_once) {
    const asz_threads pools[] = {{0}, kit_threads(), asz_openmp(3), asz_context_hosted().threads};
    static const int counts[] = {0, 1, 2, 3, 7, 13, 999};
    for (int pool = 0; pool < COUNT_OF(pools); pool++) {
        for (int c = 0; c < COUNT_OF(counts); c++) {
            asz_parallel(&pools[pool], counts[c], INT64_MAX, visit, NULL);
            for (int i = 0; i < COUNT_OF(visits); i++)
                CHECK(atomic_exchange(&visits[i], 0) == (i < counts[c]));
        }
    }
}

TEST(context, small_work_stays_on_the_calling_thread) {
    asz_threads threads = kit_threads();
    const int before = kit_parallel_calls();
    asz_parallel(&threads, 100, 1000, visit, NULL);
    threads.count = 1;
    asz_parallel(&threads, 100, INT64_MAX, visit, NULL);
    CHECK(kit_parallel_calls() == before);
    for (int i = 0; i < 100; i++)
        CHECK(atomic_exchange(&visits[i], 0) == 2);
}

static void use_5000_bytes(void *argument) {
    volatile char frame[5000];
    for (size_t i = 0; i < sizeof frame; i++)
        frame[i] = *(char *)argument;
    *(char *)argument = frame[0];
}

TEST(context, the_stack_gauge_sees_a_large_frame) {
#ifdef KIT_SANITIZED
    kit_skip("sanitizers change the size of frames");
#endif
    char byte = 1;
    const int64_t used = kit_stack_used(use_5000_bytes, &byte);
    CHECK(used >= 5000 && used < 5500);
}
