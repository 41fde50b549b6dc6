/* A search's counts, which start at 0 and which many blocks add to. */
#ifndef ASZ_CUDA_DISTANCE_COUNTS_CUH
#define ASZ_CUDA_DISTANCE_COUNTS_CUH

#include "core.cuh"

namespace {

struct neighbour_counts {
    asz_tensor view; /* with no data if the call wants none */

    explicit neighbour_counts(const asz_selection &wanted)
        : view(wanted.counts ? *wanted.counts : asz_tensor{}) {}

    /* These take a query's number in the whole call. */

    DEVICE void clear(int64_t query) const { store_index(view.dtype, count_of(&view, query), 0); }

    DEVICE void add(int64_t query, int64_t more) const {
        char *const count = count_of(&view, query);
        if (view.dtype == ASZ_I32)
            atomicAdd(reinterpret_cast<int *>(count), (int)more);
        else
            atomicAdd(reinterpret_cast<unsigned long long *>(count), (unsigned long long)more);
    }
};

} // namespace

#endif
