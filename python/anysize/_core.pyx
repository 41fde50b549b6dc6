# cython: language_level=3, binding=False, always_allow_keywords=False
# cython: boundscheck=False, wraparound=False, cdivision=True
"""The library's calls, compiled. Each takes a context, its outputs, its inputs and its options, and
runs without the GIL."""

cimport cython
cimport numpy as np
from cpython.number cimport PyIndex_Check
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t
from libc.string cimport memset

from ._c cimport *

import numpy

from ._binding import Error

np.import_array()

include "_arrays.pxi"
include "_views.pxi"
include "_calls.pxi"


cdef asz_sample_options sampling(tuple given, tensor scale, tensor bias) except *:
    """((interpolation, padding, coordinates), align_corners, fill)"""
    cdef tuple modes = given[0]
    return asz_sample_options(
        modes[0], modes[1], modes[2], given[1], number("fill", given[2]), scale, bias)


cdef asz_resize_options resizing(tuple given, tensor *t) except *:
    """(filter, alignment, antialias), and the tensors scale, bias and letterbox."""
    cdef asz_resize_options options
    memset(&options, 0, sizeof(options))
    options.filter, options.alignment, options.antialias = given
    options.scale, options.bias, options.letterbox = t[0], t[1], t[2]
    return options


cdef asz_lens lens_of(tuple given) except *:
    """(model, the doubles in order)"""
    cdef asz_lens lens
    memset(&lens, 0, sizeof(lens))
    lens.model, numbers = given
    lens.camera, lens.distortion = numbers[:9], numbers[9:23]
    lens.rotation, lens.projection = numbers[23:32], numbers[32:]
    return lens


cdef asz_yuv frame_of(tensor *planes, int colors) except *:
    cdef asz_yuv frame
    if planes[0] == NULL or planes[1] == NULL or planes[2] == NULL:
        raise TypeError("a frame needs all three planes")
    memset(&frame, 0, sizeof(frame))
    frame.y, frame.u, frame.v, frame.colors = planes[0][0], planes[1][0], planes[2][0], colors
    return frame


cdef asz_distance_options measuring(tuple given) except *:
    """(metric, method, p)"""
    return asz_distance_options(given[0], given[1], number("p", given[2]))


cdef asz_search_options searching(tuple given) except *:
    cdef asz_search_options options
    memset(&options, 0, sizeof(options))
    options.distance = measuring(given)
    return options


cdef int read_levels(asz_level *levels, numbers) except -1:
    """Returns their count. If that is too many to be read, the call refuses it."""
    cdef int i, count = len(numbers) // 3
    for i in range(min(count, <int>ASZ_MAX_LEVELS)):
        levels[i] = asz_level(numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2])
    return count


cdef asz_roi_options aligning(tuple given) except *:
    """(scale, samples, unaligned)"""
    cdef asz_roi_options options
    memset(&options, 0, sizeof(options))
    options.scale = number("scale", given[0])
    options.samples, options.unaligned = given[1:]
    return options


def copy(how, dst, src):
    cdef Call call
    cdef tensor *t = begin(&call, how, (dst, src))
    with nogil:
        status = asz_copy(&call.context, t[0], t[1])
    finish(&call, status)


def grid_sample(how, out, input, grid, scale, bias, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, input, grid, scale, bias))
    cdef asz_sample_options options = sampling(given, t[3], t[4])
    with nogil:
        status = asz_grid_sample(&call.context, t[0], t[1], t[2], &options)
    finish(&call, status)


def warp(how, out, input, transform, scale, bias, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, input, transform, scale, bias))
    cdef asz_sample_options options = sampling(given, t[3], t[4])
    with nogil:
        status = asz_warp(&call.context, t[0], t[1], t[2], &options)
    finish(&call, status)


def grid_sample_backward(
    how, grad_input, grad_grid, grad_out, input, grid, scale, bias, tuple given
):
    cdef Call call
    cdef tensor *t = begin(&call, how, (grad_input, grad_grid, grad_out, input, grid, scale, bias))
    cdef asz_sample_options options = sampling(given, t[5], t[6])
    with nogil:
        status = asz_grid_sample_backward(&call.context, t[0], t[1], t[2], t[3], t[4], &options)
    finish(&call, status)


def affine_grid(how, grid, theta, bint align_corners):
    cdef Call call
    cdef tensor *t = begin(&call, how, (grid, theta))
    with nogil:
        status = asz_affine_grid(&call.context, t[0], t[1], align_corners)
    finish(&call, status)


def affine_grid_backward(how, grad_theta, grad_grid, bint align_corners):
    cdef Call call
    cdef tensor *t = begin(&call, how, (grad_theta, grad_grid))
    with nogil:
        status = asz_affine_grid_backward(&call.context, t[0], t[1], align_corners)
    finish(&call, status)


def resize(how, out, input, scale, bias, letterbox, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, input, scale, bias, letterbox))
    cdef asz_resize_options options = resizing(given, t + 2)
    with nogil:
        status = asz_resize(&call.context, t[0], t[1], &options)
    finish(&call, status)


def letterbox(int64_t height, int64_t width, int64_t out_height, int64_t out_width):
    cdef asz_box box = asz_letterbox(height, width, out_height, out_width)
    return box.top, box.left, box.height, box.width


def lens_grid(how, grid, tuple lens):
    cdef Call call
    cdef tensor *t = begin(&call, how, (grid,))
    cdef asz_lens through = lens_of(lens)
    with nogil:
        status = asz_lens_grid(&call.context, t[0], &through)
    finish(&call, status)


def undistort(how, out, input, scale, bias, tuple lens, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, input, scale, bias))
    cdef asz_lens through = lens_of(lens)
    cdef asz_sample_options options = sampling(given, t[2], t[3])
    with nogil:
        status = asz_undistort(&call.context, t[0], t[1], &through, &options)
    finish(&call, status)


def yuv_to_rgb(how, out, y, u, v, int colors):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, y, u, v))
    cdef asz_yuv frame = frame_of(t + 1, colors)
    with nogil:
        status = asz_yuv_to_rgb(&call.context, t[0], &frame)
    finish(&call, status)


def resize_yuv(how, out, y, u, v, scale, bias, letterbox, int colors, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, y, u, v, scale, bias, letterbox))
    cdef asz_yuv frame = frame_of(t + 1, colors)
    cdef asz_resize_options options = resizing(given, t + 4)
    with nogil:
        status = asz_resize_yuv(&call.context, t[0], &frame, &options)
    finish(&call, status)


def grid_sample_yuv(how, out, y, u, v, grid, scale, bias, int colors, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, y, u, v, grid, scale, bias))
    cdef asz_yuv frame = frame_of(t + 1, colors)
    cdef asz_sample_options options = sampling(given, t[5], t[6])
    with nogil:
        status = asz_grid_sample_yuv(&call.context, t[0], &frame, t[4], &options)
    finish(&call, status)


def warp_yuv(how, out, y, u, v, transform, scale, bias, int colors, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, y, u, v, transform, scale, bias))
    cdef asz_yuv frame = frame_of(t + 1, colors)
    cdef asz_sample_options options = sampling(given, t[5], t[6])
    with nogil:
        status = asz_warp_yuv(&call.context, t[0], &frame, t[4], &options)
    finish(&call, status)


def undistort_yuv(how, out, y, u, v, scale, bias, int colors, tuple lens, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, y, u, v, scale, bias))
    cdef asz_yuv frame = frame_of(t + 1, colors)
    cdef asz_lens through = lens_of(lens)
    cdef asz_sample_options options = sampling(given, t[4], t[5])
    with nogil:
        status = asz_undistort_yuv(&call.context, t[0], &frame, &through, &options)
    finish(&call, status)


def matmul(how, out, a, b):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, a, b))
    with nogil:
        status = asz_matmul(&call.context, t[0], t[1], t[2])
    finish(&call, status)


def addmm(how, out, a, b, c, alpha, beta):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, a, b, c))
    cdef double of_product = number("alpha", alpha), of_c = number("beta", beta)
    with nogil:
        status = asz_addmm(&call.context, t[0], of_product, t[1], t[2], of_c, t[3])
    finish(&call, status)


def addmv(how, out, a, x, c, alpha, beta):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, a, x, c))
    cdef double of_product = number("alpha", alpha), of_c = number("beta", beta)
    with nogil:
        status = asz_addmv(&call.context, t[0], of_product, t[1], t[2], of_c, t[3])
    finish(&call, status)


def linear(how, out, x, weight, bias, int activation):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, x, weight, bias))
    cdef asz_linear_options options = asz_linear_options(activation)
    with nogil:
        status = asz_linear(&call.context, t[0], t[1], t[2], t[3], &options)
    finish(&call, status)


def linear_quantized(how, out, x, weight, bias, scale, multiplier, shift, tuple levels):
    """levels: (input_zero, output_zero, least, most)"""
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, x, weight, bias, scale, multiplier, shift))
    cdef asz_quantized_options options
    memset(&options, 0, sizeof(options))
    options.input_zero, options.output_zero, options.least, options.most = levels
    options.scale, options.multiplier, options.shift = t[4], t[5], t[6]
    with nogil:
        status = asz_linear_quantized(&call.context, t[0], t[1], t[2], t[3], &options)
    finish(&call, status)


def linear_backward(how, grad_x, grad_weight, grad_bias, grad_out, x, weight):
    cdef Call call
    cdef tensor *t = begin(&call, how, (grad_x, grad_weight, grad_bias, grad_out, x, weight))
    with nogil:
        status = asz_linear_backward(&call.context, t[0], t[1], t[2], t[3], t[4], t[5])
    finish(&call, status)


def cdist(how, out, x, y, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, x, y))
    cdef asz_distance_options options = measuring(given)
    with nogil:
        status = asz_cdist(&call.context, t[0], t[1], t[2], &options)
    finish(&call, status)


def cdist_backward(how, grad_x, grad_y, grad_out, x, y, distances, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (grad_x, grad_y, grad_out, x, y, distances))
    cdef asz_distance_options options = measuring(given)
    with nogil:
        status = asz_cdist_backward(&call.context, t[0], t[1], t[2], t[3], t[4], t[5], &options)
    finish(&call, status)


def pdist(how, out, x, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, x))
    cdef asz_distance_options options = measuring(given)
    with nogil:
        status = asz_pdist(&call.context, t[0], t[1], &options)
    finish(&call, status)


def pdist_backward(how, grad_x, grad_out, x, distances, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (grad_x, grad_out, x, distances))
    cdef asz_distance_options options = measuring(given)
    with nogil:
        status = asz_pdist_backward(&call.context, t[0], t[1], t[2], t[3], &options)
    finish(&call, status)


def knn(how, distances, indices, queries, points, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (distances, indices, queries, points))
    cdef asz_distance_options options = measuring(given)
    with nogil:
        status = asz_knn(&call.context, t[0], t[1], t[2], t[3], &options)
    finish(&call, status)


def search(how, distances, indices, counts, queries, points, radius, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (distances, indices, counts, queries, points))
    cdef asz_search_options options = searching(given)
    cdef double reach = number("radius", radius)
    with nogil:
        status = asz_search(&call.context, t[0], t[1], t[2], t[3], t[4], reach, &options)
    finish(&call, status)


def tree_bytes(int64_t count, int64_t dimensions, int dtype):
    cdef asz_tensor points
    memset(&points, 0, sizeof(points))
    points.dtype, points.ndim = <asz_dtype>dtype, 2
    points.shape[0], points.shape[1] = count, dimensions
    return asz_tree_bytes(&points)


def tree_build(how, tree, points):
    cdef Call call
    cdef tensor *t = begin(&call, how, (tree, points))
    with nogil:
        status = asz_tree_build(&call.context, t[0], t[1])
    finish(&call, status)


def tree_search(how, distances, indices, counts, queries, tree, radius, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (distances, indices, counts, queries, tree))
    cdef asz_search_options options = searching(given)
    cdef double reach = number("radius", radius)
    with nogil:
        status = asz_tree_search(&call.context, t[0], t[1], t[2], t[3], t[4], reach, &options)
    finish(&call, status)


def farthest_points(how, indices, squares, points, int64_t first):
    cdef Call call
    cdef tensor *t = begin(&call, how, (indices, squares, points))
    with nogil:
        status = asz_farthest_points(&call.context, t[0], t[1], t[2], first)
    finish(&call, status)


def deformable_attention(how, out, value, locations, weights, numbers):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, value, locations, weights))
    cdef asz_level levels[ASZ_MAX_LEVELS]
    cdef int count = read_levels(levels, numbers)
    with nogil:
        status = asz_deformable_attention(&call.context, t[0], t[1], t[2], t[3], levels, count)
    finish(&call, status)


def deformable_attention_backward(
    how, of_value, of_locations, of_weights, grad_out, value, locations, weights, numbers
):
    cdef Call call
    cdef tensor *t = begin(
        &call, how, (of_value, of_locations, of_weights, grad_out, value, locations, weights))
    cdef asz_level levels[ASZ_MAX_LEVELS]
    cdef int count = read_levels(levels, numbers)
    with nogil:
        status = asz_deformable_attention_backward(
            &call.context, t[0], t[1], t[2], t[3], t[4], t[5], t[6], levels, count)
    finish(&call, status)


def roi_align(how, out, input, boxes, images, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, input, boxes, images))
    cdef asz_roi_options options = aligning(given)
    with nogil:
        status = asz_roi_align(&call.context, t[0], t[1], t[2], t[3], &options)
    finish(&call, status)


def roi_align_backward(how, grad_input, grad_out, boxes, images, tuple given):
    cdef Call call
    cdef tensor *t = begin(&call, how, (grad_input, grad_out, boxes, images))
    cdef asz_roi_options options = aligning(given)
    with nogil:
        status = asz_roi_align_backward(&call.context, t[0], t[1], t[2], t[3], &options)
    finish(&call, status)


def masked_scatter(how, data, mask, source):
    cdef Call call
    cdef tensor *t = begin(&call, how, (data, mask, source))
    with nogil:
        status = asz_masked_scatter(&call.context, t[0], NULL, t[1], t[2])
    finish(&call, status)


def masked_scatter_backward(how, grad_data, grad_source, grad_out, mask):
    cdef Call call
    cdef tensor *t = begin(&call, how, (grad_data, grad_source, grad_out, mask))
    with nogil:
        status = asz_masked_scatter_backward(&call.context, t[0], t[1], t[2], t[3])
    finish(&call, status)


def masked_select(how, out, input, mask):
    cdef Call call
    cdef tensor *t = begin(&call, how, (out, input, mask))
    cdef int64_t count = 0
    with nogil:
        status = asz_masked_select(&call.context, t[0], &count, t[1], t[2])
    finish(&call, status)
    return count


def masked_fill(how, data, mask, double value):
    cdef Call call
    cdef tensor *t = begin(&call, how, (data, mask))
    with nogil:
        status = asz_masked_fill(&call.context, t[0], t[1], value)
    finish(&call, status)


def masked_copy(how, data, mask, source):
    cdef Call call
    cdef tensor *t = begin(&call, how, (data, mask, source))
    with nogil:
        status = asz_masked_copy(&call.context, t[0], t[1], t[2])
    finish(&call, status)


def mask_count(how, mask):
    cdef Call call
    cdef tensor *t = begin(&call, how, (mask,))
    cdef int64_t count = 0
    with nogil:
        status = asz_mask_count(&call.context, &count, t[0])
    finish(&call, status)
    return count
