/* OpenBLAS for large products. It reports a bad argument on stdout and returns no status, so it
 * gets only what is known to be good. Its gemv is never called: that one skips beta when K is 0 and
 * overflows on negative increments, and our own kernels run at memory speed there anyway. Its
 * thread setting belongs to the process, and is left alone. */
#include "matmul/blas.h"

#if ASZ_WITH_OPENBLAS
#include <limits.h>

#include <cblas.h>

#include "adapters/fork.h"

/* Its sums are not compensated. */
enum { LONGEST_SUM = 65536 };

typedef struct {
    enum CBLAS_TRANSPOSE order;
    int leading; /* 0 if the strides cannot be expressed */
} blas_layout;

static blas_layout layout_of(asz_matrix m, int64_t rows, int64_t columns) {
    const int size = dtype_size(m.dtype);
    const bool by_rows = m.column == size;
    const int64_t leading = (by_rows ? m.row : m.column) / size;
    const bool fits =
        (by_rows || m.row == size) && leading >= (by_rows ? columns : rows) && leading <= INT_MAX;
    return (blas_layout){by_rows ? CblasNoTrans : CblasTrans, fits ? (int)leading : 0};
}

static bool accepts(const asz_gemm *g) {
    const asz_dtype dtype = g->out.dtype;
    if (!dtype_in(dtype, DTYPES_ARITHMETIC) || g->a.dtype != dtype || g->b.dtype != dtype)
        return false;
    if (max64(g->rows, g->columns) > INT_MAX || g->depth > LONGEST_SUM)
        return false;
    const blas_layout out = layout_of(g->out, g->rows, g->columns);
    return out.leading && out.order == CblasNoTrans && layout_of(g->a, g->rows, g->depth).leading &&
           layout_of(g->b, g->depth, g->columns).leading;
}

static void multiply(const asz_gemm *g) {
    const blas_layout a = layout_of(g->a, g->rows, g->depth),
                      b = layout_of(g->b, g->depth, g->columns);
    const int m = (int)g->rows, n = (int)g->columns, k = (int)g->depth,
              out = layout_of(g->out, m, n).leading;
    if (g->out.dtype == ASZ_F64)
        cblas_dgemm(CblasRowMajor, a.order, b.order, m, n, k, g->alpha, (const double *)g->a.data,
                    a.leading, (const double *)g->b.data, b.leading, g->beta, (double *)g->out.data,
                    out);
    else
        cblas_sgemm(CblasRowMajor, a.order, b.order, m, n, k, (float)g->alpha,
                    (const float *)g->a.data, a.leading, (const float *)g->b.data, b.leading,
                    (float)g->beta, (float *)g->out.data, out);
}

const asz_blas *asz_openblas(void) {
    static const asz_blas adapter = {accepts, multiply};
    asz_survive_fork();
    return &adapter;
}
#else
const asz_blas *asz_openblas(void) { return NULL; }
#endif
