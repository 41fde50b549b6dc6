/* The routes that the forward call and the backward one have in common, and their thresholds. */
#include "sample/planner.h"

enum {
    /* A window finds its lanes' places in f32, which holds twice this stride exactly, with room to
     * spare. */
    LONGEST_WINDOW_STRIDE = 1 << 22,
    /* On shorter rows of the output a vector spans several, and would fit no window. */
    SHORTEST_WINDOWED_ROW = WINDOW_WIDTH / 2
};

bool asz_runs_across(const asz_sample_plan *p, int least_channels) {
    return p->image.channel == dtype_size(p->image.dtype) &&
           p->samples.channel == dtype_size(p->samples.dtype) && p->channels >= least_channels &&
           !p->scale.data && !p->bias.data && !p->transparent;
}

bool asz_across_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    return is_interleaved(&p->image) && p->channels > CHANNELS_IN_A_LOAD;
}

static int64_t window_corners_of(const asz_sample_plan *p) {
    const ptrdiff_t *stride = p->image.axis;
    const int64_t reach = (int64_t)(WINDOW_WIDTH - 1) * stride[0] + (int64_t)p->taps * stride[1] +
                          (int64_t)(p->taps - 1) * stride[2];
    return p->span - reach + 1;
}

bool asz_windows_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    const ptrdiff_t *stride = p->image.axis;
    return !p->f64 && !p->wide && p->taps > 1 && stride[0] == dtype_size(p->image.dtype) &&
           stride[1] >= WINDOW_WIDTH * stride[0] && stride[1] <= LONGEST_WINDOW_STRIDE &&
           stride[2] >= 0 && window_corners_of(p) > 0;
}

bool asz_windows_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    return p->row_points >= SHORTEST_WINDOWED_ROW;
}

void asz_prepare_windows(void *plan, const asz_isa_traits *traits) {
    asz_sample_plan *p = plan;
    (void)traits;
    p->window_corners = (size_t)window_corners_of(p);
}
