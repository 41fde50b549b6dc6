#include <anysize/camera.h>

#include "core/arith.h"

/* Sizes and places in bytes. */
typedef struct {
    int64_t start, rows, row_bytes, columns, step;
} plane;

static asz_tensor view_of(const void *data, plane p) {
    const char *const first =
        p.rows > 0 && p.columns > 0 && data ? (const char *)data + p.start : data;
    return (asz_tensor){.data = (void *)first,
                        .dtype = ASZ_U8,
                        .ndim = 4,
                        .shape = {1, 1, p.rows, p.columns},
                        .stride = {0, 0, p.row_bytes, p.step}};
}

asz_yuv asz_yuv_frame(const void *data, asz_yuv_layout layout, int64_t height, int64_t width,
                      int64_t row_bytes) {
    /* No frame spans more than this many bytes for each of its rows, or of its first plane's. */
    enum { ROOM = 8 };
    const asz_yuv invalid = {.y.ndim = -1, .u.ndim = -1, .v.ndim = -1};
    if ((unsigned)layout > ASZ_YUV_UYVY || height < 0 || width < 0 || row_bytes < 0 ||
        mul_saturated(max64(height, 1), max64(max64(row_bytes, width), 1)) > INT64_MAX / ROOM)
        return invalid;

    const int64_t half_width = width - width / 2, half_height = height - height / 2;
    plane y = {0, height, row_bytes ? row_bytes : width, width, 1},
          first = {height * y.row_bytes, half_height, 0, half_width, 0};
    int64_t to_second = 0;
    switch (layout) {
    case ASZ_YUV_NV12:
    case ASZ_YUV_NV21:
        first.row_bytes = row_bytes ? row_bytes : 2 * half_width;
        first.step = 2;
        to_second = 1;
        break;
    case ASZ_YUV_I420:
    case ASZ_YUV_YV12:
        first.row_bytes = y.row_bytes - y.row_bytes / 2;
        first.step = 1;
        to_second = half_height * first.row_bytes;
        break;
    case ASZ_YUV_YUYV:
    case ASZ_YUV_UYVY:
        y = (plane){layout == ASZ_YUV_UYVY, height, row_bytes ? row_bytes : 4 * half_width, width,
                    2};
        first = (plane){layout == ASZ_YUV_YUYV, height, y.row_bytes, half_width, 4};
        to_second = 2;
        break;
    }
    plane second = first;
    second.start += to_second;
    if (y.row_bytes < width * y.step || first.row_bytes < half_width * first.step ||
        max64(height * y.row_bytes, second.start + second.rows * second.row_bytes) > PTRDIFF_MAX)
        return invalid;
    const bool v_first = layout == ASZ_YUV_NV21 || layout == ASZ_YUV_YV12;
    return (asz_yuv){.y = view_of(data, y),
                     .u = view_of(data, v_first ? second : first),
                     .v = view_of(data, v_first ? first : second)};
}
