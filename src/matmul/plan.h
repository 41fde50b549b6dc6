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
    PRODUCT_NARROW,   /* few rows, and b's rows are contiguous and short */
    PRODUCT_ONE_DOT,  /* one row and one column, both contiguous */
    PRODUCT_SMALL,    /* all in one step, with no block loop; an item is one entry of the batch, or
                         rows of it */
    PRODUCT_BLAS
} asz_product_method;

/* The limits of PRODUCT_SMALL: a plain sum, and a b that stays in the nearest cache or can be
 * packed. */
enum { SMALL_DEPTH = 256, SMALL_B_BYTES = 20 * 1024, SMALL_PACKED_BYTES = 4096 };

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
