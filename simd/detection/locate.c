/* The work of deformable attention that goes by points, a vector of them at a time. Here a real is
 * a position. */
#include "detection/chunk.h"
#include "detection/points.h"

/* Also for the lanes past the last point, whose results go unused. */
static void set_levels(const asz_attention_plan *plan, point_chunk *chunk) {
    const int count = whole_vectors(heads_per_chunk(plan) * chunk->points);
    int64_t first_pixel = 0, first_point = -chunk->first_point;
    for (const asz_level *level = plan->levels; level < plan->levels + plan->level_count; level++) {
        const int64_t pixels = level->height * level->width,
                      end = min64(first_point + level->points, chunk->points);
        for (int64_t i = max64(first_point, 0); i < end; i++) {
            NUMBER(chunk->width)[i] = pixels ? (real)level->width : 0;
            NUMBER(chunk->height)[i] = pixels ? (real)level->height : 0;
            NUMBER(chunk->first_pixel)[i] = pixels ? (real)first_pixel : 0;
        }
        first_pixel += pixels;
        first_point += level->points;
    }
    for (int i = chunk->points; i < count; i++) {
        NUMBER(chunk->width)[i] = NUMBER(chunk->width)[i - chunk->points];
        NUMBER(chunk->height)[i] = NUMBER(chunk->height)[i - chunk->points];
        NUMBER(chunk->first_pixel)[i] = NUMBER(chunk->first_pixel)[i - chunk->points];
    }
    clear_channels(NUMBER(chunk->x), count);
    clear_channels(NUMBER(chunk->y), count);
    clear_channels(NUMBER(chunk->weight), count);
    chunk->levels_are_of = chunk->first_point;
}

/* How many of the chunk's heads have their points in one row of a field. */
INLINE int heads_in_a_row(const asz_head_field *field, const point_chunk *chunk) {
    return field->head == (int64_t)chunk->points * field->step ? chunk->heads : 1;
}

static void load_points(real *to, const asz_head_field *field, ptrdiff_t coordinate,
                        const point_chunk *chunk) {
    const int heads = heads_in_a_row(field, chunk);
    for (int h = 0; h < chunk->heads; h += heads)
        load_row(to + (ptrdiff_t)h * chunk->points, field->dtype,
                 of_query(field, chunk, h, chunk->first_point) + coordinate, field->step,
                 heads * chunk->points);
}

static void store_points(const asz_head_field *field, ptrdiff_t coordinate,
                         const point_chunk *chunk, const real *from) {
    const int heads = heads_in_a_row(field, chunk);
    for (int h = 0; h < chunk->heads && field->data; h += heads)
        store_row(field->dtype, of_query(field, chunk, h, chunk->first_point) + coordinate,
                  field->step, from + (ptrdiff_t)h * chunk->points, heads * chunk->points);
}

/* Whether the chunk's part of a field is one dense row of reals, so many for each point. */
INLINE bool is_dense_row(const asz_head_field *field, const point_chunk *chunk, int reals) {
    return field->dtype == REAL_DTYPE && field->step == reals * REAL_SIZE &&
           field->coordinate == (reals - 1) * REAL_SIZE &&
           heads_in_a_row(field, chunk) == chunk->heads;
}

INLINE void stage_points(const asz_attention_plan *plan, point_chunk *chunk) {
    const int count = chunk->heads * chunk->points;
    if (IS_SCALAR || !is_dense_row(&plan->locations, chunk, 2) ||
        !is_dense_row(&plan->weights, chunk, 1)) {
        load_points(NUMBER(chunk->x), &plan->locations, 0, chunk);
        load_points(NUMBER(chunk->y), &plan->locations, plan->locations.coordinate, chunk);
        load_points(NUMBER(chunk->weight), &plan->weights, 0, chunk);
        return;
    }
    const real *pairs = (const real *)of_query(&plan->locations, chunk, 0, chunk->first_point),
               *weights = (const real *)of_query(&plan->weights, chunk, 0, chunk->first_point);
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        const int n = (int)min64(count - i, LANES), low = (int)min64(n + n, LANES);
        real last[2 * LANES];
        if (n < LANES) {
            v_store(last, v_load_n(pairs + 2 * i, low));
            v_store(last + LANES, v_load_n(pairs + 2 * i + low, n + n - low));
        }
        vreal xy[2];
        v_load2(n < LANES ? last : pairs + 2 * i, xy);
        v_store(NUMBER(chunk->x) + i, xy[0]);
        v_store(NUMBER(chunk->y) + i, xy[1]);
        v_store(NUMBER(chunk->weight) + i, v_load_n(weights + i, n));
    }
}

INLINE point_taps taps_at(const point_chunk *chunk, int i) {
    return taps_of_point(v_load(NUMBER(chunk->x) + i), v_load(NUMBER(chunk->y) + i),
                         v_load(NUMBER(chunk->weight) + i), v_load(NUMBER(chunk->width) + i),
                         v_load(NUMBER(chunk->height) + i));
}

INLINE bool channels_are_reals(const asz_attention_plan *plan) {
    return !REAL_IS_F64 || plan->value.dtype == ASZ_F64;
}

void KERNEL(asz_locate_points)(const asz_attention_plan *plan, point_chunk *chunk) {
    if (chunk->levels_are_of != chunk->first_point)
        set_levels(plan, chunk);
    stage_points(plan, chunk);
    const int count = chunk->heads * chunk->points;
    const ptrdiff_t stride = plan->value.row;
    for (int i = 0; i < count; i += LANES) {
        const point_taps p = taps_at(chunk, i);
        const vreal first_pixel = v_load(NUMBER(chunk->first_pixel) + i);
        UNROLL
        for (int k = 0; k < 4; k++) {
            const int at = k * POINTS + i;
            vl_store(chunk->offset + at, vl_mul(pixel_of_tap(&p, k, first_pixel), stride));
            if (channels_are_reals(plan))
                v_store(NUMBER(chunk->tap_weight) + at, weight_of_tap(&p, k));
            else
                v_store_f32(chunk->tap_weight.f32 + at, weight_of_tap(&p, k));
        }
    }
}

void KERNEL(asz_store_point_gradients)(const asz_attention_gradients *wanted, point_chunk *chunk,
                                       const per_tap *dots) {
    for (ptrdiff_t i = 0; i < (ptrdiff_t)chunk->heads * chunk->points; i += LANES) {
        const point_taps p = taps_at(chunk, (int)i);
        vreal of_tap[4];
        if (channels_are_reals(&wanted->plan))
            v_gather4((const char *)(NUMBER(*dots) + 4 * i), offsets_every(4 * REAL_SIZE), of_tap);
        else
            for (int k = 0; k < 4; k++)
                of_tap[k] = v_gather_as(ASZ_F32, (const char *)(dots->f32 + 4 * i + k),
                                        offsets_every(4 * sizeof(float)));
        const point_gradients found = gradients_of_point(&p, of_tap);
        v_store(NUMBER(chunk->x) + i, found.x);
        v_store(NUMBER(chunk->y) + i, found.y);
        v_store(NUMBER(chunk->weight) + i, found.weight);
    }
    store_points(&wanted->locations, 0, chunk, NUMBER(chunk->x));
    store_points(&wanted->locations, wanted->locations.coordinate, chunk, NUMBER(chunk->y));
    store_points(&wanted->weights, 0, chunk, NUMBER(chunk->weight));
}
