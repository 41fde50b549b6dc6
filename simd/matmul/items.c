#include "matmul/items.h"

#include "matmul/activation.h"

/* Results that are staged on the stack at a time. */
enum { CHUNK = IS_SCALAR ? 16 : LARGE_STACK ? 256 : 64 };

/* Up to CHUNK results of one row, from its sums; NULL sums stand for no terms. Which of two NaNs
 * a sum keeps may depend on its place in an item, so all become one. */
static void finish_chunk(const product_item *item, int64_t row, int64_t column, const real *sums,
                         int count) {
    VEC_ALIGNED real results[CHUNK];
    const asz_matrix c = submatrix(item->c, 0, row, column),
                     out = submatrix(item->out, 0, row, column);
    const vreal alpha = v_set(item->alpha), beta = v_set(item->beta);
    v_store(results + whole_vectors(count) - LANES, v_zero());
    if (c.data)
        load_row(results, c.dtype, c.data, c.column, count);
    for (int i = 0; i < count; i += LANES) {
        const vreal product =
            !sums ? v_zero()
                  : v_mul(alpha,
                          i + LANES <= count ? v_load(sums + i) : v_load_n(sums + i, count - i));
        v_store(results + i, with_plain_nan(!c.data ? product
                                            : sums  ? v_fma(v_load(results + i), beta, product)
                                                    : v_mul(v_load(results + i), beta)));
    }
    KERNEL(asz_activate)(item->plan->activation, results, count);
    store_row(out.dtype, out.data, out.column, results, count);
}

/* The whole vectors of a row whose out and c are dense, in one pass. Returns their length. */
INLINE ptrdiff_t finish_vectors(const product_item *item, asz_dtype dtype, char *out, const char *c,
                                const real *sums, ptrdiff_t count) {
    const vreal alpha = v_set(item->alpha), beta = v_set(item->beta);
    const bool relu = item->plan->activation == ASZ_ACT_RELU;
    ptrdiff_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        vreal result = v_mul(alpha, v_load(sums + i));
        if (c)
            result = v_fma(v_load_as(dtype, c + i * dtype_size(dtype)), beta, result);
        result = with_plain_nan(result);
        v_store_as(dtype, out + i * dtype_size(dtype),
                   relu ? activated(ASZ_ACT_RELU, result) : result);
    }
    return i;
}

void finish_row(const product_item *item, int64_t row, int64_t column, const real *sums,
                int64_t count) {
    const asz_matrix c = submatrix(item->c, 0, row, column),
                     out = submatrix(item->out, 0, row, column);
    int64_t i = 0;
    if (sums && item->plan->activation <= ASZ_ACT_RELU && out.column == dtype_size(out.dtype) &&
        (!c.data || (c.dtype == out.dtype && c.column == out.column))) {
        if (REAL_IS_F64 || out.dtype == ASZ_F32)
            i = finish_vectors(item, REAL_DTYPE, out.data, c.data, sums, (ptrdiff_t)count);
        else if (dtype_is(out.dtype, ASZ_F16))
            i = finish_vectors(item, ASZ_F16, out.data, c.data, sums, (ptrdiff_t)count);
        else if (dtype_is(out.dtype, ASZ_BF16))
            i = finish_vectors(item, ASZ_BF16, out.data, c.data, sums, (ptrdiff_t)count);
    }
    for (; i < count; i += CHUNK)
        finish_chunk(item, row, column + i, sums ? sums + i : NULL, (int)min64(count - i, CHUNK));
}

static void finish_sums(block_loop *loop, block_step *step) {
    for (int r = 0; r < step->rows; r++)
        finish_row((product_item *)loop, step->row + r, step->column, step->sums + r * step->pitch,
                   step->columns);
}

void multiply_items(const asz_product *plan, int64_t begin, int64_t end,
                    void (*multiply)(product_item *item)) {
    const bool parted = plan->items_down > 1 || plan->items_across > 1;
    for (int64_t index = begin; index < end; index++) {
        const int64_t band = parted ? index / plan->items_across : 0;
        const int64_t row = parted ? band % plan->items_down * plan->item_rows : 0;
        const int64_t column = parted ? index % plan->items_across * plan->item_columns : 0;
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&plan->batch, parted ? band / plan->items_down : index, offset);
        product_item item = {
            .loop =
                {
                    .a = submatrix(plan->a, offset[PRODUCT_A], row, 0),
                    .b = submatrix(plan->b, offset[PRODUCT_B], 0, column),
                    .rows = min64(plan->rows - row, plan->item_rows),
                    .columns = min64(plan->columns - column, plan->item_columns),
                    .depth = plan->depth,
                    .segments = &plan->segments,
                    .nc = WORKSPACE,
                    .mc = WORKSPACE,
                    .epilogue = finish_sums,
                },
            .plan = plan,
            .out = submatrix(plan->out, offset[PRODUCT_OUT], row, column),
            .c = submatrix(plan->c, offset[PRODUCT_C], row, column),
            .alpha = NUMBER(plan->alpha_real),
            .beta = NUMBER(plan->beta_real),
        };
        if (plan->depth > 0)
            multiply(&item);
        else
            for (int64_t r = 0; r < item.loop.rows; r++)
                finish_row(&item, r, 0, NULL, item.loop.columns);
    }
}
