/* The second pass, for a band of columns whose weights all have room on the stack. */
#include "camera/planes.h"
#include "copy/rows.h"
#include "resize/columns.h"
#include "resize/line.h"
#include "vec/per_channel.h"

enum {
    BAND = RESIZE_BAND_BYTES(!IS_SCALAR) / (int)sizeof(real),
    WEIGHTS = RESIZE_WEIGHT_BYTES(!IS_SCALAR) / (int)sizeof(real),
    /* The line, and at the end the weights. */
    ROOM = RESIZE_LINE_REALS + WEIGHTS,
    ACROSS_REALS = ACROSS_BYTES / (int)sizeof(real)
};

/* Every column has as many taps, the spare ones of weight 0. */
typedef struct {
    real *weights;           /* by vector of columns, tap and lane */
    ptrdiff_t offsets[BAND]; /* of each column's first tap in the line, in bytes */
    int64_t index, first_column, first_pixel;
    int columns, taps, pixels;
} band;

static int first_weight(const band *b, int column) {
    return column / LANES * LANES * b->taps + column % LANES;
}

static void weigh_band(band *b, const asz_resize_plan *p, int64_t index) {
    const asz_resize_axis *x = &p->axis[0];
    b->index = index;
    b->first_column = index * p->band;
    b->columns = (int)min64(p->band, x->outputs - b->first_column);
    memset(b->weights, 0, (size_t)(whole_vectors(b->columns) * b->taps) * sizeof(real));
    memset(b->offsets, 0, (size_t)whole_vectors(b->columns) * sizeof(ptrdiff_t));
    const ptrdiff_t pixel_bytes = pitches_of(p, 1).pixel * REAL_SIZE;
    asz_mixed position = position_of(x, b->first_column);
    for (int column = 0; column < b->columns; column++) {
        const footprint f = footprint_at(x, position);
        position = mixed_add(position, x->step, x->denominator);
        b->first_pixel = column == 0 ? f.first : b->first_pixel;
        b->pixels = (int)(f.first + f.count - b->first_pixel);
        b->offsets[column] = (ptrdiff_t)(f.first - b->first_pixel) * pixel_bytes;
        weigh_column(b->weights + first_weight(b, column), x, &f);
    }
}

/* A tap of weight 0 adds nothing, even if it is NaN. Only floats need that care. */
INLINE vreal add_tap(vreal sum, vreal weight, vreal tap, bool of_floats) {
    return v_fma(weight, of_floats ? v_keep(m_not(v_eq(weight, v_zero())), tap) : tap, sum);
}

/* What turns each channel's sums into results. */
typedef struct {
    VEC_ALIGNED real gain[IS_SCALAR ? RESIZE_GROUP : ACROSS_REALS];
    VEC_ALIGNED real bias[IS_SCALAR ? RESIZE_GROUP : ACROSS_REALS];
} finish;

INLINE void store_sum(real *results, ptrdiff_t channel, vreal sum, const finish *f) {
    v_store(results + channel * BAND, v_fma(sum, v_set(f->gain[channel]), v_set(f->bias[channel])));
}

/* A lane fetches all the channels of a tap at once. Three or four are summed. */
INLINE void blend_pixels(real *restrict results, const real *line, const band *restrict b,
                         line_pitches pitch, const finish *restrict f, int channels, int summed,
                         int taps, bool of_floats) {
    const real *weight = b->weights;
    for (ptrdiff_t i = 0; i < b->columns; i += LANES) {
        const lane_offsets at = offsets_load(b->offsets + i);
        vreal sum[RESIZE_GROUP] = {v_zero(), v_zero(), v_zero(), v_zero()};
        for (ptrdiff_t k = 0; k < taps; k++, weight += LANES) {
            vreal tap[4];
            gather_run(REAL_DTYPE, (const char *)(line + k * pitch.pixel), at, 4, tap);
            UNROLL
            for (int c = 0; c < summed; c++)
                sum[c] = add_tap(sum[c], v_load(weight), tap[c], of_floats);
        }
        UNROLL
        for (int c = 0; c < summed; c++)
            if (c < channels)
                store_sum(results + i, pitch.first + c * pitch.channel, sum[c], f);
    }
}

/* A lane fetches a run of 2 or 4 neighbouring taps at once. */
INLINE void blend_planes(real *restrict results, const real *line, const band *restrict b,
                         line_pitches pitch, const finish *restrict f, int channels, int run,
                         bool of_floats) {
    const ptrdiff_t taps = run == 2 ? 2 : b->taps;
    for (ptrdiff_t i = 0; i < b->columns; i += LANES) {
        const lane_offsets at = offsets_load(b->offsets + i);
        const real *weights = b->weights + i * taps;
        for (ptrdiff_t c = 0; c < channels; c++) {
            vreal sum = v_zero();
            for (ptrdiff_t k = 0; k < taps; k += run) {
                vreal tap[4];
                gather_run(REAL_DTYPE, (const char *)(line + c * pitch.channel + k), at, run, tap);
                UNROLL
                for (int j = 0; j < run; j++)
                    sum = add_tap(sum, v_load(weights + (k + j) * LANES), tap[j], of_floats);
            }
            store_sum(results + i, c, sum, f);
        }
    }
}

INLINE void blend_columns(real *results, const real *line, const band *b, const asz_resize_plan *p,
                          const finish *f, int channels, bool of_floats) {
    const line_pitches pitch = pitches_of(p, channels), rgb = {0, 3, 1};
    const bool is_rgb = channels == 3 && pitch.first == 0 && pitch.pixel == 3;
    if (p->layout == LINE_PIXELS && is_rgb && b->taps == 2)
        blend_pixels(results, line, b, rgb, f, 3, 3, 2, of_floats);
    else if (p->layout == LINE_PIXELS && channels <= 3)
        blend_pixels(results, line, b, pitch, f, channels, 3, b->taps, of_floats);
    else if (p->layout == LINE_PIXELS)
        blend_pixels(results, line, b, pitch, f, 4, 4, b->taps, of_floats);
    else if (b->taps == 2)
        blend_planes(results, line, b, pitch, f, channels, 2, of_floats);
    else
        blend_planes(results, line, b, pitch, f, channels, 4, of_floats);
}

INLINE void blend_channels(real *restrict results, const real *taps, ptrdiff_t pitch,
                           const real *weights, int count, const finish *restrict f, int first,
                           int vectors, int lanes) {
    vreal sum[ACROSS_REALS / LANES];
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = v_zero();
    for (ptrdiff_t k = 0; k < count; k++) {
        if (weights[k * LANES] == 0)
            continue;
        UNROLL
        for (ptrdiff_t v = 0; v < vectors; v++)
            sum[v] = v_fma(v_set(weights[k * LANES]), v_load(taps + k * pitch + v * LANES), sum[v]);
    }
    UNROLL
    for (ptrdiff_t c = 0; c < (ptrdiff_t)vectors * LANES; c += LANES) {
        const vreal result =
            v_fma(sum[c / LANES], v_load(f->gain + first + c), v_load(f->bias + first + c));
        if (lanes == LANES)
            v_store(results + c, result);
        else
            v_store_n(results + c, result, lanes);
    }
}

/* Lanes go across the channels. Dense reals go straight to the output. */
static void blend_across(char *out, real *results, const real *line, const band *b,
                         const asz_resize_plan *p, const finish *f, int channels) {
    const ptrdiff_t pitch = pitches_of(p, channels).pixel;
    const bool is_direct = p->out.dtype == REAL_DTYPE && p->out.channel == REAL_SIZE;
    for (int column = 0; column < b->columns; column++) {
        char *pixel = out + column * p->out.axis[0];
        real *to = is_direct ? (real *)pixel : results;
        const real *weights = b->weights + first_weight(b, column),
                   *taps = line + b->offsets[column] / REAL_SIZE;
        if (channels == ACROSS_REALS)
            blend_channels(to, taps, pitch, weights, b->taps, f, 0, ACROSS_REALS / LANES, LANES);
        else
            for (int c = 0; c < channels; c += LANES)
                blend_channels(to + c, taps + c, pitch, weights, b->taps, f, c, 1,
                               is_direct ? (int)min64(channels - c, LANES) : LANES);
        if (!is_direct)
            store_row(p->out.dtype, pixel, p->out.channel, results, channels);
    }
}

void KERNEL(asz_resize_bands)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    VEC_ALIGNED real line[ROOM] = {0}, results[RESIZE_GROUP * BAND];
    finish f = {{0}, {0}};
    band b;
    b.taps = (int)padded_taps(&p->axis[0], p->layout);
    b.weights = line + ROOM - (ptrdiff_t)whole_vectors((int)p->band) * b.taps;
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end; index++, next_resize_item(p, &item)) {
        if (index == begin || item.band != b.index)
            weigh_band(&b, p, item.band);
        const real share = 1 / sum_line(line, p, &item, b.first_pixel, b.pixels);
        const int64_t first_channel = item.group * p->group;
        const int channels = channels_of(p, &item);
        for (int c = 0; c < channels; c++) {
            f.gain[c] =
                is_of_frame(p) ? share : share * channel_value(&p->scale, first_channel + c, 1);
            f.bias[c] = is_of_frame(p) ? 0 : channel_value(&p->bias, first_channel + c, 0);
        }
        char *out = pixel_of(&p->out, item.image, first_channel, b.first_column, item.y, item.z);
        if (!IS_SCALAR && p->layout == LINE_ACROSS) {
            blend_across(out, results, line, &b, p, &f, channels);
            continue;
        }
        if (REAL_IS_F64 || dtype_in(p->input.dtype, DTYPES_FLOAT))
            blend_columns(results, line, &b, p, &f, channels, true);
        else
            blend_columns(results, line, &b, p, &f, channels, false);
        if (!REAL_IS_F64 && is_of_frame(p))
            store_as_rgb(&p->out, out, results, BAND, b.columns, &p->frame->colours, &p->scale,
                         &p->bias);
        else
            store_channels(p->out.dtype, out, p->out.axis[0], p->out.channel, results, BAND,
                           channels, b.columns);
    }
}
