/* The knn route "nearest": the one nearest point in up to four dimensions, with no matrix. A block
 * takes some queries past some points. Blocks settle a query among them by an atomic minimum of
 * keys, in the place of its index. */
#include "distance/keys.cuh"
#include "warps.cuh"

namespace {

DEVICE key *place_of(const distance_entry &entry, int64_t query) {
    return reinterpret_cast<key *>(entry_of(entry.indices, query, 0));
}

struct nearest_job {
    static constexpr int THREADS = 128, BLOCKS = 6, EACH = 2, QUERIES = THREADS * EACH,
                         POINTS = 1024;
    struct shared {
        four_floats y[POINTS];
    };
    asz_distance_plan plan;

    DEVICE four_floats point_at(const asz_matrix &points, int64_t row) const {
        four_floats point;
        UNROLL
        for (int k = 0; k < NEAREST_DIMENSIONS; k++)
            point.at[k] = k < plan.metric.dimensions ? real_at(points, row, k) : 0;
        return point;
    }

    static DEVICE float squares_of(const four_floats &x, const four_floats &y) {
        float sum = 0;
        UNROLL
        for (int k = 0; k < NEAREST_DIMENSIONS; k++)
            sum = l2_term(x.at[k], y.at[k], sum);
        return sum;
    }

    DEVICE void operator()(block_place block, shared &memory) const {
        const distance_entry entry(plan, block.z, true);
        const int64_t first_query = block.x * QUERIES + own_thread(), left = block.y * POINTS;
        const int points = (int)min64(plan.columns - left, POINTS);
        for (int j = own_thread(); j < points; j += THREADS)
            memory.y[j] = point_at(entry.y, left + j);
        __syncthreads();

        four_floats x[EACH];
        float least[EACH];
        int nearest[EACH] = {};
        UNROLL
        for (int i = 0; i < EACH; i++) {
            x[i] = point_at(entry.x, min64(first_query + int64_t{THREADS} * i, plan.rows - 1));
            least[i] = INFINITY;
        }
        UNROLL_BY(8)
        for (int j = 0; j < points; j++) {
            const four_floats y = memory.y[j];
            UNROLL
            for (int i = 0; i < EACH; i++) {
                const float sum = squares_of(x[i], y);
                nearest[i] = sum < least[i] ? j : nearest[i];
                least[i] = fminf(sum, least[i]);
            }
        }

        UNROLL
        for (int i = 0; i < EACH; i++) {
            const int64_t query = first_query + int64_t{THREADS} * i;
            if (query >= plan.rows)
                break;
            bool trusted;
            key best = key_of(plan, entry.of_squares(least[i], &trusted), left + nearest[i]);
            /* Squares out of range do not tell which is nearest, so the distances themselves must.
             */
            if (!trusted || isinf(least[i])) {
                best = NO_KEY;
                KEEP_LOOP
                for (int j = 0; j < points; j++) {
                    const key other = key_of(
                        plan, entry.of_squares(squares_of(x[i], memory.y[j]), query, left + j),
                        left + j);
                    best = other < best ? other : best;
                }
            }
            atomicMin(place_of(entry, query), best);
        }
    }
};

/* Before the search it clears each query's key, and after it takes the key apart. */
struct key_job {
    asz_distance_plan plan;
    bool searched;

    DEVICE void operator()(int64_t number) const {
        const int64_t query = take_digit(number, plan.rows);
        const distance_entry entry(plan, number);
        if (searched)
            write_key(entry, query, 0, *place_of(entry, query));
        else
            *place_of(entry, query) = NO_KEY;
    }
};

} // namespace

void asz_knn_nearest(asz_queue &queue, const asz_distance_plan &plan) {
    const int64_t entries = loop_count(&plan.batch);
    launch_threads(queue, entries * plan.rows, key_job{plan, false});
    launch_blocks(queue,
                  {ceil_div(plan.rows, nearest_job::QUERIES),
                   ceil_div(plan.columns, nearest_job::POINTS), entries},
                  nearest_job{plan});
    launch_threads(queue, entries * plan.rows, key_job{plan, true});
}
