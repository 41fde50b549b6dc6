/* The converters at the edges of a tile: rows of reals from and to strided rows of any float or
 * narrow dtype, f64 in its own copy alone. Strides are in bytes, and exactly `count` elements are
 * written. */
#ifndef ASZ_SIMD_COPY_ROWS_H
#define ASZ_SIMD_COPY_ROWS_H

#include "vec/dtypes.h"
#include "vec/short_runs.h"

void KERNEL_F32(asz_load_row)(float *reals, asz_dtype dtype, const char *src, ptrdiff_t stride,
                              int count);
void KERNEL_F64(asz_load_row)(double *reals, asz_dtype dtype, const char *src, ptrdiff_t stride,
                              int count);
void KERNEL_F32(asz_store_row)(asz_dtype dtype, char *dst, ptrdiff_t stride, const float *reals,
                               int count);
void KERNEL_F64(asz_store_row)(asz_dtype dtype, char *dst, ptrdiff_t stride, const double *reals,
                               int count);

/* Stores 1 to 4 rows, `pitch` reals apart and each readable to a whole vector, as the channels of
 * `count` points. */
void KERNEL(asz_store_channels)(asz_dtype dtype, char *dst, ptrdiff_t point_stride,
                                ptrdiff_t channel_stride, const real *rows, ptrdiff_t pitch,
                                int channels, int count);

#define load_row KERNEL(asz_load_row)
#define store_row KERNEL(asz_store_row)
#define store_channels KERNEL(asz_store_channels)

#if !REAL_IS_F64
/* Pixels of 1 to 4 bytes, each in a word, from their channels' levels. Those are 0 to 255. */
INLINE vint pixel_words(const vint *level, int channels) {
    vint words = level[0];
    UNROLL
    for (int c = 1; c < 4; c++)
        if (c < channels)
            words = vi_or(words, vi_shl(level[c], 8 * c));
    return words;
}
#endif

/* The first n elements, then zeros. */
INLINE vreal v_load_tail(asz_dtype dtype, const char *p, int n) {
    if (dtype == REAL_DTYPE)
        return v_load_n((const real *)p, n);
#if HAS_SHORT_LOADS
    const narrow_vector loaded = load_short_run(p, n * dtype_size(dtype));
    return v_load_as(dtype, &loaded);
#else
    real lanes[LANES] = {0};
    load_row(lanes, dtype, p, dtype_size(dtype), n);
    return v_load(lanes);
#endif
}

/* The same, where n may be a whole vector. */
INLINE vreal v_load_first(asz_dtype dtype, const char *p, int n) {
    return n < LANES ? v_load_tail(dtype, p, n) : v_load_as(dtype, p);
}

#endif
