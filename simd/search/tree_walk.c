/* A query's walk through a tree: in each block the nearest entry first, until the rest are too far.
 *
 * A box is measured as its point nearest to the query, by the very steps that measure a leaf's
 * points. Rounding keeps order, so no point of a box has a smaller sum than the box. */
#include "distance/heap.h"
#include "distance/pairs.h"
#include "distance/screen.h"
#include "matmul/tile.h"
#include "search/block.h"

/* An entry's nearness is minus its sum, and at least this. One that is done with has -infinity. */
#define FARTHEST (-REAL_MAX)

typedef struct {
    const asz_walk_plan *plan;
    heap found;
    int64_t count;
    real least_nearness; /* of a point that the heap might take */
    real query[MOST_TREE_DIMENSIONS];
} walk;

/* The least nearness of an entry that may be within the distance. A NaN lets all in. */
INLINE real nearness_for(asz_formula formula, real distance) {
    const real sum = has_squares(formula) ? surely_beyond(formula, distance) : distance;
    return sum < REAL_MAX ? -sum : FARTHEST;
}

INLINE void measure_with(real nearness[FAN], real sums[FAN], const walk *w, char *block, bool boxes,
                         term_fn *term, int dimensions) {
    enum { TOGETHER = FAN_VECTORS < 4 ? FAN_VECTORS : 4 };
    for (ptrdiff_t first = 0; first < FAN; first += (ptrdiff_t)TOGETHER * LANES) {
        vreal sum[TOGETHER];
        UNROLL
        for (int v = 0; v < TOGETHER; v++)
            sum[v] = v_zero();
        UNROLL_FEW
        for (int d = 0; d < dimensions; d++) {
            const vreal own = v_set(w->query[d]);
            UNROLL
            for (ptrdiff_t v = 0; v < TOGETHER; v++) {
                const real *const low = row_of(block, d) + first + v * LANES;
                sum[v] = term(
                    own,
                    boxes ? v_clamp(own, v_load(low), v_load(low + (ptrdiff_t)dimensions * FAN))
                          : v_load(low),
                    sum[v]);
            }
        }
        UNROLL
        for (ptrdiff_t v = 0; v < TOGETHER; v++) {
            if (!boxes)
                v_store(sums + first + v * LANES, sum[v]);
            v_store(nearness + first + v * LANES, v_max(v_sub(v_zero(), sum[v]), v_set(FARTHEST)));
        }
    }
}

/* A walk `in_space` has three coordinates and a Euclidean metric. */
INLINE void measure_block(real nearness[FAN], real sums[FAN], const walk *w, char *block,
                          bool boxes, bool in_space) {
    const int dimensions = in_space ? 3 : w->plan->tree.dimensions;
    if (in_space || has_squares(w->plan->formula))
        measure_with(nearness, sums, w, block, boxes, l2_term, dimensions);
    else if (w->plan->formula == FORMULA_L1)
        measure_with(nearness, sums, w, block, boxes, l1_term, dimensions);
    else
        measure_with(nearness, sums, w, block, boxes, linf_term, dimensions);
}

/* Takes the nearest entry, the first of equals, if it is near enough; else returns -1. */
INLINE int take_nearest(real nearness[FAN], real least, real *taken) {
    vreal nearest = v_load(nearness);
    UNROLL
    for (int i = LANES; i < FAN; i += LANES)
        nearest = v_max(nearest, v_load(nearness + i));
    if (!m_any(v_ge(nearest, v_set(least))))
        return -1;
    nearest = v_largest(nearest);
    const int entry = lowest_bit(entries_where(nearness, FAN, v_eq, nearest));
    *taken = first_lane(nearest);
    if (IS_SCALAR)
        nearness[entry] = -(real)INFINITY;
    UNROLL
    for (int i = 0; !IS_SCALAR && i < FAN; i += LANES)
        v_store(nearness + i, v_select(v_eq(v_iota(), v_set((real)(entry - i))),
                                       v_set(-(real)INFINITY), v_load(nearness + i)));
    return entry;
}

/* The entries that are just so near, as bits. */
INLINE uint32_t equals_of(const real nearness[FAN], real taken) {
    return IS_SCALAR ? 0 : entries_where(nearness, FAN, v_eq, v_set(taken));
}

/* For a Euclidean sum that has no trusted root. Most often the point is the query. */
static NOINLINE real measure_carefully(const walk *w, char *leaf, int entry) {
    const int dimensions = w->plan->tree.dimensions;
    int equal = 0;
    while (equal < dimensions && w->query[equal] == row_of(leaf, equal)[entry])
        equal++;
    return equal == dimensions
               ? 0
               : pair_length(&(point_pair){
                     (point){(const char *)w->query, REAL_SIZE, REAL_DTYPE},
                     (point){(const char *)(row_of(leaf, 0) + entry), FAN * REAL_SIZE, REAL_DTYPE},
                     dimensions});
}

INLINE real distance_of(const walk *w, asz_formula formula, char *leaf, int entry, real sum) {
    if (formula != FORMULA_L2)
        return sum;
    return sum >= LEAST_SQUARES && sum <= REAL_MAX ? REAL_MATH(sqrt)(sum)
                                                   : measure_carefully(w, leaf, entry);
}

static NOINLINE void count_leaf(walk *w, char *leaf, const real sums[FAN]) {
    const asz_formula formula = w->plan->formula;
    const real radius = NUMBER(w->plan->wanted.radius);
    const bool squares = has_squares(formula);
    const uint32_t near = entries_where(sums, FAN, v_le,
                                        v_set(squares ? surely_beyond(formula, radius) : radius)),
                   inside = entries_where(sums, FAN, v_lt,
                                          v_set(squares ? surely_within(formula, radius) : radius));
    w->count += count_bits(inside);
    for (uint32_t doubtful = near & ~inside; doubtful; doubtful &= doubtful - 1)
        w->count += distance_of(w, formula, leaf, lowest_bit(doubtful),
                                sums[lowest_bit(doubtful)]) <= radius;
}

/* False if the point is not kept. */
INLINE bool offer_entry(walk *w, char *leaf, int entry, real sum) {
    const asz_walk_plan *plan = w->plan;
    const int64_t index = entry_index(&plan->tree, leaf, plan->tree.dimensions, entry);
    if ((uint64_t)index >= (uint64_t)plan->tree.points ||
        !offer(&w->found, &plan->wanted, distance_of(w, plan->formula, leaf, entry, sum), index))
        return false;
    w->least_nearness = nearness_for(plan->formula, *distance_at(&w->found, 0));
    return true;
}

/* Where one point has lost a tie, its equals will mostly lose too, and need no order. */
static NOINLINE void offer_equals(walk *w, char *leaf, real nearness[FAN], const real sums[FAN],
                                  real taken) {
    for (uint32_t left = equals_of(nearness, taken); left; left &= left - 1) {
        nearness[lowest_bit(left)] = -(real)INFINITY;
        offer_entry(w, leaf, lowest_bit(left), sums[lowest_bit(left)]);
    }
}

INLINE void visit_leaf(walk *w, char *leaf, bool in_space) {
    const asz_walk_plan *plan = w->plan;
    VEC_ALIGNED real nearness[FAN], sums[FAN];
    measure_block(nearness, sums, w, leaf, false, in_space);
    if (plan->wanted.counts)
        count_leaf(w, leaf, sums);
    real taken;
    for (int entry; plan->wanted.kept > 0 &&
                    (entry = take_nearest(nearness, w->least_nearness, &taken)) >= 0;) {
        if (!offer_entry(w, leaf, entry, sums[entry]) && !IS_SCALAR)
            offer_equals(w, leaf, nearness, sums, taken);
    }
}

/* Whether a box can only tie with the farthest neighbour, and would lose by its indices. That keeps
 * a search short among many equal points, or from a query at infinity. */
static NOINLINE bool loses_ties(const walk *w, char *node, int entry, real sum) {
    const asz_tree *tree = &w->plan->tree;
    real least = w->plan->formula != FORMULA_L2 ? sum
                 : sum < LEAST_SQUARES          ? 0
                                                : REAL_MATH(sqrt)(sum);
    for (int d = 0; sum == REAL_MAX && d < tree->dimensions; d++)
        least = isinf(w->query[d]) ? (real)INFINITY : least;
    return !is_nearer(neighbour_of(least, entry_index(tree, node, 2 * tree->dimensions, entry)),
                      heap_at(&w->found, 0));
}

/* As loses_ties; if so, it drops the equally near boxes that lose too. */
INLINE bool drops_ties(const walk *w, char *node, real nearness[FAN], int entry, real taken) {
    if (!loses_ties(w, node, entry, -taken))
        return false;
    for (uint32_t left = equals_of(nearness, taken); left; left &= left - 1)
        if (loses_ties(w, node, lowest_bit(left), -taken))
            nearness[lowest_bit(left)] = -(real)INFINITY;
    return true;
}

/* A box whose nearness is not above this may tie. */
INLINE real tying_nearness(const walk *w) {
    return w->least_nearness * (1 - 2 * SCREEN_MARGIN) + 2 * LEAST_SQUARES;
}

INLINE void walk_with(walk *w, bool in_space) {
    const asz_tree *tree = &w->plan->tree;
    const bool counts = w->plan->wanted.counts;
    const real reach = w->least_nearness =
        nearness_for(w->plan->formula, NUMBER(w->plan->wanted.beyond));
    VEC_ALIGNED real nearness[MOST_LEVELS - 1][FAN];
    int level = tree->levels - 1;
    for (ptrdiff_t block = 0;;) {
        if (level > 0) {
            measure_block(nearness[level - 1], NULL, w, block_of(tree, level, block), true,
                          in_space);
        } else {
            visit_leaf(w, tree->leaves + block * tree->leaf_bytes, in_space);
            level++;
            block >>= FAN_BITS;
        }
        for (;;) {
            if (level == tree->levels)
                return;
            real taken;
            const int entry =
                take_nearest(nearness[level - 1], counts ? reach : w->least_nearness, &taken);
            if (entry < 0) {
                level++;
                block >>= FAN_BITS;
            } else if (block * FAN + entry < tree->blocks[level - 1] &&
                       (counts || taken > tying_nearness(w) ||
                        !drops_ties(w, block_of(tree, level, block), nearness[level - 1], entry,
                                    taken))) {
                level--;
                block = block * FAN + entry;
                break;
            }
        }
    }
}

/* A query with an infinity is equally far from all points, and so finds the lowest indices. Here
 * nearness is minus the index, whose rounding keeps order. */
static NOINLINE void walk_from_infinity(walk *w) {
    const asz_tree *tree = &w->plan->tree;
    VEC_ALIGNED real nearness[MOST_LEVELS][FAN];
    real least = FARTHEST, taken;
    ptrdiff_t block = 0;
    bool is_new = true;
    for (int level = tree->levels - 1; level < tree->levels;) {
        char *const entries = block_of(tree, level, block);
        const int row = (level > 0 ? 2 : 1) * tree->dimensions;
        for (int i = 0; is_new && i < FAN; i++) {
            const int64_t index = entry_index(tree, entries, row, i);
            nearness[level][i] =
                (uint64_t)index < (uint64_t)tree->points ? -(real)index : -(real)INFINITY;
        }
        const int entry = take_nearest(nearness[level], least, &taken);
        is_new = entry >= 0 && level > 0 && block * FAN + entry < tree->blocks[level - 1];
        if (is_new) {
            level--;
            block = block * FAN + entry;
        } else if (entry < 0) {
            level++;
            block >>= FAN_BITS;
        } else if (level == 0) {
            offer(&w->found, &w->plan->wanted, (real)INFINITY,
                  entry_index(tree, entries, row, entry));
            least = index_at(&w->found, 0) < 0 ? least : -(real)index_at(&w->found, 0);
        }
    }
}

static NOINLINE void walk_in_space(walk *w) { walk_with(w, true); }
static NOINLINE void walk_anywhere(walk *w) { walk_with(w, false); }

static void search_for(const asz_walk_plan *plan, const ptrdiff_t *offset) {
    const asz_matrix distances = submatrix(plan->distances, offset[WALK_DISTANCES], 0, 0),
                     indices = submatrix(plan->indices, offset[WALK_INDICES], 0, 0);
    walk w;
    w.plan = plan;
    w.found = heap_in_row(&distances, &indices, 0);
    w.count = 0;
    bool has_neighbours = plan->tree.levels > 0, is_infinite = false;
    for (int d = 0; d < plan->tree.dimensions; d++) {
        w.query[d] = *(const real *)submatrix(plan->queries, offset[WALK_QUERY], 0, d).data;
        has_neighbours &= !isnan(w.query[d]);
        is_infinite |= !IS_SCALAR && isinf(w.query[d]);
    }
    open_heap(&w.found, &plan->wanted);
    if (has_neighbours && is_infinite && !plan->wanted.counts && plan->wanted.kept > 0 &&
        counts_as_found(&plan->wanted, (real)INFINITY))
        walk_from_infinity(&w);
    else if (has_neighbours && !IS_SCALAR && plan->tree.dimensions == 3 &&
             has_squares(plan->formula))
        walk_in_space(&w);
    else if (has_neighbours)
        walk_anywhere(&w);
    close_heap(&w.found, &plan->wanted);
    const asz_tensor *counts = plan->wanted.counts;
    if (counts)
        store_index(counts->dtype, (char *)counts->data + offset[WALK_COUNT],
                    min64(w.count, plan->tree.points));
}

void KERNEL(asz_tree_walk)(const void *job, int64_t begin, int64_t end) {
    const asz_walk_plan *plan = job;
    while (begin < end) {
        const int64_t first = begin % plan->inner.size,
                      run = min64(plan->inner.size - first, end - begin);
        ptrdiff_t start[LOOP_OPERANDS], offset[LOOP_OPERANDS];
        asz_loop_offsets(&plan->outer, begin / plan->inner.size, start);
        for (int64_t query = first; query < first + run; query++) {
            for (int i = 0; i < LOOP_OPERANDS; i++)
                offset[i] = start[i] + (ptrdiff_t)query * plan->inner.stride[i];
            search_for(plan, offset);
        }
        begin += run;
    }
}
