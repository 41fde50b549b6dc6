#include "distance/kernels.cuh"

namespace {

/* With fewer queries most of a block of "nearest" is idle; with fewer points, one of "select". */
constexpr int64_t MANY_QUERIES = 64, MANY_POINTS = 256;

bool has_keys(const asz_distance_plan &plan) {
    return !plan.metric.f64 && plan.columns < int64_t{1} << key_index_bits(plan);
}

bool wants_nearest_in_space(const asz_distance_plan &plan) {
    return has_keys(plan) && plan.neighbours == 1 && sums_squares(&plan.metric) &&
           has_f32_points(plan) && plan.metric.dimensions <= NEAREST_DIMENSIONS;
}

bool has_many_queries(const asz_distance_plan &plan) { return plan.rows >= MANY_QUERIES; }
bool has_many_points(const asz_distance_plan &plan) { return plan.columns >= MANY_POINTS; }

const asz_route routes[] = {
    distance_routes::route<wants_nearest_in_space, has_many_queries, asz_knn_nearest>("nearest"),
    distance_routes::route<has_keys, has_many_points, asz_knn_select>("select"),
    distance_routes::last_route<BOTH(asz_knn_in_heaps)>("heaps"),
};

} // namespace

const asz_route_table asz_gpu_knn_routes = {"knn", routes, COUNT_OF(routes)};

asz_status asz_gpu_neighbours(const asz_call *call, const asz_distance_plan *plan) {
    return run_by_route(call, asz_gpu_knn_routes, plan, plan->metric.f64);
}
