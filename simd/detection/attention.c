/* Deformable attention. A head's sum stays in registers while its points go by. */
#include "detection/chunk.h"
#include "vec/compensated.h"

typedef struct {
    const point_chunk *chunk;
    int first, end; /* the head's points in it */
    const char *pixels;
    ptrdiff_t stride;
} head_points;

static NOINLINE bool has_weightless_tap(const head_points *head) {
    bool found = false;
    for (int point = head->first; point < head->end; point++) {
        const tap_list taps = taps_of(head->chunk, point);
        for (ptrdiff_t at = 0; at < taps.count * taps.pitch; at += taps.pitch)
            found |= taps.weight[at] == 0;
    }
    return found;
}

/* With no test for a tap of weight 0, which may spread a NaN or an infinity. So a sum that is NaN
 * is not taken, if the head has such a tap. */
INLINE bool add_vectors(real *sums, const head_points *head, asz_dtype dtype, int channel,
                        int vectors, int lanes, int lanes_done) {
    const char *const base = head->pixels + channel * head->stride;
    vreal sum[VECTORS], sample[VECTORS], all = v_zero();
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = v_zero();
    for (int point = head->first; point < head->end; point++) {
        sum_taps(sample, vectors, lanes, dtype, base, vector_step(dtype, head->stride),
                 taps_of(head->chunk, point));
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[v] = v_add(sum[v], sample[v]);
    }
    UNROLL
    for (int v = 0; v < vectors; v++)
        all = v_add(all, sum[v]);
    if (!m_all(v_eq(all, all)) && (IS_SCALAR || has_weightless_tap(head)))
        return false;
    if (lanes_done > 0)
        sum[0] = v_keep(v_le(v_set((real)lanes_done), v_iota()), sum[0]);
    UNROLL
    for (int v = 0; v < vectors; v++) {
        real *const to = sums + channel + (ptrdiff_t)v * LANES;
        v_store(to, v_add(v_load(to), sum[v]));
    }
    return true;
}

/* Adds blocks of so many vectors from `channel` on, and returns the channel after them. */
INLINE int add_blocks(real *sums, const head_points *head, asz_dtype dtype, int channel, int end,
                      int vectors, bool *met_nan) {
    while (!*met_nan && channel + vectors * LANES <= end) {
        *met_nan = !add_vectors(sums, head, dtype, channel, vectors, LANES, 0);
        channel += *met_nan ? 0 : vectors * LANES;
    }
    return channel;
}

INLINE int add_quickly(real *sums, const head_points *head, int channels, asz_dtype dtype) {
    if (!IS_SCALAR && channels < LANES)
        return (dtype == REAL_DTYPE || HAS_SHORT_LOADS) &&
                       add_vectors(sums, head, dtype, 0, 1, channels, 0)
                   ? channels
                   : 0;
    bool met_nan = false;
    int done = add_blocks(sums, head, dtype, 0, channels, VECTORS, &met_nan);
    if (IS_SCALAR)
        return done;
    if (VECTORS > 2)
        done = add_blocks(sums, head, dtype, done, channels, 2, &met_nan);
    /* The last vector steps back to be whole. */
    while (!met_nan && done < channels) {
        const int first = (int)min64(done, channels - LANES);
        met_nan = !add_vectors(sums, head, dtype, first, 1, LANES, done - first);
        done = met_nan ? done : first + LANES;
    }
    return done;
}

/* Any channels, and any values. */
static NOINLINE void add_carefully(real *sums, const head_points *head, asz_dtype dtype,
                                   int channel, int end) {
    for (; channel < end; channel += LANES) {
        const channel_lanes lanes = lanes_of(dtype, head->stride, end - channel);
        const char *const base = head->pixels + channel * head->stride;
        vreal sum = v_load(sums + channel);
        for (int point = head->first; point < head->end; point++) {
            const tap_list taps = taps_of(head->chunk, point);
            vreal sample = v_zero();
            for (ptrdiff_t at = 0; at < taps.count * taps.pitch; at += taps.pitch)
                if (taps.weight[at] != 0)
                    sample = v_fma(load_lanes(&lanes, base + taps.offset[at]),
                                   v_set(taps.weight[at]), sample);
            sum = v_add(sum, sample);
        }
        v_store(sums + channel, sum);
    }
}

static NOINLINE void add_head(real *sums, const asz_head_field *value, const point_chunk *chunk,
                              int h, int64_t channel, int channels) {
    const head_points head = {chunk, h * chunk->points, (h + 1) * chunk->points,
                              of_pixels(value, chunk, h, channel), value->step};
    const int done = loads_vectors(value->dtype, value->step)
                         ? WITH_FLOAT_DTYPE(value->dtype, add_quickly, sums, &head, channels)
                         : 0;
    if (done < channels)
        add_carefully(sums, &head, value->dtype, done, channels);
}

INLINE void attend_band(const asz_attention_plan *plan, point_chunk *chunk, int h,
                        int64_t channel) {
    const int channels = (int)min64(plan->channels - channel, BAND);
    const bool is_long = plan->points > POINTS;
    VEC_ALIGNED real sums[BAND], totals[BAND];
    clear_channels(sums, channels);
    if (is_long)
        clear_channels(totals, channels);
    for (int64_t first = 0; first < plan->points; first += POINTS) {
        locate_from(chunk, plan, first);
        add_head(sums, &plan->value, chunk, h, channel, channels);
        if (is_long)
            carry_row(totals, sums, channels);
    }
    store_pixel(plan->out.dtype, of_query(&plan->out, chunk, h, channel), plan->out.step,
                is_long ? totals : sums, channels);
}

void KERNEL(asz_attend)(const void *job, int64_t begin, int64_t end) {
    const asz_attention_plan *plan = job;
    VEC_ALIGNED point_chunk chunk;
    for (start_chunks(&chunk, plan, begin); begin < end; begin += chunk.heads) {
        next_heads(&chunk, plan, end - begin);
        for (int h = 0; h < chunk.heads; h++)
            for (int64_t channel = 0; channel < plan->channels; channel += BAND)
                attend_band(plan, &chunk, h, channel);
    }
}
