#include "search/tree.h"

#include <assert.h>
#include <string.h>

#include <anysize/search.h>

static_assert(sizeof(asz_tree_header) == 64, "the header is the same for every word size");

asz_tree_header asz_tree_header_for(asz_dtype dtype, int64_t points, int64_t dimensions) {
    asz_tree_header header = {.version = TREE_VERSION,
                              .real_bytes = dtype == ASZ_F32   ? 4
                                            : dtype == ASZ_F64 ? 8
                                                               : 0,
                              .dimensions = (uint32_t)min64(dimensions, UINT32_MAX),
                              .points = points,
                              .finite_points = points};
    memcpy(header.mark, TREE_MARK, sizeof header.mark);
    return header;
}

static asz_dtype index_dtype_of(const asz_tree_header *header) {
    return header->points > INT32_MAX ? ASZ_I64 : ASZ_I32;
}

static ptrdiff_t bytes_of_block(const asz_tree_header *header, int level) {
    const int reals = (level ? 2 : 1) * (int)header->dimensions;
    return (ptrdiff_t)FAN * (reals * (int)header->real_bytes + dtype_size(index_dtype_of(header)));
}

int64_t asz_bytes_of_tree(const asz_tree_header *header) {
    if ((header->real_bytes != 4 && header->real_bytes != 8) || header->dimensions < 1 ||
        header->dimensions > MOST_TREE_DIMENSIONS || header->finite_points < 0 ||
        header->finite_points > header->points || header->points > INT64_C(1) << POINT_BITS)
        return -1;
    int64_t bytes = sizeof *header, blocks = header->points;
    for (int level = 0; level == 0 || blocks > 1; level++) {
        blocks = ceil_div(blocks, FAN);
        bytes += blocks * bytes_of_block(header, level);
    }
    return bytes;
}

void asz_open_tree(asz_tree *tree, char *memory) {
    asz_tree_header header;
    memcpy(&header, memory, sizeof header);
    *tree = (asz_tree){.leaves = memory + sizeof header,
                       .dtype = header.real_bytes == 8 ? ASZ_F64 : ASZ_F32,
                       .index_dtype = index_dtype_of(&header),
                       .dimensions = (int)header.dimensions,
                       .points = header.points,
                       .leaf_bytes = bytes_of_block(&header, 0),
                       .node_bytes = bytes_of_block(&header, 1)};
    ptrdiff_t blocks = (ptrdiff_t)header.finite_points, offset = 0;
    for (; blocks > (tree->levels > 0); tree->levels++) {
        tree->blocks[tree->levels] = blocks = (blocks + FAN - 1) / FAN;
        tree->offset[tree->levels] = offset;
        offset += blocks * bytes_of_block(&header, tree->levels);
    }
}

asz_status asz_check_tree_memory(const asz_call *call, const asz_operand *tree) {
    const asz_tensor *t = tree->view;
    if (gpu_of(call))
        return REFUSE(call, ASZ_ERR_UNSUPPORTED,
                      "a tree works on the CPU alone; on a GPU, use asz_search");
    TRY(asz_check_rank(call, tree, 1, 1));
    if (t->shape[0] > 1 && t->stride[0] != 1)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "tree has stride %jd but must be dense",
                      t->stride[0]);
    if ((uintptr_t)t->data % TREE_ALIGNMENT != 0)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "tree is misaligned: it must be aligned to %d bytes",
                      TREE_ALIGNMENT);
    return ASZ_OK;
}

int64_t asz_tree_bytes(const asz_tensor *points) {
    if (!points || points->ndim != 2 || !shape_is_valid(2, points->shape))
        return -1;
    const asz_tree_header header =
        asz_tree_header_for(points->dtype, points->shape[0], points->shape[1]);
    return asz_bytes_of_tree(&header);
}
