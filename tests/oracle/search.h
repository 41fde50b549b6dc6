/* A reader of stored trees, written from docs/search.md. */
#ifndef ORACLE_SEARCH_H
#define ORACLE_SEARCH_H

#include "oracle/elements.h"

/* Of a tree over so many points. */
int64_t oracle_tree_bytes(int64_t points, int64_t dimensions, int real_bytes);

/* NULL if the bytes are a tree of these points, and else what is wrong. */
const char *oracle_tree_fault(const asz_tensor *tree, const asz_tensor *points);

/* The share of a sound tree's splits whose halves some coordinate keeps apart. */
double oracle_clean_splits(const asz_tensor *tree);

#endif
