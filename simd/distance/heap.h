/* A query's nearest points so far, kept in its own rows of the outputs: a heap with the farthest at
 * its root. The GPU shares this. */
#ifndef ASZ_SIMD_DISTANCE_HEAP_H
#define ASZ_SIMD_DISTANCE_HEAP_H

#include "vec/vec.h"

typedef struct {
    real distance;
    int64_t index;
} neighbour;

typedef struct {
    char *distances, *indices;
    ptrdiff_t distance_stride, index_stride;
} heap;

INLINE real *distance_at(const heap *h, int64_t at) {
    return (real *)(h->distances + at * h->distance_stride);
}
INLINE int64_t *index_at(const heap *h, int64_t at) {
    return (int64_t *)(h->indices + at * h->index_stride);
}
INLINE neighbour heap_at(const heap *h, int64_t at) {
    return (neighbour){*distance_at(h, at), *index_at(h, at)};
}

INLINE void heap_set(const heap *h, int64_t at, neighbour n) {
    *distance_at(h, at) = n.distance;
    *index_at(h, at) = n.index;
}

/* A distance has no sign, so its bits order it, NaN last. All NaNs must have the same bits. */
INLINE uint64_t rank_of(real distance) {
#if REAL_IS_F64
    uint64_t bits;
#else
    uint32_t bits;
#endif
    memcpy(&bits, &distance, sizeof bits);
    return bits;
}

INLINE neighbour neighbour_of(real distance, int64_t index) {
    return (neighbour){isnan(distance) ? (real)NAN : REAL_MATH(fabs)(distance), index};
}

INLINE bool is_nearer(neighbour a, neighbour b) {
    return rank_of(a.distance) == rank_of(b.distance) ? a.index < b.index
                                                      : rank_of(a.distance) < rank_of(b.distance);
}

/* Puts n in the root's place. The hole sinks to a leaf and n rises from there, which it seldom does
 * far: so the way down has no branch that is hard to predict. */
SHARED_INLINE void replace_farthest(const heap *original, int64_t size, neighbour n) {
    const heap h = *original;
    int64_t hole = 0;
    for (int64_t child = 1; child < size; hole = child, child = 2 * child + 1) {
        const int64_t sibling = child + (child + 1 < size);
        const uint64_t left = rank_of(*distance_at(&h, child)),
                       right = rank_of(*distance_at(&h, sibling));
        child += left == right ? *index_at(&h, child) < *index_at(&h, sibling) : left < right;
        heap_set(&h, hole, heap_at(&h, child));
    }
    for (; hole > 0 && is_nearer(heap_at(&h, (hole - 1) / 2), n); hole = (hole - 1) / 2)
        heap_set(&h, hole, heap_at(&h, (hole - 1) / 2));
    heap_set(&h, hole, n);
}

/* Fills the heap with places that any point will take. */
SHARED_INLINE void clear_heap(const heap *h, int64_t size) {
    for (int64_t at = 0; at < size; at++)
        heap_set(h, at, (neighbour){(real)NAN, INT64_MAX});
}

SHARED_INLINE void sort_heap(const heap *h, int64_t size) {
    while (--size > 0) {
        const neighbour farthest = heap_at(h, 0);
        replace_farthest(h, size, heap_at(h, size));
        heap_set(h, size, farthest);
    }
}

#endif
