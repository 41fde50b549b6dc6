/* Farthest points on the CPU, by the stretches of search/farthest.h. */
#include "distance/pairs.h"
#include "matmul/pack.h"
#include "search/marks.h"

/* Up to here, vectors run along the points of a tile; beyond, along a pair's coordinates. */
enum { PACKED_DIMENSIONS = 16 };

INLINE real *square_of(const asz_cloud *cloud, int64_t index) {
    return (real *)(cloud->squares.data + index * cloud->squares.row);
}

INLINE point chosen_point(const asz_cloud *cloud, int64_t number) {
    return point_of(&cloud->points, load_index(cloud->indices.dtype,
                                               cloud->indices.data + number * cloud->indices.row));
}

/* A mark is below any square, and so stays. A point that is not finite gives NaN, which v_min does
 * not promise to pass over. */
INLINE void lower_tile(real *squares, const real *tile, const asz_cloud *cloud, int64_t from,
                       int dimensions) {
    vreal least[NR_VECTORS];
    UNROLL
    for (int v = 0; v < NR_VECTORS; v++)
        least[v] = v_set((real)INFINITY);
    for (const int64_t end = cloud->end_finite; from < end; from++) {
        const point centre = chosen_point(cloud, from);
        vreal sum[NR_VECTORS];
        UNROLL
        for (int v = 0; v < NR_VECTORS; v++)
            sum[v] = v_zero();
        UNROLL_FEW
        for (ptrdiff_t d = 0; d < dimensions; d++) {
            const vreal own = v_set(*(const real *)(centre.data + d * centre.stride));
            UNROLL
            for (ptrdiff_t v = 0; v < NR_VECTORS; v++) {
                const vreal difference = v_sub(v_load(tile + d * NR + v * LANES), own);
                sum[v] = v_fma(difference, difference, sum[v]);
            }
        }
        UNROLL
        for (int v = 0; v < NR_VECTORS; v++)
            least[v] = v_min(sum[v], least[v]);
    }
    UNROLL
    for (int v = 0; v < NR_VECTORS; v++) {
        const vreal old = v_load(squares + (ptrdiff_t)v * LANES);
        v_store(squares + (ptrdiff_t)v * LANES, v_select(v_lt(least[v], old), least[v], old));
    }
}

/* Lowers the squares of up to NR points by the chosen ones from `from` on. */
static void lower_squares(real *squares, const asz_cloud *cloud, int64_t first, int count,
                          int64_t from) {
    const int64_t dimensions = cloud->plan->dimensions;
    if (dimensions > PACKED_DIMENSIONS) {
        for (; from < cloud->end_finite; from++) {
            for (int i = 0; i < count; i++) {
                const real square = pair_squares(&(point_pair){
                    point_of(&cloud->points, first + i), chosen_point(cloud, from), dimensions});
                squares[i] = square < squares[i] ? square : squares[i];
            }
        }
        return;
    }
    VEC_ALIGNED real tile[PACKED_DIMENSIONS * NR];
    const asz_matrix columns = transposed(submatrix(cloud->points, 0, first, 0));
    /* Four coordinates pack quicker than three, so a dense point brings along the next one's first.
     */
    const bool reads_on = !IS_SCALAR && dimensions == 3 && columns.row == REAL_SIZE &&
                          columns.column == 3 * REAL_SIZE && first + count < cloud->plan->count;
    if (dimensions > 0)
        pack_panel(tile, &columns, (int)dimensions + reads_on, count);
    if (!IS_SCALAR && dimensions == 3)
        lower_tile(squares, tile, cloud, from, 3);
    else
        lower_tile(squares, tile, cloud, from, (int)dimensions);
}

static void update(const asz_cloud *cloud, int number) {
    const asz_farthest_plan *plan = cloud->plan;
    asz_stretch *stretch = &cloud->stretch[number];
    const int64_t tiles = ceil_div(plan->count, NR),
                  end = min64(part_start(tiles, number + 1, cloud->stretches) * NR, plan->count),
                  from = max64(stretch->applied, cloud->first_finite);
    real largest = -(real)INFINITY;
    for (int64_t first = part_start(tiles, number, cloud->stretches) * NR; first < end;
         first += NR) {
        const int count = (int)min64(end - first, NR);
        char *const place = (char *)square_of(cloud, first);
        VEC_ALIGNED real staged[NR];
        const bool in_place = count == NR && cloud->squares.row == REAL_SIZE;
        real *const squares = in_place ? (real *)place : staged;
        for (int i = count; i < NR; i++)
            squares[i] = CHOSEN;
        for (int i = 0; stretch->applied < 0 && i < count; i++)
            squares[i] = first_square(point_of(&cloud->points, first + i), plan->dimensions);
        if (stretch->applied >= 0 && !in_place)
            load_row(squares, REAL_DTYPE, place, cloud->squares.row, count);
        if (from < cloud->end_finite)
            lower_squares(squares, cloud, first, count, from);

        vreal most = v_load(squares);
        UNROLL
        for (int i = LANES; i < NR; i += LANES)
            most = v_max(most, v_load(squares + i));
        for (int i = m_any(v_lt(v_set(largest), most)) ? 0 : count; i < count; i += LANES) {
            for (unsigned lanes = m_bits(v_lt(v_set(largest), v_load(squares + i))); lanes;
                 lanes &= lanes - 1) {
                const int at = i + lowest_bit(lanes);
                stretch->index = squares[at] > largest ? first + at : stretch->index;
                largest = squares[at] > largest ? squares[at] : largest;
            }
        }
        for (int i = 0; cloud->is_done && i < count; i++)
            squares[i] = last_square(squares[i]);
        if (!in_place)
            store_row(REAL_DTYPE, place, cloud->squares.row, squares, count);
    }
    NUMBER(stretch->largest) = largest;
    stretch->applied = cloud->chosen;
}

void KERNEL(asz_update_stretches)(const void *cloud, int64_t begin, int64_t end) {
    for (int64_t number = begin; number < end; number++)
        update(cloud, (int)number);
}

static int64_t find_farthest(const asz_cloud *cloud) {
    for (;;) {
        int best = 0;
        for (int i = 1; i < cloud->stretches; i++)
            best =
                NUMBER(cloud->stretch[i].largest) > NUMBER(cloud->stretch[best].largest) ? i : best;
        if (cloud->stretch[best].applied == cloud->chosen)
            return cloud->stretch[best].index;
        update(cloud, best);
    }
}

void KERNEL(asz_choose_farthest)(asz_cloud *cloud, int64_t until) {
    for (; cloud->chosen < until; cloud->chosen++) {
        const int64_t index = cloud->chosen == 0 ? cloud->plan->first : find_farthest(cloud);
        real *const square = square_of(cloud, index);
        store_index(cloud->indices.dtype, cloud->indices.data + cloud->chosen * cloud->indices.row,
                    index);
        if (*square != (real)NOT_FINITE)
            cloud->end_finite = cloud->chosen + 1;
        else if (cloud->chosen == 0)
            cloud->first_finite = 1;
        *square = chosen_square(*square);
    }
}
