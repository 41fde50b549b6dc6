#include <string.h>

#include <anysize/search.h>

#include "search/plan.h"

static asz_range_fn *const copy_kernels[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_tree_copy);
static asz_range_fn *const split_kernels[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_tree_split);
static asz_range_fn *const box_kernels[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_tree_boxes);

enum { STEPS_PER_SPLIT_POINT = 16, SUBTREES_PER_THREAD = 4 };

static NOINLINE asz_status check_call(asz_call *call, const asz_context *ctx,
                                      const asz_tensor *tree, const asz_tensor *points) {
    asz_operand operands[] = {
        OPERAND("tree", tree, ROLE_OUTPUT | ROLE_UNCONVERTED, DTYPE_BIT(ASZ_U8)),
        OPERAND("points", points, ROLE_INPUT, DTYPES_ARITHMETIC),
    };
    TRY(asz_begin_call(call, "tree_build", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_tree_memory(call, &operands[0]));
    TRY(asz_check_rank(call, &operands[1], 2, 2));
    if (points->shape[1] < 1 || points->shape[1] > MOST_TREE_DIMENSIONS)
        return REFUSE(call, ASZ_ERR_SHAPE,
                      "points has %jd columns, but a tree takes 1 to %d; asz_search takes any",
                      points->shape[1], MOST_TREE_DIMENSIONS);
    const int64_t bytes = asz_tree_bytes(points);
    if (bytes < 0)
        return REFUSE(call, ASZ_ERR_TOO_LARGE, "points has %jd rows, but a tree takes up to 2^%d",
                      points->shape[0], POINT_BITS);
    if (tree->shape[0] != bytes)
        return REFUSE(
            call, ASZ_ERR_ARGUMENT,
            "tree has %jd bytes, but these points need just %jd, which asz_tree_bytes gives",
            tree->shape[0], bytes);
    return asz_check_overlap(call, operands, COUNT_OF(operands));
}

/* The first splits go level by level, until there are subtrees enough for the threads. */
static void split(const asz_call *call, asz_build_plan *plan, bool f64) {
    const ptrdiff_t leaves = plan->tree.blocks[0];
    const int64_t work = mul_saturated(*plan->finite_points, STEPS_PER_SPLIT_POINT),
                  all = mul_saturated(work, (int64_t)FAN_BITS * plan->tree.levels);
    const int subtrees =
        SUBTREES_PER_THREAD * (asz_useful_threads(&call->context->threads, all) - 1);
    for (plan->span = 1; plan->span < leaves;)
        plan->span *= 2;
    for (plan->to_the_leaves = false; plan->span > 1 && !plan->to_the_leaves; plan->span /= 2) {
        const int64_t items = ceil_div(leaves, plan->span);
        plan->to_the_leaves = items > subtrees;
        asz_parallel(&call->context->threads, items, plan->to_the_leaves ? all : work,
                     split_kernels[call->isa][f64], plan);
    }
}

asz_status asz_tree_build(const asz_context *ctx, const asz_tensor *tree,
                          const asz_tensor *points) {
    asz_call call;
    TRY(check_call(&call, ctx, tree, points));
    avoid_flushing(&call); /* A tree is the same on every instruction set. */
    const bool f64 = points->dtype == ASZ_F64;
    asz_tree_header header = asz_tree_header_for(points->dtype, points->shape[0], points->shape[1]);
    asz_build_plan plan = {.points = matrix_of(points, 0, 1),
                           .finite_points = &header.finite_points};
    memset(tree->data, 0, (size_t)tree->shape[0]);
    memcpy(tree->data, &header, sizeof header);
    asz_open_tree(&plan.tree, tree->data);
    copy_kernels[call.isa][f64](&plan, 0, header.points);

    memcpy(tree->data, &header, sizeof header);
    asz_open_tree(&plan.tree, tree->data);
    split(&call, &plan, f64);
    for (plan.level = 1; plan.level < plan.tree.levels; plan.level++)
        asz_parallel(&call.context->threads, plan.tree.blocks[plan.level],
                     (int64_t)plan.tree.blocks[plan.level - 1] * FAN * plan.tree.dimensions,
                     box_kernels[call.isa][f64], &plan);
    return ASZ_OK;
}
