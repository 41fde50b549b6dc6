/* The sweep for a general p. Its terms are long enough to need no register tile. */
#include "distance/scan.h"

enum { TOGETHER = IS_SCALAR ? 1 : TILE_VECTORS };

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
        for (int v = 0; v < TOGETHER; v++) {
            x[v] = whole & 1 ? v_mul(x[v], base[v]) : x[v];
            base[v] = v_mul(base[v], base[v]);
        }
    }
}

INLINE void add_powers(real *sums, bool fresh, const real *a, const real *b, int depth,
                       const asz_gauge *gauge, bool by_halves) {
    const vreal p = v_set(NUMBER(gauge->power));
    vreal sum[TOGETHER];
    UNROLL
    for (int v = 0; v < TOGETHER; v++)
        sum[v] = v_zero();
    for (ptrdiff_t k = 0; k < depth; k++) {
        vreal term[TOGETHER];
        UNROLL
        for (ptrdiff_t v = 0; v < TOGETHER; v++)
            term[v] = v_abs(v_sub(v_set(a[k]), v_load(b + k * TILE_COLUMNS + v * LANES)));
        if (by_halves)
            raise_by_halves(term, gauge->halves);
        UNROLL
        for (int v = 0; v < TOGETHER; v++)
            sum[v] = v_add(sum[v], by_halves ? term[v] : v_power(term[v], p));
    }
    UNROLL
    for (ptrdiff_t v = 0; v < TOGETHER; v++)
        v_store(sums + v * LANES, fresh ? sum[v] : v_add(sum[v], v_load(sums + v * LANES)));
}

void KERNEL(asz_sweep_powers)(block_loop *loop, block_step *step) {
    const asz_gauge *gauge = &((distance_scan *)loop)->plan->gauge;
    for (int column = 0; column < step->columns; column += TOGETHER * LANES) {
        for (int r = 0; r < step->rows; r++) {
            for (int k = 0; k < step->depth; k += PLAIN_TERMS / 2) {
                const int depth = (int)min64(step->depth - k, PLAIN_TERMS / 2);
                const real *a = step->a.data + r * step->a.row + k,
                           *b = panel_at(step->panel, step->depth, column) +
                                (ptrdiff_t)k * TILE_COLUMNS;
                real *sums = step->sums + r * step->pitch + column;
                if (gauge->measure == MEASURE_HALVES)
                    add_powers(sums, step->first && k == 0, a, b, depth, gauge, true);
                else
                    add_powers(sums, step->first && k == 0, a, b, depth, gauge, false);
            }
        }
    }
}
