/* Shares a forward call out among threads: by strips, and where those are too few, by channels. */
#include "sample/planner.h"

/* A share has whole groups and vectors of channels, so that no result depends on the shares. */
enum { CHANNEL_UNIT = 64 };

/* With so many strips a thread, an uneven share of them no longer matters. */
enum { STRIPS_PER_THREAD = 4 };

typedef struct {
    const asz_sample_plan *plan;
    asz_range_fn *kernel;
    int64_t strips, shares;
} channel_shares;

static void skip_channels(asz_field *field, int64_t channels) {
    if (field->data)
        field->data += (ptrdiff_t)(channels * field->channel);
}

/* The last share takes the channels that are no whole unit. */
static void sample_channels(const void *job, int64_t begin, int64_t end) {
    const channel_shares *all = job;
    asz_sample_plan share = *all->plan;
    const int64_t units = share.channels / CHANNEL_UNIT,
                  first = part_start(units, begin, all->shares) * CHANNEL_UNIT;
    if (end < all->shares)
        share.channels = part_start(units, end, all->shares) * CHANNEL_UNIT;
    share.moved_planes = share.channels -= first;
    skip_channels(&share.image, first);
    skip_channels(&share.samples, first);
    skip_channels(&share.scale, first);
    skip_channels(&share.bias, first);
    all->kernel(&share, 0, all->strips);
}

void asz_share_samples(const asz_call *call, const asz_sample_plan *plan, asz_range_fn *kernel) {
    const asz_threads *threads = &call->context->threads;
    const int64_t strips = plan->points.batch * strips_per_image(&plan->points),
                  work = asz_sample_work(plan), units = plan->channels / CHANNEL_UNIT;
    const bool uneven = threads->count > 1 && strips % threads->count != 0 &&
                        strips / STRIPS_PER_THREAD < threads->count;
    if (SIMD_ISAS > 0 && uneven && units > strips) {
        const channel_shares all = {plan, kernel, strips, min64(units, threads->count)};
        asz_parallel(threads, all.shares, work, sample_channels, &all);
    } else {
        asz_parallel(threads, strips, work, kernel, plan);
    }
}
