/* Sums along a row, for few taps. A vector is a few whole pixels of the output, as they lie in
 * memory. All their taps are in a window of one, two or four vectors of the row, from which
 * permutations hand them out; or else each half of the vector loads its own. */
#ifndef ASZ_SIMD_RESIZE_WINDOW_BAND_H
#define ASZ_SIMD_RESIZE_WINDOW_BAND_H

#include "resize/line.h"
#include "vec/halves.h"

#if ISA_HAS(FEATURE_PERMUTE)
enum {
    WEIGHTS = RESIZE_WEIGHT_BYTES(true) / (int)sizeof(real),
    RESULTS = WINDOW_RESULT_BYTES / (int)sizeof(real),
    UNROLLED_TAPS = 4
};

typedef struct {
    real *weights;           /* by vector, tap and lane */
    uint8_t places[WEIGHTS]; /* likewise, in the vector's window */
    int16_t window[RESULTS / LANES];
    int64_t index, first_column, first_pixel;
    int columns, pixels, pixel_pitch;
    int results, used_lanes; /* in all, and of each vector */
    int whole_results; /* A vector that starts among these may load and store all its lanes. */
} band;

INLINE ptrdiff_t entries_of(const asz_resize_plan *p, int64_t columns) {
    return (ptrdiff_t)(ceil_div(columns, p->window.columns) * p->axis[0].taps * LANES);
}

/* The caller has given `weights` room for the entries of a whole band. */
void KERNEL(asz_weigh_windows)(band *b, const asz_resize_plan *p, int64_t index);
#define weigh_band KERNEL(asz_weigh_windows)

/* What is summed along: one row as it is, or the weighted sum of several. Each pointer is at the
 * band's first pixel. */
typedef struct {
    vreal weight[FEW_ROWS], gain, bias;
    const real *row[FEW_ROWS];
    int rows;
    bool is_scaled;
} blending;

INLINE vreal add_row(vreal sum, const blending *how, int j, vreal row) {
    return how->rows == 1 ? row
           : j == 0       ? v_mul(how->weight[0], row)
                          : v_fma(how->weight[j], row, sum);
}

INLINE vreal load_rows(const blending *how, ptrdiff_t at) {
    vreal sum = v_zero();
    UNROLL
    for (int j = 0; j < how->rows; j++)
        sum = add_row(sum, how, j, v_load(how->row[j] + at));
    return sum;
}

#if HAS_HALVES
/* A load takes so many lanes of a pixel. */
INLINE vreal add_pixels(vreal sum, const band *b, const blending *how, ptrdiff_t v, ptrdiff_t at,
                        int lanes) {
    const ptrdiff_t low = b->places[at], high = b->places[at + HALF_LANES];
    vreal tap = v_zero();
    UNROLL
    for (int j = 0; j < how->rows; j++) {
        const real *const window = how->row[j] + b->window[v];
        tap = add_row(tap, how, j, v_load_halves(window + low, window + high, lanes));
    }
    return v_fma(v_load(b->weights + at), tap, sum);
}

INLINE vreal sum_halves(const band *b, const blending *how, ptrdiff_t v, int taps, bool is_whole) {
    const int channels = b->used_lanes / 2, lanes = is_whole ? HALF_LANES : channels;
    vreal sum = v_zero();
    UNROLL
    for (ptrdiff_t k = 0; k < MOST_TAPS_BY_HALVES; k++)
        if (k < taps)
            sum = add_pixels(sum, b, how, v, (v * taps + k) * LANES, lanes);
    return v_pack_halves(sum, channels);
}
#endif

INLINE vreal add_tap(vreal sum, const band *b, ptrdiff_t at, const vreal window[4], int vectors) {
    vreal tap = v_pick(window[0], window[vectors > 1], b->places + at);
#if HAS_WIDE_PERMUTE
    if (vectors == 4)
        tap = v_select(v_lt(v_from_int(vi_load_8(b->places + at)), v_set(2 * LANES)), tap,
                       v_pick(window[2], window[3], b->places + at));
#endif
    return v_fma(v_load(b->weights + at), tap, sum);
}

INLINE vreal sum_window(const band *b, const blending *how, ptrdiff_t v, int taps, int vectors) {
    vreal window[4], sum = v_zero();
    UNROLL
    for (ptrdiff_t i = 0; i < 4; i++)
        window[i] = i < vectors ? load_rows(how, b->window[v] + i * LANES) : v_zero();
    UNROLL
    for (ptrdiff_t k = 0; k < UNROLLED_TAPS; k++)
        if (k < taps)
            sum = add_tap(sum, b, (v * taps + k) * LANES, window, vectors);
    for (ptrdiff_t k = UNROLLED_TAPS; k < taps; k++)
        sum = add_tap(sum, b, (v * taps + k) * LANES, window, vectors);
    return sum;
}

/* The first taps' places serve for all, since the window moves on a pixel with each. */
INLINE vreal sum_sliding(const band *b, const blending *how, ptrdiff_t v, int taps) {
    const uint8_t *const places = b->places + v * taps * LANES;
    vreal sum = v_zero();
    UNROLL
    for (ptrdiff_t k = 0; k < MOST_SLIDING_TAPS; k++) {
        if (k >= taps)
            break;
        const vreal window = load_rows(how, b->window[v] + k * b->pixel_pitch),
                    weight = v_load(b->weights + (v * taps + k) * LANES);
        sum = v_fma(weight, v_keep(v_lt(v_zero(), v_abs(weight)), v_pick(window, window, places)),
                    sum);
    }
    return sum;
}

INLINE vreal blend_vector(const band *b, const blending *how, ptrdiff_t v, int taps, int vectors,
                          bool is_whole) {
    (void)is_whole;
    const vreal sum =
#if HAS_HALVES
        vectors == BY_HALVES ? sum_halves(b, how, v, taps, is_whole) :
#endif
        vectors == SLIDING ? sum_sliding(b, how, v, taps)
                           : sum_window(b, how, v, taps, vectors);
    return how->is_scaled ? v_fma(sum, how->gain, how->bias) : sum;
}

/* Each vector overwrites the spare lanes of the one before. */
INLINE void blend_vectors(real *restrict results, const band *restrict b, const blending *how,
                          int taps, int vectors) {
    const ptrdiff_t count = b->results, whole = b->whole_results, used = b->used_lanes;
    ptrdiff_t v = 0, i = 0;
    for (; i < whole; v++, i += used)
        v_store(results + i, blend_vector(b, how, v, taps, vectors, true));
    for (; i < count; v++, i += used)
        v_store_n(results + i, blend_vector(b, how, v, taps, vectors, false),
                  (int)min64(count - i, LANES));
}

INLINE void blend_taps(real *results, const band *b, const blending *how, int taps, int vectors) {
    if (taps == 2 && how->rows <= 2)
        blend_vectors(results, b, how, 2, vectors);
    else if (taps == 4 && how->rows != 2 && vectors < 4)
        blend_vectors(results, b, how, 4, vectors);
    else
        blend_vectors(results, b, how, taps, vectors);
}

INLINE void blend_band(real *results, const band *b, const blending *how,
                       const asz_resize_plan *p) {
    const int taps = (int)p->axis[0].taps;
    if (HAS_HALVES && p->window.vectors == BY_HALVES)
        blend_taps(results, b, how, taps, BY_HALVES);
    else if (!ISA_HAS(FEATURE_WIDE_PERMUTE) && p->window.vectors == SLIDING)
        blend_taps(results, b, how, taps, SLIDING);
    else if (HAS_WIDE_PERMUTE && p->window.vectors == 4)
        blend_taps(results, b, how, taps, 4);
    else if (p->window.vectors == 2)
        blend_taps(results, b, how, taps, 2);
    else
        blend_taps(results, b, how, taps, 1);
}
#endif

#endif
