/* The second pass for few taps. A vector is a few whole pixels of the output, as they lie in
 * memory. All their taps are in a window of two or four vectors of the line, from which
 * permutations hand them out.
 */
#include "camera/planes.h"
#include "copy/rows.h"
#include "resize/columns.h"
#include "resize/line.h"
#include "vec/per_channel.h"

#if ISA_HAS(FEATURE_PERMUTE)
enum {
    WEIGHTS = RESIZE_WEIGHT_BYTES(true) / (int)sizeof(real),
    /* The line, what a window may read past it, and at the end the weights. */
    ROOM = RESIZE_LINE_REALS + 3 * LANES + WEIGHTS,
    RESULTS = WINDOW_RESULT_BYTES / (int)sizeof(real),
    UNROLLED_TAPS = 4
};

typedef struct {
    real *weights;           /* by vector, tap and lane */
    uint8_t places[WEIGHTS]; /* likewise, in the vector's window */
    int16_t window[RESULTS / LANES];
    int64_t index, first_column, first_pixel;
    int columns, pixels;
} band;

/* The channels that share a vector. */
static int channels_together(const asz_resize_plan *p) {
    return p->layout == LINE_PIXELS ? (int)p->channels : 1;
}

static ptrdiff_t entries_of(const asz_resize_plan *p, int64_t columns) {
    return (ptrdiff_t)(ceil_div(columns, p->window.columns) * p->axis[0].taps * LANES);
}

/* A tap of weight 0 must add nothing, even if it is NaN. So it takes the place of the heaviest tap,
 * and half its weight. `pixels` gets each tap's, counted from the footprint's first. */
INLINE void share_weights(real *weights, int *pixels, ptrdiff_t taps) {
    ptrdiff_t heaviest = 0;
    for (ptrdiff_t k = 1; k < taps; k++)
        heaviest = weights[k * LANES] > weights[heaviest * LANES] ? k : heaviest;
    for (ptrdiff_t k = 0; k < taps; k++) {
        pixels[k] = (int)(weights[k * LANES] == 0 ? heaviest : k);
        if (pixels[k] != k)
            weights[k * LANES] = weights[heaviest * LANES] /= 2;
    }
}

/* Loads are quicker from a whole vector, so a window moves back there if it still reaches `end`. */
INLINE void align_window(band *b, ptrdiff_t v, ptrdiff_t taps, int end) {
    const int shift = b->window[v] % LANES;
    if (end > b->window[v] - shift + 2 * LANES)
        return;
    b->window[v] = (int16_t)(b->window[v] - shift);
    for (ptrdiff_t i = v * taps * LANES; i < (v + 1) * taps * LANES; i++)
        b->places[i] = (uint8_t)(b->places[i] + shift);
}

static void weigh_band(band *b, const asz_resize_plan *p, int64_t index) {
    const asz_resize_axis *x = &p->axis[0];
    const int channels = channels_together(p);
    const line_pitches pitch = pitches_of(p, channels);
    const ptrdiff_t taps = (ptrdiff_t)x->taps;
    b->index = index;
    b->first_column = index * p->band;
    b->columns = (int)min64(p->band, x->outputs - b->first_column);
    const size_t entries = (size_t)entries_of(p, b->columns);
    memset(b->weights, 0, entries * sizeof(real));
    memset(b->places, 0, entries);
    asz_mixed position = position_of(x, b->first_column);
    b->first_pixel = footprint_at(x, position).first;
    for (ptrdiff_t v = 0, column = 0; column < b->columns; v++) {
        real *weights = b->weights + v * taps * LANES;
        uint8_t *places = b->places + v * taps * LANES;
        for (int i = 0; i < p->window.columns && column < b->columns; i++, column++) {
            const footprint f = footprint_at(x, position);
            position = mixed_add(position, x->step, x->denominator);
            b->pixels = (int)(f.first + f.count - b->first_pixel);
            const int first = (int)(f.first - b->first_pixel) * pitch.pixel;
            if (i == 0)
                b->window[v] = (int16_t)first;
            int pixels[2 * LANES];
            weigh_column(weights, x, &f);
            share_weights(weights, pixels, taps);
            for (ptrdiff_t k = 0; k < taps; k++) {
                const int place = first - b->window[v] + pixels[k] * pitch.pixel + pitch.first;
                for (int c = 0; c < channels; c++) {
                    places[k * LANES + c] = (uint8_t)(place + c * pitch.channel);
                    weights[k * LANES + c] = weights[k * LANES];
                }
            }
            weights += channels, places += channels;
        }
        align_window(b, v, taps, b->pixels * pitch.pixel);
    }
}

/* A line's way to its results. Of each vector, the first `used` lanes count. */
typedef struct {
    vreal gain, bias;
    int used, count;
} blending;

INLINE vreal add_tap(vreal sum, const band *b, ptrdiff_t at, const vreal window[4],
                     bool is_double) {
    vreal tap = v_pick(window[0], window[1], b->places + at);
#if HAS_WIDE_PERMUTE
    if (is_double)
        tap = v_select(v_lt(v_from_int(vi_load_8(b->places + at)), v_set(2 * LANES)), tap,
                       v_pick(window[2], window[3], b->places + at));
#endif
    (void)is_double;
    return v_fma(v_load(b->weights + at), tap, sum);
}

INLINE vreal blend_vector(const real *line, const band *b, const blending *how, ptrdiff_t v,
                          int taps, bool is_double) {
    vreal window[4], sum = v_zero();
    UNROLL
    for (ptrdiff_t i = 0; i < 4; i++)
        window[i] = i < 2 || is_double ? v_load(line + b->window[v] + i * LANES) : v_zero();
    UNROLL
    for (ptrdiff_t k = 0; k < UNROLLED_TAPS; k++)
        if (k < taps)
            sum = add_tap(sum, b, (v * taps + k) * LANES, window, is_double);
    for (ptrdiff_t k = UNROLLED_TAPS; k < taps; k++)
        sum = add_tap(sum, b, (v * taps + k) * LANES, window, is_double);
    return v_fma(sum, how->gain, how->bias);
}

/* Each vector overwrites the spare lanes of the one before. */
INLINE void blend_vectors(real *restrict results, const real *line, const band *restrict b,
                          blending how, int taps, bool is_double) {
    ptrdiff_t v = 0, i = 0;
    for (; i + LANES <= how.count; v++, i += how.used)
        v_store(results + i, blend_vector(line, b, &how, v, taps, is_double));
    for (; i < how.count; v++, i += how.used)
        v_store_n(results + i, blend_vector(line, b, &how, v, taps, is_double), how.count - (int)i);
}

INLINE void blend_line(real *results, const real *line, const band *b, blending how,
                       const asz_resize_plan *p) {
    const int taps = (int)p->axis[0].taps;
    const bool is_double = HAS_WIDE_PERMUTE && p->window.is_double;
    if (is_double && taps == 2)
        blend_vectors(results, line, b, how, 2, true);
    else if (is_double)
        blend_vectors(results, line, b, how, taps, true);
    else if (taps == 2)
        blend_vectors(results, line, b, how, 2, false);
    else if (taps == 4)
        blend_vectors(results, line, b, how, 4, false);
    else
        blend_vectors(results, line, b, how, taps, false);
}

/* So many channels from the first, over and over. */
INLINE vreal channel_values(const asz_field *field, int64_t first, int channels, real otherwise) {
    if (!field->data || channels == 1)
        return v_set(channel_value(field, first, otherwise));
    real lanes[LANES];
    for (int i = 0; i < LANES; i++)
        lanes[i] = i < channels ? channel_value(field, first + i, otherwise) : lanes[i - channels];
    return v_load(lanes);
}

void KERNEL(asz_resize_windows)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    const int together = channels_together(p);
    const line_pitches pitch = pitches_of(p, together);
    const ptrdiff_t stride = together > 1 ? p->out.channel : p->out.axis[0];
    const bool is_direct = p->out.dtype == REAL_DTYPE && stride == REAL_SIZE;
    VEC_ALIGNED real line[ROOM] = {0}, results[RESULTS] = {0};
    band b;
    b.weights = line + ROOM - entries_of(p, p->band);
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end; index++, next_resize_item(p, &item)) {
        if (index == begin || item.band != b.index)
            weigh_band(&b, p, item.band);
        const vreal share = v_set(1 / sum_line(line, p, &item, b.first_pixel, b.pixels));
        blending how = {share, v_zero(), p->window.columns * together, b.columns * together};
        const int64_t first_channel = item.group * p->group;
        char *out = pixel_of(&p->out, item.image, first_channel, b.first_column, item.y, item.z);
        for (ptrdiff_t c = 0; c < channels_of(p, &item); c += together) {
            char *const plane = out + c * p->out.channel;
            real *to = results + (is_of_frame(p) ? c * WINDOW_FRAME_COLUMNS : 0);
            if (!is_of_frame(p)) {
                how.gain = v_mul(share, channel_values(&p->scale, first_channel + c, together, 1));
                how.bias = channel_values(&p->bias, first_channel + c, together, 0);
                to = is_direct ? (real *)plane : to;
            }
            blend_line(to, line + c * pitch.channel, &b, how, p);
            if (!is_of_frame(p) && !is_direct)
                store_row(p->out.dtype, plane, stride, results, how.count);
        }
        if (is_of_frame(p))
            store_as_rgb(&p->out, out, results, WINDOW_FRAME_COLUMNS, b.columns, &p->frame->colours,
                         &p->scale, &p->bias);
    }
}
#endif
