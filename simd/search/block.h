/* Reading a tree's leaves and nodes. */
#ifndef ASZ_SIMD_SEARCH_BLOCK_H
#define ASZ_SIMD_SEARCH_BLOCK_H

#include "search/plan.h"
#include "vec/vec.h"

enum { FAN_VECTORS = FAN / LANES };

INLINE real *row_of(char *block, ptrdiff_t row) { return (real *)block + row * FAN; }

/* Where an entry's index is, after so many rows of reals. */
INLINE char *index_in(const asz_tree *tree, char *block, int rows, ptrdiff_t entry) {
    return (char *)row_of(block, rows) + entry * (tree->index_dtype == ASZ_I32 ? 4 : 8);
}

INLINE int64_t entry_index(const asz_tree *tree, char *block, int rows, int entry) {
    return load_index(tree->index_dtype, index_in(tree, block, rows, entry));
}

/* A bit for each of so many numbers that passes test(number, x). */
INLINE uint32_t entries_where(const real *numbers, int count, vmask (*test)(vreal, vreal),
                              vreal x) {
    uint32_t entries = 0;
    UNROLL
    for (int i = 0; i < count; i += LANES)
        entries |= (uint32_t)m_bits(test(v_load(numbers + i), x)) << i;
    return entries;
}

INLINE vmask v_ge(vreal a, vreal b) { return v_le(b, a); }

#endif
