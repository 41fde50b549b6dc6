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

#endif
