/* The route "thin": many rows of up to four, times a b of up to four a side, as in moving a point
 * cloud or mixing colours. Each lane is a row. An item is a range of the rows of one entry. */
#include "matmul/activation.h"
#include "matmul/plan.h"
#include "vec/dtypes.h"

/* Zeros fill up to THIN_SIDE columns. */
typedef struct {
    real b[THIN_SIDE][THIN_SIDE], c[THIN_SIDE];
    real alpha, beta;
    bool has_c;
    int depth, columns;
    asz_activation activation;
} thin_map;

/* Either a's columns are contiguous, or its rows are, and then THIN_SIDE of each are read. */
INLINE void load_rows(vreal own[THIN_SIDE], asz_matrix a, lane_offsets rows, int depth) {
    if (a.row != REAL_SIZE) {
        gather_run(REAL_DTYPE, a.data, rows, THIN_SIDE, own);
        return;
    }
    UNROLL
    for (int k = 0; k < THIN_SIDE; k++)
        own[k] = k < depth ? v_load((const real *)(a.data + k * a.column)) : v_zero();
}

/* It writes THIN_SIDE elements from each row of out on. */
INLINE void map_rows(real *out, const vreal own[THIN_SIDE], const thin_map *m, int depth,
                     int columns) {
    vreal result[THIN_SIDE];
    UNROLL
    for (int j = 0; j < THIN_SIDE; j++) {
        vreal sum = v_zero();
        UNROLL
        for (int k = 0; k < THIN_SIDE; k++)
            if (k < depth && j < columns)
                sum = v_fma(own[k], v_set(m->b[k][j]), sum);
        sum = v_mul(sum, v_set(m->alpha));
        result[j] = with_plain_nan(m->has_c ? v_fma(v_set(m->c[j]), v_set(m->beta), sum) : sum);
    }
    v_store4(out, columns, result);
}

/* No other rows follow these, for their loads and stores to run on into. */
static NOINLINE void map_last_rows(real *out, asz_matrix a, int rows, const thin_map *m) {
    vreal own[THIN_SIDE];
    real result[LANES * THIN_SIDE];
    for (int k = 0; k < THIN_SIDE; k++)
        own[k] = v_gather(a.data + min64(k, m->depth - 1) * a.column, column_offsets(a.row, rows));
    map_rows(result, own, m, m->depth, m->columns);
    memcpy(out, result, (size_t)(rows * m->columns) * sizeof(real));
}

INLINE void map_all(real *out, asz_matrix a, int64_t rows, const thin_map *original, int depth,
                    int columns) {
    enum { ACTIVATED_ROWS = 256 };
    const thin_map m = *original;
    const lane_offsets at = offsets_every(a.row);
    for (int64_t first = 0; first < rows; first += ACTIVATED_ROWS) {
        const int64_t end = min64(first + ACTIVATED_ROWS, rows);
        int64_t r = first;
        for (const int64_t spilling = min64(end, rows - LANES); r < spilling; r += LANES) {
            vreal own[THIN_SIDE];
            load_rows(own, submatrix(a, 0, r, 0), at, depth);
            map_rows(out + r * columns, own, &m, depth, columns);
        }
        if (r < end)
            map_last_rows(out + r * columns, submatrix(a, 0, r, 0), (int)(end - r), original);
        if (m.activation != ASZ_ACT_NONE)
            KERNEL(asz_activate)(m.activation, out + first * columns, (int)(end - first) * columns);
    }
}

void KERNEL(asz_product_thin)(const void *job, int64_t begin, int64_t end) {
    const asz_product *plan = job;
    thin_map m = {.alpha = NUMBER(plan->alpha_real),
                  .beta = NUMBER(plan->beta_real),
                  .has_c = plan->c.data != NULL,
                  .depth = (int)plan->depth,
                  .columns = (int)plan->columns,
                  .activation = plan->activation};
    for (int64_t index = begin; index < end; index++) {
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&plan->batch, index / plan->items_down, offset);
        for (int j = 0; j < m.columns; j++) {
            for (int k = 0; k < m.depth; k++)
                m.b[k][j] = *(const real *)submatrix(plan->b, offset[PRODUCT_B], k, j).data;
            if (plan->c.data)
                m.c[j] = *(const real *)submatrix(plan->c, offset[PRODUCT_C], 0, j).data;
        }
        const int64_t first = index % plan->items_down * plan->item_rows,
                      rows = min64(plan->rows - first, plan->item_rows);
        real *const out = (real *)submatrix(plan->out, offset[PRODUCT_OUT], first, 0).data;
        const asz_matrix a = submatrix(plan->a, offset[PRODUCT_A], first, 0);
        if (m.depth == 3 && m.columns == 3)
            map_all(out, a, rows, &m, 3, 3);
        else
            map_all(out, a, rows, &m, m.depth, m.columns);
    }
}
