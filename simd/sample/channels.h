/* Per-channel scale and bias, on the rows of a group of channels. */
#ifndef ASZ_SIMD_SAMPLE_CHANNELS_H
#define ASZ_SIMD_SAMPLE_CHANNELS_H

#include "copy/rows.h"
#include "sample/packet.h"
#include "vec/per_channel.h"

INLINE void rescale_row(real *row, int count, real scale, real bias) {
    for (int i = 0; i < count; i += LANES)
        v_store(row + i, v_fma(v_load(row + i), v_set(scale), v_set(bias)));
}

/* A group of rows of reals, each readable to a whole vector. */
typedef struct {
    const real *first;
    ptrdiff_t pitch;
} channel_rows;

/* Loads a vector of a row, and asks for a later one. */
INLINE vreal v_load_streamed(const real *p) {
    prefetch(p, sizeof(real) * PREFETCH_POINTS);
    return v_load(p);
}

INLINE bool reads_grad_out_in_place(const asz_sample_plan *plan, const packet_walk *walk) {
    return plan->samples.axis[0] == REAL_SIZE && walk->count % LANES == 0 && !plan->scale.data;
}

/* The packet's part of grad_out, times `scale`: in place if it can be, else in `staged`. */
static inline channel_rows read_grad_out(const asz_sample_plan *plan, const packet_walk *walk,
                                         int64_t entry, int64_t first, int channels,
                                         real (*staged)[PACKET]) {
    const asz_field *field = &plan->samples;
    const char *from = field_at(field, entry, walk->at) + first * field->channel;
    if (reads_grad_out_in_place(plan, walk))
        return (channel_rows){(const real *)from, field->channel / REAL_SIZE};
    for (int c = 0; c < channels; c++) {
        v_store(staged[c] + whole_vectors(walk->count) - LANES, v_zero());
        load_row(staged[c], REAL_DTYPE, from + c * field->channel, field->axis[0], walk->count);
        if (plan->scale.data)
            rescale_row(staged[c], walk->count, channel_value(&plan->scale, first + c, 1), 0);
    }
    return (channel_rows){staged[0], PACKET};
}

#endif
