/* A query's nearest points so far, kept in its own rows of the outputs: a heap with the farthest at
 * its root, whose nodes have a vector of children. It fills from its leaves up. Until it is full,
 * the root holds the selection's `beyond`, and minus the number of free places. The GPU shares
 * this. */
#ifndef ASZ_SIMD_DISTANCE_HEAP_H
#define ASZ_SIMD_DISTANCE_HEAP_H

#include "core/arith.h"
#include "distance/selection.h"
#include "matmul/matrix.h"
#include "vec/vec.h"

enum {
    CHILDREN = IS_SCALAR ? 2 : LANES,
    /* Up to so many places a node has one child, which makes the heap a sorted list. */
    LONGEST_LIST = IS_SCALAR ? 12 : 48
};

typedef struct {
    real distance;
    int64_t index;
} neighbour;

typedef struct {
    char *distances, *indices;
    ptrdiff_t distance_stride, index_stride;
    asz_dtype index_dtype;
} heap;

INLINE heap heap_in_row(const asz_matrix *distances, const asz_matrix *indices, int64_t row) {
    return (heap){submatrix(*distances, 0, row, 0).data, submatrix(*indices, 0, row, 0).data,
                  distances->column, indices->column, indices->dtype};
}

INLINE real *distance_at(const heap *h, int64_t at) {
    return (real *)(h->distances + at * h->distance_stride);
}
INLINE char *index_place(const heap *h, int64_t at) { return h->indices + at * h->index_stride; }
INLINE int64_t index_at(const heap *h, int64_t at) {
    return load_index(h->index_dtype, index_place(h, at));
}
INLINE neighbour heap_at(const heap *h, int64_t at) {
    return (neighbour){*distance_at(h, at), index_at(h, at)};
}

INLINE void heap_set(const heap *h, int64_t at, neighbour n) {
    *distance_at(h, at) = n.distance;
    store_index(h->index_dtype, index_place(h, at), n.index);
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

/* A negative index comes after all others. */
INLINE bool is_nearer(neighbour a, neighbour b) {
    return rank_of(a.distance) == rank_of(b.distance) ? (uint64_t)a.index < (uint64_t)b.index
                                                      : rank_of(a.distance) < rank_of(b.distance);
}

/* Of the `count` children from `first` on. A vector of them mostly leaves one in the running. */
INLINE int64_t farthest_child(const heap *h, int64_t first, int count) {
    if (IS_SCALAR) {
        const int64_t last = first + count - 1;
        const distance_rank left = rank_of(*distance_at(h, first)),
                            right = rank_of(*distance_at(h, last));
        return first + (left == right ? index_at(h, first) < index_at(h, last) : left < right);
    }
    prefetch(index_place(h, first), 0);
    prefetch(index_place(h, first + count - 1), 0);
    const real *const distances = distance_at(h, first);
    const vreal all =
        h->distance_stride != REAL_SIZE
            ? v_gather((const char *)distances, column_offsets(h->distance_stride, count))
        : count == LANES ? v_load(distances)
                         : v_select(v_lt(v_iota(), v_set((real)count)), v_load_n(distances, count),
                                    v_set(*distances));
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

/* The same in a list. */
INLINE void slide(const heap *original, int size, int hole, neighbour n) {
    const heap h = *original;
    for (; hole + 1 < size; hole++) {
        const neighbour next = heap_at(&h, hole + 1);
        if (!(n.distance < next.distance) && (n.distance > next.distance || !is_nearer(n, next)))
            break;
        heap_set(&h, hole, next);
    }
    heap_set(&h, hole, n);
}

INLINE void open_heap(const heap *h, const asz_selection *wanted) {
    if (wanted->kept > 0)
        heap_set(h, 0, (neighbour){NUMBER(wanted->beyond), -wanted->kept});
}

/* For a selection that keeps any. Returns whether the heap took the point. */
INLINE bool offer(const heap *h, const asz_selection *wanted, real distance, int64_t index) {
    const neighbour candidate = neighbour_of(distance, index), root = heap_at(h, 0);
    if (!(distance < root.distance) && !is_nearer(candidate, root))
        return false;
    const int64_t hole = max64(-1 - root.index, 0);
    if (hole > 0)
        store_index(h->index_dtype, h->indices, -hole);
    if (wanted->kept <= LONGEST_LIST)
        slide(h, (int)wanted->kept, (int)hole, candidate);
    else
        sink(h, wanted->kept, hole, candidate);
    return true;
}

INLINE bool counts_as_found(const asz_selection *wanted, real distance) {
    return !wanted->bounded || distance <= NUMBER(wanted->radius);
}

INLINE neighbour no_neighbour(void) { return (neighbour){(real)INFINITY, NO_POINT}; }

/* These two put the filled places first, from the nearest on. */

INLINE void sort_list(const heap *original, int size) {
    const heap h = *original;
    for (int near = 0, far = size - 1; near < far; near++, far--) {
        const neighbour swapped = heap_at(&h, near);
        heap_set(&h, near, heap_at(&h, far));
        heap_set(&h, far, swapped);
    }
}

SHARED_INLINE void sort_heap(const heap *h, int64_t unfilled, int64_t found) {
    for (int64_t at = 0; unfilled > 0 && at < found; at++)
        heap_set(h, at, heap_at(h, unfilled + at));
    for (int64_t at = unfilled > 0 && found > 1 ? (found - 2) / CHILDREN : -1; at >= 0; at--)
        sink(h, found, at, heap_at(h, at));
    for (int64_t size = found - 1; size > 0; size--) {
        const neighbour farthest = heap_at(h, 0);
        sink(h, size, 0, heap_at(h, size));
        heap_set(h, size, farthest);
    }
}

INLINE void pad_sorted(const heap *h, const asz_selection *wanted, int64_t found) {
    while (found > 0 && !counts_as_found(wanted, *distance_at(h, found - 1)))
        found--;
    for (; found < wanted->width; found++)
        heap_set(h, found, no_neighbour());
}

/* Leaves the row as the call returns it: in order, and padded. */
INLINE void close_heap(const heap *h, const asz_selection *wanted) {
    const int64_t unfilled = wanted->kept > 0 ? max64(-index_at(h, 0), 0) : 0;
    const int64_t found = wanted->kept - unfilled;
    if (wanted->kept <= LONGEST_LIST)
        sort_list(h, (int)wanted->kept);
    else
        sort_heap(h, unfilled, found);
    pad_sorted(h, wanted, found);
}

#endif
