/* Sampling by patches. A thread has the loads of several points or channels under way at once,
 * since it must first wait for its coordinates, and then again for its taps. */
#include "packets.cuh"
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
            float sum = along[0] * taps.weight[a][0];
            UNROLL
            for (int k = 1; k < TAPS; k++)
                sum = v_fma(along[k], taps.weight[a][k], sum);
            value[line] = taps.axis[a].fraction != 0 ? sum : along[(int)taps_before(TAPS)];
        }
    }
    return value[0];
}

template <int WIDTH> DEVICE void store_samples(asz_dtype dtype, char *to, const float *sample) {
    const auto store_as = [&](auto samples) {
        UNROLL
        for (int i = 0; i < WIDTH; i++)
            samples.set(i, sample[i]);
        store(to, samples);
    };
    if (dtype == ASZ_F32)
        store_as(dtype_packet<ASZ_F32, WIDTH>{});
    else if (dtype == ASZ_F16)
        store_as(dtype_packet<ASZ_F16, WIDTH>{});
    else
        store_as(dtype_packet<ASZ_U8, WIDTH>{});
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

    DEVICE float sample_of(const taps_type &taps, const pixel *loaded, int i) const {
        float value[COUNT];
        UNROLL
        for (int t = 0; t < COUNT; t++)
            value[t] = loaded[t][i];
        if (!taps.inside) {
            if (!taps.somewhere)
                return fill_of(plan);
            UNROLL
            for (int t = 0; t < COUNT; t++)
                value[t] = taps.is_present(t) ? value[t] : fill_of(plan);
        }
        return blend(taps, value);
    }

    DEVICE void operator()(block_place block, shared &) const {
        patch_point point[POINTS];
        bool exists[POINTS];
        const int part = grid.place(plan.points, block, point, exists);
        if (!exists[0])
            return;
        taps_type taps[POINTS];
        locate_all<POINTS>(plan, point, taps);
        const char *const image = plan.image.data + point[0].entry * plan.image.batch;
        const int channels = (int)plan.channels, apart = (int)blockDim.x * WIDTH;

        KEEP_LOOP
        for (int first = part * LOADS * apart + (int)threadIdx.x * WIDTH; first < channels;
             first += grid.parts * LOADS * apart) {
            pixel loaded[LOADS][POINTS][COUNT];
            const auto each_load = [&](auto visit) {
                UNROLL
                for (int l = 0; l < LOADS; l++)
                    if (l == 0 || first + l * apart < channels)
                        visit(first + l * apart, loaded[l]);
            };
            each_load([&](int channel, pixel(*of_point)[COUNT]) {
                const char *const plane = image + channel * plan.image.channel;
                UNROLL
                for (int e = 0; e < POINTS * COUNT; e++)
                    of_point[e / COUNT][e % COUNT] =
                        load<pixel>(plane + taps[e / COUNT].offset_of(e % COUNT));
            });
            each_load([&](int channel, const pixel(*of_point)[COUNT]) {
                float sample[POINTS][WIDTH];
                UNROLL
                for (int e = 0; e < POINTS * WIDTH; e++)
                    sample[e / WIDTH][e % WIDTH] =
                        sample_of(taps[e / WIDTH], of_point[e / WIDTH], e % WIDTH);
                if (plan.scale.data || plan.bias.data) {
                    UNROLL
                    for (int e = 0; e < POINTS * WIDTH; e++)
                        sample[e / WIDTH][e % WIDTH] =
                            v_fma(sample[e / WIDTH][e % WIDTH],
                                  channel_value(plan.scale, channel + e % WIDTH, 1),
                                  channel_value(plan.bias, channel + e % WIDTH, 0));
                }
                UNROLL
                for (int p = 0; p < POINTS; p++)
                    if (exists[p])
                        store_samples<WIDTH>(
                            plan.samples.dtype,
                            point[p].in(plan.samples) + channel * plan.samples.channel, sample[p]);
            });
        }
    }
};

template <int DIMS, int TAPS, int WIDTH>
void launch_patches(asz_queue &queue, asz_sample_plan plan, int lanes) {
    split_rows(plan);
    with_constant<ASZ_F32, ASZ_F16, ASZ_U8>(plan.image.dtype, [&](auto dtype) {
        patch_job<decltype(dtype)::value, DIMS, TAPS, WIDTH> job = {plan, {plan.points, lanes}};
        job.grid.share_channels(plan.channels, lanes * job.LOADS * WIDTH);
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
