/* A plain-C vocabulary with AVX-512's lane counts, so that a machine without AVX-512 can still run
 * the kernels at that width. It tests the kernels, and says nothing about simd/vec/avx512.h. */
#ifndef ASZ_TESTS_VEC_STAND_IN_H
#define ASZ_TESTS_VEC_STAND_IN_H

#include "core/half.h"

typedef struct {
    real lane[LANES];
} vreal;
typedef struct {
    bool lane[LANES];
} vmask;
typedef struct {
    uint32_t lane[LANES];
} vint;
typedef lane_offsets vlong;

#define EACH_LANE for (ptrdiff_t i = 0; i < LANES; i++)

/* Returns the vector whose lane i is `value`. */
#define LANEWISE(type, value)           \
    type result;                        \
    EACH_LANE result.lane[i] = (value); \
    return result

/* Out of line, or the stand-in would take longer to compile than the library. */
#define OP static __attribute__((noinline, unused))

/* clang-format off */
OP vreal v_set(real x) { LANEWISE(vreal, x); }
OP vreal v_load_n(const real *p, int n) { LANEWISE(vreal, i < n ? p[i] : 0); }
OP void v_store_n(real *p, vreal x, int n) { EACH_LANE if (i < n) p[i] = x.lane[i]; }
OP vreal v_load(const real *p) { LANEWISE(vreal, p[i]); }
OP void v_store(real *p, vreal x) { EACH_LANE p[i] = x.lane[i]; }
OP vreal v_load_f32(const float *p) { LANEWISE(vreal, (real)p[i]); }
OP void v_store_f32(float *p, vreal x) { EACH_LANE p[i] = (float)x.lane[i]; }

OP vreal v_gather(const char *base, lane_offsets at) {
    vreal x;
    EACH_LANE memcpy(&x.lane[i], base + at.lane[i], sizeof(real));
    return x;
}
OP void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    for (int k = 0; k < 2; k++) out[k] = v_gather(base + k * REAL_SIZE, at);
}
OP void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    for (int k = 0; k < 4; k++) out[k] = v_gather(base + k * REAL_SIZE, at);
}
OP void v_load2(const real *p, vreal out[2]) {
    v_gather2((const char *)p, offsets_every(2 * REAL_SIZE), out);
}
OP void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    EACH_LANE for (int k = 0; k < 4; k++) p[i * step + k] = x[k].lane[i];
}

OP vreal v_add(vreal a, vreal b) { LANEWISE(vreal, a.lane[i] + b.lane[i]); }
OP vreal v_sub(vreal a, vreal b) { LANEWISE(vreal, a.lane[i] - b.lane[i]); }
OP vreal v_mul(vreal a, vreal b) { LANEWISE(vreal, a.lane[i] * b.lane[i]); }
OP vreal v_div(vreal a, vreal b) { LANEWISE(vreal, a.lane[i] / b.lane[i]); }
OP vreal v_fma(vreal a, vreal b, vreal c) {
    LANEWISE(vreal, REAL_MATH(fma)(a.lane[i], b.lane[i], c.lane[i]));
}
OP vreal v_min(vreal a, vreal b) { LANEWISE(vreal, a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]); }
OP vreal v_max(vreal a, vreal b) { LANEWISE(vreal, a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]); }
OP vreal v_abs(vreal x) { LANEWISE(vreal, REAL_MATH(fabs)(x.lane[i])); }
OP vreal v_sqrt(vreal x) { LANEWISE(vreal, REAL_MATH(sqrt)(x.lane[i])); }
OP vreal v_exponent(vreal x) { LANEWISE(vreal, REAL_MATH(logb)(x.lane[i])); }
OP vreal v_max_magnitude(vreal a, vreal b) {
    LANEWISE(vreal, a.lane[i] > b.lane[i] || isnan(a.lane[i]) ? a.lane[i] : b.lane[i]);
}
OP vreal v_floor(vreal x) { LANEWISE(vreal, REAL_MATH(floor)(x.lane[i])); }
OP vreal v_round(vreal x) { LANEWISE(vreal, REAL_MATH(rint)(x.lane[i])); }
OP real v_sum(vreal x) {
    for (int half = LANES / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++) x.lane[i] += x.lane[i + half];
    return x.lane[0];
}
OP vreal v_largest(vreal x) {
    real top = x.lane[0];
    for (int i = 1; i < LANES; i++) top = top > x.lane[i] ? top : x.lane[i];
    return v_set(top);
}

OP void v_add_sums(real *p, const vreal x[4]) { for (int k = 0; k < 4; k++) p[k] += v_sum(x[k]); }
OP vreal v_pow2(vreal n) {
    LANEWISE(vreal, n.lane[i] > (REAL_IS_F64 ? -1023 : -127) ? REAL_MATH(exp2)(n.lane[i]) : 0);
}

OP vmask v_lt(vreal a, vreal b) { LANEWISE(vmask, a.lane[i] < b.lane[i]); }
OP vmask v_le(vreal a, vreal b) { LANEWISE(vmask, a.lane[i] <= b.lane[i]); }
OP vmask v_eq(vreal a, vreal b) { LANEWISE(vmask, a.lane[i] == b.lane[i]); }
OP vmask m_and(vmask a, vmask b) { LANEWISE(vmask, a.lane[i] && b.lane[i]); }
OP vmask m_or(vmask a, vmask b) { LANEWISE(vmask, a.lane[i] || b.lane[i]); }
OP vmask m_not(vmask m) { LANEWISE(vmask, !m.lane[i]); }
OP unsigned m_bits(vmask m) {
    unsigned bits = 0;
    EACH_LANE bits |= (unsigned)m.lane[i] << i;
    return bits;
}
OP vreal v_select(vmask m, vreal yes, vreal no) {
    LANEWISE(vreal, m.lane[i] ? yes.lane[i] : no.lane[i]);
}

OP vint vi_set(int32_t x) { LANEWISE(vint, (uint32_t)x); }
OP vint vi_from_real(vreal x) { LANEWISE(vint, (uint32_t)(int32_t)x.lane[i]); }
OP vint vi_add(vint a, vint b) { LANEWISE(vint, a.lane[i] + b.lane[i]); }
OP vint vi_mul(vint a, vint b) { LANEWISE(vint, a.lane[i] * b.lane[i]); }
OP vlong vl_widen(vint x) { LANEWISE(vlong, (int32_t)x.lane[i]); }
OP vlong vl_mul(vreal index, ptrdiff_t stride) { LANEWISE(vlong, (int64_t)index.lane[i] * stride); }
OP vlong vl_add(vlong a, vlong b) { LANEWISE(vlong, a.lane[i] + b.lane[i]); }
OP void vl_store(ptrdiff_t *p, vlong x) { EACH_LANE p[i] = x.lane[i]; }

#if REAL_IS_F64
OP vreal v_pick(vreal low, vreal high, const uint8_t *places) { LANEWISE(vreal, (places[i] & LANES ? high : low).lane[places[i] % LANES]); }
#else
OP vint vi_and(vint a, vint b) { LANEWISE(vint, a.lane[i] & b.lane[i]); }
OP vint vi_or(vint a, vint b) { LANEWISE(vint, a.lane[i] | b.lane[i]); }
OP vint vi_xor(vint a, vint b) { LANEWISE(vint, a.lane[i] ^ b.lane[i]); }
OP vint vi_popcount(vint x) { LANEWISE(vint, (uint32_t)__builtin_popcount(x.lane[i])); }
OP vint vi_shl(vint x, int bits) { LANEWISE(vint, x.lane[i] << bits); }
OP vint vi_shr(vint x, int bits) { LANEWISE(vint, x.lane[i] >> bits); }
OP vint vi_sar(vint x, int bits) { LANEWISE(vint, (uint32_t)((int32_t)x.lane[i] >> bits)); }
OP vint vi_byte(vint x, int byte) { LANEWISE(vint, (x.lane[i] >> (8 * byte)) & 0xff); }

OP vint vi_round(vreal x) { return vi_from_real(v_round(x)); }
OP vreal v_from_int(vint x) { LANEWISE(vreal, (float)(int32_t)x.lane[i]); }
OP vreal v_from_f16(vint x) { LANEWISE(vreal, float_of_f16((uint16_t)x.lane[i])); }
OP vreal v_from_bits(vint x) { LANEWISE(vreal, float_of_bits(x.lane[i])); }
OP vint vi_bits(vreal x) { LANEWISE(vint, bits_of_float(x.lane[i])); }

OP vreal v_permute2(vreal low, vreal high, vint index) { LANEWISE(vreal, (index.lane[i] & LANES ? high : low).lane[index.lane[i] % LANES]); }
OP vreal v_gather_runs(const char *base, const ptrdiff_t *at, int run) { LANEWISE(vreal, ((const real *)(base + at[i / run]))[i % run]); }
OP vint vi_narrow(const ptrdiff_t *p) { LANEWISE(vint, (uint32_t)p[i]); }

OP vint vi_load(const void *p) {
    vint x;
    memcpy(x.lane, p, sizeof x.lane);
    return x;
}
OP vint vi_load_8(const uint8_t *p) { LANEWISE(vint, p[i]); }
OP vint vi_load_16(const uint16_t *p) { LANEWISE(vint, p[i]); }
OP vreal v_load_f16(const uint16_t *p) { LANEWISE(vreal, float_of_f16(p[i])); }
OP void vi_store_8(uint8_t *p, vint x) { EACH_LANE p[i] = (uint8_t)x.lane[i]; }
OP void vi_store_16(uint16_t *p, vint x) { EACH_LANE p[i] = (uint16_t)x.lane[i]; }
OP void vi_store_24(uint8_t *p, vint x) { EACH_LANE memcpy(p + 3 * i, &x.lane[i], 3); }
OP void vi_store_32(uint8_t *p, vint x) { memcpy(p, x.lane, sizeof x.lane); }
OP void v_store_f16(uint16_t *p, vreal x) { EACH_LANE p[i] = f16_of_float(x.lane[i]); }
#endif
/* clang-format on */

#endif
