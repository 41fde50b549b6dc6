/* What each instruction set offers. Kernels read it at compile time, and planners at run time, so
 * neither infers anything from the other. */
#ifndef ASZ_CORE_ISA_TRAITS_H
#define ASZ_CORE_ISA_TRAITS_H

#include <anysize/context.h>

#include "core/config.h"

#define FEATURE_SIMD 1
#define FEATURE_LARGE_STACK 2  /* products and distances may take ASZ_STACK_SIMD_PRODUCTS */
#define FEATURE_WIDE_PERMUTE 4 /* v_permute2 is one instruction */
#define FEATURE_GATHER 8       /* gathers take their offsets from a vector */
#define FEATURE_WORD_LOADS 16  /* a lane can load a word from any address, and quickly */
#define FEATURE_FLUSHES 32     /* f32 arithmetic takes subnormal numbers as 0 */
#define FEATURE_SHORTS 64      /* it has vec/shorts.h, and is in EACH_ISA_WITH_SHORTS */
#define FEATURE_POPCOUNT 128   /* one instruction counts the bits of a 64-bit register */
#define FEATURE_LANE_DOT 256   /* it has vb_widen and vb_dot_widened */
#define FEATURE_PERMUTE 512    /* it has v_permute2 and v_pick, and is in EACH_ISA_WITH_PERMUTE */
#define FEATURE_BYTE_MUL 1024  /* it multiplies bytes as they are, into lanes of sums */
#define FEATURE_BYTE_SUM 2048  /* the same, into a general register */

/* Extensions, which some processors of a set have. Only asz_traits_of knows them. */
#define FEATURE_BYTE_DOT 4096 /* AVX-VNNI, AVX-512 VNNI or Arm's dotprod */
#define FEATURE_BF16_DOT 8192 /* AVX512_BF16 */

#define BARE_SIMD (FEATURE_SIMD | (ASZ_SMALL_STACK ? 0 : FEATURE_LARGE_STACK))
#define USUAL_SIMD (BARE_SIMD | FEATURE_WORD_LOADS)
#define X86_SIMD \
    (USUAL_SIMD | FEATURE_SHORTS | FEATURE_POPCOUNT | FEATURE_LANE_DOT | FEATURE_PERMUTE)

/* The columns: its asz_isa; f32 lanes; whether it has f64 too; vector registers; the register tile,
 * as MR rows of so many vectors; features. A GPU thread is one scalar lane. */
/* clang-format off */
#define TRAITS_scalar 1,  1, 1, 16, 6, 2, 0
#define TRAITS_avx2   2,  8, 1, 16, 6, 2, X86_SIMD
#define TRAITS_avx512 3, 16, 1, 32, 6, 4, (X86_SIMD | FEATURE_WIDE_PERMUTE)
#define TRAITS_neon   4,  4, 1, 32, 6, 4, (USUAL_SIMD | FEATURE_SHORTS | FEATURE_BYTE_MUL)
#define TRAITS_neon32 5,  4, 0, 16, 6, 2, (USUAL_SIMD | FEATURE_SHORTS | FEATURE_BYTE_MUL | FEATURE_FLUSHES)
#define TRAITS_helium 6,  4, 0,  8, 6, 1, (BARE_SIMD | FEATURE_GATHER | FEATURE_BYTE_SUM | FEATURE_FLUSHES)
#define TRAITS_wasm   7,  4, 1, 16, 6, 2, USUAL_SIMD
#define TRAITS_rvv    8,  4, 1, 32, 6, 4, (BARE_SIMD | FEATURE_GATHER)
#define TRAITS_cuda   0,  1, 1, 16, 6, 2, 0
/* clang-format on */

/* Vectors of shorts have 256 bits at most. */
#define SHORT_LANES_OF(f32_lanes) ((f32_lanes) > 4 ? 16 : 8)

/* X(name, 1 if this build has it, argument), from the least preferred set to the most. */
#define EACH_ISA_WITH_PERMUTE(X, argument) \
    X(avx2, ASZ_WITH_AVX2, argument)       \
    X(avx512, ASZ_WITH_AVX512, argument)
#define EACH_ISA_WITH_SHORTS(X, argument) \
    EACH_ISA_WITH_PERMUTE(X, argument)    \
    X(neon, ASZ_WITH_NEON, argument)      \
    X(neon32, ASZ_WITH_NEON32, argument)
#define EACH_SIMD_ISA(X, argument)       \
    EACH_ISA_WITH_SHORTS(X, argument)    \
    X(helium, ASZ_WITH_HELIUM, argument) \
    X(wasm, ASZ_WITH_WASM, argument)     \
    X(rvv, ASZ_WITH_RVV, argument)
#define EACH_ISA(X, argument) X(scalar, 1, argument) EACH_SIMD_ISA(X, argument)

/* One column of a set's row, such as TRAIT(LANES, avx2). It works in #if too, and does not compile
 * for a set that has no row. */
#define TRAIT(column, isa) TRAIT_OF_ROW(COLUMN_##column, TRAIT_ROW(isa))
#define TRAIT_ROW(isa) TRAITS_##isa
#define TRAIT_OF_ROW(column, ...) column(__VA_ARGS__)
#define COLUMN_ID(id, lanes, f64, registers, mr, nr_vectors, features) id
#define COLUMN_LANES(id, lanes, f64, registers, mr, nr_vectors, features) lanes
#define COLUMN_F64(id, lanes, f64, registers, mr, nr_vectors, features) f64
#define COLUMN_REGISTERS(id, lanes, f64, registers, mr, nr_vectors, features) registers
#define COLUMN_MR(id, lanes, f64, registers, mr, nr_vectors, features) mr
#define COLUMN_NR_VECTORS(id, lanes, f64, registers, mr, nr_vectors, features) nr_vectors
#define COLUMN_FEATURES(id, lanes, f64, registers, mr, nr_vectors, features) features

/* The length of a table that an asz_isa indexes. */
#define ONE_SLOT(isa, built, unused) SLOT_OF_##isa,
enum { SLOT_OF_BEST, EACH_ISA(ONE_SLOT, ) ISA_SLOTS };

/* How many sets with vectors this build has. */
#define ONE_IF_BUILT(isa, built, unused) +(built) /* NOLINT(bugprone-macro-parentheses) */
enum { SIMD_ISAS = 0 EACH_SIMD_ISA(ONE_IF_BUILT, ) };

/* A bit for each set of this build that has no f64 kernels, and leaves such work to the scalar
 * ones. */
#define BIT_IF_F32_ONLY(isa, built, unused) | ((built) && !TRAIT(F64, isa)) << TRAIT(ID, isa)
enum { F32_ONLY_ISAS = 0 EACH_ISA(BIT_IF_F32_ONLY, ) };

/* Likewise for each that flushes. */
#define BIT_IF_FLUSHING(isa, built, unused) \
    | ((built) && TRAIT(FEATURES, isa) & FEATURE_FLUSHES) << TRAIT(ID, isa)
enum { FLUSHING_ISAS = 0 EACH_ISA(BIT_IF_FLUSHING, ) };

typedef struct asz_isa_traits {
    int f32_lanes, mr;
    unsigned features;
} asz_isa_traits;

/* For any set but ASZ_ISA_BEST, with the extensions that this processor has. */
const asz_isa_traits *asz_traits_of(asz_isa isa);

#endif
