#include "core/check.h"

#include <string.h>

#include "core/isa_traits.h"
#include "core/overlap.h"

static asz_status check_context(asz_call *call) {
    const asz_context *ctx = call->context;
    TRY(check_option(call, "instruction set", (int)ctx->isa, ISA_SLOTS - 1));
    if (ctx->isa == ASZ_ISA_BEST)
        call->isa = asz_isa_best();
    else if (!asz_isa_available(ctx->isa))
        return REFUSE(call, ASZ_ERR_UNSUPPORTED, "this build or processor lacks %s",
                      asz_isa_name(ctx->isa));
    if (ctx->threads.count > 1 && !ctx->threads.parallel_for)
        return REFUSE(call, ASZ_ERR_ARGUMENT,
                      "threads.count is %d but threads.parallel_for is NULL", ctx->threads.count);
    if (ctx->cuda && !ASZ_WITH_GPU)
        return REFUSE(call, ASZ_ERR_UNSUPPORTED,
                      "the context has cuda set, but this build cannot use a GPU");
    return ASZ_OK;
}

static NOINLINE asz_status refuse_dtype(const asz_call *call, const asz_operand *operand) {
    char allowed[ASZ_C128 * sizeof ", bf16"];
    char *end = allowed;
    for (asz_dtype dtype = ASZ_F32; dtype <= ASZ_C128; dtype++) {
        if (!dtype_in(dtype, operand->dtypes))
            continue;
        for (const char *text = end == allowed ? "" : ", "; *text; text++)
            *end++ = *text;
        for (const char *text = dtype_name(dtype); *text; text++)
            *end++ = *text;
    }
    *end = '\0';
    return REFUSE(call, ASZ_ERR_DTYPE, "%s has dtype %s but must have one of %s", operand->name,
                  dtype_name(operand->view->dtype), allowed);
}

static asz_status check_operand(asz_call *call, asz_operand *operand) {
    const char *name = operand->name;
    const asz_tensor *t = operand->view;
    if (!t)
        return operand->role & ROLE_OPTIONAL ? ASZ_OK
                                             : REFUSE(call, ASZ_ERR_ARGUMENT, "%s is NULL", name);
    if (t->ndim < 0)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "%s is an invalid view (ndim is %d)", name, t->ndim);
    if (t->ndim > ASZ_MAX_DIMS)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "%s has %d dimensions, and the limit is %d", name,
                      t->ndim, ASZ_MAX_DIMS);
    if (!shape_is_valid(t->ndim, t->shape))
        return REFUSE(call, ASZ_ERR_ARGUMENT, "%s has a negative size: %p", name, SHAPE(t));

    if (!dtype_is_valid(t->dtype))
        return REFUSE(call, ASZ_ERR_DTYPE, "%s has unknown dtype %d", name, (int)t->dtype);
    if (!dtype_in(t->dtype, operand->dtypes))
        return refuse_dtype(call, operand);
    if (!dtype_in(t->dtype, ASZ_DTYPES) && !(operand->role & ROLE_UNCONVERTED))
        return REFUSE(call, ASZ_ERR_UNSUPPORTED, "%s has dtype %s, which this build leaves out",
                      name, dtype_name(t->dtype));
    suit_isa(call, t->dtype == ASZ_F64 && !(operand->role & ROLE_UNCONVERTED));
    const asz_cuda *gpu = operand->role & ROLE_ON_HOST ? NULL : gpu_of(call);
    if (t->device != (gpu ? ASZ_CUDA : ASZ_CPU))
        return REFUSE(call, ASZ_ERR_DEVICE, "%s is on device %d but the context runs on %s", name,
                      (int)t->device, gpu ? "a GPU" : "the CPU");
    if (!measure_extent(t, &operand->extent))
        return REFUSE(call, ASZ_ERR_TOO_LARGE, "%s %s: %p", name,
                      operand->extent.count < 0 ? "has more than 2^63 - 1 elements"
                                                : "spans more bytes than this machine can address",
                      SHAPE(t));
    if (operand->extent.count == 0)
        return ASZ_OK;
    if (!t->data)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "%s has shape %p but its data is NULL", name,
                      SHAPE(t));
    if ((uintptr_t)t->data & (uintptr_t)(dtype_alignment(t->dtype) - 1))
        return REFUSE(call, ASZ_ERR_ARGUMENT,
                      "%s is misaligned: %s data must be aligned to %d bytes", name,
                      dtype_name(t->dtype), dtype_alignment(t->dtype));
    if (gpu && !gpu->holds(gpu, t->data))
        return REFUSE(call, ASZ_ERR_DEVICE,
                      "%s is marked ASZ_CUDA, but the context's GPU cannot reach its data", name);
    return ASZ_OK;
}

asz_status asz_begin_call(asz_call *call, const char *name, const asz_context *ctx,
                          asz_operand *operands, int count) {
    static const asz_context defaults = {0};
    call->name = name;
    call->context = ctx ? ctx : &defaults;
    call->isa = call->context->isa;
    TRY(check_context(call));
    for (int i = 0; i < count; i++)
        TRY(check_operand(call, &operands[i]));
    call->fits_32_bits = true;
    for (int i = 0; i < count && gpu_of(call); i++)
        if (max64(operands[i].extent.count, operands[i].extent.bytes) > INT32_MAX)
            call->fits_32_bits = false;
    return ASZ_OK;
}

static bool has_shape(const asz_tensor *t, int ndim, const int64_t *shape) {
    bool same = t->ndim == ndim;
    for (int d = 0; same && d < ndim; d++)
        same = t->shape[d] == shape[d];
    return same;
}

bool asz_same_view(const asz_tensor *a, const asz_tensor *b) {
    bool same = a->data == b->data && a->dtype == b->dtype && has_shape(a, b->ndim, b->shape);
    for (int d = 0; same && d < a->ndim; d++)
        same = a->shape[d] <= 1 || a->stride[d] == b->stride[d];
    return same;
}

asz_status asz_check_overlap(const asz_call *call, const asz_operand *operands, int count) {
    for (const asz_operand *out = operands; out < operands + count; out++) {
        if (!(out->role & ROLE_OUTPUT) || out->extent.count == 0)
            continue;
        if (asz_overlaps_itself(out->view))
            return REFUSE(call, ASZ_ERR_OVERLAP,
                          "%s overlaps itself: its strides do not keep the elements of %p apart",
                          out->name, SHAPE(out->view));
        for (const asz_operand *other = operands; other < operands + count; other++) {
            if (other == out || other->extent.count == 0)
                continue;
            if ((other->role & ROLE_IN_PLACE) && out == operands &&
                asz_same_view(out->view, other->view))
                continue;
            if (asz_overlaps(out->view, &out->extent, other->view, &other->extent))
                return REFUSE(call, ASZ_ERR_OVERLAP, "%s overlaps %s", out->name, other->name);
        }
    }
    return ASZ_OK;
}

asz_status asz_check_rank(const asz_call *call, const asz_operand *operand, int least, int most) {
    const asz_tensor *t = operand->view;
    if (!t || (t->ndim >= least && t->ndim <= most))
        return ASZ_OK;
    if (least == most)
        return REFUSE(call, ASZ_ERR_SHAPE, "%s must have %d dimensions but has %d: %p",
                      operand->name, least, t->ndim, SHAPE(t));
    return REFUSE(call, ASZ_ERR_SHAPE, "%s must have %d to %d dimensions but has %d: %p",
                  operand->name, least, most, t->ndim, SHAPE(t));
}

asz_status asz_check_shape(const asz_call *call, const asz_operand *operand, int ndim,
                           const int64_t *shape) {
    if (!operand->view || has_shape(operand->view, ndim, shape))
        return ASZ_OK;
    asz_tensor wanted = {.ndim = ndim};
    memcpy(wanted.shape, shape, (size_t)ndim * sizeof *shape);
    return REFUSE(call, ASZ_ERR_SHAPE, "%s has shape %p but must have %p", operand->name,
                  SHAPE(operand->view), SHAPE(&wanted));
}

asz_status asz_check_broadcast(const asz_call *call, const asz_operand *from,
                               const asz_operand *to) {
    if (!from->view || !to->view)
        return ASZ_OK;
    const int added = to->view->ndim - from->view->ndim;
    bool fits = added >= 0;
    for (int d = 0; fits && d < from->view->ndim; d++)
        fits = from->view->shape[d] == 1 || from->view->shape[d] == to->view->shape[d + added];
    if (!fits)
        return REFUSE(call, ASZ_ERR_SHAPE, "%s %p does not broadcast to %s %p", from->name,
                      SHAPE(from->view), to->name, SHAPE(to->view));
    return ASZ_OK;
}

asz_status asz_check_alike(const asz_call *call, const asz_operand *operands, int count,
                           const asz_operand *model) {
    for (const asz_operand *operand = operands; operand < operands + count; operand++)
        if (operand->view && operand->view->dtype != model->view->dtype)
            return REFUSE(call, ASZ_ERR_DTYPE, "%s has dtype %s but %s has %s", operand->name,
                          dtype_name(operand->view->dtype), model->name,
                          dtype_name(model->view->dtype));
    return ASZ_OK;
}

asz_status asz_check_together(const asz_call *call, const asz_operand *a, const asz_operand *b,
                              int trailing, int64_t *shape, int *ndim) {
    TRY(asz_check_rank(call, a, trailing, ASZ_MAX_DIMS));
    TRY(asz_check_rank(call, b, trailing, ASZ_MAX_DIMS));
    const int rank = (int)max64(a->view->ndim, b->view->ndim);
    *ndim = rank - trailing;
    for (int d = 0; d < *ndim; d++) {
        const int in_a = d - (rank - a->view->ndim), in_b = d - (rank - b->view->ndim);
        const int64_t of_a = in_a < 0 ? 1 : a->view->shape[in_a],
                      of_b = in_b < 0 ? 1 : b->view->shape[in_b];
        if (of_a != of_b && of_a != 1 && of_b != 1)
            return REFUSE(call, ASZ_ERR_SHAPE, "%s%s %p and %s %p do not broadcast together",
                          trailing ? "the batches of " : "", a->name, SHAPE(a->view), b->name,
                          SHAPE(b->view));
        shape[d] = of_a == 1 ? of_b : of_a;
    }
    return ASZ_OK;
}
