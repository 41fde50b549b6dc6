#ifndef TESTS_MATMUL_OPENBLAS_SPY_H
#define TESTS_MATMUL_OPENBLAS_SPY_H

#include <stdatomic.h>

/* Counts the calls, whose arguments are checked too. */
extern atomic_int openblas_calls;

#endif
