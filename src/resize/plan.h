/* The plan of asz_resize. In 2D, z has size 1. */
#ifndef ASZ_RESIZE_PLAN_H
#define ASZ_RESIZE_PLAN_H

#include <anysize/resize.h>

#include "core/field.h"
#include "core/number.h"
#include "core/route.h"
#include "resize/mixed.h"

struct asz_frame_plan;

typedef struct asz_resize_axis {
    int64_t inputs, outputs;
    asz_filter filter; /* nearest, if the sizes are equal */
    bool antialias;
    /* Output i is at start + i * step. For nearest and area, pixel j starts at j, and for the other
     * filters it is centred there. */
    int64_t denominator;
    asz_mixed start, step;
    /* Its taps lie among so many pixels, of which `before` precede its position's. */
    int64_t taps, before;
    /* What turns a distance into the filter's argument; for area, a rest into a weight. */
    asz_number unit;
} asz_resize_axis;

/* How a line holds pixels. A line is a stretch of input rows, summed down to one. */
typedef enum asz_line_layout {
    LINE_PLANES, /* a run for each channel */
    LINE_PIXELS, /* one run of interleaved pixels, as the input has them */
    LINE_ACROSS  /* a run of channels for each pixel */
} asz_line_layout;

/* So many columns have all their taps in so many vectors of a row. With BY_HALVES for the vectors,
 * there are two columns, and each half of a vector loads its own column's taps. With SLIDING, one
 * vector has all the first taps, and it moves on a pixel for each next tap. */
enum { BY_HALVES = 0, MOST_TAPS_BY_HALVES = 4, SLIDING = -1, MOST_SLIDING_TAPS = 4 };
typedef struct asz_window {
    int columns, vectors;
    bool is_on_input; /* rather than on a line, which may be read past its end */
} asz_window;

/* An item is some output rows of a band of columns, for a group of channels. Items go by band,
 * image, group, z and y, so that a band's weights serve many of them. */
typedef struct asz_resize_plan {
    asz_field input, out; /* out is the picture alone, without a letterbox's border */
    asz_field scale, bias;
    /* For YUV, or NULL. Then the input has strides of 1, so that a row's offset is its number. */
    const struct asz_frame_plan *frame;
    int64_t batch, channels;
    asz_resize_axis axis[3];
    bool f64;
    /* The route's: */
    int64_t band, group, rows;
    asz_line_layout layout;
    int line_reals; /* that one sum of rows may fill */
    asz_window window;
} asz_resize_plan;

/* All of out, for the border of a letterbox. An item is one row of one image. */
typedef struct asz_border_plan {
    const asz_resize_plan *picture;
    asz_field out, colour;
    int64_t height, width;
    asz_box box;
} asz_border_plan;

/* The kernels' room on the stack. */
#define RESIZE_LINE_BYTES(simd) ((simd) ? 4096 : 576)
#define RESIZE_WEIGHT_BYTES(simd) ((simd) ? 4096 : 256)
#define RESIZE_BAND_BYTES(simd) ((simd) ? 512 : 64)
#define RESIZE_ROW_TAPS(simd) ((simd) ? 32 : 8) /* rows that are summed plainly */
#define MOVED_BAND 128

enum {
    /* Channels that pass a kernel together; under LINE_ACROSS, bytes of them. */
    RESIZE_GROUP = 4,
    ACROSS_BYTES = 128,
    /* The route "windows": its room for a band's results, and the columns of each of a frame's
       planes. */
    WINDOW_RESULT_BYTES = 2048,
    WINDOW_FRAME_COLUMNS = 160,
    /* The most rows of "straight" and "ring", and the ring's room for them. */
    FEW_ROWS = 4,
    RING_BYTES = 2 * WINDOW_RESULT_BYTES,
/* The route "shorts": its room for a band's weights, for the bytes under them, and for the taps
 * of a row and of a column. A column with more than the coarse taps has no weight near 1. */
#ifdef _WIN64
    SHORTS_TABLE = 1152, /* Its frames are larger. */
#else
    SHORTS_TABLE = 1344,
#endif
    SHORTS_WINDOW = 192,
    SHORTS_ROW_TAPS = 26,
    SHORTS_MOST_TAPS = 70,
    SHORTS_COARSE_TAPS = 8
};

typedef struct asz_resize_item {
    int64_t band, image, group, z, y;
} asz_resize_item;

static inline int64_t resize_items(const asz_resize_plan *p) {
    return ceil_div(p->axis[0].outputs, p->band) * p->batch * ceil_div(p->channels, p->group) *
           p->axis[2].outputs * ceil_div(p->axis[1].outputs, p->rows);
}

static inline asz_resize_item resize_item_at(const asz_resize_plan *p, int64_t index) {
    const asz_mixed y = mixed_of(index, ceil_div(p->axis[1].outputs, p->rows)),
                    z = mixed_of(y.whole, p->axis[2].outputs),
                    group = mixed_of(z.whole, ceil_div(p->channels, p->group)),
                    image = mixed_of(group.whole, p->batch);
    const asz_resize_item item = {image.whole, image.rest, group.rest, z.rest, y.rest * p->rows};
    return item;
}

static inline void next_resize_item(const asz_resize_plan *p, asz_resize_item *item) {
    item->y += p->rows;
    if (item->y < p->axis[1].outputs)
        return;
    item->y = 0;
    if (++item->z < p->axis[2].outputs)
        return;
    item->z = 0;
    if (++item->group * p->group < p->channels)
        return;
    item->group = 0;
    if (++item->image < p->batch)
        return;
    item->image = 0;
    item->band++;
}

/* Pixel (x, y, z) of a channel of an image. */
SHARED_INLINE char *pixel_of(const asz_field *f, int64_t image, int64_t channel, int64_t x,
                             int64_t y, int64_t z) {
    return f->data + (ptrdiff_t)(image * f->batch + channel * f->channel + x * f->axis[0] +
                                 y * f->axis[1] + z * f->axis[2]);
}

SHARED_INLINE asz_mixed position_of(const asz_resize_axis *axis, int64_t output) {
    return mixed_add(axis->start, mixed_times(axis->step, output, axis->denominator),
                     axis->denominator);
}

/* Whether elements keep their bits. */
static inline bool only_moves(const asz_resize_plan *p) {
    return p->axis[0].filter == ASZ_FILTER_NEAREST && p->axis[1].filter == ASZ_FILTER_NEAREST &&
           p->axis[2].filter == ASZ_FILTER_NEAREST && p->out.dtype == p->input.dtype &&
           !p->scale.data && !p->bias.data && !p->frame;
}

/* The pixels that a line has room for in each of a group's planes. A frame's need some to spare. */
static inline int plane_pixels(const asz_resize_plan *p, int line_reals, int group, int lanes) {
    return (line_reals / group / lanes - (p->frame ? 2 : 0)) * lanes;
}

/* A row's taps are fetched in twos or in fours. */
static inline int64_t padded_taps(const asz_resize_axis *x, asz_line_layout layout) {
    return layout != LINE_PLANES ? x->taps : x->taps <= 2 ? 2 : round_up(x->taps, 4);
}

/* The channels that share a vector of windows. Those of LINE_PIXELS are few. */
static inline int channels_together(const asz_resize_plan *p, asz_line_layout layout) {
    return layout == LINE_PIXELS ? (int)p->channels : 1;
}

/* From one element of a run of planes or pixels to the next. */
static inline ptrdiff_t run_stride(const asz_field *f, asz_line_layout layout) {
    return layout == LINE_PIXELS ? dtype_size(f->dtype) : f->axis[0];
}

static inline bool has_dense_reals(const asz_resize_plan *p, const asz_field *f,
                                   asz_line_layout layout) {
    return f->dtype == (p->f64 ? ASZ_F64 : ASZ_F32) &&
           run_stride(f, layout) == dtype_size(f->dtype);
}

static inline int ring_slots(const asz_resize_plan *p) {
    return p->axis[1].taps <= 2 ? 2 : FEW_ROWS;
}

DECLARE_KERNEL(asz_range_fn, asz_resize_bands);
DECLARE_KERNEL(asz_range_fn, asz_resize_doubled);
DECLARE_KERNEL(asz_range_fn, asz_resize_halved);
DECLARE_KERNEL(asz_range_fn, asz_resize_long_rows);
DECLARE_KERNEL(asz_range_fn, asz_resize_moves);
DECLARE_KERNEL(asz_range_fn, asz_resize_ring);
DECLARE_KERNEL(asz_range_fn, asz_resize_shorts);
DECLARE_KERNEL(asz_range_fn, asz_resize_straight);
DECLARE_KERNEL(asz_range_fn, asz_resize_windows);
DECLARE_KERNEL(asz_range_fn, asz_resize_border);

extern const asz_route_table asz_resize_routes;

#endif
