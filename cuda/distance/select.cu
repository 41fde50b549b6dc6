/* The knn route "select": a piece of the matrix of distances, by the distance routes, and then the
 * least keys of each of its rows. A long row is cut into parts, whose least keys are selected from
 * again. The outputs hold the best so far from one piece of a row to the next. A k that is more
 * than a block can sort takes several passes, each above the last one's keys. */
#include "boxes.cuh"
#include "distance/counts.cuh"
#include "distance/least_keys.cuh"

namespace {

/* One pass over one piece. */
struct selection {
    asz_distance_plan plan; /* the piece's queries, and their outputs */
    const float *distances; /* [entries, queries, columns] */
    int64_t left, columns, rank;
    int wanted, parts;
    key *candidates; /* [entries, queries, parts, wanted], if there are parts */
};

template <bool MERGES> struct select_job {
    static constexpr int THREADS = least_keys::THREADS, BLOCKS = 3;
    using shared = least_keys;
    selection s;

    DEVICE void operator()(block_place block, shared &keys) const {
        const distance_entry entry(s.plan, block.z);
        const int64_t query = block.x, part = block.y, row = block.z * s.plan.rows + query;
        const key least = s.rank > 0 ? read_key(entry, query, s.rank - 1) + 1 : 0;
        const bool is_final = MERGES || s.parts == 1;
        const auto candidates = [&] { return s.candidates + (row * s.parts + part) * s.wanted; };
        key bound = NO_KEY;
        keys.clear();
        if (is_final && s.left > 0)
            keys.offer(
                s.wanted, [&](int64_t i) { return read_key(entry, query, s.rank + i); }, s.wanted,
                least, &bound);
        if constexpr (MERGES) {
            keys.offer(
                int64_t{s.parts} * s.wanted, [from = candidates()](int64_t i) { return from[i]; },
                s.wanted, least, &bound);
        } else {
            const int64_t first = part_start(s.columns, part, s.parts);
            const float *const from = s.distances + (row * s.columns + first);
            keys.offer(
                part_start(s.columns, part + 1, s.parts) - first,
                [&](int64_t i) { return key_of(s.plan, from[i], s.left + first + i); }, s.wanted,
                least, &bound);
        }
        keys.sort(s.wanted);
        for (int i = own_thread(); i < s.wanted; i += THREADS) {
            if (is_final)
                write_key(entry, query, s.rank + i, keys.at[i]);
            else
                candidates()[i] = keys.at[i];
        }
    }
};

void select_least(asz_queue &queue, selection s) {
    /* A part is worth its sort if it has many more keys than it keeps. */
    constexpr int64_t SHORTEST_PART = 8192, LEAST_KEYS_FOR_EACH_KEPT = 16;
    const int64_t entries = loop_count(&s.plan.batch), rows = entries * s.plan.rows;
    s.parts =
        (int)parts_for(rows, s.columns / max64(SHORTEST_PART, LEAST_KEYS_FOR_EACH_KEPT * s.wanted));
    const scratch<key> candidates(queue, s.parts > 1 ? rows * s.parts * s.wanted : 0);
    s.candidates = candidates.data();
    launch_blocks(queue, {s.plan.rows, s.parts, entries}, select_job<false>{s});
    if (s.parts > 1)
        launch_blocks(queue, {s.plan.rows, 1, entries}, select_job<true>{s});
}

/* Adds a stretch of a row of one piece to its query's count. */
struct count_job {
    static constexpr int THREADS = 256, BLOCKS = 4, STRETCH = 16 * THREADS;
    using shared = block_fold<int, THREADS>;
    neighbour_counts counts;
    const float *distances;
    int64_t columns, first_query;
    float radius;

    DEVICE void operator()(block_place block, shared &fold) const {
        const float *const from = distances + (block.y * columns + block.x * STRETCH);
        const int length = (int)min64(columns - block.x * STRETCH, STRETCH);
        int count = 0;
        for (int i = own_thread(); i < length; i += THREADS)
            count += from[i] <= radius;
        count = fold.sum(count);
        if (own_thread() == 0 && count > 0)
            counts.add(first_query + block.y, count);
    }
};

/* The plan of the distances to some of the points, with dense results. */
asz_distance_plan matrix_plan(asz_distance_plan plan, float *distances, int64_t left,
                              int64_t columns) {
    plan.y = submatrix(plan.y, 0, left, 0);
    plan.columns = columns;
    plan.out = {reinterpret_cast<char *>(distances), ASZ_F32, columns * REAL_SIZE, REAL_SIZE};
    make_dense(plan.batch, DISTANCE_OUT, plan.rows * plan.out.row);
    return plan;
}

/* All pieces go by one route, so that equal points get equal distances. */
void search(asz_queue &queue, const asz_distance_plan &plan, float *distances, int64_t pieces,
            int64_t first_query) {
    const asz_distance_plan typical = matrix_plan(plan, distances, 0, plan.columns / pieces);
    asz_queue_fn *const measure = queue.route(asz_gpu_distance_routes, &typical).kernel.gpu[0];
    for (int64_t rank = 0; rank < max64(plan.wanted.kept, 1); rank += least_keys::MOST_WANTED) {
        for (int64_t piece = 0; piece < pieces && queue.ok(); piece++) {
            const int64_t left = part_start(plan.columns, piece, pieces),
                          columns = part_start(plan.columns, piece + 1, pieces) - left;
            const asz_distance_plan matrix = matrix_plan(plan, distances, left, columns);
            if (rank == 0 || pieces > 1)
                measure(&queue, &matrix);
            if (rank == 0 && plan.wanted.counts)
                launch_blocks(
                    queue,
                    {ceil_div(columns, count_job::STRETCH), loop_count(&plan.batch) * plan.rows},
                    count_job{neighbour_counts(plan.wanted), distances, columns, first_query,
                              plan.wanted.radius.f32});
            if (plan.wanted.kept > 0)
                select_least(queue, {plan, distances, left, columns, rank,
                                     (int)min64(plan.wanted.kept - rank, least_keys::MOST_WANTED),
                                     1, nullptr});
        }
    }
}

} // namespace

void asz_knn_select(asz_queue &queue, const asz_distance_plan &plan) {
    /* Rows are cut before a piece would have too few of them, or of columns, to fill its tiles. */
    constexpr int64_t FEWEST_ROWS = 128, FEWEST_COLUMNS = 256;
    const int64_t room = room_for<float>(queue),
                  pieces = ceil_div(plan.columns,
                                    max64(room / min64(plan.rows, FEWEST_ROWS), FEWEST_COLUMNS)),
                  widest = ceil_div(plan.columns, pieces),
                  rows = min64(max64(room / widest, 1), loop_count(&plan.batch) * plan.rows);
    const scratch<float> distances(queue, rows * widest);
    asz_loop queries = plan.batch;
    queries.dim[queries.ndim++] = {plan.rows, {plan.x.row, 0, plan.out.row, plan.indices.row}};
    int64_t first_query = 0;
    each_box(queries, rows, [&](const asz_loop &box, const ptrdiff_t *offset) {
        asz_distance_plan some = plan;
        some.batch = box;
        some.rows = box.dim[--some.batch.ndim].size;
        some.x = submatrix(plan.x, offset[DISTANCE_X], 0, 0);
        some.y = submatrix(plan.y, offset[DISTANCE_Y], 0, 0);
        some.out = submatrix(plan.out, offset[DISTANCE_OUT], 0, 0);
        some.indices = submatrix(plan.indices, offset[DISTANCE_INDICES], 0, 0);
        search(queue, some, distances.data(), pieces, first_query);
        first_query += loop_count(&box);
    });
}
