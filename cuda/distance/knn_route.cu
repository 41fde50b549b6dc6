#include "distance/counts.cuh"
#include "distance/entry.cuh"
#include "distance/kernels.cuh"
#include "launch.cuh"

namespace {

/* With fewer queries most of a block of "nearest" is idle; with fewer points, one of "select". */
constexpr int64_t MANY_QUERIES = 64, MANY_POINTS = 256;

bool has_keys(const asz_distance_plan &plan) {
    return !plan.metric.f64 && plan.columns < int64_t{1} << key_index_bits(plan);
}

bool wants_nearest_in_space(const asz_distance_plan &plan) {
    return has_keys(plan) && plan.wanted.kept == 1 && !plan.wanted.counts &&
           plan.indices.dtype == ASZ_I64 && sums_squares(&plan.metric) && has_f32_points(plan) &&
           plan.metric.dimensions <= NEAREST_DIMENSIONS;
}

bool has_many_queries(const asz_distance_plan &plan) { return plan.rows >= MANY_QUERIES; }
bool has_many_points(const asz_distance_plan &plan) { return plan.columns >= MANY_POINTS; }

const asz_route routes[] = {
    distance_routes::route<wants_nearest_in_space, has_many_queries, asz_knn_nearest>("nearest"),
    distance_routes::route<has_keys, has_many_points, asz_knn_select>("select"),
    distance_routes::last_route<BOTH(asz_knn_in_heaps)>("heaps"),
};

struct clear_job {
    neighbour_counts counts;

    DEVICE void operator()(int64_t query) const { counts.clear(query); }
};

/* Pads the places that the routes left, or filled from beyond the radius. */
struct pad_job {
    asz_distance_plan plan;

    template <class Real> DEVICE bool pad(char *place, int64_t rank, Real radius) const {
        Real &distance = *reinterpret_cast<Real *>(place);
        const bool is_empty = rank >= plan.wanted.kept || !(distance <= radius);
        if (is_empty)
            distance = INFINITY;
        return is_empty;
    }

    DEVICE void operator()(int64_t number) const {
        const int64_t rank = take_digit(number, plan.wanted.width),
                      query = take_digit(number, plan.rows);
        const distance_entry entry(plan, number);
        char *const place = entry_of(entry.out, query, rank);
        if (plan.metric.f64 ? pad(place, rank, plan.wanted.radius.f64)
                            : pad(place, rank, plan.wanted.radius.f32))
            store_index(entry.indices.dtype, entry_of(entry.indices, query, rank), NO_POINT);
    }
};

} // namespace

const asz_route_table asz_gpu_knn_routes = {"knn", routes, COUNT_OF(routes)};

asz_status asz_gpu_neighbours(const asz_call *call, const asz_distance_plan *plan) {
    asz_queue queue(call);
    const int64_t queries = loop_count(&plan->batch) * plan->rows;
    if (plan->wanted.counts)
        launch_threads(queue, queries, clear_job{neighbour_counts(plan->wanted)});
    asz_distance_plan unpadded = *plan;
    unpadded.wanted.width = plan->wanted.kept;
    if (plan->columns > 0)
        queue.route(asz_gpu_knn_routes, &unpadded).kernel.gpu[plan->metric.f64](&queue, &unpadded);
    if (plan->wanted.bounded)
        launch_threads(queue, queries * plan->wanted.width, pad_job{*plan});
    return queue.status();
}
