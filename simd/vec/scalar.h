/* The vocabulary with one lane, in portable C. Its comments are the contract for all the others. */
#ifndef ASZ_VEC_SCALAR_H
#define ASZ_VEC_SCALAR_H

#include "core/half.h"

typedef real vreal;
typedef bool vmask;
typedef uint32_t vint;
typedef ptrdiff_t vlong;

/* Memory needs only the alignment of its elements. The _n forms touch the first n elements alone,
 * for 0 <= n <= LANES, and load the other lanes as 0. */
INLINE vreal v_set(real x) { return x; }
INLINE vreal v_load(const real *p) { return *p; }
INLINE void v_store(real *p, vreal x) { *p = x; }
INLINE vreal v_load_n(const real *p, int n) { return n ? *p : 0; }
INLINE void v_store_n(real *p, vreal x, int n) {
    if (n)
        *p = x;
}
INLINE vreal v_load_f32(const float *p) { return (real)*p; }
INLINE void v_store_f32(float *p, vreal x) { *p = (float)x; }

/* 2 * LANES elements, the even ones to out[0] and the odd ones to out[1]. */
INLINE void v_load2(const real *p, vreal out[2]) {
    out[0] = p[0];
    out[1] = p[1];
}

/* The element, or the run of 2 or 4 neighbours, at base + at.lane[i] into lane i. */
INLINE vreal v_gather(const char *base, lane_offsets at) {
    return *(const real *)(base + at.lane[0]);
}
INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    v_load2((const real *)(base + at.lane[0]), out);
}
INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    v_gather2(base, at, out);
    v_gather2(base + 2 * REAL_SIZE, at, out + 2);
}

/* Lane i of x[0..3] to p[i * step + 0..3]. Lanes go in order, so later ones overwrite earlier. */
INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    (void)step;
    for (int k = 0; k < 4; k++)
        p[k] = x[k];
}

/* IEEE arithmetic. v_fma is a * b + c, fused or not. Of the NaN cases of v_min and v_max, only
 * one is promised: v_max(NaN, b) is b, or for a signalling NaN may be NaN. */
INLINE vreal v_add(vreal a, vreal b) { return a + b; }
INLINE vreal v_sub(vreal a, vreal b) { return a - b; }
INLINE vreal v_mul(vreal a, vreal b) { return a * b; }
INLINE vreal v_div(vreal a, vreal b) { return a / b; }
#if ISA_IS(cuda)
INLINE vreal v_fma(vreal a, vreal b, vreal c) { return REAL_MATH(fma)(a, b, c); }
#else
INLINE vreal v_fma(vreal a, vreal b, vreal c) { return a * b + c; }
#endif
INLINE vreal v_min(vreal a, vreal b) { return a < b ? a : b; }
INLINE vreal v_max(vreal a, vreal b) { return a > b ? a : b; }
INLINE vreal v_abs(vreal x) { return REAL_MATH(fabs)(x); }
INLINE vreal v_sqrt(vreal x) { return REAL_MATH(sqrt)(x); }
INLINE vreal v_round(vreal x) { return REAL_MATH(rint)(x); } /* ties to even */
INLINE real v_sum(vreal x) { return x; }                     /* of the lanes, in a fixed order */

/* picolibc 1.8's floor of a double is wrong for some x below -2^21. */
INLINE vreal v_floor(vreal x) {
#if REAL_IS_F64 && defined(__PICOLIBC__)
    const real nearest = v_round(x);
    return nearest > x ? nearest - 1 : nearest;
#else
    return REAL_MATH(floor)(x);
#endif
}

#if defined(__CUDA_ARCH__) && !REAL_IS_F64
#define HAS_QUICK_SQRT
/* An estimate and one step of Newton's, without sqrtf's care for the ends of the range. */
INLINE vreal v_quick_sqrt(vreal x) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    const float root = x * inverse;
    return v_fma(v_fma(-root, root, x), 0.5F * inverse, root);
}
#endif

/* The largest lane, in every lane. If any is NaN, each lane gets NaN or some lane's value. */
INLINE vreal v_largest(vreal x) { return x; }

/* The larger of two results of v_abs; NaN if either is. */
INLINE vreal v_max_magnitude(vreal a, vreal b) { return a > b || isnan(a) ? a : b; }

#if REAL_IS_F64
/* floor(log2(x)) for a normal x above 0. In f32, words serve for this. */
INLINE vreal v_exponent(vreal x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (real)((int)(bits >> 52) - 1023);
}
#endif

/* p[k] += the sum of the lanes of x[k], for k from 0 to 3. */
INLINE void v_add_sums(real *p, const vreal x[4]) {
    for (int k = 0; k < 4; k++)
        p[k] += x[k];
}

/* 2^n for a whole n. Just below the normal range it is 0, and just above it infinite. */
INLINE vreal v_pow2(vreal n) {
#if REAL_IS_F64
    const uint64_t bits = n > -1023 && n <= 1024 ? (uint64_t)(n + 1023) << 52 : 0;
    memcpy(&n, &bits, sizeof n);
    return n;
#else
    return float_of_bits(n > -127 && n <= 128 ? (uint32_t)(n + 127) << 23 : 0);
#endif
}

/* Comparisons are false for NaN. m_bits has lane i in bit i. */
INLINE vmask v_lt(vreal a, vreal b) { return a < b; }
INLINE vmask v_le(vreal a, vreal b) { return a <= b; }
INLINE vmask v_eq(vreal a, vreal b) { return a == b; }
INLINE vmask m_and(vmask a, vmask b) { return a && b; }
INLINE vmask m_or(vmask a, vmask b) { return a || b; }
INLINE vmask m_not(vmask m) { return !m; }
INLINE unsigned m_bits(vmask m) { return m; }
INLINE vreal v_select(vmask m, vreal yes, vreal no) { return m ? yes : no; }

/* Offsets on 32-bit lanes, whose sums and products wrap. vi_from_real truncates numbers that fit,
 * and are whole or not negative. */
INLINE vint vi_set(int32_t x) { return (uint32_t)x; }
INLINE vint vi_from_real(vreal x) { return (uint32_t)(int32_t)x; }
INLINE vint vi_add(vint a, vint b) { return a + b; }
INLINE vint vi_mul(vint a, vint b) { return a * b; }
INLINE vlong vl_widen(vint x) { return (int32_t)x; }

/* Offsets on lanes of a pointer's width. `index` is whole, at least 0, and below 2^31 in f32 or
 * 2^63 in f64. */
INLINE vlong vl_mul(vreal index, ptrdiff_t stride) {
    /* A 32-bit processor would take an f32 to 64 bits by way of doubles. */
    return (ptrdiff_t)((REAL_IS_F64 ? (int64_t)index : (int32_t)index) * stride);
}
INLINE vlong vl_add(vlong a, vlong b) { return a + b; }
INLINE void vl_store(ptrdiff_t *p, vlong x) { *p = x; }

#if !REAL_IS_F64

/* Words: the 32-bit lanes through which narrower dtypes come and go. Shifts are by 0 to 31. */
INLINE vint vi_and(vint a, vint b) { return a & b; }
INLINE vint vi_or(vint a, vint b) { return a | b; }
INLINE vint vi_xor(vint a, vint b) { return a ^ b; }
INLINE vint vi_popcount(vint x) {
    x -= (x >> 1) & 0x55555555;
    x = (x & 0x33333333) + ((x >> 2) & 0x33333333);
    return ((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}
INLINE vint vi_shl(vint x, int bits) { return x << bits; }
INLINE vint vi_shr(vint x, int bits) { return x >> bits; }
INLINE vint vi_sar(vint x, int bits) { return (uint32_t)((int32_t)x >> bits); }
INLINE vint vi_byte(vint x, int byte) { return (x >> (8 * byte)) & 0xff; }

INLINE vint vi_round(vreal x) { return vi_from_real(v_round(x)); } /* for results that fit */
INLINE vreal v_from_int(vint x) { return (float)(int32_t)x; }
INLINE vreal v_from_f16(vint x) { return float_of_f16((uint16_t)x); } /* the low 16 bits */
INLINE vreal v_from_bits(vint x) { return float_of_bits(x); }
INLINE vint vi_bits(vreal x) { return bits_of_float(x); }

#define HAS_WORD_ORDER
INLINE vmask vi_below(vint a, vint b) { return a < b; } /* as unsigned numbers */

/* Loads extend with zeros. Stores keep the low 1, 2, 3 or 4 bytes of each lane, packed. */
INLINE vint vi_load(const void *p) {
    uint32_t word;
    memcpy(&word, p, sizeof word);
    return word;
}
INLINE vint vi_load_8(const uint8_t *p) { return *p; }
INLINE vint vi_load_16(const uint16_t *p) { return *p; }
INLINE vreal v_load_f16(const uint16_t *p) { return float_of_f16(*p); }
INLINE void vi_store_8(uint8_t *p, vint x) { *p = (uint8_t)x; }
INLINE void vi_store_16(uint16_t *p, vint x) { *p = (uint16_t)x; }
INLINE void vi_store_24(uint8_t *p, vint x) {
    for (int byte = 0; byte < 3; byte++)
        p[byte] = (uint8_t)vi_byte(x, byte);
}
INLINE void vi_store_32(uint8_t *p, vint x) {
    vi_store_24(p, x);
    p[3] = (uint8_t)vi_byte(x, 3);
}
INLINE void v_store_f16(uint16_t *p, vreal x) { *p = f16_of_float(x); }

/* A set with FEATURE_PERMUTE also has v_permute2(low, high, index), whose lanes are picked from
 * those of low and then high, by the index modulo their number. v_pick takes its indices from LANES
 * bytes, and is there in f64 too. A set with FEATURE_WIDE_PERMUTE has vi_narrow(p), the low words
 * of LANES offsets; and v_gather_runs(base, at, run), with `run` reals from each of one, two or
 * four offsets. */

/* A set with FEATURE_WORD_LOADS gathers at any alignment, and so gets vi_gather and vi_gather2 from
 * vec.h: one or two words a lane. One with FEATURE_GATHER has vi_gather_8 and vi_gather_16. */

#endif
#endif
