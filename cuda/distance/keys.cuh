/* A neighbour as one number, whose order is knn's: the bits of its distance, and then its index. */
#ifndef ASZ_CUDA_DISTANCE_KEYS_CUH
#define ASZ_CUDA_DISTANCE_KEYS_CUH

#include "distance/entry.cuh"
#include "distance/kernels.cuh"

#include "distance/heap.h"

namespace {

using key = unsigned long long;
constexpr key NO_KEY = ~key{0}; /* after every neighbour's */

DEVICE int64_t index_mask(const asz_distance_plan &plan) {
    return (int64_t{1} << key_index_bits(plan)) - 1;
}

DEVICE key join(const asz_distance_plan &plan, float distance, int64_t index) {
    return (key)rank_of(distance) << key_index_bits(plan) | (key)index;
}

DEVICE key key_of(const asz_distance_plan &plan, float distance, int64_t index) {
    return join(plan, neighbour_of(distance, index).distance, index);
}

/* These two keep any key as it is, NO_KEY too. */

DEVICE void write_key(const distance_entry &entry, int64_t query, int64_t rank, key found) {
    const int bits = key_index_bits(entry.plan);
    const distance_rank dropped = bits > 32 ? RANK_SIGN : 0;
    store(entry_of(entry.out, query, rank),
          distance_of_rank((distance_rank)(found >> bits) | dropped));
    store_index(entry.indices.dtype, entry_of(entry.indices, query, rank),
                (int64_t)found & index_mask(entry.plan));
}

DEVICE key read_key(const distance_entry &entry, int64_t query, int64_t rank) {
    return join(entry.plan, real_at(entry.out, query, rank),
                load_index(entry.indices.dtype, entry_of(entry.indices, query, rank)) &
                    index_mask(entry.plan));
}

} // namespace

#endif
