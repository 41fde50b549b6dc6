/* The plan of a product of bytes, and how its sums become results. The GPU shares this. */
#ifndef ASZ_MATMUL_QUANTIZED_H
#define ASZ_MATMUL_QUANTIZED_H

#include <math.h>

#include "matmul/byte_kernel.h"
#include "matmul/plan.h"

/* So many terms, of at most 255 * 128 each, have a sum that an i32 holds. */
enum { LARGEST_BYTE_TERM = 255 * 128, WORD_DEPTH = 65536 };

/* An item of a deeper product is so small that its totals fit on any stack. */
enum { DEEP_ITEM_ROWS = 3, DEEP_ITEM_COLUMNS = 4 };

typedef struct asz_quantization {
    int32_t input_zero, output_zero, least, most;
    asz_matrix scale, multiplier, shift; /* one row each, or no data */
} asz_quantization;

/* The product's c is the bias. */
typedef struct asz_quantized_plan {
    asz_product product;
    asz_quantization by;
    asz_byte_kernel kernel;
} asz_quantized_plan;

DECLARE_KERNEL(asz_range_fn, asz_product_quantized);

SHARED_INLINE int32_t clamp64(int64_t x, int32_t least, int32_t most) {
    return x < least ? least : x > most ? most : (int32_t)x;
}

SHARED_INLINE int32_t word_in(const asz_matrix *row, int64_t column) {
    return *(const int32_t *)(row->data + column * row->column);
}

/* TFLite's two roundings: of the doubled high half upwards, and of the shift away from zero. */
SHARED_INLINE int64_t times_fixed_point(int32_t sum, int32_t multiplier, int32_t shift) {
    const int exponent = clamp64(shift, -31, 30), right = exponent < 0 ? -exponent : 0;
    const int32_t raised =
        exponent > 0 ? clamp64(sum * (INT64_C(1) << exponent), INT32_MIN, INT32_MAX) : sum;
    const int32_t high =
        (int32_t)(((int64_t)raised * (multiplier < 0 ? 0 : multiplier) + (1 << 30)) >> 31);
    const uint32_t size =
        ((high < 0 ? 0 - (uint32_t)high : (uint32_t)high) + (UINT32_C(1) << right >> 1)) >> right;
    return high < 0 ? -(int64_t)size : size;
}

/* A product that is NaN counts as 0. */
SHARED_INLINE int64_t rounded_product(float product) {
    return product > 512    ? 512
           : product < -512 ? -512
           : isnan(product) ? 0
                            : (int32_t)rintf(product);
}

/* Stores the result of one column's sum, which has its bias. */
SHARED_INLINE void store_quantized(const asz_quantization *by, asz_dtype dtype, char *to,
                                   int64_t column, int64_t total) {
    const int32_t sum = clamp64(total, INT32_MIN, INT32_MAX);
    if (dtype == ASZ_I32) {
        *(int32_t *)to = sum;
        return;
    }
    int64_t level;
    if (by->scale.data) {
        const float product =
            (float)sum * *(const float *)(by->scale.data + column * by->scale.column);
        if (dtype == ASZ_F32) {
            *(float *)to = product;
            return;
        }
        level = rounded_product(product);
    } else {
        level =
            times_fixed_point(sum, word_in(&by->multiplier, column), word_in(&by->shift, column));
    }
    *(uint8_t *)to = (uint8_t)clamp64(level + by->output_zero, by->least, by->most);
}

#endif
