/* Our side, on the instruction set COUNTED_ISA. */
#include <stddef.h>

#include <anysize/anysize.h>

#include "count.h"

static const asz_context context = {.isa = COUNTED_ISA};

static asz_tensor interleaved(void *data, asz_dtype dtype, int64_t height, int64_t width,
                              int64_t channels) {
    return (asz_tensor){.data = data,
                        .dtype = dtype,
                        .ndim = 4,
                        .shape = {1, channels, height, width},
                        .stride = {0, 1, width * channels, channels}};
}

/* With a grid, or without one by the turn. */
static asz_status sample(asz_dtype dtype, int height, int width, int channels, float *grid) {
    static const asz_sample_options options = {.coordinates = ASZ_COORDS_PIXELS};
    const bool bytes = dtype == ASZ_U8;
    const asz_tensor image =
        interleaved(bytes ? (void *)first_bytes : first, dtype, height, width, channels);
    const asz_tensor out =
        interleaved(bytes ? (void *)result_bytes : results, dtype, height, width, channels);
    const asz_tensor map =
        grid ? ASZ_TENSOR(grid, ASZ_F32, 1, height, width, 2) : ASZ_TENSOR(turn, ASZ_F32, 1, 2, 3);
    return (grid ? asz_grid_sample : asz_warp)(&context, &out, &image, &map, &options);
}

/* Constant views, as firmware has them. */
#define MATRIX(elements, rows, columns)                                                        \
    {                                                                                          \
        .data = (elements), .dtype = ASZ_F32, .ndim = 2, .shape = {rows, columns}, .stride = { \
            columns,                                                                           \
            1                                                                                  \
        }                                                                                      \
    }
#define VECTOR(elements, length)                                                            \
    {                                                                                       \
        .data = (elements), .dtype = ASZ_F32, .ndim = 1, .shape = {length}, .stride = { 1 } \
    }

static asz_status linear(int64_t rows, int64_t size) {
    const asz_tensor x = MATRIX(first, rows, size), weight = MATRIX(second, size, size),
                     out = MATRIX(results, rows, size);
    return asz_linear(&context, &out, &x, &weight, NULL, NULL);
}

static asz_status multiply(bool by_vector) {
    static const asz_tensor a = MATRIX(first, SIDE, SIDE), b = MATRIX(second, SIDE, SIDE),
                            out = MATRIX(results, SIDE, SIDE), x = VECTOR(second, SIDE),
                            y = VECTOR(results, SIDE);
    return by_vector ? asz_addmv(&context, &y, 1, &a, &x, 0, NULL)
                     : asz_matmul(&context, &out, &a, &b);
}

static asz_status knn(asz_metric metric, asz_dtype dtype, void *queries, void *points, int size) {
    static int64_t indices[QUERIES][NEIGHBOURS];
    const asz_tensor x = ASZ_TENSOR(queries, dtype, QUERIES, size),
                     y = ASZ_TENSOR(points, dtype, POINTS, size),
                     distances = MATRIX(results, QUERIES, NEIGHBOURS),
                     which = ASZ_TENSOR(indices, ASZ_I64, QUERIES, NEIGHBOURS);
    return asz_knn(&context, &distances, &which, &x, &y, &(asz_distance_options){.metric = metric});
}

static asz_status cdist(void) {
    static const asz_tensor x = MATRIX(first, QUERIES, 3), y = MATRIX(second, POINTS, 3),
                            out = MATRIX(results, QUERIES, POINTS);
    return asz_cdist(&context, &out, &x, &y, NULL);
}

static asz_status masked_select(void) {
    const asz_tensor input = VECTOR(first, ROOM), out = VECTOR(results, ROOM),
                     kept = ASZ_TENSOR(mask, ASZ_BOOL, ROOM);
    int64_t count;
    return asz_masked_select(&context, &out, &count, &input, &kept);
}

static asz_status resize(asz_filter filter, int channels, bool shrinks) {
    const asz_tensor large = interleaved(shrinks ? first_bytes : result_bytes, ASZ_U8, HEIGHT,
                                         WIDTH, channels),
                     small = interleaved(shrinks ? result_bytes : first_bytes, ASZ_U8, SMALL_HEIGHT,
                                         SMALL_WIDTH, channels);
    return asz_resize(&context, shrinks ? &small : &large, shrinks ? &large : &small,
                      &(asz_resize_options){.filter = filter});
}

static asz_status from_nv12(bool for_network) {
    const asz_yuv frame = asz_yuv_frame(grey_frame, ASZ_YUV_NV12, HEIGHT, WIDTH, 0);
    const asz_tensor out = for_network
                               ? ASZ_TENSOR(results, ASZ_F32, 1, 3, SMALL_HEIGHT, SMALL_WIDTH)
                               : interleaved(result_bytes, ASZ_U8, HEIGHT, WIDTH, 3);
    return for_network ? asz_resize_yuv(&context, &out, &frame, NULL)
                       : asz_yuv_to_rgb(&context, &out, &frame);
}

/* As TFLite has it, after a ReLU. */
static asz_status linear_i8(int64_t rows) {
    static const int32_t factors[] = {1 << 30, -9}, zeros[CUBE];
    const asz_tensor x = ASZ_TENSOR(first_bytes, ASZ_I8, rows, 3L * CUBE),
                     weight = ASZ_TENSOR(second_bytes, ASZ_I8, CUBE, 3L * CUBE),
                     out = ASZ_TENSOR(result_bytes, ASZ_I8, rows, CUBE),
                     bias = ASZ_TENSOR(zeros, ASZ_I32, CUBE),
                     multiplier = ASZ_TENSOR(factors, ASZ_I32, 1),
                     shift = ASZ_TENSOR(factors + 1, ASZ_I32, 1);
    return asz_linear_quantized(
        &context, &out, &x, &weight, &bias,
        &(asz_quantized_options){.input_zero = -128, .multiplier = &multiplier, .shift = &shift});
}

static asz_status call(workload which) {
    switch (which) {
    case REMAP_GREY:
        return sample(ASZ_U8, HEIGHT, WIDTH, 1, lens[0][0]);
    case REMAP_RGB:
        return sample(ASZ_U8, HEIGHT, WIDTH, 3, lens[0][0]);
    case REMAP_F32:
        return sample(ASZ_F32, HEIGHT, WIDTH, 1, lens[0][0]);
    case WARP_RGB:
        return sample(ASZ_U8, HEIGHT, WIDTH, 3, NULL);
    case PATCH_F32:
        return sample(ASZ_F32, SIDE, SIDE, 1, patch_lens[0][0]);
    case PATCH_U8:
        return sample(ASZ_U8, SIDE, SIDE, 1, patch_lens[0][0]);
    case LINEAR_ROW:
        return linear(1, WIDE_LAYER);
    case LINEAR_CUBE:
        return linear(CUBE, CUBE);
    case PRODUCT:
    case MATRIX_VECTOR:
        return multiply(which == MATRIX_VECTOR);
    case KNN_F32:
        return knn(ASZ_METRIC_EUCLIDEAN, ASZ_F32, first, second, DESCRIPTOR);
    case KNN_BITS:
        return knn(ASZ_METRIC_HAMMING, ASZ_U8, first_bytes, second_bytes, DESCRIPTOR_BYTES);
    case CDIST_3D:
        return cdist();
    case SELECT:
        return masked_select();
    case SHRINK_RGB:
    case ENLARGE_RGB:
        return resize(ASZ_FILTER_LINEAR, 3, which == SHRINK_RGB);
    case SHRINK_GREY:
        return resize(ASZ_FILTER_LINEAR, 1, true);
    case AREA_RGB:
        return resize(ASZ_FILTER_AREA, 3, true);
    case NV12_TO_RGB:
    case NV12_TO_F32:
        return from_nv12(which == NV12_TO_F32);
    case LINEAR_ROW_I8:
    case LINEAR_I8:
        return linear_i8(which == LINEAR_I8 ? CUBE : 1);
    case WORKLOADS:
        break;
    }
    return ASZ_ERR_ARGUMENT;
}

int run(workload which) { return (int)call(which); }
