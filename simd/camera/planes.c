#include "camera/planes.h"

#include "camera/colour.h"
#include "copy/rows.h"
#include "resize/plan.h"
#include "vec/per_channel.h"

/* A build may compile every file for both types. */
#if !REAL_IS_F64

/* Rows that share their samples count once. */
typedef struct {
    int count;
    const uint8_t *first[RESIZE_ROW_TAPS(!IS_SCALAR)];
    real weight[RESIZE_ROW_TAPS(!IS_SCALAR)];
    size_t ahead;
} plane_rows;

/* A step of 2 or 4 bytes reads up to the next sample. Any other than 1 is given as 0, and takes
 * `at`. */
INLINE vreal load_samples(const uint8_t *first, int step, lane_offsets at) {
    if (step == 0)
        return v_gather_as(ASZ_U8, (const char *)first, at);
    if (step == 1)
        return v_from_int(vi_load_8(first));
    uint16_t pairs[LANES]; /* which may lie at any address */
    return v_unpack(ASZ_U8,
                    step == 2 ? vi_load_16(memcpy(pairs, first, sizeof pairs)) : vi_load(first), 0);
}

INLINE void sum_vector(real *restrict line, const plane_rows *restrict rows, int count,
                       ptrdiff_t offset, int step, lane_offsets at, bool halved) {
    vreal sum = v_mul(v_set(rows->weight[0]), load_samples(rows->first[0] + offset, step, at));
    for (int k = 1; k < count; k++)
        sum = v_fma(v_set(rows->weight[k]), load_samples(rows->first[k] + offset, step, at), sum);
    if (halved)
        v_store2(line, sum, sum);
    else
        v_store(line, sum);
}

INLINE void sum_vectors(real *restrict line, const plane_rows *restrict rows, int count,
                        int samples, int step, bool halved) {
    for (ptrdiff_t i = 0; i < samples; i += LANES)
        sum_vector(line + (i << halved), rows, count, i * step, step, offsets_every(0), halved);
}

INLINE void sum_spaced(real *line, const plane_rows *rows, int samples, int step, bool halved) {
    if (rows->count == 1)
        sum_vectors(line, rows, 1, samples, step, halved);
    else if (rows->count == 2)
        sum_vectors(line, rows, 2, samples, step, halved);
    else
        sum_vectors(line, rows, rows->count, samples, step, halved);
}

/* Returns how many samples it took, which is none or whole vectors. */
static NOINLINE int sum_quickly(real *line, const plane_rows *rows, int samples, ptrdiff_t step,
                                bool halved) {
    if (IS_SCALAR)
        return 0;
    for (int k = 0; k < rows->count && step > 0 && step <= 4; k++)
        for (ptrdiff_t at = 0; at < samples * step; at += LINE_BYTES)
            prefetch(rows->first[k] + at, rows->ahead);
    if (step == 1 && !halved)
        sum_spaced(line, rows, samples, 1, false);
    else if (step == 1)
        sum_spaced(line, rows, samples, 1, true);
    else if (step == 2 && !halved && ISA_HAS(FEATURE_WORD_LOADS))
        sum_spaced(line, rows, samples, 2, false);
    else if (step == 2 && ISA_HAS(FEATURE_WORD_LOADS))
        sum_spaced(line, rows, samples, 2, true);
    else if (step == 4 && ISA_HAS(FEATURE_WORD_LOADS))
        sum_spaced(line, rows, samples, 4, halved);
    else
        return 0;
    return samples;
}

static void sum_plane(real *line, const asz_plane *plane, int64_t width, const frame_stretch *s) {
    plane_rows rows;
    rows.count = 0;
    rows.ahead = (size_t)(s->ahead >> plane->halved[1]) * (size_t)plane->axis[1];
    for (int k = 0; k < s->rows; k++) {
        const uint8_t *const first = plane_at(plane, s->image, s->x, s->row[k]);
        if (k == 0 || first != rows.first[rows.count - 1]) {
            rows.first[rows.count] = first;
            rows.weight[rows.count++] = 0;
        }
        rows.weight[rows.count - 1] += s->weight[k];
    }
    const int halved = plane->halved[0];
    const ptrdiff_t step = plane->axis[0];
    int pixels = s->pixels;
    int64_t x = s->x;
    if (halved && x % 2) { /* It is the second of a pair. */
        *line = 0;
        for (int k = 0; k < rows.count; k++)
            *line += rows.weight[k] * (real)*rows.first[k];
        if (--pixels == 0)
            return;
        for (int k = 0; k < rows.count; k++)
            rows.first[k] += step;
        line++, x++;
    }
    const int samples = ((pixels - 1) >> halved) + 1;
    const int64_t followed = ((width - 1) >> halved) - (x >> halved) + (step == 1);
    ptrdiff_t i = sum_quickly(
        line, &rows, (int)min64(whole_vectors(samples), followed / LANES * LANES), step, halved);
    for (; i < samples; i += LANES)
        sum_vector(line + (i << halved), &rows, rows.count, i * step, 0,
                   column_offsets(step, samples - (int)i), halved);
}

void sum_planes(real *lines, int pitch, const asz_frame_plan *frame, const frame_stretch *stretch) {
    for (ptrdiff_t p = 0; p < PLANES; p++)
        sum_plane(lines + p * pitch, &frame->plane[p], frame->size[0], stretch);
}

/* Whole vectors of dense pixels; returns how many pixels that is. */
INLINE int store_as_bytes(uint8_t *to, const real *lines, ptrdiff_t pitch, int pixels,
                          asz_colour_matrix matrix) {
    ptrdiff_t i = 0;
    for (; i + LANES <= pixels; i += LANES) {
        vreal pixel[3] = {v_load(lines + i), v_load(lines + pitch + i),
                          v_load(lines + 2 * pitch + i)};
        convert_pixel(&matrix, pixel);
        const vint level[4] = {vi_round(pixel[0]), vi_round(pixel[1]), vi_round(pixel[2])};
        vi_store_24(to + 3 * i, pixel_words(level, 3));
    }
    return (int)i;
}

void store_as_rgb(const asz_field *out, char *to, real *lines, int pitch, int pixels,
                  const asz_colour_matrix *colours, const asz_field *scale, const asz_field *bias) {
    const asz_colour_matrix matrix = *colours;
    if (!IS_SCALAR && dtype_is(out->dtype, ASZ_U8) && out->axis[0] == 3 && out->channel == 1 &&
        !scale->data && !bias->data) {
        const ptrdiff_t done = store_as_bytes((uint8_t *)to, lines, pitch, pixels, matrix);
        if (done == pixels)
            return;
        to += 3 * done, lines += done, pixels -= (int)done;
    }
    const bool direct = out->dtype == ASZ_F32 && out->axis[0] == REAL_SIZE && pixels % LANES == 0;
    real *const rgb = direct ? (real *)to : lines;
    const ptrdiff_t rgb_pitch = direct ? out->channel / REAL_SIZE : pitch;
    real gain[3], offset[3];
    for (int c = 0; c < 3; c++) {
        gain[c] = channel_value(scale, c, 1);
        offset[c] = channel_value(bias, c, 0);
    }
    for (ptrdiff_t i = 0; i < pixels; i += LANES) {
        vreal pixel[3];
        UNROLL
        for (ptrdiff_t c = 0; c < 3; c++)
            pixel[c] = v_load(lines + c * pitch + i);
        convert_pixel(&matrix, pixel);
        UNROLL
        for (ptrdiff_t c = 0; c < 3; c++)
            v_store(rgb + c * rgb_pitch + i, v_fma(pixel[c], v_set(gain[c]), v_set(offset[c])));
    }
    if (!direct)
        store_channels(out->dtype, to, out->axis[0], out->channel, lines, pitch, 3, pixels);
}
#endif
