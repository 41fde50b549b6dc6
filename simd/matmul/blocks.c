#include "matmul/blocks.h"

#include "vec/compensated.h"

/* How the area is shared out. */
typedef struct {
    int slice, columns, kept_rows, spare;
    bool streaming; /* no strip's sums outlive its turn, so one panel serves all rows */
    bool compensated;
    int64_t segments;
} area_plan;

static area_plan plan_area(const block_loop *loop) {
    area_plan area = {.slice = (int)min64(loop->depth, loop->deepest),
                      .segments = segment_count(loop)};
    const bool one_slice = loop->depth <= loop->deepest && area.segments == 1;
    area.streaming = one_slice || loop->sums_are_outside;
    if (!one_slice) {
        const int deepest = area.streaming || loop->unpacked ? loop->deepest : loop->deepest / 2;
        const int even = (int)ceil_div(loop->depth, ceil_div(loop->depth, deepest));
        area.slice = (int)min64(whole_vectors(even), deepest);
        area.compensated = !area.streaming && is_long(loop);
    }

    area.spare = area.slice * (loop->unpacked ? (int)min64(loop->rows, TILE_ROWS) : TILE_ROWS);

    /* Small matrices come in large batches, and are spared the divisions below. */
    if (one_slice && loop->columns <= NARROWEST_PANEL && !loop->unpacked) {
        area.kept_rows = TILE_ROWS;
        area.columns = NARROWEST_PANEL;
        return area;
    }

    const int left = AREA - area.spare, packed = loop->unpacked ? 0 : area.slice;
    const int copies = area.compensated ? 2 : 1;
    const int fitting = area.streaming
                            ? TILE_ROWS
                            : (int)min64((left / NARROWEST_PANEL - packed) / copies, loop->tallest);
    area.kept_rows =
        (int)min64(loop->rows, fitting < TILE_ROWS ? fitting : fitting / TILE_ROWS * TILE_ROWS);
    const int unit = IS_SCALAR ? 4 : TILE_COLUMNS;
    const int columns = (int)min64(loop->columns, loop->widest);
    area.columns =
        (int)min64(left / (packed + area.kept_rows * copies) / unit, (columns + unit - 1) / unit) *
        unit;
    return area;
}

/* Moves the sums into the totals, and leaves in their place what that addition rounded away. */
static void carry(real *totals, real *sums, int count) {
    for (int i = 0; i < count; i += LANES) {
        vreal total = v_load(totals + i);
        v_store(sums + i, v_carry(&total, v_load(sums + i)));
        v_store(totals + i, total);
    }
}

/* One slice of one block. `totals` is set when the sums are to be carried, or gathered at the end.
 */
INLINE void run_slice(block_loop *loop, const area_plan *area, block_step *step, asz_matrix a,
                      int64_t rows, real *totals) {
    const int64_t top = step->row;
    real *const sums = step->sums;
    if (!loop->unpacked && !loop->own_panel)
        pack_panel(step->panel, &step->b, step->depth, step->columns);
    if (loop->on_panel)
        loop->on_panel(loop, step);
    for (int64_t r = 0; r < rows && !loop->stop; r += TILE_ROWS) {
        step->row = top + r;
        step->rows = (int)min64(rows - r, TILE_ROWS);
        step->row_in_block = area->streaming ? 0 : (int)r;
        step->sums = sums + step->row_in_block * step->pitch;
        const asz_matrix rows_of_a = submatrix(a, 0, r, 0);
        if (a.dtype == REAL_DTYPE && a.column == REAL_SIZE)
            step->a = (strip){(const real *)rows_of_a.data, a.row / REAL_SIZE, 1};
        else if (!loop->own_strips)
            step->a =
                pack_strip(step->spare, &rows_of_a, step->rows, step->depth, loop->dense_strips);
        if (loop->sweep)
            loop->sweep(loop, step);
        if (totals) {
            real *const own = totals + step->row_in_block * step->pitch;
            carry(own, step->sums, step->rows * area->columns);
            step->sums = own;
        }
        if (step->last)
            loop->finish(loop, step);
    }
    step->row = top;
    step->sums = sums;
}

static void run_block(block_loop *loop, const area_plan *area, block_step *step, int64_t rows) {
    real *const totals = step->sums + area->kept_rows * step->pitch;
    if (area->compensated)
        memset(step->sums, 0, 2 * sizeof(real) * (size_t)(area->kept_rows * step->pitch));
    int uncarried = 0;
    ptrdiff_t offset[LOOP_OPERANDS] = {0};
    step->segment = offset;
    step->first = true;
    for (int64_t segment = 0; segment < area->segments; segment++) {
        if (segment > 0)
            asz_loop_offsets(loop->segments, segment, offset);
        for (int64_t k = 0; k < loop->depth; k += step->depth, step->first = false) {
            step->depth = (int)min64(loop->depth - k, area->slice);
            step->last = k + step->depth == loop->depth && segment + 1 == area->segments;
            step->slice_start = k;
            step->b = submatrix(loop->b, offset[1], k, step->column);
            const bool carries = area->compensated && (++uncarried == loop->run || step->last);
            uncarried = carries ? 0 : uncarried;
            run_slice(loop, area, step, submatrix(loop->a, offset[0], step->row, k), rows,
                      carries ? totals : NULL);
        }
    }
    step->segment = NULL;
}

void run_blocks(block_loop *loop) {
    VEC_ALIGNED real memory[AREA];
    const area_plan area = plan_area(loop);
    const int64_t block_rows = area.streaming ? loop->rows : area.kept_rows;
    block_step step = {
        .panel = memory, .spare = memory + (AREA - area.spare), .pitch = area.columns};
    step.sums = loop->unpacked ? memory : memory + area.slice * step.pitch;
    for (step.column = 0; step.column < loop->columns && !loop->stop; step.column += step.columns) {
        step.columns = (int)min64(loop->columns - step.column, area.columns);
        for (step.row = 0; step.row < loop->rows && !loop->stop; step.row += block_rows)
            run_block(loop, &area, &step, min64(loop->rows - step.row, block_rows));
    }
}
