/* What the masked operators share. */
#ifndef ASZ_MASK_PLANNER_H
#define ASZ_MASK_PLANNER_H

#include "core/check.h"
#include "mask/plan.h"

#define MASK_OPERAND(view) \
    OPERAND("mask", view, ROLE_UNCONVERTED, DTYPE_BIT(ASZ_BOOL) | DTYPE_BIT(ASZ_U8))
#define DATA_OPERAND(name, view, role) OPERAND(name, view, (role) | ROLE_UNCONVERTED, DTYPES_ALL)
#define COUNT_OPERAND(view) \
    OPERAND("count", view, ROLE_OUTPUT | ROLE_OPTIONAL | ROLE_UNCONVERTED, DTYPE_BIT(ASZ_I64))

enum {
    /* Positions in one step of the work that asz_parallel shares out. */
    MOVED_PER_STEP = 4,
    COUNTED_PER_STEP = 16,
    /* Parts differ in density, and so in time. */
    PARTS_PER_THREAD = 2
};

static inline int64_t mask_work(const asz_mask_plan *plan) {
    return plan->positions / MOVED_PER_STEP;
}

/* Starts a plan for a mask broadcast to a shape. */
void asz_plan_mask(asz_mask_plan *plan, const asz_call *call, const asz_tensor *mask, int ndim,
                   const int64_t *shape);

/* Counts the true positions, on the CPU or the GPU, and then moves them unless there are over
 * `room`. `move` is the CPU's kernel. With no room it may be NULL, so that a count alone links no
 * more. */
asz_status asz_count_and_move(const asz_call *call, asz_mask_plan *plan, asz_range_fn *move,
                              int64_t room, int64_t *trues);

/* Scatters or selects, unless `compact` is too short. The shape is that of `spread`, broadcast.
 * *count gets the number of true positions either way. */
asz_status asz_move_masked(const asz_call *call, asz_mask_move move, const asz_tensor *spread,
                           const asz_operand *compact, const asz_tensor *mask, int64_t *count);

/* The same for the calls that do not wait, which refuse only a `count` that is not one element. */
asz_status asz_move_masked_async(const asz_call *call, asz_mask_move move, const asz_tensor *spread,
                                 const asz_operand *compact, const asz_tensor *mask,
                                 const asz_operand *count);

/* With a `value`, of MOST_ELEMENT_BYTES, a fill: out = mask ? value : other, where `other` is NULL
 * for out itself. With none, a copy: out = mask ? other : out. */
asz_status asz_blend_masked(const asz_call *call, const asz_tensor *out, const asz_tensor *other,
                            const asz_tensor *mask, const void *value);

#endif
