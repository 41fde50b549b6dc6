/* One item of a product: sets up the block loop for its method, and finishes its sums. */
#include "matmul/activation.h"
#include "matmul/dots.h"
#include "matmul/plan.h"
#include "matmul/sweeps.h"

enum { CHUNK = IS_SCALAR ? 16 : LARGE_STACK ? 256 : 64 };

typedef struct {
    block_loop loop;
    asz_matrix out, c;
    real alpha, beta;
    asz_activation activation;
} product_item;

INLINE bool is_dense_real(asz_matrix m) { return m.dtype == REAL_DTYPE && m.column == REAL_SIZE; }

/* Up to CHUNK results of one row, from its sums; NULL sums stand for no terms. */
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
        v_store(results + i, !c.data ? product
                             : sums  ? v_fma(v_load(results + i), beta, product)
                                     : v_mul(v_load(results + i), beta));
    }
    KERNEL(asz_activate)(item->activation, results, count);
    store_row(out.dtype, out.data, out.column, results, count);
}

/* The whole vectors of a row whose out and c are dense, in one pass. Returns their length. */
INLINE int64_t finish_vectors(const product_item *item, asz_dtype dtype, char *out, const char *c,
                              const real *sums, int64_t count) {
    const vreal alpha = v_set(item->alpha), beta = v_set(item->beta);
    const bool relu = item->activation == ASZ_ACT_RELU;
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        vreal result = v_mul(alpha, v_load(sums + i));
        if (c)
            result = v_fma(v_load_as(dtype, c + i * dtype_size(dtype)), beta, result);
        v_store_as(dtype, out + i * dtype_size(dtype),
                   relu ? activated(ASZ_ACT_RELU, result) : result);
    }
    return i;
}

static void finish_row(const product_item *item, int64_t row, int64_t column, const real *sums,
                       int64_t count) {
    const asz_matrix c = submatrix(item->c, 0, row, column),
                     out = submatrix(item->out, 0, row, column);
    int64_t i = 0;
    if (sums && item->activation <= ASZ_ACT_RELU && out.column == dtype_size(out.dtype) &&
        (!c.data || (c.dtype == out.dtype && c.column == out.column))) {
        if (REAL_IS_F64 || out.dtype == ASZ_F32)
            i = finish_vectors(item, REAL_DTYPE, out.data, c.data, sums, count);
        else if (dtype_is(out.dtype, ASZ_F16))
            i = finish_vectors(item, ASZ_F16, out.data, c.data, sums, count);
        else if (dtype_is(out.dtype, ASZ_BF16))
            i = finish_vectors(item, ASZ_BF16, out.data, c.data, sums, count);
    }
    for (; i < count; i += CHUNK)
        finish_chunk(item, row, column + i, sums ? sums + i : NULL, (int)min64(count - i, CHUNK));
}

/* ---- Sums on the stack: any output. ---- */

static void accumulate_into_sums(block_loop *loop, block_step *step) {
    const tile_target target = own_sums(step);
    (void)loop;
    KERNEL(asz_multiply_tiles)(step, &target);
}

static void finish_sums(block_loop *loop, block_step *step) {
    for (int r = 0; r < step->rows; r++)
        finish_row((product_item *)loop, step->row + r, step->column, step->sums + r * step->pitch,
                   step->columns);
}

/* ---- Sums in a dense output of reals: the tile itself applies alpha and beta. ---- */

static void accumulate_into_out(block_loop *loop, block_step *step) {
    const product_item *item = (product_item *)loop;
    const asz_matrix out = submatrix(item->out, 0, step->row, step->column);
    const asz_matrix from = step->first ? submatrix(item->c, 0, step->row, step->column) : out;
    const tile_target target = {(real *)out.data,    (const real *)from.data,
                                out.row / REAL_SIZE, from.row / REAL_SIZE,
                                item->alpha,         step->first ? item->beta : 1};
    KERNEL(asz_multiply_tiles)(step, &target);
}

static void finish_out(block_loop *loop, block_step *step) {
    const product_item *item = (product_item *)loop;
    for (int r = 0; r < step->rows && item->activation != ASZ_ACT_NONE; r++) {
        real *const row = (real *)submatrix(item->out, 0, step->row + r, step->column).data;
        KERNEL(asz_activate)(item->activation, row, step->columns);
    }
}

/* A result's error is at most half an ulp for each addition on its longest path: those within a
 * slice, then those of a run. 320 of them keep it below 2e-5. */
static void run_own_kernels(product_item *item, asz_product_method method) {
    block_loop *loop = &item->loop;
    loop->nc = loop->mc = WORKSPACE;
    loop->epilogue = finish_sums;
    loop->unpacked = loop->dense_micropanels = method != PRODUCT_TILES;
    if (!IS_SCALAR && method == PRODUCT_NARROW) {
        loop->kc = 128;
        loop->plain_slices = 128;
        loop->accumulate = KERNEL(asz_accumulate_direct);
    } else if (method == PRODUCT_DOTS || method == PRODUCT_ONE_DOT) {
        /* The fewer the rows, the more of b's columns can be read in one go. */
        const int sums = IS_SCALAR || method == PRODUCT_ONE_DOT ? 1
                         : loop->rows == 1                      ? 8
                         : loop->rows <= 4                      ? 2
                                                                : 1;
        loop->kc = sums * DOT_KC;
        loop->plain_slices = 56 / sums;
        loop->nc =
            loop->rows > MR ? 32 : WORKSPACE; /* so that later micropanels find b in the cache */
        loop->accumulate = !IS_SCALAR && method == PRODUCT_ONE_DOT ? KERNEL(asz_accumulate_one_dot)
                                                                   : KERNEL(asz_accumulate_dots);
    } else if (method == PRODUCT_ROWS) {
        loop->kc = IS_SCALAR ? 8 : 64;
        loop->plain_slices = IS_SCALAR ? 256 : 32;
        loop->accumulate = KERNEL(asz_accumulate_rows);
    } else {
        /* Strips that must be gathered are worth a wider, shallower panel. */
        loop->kc = LARGE_STACK && loop->a.column != dtype_size(loop->a.dtype) ? 136 : MAX_KC;
        loop->plain_slices = IS_SCALAR ? 256 : 128; /* of slices half as deep */
        loop->sums_in_output =
            is_dense_real(item->out) && (!item->c.data || is_dense_real(item->c)) && !is_long(loop);
        loop->accumulate = loop->sums_in_output ? accumulate_into_out : accumulate_into_sums;
        loop->epilogue = loop->sums_in_output ? finish_out : finish_sums;
    }
    run_blocks(loop);
}

/* BLAS adds to c only if c is out. Any other c, and the activation, take a second pass. */
static NOINLINE void run_blas(const asz_product *plan, product_item *item) {
    const block_loop *loop = &item->loop;
    const bool in_place = item->c.data == item->out.data;
    plan->blas->multiply(&(asz_gemm){item->out, loop->a, loop->b, loop->rows, loop->columns,
                                     loop->depth, plan->alpha, in_place ? plan->beta : 0});
    item->alpha = 1;
    if (in_place || (!item->c.data && item->activation == ASZ_ACT_NONE))
        return;
    for (int64_t r = 0; r < loop->rows; r++)
        finish_row(item, r, 0, (const real *)submatrix(item->out, 0, r, 0).data, loop->columns);
}

void KERNEL(asz_product_items)(const void *job, int64_t begin, int64_t end) {
    const asz_product *plan = job;
    if (!IS_SCALAR && plan->method == PRODUCT_SMALL) {
        KERNEL(asz_small_items)(plan, begin, end);
        return;
    }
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
                },
            .out = submatrix(plan->out, offset[PRODUCT_OUT], row, column),
            .c = submatrix(plan->c, offset[PRODUCT_C], row, column),
            .alpha = NUMBER(plan->alpha_real),
            .beta = NUMBER(plan->beta_real),
            .activation = plan->activation,
        };
        if (plan->method == PRODUCT_BLAS)
            run_blas(plan, &item);
        else if (plan->method != PRODUCT_NO_TERMS)
            run_own_kernels(&item, plan->method);
        else
            for (int64_t r = 0; r < item.loop.rows; r++)
                finish_row(&item, r, 0, NULL, item.loop.columns);
    }
}
