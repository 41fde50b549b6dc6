/* Dot products of bytes, by words. Its comments are the contract for all the others.
 *
 * b's bytes are signed. a's are too, unless A_IS_UNSIGNED. Sums wrap, and nothing saturates. */
#ifndef ASZ_VEC_BYTES_PLAIN_H
#define ASZ_VEC_BYTES_PLAIN_H

/* DOT_ROWS_OF_BYTES rows against four columns keep their sums in registers. */
enum { A_IS_UNSIGNED = false, DOT_ROWS_OF_BYTES = 2 };

/* Parts of one sum. */
typedef vint vdot;
INLINE vdot vd_zero(void) { return vi_set(0); }

#if IS_SCALAR
INLINE vint vb_load(const void *p) { return (uint32_t) * (const int8_t *)p; }
#else
/* BYTE_LANES bytes, at any alignment. */
INLINE vint vb_load(const void *p) { return vi_load(p); }
#endif

/* Adds the products of a's bytes and b's. With `extended`, which needs FEATURE_BYTE_DOT, a
 * vdot is a vint whose lanes each take their own four products. `a_zero` is first taken
 * from each of a's bytes; it must be 0 but for FEATURE_LANE_DOT without `extended`. */
INLINE vdot vb_dot(vdot sum, vint a, int a_zero, vint b, bool extended) {
    (void)extended;
    if (IS_SCALAR)
        return vi_add(sum, vi_mul(a, b));
    UNROLL
    for (int bits = 0; bits < 32; bits += 8) {
        const vint own =
            vi_add(vi_sar(vi_shl(a, bits), 24), vi_set(ISA_HAS(FEATURE_LANE_DOT) ? -a_zero : 0));
        sum = vi_add(sum, vi_mul(own, vi_sar(vi_shl(b, bits), 24)));
    }
    return sum;
}

#if ISA_HAS(FEATURE_LANE_DOT)
/* The extended vb_dot, for a sum that lies among reals. Around the instruction itself, casts would
 * cost a copy of each register on Arm. */
INLINE vreal vb_dot_in_reals(vreal sum, vint a, vint b) {
    return v_from_bits(vb_dot(vi_bits(sum), a, 0, b, true));
}

/* The even bytes, or the odd ones, each less `zero` and in 16 bits. */
INLINE vint vb_widen(vint bytes, bool odd, bool is_unsigned, int zero) {
    vint half[2];
    UNROLL
    for (int k = 0; k < 2; k++) {
        const vint top = vi_shl(bytes, 24 - 16 * k - 8 * odd);
        half[k] = vi_add(is_unsigned ? vi_shr(top, 24) : vi_sar(top, 24), vi_set(-zero));
    }
    return vi_or(vi_and(half[0], vi_set(0xffff)), vi_shl(half[1], 16));
}

/* In each 16 bits apart. */
INLINE vint vb_sub_widened(vint a, vint b) {
    const vint negated = vi_xor(b, vi_set(-1)), low = vi_add(vi_add(a, negated), vi_set(1)),
               high = vi_add(vi_add(vi_shr(a, 16), vi_shr(negated, 16)), vi_set(1));
    return vi_or(vi_and(low, vi_set(0xffff)), vi_shl(high, 16));
}

/* Each lane's sum of two products of 16 bits. */
INLINE vint vb_dot_widened(vint a, vint b) {
    return vi_add(vi_mul(vi_sar(vi_shl(a, 16), 16), vi_sar(vi_shl(b, 16), 16)),
                  vi_mul(vi_sar(a, 16), vi_sar(b, 16)));
}
#endif

/* The totals of four sums. */
INLINE void vd_totals(uint32_t totals[4], const vdot sum[4]) {
    UNROLL
    for (int k = 0; k < 4; k++) {
        uint32_t lanes[LANES];
        memcpy(lanes, &sum[k], sizeof lanes);
        totals[k] = 0;
        UNROLL
        for (int i = 0; i < LANES; i++)
            totals[k] += lanes[i];
    }
}

/* (x m + 2^30) >> 31, for an m that is not negative. */
INLINE vint vi_doubled_high(vint x, vint m) {
    int32_t lanes[2][LANES];
    memcpy(lanes[0], &x, sizeof lanes[0]);
    memcpy(lanes[1], &m, sizeof lanes[1]);
    for (int i = 0; i < LANES; i++)
        lanes[0][i] = (int32_t)(((int64_t)lanes[0][i] * lanes[1][i] + (1 << 30)) >> 31);
    return vi_load(lanes[0]);
}

/* As signed numbers. */
INLINE vint vi_clamp(vint x, int32_t least, int32_t most) {
    int32_t lanes[LANES];
    memcpy(lanes, &x, sizeof lanes);
    for (int i = 0; i < LANES; i++)
        lanes[i] = lanes[i] < least ? least : lanes[i] > most ? most : lanes[i];
    return vi_load(lanes);
}

#endif
