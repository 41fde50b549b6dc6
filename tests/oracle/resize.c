#include "oracle/resize.h"

#include <float.h>
#include <math.h>

#include "oracle/camera.h"

asz_box oracle_letterbox(int64_t height, int64_t width, int64_t out_height, int64_t out_width) {
    const bool by_width = out_width * height <= out_height * width;
    const int64_t above = by_width ? out_width : out_height, below = by_width ? width : height;
    int64_t rows = (2 * height * above + below) / (2 * below),
            columns = (2 * width * above + below) / (2 * below);
    rows = rows ? rows : 1, columns = columns ? columns : 1;
    return (asz_box){(out_height - rows) / 2, (out_width - columns) / 2, rows, columns};
}

/* Output i of D, from S inputs. Its taps are among first to last, which may lie outside. */
typedef struct {
    const asz_resize_options *options;
    int64_t i, S, D, above, below, first, last; /* the position is above / below */
} axis;

static axis axis_of(const asz_resize_options *options, int64_t i, int64_t S, int64_t D) {
    axis a = {options, i, S, D, (2 * i + 1) * S - D, 2 * D};
    if (options->alignment == ASZ_ALIGN_CORNERS)
        a.above = i * (S - 1), a.below = D > 1 ? D - 1 : 1;
    if (options->alignment == ASZ_ALIGN_ORIGIN)
        a.above = i * S, a.below = D;
    const bool widens = options->antialias || options->filter == ASZ_FILTER_AREA;
    const int64_t reach = S == D                                  ? 0
                          : options->filter == ASZ_FILTER_NEAREST ? 1
                          : widens                                ? 2 * S / D + 3
                                                                  : 2;
    a.first = a.above / a.below - reach;
    a.last = a.above / a.below + reach;
    return a;
}

static long double keys(long double x, long double a) {
    if (x < 1)
        return (a + 2) * x * x * x - (a + 3) * x * x + 1;
    return x < 2 ? a * x * x * x - 5 * a * x * x + 8 * a * x - 4 * a : 0;
}

/* Of input j, before the weights are scaled to a sum of 1. Negative zero marks a tap that is so
 * near to having a weight that a NaN in it may spread. */
static long double weight_of(const axis *a, int64_t j) {
    const asz_resize_options *o = a->options;
    if (a->S == a->D)
        return 1;
    if (o->filter == ASZ_FILTER_NEAREST) {
        const int64_t half = o->alignment == ASZ_ALIGN_ORIGIN ? 0 : a->below;
        return j == (2 * a->above + half) / (2 * a->below);
    }
    if (o->filter == ASZ_FILTER_AREA) {
        const int64_t from = j * a->D > a->i * a->S ? j * a->D : a->i * a->S,
                      to = (j + 1) * a->D < (a->i + 1) * a->S ? (j + 1) * a->D : (a->i + 1) * a->S;
        return to > from ? (long double)(to - from) : 0;
    }
    if (o->antialias && (j < 0 || j >= a->S))
        return 0;
    const bool widens = o->antialias && a->S > a->D;
    const long double x =
        fabsl((long double)(j * a->below - a->above)) / (long double)(widens ? 2 * a->S : a->below);
    const long double weight =
        o->filter == ASZ_FILTER_LINEAR ? fmaxl(1 - x, 0) : keys(x, o->antialias ? -0.5L : -0.75L);
    return weight != 0 ? weight : widens && x <= 2 ? -0.0L : 0;
}

static int64_t inside(const axis *a, int64_t j) { return j < 0 ? 0 : j < a->S ? j : a->S - 1; }
static bool counts(long double weight) { return weight != 0 || signbit(weight); }

static oracle_answer sample(const asz_tensor *input, const int64_t *at, const axis axes[3]) {
    long double sum = 0, weights = 0, largest = 0, lost = 0;
    oracle_answer answer = {0};
    int64_t index[ASZ_MAX_DIMS] = {at[0], at[1]};
    const int x = input->ndim - 1;
    for (int64_t k = axes[2].first; k <= axes[2].last; k++) {
        const long double of_z = weight_of(&axes[2], k);
        for (int64_t j = axes[1].first; j <= axes[1].last && counts(of_z); j++) {
            const long double of_y = weight_of(&axes[1], j);
            for (int64_t i = axes[0].first; i <= axes[0].last && counts(of_y); i++) {
                const long double of_x = weight_of(&axes[0], i), weight = of_z * of_y * of_x;
                if (!counts(of_x))
                    continue;
                index[2] = inside(&axes[2], k);
                index[x - 1] = inside(&axes[1], j);
                index[x] = inside(&axes[0], i);
                const long double tap = oracle_at(input, index);
                answer.or_not_finite |= !isfinite(tap);
                largest = isfinite(tap) ? fmaxl(largest, fabsl(tap)) : largest;
                weights += weight;
                if (weight != 0) {
                    const long double term = weight * tap + lost, next = sum + term;
                    lost = isfinite(next) ? term - (next - sum) : 0;
                    sum = next;
                }
            }
        }
    }
    const bool f64 = input->dtype == ASZ_F64;
    answer.value = sum / weights;
    answer.bound = oracle_bound(f64, 1e-5L * largest);
    answer.or_not_finite |= largest > (f64 ? DBL_MAX : FLT_MAX) / 2;
    return answer;
}

void oracle_resize(oracle_answer *answer, const asz_tensor *out, const asz_tensor *input,
                   const asz_resize_options *options, bool of_frame) {
    const int x = out->ndim - 1;
    const bool plain = out->dtype == input->dtype && !options->scale && !options->bias;
    ORACLE_EACH(out, e) {
        const asz_box box = options->letterbox ? oracle_letterbox(input->shape[2], input->shape[3],
                                                                  out->shape[2], out->shape[3])
                                               : (asz_box){0, 0, out->shape[x - 1], out->shape[x]};
        const int64_t column = e.index[x] - box.left, row = e.index[x - 1] - box.top;
        oracle_answer *a = &answer[e.flat];
        if (column < 0 || column >= box.width || row < 0 || row >= box.height) {
            *a = (oracle_answer){ORACLE_AT(options->letterbox, e.index[1])};
        } else {
            const axis axes[] = {axis_of(options, column, input->shape[x], box.width),
                                 axis_of(options, row, input->shape[x - 1], box.height),
                                 x == 4
                                     ? axis_of(options, e.index[2], input->shape[2], out->shape[2])
                                     : axis_of(options, 0, 1, 1)};
            *a = sample(input, e.index, axes);
            if (of_frame)
                *a = oracle_clamp_colour(*a, 255);
            else if (plain && options->filter == ASZ_FILTER_NEAREST)
                a->bound = 0;
            else if (plain && out->dtype == ASZ_U8)
                a->bound = ORACLE_FIXED_POINT_BOUND;
        }
        if (!options->scale && !options->bias)
            continue;
        const long double scale = options->scale ? ORACLE_AT(options->scale, e.index[1]) : 1,
                          bias = options->bias ? ORACLE_AT(options->bias, e.index[1]) : 0;
        a->bound =
            a->bound * fabsl(scale) +
            oracle_bound(input->dtype == ASZ_F64, 1e-6L * (fabsl(a->value * scale) + fabsl(bias)));
        a->value = a->value * scale + bias;
        a->bound = isfinite(a->value) ? a->bound : 0;
    }
}
