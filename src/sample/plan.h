/* The plans of the sampling operators. Axes are numbered x, y, z: the reverse of a tensor's order.
 * In 2D, z has size 1. */
#ifndef ASZ_SAMPLE_PLAN_H
#define ASZ_SAMPLE_PLAN_H

#include <anysize/sample.h>

#include "core/arith.h"
#include "core/dtype.h"
#include "core/field.h"
#include "core/image.h"
#include "core/number.h"
#include "core/route.h"

enum {
    /* An item of a job is a strip: up to this many consecutive points of one output row. */
    STRIP_POINTS = 256,
    /* In pixels: what one wide permutation spans. */
    WINDOW_WIDTH = 32,
    /* One load a lane takes up to so many channels, which then beats running across them. */
    CHANNELS_IN_A_LOAD = 4,
    /* The largest pixel that the route "nearest" moves. */
    MOST_MOVED_BYTES = 32
};

typedef enum asz_point_source {
    POINTS_GRID,
    POINTS_AFFINE,
    POINTS_HOMOGRAPHY,
    POINTS_LENS
} asz_point_source;

struct asz_frame_plan;
struct asz_lens_plan;

/* Writes the x and y of `count` points, a whole number of vectors, from `at` on along its row. */
typedef void asz_lens_fn(const struct asz_lens_plan *lens, const int64_t *at, int count, void *x,
                         void *y);

/* The output's points, and where their coordinates come from. */
typedef struct asz_points {
    int dims;
    int64_t batch, extent[3]; /* axes that can be walked as one are merged into x */
    asz_point_source source;
    asz_field map; /* the grid or the transform */
    /* Or else the lens. Its kernel comes with it, so that no other call links that. */
    const struct asz_lens_plan *lens;
    asz_lens_fn *through_lens;
    asz_coordinates coordinates;
    bool align_corners;
    bool f64; /* the arithmetic of coordinates and positions */
} asz_points;

/* One axis of the image, in the arithmetic of positions. */
typedef struct asz_axis {
    int64_t size;
    asz_number shift, scale, bias;      /* position = (coordinate + shift) * scale + bias */
    asz_number last;                    /* the highest index */
    asz_number inner_first, inner_last; /* the indices that a tap may read with no further care */
} asz_axis;

typedef struct asz_sample_plan {
    asz_points points;
    asz_field image;   /* what positions point into: the input, or its gradient */
    asz_field samples; /* the output, or its gradient */
    asz_field scale, bias;
    /* For YUV, or NULL. Then the image starts with strides of 1, so that a tap's offsets are its
     * indices.
     */
    const struct asz_frame_plan *frame;
    int64_t channels;
    asz_axis axis[3];
    ptrdiff_t span; /* from the lowest pixel of a plane to the highest */
    int taps;       /* on each axis: 1, 2 or 4 */
    asz_padding padding;
    bool transparent;  /* which is constant padding with 0, up to the store */
    bool reads_pixels; /* one load a lane takes all the channels of a tap */
    bool pairs_taps;   /* one load takes all the channels of two */
    bool overreads;    /* loads take a few bytes past their element, where there is room */
    bool rims;         /* points outside may be moved inside, where that gives the same sample */
    bool wide;         /* offsets need 64-bit lanes */
    bool f64;          /* the arithmetic of samples */
    asz_number fill;
    union {
        uint8_t truth;
        int32_t i32;
        int64_t i64;
    } label; /* `fill`, as an element of an image of labels */
    /* What to prefetch, as a wrapping offset from a point's first tap. Later points mostly lie
     * beside earlier ones, so the row past its taps is soon needed; and a warp crosses rows at a
     * slant, which hardware prefetchers cannot follow. */
    size_t next_row;
    /* At the offsets below this, taps + 1 rows of WINDOW_WIDTH pixels can be read within the image.
     * It is 0 but for the route "windows". */
    size_t window_corners;
    int64_t row_points; /* of the output, before any axes are merged */
    /* For the route "nearest": what it moves at once, and how many of those a pixel has. */
    int moved_bytes;
    int64_t moved_planes;
} asz_sample_plan;

/* Whether a 2D grid is x and y in turn, of this dtype. */
static inline bool is_paired(const asz_field *grid, asz_dtype dtype) {
    const ptrdiff_t size = dtype_size(dtype);
    return grid->dtype == dtype && grid->channel == size && grid->axis[0] == 2 * size;
}

/* Whether it is bilinear, between dense pixels of five to eight bytes. */
enum { SHORT_PIXEL_BYTES = 8 };

static inline bool has_short_pixels(const asz_sample_plan *plan) {
    return plan->image.dtype == ASZ_U8 && plan->samples.dtype == ASZ_U8 && plan->taps == 2 &&
           plan->points.dims == 2 && plan->channels > 4 && plan->channels <= SHORT_PIXEL_BYTES &&
           plan->image.axis[0] == plan->channels && plan->samples.axis[0] == plan->channels;
}

/* An item is one strip of grad_grid; a shared grid sums over the `repeats` entries of the batch. */
typedef struct asz_grad_grid_plan {
    const asz_sample_plan *sample;
    asz_field grad_grid;
    int64_t repeats;
} asz_grad_grid_plan;

/* An item is one part of one image of grad_input, which starts as zeros: a range of its channels,
 * or a band of its planes. It visits every point that samples that image, in order, and adds only
 * what it owns. So the order of each sum is the same however the image is parted. */
typedef struct asz_grad_input_plan {
    const asz_sample_plan *sample;
    int64_t repeats; /* entries of the batch that sample each image */
    int parts;
    bool banded;
    ptrdiff_t lowest; /* offset in a plane */
} asz_grad_input_plan;

/* What a GPU gets, so that it can find both in one pass. NULL for one that is not wanted. */
typedef struct asz_sample_gradients {
    const asz_sample_plan *of_input; /* Its image starts as zeros. */
    const asz_grad_grid_plan *of_grid;
} asz_sample_gradients;

/* An item is one strip of the grid. */
typedef struct asz_affine_plan {
    asz_points points;
    asz_field grid;
} asz_affine_plan;

/* Sums strips [begin, end) of grad_grid, all of one batch entry, into a gradient of theta. */
typedef void asz_affine_sum_fn(const asz_affine_plan *plan, int64_t begin, int64_t end,
                               double sum[3][4]);

static inline int64_t points_per_image(const asz_points *points) {
    return points->extent[0] * points->extent[1] * points->extent[2];
}

/* How many strips one batch entry has. */
static inline int64_t strips_per_image(const asz_points *points) {
    return ceil_div(points->extent[0], STRIP_POINTS) * points->extent[1] * points->extent[2];
}

DECLARE_KERNEL(asz_range_fn, asz_sample_nearest);
DECLARE_KERNEL(asz_range_fn, asz_sample_bilinear);
DECLARE_KERNEL(asz_range_fn, asz_sample_across);
DECLARE_KERNEL(asz_range_fn, asz_sample_rows);
DECLARE_KERNEL(asz_range_fn, asz_sample_u8_pixels);
DECLARE_KERNEL(asz_range_fn, asz_sample_pixels);
DECLARE_KERNEL(asz_range_fn, asz_sample_elements);

DECLARE_KERNEL(asz_range_fn, asz_grad_grid_across);
DECLARE_KERNEL(asz_range_fn, asz_grad_grid_rows);
DECLARE_KERNEL(asz_range_fn, asz_grad_grid_elements);

DECLARE_KERNEL(asz_range_fn, asz_grad_input_across);
DECLARE_KERNEL(asz_range_fn, asz_grad_input_elements);

DECLARE_KERNEL(asz_range_fn, asz_affine_strips);
DECLARE_KERNEL(asz_affine_sum_fn, asz_affine_sum);

#endif
