/* The route "small": a product whose sums are short goes straight to the register tile, with no
 * block loop. An item is a range of the rows of one entry of the batch. */
#include "matmul/activation.h"
#include "matmul/dots.h"
#include "matmul/macrokernel.h"
#include "matmul/plan.h"

INLINE void multiply_small(const asz_product *plan, unpacked_product p, const tile_target *target) {
    enum { PACKED_COLUMNS = SMALL_PACKED_ROW_BYTES / (int)sizeof(real) };
    VEC_ALIGNED real packed[SMALL_PACKED_DEPTH * PACKED_COLUMNS];
    if (plan->rows == 1 && p.columns == 1 && p.a.step == 1 && p.b_pitch == 1) {
        const real product = target->scale * dot_of(p.a.data, p.b, p.depth);
        *target->to = target->from ? *target->from * target->from_scale + product : product;
    } else {
        if (plan->b.column != REAL_SIZE && p.columns > 1) {
            pack_rows(packed, PACKED_COLUMNS,
                      &(asz_matrix){(char *)p.b, REAL_DTYPE, plan->b.row, plan->b.column}, p.depth,
                      p.columns);
            p.b = packed;
            p.b_pitch = PACKED_COLUMNS;
        }
        multiply_unpacked(&p, target);
    }
    for (ptrdiff_t r = 0; plan->activation != ASZ_ACT_NONE && r < p.rows; r++)
        KERNEL(asz_activate)(plan->activation, target->to + r * target->to_pitch, p.columns);
}

/* So many entries along the batch's innermost dimension, each of which is one dot product. */
static NOINLINE void multiply_dots(const asz_product *plan, const ptrdiff_t *offset,
                                   const ptrdiff_t *stride, ptrdiff_t count) {
    const char *const a = plan->a.data + offset[PRODUCT_A], *const b =
                                                                plan->b.data + offset[PRODUCT_B];
    char *const out = plan->out.data + offset[PRODUCT_OUT];
    const ptrdiff_t next_a = stride[PRODUCT_A], next_b = stride[PRODUCT_B],
                    next_out = stride[PRODUCT_OUT];
    const real alpha = NUMBER(plan->alpha_real);
    const int depth = (int)plan->depth;
    for (ptrdiff_t i = 0; i < count; i++)
        *(real *)(out + i * next_out) =
            alpha * dot_of((const real *)(a + i * next_a), (const real *)(b + i * next_b), depth);
}

INLINE bool is_plain_dot(const asz_product *plan) {
    return plan->rows == 1 && plan->columns == 1 && plan->a.column == REAL_SIZE &&
           plan->b.row == REAL_SIZE && !plan->c.data && plan->activation == ASZ_ACT_NONE;
}

/* The batch's innermost dimension is stepped through without a division. */
void KERNEL(asz_product_small)(const void *job, int64_t begin, int64_t end) {
    const asz_product *plan = job;
    const asz_loop_dim *inner = &plan->batch.dim[plan->batch.ndim ? plan->batch.ndim - 1 : 0];
    const bool are_dots = plan->batch.ndim > 0 && is_plain_dot(plan);
    ptrdiff_t offset[LOOP_OPERANDS];
    int64_t entry = begin / plan->items_down, band = begin % plan->items_down, steps_left = 0;
    for (int64_t index = begin; index < end; index++, band++) {
        if (band == plan->items_down) {
            band = 0;
            entry++;
            steps_left--;
            for (int i = 0; i < LOOP_OPERANDS && steps_left > 0; i++)
                offset[i] += inner->stride[i];
        }
        if (steps_left == 0) {
            asz_loop_offsets(&plan->batch, entry, offset);
            steps_left = plan->batch.ndim ? inner->size - entry % inner->size : 1;
        }
        if (are_dots) {
            const int64_t count = min64(steps_left, end - index);
            multiply_dots(plan, offset, inner->stride, (ptrdiff_t)count);
            index += count - 1;
            entry += count - 1;
            steps_left = 1;
            continue;
        }
        const int64_t row = band * plan->item_rows;
        const micropanel a = {(const real *)submatrix(plan->a, offset[PRODUCT_A], row, 0).data,
                              plan->a.row / REAL_SIZE, plan->a.column / REAL_SIZE};
        const tile_target target = {
            (real *)submatrix(plan->out, offset[PRODUCT_OUT], row, 0).data,
            (const real *)submatrix(plan->c, offset[PRODUCT_C], row, 0).data,
            plan->out.row / REAL_SIZE,
            plan->c.row / REAL_SIZE,
            NUMBER(plan->alpha_real),
            NUMBER(plan->beta_real)};
        multiply_small(plan,
                       (unpacked_product){a, (const real *)(plan->b.data + offset[PRODUCT_B]),
                                          plan->b.row / REAL_SIZE,
                                          min64(plan->rows - row, plan->item_rows),
                                          (int)plan->columns, (int)plan->depth},
                       &target);
    }
}
