#include <stdio.h>

#include "bench.h"
#include "core/dtype.h"

typedef enum { SCATTER, SELECT, FILL, COPY } call_kind;

typedef struct {
    call_kind kind;
    asz_tensor spread, mask, compact;
} masking;

static asz_status run(const asz_context *ctx, const void *arguments) {
    const masking *m = arguments;
    if (m->kind == FILL)
        return asz_masked_fill(ctx, &m->spread, &m->mask, 1);
    if (m->kind == COPY)
        return asz_masked_copy(ctx, &m->spread, &m->mask, &m->compact);
    return m->kind == SCATTER ? asz_masked_scatter(ctx, &m->spread, NULL, &m->mask, &m->compact)
                              : asz_masked_select(ctx, &m->compact, NULL, &m->spread, &m->mask);
}

/* The shape ends at its first 0. */
static void bench_move(call_kind kind, asz_dtype dtype, asz_dtype mask_dtype, const int64_t *shape,
                       float density) {
    static const char *const names[] = {"scatter", "select", "fill", "copy"};
    char sizes[64];
    int ndim = 0;
    for (size_t used = 0; shape[ndim]; ndim++)
        used += (size_t)snprintf(sizes + used, sizeof sizes - used, "%s%lld", ndim ? "x" : "",
                                 (long long)shape[ndim]);
    if (!selected("mask %s %s %s, %s %g%%", names[kind], dtype_name(dtype), sizes,
                  dtype_name(mask_dtype), 100 * (double)density))
        return;
    const masking m = {kind, random_tensor(dtype, ndim, shape, -1, 0, 100),
                       random_tensor(mask_dtype, ndim, shape, -1, 0, 0),
                       random_tensor(dtype, ndim, shape, -1, 0, 100)};
    for (int64_t i = 0; i < asz_numel(&m.mask); i++)
        ((uint8_t *)m.mask.data)[i] = random_share() < density;
    const double passes = (kind == SELECT ? 1 : 2) + (kind == FILL   ? 0
                                                      : kind == COPY ? 1
                                                                     : (double)density);
    measure(&(workload){run, &m, (double)asz_numel(&m.mask), "elem",
                        passes * bytes_of(&m.spread) + bytes_of(&m.mask), 0, false});
}

void bench_mask(void) {
    static const int64_t shapes[][6] = {
        {128}, {128, 128}, {2, 512, 128}, {2, 16, 256, 128}, {4, 2, 16, 256, 128}};
    static const asz_dtype dtypes[] = {ASZ_I32, ASZ_F32, ASZ_F64, ASZ_U8, ASZ_F16};
    for (int s = 0; s < 5; s++)
        for (int d = 0; d < 3; d++)
            for (asz_dtype mask = ASZ_BOOL; mask <= ASZ_U8; mask++)
                bench_move(SCATTER, dtypes[d], mask, shapes[s], 0.5F);
    for (call_kind kind = SCATTER; kind <= COPY; kind++) {
        for (int d = kind == SCATTER ? 3 : 1; d < 5; d++)
            bench_move(kind, dtypes[d], ASZ_BOOL, shapes[3], 0.5F);
        bench_move(kind, ASZ_F32, ASZ_BOOL, shapes[3], 0.01F);
        bench_move(kind, ASZ_F32, ASZ_BOOL, shapes[3], 0.99F);
    }
}
