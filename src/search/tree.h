/* The stored form of a k-d tree, which docs/search.md specifies. Users keep trees in files and in
 * flash, so any change here needs a new version, and a reader for the old ones.
 *
 * The points are ordered by k-d splits, and cut into leaves. Only every fourth level of the splits
 * is kept, as nodes that hold the bounding boxes of their children. So a leaf and a node alike
 * have FAN entries, coordinate by coordinate, and one pass of the vector unit measures them all.
 * Entry e of block b stands for block FAN b + e of the level below; level 0 has the leaves. */
#ifndef ASZ_SEARCH_TREE_H
#define ASZ_SEARCH_TREE_H

#include "core/check.h"

#define TREE_MARK "ASZ-TREE"

enum {
    TREE_VERSION = 1,
    TREE_ALIGNMENT = 8,
    MOST_TREE_DIMENSIONS = 16,
    FAN_BITS = 4,
    FAN = 1 << FAN_BITS,
    /* A search keeps a row of each on its stack. With 32-bit addresses, 2^28 points fill them. */
    POINT_BITS = 48,
    MOST_LEVELS = (sizeof(ptrdiff_t) < 8 ? 28 : POINT_BITS) / FAN_BITS
};

typedef struct asz_tree_header {
    char mark[8];
    uint32_t version, real_bytes, dimensions, zero;
    int64_t points, finite_points;
    int64_t zeros[3];
} asz_tree_header;

typedef struct asz_tree {
    char *leaves;
    asz_dtype dtype, index_dtype;
    int dimensions, levels;
    int64_t points;
    ptrdiff_t leaf_bytes, node_bytes;
    ptrdiff_t blocks[MOST_LEVELS], offset[MOST_LEVELS]; /* of each level, from `leaves` */
} asz_tree;

/* The header of a tree over so many points, all finite. */
asz_tree_header asz_tree_header_for(asz_dtype dtype, int64_t points, int64_t dimensions);

/* Of the tree that has this header; -1 if there can be none. */
int64_t asz_bytes_of_tree(const asz_tree_header *header);

/* For memory that starts with a sound header, and has its length. */
void asz_open_tree(asz_tree *tree, char *memory);

/* The operand is a dense, aligned vector on the CPU. */
asz_status asz_check_tree_memory(const asz_call *call, const asz_operand *tree);

/* A block has rows of FAN reals: a leaf one for each coordinate, and a node the lows and then the
 * highs. Its last row has indices: of a leaf's points, or the least below each child. */
static inline char *block_of(const asz_tree *tree, int level, ptrdiff_t block) {
    return tree->leaves + tree->offset[level] +
           block * (level ? tree->node_bytes : tree->leaf_bytes);
}

#endif
