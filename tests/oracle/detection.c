#include "oracle/detection.h"

#include <math.h>

#include "kit/tensors.h"

/* One operation on floats, done in double and then rounded, is that operation in f32. */
static double rounded(bool f64, double x) { return f64 ? x : (double)(float)x; }

/* Until the end, a bound is the sum of the terms' magnitudes. */
static void add_term(oracle_answer *answer, long double term, long double magnitude) {
    answer->value += term;
    answer->bound += fabsl(magnitude);
}

/* Infinities may meet in any order, and huge terms may overflow on the way. */
static bool may_overflow(bool f64, long double magnitudes) {
    return !(magnitudes < (f64 ? 1e300L : 1e37L));
}

static void finish(oracle_answer *answers, const asz_tensor *t, bool f64, long double share) {
    for (int64_t i = 0; answers && i < oracle_count(t); i++) {
        oracle_answer *a = &answers[i];
        a->or_not_finite |= may_overflow(f64, a->bound);
        a->bound = oracle_bound(f64, share * a->bound);
    }
}

typedef struct {
    oracle_attention_answers answers;
    const asz_tensor *grad_out, *value, *locations, *weights;
    bool f64_positions;
} attention;

static void attend_point(const attention *a, const int64_t *index, asz_level level,
                         int64_t first_pixel) {
    const int64_t n = index[0], q = index[1], m = index[2], size[] = {level.width, level.height},
                  channels = a->value->shape[3], point = oracle_flat(a->weights, index);
    const long double weight = oracle_at(a->weights, index);
    double position[2];
    for (int axis = 0; axis < 2; axis++) {
        const double location = (double)ORACLE_AT(a->locations, n, q, m, index[3], axis);
        position[axis] = rounded(a->f64_positions,
                                 rounded(a->f64_positions, location * (double)size[axis]) - 0.5);
        if (!(position[axis] >= -1 && position[axis] < (double)size[axis]))
            return;
    }
    long double dots = 0; /* They are summed before the weight makes them smaller. */
    for (int tap = 0; tap < 4; tap++) {
        const int64_t x = (int64_t)floor(position[0]) + tap % 2,
                      y = (int64_t)floor(position[1]) + tap / 2;
        if (x < 0 || y < 0 || x >= level.width || y >= level.height)
            continue;
        const long double share[] = {1 - fabsl(position[0] - (long double)x),
                                     1 - fabsl(position[1] - (long double)y)},
                          slope[] = {(tap % 2 ? 1 : -1) * share[1] * level.width,
                                     (tap / 2 ? 1 : -1) * share[0] * level.height},
                          of_tap = weight * share[0] * share[1];
        for (int64_t c = 0; c < channels; c++) {
            const int64_t at[] = {n, first_pixel + y * level.width + x, m, c},
                          head[] = {n, q, m, c};
            const long double pixel = oracle_at(a->value, at);
            if (a->answers.out && of_tap != 0)
                add_term(&a->answers.out[point / a->weights->shape[3] * channels + c],
                         of_tap * pixel, weight * pixel);
            if (!a->grad_out)
                continue;
            const long double gradient = oracle_at(a->grad_out, head), dot = gradient * pixel;
            dots += fabsl(dot);
            if (a->answers.grad_value && of_tap != 0)
                add_term(&a->answers.grad_value[oracle_flat(a->value, at)], of_tap * gradient,
                         weight * gradient);
            if (a->answers.grad_weights)
                add_term(&a->answers.grad_weights[point], share[0] * share[1] * dot, dot);
            for (int axis = 0; axis < 2 && a->answers.grad_locations; axis++)
                add_term(&a->answers.grad_locations[2 * point + axis], weight * slope[axis] * dot,
                         weight * size[axis] * dot);
        }
    }
    for (int axis = 0; axis < 2 && a->answers.grad_locations; axis++)
        a->answers.grad_locations[2 * point + axis].or_not_finite =
            may_overflow(a->value->dtype == ASZ_F64, dots);
}

void oracle_attention(oracle_attention_answers answers, const asz_tensor *grad_out,
                      const asz_tensor *value, const asz_tensor *locations,
                      const asz_tensor *weights, const asz_level *levels, int level_count) {
    const bool f64 = value->dtype == ASZ_F64;
    attention a = {answers, grad_out, value, locations, weights, f64 || value->shape[1] > 1 << 23};
    for (const asz_level *level = levels; level < levels + level_count; level++)
        a.f64_positions |= level->width > 65536 || level->height > 65536;
    ORACLE_EACH(weights, e) {
        const asz_level *level = levels;
        int64_t first_pixel = 0;
        for (int64_t left = e.index[3]; left >= level->points; left -= level++->points)
            first_pixel += level->height * level->width;
        attend_point(&a, e.index, *level, first_pixel);
    }
    asz_tensor out = *weights;
    out.shape[3] = value->shape[3];
    finish(answers.out, &out, f64, 2e-6L);
    finish(answers.grad_value, value, f64, 1e-5L);
    finish(answers.grad_locations, locations, f64, 2e-6L);
    finish(answers.grad_weights, weights, f64, 2e-6L);
}

typedef struct {
    bool f64;
    double start, bin_size, samples;
    int64_t size;
} box_side;

static double position_of(const box_side *side, int64_t bin, int64_t sample) {
    const bool f64 = side->f64;
    return rounded(f64, rounded(f64, side->start + rounded(f64, (double)bin * side->bin_size)) +
                            rounded(f64, rounded(f64, ((double)sample + 0.5) * side->bin_size) /
                                             side->samples));
}

typedef struct {
    int64_t pixel;
    long double weight;
} tap;

/* With no `taps` it only counts them. */
typedef struct {
    tap *taps;
    int64_t count;
} tap_list;

static void add_tap(tap_list *list, int64_t pixel, long double weight) {
    if (weight != 0 && list->taps)
        list->taps[list->count] = (tap){pixel, weight};
    list->count += weight != 0;
}

/* The samples from `first` to `last`. Halves that miss the image are passed over.
 * NOLINTNEXTLINE(misc-no-recursion) */
static void list_samples(tap_list *list, const box_side *side, int64_t bin, int64_t first,
                         int64_t last) {
    const double a = position_of(side, bin, first), b = position_of(side, bin, last);
    if (fmax(a, b) < -1 || fmin(a, b) > (double)side->size)
        return;
    if (first < last) {
        list_samples(list, side, bin, first, first + (last - first) / 2);
        list_samples(list, side, bin, first + (last - first) / 2 + 1, last);
        return;
    }
    const long double clamped = fmin(fmax(a, 0), (double)(side->size - 1)), cell = floorl(clamped);
    add_tap(list, (int64_t)cell, (1 - (clamped - cell)) / side->samples);
    add_tap(list, (int64_t)cell + 1, (clamped - cell) / side->samples);
}

static tap_list *taps_of_bins(const box_side *side, int64_t bins) {
    tap_list *lists = kit_allocate(bins, sizeof *lists);
    for (int64_t bin = 0; bin < bins && side->samples >= 1 && side->size > 0; bin++) {
        list_samples(&lists[bin], side, bin, 0, (int64_t)side->samples - 1);
        lists[bin] = (tap_list){kit_allocate(lists[bin].count, sizeof(tap)), 0};
        list_samples(&lists[bin], side, bin, 0, (int64_t)side->samples - 1);
    }
    return lists;
}

static box_side side_of(const asz_tensor *bins, const asz_tensor *image, const asz_tensor *boxes,
                        int64_t box, int axis, const asz_roi_options *options) {
    const double scale = options->scale ? options->scale : 1, shift = options->unaligned ? 0 : 0.5;
    bool f64 =
        image->dtype == ASZ_F64 || options->samples > 65536 || scale < 0x1p-100 || scale > 0x1p100;
    for (int i = 0; i < 4; i++)
        f64 =
            f64 || (i < 2 ? image : bins)->shape[2 + i % 2] > 65536 ||
            fabs(rounded(false, (double)ORACLE_AT(boxes, box, i) * rounded(false, scale))) > 65536;
    double ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = rounded(
            f64, rounded(f64, (double)ORACLE_AT(boxes, box, axis + 2 * i) * rounded(f64, scale)) -
                     shift);
    const double length = rounded(f64, ends[1] - ends[0]),
                 bin_size = rounded(f64, (options->unaligned ? fmax(length, 1) : length) /
                                             (double)bins->shape[3 - axis]),
                 samples = options->samples ? options->samples : ceil(bin_size);
    return (box_side){f64, ends[0], bin_size, isfinite(length) && samples < 0x1p52 ? samples : 0,
                      image->shape[3 - axis]};
}

void oracle_roi_align(oracle_answer *answer, bool backward, const asz_tensor *bins,
                      const asz_tensor *image, const asz_tensor *boxes, const asz_tensor *images,
                      const asz_roi_options *options) {
    const tap_list *lists[2] = {0};
    int64_t listed = -1;
    ORACLE_EACH(bins, e) {
        const int64_t box = e.index[0];
        const long double which = images ? ORACLE_AT(images, box) : 0;
        if (which < 0 || which >= image->shape[0])
            continue;
        for (int axis = 0; axis < 2 && (listed != box || !lists[axis]); axis++) {
            const box_side side = side_of(bins, image, boxes, box, axis, options);
            lists[axis] = taps_of_bins(&side, bins->shape[3 - axis]);
        }
        listed = box;
        const tap_list columns = lists[0][e.index[3]], rows = lists[1][e.index[2]];
        const long double gradient = backward ? oracle_read(bins->dtype, e.address) : 0;
        for (int64_t j = 0; j < rows.count; j++) {
            for (int64_t i = 0; i < columns.count; i++) {
                const tap *x = &columns.taps[i], *y = &rows.taps[j];
                const int64_t at[] = {(int64_t)which, e.index[1], y->pixel, x->pixel};
                const long double term =
                    y->weight * x->weight * (backward ? gradient : oracle_at(image, at));
                add_term(&answer[backward ? oracle_flat(image, at) : e.flat], term, term);
            }
        }
    }
    finish(answer, backward ? image : bins, image->dtype == ASZ_F64, backward ? 1e-5L : 4e-6L);
}
