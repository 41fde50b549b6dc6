/* The gradients of deformable attention. */
#include "detection/chunk.h"

INLINE int load_gradient(real *gradient, const asz_attention_plan *plan, const point_chunk *chunk,
                         int h, int64_t channel) {
    const int channels = (int)min64(plan->channels - channel, BAND);
    load_channels(gradient, REAL_DTYPE, of_query(&plan->out, chunk, h, channel), plan->out.step,
                  channels);
    return channels;
}

/* Adds, for each tap of a head, the dot product of some of its channels with their gradient. */
INLINE void add_dots(real *dots, const asz_head_field *value, const point_chunk *chunk, int h,
                     int64_t channel, const real *gradient, int channels) {
    const char *const pixels = of_pixels(value, chunk, h, channel);
    const ptrdiff_t stride = IS_SCALAR ? value->step : REAL_SIZE;
    const int whole = loads_vectors(REAL_DTYPE, value->step) ? channels / LANES * LANES : 0,
              first = h * chunk->points, end = first + chunk->points;
    for (ptrdiff_t point = first; point < end && whole > 0; point++) {
        vreal dot[4] = {v_zero(), v_zero(), v_zero(), v_zero()};
        for (int c = 0; c < whole; c += LANES) {
            const char *const base = pixels + c * stride;
            UNROLL
            for (ptrdiff_t k = 0; k < 4; k++)
                dot[k] = v_fma(v_load((const real *)(base + chunk->offset[k * POINTS + point])),
                               v_load(gradient + c), dot[k]);
        }
        v_add_sums(dots + 4 * point, dot);
    }
    for (int c = whole; c < channels; c += LANES) {
        const channel_lanes lanes = lanes_of(REAL_DTYPE, value->step, channels - c);
        const vmask present = v_lt(v_iota(), v_set((real)lanes.count));
        for (ptrdiff_t point = first; point < end; point++) {
            vreal dot[4];
            for (ptrdiff_t k = 0; k < 4; k++) {
                const char *pixel = pixels + c * value->step + chunk->offset[k * POINTS + point];
                dot[k] = v_keep(present, v_mul(load_lanes(&lanes, pixel), v_load(gradient + c)));
            }
            v_add_sums(dots + 4 * point, dot);
        }
    }
}

void KERNEL(asz_attention_grad_points)(const void *job, int64_t begin, int64_t end) {
    const asz_attention_gradients *wanted = job;
    const asz_attention_plan *plan = &wanted->plan;
    VEC_ALIGNED point_chunk chunk;
    VEC_ALIGNED per_tap dots;
    VEC_ALIGNED real gradient[BAND];
    for (start_chunks(&chunk, plan, begin); begin < end; begin += chunk.heads) {
        next_heads(&chunk, plan, end - begin);
        for (int64_t first = 0; first < plan->points; first += POINTS) {
            locate_from(&chunk, plan, first);
            clear_channels(NUMBER(dots), 4 * POINTS);
            for (int h = 0; h < chunk.heads; h++)
                for (int64_t channel = 0; channel < plan->channels; channel += BAND)
                    add_dots(NUMBER(dots), &plan->value, &chunk, h, channel, gradient,
                             load_gradient(gradient, plan, &chunk, h, channel));
            FOR_POSITIONS(plan->f64_positions, asz_store_point_gradients)(wanted, &chunk, &dots);
        }
    }
}

INLINE void spread_taps(char *pixels, ptrdiff_t stride, const point_chunk *chunk, int h,
                        offset_range own, const real *gradient, int channels) {
    for (int point = h * chunk->points, end = point + chunk->points; point < end; point++) {
        const tap_list taps = taps_of(chunk, point);
        UNROLL
        for (ptrdiff_t at = 0; at < taps.count * taps.pitch; at += taps.pitch)
            if (taps.weight[at] != 0 && is_in_range(own, taps.offset[at]))
                add_to_pixel(pixels + taps.offset[at], stride, taps.weight[at], gradient, channels);
    }
}

/* Two vectors at a time have no loop of their own. */
INLINE void spread_head(const asz_head_field *grad_value, const point_chunk *chunk, int h,
                        int64_t channel, offset_range own, const real *gradient, int channels) {
    char *const pixels = of_pixels(grad_value, chunk, h, channel);
    const ptrdiff_t stride = grad_value->step;
    int c = 0;
    for (; !IS_SCALAR && stride == REAL_SIZE && c + 2 * LANES <= channels; c += 2 * LANES)
        spread_taps(pixels + c * REAL_SIZE, REAL_SIZE, chunk, h, own, gradient + c, 2 * LANES);
    if (c < channels)
        spread_taps(pixels + c * stride, stride, chunk, h, own, gradient + c, channels - c);
}

/* One query's share of the gradient of the chunk's heads. */
static void spread_query(const asz_attention_plan *plan, point_chunk *chunk, offset_range own) {
    VEC_ALIGNED real gradient[BAND];
    chunk->first_point = -1;
    for (int64_t first = 0; first < plan->points; first += POINTS) {
        locate_from(chunk, plan, first);
        for (int h = 0; h < chunk->heads; h++)
            for (int64_t channel = 0; channel < plan->channels; channel += BAND)
                spread_head(&plan->value, chunk, h, channel, own, gradient,
                            load_gradient(gradient, plan, chunk, h, channel));
    }
}

/* Each pixel gets its terms in the order of the queries, however the items are shared out. */
void KERNEL(asz_attention_grad_value)(const void *job, int64_t begin, int64_t end) {
    const asz_attention_gradients *wanted = job;
    const asz_attention_plan *plan = &wanted->plan;
    VEC_ALIGNED point_chunk chunk;
    for (start_chunks(&chunk, plan, 0); begin < end; begin += chunk.heads) {
        const int64_t part = begin / plan->heads % wanted->parts;
        const offset_range own =
            offsets_between(part_start(plan->pixels, part, wanted->parts),
                            part_start(plan->pixels, part + 1, wanted->parts), plan->value.row);
        chunk.entry = begin / plan->heads / wanted->parts;
        chunk.head = begin % plan->heads;
        chunk.heads =
            (int)min64(min64(end - begin, plan->heads - chunk.head), heads_per_chunk(plan));
        for (chunk.query = 0; chunk.query < plan->queries; chunk.query++)
            spread_query(plan, &chunk, own);
    }
}
