/* A block takes a patch of the output, so that its threads share the cache lines of their taps at
 * any rotation, and find their places without dividing. The block's axes are the lanes that share a
 * point's channels, the patch's columns, and its rows. Offsets within a plane have 32 bits, and
 * all others 64. */
#ifndef ASZ_CUDA_SAMPLE_PATCHES_CUH
#define ASZ_CUDA_SAMPLE_PATCHES_CUH

#include "sample/points.cuh"

namespace {

constexpr int PATCH_THREADS = 256, MOST_PATCH_ROWS = 8;

struct patch_point {
    int at[3];
    int64_t entry;

    DEVICE char *in(const asz_field &field) const {
        return field.data + (entry * field.batch + at[0] * field.axis[0] + at[1] * field.axis[1] +
                             at[2] * field.axis[2]);
    }
};

/* The plan's rows may have been merged into one, which patches want apart again. */
inline void split_rows(asz_sample_plan &plan, asz_field *grad_grid = nullptr) {
    int64_t *const extent = plan.points.extent;
    if (plan.row_points < WARP || extent[0] == plan.row_points)
        return;
    extent[1] = extent[0] / plan.row_points;
    extent[0] = plan.row_points;
    for (asz_field *field : {&plan.samples, &plan.points.map, grad_grid})
        if (field)
            field->axis[1] = field->axis[0] * plan.row_points;
}

/* A thread has POINTS of a row, a block's width apart. Each of the `parts` has some of the
 * channels. */
template <int POINTS> struct patch_grid {
    dim3 threads;
    block_counts blocks;
    int parts = 1, part_channels = 0;

    patch_grid(const asz_points &points, int lanes) {
        const int64_t *const extent = points.extent;
        const int rows = power_of_two_for(extent[1], MOST_PATCH_ROWS),
                  columns = (int)max64(
                      power_of_two_for(ceil_div(extent[0], POINTS), PATCH_THREADS / lanes / rows),
                      WARP / (lanes * rows));
        threads = dim3((unsigned)lanes, (unsigned)columns, (unsigned)rows);
        blocks = {ceil_div(extent[0], int64_t{POINTS} * columns), ceil_div(extent[1], rows),
                  points.batch * extent[2]};
    }

    /* Cuts the channels, of which a block takes so many at a time, if the GPU would not be full. */
    void share_channels(int64_t channels, int at_a_time) {
        constexpr int64_t ENOUGH_BLOCKS = 4096, LEAST_TURNS = 2;
        const int64_t wanted = parts_for(blocks.x * blocks.y * blocks.z,
                                         channels / (LEAST_TURNS * at_a_time), ENOUGH_BLOCKS);
        part_channels = (int)round_up(ceil_div(channels, wanted), at_a_time);
        parts = (int)ceil_div(channels, part_channels);
        blocks.z *= parts;
    }

    /* Gives this thread's points and its part. One that is past the output's edge is moved onto it,
     * and does not `exist`. */
    DEVICE int place(const asz_points &points, block_place block, patch_point *point,
                     bool *exists) const {
        const int part = parts > 1 ? (int)take_digit(block.z, parts) : 0,
                  z = points.extent[2] > 1 ? (int)take_digit(block.z, points.extent[2]) : 0,
                  y = (int)block.y * (int)blockDim.z + (int)threadIdx.z,
                  last_x = (int)points.extent[0] - 1, last_y = (int)points.extent[1] - 1;
        UNROLL
        for (int p = 0; p < POINTS; p++) {
            const int x = ((int)block.x * POINTS + p) * (int)blockDim.y + (int)threadIdx.y;
            exists[p] = x <= last_x && y <= last_y;
            point[p] = {{x < last_x ? x : last_x, y < last_y ? y : last_y, z}, block.z};
        }
        return part;
    }
};

/* What is kept of a point's tap_set. Tap t is t % TAPS along x, and so on. */
template <int DIMS, int TAPS> struct patch_taps {
    static constexpr int COUNT = DIMS == 3 ? TAPS * TAPS * TAPS : TAPS * TAPS;
    static constexpr unsigned ALL = (1U << COUNT) - 1;
    int offset[COUNT]; /* within the image, even for a tap that is `fill` */
    unsigned absent;   /* bit t: it is `fill` */
    unsigned moving;   /* bit a: the sample has a slope along that axis */
    float fraction[DIMS];

    static DEVICE int along(int a, int t) {
        return (a == 0 ? t : a == 1 ? t / TAPS : t / TAPS / TAPS) % TAPS;
    }

    DEVICE void locate(const asz_sample_plan &plan, const patch_point &point,
                       const float *coordinate) {
        tap_set<int, DIMS, TAPS> set;
        set.locate(plan, point.at, coordinate);
        absent = 0;
        moving = (1U << DIMS) - 1;
        UNROLL
        for (int t = 0; t < COUNT; t++) {
            offset[t] = 0;
            UNROLL
            for (int a = 0; a < DIMS; a++)
                offset[t] += set.offset[a][along(a, t)];
        }
        UNROLL
        for (int a = 0; a < DIMS; a++)
            fraction[a] = set.axis[a].fraction;
        if (set.inside)
            return;
        UNROLL
        for (int a = 0; a < DIMS; a++) {
            fraction[a] = set.somewhere ? fraction[a] : 0; /* so that it is exactly `fill` */
            moving ^= set.axis[a].moves ? 0 : 1U << a;
            UNROLL
            for (int t = 0; t < COUNT; t++)
                absent |= set.axis[a].present[along(a, t)] ? 0 : 1U << t;
        }
    }

    DEVICE float weight(int a, int k) const {
        float of_axis[4];
        tap_weights(TAPS, fraction[a], of_axis);
        return of_axis[k];
    }

    /* The product of a tap's weights on all axes but one, or on all. */
    DEVICE float weight_of(int t, int without = -1) const {
        float product = 1;
        UNROLL
        for (int a = 0; a < DIMS; a++)
            product *= a == without ? 1 : weight(a, along(a, t));
        return product;
    }
};

/* All the loads of a grid are under way before any is used. */
template <int POINTS, int DIMS, int TAPS>
DEVICE void locate_all(const asz_sample_plan &plan, const patch_point *point,
                       patch_taps<DIMS, TAPS> *taps) {
    const asz_field &map = plan.points.map;
    float coordinate[POINTS][3];
    const auto read_grid = [&](asz_dtype dtype) {
        const char *const first = point[0].in(map);
        UNROLL
        for (int p = 0; p < POINTS; p++) {
            const char *from = first + (point[p].at[0] - point[0].at[0]) * map.axis[0];
            UNROLL
            for (int a = 0; a < DIMS; a++, from += map.channel)
                coordinate[p][a] = v_load_as(dtype, from);
        }
    };
    if (plan.points.source != POINTS_GRID) {
        UNROLL
        for (int p = 0; p < POINTS; p++)
            transform_point(plan.points, DIMS, point[p], coordinate[p], ASZ_F32);
    } else if (map.dtype == ASZ_F16) {
        read_grid(ASZ_F16);
    } else {
        read_grid(ASZ_F32);
    }
    UNROLL
    for (int p = 0; p < POINTS; p++)
        taps[p].locate(plan, point[p], coordinate[p]);
}

} // namespace

#endif
