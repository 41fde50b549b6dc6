/* The plans of the tree's calls. */
#ifndef ASZ_SEARCH_PLAN_H
#define ASZ_SEARCH_PLAN_H

#include "distance/plan.h"
#include "search/tree.h"

/* A build's steps share one plan. */
typedef struct asz_build_plan {
    asz_tree tree;
    asz_matrix points;
    int64_t *finite_points; /* the copy counts them, for the other steps */
    ptrdiff_t span;         /* splits: an item is so many leaves, a power of two */
    bool to_the_leaves;     /* and is split once, or all the way down */
    int level;              /* boxes: an item is a node of this level */
} asz_build_plan;

DECLARE_KERNEL(asz_range_fn, asz_tree_copy);
DECLARE_KERNEL(asz_range_fn, asz_tree_split);
DECLARE_KERNEL(asz_range_fn, asz_tree_boxes);

/* The operands of a search's loop. An item is a query. */
enum { WALK_QUERY, WALK_DISTANCES, WALK_INDICES, WALK_COUNT };

typedef struct asz_walk_plan {
    asz_tree tree;
    asz_formula formula;
    asz_selection wanted;
    asz_matrix queries, distances, indices; /* their first rows */
    asz_loop outer;
    asz_loop_dim inner;
} asz_walk_plan;

DECLARE_KERNEL(asz_range_fn, asz_tree_walk);

#endif
