/* Which instruction sets this build and this processor have. */
#include <anysize/context.h>

#include "core/config.h"

#define ISA_BIT(isa) (1U << (isa))

#if ASZ_WITH_AVX2 || ASZ_WITH_AVX512
#include <cpuid.h>
#include <stdatomic.h>

static bool has_all(unsigned word, unsigned bits) { return (word & bits) == bits; }

static unsigned detect_x86(void) {
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
    unsigned found = ISA_BIT(ASZ_ISA_SCALAR);
    unsigned eax, ebx, ecx, edx, saved_state;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
        !has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_POPCNT))
        return found;
    /* The operating system must save the wide registers too. */
    __asm__("xgetbv" : "=a"(saved_state), "=d"(edx) : "c"(0));
    if (!has_all(saved_state, YMM_STATE) || !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) ||
        !has_all(ebx, bit_AVX2))
        return found;
    found |= ISA_BIT(ASZ_ISA_AVX2);
    if (has_all(saved_state, ZMM_STATE) &&
        has_all(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL))
        found |= ISA_BIT(ASZ_ISA_AVX512);
    return found;
}

static unsigned processor_isas(void) {
    static atomic_uint cached;
    unsigned found = atomic_load_explicit(&cached, memory_order_relaxed);
    if (!found) {
        found = detect_x86();
        atomic_store_explicit(&cached, found, memory_order_relaxed);
    }
#ifdef ASZ_AVX512_STAND_IN /* The tests' plain-C vocabulary runs anywhere. */
    found |= ISA_BIT(ASZ_ISA_AVX512);
#endif
    return found;
}
#else
/* NEON is built for AArch64 alone, which always has it. */
static unsigned processor_isas(void) { return ISA_BIT(ASZ_ISA_SCALAR) | ISA_BIT(ASZ_ISA_NEON); }
#endif

static unsigned available_isas(void) {
    const unsigned built = ISA_BIT(ASZ_ISA_SCALAR) | ASZ_WITH_AVX2 * ISA_BIT(ASZ_ISA_AVX2) |
                           ASZ_WITH_AVX512 * ISA_BIT(ASZ_ISA_AVX512) |
                           ASZ_WITH_NEON * ISA_BIT(ASZ_ISA_NEON);
    return ISA_BIT(ASZ_ISA_BEST) | (built & processor_isas());
}

static bool is_isa(asz_isa isa) { return (unsigned)isa <= ASZ_ISA_NEON; }

bool asz_isa_available(asz_isa isa) { return is_isa(isa) && (available_isas() & ISA_BIT(isa)); }

asz_isa asz_isa_best(void) {
    const unsigned available = available_isas();
    if (available & ISA_BIT(ASZ_ISA_AVX512))
        return ASZ_ISA_AVX512;
    if (available & ISA_BIT(ASZ_ISA_AVX2))
        return ASZ_ISA_AVX2;
    return available & ISA_BIT(ASZ_ISA_NEON) ? ASZ_ISA_NEON : ASZ_ISA_SCALAR;
}

const char *asz_isa_name(asz_isa isa) {
    static const char names[][7] = {"best", "scalar", "avx2", "avx512", "neon"};
    return is_isa(isa) ? names[isa] : "unknown";
}

int64_t asz_stack_bytes(asz_isa isa) {
    if (!is_isa(isa))
        return 0;
    const asz_isa used = isa == ASZ_ISA_BEST ? asz_isa_best() : isa;
    return used == ASZ_ISA_SCALAR ? ASZ_STACK_SCALAR : ASZ_STACK_SIMD_PRODUCTS;
}
