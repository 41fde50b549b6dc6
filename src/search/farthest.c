#include "search/farthest.h"

#include <anysize/search.h>

#include "distance/results.h"

static asz_range_fn *const update_kernels[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_update_stretches);
static asz_choose_fn *const choose_kernels[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_choose_farthest);

enum {
    SHORTEST_STRETCH = 256,
    /* Threads share a cloud by updating all of it after so many choices. With more, the stretches
     * that the choices update on their own would be much of the work. */
    CHOICES_PER_ROUND = 8,
    /* Such updates pack the points more often, which takes so many coordinates for each further
     * thread to repay. */
    LEAST_SHARED_COORDINATES = 6,
    TERMS_PER_STEP = 4
};

typedef struct {
    const asz_farthest_plan *plan;
    asz_isa isa;
    const asz_threads *within_cloud;
} sampling;

static int64_t work_of(const asz_farthest_plan *plan, int64_t choices) {
    return mul_saturated(mul_saturated(plan->count, choices),
                         1 + plan->dimensions / TERMS_PER_STEP);
}

static void sample_clouds(const void *job, int64_t begin, int64_t end) {
    const sampling *s = job;
    const asz_farthest_plan *plan = s->plan;
    const bool f64 = plan->squares.dtype == ASZ_F64;
    const int64_t work = work_of(plan, CHOICES_PER_ROUND),
                  round = asz_useful_threads(s->within_cloud, work) > 1 ? CHOICES_PER_ROUND
                                                                        : plan->wanted;
    asz_stretch stretch[MOST_STRETCHES];
    for (int64_t entry = begin; entry < end; entry++) {
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&plan->batch, entry, offset);
        asz_cloud cloud = {.plan = plan,
                           .points = submatrix(plan->points, offset[CLOUD_POINTS], 0, 0),
                           .squares = submatrix(plan->squares, offset[CLOUD_SQUARES], 0, 0),
                           .indices = submatrix(plan->indices, offset[CLOUD_INDICES], 0, 0),
                           .stretches =
                               (int)min64(ceil_div(plan->count, SHORTEST_STRETCH), MOST_STRETCHES),
                           .stretch = stretch};
        for (int i = 0; i < cloud.stretches; i++)
            stretch[i].applied = -1;
        while (!cloud.is_done) {
            cloud.is_done = cloud.chosen == plan->wanted;
            asz_parallel(s->within_cloud, cloud.stretches, work, update_kernels[s->isa][f64],
                         &cloud);
            choose_kernels[s->isa][f64](&cloud, min64(cloud.chosen + round, plan->wanted));
        }
    }
}

static NOINLINE asz_status check_call(asz_call *call, const asz_context *ctx,
                                      const asz_tensor *indices, const asz_tensor *squares,
                                      const asz_tensor *points, int64_t first) {
    asz_operand operands[] = {
        OPERAND("indices", indices, ROLE_OUTPUT | ROLE_UNCONVERTED, DTYPES_INDEX),
        OPERAND("squares", squares, ROLE_OUTPUT, DTYPES_ARITHMETIC),
        OPERAND("points", points, ROLE_INPUT, DTYPES_ARITHMETIC),
    };
    TRY(asz_begin_call(call, "farthest_points", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_alike(call, &operands[1], 1, &operands[2]));
    TRY(asz_check_rank(call, &operands[2], 2, ASZ_MAX_DIMS));
    const int rank = points->ndim - 1;
    TRY(asz_check_shape(call, &operands[1], rank, points->shape));
    TRY(asz_check_rank(call, &operands[0], rank, rank));
    asz_tensor chosen = *squares;
    const int64_t count = squares->shape[rank - 1],
                  k = chosen.shape[rank - 1] = indices->shape[rank - 1];
    TRY(asz_check_shape(call, &operands[0], rank, chosen.shape));
    TRY(asz_check_index_width(call, &operands[0], count));
    if (k > count)
        return REFUSE(call, ASZ_ERR_SHAPE, "k is %jd but there are only %jd points", k, count);
    if (k > 0 && (first < 0 || first >= count))
        return REFUSE(call, ASZ_ERR_ARGUMENT, "first is %jd, but must be from 0 to %jd", first,
                      count - 1);
    return asz_check_overlap(call, operands, COUNT_OF(operands));
}

asz_status asz_farthest_points(const asz_context *ctx, const asz_tensor *indices,
                               const asz_tensor *squares, const asz_tensor *points, int64_t first) {
    asz_call call;
    TRY(check_call(&call, ctx, indices, squares, points, first));
    if (is_empty(squares))
        return ASZ_OK;

    const int leading = points->ndim - 2;
    asz_farthest_plan plan = {.points = matrix_of(points, leading, leading + 1),
                              .squares = matrix_of(squares, leading, -1),
                              .indices = matrix_of(indices, leading, -1),
                              .count = points->shape[leading],
                              .dimensions = points->shape[leading + 1],
                              .wanted = indices->shape[leading],
                              .first = first};
    asz_loop_init(&plan.batch, leading, points->shape);
    asz_loop_bind(&plan.batch, CLOUD_POINTS, points, plan.points.data ? leading : 0);
    asz_loop_bind(&plan.batch, CLOUD_SQUARES, squares, leading);
    asz_loop_bind(&plan.batch, CLOUD_INDICES, indices, plan.indices.data ? leading : 0);
    asz_loop_collapse(&plan.batch);
    if (gpu_of(&call))
        return gpu_of(&call)->farthest[points->dtype == ASZ_F64](&call, &plan);

    static const asz_threads alone = {0};
    const asz_threads *threads = &call.context->threads;
    const int64_t clouds = loop_count(&plan.batch);
    const int useful = asz_useful_threads(threads, work_of(&plan, CHOICES_PER_ROUND));
    const bool shares_clouds =
        clouds < useful && mul_saturated(plan.dimensions, useful - 1) >= LEAST_SHARED_COORDINATES;
    asz_parallel(shares_clouds ? &alone : threads, clouds,
                 mul_saturated(clouds, work_of(&plan, plan.wanted)), sample_clouds,
                 &(sampling){&plan, call.isa, shares_clouds ? threads : &alone});
    return ASZ_OK;
}
