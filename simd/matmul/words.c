#include "matmul/words.h"

#include "vec/bytes.h"

void copy_elements(char *to, const asz_matrix *m, int64_t row, int count, uint32_t flip) {
    enum { VECTOR = WORD_BYTES * LANES };
    const char *const from = m->data + row * m->row;
    const ptrdiff_t size = dtype_size(m->dtype), stride = m->column, bytes = count * size;
    if (!IS_SCALAR && stride == size && bytes < VECTOR && bytes >= 8) {
        for (ptrdiff_t next = 0; next < bytes; next += 8) { /* The last step goes back. */
            const ptrdiff_t at = next + 8 <= bytes ? next : bytes - 8;
            uint64_t two;
            memcpy(&two, from + at, 8);
            two ^= (uint64_t)flip << 32 | flip;
            memcpy(to + at, &two, 8);
        }
        return;
    }
    if (stride != size || bytes < VECTOR) {
        for (ptrdiff_t byte = 0; byte < size; byte++)
            for (ptrdiff_t k = 0; k < count; k++)
                to[k * size + byte] = (char)(from[k * stride + byte] ^ (char)flip);
        return;
    }
    /* The last vector steps back. */
    for (ptrdiff_t next = 0; next < bytes; next += VECTOR) {
        const ptrdiff_t at = next + VECTOR <= bytes ? next : bytes - VECTOR;
        const vint words = vi_xor(vi_load(from + at), vi_set((int32_t)flip));
        memcpy(to + at, &words, VECTOR);
    }
}

/* So many elements, each in a lane. They fill a vector, unless the set HAS_SHORT_LOADS. */
INLINE vint load_elements(const char *from, ptrdiff_t size, int count) {
#if HAS_SHORT_LOADS
    if (count < LANES) {
        const narrow_vector loaded = load_short_run(from, count * (int)size);
        return size == 1 ? vi_load_8(loaded.bytes) : vi_load_16(loaded.halves);
    }
#endif
    (void)count;
    return size == 1 ? vi_load_8((const uint8_t *)from) : vi_load_16((const uint16_t *)from);
}

INLINE void interleave_vector(real *panel, asz_matrix b, ptrdiff_t size, int depth, ptrdiff_t k,
                              int column, int count) {
    vint word = vi_set(0);
    UNROLL
    for (ptrdiff_t i = 0; i < WORD_BYTES / size; i++) {
        const char *from = b.data + (k * (WORD_BYTES / size) + i) * b.row + column * size;
        word = vi_or(word, vi_shl(load_elements(from, size, count), (int)(8 * size * i)));
    }
    store_words(panel_at(panel, depth, column) + k * NR, word);
}

/* Whole words, from rows that are contiguous. */
INLINE void interleave_rows(real *panel, asz_matrix b, ptrdiff_t size, int depth, int words,
                            int columns) {
    const int whole = columns / LANES * LANES;
    for (ptrdiff_t k = 0; k < words; k++)
        for (int column = 0; column < whole; column += LANES)
            interleave_vector(panel, b, size, depth, k, column, LANES);
    for (ptrdiff_t k = 0; HAS_SHORT_LOADS && whole < columns && k < words; k++)
        interleave_vector(panel, b, size, depth, k, whole, columns - whole);
}

/* Whole words of all columns, each of them contiguous. */
static void transpose_words(real *panel, asz_matrix b, int depth, int words, int columns) {
    for (int column = 0; column < columns; column += NR) {
        const asz_matrix tile = {b.data + column * b.column, REAL_DTYPE, WORD_BYTES, b.column};
        pack_panel(panel_at(panel, depth, column), &tile, words, (int)min64(columns - column, NR));
    }
}

#if ISA_HAS(FEATURE_WORD_LOADS)
/* The last word of all columns, each of them contiguous. A partial one is loaded from further
 * back, and shifted. */
static void gather_last_words(real *panel, asz_matrix b, int depth, int bytes, int columns,
                              uint32_t flip) {
    for (int column = 0; column < columns; column += LANES) {
        const vint words = vi_gather(b.data + column * b.column + bytes - WORD_BYTES,
                                     column_offsets(b.column, columns - column));
        store_words(panel_at(panel, depth, column) + (ptrdiff_t)(depth - 1) * NR,
                    vi_shr(vi_xor(words, vi_set((int32_t)flip)), 8 * (depth * WORD_BYTES - bytes)));
    }
}
#endif

void pack_words(real *panel, const asz_matrix *b, int elements, int columns, uint32_t flip) {
    const int size = dtype_size(b->dtype), each = WORD_BYTES / size, whole = elements / each,
              depth = (elements + each - 1) / each;
    int done = 0; /* columns that have their whole words */
    for (int column = columns / LANES * LANES; column < round_up(columns, NR); column += LANES)
        for (ptrdiff_t k = 0; k < depth; k++)
            store_words(panel_at(panel, depth, column) + k * NR, vi_set(0));
    if (b->row == size && whole > 0 && b->column != WORD_BYTES) {
        transpose_words(panel, *b, depth, whole, done = columns);
    } else if (b->column == size) {
        done = HAS_SHORT_LOADS ? columns : columns / LANES * LANES;
        if (size == 1)
            interleave_rows(panel, *b, 1, depth, whole, done);
        else
            interleave_rows(panel, *b, 2, depth, whole, done);
    }
    for (int column = 0; flip && column < done; column += LANES) {
        real *const words = panel_at(panel, depth, column);
        for (ptrdiff_t k = 0; k < whole; k++)
            store_words(words + k * NR, vi_xor(vi_load(words + k * NR), vi_set((int32_t)flip)));
    }
#if ISA_HAS(FEATURE_WORD_LOADS)
    const bool lacks_only_last = done == columns ? whole < depth : depth == 1;
    if (b->row == size && whole > 0 && lacks_only_last) {
        gather_last_words(panel, *b, depth, elements * size, columns, flip);
        return;
    }
#endif
    for (int column = whole < depth ? 0 : done; column < columns; column++) {
        for (int k = column < done ? whole : 0; k < depth; k++) {
            char word[WORD_BYTES] = {0};
            const asz_matrix rest = {b->data + (ptrdiff_t)k * each * b->row, b->dtype, b->column,
                                     b->row};
            copy_elements(word, &rest, column, (int)min64(elements - k * each, each), flip);
            memcpy(panel_at(panel, depth, column) + (ptrdiff_t)k * NR, word, sizeof word);
        }
    }
}
