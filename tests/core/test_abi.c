/* What released programs rely on. Lines may be added here, and never changed. The exported names
 * are pinned in tests/outside/exports.txt. */
#include <stddef.h>

#include "kit/test.h"

#define COUNTS_FROM(first, ...)                                                   \
    do {                                                                          \
        const int values[] = {__VA_ARGS__};                                       \
        for (int i = 0; i < COUNT_OF(values); i++)                                \
            REQUIRE(values[i] == (first) + i, "value %d of %s", i, #__VA_ARGS__); \
    } while (0)

TEST(abi, enum_values) {
    COUNTS_FROM(0, ASZ_OK, ASZ_ERR_ARGUMENT, ASZ_ERR_SHAPE, ASZ_ERR_DTYPE, ASZ_ERR_OVERLAP,
                ASZ_ERR_TOO_LARGE, ASZ_ERR_UNSUPPORTED, ASZ_ERR_DEVICE);
    COUNTS_FROM(1, ASZ_F32, ASZ_F64, ASZ_F16, ASZ_BF16, ASZ_BOOL, ASZ_U8, ASZ_I8, ASZ_U16, ASZ_I16,
                ASZ_I32, ASZ_I64, ASZ_C64, ASZ_C128);
    COUNTS_FROM(0, ASZ_CPU, ASZ_CUDA);
    COUNTS_FROM(0, ASZ_ISA_BEST, ASZ_ISA_SCALAR, ASZ_ISA_AVX2, ASZ_ISA_AVX512, ASZ_ISA_NEON,
                ASZ_ISA_NEON32, ASZ_ISA_HELIUM, ASZ_ISA_WASM, ASZ_ISA_RVV);
    COUNTS_FROM(0, ASZ_INTERP_LINEAR, ASZ_INTERP_NEAREST, ASZ_INTERP_CUBIC);
    COUNTS_FROM(0, ASZ_PAD_CONSTANT, ASZ_PAD_BORDER, ASZ_PAD_REFLECTION, ASZ_PAD_WRAP,
                ASZ_PAD_TRANSPARENT);
    COUNTS_FROM(0, ASZ_COORDS_NORMALIZED, ASZ_COORDS_PIXELS, ASZ_COORDS_FLOW);
    COUNTS_FROM(0, ASZ_ACT_NONE, ASZ_ACT_RELU, ASZ_ACT_GELU, ASZ_ACT_SILU);
    COUNTS_FROM(0, ASZ_METRIC_EUCLIDEAN, ASZ_METRIC_SQEUCLIDEAN, ASZ_METRIC_MINKOWSKI,
                ASZ_METRIC_COSINE, ASZ_METRIC_HAMMING, ASZ_METRIC_NEGATIVE_DOT);
    COUNTS_FROM(0, ASZ_METHOD_AUTO, ASZ_METHOD_DIRECT, ASZ_METHOD_MATMUL);
    COUNTS_FROM(0, ASZ_FILTER_LINEAR, ASZ_FILTER_NEAREST, ASZ_FILTER_CUBIC, ASZ_FILTER_AREA);
    COUNTS_FROM(0, ASZ_ALIGN_EDGES, ASZ_ALIGN_CORNERS, ASZ_ALIGN_ORIGIN);
    COUNTS_FROM(0, ASZ_LENS_PINHOLE, ASZ_LENS_FISHEYE);
    COUNTS_FROM(0, ASZ_YUV_NV12, ASZ_YUV_NV21, ASZ_YUV_I420, ASZ_YUV_YV12, ASZ_YUV_YUYV,
                ASZ_YUV_UYVY);
    COUNTS_FROM(0, ASZ_YUV_BT601, ASZ_YUV_BT709, ASZ_YUV_BT601_FULL, ASZ_YUV_BT709_FULL);
    COUNTS_FROM(8, ASZ_MAX_DIMS);
}

TEST(abi, struct_layouts) {
#define AT(type, field) #type "." #field, offsetof(type, field)
#define SIZE(type) #type, sizeof(type)
    /* With 64-bit pointers; on 32-bit Arm; and there with -fshort-enums. */
    static const struct {
        const char *name;
        size_t found, wanted[3];
    } places[] = {
        {AT(asz_error, status), {0, 0, 0}},
        {AT(asz_error, message), {4, 4, 1}},
        {SIZE(asz_error), {164, 164, 161}},
        {AT(asz_tensor, data), {0, 0, 0}},
        {AT(asz_tensor, dtype), {8, 4, 4}},
        {AT(asz_tensor, device), {12, 8, 5}},
        {AT(asz_tensor, ndim), {16, 12, 8}},
        {AT(asz_tensor, shape), {24, 16, 16}},
        {AT(asz_tensor, stride), {88, 80, 80}},
        {SIZE(asz_tensor), {152, 144, 144}},
        {AT(asz_threads, parallel_for), {0, 0, 0}},
        {AT(asz_threads, pool), {8, 4, 4}},
        {AT(asz_threads, count), {16, 8, 8}},
        {SIZE(asz_threads), {24, 12, 12}},
        {AT(asz_context, error), {0, 0, 0}},
        {AT(asz_context, isa), {8, 4, 4}},
        {AT(asz_context, threads), {16, 8, 8}},
        {AT(asz_context, blas), {40, 20, 20}},
        {AT(asz_context, cuda), {48, 24, 24}},
        {SIZE(asz_context), {56, 28, 28}},
        {AT(asz_sample_options, interpolation), {0, 0, 0}},
        {AT(asz_sample_options, padding), {4, 4, 1}},
        {AT(asz_sample_options, coordinates), {8, 8, 2}},
        {AT(asz_sample_options, align_corners), {12, 12, 3}},
        {AT(asz_sample_options, fill), {16, 16, 8}},
        {AT(asz_sample_options, scale), {24, 24, 16}},
        {AT(asz_sample_options, bias), {32, 28, 20}},
        {SIZE(asz_sample_options), {40, 32, 24}},
        {AT(asz_resize_options, filter), {0, 0, 0}},
        {AT(asz_resize_options, alignment), {4, 4, 1}},
        {AT(asz_resize_options, antialias), {8, 8, 2}},
        {AT(asz_resize_options, scale), {16, 12, 4}},
        {AT(asz_resize_options, bias), {24, 16, 8}},
        {AT(asz_resize_options, letterbox), {32, 20, 12}},
        {SIZE(asz_resize_options), {72, 56, 48}},
        {AT(asz_box, top), {0, 0, 0}},
        {AT(asz_box, left), {8, 8, 8}},
        {AT(asz_box, height), {16, 16, 16}},
        {AT(asz_box, width), {24, 24, 24}},
        {SIZE(asz_box), {32, 32, 32}},
        {AT(asz_lens, model), {0, 0, 0}},
        {AT(asz_lens, camera), {8, 8, 8}},
        {AT(asz_lens, distortion), {80, 80, 80}},
        {AT(asz_lens, rotation), {192, 192, 192}},
        {AT(asz_lens, projection), {264, 264, 264}},
        {SIZE(asz_lens), {368, 368, 368}},
        {AT(asz_yuv, y), {0, 0, 0}},
        {AT(asz_yuv, u), {152, 144, 144}},
        {AT(asz_yuv, v), {304, 288, 288}},
        {AT(asz_yuv, colors), {456, 432, 432}},
        {SIZE(asz_yuv), {496, 472, 472}},
        {AT(asz_linear_options, activation), {0, 0, 0}},
        {SIZE(asz_linear_options), {4, 4, 1}},
        {AT(asz_quantized_options, input_zero), {0, 0, 0}},
        {AT(asz_quantized_options, output_zero), {4, 4, 4}},
        {AT(asz_quantized_options, least), {8, 8, 8}},
        {AT(asz_quantized_options, most), {12, 12, 12}},
        {AT(asz_quantized_options, scale), {16, 16, 16}},
        {AT(asz_quantized_options, multiplier), {24, 20, 20}},
        {AT(asz_quantized_options, shift), {32, 24, 24}},
        {SIZE(asz_quantized_options), {72, 64, 64}},
        {AT(asz_distance_options, metric), {0, 0, 0}},
        {AT(asz_distance_options, method), {4, 4, 1}},
        {AT(asz_distance_options, p), {8, 8, 8}},
        {SIZE(asz_distance_options), {16, 16, 16}},
        {AT(asz_search_options, distance), {0, 0, 0}},
        {SIZE(asz_search_options), {48, 48, 48}},
        {AT(asz_level, width), {8, 8, 8}},
        {AT(asz_level, points), {16, 16, 16}},
        {SIZE(asz_level), {24, 24, 24}},
        {AT(asz_roi_options, samples), {8, 8, 8}},
        {AT(asz_roi_options, unaligned), {12, 12, 12}},
        {SIZE(asz_roi_options), {48, 48, 48}},
    };
    const int model = sizeof(void *) == 8 ? 0 : sizeof(asz_dtype) == 4 ? 1 : 2;
    for (int i = 0; i < COUNT_OF(places); i++)
        REQUIRE(places[i].found == places[i].wanted[model], "%s: %d", places[i].name,
                (int)places[i].found);
}

#define HAS_TYPE(function, result, ...) \
    CHECK(__builtin_types_compatible_p(__typeof__(function), result(__VA_ARGS__)))
#define OPERATOR(function, ...) HAS_TYPE(function, asz_status, const asz_context *, __VA_ARGS__)

TEST(abi, signatures) {
    typedef const asz_tensor *T;
    typedef const asz_sample_options *sampling;
    typedef const asz_distance_options *measuring;
    OPERATOR(asz_copy, T, T);
    OPERATOR(asz_grid_sample, T, T, T, sampling);
    OPERATOR(asz_grid_sample_backward, T, T, T, T, T, sampling);
    OPERATOR(asz_affine_grid, T, T, bool);
    OPERATOR(asz_affine_grid_backward, T, T, bool);
    OPERATOR(asz_warp, T, T, T, sampling);
    OPERATOR(asz_resize, T, T, const asz_resize_options *);
    HAS_TYPE(asz_letterbox, asz_box, int64_t, int64_t, int64_t, int64_t);
    OPERATOR(asz_lens_grid, T, const asz_lens *);
    OPERATOR(asz_undistort, T, T, const asz_lens *, sampling);
    HAS_TYPE(asz_yuv_frame, asz_yuv, const void *, asz_yuv_layout, int64_t, int64_t, int64_t);
    OPERATOR(asz_yuv_to_rgb, T, const asz_yuv *);
    OPERATOR(asz_resize_yuv, T, const asz_yuv *, const asz_resize_options *);
    OPERATOR(asz_grid_sample_yuv, T, const asz_yuv *, T, sampling);
    OPERATOR(asz_warp_yuv, T, const asz_yuv *, T, sampling);
    OPERATOR(asz_undistort_yuv, T, const asz_yuv *, const asz_lens *, sampling);
    OPERATOR(asz_matmul, T, T, T);
    OPERATOR(asz_linear_quantized, T, T, T, T, const asz_quantized_options *);
    OPERATOR(asz_addmm, T, double, T, T, double, T);
    OPERATOR(asz_addmv, T, double, T, T, double, T);
    OPERATOR(asz_linear, T, T, T, T, const asz_linear_options *);
    OPERATOR(asz_linear_backward, T, T, T, T, T, T);
    OPERATOR(asz_cdist, T, T, T, measuring);
    OPERATOR(asz_cdist_backward, T, T, T, T, T, T, measuring);
    OPERATOR(asz_pdist, T, T, measuring);
    OPERATOR(asz_pdist_backward, T, T, T, T, measuring);
    OPERATOR(asz_knn, T, T, T, T, measuring);
    OPERATOR(asz_search, T, T, T, T, T, double, const asz_search_options *);
    HAS_TYPE(asz_tree_bytes, int64_t, T);
    OPERATOR(asz_tree_build, T, T);
    OPERATOR(asz_tree_search, T, T, T, T, T, double, const asz_search_options *);
    OPERATOR(asz_farthest_points, T, T, T, int64_t);
    OPERATOR(asz_deformable_attention, T, T, T, T, const asz_level *, int);
    OPERATOR(asz_deformable_attention_backward, T, T, T, T, T, T, T, const asz_level *, int);
    OPERATOR(asz_roi_align, T, T, T, T, const asz_roi_options *);
    OPERATOR(asz_roi_align_backward, T, T, T, T, const asz_roi_options *);
    OPERATOR(asz_masked_scatter, T, int64_t *, T, T);
    OPERATOR(asz_masked_scatter_backward, T, T, T, T);
    OPERATOR(asz_masked_select, T, int64_t *, T, T);
    OPERATOR(asz_masked_scatter_async, T, T, T, T);
    OPERATOR(asz_masked_select_async, T, T, T, T);
    OPERATOR(asz_masked_fill, T, T, double);
    OPERATOR(asz_masked_copy, T, T, T);
    OPERATOR(asz_mask_count, int64_t *, T);
    OPERATOR(asz_cuda_alloc, asz_tensor *, T);
    OPERATOR(asz_cuda_transfer, T, T);
    HAS_TYPE(asz_cuda_open, asz_status, asz_context *, int, void *);
    HAS_TYPE(asz_cuda_close, void, asz_context *);
    HAS_TYPE(asz_cuda_free, void, const asz_context *, asz_tensor *);
    HAS_TYPE(asz_cuda_synchronize, asz_status, const asz_context *);
    HAS_TYPE(asz_tensor_of, asz_tensor, const void *, asz_dtype, int, const int64_t *);
    HAS_TYPE(asz_permute, asz_tensor, T, const int *);
    HAS_TYPE(asz_transpose, asz_tensor, T, int, int);
    HAS_TYPE(asz_slice, asz_tensor, T, int, int64_t, int64_t, int64_t);
    HAS_TYPE(asz_expand, asz_tensor, T, int, const int64_t *);
    HAS_TYPE(asz_reshape, asz_tensor, T, int, const int64_t *);
    HAS_TYPE(asz_image, asz_tensor, const void *, asz_dtype, int64_t, int64_t, int64_t, int64_t);
    HAS_TYPE(asz_numel, int64_t, T);
    HAS_TYPE(asz_dtype_size, int, asz_dtype);
    HAS_TYPE(asz_context_hosted, asz_context, void);
    HAS_TYPE(asz_openmp, asz_threads, int);
    HAS_TYPE(asz_openblas, const asz_blas *, void);
    HAS_TYPE(asz_isa_available, bool, asz_isa);
    HAS_TYPE(asz_isa_best, asz_isa, void);
    HAS_TYPE(asz_isa_name, const char *, asz_isa);
    HAS_TYPE(asz_stack_bytes, int64_t, asz_isa);
    HAS_TYPE(asz_status_string, const char *, asz_status);
    HAS_TYPE(asz_version, const char *, void);
}
