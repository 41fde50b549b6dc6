/* A query's nearest points so far, kept in its own rows of the outputs: a heap with the farthest at
 * its root, whose nodes have a vector of children. The GPU shares this. */
#ifndef ASZ_SIMD_DISTANCE_HEAP_H
#define ASZ_SIMD_DISTANCE_HEAP_H

#include "core/arith.h"
#include "vec/vec.h"

enum { CHILDREN = IS_SCALAR ? 2 : LANES };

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

#if REAL_IS_F64
typedef uint64_t distance_rank;
#else
typedef uint32_t distance_rank;
#endif
#define RANK_SIGN (~(~(distance_rank)0 >> 1))

/* A number whose order is that of the distances, NaN last. All NaNs must have the same bits, and
 * all zeros. */
INLINE distance_rank rank_of(real distance) {
    distance_rank bits;
    memcpy(&bits, &distance, sizeof bits);
    return bits ^ (bits & RANK_SIGN ? ~(distance_rank)0 : RANK_SIGN);
}

INLINE real distance_of_rank(distance_rank rank) {
    real distance;
    rank ^= rank & RANK_SIGN ? RANK_SIGN : ~(distance_rank)0;
    memcpy(&distance, &rank, sizeof distance);
    return distance;
}

INLINE neighbour neighbour_of(real distance, int64_t index) {
    return (neighbour){isnan(distance) ? (real)NAN : distance + 0, index};
}

INLINE bool is_nearer(neighbour a, neighbour b) {
    return rank_of(a.distance) == rank_of(b.distance) ? a.index < b.index
                                                      : rank_of(a.distance) < rank_of(b.distance);
}

/* Of the `count` children from `first` on. A vector of them mostly leaves one in the running. */
INLINE int64_t farthest_child(const heap *h, int64_t first, int count) {
    if (IS_SCALAR) {
        const int64_t last = first + count - 1;
        const distance_rank left = rank_of(*distance_at(h, first)),
                            right = rank_of(*distance_at(h, last));
        return first + (left == right ? *index_at(h, first) < *index_at(h, last) : left < right);
    }
    prefetch(index_at(h, first), 0);
    prefetch(index_at(h, first + count - 1), 0);
    const real *const distances = distance_at(h, first);
    const vreal all =
        h->distance_stride != REAL_SIZE
            ? v_gather((const char *)distances, column_offsets(h->distance_stride, count))
        : count == LANES ? v_load(distances)
                         : v_load_n(distances, count);
    unsigned rivals = ~m_bits(v_lt(all, v_largest(all))) & ((1U << count) - 1);
    int64_t farthest = first + lowest_bit(rivals);
    while ((rivals &= rivals - 1) != 0)
        if (is_nearer(heap_at(h, farthest), heap_at(h, first + lowest_bit(rivals))))
            farthest = first + lowest_bit(rivals);
    return farthest;
}

/* Puts n in the hole's place, or as far below as it belongs. */
SHARED_INLINE void sink(const heap *original, int64_t size, int64_t hole, neighbour n) {
    const heap h = *original;
    for (int64_t first; (first = CHILDREN * hole + 1) < size;) {
        const int64_t child = size - first >= CHILDREN
                                  ? farthest_child(&h, first, CHILDREN)
                                  : farthest_child(&h, first, (int)(size - first));
        if (!is_nearer(n, heap_at(&h, child)))
            break;
        heap_set(&h, hole, heap_at(&h, child));
        hole = child;
    }
    heap_set(&h, hole, n);
}

SHARED_INLINE void replace_farthest(const heap *h, int64_t size, neighbour n) {
    sink(h, size, 0, n);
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
