/* A gradient's items, and the block loop that four of its routes run on. */
#include "distance/gradient.h"

#include "matmul/macrokernel.h"

enum { PLAIN_SLICES = 32 };

/* The micropanel's coordinates of one vector of own points; rows and lanes past the last repeat it.
 */
INLINE void read_own(const gradient_item *item, const block_step *step, int column, vreal own[MR]) {
    const asz_matrix points = submatrix(from_first_coordinate(item, item->of.own), 0,
                                        item->first_own + step->column + column, step->row);
    const lane_offsets at = column_offsets(points.row, step->columns - column);
    UNROLL
    for (int r = 0; r < MR; r++)
        own[r] = v_gather(opaque(points.data + min64(r, step->rows - 1) * points.column), at);
}

/* With few coordinates, reading the pairs takes as long as the arithmetic. So the first micropanel
 * asks for the next item's gradients, and the second for its distances. Other cases get stride 0.
 */
INLINE point pairs_to_prefetch(const gradient_item *item, const block_step *step, int column) {
    const int operand = step->row == 0 ? PAIRS_GRADIENT : PAIRS_DISTANCES;
    const asz_matrix *pairs = step->row == 0 ? &item->of.gradient : &item->of.distances;
    if (IS_SCALAR || step->row > MR || item->plan->condensed || pairs->column != REAL_SIZE)
        return (point){(const char *)step->panel, 0, REAL_DTYPE};
    return (point){submatrix(*pairs, step->segment[operand], step->slice_start,
                             item->first_own + step->column + column)
                       .data,
                   pairs->row, REAL_DTYPE};
}

INLINE void accumulate_pairs(const gradient_item *item, const block_step *step, gradient_form form,
                             micropanel others, int rows) {
    const vreal power = v_set(NUMBER(item->plan->metric.power) - 1);
    const ptrdiff_t depth = step->depth;
    for (int column = 0; column < step->columns; column += LANES) {
        const real *weights = panel_at(step->panel, step->depth, column);
        pair_reader distances;
        if (form >= FORM_RATIO)
            open_pairs(&distances, item, step, PAIRS_DISTANCES, column);
        vreal own[MR], sum[MR] = {v_zero(), v_zero(), v_zero(), v_zero(), v_zero(), v_zero()};
        read_own(item, step, column, own);
        const point coming = pairs_to_prefetch(item, step, column);
        ptrdiff_t j = 0;
        for (; !IS_SCALAR && form == FORM_LINEAR && others.step == MR && j + 4 <= depth; j += 4) {
            UNROLL
            for (int i = 0; i < 4; i++)
                prefetch(coming.data + (j + i) * coming.stride,
                         GRADIENT_ITEM_POINTS * sizeof(real));
            UNROLL
            for (int term = 0; term < 4 * MR; term++) {
                const int r = term % MR;
                const vreal difference = v_sub(own[r], v_set(others.data[j * MR + term]));
                sum[r] =
                    v_settled(v_fma(v_load(weights + (j + term / MR) * NR), difference, sum[r]));
            }
        }
        for (; j < depth; j++) {
            const vreal weight = v_load(weights + j * NR);
            const vreal distance = form >= FORM_RATIO
                                       ? divisor_of(read_pairs(&distances, step->slice_start + j))
                                       : weight;
            UNROLL
            for (int r = 0; r < MR; r++)
                if (r < rows)
                    sum[r] = add_pair(
                        form, sum[r], weight,
                        v_sub(own[r], v_set(others.data[r * others.row + j * others.step])),
                        distance, power);
        }
        UNROLL
        for (int r = 0; r < MR; r++) {
            real *to = step->sums + r * step->pitch + column;
            if (r < rows)
                v_store(to, step->first ? sum[r] : v_add(sum[r], v_load(to)));
        }
    }
}

INLINE void accumulate_form(const gradient_item *item, const block_step *step, gradient_form form) {
    if (!IS_SCALAR && form < FORM_RATIO && step->a.step == MR)
        accumulate_pairs(item, step, form, (micropanel){step->a.data, 1, MR}, MR);
    else
        accumulate_pairs(item, step, form, step->a, step->rows);
}

/* The micropanel, as it lies in memory. */
INLINE asz_matrix others_of(const gradient_item *item, const block_step *step) {
    return submatrix(item->loop.a, step->segment[PAIRS_OTHERS], step->row, step->slice_start);
}

/* Packs the micropanel into a_buffer, less the centre. */
static void pack_centred(block_step *step, asz_matrix others, const real centre[MR]) {
    enum { VECTORS = (MR + LANES - 1) / LANES, LAST = MR - (VECTORS - 1) * LANES };
    real *const to = step->a_buffer;
    const ptrdiff_t depth = step->depth;
    ptrdiff_t done = 0;
    if (!IS_SCALAR && others.row == REAL_SIZE && step->rows == MR) {
        vreal middle[VECTORS];
        UNROLL
        for (ptrdiff_t v = 0; v < VECTORS; v++)
            middle[v] = v_load_n(centre + v * LANES, v + 1 < VECTORS ? LANES : LAST);
        /* Each point's last vector runs on into the place of the next. */
        for (; done * MR + (ptrdiff_t)VECTORS * LANES <= depth * MR; done++) {
            const real *from = (const real *)(others.data + done * others.column);
            prefetch(from, NEXT_MICROPANELS_BYTES);
            UNROLL
            for (ptrdiff_t v = 0; v < VECTORS; v++)
                v_store(
                    to + done * MR + v * LANES,
                    v_sub(v_load_n(from + v * LANES, v + 1 < VECTORS ? LANES : LAST), middle[v]));
        }
    }
    for (int r = 0; r < step->rows; r++)
        for (ptrdiff_t j = done; j < depth; j++)
            to[j * MR + r] = *(const real *)submatrix(others, 0, r, j).data - centre[r];
    step->a = (micropanel){to, 1, MR};
}

/* The micropanel's coordinates of the panel's centre: its first own point, or the origin. */
INLINE asz_matrix read_centre(const gradient_item *item, const block_step *step, real centre[MR]) {
    const asz_matrix own = submatrix(from_first_coordinate(item, item->of.own), 0,
                                     item->first_own + step->column, step->row);
    for (int r = 0; r < MR; r++)
        centre[r] = r < step->rows && !sums_products(&item->plan->metric)
                        ? *(const real *)(own.data + r * own.column)
                        : 0;
    return own;
}

static NOINLINE void add_own_terms(const gradient_item *item, const block_step *step) {
    real centre[MR];
    read_centre(item, step, centre);
    for (int column = 0; column < step->columns; column += LANES) {
        vreal points[MR];
        read_own(item, step, column, points);
        for (int r = 0; r < step->rows; r++) {
            real *to = step->sums + r * step->pitch + column;
            v_store(to, v_fma(v_sub(points[r], v_set(centre[r])), v_load(item->weight_sum + column),
                              v_load(to)));
        }
    }
}

static NOINLINE void accumulate_product(const gradient_item *item, block_step *step) {
    real centre[MR];
    const asz_matrix own = read_centre(item, step, centre), others = others_of(item, step);
    if (step->first)
        memset(step->sums, 0, sizeof(real) * (size_t)(step->rows * step->pitch));
    for (const near_pair *pair = item->near; pair < item->near + item->near_count; pair++) {
        for (int r = 0; r < step->rows; r++) {
            const real difference =
                *(const real *)(own.data + pair->column * own.row + r * own.column) -
                *(const real *)submatrix(others, 0, r, pair->other).data;
            step->sums[r * step->pitch + pair->column] += pair->weight * difference;
        }
    }
    pack_centred(step, others, centre);
    for (ptrdiff_t j = 0; item->unit_others && j < step->depth; j++)
        for (int r = 0; r < step->rows && item->other_length[j] != 0; r++)
            step->a_buffer[j * MR + r] /= item->other_length[j];
    multiply_packed(step, &(tile_target){step->sums, step->sums, step->pitch, step->pitch, -1, 1});
}

/* Out of line, so that the product's tiles do not stack on top of its spills. */
static NOINLINE void accumulate_directly(const gradient_item *item, block_step *step) {
    const asz_matrix others = others_of(item, step);
    if (others.column != REAL_SIZE)
        step->a = pack_micropanel(step->a_buffer, &others, step->rows, step->depth, false);
    if (item->form == FORM_LINEAR)
        accumulate_form(item, step, FORM_LINEAR);
    else if (item->form == FORM_SIGN)
        accumulate_form(item, step, FORM_SIGN);
    else
        accumulate_form(item, step, item->form);
}

static void start_panel(block_loop *loop, block_step *step) {
    gradient_item *item = (gradient_item *)loop;
    if (step->first || item->pending == PANELS_PER_OWN_TERM) {
        item->pending = 0;
        memset(item->weight_sum, 0, sizeof item->weight_sum);
    }
    /* The product reads whole tiles. */
    for (int column = whole_vectors(step->columns); column % NR; column += LANES)
        for (ptrdiff_t j = 0; j < step->depth; j++)
            v_store(panel_at(step->panel, step->depth, column) + j * NR, v_zero());
    item->near_count = 0;
    item->unit_others = false;
    item->weigh(loop, step);
    item->pending +=
        item->form == FORM_PRODUCT && item->plan->metric.formula != FORMULA_NEGATIVE_DOT;
}

static void accumulate_gradient(block_loop *loop, block_step *step) {
    const gradient_item *item = (gradient_item *)loop;
    if (item->form == FORM_PRODUCT)
        accumulate_product(item, step);
    else
        accumulate_directly(item, step);
    if (item->pending == PANELS_PER_OWN_TERM || (step->last && item->pending > 0))
        add_own_terms(item, step);
}

static void store_gradient(block_loop *loop, block_step *step) {
    const gradient_item *item = (gradient_item *)loop;
    const asz_formula formula = item->plan->metric.formula;
    for (int r = 0; r < step->rows && (formula == FORMULA_COSINE || gradient_factor(formula) != 1);
         r++) {
        real *sums = step->sums + r * step->pitch;
        for (int c = 0; c < step->columns; c += LANES) {
            vreal sum = v_mul(v_load(sums + c), v_set(gradient_factor(formula)));
            if (formula == FORMULA_COSINE) {
                const vreal length = v_load(item->radius + c);
                sum = v_keep(m_not(v_eq(length, v_zero())), v_div(sum, length));
            }
            v_store(sums + c, sum);
        }
    }
    /* Four rows at a time; the last four step back, since four store much faster than two. */
    for (int next = 0; next < step->rows; next += 4) {
        const int r = IS_SCALAR ? next : (int)max64(min64(next, step->rows - 4), 0);
        const asz_matrix out = submatrix(from_first_coordinate(item, item->of.out), 0,
                                         item->first_own + step->column, step->row + r);
        store_channels(REAL_DTYPE, out.data, out.row, out.column, step->sums + r * step->pitch,
                       step->pitch, (int)min64(step->rows - r, 4), step->columns);
    }
}

void gradient_blocks(gradient_item *item, block_hook *weigh) {
    item->loop = (block_loop){
        .a = transposed(from_first_coordinate(item, item->of.others)),
        .rows = item->plan->metric.dimensions,
        .columns = item->points,
        .depth = item->plan->other_count,
        .segments = &item->plan->segments,
        .kc = GRADIENT_KC,
        .nc = GRADIENT_NC,
        .mc = WORKSPACE,
        .plain_slices = PLAIN_SLICES,
        .own_panel = true,
        .own_micropanels = true,
        .on_panel = start_panel,
        .accumulate = accumulate_gradient,
        .epilogue = store_gradient,
    };
#if !IS_SCALAR
    /* A point's sums depend on its panel, which must be as wide as for all the coordinates. */
    if (item->coordinates < item->loop.rows) {
        item->loop.nc = KERNEL(asz_panel_width)(&item->loop);
        item->loop.rows = item->coordinates;
    }
#endif
    item->weigh = weigh;
    run_blocks(&item->loop);
}

/* A part is whole micropanels. */
INLINE void find_coordinates(gradient_item *item, int64_t part) {
#if IS_SCALAR
    (void)item, (void)part;
#else
    const int64_t all = item->plan->metric.dimensions, parts = item->plan->coordinate_parts;
    item->first_coordinate = part == 0 ? 0 : part_start(all / MR, part, parts) * MR;
    item->coordinates = (part + 1 == parts ? all : part_start(all / MR, part + 1, parts) * MR) -
                        item->first_coordinate;
#endif
}

void gradient_items(const asz_gradient_plan *plan, int64_t begin, int64_t end,
                    void (*sum)(gradient_item *item)) {
    gradient_item item;
    item.plan = plan;
    for (int64_t index = begin; index < end; index++) {
        find_gradient_entry(&item.of, plan, index / plan->items_across);
        const int64_t across = index % plan->items_across;
        const int parts = IS_SCALAR ? 1 : plan->coordinate_parts;
        find_coordinates(&item, across % parts);
        item.first_own = across / parts * plan->item_points;
        item.points = (int)min64(plan->own_count - item.first_own, plan->item_points);
        sum(&item);
    }
}
