/* Inputs for the generated cases of distances and of search. */
#include <math.h>

#include "distance/calls.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "oracle/distance.h"

/* The same for the same arguments, so that x and y can share points. */
static double scatter(int64_t a, int64_t b) { return sin((double)(a * 7919 + b * b * 104729 + 1)); }

static double padded(double value, int padding, double extreme) {
    return padding == 1   ? 0
           : padding == 4 ? value * extreme
           : value < -0.3 ? value
           : padding == 2 ? INFINITY
                          : NAN;
}

void fill_points(const asz_tensor *t, hostility kind, int64_t groups, double extreme) {
    int64_t group = 0;
    double scale = 1;
    int padding = 0;
    ORACLE_EACH(t, e) {
        const int64_t k = e.index[t->ndim - 1];
        if (k == 0) {
            group = kit_between(0, groups);
            scale = kit_one_in(12) ? 0 : pow(10, kit_uniform(-4, 4));
            padding = kind == PADDED ? KIT_PICK(0, 0, 0, 1, 1, 1, 2, 2, 3, groups == 1 ? 0 : 4) : 0;
        }
        double value = kit_uniform(-1, 1);
        switch (t->dtype >= ASZ_U8 && kind != DUPLICATES ? NOT_FINITE + 1 : kind) {
        case PLAIN:
            break;
        case FAR_AWAY:
            value += 4000;
            break;
        case CLUSTERS:
            value = value * 1e-2 + 100 * scatter(group, k);
            break;
        case DUPLICATES:
            value = 90 * scatter(group, k) + (scale > 100 ? value * 1e-4 : 0);
            break;
        case LATTICE:
            value = round(2 * value);
            break;
        case A_PATH:
            value = (double)((k + 1) * e.index[t->ndim - 2]) / (double)t->shape[t->ndim - 2] +
                    value * 1e-4;
            break;
        case MIXED_SCALES:
            value *= scale;
            break;
        case EXTREME:
            value *= extreme;
            break;
        case PADDED:
            value = padding == 0 ? value : padded(value, padding, extreme);
            break;
        case NOT_FINITE:
            value = kit_one_in(20 * (int)t->shape[t->ndim - 1])
                        ? (kit_one_in(2) ? NAN : value * INFINITY)
                        : value;
            break;
        default:
            value = 64 + 200 * value;
        }
        oracle_write(t->dtype, e.address, value);
    }
}

static double distance_of_some_pair(const measuring *m) {
    const int64_t dimensions = m->x.shape[m->x.ndim - 1], of_x = oracle_count(&m->x),
                  of_y = oracle_count(m->y);
    if (of_x == 0 || of_y == 0)
        return 1;
    const long double *x =
                          oracle_values(&m->x) + kit_between(0, of_x / dimensions - 1) * dimensions,
                      *y = oracle_values(m->y);
    long double least = INFINITY;
    for (int tries = KIT_PICK(1, 20); tries > 0; tries--)
        least =
            fminl(least, oracle_distance(x, y + kit_between(0, of_y / dimensions - 1) * dimensions,
                                         dimensions, &m->options, m->x.dtype == ASZ_F64)
                             .value);
    return (double)(kit_one_in(2) ? least : oracle_round(m->out.dtype, least));
}

void make_search(measuring *m) {
    static const double ends[] = {INFINITY, INFINITY,  INFINITY, 0,      -0.0,
                                  -1,       -INFINITY, 1e300,    1e-300, -1e-42};
    double *radius = kit_allocate(1, sizeof *radius);
    asz_tensor *counts = kit_allocate(1, sizeof *counts);
    *radius = kit_one_in(2) ? ends[kit_between(0, COUNT_OF(ends) - 1)] : distance_of_some_pair(m);
    *counts = kit_any_output(m->indices->dtype, m->out.ndim - 1, m->out.shape, -1);
    m->radius = radius;
    m->counts = kit_one_in(2) ? counts : NULL;
}
