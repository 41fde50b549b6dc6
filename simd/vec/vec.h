/* The vector vocabulary: what every kernel is written in.
 *
 * A file that includes this is compiled once per instruction set (-DASZ_KERNEL_ISA=avx2 and so on;
 * scalar if none) and once per arithmetic type (-DASZ_REAL_BITS=32 or 64). scalar.h states the
 * contract of each operation, and the other headers match it lane by lane.
 *
 *   real    float or double
 *   vreal   LANES reals                    v_*
 *   vmask   LANES truth values             m_*
 *   vint    LANES 32-bit integers          vi_*   most of them in the f32 compilation alone
 *   vlong   LANES ptrdiff_t byte offsets   vl_* */
#ifndef ASZ_VEC_VEC_H
#define ASZ_VEC_VEC_H

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/compiler.h"
#include "core/isa_traits.h"

#ifndef ASZ_REAL_BITS
#define ASZ_REAL_BITS 32
#endif
#define REAL_IS_F64 (ASZ_REAL_BITS == 64)

#if REAL_IS_F64
typedef double real;
#define REAL_DTYPE ASZ_F64
#define REAL_NAME f64
#define REAL_MATH(function) function
#else
typedef float real;
#define REAL_DTYPE ASZ_F32
#define REAL_NAME f32
#define REAL_MATH(function) function##f
#endif
#define REAL_SIZE ((ptrdiff_t)sizeof(real))

#ifndef ASZ_KERNEL_ISA
#define ASZ_KERNEL_ISA scalar
#endif
#define ISA_IS(isa) (TRAIT(ID, ASZ_KERNEL_ISA) == TRAIT(ID, isa))
#define ISA_HAS(feature) ((TRAIT(FEATURES, ASZ_KERNEL_ISA) & (feature)) != 0)
#define F32_LANES TRAIT(LANES, ASZ_KERNEL_ISA)
#define IS_SCALAR (!ISA_HAS(FEATURE_SIMD))
#define HAS_WIDE_PERMUTE (ISA_HAS(FEATURE_WIDE_PERMUTE) && !REAL_IS_F64)

#if IS_SCALAR || !REAL_IS_F64
#define LANES F32_LANES
#else
#define LANES (F32_LANES / 2)
#endif

/* LANES elements in a vector type of GCC and Clang. */
#define VECTOR_OF(type) \
    __typeof__(__typeof__(type) __attribute__((vector_size(LANES * sizeof(type)))))

/* A cache line. */
#define LINE_BYTES 64
#define LINE_REALS (LINE_BYTES / (int)sizeof(real))
/* Lines that are a multiple of this apart share a few sets of the first cache. */
#define ALIASING_BYTES 1024
/* How far ahead to ask for pixels that are about to be written. */
#define PREFETCH_PIXEL_BYTES 1024

/* This compilation's member of a union of f32 and f64. */
#define NUMBER(number) ((number).REAL_NAME)

/* For buffers on the stack, so that no vector of them straddles a cache line. */
#define VEC_ALIGNED _Alignas(IS_SCALAR ? 8 : 4 * F32_LANES)

/* The name of this compilation's copy of a kernel, and of its siblings for a fixed type. */
#define KERNEL(name) KERNEL_NAME(name, ASZ_KERNEL_ISA, REAL_NAME)
#define KERNEL_F32(name) KERNEL_NAME(name, ASZ_KERNEL_ISA, f32)
#define KERNEL_F64(name) KERNEL_NAME(name, ASZ_KERNEL_ISA, f64)
#define KERNEL_NAME(name, isa, type) KERNEL_JOIN(name, isa, type)
#define KERNEL_JOIN(name, isa, type) name##_##isa##_##type

/* The copy for positions, which may be f64 where this compilation is not. */
#if REAL_IS_F64 || !TRAIT(F64, ASZ_KERNEL_ISA)
#define FOR_POSITIONS(are_f64, name) KERNEL(name)
#else
#define FOR_POSITIONS(are_f64, name) ((are_f64) ? KERNEL_F64(name) : KERNEL_F32(name))
#endif

#include "vec/offsets.h"

#if ISA_IS(avx512) && defined(ASZ_AVX512_STAND_IN)
#include "vec/stand_in.h" /* from tests/ */
#elif ISA_IS(avx512)
#include "vec/avx512.h"
#elif ISA_IS(avx2)
#include "vec/avx2.h"
#elif ISA_IS(neon)
#include "vec/neon.h"
#elif ISA_IS(neon32)
#include "vec/neon32.h"
#elif ISA_IS(helium)
#include "vec/helium.h"
#elif ISA_IS(wasm)
#include "vec/wasm.h"
#elif ISA_IS(rvv)
#include "vec/rvv.h"
#elif ISA_IS(scalar) || ISA_IS(cuda)
#include "vec/scalar.h"
#else
#error "this instruction set has no vocabulary"
#endif

static_assert(sizeof(vlong) == LANES * sizeof(ptrdiff_t),
              "this set is for another size of pointer");
static_assert(!REAL_IS_F64 || TRAIT(F64, ASZ_KERNEL_ISA), "this set has no f64 kernels");

#if ISA_HAS(FEATURE_WORD_LOADS) && !REAL_IS_F64
/* These sets gather floats at any alignment, and leave their bits alone. */
INLINE vint vi_gather(const char *base, lane_offsets at) { return vi_bits(v_gather(base, at)); }

INLINE void vi_gather2(const char *base, lane_offsets at, vint out[2]) {
    vreal words[2];
    v_gather2(base, at, words);
    out[0] = vi_bits(words[0]);
    out[1] = vi_bits(words[1]);
}
#endif

#if ISA_HAS(FEATURE_PERMUTE) && !REAL_IS_F64
INLINE vreal v_pick(vreal low, vreal high, const uint8_t *places) {
    return v_permute2(low, high, vi_load_8(places));
}
#endif

#ifndef HAS_QUICK_SQRT
/* For a finite x from 2^-100 up: within 0.7 ulp, and so exact for a perfect square. */
INLINE vreal v_quick_sqrt(vreal x) { return v_sqrt(x); }
#endif

INLINE vreal v_zero(void) { return v_set(0); }

#ifndef HAS_LONG_LOADS
/* Four vectors in a row, which some sets load at once. */
INLINE void v_load_four(const real *p, vreal out[4]) {
    UNROLL
    for (ptrdiff_t v = 0; v < 4; v++)
        out[v] = v_load(p + v * LANES);
}
#endif

#ifndef HAS_STORE2
/* 2 * LANES elements: a lane of each in turn. */
INLINE void v_store2(real *p, vreal even, vreal odd) {
#if HAS_WIDE_PERMUTE
    static const int32_t in_turn[] = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    v_store(p, v_permute2(even, odd, vi_load(in_turn)));
    v_store(p + LANES, v_permute2(even, odd, vi_add(vi_load(in_turn), vi_set(LANES / 2))));
#else
    real lanes[2][LANES];
    v_store(lanes[0], even);
    v_store(lanes[1], odd);
    UNROLL
    for (ptrdiff_t i = 0; i < LANES; i++) {
        p[2 * i] = lanes[0][i];
        p[2 * i + 1] = lanes[1][i];
    }
#endif
}
#endif

#ifndef HAS_MASK_TESTS
INLINE bool m_all(vmask m) { return m_bits(m) == (1U << LANES) - 1; }
INLINE bool m_any(vmask m) { return m_bits(m) != 0; }
#endif

/* 0, 1, 2, ... */
INLINE vreal v_iota(void) {
    static const real counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return v_load(counting);
}

INLINE real first_lane(vreal x) {
    real lanes[LANES];
    v_store(lanes, x);
    return lanes[0];
}

/* For an x that is not NaN. */
INLINE vreal v_clamp(vreal x, vreal low, vreal high) { return v_min(v_max(x, low), high); }

/* 0 <= x < limit, for a limit above 0; either answer for -0. Such numbers are ordered as their bits
 * are, and all others have higher bits. */
INLINE vmask v_within(vreal x, vreal limit) {
#ifdef HAS_WORD_ORDER
    return vi_below(vi_bits(x), vi_bits(limit));
#else
    return m_and(v_le(v_zero(), x), v_lt(x, limit));
#endif
}

/* x where the mask is true, else 0. */
INLINE vreal v_keep(vmask m, vreal x) {
#if ISA_IS(avx2)
    return m_and(m, x); /* Its masks are vectors, and a blend costs more. */
#else
    return v_select(m, x, v_zero());
#endif
}

/* Any NaN gets the bits of NAN. */
INLINE vreal with_plain_nan(vreal x) { return v_select(v_eq(x, x), x, v_set((real)NAN)); }

/* x, computed here and now. Without this, GCC reorders the steps of an unrolled register tile until
 * it has to spill. */
INLINE vreal v_settled(vreal x) {
#if ISA_IS(neon) || ISA_IS(neon32) || ISA_IS(helium)
    __asm__ volatile("" : "+w"(x));
#elif defined(ASZ_VEC_X86_H)
    __asm__ volatile("" : "+v"(x));
#endif
    return x;
}

/* v_fma, in the register that holds the sum. On x86 GCC is free to overwrite a factor instead, and
 * so shuffles the sums of an unrolled tile around until one of them spills. */
INLINE vreal v_add_product(vreal a, vreal b, vreal sum) {
#if defined(ASZ_VEC_X86_H) && !defined(__clang__) && REAL_IS_F64
    __asm__("vfmadd231pd {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(a), "v"(b));
#elif defined(ASZ_VEC_X86_H) && !defined(__clang__)
    __asm__("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(a), "v"(b));
#else
    sum = v_fma(a, b, sum);
#endif
    return sum;
}

#ifndef HAS_SCALAR_FACTOR
/* The same with one factor for all lanes, which some sets take from a scalar register. */
INLINE vreal v_add_multiple(real a, vreal b, vreal sum) { return v_add_product(v_set(a), b, sum); }
#endif

/* `count` rounded up to whole vectors. */
INLINE int whole_vectors(int count) { return (count + LANES - 1) / LANES * LANES; }

#endif
