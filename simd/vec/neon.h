/* The vocabulary on little-endian AArch64 NEON. The contract is in scalar.h. */
#ifndef ASZ_VEC_NEON_H
#define ASZ_VEC_NEON_H

#include <arm_neon.h>

#if REAL_IS_F64
typedef float64x2_t vreal;
typedef uint64x2_t vmask;
typedef int32x2_t vint;
#define NEON(operation) operation##_f64
#define NEON_MASK(operation) operation##_u64
#else
typedef float32x4_t vreal;
typedef uint32x4_t vmask;
typedef int32x4_t vint;
#define NEON(operation) operation##_f32
#define NEON_MASK(operation) operation##_u32
#endif
typedef struct {
    int64x2_t part[LANES / 2];
} vlong;

INLINE vreal v_set(real x) { return NEON(vdupq_n)(x); }
INLINE vreal v_load(const real *p) { return NEON(vld1q)(p); }
INLINE void v_store(real *p, vreal x) { NEON(vst1q)(p, x); }

#include "vec/partial.h"

#define HAS_LONG_LOADS
INLINE void v_load_four(const real *p, vreal out[4]) {
#if REAL_IS_F64
    const float64x2x4_t four = vld1q_f64_x4(p);
#else
    const float32x4x4_t four = vld1q_f32_x4(p);
#endif
    UNROLL
    for (int v = 0; v < 4; v++)
        out[v] = four.val[v];
}

INLINE void v_load2(const real *p, vreal out[2]) {
    const vreal a = v_load(p), b = v_load(p + LANES);
    out[0] = NEON(vuzp1q)(a, b);
    out[1] = NEON(vuzp2q)(a, b);
}

INLINE vreal v_add(vreal a, vreal b) { return NEON(vaddq)(a, b); }
INLINE vreal v_sub(vreal a, vreal b) { return NEON(vsubq)(a, b); }
INLINE vreal v_mul(vreal a, vreal b) { return NEON(vmulq)(a, b); }
INLINE vreal v_div(vreal a, vreal b) { return NEON(vdivq)(a, b); }
INLINE vreal v_fma(vreal a, vreal b, vreal c) { return NEON(vfmaq)(c, a, b); }
INLINE vreal v_min(vreal a, vreal b) { return NEON(vminq)(a, b); }
INLINE vreal v_max(vreal a, vreal b) { return NEON(vmaxnmq)(a, b); }
INLINE vreal v_abs(vreal x) { return NEON(vabsq)(x); }
INLINE vreal v_sqrt(vreal x) { return NEON(vsqrtq)(x); }
INLINE vreal v_max_magnitude(vreal a, vreal b) { return NEON(vmaxq)(a, b); }
INLINE vreal v_floor(vreal x) { return NEON(vrndmq)(x); }
INLINE vreal v_round(vreal x) { return NEON(vrndnq)(x); }
INLINE real v_sum(vreal x) { return NEON(vaddvq)(x); }
INLINE vreal v_largest(vreal x) { return v_set(NEON(vmaxvq)(x)); }

INLINE vmask v_lt(vreal a, vreal b) { return NEON(vcltq)(a, b); }
INLINE vmask v_le(vreal a, vreal b) { return NEON(vcleq)(a, b); }
INLINE vmask v_eq(vreal a, vreal b) { return NEON(vceqq)(a, b); }
INLINE vmask m_and(vmask a, vmask b) { return NEON_MASK(vandq)(a, b); }
INLINE vmask m_or(vmask a, vmask b) { return NEON_MASK(vorrq)(a, b); }
INLINE vmask m_not(vmask m) { return ~m; }
INLINE vreal v_select(vmask m, vreal yes, vreal no) { return NEON(vbslq)(m, yes, no); }

#define HAS_MASK_TESTS
INLINE int64_t neon_narrowed(vmask m) {
    return vget_lane_s64((int64x1_t)vmovn_u32((uint32x4_t)m), 0);
}
INLINE bool m_all(vmask m) { return neon_narrowed(m) == -1; }
INLINE bool m_any(vmask m) { return neon_narrowed(m) != 0; }

INLINE vlong vl_add(vlong a, vlong b) {
    UNROLL
    for (int i = 0; i < LANES / 2; i++)
        a.part[i] = vaddq_s64(a.part[i], b.part[i]);
    return a;
}

INLINE void vl_store(ptrdiff_t *p, vlong x) {
    UNROLL
    for (ptrdiff_t i = 0; i < LANES / 2; i++)
        vst1q_s64((int64_t *)p + 2 * i, x.part[i]);
}

/* x times `factor`, modulo 2^64. */
INLINE int64x2_t neon_mul_32_by_64(uint32x2_t x, uint64_t factor) {
    const uint64x2_t high = vshlq_n_u64(vmull_n_u32(x, (uint32_t)(factor >> 32)), 32);
    return vreinterpretq_s64_u64(vmlal_n_u32(high, x, (uint32_t)factor));
}

#if REAL_IS_F64

INLINE vreal v_load_f32(const float *p) { return vcvt_f64_f32(vld1_f32(p)); }
INLINE void v_store_f32(float *p, vreal x) { vst1_f32(p, vcvt_f32_f64(x)); }
INLINE unsigned m_bits(vmask m) { return (unsigned)vaddvq_u64(vandq_u64(m, (vmask){1, 2})); }

INLINE void v_add_sums(real *p, const vreal x[4]) {
    v_store(p, v_add(v_load(p), vpaddq_f64(x[0], x[1])));
    v_store(p + 2, v_add(v_load(p + 2), vpaddq_f64(x[2], x[3])));
}

INLINE vreal v_exponent(vreal x) { return v_sub(vcvtq_f64_u64((vmask)x >> 52), v_set(1023)); }
INLINE vreal v_pow2(vreal n) { return (vreal)((vmask)v_add(n, v_set(0x1p52 + 1023)) << 52); }

INLINE vreal v_gather(const char *base, lane_offsets at) {
    return (vreal){*(const real *)(base + at.lane[0]), *(const real *)(base + at.lane[1])};
}

INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    const vreal a = v_load((const real *)(base + at.lane[0])),
                b = v_load((const real *)(base + at.lane[1]));
    out[0] = vzip1q_f64(a, b);
    out[1] = vzip2q_f64(a, b);
}

INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    v_gather2(base, at, out);
    v_gather2(base + 2 * REAL_SIZE, at, out + 2);
}

INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    v_store(p, vzip1q_f64(x[0], x[1]));
    v_store(p + 2, vzip1q_f64(x[2], x[3]));
    v_store(p + step, vzip2q_f64(x[0], x[1]));
    v_store(p + step + 2, vzip2q_f64(x[2], x[3]));
}

INLINE vint vi_set(int32_t x) { return vdup_n_s32(x); }
INLINE vint vi_from_real(vreal x) { return vmovn_s64(vcvtq_s64_f64(x)); }
INLINE vint vi_add(vint a, vint b) { return (vint)vadd_u32((uint32x2_t)a, (uint32x2_t)b); }
INLINE vint vi_mul(vint a, vint b) { return (vint)vmul_u32((uint32x2_t)a, (uint32x2_t)b); }
INLINE vlong vl_widen(vint x) { return (vlong){{vmovl_s32(x)}}; }

INLINE vlong vl_mul(vreal index, ptrdiff_t stride) {
    const uint64x2_t whole = vcvtq_u64_f64(index);
    return (vlong){{vaddq_s64(neon_mul_32_by_64(vmovn_u64(whole), (uint64_t)stride),
                              neon_mul_32_by_64(vshrn_n_u64(whole, 32), (uint64_t)stride << 32))}};
}

#else

INLINE vreal v_load_f32(const float *p) { return v_load(p); }
INLINE void v_store_f32(float *p, vreal x) { v_store(p, x); }
INLINE unsigned m_bits(vmask m) { return vaddvq_u32(vandq_u32(m, (vmask){1, 2, 4, 8})); }

INLINE void v_add_sums(real *p, const vreal x[4]) {
    v_store(p, v_add(v_load(p), vpaddq_f32(vpaddq_f32(x[0], x[1]), vpaddq_f32(x[2], x[3]))));
}

INLINE vreal v_pow2(vreal n) { return (vreal)((vmask)v_add(n, v_set(0x1p23F + 127)) << 23); }

INLINE float neon_load_4(const void *p) {
    float bytes;
    memcpy(&bytes, p, sizeof bytes);
    return bytes;
}

INLINE vreal neon_gather_8(const char *base, const ptrdiff_t *at) {
    return (vreal)vcombine_u8(vld1_u8((const uint8_t *)base + at[0]),
                              vld1_u8((const uint8_t *)base + at[1]));
}

INLINE void neon_transpose4(const vreal x[4], vreal out[4]) {
    const vreal top[2] = {vuzp1q_f32(x[0], x[1]), vuzp2q_f32(x[0], x[1])};
    const vreal bottom[2] = {vuzp1q_f32(x[2], x[3]), vuzp2q_f32(x[2], x[3])};
    UNROLL
    for (int k = 0; k < 2; k++) {
        out[k] = vuzp1q_f32(top[k], bottom[k]);
        out[k + 2] = vuzp2q_f32(top[k], bottom[k]);
    }
}

INLINE vreal v_gather(const char *base, lane_offsets at) {
    return (vreal){neon_load_4(base + at.lane[0]), neon_load_4(base + at.lane[1]),
                   neon_load_4(base + at.lane[2]), neon_load_4(base + at.lane[3])};
}

INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    const vreal a = neon_gather_8(base, at.lane), b = neon_gather_8(base, at.lane + 2);
    out[0] = vuzp1q_f32(a, b);
    out[1] = vuzp2q_f32(a, b);
}

INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    vreal runs[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        runs[i] = v_load((const real *)(base + at.lane[i]));
    neon_transpose4(runs, out);
}

#define HAS_STORE2
INLINE void v_store2(real *p, vreal even, vreal odd) {
    v_store(p, vzip1q_f32(even, odd));
    v_store(p + LANES, vzip2q_f32(even, odd));
}

INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    vreal runs[4];
    neon_transpose4(x, runs);
    UNROLL
    for (int i = 0; i < 4; i++)
        v_store(p + i * step, runs[i]);
}

INLINE vint vi_set(int32_t x) { return vdupq_n_s32(x); }
INLINE vint vi_from_real(vreal x) { return vcvtq_s32_f32(x); }
INLINE vint vi_add(vint a, vint b) { return (vint)vaddq_u32((uint32x4_t)a, (uint32x4_t)b); }
INLINE vint vi_mul(vint a, vint b) { return (vint)vmulq_u32((uint32x4_t)a, (uint32x4_t)b); }
INLINE vlong vl_widen(vint x) { return (vlong){{vmovl_s32(vget_low_s32(x)), vmovl_high_s32(x)}}; }

INLINE vlong vl_mul(vreal index, ptrdiff_t stride) {
    const uint32x4_t whole = vcvtq_u32_f32(index);
    return (vlong){{neon_mul_32_by_64(vget_low_u32(whole), (uint64_t)stride),
                    neon_mul_32_by_64(vget_high_u32(whole), (uint64_t)stride)}};
}

INLINE vint vi_and(vint a, vint b) { return vandq_s32(a, b); }
INLINE vint vi_or(vint a, vint b) { return vorrq_s32(a, b); }
INLINE vint vi_shl(vint x, int bits) { return (vint)((uint32x4_t)x << bits); }
INLINE vint vi_shr(vint x, int bits) { return (vint)((uint32x4_t)x >> bits); }
INLINE vint vi_sar(vint x, int bits) { return x >> bits; }

INLINE vint vi_byte(vint x, int byte) {
    const int first = byte - 0x100; /* the three bytes above it select zero */
    return (vint)vqtbl1q_u8((uint8x16_t)x,
                            (uint8x16_t)(vint){first, first + 4, first + 8, first + 12});
}

INLINE vint vi_xor(vint a, vint b) { return veorq_s32(a, b); }
INLINE vint vi_popcount(vint x) { return (vint)vpaddlq_u16(vpaddlq_u8(vcntq_u8((uint8x16_t)x))); }

INLINE vint vi_round(vreal x) { return vcvtnq_s32_f32(x); }
INLINE vreal v_from_int(vint x) { return vcvtq_f32_s32(x); }
INLINE vreal v_from_f16(vint x) { return vcvt_f32_f16(vreinterpret_f16_s16(vmovn_s32(x))); }
INLINE vreal v_from_bits(vint x) { return vreinterpretq_f32_s32(x); }
INLINE vint vi_bits(vreal x) { return vreinterpretq_s32_f32(x); }

#define HAS_WORD_ORDER
INLINE vmask vi_below(vint a, vint b) { return vcltq_u32((uint32x4_t)a, (uint32x4_t)b); }

INLINE vint vi_load(const void *p) { return (vint)vld1q_u8(p); }
INLINE vint vi_load_8(const uint8_t *p) {
    return (vint)vmovl_u16(vget_low_u16(vmovl_u8((uint8x8_t)vdup_n_f32(neon_load_4(p)))));
}
INLINE vint vi_load_16(const uint16_t *p) { return (vint)vmovl_u16(vld1_u16(p)); }
INLINE vreal v_load_f16(const uint16_t *p) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(p)));
}

INLINE void neon_store_4(uint8_t *p, uint32_t bytes) { memcpy(p, &bytes, sizeof bytes); }

INLINE void vi_store_8(uint8_t *p, vint x) {
    neon_store_4(p, ((uint32x4_t)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)vi_set(0x0c080400)))[0]);
}

INLINE void vi_store_16(uint16_t *p, vint x) { vst1_u16(p, vmovn_u32((uint32x4_t)x)); }

INLINE void vi_store_24(uint8_t *p, vint x) {
    const uint8x16_t packed =
        vqtbl1q_u8((uint8x16_t)x, (uint8x16_t){0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14});
    vst1_u8(p, vget_low_u8(packed));
    neon_store_4(p + 8, ((uint32x4_t)packed)[2]);
}

INLINE void vi_store_32(uint8_t *p, vint x) { vst1q_u8(p, (uint8x16_t)x); }
INLINE void v_store_f16(uint16_t *p, vreal x) {
    vst1_u16(p, vreinterpret_u16_f16(vcvt_f16_f32(x)));
}

#endif
#endif
