#include "core/zero.h"
#include "detection/roi.h"

static bool windows_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_roi_plan *p = plan;
    return asz_roi_runs_can_run(plan, traits) && p->image.dtype != ASZ_F64 &&
           p->size[0] >= 2 * (int64_t)traits->f32_lanes;
}

/* A window is so quick that listing its bins takes more planes to repay. */
static void prepare_windows(void *plan, const asz_isa_traits *traits) {
    asz_prepare_roi_runs(plan, traits);
    ((asz_roi_plan *)plan)->group *= 2;
}

/* Rows of reals may be shorter than a vector. */
static bool runs_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_roi_plan *p = plan;
    return asz_roi_runs_can_run(plan, traits) || (dtype_in(p->image.dtype, DTYPES_ARITHMETIC) &&
                                                  p->image.axis[0] == dtype_size(p->image.dtype));
}

static const asz_route routes[] = {
    {"windows",
     FEATURE_WIDE_PERMUTE,
     WITH_SIMD(windows_can_run, NULL, prepare_windows),
     {KERNEL_TABLE_SIMD_UNTYPED(asz_roi_windows)}},
    {"runs",
     FEATURE_SIMD,
     WITH_SIMD(runs_can_run, NULL, asz_prepare_roi_runs),
     {KERNEL_TABLE_SIMD(asz_roi_runs)}},
    {"across", 0, NULL, NULL, asz_prepare_roi_across, {KERNEL_TABLE(asz_roi_across)}},
};

const asz_route_table asz_roi_routes = {"roi_align", routes, COUNT_OF(routes)};

asz_status asz_roi_align(const asz_context *ctx, const asz_tensor *out, const asz_tensor *input,
                         const asz_tensor *boxes, const asz_tensor *images,
                         const asz_roi_options *options) {
    const asz_operand features[] = {OPERAND("out", out, ROLE_OUTPUT, DTYPES_FLOAT),
                                    OPERAND("input", input, ROLE_INPUT, DTYPES_FLOAT)};
    asz_call call;
    asz_roi_plan plan;
    TRY(asz_plan_roi(&plan, &call, "roi_align", ctx, features, boxes, images, options));
    if (!has_samples(&plan))
        return asz_zero(&call, out);
    if (gpu_of(&call))
        return gpu_of(&call)->roi_align(&call, &plan);
    const asz_route *route = asz_take_route(&call, &asz_roi_routes, &plan);
    const int64_t items = plan.box_count * ceil_div(plan.channels, plan.group) *
                          ceil_div(plan.bin_count[1], STRIP_BINS);
    asz_parallel(&call.context->threads, items, asz_roi_work(&plan),
                 route->kernel.items[call.isa][out->dtype == ASZ_F64], &plan);
    return ASZ_OK;
}
