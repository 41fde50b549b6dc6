/* The route "straight", for dense reals that shrink by few taps. Each window is summed from the
 * input's rows as it is needed, and each vector goes straight to the output, so there is no line.
 */
#include "resize/few_rows.h"

#if ISA_HAS(FEATURE_PERMUTE)
/* Where there is a row fewer than `count`, the first stands in, for half its weight. */
INLINE void blend_rows(char *out, const band *b, const asz_resize_plan *p, const strip *s,
                       const few_rows *rows, int count) {
    blending how = {.rows = count};
    const real shared = rows->count < count ? rows->weight[0] / 2 : rows->weight[0];
    UNROLL
    for (int j = 0; j < count; j++) {
        const bool is_first = j == 0 || j >= rows->count;
        how.row[j] = (const real *)input_row(s, p, rows->y[is_first ? 0 : j]);
        how.weight[j] = v_set(is_first ? shared : rows->weight[j]);
    }
    blend_band((real *)out, b, &how, p);
}

void KERNEL(asz_resize_straight)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    VEC_ALIGNED real weights[WEIGHTS];
    band b;
    b.weights = weights;
    b.index = -1;
    few_rows rows = {0};
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end;) {
        for (strip s = take_strip(&b, p, &item, end - index); s.rows_left > 0; index++) {
            char *const out = take_row(&s, &rows, p);
            if (rows.count <= 2)
                blend_rows(out, &b, p, &s, &rows, 2);
            else
                blend_rows(out, &b, p, &s, &rows, FEW_ROWS);
        }
    }
}
#endif
