/* The linker routes OpenBLAS's two entry points through here. */
#include "matmul/openblas_spy.h"

#include "core/config.h"
#include "kit/test.h"

#if ASZ_WITH_OPENBLAS
#include <cblas.h>

atomic_int openblas_calls;

static void watch(enum CBLAS_TRANSPOSE a, enum CBLAS_TRANSPOSE b, int m, int n, int k, double alpha,
                  int lda, int ldb, int ldc) {
    CHECK(m > 0 && n > 0 && k > 0 && k <= 65536 && alpha != 0);
    /* Its kernels for small matrices, on the processors that have them, sum too loosely. */
    CHECK((double)m * n * k > 1e6);
    CHECK(lda >= (a == CblasNoTrans ? k : m) && ldb >= (b == CblasNoTrans ? n : k) && ldc >= n);
    openblas_calls++;
}

__typeof__(cblas_sgemm) __real_cblas_sgemm, __wrap_cblas_sgemm;
__typeof__(cblas_dgemm) __real_cblas_dgemm, __wrap_cblas_dgemm;

void __wrap_cblas_sgemm(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE ta, enum CBLAS_TRANSPOSE tb,
                        int m, int n, int k, float alpha, const float *a, int lda, const float *b,
                        int ldb, float beta, float *c, int ldc) {
    watch(ta, tb, m, n, k, alpha, lda, ldb, ldc);
    __real_cblas_sgemm(order, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void __wrap_cblas_dgemm(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE ta, enum CBLAS_TRANSPOSE tb,
                        int m, int n, int k, double alpha, const double *a, int lda,
                        const double *b, int ldb, double beta, double *c, int ldc) {
    watch(ta, tb, m, n, k, alpha, lda, ldb, ldc);
    __real_cblas_dgemm(order, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

#endif
