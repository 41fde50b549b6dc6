/* The vocabulary on little-endian ARMv7 NEON, from the Cortex-A8 on: so with no fused multiply-add
 * and no f16. Division and roots go through the scalar unit. The contract is in scalar.h. */
#ifndef ASZ_VEC_NEON32_H
#define ASZ_VEC_NEON32_H

#include <arm_neon.h>

typedef float32x4_t vreal;
typedef uint32x4_t vmask;

INLINE vreal v_set(real x) { return vdupq_n_f32(x); }
INLINE vreal v_load(const real *p) { return vld1q_f32(p); }
INLINE void v_store(real *p, vreal x) { vst1q_f32(p, x); }
INLINE vreal v_load_f32(const float *p) { return v_load(p); }
INLINE void v_store_f32(float *p, vreal x) { v_store(p, x); }

#include "vec/partial.h"

INLINE void v_load2(const real *p, vreal out[2]) {
    const float32x4x2_t both = vld2q_f32(p);
    out[0] = both.val[0];
    out[1] = both.val[1];
}

/* Since these instructions flush, GCC would carry out their intrinsics lane by lane. */
#define NEON_COMPARISON(name, instruction)                                \
    INLINE vmask name(vreal a, vreal b) {                                 \
        vmask m;                                                          \
        __asm__(instruction " %q0, %q2, %q1" : "=w"(m) : "w"(a), "w"(b)); \
        return m;                                                         \
    }
NEON_COMPARISON(v_lt, "vcgt.f32")
NEON_COMPARISON(v_le, "vcge.f32")
NEON_COMPARISON(v_eq, "vceq.f32")

INLINE vmask m_and(vmask a, vmask b) { return a & b; }
INLINE vmask m_or(vmask a, vmask b) { return a | b; }
INLINE vmask m_not(vmask m) { return ~m; }
INLINE vreal v_select(vmask m, vreal yes, vreal no) { return vbslq_f32(m, yes, no); }

/* The low byte of each lane. */
INLINE uint32_t neon_low_bytes(uint32x4_t x) {
    const uint16x4_t halves = vmovn_u32(x);
    return vget_lane_u32((uint32x2_t)vmovn_u16(vcombine_u16(halves, halves)), 0);
}

#define HAS_MASK_TESTS
INLINE unsigned m_bits(vmask m) { return (neon_low_bytes(m) & 0x08040201) * 0x01010101 >> 24; }
INLINE bool m_all(vmask m) { return neon_low_bytes(m) == UINT32_MAX; }
INLINE bool m_any(vmask m) { return neon_low_bytes(m) != 0; }

INLINE vreal v_add(vreal a, vreal b) { return vaddq_f32(a, b); }
INLINE vreal v_sub(vreal a, vreal b) { return vsubq_f32(a, b); }
INLINE vreal v_mul(vreal a, vreal b) { return vmulq_f32(a, b); }
INLINE vreal v_fma(vreal a, vreal b, vreal c) { return vmlaq_f32(c, a, b); }
INLINE vreal v_min(vreal a, vreal b) { return vminq_f32(a, b); }
INLINE vreal v_max(vreal a, vreal b) { return v_select(v_lt(b, a), a, b); }
INLINE vreal v_abs(vreal x) { return vabsq_f32(x); }
INLINE vreal v_max_magnitude(vreal a, vreal b) { return vmaxq_f32(a, b); }

#define HAS_SCALAR_FACTOR
INLINE vreal v_add_multiple(real a, vreal b, vreal sum) { return vmlaq_n_f32(sum, b, a); }

INLINE vreal v_div(vreal a, vreal b) {
    return (vreal){a[0] / b[0], a[1] / b[1], a[2] / b[2], a[3] / b[3]};
}
INLINE vreal v_sqrt(vreal x) { return (vreal){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])}; }

/* From 2^23 up, floats are whole: so adding that rounds a smaller one. */
INLINE vreal v_round(vreal x) {
    const vreal size = v_abs(x), large = v_set(0x1p23F);
    const vreal shift = (vreal)(v_lt(size, large) & (vmask)large);
    return v_select(vdupq_n_u32(UINT32_C(1) << 31), x, v_sub(v_add(size, shift), shift));
}

INLINE vreal v_floor(vreal x) {
    const vreal whole = v_round(x);
    return v_sub(whole, (vreal)(v_lt(x, whole) & (vmask)v_set(1)));
}

/* Lanes 0 and 1, each plus the lane two on. */
INLINE float32x2_t neon_folded(vreal x) { return vadd_f32(vget_low_f32(x), vget_high_f32(x)); }

INLINE real v_sum(vreal x) { return vget_lane_f32(vpadd_f32(neon_folded(x), neon_folded(x)), 0); }

INLINE void v_add_sums(real *p, const vreal x[4]) {
    v_store(p, v_add(v_load(p), vcombine_f32(vpadd_f32(neon_folded(x[0]), neon_folded(x[1])),
                                             vpadd_f32(neon_folded(x[2]), neon_folded(x[3])))));
}

INLINE vreal v_largest(vreal x) {
    const float32x2_t two = vmax_f32(vget_low_f32(x), vget_high_f32(x));
    return vdupq_lane_f32(vpmax_f32(two, two), 0);
}

INLINE uint32_t neon_load_4(const void *p) {
    uint32_t word;
    memcpy(&word, p, sizeof word);
    return word;
}

INLINE uint32x2_t neon_gather_4(const char *base, const ptrdiff_t *at) {
    return vcreate_u32(neon_load_4(base + at[0]) | (uint64_t)neon_load_4(base + at[1]) << 32);
}

INLINE vreal neon_gather_8(const char *base, const ptrdiff_t *at) {
    return (vreal)vcombine_u8(vld1_u8((const uint8_t *)base + at[0]),
                              vld1_u8((const uint8_t *)base + at[1]));
}

INLINE vreal v_gather(const char *base, lane_offsets at) {
    return (vreal)vcombine_u32(neon_gather_4(base, at.lane), neon_gather_4(base, at.lane + 2));
}

INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    const float32x4x2_t both =
        vuzpq_f32(neon_gather_8(base, at.lane), neon_gather_8(base, at.lane + 2));
    out[0] = both.val[0];
    out[1] = both.val[1];
}

INLINE void neon_transpose4(const vreal x[4], vreal out[4]) {
    const float32x4x2_t top = vtrnq_f32(x[0], x[1]), bottom = vtrnq_f32(x[2], x[3]);
    UNROLL
    for (int k = 0; k < 2; k++) {
        out[k] = vcombine_f32(vget_low_f32(top.val[k]), vget_low_f32(bottom.val[k]));
        out[k + 2] = vcombine_f32(vget_high_f32(top.val[k]), vget_high_f32(bottom.val[k]));
    }
}

INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    vreal runs[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        runs[i] = (vreal)vld1q_u8((const uint8_t *)base + at.lane[i]);
    neon_transpose4(runs, out);
}

#define HAS_STORE2
INLINE void v_store2(real *p, vreal even, vreal odd) {
    const float32x4x2_t both = {{even, odd}};
    vst2q_f32(p, both);
}

INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    vreal runs[4];
    neon_transpose4(x, runs);
    UNROLL
    for (int i = 0; i < 4; i++)
        v_store(p + i * step, runs[i]);
}

INLINE int32x4_t truncated(vreal x) { return vcvtq_s32_f32(x); }

#include "vec/words.h"

INLINE vint vi_popcount(vint x) { return (vint)vpaddlq_u16(vpaddlq_u8(vcntq_u8((uint8x16_t)x))); }

#define HAS_WORD_ORDER
INLINE vmask vi_below(vint a, vint b) { return vcltq_u32((uint32x4_t)a, (uint32x4_t)b); }

INLINE vint vi_round(vreal x) { return vi_from_real(v_round(x)); }
INLINE vreal v_from_int(vint x) { return vcvtq_f32_s32((int32x4_t)x); }

INLINE vint vi_load(const void *p) { return (vint)vld1q_u8(p); }
INLINE vint vi_load_8(const uint8_t *p) {
    return (vint)vmovl_u16(vget_low_u16(vmovl_u8((uint8x8_t)vdup_n_u32(neon_load_4(p)))));
}
INLINE vint vi_load_16(const uint16_t *p) { return (vint)vmovl_u16(vld1_u16(p)); }

INLINE void neon_store_4(uint8_t *p, uint32_t bytes) { memcpy(p, &bytes, sizeof bytes); }

INLINE void vi_store_8(uint8_t *p, vint x) { neon_store_4(p, neon_low_bytes((uint32x4_t)x)); }
INLINE void vi_store_16(uint16_t *p, vint x) { vst1_u16(p, vmovn_u32((uint32x4_t)x)); }
INLINE void vi_store_32(uint8_t *p, vint x) { vst1q_u8(p, (uint8x16_t)x); }

INLINE void vi_store_24(uint8_t *p, vint x) {
    const uint8x8x2_t halves = {{vget_low_u8((uint8x16_t)x), vget_high_u8((uint8x16_t)x)}};
    vst1_u8(p, vtbl2_u8(halves, (uint8x8_t){0, 1, 2, 4, 5, 6, 8, 9}));
    neon_store_4(p + 8,
                 vget_lane_u32((uint32x2_t)vtbl1_u8(halves.val[1], (uint8x8_t){2, 4, 5, 6}), 0));
}

#include "vec/soft_half.h"

#endif
