#include <utility>

#include "distance/kernels.cuh"

namespace {

/* With fewer points on a side, the general kernel's small tile wastes less. */
constexpr int64_t FEW_POINTS = 16;

/* From here on a product repays its centring, and few pairs of random points fail its test. */
constexpr int64_t PRODUCT_DIMENSIONS = 32;

/* Of all of a batch's centres together, which must fit beside a call's largest block. */
constexpr int64_t MOST_CENTRE_COORDINATES = MOST_SCRATCH_BYTES / 32 / sizeof(float);

bool has_plain_sums(const asz_distance_plan &plan) {
    return !plan.metric.f64 && plan.metric.dimensions > 0 &&
           plan.metric.dimensions <= (plan.metric.exact ? int{EXACT_TERMS} : PLAIN_DIMENSIONS);
}

bool is_thin(const asz_distance_plan &plan) {
    return has_plain_sums(plan) && sums_squares(&plan.metric) && has_f32_points(plan) &&
           plan.metric.dimensions <= THIN_DIMENSIONS;
}

bool has_long_rows(const asz_distance_plan &plan) { return plan.columns >= int64_t{2} * WARP; }

bool can_stream(const asz_distance_plan &plan) {
    return has_plain_sums(plan) && !plan.condensed && has_packets(plan) &&
           (sums_squares(&plan.metric) || sums_products(&plan.metric));
}

bool has_few_rows(const asz_distance_plan &plan) { return plan.rows <= FEW_POINTS; }

bool can_centre(const asz_distance_plan &plan) {
    return has_plain_sums(plan) && sums_squares(&plan.metric) &&
           plan.metric.method != ASZ_METHOD_DIRECT &&
           (!plan.metric.exact || plan.metric.dimensions <= EXACT_CENTRED_TERMS) &&
           loop_count(&plan.batch) <= MOST_CENTRE_COORDINATES / round_up(plan.metric.dimensions, 4);
}

bool fills_wide_tiles(const asz_distance_plan &plan) {
    return min64(plan.rows, plan.columns) > FEW_POINTS;
}

bool repays_centring(const asz_distance_plan &plan) {
    return fills_wide_tiles(plan) && (plan.metric.method == ASZ_METHOD_MATMUL ||
                                      plan.metric.dimensions >= PRODUCT_DIMENSIONS);
}

bool has_wide_terms(const asz_distance_plan &plan) {
    return has_plain_sums(plan) &&
           (sums_squares(&plan.metric) || plan.metric.formula == FORMULA_L1 ||
            sums_products(&plan.metric));
}

const asz_route routes[] = {
    distance_routes::route<is_thin, has_long_rows, asz_distances_thin>("thin"),
    distance_routes::route<can_stream, has_few_rows, asz_distances_few_rows>("few_rows"),
    distance_routes::route<can_centre, repays_centring, asz_distances_centred>("centred"),
    distance_routes::route<has_wide_terms, fills_wide_tiles, asz_distances_direct>("direct"),
    distance_routes::last_route<BOTH(asz_distances_general)>("general"),
};

} // namespace

const asz_route_table asz_gpu_distance_routes = {"distance", routes, COUNT_OF(routes)};

/* The routes share the columns out among threads, so a few of those become the rows. */
asz_status asz_gpu_distances(const asz_call *call, const asz_distance_plan *given) {
    asz_distance_plan plan = *given;
    if (plan.columns <= FEW_POINTS && plan.rows > plan.columns) {
        std::swap(plan.x, plan.y);
        std::swap(plan.rows, plan.columns);
        plan.out = transposed(plan.out);
        asz_loop_exchange(&plan.batch, DISTANCE_X, DISTANCE_Y);
    }
    return run_by_route(call, asz_gpu_distance_routes, &plan, plan.metric.f64);
}
