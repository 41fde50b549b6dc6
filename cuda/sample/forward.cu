/* Sampling by patches. A thread has the loads of several points or channels under way at once,
 * since it must first wait for its coordinates, and then again for its taps. */
#include "dtype_packets.cuh"
#include "sample/kernels.cuh"
#include "sample/patches.cuh"

namespace {

/* Blends along x, then y, then z, in place. An axis whose fraction is 0 just takes its own pixel,
 * so a tap of weight 0 adds nothing, even if it is NaN. */
template <int DIMS, int TAPS> DEVICE float blend(const patch_taps<DIMS, TAPS> &taps, float *value) {
    int count = taps.COUNT;
    UNROLL
    for (int a = 0; a < DIMS && TAPS > 1; a++) {
        count /= TAPS;
        UNROLL
        for (int line = 0; line < count; line++) {
            const float *const along = value + (ptrdiff_t)line * TAPS;
            float sum = along[0] * taps.weight(a, 0);
            UNROLL
            for (int k = 1; k < TAPS; k++)
                sum = v_fma(along[k], taps.weight(a, k), sum);
            value[line] = taps.fraction[a] != 0 ? sum : along[(int)taps_before(TAPS)];
        }
    }
    return value[0];
}

/* A load takes WIDTH channels of a tap. In each turn a thread has LOADS of them for each tap of
 * each of its POINTS, as many as the registers hold. */
template <asz_dtype DTYPE, int DIMS, int TAPS, int WIDTH> struct patch_job {
    using taps_type = patch_taps<DIMS, TAPS>;
    using pixel = dtype_packet<DTYPE, WIDTH>;
    using shared = no_shared_memory;
    static constexpr int THREADS = PATCH_THREADS, BLOCKS = 3, COUNT = taps_type::COUNT;
    static constexpr int POINTS = COUNT * WIDTH <= 8 ? 2 : 1, LOADS = COUNT * WIDTH <= 4 ? 3 : 1;
    asz_sample_plan plan;
    patch_grid<POINTS> grid;
    ptrdiff_t next_load, next_store, next_point; /* from one of a thread's to the next */

    patch_job(const asz_sample_plan &of, int lanes)
        : plan(of), grid(of.points, lanes), next_load(of.image.channel * lanes * WIDTH),
          next_store(of.samples.channel * lanes * WIDTH),
          next_point(of.samples.axis[0] * grid.threads.y) {
        grid.share_channels(plan.channels, lanes * LOADS * WIDTH);
    }

    using samples = float[POINTS][WIDTH];

    DEVICE void blend_all(samples &sample, const taps_type *taps, const pixel (*loaded)[COUNT],
                          bool any_absent) const {
        float value[POINTS * WIDTH][COUNT];
        UNROLL
        for (int e = 0; e < POINTS * WIDTH * COUNT; e++)
            value[e / COUNT][e % COUNT] = loaded[e / COUNT / WIDTH][e % COUNT][e / COUNT % WIDTH];
        if (any_absent) {
            UNROLL
            for (int e = 0; e < POINTS * WIDTH * COUNT; e++)
                if (taps[e / COUNT / WIDTH].absent >> e % COUNT & 1)
                    value[e / COUNT][e % COUNT] = fill_of(plan);
        }
        UNROLL
        for (int e = 0; e < POINTS * WIDTH; e++)
            sample[e / WIDTH][e % WIDTH] = blend(taps[e / WIDTH], value[e]);
    }

    DEVICE void rescale(samples &sample, int channel) const {
        UNROLL
        for (int i = 0; i < WIDTH; i++) {
            const float scale = channel_value(&plan.scale, channel + i, 1),
                        bias = channel_value(&plan.bias, channel + i, 0);
            UNROLL
            for (int p = 0; p < POINTS; p++)
                sample[p][i] = v_fma(sample[p][i], scale, bias);
        }
    }

    template <asz_dtype OUT>
    DEVICE void store_all(char *to, const samples &sample, const bool *exists) const {
        UNROLL
        for (int p = 0; p < POINTS; p++, to += next_point) {
            dtype_packet<OUT, WIDTH> converted = {};
            UNROLL
            for (int i = 0; i < WIDTH; i++)
                converted.set(i, sample[p][i]);
            if (p == 0 || exists[p])
                store(to, converted);
        }
    }

    DEVICE void operator()(block_place block, shared &) const {
        patch_point point[POINTS];
        bool exists[POINTS];
        const int part = grid.place(plan.points, block, point, exists);
        if (!exists[0])
            return;
        taps_type taps[POINTS];
        locate_all<POINTS>(plan, point, taps);
        const bool any_absent = taps[0].absent | taps[POINTS - 1].absent;
        const int apart = (int)blockDim.x * WIDTH, start = part * grid.part_channels,
                  end = min(start + grid.part_channels, (int)plan.channels);
        int channel = start + (int)threadIdx.x * WIDTH;
        const char *from =
            plan.image.data + (point[0].entry * plan.image.batch + channel * plan.image.channel);
        char *to = point[0].in(plan.samples) + channel * plan.samples.channel;

        KEEP_LOOP
        while (channel < end) {
            pixel loaded[LOADS][POINTS][COUNT];
            UNROLL
            for (int l = 0; l < LOADS; l++, from += next_load) {
                if (l > 0 && channel + l * apart >= end)
                    break;
                UNROLL
                for (int e = 0; e < POINTS * COUNT; e++)
                    loaded[l][e / COUNT][e % COUNT] =
                        load<pixel>(from + taps[e / COUNT].offset[e % COUNT]);
            }
            UNROLL
            for (int l = 0; l < LOADS; l++, channel += apart, to += next_store) {
                if (l > 0 && channel >= end)
                    break;
                samples sample;
                blend_all(sample, taps, loaded[l], any_absent);
                if (plan.scale.data || plan.bias.data)
                    rescale(sample, channel);
                if (plan.samples.dtype == ASZ_F32)
                    store_all<ASZ_F32>(to, sample, exists);
                else if (plan.samples.dtype == ASZ_F16)
                    store_all<ASZ_F16>(to, sample, exists);
                else
                    store_all<ASZ_U8>(to, sample, exists);
            }
        }
    }
};

template <int DIMS, int TAPS, int WIDTH>
void launch_patches(asz_queue &queue, asz_sample_plan plan, int lanes) {
    split_rows(plan);
    with_constant<ASZ_F32, ASZ_F16, ASZ_U8>(plan.image.dtype, [&](auto dtype) {
        const patch_job<decltype(dtype)::value, DIMS, TAPS, WIDTH> job(plan, lanes);
        launch_blocks(queue, job.grid.blocks, job, job.grid.threads);
    });
}

void launch_elements(asz_queue &queue, const asz_sample_plan &plan, int lanes) {
    if (plan.points.dims == 2)
        with_constant<1, 2, 4>(plan.taps, [&](auto taps) {
            launch_patches<2, decltype(taps)::value, 1>(queue, plan, lanes);
        });
    else
        with_constant<1, 2>(plan.taps, [&](auto taps) {
            launch_patches<3, decltype(taps)::value, 1>(queue, plan, lanes);
        });
}

} // namespace

void asz_sample_in_packets(asz_queue &queue, const asz_sample_plan &plan) {
    launch_patches<2, 2, PACKET_CHANNELS>(queue, plan,
                                          power_of_two_for(plan.channels / PACKET_CHANNELS, WARP));
}

void asz_sample_across_channels(asz_queue &queue, const asz_sample_plan &plan) {
    launch_elements(queue, plan, power_of_two_for(plan.channels, WARP));
}

void asz_sample_along_rows(asz_queue &queue, const asz_sample_plan &plan) {
    launch_elements(queue, plan, 1);
}
