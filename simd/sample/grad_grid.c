/* The gradient of the grid. For each tap, the dot product of its channels with grad_out is weighted
 * by the derivative of the tap's weight along each axis. */
#include "sample/channels.h"
#include "sample/taps.h"
#include "sample/window.h"
#include "vec/compensated.h"

/* A point's gradient is summed in steps, each over one image and one group of its channels. These
 * two keep every plain sum short, however large the batch that shares a grid. */
enum { PLAIN_STEPS = 256, ACROSS_GROUP = 256 * LANES };

/* One step of the sum. */
typedef struct {
    const asz_sample_plan *plan;
    const sample_packet *packet;
    const char *image;
    int64_t channels;
    channel_rows grad_out; /* across, a row is a point */
    real (*sum)[PACKET];
} gradient_sum;

INLINE vreal dot_of_elements(const gradient_sum *g, int i, const tap_set *f, stencil s, int t) {
    const lane_offsets at = tap_offsets(f, s, t);
    const char *tap = g->image + tap_shift(f, s, t);
    vreal dot = v_zero();
    for (int c = 0; c < g->channels; c++) {
        vreal value = v_gather(opaque(tap + c * g->plan->image.channel), at);
        if (s.edge)
            value = v_select(tap_present(f, s, t), value, v_set(NUMBER(g->plan->fill)));
        dot = v_fma(value, v_load(g->grad_out.first + c * g->grad_out.pitch + i), dot);
    }
    return dot;
}

INLINE void dots_of_window(const gradient_sum *g, int i, const tap_set *f, stencil s,
                           const window *w, vreal dot[8]) {
    for (int c = 0; c < g->channels; c++) {
        const char *channel = g->image + c * g->plan->image.channel;
        const vreal grad = v_load_streamed(g->grad_out.first + c * g->grad_out.pitch + i);
        prefetch(channel, window_prefetch(w, g->plan));
        UNROLL
        for (int plane = 0; plane < s.count; plane += 4) {
            vreal rows[3][4];
            UNROLL
            for (int y = 0; y < 3; y++)
                window_run(ASZ_F32, channel + tap_shift(f, s, plane) + y * f->stride[1], w, 2,
                           rows[y]);
            UNROLL
            for (int t = 0; t < 4; t++)
                dot[plane + t] =
                    v_fma(v_select(w->lower, rows[t / 2 + 1][t % 2], rows[t / 2][t % 2]), grad,
                          dot[plane + t]);
        }
    }
}

/* All taps of a linear stencil at once, two neighbours with each load. */
INLINE void dots_of_rows(const gradient_sum *g, int i, const tap_set *f, stencil s, vreal dot[8]) {
    FOR_EACH_TAP(t, s) {
        dot[t] = v_zero();
    }
    window w;
    if (find_window(&w, g->plan, f->offset, ASZ_F32, 2)) {
        dots_of_window(g, i, f, s, &w, dot);
        return;
    }
    const lane_offsets at = tap_offsets(f, s, 0);
    for (int c = 0; c < g->channels; c++) {
        const char *channel = g->image + c * g->plan->image.channel;
        const vreal grad = v_load_streamed(g->grad_out.first + c * g->grad_out.pitch + i);
        prefetch(channel, g->plan->next_row + (size_t)at.lane[0]);
        UNROLL
        for (int t = 0; t < s.count; t += 2) {
            vreal pair[2];
            v_gather2(opaque(channel + tap_shift(f, s, t)), at, pair);
            dot[t] = v_fma(pair[0], grad, dot[t]);
            dot[t + 1] = v_fma(pair[1], grad, dot[t + 1]);
        }
    }
}

INLINE vreal dot_across_channels(const gradient_sum *g, int i, const tap_set *f, stencil s, int t) {
    const int64_t whole = g->channels / LANES * LANES;
    const int rest = (int)(g->channels - whole),
              points = (int)min64(g->packet->walk.count - i, LANES);
    const vreal fill = v_set(NUMBER(g->plan->fill));
    lanes_of_real dot = {v_zero()};
    for (int lane = 0; lane < points; lane++) {
        const real *tap = (const real *)(g->image + lane_tap_offset(f, s, t, lane));
        const real *grad = g->grad_out.first + (i + lane) * g->grad_out.pitch;
        const bool present = lane_present(f, s, t, lane);
        vreal sum = v_zero();
        for (int64_t c = 0; c < whole; c += LANES)
            sum = v_fma(present ? v_load(tap + c) : fill, v_load(grad + c), sum);
        if (rest) {
            const vreal value = present ? v_load_n(tap + whole, rest)
                                        : v_keep(v_lt(v_iota(), v_set((real)rest)), fill);
            sum = v_fma(value, v_load_n(grad + whole, rest), sum);
        }
        dot.lane[lane] = v_sum(sum);
    }
    return dot.all;
}

/* The routes. Edges take DOT_ELEMENTS under DOT_ROWS too. */
typedef enum { DOT_ELEMENTS, DOT_ROWS, DOT_ACROSS } dotting;

INLINE void add_vector(const gradient_sum *g, int i, stencil s, const sample_edge *edge,
                       dotting how) {
    tap_set f;
    find_taps(&f, s, g->plan, g->packet, i, edge);
    vreal dots[8], slope[3][4], gradient[3];
    if (how == DOT_ROWS)
        dots_of_rows(g, i, &f, s, dots);
    UNROLL
    for (int a = 0; a < 3; a++) {
        tap_slopes(s.taps, f.fraction[a], slope[a]);
        gradient[a] = v_zero();
    }

    FOR_EACH_TAP(t, s) {
        const int x = tap_on_axis(s, t, 0), y = tap_on_axis(s, t, 1), z = tap_on_axis(s, t, 2);
        vreal dot = how == DOT_ROWS     ? dots[t]
                    : how == DOT_ACROSS ? dot_across_channels(g, i, &f, s, t)
                                        : dot_of_elements(g, i, &f, s, t);
        if (s.dims == 3) {
            gradient[2] =
                v_fma(v_mul(dot, v_mul(f.weight[0][x], f.weight[1][y])), slope[2][z], gradient[2]);
            dot = v_mul(dot, f.weight[2][z]);
        }
        gradient[0] = v_fma(v_mul(dot, f.weight[1][y]), slope[0][x], gradient[0]);
        gradient[1] = v_fma(v_mul(dot, f.weight[0][x]), slope[1][y], gradient[1]);
    }

    UNROLL
    for (int a = 0; a < 3; a++) {
        if (a >= s.dims)
            continue;
        if (s.edge)
            gradient[a] = v_keep(m_and(edge_truth(&edge->somewhere), edge_truth(&edge->moves[a])),
                                 gradient[a]);
        v_store(g->sum[a] + i, v_add(v_load(g->sum[a] + i), gradient[a]));
    }
}

INLINE void add_packet(const gradient_sum *g, dotting how, bool rows) {
    for (int i = 0; i < g->packet->walk.count; i += LANES) {
        sample_edge edge;
        if (is_edge(g->packet, i)) {
            if (resolve_edge(g->plan, g->packet, i, &edge))
                add_vector(g, i, any_stencil(g->plan, true), &edge, how);
        } else if (rows && is_linear(g->plan, 2)) {
            add_vector(g, i, linear_stencil(2, false), NULL, DOT_ROWS);
        } else if (rows && is_linear(g->plan, 3)) {
            add_vector(g, i, linear_stencil(3, false), NULL, DOT_ROWS);
        } else {
            add_vector(g, i, any_stencil(g->plan, false), NULL, how);
        }
    }
}

/* These two stay out of line, so that neither has the other's spills on its stack. */
static NOINLINE void add_across_channels(const asz_sample_plan *plan, const sample_packet *packet,
                                         int64_t entry, int64_t first, real (*sum)[PACKET]) {
    const char *image = plan->image.data + entry * plan->image.batch + first * REAL_SIZE;
    const int64_t channels = min64(plan->channels - first, ACROSS_GROUP);
    const channel_rows points = {(const real *)field_at(&plan->samples, entry, packet->walk.at) +
                                     first,
                                 plan->samples.axis[0] / REAL_SIZE};
    add_packet(&(gradient_sum){plan, packet, image, channels, points, sum}, DOT_ACROSS, false);
}

static NOINLINE void add_along_points(const asz_sample_plan *plan, const sample_packet *packet,
                                      int64_t entry, int64_t first, real (*sum)[PACKET],
                                      bool by_rows) {
    const char *image = plan->image.data + entry * plan->image.batch + first * plan->image.channel;
    const int channels = (int)min64(plan->channels - first, CHANNEL_GROUP);
    VEC_ALIGNED real staged[CHANNEL_GROUP][PACKET];
    const channel_rows rows = read_grad_out(plan, &packet->walk, entry, first, channels, staged);
    add_packet(&(gradient_sum){plan, packet, image, channels, rows, sum}, DOT_ELEMENTS, by_rows);
}

/* A long sum keeps its total in grad_grid itself, and only the latest steps in `sum`. */
typedef enum { START_TOTAL, ADD_TO_TOTAL, TAKE_TOTAL } carrying;

static NOINLINE void carry_sums(const asz_field *out, const packet_walk *walk, int dims,
                                real (*sum)[PACKET], carrying how) {
    char *const first = field_at(out, walk->entry, walk->at);
    for (int a = 0; a < dims; a++) {
        for (int i = 0; i < walk->count; i++) {
            real *total = (real *)(first + a * out->channel + i * out->axis[0]);
            if (how == START_TOTAL)
                *total = 0;
            sum[a][i] = how == TAKE_TOTAL ? *total + sum[a][i] : carry_into(total, sum[a][i]);
        }
    }
}

INLINE void sum_packet(const asz_grad_grid_plan *backward, const sample_packet *packet,
                       real (*sum)[PACKET], dotting how) {
    const asz_sample_plan *plan = backward->sample;
    const bool across = !IS_SCALAR && how == DOT_ACROSS;
    int64_t steps = 0;
    for (int64_t repeat = 0; repeat < backward->repeats; repeat++) {
        const int64_t entry = packet->walk.entry + repeat;
        for (int64_t c = 0; c < plan->channels; c += across ? ACROSS_GROUP : CHANNEL_GROUP) {
            if (across)
                add_across_channels(plan, packet, entry, c, sum);
            else
                add_along_points(plan, packet, entry, c, sum, how == DOT_ROWS);
            if (++steps % PLAIN_STEPS == 0)
                carry_sums(&backward->grad_grid, &packet->walk, plan->points.dims, sum,
                           steps == PLAIN_STEPS ? START_TOTAL : ADD_TO_TOTAL);
        }
    }
    if (steps >= PLAIN_STEPS)
        carry_sums(&backward->grad_grid, &packet->walk, plan->points.dims, sum, TAKE_TOTAL);
}

static void sum_strips(const asz_grad_grid_plan *backward, int64_t begin, int64_t end,
                       dotting how) {
    const asz_sample_plan *plan = backward->sample;
    const asz_field *out = &backward->grad_grid;
    const int dims = plan->points.dims;
    VEC_ALIGNED sample_packet packet;
    packet.walk = walk_from(&plan->points, begin, end);
    while (next_packet(plan, &packet)) {
        const int count = packet.walk.count;
        VEC_ALIGNED real sum[3][PACKET];
        for (int a = 0; a < dims; a++)
            memset(sum[a], 0, (size_t)whole_vectors(count) * sizeof(real));
        sum_packet(backward, &packet, sum, how);
        for (int a = 0; a < dims; a++) {
            const asz_number scale = plan->axis[a].scale;
            rescale_row(sum[a], count, plan->points.f64 ? (real)scale.f64 : (real)scale.f32, 0);
        }
        store_channels(REAL_DTYPE, field_at(out, packet.walk.entry, packet.walk.at), out->axis[0],
                       out->channel, sum[0], PACKET, dims, count);
    }
}

void KERNEL(asz_grad_grid_across)(const void *plan, int64_t begin, int64_t end) {
    sum_strips(plan, begin, end, DOT_ACROSS);
}

void KERNEL(asz_grad_grid_rows)(const void *plan, int64_t begin, int64_t end) {
    sum_strips(plan, begin, end, DOT_ROWS);
}

void KERNEL(asz_grad_grid_elements)(const void *plan, int64_t begin, int64_t end) {
    sum_strips(plan, begin, end, DOT_ELEMENTS);
}
