/* asz_copy: moves blocks of equal dtype, and converts others through rows of reals. */
#include "copy/plan.h"
#include "copy/rows.h"
#include "core/convert.h"
#include "core/stream.h"

enum { CHUNK = IS_SCALAR ? 32 : 256 };

/* A wide integer as a real. If it is to be rounded again, it is first rounded to odd. */
static real real_of_integer(int64_t x, bool rounded_again) {
    const int64_t cut = 0x7ff;
    if (rounded_again && magnitude(x) > UINT64_C(1) << DBL_MANT_DIG && (x & cut))
        x = (x & ~cut) | (cut + 1);
    return (real)x;
}

static void load_any(real *reals, const asz_copy_plan *plan, const char *src, int count) {
    const asz_dtype dtype = plan->src_dtype;
    const ptrdiff_t stride = plan->columns.stride[COPY_SRC];
    if (dtype_is(dtype, ASZ_BOOL)) {
        for (int i = 0; i < count; i++)
            reals[i] = (real)(src[i * stride] != 0);
    } else if (dtype_is(dtype, ASZ_I32)) {
        for (int i = 0; i < count; i++)
            reals[i] = (real) * (const int32_t *)(src + i * stride);
    } else if (dtype_is(dtype, ASZ_I64)) {
        for (int i = 0; i < count; i++)
            reals[i] =
                real_of_integer(*(const int64_t *)(src + i * stride), plan->dst_dtype != ASZ_F64);
    } else {
        load_row(reals, dtype, src, stride, count);
    }
}

static void store_any(const asz_copy_plan *plan, char *dst, const real *reals, int count) {
    const asz_dtype dtype = plan->dst_dtype;
    const ptrdiff_t stride = plan->columns.stride[COPY_DST];
    if (dtype_is(dtype, ASZ_BOOL)) {
        for (int i = 0; i < count; i++)
            dst[i * stride] = (char)(reals[i] != 0);
    } else if (dtype_is(dtype, ASZ_I32)) {
        for (int i = 0; i < count; i++)
            *(int32_t *)(dst + i * stride) =
                (int32_t)saturated_integer((double)reals[i], INT32_MIN, INT32_MAX);
    } else if (dtype_is(dtype, ASZ_I64)) {
        for (int i = 0; i < count; i++)
            *(int64_t *)(dst + i * stride) =
                saturated_integer((double)reals[i], INT64_MIN, INT64_MAX);
    } else {
        store_row(dtype, dst, stride, reals, count);
    }
}

static void convert_row(const asz_copy_plan *plan, char *dst, const char *src, int count) {
    const ptrdiff_t *stride = plan->columns.stride;
    for (int first = 0; first < count; first += CHUNK) {
        const int n = (int)min64(count - first, CHUNK);
        char *to = dst + first * stride[COPY_DST];
        const char *from = src + first * stride[COPY_SRC];
        real reals[CHUNK];
        if (plan->dst_dtype == REAL_DTYPE && stride[COPY_DST] == REAL_SIZE) {
            load_any((real *)to, plan, from, n);
        } else if (plan->src_dtype == REAL_DTYPE && stride[COPY_SRC] == REAL_SIZE) {
            store_any(plan, to, (const real *)from, n);
        } else {
            load_any(reals, plan, from, n);
            store_any(plan, to, reals, n);
        }
    }
}

/* Moves four rows whose elements are neighbours in src. Returns how many columns it took. */
static int transpose_rows(const asz_copy_plan *plan, char *dst, const char *src, int count) {
    const ptrdiff_t dst_row = plan->rows.stride[COPY_DST],
                    src_column = plan->columns.stride[COPY_SRC];
    if (count < LANES)
        return 0;
    const places at = places_every(src_column);
    int i = 0;
    for (; i + LANES <= count; i += LANES) {
        vreal rows[4];
        v_gather4(src + i * src_column, at, rows);
        UNROLL
        for (int r = 0; r < 4; r++)
            v_store((real *)(dst + r * dst_row) + i, rows[r]);
    }
    return i;
}

static void copy_block(const asz_copy_plan *plan, char *dst, const char *src, int rows,
                       int columns) {
    const ptrdiff_t *down = plan->rows.stride, *across = plan->columns.stride;
    const bool converts = plan->dst_dtype != plan->src_dtype;
    const bool transposes = !IS_SCALAR && !converts && dtype_size(plan->dst_dtype) == REAL_SIZE &&
                            dtype_alignment(plan->dst_dtype) == REAL_SIZE &&
                            across[COPY_DST] == REAL_SIZE && down[COPY_SRC] == REAL_SIZE;
    int done = 0;
    for (int r = 0; r < rows; r++) {
        char *to = dst + r * down[COPY_DST];
        const char *from = src + r * down[COPY_SRC];
        if (r % 4 == 0)
            done = transposes && r + 4 <= rows ? transpose_rows(plan, to, from, columns) : 0;
        if (converts)
            convert_row(plan, to, from, columns);
        else if (done < columns)
            asz_move_elements(to + done * across[COPY_DST], across[COPY_DST],
                              from + done * across[COPY_SRC], across[COPY_SRC],
                              dtype_size(plan->dst_dtype), columns - done);
    }
}

void KERNEL(asz_copy_blocks)(const void *job, int64_t begin, int64_t end) {
    const asz_copy_plan *plan = job;
    for (int64_t block = begin; block < end; block++) {
        const int64_t band = block / plan->blocks_across;
        const int64_t row = band % plan->blocks_down * plan->block_rows;
        const int64_t column = block % plan->blocks_across * plan->block_columns;
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&plan->planes, band / plan->blocks_down, offset);
        for (int side = COPY_DST; side <= COPY_SRC; side++)
            offset[side] +=
                (ptrdiff_t)(row * plan->rows.stride[side] + column * plan->columns.stride[side]);
        copy_block(plan, plan->dst + offset[COPY_DST], plan->src + offset[COPY_SRC],
                   (int)min64(plan->rows.size - row, plan->block_rows),
                   (int)min64(plan->columns.size - column, plan->block_columns));
    }
}
