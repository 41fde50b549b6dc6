#include "oracle/elements.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "kit/tensors.h"

int oracle_size(asz_dtype dtype) {
    switch (dtype) {
    case ASZ_BOOL:
    case ASZ_U8:
    case ASZ_I8:
        return 1;
    case ASZ_F16:
    case ASZ_BF16:
    case ASZ_U16:
    case ASZ_I16:
        return 2;
    case ASZ_F32:
    case ASZ_I32:
        return 4;
    case ASZ_C128:
        return 16;
    default:
        return 8;
    }
}

int64_t oracle_count(const asz_tensor *t) {
    uint64_t count = 1;
    for (int d = 0; d < t->ndim; d++)
        count *= (uint64_t)t->shape[d];
    return (int64_t)count;
}

/* A 16-bit float has a sign, 15 - fraction_bits of exponent, and the fraction. */
static int fraction_bits(asz_dtype dtype) { return dtype == ASZ_F16 ? 10 : 7; }
static int exponent_bias(asz_dtype dtype) { return dtype == ASZ_F16 ? 15 : 127; }

/* The exponent that a finite x has in the dtype; subnormals have that of the smallest normal. */
static int exponent_in(asz_dtype dtype, long double x) {
    const int lowest = 1 - exponent_bias(dtype);
    return x == 0 || ilogbl(x) < lowest ? lowest : ilogbl(x);
}

static long double round_to_half(asz_dtype dtype, long double x) {
    if (!isfinite(x))
        return x;
    const int last_place = exponent_in(dtype, x) - fraction_bits(dtype);
    const long double rounded = ldexpl(rintl(ldexpl(x, -last_place)), last_place);
    return exponent_in(dtype, rounded) > exponent_bias(dtype) ? copysignl(INFINITY, x) : rounded;
}

static uint16_t encode_half(asz_dtype dtype, long double x) {
    const int bits = fraction_bits(dtype), sign = signbit(x) ? 0x8000 : 0;
    if (!isfinite(x))
        return (uint16_t)(sign | (isnan(x) ? 0x7fff : 0x7fff >> bits << bits));
    const int exponent = exponent_in(dtype, x);
    return (uint16_t)(sign + ((exponent + exponent_bias(dtype) - 1) << bits) +
                      (int)ldexpl(fabsl(x), bits - exponent));
}

static double decode_half(asz_dtype dtype, uint16_t half) {
    const int bits = fraction_bits(dtype), bias = exponent_bias(dtype);
    const int field = (half & 0x7fff) >> bits, fraction = half & ((1 << bits) - 1);
    double size =
        ldexp(field ? fraction + (1 << bits) : fraction, (field ? field : 1) - bias - bits);
    if (field == 2 * bias + 1)
        size = fraction ? NAN : INFINITY;
    return half & 0x8000 ? -size : size;
}

static long double saturate(long double x, long double low, long double high) {
    return isnan(x) ? 0 : fminl(fmaxl(rintl(x), low), high);
}

long double oracle_round(asz_dtype dtype, long double x) {
    switch (dtype) {
    case ASZ_F32:
        return (float)x;
    case ASZ_F64:
        return (double)x;
    case ASZ_F16:
    case ASZ_BF16:
        return round_to_half(dtype, x);
    case ASZ_BOOL:
        return x != 0;
    case ASZ_U8:
        return saturate(x, 0, UINT8_MAX);
    case ASZ_I8:
        return saturate(x, INT8_MIN, INT8_MAX);
    case ASZ_U16:
        return saturate(x, 0, UINT16_MAX);
    case ASZ_I16:
        return saturate(x, INT16_MIN, INT16_MAX);
    case ASZ_I32:
        return saturate(x, INT32_MIN, INT32_MAX);
    case ASZ_I64:
        return saturate(x, INT64_MIN, INT64_MAX);
    default:
        abort();
    }
}

long double oracle_read(asz_dtype dtype, const void *element) {
    switch (dtype) {
    case ASZ_F32:
        return *(const float *)element;
    case ASZ_F64:
        return *(const double *)element;
    case ASZ_F16:
    case ASZ_BF16:
        return decode_half(dtype, *(const uint16_t *)element);
    case ASZ_BOOL:
        return *(const uint8_t *)element != 0;
    case ASZ_U8:
        return *(const uint8_t *)element;
    case ASZ_I8:
        return *(const int8_t *)element;
    case ASZ_U16:
        return *(const uint16_t *)element;
    case ASZ_I16:
        return *(const int16_t *)element;
    case ASZ_I32:
        return *(const int32_t *)element;
    case ASZ_I64:
        return *(const int64_t *)element;
    default:
        abort();
    }
}

void oracle_write(asz_dtype dtype, void *element, long double x) {
    x = oracle_round(dtype, x);
    if (dtype == ASZ_F32)
        *(float *)element = (float)x;
    else if (dtype == ASZ_F64)
        *(double *)element = (double)x;
    else if (dtype == ASZ_F16 || dtype == ASZ_BF16)
        *(uint16_t *)element = encode_half(dtype, x);
    else if (oracle_size(dtype) == 1)
        *(uint8_t *)element = (uint8_t)(int)x;
    else if (oracle_size(dtype) == 2)
        *(uint16_t *)element = (uint16_t)(int)x;
    else if (dtype == ASZ_I32)
        *(int32_t *)element = (int32_t)x;
    else /* Where long double is double, INT64_MAX has rounded up. */
        *(int64_t *)element = x >= 0x1p63L ? INT64_MAX : (int64_t)x;
}

void *oracle_address(const asz_tensor *t, const int64_t *index) {
    int64_t offset = 0;
    for (int d = 0; d < t->ndim; d++)
        offset += t->shape[d] == 1 ? 0 : index[d] * t->stride[d];
    return (char *)t->data + offset * oracle_size(t->dtype);
}

long double oracle_at(const asz_tensor *t, const int64_t *index) {
    return oracle_read(t->dtype, oracle_address(t, index));
}

int64_t oracle_flat(const asz_tensor *t, const int64_t *index) {
    int64_t flat = 0;
    for (int d = 0; d < t->ndim; d++)
        flat = flat * t->shape[d] + (t->shape[d] == 1 ? 0 : index[d]);
    return flat;
}

long double oracle_bound(bool f64, long double bound_in_f32) {
    return f64 ? bound_in_f32 * 1e-7L + DBL_MIN : bound_in_f32 + FLT_MIN;
}

long double *oracle_values(const asz_tensor *t) {
    long double *values = kit_allocate(oracle_count(t), sizeof *values);
    ORACLE_EACH(t, e) {
        values[e.flat] = oracle_read(t->dtype, e.address);
    }
    return values;
}
