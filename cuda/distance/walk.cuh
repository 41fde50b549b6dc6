/* A way down one column of a matrix of pairs, by additions alone. */
#ifndef ASZ_CUDA_DISTANCE_WALK_CUH
#define ASZ_CUDA_DISTANCE_WALK_CUH

#include "elements.cuh"

#include "distance/pair_index.h"

namespace {

struct column_walk {
    char *at;
    ptrdiff_t step, shortening; /* pdist's rows grow shorter, and so does the step */

    /* For pdist `pairs` is the one row of all pairs of so many points, and else `points` is 0. */
    DEVICE column_walk(const asz_matrix &pairs, int64_t points, int64_t row, int64_t column)
        : at(points ? entry_of(pairs, 0, pair_index(points, row, column))
                    : entry_of(pairs, row, column)),
          step(points ? (points - row - 2) * pairs.column : pairs.row),
          shortening(points ? pairs.column : 0) {}

    DEVICE void advance() {
        at += step;
        step -= shortening;
    }
};

} // namespace

#endif
