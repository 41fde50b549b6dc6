/* The plan that every product comes down to:
 * out = activation(alpha * (a @ b) + beta * c), for each step of `batch`. */
#ifndef ASZ_MATMUL_PLAN_H
#define ASZ_MATMUL_PLAN_H

#include <anysize/matmul.h>

#include "core/arith.h"
#include "core/dispatch.h"
#include "core/loop.h"
#include "core/number.h"
#include "core/parallel.h"
#include "matmul/blas.h"

/* The operands of the loops. */
enum { PRODUCT_A, PRODUCT_B, PRODUCT_OUT, PRODUCT_C };

/* What the route "small" can take: the depth of a plain sum, and the size of a b that it must pack.
 */
enum { SMALL_DEPTH = 256, SMALL_PACKED_DEPTH = 64, SMALL_PACKED_ROW_BYTES = 64 };

/* The longest sides that the routes "elements" and "tiny_halves" take. */
enum { ELEMENTS_SIDE = 3, TINY_SIDE = 16 };

typedef struct asz_product {
    asz_matrix out, a, b, c; /* c has no data if it is not read */
    int64_t rows, columns, depth;
    asz_loop batch;
    asz_loop segments; /* further dimensions of a and b that are summed over */
    double alpha, beta;
    asz_activation activation;

    asz_number alpha_real, beta_real;
    const asz_blas *blas;
    bool transposed; /* a and b are the call's b and a */
    uint8_t parts;   /* of the depth, once the route of that name is taken; else 0 */
    int threads;     /* that each entry of the batch should keep busy */
    int64_t item_rows, item_columns, items_down, items_across; /* an item is a block of one out */
} asz_product;

/* A BLAS skips the product if alpha is 0, and c if beta is, and their NaNs with them. A factor that
 * is not 0 may still round to it in f32. */
static inline bool has_vanishing_factor(const asz_product *plan) {
    return plan->out.dtype != ASZ_F64 && ((plan->alpha != 0 && (float)plan->alpha == 0) ||
                                          (plan->beta != 0 && (float)plan->beta == 0));
}

static inline int64_t longest_side(const asz_product *plan) {
    return max64(plan->depth, max64(plan->rows, plan->columns));
}

/* The most depth and columns of the route "thin". */
enum { THIN_SIDE = 4 };

/* For the route "parts": the bytes that all their sums have on the stack, and the steps that their
 * depths are a multiple of. */
enum { PARTS_ROOM = 6 * 1024, PART_UNIT = 64 };

DECLARE_KERNEL(asz_range_fn, asz_product_thin);
DECLARE_KERNEL(asz_range_fn, asz_product_elements);
DECLARE_KERNEL(asz_range_fn, asz_product_small);
DECLARE_KERNEL(asz_range_fn, asz_product_tiny_halves);
DECLARE_KERNEL(asz_range_fn, asz_product_blas);
DECLARE_KERNEL(asz_range_fn, asz_product_parts);
DECLARE_KERNEL(asz_range_fn, asz_product_one_dot);
DECLARE_KERNEL(asz_range_fn, asz_product_narrow);
DECLARE_KERNEL(asz_range_fn, asz_product_dots);
DECLARE_KERNEL(asz_range_fn, asz_product_rows);
DECLARE_KERNEL(asz_range_fn, asz_product_packed);

/* For FEATURE_BF16_DOT, which one set has. */
asz_range_fn asz_product_pairs;
bool asz_has_tiny_bf16(const char *data, int64_t count);

#endif
