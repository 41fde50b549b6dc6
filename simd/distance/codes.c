/* The route "codes": Hamming distances from so few points that y is read in place, in words of 64
 * bits. */
#include "distance/scan.h"

enum { WORD = CODE_WORD_BYTES, PREFETCH_BYTES = 2048 };

INLINE uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* A code's last word steps back, and the bytes that it then has twice are shifted out. */
INLINE void count_row(real *sums, const char *x, const char *y, ptrdiff_t stride, int columns,
                      ptrdiff_t bytes) {
    const ptrdiff_t last = bytes - WORD;
    const int repeated = (int)(-bytes & (WORD - 1)) * 8;
    for (int c = 0; c < columns; c++, y += stride) {
        int count = count_bits((word_at(x + last) ^ word_at(y + last)) >> repeated);
        prefetch(y, PREFETCH_BYTES);
        UNROLL
        for (ptrdiff_t k = 0; k < last; k += WORD)
            count += count_bits(word_at(x + k) ^ word_at(y + k));
        memcpy(sums + c, &count, sizeof count);
    }
    for (int c = 0; c < columns; c += LANES)
        v_store(sums + c, v_from_int(vi_load(sums + c)));
}

static void accumulate(block_loop *loop, block_step *step) {
    const distance_scan *scan = (distance_scan *)loop;
    const ptrdiff_t bytes = (ptrdiff_t)scan->plan->metric.dimensions, stride = scan->y.row;
    const char *const y = point_of(&scan->y, scan->left + step->column).data;
    for (int r = 0; r < step->rows; r++) {
        const char *const x = point_of(&scan->x, scan->top + step->row + r).data;
        real *const sums = step->sums + r * step->pitch;
        if (bytes == 32) /* ORB and BRIEF */
            count_row(sums, x, y, stride, step->columns, 32);
        else
            count_row(sums, x, y, stride, step->columns, bytes);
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
