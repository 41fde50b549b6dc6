/* Dot products of bytes, for Helium, which adds a whole vector's into a general register. */
#ifndef ASZ_VEC_BYTES_HELIUM_H
#define ASZ_VEC_BYTES_HELIUM_H

enum { A_IS_UNSIGNED = false, DOT_ROWS_OF_BYTES = 1 };

typedef int32_t vdot;
INLINE vdot vd_zero(void) { return 0; }
INLINE vint vb_load(const void *p) { return (vint)vldrbq_s8((const int8_t *)p); }

INLINE vdot vb_dot(vdot sum, vint a, int a_zero, vint b, bool extended) {
    (void)a_zero;
    (void)extended;
    return vmladavaq_s8(sum, (int8x16_t)a, (int8x16_t)b);
}

INLINE void vd_totals(uint32_t totals[4], const vdot sum[4]) {
    memcpy(totals, sum, 4 * sizeof *totals);
}

INLINE vint vi_doubled_high(vint x, vint m) {
    return (vint)vqrdmulhq_s32((int32x4_t)x, (int32x4_t)m);
}

INLINE vint vi_clamp(vint x, int32_t least, int32_t most) {
    return (vint)vminq_s32(vmaxq_s32((int32x4_t)x, vdupq_n_s32(least)), vdupq_n_s32(most));
}

#endif
