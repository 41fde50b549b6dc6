/* The route "codes": Hamming distances from so few points that y is read in place, in words of 64
 * bits. */
#include "distance/scan.h"

enum { WORD = CODE_WORD_BYTES, HELD_WORDS = 7, PREFETCH_BYTES = 4096 };

INLINE uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* `words` is the number of whole ones before the last, which steps back to end with the code. The
 * bytes that it then has twice are masked out. The first words of x stay in registers. */
INLINE void count_row(real *sums, const char *x, const char *y, ptrdiff_t stride, int columns,
                      ptrdiff_t bytes, ptrdiff_t words) {
    const ptrdiff_t last = bytes - WORD;
    const uint64_t own_last = word_at(x + last), fresh = UINT64_MAX << (-bytes & (WORD - 1)) * 8;
    uint64_t own[HELD_WORDS];
    UNROLL
    for (ptrdiff_t k = 0; k < HELD_WORDS; k++)
        own[k] = k < words ? word_at(x + k * WORD) : 0;
    for (const real *const end = sums + columns; sums < end; sums++, y += stride) {
        int count = count_bits((own_last ^ word_at(y + last)) & fresh);
        prefetch(y, PREFETCH_BYTES);
        UNROLL
        for (ptrdiff_t k = 0; k < HELD_WORDS; k++)
            count += k < words ? count_bits(own[k] ^ word_at(y + k * WORD)) : 0;
        for (ptrdiff_t k = HELD_WORDS; k < words; k++)
            count += count_bits(word_at(x + k * WORD) ^ word_at(y + k * WORD));
        memcpy(sums, &count, sizeof count);
    }
}

static void accumulate(block_loop *loop, block_step *step) {
    const distance_scan *scan = (distance_scan *)loop;
    const ptrdiff_t bytes = (ptrdiff_t)scan->plan->metric.dimensions, stride = scan->y.row,
                    words = (bytes - 1) / WORD;
    const char *const y = point_of(&scan->y, scan->left + step->column).data;
    const int columns = step->columns;
    for (int r = 0; r < step->rows; r++) {
        const char *const x = point_of(&scan->x, scan->top + step->row + r).data;
        real *const sums = step->sums + r * step->pitch;
        /* Most descriptors have 256 bits or nearly 512. */
        if (bytes == 32)
            count_row(sums, x, y, stride, columns, 32, 3);
        else if (words == HELD_WORDS)
            count_row(sums, x, y, stride, columns, bytes, HELD_WORDS);
        else
            count_row(sums, x, y, stride, columns, bytes, words);
        for (int c = 0; c < columns; c += LANES)
            v_store(sums + c, v_from_int(vi_load(sums + c)));
    }
}

/* A whole code is one step of the depth. */
void KERNEL(asz_scan_codes)(void *scan) {
    block_loop *loop = scan;
    if (!ISA_HAS(FEATURE_POPCOUNT)) /* No route leads here, so the rest takes no flash. */
        return;
    loop->unpacked = loop->own_micropanels = true;
    loop->depth = 1;
    loop->accumulate = accumulate;
}
