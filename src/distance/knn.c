#include <math.h>

#include "distance/planner.h"

enum { DISTANCES, INDICES, QUERIES, POINTS, KNN_OPERANDS };

/* The route "parts", for too few queries to share out. The points are cut into parts instead, and
 * each part finds its own k nearest. */
typedef struct {
    const asz_distance_plan *plan;
    asz_range_fn *kernel;
    int parts;
    /* All parts' indices, and then all their distances. */
    union {
        int64_t indices[PARTS_BYTES / sizeof(int64_t)];
        float f32[PARTS_BYTES / sizeof(float)];
        double f64[PARTS_BYTES / sizeof(double)];
    } room;
    int first_distance; /* in `f32` or `f64` */
} parted_search;

static void search_parts(const void *job, int64_t begin, int64_t end) {
    parted_search *search = *(parted_search *const *)job;
    for (int64_t part = begin; part < end; part++) {
        asz_distance_plan plan = *search->plan;
        const int64_t first = part_start(plan.columns, part, search->parts),
                      at = part * plan.rows * plan.neighbours;
        const ptrdiff_t size = dtype_size(plan.out.dtype), k = (ptrdiff_t)plan.neighbours;
        plan.y = submatrix(plan.y, 0, first, 0);
        plan.columns = part_start(plan.columns, part + 1, search->parts) - first;
        plan.out = (asz_matrix){(char *)&search->room + (search->first_distance + at) * size,
                                plan.out.dtype, k * size, size};
        plan.indices =
            (asz_matrix){(char *)&search->room.indices[at], ASZ_I64, k * INDEX_BYTES, INDEX_BYTES};
        search->kernel(&plan, 0, 1);
    }
}

static double distance_at(const parted_search *search, int64_t at) {
    at += search->first_distance;
    return search->plan->metric.f64 ? search->room.f64[at] : (double)search->room.f32[at];
}

/* Earlier parts have the lower indices, so they win ties. */
static void merge_parts(const parted_search *search, int64_t row) {
    const asz_distance_plan *plan = search->plan;
    int64_t next[MOST_PARTS] = {0};
    for (int part = 0; part < search->parts; part++)
        next[part] = (part * plan->rows + row) * plan->neighbours;
    for (int64_t rank = 0; rank < plan->neighbours; rank++) {
        int best = 0;
        for (int part = 1; part < search->parts; part++) {
            const double rival = distance_at(search, next[part]),
                         leader = distance_at(search, next[best]);
            best = rival < leader || (isnan(leader) && !isnan(rival)) ? part : best;
        }
        void *distance = plan->out.data + row * plan->out.row + rank * plan->out.column;
        if (plan->metric.f64)
            *(double *)distance = search->room.f64[search->first_distance + next[best]];
        else
            *(float *)distance = search->room.f32[search->first_distance + next[best]];
        *(int64_t *)(plan->indices.data + row * plan->indices.row + rank * plan->indices.column) =
            part_start(plan->columns, best, search->parts) + search->room.indices[next[best]++];
    }
}

static NOINLINE void search_in_parts(const asz_call *call, const asz_distance_plan *plan,
                                     asz_range_fn *kernel, int64_t work) {
    parted_search search = {.plan = plan, .kernel = kernel, .parts = plan->parts};
    search.first_distance = (int)(plan->parts * plan->rows * plan->neighbours * INDEX_BYTES /
                                  dtype_size(plan->out.dtype));
    asz_parallel(&call->context->threads, plan->parts, work, search_parts,
                 &(parted_search *){&search});
    for (int64_t row = 0; row < plan->rows; row++)
        merge_parts(&search, row);
}

static void search(const asz_call *call, asz_distance_plan *plan) {
    enum { READING_COSTS_ROWS = 4 }; /* Fewer queries take as long, to read the points. */
    const int64_t batch = loop_count(&plan->batch);
    const int64_t work = asz_distance_work(
        &plan->metric, mul_saturated(batch * max64(plan->rows, READING_COSTS_ROWS), plan->columns));
    plan->threads = asz_useful_threads(&call->context->threads, work);
    asz_range_fn *const kernel =
        asz_take_route(call, &asz_knn_routes, plan)->kernel.items[call->isa][plan->metric.f64];
    asz_route_distances(call, plan);
    if (plan->parts > 1)
        search_in_parts(call, plan, kernel, work);
    else
        asz_parallel(&call->context->threads, batch * plan->items_down * plan->items_across, work,
                     kernel, plan);
}

static asz_status check_tensors(asz_call *call, const asz_operand *operands,
                                const asz_distance_options *options) {
    const asz_tensor *distances = operands[DISTANCES].view;
    asz_tensor matrix;
    TRY(asz_check_points(call, &operands[DISTANCES], &operands[QUERIES], &operands[POINTS], options,
                         &matrix));
    TRY(asz_check_rank(call, &operands[DISTANCES], matrix.ndim, matrix.ndim));
    const int last = matrix.ndim - 1;
    if (distances->shape[last] > matrix.shape[last])
        return REFUSE(call, ASZ_ERR_SHAPE, "k is %jd but there are only %jd points",
                      distances->shape[last], matrix.shape[last]);
    matrix.shape[last] = distances->shape[last];
    TRY(asz_check_shape(call, &operands[DISTANCES], matrix.ndim, matrix.shape));
    TRY(asz_check_shape(call, &operands[INDICES], matrix.ndim, matrix.shape));
    return asz_check_overlap(call, operands, KNN_OPERANDS);
}

/* Out of line, so that the kernels find the stack free of its operands. */
static NOINLINE asz_status check_call(asz_call *call, const asz_context *ctx,
                                      const asz_tensor *distances, const asz_tensor *indices,
                                      const asz_tensor *queries, const asz_tensor *points,
                                      const asz_distance_options *options) {
    asz_operand operands[KNN_OPERANDS] = {
        OPERAND("distances", distances, ROLE_OUTPUT, DTYPES_ARITHMETIC),
        OPERAND("indices", indices, ROLE_OUTPUT | ROLE_UNCONVERTED, DTYPE_BIT(ASZ_I64)),
        OPERAND("queries", queries, ROLE_INPUT, DTYPES_POINTS),
        OPERAND("points", points, ROLE_INPUT, DTYPES_POINTS),
    };
    TRY(asz_begin_call(call, "knn", ctx, operands, KNN_OPERANDS));
    return check_tensors(call, operands, options);
}

asz_status asz_knn(const asz_context *ctx, const asz_tensor *distances, const asz_tensor *indices,
                   const asz_tensor *queries, const asz_tensor *points,
                   const asz_distance_options *options) {
    asz_call call;
    TRY(check_call(&call, ctx, distances, indices, queries, points, options));
    if (is_empty(distances))
        return ASZ_OK;

    asz_distance_plan plan;
    asz_plan_distances(&plan, distances, indices, queries, points, options);
    if (gpu_of(&call))
        return gpu_of(&call)->neighbours(&call, &plan);
    search(&call, &plan);
    return ASZ_OK;
}
