#include <math.h>

#include "distance/planner.h"

static asz_range_fn *const kernels[ISA_SLOTS][2] = KERNEL_TABLE(asz_neighbour_items);

enum { DISTANCES, INDICES, QUERIES, POINTS, KNN_OPERANDS };
enum { MOST_PARTS = 8, PARTS_ROOM = 256 };

/* An item's heaps should stay in the cache, but it must be worth packing the points for. */
enum { MOST_ITEM_ROWS = 1032, LEAST_ITEM_ROWS = 66, CACHED_NEIGHBOURS = 16384 };

/* Too few queries to share out: the points are cut into parts instead, each with its own nearest.
 */
typedef struct {
    const asz_distance_plan *plan;
    asz_range_fn *kernel;
    int parts;
    union {
        float f32[PARTS_ROOM];
        double f64[PARTS_ROOM];
    } distances;
    int64_t indices[PARTS_ROOM];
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
        plan.out =
            (asz_matrix){(char *)&search->distances + at * size, plan.out.dtype, k * size, size};
        plan.indices = (asz_matrix){(char *)&search->indices[at], ASZ_I64, k * 8, 8};
        search->kernel(&plan, 0, 1);
    }
}

static double distance_at(const parted_search *search, int64_t at) {
    return search->plan->metric.f64 ? search->distances.f64[at] : (double)search->distances.f32[at];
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
            *(double *)distance = search->distances.f64[next[best]];
        else
            *(float *)distance = search->distances.f32[next[best]];
        *(int64_t *)(plan->indices.data + row * plan->indices.row + rank * plan->indices.column) =
            part_start(plan->columns, best, search->parts) + search->indices[next[best]++];
    }
}

static NOINLINE void search_in_parts(const asz_call *call, const asz_distance_plan *plan, int parts,
                                     int64_t work) {
    parted_search search = {
        .plan = plan, .kernel = kernels[call->isa][plan->metric.f64], .parts = parts};
    asz_parallel(&call->context->threads, parts, work, search_parts, &(parted_search *){&search});
    for (int64_t row = 0; row < plan->rows; row++)
        merge_parts(&search, row);
}

/* A pair's distance does not depend on its item, so items may follow the number of threads. */
static void search(const asz_call *call, asz_distance_plan *plan) {
    const int64_t batch = loop_count(&plan->batch);
    const int64_t work = asz_distance_work(
        &plan->metric, mul_saturated(batch * max64(plan->rows, 4), plan->columns));
    if (plan->exchanged) {
        plan->items_across = ceil_div(plan->columns, NEAREST_ITEM_QUERIES);
        asz_parallel(&call->context->threads, batch * plan->items_across, work,
                     kernels[call->isa][plan->metric.f64], plan);
        return;
    }
    const int64_t threads = asz_useful_threads(&call->context->threads, work);
    const int64_t parts =
        min64(min64(threads, MOST_PARTS), min64(PARTS_ROOM / (plan->rows * plan->neighbours),
                                                plan->columns / plan->neighbours));
    const bool parted =
        batch == 1 && parts > 1 && plan->rows <= 6 * threads && call->isa != ASZ_ISA_SCALAR;

    const int64_t wanted = parted ? 1 : ceil_div(threads, batch);
    const int64_t most_rows =
        min64(max64(CACHED_NEIGHBOURS / plan->neighbours, LEAST_ITEM_ROWS), MOST_ITEM_ROWS);
    plan->item_rows =
        ceil_div(plan->rows, ceil_div(ceil_div(plan->rows, most_rows), wanted) * wanted);
    plan->items_down = ceil_div(plan->rows, plan->item_rows);
    if (parted)
        search_in_parts(call, plan, (int)parts, work);
    else
        asz_parallel(&call->context->threads, batch * plan->items_down, work,
                     kernels[call->isa][plan->metric.f64], plan);
}

static asz_status check_tensors(const asz_call *call, const asz_operand *operands,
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
    asz_plan_distances(&plan, &call, distances, indices, queries, points, options);
    if (gpu_of(&call))
        return gpu_of(&call)->neighbours[plan.metric.f64](&call, &plan);
    search(&call, &plan);
    return ASZ_OK;
}
