/* The routes of the two gradients of asz_grid_sample. */
#include "sample/planner.h"

/* Part of a vector is quicker than lane by lane, if it is most of one. */
static bool across_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    return asz_runs_across(p, real_lanes(traits, p->f64) / 2 + 1);
}

static bool rows_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    return p->taps == 2 && p->image.axis[0] == dtype_size(p->image.dtype);
}

static bool windows_can_run(const void *plan, const asz_isa_traits *traits) {
    return rows_can_run(plan, traits) && asz_windows_can_run(plan, traits);
}

static const asz_route of_grid[] = {
    {"across",
     FEATURE_SIMD,
     WITH_SIMD(across_can_run, asz_across_prefers, NULL),
     {KERNEL_TABLE_SIMD(asz_grad_grid_across)}},
    {"windows",
     FEATURE_WIDE_PERMUTE,
     WITH_SIMD(windows_can_run, asz_windows_prefers, asz_prepare_windows),
     {KERNEL_TABLE_SIMD(asz_grad_grid_rows)}},
    {"rows", 0, rows_can_run, NULL, NULL, {KERNEL_TABLE(asz_grad_grid_rows)}},
    {"elements", 0, NULL, NULL, NULL, {KERNEL_TABLE(asz_grad_grid_elements)}},
};

static const asz_route of_input[] = {
    {"across",
     FEATURE_SIMD,
     WITH_SIMD(across_can_run, asz_across_prefers, NULL),
     {KERNEL_TABLE_SIMD(asz_grad_input_across)}},
    {"elements", 0, NULL, NULL, NULL, {KERNEL_TABLE(asz_grad_input_elements)}},
};

const asz_route_table asz_grad_grid_routes = {"grad_grid", of_grid, COUNT_OF(of_grid)};
const asz_route_table asz_grad_input_routes = {"grad_input", of_input, COUNT_OF(of_input)};
