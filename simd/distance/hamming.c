/* Differing bits. The panel and the strip hold words of four bytes, in the place of reals. */
#include "distance/scan.h"

/* Word `word` of a point; bytes past its last are 0. */
INLINE uint32_t word_of(point p, int64_t word, int64_t bytes) {
    uint8_t four[4] = {0};
    if (p.stride == 1 && 4 * word + 4 <= bytes)
        memcpy(four, p.data + 4 * word, 4);
    else
        for (int64_t i = 4 * word; i < min64(4 * word + 4, bytes); i++)
            four[i % 4] = (uint8_t)p.data[i * p.stride];
    uint32_t whole;
    memcpy(&whole, four, sizeof whole);
    return whole;
}

static void pack_words(real *to, ptrdiff_t step, point p, int64_t first, int words, int64_t bytes) {
    for (ptrdiff_t k = 0; k < words; k++) {
        const uint32_t word = word_of(p, first + k, bytes);
        memcpy(to + k * step, &word, sizeof word);
    }
}

void KERNEL(asz_pack_bits)(block_loop *loop, block_step *step) {
    const distance_scan *scan = (distance_scan *)loop;
    for (int c = 0; c < whole_vectors(step->columns); c++) {
        const point y = point_of(&scan->y, scan->left + step->column + min64(c, step->columns - 1));
        pack_words(panel_at(step->panel, step->depth, c), TILE_COLUMNS, y, step->slice_start,
                   step->depth, scan->plan->gauge.dimensions);
    }
}

void KERNEL(asz_sweep_bits)(block_loop *loop, block_step *step) {
    const distance_scan *scan = (distance_scan *)loop;
    const ptrdiff_t depth = step->depth;
    for (int r = 0; r < step->rows; r++) {
        pack_words(step->spare, 1, point_of(&scan->x, scan->top + step->row + r), step->slice_start,
                   step->depth, scan->plan->gauge.dimensions);
        for (int column = 0; column < step->columns; column += LANES) {
            const real *words = panel_at(step->panel, step->depth, column);
            vint count = vi_set(0);
            for (ptrdiff_t k = 0; k < depth; k++) {
                int32_t own;
                memcpy(&own, step->spare + k, sizeof own);
                count = vi_add(count,
                               vi_popcount(vi_xor(vi_set(own), vi_load(words + k * TILE_COLUMNS))));
            }
            real *sums = step->sums + r * step->pitch + column;
            v_store(sums, step->first ? v_from_int(count) : v_add(v_from_int(count), v_load(sums)));
        }
    }
}
