#ifndef PERF_PEAK_H
#define PERF_PEAK_H

#include "core/dispatch.h"

/* Runs independent multiply-adds from registers, and returns how many. */
typedef double fma_loop(void);
DECLARE_KERNEL(fma_loop, run_fma_loop);

#endif
