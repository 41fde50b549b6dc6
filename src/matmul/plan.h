/* The plan that every product comes down to:
 * out = activation(alpha * (a @ b) + beta * c), for each step of `batch`. */
#ifndef ASZ_MATMUL_PLAN_H
#define ASZ_MATMUL_PLAN_H

#include <anysize/matmul.h>

#include "core/dispatch.h"
#include "core/loop.h"
#include "core/number.h"
#include "core/parallel.h"
#include "matmul/blas.h"

/* The operands of the loops. */
enum { PRODUCT_A, PRODUCT_B, PRODUCT_OUT, PRODUCT_C };

typedef enum asz_product_method {
    PRODUCT_NO_TERMS, /* a and b are not read */
    PRODUCT_TILES,    /* b is packed, for a register tile */
    PRODUCT_DOTS,     /* few rows, and b's columns are contiguous */
    PRODUCT_ROWS,     /* few rows, and b's rows are */
    PRODUCT_BLAS
} asz_product_method;

typedef struct asz_product {
    asz_matrix out, a, b, c; /* c has no data if it is not read */
    int64_t rows, columns, depth;
    asz_loop batch;
    asz_loop segments; /* further dimensions of a and b that are summed over */
    double alpha, beta;
    asz_activation activation;

    asz_product_method method;
    asz_number alpha_real, beta_real;
    const asz_blas *blas;
    int64_t item_rows, item_columns, items_down, items_across; /* an item is a block of one out */
} asz_product;

DECLARE_KERNEL(asz_range_fn, asz_product_items);

#endif
