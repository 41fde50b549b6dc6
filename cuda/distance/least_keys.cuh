/* A block's shared memory for finding the least of a stream of distinct keys. Those under a bound
 * are kept, in no order. When they are too many, a bisection lowers the bound until little more
 * than the wanted number is left; after that few keys pass it. All threads take part in every call.
 */
#ifndef ASZ_CUDA_DISTANCE_LEAST_KEYS_CUH
#define ASZ_CUDA_DISTANCE_LEAST_KEYS_CUH

#include "distance/keys.cuh"
#include "warps.cuh"

namespace {

struct least_keys {
    static constexpr int THREADS = 256, MOST_WANTED = 1024;
    static constexpr int EACH = 8, BATCH = THREADS * EACH, CAPACITY = 2 * BATCH;

    key at[CAPACITY];
    int size;
    block_fold<int, THREADS> counts;
    block_fold<key, THREADS> ends;

    DEVICE void clear() {
        if (own_thread() == 0)
            size = 0;
        __syncthreads();
    }

    /* Offers key_at(i) for each i below `count`, and keeps those from `least` up to the bound. */
    template <class KeyAt>
    DEVICE void offer(int64_t count, KeyAt key_at, int wanted, key least, key *bound) {
        KEEP_LOOP
        for (int64_t first = 0; first < count; first += BATCH) {
            const int last = (int)min64(count - first, BATCH) - 1;
            key own[EACH];
            UNROLL
            for (int i = 0; i < EACH; i++) {
                const int place = i * THREADS + own_thread();
                const key offered = key_at(first + min(place, last));
                own[i] = place <= last && offered >= least ? offered : NO_KEY;
            }
            if (keep(own, *bound))
                *bound = shrink(wanted);
        }
    }

    /* Puts the least keys first, in order, and then NO_KEY if there are fewer than wanted. */
    DEVICE void sort(int wanted) {
        if (size > tolerated(wanted))
            shrink(wanted);
        const int length = power_of_two_for(max64(size, wanted), CAPACITY);
        for (int i = size + own_thread(); i < length; i += THREADS)
            at[i] = NO_KEY;
        __syncthreads();
        /* Batcher's bitonic network. */
        for (int span = 2; span <= length; span *= 2) {
            for (int apart = span / 2; apart > 0; apart /= 2) {
                for (int pair = own_thread(); pair < length / 2; pair += THREADS) {
                    const int i = 2 * pair - (pair & (apart - 1));
                    const key a = at[i], b = at[i + apart];
                    if ((b < a) == ((i & span) == 0)) {
                        at[i] = b;
                        at[i + apart] = a;
                    }
                }
                __syncthreads();
            }
        }
    }

  private:
    /* Some slack ends the bisection early. */
    static constexpr __host__ __device__ int tolerated(int wanted) {
        return wanted + wanted / 4 + 16;
    }

    /* Returns whether another batch might not fit. */
    template <int COUNT> DEVICE bool keep(const key (&own)[COUNT], key bound) {
        const int passing = count_below(own, bound);
        int next = 0;
        if (__any_sync(ALL_LANES, passing > 0)) {
            const int up_to_own = running_sum(passing);
            if (own_lane() == WARP - 1)
                next = atomicAdd(&size, up_to_own);
            next = __shfl_sync(ALL_LANES, next, WARP - 1) + up_to_own - passing;
            UNROLL
            for (int i = 0; i < COUNT; i++)
                if (own[i] < bound)
                    at[next++] = own[i];
        }
        return __syncthreads_or(next > CAPACITY - BATCH);
    }

    template <int COUNT> static DEVICE int count_below(const key (&own)[COUNT], key bound) {
        int count = 0;
        UNROLL
        for (int i = 0; i < COUNT; i++)
            count += own[i] < bound;
        return count;
    }

    /* For more keys than are tolerated. Returns the new bound. */
    OUT_OF_LINE key shrink(int wanted) {
        static_assert(tolerated(MOST_WANTED) <= CAPACITY - BATCH);
        const int count = size;
        key own[CAPACITY / THREADS], low = NO_KEY, high = 0;
        UNROLL
        for (int i = 0; i < CAPACITY / THREADS; i++) {
            const bool exists = i * THREADS + own_thread() < count;
            own[i] = exists ? at[i * THREADS + own_thread()] : NO_KEY;
            low = own[i] < low ? own[i] : low;
            high = exists && own[i] > high ? own[i] : high;
        }
        low = ends(low, [](key a, key b) { return a < b ? a : b; });
        high = ends(high, [](key a, key b) { return a > b ? a : b; });
        for (int below_high = count - 1; below_high > tolerated(wanted);) {
            const key middle = low + (high - low) / 2;
            const int below = counts.sum(count_below(own, middle));
            if (below < wanted) {
                low = middle;
            } else {
                high = middle;
                below_high = below;
            }
        }
        clear();
        keep(own, high);
        return high;
    }
};

} // namespace

#endif
