/* What a BLAS adapter offers. */
#ifndef ASZ_MATMUL_BLAS_H
#define ASZ_MATMUL_BLAS_H

#include <anysize/context.h>

#include "matmul/matrix.h"

/* out = alpha * (a @ b) + beta * out, with every size above 0 and alpha not 0. */
typedef struct asz_gemm {
    asz_matrix out, a, b;
    int64_t rows, columns, depth;
    double alpha, beta;
} asz_gemm;

struct asz_blas {
    /* Whether it can do this product. It can then do any range of its rows. */
    bool (*accepts)(const asz_gemm *gemm);
    void (*multiply)(const asz_gemm *gemm);
};

#endif
