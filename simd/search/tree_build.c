/* The steps of building a tree. Nothing in the result depends on the lanes or the threads. */
#include "search/block.h"

enum {
    /* A pivot is a quantile of so many points, and so is exact for the smallest splits. */
    SAMPLES = 32,
    /* A split gives up after so many passes' worth of points. That leaves the boxes of its halves
     * overlapping, which costs searches some time but no neighbour. */
    MOST_PASSES = 8
};

/* Points are ordered by a coordinate and then by index, so that equal ones are split evenly, with
 * the lowest indices together. */
typedef struct {
    real coordinate;
    int64_t index;
} sort_key;

INLINE char *leaf_of(const asz_tree *tree, ptrdiff_t place) {
    return tree->leaves + (place >> FAN_BITS) * tree->leaf_bytes;
}

INLINE int entry_of(ptrdiff_t place) { return (int)(place & (FAN - 1)); }

INLINE int64_t index_of(const asz_tree *tree, ptrdiff_t place) {
    return entry_index(tree, leaf_of(tree, place), tree->dimensions, entry_of(place));
}

INLINE void set_index(const asz_tree *tree, ptrdiff_t place, int64_t index) {
    store_index(tree->index_dtype,
                index_in(tree, leaf_of(tree, place), tree->dimensions, entry_of(place)), index);
}

void KERNEL(asz_tree_copy)(const void *job, int64_t begin, int64_t end) {
    const asz_build_plan *plan = job;
    const asz_tree *tree = &plan->tree;
    const int dimensions = tree->dimensions;
    ptrdiff_t place = 0;
    for (int64_t index = begin; index < end; index++) {
        const char *const from = plan->points.data + index * plan->points.row;
        real zero = 0; /* or NaN, past a coordinate that is not finite */
        for (int d = 0; d < dimensions; d++)
            zero *= *(const real *)(from + d * plan->points.column);
        if (zero != 0)
            continue;
        for (int d = 0; d < dimensions; d++)
            row_of(leaf_of(tree, place), d)[entry_of(place)] =
                *(const real *)(from + d * plan->points.column);
        set_index(tree, place++, index);
    }
    *plan->finite_points = place;
    for (; entry_of(place) != 0; place++) {
        for (int d = 0; d < dimensions; d++)
            row_of(leaf_of(tree, place), d)[entry_of(place)] = (real)NAN;
        set_index(tree, place, NO_POINT);
    }
}

/* The largest of sign * number in one row of some blocks, passing over NaN. A zero is +0. */
INLINE real largest_in(char *block, ptrdiff_t pitch, ptrdiff_t blocks, int row, real sign) {
    vreal largest = v_set(-(real)INFINITY);
    for (; blocks > 0; blocks--, block += pitch) {
        UNROLL
        for (int i = 0; i < FAN; i += LANES)
            largest = v_max(v_mul(v_load(row_of(block, row) + i), v_set(sign)), largest);
    }
    return first_lane(v_largest(largest)) + 0;
}

static int widest_axis(const asz_tree *tree, ptrdiff_t first, ptrdiff_t end) {
    char *const leaf = leaf_of(tree, first);
    const ptrdiff_t leaves = (end - first + FAN - 1) / FAN;
    int axis = 0;
    real widest = 0;
    for (int d = 0; d < tree->dimensions; d++) {
        const real width = largest_in(leaf, tree->leaf_bytes, leaves, d, 1) +
                           largest_in(leaf, tree->leaf_bytes, leaves, d, -1);
        axis = width > widest ? d : axis;
        widest = width > widest ? width : widest;
    }
    return axis;
}

/* Among the samples that `tied` names, the index with so many below it. */
static int64_t index_of_rank(const asz_tree *tree, const ptrdiff_t *places, uint32_t tied,
                             int rank) {
    for (uint32_t left = tied;; left &= left - 1) {
        const int64_t index = index_of(tree, places[lowest_bit(left)]);
        int below = 0;
        for (uint32_t others = tied; others; others &= others - 1)
            below += index_of(tree, places[lowest_bit(others)]) < index;
        if (below == rank)
            return index;
    }
}

/* A key that has about the points [first, middle) below it. From a sample it leans towards the
 * centre, so that `middle` tends to fall in the smaller part. */
static sort_key choose_pivot(const asz_tree *tree, int axis, ptrdiff_t first, ptrdiff_t middle,
                             ptrdiff_t end) {
    const int64_t points = end - first, step = max64(points, SAMPLES);
    const int count = (int)min64(points, SAMPLES), lean = points <= SAMPLES               ? 0
                                                          : middle - first < end - middle ? 1
                                                                                          : -1;
    const int rank =
        (int)((middle - first) / (points <= SAMPLES ? 1 : ceil_div(points, SAMPLES))) + lean;
    VEC_ALIGNED real sample[SAMPLES];
    ptrdiff_t places[SAMPLES];
    uint32_t random = (uint32_t)first + (uint32_t)end;
    for (int i = 0; i < count; i++) {
        const int64_t from = i * step / SAMPLES, stratum = (i + 1) * step / SAMPLES - from;
        random = random * 1664525 + 1013904223;
        places[i] = first + (ptrdiff_t)(from + (stratum * (random >> 24) >> 8));
        sample[i] = row_of(leaf_of(tree, places[i]), axis)[entry_of(places[i])];
    }
    for (int i = count; i < SAMPLES; i++)
        sample[i] = (real)NAN;
    for (int i = 0;; i++) {
        const int below = count_bits(entries_where(sample, SAMPLES, v_lt, v_set(sample[i])));
        const uint32_t tied = entries_where(sample, SAMPLES, v_eq, v_set(sample[i]));
        if ((unsigned)(rank - below) < (unsigned)count_bits(tied))
            return (sort_key){sample[i], index_of_rank(tree, places, tied, rank - below)};
    }
}

/* Goes through the leaves of the points [first, end). */
typedef struct {
    ptrdiff_t place, end;
    char *leaf;
    uint32_t entries;
} leaf_cursor;

/* Moves to the next leaf, and keeps its entries in range that are below the pivot, or the others.
 */
INLINE void next_leaf(leaf_cursor *at, const asz_tree *tree, int axis, sort_key pivot, bool below) {
    const ptrdiff_t start = at->place - entry_of(at->place);
    const uint32_t in_range = (1U << min64(at->end - start, FAN)) - (1U << entry_of(at->place));
    at->leaf = leaf_of(tree, start);
    at->place = start + FAN;
    const real *const row = row_of(at->leaf, axis);
    uint32_t less = entries_where(row, FAN, v_lt, v_set(pivot.coordinate));
    for (uint32_t tied = entries_where(row, FAN, v_eq, v_set(pivot.coordinate)); tied;
         tied &= tied - 1)
        less |= (uint32_t)(entry_index(tree, at->leaf, tree->dimensions, lowest_bit(tied)) <
                           pivot.index)
                << lowest_bit(tied);
    at->entries = (below ? less : ~less) & in_range;
}

INLINE void swap_points(const asz_tree *tree, char *a, int in_a, char *b, int in_b) {
    UNROLL_FEW
    for (int d = 0; d < tree->dimensions; d++) {
        const real coordinate = row_of(a, d)[in_a];
        row_of(a, d)[in_a] = row_of(b, d)[in_b];
        row_of(b, d)[in_b] = coordinate;
    }
    const int64_t index = entry_index(tree, a, tree->dimensions, in_a);
    store_index(tree->index_dtype, index_in(tree, a, tree->dimensions, in_a),
                entry_index(tree, b, tree->dimensions, in_b));
    store_index(tree->index_dtype, index_in(tree, b, tree->dimensions, in_b), index);
}

/* Puts the points below the pivot first, and returns where the others start. Only those on the
 * wrong side of that place move. */
INLINE ptrdiff_t partition_in(const asz_tree *tree, int axis, sort_key pivot, ptrdiff_t first,
                              ptrdiff_t end) {
    ptrdiff_t boundary = first;
    for (leaf_cursor at = {first, end, NULL, 0}; at.place < end; boundary += count_bits(at.entries))
        next_leaf(&at, tree, axis, pivot, true);
    leaf_cursor left = {first, boundary, NULL, 0}, right = {boundary, end, NULL, 0};
    while (left.place < boundary) {
        for (next_leaf(&left, tree, axis, pivot, false); left.entries;
             left.entries &= left.entries - 1) {
            while (!right.entries)
                next_leaf(&right, tree, axis, pivot, true);
            swap_points(tree, left.leaf, lowest_bit(left.entries), right.leaf,
                        lowest_bit(right.entries));
            right.entries &= right.entries - 1;
        }
    }
    return boundary;
}

static ptrdiff_t partition(const asz_tree *tree, int axis, sort_key pivot, ptrdiff_t first,
                           ptrdiff_t end) {
    if (IS_SCALAR || tree->dimensions != 3 || tree->index_dtype != ASZ_I32)
        return partition_in(tree, axis, pivot, first, end);
    const asz_tree in_space = {.leaves = tree->leaves,
                               .index_dtype = ASZ_I32,
                               .dimensions = 3,
                               .leaf_bytes = tree->leaf_bytes};
    return partition_in(&in_space, axis, pivot, first, end);
}

/* Quickselect, on so many leaves from `leaf` on, between their halves. The last may be short. */
static void split(const asz_build_plan *plan, ptrdiff_t leaf, ptrdiff_t span) {
    ptrdiff_t first = leaf * FAN,
              end = (ptrdiff_t)min64(((int64_t)leaf + span) * FAN, *plan->finite_points);
    if (end - first <= span / 2 * FAN)
        return;
    const ptrdiff_t middle = first + span / 2 * FAN;
    const int axis = widest_axis(&plan->tree, first, end);
    for (int64_t budget = MOST_PASSES * (int64_t)(end - first);
         first < middle && middle < end && budget > 0;) {
        const ptrdiff_t boundary = partition(
            &plan->tree, axis, choose_pivot(&plan->tree, axis, first, middle, end), first, end);
        budget -= max64(end - first, SAMPLES);
        *(boundary <= middle ? &first : &end) = boundary;
    }
}

/* Depth first: before each leaf come the splits of the spans that start with it. */
void KERNEL(asz_tree_split)(const void *job, int64_t begin, int64_t end) {
    const asz_build_plan *plan = job;
    const ptrdiff_t narrowest = plan->to_the_leaves ? 2 : plan->span;
    for (ptrdiff_t leaf = (ptrdiff_t)begin * plan->span;
         leaf < min64(end * plan->span, plan->tree.blocks[0]); leaf += narrowest)
        for (ptrdiff_t span = (leaf | plan->span) & -(leaf | plan->span); span >= narrowest;
             span /= 2)
            split(plan, leaf, span);
}

/* A child that is not there has an empty box. */
static void enclose(const asz_tree *tree, int level, char *node, int entry, ptrdiff_t child) {
    const int dimensions = tree->dimensions, highs = level > 1 ? dimensions : 0;
    const bool exists = child < tree->blocks[level - 1];
    char *const block = block_of(tree, level - 1, exists ? child : 0);
    for (int d = 0; d < dimensions; d++) {
        row_of(node, d)[entry] = 0 - largest_in(block, 0, exists, d, -1);
        row_of(node, dimensions + d)[entry] = largest_in(block, 0, exists, highs + d, 1);
    }
    uint64_t least = (uint64_t)NO_POINT;
    for (int i = 0; exists && i < FAN; i++) {
        const uint64_t index = (uint64_t)entry_index(tree, block, highs + dimensions, i);
        least = index < least ? index : least;
    }
    store_index(tree->index_dtype, index_in(tree, node, 2 * dimensions, entry),
                exists ? (int64_t)least : NO_POINT);
}

void KERNEL(asz_tree_boxes)(const void *job, int64_t begin, int64_t end) {
    const asz_build_plan *plan = job;
    for (ptrdiff_t node = (ptrdiff_t)begin; node < end; node++)
        for (int entry = 0; entry < FAN; entry++)
            enclose(&plan->tree, plan->level, block_of(&plan->tree, plan->level, node), entry,
                    node * FAN + entry);
}
