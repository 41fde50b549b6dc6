/* One call of an operator: how it runs, and how it is refused. */
#ifndef ASZ_CORE_CALL_H
#define ASZ_CORE_CALL_H

#include <anysize/context.h>
#include <anysize/tensor.h>

#include "core/compiler.h"
#include "core/isa_traits.h"

typedef struct asz_call {
    const char *name;
    const asz_context *context; /* never NULL */
    asz_isa isa;                /* available, and never ASZ_ISA_BEST */
    bool fits_32_bits;          /* on a GPU: every operand's count and span of bytes do */
} asz_call;

/* Moves a call that needs f64 arithmetic to the scalar path, if its instruction set has none. */
static inline void suit_isa(asz_call *call, bool f64) {
    if (f64 && (F32_ONLY_ISAS >> call->isa & 1))
        call->isa = ASZ_ISA_SCALAR;
}

/* The same for a call that needs subnormal numbers. */
static inline void avoid_flushing(asz_call *call) {
    if (FLUSHING_ISAS >> call->isa & 1)
        call->isa = ASZ_ISA_SCALAR;
}

/* Fills the context's error, if it has one, with "name: " and the message. The format knows %s,
 * %d, %jd for an int64_t, and %p, which prints the shape of a SHAPE(tensor). */
PRINTF_LIKE(3, 4)
void asz_explain(const asz_call *call, asz_status status, const char *format, ...);

#define SHAPE(tensor) ((const void *)(tensor))

/* Explains a refusal and evaluates to its status. */
#define REFUSE(call, status, ...) (asz_explain(call, status, __VA_ARGS__), status)

/* Returns from the enclosing function if a check refuses. */
#define TRY(check)                        \
    do {                                  \
        const asz_status tried = (check); \
        if (tried != ASZ_OK)              \
            return tried;                 \
    } while (0)

#endif
