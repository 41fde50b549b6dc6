/* OpenBLAS's side. */
#include <cblas.h>

#include "count.h"

static void times_vector(const float *matrix, const float *vector, int size) {
    cblas_sgemv(CblasRowMajor, CblasNoTrans, size, size, 1, matrix, size, vector, 1, 0, results, 1);
}

static void times_matrix(enum CBLAS_TRANSPOSE of_second, int size) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, of_second, size, size, size, 1, first, size, second,
                size, 0, results, size);
}

int run(workload which) {
    switch (which) {
    case LINEAR_ROW:
        return times_vector(second, first, WIDE_LAYER), 0;
    case LINEAR_CUBE:
        return times_matrix(CblasTrans, CUBE), 0;
    case PRODUCT:
        return times_matrix(CblasNoTrans, SIDE), 0;
    case MATRIX_VECTOR:
        return times_vector(first, second, SIDE), 0;
    default:
        return ABSENT;
    }
}
