/* Which instruction sets this build and this processor have. */
#include "core/compiler.h"
#include "core/isa_traits.h"

/* What a processor has: a bit for each set, and after those two for each set's extensions. */
#define ISA_BIT(isa) (1U << (isa))
#define BYTE_DOT_BIT(isa) (1U << (ISA_SLOTS + 2 * (isa)))
#define BF16_DOT_BIT(isa) (2 * BYTE_DOT_BIT(isa))

#if ASZ_WITH_AVX2 || ASZ_WITH_AVX512
#include <cpuid.h>
#include <stdatomic.h>

static bool has_all(unsigned word, unsigned bits) { return (word & bits) == bits; }

static unsigned detect_x86(void) {
    enum {
        YMM_STATE = 0x06,
        ZMM_STATE = 0xe6,
        AVX512_VNNI = 1 << 11,
        AVX_VNNI = 1 << 4,
        AVX512_BF16 = 1 << 5,
        AMX_BF16 = 1 << 22
    };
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
        found |= ISA_BIT(ASZ_ISA_AVX512) | (ecx & AVX512_VNNI ? BYTE_DOT_BIT(ASZ_ISA_AVX512) : 0);
    /* On the cores that have AMX, vectors of bf16 are slower than widening them to f32. */
    const bool wants_bf16 = found & ISA_BIT(ASZ_ISA_AVX512) && !(edx & AMX_BF16);
    if (eax >= 1 && __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx))
        found |= (eax & AVX_VNNI ? BYTE_DOT_BIT(ASZ_ISA_AVX2) : 0) |
                 (eax & AVX512_BF16 && wants_bf16 ? BF16_DOT_BIT(ASZ_ISA_AVX512) : 0);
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
#elif ASZ_WITH_NEON32 && !defined(__ARM_NEON) && defined(__linux__)
#include <sys/auxv.h>

static unsigned processor_isas(void) {
    enum { HAS_NEON = 1 << 12 };
    return ISA_BIT(ASZ_ISA_SCALAR) | (getauxval(AT_HWCAP) & HAS_NEON ? ISA_BIT(ASZ_ISA_NEON32) : 0);
}
#elif ASZ_WITH_NEON32 && !defined(__ARM_NEON)
/* There is no system to ask. */
static unsigned processor_isas(void) { return ISA_BIT(ASZ_ISA_SCALAR); }
#elif ASZ_WITH_NEON && !defined(__ARM_FEATURE_DOTPROD) && defined(__linux__)
#include <sys/auxv.h>

static unsigned processor_isas(void) {
    enum { HAS_DOTPROD = 1 << 20 };
    return (ISA_BIT(ISA_SLOTS) - 1) |
           (getauxval(AT_HWCAP) & HAS_DOTPROD ? BYTE_DOT_BIT(ASZ_ISA_NEON) : 0);
}
#elif ASZ_WITH_NEON && defined(__ARM_FEATURE_DOTPROD)
static unsigned processor_isas(void) {
    return (ISA_BIT(ISA_SLOTS) - 1) | BYTE_DOT_BIT(ASZ_ISA_NEON);
}
#else
/* The whole build is for a processor that has these sets. */
static unsigned processor_isas(void) { return ISA_BIT(ISA_SLOTS) - 1; }
#endif

#define BIT_IF_BUILT(isa, built, unused) | (built)*ISA_BIT(TRAIT(ID, isa))

static unsigned available_isas(void) {
    return ISA_BIT(ASZ_ISA_BEST) | ((0 EACH_ISA(BIT_IF_BUILT, )) & processor_isas());
}

static bool is_isa(asz_isa isa) { return (unsigned)isa < ISA_SLOTS; }

bool asz_isa_available(asz_isa isa) { return is_isa(isa) && (available_isas() & ISA_BIT(isa)); }

asz_isa asz_isa_best(void) {
    const unsigned available = available_isas();
    asz_isa best = ASZ_ISA_SCALAR;
#define TAKE_IF_AVAILABLE(isa, built, unused) \
    best = available & ISA_BIT(TRAIT(ID, isa)) ? TRAIT(ID, isa) : best;
    EACH_SIMD_ISA(TAKE_IF_AVAILABLE, )
    return best;
}

/* A switch, so that an asz_isa without a row of traits does not compile. */
const char *asz_isa_name(asz_isa isa) {
#define NAME_CASE(isa, built, unused) \
    case TRAIT(ID, isa):              \
        return #isa;
    switch (isa) {
        EACH_ISA(NAME_CASE, )
    case ASZ_ISA_BEST:
        return "best";
    }
    return "unknown";
}

const asz_isa_traits *asz_traits_of(asz_isa isa) {
#define TRAITS_ROW(isa, built, more) \
    [TRAIT(ID, isa)] = {TRAIT(LANES, isa), TRAIT(MR, isa), TRAIT(FEATURES, isa) | (more)},
    static const asz_isa_traits traits[][ISA_SLOTS] = {
        {EACH_ISA(TRAITS_ROW, 0)},
#if ASZ_WITH_EXTENSIONS
        {EACH_ISA(TRAITS_ROW, FEATURE_BYTE_DOT)},
        {EACH_ISA(TRAITS_ROW, FEATURE_BF16_DOT)},
        {EACH_ISA(TRAITS_ROW, FEATURE_BYTE_DOT | FEATURE_BF16_DOT)},
#endif
    };
    return &traits[ASZ_WITH_EXTENSIONS ? processor_isas() >> (ISA_SLOTS + 2 * isa) & 3 : 0][isa];
}

int64_t asz_stack_bytes(asz_isa isa) {
    if (!is_isa(isa))
        return 0;
    const asz_isa_traits *traits = asz_traits_of(isa == ASZ_ISA_BEST ? asz_isa_best() : isa);
    return traits->features & FEATURE_SIMD ? ASZ_STACK_SIMD_PRODUCTS : ASZ_STACK_SCALAR;
}
