/* Splitting work over the caller's thread pool. */
#ifndef ASZ_CORE_PARALLEL_H
#define ASZ_CORE_PARALLEL_H

#include <anysize/context.h>

/* Does items [begin, end) of a job. What an item computes must not depend on the range it is in. */
typedef void asz_range_fn(const void *job, int64_t begin, int64_t end);

/* How many threads the work can keep busy. `work` counts simple vectorisable steps, such as
 * elements moved or taps blended. */
int asz_useful_threads(const asz_threads *threads, int64_t work);

/* Covers [0, items) with calls of `run`; on the calling thread if the whole `work` is small. */
void asz_parallel(const asz_threads *threads, int64_t items, int64_t work, asz_range_fn *run,
                  const void *job);

#endif
