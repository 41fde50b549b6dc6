/* asz_grid_sample_backward: one pass over the points for each gradient. */
#include "core/zero.h"
#include "sample/planner.h"

enum { GRAD_INPUT = SAMPLE_OPERANDS, GRAD_GRID, BACKWARD_OPERANDS };

static asz_status check_backward(const asz_call *call, const asz_operand *operands,
                                 const asz_sample_options *options) {
    const asz_operand *input = &operands[SAMPLE_INPUT], *grid = &operands[SAMPLE_MAP];
    TRY(asz_check_alike(call, operands, SAMPLE_MAP + 1, input));
    TRY(asz_check_alike(call, &operands[GRAD_INPUT], 2, input));
    TRY(asz_check_grid_call(call, operands, options));
    if (options->padding == ASZ_PAD_TRANSPARENT)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "transparent padding has no gradient");
    TRY(asz_check_shape(call, &operands[GRAD_INPUT], input->view->ndim, input->view->shape));
    TRY(asz_check_shape(call, &operands[GRAD_GRID], grid->view->ndim, grid->view->shape));
    return asz_check_overlap(call, operands, BACKWARD_OPERANDS);
}

/* Images are parted only when there are too few to keep the threads evenly busy. Ranges of
 * channels waste nothing but the positions; bands also pass over the points that miss them. */
static bool shares_evenly(int64_t count, int64_t threads) {
    enum { PLENTY_PER_THREAD = 4 };
    return count % threads == 0 || count >= PLENTY_PER_THREAD * threads;
}

static void add_grad_input(const asz_call *call, asz_sample_plan *plan, int64_t images) {
    enum { ADDING_COSTS_FETCHES = 4 };
    const asz_route *route = asz_take_route(call, &asz_grad_input_routes, plan);
    const int64_t work = mul_saturated(asz_sample_work(plan), ADDING_COSTS_FETCHES);
    const int64_t threads = asz_useful_threads(&call->context->threads, work);
    asz_grad_input_plan job = {.sample = plan, .repeats = plan->points.batch / images};
    job.parts = shares_evenly(images, threads) ? 1 : (int)threads;
    job.banded =
        job.parts > 1 && (is_interleaved(&plan->image) || !shares_evenly(plan->channels, threads));
    for (int a = 0; a < plan->points.dims; a++)
        job.lowest += (ptrdiff_t)min64((plan->axis[a].size - 1) * plan->image.axis[a], 0);
    asz_parallel(&call->context->threads, images * job.parts, work,
                 route->kernel.items[call->isa][plan->f64], &job);
}

static void find_grad_grid(const asz_call *call, asz_sample_plan *plan,
                           const asz_grad_grid_plan *job) {
    const asz_route *route = asz_take_route(call, &asz_grad_grid_routes, plan);
    asz_parallel(&call->context->threads,
                 plan->points.batch / job->repeats * strips_per_image(&plan->points),
                 asz_sample_work(plan), route->kernel.items[call->isa][plan->f64], job);
}

static NOINLINE asz_status find_on_gpu(const asz_call *call, const asz_grad_grid_plan *job,
                                       const asz_tensor *grad_input) {
    asz_sample_plan of_input = *job->sample;
    if (grad_input)
        asz_plan_image(&of_input, call, grad_input);
    const asz_sample_gradients wanted = {grad_input ? &of_input : NULL,
                                         job->grad_grid.data ? job : NULL};
    return wanted.of_input || wanted.of_grid ? gpu_of(call)->sample_backward(call, &wanted)
                                             : ASZ_OK;
}

/* Plans all but the image, unless there are no samples. Out of line, so that the kernels find the
 * stack free of its operands. */
static NOINLINE asz_status check_and_plan(asz_call *call, asz_sample_plan *plan,
                                          asz_field *of_grad_grid, const asz_context *ctx,
                                          const asz_tensor *grad_input, const asz_tensor *grad_grid,
                                          const asz_tensor *grad_out, const asz_tensor *input,
                                          const asz_tensor *grid,
                                          const asz_sample_options *options) {
    asz_operand operands[BACKWARD_OPERANDS] = {
        OPERAND("grad_out", grad_out, ROLE_INPUT, DTYPES_ARITHMETIC),
        OPERAND("input", input, ROLE_INPUT, DTYPES_ARITHMETIC),
        OPERAND("grid", grid, ROLE_INPUT, DTYPES_ARITHMETIC),
        OPERAND("scale", options->scale, ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("bias", options->bias, ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("grad_input", grad_input, ROLE_OUTPUT | ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("grad_grid", grad_grid, ROLE_OUTPUT | ROLE_OPTIONAL, DTYPES_ARITHMETIC),
    };
    TRY(asz_begin_call(call, "grid_sample_backward", ctx, operands, BACKWARD_OPERANDS));
    TRY(check_backward(call, operands, options));
    if (is_empty(grad_out))
        return ASZ_OK;
    const bool has_slopes = grad_grid && options->interpolation != ASZ_INTERP_NEAREST;
    if (has_slopes)
        asz_set_grid_field(of_grad_grid, grad_grid);
    asz_plan_samples(plan, operands, options, has_slopes ? of_grad_grid : NULL);
    suit_isa(call, plan->points.f64);
    return ASZ_OK;
}

asz_status asz_grid_sample_backward(const asz_context *ctx, const asz_tensor *grad_input,
                                    const asz_tensor *grad_grid, const asz_tensor *grad_out,
                                    const asz_tensor *input, const asz_tensor *grid,
                                    const asz_sample_options *options) {
    asz_call call;
    asz_sample_plan plan;
    asz_grad_grid_plan job = {.sample = &plan};
    TRY(check_and_plan(&call, &plan, &job.grad_grid, ctx, grad_input, grad_grid, grad_out, input,
                       grid, options_or_defaults(options)));
    if (!job.grad_grid.data)
        TRY(asz_zero(&call, grad_grid));
    if (is_empty(grad_out))
        return asz_zero(&call, grad_input);

    if (job.grad_grid.data) {
        job.repeats = grad_out->shape[0] / grid->shape[0];
        asz_plan_image(&plan, &call, input);
        /* A position exactly on the first pixel counts as clamped, which only edges can tell. */
        for (int a = 0; a < plan.points.dims && plan.padding == ASZ_PAD_BORDER; a++)
            plan.axis[a].inner_first = number_of(1, plan.points.f64);
        if (!gpu_of(&call))
            find_grad_grid(&call, &plan, &job);
    }
    TRY(asz_zero(&call, grad_input));
    if (gpu_of(&call))
        return find_on_gpu(&call, &job, grad_input);
    if (grad_input) {
        asz_plan_image(&plan, &call, grad_input);
        add_grad_input(&call, &plan, grad_input->shape[0]);
    }
    return ASZ_OK;
}
