/* The route "bilinear": the commonest calls in one pass, from coordinates to stored pixels. With
 * four lanes or one, a packet's trips through memory would cost as much as its arithmetic.
 *
 * A quick loop takes the vectors whose taps are all inside the image, and lists the others. A
 * careful one then moves those inside. Both give the same bits for a point that either can take. */
#include "sample/byte_run.h"
#include "sample/position.h"
#include "sample/transform_packet.h"

/* A build may compile every file for both types. */
#if !REAL_IS_F64

typedef struct {
    asz_dtype dtype;
    int channels; /* interleaved; 1 for a planar image */
} pixel_format;

INLINE ptrdiff_t size_of(pixel_format format) {
    return (ptrdiff_t)format.channels * dtype_size(format.dtype);
}

/* The loops keep a copy of this, which their stores cannot change. */
typedef struct {
    const char *image;
    char *out;
    ptrdiff_t row_stride, image_plane, out_plane, planes;
    bool wide, normalized;
    const real *grid; /* NULL for a transform */
    row_transform transform;
    axis_map map[2];
    vreal first_index, last[2];
    int count;
    uint8_t *left; /* the vectors that the quick loop passes over */
} strip;

/* `pairs` are the points' part of the grid, and `index` their place in the output's row. */
INLINE void find_positions(const strip *s, bool from_grid, const real *pairs, vreal index,
                           vreal position[2]) {
    if (from_grid)
        v_load2(pairs, position);
    else
        transform_points(&s->transform, index, position);
    if (s->normalized) {
        position[0] = position_of(s->map[0], position[0]);
        position[1] = position_of(s->map[1], position[1]);
    }
}

/* The squares of four pixels that a vector of points lies in. */
typedef struct {
    lane_offsets at;
    vreal fraction[2];
} cells;

/* `corner` may be the position itself, since it is truncated. */
INLINE cells cells_at(const strip *s, pixel_format format, const vreal position[2],
                      const vreal corner[2]) {
    const vint x = vi_from_real(corner[0]), y = vi_from_real(corner[1]);
    const vreal pixel[2] = {v_from_int(x), v_from_int(y)};
    const ptrdiff_t stride[2] = {size_of(format), s->row_stride};
    ptrdiff_t offset[LANES];
    vl_store(offset, sizeof(ptrdiff_t) > 4 && s->wide ? offsets_of(true, 2, pixel, stride)
                                                      : offsets_of(false, 2, corner, stride));
    return (cells){offsets_load(offset),
                   {v_sub(position[0], pixel[0]), v_sub(position[1], pixel[1])}};
}

INLINE vreal lerp(vreal a, vreal b, vreal t) { return v_fma(v_sub(b, a), t, a); }

/* For an a or b that is not finite, or whose difference is not. One of weight 0 is left out. */
INLINE vreal exact_lerp(vreal a, vreal b, vreal t) {
    const vreal s = v_sub(v_set(1), t);
    return v_fma(v_keep(v_lt(v_zero(), t), b), t, v_mul(v_keep(v_lt(v_zero(), s), a), s));
}

INLINE vreal blend(vreal (*mix)(vreal, vreal, vreal), const vreal tap[4], const cells *c) {
    return mix(mix(tap[0], tap[1], c->fraction[0]), mix(tap[2], tap[3], c->fraction[0]),
               c->fraction[1]);
}

INLINE vmask is_finite(vreal x) { return v_within(v_abs(x), v_set(INFINITY)); }

/* A load of bytes may be longer than two pixels. So that it stays within the image, the upper row's
 * starts at them, and the lower row's ends at them. */
INLINE void read_taps(const strip *s, pixel_format format, const char *plane, lane_offsets at,
                      vreal tap[][4]) {
    if (format.dtype == ASZ_F32) {
        v_gather2(opaque(plane), at, tap[0]);
        v_gather2(opaque(plane + s->row_stride), at, tap[0] + 2);
        return;
    }
    const int n = format.channels, length = n == 1 ? 4 : 8, before = length - 2 * n;
    const byte_run upper = read_bytes(opaque(plane), at, length),
                   lower = read_bytes(opaque(plane + s->row_stride - before), at, length);
    UNROLL
    for (int c = 0; c < n; c++) {
        UNROLL
        for (int x = 0; x < 2; x++) {
            tap[c][x] = byte_of(&upper, c + x * n);
            tap[c][2 + x] = byte_of(&lower, before + c + x * n);
        }
    }
}

/* For an x from 0 to 255: floats from 2^23 up are whole, so the sum's low byte is x, rounded. */
INLINE vint rounded_byte(vreal x) { return vi_bits(v_add(x, v_set(0x1p23F))); }

INLINE void store_pixels(pixel_format format, char *to, const vreal *sample) {
    if (format.dtype == ASZ_F32) {
        v_store((real *)to, sample[0]);
        return;
    }
    vint bytes = rounded_byte(sample[0]);
    bytes = format.channels == 4 ? vi_byte(bytes, 0) : bytes;
    UNROLL
    for (int c = 1; c < format.channels; c++)
        bytes = vi_or(bytes, vi_shl(rounded_byte(sample[c]), 8 * c));
    if (format.channels == 1)
        vi_store_8((uint8_t *)to, bytes);
    else if (format.channels == 3)
        vi_store_24((uint8_t *)to, bytes);
    else
        vi_store_32((uint8_t *)to, bytes);
}

/* False if the points need care, and then what it has stored is to be replaced. */
INLINE bool sample_quickly(const strip *s, pixel_format format, const vreal position[2], char *to) {
    if (!m_all(m_and(v_within(position[0], s->last[0]), v_within(position[1], s->last[1]))))
        return false;
    const cells c = cells_at(s, format, position, position);
    for (ptrdiff_t plane = 0; plane < s->planes; plane++) {
        vreal tap[4][4], sample[4];
        read_taps(s, format, s->image + plane * s->image_plane, c.at, tap);
        UNROLL
        for (int k = 0; k < format.channels; k++)
            sample[k] = blend(lerp, tap[k], &c);
        if (format.dtype == ASZ_F32 && !m_all(is_finite(sample[0])))
            return false;
        store_pixels(format, to + plane * s->out_plane, sample);
    }
    return true;
}

/* Returns the end of the list of those left. */
INLINE uint8_t *quick_loop(const strip *original, pixel_format format, bool from_grid,
                           bool single) {
    strip s = *original;
    s.planes = single ? 1 : s.planes;
    vreal index = s.first_index;
    const ptrdiff_t vectors = s.count / LANES;
    for (ptrdiff_t v = 0; v < vectors; v++) {
        vreal position[2];
        find_positions(&s, from_grid, from_grid ? s.grid + v * 2 * LANES : NULL, index, position);
        index = v_add(index, v_set(LANES));
        if (!sample_quickly(&s, format, position, s.out + v * LANES * size_of(format)))
            *s.left++ = (uint8_t)v;
    }
    if (s.count % LANES)
        *s.left++ = (uint8_t)vectors;
    return s.left;
}

INLINE void blend_carefully(const strip *s, pixel_format format, const char *plane,
                            const vreal position[2], vreal *sample) {
    const vreal corner[2] = {v_min(position[0], v_sub(s->last[0], v_set(1))),
                             v_min(position[1], v_sub(s->last[1], v_set(1)))};
    const cells c = cells_at(s, format, position, corner);
    vreal tap[4][4];
    read_taps(s, format, plane, c.at, tap);
    UNROLL
    for (int k = 0; k < format.channels; k++)
        sample[k] = blend(lerp, tap[k], &c);
    if (format.dtype == ASZ_F32) {
        /* At a fraction of 1, lerp would round the pixel. */
        const vmask short_of_last = v_lt(v_max(c.fraction[0], c.fraction[1]), v_set(1));
        sample[0] = v_select(m_and(short_of_last, is_finite(sample[0])), sample[0],
                             blend(exact_lerp, tap[0], &c));
    }
}

/* The vector at point i, of which only n points may be the strip's. */
INLINE void sample_carefully(const asz_sample_plan *plan, const strip *s, pixel_format format,
                             ptrdiff_t i, size_t n) {
    real spare[2 * LANES];
    const real *pairs = s->grid ? s->grid + 2 * i : NULL;
    if (pairs && n < LANES)
        pairs = memcpy(memset(spare, 0, sizeof spare), pairs, 2 * n * sizeof *pairs);
    vreal position[2];
    find_positions(s, pairs != NULL, pairs, v_add(s->first_index, v_set((real)i)), position);
    const sampling_mode mode = {2, plan->padding, plan->points.align_corners};
    const real last[2] = {NUMBER(plan->axis[0].last), NUMBER(plan->axis[1].last)};
    const vreal coverage = is_default_mode(mode) ? move_inside(default_mode(), last, position)
                                                 : move_inside(mode, last, position);
    const vmask covered = v_lt(v_zero(), coverage);
    for (ptrdiff_t plane = 0; plane < s->planes; plane++) {
        vreal sample[4] = {coverage, coverage, coverage, coverage};
        if (m_any(covered))
            blend_carefully(s, format, s->image + plane * s->image_plane, position, sample);
        UNROLL
        for (int k = 0; k < format.channels; k++) {
            sample[k] = with_fill(format.dtype == ASZ_F32 ? v_keep(covered, sample[k]) : sample[k],
                                  coverage, NUMBER(plan->fill));
            if (format.dtype != ASZ_F32)
                sample[k] = v_clamp(sample[k], v_zero(), v_set(UINT8_MAX));
        }
        char *const to = s->out + plane * s->out_plane + i * size_of(format);
        store_pixels(format, n < LANES ? (char *)spare : to, sample);
        if (n < LANES)
            memcpy(to, spare, n * (size_t)size_of(format));
    }
}

INLINE void sample_strip(const asz_sample_plan *plan, const strip *s, pixel_format format) {
    const bool single = format.channels > 1 || s->planes == 1;
    const uint8_t *const end = s->grid && single ? quick_loop(s, format, true, true)
                               : s->grid         ? quick_loop(s, format, true, false)
                               : single          ? quick_loop(s, format, false, true)
                                                 : quick_loop(s, format, false, false);
    for (const uint8_t *vector = s->left; vector < end; vector++) {
        const int i = *vector * LANES;
        sample_carefully(plan, s, format, i, (size_t)(s->count - i < LANES ? s->count - i : LANES));
    }
}

/* Each out of line, so that its loops have the registers to themselves. */
typedef void strip_fn(const asz_sample_plan *plan, const strip *s);

static NOINLINE void sample_reals(const asz_sample_plan *plan, const strip *s) {
    sample_strip(plan, s, (pixel_format){ASZ_F32, 1});
}
static NOINLINE void sample_bytes(const asz_sample_plan *plan, const strip *s) {
    sample_strip(plan, s, (pixel_format){ASZ_U8, 1});
}
static NOINLINE void sample_rgb(const asz_sample_plan *plan, const strip *s) {
    sample_strip(plan, s, (pixel_format){ASZ_U8, 3});
}
static NOINLINE void sample_rgba(const asz_sample_plan *plan, const strip *s) {
    sample_strip(plan, s, (pixel_format){ASZ_U8, 4});
}

void KERNEL(asz_sample_bilinear)(const void *job, int64_t begin, int64_t end) {
    static_assert(STRIP_POINTS / LANES <= UINT8_MAX + 1, "a byte numbers a strip's vectors");
    const asz_sample_plan *plan = job;
    const asz_points *points = &plan->points;
    const bool planar = plan->image.axis[0] == dtype_size(plan->image.dtype);
    strip_fn *const sample = !dtype_is(plan->image.dtype, ASZ_U8) ? sample_reals
                             : planar                             ? sample_bytes
                             : plan->channels == 3                ? sample_rgb
                                                                  : sample_rgba;
    uint8_t left[STRIP_POINTS / LANES];
    strip s = {.row_stride = plan->image.axis[1],
               .image_plane = plan->image.channel,
               .out_plane = plan->samples.channel,
               .planes = planar ? (ptrdiff_t)plan->channels : 1,
               .wide = plan->wide,
               .normalized = points->coordinates == ASZ_COORDS_NORMALIZED,
               .left = left};
    for (int a = 0; a < 2; a++) {
        s.map[a] = axis_map_at(plan, a, v_zero());
        s.last[a] = v_set(NUMBER(plan->axis[a].last));
    }
    packet_walk walk = walk_from(points, begin, end);
    walk.most = STRIP_POINTS;
    while (walk_on(&walk, points)) {
        s.image = plan->image.data + walk.entry * plan->image.batch;
        s.out = field_at(&plan->samples, walk.entry, walk.at);
        s.count = walk.count;
        if (points->source == POINTS_GRID) {
            s.grid = (const real *)field_at(&points->map, walk.entry, walk.at);
        } else {
            s.transform = row_transform_of(points, &walk);
            s.first_index = v_add(v_set(real_index(walk.at[0])), v_iota());
        }
        sample(plan, &s);
    }
}
#endif
