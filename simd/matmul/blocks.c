#include "matmul/blocks.h"

#include "vec/compensated.h"

/* How the workspace is shared out. */
typedef struct {
    int slice, columns, kept_rows, a_buffer;
    bool streaming; /* no micropanel's sums outlive its turn, so one panel serves all rows */
    bool compensated;
    int64_t segments;
} workspace_plan;

INLINE workspace_plan plan_workspace(const block_loop *loop) {
    workspace_plan workspace = {.slice = (int)min64(loop->depth, loop->kc),
                                .segments = segment_count(loop)};
    const bool one_slice = loop->depth <= loop->kc && workspace.segments == 1;
    workspace.streaming = one_slice || loop->sums_in_output;
    if (!one_slice) {
        const int kc = workspace.streaming || loop->unpacked ? loop->kc : loop->kc / 2;
        const int even = (int)ceil_div(loop->depth, ceil_div(loop->depth, kc));
        workspace.slice = (int)min64(whole_vectors(even), kc);
        workspace.compensated = !workspace.streaming && is_long(loop);
    }

    workspace.a_buffer = workspace.slice * (loop->unpacked ? (int)min64(loop->rows, MR) : MR);

    /* Small matrices come in large batches, and are spared the divisions below. */
    if (one_slice && loop->columns <= MIN_NC && !loop->unpacked) {
        workspace.kept_rows = MR;
        workspace.columns = MIN_NC;
        return workspace;
    }

    const int left = WORKSPACE - workspace.a_buffer, packed = loop->unpacked ? 0 : workspace.slice;
    const int copies = workspace.compensated ? 2 : 1;
    const int fitting =
        workspace.streaming ? MR : (int)min64((left / MIN_NC - packed) / copies, loop->mc);
    workspace.kept_rows = (int)min64(loop->rows, fitting < MR ? fitting : fitting / MR * MR);
    const int unit = IS_SCALAR ? MIN_NC : NR;
    const int columns = (int)min64(loop->columns, loop->nc);
    workspace.columns = (int)min64(left / (packed + workspace.kept_rows * copies) / unit,
                                   (columns + unit - 1) / unit) *
                        unit;
    return workspace;
}

#if !IS_SCALAR
int KERNEL(asz_panel_width)(const block_loop *loop) { return plan_workspace(loop).columns; }
#endif

/* One slice of one block. `totals` is set when the sums are to be carried, or gathered at the end.
 */
INLINE void run_slice(block_loop *loop, const workspace_plan *workspace, block_step *step,
                      asz_matrix a, int64_t rows, real *totals) {
    const int64_t top = step->row;
    real *const sums = step->sums;
    if (!loop->unpacked && !loop->own_panel)
        pack_panel(step->panel, &step->b, step->depth, step->columns);
    if (loop->on_panel)
        loop->on_panel(loop, step);
    for (int64_t r = 0; r < rows && !loop->stop; r += MR) {
        step->row = top + r;
        step->rows = (int)min64(rows - r, MR);
        step->row_in_block = workspace->streaming ? 0 : (int)r;
        step->sums = sums + step->row_in_block * step->pitch;
        const asz_matrix rows_of_a = submatrix(a, 0, r, 0);
        if (a.dtype == REAL_DTYPE && a.column == REAL_SIZE)
            step->a = (micropanel){(const real *)rows_of_a.data, a.row / REAL_SIZE, 1};
        else if (!loop->dense_micropanels && suits_steps_in_place(a))
            step->a = (micropanel){(const real *)rows_of_a.data, 1, a.column / REAL_SIZE};
        else if (!loop->own_micropanels)
            step->a = pack_micropanel(step->a_buffer, &rows_of_a, step->rows, step->depth,
                                      loop->dense_micropanels);
        if (loop->accumulate)
            loop->accumulate(loop, step);
        if (totals) {
            real *const own = totals + step->row_in_block * step->pitch;
            carry_row(own, step->sums, step->rows * workspace->columns);
            step->sums = own;
        }
        if (step->last)
            loop->epilogue(loop, step);
    }
    step->row = top;
    step->sums = sums;
}

static void run_block(block_loop *loop, const workspace_plan *workspace, block_step *step,
                      int64_t rows) {
    real *const totals = step->sums + workspace->kept_rows * step->pitch;
    if (workspace->compensated)
        memset(step->sums, 0, 2 * sizeof(real) * (size_t)(workspace->kept_rows * step->pitch));
    int uncarried = 0;
    ptrdiff_t offset[LOOP_OPERANDS] = {0};
    step->segment = offset;
    step->first = true;
    for (int64_t segment = 0; segment < workspace->segments; segment++) {
        if (segment > 0)
            asz_loop_offsets(loop->segments, segment, offset);
        for (int64_t k = 0; k < loop->depth; k += step->depth, step->first = false) {
            step->depth = (int)min64(loop->depth - k, workspace->slice);
            step->last = k + step->depth == loop->depth && segment + 1 == workspace->segments;
            step->slice_start = k;
            step->b = submatrix(loop->b, offset[1], k, step->column);
            const bool carries =
                workspace->compensated && (++uncarried == loop->plain_slices || step->last);
            uncarried = carries ? 0 : uncarried;
            run_slice(loop, workspace, step, submatrix(loop->a, offset[0], step->row, k), rows,
                      carries ? totals : NULL);
        }
    }
    step->segment = NULL;
}

void run_blocks(block_loop *loop) {
    VEC_ALIGNED real memory[WORKSPACE];
    const workspace_plan workspace = plan_workspace(loop);
    const int64_t block_rows = workspace.streaming ? loop->rows : workspace.kept_rows;
    block_step step = {.panel = memory,
                       .a_buffer = memory + (WORKSPACE - workspace.a_buffer),
                       .pitch = workspace.columns};
    step.sums = loop->unpacked ? memory : memory + workspace.slice * step.pitch;
    for (step.column = 0; step.column < loop->columns && !loop->stop; step.column += step.columns) {
        step.columns = (int)min64(loop->columns - step.column, workspace.columns);
        for (step.row = 0; step.row < loop->rows && !loop->stop; step.row += block_rows)
            run_block(loop, &workspace, &step, min64(loop->rows - step.row, block_rows));
    }
}
