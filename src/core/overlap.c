#include "core/overlap.h"

#include "core/compiler.h"

enum {
    MAX_TERMS = 2 * ASZ_MAX_DIMS,
    /* Boxes of one parent leave two or three candidates a dimension, so this settles them all. */
    SEARCH_STEPS = 1 << 14
};

/* The offsets sum(step[i] * x[i]) with 0 <= x[i] <= most[i]; steps descend. */
typedef struct {
    int count;
    uint64_t step[MAX_TERMS], most[MAX_TERMS];
} lattice;

static void add_term(lattice *sums, uint64_t step, uint64_t most) {
    int at = 0;
    while (at < sums->count && sums->step[at] > step)
        at++;
    if (at < sums->count && sums->step[at] == step) {
        sums->most[at] += most;
        return;
    }
    for (int i = sums->count++; i > at; i--) {
        sums->step[i] = sums->step[i - 1];
        sums->most[i] = sums->most[i - 1];
    }
    sums->step[at] = step;
    sums->most[at] = most;
}

static void add_view(lattice *sums, const asz_tensor *t) {
    for (int d = 0; d < t->ndim; d++)
        if (byte_stride(t, d) != 0)
            add_term(sums, magnitude(byte_stride(t, d)), (uint64_t)t->shape[d] - 1);
}

/* Whether some sum lies in [target - slack, target]: a depth-first search that gives each term
 * only the values which the smaller terms can still complete. */
static bool reaches(const lattice *sums, uint64_t target, uint64_t slack) {
    uint64_t tail[MAX_TERMS + 1], left[MAX_TERMS + 1], untried[MAX_TERMS];
    tail[sums->count] = slack;
    for (int i = sums->count - 1; i >= 0; i--)
        tail[i] = tail[i + 1] + sums->step[i] * sums->most[i];

    left[0] = target;
    int level = 0;
    for (int steps = 0; steps < SEARCH_STEPS; steps++) {
        if (left[level] <= tail[level]) {
            if (level == sums->count)
                return true;
            const uint64_t fitting = left[level] / sums->step[level];
            untried[level] = (fitting < sums->most[level] ? fitting : sums->most[level]) + 1;
        } else {
            /* Smaller values of the term above would leave even more, so it is spent too. */
            level -= 2;
            while (level >= 0 && untried[level] == 0)
                level--;
            if (level < 0)
                return false;
        }
        left[level + 1] = left[level] - --untried[level] * sums->step[level];
        level++;
    }
    return true;
}

/* A byte of a, counted up from a's lowest, meets a byte of b, counted down from b's highest, when
 * the two counts add up to `distance`. */
static NOINLINE bool share_a_byte(const asz_tensor *a, const asz_tensor *b, uint64_t distance) {
    lattice sums = {0};
    add_view(&sums, a);
    add_view(&sums, b);
    return reaches(&sums, distance, (uint64_t)(dtype_size(a->dtype) + dtype_size(b->dtype) - 2));
}

bool asz_overlaps(const asz_tensor *a, const asz_extent *a_extent, const asz_tensor *b,
                  const asz_extent *b_extent) {
    const uintptr_t a_lowest = (uintptr_t)a->data - (uintptr_t)a_extent->below;
    const uintptr_t b_lowest = (uintptr_t)b->data - (uintptr_t)b_extent->below;
    if (a_lowest - b_lowest >= (uintptr_t)b_extent->bytes &&
        b_lowest - a_lowest >= (uintptr_t)a_extent->bytes)
        return false;
    return share_a_byte(a, b, b_lowest + (uintptr_t)b_extent->bytes - 1 - a_lowest);
}

/* No element repeats if each stride is longer than all the shorter ones reach together. */
bool asz_overlaps_itself(const asz_tensor *t) {
    for (int d = 0; d < t->ndim; d++) {
        if (t->shape[d] == 1)
            continue;
        uint64_t reach = 0;
        for (int other = 0; other < t->ndim; other++)
            if (other != d && magnitude(t->stride[other]) <= magnitude(t->stride[d]))
                reach += magnitude(t->stride[other]) * (uint64_t)(t->shape[other] - 1);
        if (reach >= magnitude(t->stride[d]))
            return true;
    }
    return false;
}
