/* Vectors along a pixel's channels. Both operators sum lists of weighted pixels that way, and
 * their gradients add to them. */
#ifndef ASZ_SIMD_DETECTION_CHANNELS_H
#define ASZ_SIMD_DETECTION_CHANNELS_H

#include "copy/rows.h"
#include "core/arith.h"

/* So many vectors of channels share each tap's address and weight. */
#if TRAIT(REGISTERS, ASZ_KERNEL_ISA) >= 16
enum { VECTORS = 4 };
#else
enum { VECTORS = 2 };
#endif

/* function(..., dtype), with the features' dtype as a constant. */
#define WITH_FLOAT_DTYPE(dtype, function, ...)                                     \
    (!REAL_IS_F64 && dtype_is(dtype, ASZ_F16)    ? function(__VA_ARGS__, ASZ_F16)  \
     : !REAL_IS_F64 && dtype_is(dtype, ASZ_BF16) ? function(__VA_ARGS__, ASZ_BF16) \
                                                 : function(__VA_ARGS__, REAL_DTYPE))

/* Whether whole vectors of channels load plainly. */
INLINE bool loads_vectors(asz_dtype dtype, ptrdiff_t stride) {
    return IS_SCALAR || stride == dtype_size(dtype);
}

/* The bytes from one such vector to the next. */
INLINE ptrdiff_t vector_step(asz_dtype dtype, ptrdiff_t stride) {
    return IS_SCALAR ? stride : (ptrdiff_t)LANES * dtype_size(dtype);
}

/* Offsets and weights, every `pitch` elements. */
typedef struct {
    const ptrdiff_t *offset;
    const real *weight;
    int count;
    ptrdiff_t pitch;
} tap_list;

INLINE vreal load_first(const char *pixel, int count, asz_dtype dtype) {
    return v_load_first(dtype, pixel, count);
}

/* The weighted sum of at least one tap, in the first `lanes` of each vector. */
INLINE void sum_taps(vreal *sum, int vectors, int lanes, asz_dtype dtype, const char *base,
                     ptrdiff_t step, tap_list taps) {
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = v_mul(load_first(base + taps.offset[0] + v * step, lanes, dtype),
                       v_set(taps.weight[0]));
    UNROLL_FEW
    for (int t = 1; t < taps.count; t++) {
        const char *pixel = base + taps.offset[t * taps.pitch];
        const vreal weight = v_set(taps.weight[t * taps.pitch]);
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[v] = v_fma(load_first(pixel + v * step, lanes, dtype), weight, sum[v]);
    }
}

/* Up to one vector of channels, with any stride. */
typedef struct {
    asz_dtype dtype;
    int count;
    ptrdiff_t stride;
    lane_offsets at;
} channel_lanes;

INLINE channel_lanes lanes_of(asz_dtype dtype, ptrdiff_t stride, int channels) {
    const int count = (int)min64(channels, LANES);
    return (channel_lanes){dtype, count, stride, column_offsets(stride, count)};
}

/* The lanes past the last channel are 0, or repeat it. */
INLINE vreal load_lanes(const channel_lanes *lanes, const char *pixel) {
    if (lanes->dtype == REAL_DTYPE && lanes->stride == REAL_SIZE)
        return v_load_n((const real *)pixel, lanes->count);
    if ((HAS_SHORT_LOADS || lanes->count == LANES) && loads_vectors(lanes->dtype, lanes->stride))
        return WITH_FLOAT_DTYPE(lanes->dtype, load_first, pixel, lanes->count);
    return v_gather_as(lanes->dtype, pixel, lanes->at);
}

/* Reads a pixel's channels into whole vectors, which end in zeros. */
INLINE void load_channels(real *to, asz_dtype dtype, const char *pixel, ptrdiff_t stride,
                          int count) {
    if (dtype == REAL_DTYPE && stride == REAL_SIZE && count % LANES == 0) {
        for (int c = 0; c < count; c += LANES)
            v_store(to + c, v_settled(v_load((const real *)pixel + c)));
    } else {
        v_store(to + whole_vectors(count) - LANES, v_zero());
        load_row(to, dtype, pixel, stride, count);
    }
}

/* v_settled keeps these short loops from becoming calls of memcpy and memset. */
INLINE void store_pixel(asz_dtype dtype, char *pixel, ptrdiff_t stride, const real *from,
                        int count) {
    if (dtype == REAL_DTYPE && stride == REAL_SIZE && count % LANES == 0)
        for (int c = 0; c < count; c += LANES)
            v_store((real *)pixel + c, v_settled(v_load(from + c)));
    else
        store_row(dtype, pixel, stride, from, count);
}

INLINE void clear_channels(real *sums, int count) {
    for (int c = 0; c < count; c += LANES)
        v_store(sums + c, v_settled(v_zero()));
}

/* A pixel of reals += weight * gradient. */
INLINE void add_to_pixel(char *pixel, ptrdiff_t stride, real weight, const real *gradient,
                         int count) {
    if (IS_SCALAR || stride != REAL_SIZE) {
        for (int c = 0; c < count; c++)
            *(real *)(pixel + c * stride) += weight * gradient[c];
        return;
    }
    real *const to = (real *)pixel;
    int c = 0;
    UNROLL_FEW
    for (; c + LANES <= count; c += LANES)
        v_store(to + c, v_fma(v_set(weight), v_load(gradient + c), v_load(to + c)));
    if (c < count)
        v_store_n(to + c, v_fma(v_set(weight), v_load(gradient + c), v_load_n(to + c, count - c)),
                  count - c);
}

/* The offsets of a part of an axis, which one thread owns. */
typedef struct {
    ptrdiff_t lowest, highest;
} offset_range;

/* For first < end. */
INLINE offset_range offsets_between(int64_t first, int64_t end, ptrdiff_t stride) {
    const int64_t a = first * stride, b = (end - 1) * stride;
    return (offset_range){(ptrdiff_t)min64(a, b), (ptrdiff_t)max64(a, b)};
}

INLINE bool is_in_range(offset_range range, ptrdiff_t offset) {
    return (size_t)offset - (size_t)range.lowest <= (size_t)range.highest - (size_t)range.lowest;
}

#endif
