/* The route "shorts": u8 to u8 in fixed point, a vector's worth of output rows at a time.
 *
 * Input rows are summed a block at a time, and the sums are transposed into a window that slides
 * along the band. There a vector holds one column of all the rows, so the second pass is like the
 * first: whole vectors times single weights, for any number of channels. */
#include "vec/shorts.h"
#include "resize/footprint.h"

#if HAS_SHORTS
enum {
    BLOCK = SHORT_BYTES,
    PREFETCH_BYTES = 2 * LINE_BYTES, /* for more rows than hardware follows */
    /* With these, the first pass gives one bit more than LEVEL_BITS, and the second drops it. */
    WEIGHT_BITS = 14
};

/* As `weigh`, a vector at a time. An antialiased filter gets nothing from the taps outside. */
static void weigh_antialiased(int16_t *weights, const asz_resize_axis *axis, const footprint *f,
                              int bits) {
    float exact[SHORTS_MOST_TAPS + LANES];
    uint16_t rounded[SHORTS_MOST_TAPS + LANES];
    const int count = (int)f->count;
    vreal sum = v_zero();
    for (int k = 0; k < count; k += LANES) {
        const vreal tap = v_add(v_iota(), v_set((float)k)),
                    weight = v_keep(v_lt(tap, v_set((float)count)),
                                    v_filter_at(axis, v_add(tap, v_set(f->offset))));
        v_store(exact + k, weight);
        sum = v_add(sum, weight);
    }
    const vreal unit = v_set((float)(1 << bits) / v_sum(sum));
    for (int k = 0; k < count; k += LANES)
        vi_store_16(rounded + k,
                    vi_and(vi_round(v_mul(v_load(exact + k), unit)), vi_set(UINT16_MAX)));
    memcpy(weights, rounded, (size_t)count * sizeof *weights);
}

/* Rounds the normalised weights, and returns how many there are. */
static int weigh(int16_t *weights, const asz_resize_axis *axis, const footprint *f, int bits) {
    if (axis->antialias && axis->filter != ASZ_FILTER_AREA && f->count > SHORTS_COARSE_TAPS) {
        weigh_antialiased(weights, axis, f, bits);
        return (int)f->count;
    }
    float exact[SHORTS_MOST_TAPS], sum = 0;
    for (int k = 0; k < f->count; k++)
        sum += exact[k] = tap_weight(axis, f, k);
    const float unit = (float)(1 << bits) / sum;
    for (int k = 0; k < f->count; k++)
        weights[k] = (int16_t)rintf(exact[k] * unit);
    return (int)f->count;
}

typedef struct {
    /* For each column, its first byte's place in the band, and then its weights. */
    int16_t table[SHORTS_TABLE];
    int64_t index, first_column, first_pixel;
    int columns, taps, bytes;
    bool fine; /* the weights are all below 1, and so have one more bit */
} band;

static void weigh_band(band *b, const asz_resize_plan *p, int64_t index) {
    const asz_resize_axis *x = &p->axis[0];
    b->index = index;
    b->first_column = index * p->band;
    b->columns = (int)min64(p->band, x->outputs - b->first_column);
    b->taps = (int)x->taps;
    b->fine = b->taps > SHORTS_COARSE_TAPS;
    memset(b->table, 0, (size_t)b->columns * (size_t)(1 + b->taps) * sizeof *b->table);
    asz_mixed position = position_of(x, b->first_column);
    int16_t *entry = b->table;
    for (int column = 0; column < b->columns; column++, entry += 1 + b->taps) {
        const footprint f = footprint_at(x, position);
        position = mixed_add(position, x->step, x->denominator);
        b->first_pixel = column == 0 ? f.first : b->first_pixel;
        entry[0] = (int16_t)((f.first - b->first_pixel) * p->input.axis[0]);
        b->bytes = entry[0] + (int)((f.count - 1) * p->input.axis[0] + p->group);
        weigh(entry + 1, x, &f, WEIGHT_BITS + b->fine);
    }
}

/* The input rows of one output row. */
typedef struct {
    const uint8_t *first;
    int count;
    int16_t weight[SHORTS_ROW_TAPS];
} row_taps;

typedef struct {
    row_taps row[SHORT_LANES];
    int count;
    ptrdiff_t stride;
    int64_t readable; /* bytes of each */
} input_rows;

static void weigh_rows(input_rows *in, const asz_resize_plan *p, const asz_resize_item *item,
                       const band *b) {
    const asz_resize_axis *y = &p->axis[1];
    const int64_t lowest = item->group * p->group + (p->input.channel < 0 ? p->group - 1 : 0);
    in->count = (int)min64(SHORT_LANES, y->outputs - item->y);
    in->stride = p->input.axis[1];
    in->readable = (p->axis[0].inputs - 1 - b->first_pixel) * p->input.axis[0] + p->group;
    asz_mixed position = position_of(y, item->y);
    for (row_taps *row = in->row; row < in->row + in->count; row++) {
        const footprint f = footprint_at(y, position);
        position = mixed_add(position, y->step, y->denominator);
        row->first =
            (const uint8_t *)pixel_of(&p->input, item->image, lowest, b->first_pixel, f.first, 0);
        row->count = weigh(row->weight, y, &f, WEIGHT_BITS);
        while (row->weight[row->count - 1] == 0)
            row->count--;
    }
}

/* ---- The first pass ---- */

/* Blocks go in twos where they can, to share the weights. The even bytes and the odd ones are
 * summed apart. */
enum { MOST_BLOCKS = 2 };
typedef vshort row_sums[2][MOST_BLOCKS];

INLINE void sum_two_blocks(row_sums sums, const row_taps *row, ptrdiff_t stride, ptrdiff_t at,
                           int taps) {
    const uint8_t *from = row->first + at;
    vshort_pair bytes[2];
    prefetch(from, PREFETCH_BYTES);
    vsp_load_centred(from, bytes);
    vshort_pair even = vsp_scale(bytes[0], row->weight[0]),
                odd = vsp_scale(bytes[1], row->weight[0]);
    for (ptrdiff_t k = 1; k < taps; k++) {
        from += stride;
        prefetch(from, PREFETCH_BYTES);
        vsp_load_centred(from, bytes);
        even = vsp_add(even, vsp_scale(bytes[0], row->weight[k]));
        odd = vsp_add(odd, vsp_scale(bytes[1], row->weight[k]));
    }
    vsp_store(sums[0], even);
    vsp_store(sums[1], odd);
}

INLINE void sum_rows(row_sums *restrict sums, const input_rows *restrict in, ptrdiff_t at) {
    for (const row_taps *row = in->row; row < in->row + in->count; row++, sums++) {
        if (row->count == 2)
            sum_two_blocks(*sums, row, in->stride, at, 2);
        else
            sum_two_blocks(*sums, row, in->stride, at, row->count);
    }
}

/* The end of a row is read through a copy. */
INLINE void sum_one_block(row_sums *sums, const input_rows *in, ptrdiff_t at, bool is_cut) {
    uint8_t copy[BLOCK] = {0};
    for (const row_taps *row = in->row; row < in->row + in->count; row++, sums++) {
        vshort even = vs_set(0), odd = even, bytes[2];
        for (ptrdiff_t k = 0; k < row->count; k++) {
            const uint8_t *from = row->first + at + k * in->stride;
            vs_load_centred(is_cut ? memcpy(copy, from, (size_t)(in->readable - at)) : from, bytes);
            even = vs_add(even, vs_scale(bytes[0], vs_set(row->weight[k])));
            odd = vs_add(odd, vs_scale(bytes[1], vs_set(row->weight[k])));
        }
        (*sums)[0][0] = even;
        (*sums)[1][0] = odd;
    }
}

/* Writes a vector for each byte of the blocks. */
static void sum_blocks(vshort *columns, row_sums sums[SHORT_LANES], const input_rows *in,
                       ptrdiff_t at, int blocks) {
    if (blocks == MOST_BLOCKS)
        sum_rows(sums, in, at);
    else if (at + BLOCK <= in->readable)
        sum_one_block(sums, in, at, false);
    else
        sum_one_block(sums, in, at, true);
    for (ptrdiff_t v = 0; v < (ptrdiff_t)2 * blocks; v++)
        vs_transpose(columns + v / 2 * BLOCK + v % 2, sizeof(vshort[2]), &sums[0][v % 2][v / 2],
                     sizeof *sums);
}

/* The band's bytes from `first` up to `end`. */
typedef struct {
    vshort column[SHORTS_WINDOW];
    row_sums sums[SHORT_LANES];
    int first, end;
} window;

/* Drops the columns before `first`, and fills up. Returns up to where taps may lie. */
static int slide(window *w, const input_rows *in, int first, int bytes) {
    for (int at = first; at < w->end; at++)
        w->column[at - first] = w->column[at - w->first];
    w->first = first;
    w->end = (int)max64(w->end, first);
    const int room = first + SHORTS_WINDOW;
    /* One block alone is summed only as the first, or as the band's last. */
    for (const int start = w->end; w->end < bytes;) {
        const bool is_last = w->end + BLOCK >= bytes || w->end + MOST_BLOCKS * BLOCK > in->readable,
                   two_fit = w->end + MOST_BLOCKS * BLOCK <= room;
        if (w->end + BLOCK > room || (!is_last && !two_fit && w->end > start))
            break;
        const int blocks = two_fit && !is_last ? MOST_BLOCKS : 1;
        sum_blocks(w->column + (w->end - first), w->sums, in, w->end, blocks);
        w->end += blocks * BLOCK;
    }
    return w->end < bytes ? w->end : room;
}

/* ---- The second pass ---- */

/* A vector for each byte of the output's rows, until they make a block. */
typedef struct {
    vshort column[BLOCK + RESIZE_GROUP];
    uint8_t *to;
    ptrdiff_t stride;
    int rows;
} results;

/* Halving an image gives many ties, so they go to the even level. */
INLINE vshort to_be_packed(vshort centred) {
    const vshort odd = vs_and(vs_sar(centred, LEVEL_BITS), vs_set(1));
    return vs_add(vs_add(centred, odd), vs_set(128 * LEVEL + LEVEL / 2 - 1));
}

static void store_block(results *r, int bytes) {
    vshort pairs[SHORT_LANES], rows[SHORT_LANES];
    UNROLL
    for (ptrdiff_t i = 0; i < SHORT_LANES; i++)
        pairs[i] = vs_pack(r->column[2 * i], r->column[2 * i + 1]);
    const bool whole = bytes == BLOCK && r->rows == SHORT_LANES;
    vs_transpose(whole ? r->to : (void *)rows, whole ? r->stride : BLOCK, pairs, sizeof *pairs);
    for (int i = 0; i < r->rows && !whole; i++)
        memcpy(r->to + i * r->stride, &rows[i], (size_t)bytes);
    r->to += bytes;
}

/* `step` is the input's, in bytes. With `reversed`, its channels are in the other order. */
typedef struct {
    int channels, step, taps;
    bool reversed;
} pixel_form;

INLINE void blend_column(vshort *restrict out, const vshort *restrict taps, const int16_t *weights,
                         pixel_form form, bool fine) {
    vshort sum[RESIZE_GROUP] = {vs_set(0), vs_set(0), vs_set(0), vs_set(0)};
    UNROLL_FEW
    for (int k = 0; k < form.taps; k++, taps += form.step) {
        UNROLL
        for (int c = 0; c < RESIZE_GROUP; c++)
            if (c < form.channels)
                sum[c] = vs_add(sum[c], vs_scale(taps[c], vs_set(weights[k])));
    }
    UNROLL
    for (int c = 0; c < RESIZE_GROUP; c++)
        if (c < form.channels)
            out[form.reversed ? form.channels - 1 - c : c] =
                to_be_packed(fine ? vs_sar(sum[c], 1) : sum[c]);
}

INLINE void blend_band(results *r, window *w, const input_rows *in, const band *b,
                       pixel_form form) {
    const int16_t *entry = b->table, *const end = entry + (ptrdiff_t)b->columns * (1 + form.taps);
    const bool fine = form.taps > SHORTS_COARSE_TAPS;
    vshort *next = r->column;
    w->first = w->end = 0;
    while (entry < end) {
        const int first = *entry, last = slide(w, in, first, b->bytes) - form.taps * form.step;
        for (; entry < end && *entry <= last; entry += 1 + form.taps) {
            blend_column(next, w->column + (*entry - first), entry + 1, form, fine);
            next += form.channels;
            if (next < r->column + BLOCK)
                continue;
            store_block(r, BLOCK);
            next -= BLOCK;
            UNROLL
            for (int c = 0; c < RESIZE_GROUP - 1; c++)
                r->column[c] = r->column[BLOCK + c];
        }
    }
    if (next > r->column)
        store_block(r, (int)(next - r->column));
}

static NOINLINE void blend(results *r, window *w, const input_rows *in, const band *b,
                           pixel_form form) {
    const bool rgb = form.channels == 3 && form.step == 3 && !form.reversed;
    if (rgb && form.taps == 2)
        blend_band(r, w, in, b, (pixel_form){3, 3, 2, false});
    else if (rgb && form.taps == 4)
        blend_band(r, w, in, b, (pixel_form){3, 3, 4, false});
    else if (rgb)
        blend_band(r, w, in, b, (pixel_form){3, 3, form.taps, false});
    else if (form.channels == 4 && !form.reversed && form.taps == 2)
        blend_band(r, w, in, b, (pixel_form){4, 4, 2, false});
    else if (form.channels == 4 && !form.reversed && form.taps == 4)
        blend_band(r, w, in, b, (pixel_form){4, 4, 4, false});
    else if (form.channels == 4 && !form.reversed)
        blend_band(r, w, in, b, (pixel_form){4, 4, form.taps, false});
    else if (form.step == 1 && form.taps == 4)
        blend_band(r, w, in, b, (pixel_form){1, 1, 4, false});
    else if (form.step == 1 && form.taps == 2)
        blend_band(r, w, in, b, (pixel_form){1, 1, 2, false});
    else
        blend_band(r, w, in, b, form);
}

void KERNEL(asz_resize_shorts)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    const pixel_form form = {(int)p->group, (int)p->input.axis[0], (int)p->axis[0].taps,
                             (p->input.channel < 0) != (p->out.channel < 0)};
    band b;
    input_rows in;
    window w = {.first = 0};
    results r = {.stride = p->out.axis[1]};
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end; index++, next_resize_item(p, &item)) {
        if (index == begin || item.band != b.index)
            weigh_band(&b, p, item.band);
        weigh_rows(&in, p, &item, &b);
        const int64_t lowest = item.group * p->group + (p->out.channel < 0 ? p->group - 1 : 0);
        r.to = (uint8_t *)pixel_of(&p->out, item.image, lowest, b.first_column, item.y, item.z);
        r.rows = in.count;
        blend(&r, &w, &in, &b, form);
    }
}
#endif
