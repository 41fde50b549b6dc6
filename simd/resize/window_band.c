#include "resize/window_band.h"

#include "resize/columns.h"

#if ISA_HAS(FEATURE_PERMUTE)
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

/* Starts a column so many pixels early, with taps of weight 0. */
INLINE void delay_weights(real *weights, ptrdiff_t taps, ptrdiff_t early) {
    for (ptrdiff_t k = taps - 1; k >= 0 && early > 0; k--)
        weights[k * LANES] = k >= early ? weights[(k - early) * LANES] : 0;
}

/* Loads are quicker from a whole vector, so a window starts there if it still reaches `end`. */
INLINE int quickest_start(int start, int reals, int end) {
    const int aligned = start / LANES * LANES;
    return end <= aligned + reals ? aligned : start;
}

INLINE void move_window(band *b, ptrdiff_t v, ptrdiff_t taps, int start) {
    const int shift = b->window[v] - start;
    b->window[v] = (int16_t)start;
    for (ptrdiff_t i = v * taps * LANES; i < (v + 1) * taps * LANES; i++)
        b->places[i] = (uint8_t)(b->places[i] + shift);
}

void weigh_band(band *b, const asz_resize_plan *p, int64_t index) {
    const asz_resize_axis *x = &p->axis[0];
    const int channels = channels_together(p, p->layout);
    const line_pitches pitch = pitches_of(p, channels);
    const ptrdiff_t taps = (ptrdiff_t)x->taps;
    b->index = index;
    b->first_column = index * p->band;
    b->columns = (int)min64(p->band, x->outputs - b->first_column);
    b->results = b->columns * channels;
    b->pixel_pitch = pitch.pixel;
    b->used_lanes = p->window.columns * channels;
    b->whole_results = b->results - LANES + 1;
    const bool by_halves = p->window.vectors == BY_HALVES, slides = p->window.vectors == SLIDING,
               may_overread = by_halves && p->window.is_on_input && channels < LANES / 2;
    const int column_lanes = by_halves ? LANES / 2 : channels;
    const size_t entries = (size_t)entries_of(p, b->columns);
    memset(b->weights, 0, entries * sizeof(real));
    memset(b->places, 0, entries);
    asz_mixed position = position_of(x, b->first_column);
    b->first_pixel = footprint_at(x, position).first;
    const int reals = slides ? LANES + (int)(taps - 1) * pitch.pixel : p->window.vectors * LANES;
    const int64_t latest = p->window.is_on_input
                               ? (x->inputs - 1 - b->first_pixel) * pitch.pixel + channels - reals
                               : INT16_MAX;
    for (ptrdiff_t v = 0, column = 0; column < b->columns; v++) {
        real *weights = b->weights + v * taps * LANES;
        uint8_t *places = b->places + v * taps * LANES;
        for (int i = 0; i < p->window.columns && column < b->columns; i++, column++) {
            const footprint f = footprint_at(x, position);
            position = mixed_add(position, x->step, x->denominator);
            b->pixels = (int)(f.first + f.count - b->first_pixel);
            const int early = slides && p->window.is_on_input
                                  ? (int)max64(f.first + taps - x->inputs, 0)
                                  : 0,
                      first = (int)(f.first - early - b->first_pixel) * pitch.pixel;
            if (i == 0)
                b->window[v] = (int16_t)first;
            int pixels[2 * LANES] = {0};
            weigh_column(weights, x, &f);
            if (slides)
                delay_weights(weights, taps, early);
            else
                share_weights(weights, pixels, taps);
            for (ptrdiff_t k = 0; k < taps; k++) {
                const int place = first - b->window[v] + pixels[k] * pitch.pixel + pitch.first;
                for (int c = 0; c < channels; c++) {
                    places[k * LANES + c] = (uint8_t)(place + c * pitch.channel);
                    weights[k * LANES + c] = weights[k * LANES];
                }
            }
            weights += column_lanes, places += column_lanes;
        }
        if (may_overread && b->first_pixel + b->pixels == x->inputs)
            b->whole_results = (int)min64(b->whole_results, v * b->used_lanes);
        const int start =
            slides ? b->window[v] : quickest_start(b->window[v], reals, b->pixels * pitch.pixel);
        if (!by_halves)
            move_window(b, v, taps, (int)min64(start, latest));
    }
}
#endif
