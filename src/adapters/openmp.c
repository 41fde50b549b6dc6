/* OpenMP as a thread pool. Only a program that calls asz_openmp needs the OpenMP runtime. */
#include <anysize/context.h>

#ifdef _OPENMP
#include <omp.h>

#include "adapters/fork.h"

/* The pool is nothing but its thread count, kept in the pointer so that it needs no storage. */
static void parallel_for(void *pool, int64_t tasks, void (*run)(void *job, int64_t i), void *job) {
#pragma omp parallel for schedule(dynamic) num_threads((int)(intptr_t)pool)
    for (int64_t i = 0; i < tasks; i++)
        run(job, i);
}

asz_threads asz_openmp(int count) {
    const int threads = count > 0 ? count : omp_get_max_threads();
    asz_survive_fork();
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (asz_threads){parallel_for, (void *)(intptr_t)threads, threads};
}
#else
static void run_in_turn(void *pool, int64_t tasks, void (*run)(void *job, int64_t i), void *job) {
    (void)pool;
    for (int64_t i = 0; i < tasks; i++)
        run(job, i);
}

asz_threads asz_openmp(int count) {
    (void)count;
    return (asz_threads){.parallel_for = run_in_turn, .count = 1};
}
#endif
