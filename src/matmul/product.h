/* What the product operators share. */
#ifndef ASZ_MATMUL_PRODUCT_H
#define ASZ_MATMUL_PRODUCT_H

#include "core/check.h"
#include "core/route.h"
#include "matmul/quantized.h"

/* The operands of a forward call, in this order. */
enum { FORWARD_OUT, FORWARD_A, FORWARD_B, FORWARD_C, FORWARD_OPERANDS };

asz_status asz_check_product_dtypes(const asz_call *call, const asz_operand *operands);

/* The sizes along which a and b meet are equal. */
asz_status asz_check_depths(const asz_call *call, const asz_operand *a, int a_dim,
                            const asz_operand *b, int b_dim);

/* Starts the plan of out [..., N] = a [..., K] @ b + c for a non-empty out; c may be NULL. All of
 * out's leading dimensions go into `batch`, and the caller may bind b to them too. */
void asz_plan_product(asz_product *product, const asz_tensor *out, const asz_tensor *a,
                      asz_matrix b, const asz_tensor *c);

/* Takes the rows out of the batch. */
void asz_choose_rows(asz_product *product);

/* As asz_run_product, for bytes. */
asz_status asz_run_quantized(const asz_call *call, asz_quantized_plan *plan);

/* Finishes a plan whose rows are still part of its batch, and runs it. */
asz_status asz_run_product(const asz_call *call, asz_product *product);

/* Runs a plan that has taken the route "parts", whose kernel is `finish`. */
void asz_multiply_in_parts(const asz_call *call, asz_product *product, asz_range_fn *finish,
                           int64_t work);

extern const asz_route_table asz_product_routes, asz_quantized_routes;

/* Whether to compute the transposed product instead, before a route is chosen. */
bool asz_prefers_transposed(const asz_product *product, const asz_isa_traits *traits);

#endif
