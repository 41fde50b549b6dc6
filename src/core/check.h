/* The checks that operators share. Each returns ASZ_OK or explains its refusal. */
#ifndef ASZ_CORE_CHECK_H
#define ASZ_CORE_CHECK_H

#include "core/call.h"
#include "core/extent.h"
#include "core/gpu.h"

/* An operand's role: ROLE_INPUT or ROLE_OUTPUT, with any of the others. */
enum {
    ROLE_INPUT = 0,
    ROLE_OUTPUT = 1,
    ROLE_OPTIONAL = 2,    /* may be NULL */
    ROLE_IN_PLACE = 4,    /* an input that may be the same view as the call's first operand */
    ROLE_UNCONVERTED = 8, /* needs no code for its dtype, so dtypes= cannot have left it out */
    ROLE_ON_HOST = 16     /* even if the call runs on a GPU */
};

/* One tensor argument of a call. */
typedef struct asz_operand {
    const char *name;
    const asz_tensor *view;
    unsigned role;
    unsigned dtypes;   /* the set that it may have */
    asz_extent extent; /* filled by asz_begin_call */
} asz_operand;

#define OPERAND(name, view, role, dtypes)     \
    {                                         \
        name, view, role, dtypes, { 0, 0, 0 } \
    }

/* Every operator's first step: checks the context and each operand on its own. */
asz_status asz_begin_call(asz_call *call, const char *name, const asz_context *ctx,
                          asz_operand *operands, int count);

/* Every operator's last check: no output overlaps itself or another operand. */
asz_status asz_check_overlap(const asz_call *call, const asz_operand *operands, int count);

/* These pass an operand that is absent. */
asz_status asz_check_rank(const asz_call *call, const asz_operand *operand, int least, int most);
asz_status asz_check_shape(const asz_call *call, const asz_operand *operand, int ndim,
                           const int64_t *shape);
asz_status asz_check_broadcast(const asz_call *call, const asz_operand *from,
                               const asz_operand *to);

/* Checks that a and b have at least `trailing` dimensions, and that those before them broadcast
 * together. Gives that shape, and its rank. */
asz_status asz_check_together(const asz_call *call, const asz_operand *a, const asz_operand *b,
                              int trailing, int64_t *shape, int *ndim);

/* All of these operands that are present have the dtype of `model`. */
asz_status asz_check_alike(const asz_call *call, const asz_operand *operands, int count,
                           const asz_operand *model);

/* An enum option is in [0, last]. */
static inline asz_status check_option(const asz_call *call, const char *name, int value, int last) {
    if (value < 0 || value > last)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "unknown %s %d", name, value);
    return ASZ_OK;
}

/* A struct's room to grow is all zeros. `whose` is its name in the genitive. */
static inline asz_status check_reserved(const asz_call *call, const char *whose,
                                        const int64_t reserved[4]) {
    if (reserved[0] | reserved[1] | reserved[2] | reserved[3])
        return REFUSE(call, ASZ_ERR_ARGUMENT, "the %s reserved words must be zero", whose);
    return ASZ_OK;
}

/* Whether the two have one pointer, dtype and shape, and the same strides where strides matter. */
bool asz_same_view(const asz_tensor *a, const asz_tensor *b);

#endif
