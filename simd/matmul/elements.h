/* Products of up to three a side, element by element: a register tile would be all but empty. */
#ifndef ASZ_SIMD_MATMUL_ELEMENTS_H
#define ASZ_SIMD_MATMUL_ELEMENTS_H

#include "matmul/plan.h"
#include "vec/vec.h"

/* A stack of matrices of reals. */
typedef struct {
    asz_matrix first;
    ptrdiff_t next;
} matrix_stack;

/* For the plan's sizes and factors. c has no data if it is not read, and may be out. */
void KERNEL(asz_multiply_elements)(const asz_product *plan,
                                   const matrix_stack stacks[LOOP_OPERANDS], int64_t count);
#define multiply_elements KERNEL(asz_multiply_elements)

#endif
