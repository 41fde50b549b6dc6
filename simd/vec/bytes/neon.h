/* Dot products of bytes, for NEON on AArch64 and on ARMv7. */
#ifndef ASZ_VEC_BYTES_NEON_H
#define ASZ_VEC_BYTES_NEON_H

#if defined(__ARM_FEATURE_DOTPROD)
#define ALLOW_DOTPROD
#elif defined(__clang__)
#define ALLOW_DOTPROD ".arch_extension dotprod\n"
#else
#define ALLOW_DOTPROD ".arch armv8.2-a+dotprod\n"
#endif

enum { A_IS_UNSIGNED = false, DOT_ROWS_OF_BYTES = ISA_IS(neon) ? 4 : 2 };

typedef vint vdot;
INLINE vdot vd_zero(void) { return vi_set(0); }
INLINE vint vb_load(const void *p) { return (vint)vld1q_s8((const int8_t *)p); }

#if ISA_IS(neon) && ASZ_WITH_EXTENSIONS
#define ADD_DOTS(sum, a, b) \
    __asm__(ALLOW_DOTPROD "sdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(a), "w"(b))

INLINE vreal vb_dot_in_reals(vreal sum, vint a, vint b) {
    ADD_DOTS(sum, a, b);
    return sum;
}
#endif

/* Without dotprod, each product is widened at once: two of -128 * -128 would overflow 16 bits. */
INLINE vdot vb_dot(vdot sum, vint a, int a_zero, vint b, bool extended) {
    (void)a_zero;
#if ISA_IS(neon) && ASZ_WITH_EXTENSIONS
    if (extended) {
        ADD_DOTS(sum, a, b);
        return sum;
    }
#endif
    (void)extended;
    const int8x16_t x = (int8x16_t)a, y = (int8x16_t)b;
#if ISA_IS(neon)
    const int16x8_t high = vmull_high_s8(x, y);
#else
    const int16x8_t high = vmull_s8(vget_high_s8(x), vget_high_s8(y));
#endif
    return (vdot)vpadalq_s16(vpadalq_s16((int32x4_t)sum, vmull_s8(vget_low_s8(x), vget_low_s8(y))),
                             high);
}

INLINE void vd_totals(uint32_t totals[4], const vdot sum[4]) {
#if ISA_IS(neon)
    vst1q_u32(totals,
              (uint32x4_t)vpaddq_s32(vpaddq_s32(sum[0], sum[1]), vpaddq_s32(sum[2], sum[3])));
#else
    uint32x2_t halves[4];
    UNROLL
    for (int k = 0; k < 4; k++)
        halves[k] = vadd_u32(vget_low_u32((uint32x4_t)sum[k]), vget_high_u32((uint32x4_t)sum[k]));
    vst1q_u32(totals,
              vcombine_u32(vpadd_u32(halves[0], halves[1]), vpadd_u32(halves[2], halves[3])));
#endif
}

INLINE vint vi_doubled_high(vint x, vint m) {
    return (vint)vqrdmulhq_s32((int32x4_t)x, (int32x4_t)m);
}

INLINE vint vi_clamp(vint x, int32_t least, int32_t most) {
    return (vint)vminq_s32(vmaxq_s32((int32x4_t)x, vdupq_n_s32(least)), vdupq_n_s32(most));
}

#endif
