/* The plan of a masked move. The positions are cut into parts. Each part's true positions are
 * counted, the running sum of the counts says where its share of the compact side starts, and then
 * it moves on its own. */
#ifndef ASZ_MASK_PLAN_H
#define ASZ_MASK_PLAN_H

#include "core/dispatch.h"
#include "core/parallel.h"
#include "core/sequence.h"

enum { MOST_MASK_PARTS = 32, MOST_ELEMENT_BYTES = 16 };

typedef enum asz_mask_move {
    MOVE_SCATTER, /* spread = mask ? next of compact : spread */
    MOVE_SELECT,  /* next of compact = spread, where mask */
    MOVE_FILL,    /* spread = mask ? value : kept */
    MOVE_COPY     /* spread = mask ? source : spread */
} asz_mask_move;

/* Whether the move has a compact side, and so needs the counts. */
static inline bool is_compacting(asz_mask_move move) {
    return move == MOVE_SCATTER || move == MOVE_SELECT;
}

/* An item is a part. */
typedef struct asz_mask_plan {
    asz_mask_move move;
    asz_sequence mask, spread;
    /* The compact side; a copy's source; or what a fill keeps, if that is not `spread`. */
    asz_sequence other;
    char value[MOST_ELEMENT_BYTES];
    int64_t positions;
    int parts;
    int64_t *counts; /* parts + 1: each part's count, after its own index; then their running sum */
} asz_mask_plan;

DECLARE_KERNEL(asz_range_fn, asz_count_parts);
DECLARE_KERNEL(asz_range_fn, asz_move_parts);

#endif
