/* The vocabulary on little-endian Helium with floating point. A load needs the alignment of its
 * elements. Division and roots go through the scalar unit. The contract is in scalar.h. */
#ifndef ASZ_VEC_HELIUM_H
#define ASZ_VEC_HELIUM_H

#include <arm_mve.h>

typedef float32x4_t vreal;
typedef mve_pred16_t vmask; /* a bit for each byte */

INLINE vreal v_set(real x) { return vdupq_n_f32(x); }
INLINE vreal v_load(const real *p) { return vldrwq_f32(p); }
INLINE void v_store(real *p, vreal x) { vstrwq_f32(p, x); }
INLINE vreal v_load_n(const real *p, int n) { return vldrwq_z_f32(p, vctp32q((uint32_t)n)); }
INLINE void v_store_n(real *p, vreal x, int n) { vstrwq_p_f32(p, x, vctp32q((uint32_t)n)); }
INLINE vreal v_load_f32(const float *p) { return v_load(p); }
INLINE void v_store_f32(float *p, vreal x) { v_store(p, x); }

/* GCC 12 thinks that a gather or a scatter touches only the 16 bytes at its base, and moves other
 * accesses past it. So each gets a base that may point anywhere. */
INLINE void *anywhere(const void *base) { return (void *)opaque(base); }

INLINE vreal v_gather(const char *base, lane_offsets at) {
    return vldrwq_gather_offset_f32(anywhere(base), (uint32x4_t)at.lane);
}

INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    out[0] = v_gather(base, at);
    out[1] = v_gather(base + REAL_SIZE, at);
}

INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    v_gather2(base, at, out);
    v_gather2(base + 2 * REAL_SIZE, at, out + 2);
}

INLINE void v_load2(const real *p, vreal out[2]) {
    const float32x4x2_t both = vld2q_f32(p);
    out[0] = both.val[0];
    out[1] = both.val[1];
}

/* From the last down, so that where runs overlap, the later lane's stands. */
INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    UNROLL
    for (int k = 3; k >= 0; k--)
        vstrwq_scatter_shifted_offset_f32(anywhere(p + k), (uint32x4_t)offsets_every(step).lane,
                                          x[k]);
}

INLINE vreal v_add(vreal a, vreal b) { return vaddq_f32(a, b); }
INLINE vreal v_sub(vreal a, vreal b) { return vsubq_f32(a, b); }
INLINE vreal v_mul(vreal a, vreal b) { return vmulq_f32(a, b); }
INLINE vreal v_fma(vreal a, vreal b, vreal c) { return vfmaq_f32(c, a, b); }
INLINE vreal v_min(vreal a, vreal b) { return vminnmq_f32(a, b); }
INLINE vreal v_abs(vreal x) { return vabsq_f32(x); }
INLINE vreal v_floor(vreal x) { return vrndmq_f32(x); }
INLINE vreal v_round(vreal x) { return vrndnq_f32(x); }
INLINE real v_sum(vreal x) { return (x[0] + x[1]) + (x[2] + x[3]); }
INLINE vreal v_largest(vreal x) { return v_set(vmaxnmvq_f32(-INFINITY, x)); }

#define HAS_SCALAR_FACTOR
INLINE vreal v_add_multiple(real a, vreal b, vreal sum) { return vfmaq_n_f32(sum, b, a); }

INLINE vreal v_div(vreal a, vreal b) {
    return (vreal){a[0] / b[0], a[1] / b[1], a[2] / b[2], a[3] / b[3]};
}
INLINE vreal v_sqrt(vreal x) { return (vreal){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])}; }

/* Magnitudes are ordered as their bits are, with NaN at the top. */
INLINE vreal v_max_magnitude(vreal a, vreal b) {
    return (vreal)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

INLINE void v_add_sums(real *p, const vreal x[4]) {
    const vreal in_memory[4] = {x[0], x[1], x[2], x[3]};
    vreal lane[4];
    v_gather4((const char *)in_memory, offsets_every(sizeof(vreal)), lane);
    v_store(p, v_add(v_load(p), v_add(v_add(lane[0], lane[1]), v_add(lane[2], lane[3]))));
}

/* Its own "less" holds for NaN. */
INLINE vmask v_lt(vreal a, vreal b) { return vcmpgtq_f32(b, a); }
INLINE vmask v_le(vreal a, vreal b) { return vcmpgeq_f32(b, a); }
INLINE vmask v_eq(vreal a, vreal b) { return vcmpeqq_f32(a, b); }
INLINE vmask m_and(vmask a, vmask b) { return a & b; }
INLINE vmask m_or(vmask a, vmask b) { return a | b; }
INLINE vmask m_not(vmask m) { return (vmask)~m; }
INLINE vreal v_select(vmask m, vreal yes, vreal no) { return vpselq_f32(yes, no, m); }

/* Its own maximum would pass a signalling NaN on. */
INLINE vreal v_max(vreal a, vreal b) { return v_select(v_lt(b, a), a, b); }

#define HAS_MASK_TESTS
INLINE unsigned m_bits(vmask m) { return (m & 0x1111U) * 0x249 >> 9 & 15; }
INLINE bool m_all(vmask m) { return m == UINT16_MAX; }
INLINE bool m_any(vmask m) { return m != 0; }

INLINE int32x4_t truncated(vreal x) { return vcvtq_s32_f32(x); }

#include "vec/words.h"

INLINE vint vi_round(vreal x) { return (vint)vcvtnq_s32_f32(x); }
INLINE vreal v_from_int(vint x) { return vcvtq_f32_s32((int32x4_t)x); }
INLINE vint vi_popcount(vint x) { return popcount_by_halving(x); }

/* Both conversions of f16 stay in q0: binutils 2.40 silently doubles their registers' numbers. */
INLINE vreal v_from_f16(vint x) {
    register vreal converted __asm__("q0") = (vreal)x;
    __asm__("vcvtb.f32.f16 q0, q0" : "+w"(converted));
    return converted;
}

#define HAS_WORD_ORDER
INLINE vmask vi_below(vint a, vint b) { return vcmphiq_u32((uint32x4_t)b, (uint32x4_t)a); }

INLINE vint vi_load(const void *p) { return (vint)vldrbq_u8(p); }
INLINE vint vi_load_8(const uint8_t *p) { return (vint)vldrbq_u32(p); }
INLINE vint vi_load_16(const uint16_t *p) { return (vint)vldrhq_u32(p); }
INLINE vreal v_load_f16(const uint16_t *p) { return v_from_f16(vi_load_16(p)); }

INLINE vint vi_gather_8(const char *base, lane_offsets at) {
    return (vint)vldrbq_gather_offset_u32(anywhere(base), (uint32x4_t)at.lane);
}

INLINE vint vi_gather_16(const char *base, lane_offsets at) {
    return (vint)vldrhq_gather_offset_u32(anywhere(base), (uint32x4_t)at.lane);
}

INLINE void vi_store_8(uint8_t *p, vint x) { vstrbq_u32(p, (uint32x4_t)x); }
INLINE void vi_store_16(uint16_t *p, vint x) { vstrhq_u32(p, (uint32x4_t)x); }
INLINE void vi_store_32(uint8_t *p, vint x) { vstrbq_u8(p, (uint8x16_t)x); }

INLINE void vi_store_24(uint8_t *p, vint x) {
    const uint32x4_t pixels = {0, 3, 6, 9};
    UNROLL
    for (int byte = 0; byte < 3; byte++)
        vstrbq_scatter_offset_u32(anywhere(p + byte), pixels, (uint32x4_t)(x >> 8 * byte));
}

INLINE void v_store_f16(uint16_t *p, vreal x) {
    register vreal converted __asm__("q0") = x;
    __asm__("vcvtb.f16.f32 q0, q0" : "+w"(converted));
    vi_store_16(p, (vint)converted);
}

#endif
