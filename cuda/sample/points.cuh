/* From an output point's number to its taps, through the headers that the CPU uses. Here `real` is
 * the arithmetic of positions, and serves for the samples too. */
#ifndef ASZ_CUDA_SAMPLE_POINTS_CUH
#define ASZ_CUDA_SAMPLE_POINTS_CUH

#include "elements.cuh"
#include "launch.cuh"

#include "camera/lens_model.h"
#include "sample/position.h"
#include "sample/transform.h"
#include "sample/weights.h"
#include "vec/per_channel.h"

namespace {

template <class Index> struct output_point {
    Index at[3], entry;

    DEVICE output_point(const asz_points &points, Index number) {
        UNROLL
        for (int a = 0; a < 3; a++)
            at[a] = take_digit(number, points.extent[a]);
        entry = number;
    }

    /* Its first channel in a field that runs along the points. */
    DEVICE char *in(const asz_field &field) const {
        return field.data + (entry * (Index)field.batch + at[0] * (Index)field.axis[0] +
                             at[1] * (Index)field.axis[1] + at[2] * (Index)field.axis[2]);
    }
};

/* `dtype` is the transform's, which a caller may know as a constant. */
template <class Point>
DEVICE void transform_point(const asz_points &points, int dims, const Point &point,
                            real coordinate[3], asz_dtype dtype) {
    const asz_field &map = points.map;
    real own[3];
    UNROLL
    for (int a = 0; a < 3; a++)
        own[a] = a < dims ? own_coordinate(&points, a, point.at[a]) : 0;
    const bool projective = points.source == POINTS_HOMOGRAPHY;
    UNROLL
    for (int row = 0; row < 3; row++) {
        real m[4];
        UNROLL
        for (int column = 0; column < 4; column++)
            m[column] =
                row < dims + projective && column <= dims
                    ? load_real(dtype, map.data + (point.entry * map.batch + row * map.channel +
                                                   column * map.axis[0]))
                    : 0;
        coordinate[row] = transformed(transform_row_from(m, dims, own), own[0]);
    }
    UNROLL
    for (int a = 0; a < 2; a++)
        coordinate[a] =
            projective ? coordinate[a] / perspective_divisor(coordinate[2]) : coordinate[a];
}

template <class Index>
DEVICE void find_coordinates(const asz_points &points, int dims, const output_point<Index> &point,
                             real coordinate[3]) {
    const asz_field &map = points.map;
    if (points.source != POINTS_GRID) {
        transform_point(points, dims, point, coordinate, map.dtype);
        return;
    }
    UNROLL
    for (int a = 0; a < 3; a++)
        coordinate[a] = a < dims ? load_real(map.dtype, point.in(map) + a * map.channel) : 0;
}

/* A job's own copy of the points' lens, if they have one. */
struct job_lens {
    asz_lens_plan plan = {};

    explicit job_lens(const asz_points &points) {
        if (points.source == POINTS_LENS)
            plan = *points.lens;
    }

    /* find_coordinates, for any source. */
    template <class Index>
    DEVICE void find(const asz_points &points, int dims, const output_point<Index> &point,
                     real coordinate[3]) const {
        if (dims == 2 && points.source == POINTS_LENS)
            look_through(&plan, real_index(point.at[0]), real_index(point.at[1]), coordinate);
        else
            find_coordinates(points, dims, point, coordinate);
    }
};

/* values[i], without the indexing that would move an array out of the registers. */
template <int COUNT, class Value> DEVICE Value pick(const Value *values, int i) {
    Value picked = values[0];
    UNROLL
    for (int k = 1; k < COUNT; k++)
        picked = i == k ? values[k] : picked;
    return picked;
}

template <class Index> struct tap {
    int x, y, z; /* which of each axis's taps it is */
    Index offset;
    bool present; /* or else `fill` */
    real weight;
};

template <class Index, int DIMS, int TAPS> struct tap_set {
    bool somewhere; /* or else every tap is `fill` */
    bool inside;    /* every tap is a pixel, and no padding takes part */
    padded_axis axis[DIMS];
    Index offset[DIMS][TAPS];
    real weight[DIMS][4];

    tap_set() = default;

    DEVICE tap_set(const asz_sample_plan &plan, const output_point<Index> &point) {
        real coordinate[3];
        find_coordinates(plan.points, DIMS, point, coordinate);
        locate(plan, point.at, coordinate);
    }

    DEVICE tap_set(const asz_sample_plan &plan, const job_lens &lens,
                   const output_point<Index> &point) {
        real coordinate[3];
        lens.find(plan.points, DIMS, point, coordinate);
        locate(plan, point.at, coordinate);
    }

    /* `at` is the output point's own index on each axis. */
    DEVICE void locate(const asz_sample_plan &plan, const Index at[3], const real coordinate[3]) {
        real position[DIMS];
        somewhere = inside = true;
        UNROLL
        for (int a = 0; a < DIMS; a++) {
            position[a] = position_of(axis_map_at(&plan, a, (real)at[a]), coordinate[a]);
            const real pixel = pixel_of(TAPS, position[a]);
            UNROLL
            for (int k = 0; k < TAPS; k++) {
                axis[a].index[k] = pixel + ((real)k - taps_before(TAPS));
                axis[a].present[k] = true;
            }
            axis[a].fraction = position[a] - pixel;
            axis[a].moves = true;
            inside = inside && axis[a].index[0] >= NUMBER(plan.axis[a].inner_first) &&
                     axis[a].index[TAPS - 1] <= NUMBER(plan.axis[a].inner_last);
        }
        if (!inside)
            pad(plan, position);
        UNROLL
        for (int a = 0; a < DIMS; a++) {
            tap_weights(TAPS, axis[a].fraction, weight[a]);
            UNROLL
            for (int k = 0; k < TAPS; k++)
                offset[a][k] = (Index)axis[a].index[k] * (Index)plan.image.axis[a];
        }
    }

    DEVICE void pad(const asz_sample_plan &plan, const real position[DIMS]) {
        const sampling_mode mode = {TAPS, plan.padding, plan.points.align_corners};
        bool near = true;
        UNROLL
        for (int a = 0; a < DIMS; a++)
            near = near && is_somewhere(mode.padding, position[a], NUMBER(plan.axis[a].last));
        UNROLL
        for (int a = 0; a < DIMS; a++) {
            pad_axis(&axis[a], mode, near ? position[a] : 0, near, NUMBER(plan.axis[a].last));
            somewhere = somewhere && axis[a].any_present;
        }
    }

    /* Of the taps that are not pixels: exactly 0 for none, and 1 for all. */
    DEVICE real outside_weight() const {
        real outside = 0;
        UNROLL
        for (int a = 0; a < DIMS; a++) {
            real absent = 0;
            UNROLL
            for (int k = 0; k < TAPS; k++)
                absent += axis[a].present[k] ? 0 : weight[a][k];
            outside = join_outside(outside, absent);
        }
        return somewhere ? outside : 1;
    }

    /* A volume's planes stay a loop, or cubic's 64 loads would not fit the registers. */
    template <class Visit> DEVICE void each_tap(Visit visit) const {
        constexpr int Z = DIMS - 1, PLANES = 1 + (DIMS - 2) * (TAPS - 1);
        KEEP_LOOP
        for (int z = 0; z < PLANES; z++) {
            const Index plane = DIMS == 3 ? pick<TAPS>(offset[Z], z) : 0;
            const bool plane_present = DIMS == 2 || pick<TAPS>(axis[Z].present, z);
            const real depth_weight = pick<TAPS>(weight[Z], z);
            UNROLL
            for (int t = 0; t < TAPS * TAPS; t++) {
                const int x = t % TAPS, y = t / TAPS;
                const real in_plane = weight[0][x] * weight[1][y];
                visit(tap<Index>{x, y, z, offset[0][x] + offset[1][y] + plane,
                                 axis[0].present[x] && axis[1].present[y] && plane_present,
                                 DIMS == 3 ? in_plane * depth_weight : in_plane});
            }
        }
    }
};

DEVICE real fill_of(const asz_sample_plan &plan) {
    return (real)(REAL_IS_F64 && plan.f64 ? plan.fill.f64 : (double)plan.fill.f32);
}

/* `outside` is the weight that transparent padding gives to what the output holds. */
DEVICE void store_sample(const asz_sample_plan &plan, char *to, int64_t channel, real sample,
                         real outside) {
    const real bias = channel_value(&plan.bias, channel, 0);
    if (plan.scale.data || plan.bias.data)
        sample = v_fma(sample, channel_value(&plan.scale, channel, 1), bias);
    if (outside != 0)
        sample = v_fma(outside, load_real(plan.samples.dtype, to) - bias, sample);
    store_real(plan.samples.dtype, to, sample);
}

/* How many threads share a point's channels: several, if those are neighbours in memory. */
inline int threads_per_point(const asz_sample_plan &plan) {
    return is_interleaved(&plan.image) && plan.channels > 4 ? (int)min64(plan.channels, WARP) : 1;
}

/* Launches Job<dimensions, taps>{arguments...} for the plan's mode, which has one of these TAPS. */
template <template <int, int> class Job, int... TAPS, class... Arguments>
void launch_mode(asz_queue &queue, const asz_sample_plan &plan, int64_t items,
                 const Arguments &...arguments) {
    with_constant<2, 3>(plan.points.dims, [&](auto dims) {
        with_constant<TAPS...>(plan.taps, [&](auto taps) {
            launch_indexed(queue, items,
                           Job<decltype(dims)::value, decltype(taps)::value>{arguments...},
                           plan.wide);
        });
    });
}

} // namespace

#endif
