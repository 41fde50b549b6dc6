#include "mask/calls.h"

#include <math.h>
#include <string.h>

#include "kit/tensors.h"
#include "kit/test.h"

asz_status call_masked(const asz_context *ctx, const void *arguments, int variant) {
    const masking *m = arguments;
    int64_t count = -1, *wanted = variant ? NULL : &count;
    if (m->call == FILL)
        return CALLING(asz_masked_fill)(ctx, PLACED(&m->spread), PLACED(&m->mask), m->value);
    if (m->call == COPY)
        return CALLING(asz_masked_copy)(ctx, PLACED(&m->spread), PLACED(&m->mask),
                                        PLACED(&m->compact));
    if (m->call == BACKWARD)
        return CALLING(asz_masked_scatter_backward)(ctx, PLACED(m->grad_self),
                                                    PLACED(m->grad_source), PLACED(&m->spread),
                                                    PLACED(&m->mask));
    if (m->async)
        return m->call == SCATTER
                   ? CALLING(asz_masked_scatter_async)(ctx, PLACED(&m->spread), PLACED(m->count),
                                                       PLACED(&m->mask), PLACED(&m->compact))
                   : CALLING(asz_masked_select_async)(ctx, PLACED(&m->compact), PLACED(m->count),
                                                      PLACED(&m->spread), PLACED(&m->mask));
    const asz_status status =
        m->call == SCATTER ? CALLING(asz_masked_scatter)(ctx, PLACED(&m->spread), wanted,
                                                         PLACED(&m->mask), PLACED(&m->compact))
                           : CALLING(asz_masked_select)(ctx, PLACED(&m->compact), wanted,
                                                        PLACED(&m->spread), PLACED(&m->mask));
    CHECK(variant || m->trues < 0 || count == m->trues);
    return status;
}

static asz_status call_count(const asz_context *ctx, const void *arguments, int variant) {
    const masking *m = arguments;
    int64_t count = -1;
    (void)variant;
    const asz_status status = CALLING(asz_mask_count)(ctx, &count, PLACED(&m->mask));
    CHECK(count == m->trues);
    return status;
}

static bool is_true(const asz_tensor *mask, const asz_tensor *whole, const int64_t *index) {
    return *(const char *)oracle_address(mask, index + whole->ndim - mask->ndim) != 0;
}

/* `spread`, broadcast together with the mask. */
static asz_tensor whole_of(const masking *m) {
    const int ndim = m->spread.ndim > m->mask.ndim ? m->spread.ndim : m->mask.ndim;
    int64_t shape[ASZ_MAX_DIMS] = {0};
    for (int d = 1; d <= ndim; d++) {
        shape[ndim - d] = d <= m->spread.ndim ? m->spread.shape[m->spread.ndim - d] : 1;
        if (shape[ndim - d] == 1 && d <= m->mask.ndim)
            shape[ndim - d] = m->mask.shape[m->mask.ndim - d];
    }
    return asz_expand(&m->spread, ndim, shape);
}

int64_t count_trues(const masking *m) {
    const asz_tensor whole = whole_of(m);
    int64_t trues = 0;
    ORACLE_EACH(&whole, e) {
        trues += is_true(&m->mask, &whole, e.index);
    }
    return trues;
}

void check_masking(masking m) {
    const asz_dtype dtype = m.spread.dtype;
    const asz_tensor whole = whole_of(&m),
                     whole_mask = asz_expand(&m.mask, whole.ndim, whole.shape);
    const bool has_compact =
        m.call == BACKWARD ? m.grad_source != NULL : m.call != FILL && m.call != COPY;
    m.trues = count_trues(&m);
    kit_describe_more(" call %d", m.call);
    kit_describe_tensor("spread", &m.spread);
    kit_describe_tensor("mask", &m.mask);
    kit_describe_tensor("compact", &m.compact);
    kit_check(
        &(kit_case){call_count, &(masking){.mask = whole_mask, .trues = m.trues}, .waits = true});

    const size_t size = (size_t)oracle_size(dtype);
    char *const spread = kit_pack(&whole),
                *const compact = has_compact ? kit_pack(&m.compact) : NULL, *next = compact;
    _Alignas(8) char value[16] = {0};
    if (m.call == FILL)
        oracle_write(dtype == ASZ_C64    ? ASZ_F32
                     : dtype == ASZ_C128 ? ASZ_F64
                                         : dtype,
                     value, m.value);
    if (m.call == FILL && isnan(m.value) && (dtype == ASZ_F16 || dtype == ASZ_BF16))
        *(uint16_t *)value = dtype == ASZ_F16 ? 0x7e00 : 0x7fc0;
    if (m.call == BACKWARD && has_compact)
        memset(compact, 0, size * (size_t)oracle_count(&m.compact));
    const bool fits = !has_compact || m.trues <= oracle_count(&m.compact);
    ORACLE_EACH(&whole, e) {
        if (!fits || !is_true(&m.mask, &whole, e.index))
            continue;
        if (m.call == COPY)
            memcpy(value, oracle_address(&m.compact, e.index + whole.ndim - m.compact.ndim), size);
        if (m.call != SCATTER && has_compact)
            memcpy(next, e.address, size);
        memcpy(spread + (size_t)e.flat * size, m.call == SCATTER ? next : value, size);
        next = has_compact ? next + size : NULL;
    }

    const asz_tensor *on_spread = m.call == BACKWARD ? m.grad_self
                                  : m.call == SELECT ? NULL
                                                     : &m.spread;
    const asz_tensor *on_compact = has_compact && m.call != SCATTER ? &m.compact : NULL;
    kit_check(&(kit_case){
        call_masked,
        &m,
        2,
        {{on_spread, .packed = spread, .read_too = on_spread && on_spread->data == m.spread.data},
         {on_compact, .packed = compact, .read_too = m.call == SELECT},
         {m.count, .packed = &m.trues}},
        .waits = has_compact && !m.async});
}
