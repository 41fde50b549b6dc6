/* Deformable attention. Neighbouring threads have neighbouring channels of one head, so that their
 * loads and their atomics coalesce. */
#include "detection/kernels.cuh"
#include "elements.cuh"
#include "warps.cuh"
#if !REAL_IS_F64
#include "dtype_packets.cuh"
#endif

#include "detection/points.h"
#include "vec/compensated.h"

namespace {

template <class Index> struct head_place {
    Index head, query, entry;

    DEVICE head_place(const asz_attention_plan &plan, Index number)
        : head(take_digit(number, plan.heads)), query(take_digit(number, plan.queries)),
          entry(number) {}

    DEVICE char *of_query(const asz_head_field &field, Index step) const {
        return field.data + (entry * (Index)field.batch + query * (Index)field.row +
                             head * (Index)field.head + step * (Index)field.step);
    }

    DEVICE char *of_pixel(const asz_head_field &value, Index pixel, Index channel) const {
        return value.data + (entry * (Index)value.batch + pixel * (Index)value.row +
                             head * (Index)value.head + channel * (Index)value.step);
    }
};

/* The plan's levels are the host's, so a job has its own. */
struct pyramid {
    struct {
        real width, height, first_pixel;
        int64_t end_point;
    } level[ASZ_MAX_LEVELS] = {};
    int levels;

    explicit pyramid(const asz_attention_plan &plan) : levels(plan.level_count) {
        int64_t first_pixel = 0, end_point = 0;
        for (int l = 0; l < levels; l++) {
            const asz_level &given = plan.levels[l];
            const int64_t pixels = given.height * given.width;
            end_point += given.points;
            if (pixels > 0)
                level[l] = {(real)given.width, (real)given.height, (real)first_pixel};
            level[l].end_point = end_point;
            first_pixel += pixels;
        }
    }

    /* visit(point, its taps, its level's first pixel) */
    template <class Index, class Visit>
    DEVICE void each_point(const asz_attention_plan &plan, const head_place<Index> &at,
                           Visit visit) const {
        Index point = 0;
        KEEP_LOOP
        for (int l = 0; l < levels; l++) {
            UNROLL_BY(2)
            for (; point < (Index)level[l].end_point; point++) {
                const char *const location = at.of_query(plan.locations, point);
                const asz_dtype dtype = plan.locations.dtype;
                visit(point,
                      taps_of_point(load_real(dtype, location),
                                    load_real(dtype, location + plan.locations.coordinate),
                                    load_real(plan.weights.dtype, at.of_query(plan.weights, point)),
                                    level[l].width, level[l].height),
                      level[l].first_pixel);
            }
        }
    }
};

struct one_channel {
    static constexpr int COUNT = 1;
    static DEVICE void read(asz_dtype dtype, const char *from, real *to) {
        *to = load_real(dtype, from);
    }
    static DEVICE void write(asz_dtype dtype, char *to, const real *from) {
        store_real(dtype, to, *from);
    }
};

template <class Channels> struct attend_job {
    static constexpr int COUNT = Channels::COUNT;
    asz_attention_plan plan;
    pyramid levels;

    template <class Index> DEVICE void operator()(Index item) const {
        const Index channel = take_digit(item, plan.channels / COUNT) * COUNT;
        const head_place<Index> at(plan, item);
        real total[COUNT] = {}, sum[COUNT] = {};
        levels.each_point(plan, at, [&](Index point, const point_taps &p, real first_pixel) {
            constexpr int PLAIN_POINTS = 64;
            /* All four loads are under way before the first is used. */
            real pixel[4][COUNT];
            UNROLL
            for (int k = 0; k < 4; k++)
                Channels::read(
                    plan.value.dtype,
                    at.of_pixel(plan.value, (Index)pixel_of_tap(&p, k, first_pixel), channel),
                    pixel[k]);
            UNROLL
            for (int c = 0; c < COUNT; c++) {
                real sample = 0;
                UNROLL
                for (int k = 0; k < 4; k++)
                    if (const real weight = weight_of_tap(&p, k); weight != 0)
                        sample = v_fma(pixel[k][c], weight, sample);
                sum[c] += sample;
                if (point % PLAIN_POINTS == PLAIN_POINTS - 1)
                    sum[c] = carry_into(&total[c], sum[c]);
            }
        });
        UNROLL
        for (int c = 0; c < COUNT; c++)
            total[c] += sum[c];
        Channels::write(plan.out.dtype, at.of_query(plan.out, channel), total);
    }
};

template <class Channels> void attend(asz_queue &queue, const asz_attention_plan &plan) {
    launch_indexed(queue, all_heads(&plan) * (plan.channels / Channels::COUNT),
                   attend_job<Channels>{plan, pyramid(plan)}, plan.pixels > INT32_MAX);
}

/* So many lanes of a warp share a head. Those past the last head repeat it, and write nothing. */
struct gradients_job {
    static constexpr int THREADS = 128, BLOCKS = 4;
    using shared = no_shared_memory;
    asz_attention_gradients wanted;
    pyramid levels;
    int lanes;

    DEVICE void operator()(block_place block, shared &) const {
        const asz_attention_plan &plan = wanted.plan;
        const int64_t own = block.x * (THREADS / lanes) + own_thread() / lanes;
        const int lane = own_thread() % lanes;
        const bool writes = own < all_heads(&plan),
                   needs_dots = wanted.locations.data || wanted.weights.data;
        const head_place<int64_t> at(plan, min64(own, all_heads(&plan) - 1));
        const asz_dtype dtype = REAL_IS_F64 ? plan.value.dtype : ASZ_F32;
        levels.each_point(plan, at, [&](int64_t point, const point_taps &p, real first_pixel) {
            real dots[4] = {};
            for (int64_t c = lane; c < plan.channels && writes; c += lanes) {
                const real gradient = load_real(dtype, at.of_query(plan.out, c));
                UNROLL
                for (int k = 0; k < 4; k++) {
                    const int64_t pixel = (int64_t)pixel_of_tap(&p, k, first_pixel);
                    if (needs_dots)
                        dots[k] = v_fma(load_real(dtype, at.of_pixel(plan.value, pixel, c)),
                                        gradient, dots[k]);
                    if (const real weight = weight_of_tap(&p, k); weight != 0 && wanted.value.data)
                        add_atomically(dtype, at.of_pixel(wanted.value, pixel, c),
                                       weight * gradient);
                }
            }
            if (!needs_dots)
                return;
            /* They are linear in the dots, and three sums are fewer than four. */
            const point_gradients part = gradients_of_point(&p, dots),
                                  found = {sum_lanes(part.x, lanes), sum_lanes(part.y, lanes),
                                           sum_lanes(part.weight, lanes)};
            if (writes && lane == 0 && wanted.weights.data)
                store_real(wanted.weights.dtype, at.of_query(wanted.weights, point), found.weight);
            if (writes && lane == 0 && wanted.locations.data) {
                char *const to = at.of_query(wanted.locations, point);
                store_real(wanted.locations.dtype, to, found.x);
                store_real(wanted.locations.dtype, to + wanted.locations.coordinate, found.y);
            }
        });
    }
};

#if !REAL_IS_F64
template <asz_dtype DTYPE> struct packet_of_channels {
    static constexpr int COUNT = HEAD_PACKET;
    using packet = dtype_packet<DTYPE, COUNT>;

    static DEVICE void read(asz_dtype, const char *from, real *to) {
        const packet loaded = load<packet>(from);
        UNROLL
        for (int c = 0; c < COUNT; c++)
            to[c] = loaded[c];
    }
    static DEVICE void write(asz_dtype, char *to, const real *from) {
        packet stored = {};
        UNROLL
        for (int c = 0; c < COUNT; c++)
            stored.set(c, from[c]);
        store(to, stored);
    }
};
#endif

} // namespace

#if !REAL_IS_F64
void asz_attend_in_packets(asz_queue &queue, const asz_attention_plan &plan) {
    with_constant<ASZ_F32, ASZ_F16, ASZ_BF16>(plan.value.dtype, [&](auto dtype) {
        attend<packet_of_channels<decltype(dtype)::value>>(queue, plan);
    });
}
#endif

void KERNEL(asz_attend_general)(asz_queue &queue, const asz_attention_plan &plan) {
    attend<one_channel>(queue, plan);
}

asz_status KERNEL(asz_attention_backward)(const asz_call *call,
                                          const asz_attention_gradients *wanted) {
    asz_queue queue(call);
    const int lanes = power_of_two_for(wanted->plan.channels, WARP);
    launch_blocks(queue, {ceil_div(all_heads(&wanted->plan), gradients_job::THREADS / lanes)},
                  gradients_job{*wanted, pyramid(wanted->plan), lanes});
    return queue.status();
}
