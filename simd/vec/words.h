/* Words and offsets in the compiler's own vector types, for the sets of 128 bits on which those
 * give the best instructions. The contract is in scalar.h. A set first defines vreal, v_set, v_add
 * and truncated, which converts to signed words; with f64, also whole_part. */
#ifndef ASZ_VEC_WORDS_H
#define ASZ_VEC_WORDS_H

typedef VECTOR_OF(uint32_t) vint;
typedef VECTOR_OF(int32_t) signed_words;
typedef VECTOR_OF(size_t) vlong;

#if REAL_IS_F64
#define EVERY_LANE(x) \
    { x, x }
#else
#define EVERY_LANE(x) \
    { x, x, x, x }
#endif

INLINE vint vi_set(int32_t x) { return (vint)EVERY_LANE((uint32_t)x); }
INLINE vint vi_from_real(vreal x) { return (vint)truncated(x); }
INLINE vint vi_add(vint a, vint b) { return a + b; }
INLINE vint vi_mul(vint a, vint b) { return a * b; }

INLINE vlong vl_widen(vint x) { return __builtin_convertvector((signed_words)x, vlong); }
INLINE vlong vl_add(vlong a, vlong b) { return a + b; }

INLINE vlong vl_mul(vreal index, ptrdiff_t stride) {
#if REAL_IS_F64
    return __builtin_convertvector(whole_part(index), vlong) * (size_t)stride;
#else
    return vl_widen(vi_from_real(index)) * (size_t)stride;
#endif
}

INLINE void vl_store(ptrdiff_t *p, vlong x) {
    typedef vlong in_memory __attribute__((aligned(sizeof(ptrdiff_t)), may_alias));
    *(in_memory *)p = x;
}

#if !REAL_IS_F64
INLINE vint vi_and(vint a, vint b) { return a & b; }
INLINE vint vi_or(vint a, vint b) { return a | b; }
INLINE vint vi_xor(vint a, vint b) { return a ^ b; }
INLINE vint vi_shl(vint x, int bits) { return x << bits; }
INLINE vint vi_shr(vint x, int bits) { return x >> bits; }
INLINE vint vi_sar(vint x, int bits) { return (vint)((signed_words)x >> bits); }
INLINE vint vi_byte(vint x, int byte) { return x >> (8 * byte) & 0xff; }
INLINE vreal v_from_bits(vint x) { return (vreal)x; }
INLINE vint vi_bits(vreal x) { return (vint)x; }

/* For a set that has no instruction for it. */
INLINE vint popcount_by_halving(vint x) {
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return ((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

INLINE vreal v_pow2(vreal n) { return (vreal)((vint)v_add(n, v_set(0x1p23F + 127)) << 23); }
#endif

#endif
