/* The route "hamming": differing bits. The panel and the micropanel hold words of four bytes, in
 * the place of reals. */
#include "distance/scan.h"
#include "matmul/words.h"

static void stage_words(real *to, ptrdiff_t step, point p, int64_t first, int words,
                        int64_t bytes) {
    for (ptrdiff_t k = 0; k < words; k++) {
        const uint32_t word = word_of(p, first + k, bytes);
        memcpy(to + k * step, &word, sizeof word);
    }
}

static void pack_bits(block_loop *loop, block_step *step) {
    const distance_scan *scan = (distance_scan *)loop;
    const int64_t first = WORD_BYTES * step->slice_start,
                  bytes = min64(scan->plan->metric.dimensions - first,
                                (int64_t)WORD_BYTES * step->depth);
    const bool aligned = ((uintptr_t)scan->y.data | (uintptr_t)scan->y.row) % 4 == 0;
    if (!IS_SCALAR && (ISA_HAS(FEATURE_WORD_LOADS) || aligned) && scan->y.column == 1) {
        const asz_matrix slice =
            transposed(submatrix(scan->y, 0, scan->left + step->column, first));
        pack_words(step->panel, &slice, (int)bytes, step->columns, 0);
        return;
    }
    for (int c = 0; c < whole_vectors(step->columns); c++) {
        const point y =
            point_with_data(&scan->y, scan->left + step->column + min64(c, step->columns - 1));
        stage_words(panel_at(step->panel, step->depth, c), NR, y, step->slice_start, step->depth,
                    scan->plan->metric.dimensions);
    }
}

static void accumulate(block_loop *loop, block_step *step) {
    const distance_scan *scan = (distance_scan *)loop;
    const ptrdiff_t depth = step->depth;
    for (int r = 0; r < step->rows; r++) {
        stage_words(step->a_buffer, 1, point_with_data(&scan->x, scan->top + step->row + r),
                    step->slice_start, step->depth, scan->plan->metric.dimensions);
        for (int column = 0; column < step->columns; column += LANES) {
            const real *words = panel_at(step->panel, step->depth, column);
            vint count = vi_set(0);
            for (ptrdiff_t k = 0; k < depth; k++) {
                int32_t own;
                memcpy(&own, step->a_buffer + k, sizeof own);
                /* A load of reals is known to be aligned, which RISC-V needs to be quick. */
                const vint others =
                    IS_SCALAR ? vi_load(words + k * NR) : vi_bits(v_load(words + k * NR));
                count = vi_add(count, vi_popcount(vi_xor(vi_set(own), others)));
            }
            real *sums = step->sums + r * step->pitch + column;
            v_store(sums, step->first ? v_from_int(count) : v_add(v_from_int(count), v_load(sums)));
        }
    }
}

void KERNEL(asz_scan_hamming)(void *scan) {
    block_loop *loop = scan;
    loop->own_panel = loop->own_micropanels = true;
    loop->depth = ceil_div(loop->depth, sizeof(uint32_t));
    loop->on_panel = pack_bits;
    loop->accumulate = accumulate;
}
