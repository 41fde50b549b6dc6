#include "oracle/search.h"

#include <math.h>
#include <string.h>

#include "kit/tensors.h"

typedef struct {
    const unsigned char *bytes;
    int64_t real_bytes, dimensions, points, finite, index_bytes;
} stored_tree;

static int64_t whole_at(const unsigned char *bytes, int64_t size) {
    uint64_t whole = bytes[size - 1] & 0x80 ? UINT64_MAX : 0;
    for (int64_t i = size - 1; i >= 0; i--)
        whole = whole << 8 | bytes[i];
    return (int64_t)whole;
}

static stored_tree read_header(const unsigned char *bytes) {
    const int64_t points = whole_at(bytes + 24, 8);
    return (stored_tree){bytes,  whole_at(bytes + 12, 4), whole_at(bytes + 16, 4),
                         points, whole_at(bytes + 32, 8), points > INT32_MAX ? 8 : 4};
}

static int64_t rows_of(const stored_tree *t, int level) { return (level ? 2 : 1) * t->dimensions; }

static int64_t block_bytes(const stored_tree *t, int level) {
    return 16 * (rows_of(t, level) * t->real_bytes + t->index_bytes);
}

static int64_t blocks_of(int64_t points, int level) {
    int64_t blocks = (points + 15) / 16;
    for (; level > 0; level--)
        blocks = blocks <= 1 ? 0 : (blocks + 15) / 16;
    return blocks;
}

static int64_t start_of(const stored_tree *t, int64_t points, int level) {
    int64_t start = 64;
    for (int below = 0; below < level; below++)
        start += blocks_of(points, below) * block_bytes(t, below);
    return start;
}

int64_t oracle_tree_bytes(int64_t points, int64_t dimensions, int real_bytes) {
    return start_of(
        &(stored_tree){NULL, real_bytes, dimensions, points, points, points > INT32_MAX ? 8 : 4},
        points, 16);
}

/* Row `row` of entry `entry` of a level; past the reals, its index. */
static long double value_at(const stored_tree *t, int level, int64_t entry, int64_t row) {
    const unsigned char *at = t->bytes + start_of(t, t->finite, level) +
                              entry / 16 * block_bytes(t, level) + 16 * row * t->real_bytes;
    if (row == rows_of(t, level))
        return (long double)whole_at(at + entry % 16 * t->index_bytes, t->index_bytes);
    return oracle_read(t->real_bytes == 8 ? ASZ_F64 : ASZ_F32, at + entry % 16 * t->real_bytes);
}

/* The least of sign * value over the points [first, first + count); infinity for none. */
static long double least_of(const stored_tree *t, int64_t first, int64_t count, int64_t row,
                            int sign) {
    long double least = INFINITY;
    for (int64_t i = first; i < first + count && i < t->finite; i++)
        least = fminl(least, sign * value_at(t, 0, i, row));
    return least;
}

static const char *fault_of_leaves(const stored_tree *t, const asz_tensor *points) {
    bool *seen = kit_allocate(t->points, sizeof *seen);
    ORACLE_EACH(points, e) {
        seen[e.index[0]] |= !isfinite(oracle_read(points->dtype, e.address));
    }
    for (int64_t i = 0; i < 16 * blocks_of(t->finite, 0); i++) {
        const int64_t index = (int64_t)value_at(t, 0, i, t->dimensions);
        if (i < t->finite ? index < 0 || index >= t->points || seen[index] : index != -1)
            return "a wrong index";
        for (int64_t d = 0; d < t->dimensions; d++)
            if (index < 0 ? !isnan(value_at(t, 0, i, d))
                          : value_at(t, 0, i, d) != ORACLE_AT(points, index, d))
                return "a wrong coordinate";
        if (index >= 0)
            seen[index] = true;
    }
    return t->points > 0 && memchr(seen, false, (size_t)t->points) ? "a missing point" : NULL;
}

static const char *fault_of_nodes(const stored_tree *t) {
    int64_t span = 16;
    for (int level = 1; blocks_of(t->finite, level) > 0; level++, span *= 16) {
        for (int64_t i = 0; i < 16 * blocks_of(t->finite, level); i++) {
            for (int64_t d = 0; d < t->dimensions; d++)
                if (value_at(t, level, i, d) != least_of(t, i * span, span, d, 1) ||
                    value_at(t, level, i, t->dimensions + d) != -least_of(t, i * span, span, d, -1))
                    return "a wrong box";
            if (value_at(t, level, i, 2 * t->dimensions) !=
                (i * span < t->finite ? least_of(t, i * span, span, t->dimensions, 1) : -1))
                return "a wrong least index";
        }
    }
    return NULL;
}

const char *oracle_tree_fault(const asz_tensor *tree, const asz_tensor *points) {
    const stored_tree t = read_header(tree->data);
    if (memcmp(t.bytes, "ASZ-TREE\1\0\0\0", 12) != 0 ||
        t.real_bytes != oracle_size(points->dtype) || t.points != points->shape[0] ||
        t.dimensions != points->shape[1])
        return "a wrong header";
    for (int64_t i = 20; i < tree->shape[0]; i++)
        if ((i < 24 || (i >= 40 && i < 64) || i >= start_of(&t, t.finite, 16)) && t.bytes[i] != 0)
            return "an unused byte that is not 0";
    const char *fault = fault_of_leaves(&t, points);
    return fault ? fault : fault_of_nodes(&t);
}

double oracle_clean_splits(const asz_tensor *tree) {
    const stored_tree t = read_header(tree->data);
    int64_t splits = 0, clean = 0;
    for (int64_t half = 16; half < t.finite; half *= 2) {
        for (int64_t first = 0; first + half < t.finite; first += 2 * half, splits++) {
            bool apart = false;
            for (int64_t d = 0; d < t.dimensions; d++)
                apart = apart ||
                        -least_of(&t, first, half, d, -1) <= least_of(&t, first + half, half, d, 1);
            clean += apart;
        }
    }
    return (double)clean / (double)splits;
}
