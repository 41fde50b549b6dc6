#include "oracle/sample.h"

#include <math.h>

#include "oracle/camera.h"

typedef struct {
    const asz_tensor *out, *input, *map;
    asz_sample_options options;
    int dims;
    bool f64; /* positions */
} problem;

static int64_t axis_size(const asz_tensor *image, int axis) {
    return image->shape[image->ndim - 1 - axis];
}

static problem problem_of(const asz_tensor *out, const asz_tensor *input, const asz_tensor *map,
                          const asz_sample_options *options) {
    problem p = {out,      input,           map,
                 *options, input->ndim - 2, input->dtype == ASZ_F64 || map->dtype == ASZ_F64};
    p.options.fill = options->padding == ASZ_PAD_TRANSPARENT ? 0 : options->fill;
    const bool own_index = options->coordinates == ASZ_COORDS_FLOW || map->ndim == 3;
    for (int a = 0; a < p.dims; a++)
        p.f64 = p.f64 || axis_size(input, a) > 65536 || (own_index && axis_size(out, a) > 65536);
    return p;
}

/* ---- Positions: every operation is rounded to their arithmetic. Doing an f32 operation in double
 * first changes nothing, since double has more than twice the bits. ---- */

static double rounded(const problem *p, double x) { return p->f64 ? x : (float)x; }

static double own_coordinate(const problem *p, int64_t index, int64_t size) {
    if (p->options.coordinates != ASZ_COORDS_NORMALIZED)
        return (double)index;
    return size == 1 ? 0
                     : rounded(p, (double)(2 * index + 1 - size) /
                                      (double)(p->options.align_corners ? size - 1 : size));
}

/* `at` is an index into out. */
static double transform_row(const problem *p, const int64_t *at, int row) {
    double sum = (double)ORACLE_AT(p->map, at[0], row, p->dims);
    for (int a = p->dims - 1; a >= 0; a--) {
        const double own = own_coordinate(p, at[p->dims + 1 - a], axis_size(p->out, a));
        sum = rounded(p, rounded(p, (double)ORACLE_AT(p->map, at[0], row, a) * own) + sum);
    }
    return sum;
}

static void grid_index(int64_t *index, int dims, const int64_t *at, int axis) {
    index[0] = at[0];
    for (int d = 1; d <= dims; d++)
        index[d] = at[d + 1];
    index[dims + 1] = axis;
}

static double coordinate(const problem *p, const int64_t *at, int axis) {
    if (p->map->ndim > 3) {
        int64_t index[5];
        grid_index(index, p->dims, at, axis);
        return (double)oracle_at(p->map, index);
    }
    if (p->map->shape[1] == p->dims)
        return transform_row(p, at, axis);
    const double w = transform_row(p, at, 2);
    return w == 0 ? NAN : rounded(p, transform_row(p, at, axis) / w);
}

static double pixels_per_unit(const problem *p, int axis) {
    const int64_t size = axis_size(p->input, axis);
    return p->options.coordinates != ASZ_COORDS_NORMALIZED
               ? 1
               : (double)(p->options.align_corners ? size - 1 : size) / 2;
}

static double position(const problem *p, const int64_t *at, int axis) {
    const double g = coordinate(p, at, axis);
    if (p->options.coordinates == ASZ_COORDS_PIXELS)
        return g;
    if (p->options.coordinates == ASZ_COORDS_FLOW)
        return rounded(p, g + (double)at[p->dims + 1 - axis]);
    const double scaled = rounded(p, rounded(p, g + 1) * pixels_per_unit(p, axis));
    return p->options.align_corners ? scaled : rounded(p, scaled - 0.5);
}

/* ---- Taps ---- */

enum { OUTSIDE = -1 };

/* picolibc 1.8's own are wrong for some positions past 2^21. */
static long double floor_of(long double x) { return rintl(x) - (rintl(x) > x); }
static long double ceil_of(long double x) { return -floor_of(-x); }

/* The pixels within reach of a position on one axis, those of weight 0 included. */
typedef struct {
    int count;
    int64_t index[5];
    long double weight[5], slope[5];
    bool moves; /* the sample has a slope along the axis */
    bool whole; /* the position is a pixel's centre, so weights of 0 are truly 0 */
} axis_taps;

typedef struct {
    bool nowhere, anywhere; /* anywhere: so far away that any pixel will do */
    axis_taps axis[3];
} point;

/* Mirrors and clamps x. *direction is how the result moves as x grows: 1, -1 or 0. */
static long double reflect(long double x, int64_t size, bool align_corners, int *direction) {
    const long double low = align_corners ? 0 : -0.5L, length = align_corners ? size - 1 : size;
    const long double turns = length == 0 ? 0 : floor_of((x - low) / length);
    const bool mirrored = fmodl(turns, 2) != 0;
    x = mirrored ? 2 * low + (turns + 1) * length - x : x - turns * length;
    const bool held = mirrored ? x <= 0 || x > size - 1 : x < 0 || x >= size - 1;
    *direction = held ? 0 : mirrored ? -1 : 1;
    return fminl(fmaxl(x, 0), size - 1);
}

static int64_t pad_tap(const asz_sample_options *options, long double tap, int64_t size) {
    int direction;
    if (tap >= 0 && tap < size)
        return (int64_t)tap;
    switch (options->padding) {
    case ASZ_PAD_CONSTANT:
    case ASZ_PAD_TRANSPARENT:
        return OUTSIDE;
    case ASZ_PAD_BORDER:
        return tap < 0 ? 0 : size - 1;
    case ASZ_PAD_REFLECTION:
        return (int64_t)reflect(tap, size, options->align_corners, &direction);
    default:
        return (int64_t)(tap - floor_of(tap / size) * size);
    }
}

/* Keys' kernel and its derivative at a signed distance. */
static long double keys(long double distance, long double *slope) {
    const long double a = -0.75L, d = fabsl(distance), sign = distance < 0 ? -1 : 1;
    *slope = sign *
             (d <= 1 ? 3 * (a + 2) * d * d - 2 * (a + 3) * d : 3 * a * d * d - 10 * a * d + 8 * a);
    return d <= 1 ? (a + 2) * d * d * d - (a + 3) * d * d + 1
                  : a * d * d * d - 5 * a * d * d + 8 * a * d - 4 * a;
}

static axis_taps taps_on_axis(const asz_sample_options *options, long double x, int64_t size) {
    const bool cubic = options->interpolation == ASZ_INTERP_CUBIC;
    int direction = 1;
    if (options->padding == ASZ_PAD_BORDER && !cubic) {
        direction = x > 0 && x < size - 1;
        x = fminl(fmaxl(x, 0), size - 1);
    } else if (options->padding == ASZ_PAD_REFLECTION && !cubic) {
        x = reflect(x, size, options->align_corners, &direction);
    } else if (options->padding != ASZ_PAD_REFLECTION && options->padding != ASZ_PAD_WRAP) {
        x = fminl(fmaxl(x, -8), size + 8); /* No nearer to the image, but finite. */
    }
    if (options->interpolation == ASZ_INTERP_NEAREST)
        return (axis_taps){1, {pad_tap(options, rintl(x), size)}, {1}, {0}, false, true};

    axis_taps taps = {.moves = direction != 0, .whole = x == floor_of(x)};
    const int radius = cubic ? 2 : 1;
    for (const long double first = ceil_of(x) - radius; first + taps.count <= floor_of(x) + radius;
         taps.count++) {
        const int k = taps.count;
        const long double distance = x - (first + k);
        taps.index[k] = pad_tap(options, first + k, size);
        if (cubic) {
            taps.weight[k] = keys(distance, &taps.slope[k]);
        } else {
            /* The slope is that of the cell which the position is about to move through. */
            const long double cell = direction > 0 ? floor_of(x) : ceil_of(x) - 1;
            taps.weight[k] = 1 - fabsl(distance);
            taps.slope[k] = first + k == cell ? -direction : first + k == cell + 1 ? direction : 0;
        }
    }
    return taps;
}

static point locate(const problem *p, const int64_t *at) {
    const bool periodic =
        p->options.padding == ASZ_PAD_REFLECTION || p->options.padding == ASZ_PAD_WRAP;
    point found = {.axis[2] = {1, {0}, {1}, {0}, false, true}};
    for (int a = 0; a < p->dims; a++) {
        const double x = position(p, at, a);
        const int64_t size = axis_size(p->input, a);
        if (isnan(x) || (isinf(x) && periodic))
            found.nowhere = true;
        else if (periodic && (x < -0x1p23 || x > (double)size + 0x1p23))
            found.anywhere = true;
        else
            found.axis[a] = taps_on_axis(&p->options, x, size);
    }
    return found;
}

typedef struct {
    bool outside, weightless;
    int64_t index[5];
    long double value, weight, slope[3];
} tap;

static int tap_count(const point *at) {
    return at->axis[0].count * at->axis[1].count * at->axis[2].count;
}

static tap tap_of(const problem *p, const point *at, int number, int64_t entry, int64_t channel) {
    tap t = {.index = {entry, channel}, .weight = 1, .slope = {1, 1, 1}};
    for (int a = 0; a < p->dims; a++) {
        const axis_taps *taps = &at->axis[a];
        const int k = number % taps->count;
        number /= taps->count;
        t.outside = t.outside || taps->index[k] == OUTSIDE;
        t.index[p->dims + 1 - a] = taps->index[k];
        t.weight *= taps->weight[k];
        t.weightless = t.weightless || (taps->whole && taps->weight[k] == 0);
        for (int by = 0; by < p->dims; by++)
            t.slope[by] *= by == a ? taps->slope[k] : taps->weight[k];
    }
    t.value = t.outside ? p->options.fill : oracle_at(p->input, t.index);
    return t;
}

/* ---- The calls ---- */

static long double tolerance(const problem *p) {
    return p->options.interpolation == ASZ_INTERP_CUBIC ? 1e-5L : 1e-6L;
}

static bool holds_labels(const asz_tensor *t) {
    return t->dtype == ASZ_I32 || t->dtype == ASZ_I64 || t->dtype == ASZ_BOOL;
}

static oracle_answer sample_of(const problem *p, const point *at, int64_t entry, int64_t channel) {
    const bool f64 = p->input->dtype == ASZ_F64;
    if (at->nowhere)
        return (oracle_answer){
            f64 || holds_labels(p->input) ? p->options.fill : (float)p->options.fill, 0};
    if (at->anywhere)
        return (oracle_answer){0, 1e30L};
    if (holds_labels(p->input))
        return (oracle_answer){tap_of(p, at, 0, entry, channel).value, 0};
    /* `holes` is the sum of the taps that are not finite. A faint one's weight may round to 0. */
    long double sum = 0, largest = 0, holes = 0;
    bool whole = true, faint_hole = false;
    for (int number = 0; number < tap_count(at); number++) {
        const tap t = tap_of(p, at, number, entry, channel);
        whole = whole && (t.weightless || (t.weight == 1 && !t.outside));
        if (isfinite(t.value)) {
            sum += t.weight * t.value;
            largest = fmaxl(largest, fabsl(t.value));
        } else if (fabsl(t.weight) <= 1e-4L) {
            faint_hole = faint_hole || !t.weightless;
        } else if (isnan(t.value)) {
            return (oracle_answer){NAN, 0};
        } else {
            holes += t.weight * t.value;
        }
    }
    /* Infinities of both signs may be one pixel, or one `fill`, whose weights are added first. */
    if (holes != 0)
        return (oracle_answer){holes, 0, faint_hole || isnan(holes)};
    return (oracle_answer){sum, whole ? 0 : oracle_bound(f64, tolerance(p) * largest), faint_hole};
}

static long double weight_inside(const problem *p, const point *at) {
    long double inside = 0;
    for (int number = 0; number < tap_count(at) && !at->nowhere; number++) {
        const tap t = tap_of(p, at, number, 0, 0);
        inside += t.outside ? 0 : t.weight;
    }
    return inside;
}

/* `scaled` has all of the bias, and 0 for the taps outside. */
static oracle_answer laid_over(const problem *p, const point *at, oracle_answer scaled,
                               long double bias, long double old) {
    const long double outside = 1 - weight_inside(p, at);
    bool some_inside = false, some_outside = false;
    for (int number = 0; number < tap_count(at) && !at->nowhere; number++) {
        const tap t = tap_of(p, at, number, 0, 0);
        some_inside = some_inside || (!t.outside && !t.weightless);
        some_outside = some_outside || (t.outside && !t.weightless);
    }
    if (!some_inside || !some_outside)
        return some_inside ? scaled : (oracle_answer){old, 0};
    /* A faint weight may round to 0, and then leaves out an old value that is not finite. */
    if (!isfinite(old) && fabsl(outside) <= 1e-4L)
        return (oracle_answer){scaled.value, scaled.bound + 1e-4L * fabsl(bias), true};
    const long double value = scaled.value + outside * (old - bias),
                      rounding = oracle_bound(p->input->dtype == ASZ_F64,
                                              tolerance(p) * (fabsl(old) + fabsl(bias)));
    return (oracle_answer){value, isfinite(value) ? scaled.bound + rounding : 0,
                           scaled.or_not_finite};
}

/* One channel of an image-shaped tensor: its indices stand for the points. */
static asz_tensor points_of(const asz_tensor *image) {
    asz_tensor points = *image;
    points.shape[1] = image->shape[1] > 0;
    return points;
}

void oracle_sample(oracle_answer *answer, const asz_tensor *out, const asz_tensor *input,
                   const asz_tensor *map, const asz_sample_options *options, bool of_frame) {
    const problem p = problem_of(out, input, map, options);
    const bool transparent = options->padding == ASZ_PAD_TRANSPARENT;
    const asz_tensor points = points_of(out);
    ORACLE_EACH(&points, e) {
        const point at = locate(&p, e.index);
        for (int64_t c = 0; c < out->shape[1]; c++) {
            oracle_answer sample = sample_of(&p, &at, e.index[0], c);
            if (of_frame)
                sample =
                    oracle_clamp_colour(sample, transparent ? 255 * weight_inside(&p, &at) : 255);
            const long double bias = options->bias ? ORACLE_AT(options->bias, c) : 0;
            if (options->scale || options->bias) {
                const long double scale = options->scale ? ORACLE_AT(options->scale, c) : 1;
                const long double rounding = oracle_bound(
                    input->dtype == ASZ_F64, 2e-7L * (fabsl(sample.value * scale) + fabsl(bias)));
                sample = (oracle_answer){
                    sample.value * scale + bias,
                    isfinite(sample.value) ? sample.bound * fabsl(scale) + rounding : 0,
                    sample.or_not_finite};
            }
            const int64_t index[5] = {e.index[0], c, e.index[2], e.index[3], e.index[4]};
            if (transparent)
                sample = laid_over(&p, &at, sample, bias, oracle_at(out, index));
            answer[oracle_flat(out, index)] = sample;
        }
    }
}

/* A plain loop errs by a tolerance of each term, and by half an ulp of each partial sum. */
static void add_term(oracle_answer *total, bool f64, long double term, long double term_error) {
    total->value += term;
    total->bound += oracle_bound(f64, term_error + 6e-8L * fabsl(total->value));
}

void oracle_sample_backward(oracle_answer *grad_input, oracle_answer *grad_grid,
                            const asz_tensor *grad_out, const asz_tensor *input,
                            const asz_tensor *grid, const asz_sample_options *options) {
    const problem p = problem_of(grad_out, input, grid, options);
    const bool f64 = input->dtype == ASZ_F64;
    const asz_tensor points = points_of(grad_out);
    ORACLE_EACH(&points, e) {
        const point at = locate(&p, e.index);
        for (int64_t c = 0; c < input->shape[1] && !at.nowhere; c++) {
            const long double scale = options->scale ? ORACLE_AT(options->scale, c) : 1;
            const long double gradient =
                scale * ORACLE_AT(grad_out, e.index[0], c, e.index[2], e.index[3], e.index[4]);
            for (int number = 0; number < tap_count(&at); number++) {
                const tap t = tap_of(&p, &at, number, e.index[0], c);
                if (grad_input && !t.outside && !t.weightless)
                    add_term(&grad_input[oracle_flat(input, t.index)], f64, gradient * t.weight,
                             tolerance(&p) * fabsl(gradient));
                for (int a = 0; grad_grid && a < p.dims; a++) {
                    int64_t index[5];
                    grid_index(index, p.dims, e.index, a);
                    const long double factor = gradient * t.value * pixels_per_unit(&p, a);
                    if (at.axis[a].moves)
                        add_term(&grad_grid[oracle_flat(grid, index)], f64, factor * t.slope[a],
                                 1e-6L * fabsl(factor));
                }
            }
        }
    }
}

/* Column `column` of the (x, y[, z], 1) of a grid element. */
static long double base_coordinate(const asz_tensor *grid, const int64_t *index, int column,
                                   bool align_corners) {
    const int dims = grid->ndim - 2;
    if (column == dims)
        return 1;
    const long double i = index[dims - column], size = grid->shape[dims - column];
    return size == 1 ? 0 : align_corners ? 2 * i / (size - 1) - 1 : (2 * i + 1) / size - 1;
}

void oracle_affine_grid(oracle_answer *answer, const asz_tensor *grid, const asz_tensor *theta,
                        bool align_corners) {
    const int dims = grid->ndim - 2;
    ORACLE_EACH(grid, e) {
        long double sum = 0, size = 0;
        for (int column = 0; column <= dims; column++) {
            const long double term = ORACLE_AT(theta, e.index[0], e.index[dims + 1], column) *
                                     base_coordinate(grid, e.index, column, align_corners);
            sum += term;
            size += fabsl(term);
        }
        answer[e.flat] = (oracle_answer){
            sum, oracle_bound(grid->dtype == ASZ_F64 || theta->dtype == ASZ_F64, 3e-7L * size)};
    }
}

void oracle_affine_grid_backward(oracle_answer *grad_theta, const asz_tensor *grad_grid,
                                 bool align_corners) {
    const int dims = grad_grid->ndim - 2;
    ORACLE_EACH(grad_grid, e) {
        for (int column = 0; column <= dims; column++) {
            const long double term = oracle_read(grad_grid->dtype, e.address) *
                                     base_coordinate(grad_grid, e.index, column, align_corners);
            oracle_answer *total =
                &grad_theta[(e.index[0] * dims + e.index[dims + 1]) * (dims + 1) + column];
            total->value += term;
            total->bound += oracle_bound(grad_grid->dtype == ASZ_F64, 1e-6L * fabsl(term));
        }
    }
}
