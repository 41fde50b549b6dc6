/* What the routes of a product share: the walk over its items, and the epilogue. */
#ifndef ASZ_SIMD_MATMUL_ITEMS_H
#define ASZ_SIMD_MATMUL_ITEMS_H

#include "matmul/blocks.h"
#include "matmul/plan.h"

/* One block of one output.
 *
 * A result's error is at most half an ulp for each addition on its longest path. So a route chooses
 * `kc` and `plain_slices` such that the terms of a plain sum, and the slices that are added
 * plainly, number at most 320 together. That keeps the error below 2e-5. */
typedef struct {
    block_loop loop;
    const asz_product *plan;
    asz_matrix out, c;
    real alpha, beta;
} product_item;

/* Calls `multiply` on each item that has terms, with the loop's operands and epilogue set. */
void KERNEL(asz_multiply_items)(const asz_product *plan, int64_t begin, int64_t end,
                                void (*multiply)(product_item *item));

/* Stores activation(alpha * sums + beta * c) in part of a row. NULL sums stand for no terms. */
void KERNEL(asz_finish_row)(const product_item *item, int64_t row, int64_t column, const real *sums,
                            int64_t count);

#define multiply_items KERNEL(asz_multiply_items)
#define finish_row KERNEL(asz_finish_row)

#endif
