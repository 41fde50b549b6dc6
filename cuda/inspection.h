/* What tests know of the back end: its routes, and the limits that let small problems take the ways
 * of very large ones. */
#ifndef ASZ_CUDA_INSPECTION_H
#define ASZ_CUDA_INSPECTION_H

#include <anysize/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct asz_cuda_limits {
    int64_t most_blocks;  /* on an axis of a grid */
    int64_t most_scratch; /* bytes, to which a call cuts its work if it can */
    bool always_wide;     /* 64-bit indices, even where 32 bits would do */
} asz_cuda_limits;

/* Those of an open context, to read or to change. */
asz_cuda_limits *asz_cuda_limits_of(const asz_context *ctx);

/* Every table, then NULL. */
extern const struct asz_route_table *const asz_gpu_route_tables[];

#ifdef __cplusplus
}
#endif

#endif
