/* Cutting work into pieces whose scratch memory is bounded. */
#ifndef ASZ_CUDA_BOXES_CUH
#define ASZ_CUDA_BOXES_CUH

#include "core.cuh"

/* Covers a loop that has dimensions with boxes of at most `most` steps, and at least one.
 * visit(box, offsets) gets a loop with the same strides, and where each operand starts in it. */
template <class Visit> void each_box(const asz_loop &loop, int64_t most, Visit visit) {
    int cut = loop.ndim - 1;
    while (cut > 0 && loop.dim[cut].size <= most)
        most /= loop.dim[cut--].size;
    const asz_loop_dim &whole = loop.dim[cut];
    const int64_t pieces = ceil_div(whole.size, max64(most, 1));
    asz_loop outer = loop, box = loop;
    outer.ndim = cut;
    for (int d = 0; d < cut; d++)
        box.dim[d].size = 1;
    for (int64_t step = 0; step < loop_count(&outer); step++) {
        for (int64_t piece = 0; piece < pieces; piece++) {
            const int64_t first = part_start(whole.size, piece, pieces);
            ptrdiff_t offset[LOOP_OPERANDS];
            asz_loop_offsets(&outer, step, offset);
            for (int i = 0; i < LOOP_OPERANDS; i++)
                offset[i] += first * whole.stride[i];
            box.dim[cut].size = part_start(whole.size, piece + 1, pieces) - first;
            visit(box, offset);
        }
    }
}

/* Lets an operand's entries, of so many bytes each, follow each other in the loop's order. */
inline void make_dense(asz_loop &loop, int operand, ptrdiff_t entry_bytes) {
    for (int d = loop.ndim - 1; d >= 0; d--) {
        loop.dim[d].stride[operand] = entry_bytes;
        entry_bytes *= loop.dim[d].size;
    }
}

#endif
