/* Products of bytes on the block loop, whose sums are then words that wrap. Quantised Linear and
 * the distances of bytes supply the epilogue.
 *
 * The instructions want b signed, and a as A_IS_UNSIGNED says. An operand of the other kind has its
 * top bits flipped, which shifts it by 128; so the sums are of (a - a_shift) (b - b_shift). */
#ifndef ASZ_SIMD_MATMUL_BYTES_H
#define ASZ_SIMD_MATMUL_BYTES_H

#include "matmul/blocks.h"
#include "matmul/byte_kernel.h"
#include "vec/bytes.h"

typedef struct {
    asz_matrix a, b;
    int depth;
    asz_byte_kernel kernel;
    int zero; /* a's zero point */
} byte_factors;

INLINE int a_shift(asz_dtype dtype) {
    return (dtype == ASZ_U8) == A_IS_UNSIGNED ? 0 : A_IS_UNSIGNED ? -128 : 128;
}
INLINE int b_shift(asz_dtype dtype) { return dtype == ASZ_U8 ? 128 : 0; }

#define TOP_BITS 0x80808080U
INLINE uint32_t flip_for(int shift) { return shift ? TOP_BITS : 0; }

/* Whether some processors of this set have FEATURE_BYTE_DOT. */
#define HAS_BYTE_DOT (ASZ_WITH_EXTENSIONS && (ISA_HAS(FEATURE_LANE_DOT) || ISA_IS(neon)))

/* Whether the kernel multiplies in 16 bits, where a byte has room to lose its zero point. */
INLINE bool widens_bytes(asz_byte_kernel kernel) {
    return ISA_HAS(FEATURE_LANE_DOT) && !(HAS_BYTE_DOT && kernel.extended);
}

/* Otherwise the zero point is the epilogue's to take. For that the loop's row 0 is all ones, and so
 * sums b's columns; a's rows follow. */
INLINE bool has_leading_ones(const byte_factors *f) {
    return f->zero != 0 && !widens_bytes(f->kernel);
}

/* Sets what the loop needs to know of the factors; a user sets its rows, columns and hooks. */
void KERNEL(asz_shape_byte_loop)(block_loop *loop, const byte_factors *factors);

/* For the hooks on_panel and accumulate. */
void KERNEL(asz_pack_bytes)(const byte_factors *factors, const block_step *step);
void KERNEL(asz_multiply_bytes)(const byte_factors *factors, const block_step *step);

#define shape_byte_loop KERNEL(asz_shape_byte_loop)
#define pack_bytes KERNEL(asz_pack_bytes)
#define multiply_bytes KERNEL(asz_multiply_bytes)

/* A vector that ends with a row of bytes, or starts with it, may run into its dense neighbours.
 * For so many rows at either end of a matrix it would leave the matrix, or take in gaps. */
INLINE int rows_without_room(asz_matrix m, int bytes) {
    return m.column != 1                 ? INT32_MAX
           : bytes >= BYTE_LANES         ? 0
           : bytes > 0 && m.row == bytes ? (BYTE_LANES - 1) / bytes
                                         : INT32_MAX;
}

#endif
