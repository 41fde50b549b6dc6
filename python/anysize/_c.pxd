# include/anysize, for Cython. The C compiler checks these against the headers.
from libc.stdint cimport int64_t

cdef extern from "anysize/anysize.h" nogil:
    enum:
        ASZ_MAX_DIMS, ASZ_MAX_LEVELS

    ctypedef enum asz_dtype:
        ASZ_F32, ASZ_F64, ASZ_F16, ASZ_BF16, ASZ_BOOL, ASZ_U8, ASZ_I8, ASZ_U16, ASZ_I16
        ASZ_I32, ASZ_I64, ASZ_C64, ASZ_C128
    ctypedef enum asz_device:
        ASZ_CPU, ASZ_CUDA
    ctypedef enum asz_status:
        ASZ_OK, ASZ_ERR_SHAPE
    ctypedef int asz_interpolation
    ctypedef int asz_padding
    ctypedef int asz_coordinates
    ctypedef int asz_filter
    ctypedef int asz_alignment
    ctypedef int asz_lens_model
    ctypedef int asz_yuv_colors
    ctypedef int asz_metric
    ctypedef int asz_method
    ctypedef int asz_activation

    ctypedef struct asz_tensor:
        void *data
        asz_dtype dtype
        asz_device device
        int ndim
        int64_t shape[ASZ_MAX_DIMS]
        int64_t stride[ASZ_MAX_DIMS]
    ctypedef const asz_tensor *tensor "const asz_tensor *"

    ctypedef struct asz_error:
        char message[160]
    ctypedef struct asz_threads:
        void (*parallel_for)(void *, int64_t, void (*)(void *, int64_t) noexcept nogil, void *) noexcept nogil
        void *pool
        int count
    ctypedef struct asz_cuda
    ctypedef struct asz_context:
        asz_error *error
        asz_threads threads
        asz_cuda *cuda
    ctypedef const asz_context *context "const asz_context *"

    ctypedef struct asz_sample_options:
        asz_interpolation interpolation
        asz_padding padding
        asz_coordinates coordinates
        bint align_corners
        double fill
        tensor scale
        tensor bias
    ctypedef struct asz_resize_options:
        asz_filter filter
        asz_alignment alignment
        bint antialias
        tensor scale
        tensor bias
        tensor letterbox
    ctypedef struct asz_box:
        int64_t top, left, height, width
    ctypedef struct asz_lens:
        asz_lens_model model
        double camera[9]
        double distortion[14]
        double rotation[9]
        double projection[9]
    ctypedef struct asz_yuv:
        asz_tensor y, u, v
        asz_yuv_colors colors
    ctypedef struct asz_distance_options:
        asz_metric metric
        asz_method method
        double p
    ctypedef struct asz_search_options:
        asz_distance_options distance
    ctypedef struct asz_quantized_options:
        int input_zero, output_zero, least, most
        tensor scale, multiplier, shift
    ctypedef struct asz_linear_options:
        asz_activation activation
    ctypedef struct asz_level:
        int64_t height, width, points
    ctypedef struct asz_roi_options:
        double scale
        int samples
        bint unaligned

    asz_threads asz_openmp(int)
    asz_status asz_copy(context, tensor, tensor)

    asz_status asz_grid_sample(context, tensor, tensor, tensor, const asz_sample_options *)
    asz_status asz_warp(context, tensor, tensor, tensor, const asz_sample_options *)
    asz_status asz_grid_sample_backward(
        context, tensor, tensor, tensor, tensor, tensor, const asz_sample_options *)
    asz_status asz_affine_grid(context, tensor, tensor, bint)
    asz_status asz_affine_grid_backward(context, tensor, tensor, bint)

    asz_status asz_resize(context, tensor, tensor, const asz_resize_options *)
    asz_box asz_letterbox(int64_t, int64_t, int64_t, int64_t)

    asz_status asz_lens_grid(context, tensor, const asz_lens *)
    asz_status asz_undistort(context, tensor, tensor, const asz_lens *, const asz_sample_options *)
    asz_status asz_yuv_to_rgb(context, tensor, const asz_yuv *)
    asz_status asz_resize_yuv(context, tensor, const asz_yuv *, const asz_resize_options *)
    asz_status asz_grid_sample_yuv(
        context, tensor, const asz_yuv *, tensor, const asz_sample_options *)
    asz_status asz_warp_yuv(context, tensor, const asz_yuv *, tensor, const asz_sample_options *)
    asz_status asz_undistort_yuv(
        context, tensor, const asz_yuv *, const asz_lens *, const asz_sample_options *)

    asz_status asz_matmul(context, tensor, tensor, tensor)
    asz_status asz_addmm(context, tensor, double, tensor, tensor, double, tensor)
    asz_status asz_addmv(context, tensor, double, tensor, tensor, double, tensor)
    asz_status asz_linear(context, tensor, tensor, tensor, tensor, const asz_linear_options *)
    asz_status asz_linear_quantized(
        context, tensor, tensor, tensor, tensor, const asz_quantized_options *)
    asz_status asz_linear_backward(context, tensor, tensor, tensor, tensor, tensor, tensor)

    asz_status asz_cdist(context, tensor, tensor, tensor, const asz_distance_options *)
    asz_status asz_cdist_backward(
        context, tensor, tensor, tensor, tensor, tensor, tensor, const asz_distance_options *)
    asz_status asz_pdist(context, tensor, tensor, const asz_distance_options *)
    asz_status asz_pdist_backward(
        context, tensor, tensor, tensor, tensor, const asz_distance_options *)
    asz_status asz_knn(context, tensor, tensor, tensor, tensor, const asz_distance_options *)

    asz_status asz_search(
        context, tensor, tensor, tensor, tensor, tensor, double, const asz_search_options *)
    int64_t asz_tree_bytes(tensor)
    asz_status asz_tree_build(context, tensor, tensor)
    asz_status asz_tree_search(
        context, tensor, tensor, tensor, tensor, tensor, double, const asz_search_options *)
    asz_status asz_farthest_points(context, tensor, tensor, tensor, int64_t)

    asz_status asz_deformable_attention(
        context, tensor, tensor, tensor, tensor, const asz_level *, int)
    asz_status asz_deformable_attention_backward(
        context, tensor, tensor, tensor, tensor, tensor, tensor, tensor, const asz_level *, int)
    asz_status asz_roi_align(context, tensor, tensor, tensor, tensor, const asz_roi_options *)
    asz_status asz_roi_align_backward(
        context, tensor, tensor, tensor, tensor, const asz_roi_options *)

    asz_status asz_masked_scatter(context, tensor, int64_t *, tensor, tensor)
    asz_status asz_masked_scatter_backward(context, tensor, tensor, tensor, tensor)
    asz_status asz_masked_select(context, tensor, int64_t *, tensor, tensor)
    asz_status asz_masked_fill(context, tensor, tensor, double)
    asz_status asz_masked_copy(context, tensor, tensor, tensor)
    asz_status asz_mask_count(context, int64_t *, tensor)
