/* Packing for the dot instructions. A word is 32 bits of elements that follow each other along the
 * depth, and takes the place of a real in the block loop. Elements past the last are 0. */
#ifndef ASZ_SIMD_MATMUL_WORDS_H
#define ASZ_SIMD_MATMUL_WORDS_H

#include "matmul/pack.h"

enum { WORD_BYTES = 4 };

/* A dense copy of `count` elements of a row of m. Each word is xored with `flip`, whose bytes are
 * equal. */
void KERNEL(asz_copy_elements)(char *to, const asz_matrix *m, int64_t row, int count,
                               uint32_t flip);

/* As pack_panel, for so many elements of depth. */
void KERNEL(asz_pack_words)(real *panel, const asz_matrix *b, int elements, int columns,
                            uint32_t flip);

#define copy_elements KERNEL(asz_copy_elements)
#define pack_words KERNEL(asz_pack_words)

#endif
