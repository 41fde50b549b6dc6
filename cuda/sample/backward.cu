/* Both gradients of linear sampling in one pass, by patches. Under a smooth grid a point's right
 * tap is its neighbour's left one, so the two add their terms before one of them takes the atomic.
 */
#include "packets.cuh"
#include "sample/kernels.cuh"
#include "sample/patches.cuh"
#include "warps.cuh"

namespace {

template <int DIMS> struct gradients_job {
    using taps_type = patch_taps<DIMS, 2>;
    using shared = no_shared_memory;
    static constexpr int THREADS = PATCH_THREADS, BLOCKS = 3;
    static constexpr int COUNT = taps_type::COUNT, LOADS = DIMS == 2 ? 3 : 1, NO_PIXEL = INT32_MIN;
    asz_sample_plan plan; /* Its image is the input, if grad_grid is wanted. */
    asz_field grad_grid;
    char *grad_input; /* with the image's strides; or NULL */
    patch_grid<1> grid;

    /* Bit t says that tap t is shared with a neighbour: the next point if t is odd, else the last.
     */
    static DEVICE unsigned find_shared_taps(const int *offset) {
        const unsigned apart = blockDim.x,
                       lane =
                           ((threadIdx.z * blockDim.y + threadIdx.y) * apart + threadIdx.x) % WARP;
        unsigned bits = 0;
        UNROLL
        for (int t = 0; t < COUNT && apart < WARP; t += 2) {
            const int before = __shfl_up_sync(ALL_LANES, offset[t + 1], apart),
                      after = __shfl_down_sync(ALL_LANES, offset[t], apart);
            bits |= (unsigned)(lane >= apart && offset[t] != NO_PIXEL && offset[t] == before) << t |
                    (unsigned)(lane + apart < WARP && offset[t + 1] != NO_PIXEL &&
                               offset[t + 1] == after)
                        << (t + 1);
        }
        return bits;
    }

    /* A lane with no channel takes part only in the shuffles. */
    static DEVICE void add_to_plane(char *plane, const taps_type &taps, const int *offset,
                                    unsigned shared_taps, bool any_shared, float gradient,
                                    bool has_channel) {
        UNROLL
        for (int t = 0; t < COUNT; t += 2) {
            float left = gradient * taps.weight_of(t);
            const float right = gradient * taps.weight_of(t + 1);
            if (any_shared) {
                const float passed = __shfl_up_sync(ALL_LANES, right, blockDim.x);
                left += shared_taps >> t & 1 ? passed : 0;
            }
            if (has_channel && offset[t] != NO_PIXEL)
                atomicAdd(reinterpret_cast<float *>(plane + offset[t]), left);
            if (has_channel && offset[t + 1] != NO_PIXEL && !(shared_taps >> (t + 1) & 1))
                atomicAdd(reinterpret_cast<float *>(plane + offset[t + 1]), right);
        }
    }

    static DEVICE void add_slopes(float *sum, const taps_type &taps, const float *value,
                                  float gradient) {
        UNROLL
        for (int a = 0; a < DIMS; a++) {
            float slope = 0;
            UNROLL
            for (int t = 0; t < COUNT; t++)
                if (taps.along(a, t) == 0)
                    slope = v_fma(value[t + (1 << a)] - value[t], taps.weight_of(t, a), slope);
            sum[a] = v_fma(slope, gradient, sum[a]);
        }
    }

    DEVICE void operator()(block_place block, shared &) const {
        patch_point point;
        bool exists;
        grid.place(plan.points, block, &point, &exists);
        taps_type taps;
        locate_all<1>(plan, &point, &taps);
        const bool counts = exists && taps.absent != taps.ALL;
        int offset[COUNT];
        UNROLL
        for (int t = 0; t < COUNT; t++)
            offset[t] = counts && !(taps.absent >> t & 1) ? taps.offset[t] : NO_PIXEL;
        const unsigned shared_taps = grad_input ? find_shared_taps(offset) : 0;
        const bool any_shared = __any_sync(ALL_LANES, shared_taps != 0);

        const char *const grad_out = point.in(plan.samples);
        const int channels = (int)plan.channels, apart = (int)blockDim.x;
        ptrdiff_t first_plane = point.entry * plan.image.batch + threadIdx.x * plan.image.channel;
        float sum[DIMS] = {};
        KEEP_LOOP
        for (int first = 0; first < channels;
             first += LOADS * apart, first_plane += plan.image.channel * LOADS * apart) {
            float gradient[LOADS] = {}, value[LOADS][COUNT] = {};
            const auto each_load = [&](auto visit) {
                ptrdiff_t plane = first_plane;
                UNROLL
                for (int l = 0; l < LOADS; l++, plane += apart * plan.image.channel) {
                    const int channel = first + l * apart + (int)threadIdx.x;
                    if (l == 0 || first + l * apart < channels)
                        visit(l, channel, counts && channel < channels, plane);
                }
            };
            each_load([&](int l, int channel, bool has_channel, ptrdiff_t plane) {
                if (has_channel)
                    gradient[l] = load<float>(grad_out + channel * plan.samples.channel);
                UNROLL
                for (int t = 0; t < COUNT && grad_grid.data; t++)
                    value[l][t] = has_channel && offset[t] != NO_PIXEL
                                      ? load<float>(plan.image.data + plane + offset[t])
                                      : fill_of(plan);
            });
            each_load([&](int l, int channel, bool has_channel, ptrdiff_t plane) {
                if (has_channel && plan.scale.data)
                    gradient[l] *= channel_value(&plan.scale, channel, 1);
                if (has_channel && grad_grid.data)
                    add_slopes(sum, taps, value[l], gradient[l]);
                if (grad_input)
                    add_to_plane(grad_input + plane, taps, offset, shared_taps, any_shared,
                                 gradient[l], has_channel);
            });
        }

        UNROLL
        for (int a = 0; a < DIMS && grad_grid.data; a++) {
            const float slope = sum_lanes(sum[a], apart) * NUMBER(plan.axis[a].scale);
            if (exists && threadIdx.x == 0)
                store(point.in(grad_grid) + a * grad_grid.channel,
                      taps.moving >> a & 1 ? slope : 0);
        }
    }
};

bool has_same_strides(const asz_field &a, const asz_field &b) {
    return a.batch == b.batch && a.channel == b.channel &&
           memcmp(a.axis, b.axis, sizeof a.axis) == 0;
}

void launch_pass(asz_queue &queue, const asz_sample_gradients &wanted, int lanes) {
    asz_sample_plan plan = any_plan_of(wanted);
    asz_field grad_grid = wanted.of_grid ? wanted.of_grid->grad_grid : asz_field{};
    split_rows(plan, &grad_grid);
    const patch_grid<1> grid(plan.points, lanes);
    with_constant<2, 3>(plan.points.dims, [&](auto dims) {
        launch_blocks(
            queue, grid.blocks,
            gradients_job<decltype(dims)::value>{
                plan, grad_grid, wanted.of_input ? wanted.of_input->image.data : nullptr, grid},
            grid.threads);
    });
}

void launch_gradients(asz_queue &queue, const asz_sample_gradients &wanted, int lanes) {
    if (!wanted.of_grid || !wanted.of_input ||
        has_same_strides(wanted.of_grid->sample->image, wanted.of_input->image)) {
        launch_pass(queue, wanted, lanes);
    } else {
        launch_pass(queue, {wanted.of_input, nullptr}, lanes);
        launch_pass(queue, {nullptr, wanted.of_grid}, lanes);
    }
}

} // namespace

void asz_sample_backward_across_channels(asz_queue &queue, const asz_sample_gradients &wanted) {
    launch_gradients(queue, wanted, power_of_two_for(any_plan_of(wanted).channels, WARP));
}

void asz_sample_backward_along_rows(asz_queue &queue, const asz_sample_gradients &wanted) {
    launch_gradients(queue, wanted, 1);
}
