/* Planning and running a product. The empty cases end here, for every back end. */
#include "matmul/product.h"

static asz_range_fn *const kernels[ISA_SLOTS][2] = KERNEL_TABLE(asz_product_items);

enum {
    FEW_ROWS = 4,       /* so few that packing b would cost more than the product */
    MOST_DOT_ROWS = 18, /* packing that also transposes costs more still */
    ITEM_ROWS = 1032,
    PANEL_ELEMENTS = 16384
};

asz_status asz_check_product_dtypes(const asz_call *call, const asz_operand *operands) {
    const asz_operand *a = &operands[FORWARD_A];
    const bool halves = dtype_in(a->view->dtype, DTYPES_HALF);
    for (int i = 0; i < FORWARD_OPERANDS; i++) {
        const bool widened =
            i != FORWARD_B && operands[i].view && operands[i].view->dtype == ASZ_F32 && halves;
        if (!widened)
            TRY(asz_check_alike(call, &operands[i], 1, a));
    }
    return ASZ_OK;
}

asz_status asz_check_depths(const asz_call *call, const asz_operand *a, int a_dim,
                            const asz_operand *b, int b_dim) {
    if (a->view->shape[a_dim] == b->view->shape[b_dim])
        return ASZ_OK;
    return REFUSE(call, ASZ_ERR_SHAPE,
                  "%s %p and %s %p differ in the size that is summed over: %jd and %jd", a->name,
                  SHAPE(a->view), b->name, SHAPE(b->view), a->view->shape[a_dim],
                  b->view->shape[b_dim]);
}

void asz_plan_product(asz_product *product, const asz_tensor *out, const asz_tensor *a,
                      asz_matrix b, const asz_tensor *c) {
    product->out = matrix_of(out, -1, out->ndim - 1);
    product->a = matrix_of(a, -1, a->ndim - 1);
    product->b = b;
    product->c = c ? matrix_of(c, -1, c->ndim - 1) : (asz_matrix){0};
    product->columns = out->shape[out->ndim - 1];
    product->depth = a->shape[a->ndim - 1];
    product->alpha = product->beta = 1;
    product->activation = ASZ_ACT_NONE;
    product->segments.ndim = 0;

    asz_loop_init(&product->batch, out->ndim - 1, out->shape);
    asz_loop_bind(&product->batch, PRODUCT_OUT, out, out->ndim - 1);
    if (product->depth > 0)
        asz_loop_bind(&product->batch, PRODUCT_A, a, a->ndim - 1);
    if (c)
        asz_loop_bind(&product->batch, PRODUCT_C, c, c->ndim - 1);
}

/* The rows are the longest dimension of the batch along which b stays the same. */
static void choose_rows(asz_product *p) {
    asz_loop_collapse(&p->batch);
    int chosen = -1;
    for (int d = 0; d < p->batch.ndim; d++)
        if (p->batch.dim[d].stride[PRODUCT_B] == 0 &&
            (chosen < 0 || p->batch.dim[d].size >= p->batch.dim[chosen].size))
            chosen = d;
    const asz_loop_dim rows = asz_loop_take(&p->batch, chosen);
    p->rows = rows.size;
    p->out.row = rows.stride[PRODUCT_OUT];
    p->a.row = rows.stride[PRODUCT_A];
    p->c.row = rows.stride[PRODUCT_C];
}

static void exchange_factors(asz_loop *loop) {
    for (int d = 0; d < loop->ndim; d++) {
        const ptrdiff_t of_a = loop->dim[d].stride[PRODUCT_A];
        loop->dim[d].stride[PRODUCT_A] = loop->dim[d].stride[PRODUCT_B];
        loop->dim[d].stride[PRODUCT_B] = of_a;
    }
}

/* Vectors run along out's rows. So the transposed product is the better one if it has few rows
 * instead of few columns, or if out is column-major. A column-major a is slow to pack, and tips the
 * scale sooner. */
static void choose_orientation(asz_product *p) {
    const int size = dtype_size(p->a.dtype);
    const bool skinny =
        min64(p->rows, p->columns) <= FEW_ROWS ||
        (p->columns <= MOST_DOT_ROWS && p->rows > 8 * p->columns && p->a.row == size);
    if (skinny ? p->columns >= p->rows : magnitude(p->out.column) <= magnitude(p->out.row))
        return;
    const asz_matrix a = p->a;
    const int64_t rows = p->rows;
    p->a = transposed(p->b);
    p->b = transposed(a);
    p->c = transposed(p->c);
    p->out = transposed(p->out);
    p->rows = p->columns;
    p->columns = rows;
    exchange_factors(&p->batch);
    exchange_factors(&p->segments);
}

static bool is_dense_row(asz_matrix m, int64_t length) {
    return m.column == dtype_size(m.dtype) || length == 1;
}

/* The simpler kernels leave the scalar path its small code, and do not convert. */
static bool is_plain(const asz_call *call, const asz_product *p) {
    return call->isa != ASZ_ISA_SCALAR && dtype_in(p->b.dtype, DTYPES_ARITHMETIC);
}

static bool is_one_dot(const asz_product *p) {
    return p->rows == 1 && p->columns == 1 && is_dense_row(p->a, p->depth) &&
           is_dense_row(transposed(p->b), p->depth);
}

static bool is_small(const asz_product *p) {
    const int size = dtype_size(p->b.dtype);
    if (p->depth == 0 || p->depth > SMALL_DEPTH || p->columns > SMALL_B_BYTES ||
        p->segments.ndim > 0 || p->a.dtype != p->out.dtype || !is_dense_row(p->out, p->columns) ||
        (p->c.data && !is_dense_row(p->c, p->columns)))
        return false;
    /* Dot products are better for a long a against few columns, and for few rows against a long b.
     */
    if (p->depth >= 32 && !is_one_dot(p) &&
        (p->columns <= FEW_ROWS || (p->rows <= FEW_ROWS && p->b.row == size)))
        return false;
    if (p->columns <= FEW_ROWS && p->rows > 64 && p->a.row == size)
        return false;
    return is_dense_row(p->b, p->columns)
               ? p->depth * p->columns * size <= SMALL_B_BYTES
               : p->columns * size <= 64 && p->depth * 64 <= SMALL_PACKED_BYTES;
}

static asz_product_method choose_method(const asz_call *call, const asz_product *p) {
    const int size = dtype_size(p->b.dtype);
    if (p->depth == 0)
        return PRODUCT_NO_TERMS;
    if (p->blas && p->segments.ndim == 0 &&
        p->blas->accepts(
            &(asz_gemm){p->out, p->a, p->b, p->rows, p->columns, p->depth, p->alpha, 0}))
        return PRODUCT_BLAS;
    if (is_plain(call, p) && is_one_dot(p))
        return PRODUCT_ONE_DOT;
    if (is_plain(call, p) && p->b.column == size && p->columns < 16 && p->rows <= 6)
        return PRODUCT_NARROW;
    if (p->b.row == size && p->rows <= MOST_DOT_ROWS && p->depth >= 12 * p->rows)
        return PRODUCT_DOTS;
    return p->b.column == size && p->rows <= FEW_ROWS && p->columns >= 16 ? PRODUCT_ROWS
                                                                          : PRODUCT_TILES;
}

/* No sum depends on where an item ends, so items may follow the number of threads. */
static void choose_items(asz_product *p, int64_t batch, int64_t threads) {
    const int64_t wanted = ceil_div(threads, batch);
    if (p->method == PRODUCT_BLAS || p->method == PRODUCT_SMALL) {
        p->item_columns = p->columns;
        p->item_rows = ceil_div(p->rows, wanted);
    } else {
        const int64_t nc = p->method == PRODUCT_TILES
                               ? max64(PANEL_ELEMENTS / max64(p->depth, 32) / 64, 2) * 64
                           : p->rows == 1 ? 4096
                                          : 2048;
        p->item_columns = min64(nc, ceil_div(ceil_div(p->columns, wanted), 64) * 64);
        const int64_t across = ceil_div(p->columns, p->item_columns);
        const int64_t down = max64(
            ceil_div(p->rows, ITEM_ROWS),
            p->method == PRODUCT_TILES && across % wanted && across < 4 * wanted ? wanted : 1);
        p->item_rows = ceil_div(ceil_div(p->rows, down), 6) * 6;
    }
    p->items_down = ceil_div(p->rows, p->item_rows);
    p->items_across = ceil_div(p->columns, p->item_columns);
}

asz_status asz_run_product(const asz_call *call, asz_product *product) {
    const bool f64 = product->out.dtype == ASZ_F64;
    if (product->alpha == 0)
        product->depth = 0;
    if (product->beta == 0)
        product->c.data = NULL;
    if (product->depth == 0 && product->beta == 1 && product->c.data == product->out.data)
        return ASZ_OK;
    product->alpha_real = number_of(product->alpha, f64);
    product->beta_real = number_of(product->beta, f64);
    product->blas = call->context->blas;
    choose_rows(product);
    if (gpu_of(call))
        return gpu_of(call)->product[f64](call, product);
    if (is_plain(call, product) && is_small(product)) {
        product->method = PRODUCT_SMALL;
    } else {
        choose_orientation(product);
        product->method = choose_method(call, product);
    }

    /* With few rows, reading b is the work; with many, a step is about four multiply-adds. */
    const int64_t batch = loop_count(&product->batch);
    const int64_t terms = mul_saturated(product->depth, loop_count(&product->segments));
    const int64_t work = mul_saturated(batch * product->columns,
                                       mul_saturated(product->rows / 4 + 1, max64(terms, 4)));
    choose_items(product, batch, asz_useful_threads(&call->context->threads, work));
    asz_parallel(&call->context->threads, batch * product->items_down * product->items_across, work,
                 kernels[call->isa][f64], product);
    return ASZ_OK;
}
