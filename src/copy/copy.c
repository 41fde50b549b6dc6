#include <anysize/copy.h>

#include "copy/plan.h"
#include "core/check.h"

static asz_range_fn *const kernels[KERNEL_SLOTS][2] = KERNEL_TABLE_WITH_F64(asz_copy_blocks);

enum { BLOCK_ELEMENTS = 1 << 14, TRANSPOSED_SIDE = 64, SHORT_ROW = 8 };

static void plan_copy(asz_copy_plan *plan, const asz_tensor *dst, const asz_tensor *src) {
    plan->dst = dst->data;
    plan->src = src->data;
    plan->dst_dtype = dst->dtype;
    plan->src_dtype = src->dtype;

    asz_loop *loop = &plan->planes;
    asz_loop_init(loop, dst->ndim, dst->shape);
    asz_loop_bind(loop, COPY_DST, dst, dst->ndim);
    asz_loop_bind(loop, COPY_SRC, src, src->ndim);
    asz_loop_sort(loop, COPY_DST);
    asz_loop_collapse(loop);
}

/* Takes the rows and the columns out of the loop, which leaves the planes. */
static void choose_blocks(asz_copy_plan *plan) {
    asz_loop *loop = &plan->planes;
    const asz_loop_dim inner = asz_loop_take(loop, loop->ndim - 1);
    const asz_loop_dim next = asz_loop_take(loop, nearest_in_src(loop, inner.stride[COPY_SRC]));

    const bool turned = inner.size < SHORT_ROW && next.size > inner.size;
    plan->columns = turned ? next : inner;
    plan->rows = turned ? inner : next;
    const bool transposed = next.stride[COPY_SRC] != 0 &&
                            magnitude(next.stride[COPY_SRC]) < magnitude(inner.stride[COPY_SRC]);
    const int widest = turned || (transposed && next.size < SHORT_ROW) ? BLOCK_ELEMENTS / SHORT_ROW
                       : transposed                                    ? TRANSPOSED_SIDE
                                                                       : BLOCK_ELEMENTS;
    plan->block_columns = (int)min64(plan->columns.size, widest);
    plan->block_rows = (int)min64(plan->rows.size, BLOCK_ELEMENTS / plan->block_columns);
    plan->blocks_across = ceil_div(plan->columns.size, plan->block_columns);
    plan->blocks_down = ceil_div(plan->rows.size, plan->block_rows);
}

/* Whether the elements must travel in f64 lanes to be rounded only once, or moved whole. Those
 * lanes also turn floats into i64 by vectors. */
static bool needs_f64(const asz_copy_plan *plan) {
    const asz_dtype dst = plan->dst_dtype, src = plan->src_dtype;
    if (dst == src)
        return dtype_size(dst) == 8;
    if (dst == ASZ_F32 && src == ASZ_I32)
        return false;
    if (dst == ASZ_F16 && (src == ASZ_I32 || src == ASZ_I64)) /* f16 ends before f32 rounds */
        return false;
    if (SIMD_ISAS > 0 && dst == ASZ_I64 && dtype_in(src, DTYPES_FLOAT))
        return true;
    return dtype_in(dst, DTYPE_BIT(ASZ_F64)) ||
           dtype_in(src, DTYPE_BIT(ASZ_F64) | DTYPE_BIT(ASZ_I32) | DTYPE_BIT(ASZ_I64));
}

asz_status asz_copy(const asz_context *ctx, const asz_tensor *dst, const asz_tensor *src) {
    asz_operand operands[] = {
        OPERAND("dst", dst, ROLE_OUTPUT, DTYPES_ALL),
        OPERAND("src", src, ROLE_INPUT, DTYPES_ALL),
    };
    asz_call call;
    TRY(asz_begin_call(&call, "copy", ctx, operands, COUNT_OF(operands)));
    if (dtype_in(dst->dtype, DTYPES_COMPLEX) || dtype_in(src->dtype, DTYPES_COMPLEX))
        TRY(asz_check_alike(&call, &operands[COPY_DST], 1, &operands[COPY_SRC]));
    TRY(asz_check_broadcast(&call, &operands[COPY_SRC], &operands[COPY_DST]));
    TRY(asz_check_overlap(&call, operands, COUNT_OF(operands)));
    const int64_t count = operands[COPY_DST].extent.count;
    if (count == 0)
        return ASZ_OK;

    asz_copy_plan plan;
    plan_copy(&plan, dst, src);
    if (gpu_of(&call))
        return gpu_of(&call)->copy(&call, &plan);
    choose_blocks(&plan);
    const bool f64 = needs_f64(&plan);
    suit_isa(&call, f64);
    asz_parallel(&call.context->threads,
                 loop_count(&plan.planes) * plan.blocks_down * plan.blocks_across, count,
                 kernels[call.isa][f64], &plan);
    return ASZ_OK;
}
