#include <string.h>

#include <anysize/search.h>

#include "distance/planner.h"
#include "distance/results.h"
#include "search/plan.h"

static asz_range_fn *const kernels[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_tree_walk);

enum { STEPS_PER_NEIGHBOUR = 400 };

/* Every address that a search reads follows from the header, so the rest may hold anything. */
static asz_status check_header(const asz_call *call, const asz_tensor *tree,
                               asz_tree_header *header) {
    if (tree->shape[0] < (int64_t)sizeof *header ||
        memcmp(tree->data, TREE_MARK, sizeof header->mark) != 0)
        return REFUSE(call, ASZ_ERR_ARGUMENT,
                      "tree does not start with a tree's header; asz_tree_build makes one");
    memcpy(header, tree->data, sizeof *header);
    if (header->version != TREE_VERSION)
        return REFUSE(call, ASZ_ERR_ARGUMENT,
                      "tree has format version %jd, but this library reads version %d",
                      (int64_t)header->version, TREE_VERSION);
    const int64_t bytes = asz_bytes_of_tree(header);
    if (bytes < 0)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "tree has a damaged header");
    if (bytes != tree->shape[0])
        return REFUSE(call, ASZ_ERR_ARGUMENT, "tree has %jd bytes, but its header says %jd",
                      tree->shape[0], bytes);
    return ASZ_OK;
}

static asz_status check_metric(const asz_call *call, const asz_search_options *options,
                               const asz_tensor *queries) {
    if (!options)
        return ASZ_OK;
    const asz_metric_plan metric = asz_plan_metric(&options->distance, queries);
    if (!sums_squares(&metric) && metric.formula != FORMULA_L1 && metric.formula != FORMULA_LINF)
        return REFUSE(call, ASZ_ERR_ARGUMENT,
                      "a tree's metric is Euclidean, its square, or a p of 1 or infinity; "
                      "asz_search takes any");
    return check_reserved(call, "options'", options->reserved);
}

/* Out of line, so that the kernels find the stack free of its operands. */
static NOINLINE asz_status check_call(asz_call *call, const asz_context *ctx,
                                      const asz_tensor *const *tensors,
                                      const asz_search_options *options) {
    asz_operand operands[SEARCH_OPERANDS] = {
        RESULT_OPERANDS(tensors[FOUND_DISTANCES], tensors[FOUND_INDICES], tensors[FOUND_COUNTS]),
        OPERAND("queries", tensors[QUERIES], ROLE_INPUT, DTYPES_ARITHMETIC),
        OPERAND("tree", tensors[POINTS], ROLE_INPUT | ROLE_UNCONVERTED, DTYPE_BIT(ASZ_U8)),
    };
    asz_tree_header header;
    TRY(asz_begin_call(call, "tree_search", ctx, operands, SEARCH_OPERANDS));
    TRY(asz_check_tree_memory(call, &operands[POINTS]));
    TRY(check_header(call, tensors[POINTS], &header));

    const asz_tensor points = {.dtype = header.real_bytes == 8 ? ASZ_F64 : ASZ_F32,
                               .ndim = 2,
                               .shape = {header.points, header.dimensions}};
    const asz_operand held = OPERAND("the tree", &points, ROLE_INPUT, DTYPES_ARITHMETIC);
    asz_tensor matrix;
    TRY(asz_check_points(call, &operands[FOUND_DISTANCES], &operands[QUERIES], &held,
                         options ? &options->distance : NULL, &matrix));
    TRY(check_metric(call, options, tensors[QUERIES]));
    return asz_check_results(call, operands, &matrix);
}

static void bind(asz_loop *loop, int operand, const asz_tensor *t) {
    asz_loop_bind(loop, operand, t, t && !is_empty(t) ? loop->ndim : 0);
}

/* Out of line too, for its temporaries. */
static NOINLINE void plan_walk(asz_walk_plan *plan, const asz_tensor *const *tensors, double radius,
                               const asz_search_options *options) {
    const asz_tensor *const distances = tensors[FOUND_DISTANCES],
                            *const indices = tensors[FOUND_INDICES],
                            *const counts = tensors[FOUND_COUNTS],
                            *const queries = tensors[QUERIES];
    const int last = queries->ndim - 1;
    *plan = (asz_walk_plan){
        .formula = asz_plan_metric(options ? &options->distance : NULL, queries).formula,
        .queries = matrix_of(queries, -1, last),
        .distances = matrix_of(distances, -1, last),
        .indices = matrix_of(indices, -1, last)};
    asz_open_tree(&plan->tree, tensors[POINTS]->data);
    asz_select_nearest(&plan->wanted, distances, plan->tree.points);
    asz_bound_selection(&plan->wanted, distances, counts, radius);
    asz_loop_init(&plan->outer, last, queries->shape);
    bind(&plan->outer, WALK_QUERY, queries);
    bind(&plan->outer, WALK_DISTANCES, distances);
    bind(&plan->outer, WALK_INDICES, indices);
    bind(&plan->outer, WALK_COUNT, counts);
    asz_loop_collapse(&plan->outer);
    plan->inner = asz_loop_take(&plan->outer, plan->outer.ndim - 1);
}

asz_status asz_tree_search(const asz_context *ctx, const asz_tensor *distances,
                           const asz_tensor *indices, const asz_tensor *counts,
                           const asz_tensor *queries, const asz_tensor *tree, double radius,
                           const asz_search_options *options) {
    const asz_tensor *const tensors[] = {distances, indices, counts, queries, tree};
    asz_call call;
    TRY(check_call(&call, ctx, tensors, options));
    TRY(asz_check_radius(&call, radius));
    if (is_empty(counts ? counts : distances))
        return ASZ_OK;

    asz_walk_plan plan;
    plan_walk(&plan, tensors, radius, options);
    const int64_t items = loop_count(&plan.outer) * plan.inner.size;
    asz_parallel(
        &call.context->threads, items,
        mul_saturated(items, mul_saturated(max64(plan.wanted.kept, 1), STEPS_PER_NEIGHBOUR)),
        kernels[call.isa][queries->dtype == ASZ_F64], &plan);
    return ASZ_OK;
}
