#include "fuzz/fuzz.h"
#include "search/calls.h"

const char *const fuzzed_tests[] = {"search/tree_builds", "search/tree_neighbours",
                                    "search/damaged_trees", "search/farthest_points", NULL};

BEFORE(check_build, building b) {
    FUZZ_TENSORS(1, &b.tree, &b.points);
    fuzz_values(&b.points);
    if (fuzz_is_accepted(call_build, &b))
        __real_check_build(b);
}

BEFORE(check_tree_search, measuring m) {
    FUZZ_TENSORS(3, &m.out, fuzz_own(&m.indices), fuzz_own(&m.counts), &m.x);
    FUZZ_ENUM(m.options.metric);
    fuzz_number(&m.options.p);
    fuzz_values(&m.x);
    fuzz_values(m.y);
    const asz_tensor tree = tree_of(m.y);
    m.tree = &tree;
    if (fuzz_is_accepted(call_distances, &m))
        __real_check_tree_search(m);
}

BEFORE(check_farthest, thinning t) {
    FUZZ_TENSORS(2, &t.indices, &t.squares, &t.points);
    t.first += kit_one_in(12) ? kit_between(-9, 9) : 0;
    fuzz_values(&t.points);
    if (fuzz_is_accepted(call_farthest, &t))
        __real_check_farthest(t);
}
