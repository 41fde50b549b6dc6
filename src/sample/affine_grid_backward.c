#include "core/zero.h"
#include "sample/affine.h"

static asz_affine_sum_fn *const kernels[KERNEL_SLOTS][2] = KERNEL_TABLE_WITH_F64(asz_affine_sum);

/* A small batch of large grids is summed in this many parts each, so that threads can share it. */
enum { PARTS = 8, STRIPS_WORTH_PARTING = 64 };

typedef struct {
    asz_affine_plan plan;
    asz_affine_sum_fn *kernel;
    int64_t strips;       /* of one grid */
    int64_t entry;        /* the one being parted */
    double (*sums)[3][4]; /* of its parts */
} backward_job;

static void store_gradient(const asz_points *points, int64_t entry, double sum[3][4]) {
    const asz_field *theta = &points->map;
    for (int row = 0; row < points->dims; row++) {
        for (int column = 0; column <= points->dims; column++) {
            void *to =
                theta->data + entry * theta->batch + row * theta->channel + column * theta->axis[0];
            if (theta->dtype == ASZ_F64)
                *(double *)to = sum[row][column];
            else
                *(float *)to = (float)sum[row][column];
        }
    }
}

static void sum_entries(const void *argument, int64_t begin, int64_t end) {
    const backward_job *job = argument;
    for (int64_t entry = begin; entry < end; entry++) {
        double sum[3][4];
        job->kernel(&job->plan, entry * job->strips, (entry + 1) * job->strips, sum);
        store_gradient(&job->plan.points, entry, sum);
    }
}

static void sum_parts(const void *argument, int64_t begin, int64_t end) {
    const backward_job *job = argument;
    const int64_t first = job->entry * job->strips, share = ceil_div(job->strips, PARTS);
    for (int64_t part = begin; part < end; part++)
        job->kernel(&job->plan, first + part * share,
                    first + min64((part + 1) * share, job->strips), job->sums[part]);
}

static void sum_in_parts(const asz_call *call, backward_job *job, int64_t work) {
    double sums[PARTS][3][4];
    job->sums = sums;
    asz_parallel(&call->context->threads, PARTS, work, sum_parts, job);
    job->sums = NULL;
    for (int part = 1; part < PARTS; part++)
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                sums[0][row][column] += sums[part][row][column];
    store_gradient(&job->plan.points, job->entry, sums[0]);
}

asz_status asz_affine_grid_backward(const asz_context *ctx, const asz_tensor *grad_theta,
                                    const asz_tensor *grad_grid, bool align_corners) {
    asz_operand operands[AFFINE_OPERANDS] = {
        OPERAND("grad_theta", grad_theta, ROLE_OUTPUT | ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("grad_grid", grad_grid, ROLE_INPUT, DTYPES_ARITHMETIC),
    };
    asz_call call;
    TRY(asz_begin_call(&call, "affine_grid_backward", ctx, operands, AFFINE_OPERANDS));
    TRY(asz_check_alike(&call, &operands[AFFINE_THETA], 1, &operands[AFFINE_GRID]));
    TRY(check_affine(&call, operands));
    const int64_t count = operands[AFFINE_GRID].extent.count;
    if (count == 0 || !grad_theta)
        return asz_zero(&call, grad_theta);

    backward_job job;
    plan_affine(&job.plan, grad_grid, grad_theta, align_corners);
    if (gpu_of(&call))
        return gpu_of(&call)->grad_theta[job.plan.points.f64](&call, &job.plan);
    suit_isa(&call, job.plan.points.f64);
    job.kernel = kernels[call.isa][job.plan.points.f64];
    job.strips = strips_per_image(&job.plan.points);
    const int64_t batch = job.plan.points.batch;
    if (batch >= PARTS || job.strips < STRIPS_WORTH_PARTING)
        asz_parallel(&call.context->threads, batch, count, sum_entries, &job);
    else
        for (job.entry = 0; job.entry < batch; job.entry++)
            sum_in_parts(&call, &job, count / batch);
    return ASZ_OK;
}
