/* The emulated machine, as tests set it up and look into it.
 *
 * Queued work runs only when the host waits for it. Device memory lies between guard pages, starts
 * as NaNs, and can be touched only while queued work runs. */
#ifndef EMULATION_CONTROL_H
#define EMULATION_CONTROL_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All zero is a machine with two sound GPUs. */
typedef struct {
    bool no_driver, no_cublas, no_pools, no_bf16;
    int failing_call; /* if n, the n-th from now that takes memory or queues work fails */
    /* For problems too large to emulate: only the first and last this many blocks of a grid run,
     * and new memory starts as zeros. */
    int end_blocks;

    int64_t launches, gemms, allocations; /* the last counts those not yet freed */
    int64_t largest_grid;
    int64_t scratch, most_scratch; /* bytes taken from pools and not yet freed, and their peak */
    uint64_t release_threshold;    /* of the newest pool */
    int64_t uses[2];               /* calls that would make a context on each GPU */
} emulation_state;

extern emulation_state emulated;

/* Tests of the emulation itself: each runs a faulty kernel, and says whether its fault showed. */
bool emulation_sees_a_missing_barrier(void);
bool emulation_exchanges_within_whole_warps(void);
bool emulation_sees_a_misaligned_load(void);
bool emulation_refuses_bad_launches(void);
bool emulation_refuses_bad_leading_dimensions(void);

#ifdef __cplusplus
}
#endif

#endif
