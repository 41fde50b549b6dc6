/* Planning and running a product. The empty cases end here, for every back end. */
#include "matmul/product.h"

asz_status asz_check_product_dtypes(const asz_call *call, const asz_operand *operands) {
    const asz_operand *a = &operands[FORWARD_A];
    const bool halves = dtype_in(a->view->dtype, DTYPES_HALF);
    for (int i = 0; i < FORWARD_OPERANDS; i++) {
        const asz_tensor *t = operands[i].view;
        const bool widened = i != FORWARD_B && t && t->dtype == ASZ_F32 && halves,
                   narrowed = i == FORWARD_B && a->view->dtype == ASZ_F32 &&
                              dtype_in(t->dtype, DTYPES_HALF);
        if (!widened && !narrowed)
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
void asz_choose_rows(asz_product *p) {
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

static void transpose_product(asz_product *p) {
    const asz_matrix a = p->a;
    const int64_t rows = p->rows;
    p->a = transposed(p->b);
    p->b = transposed(a);
    p->c = transposed(p->c);
    p->out = transposed(p->out);
    p->rows = p->columns;
    p->columns = rows;
    asz_loop_exchange(&p->batch, PRODUCT_A, PRODUCT_B);
    asz_loop_exchange(&p->segments, PRODUCT_A, PRODUCT_B);
}

/* With few rows, reading b is the work; with many, a step is about four multiply-adds. */
static int64_t work_of(const asz_product *p) {
    enum { TERMS_PER_STEP = 4, EPILOGUE_TERMS = 4 };
    const int64_t terms = mul_saturated(p->depth, loop_count(&p->segments));
    return mul_saturated(loop_count(&p->batch) * p->columns,
                         mul_saturated(p->rows / TERMS_PER_STEP + 1, max64(terms, EPILOGUE_TERMS)));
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
    asz_choose_rows(product);
    if (gpu_of(call))
        return gpu_of(call)->product(call, product);
    product->transposed = asz_prefers_transposed(product, asz_traits_of(call->isa));
    if (product->transposed)
        transpose_product(product);

    const asz_threads *threads = &call->context->threads;
    const int64_t batch = loop_count(&product->batch), work = work_of(product);
    product->threads = (int)ceil_div(asz_useful_threads(threads, work), batch);
    product->parts = 0;
    asz_range_fn *const kernel =
        asz_take_route(call, &asz_product_routes, product)->kernel.items[call->isa][f64];
    if (SIMD_ISAS > 0 && !ASZ_SMALL_STACK && product->parts > 0)
        asz_multiply_in_parts(call, product, kernel, work);
    else
        asz_parallel(threads, batch * product->items_down * product->items_across, work, kernel,
                     product);
    return ASZ_OK;
}
