#include "resize/line.h"

#include "camera/planes.h"
#include "vec/compensated.h"
#include "vec/dtypes.h"

enum { ROW_TAPS = RESIZE_ROW_TAPS(!IS_SCALAR), BLOCK_VECTORS = 4 };

/* Runs so long, of an image so small, lose more by prefetches than they gain. */
enum { FOLLOWED_BYTES = 2048, CACHED_BYTES = 1 << 21 };

/* Runs of input elements, in a row at offset 0. Strides are in bytes, and the pitch in reals. */
typedef struct {
    const char *first;
    ptrdiff_t stride, run_stride;
    int length, count, pitch;
} runs;

typedef struct {
    int64_t image, x; /* where they start, which a frame needs */
    int count;
    ptrdiff_t offset[ROW_TAPS];
    real weight[ROW_TAPS];
} row_taps;

INLINE void sum_vectors(real *restrict sums, asz_dtype dtype, const char *from,
                        const row_taps *restrict rows, int count, int vectors) {
    const ptrdiff_t step = (ptrdiff_t)LANES * dtype_size(dtype);
    vreal sum[BLOCK_VECTORS];
    UNROLL
    for (ptrdiff_t v = 0; v < vectors; v++)
        sum[v] = v_mul(v_set(rows->weight[0]), v_load_as(dtype, from + rows->offset[0] + v * step));
    for (int k = 1; k < count; k++) {
        const char *row = from + rows->offset[k];
        UNROLL
        for (ptrdiff_t v = 0; v < vectors; v++)
            sum[v] = v_fma(v_set(rows->weight[k]), v_load_as(dtype, row + v * step), sum[v]);
    }
    UNROLL
    for (ptrdiff_t v = 0; v < vectors; v++)
        v_store(sums + v * LANES, sum[v]);
}

/* The last block of a run steps back over the one before it. */
INLINE void sum_dense(real *restrict line, asz_dtype dtype, runs r, const row_taps *restrict rows,
                      int count, int vectors) {
    const ptrdiff_t size = dtype_size(dtype), block = (ptrdiff_t)vectors * LANES,
                    last = r.length - block;
    for (ptrdiff_t run = 0; run < r.count; run++) {
        real *sums = line + run * r.pitch;
        const char *from = r.first + run * r.run_stride;
        for (ptrdiff_t next = 0; next < r.length; next += block) {
            const ptrdiff_t i = next < last ? next : last;
            sum_vectors(sums + i, dtype, from + i * size, rows, count, vectors);
        }
    }
}

INLINE void sum_blocks(real *line, asz_dtype dtype, const runs *r, const row_taps *rows) {
    if (rows->count == 2)
        sum_dense(line, dtype, *r, rows, 2, BLOCK_VECTORS);
    else
        sum_dense(line, dtype, *r, rows, rows->count, BLOCK_VECTORS);
}

static void sum_strided(real *line, asz_dtype dtype, const runs *r, const row_taps *rows) {
    for (ptrdiff_t run = 0; run < r->count; run++) {
        for (int i = 0; i < r->length; i += LANES) {
            const lane_offsets at = column_offsets(r->stride, r->length - i);
            const char *from = r->first + run * r->run_stride + i * r->stride;
            vreal sum = v_zero();
            for (int k = 0; k < rows->count; k++)
                sum = v_fma(v_set(rows->weight[k]), v_gather_as(dtype, from + rows->offset[k], at),
                            sum);
            v_store(line + run * r->pitch + i, sum);
        }
    }
}

static NOINLINE void sum_runs(real *line, asz_dtype dtype, const runs *r, const row_taps *rows) {
    const bool has_blocks = r->length >= BLOCK_VECTORS * LANES;
    if (r->stride != dtype_size(dtype) || r->length < LANES)
        sum_strided(line, dtype, r, rows);
    else if (has_blocks && dtype == REAL_DTYPE)
        sum_blocks(line, REAL_DTYPE, r, rows);
    else if (has_blocks && !REAL_IS_F64 && dtype_is(dtype, ASZ_U8))
        sum_blocks(line, ASZ_U8, r, rows);
    else if (has_blocks && !REAL_IS_F64 && !IS_SCALAR && dtype_is(dtype, ASZ_U16))
        sum_blocks(line, ASZ_U16, r, rows);
    else if (has_blocks && !REAL_IS_F64)
        sum_dense(line, dtype, *r, rows, rows->count, BLOCK_VECTORS);
    else
        sum_dense(line, dtype, *r, rows, rows->count, 1);
}

INLINE void sum_rows(real *line, const asz_resize_plan *p, const runs *r, const row_taps *rows) {
    if (!REAL_IS_F64 && is_of_frame(p))
        sum_planes(line, r->pitch, p->frame,
                   &(frame_stretch){rows->image, rows->x, r->length, rows->count, rows->offset,
                                    rows->weight, max64(p->axis[1].step.whole, 2)});
    else
        sum_runs(line, p->input.dtype, r, rows);
}

/* Adds one more part of a long sum. The line's second third takes that part, and its last keeps
 * what the additions have lost. */
static void add_rows(real *line, const asz_resize_plan *p, const runs *r, const row_taps *rows,
                     bool is_second) {
    real *part = line + p->line_reals, *lost = part + p->line_reals;
    sum_rows(part, p, r, rows);
    for (int run = 0; run < r->count; run++) {
        for (int i = run * r->pitch; i < run * r->pitch + r->length; i += LANES) {
            vreal total = v_load(line + i);
            const vreal term = v_load(part + i);
            v_store(lost + i, v_carry(&total, is_second ? term : v_add(term, v_load(lost + i))));
            v_store(line + i, total);
        }
    }
}

static runs runs_of(const asz_resize_plan *p, const asz_resize_item *item, int64_t x, int pixels) {
    const asz_field *input = &p->input;
    const int channels = channels_of(p, item);
    const line_pitches pitch = pitches_of(p, channels);
    if (!REAL_IS_F64 && is_of_frame(p))
        return (runs){NULL, 0, 0, pixels, channels, pitch.channel};
    const char *first = pixel_of(input, item->image, item->group * p->group + pitch.first, x, 0, 0);
    switch (p->layout) {
    case LINE_PIXELS:
        return (runs){first, dtype_size(input->dtype), 0, (pixels - 1) * pitch.pixel + channels, 1,
                      0};
    case LINE_ACROSS:
        if (is_one_run(p))
            return (runs){first, input->channel, 0, pixels * channels, 1, 0};
        return (runs){first, input->channel, input->axis[0], channels, pixels, pitch.pixel};
    case LINE_PLANES:
        break;
    }
    return (runs){first, input->axis[0], input->channel, pixels, channels, pitch.channel};
}

/* A band is too narrow for hardware to follow, so this asks for the rows that the next item adds.
 * GCC would drop a call of it, as having no effect. */
INLINE void prefetch_next(const asz_resize_plan *p, const runs *r, const footprint *y,
                          ptrdiff_t plane) {
    if (IS_SCALAR || r->stride != dtype_size(p->input.dtype) || y->count > ROW_TAPS)
        return;
    if (r->length * r->stride >= FOLLOWED_BYTES &&
        (uint64_t)p->axis[1].inputs * magnitude(p->input.axis[1]) <= CACHED_BYTES)
        return;
    const int64_t step = p->axis[1].step.whole;
    for (int64_t row = max64(y->count, step); row <= y->count + step; row++) {
        const size_t offset = (size_t)plane + (size_t)(y->first + row) * (size_t)p->input.axis[1];
        for (ptrdiff_t run = 0; run < r->count; run++)
            for (ptrdiff_t at = 0; at < r->length * r->stride; at += LINE_BYTES)
                prefetch(r->first + run * r->run_stride + at, offset);
    }
}

real sum_line(real *line, const asz_resize_plan *p, const asz_resize_item *item, int64_t x,
              int pixels) {
    const asz_resize_axis *along_y = &p->axis[1], *along_z = &p->axis[2];
    const footprint y = footprint_at(along_y, position_of(along_y, item->y)),
                    z = footprint_at(along_z, !IS_SCALAR && item->z == 0
                                                  ? along_z->start
                                                  : position_of(along_z, item->z));
    const runs r = runs_of(p, item, x, pixels);
    prefetch_next(p, &r, &y, (ptrdiff_t)z.first * p->input.axis[2]);
    row_taps rows;
    rows.image = item->image;
    rows.x = x;
    rows.count = 0;
    compensated total = {0, 0};
    real weights = 0;
    int64_t parts = 0;
    for (int64_t k = 0; k < z.count; k++) {
        const real of_plane = tap_weight(along_z, &z, k);
        for (int64_t j = 0; j < y.count; j++) {
            const real weight = of_plane * tap_weight(along_y, &y, j);
            rows.weight[rows.count] = weight;
            rows.offset[rows.count] =
                (ptrdiff_t)((z.first + k) * p->input.axis[2] + (y.first + j) * p->input.axis[1]);
            rows.count += weight != 0;
            weights += weight;
            const bool is_last = k == z.count - 1 && j == y.count - 1;
            if (rows.count == 0 || (rows.count < ROW_TAPS && !is_last))
                continue;
            if (parts++ == 0)
                sum_rows(line, p, &r, &rows);
            else
                add_rows(line, p, &r, &rows, parts == 2);
            add_compensated(&total, weights);
            weights = 0;
            rows.count = 0;
        }
    }
    return compensated_value(total);
}
