/* A chunk is the points that are located together: all those of a few heads of one query, or some
 * of a head that has very many. Its numbers are unions, since positions may be f64 where the
 * channels are not. */
#ifndef ASZ_SIMD_DETECTION_CHUNK_H
#define ASZ_SIMD_DETECTION_CHUNK_H

#include "detection/attention.h"
#include "detection/channels.h"

enum {
    POINTS = IS_SCALAR ? 12 : 64,
    /* The channels of a head that are on the stack at a time. */
    BAND = IS_SCALAR ? 32 : 128
};

typedef union {
    float f32[POINTS];
    double f64[POINTS];
} per_point;

typedef union {
    float f32[4 * POINTS];
    double f64[4 * POINTS];
} per_tap;

typedef struct {
    /* As positions: each point's level, and what the call gives it. */
    per_point width, height, first_pixel, x, y, weight;

    ptrdiff_t offset[4 * POINTS]; /* [tap, point], from the head's first pixel */
    per_tap tap_weight;           /* the same, in the channels' arithmetic */

    int64_t entry, query, head, first_point;
    int heads, points;     /* each head's points */
    int64_t levels_are_of; /* the first_point that the levels were set for */
} point_chunk;

/* Sets the offsets and the weights of the chunk's taps. */
typedef void locate_fn(const asz_attention_plan *plan, point_chunk *chunk);
locate_fn KERNEL_F32(asz_locate_points), KERNEL_F64(asz_locate_points);

/* Stores the gradients of a located chunk, given the dots of its taps as [point, tap]. */
typedef void slopes_fn(const asz_attention_gradients *wanted, point_chunk *chunk,
                       const per_tap *dots);
slopes_fn KERNEL_F32(asz_store_point_gradients), KERNEL_F64(asz_store_point_gradients);

INLINE int heads_per_chunk(const asz_attention_plan *plan) {
    return plan->points < POINTS ? POINTS / (int)plan->points : 1;
}

/* An empty chunk, before a head. They are numbered [batch, queries, heads]. */
INLINE void start_chunks(point_chunk *chunk, const asz_attention_plan *plan, int64_t head) {
    chunk->head = head % plan->heads;
    chunk->query = head / plan->heads % plan->queries;
    chunk->entry = head / plan->heads / plan->queries;
    chunk->heads = 0;
    chunk->levels_are_of = -1;
}

/* Goes on to the next heads, of which it takes up to `most`, and has located none of them. */
INLINE void next_heads(point_chunk *chunk, const asz_attention_plan *plan, int64_t most) {
    chunk->head += chunk->heads;
    if (chunk->head == plan->heads) {
        chunk->head = 0;
        if (++chunk->query == plan->queries)
            chunk->query = 0, chunk->entry++;
    }
    chunk->heads = (int)min64(min64(most, plan->heads - chunk->head), heads_per_chunk(plan));
    chunk->first_point = -1;
}

INLINE void locate_from(point_chunk *chunk, const asz_attention_plan *plan, int64_t first_point) {
    if (chunk->first_point == first_point)
        return;
    chunk->first_point = first_point;
    chunk->points = (int)min64(plan->points - first_point, POINTS);
    FOR_POSITIONS(plan->f64_positions, asz_locate_points)(plan, chunk);
}

/* A step of the chunk's head h, in a field whose rows are queries. */
INLINE char *of_query(const asz_head_field *field, const point_chunk *chunk, int h, int64_t step) {
    return field->data + (chunk->entry * field->batch + chunk->query * field->row +
                          (chunk->head + h) * field->head + step * field->step);
}

/* The same in value's first pixel. */
INLINE char *of_pixels(const asz_head_field *value, const point_chunk *chunk, int h,
                       int64_t channel) {
    return value->data +
           (chunk->entry * value->batch + (chunk->head + h) * value->head + channel * value->step);
}

INLINE tap_list taps_of(const point_chunk *chunk, int point) {
    return (tap_list){chunk->offset + point, NUMBER(chunk->tap_weight) + point, 4, POINTS};
}

#endif
