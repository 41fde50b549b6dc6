/* A gradient's panels: the weight of each pair. */
#include "distance/gradient.h"

enum { PREFETCH_ROWS = 4 };

/* Others up to the vector's last point: their pairs lie in their own rows, and on the diagonal
 * none. */
vreal KERNEL(asz_read_condensed)(const pair_reader *reader, int64_t other) {
    if (other < reader->own && reader->contiguous)
        return v_load((const real *)reader->data + pair_index(reader->count, other, reader->own));
    real lanes[LANES];
    for (int i = 0; i < LANES; i++) {
        const int64_t own = reader->own + min64(i, reader->lanes - 1);
        lanes[i] = own == other
                       ? 0
                       : *(const real *)(reader->data + pair_index(reader->count, min64(own, other),
                                                                   max64(own, other)) *
                                                            reader->step);
    }
    return v_load(lanes);
}

static NOINLINE void note_near(gradient_item *item, unsigned lanes, int other, int column) {
    for (; lanes && item->near_count <= MOST_NEAR_PAIRS; lanes &= lanes - 1)
        if (item->near_count++ < MOST_NEAR_PAIRS)
            item->near[item->near_count - 1] =
                (near_pair){(int16_t)other, (int16_t)(column + lowest_bit(lanes)), 0};
}

INLINE void weigh_vector(gradient_item *item, real *weights, vreal gradient, vreal distance,
                         weighing how, vreal reach, int other, int column, int lanes, vmask *safe) {
    const vreal weight = weight_of(how, gradient, distance);
    real *const to = weights + (ptrdiff_t)other * NR;
    if (how != WEIGH_PLAIN &&
        m_all(m_and(m_and(v_le(reach, distance), v_le(distance, v_set(SAFE_HIGH))),
                    is_safe_weight(weight, gradient)))) {
        v_store(to, weight);
        return;
    }
    const vmask apart = m_not(v_eq(distance, v_zero()));
    v_store(to, v_keep(apart, weight));
    if (how == WEIGH_PLAIN)
        return;
    const vmask is_exempt =
        how == WEIGH_BY_DISTANCE ? m_or(m_not(apart), is_boundless(distance)) : m_not(apart);
    *safe =
        m_and(*safe, m_or(is_exempt, m_and(is_safe(distance), is_safe_weight(weight, gradient))));
    if (item->form == FORM_PRODUCT)
        note_near(item, m_bits(m_and(apart, v_lt(distance, reach))) & ((1U << lanes) - 1), other,
                  column);
}

/* The least distance that needs no second look. */
INLINE vreal reach_of(const gradient_item *item, int column, weighing how) {
    const vreal radius = item->form == FORM_PRODUCT ? v_load(item->radius + column) : v_zero();
    return v_max(product_reach(radius, how == WEIGH_SQUARED), v_set(SAFE_LOW));
}

/* Where each other point's pairs are contiguous, the whole tiles go in that order. Returns their
 * width. */
INLINE int weigh_rows(gradient_item *item, const block_step *step, weighing how, vmask *safe) {
    if (IS_SCALAR || item->plan->condensed || item->of.gradient.column != REAL_SIZE ||
        item->of.distances.column != REAL_SIZE)
        return 0;
    const int64_t own = item->first_own + step->column;
    const asz_matrix gradients =
        submatrix(item->of.gradient, step->segment[PAIRS_GRADIENT], step->slice_start, own);
    const asz_matrix distances =
        submatrix(item->of.distances, step->segment[PAIRS_DISTANCES], step->slice_start, own);
    const int width = step->columns / NR * NR, depth = step->depth;
    for (int j = 0; j < depth; j++) {
        const real *gradient = (const real *)(gradients.data + j * gradients.row),
                   *distance = (const real *)(distances.data + j * distances.row);
        real *tile = step->panel;
        for (int column = 0; column < width; column += NR, tile += (ptrdiff_t)depth * NR) {
            UNROLL
            for (int at = 0; at < NR; at += LINE_REALS) {
                prefetch(gradient + column + at, PREFETCH_ROWS * (size_t)gradients.row);
                prefetch(distance + column + at, PREFETCH_ROWS * (size_t)distances.row);
            }
            UNROLL
            for (int at = 0; at < NR; at += LANES)
                weigh_vector(item, tile + at, v_load(gradient + column + at),
                             v_load(distance + column + at), how, reach_of(item, column + at, how),
                             j, column + at, LANES, safe);
        }
    }
    return width;
}

/* Fills the panel. False if a distance or a weight is not safe. */
INLINE bool weigh_columns(gradient_item *item, const block_step *step, weighing how) {
    vmask safe = v_eq(v_zero(), v_zero());
    for (int column = weigh_rows(item, step, how, &safe); column < step->columns; column += LANES) {
        pair_reader gradients, distances;
        open_pairs(&gradients, item, step, PAIRS_GRADIENT, column);
        open_pairs(&distances, item, step, PAIRS_DISTANCES, column);
        const vreal reach = reach_of(item, column, how);
        real *const weights = panel_at(step->panel, step->depth, column);
        const int64_t first = step->slice_start;
        int j = 0;
        for (; !IS_SCALAR && !gradients.count && gradients.step == REAL_SIZE &&
               distances.step == REAL_SIZE && j + 4 <= step->depth;
             j += 4) {
            vreal gradient[4], distance[4];
            v_gather4(opaque(gradients.data + (first + j) * REAL_SIZE), gradients.at, gradient);
            v_gather4(opaque(distances.data + (first + j) * REAL_SIZE), distances.at, distance);
            /* Each step asks for one line of the next slice. */
            const size_t ahead = (size_t)(first + step->depth + j) * sizeof(real);
            prefetch(gradients.data + gradients.at.lane[j / 4 % LANES], ahead);
            prefetch(distances.data + distances.at.lane[j / 4 % LANES], ahead);
            UNROLL
            for (int i = 0; i < 4; i++)
                weigh_vector(item, weights, gradient[i], distance[i], how, reach, j + i, column,
                             gradients.lanes, &safe);
        }
        for (; j < step->depth; j++)
            weigh_vector(item, weights, read_pairs(&gradients, first + j),
                         read_pairs(&distances, first + j), how, reach, j, column, gradients.lanes,
                         &safe);
    }
    return m_all(safe);
}

static bool weigh(gradient_item *item, const block_step *step, weighing how) {
    if (how == WEIGH_BY_DISTANCE)
        return weigh_columns(item, step, WEIGH_BY_DISTANCE);
    return weigh_columns(item, step, how);
}

bool weigh_panel(gradient_item *item, const block_step *step) {
    const asz_formula formula = item->plan->metric.formula;
    const bool safe = weigh(item, step, weighing_of(formula));
    if (!safe && formula == FORMULA_L2) {
        item->form = FORM_RATIO;
        weigh(item, step, WEIGH_PLAIN);
    }
    return safe;
}

bool find_radii(gradient_item *item, const block_step *step, bool from_origin) {
    const int64_t first = item->first_own + step->column;
    const point centre = from_origin ? origin() : point_of(&item->of.own, first);
    for (int c = 0; step->first && step->row == 0 && c < whole_vectors(step->columns); c++)
        item->radius[c] = c < step->columns
                              ? pair_length(&(point_pair){point_of(&item->of.own, first + c),
                                                          centre, item->plan->metric.dimensions})
                              : 0;
    vmask safe = v_eq(v_zero(), v_zero());
    for (int c = 0; c < step->columns; c += LANES)
        safe = m_and(safe, v_le(v_load(item->radius + c), v_set(SAFE_HIGH)));
    return m_all(safe);
}
