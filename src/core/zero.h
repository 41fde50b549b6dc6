#ifndef ASZ_CORE_ZERO_H
#define ASZ_CORE_ZERO_H

#include "core/call.h"

/* Sets every element of a checked output to zero. A NULL or empty one is left alone. */
asz_status asz_zero(const asz_call *call, const asz_tensor *t);

/* The same, from element `first` on in row-major order; t is not NULL. */
asz_status asz_zero_from(const asz_call *call, const asz_tensor *t, int64_t first);

#endif
