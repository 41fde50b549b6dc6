#include "copy/rows.h"

#include "core/arith.h"
#include "core/convert.h"

enum {
    /* Elements that are converted through f32 at a time. */
    CHUNK = IS_SCALAR ? 8 : 64,
    /* How far ahead to ask for a strided row. */
    PREFETCH_ELEMENTS = 128
};

/* Moves one element, whose size is 1, 2, 4 or 8, without a call to memcpy. */
INLINE void move_element(char *dst, const char *src, int size) {
    if (size == 4)
        memcpy(dst, src, 4);
    else if (size == 1)
        memcpy(dst, src, 1);
    else if (size == 2)
        memcpy(dst, src, 2);
    else
        memcpy(dst, src, 8);
}

/* The last vector of a row steps back over the one before it, so that no vector is partial. */
INLINE void load_vectors(real *reals, asz_dtype dtype, const char *src, ptrdiff_t stride,
                         int count) {
#if HAS_SHORT_LOADS
    if (count < LANES && stride == dtype_size(dtype)) {
        v_store_n(reals, v_load_tail(dtype, src, count), count);
        return;
    }
#endif
    if (count < LANES) {
        lane_offsets at = {{0}};
        for (int i = 0; i < count; i++)
            at.lane[i] = i * stride;
        if (count > 0)
            v_store_n(reals, v_gather_as(dtype, src, at), count);
    } else if (stride == dtype_size(dtype)) {
        const ptrdiff_t last = count - LANES;
        for (ptrdiff_t i = 0; i < last; i += LANES)
            v_store(reals + i, v_load_as(dtype, src + i * stride));
        v_store(reals + last, v_load_as(dtype, src + last * stride));
    } else {
        const lane_offsets at = offsets_every(stride);
        for (int next = 0; next < count; next += LANES) {
            const int i = (int)min64(next, count - LANES);
            prefetch(src + i * stride, (size_t)stride * PREFETCH_ELEMENTS);
            const char *first = opaque(src + i * stride);
#if !REAL_IS_F64 && ISA_HAS(FEATURE_WORD_LOADS)
            /* Whole words are quicker to gather, where the row goes on past them. */
            if (dtype != ASZ_F32 && stride > 0 && i + LANES + 3 <= count) {
                v_store(reals + i, v_unpack(dtype, vi_gather(first, at), 0));
                continue;
            }
#endif
            v_store(reals + i, v_gather_as(dtype, first, at));
        }
    }
}

INLINE void store_vectors(asz_dtype dtype, char *dst, ptrdiff_t stride, const real *reals,
                          int count) {
    const int size = dtype_size(dtype);
    if (count >= LANES && stride == size) {
        const ptrdiff_t last = count - LANES;
        for (ptrdiff_t i = 0; i < last; i += LANES)
            v_store_as(dtype, dst + i * stride, v_load(reals + i));
        v_store_as(dtype, dst + last * stride, v_load(reals + last));
        return;
    }
    for (int first = 0; first < count; first += LANES) {
        const int n = (int)min64(count - first, LANES);
        union {
            double f64[LANES];
            float f32[LANES];
            uint16_t half[LANES];
        } packed = {{0}};
        v_store_as(dtype, &packed, n == LANES ? v_load(reals + first) : v_load_n(reals + first, n));
        if (ISA_HAS(FEATURE_WORD_LOADS) && stride == size) {
            move_short_run(dst, (const char *)&packed, (size_t)n * (size_t)size);
            return;
        }
        for (ptrdiff_t i = 0; i < n; i++)
            move_element(dst + (first + i) * stride, (const char *)&packed + i * size, size);
    }
}

#if REAL_IS_F64

/* The narrow dtypes go through f32. */
void load_row(real *reals, asz_dtype dtype, const char *src, ptrdiff_t stride, int count) {
    if (dtype_is(dtype, ASZ_F64)) {
        load_vectors(reals, ASZ_F64, src, stride, count);
        return;
    }
    for (int first = 0; first < count; first += CHUNK) {
        const int n = (int)min64(count - first, CHUNK);
        float singles[CHUNK];
        if (dtype == ASZ_F32) {
            load_vectors(reals + first, ASZ_F32, src + first * stride, stride, n);
        } else {
            KERNEL_F32(asz_load_row)(singles, dtype, src + first * stride, stride, n);
            load_vectors(reals + first, ASZ_F32, (const char *)singles, sizeof(float), n);
        }
    }
}

void store_row(asz_dtype dtype, char *dst, ptrdiff_t stride, const real *reals, int count) {
    if (dtype_is(dtype, ASZ_F64)) {
        store_vectors(ASZ_F64, dst, stride, reals, count);
        return;
    }
    if (dtype == ASZ_F32) {
        if (!IS_SCALAR && stride == sizeof(float))
            store_vectors(ASZ_F32, dst, stride, reals, count);
        else
            for (ptrdiff_t i = 0; i < count; i++)
                *(float *)(dst + i * stride) = (float)reals[i];
        return;
    }
    const int kept_bits = dtype_in(dtype, DTYPES_HALF) ? BITS_BEFORE_HALF : FLT_MANT_DIG;
    for (int first = 0; first < count; first += CHUNK) {
        const int n = (int)min64(count - first, CHUNK);
        float singles[CHUNK];
        for (int i = 0; i < n; i++)
            singles[i] = sticky_float(reals[first + i], kept_bits);
        KERNEL_F32(asz_store_row)(dtype, dst + first * stride, stride, singles, n);
    }
}

#else

void load_row(real *reals, asz_dtype dtype, const char *src, ptrdiff_t stride, int count) {
    if (dtype == ASZ_F32)
        load_vectors(reals, ASZ_F32, src, stride, count);
    else if (dtype_is(dtype, ASZ_F16))
        load_vectors(reals, ASZ_F16, src, stride, count);
    else if (dtype_is(dtype, ASZ_BF16))
        load_vectors(reals, ASZ_BF16, src, stride, count);
    else if (dtype_is(dtype, ASZ_U8))
        load_vectors(reals, ASZ_U8, src, stride, count);
    else if (!IS_SCALAR && dtype_is(dtype, ASZ_U16))
        load_vectors(reals, ASZ_U16, src, stride, count);
    else
        load_vectors(reals, dtype, src, stride, count);
}

void store_row(asz_dtype dtype, char *dst, ptrdiff_t stride, const real *reals, int count) {
    if (dtype == ASZ_F32)
        store_vectors(ASZ_F32, dst, stride, reals, count);
    else if (dtype_is(dtype, ASZ_F16))
        store_vectors(ASZ_F16, dst, stride, reals, count);
    else if (dtype_is(dtype, ASZ_BF16))
        store_vectors(ASZ_BF16, dst, stride, reals, count);
    else if (dtype_is(dtype, ASZ_U8))
        store_vectors(ASZ_U8, dst, stride, reals, count);
    else if (!IS_SCALAR && dtype_is(dtype, ASZ_U16))
        store_vectors(ASZ_U16, dst, stride, reals, count);
    else
        store_vectors(dtype, dst, stride, reals, count);
}

INLINE vint u8_words(const real *rows, ptrdiff_t pitch, int channels) {
    vint level[4];
    UNROLL
    for (int c = 0; c < 4; c++)
        level[c] = c < channels ? vi_saturate(v_load(rows + c * pitch), 0, UINT8_MAX) : vi_set(0);
    return pixel_words(level, channels);
}

/* The whole vectors of a row of u8 pixels of 3 or 4 channels; returns how many pixels that is. */
INLINE int store_u8_pixels(uint8_t *dst, const real *rows, ptrdiff_t pitch, int channels,
                           int count) {
    int i = 0;
    for (; i + LANES <= count; i += LANES, dst += (ptrdiff_t)channels * LANES) {
        const vint pixels = u8_words(rows + i, pitch, channels);
        if (channels == 3)
            vi_store_24(dst, pixels);
        else
            vi_store_32(dst, pixels);
    }
    return i;
}

/* The same for 1 to 4 channels among more. */
INLINE int store_u8_channels(char *dst, ptrdiff_t point_stride, const real *rows, ptrdiff_t pitch,
                             int channels, int count) {
    int i = 0;
    for (; i + LANES <= count; i += LANES) {
        uint8_t packed[LANES][4];
        vi_store_32(packed[0], u8_words(rows + i, pitch, channels));
        UNROLL
        for (ptrdiff_t lane = 0; lane < LANES; lane++, dst += point_stride) {
            if (channels == 4)
                memcpy(dst, packed[lane], 4);
            if (channels & 2)
                memcpy(dst, packed[lane], 2);
            if (channels & 1)
                dst[channels - 1] = (char)packed[lane][channels - 1];
        }
    }
    return i;
}
#endif

/* Writes four reals for each point, whatever the number of channels. */
static void interleave(real *dst, ptrdiff_t step, const real *rows, ptrdiff_t pitch, int channels,
                       int count) {
    const real *third = channels > 2 ? rows + 2 * pitch : rows;
    const real *fourth = channels > 3 ? rows + 3 * pitch : rows;
    for (int i = 0; i < count; i += LANES) {
        const vreal x[4] = {v_load(rows + i), v_load(rows + pitch + i), v_load(third + i),
                            v_load(fourth + i)};
        prefetch(dst + i * step, PREFETCH_PIXEL_BYTES);
        v_store4(dst + i * step, step, x);
    }
}

/* Stores as many leading points as can go straight to dst, and returns their number. */
static int store_direct(asz_dtype dtype, char *dst, ptrdiff_t point_stride, const real *rows,
                        ptrdiff_t pitch, int channels, int count) {
#if !REAL_IS_F64
    if (dtype_is(dtype, ASZ_U8) && channels == 3 && point_stride == 3)
        return store_u8_pixels((uint8_t *)dst, rows, pitch, 3, count);
    if (dtype_is(dtype, ASZ_U8) && channels == 4 && point_stride == 4)
        return store_u8_pixels((uint8_t *)dst, rows, pitch, 4, count);
    if (dtype_is(dtype, ASZ_U8) && point_stride != channels)
        return channels == 4   ? store_u8_channels(dst, point_stride, rows, pitch, 4, count)
               : channels == 3 ? store_u8_channels(dst, point_stride, rows, pitch, 3, count)
               : channels == 2 ? store_u8_channels(dst, point_stride, rows, pitch, 2, count)
                               : store_u8_channels(dst, point_stride, rows, pitch, 1, count);
#endif
    if (dtype != REAL_DTYPE || (channels < 4 && point_stride != channels * REAL_SIZE))
        return 0;
    /* With fewer than four channels a point spills onto the next one, so there must be a next. */
    const int direct = (count - (channels < 4)) / LANES * LANES;
    interleave((real *)dst, point_stride / REAL_SIZE, rows, pitch, channels, direct);
    return direct;
}

void store_channels(asz_dtype dtype, char *dst, ptrdiff_t point_stride, ptrdiff_t channel_stride,
                    const real *rows, ptrdiff_t pitch, int channels, int count) {
    const ptrdiff_t size = dtype_size(dtype);
    int done = 0;
    if (!IS_SCALAR && channel_stride == size && (channels > 1 || (size == 1 && point_stride > 1))) {
        done = store_direct(dtype, dst, point_stride, rows, pitch, channels, count);
        for (; done < count && point_stride == channels * size; done += CHUNK) {
            const int n = (int)min64(count - done, CHUNK);
            real points[4 * CHUNK];
            interleave(points, channels, rows + done, pitch, channels, n);
            store_row(dtype, dst + done * point_stride, size, points, n * channels);
        }
    }
    for (int c = 0; c < channels && done < count; c++)
        store_row(dtype, dst + done * point_stride + c * channel_stride, point_stride,
                  rows + c * pitch + done, count - done);
}
