/* What the operators know of a GPU: a table of functions that take their plans. libanysize_cuda
 * fills it in, so this library needs none of CUDA's. */
#ifndef ASZ_CORE_GPU_H
#define ASZ_CORE_GPU_H

#include "core/call.h"
#include "core/config.h"

struct asz_affine_plan;
struct asz_attention_gradients;
struct asz_attention_plan;
struct asz_border_plan;
struct asz_convert_plan;
struct asz_copy_plan;
struct asz_distance_plan;
struct asz_farthest_plan;
struct asz_gradient_plan;
struct asz_mask_plan;
struct asz_product;
struct asz_quantized_plan;
struct asz_resize_plan;
struct asz_roi_plan;
struct asz_sample_gradients;
struct asz_sample_plan;
struct asz_sequence;

typedef asz_status asz_gpu_affine_fn(const asz_call *call, const struct asz_affine_plan *plan);
typedef asz_status asz_gpu_farthest_fn(const asz_call *call, const struct asz_farthest_plan *plan);
typedef asz_status asz_gpu_attention_backward_fn(const asz_call *call,
                                                 const struct asz_attention_gradients *wanted);

/* Each function takes a plan that has something to do, less whatever only cuts it into a CPU's
 * items. Pairs are indexed by "is f64". */
struct asz_cuda {
    /* Whether the GPU can reach this address. */
    bool (*holds)(const asz_cuda *gpu, const void *data);

    asz_status (*copy)(const asz_call *call, const struct asz_copy_plan *plan);
    asz_status (*zero)(const asz_call *call, const struct asz_sequence *sequence, int64_t first,
                       int64_t count);
    /* A masked fill or copy. */
    asz_status (*blend)(const asz_call *call, const struct asz_mask_plan *plan);
    /* Waits for the number of true positions, and then moves them unless there are over `room`. */
    asz_status (*move)(const asz_call *call, const struct asz_mask_plan *plan, int64_t room,
                       int64_t *trues);
    /* The same with no wait: `trues` is in the GPU's memory, or NULL. */
    asz_status (*move_async)(const asz_call *call, const struct asz_mask_plan *plan, int64_t room,
                             int64_t *trues);

    asz_status (*sample)(const asz_call *call, const struct asz_sample_plan *plan);
    asz_status (*sample_backward)(const asz_call *call, const struct asz_sample_gradients *wanted);
    asz_gpu_affine_fn *affine_grid[2], *grad_theta[2];
    asz_status (*product)(const asz_call *call, const struct asz_product *plan);
    asz_status (*distances)(const asz_call *call, const struct asz_distance_plan *plan);
    asz_status (*neighbours)(const asz_call *call, const struct asz_distance_plan *plan);
    asz_status (*gradient)(const asz_call *call, const struct asz_gradient_plan *plan);

    const void *one[2]; /* the number, in the GPU's memory */

    asz_status (*resize)(const asz_call *call, const struct asz_resize_plan *plan);
    asz_status (*border)(const asz_call *call, const struct asz_border_plan *plan);
    asz_status (*convert)(const asz_call *call, const struct asz_convert_plan *plan);
    asz_gpu_farthest_fn *farthest[2];
    asz_status (*quantized)(const asz_call *call, const struct asz_quantized_plan *plan);
    asz_status (*attention)(const asz_call *call, const struct asz_attention_plan *plan);
    asz_gpu_attention_backward_fn *attention_backward[2];
    asz_status (*roi_align)(const asz_call *call, const struct asz_roi_plan *plan);
    asz_status (*roi_align_backward)(const asz_call *call, const struct asz_roi_plan *plan);
};

/* NULL if the call runs on the CPU. */
static inline const asz_cuda *gpu_of(const asz_call *call) {
    return ASZ_WITH_GPU ? call->context->cuda : NULL;
}

#endif
