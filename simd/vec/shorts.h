/* The vocabulary of bytes in fixed point: SHORT_LANES signed lanes of 16 bits, for the sets with
 * FEATURE_SHORTS. shorts/plain.h states the contract. */
#ifndef ASZ_VEC_SHORTS_H
#define ASZ_VEC_SHORTS_H

#include "vec/vec.h"

#define HAS_SHORTS (ISA_HAS(FEATURE_SHORTS) && !REAL_IS_F64)

enum {
    SHORT_LANES = SHORT_LANES_OF(F32_LANES),
    SHORT_BYTES = 2 * SHORT_LANES,
    /* A level, in the numbers that vs_pack takes. */
    LEVEL_BITS = 6,
    LEVEL = 1 << LEVEL_BITS
};

#if !HAS_SHORTS || (ISA_IS(avx512) && defined(ASZ_AVX512_STAND_IN))
#include "vec/shorts/plain.h"
#elif ISA_IS(avx2) || ISA_IS(avx512)
#include "vec/shorts/avx2.h"
#else
#include "vec/shorts/neon.h"
#endif

/* (b - 128) * 256, for each even byte b at p, and for each odd one. */
INLINE void vs_load_centred(const void *p, vshort out[2]) {
    const vshort bytes = vs_xor(vs_load(p), vs_set(-0x7f80));
    out[0] = vs_shl(bytes, 8);
    out[1] = vs_and(bytes, vs_set(-0x100));
}

/* Two vectors, which AVX-512 holds in one register. The operations are those of each. */
#ifndef HAS_SHORT_PAIRS
typedef struct {
    vshort half[2];
} vshort_pair;

/* From 2 * SHORT_BYTES. */
INLINE void vsp_load_centred(const uint8_t *p, vshort_pair out[2]) {
    vshort low[2], high[2];
    vs_load_centred(p, low);
    vs_load_centred(p + SHORT_BYTES, high);
    out[0] = (vshort_pair){{low[0], high[0]}};
    out[1] = (vshort_pair){{low[1], high[1]}};
}

INLINE vshort_pair vsp_scale(vshort_pair x, int16_t factor) {
    return (vshort_pair){
        {vs_scale(x.half[0], vs_set(factor)), vs_scale(x.half[1], vs_set(factor))}};
}

INLINE vshort_pair vsp_add(vshort_pair a, vshort_pair b) {
    return (vshort_pair){{vs_add(a.half[0], b.half[0]), vs_add(a.half[1], b.half[1])}};
}

INLINE void vsp_store(vshort p[2], vshort_pair x) {
    p[0] = x.half[0];
    p[1] = x.half[1];
}
#endif

#endif
