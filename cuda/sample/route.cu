#include "packets.cuh"
#include "sample/kernels.cuh"

namespace {

/* Patches count in ints, with room to spare for a block that overhangs. */
constexpr int64_t MOST_PATCH_COUNT = 1 << 30;

/* Up to here, neighbouring points are nearer in memory than a warp's worth of channels. */
constexpr int FEW_CHANNELS = 4;

/* The terms of grad_grid that a plain sum may have. */
constexpr int PLAIN_CHANNELS = 1000;

bool fits_patches(const asz_sample_plan &plan) {
    const asz_points &points = plan.points;
    const int64_t *const extent = points.extent;
    const bool is_grid = points.source == POINTS_GRID;
    /* Rows that were merged will be split again, unless they are short. */
    const int64_t longest =
        max64(max64(plan.channels, extent[2]), max64(extent[1], plan.row_points));
    const int64_t merged = plan.row_points < WARP ? extent[0] : extent[0] / plan.row_points;
    return !plan.wide && !points.f64 && max64(longest, merged) <= MOST_PATCH_COUNT &&
           (points.map.dtype == ASZ_F32 || (points.map.dtype == ASZ_F16 && is_grid));
}

/* A volume's 64 cubic taps would not fit the registers. */
bool can_sample_patches(const asz_sample_plan &plan) {
    return fits_patches(plan) && !plan.transparent && !plan.frame &&
           dtype_in(plan.image.dtype, PATCH_DTYPES) && dtype_in(plan.samples.dtype, PATCH_DTYPES) &&
           (plan.points.dims == 2 || plan.taps < 4);
}

bool has_packets(const asz_field &field) {
    const int size = dtype_size(field.dtype);
    return field.channel == size && is_aligned(PACKET_CHANNELS * size, field.data, field.batch,
                                               field.axis[0], field.axis[1], field.axis[2]);
}

bool can_sample_packets(const asz_sample_plan &plan) {
    return can_sample_patches(plan) && plan.points.dims == 2 && plan.taps == 2 &&
           plan.channels % PACKET_CHANNELS == 0 && has_packets(plan.image) &&
           has_packets(plan.samples);
}

bool has_many_interleaved(const asz_sample_plan &plan) {
    return plan.channels > FEW_CHANNELS && is_interleaved(&plan.image);
}

bool stays_interleaved(const asz_sample_plan &plan) {
    return has_many_interleaved(plan) && is_interleaved(&plan.samples);
}

template <int LANES_OF_A_POINT> bool can_add_patches(const asz_sample_gradients &wanted) {
    const asz_grad_grid_plan *const of_grid = wanted.of_grid;
    return any_plan_of(wanted).taps == 2 && (!wanted.of_input || fits_patches(*wanted.of_input)) &&
           (!of_grid || (fits_patches(*of_grid->sample) && of_grid->repeats == 1 &&
                         of_grid->sample->channels <= int64_t{PLAIN_CHANNELS} * LANES_OF_A_POINT));
}

/* The atomics cost most, so grad_input's layout decides. */
bool adds_to_interleaved(const asz_sample_gradients &wanted) {
    return has_many_interleaved(wanted.of_input ? *wanted.of_input : any_plan_of(wanted));
}

bool has_frame(const asz_sample_plan &plan) { return plan.frame; }
bool has_image(const asz_sample_plan &plan) { return !plan.frame; }

const asz_route forward[] = {
    sample_routes::route<has_frame, sample_routes::always, BOTH(asz_sample_frame)>("frame"),
    sample_routes::route<can_sample_packets, sample_routes::always, asz_sample_in_packets>(
        "packets"),
    sample_routes::route<can_sample_patches, stays_interleaved, asz_sample_across_channels>(
        "across"),
    sample_routes::route<can_sample_patches, sample_routes::always, asz_sample_along_rows>("rows"),
    sample_routes::route<has_image, sample_routes::always, BOTH(asz_sample_general)>("general"),
};

const asz_route backward[] = {
    sample_backward_routes::route<can_add_patches<WARP>, adds_to_interleaved,
                                  asz_sample_backward_across_channels>("across"),
    sample_backward_routes::route<can_add_patches<1>, sample_backward_routes::always,
                                  asz_sample_backward_along_rows>("rows"),
    sample_backward_routes::last_route<BOTH(asz_sample_backward_general)>("general"),
};

} // namespace

const asz_route_table asz_gpu_sample_routes = {"sample", forward, COUNT_OF(forward)},
                      asz_gpu_sample_backward_routes = {"sample_backward", backward,
                                                        COUNT_OF(backward)};

asz_status asz_gpu_sample(const asz_call *call, const asz_sample_plan *plan) {
    return run_by_route(call, asz_gpu_sample_routes, plan, plan->points.f64);
}

asz_status asz_gpu_sample_backward(const asz_call *call, const asz_sample_gradients *wanted) {
    return run_by_route(call, asz_gpu_sample_backward_routes, wanted,
                        any_plan_of(*wanted).points.f64);
}
