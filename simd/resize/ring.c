/* The route "ring", for images that grow by few taps. It sums along the input's rows first, and
 * keeps the last few results, so that a row is resized once however many of the output's it serves.
 */
#include "copy/rows.h"
#include "resize/few_rows.h"

#if ISA_HAS(FEATURE_PERMUTE)
enum { RING_REALS = RING_BYTES / (int)sizeof(real) };

static NOINLINE void resize_row(real *results, real *line, const char *source, const band *b,
                                const asz_resize_plan *p) {
    const int together = channels_together(p, p->layout);
    if (!p->window.is_on_input)
        load_row(line, p->input.dtype, source, run_stride(&p->input, p->layout),
                 (b->pixels - 1) * pitches_of(p, together).pixel + together);
    const real *row = p->window.is_on_input ? (const real *)source : line;
    blend_band(results, b, &(blending){.row = {row}, .rows = 1}, p);
}

INLINE void sum_so_many(real *restrict out, int length, const real *const *resized,
                        const few_rows *rows, int count) {
    blending how = {.rows = count};
    UNROLL
    for (int j = 0; j < count; j++)
        how.row[j] = resized[j], how.weight[j] = v_set(rows->weight[j]);
    ptrdiff_t i = 0;
    for (; i + LANES <= length; i += LANES)
        v_store(out + i, load_rows(&how, i));
    if (i < length)
        v_store_n(out + i, load_rows(&how, i), length - (int)i);
}

INLINE void sum_rows(real *out, int length, const real *const *resized, const few_rows *rows) {
    UNROLL
    for (int count = 1; count <= FEW_ROWS; count++)
        if (rows->count == count)
            sum_so_many(out, length, resized, rows, count);
}

/* Row y of the input has slot y mod ring_slots. */
INLINE void resize_strip(strip s, const band *b, const asz_resize_plan *p, real *ring, real *line) {
    const bool is_direct = has_dense_reals(p, &p->out, p->layout);
    const ptrdiff_t slots = ring_slots(p), pitch = RING_REALS / slots;
    const real *resized[FEW_ROWS] = {0};
    int64_t held[FEW_ROWS] = {-1, -1, -1, -1};
    few_rows rows = {0};
    while (s.rows_left > 0) {
        char *const out = take_row(&s, &rows, p);
        for (int j = 0; j < rows.count; j++) {
            const ptrdiff_t slot = (ptrdiff_t)rows.y[j] & (slots - 1);
            if (held[slot] != rows.y[j])
                resize_row(ring + slot * pitch, line, input_row(&s, p, rows.y[j]), b, p);
            held[slot] = rows.y[j];
            resized[j] = ring + slot * pitch;
        }
        sum_rows(is_direct ? (real *)out : line, b->results, resized, &rows);
        if (!is_direct)
            store_row(p->out.dtype, out, run_stride(&p->out, p->layout), line, b->results);
    }
}

void KERNEL(asz_resize_ring)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    /* The line holds a converted row, and later the results that are to be converted. */
    VEC_ALIGNED real weights[WEIGHTS], ring[RING_REALS] = {0}, line[RESULTS + 4 * LANES] = {0};
    band b;
    b.weights = weights;
    b.index = -1;
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end;) {
        const strip s = take_strip(&b, p, &item, end - index);
        index += s.rows_left;
        resize_strip(s, &b, p, ring, line);
    }
}
#endif
