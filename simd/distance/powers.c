/* The route "powers", for a general p. Its terms are long enough to need no register tile. */
#include "distance/scan.h"

/* Four terms at a time: a tile's vectors, for one row or two. */
enum {
    VECTORS = IS_SCALAR ? 1 : NR_VECTORS,
    ROWS = VECTORS == 2 ? 2 : 1,
    TOGETHER = ROWS * VECTORS
};

/* Steps whose powers are staged on the stack between the three parts of raising them. */
enum {
    MOST_STAGED_BYTES = 1024,
    MOST_BATCH = 8,
    FITTING_BATCH = MOST_STAGED_BYTES / (TOGETHER * sizeof(vreal)),
    BATCH = !LARGE_STACK                 ? (IS_SCALAR ? 1 : 2)
            : FITTING_BATCH < MOST_BATCH ? FITTING_BATCH
                                         : MOST_BATCH
};

typedef enum { BY_HALVES, ABOVE_ONE, BELOW_ONE } raising;

/* x^(halves / 2), by squaring and at most one square root. */
INLINE void raise_by_halves(vreal x[TOGETHER], int halves) {
    vreal base[TOGETHER];
    UNROLL
    for (int v = 0; v < TOGETHER; v++) {
        base[v] = x[v];
        x[v] = halves & 1 ? v_sqrt(x[v]) : v_set(1);
    }
    for (int whole = halves >> 1; whole; whole >>= 1) {
        UNROLL
        for (int v = 0; v < TOGETHER; v++)
            x[v] = whole & 1 ? v_mul(x[v], base[v]) : x[v];
        if (whole == 1) /* One more square would often be subnormal, which is slow. */
            break;
        UNROLL
        for (int v = 0; v < TOGETHER; v++)
            base[v] = v_mul(base[v], base[v]);
    }
}

/* Steps [first, first + depth) of the tile at a row and a column. */
INLINE void add_powers(const block_step *step, int row, int column, int first,
                       const asz_metric_plan *metric, raising how) {
    const vreal p = v_set(NUMBER(metric->power));
    const vreal scale_down = v_set(1 / (real)metric->unit);
    const real *const b = panel_at(step->panel, step->depth, column);
    const real *const a[2] = {step->a.data + row * step->a.row,
                              step->a.data + min64(row + 1, step->rows - 1) * step->a.row};
    const ptrdiff_t end = (ptrdiff_t)min64(first + PLAIN_TERMS / 2, step->depth);
    vreal sum[TOGETHER];
    UNROLL
    for (int i = 0; i < TOGETHER; i++)
        sum[i] = v_zero();
    for (ptrdiff_t start = first; start < end; start += BATCH) {
        const ptrdiff_t steps = (ptrdiff_t)min64(end - start, BATCH);
        vreal staged[BATCH][TOGETHER], scale[BATCH][TOGETHER], term[TOGETHER];
        for (ptrdiff_t k = 0; k < steps; k++) {
            UNROLL
            for (ptrdiff_t i = 0; i < TOGETHER; i++) {
                term[i] = v_abs(v_sub(v_set(a[i / VECTORS][start + k]),
                                      v_load(b + (start + k) * NR + i % VECTORS * LANES)));
                if (!IS_SCALAR && how != BELOW_ONE)
                    term[i] = v_mul(term[i], scale_down);
                if (how == ABOVE_ONE)
                    staged[k][i] = v_log_ratio(term[i], &scale[k][i]);
            }
            if (how == BY_HALVES)
                raise_by_halves(term, metric->halves);
            else if (how == BELOW_ONE)
                v_powers(term, TOGETHER, p);
            UNROLL
            for (int i = 0; i < TOGETHER; i++)
                sum[i] = how == ABOVE_ONE ? sum[i] : v_add(sum[i], term[i]);
        }
        /* Tiny terms count for nothing here, and huge ones lead to a rescue. Each third of a power
         * has its own loop, which keeps the chains short and the constants in registers. */
        for (ptrdiff_t k = 0; how == ABOVE_ONE && k < steps; k++) {
            UNROLL
            for (int i = 0; i < TOGETHER; i++)
                term[i] = staged[k][i];
            v_scaled_log2s(term, scale[k], TOGETHER, p);
            UNROLL
            for (int i = 0; i < TOGETHER; i++)
                staged[k][i] = v_exp2_rest(term[i], &scale[k][i]);
        }
        for (ptrdiff_t k = 0; how == ABOVE_ONE && k < steps; k++) {
            v_exp2s(term, staged[k], TOGETHER);
            UNROLL
            for (int i = 0; i < TOGETHER; i++)
                sum[i] = v_fma(term[i], scale[k][i], sum[i]);
        }
    }
    UNROLL
    for (ptrdiff_t i = 0; i < TOGETHER; i++) {
        real *to = step->sums + (row + i / VECTORS) * step->pitch + column + i % VECTORS * LANES;
        if (row + i / VECTORS < step->rows)
            v_store(to, step->first && first == 0 ? sum[i] : v_add(sum[i], v_load(to)));
    }
}

static void accumulate(block_loop *loop, block_step *step) {
    const asz_metric_plan *metric = &((distance_scan *)loop)->plan->metric;
    for (int column = 0; column < step->columns; column += VECTORS * LANES) {
        for (int row = 0; row < step->rows; row += ROWS) {
            for (int k = 0; k < step->depth; k += PLAIN_TERMS / 2) {
                if (metric->formula == FORMULA_LP_HALVES)
                    add_powers(step, row, column, k, metric, BY_HALVES);
                else if (!IS_SCALAR && NUMBER(metric->power) > 1)
                    add_powers(step, row, column, k, metric, ABOVE_ONE);
                else
                    add_powers(step, row, column, k, metric, BELOW_ONE);
            }
        }
    }
}

void KERNEL(asz_scan_powers)(void *scan) { ((block_loop *)scan)->accumulate = accumulate; }
