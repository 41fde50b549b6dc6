/* Tensors: views of memory that the caller owns. Nothing here reads, writes or copies elements. */
#ifndef ANYSIZE_TENSOR_H
#define ANYSIZE_TENSOR_H

#include <stddef.h>
#include <stdint.h>

#include <anysize/attributes.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ASZ_MAX_DIMS 8

/* Element types. A bool is one byte, and any value but zero is true. */
typedef enum ASZ_ENUM asz_dtype {
    ASZ_F32 = 1,
    ASZ_F64,
    ASZ_F16,
    ASZ_BF16,
    ASZ_BOOL,
    ASZ_U8,
    ASZ_I8,
    ASZ_U16,
    ASZ_I16,
    ASZ_I32,
    ASZ_I64,
    ASZ_C64, /* two floats */
    ASZ_C128 /* two doubles */
} asz_dtype;

/* Where a tensor's elements are. */
typedef enum ASZ_ENUM asz_device { ASZ_CPU, ASZ_CUDA } asz_device;

/* A view of memory that the caller owns. This struct never grows. */
typedef struct asz_tensor {
    void *data; /* element [0, ..., 0]; may be NULL when there are no elements */
    asz_dtype dtype;
    asz_device device;
    int ndim;
    int64_t shape[ASZ_MAX_DIMS];
    int64_t stride[ASZ_MAX_DIMS]; /* in elements; may be zero or negative */
} asz_tensor;

/* A dense row-major view. A view that cannot be made has ndim = -1: views of it are invalid too
 * and every operator refuses it, so a chain of views needs no checks of its own. Views never clamp
 * or wrap: a dimension or a range out of bounds gives an invalid view. */
ASZ_API asz_tensor asz_tensor_of(const void *data, asz_dtype dtype, int ndim, const int64_t *shape);

/* Dimension i of the result is dimension order[i] of t. */
ASZ_API asz_tensor asz_permute(const asz_tensor *t, const int *order);

/* t with two dimensions exchanged. */
ASZ_API asz_tensor asz_transpose(const asz_tensor *t, int dim0, int dim1);

/* start, start + step, ... up to but not including stop; to reverse: size - 1, -1, -1. */
ASZ_API asz_tensor asz_slice(const asz_tensor *t, int dim, int64_t start, int64_t stop,
                             int64_t step);

/* Broadcasts t: dimensions of size 1, and new leading ones, repeat with stride 0. */
ASZ_API asz_tensor asz_expand(const asz_tensor *t, int ndim, const int64_t *shape);

/* Succeeds whenever strides can express the new shape; never copies. One size may be -1. */
ASZ_API asz_tensor asz_reshape(const asz_tensor *t, int ndim, const int64_t *shape);

/* An interleaved camera frame or decoded picture as [1, channels, height, width]. row_bytes is 0
 * for rows without padding, and negative for a bottom-up picture whose top row is at data. */
ASZ_API asz_tensor asz_image(const void *data, asz_dtype dtype, int64_t height, int64_t width,
                             int64_t channels, int64_t row_bytes);

/* The number of elements; -1 for an invalid view, or a count past INT64_MAX. */
ASZ_API int64_t asz_numel(const asz_tensor *t);

/* Bytes per element; 0 for a value that is no dtype. */
ASZ_API int asz_dtype_size(asz_dtype dtype);

#ifdef __cplusplus
}
#endif

/* asz_tensor_of with the shape spelled out: ASZ_TENSOR(pixels, ASZ_U8, 1, h, w, 3). */
#ifdef __cplusplus
extern "C++" {
template <typename... Sizes>
inline asz_tensor asz_tensor_of_sizes(const void *data, asz_dtype dtype, Sizes... sizes) {
    const int64_t shape[] = {static_cast<int64_t>(sizes)...};
    return asz_tensor_of(data, dtype, static_cast<int>(sizeof...(sizes)), shape);
}
}
#define ASZ_TENSOR(data, dtype, ...) asz_tensor_of_sizes(data, dtype, __VA_ARGS__)
#else
#define ASZ_TENSOR(data, dtype, ...)                                                      \
    asz_tensor_of(data, dtype, (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), \
                  (const int64_t[]){__VA_ARGS__})
#endif

#endif
