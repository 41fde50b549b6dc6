/* What WebAssembly and RISC-V share of the vocabulary, in Clang's own vectors of 128 bits, from
 * which it picks each set's instructions well. The contract is in scalar.h. */
#ifndef ASZ_VEC_GENERIC_H
#define ASZ_VEC_GENERIC_H

typedef VECTOR_OF(real) vreal;
#if REAL_IS_F64
typedef VECTOR_OF(int64_t) vmask;
#else
typedef VECTOR_OF(int32_t) vmask;
#endif

/* A vector of a type in memory, where it may have just the alignment of `unit`. */
#define IN_MEMORY(type, unit, p) \
    (((struct __attribute__((packed, aligned(unit), may_alias)) { type value; } *)(p))->value)

/* The least alignment of what a gather reads. */
enum { GATHERED_UNIT = ISA_HAS(FEATURE_WORD_LOADS) ? 1 : sizeof(real) };

INLINE vreal v_set(real x) { return x - (vreal){0}; }
INLINE vreal v_load(const real *p) { return IN_MEMORY(vreal, sizeof(real), p); }
INLINE void v_store(real *p, vreal x) { IN_MEMORY(vreal, sizeof(real), p) = x; }

INLINE vreal v_load_f32(const float *p) {
    return __builtin_convertvector(IN_MEMORY(VECTOR_OF(float), sizeof *p, p), vreal);
}

INLINE void v_store_f32(float *p, vreal x) {
    IN_MEMORY(VECTOR_OF(float), sizeof *p, p) = __builtin_convertvector(x, VECTOR_OF(float));
}

#include "vec/partial.h"

INLINE vreal v_add(vreal a, vreal b) { return a + b; }
INLINE vreal v_sub(vreal a, vreal b) { return a - b; }
INLINE vreal v_mul(vreal a, vreal b) { return a * b; }
INLINE vreal v_div(vreal a, vreal b) { return a / b; }
INLINE vreal v_abs(vreal x) { return __builtin_elementwise_abs(x); }
INLINE vreal v_sqrt(vreal x) { return __builtin_elementwise_sqrt(x); }
INLINE vreal v_floor(vreal x) { return __builtin_elementwise_floor(x); }
INLINE vreal v_round(vreal x) { return __builtin_elementwise_roundeven(x); }

INLINE vmask v_lt(vreal a, vreal b) { return a < b; }
INLINE vmask v_le(vreal a, vreal b) { return a <= b; }
INLINE vmask v_eq(vreal a, vreal b) { return a == b; }
INLINE vmask m_and(vmask a, vmask b) { return a & b; }
INLINE vmask m_or(vmask a, vmask b) { return a | b; }
INLINE vmask m_not(vmask m) { return ~m; }
INLINE vreal v_select(vmask m, vreal yes, vreal no) {
    return (vreal)((m & (vmask)yes) | (~m & (vmask)no));
}

INLINE unsigned m_bits(vmask m) {
    typedef bool bits __attribute__((ext_vector_type(LANES)));
    return __builtin_bit_cast(uint8_t, __builtin_convertvector(m, bits)) & ((1U << LANES) - 1);
}

/* Magnitudes are ordered as their bits are, with NaN at the top. */
INLINE vreal v_max_magnitude(vreal a, vreal b) {
    return (vreal)__builtin_elementwise_max((vmask)a, (vmask)b);
}

#if REAL_IS_F64
#define EVEN_LANES 0, 2
#define ODD_LANES 1, 3
#else
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#endif

/* Of the lanes of a and then b. */
INLINE vreal even_lanes(vreal a, vreal b) { return __builtin_shufflevector(a, b, EVEN_LANES); }
INLINE vreal odd_lanes(vreal a, vreal b) { return __builtin_shufflevector(a, b, ODD_LANES); }

INLINE vreal paired_sums(vreal a, vreal b) { return even_lanes(a, b) + odd_lanes(a, b); }

INLINE real v_sum(vreal x) {
    const vreal pairs = paired_sums(x, x);
    return REAL_IS_F64 ? pairs[0] : pairs[0] + pairs[1];
}

INLINE void v_add_sums(real *p, const vreal x[4]) {
    const vreal low = paired_sums(x[0], x[1]), high = paired_sums(x[2], x[3]);
    v_store(p, v_load(p) + (REAL_IS_F64 ? low : paired_sums(low, high)));
    if (REAL_IS_F64)
        v_store(p + 2, v_load(p + 2) + high);
}

/* As one long vector, which RISC-V can split as it loads. */
INLINE void v_load2(const real *p, vreal out[2]) {
    typedef __attribute__((vector_size(2 * sizeof(vreal)))) real pairs;
    const pairs both = IN_MEMORY(pairs, sizeof(real), p);
    out[0] = __builtin_shufflevector(both, both, EVEN_LANES);
    out[1] = __builtin_shufflevector(both, both, ODD_LANES);
}

INLINE vreal v_gather(const char *base, lane_offsets at) {
    vreal x = {0};
    for (int i = 0; i < LANES; i++)
        x[i] = IN_MEMORY(real, GATHERED_UNIT, base + at.lane[i]);
    return x;
}

/* Lane i of x[k] and lane k of x[i] change places. */
INLINE void transpose_lanes(vreal x[LANES]) {
    for (int round = 1; round < LANES; round *= 2) {
        vreal split[LANES];
        for (ptrdiff_t i = 0; i < LANES / 2; i++) {
            split[i] = even_lanes(x[2 * i], x[2 * i + 1]);
            split[LANES / 2 + i] = odd_lanes(x[2 * i], x[2 * i + 1]);
        }
        memcpy(x, split, sizeof split);
    }
}

/* LANES neighbours for each lane. */
INLINE void gather_square(const char *base, lane_offsets at, vreal out[LANES]) {
    for (int i = 0; i < LANES; i++)
        out[i] = IN_MEMORY(vreal, GATHERED_UNIT, base + at.lane[i]);
    transpose_lanes(out);
}

INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
#if ISA_HAS(FEATURE_GATHER)
    out[0] = v_gather(base, at);
    out[1] = v_gather(opaque(base + REAL_SIZE), at);
#elif REAL_IS_F64
    gather_square(base, at, out);
#else
    typedef __attribute__((vector_size(8))) real pair;
    vreal two_pairs[2];
    for (ptrdiff_t i = 0; i < 2; i++)
        two_pairs[i] = __builtin_shufflevector(
            IN_MEMORY(pair, GATHERED_UNIT, base + at.lane[2 * i]),
            IN_MEMORY(pair, GATHERED_UNIT, base + at.lane[2 * i + 1]), 0, 1, 2, 3);
    out[0] = even_lanes(two_pairs[0], two_pairs[1]);
    out[1] = odd_lanes(two_pairs[0], two_pairs[1]);
#endif
}

INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
#if ISA_HAS(FEATURE_GATHER)
    v_gather2(base, at, out);
    v_gather2(opaque(base + 2 * REAL_SIZE), at, out + 2);
#else
    for (int k = 0; k < 4; k += LANES)
        gather_square(base + k * REAL_SIZE, at, out + k);
#endif
}

INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    vreal runs[4] = {x[0], x[1], x[2], x[3]};
    for (int k = 0; k < 4; k += LANES)
        transpose_lanes(runs + k);
    for (int i = 0; i < LANES; i++)
        for (int k = 0; k < 4; k += LANES)
            v_store(p + i * step + k, runs[k + i]);
}

/* To integers of the same width, for numbers that are whole or not negative. */
INLINE vmask whole_part(vreal x) {
#if ISA_IS(rvv)
    /* The truncating instruction aborts qemu 7.2, so this asks for the one that rounds down. Clang
     * takes that only for a floor with no other use, which an unknown zero ensures. */
    real zero = 0;
    __asm__("" : "+f"(zero));
    x = v_floor(x + zero);
#endif
    return __builtin_convertvector(x, vmask);
}

INLINE VECTOR_OF(int32_t) truncated(vreal x) {
    return __builtin_convertvector(whole_part(x), VECTOR_OF(int32_t));
}

#include "vec/words.h"

#if REAL_IS_F64

INLINE vreal v_exponent(vreal x) {
    return (vreal)((vmask)x >> 52 | (vmask)v_set(0x1p52)) - (0x1p52 + 1023);
}
INLINE vreal v_pow2(vreal n) { return (vreal)((VECTOR_OF(uint64_t))(n + (0x1p52 + 1023)) << 52); }

#else

INLINE vint vi_round(vreal x) { return vi_from_real(v_round(x)); }
INLINE vreal v_from_int(vint x) { return __builtin_convertvector((signed_words)x, vreal); }

#define HAS_WORD_ORDER
INLINE vmask vi_below(vint a, vint b) { return a < b; }

INLINE vint vi_load(const void *p) { return IN_MEMORY(vint, 1, p); }
INLINE vint vi_load_8(const uint8_t *p) {
    return __builtin_convertvector(IN_MEMORY(VECTOR_OF(uint8_t), 1, p), vint);
}
INLINE vint vi_load_16(const uint16_t *p) {
    return __builtin_convertvector(IN_MEMORY(VECTOR_OF(uint16_t), 2, p), vint);
}

INLINE void vi_store_8(uint8_t *p, vint x) {
    IN_MEMORY(VECTOR_OF(uint8_t), 1, p) = __builtin_convertvector(x, VECTOR_OF(uint8_t));
}
INLINE void vi_store_16(uint16_t *p, vint x) {
    IN_MEMORY(VECTOR_OF(uint16_t), 2, p) = __builtin_convertvector(x, VECTOR_OF(uint16_t));
}
INLINE void vi_store_32(uint8_t *p, vint x) { IN_MEMORY(vint, 1, p) = x; }

INLINE void vi_store_24(uint8_t *p, vint x) {
    typedef __attribute__((vector_size(16))) uint8_t bytes;
    const bytes packed = __builtin_shufflevector((bytes)x, (bytes)x, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12,
                                                 13, 14, 0, 0, 0, 0);
    memcpy(p, &packed, 12);
}

#include "vec/soft_half.h"

#endif
#endif
