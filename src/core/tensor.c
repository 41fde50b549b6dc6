/* Making views, and views of views. */
#include <anysize/tensor.h>

#include "core/extent.h"

static asz_tensor invalid_view(void) { return (asz_tensor){.ndim = -1}; }

static bool is_view(const asz_tensor *t) {
    return t && dtype_is_valid(t->dtype) && shape_is_valid(t->ndim, t->shape);
}

static bool has_dim(const asz_tensor *t, int dim) { return dim >= 0 && dim < t->ndim; }

int asz_dtype_size(asz_dtype dtype) { return dtype_is_valid(dtype) ? dtype_size(dtype) : 0; }

int64_t asz_numel(const asz_tensor *t) { return is_view(t) ? shape_count(t->ndim, t->shape) : -1; }

asz_tensor asz_tensor_of(const void *data, asz_dtype dtype, int ndim, const int64_t *shape) {
    if (!dtype_is_valid(dtype) || !shape_is_valid(ndim, shape))
        return invalid_view();
    asz_tensor t = {.data = (void *)data, .dtype = dtype, .ndim = ndim};
    /* A stride saturates only in a view that is empty, or that operators refuse as too large. */
    int64_t stride = 1;
    for (int d = ndim - 1; d >= 0; d--) {
        t.shape[d] = shape[d];
        t.stride[d] = stride;
        stride = mul_saturated(stride, max64(shape[d], 1));
    }
    return t;
}

asz_tensor asz_image(const void *data, asz_dtype dtype, int64_t height, int64_t width,
                     int64_t channels, int64_t row_bytes) {
    asz_tensor rows = ASZ_TENSOR(data, dtype, 1, height, width, channels);
    if (rows.ndim >= 0 && row_bytes != 0) {
        const int64_t row = row_bytes / dtype_size(dtype);
        if (row_bytes % dtype_size(dtype) ||
            magnitude(row) < (uint64_t)mul_saturated(width, channels))
            return invalid_view();
        rows.stride[1] = row;
        if (!mul_fits(row, height, &rows.stride[0]))
            rows.stride[0] = 0;
    }
    return asz_permute(&rows, (const int[]){0, 3, 1, 2});
}

asz_tensor asz_permute(const asz_tensor *t, const int *order) {
    if (!is_view(t) || (t->ndim > 0 && !order))
        return invalid_view();
    asz_tensor view = *t;
    unsigned seen = 0;
    for (int d = 0; d < t->ndim; d++) {
        if (!has_dim(t, order[d]) || (seen >> order[d] & 1))
            return invalid_view();
        seen |= 1U << order[d];
        view.shape[d] = t->shape[order[d]];
        view.stride[d] = t->stride[order[d]];
    }
    return view;
}

asz_tensor asz_transpose(const asz_tensor *t, int dim0, int dim1) {
    if (!is_view(t) || !has_dim(t, dim0) || !has_dim(t, dim1))
        return invalid_view();
    int order[ASZ_MAX_DIMS] = {0, 1, 2, 3, 4, 5, 6, 7};
    order[dim0] = dim1;
    order[dim1] = dim0;
    return asz_permute(t, order);
}

asz_tensor asz_slice(const asz_tensor *t, int dim, int64_t start, int64_t stop, int64_t step) {
    asz_extent extent;
    if (!is_view(t) || !has_dim(t, dim) || step == 0 || !measure_extent(t, &extent))
        return invalid_view();
    const int64_t size = t->shape[dim];
    if (step > 0 ? start < 0 || start > stop || stop > size
                 : stop < -1 || stop > start || start >= size)
        return invalid_view();

    asz_tensor view = *t;
    view.shape[dim] =
        start == stop ? 0 : (int64_t)((magnitude(stop - start) - 1) / magnitude(step)) + 1;
    if (extent.count == 0 || start == stop)
        return view;
    if (view.shape[dim] > 1)
        view.stride[dim] *= step;
    if (t->data)
        view.data = (char *)t->data + start * byte_stride(t, dim);
    return view;
}

asz_tensor asz_expand(const asz_tensor *t, int ndim, const int64_t *shape) {
    if (!is_view(t) || !shape_is_valid(ndim, shape) || ndim < t->ndim)
        return invalid_view();
    asz_tensor view = {.data = t->data, .dtype = t->dtype, .device = t->device, .ndim = ndim};
    for (int d = 0; d < ndim; d++) {
        const int from = d - (ndim - t->ndim);
        view.shape[d] = shape[d];
        if (from >= 0 && t->shape[from] == shape[d])
            view.stride[d] = t->stride[from];
        else if (from >= 0 && t->shape[from] != 1)
            return invalid_view();
    }
    return view;
}

/* Copies `wanted` to `shape`, with a size of -1 replaced by the one that gives `count` elements. */
static bool infer_shape(int64_t *shape, int ndim, const int64_t *wanted, int64_t count) {
    if (ndim < 0 || ndim > ASZ_MAX_DIMS || (ndim > 0 && !wanted))
        return false;
    int open = -1;
    for (int d = 0; d < ndim; d++) {
        shape[d] = wanted[d];
        if (wanted[d] == -1 && open < 0) {
            open = d;
            shape[d] = 1;
        }
    }
    if (!shape_is_valid(ndim, shape))
        return false;
    const int64_t known = shape_count(ndim, shape);
    if (open < 0)
        return known == count;
    if (known <= 0)
        return false;
    shape[open] = count / known;
    return count % known == 0;
}

asz_tensor asz_reshape(const asz_tensor *t, int ndim, const int64_t *shape) {
    asz_extent extent;
    int64_t sizes[ASZ_MAX_DIMS];
    if (!is_view(t) || !measure_extent(t, &extent) ||
        !infer_shape(sizes, ndim, shape, extent.count))
        return invalid_view();
    asz_tensor view = asz_tensor_of(t->data, t->dtype, ndim, sizes);
    view.device = t->device;
    if (extent.count == 0)
        return view;

    /* From the innermost out, each new dimension is cut from a run of evenly spaced elements, which
     * grows by the next old dimension for as long as that continues it. */
    int64_t run = 1, step = 1;
    int from = t->ndim;
    for (int d = ndim - 1; d >= 0; d--) {
        while (run % sizes[d] != 0) {
            from--; /* The counts agree, so the old dimensions cannot run out. */
            int64_t next;
            if (run == 1)
                step = t->stride[from];
            else if (t->shape[from] > 1 && (!mul_fits(run, step, &next) || next != t->stride[from]))
                return invalid_view();
            run *= t->shape[from];
        }
        view.stride[d] = step;
        run /= sizes[d];
        if (run > 1)
            step *= sizes[d];
    }
    return view;
}
