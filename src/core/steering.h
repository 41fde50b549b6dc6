/* The switch with which tests and benchmarks send a call where it would not go by itself. It is
 * not public. The context cannot grow, and the core has no globals, so the switch travels as the
 * context's thread pool, wrapped around the real one. */
#ifndef ASZ_CORE_STEERING_H
#define ASZ_CORE_STEERING_H

#include <stddef.h>

#include <anysize/context.h>

struct asz_route;
struct asz_route_table;

typedef struct asz_steering {
    const struct asz_route *forced; /* taken wherever it can run */
    bool wide;                      /* sampling computes offsets in 64-bit lanes */
    bool eager;                     /* work is shared among the threads, however little it is */
    /* If set, it hears of each route that can run, and whether that is the preferred one. */
    void (*watch)(const struct asz_route_table *table, const struct asz_route *route,
                  bool preferred);
    asz_threads threads; /* the real pool */
} asz_steering;

/* Passes the tasks on to the real pool. Its address marks a steered context. */
void asz_steered_for(void *steering, int64_t tasks, void (*run)(void *job, int64_t i), void *job);

/* The value for a context's `threads`. */
static inline asz_threads steered(asz_steering *steering) {
    return (asz_threads){asz_steered_for, steering, steering->threads.count};
}

/* NULL for any context of a user's. */
static inline const asz_steering *steering_of(const asz_threads *threads) {
    return threads->parallel_for == asz_steered_for ? threads->pool : NULL;
}

#endif
