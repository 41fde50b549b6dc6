/* The vocabulary of dot products of bytes, in the f32 compilation. bytes/plain.h states the
 * contract. */
#ifndef ASZ_VEC_BYTES_H
#define ASZ_VEC_BYTES_H

#include "vec/vec.h"

enum { BYTE_LANES = IS_SCALAR ? 1 : 4 * LANES };

#if defined(ASZ_VEC_X86_H)
#include "vec/bytes/x86.h"
#elif ISA_IS(neon) || ISA_IS(neon32)
#include "vec/bytes/neon.h"
#elif ISA_IS(helium)
#include "vec/bytes/helium.h"
#else
#include "vec/bytes/plain.h"
#endif

/* Ones in a vector's last n bytes. */
INLINE vint last_bytes(int n) {
    uint8_t bytes[BYTE_LANES] = {0};
    memset(bytes + BYTE_LANES - n, UINT8_MAX, (size_t)n);
    return vb_load(bytes);
}

/* Words lie among reals, whose bits no load or store changes. */
INLINE void store_words(real *to, vint words) {
    if (IS_SCALAR)
        memcpy(to, &words, sizeof *to);
    else
        v_store(to, v_from_bits(words));
}

#endif
