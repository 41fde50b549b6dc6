/* The routes "bytes": Euclidean distances and dot products between points of 8 bits, from
 * their integer products. With the points' sums and norms, those give each result exactly. */
#include "matmul/bytes.h"
#include "distance/scan.h"
#include "matmul/words.h"

enum {
    /* A y that is read in place is read twice, in blocks that stay in the nearest cache. */
    STREAMED_BYTES = 16 * 1024,
    /* Points whose moments are on the stack at a time. */
    GROUP = LANES < 4 ? 4 : 4 * LANES
};

/* One vector of each of four points. Only the bytes in `counted` count. */
INLINE void add_moments(vdot plain[4], vdot own[4], const char *const from[4], ptrdiff_t k,
                        vint flip_a, vint flip_b, vint counted, bool extended) {
    UNROLL
    for (int i = 0; i < 4; i++) {
        const vint bytes = vb_load(from[i] + k), s = vi_and(vi_xor(bytes, flip_b), counted);
        prefetch(from[i] + k, STREAMED_BYTES);
        plain[i] = vb_dot(plain[i], vi_set(0x01010101), 0, s, extended);
        own[i] = vb_dot(own[i], vi_xor(bytes, flip_a), 0, s, extended);
    }
}

/* With s a byte as the kernel's b, and t as its a: the sums of s, and of s t, of up to GROUP
 * points. A point's last vector steps back. So many of the first are read from copies. */
INLINE void find_moments(uint32_t *sums, uint32_t *products, asz_matrix points, int count,
                         int to_copy, int dimensions, bool extended) {
    const int rest = dimensions % BYTE_LANES;
    const vint flip_a = vi_set((int32_t)flip_for(a_shift(points.dtype))),
               flip_b = vi_set((int32_t)flip_for(b_shift(points.dtype))), all = vi_set(-1),
               of_rest = last_bytes(rest);
    char copies[4][BYTE_LANES];
    if (to_copy > 0)
        memset(copies, 0, sizeof copies);
    const char *const copied[4] = {copies[0], copies[1], copies[2], copies[3]};
    for (int first = 0; first < count; first += 4) {
        const bool in_place = first >= to_copy;
        const char *from[4];
        vdot plain[4], own[4];
        UNROLL
        for (int i = 0; i < 4; i++) {
            from[i] = points.data + (first + i < count ? first + i : count - 1) * points.row;
            plain[i] = own[i] = vd_zero();
        }
        for (ptrdiff_t k = 0; in_place && k < dimensions - rest; k += BYTE_LANES)
            add_moments(plain, own, from, k, flip_a, flip_b, all, extended);
        if (in_place && rest)
            add_moments(plain, own, from, dimensions - BYTE_LANES, flip_a, flip_b, of_rest,
                        extended);
        for (int k = 0; !in_place && k < dimensions; k += BYTE_LANES) {
            const int n = (int)min64(dimensions - k, BYTE_LANES);
            const asz_matrix part = submatrix(points, 0, first, k);
            for (int i = 0; i < 4 && first + i < count; i++)
                copy_elements(copies[i] + BYTE_LANES - n, &part, i, n, 0);
            add_moments(plain, own, copied, 0, flip_a, flip_b, n < BYTE_LANES ? of_rest : all,
                        extended);
        }
        vd_totals(sums + first, plain);
        vd_totals(products + first, own);
    }
}

/* What each of some points adds to its results, as words in whole vectors. With the shifts a and b,
 *   |v|^2 = sum(s t) + (a + b) sum(s) + D b b,   and
 *   x . y = the kernel's sum + b sum(x's s) + a sum(y's s) + D b b. */
INLINE void parts_with(real *parts, const asz_distance_plan *plan, asz_matrix points, int count,
                       bool of_x, bool extended) {
    const int dimensions = (int)plan->metric.dimensions, a = a_shift(points.dtype),
              b = b_shift(points.dtype);
    const int squared = sums_squares(&plan->metric), gain = squared ? -2 : 1,
              to_copy = rows_without_room(points, dimensions);
    const vint of_products = vi_set(-squared),
               of_sums = vi_set(squared * (a + b) + gain * (of_x ? b : a)),
               constant = vi_set((squared + gain * of_x) * dimensions * b * b);
    for (int first = 0; first < count; first += GROUP) {
        const int group = (int)min64(count - first, GROUP);
        uint32_t sums[GROUP], products[GROUP];
        find_moments(sums, products, submatrix(points, 0, first, 0), group, to_copy - first,
                     dimensions, extended);
        for (int i = 0; i < group; i += LANES)
            store_words(parts + first + i, vi_add(vi_add(vi_and(vi_load(products + i), of_products),
                                                         vi_mul(vi_load(sums + i), of_sums)),
                                                  constant));
    }
}

static void find_parts(real *parts, const asz_distance_plan *plan, asz_matrix points, int count,
                       bool of_x) {
    if (HAS_BYTE_DOT && plan->bytes.extended)
        parts_with(parts, plan, points, count, of_x, true);
    else
        parts_with(parts, plan, points, count, of_x, false);
}

INLINE byte_factors factors_of(const distance_scan *scan) {
    return (byte_factors){submatrix(scan->x, 0, scan->top, 0),
                          transposed(submatrix(scan->y, 0, scan->left, 0)),
                          (int)scan->plan->metric.dimensions, scan->plan->bytes, 0};
}

static void on_panel(block_loop *loop, block_step *step) {
    distance_scan *scan = (distance_scan *)loop;
    const byte_factors factors = factors_of(scan);
    pack_bytes(&factors, step);
    if (step->first && step->row == 0)
        find_parts(scan->column_norm, scan->plan,
                   submatrix(scan->y, 0, scan->left + step->column, 0), step->columns, false);
}

static void accumulate(block_loop *loop, block_step *step) {
    distance_scan *scan = (distance_scan *)loop;
    const byte_factors factors = factors_of(scan);
    multiply_bytes(&factors, step);
    const vint gain = vi_set(sums_squares(&scan->plan->metric) ? -2 : 1);
    const int columns = step->columns;
    if (!step->last)
        return;
    real parts[(MR + LANES - 1) / LANES * LANES];
    find_parts(parts, scan->plan, submatrix(scan->x, 0, scan->top + step->row, 0), step->rows,
               true);
    for (int r = 0; r < step->rows; r++) {
        const vint own = vi_bits(v_set(parts[r]));
        real *const sums = step->sums + r * step->pitch;
        for (int c = 0; c < columns; c += LANES)
            v_store(sums + c, v_from_int(vi_add(vi_mul(vi_load(sums + c), gain),
                                                vi_add(own, vi_load(scan->column_norm + c)))));
    }
}

void KERNEL(asz_scan_bytes)(void *loop) {
    distance_scan *scan = loop;
    if (IS_SCALAR) /* No route leads here, so the rest takes no flash. */
        return;
    const byte_factors factors = factors_of(scan);
    shape_byte_loop(&scan->loop, &factors);
    if (factors.kernel.streamed)
        scan->loop.nc = (int)min64(scan->loop.nc, max64(STREAMED_BYTES / factors.depth, NR));
    scan->loop.on_panel = on_panel;
    scan->loop.accumulate = accumulate;
}
