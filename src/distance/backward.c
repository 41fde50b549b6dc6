/* asz_cdist_backward and asz_pdist_backward. */
#include "core/zero.h"
#include "distance/planner.h"

enum { GRAD_X, GRAD_Y, X, Y, GRAD_OUT, DISTANCES, BACKWARD_OPERANDS };

/* Shares the batch between the dimensions that own is summed over, and those that it has. Returns
 * the number of entries of the latter. */
static NOINLINE int64_t plan_batch(asz_gradient_plan *plan, const asz_tensor *const *tensors,
                                   const asz_tensor *out, int leading) {
    asz_loop whole;
    asz_loop_init(&whole, leading, tensors[PAIRS_GRADIENT]->shape);
    for (int operand = 0; operand < LOOP_OPERANDS; operand++)
        asz_loop_bind(&whole, operand, tensors[operand],
                      operand == PAIRS_OWN || operand == PAIRS_OTHERS ? tensors[operand]->ndim - 2
                                                                      : leading);

    const int missing = leading + 2 - out->ndim;
    plan->segments.ndim = 0;
    for (int d = 0; d < leading; d++)
        if (d < missing || out->shape[d - missing] == 1)
            plan->segments.dim[plan->segments.ndim++] = whole.dim[d];
    asz_loop_collapse(&plan->segments);
    plan->batch_end = plan->segments.ndim;
    for (int d = missing; d < leading; d++) {
        if (out->shape[d - missing] > 1) {
            plan->out_stride[plan->batch_end] = byte_stride(out, d - missing);
            plan->segments.dim[plan->batch_end++] = whole.dim[d];
        }
    }
    return shape_count(out->ndim - 2, out->shape);
}

static asz_status find_gradient(const asz_call *call, const asz_tensor *const *tensors, int side,
                                const asz_distance_options *options) {
    const bool condensed = !tensors[Y];
    const asz_tensor *out = tensors[GRAD_X + side], *own = tensors[X + side],
                     *others = condensed ? own : tensors[Y - side];
    const asz_tensor *gradient = tensors[GRAD_OUT], *distances = tensors[DISTANCES];
    if (!out || is_empty(out))
        return ASZ_OK;
    const int64_t pairs = shape_count(gradient->ndim, gradient->shape);
    asz_gradient_plan plan;
    plan.own_count = own->shape[own->ndim - 2];
    plan.other_count = others->shape[others->ndim - 2];
    plan.metric = asz_plan_metric(options, own);
    if (pairs == 0 || plan.metric.formula == FORMULA_L0)
        return asz_zero(call, out);

    const int last = gradient->ndim - 1, own_dim = condensed ? last : last - 1 + side,
              other_dim = condensed ? -1 : last - side;
    plan.condensed = condensed;
    plan.first.out = matrix_of(out, out->ndim - 2, out->ndim - 1);
    plan.first.own = matrix_of(own, own->ndim - 2, own->ndim - 1);
    plan.first.others = matrix_of(others, others->ndim - 2, others->ndim - 1);
    plan.first.gradient = matrix_of(gradient, other_dim, own_dim);
    plan.first.distances = matrix_of(distances, other_dim, own_dim);
    plan.entries = plan_batch(&plan, (const asz_tensor *[]){others, gradient, distances, own}, out,
                              condensed ? last : last - 1);
    if (gpu_of(call))
        return gpu_of(call)->gradient(call, &plan);
    const int64_t work = asz_distance_work(&plan.metric, mul_saturated(pairs, 2));
    plan.threads = (int)ceil_div(asz_useful_threads(&call->context->threads, work), plan.entries);
    const asz_route *route = asz_take_route(call, &asz_gradient_routes, &plan);
    asz_parallel(&call->context->threads, plan.entries * plan.items_across, work,
                 route->kernel.items[call->isa][plan.metric.f64], &plan);
    return ASZ_OK;
}

static asz_status check_tensors(asz_call *call, const asz_operand *operands,
                                const asz_distance_options *options) {
    asz_tensor matrix;
    TRY(asz_check_alike(call, operands, BACKWARD_OPERANDS, &operands[X]));
    TRY(asz_check_points(call, &operands[DISTANCES], &operands[X],
                         operands[Y].view ? &operands[Y] : NULL, options, &matrix));
    TRY(asz_check_shape(call, &operands[GRAD_OUT], matrix.ndim, matrix.shape));
    TRY(asz_check_shape(call, &operands[DISTANCES], matrix.ndim, matrix.shape));
    for (int side = 0; side < 2 && operands[X + side].view; side++)
        TRY(asz_check_shape(call, &operands[GRAD_X + side], operands[X + side].view->ndim,
                            operands[X + side].view->shape));
    return asz_check_overlap(call, operands, BACKWARD_OPERANDS);
}

/* Out of line, so that the kernels find the stack free of its operands. */
static NOINLINE asz_status check_backward(asz_call *call, bool condensed, const asz_context *ctx,
                                          const asz_tensor *const *tensors,
                                          const asz_distance_options *options) {
    /* Hamming's u8 is let in, only to hear that the metric has no gradient. */
    const bool hamming = options && options->metric == ASZ_METRIC_HAMMING;
    const unsigned dtypes = hamming ? DTYPES_ALL : DTYPES_ARITHMETIC;
    asz_operand operands[BACKWARD_OPERANDS] = {
        OPERAND("grad_x", tensors[GRAD_X], ROLE_OUTPUT | ROLE_OPTIONAL, dtypes),
        OPERAND("grad_y", tensors[GRAD_Y], ROLE_OUTPUT | ROLE_OPTIONAL, dtypes),
        OPERAND("x", tensors[X], ROLE_INPUT, dtypes),
        OPERAND("y", tensors[Y], condensed ? ROLE_OPTIONAL : ROLE_INPUT, dtypes),
        OPERAND("grad_out", tensors[GRAD_OUT], ROLE_INPUT, dtypes),
        OPERAND("distances", tensors[DISTANCES], ROLE_INPUT, dtypes),
    };
    TRY(asz_begin_call(call, condensed ? "pdist_backward" : "cdist_backward", ctx, operands,
                       BACKWARD_OPERANDS));
    if (hamming)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "the Hamming metric has no gradient");
    return check_tensors(call, operands, options);
}

static asz_status backward(bool condensed, const asz_context *ctx, const asz_tensor *const *tensors,
                           const asz_distance_options *options) {
    asz_call call;
    TRY(check_backward(&call, condensed, ctx, tensors, options));
    for (int side = 0; side < 2; side++)
        TRY(find_gradient(&call, tensors, side, options));
    return ASZ_OK;
}

asz_status asz_cdist_backward(const asz_context *ctx, const asz_tensor *grad_x,
                              const asz_tensor *grad_y, const asz_tensor *grad_out,
                              const asz_tensor *x, const asz_tensor *y, const asz_tensor *distances,
                              const asz_distance_options *options) {
    return backward(false, ctx, (const asz_tensor *[]){grad_x, grad_y, x, y, grad_out, distances},
                    options);
}

asz_status asz_pdist_backward(const asz_context *ctx, const asz_tensor *grad_x,
                              const asz_tensor *grad_out, const asz_tensor *x,
                              const asz_tensor *distances, const asz_distance_options *options) {
    return backward(true, ctx, (const asz_tensor *[]){grad_x, NULL, x, NULL, grad_out, distances},
                    options);
}
