/* asz_copy: moves blocks of equal dtype, and converts others through rows of reals. */
#include "copy/block.h"
#include "copy/doubles.h"
#include "copy/integers.h"
#include "copy/plan.h"
#include "copy/rows.h"
#include "core/convert.h"
#include "core/sequence.h"

enum { CHUNK = IS_SCALAR ? 32 : 1024 / REAL_SIZE };

#if !REAL_IS_F64
/* The largest f32 below 2^31 is 127 short of INT32_MAX. */
INLINE vint vi_saturate_32(vreal x) {
    if (m_all(v_lt(v_abs(x), v_set(0x1p31F))))
        return vi_round(x);
    const vreal rest = v_keep(v_le(v_set(0x1p31F), x), v_set(127));
    return vi_add(vi_saturate(x, -0x1p31F, 0x1.fffffep30F), vi_from_real(rest));
}
#endif

/* Dense rows that need no row of reals between. Returns how many elements it took. */
static int cast_if_dense(asz_dtype to, char *dst, ptrdiff_t dst_stride, asz_dtype from,
                         const char *src, ptrdiff_t src_stride, int count) {
    if (dst_stride != dtype_size(to) || src_stride != dtype_size(from))
        return 0;
#if !IS_SCALAR
    if (casts_as_integers(to, from))
        return KERNEL_F32(asz_cast_integers)(to, dst, from, src, count);
#endif
#if !IS_SCALAR && REAL_IS_F64
    return cast_doubles(to, dst, from, src, count);
#else
    (void)dst, (void)src, (void)count;
    return 0;
#endif
}

static void load_any(real *reals, const asz_copy_plan *plan, const char *src, int count) {
    const asz_dtype dtype = plan->src_dtype;
    const ptrdiff_t stride = plan->columns.stride[COPY_SRC];
    if (dtype_is(dtype, ASZ_BOOL)) {
        for (int i = cast_if_dense(REAL_DTYPE, (char *)reals, REAL_SIZE, dtype, src, stride, count);
             i < count; i++)
            reals[i] = (real)(src[i * stride] != 0);
    } else if (dtype_is(dtype, ASZ_I32)) {
        for (int i = cast_if_dense(REAL_DTYPE, (char *)reals, REAL_SIZE, dtype, src, stride, count);
             i < count; i++)
            reals[i] = (real) * (const int32_t *)(src + i * stride);
    } else if (dtype_is(dtype, ASZ_I64)) {
        int i = 0;
#if !IS_SCALAR && !REAL_IS_F64
        if (stride == 8 && plan->dst_dtype == ASZ_F16) /* which ends long before i32 saturates */
            i = KERNEL(asz_cast_integers)(ASZ_F32, (char *)reals, ASZ_I64, src, count);
#endif
        for (; i < count; i++)
            reals[i] = (real)double_of_integer(*(const int64_t *)(src + i * stride),
                                               plan->dst_dtype != ASZ_F64);
    } else {
        load_row(reals, dtype, src, stride, count);
    }
}

static void store_any(const asz_copy_plan *plan, char *dst, const real *reals, int count) {
    const asz_dtype dtype = plan->dst_dtype;
    const ptrdiff_t stride = plan->columns.stride[COPY_DST];
    if (dtype_is(dtype, ASZ_BOOL)) {
        for (int i = cast_if_dense(dtype, dst, stride, REAL_DTYPE, (const char *)reals, REAL_SIZE,
                                   count);
             i < count; i++)
            dst[i * stride] = (char)(reals[i] != 0);
    } else if (dtype_is(dtype, ASZ_I32)) {
        int i = 0;
#if !REAL_IS_F64
        for (; !IS_SCALAR && stride == 4 && i + LANES <= count; i += LANES)
            vi_store_32((uint8_t *)dst + i * stride, vi_saturate_32(v_load(reals + i)));
#endif
        for (; i < count; i++)
            *(int32_t *)(dst + i * stride) =
                (int32_t)saturated_integer((double)reals[i], INT32_MIN, INT32_MAX);
    } else if (dtype_is(dtype, ASZ_I64)) {
        int i = 0;
#if !IS_SCALAR && REAL_IS_F64
        if (stride == 8)
            i = cast_to_longs((int64_t *)dst, reals, count);
#endif
        for (; i < count; i++)
            *(int64_t *)(dst + i * stride) =
                saturated_integer((double)reals[i], INT64_MIN, INT64_MAX);
    } else {
        store_row(dtype, dst, stride, reals, count);
    }
}

static void convert_row(const asz_copy_plan *plan, char *dst, const char *src, int count) {
    const ptrdiff_t *stride = plan->columns.stride;
    const int done = cast_if_dense(plan->dst_dtype, dst, stride[COPY_DST], plan->src_dtype, src,
                                   stride[COPY_SRC], count);
    if (done == count)
        return;
    dst += done * stride[COPY_DST], src += done * stride[COPY_SRC], count -= done;
    if (plan->dst_dtype == REAL_DTYPE && stride[COPY_DST] == REAL_SIZE) {
        load_any((real *)dst, plan, src, count);
    } else if (plan->src_dtype == REAL_DTYPE && stride[COPY_SRC] == REAL_SIZE) {
        store_any(plan, dst, (const real *)src, count);
    } else {
        for (int first = 0; first < count; first += CHUNK) {
            const int n = (int)min64(count - first, CHUNK);
            VEC_ALIGNED real reals[CHUNK];
            load_any(reals, plan, src + first * stride[COPY_SRC], n);
            store_any(plan, dst + first * stride[COPY_DST], reals, n);
        }
    }
}

/* ---- Changes of layout, for dtypes that pass through vectors of reals. ---- */

/* A dtype that carries the elements' bits unchanged, or that they convert as; 0 if there is none.
 */
static asz_dtype carrier_of(const asz_copy_plan *plan, asz_dtype dtype) {
    const int size = dtype_size(dtype);
    if (plan->src_dtype == plan->dst_dtype && dtype_alignment(dtype) == size)
        dtype = size == 1 ? ASZ_U8 : size == 2 ? ASZ_U16 : size == 4 ? ASZ_F32 : ASZ_F64;
    const unsigned carried = DTYPE_BIT(REAL_DTYPE) | (REAL_IS_F64 ? 0 : DTYPES_NARROW & ASZ_DTYPES);
    return IS_SCALAR || !dtype_in(dtype, carried) ? 0 : dtype;
}

INLINE int transpose_as(const asz_copy_plan *plan, asz_dtype to, char *dst, asz_dtype from,
                        const char *src, int rows, int count) {
    const ptrdiff_t dst_row = plan->rows.stride[COPY_DST],
                    src_column = plan->columns.stride[COPY_SRC];
    const lane_offsets at = offsets_every(src_column);
    for (ptrdiff_t next = 0; next < count; next += LANES) {
        const ptrdiff_t i = (ptrdiff_t)min64(next, count - LANES); /* The last steps back. */
        vreal four[4];
        gather_run(from, src + i * src_column, at, 4, four);
        UNROLL
        for (int r = 0; r < 4; r++)
            if (r < rows)
                v_store_as(to, dst + r * dst_row + i * dtype_size(to), four[r]);
    }
    return count;
}

/* Moves up to four rows whose elements are neighbours in src. Returns how many columns it took. */
static int transpose_rows(const asz_copy_plan *plan, char *dst, const char *src, int rows,
                          int count) {
    const asz_dtype from = carrier_of(plan, plan->src_dtype),
                    to = narrows_doubles(plan) ? ASZ_F32 : carrier_of(plan, plan->dst_dtype);
    count -= rows < 4;
    if (!to || !from || plan->columns.stride[COPY_DST] != dtype_size(to) ||
        plan->rows.stride[COPY_SRC] != dtype_size(from) || count < LANES)
        return 0;
    /* Four are read all the same, so two or three must be followed by the next column's. */
    if (rows < 4 &&
        (rows < 2 || plan->columns.stride[COPY_SRC] != (ptrdiff_t)rows * dtype_size(from) ||
         plan->rows.size != rows))
        return 0;
    if (to == REAL_DTYPE && from == REAL_DTYPE)
        return transpose_as(plan, REAL_DTYPE, dst, REAL_DTYPE, src, rows, count);
    if (REAL_IS_F64)
        return transpose_as(plan, ASZ_F32, dst, REAL_DTYPE, src, rows, count);
    if (to == ASZ_U8 && from == ASZ_U8)
        return transpose_as(plan, ASZ_U8, dst, ASZ_U8, src, rows, count);
    if (to == ASZ_U16 && from == ASZ_U16)
        return transpose_as(plan, ASZ_U16, dst, ASZ_U16, src, rows, count);
    if (from == ASZ_F32)
        return transpose_as(plan, to, dst, ASZ_F32, src, rows, count);
    return transpose_as(plan, to, dst, from, src, rows, count);
}

/* Moves a block of two to four rows that are neighbours in dst. False if it is not one. */
static NOINLINE bool interleave_rows(const asz_copy_plan *plan, char *dst, const char *src,
                                     int rows, int columns) {
    const asz_dtype to = carrier_of(plan, plan->dst_dtype),
                    from = carrier_of(plan, plan->src_dtype);
    const ptrdiff_t *down = plan->rows.stride, *across = plan->columns.stride;
    const bool only_moves_halves = to == ASZ_U16 && from == ASZ_U16; /* quicker one by one */
    if (!to || !from || only_moves_halves || rows < 2 || rows > 4 ||
        down[COPY_DST] != dtype_size(to) || across[COPY_DST] != rows * down[COPY_DST])
        return false;
    for (int first = 0; first < columns; first += CHUNK) {
        const int n = (int)min64(columns - first, CHUNK);
        VEC_ALIGNED real staged[4][CHUNK];
        const bool in_place = from == REAL_DTYPE && across[COPY_SRC] == REAL_SIZE && n % LANES == 0;
        for (int r = 0; !in_place && r < rows; r++)
            load_row(staged[r], from, src + r * down[COPY_SRC] + first * across[COPY_SRC],
                     across[COPY_SRC], n);
        store_channels(to, dst + first * across[COPY_DST], across[COPY_DST], down[COPY_DST],
                       in_place ? (const real *)src + first : staged[0],
                       in_place ? down[COPY_SRC] / REAL_SIZE : CHUNK, rows, n);
    }
    return true;
}

void copy_block(const asz_copy_plan *plan, char *dst, const char *src, int rows, int columns) {
    const ptrdiff_t *down = plan->rows.stride, *across = plan->columns.stride;
    if (!IS_SCALAR && interleave_rows(plan, dst, src, rows, columns))
        return;
    int done = 0;
    for (int r = 0; r < rows; r++) {
        char *to = dst + r * down[COPY_DST];
        const char *from = src + r * down[COPY_SRC];
        if (!IS_SCALAR && r % 4 == 0)
            done = transpose_rows(plan, to, from, (int)min64(rows - r, 4), columns);
        if (done == columns)
            continue;
        to += done * across[COPY_DST];
        from += done * across[COPY_SRC];
        if (plan->dst_dtype != plan->src_dtype)
            convert_row(plan, to, from, columns - done);
        else
            asz_move_elements(to, across[COPY_DST], from, across[COPY_SRC],
                              dtype_size(plan->dst_dtype), columns - done);
    }
}

void KERNEL(asz_copy_blocks)(const void *job, int64_t begin, int64_t end) {
    const asz_copy_plan *plan = job;
    copy_block_fn *const copy = goes_in_stages(plan) ? copy_in_stages : copy_block;
    for (int64_t block = begin; block < end; block++) {
        const int64_t band = block / plan->blocks_across;
        const int64_t row = band % plan->blocks_down * plan->block_rows;
        const int64_t column = block % plan->blocks_across * plan->block_columns;
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&plan->planes, band / plan->blocks_down, offset);
        for (int side = COPY_DST; side <= COPY_SRC; side++)
            offset[side] +=
                (ptrdiff_t)(row * plan->rows.stride[side] + column * plan->columns.stride[side]);
        copy(plan, plan->dst + offset[COPY_DST], plan->src + offset[COPY_SRC],
             (int)min64(plan->rows.size - row, plan->block_rows),
             (int)min64(plan->columns.size - column, plan->block_columns));
    }
}
