#include "distance/kernels.cuh"

namespace {

/* A block of "centred" adds its stretches up plainly, which keeps the bound for so many points. */
constexpr int64_t MOST_OTHERS_IN_PART = 1 << 19;

/* Its 128 coordinates take about as many instructions as 48 of "thin". */
constexpr int64_t PRODUCT_DIMENSIONS = 48, PRODUCT_POINTS = 32;

/* In f32, with no sum over a batch that the own points are broadcast along. */
bool is_plain(const asz_gradient_plan &plan) { return !plan.metric.f64 && plan.segments.ndim == 0; }

bool can_centre(const asz_gradient_plan &plan) {
    return is_plain(plan) && sums_squares(&plan.metric) &&
           plan.metric.method != ASZ_METHOD_DIRECT &&
           asz_others_in_centred_part(plan) <= MOST_OTHERS_IN_PART;
}

bool fills_wide_tiles(const asz_gradient_plan &plan) {
    return plan.metric.dimensions > PRODUCT_DIMENSIONS &&
           min64(plan.own_count, plan.other_count) >= PRODUCT_POINTS;
}

bool has_thin_terms(const asz_gradient_plan &plan) {
    return is_plain(plan) && (sums_squares(&plan.metric) || plan.metric.formula == FORMULA_L1);
}

const asz_route routes[] = {
    gradient_routes::route<can_centre, fills_wide_tiles, asz_gradient_centred>("centred"),
    gradient_routes::route<has_thin_terms, gradient_routes::always, asz_gradient_thin>("thin"),
    gradient_routes::last_route<BOTH(asz_gradient_general)>("general"),
};

} // namespace

const asz_route_table asz_gpu_gradient_routes = {"gradient", routes, COUNT_OF(routes)};

asz_status asz_gpu_gradient(const asz_call *call, const asz_gradient_plan *plan) {
    return run_by_route(call, asz_gpu_gradient_routes, plan, plan->metric.f64);
}
