#include "distance/planner.h"

#include <math.h>

#include "distance/pair_index.h"

/* Up to this 2 p, squaring and one square root beat a logarithm and an exponential. */
enum { MOST_HALVES = 32 };

static const asz_distance_options defaults = {0};

static asz_status check_options(const asz_call *call, const asz_distance_options *options,
                                const asz_operand *x) {
    TRY(check_option(call, "metric", (int)options->metric, ASZ_METRIC_NEGATIVE_DOT));
    TRY(check_option(call, "method", (int)options->method, ASZ_METHOD_MATMUL));
    if (!(options->p >= 0))
        return REFUSE(call, ASZ_ERR_ARGUMENT, "p is %s, but must be from 0 to infinity",
                      options->p < 0 ? "negative" : "NaN");
    if (options->p != 0 && options->metric != ASZ_METRIC_MINKOWSKI)
        return REFUSE(call, ASZ_ERR_ARGUMENT,
                      "p is set, but the metric is not ASZ_METRIC_MINKOWSKI");
    if (options->metric == ASZ_METRIC_HAMMING && x->view->dtype != ASZ_U8)
        return REFUSE(call, ASZ_ERR_DTYPE, "%s has dtype %s, but the Hamming metric takes u8",
                      x->name, dtype_name(x->view->dtype));
    return ASZ_OK;
}

asz_status asz_check_points(asz_call *call, const asz_operand *out, const asz_operand *x,
                            const asz_operand *y, const asz_distance_options *options,
                            asz_tensor *matrix) {
    const asz_operand *other = y ? y : x;
    TRY(check_options(call, options ? options : &defaults, x));
    /* A power under 1 would magnify a difference that was flushed to 0. */
    if (options && options->metric == ASZ_METRIC_MINKOWSKI && options->p < 1)
        avoid_flushing(call);
    if (x->view->dtype != ASZ_F32 || other->view->dtype == ASZ_F64)
        TRY(asz_check_alike(call, other, 1, x));
    const asz_dtype result = x->view->dtype == ASZ_F64 ? ASZ_F64 : ASZ_F32;
    if (out->view->dtype != result)
        return REFUSE(call, ASZ_ERR_DTYPE, "%s has dtype %s, but points of %s give %s", out->name,
                      dtype_name(out->view->dtype), dtype_name(x->view->dtype), dtype_name(result));

    TRY(asz_check_together(call, x, other, 2, matrix->shape, &matrix->ndim));
    const int64_t *of_x = x->view->shape + x->view->ndim - 2,
                  *of_y = other->view->shape + other->view->ndim - 2;
    if (of_x[1] != of_y[1])
        return REFUSE(call, ASZ_ERR_SHAPE, "%s has %jd columns but %s has %jd", x->name, of_x[1],
                      other->name, of_y[1]);
    if (!y && pair_count(of_x[0]) < 0)
        return REFUSE(call, ASZ_ERR_TOO_LARGE, "the %jd rows of %s make more than 2^63 - 1 pairs",
                      of_x[0], x->name);
    matrix->shape[matrix->ndim++] = y ? of_x[0] : pair_count(of_x[0]);
    if (y)
        matrix->shape[matrix->ndim++] = of_y[0];
    return ASZ_OK;
}

static asz_formula formula_of_p(double p) {
    static const asz_formula by_whole_p[] = {FORMULA_L0, FORMULA_L1, FORMULA_L2, FORMULA_L3};
    if (2 * p > (double)MOST_HALVES)
        return isinf(p) ? FORMULA_LINF : FORMULA_LP;
    if (p == (int)p && (int)p < COUNT_OF(by_whole_p))
        return by_whole_p[(int)p];
    return 2 * p == (int)(2 * p) ? FORMULA_LP_HALVES : FORMULA_LP;
}

static asz_formula formula_of(const asz_distance_options *options) {
    switch (options->metric) {
    case ASZ_METRIC_EUCLIDEAN:
        return FORMULA_L2;
    case ASZ_METRIC_SQEUCLIDEAN:
        return FORMULA_L2_SQUARED;
    case ASZ_METRIC_COSINE:
        return FORMULA_COSINE;
    case ASZ_METRIC_HAMMING:
        return FORMULA_HAMMING;
    case ASZ_METRIC_NEGATIVE_DOT:
        return FORMULA_NEGATIVE_DOT;
    case ASZ_METRIC_MINKOWSKI:
        break;
    }
    return formula_of_p(options->p);
}

asz_metric_plan asz_plan_metric(const asz_distance_options *options, const asz_tensor *x) {
    options = options ? options : &defaults;
    asz_metric_plan metric = {.formula = formula_of(options),
                              .method = options->method,
                              .dimensions = x->shape[x->ndim - 1],
                              .unit = 1,
                              .f64 = x->dtype == ASZ_F64};
    metric.exact = dtype_in(x->dtype, DTYPES_BYTE) &&
                   (metric.formula == FORMULA_L2_SQUARED || metric.formula == FORMULA_NEGATIVE_DOT);
    metric.p = sums_squares(&metric) ? 2 : options->p;
    metric.power = number_of(metric.p, metric.f64);
    if (metric.formula == FORMULA_L3 || has_general_p(&metric)) {
        metric.root = number_of(1 / metric.p, metric.f64);
        metric.halves = (int16_t)(metric.formula == FORMULA_LP ? 0 : 2 * metric.p);
    }
    return metric;
}

void asz_plan_distances(asz_distance_plan *plan, const asz_tensor *out, const asz_tensor *indices,
                        const asz_tensor *x, const asz_tensor *y,
                        const asz_distance_options *options) {
    plan->metric = asz_plan_metric(options, x);
    plan->condensed = !y;
    plan->exchanged = false;
    y = y ? y : x;
    const int leading = out->ndim - (plan->condensed ? 1 : 2);
    plan->x = matrix_of(x, x->ndim - 2, x->ndim - 1);
    plan->y = matrix_of(y, y->ndim - 2, y->ndim - 1);
    plan->out = matrix_of(out, plan->condensed ? -1 : leading, out->ndim - 1);
    plan->indices = indices ? matrix_of(indices, leading, leading + 1) : (asz_matrix){0};
    plan->rows = x->shape[x->ndim - 2];
    plan->columns = y->shape[y->ndim - 2];
    plan->selects = indices != NULL;

    asz_loop_init(&plan->batch, leading, out->shape);
    asz_loop_bind(&plan->batch, DISTANCE_X, x, plan->x.data ? x->ndim - 2 : 0);
    asz_loop_bind(&plan->batch, DISTANCE_Y, y, plan->y.data ? y->ndim - 2 : 0);
    asz_loop_bind(&plan->batch, DISTANCE_OUT, out, plan->out.data ? leading : 0);
    asz_loop_bind(&plan->batch, DISTANCE_INDICES, indices, plan->indices.data ? leading : 0);
    asz_loop_collapse(&plan->batch);
}

void asz_exchange_points(asz_distance_plan *plan) {
    const asz_matrix x = plan->x;
    const int64_t rows = plan->rows;
    plan->x = plan->y;
    plan->y = x;
    plan->rows = plan->columns;
    plan->columns = rows;
    asz_loop_exchange(&plan->batch, DISTANCE_X, DISTANCE_Y);
    plan->exchanged = true;
}

int64_t asz_distance_work(const asz_metric_plan *metric, int64_t pairs) {
    enum { TERMS_PER_STEP = 4, STEPS_PER_POWER = 2 };
    return mul_saturated(pairs, 1 + (has_general_p(metric)
                                         ? min64(metric->dimensions, INT32_MAX) * STEPS_PER_POWER
                                         : metric->dimensions / TERMS_PER_STEP));
}
