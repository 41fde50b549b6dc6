/* Sorts a heap of middling size by counting, for each neighbour, those that are nearer. That is
 * more work than emptying the heap, but none of it waits for the step before. */
#ifndef ASZ_SIMD_DISTANCE_COUNTING_SORT_H
#define ASZ_SIMD_DISTANCE_COUNTING_SORT_H

#include "distance/heap.h"

enum { MOST_COUNTED = 256, COUNTED_VECTORS = 4, COUNTED_AT_ONCE = COUNTED_VECTORS * LANES };

/* The heap must be full. */
INLINE bool repays_counting(const heap *h, const asz_selection *wanted) {
    return LANES >= 8 && wanted->kept > LONGEST_LIST && wanted->kept <= MOST_COUNTED &&
           index_at(h, 0) >= 0;
}

INLINE void count_nearer(real counts[COUNTED_AT_ONCE], const real *own, const real *all, int size) {
    vreal nearer[COUNTED_VECTORS];
    UNROLL
    for (int v = 0; v < COUNTED_VECTORS; v++)
        nearer[v] = v_zero();
    for (int other = 0; other < size; other++) {
        UNROLL
        for (ptrdiff_t v = 0; v < COUNTED_VECTORS; v++)
            nearer[v] = v_add(nearer[v],
                              v_keep(v_lt(v_set(all[other]), v_load(own + v * LANES)), v_set(1)));
    }
    UNROLL
    for (ptrdiff_t v = 0; v < COUNTED_VECTORS; v++)
        v_store(counts + v * LANES, nearer[v]);
}

/* False, with the heap as it was, if two get one place: that is a tie, or a NaN. */
static NOINLINE bool sort_by_counting(const heap *h, int size) {
    real distance[MOST_COUNTED] = {0}, counts[COUNTED_AT_ONCE] = {0};
    int64_t index[MOST_COUNTED];
    uint8_t place[MOST_COUNTED];
    bool is_taken[MOST_COUNTED] = {false};
    for (int i = 0; i < size; i++)
        distance[i] = *distance_at(h, i), index[i] = index_at(h, i);
    for (int i = 0; i < size; i++) {
        if (i % COUNTED_AT_ONCE == 0)
            count_nearer(counts, distance + i, distance, size);
        place[i] = (uint8_t)counts[i % COUNTED_AT_ONCE];
        if (is_taken[place[i]])
            return false;
        is_taken[place[i]] = true;
    }
    for (int i = 0; i < size; i++)
        heap_set(h, place[i], (neighbour){distance[i], index[i]});
    return true;
}

#endif
