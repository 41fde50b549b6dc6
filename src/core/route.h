/* Routes: the ways in which a family can carry out a plan. Each family lists its own in a constant
 * table, and the first one that can run and is preferred is taken. */
#ifndef ASZ_CORE_ROUTE_H
#define ASZ_CORE_ROUTE_H

#include "core/call.h"
#include "core/dispatch.h"
#include "core/parallel.h"

typedef bool asz_route_test(const void *plan, const asz_isa_traits *traits);
typedef void asz_route_step(void *plan, const asz_isa_traits *traits);

/* Sets up a loop that another kernel then runs. */
typedef void asz_setup_fn(void *loop);

/* Queues a plan's work on a GPU. */
struct asz_queue;
typedef void asz_queue_fn(struct asz_queue *queue, const void *plan);

/* The three functions may be NULL. Some route without needs or preferences can run any plan. */
typedef struct asz_route {
    const char *name;
    unsigned needs;          /* features of the instruction set */
    asz_route_test *can_run; /* what correctness needs */
    asz_route_test *prefers; /* what speed suggests, of a plan that it can run */
    asz_route_step *prepare; /* completes the plan, once taken */
    union {
        asz_range_fn *items[KERNEL_SLOTS][2];
        asz_setup_fn *setup[KERNEL_SLOTS][2];
        asz_queue_fn *gpu[2];
    } kernel;
} asz_route;

/* The three functions of a route that needs SIMD. A build with none has no flash to spend on them.
 */
#define WITH_SIMD(can_run, prefers, prepare)            \
    SIMD_ISAS ? (asz_route_test *)(can_run) : NULL,     \
        SIMD_ISAS ? (asz_route_test *)(prefers) : NULL, \
        SIMD_ISAS ? (asz_route_step *)(prepare) : NULL

typedef struct asz_route_table {
    const char *family;
    const asz_route *routes;
    int count;
} asz_route_table;

static inline bool has_features(const asz_isa_traits *traits, unsigned features) {
    return (traits->features & features) == features;
}

/* The reals of a vector. */
static inline int real_lanes(const asz_isa_traits *traits, bool f64) {
    return (traits->f32_lanes + f64) >> f64;
}

/* Chooses the plan's route, and prepares the plan for it. */
const asz_route *asz_take_route(const asz_call *call, const asz_route_table *table, void *plan);

#endif
