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
 *   vlong   LANES 64-bit byte offsets      vl_* */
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

/* A cache line. */
#define LINE_BYTES 64
#define LINE_REALS (LINE_BYTES / (int)sizeof(real))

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

/* The byte offsets that a gather reads from. They live in general registers, because plain loads
 * and shuffles beat the gather instructions, and can fetch a run of neighbours at no extra cost. */
typedef struct {
    ptrdiff_t lane[LANES];
} lane_offsets;

INLINE lane_offsets offsets_load(const ptrdiff_t *offsets) {
    lane_offsets at;
    UNROLL
    for (int i = 0; i < LANES; i++)
        at.lane[i] = offsets[i];
    return at;
}

INLINE lane_offsets offsets_add(lane_offsets at, const ptrdiff_t *offsets) {
    UNROLL
    for (int i = 0; i < LANES; i++)
        at.lane[i] += offsets[i];
    return at;
}

/* The same pointer, but of unknown origin to the compiler. That keeps it in one register as the
 * base of a gather, where strength reduction would keep a pointer for each lane, and spill them. */
INLINE const char *opaque(const char *pointer) {
#if defined(__GNUC__) && !IS_SCALAR
    __asm__("" : "+r"(pointer));
#endif
    return pointer;
}

INLINE lane_offsets offsets_every(ptrdiff_t step) {
    lane_offsets at;
    UNROLL
    for (int i = 0; i < LANES; i++)
        at.lane[i] = i * step;
    return at;
}

/* Lanes past the last column repeat it. */
INLINE lane_offsets column_offsets(ptrdiff_t stride, int columns) {
    lane_offsets at;
    UNROLL
    for (int i = 0; i < LANES; i++)
        at.lane[i] = (i < columns ? i : columns - 1) * stride;
    return at;
}

#if ISA_IS(avx512) && defined(ASZ_AVX512_STAND_IN)
#include "vec/stand_in.h" /* from tests/ */
#elif ISA_IS(avx512)
#include "vec/avx512.h"
#elif ISA_IS(avx2)
#include "vec/avx2.h"
#elif ISA_IS(neon)
#include "vec/neon.h"
#elif ISA_IS(scalar) || ISA_IS(cuda)
#include "vec/scalar.h"
#else
#error "this instruction set has no vocabulary"
#endif

static_assert(IS_SCALAR || sizeof(ptrdiff_t) == 8, "the vector paths need 64-bit pointers");

#if !IS_SCALAR && !REAL_IS_F64
/* The vector sets gather floats at any alignment, and leave their bits alone. */
INLINE vint vi_gather(const char *base, lane_offsets at) { return vi_bits(v_gather(base, at)); }

INLINE void vi_gather2(const char *base, lane_offsets at, vint out[2]) {
    vreal words[2];
    v_gather2(base, at, words);
    out[0] = vi_bits(words[0]);
    out[1] = vi_bits(words[1]);
}
#endif

#ifndef HAS_QUICK_SQRT
/* For a finite x from 2^-100 up: within 0.7 ulp, and so exact for a perfect square. */
INLINE vreal v_quick_sqrt(vreal x) { return v_sqrt(x); }
#endif

INLINE vreal v_zero(void) { return v_set(0); }

INLINE bool m_all(vmask m) { return m_bits(m) == (1U << LANES) - 1; }
INLINE bool m_any(vmask m) { return m_bits(m) != 0; }

/* 0, 1, 2, ... */
INLINE vreal v_iota(void) {
    static const real counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return v_load(counting);
}

/* For an x that is not NaN. */
INLINE vreal v_clamp(vreal x, vreal low, vreal high) { return v_min(v_max(x, low), high); }

/* x where the mask is true, else 0. */
INLINE vreal v_keep(vmask m, vreal x) {
#if ISA_IS(avx2)
    return m_and(m, x); /* Its masks are vectors, and a blend costs more. */
#else
    return v_select(m, x, v_zero());
#endif
}

/* x, computed here and now. Without this, GCC reorders the steps of an unrolled register tile until
 * it has to spill. */
INLINE vreal v_settled(vreal x) {
#if ISA_IS(neon)
    __asm__ volatile("" : "+w"(x));
#elif !IS_SCALAR && !defined(ASZ_AVX512_STAND_IN)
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

/* `count` rounded up to whole vectors. */
INLINE int whole_vectors(int count) { return (count + LANES - 1) / LANES * LANES; }

#endif
