/* The tree's calls, and farthest points, as kit cases. */
#ifndef TESTS_SEARCH_CALLS_H
#define TESTS_SEARCH_CALLS_H

#include "distance/calls.h"

typedef struct {
    asz_tensor tree, points;
} building;

typedef struct {
    asz_tensor indices, squares, points;
    int64_t first;
} thinning;

asz_status call_build(const asz_context *ctx, const void *arguments, int variant);
asz_status call_farthest(const asz_context *ctx, const void *arguments, int variant);

/* Skips the test on a GPU. */
void need_cpu(void);

/* Room for a tree of the points, and one that is built. */
asz_tensor tree_memory(const asz_tensor *points);
asz_tensor tree_of(const asz_tensor *points);

/* The tree is as the manual says, with the same bytes on every path. */
void check_build(building b);

/* Builds the tree of m.y, and searches it. */
void check_tree_search(measuring m);

/* m.tree may hold anything. Its search must end, and give only indices from -1 to `points` - 1. */
void check_damaged_search(const measuring *m, int64_t points);

void check_farthest(thinning t);

#endif
