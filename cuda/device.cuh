/* An open GPU, and the back end's functions that its table is filled with. */
#ifndef ASZ_CUDA_DEVICE_CUH
#define ASZ_CUDA_DEVICE_CUH

#include "driver.cuh"
#include "inspection.h"

struct asz_blas_state;

/* Device memory that a graph may use until the GPU is closed. */
struct asz_kept_block {
    void *data;
    asz_kept_block *next;
};

struct asz_device_state : asz_cuda {
    int ordinal;
    asz_driver driver;
    cudaStream_t stream;
    cudaEvent_t event;
    asz_blas_state *blas;
    cudaMemPool_t pool; /* our own; NULL on a GPU without stream-ordered allocation */
    asz_kept_block *kept;
    void *constants;
    char *staging, *staging_on_gpu; /* STAGING_BYTES of pinned host memory, as each side sees it */
    asz_cuda_limits limits;
};

/* A call works in pieces, so as to hold no more device memory than this at once. */
constexpr int64_t MOST_SCRATCH_BYTES = 256 << 20;
constexpr int64_t STAGING_BYTES = 1 << 20;

/* asz_begin_call, for a call that needs a GPU. */
asz_status asz_begin_gpu_call(asz_call *call, const char *name, const asz_context *ctx,
                              asz_operand *operands, int count);

extern const asz_route_table asz_gpu_copy_routes, asz_gpu_move_routes, asz_gpu_blend_routes,
    asz_gpu_sample_routes, asz_gpu_sample_backward_routes, asz_gpu_product_routes,
    asz_gpu_distance_routes, asz_gpu_knn_routes, asz_gpu_gradient_routes, asz_gpu_resize_routes,
    asz_gpu_attention_routes;

/* Declares both copies of a kernel that is compiled once for each arithmetic. */
#define DECLARE_BOTH(type, name) type name##_cuda_f32, name##_cuda_f64
#define BOTH(name) name##_cuda_f32, name##_cuda_f64

extern "C" {
asz_status asz_gpu_copy(const asz_call *call, const asz_copy_plan *plan);
asz_status asz_gpu_zero(const asz_call *call, const asz_sequence *sequence, int64_t first,
                        int64_t count);
asz_status asz_gpu_blend(const asz_call *call, const asz_mask_plan *plan);
asz_status asz_gpu_move(const asz_call *call, const asz_mask_plan *plan, int64_t room,
                        int64_t *trues);
asz_status asz_gpu_move_async(const asz_call *call, const asz_mask_plan *plan, int64_t room,
                              int64_t *trues);
asz_status asz_gpu_sample(const asz_call *call, const asz_sample_plan *plan);
asz_status asz_gpu_sample_backward(const asz_call *call, const asz_sample_gradients *wanted);
DECLARE_BOTH(asz_gpu_affine_fn, asz_affine_grid);
DECLARE_BOTH(asz_gpu_affine_fn, asz_grad_theta);
asz_status asz_gpu_product(const asz_call *call, const asz_product *plan);
asz_status asz_gpu_distances(const asz_call *call, const asz_distance_plan *given);
asz_status asz_gpu_neighbours(const asz_call *call, const asz_distance_plan *plan);
asz_status asz_gpu_gradient(const asz_call *call, const asz_gradient_plan *plan);
asz_status asz_gpu_resize(const asz_call *call, const asz_resize_plan *plan);
asz_status asz_gpu_border(const asz_call *call, const asz_border_plan *plan);
asz_status asz_gpu_convert(const asz_call *call, const asz_convert_plan *plan);
DECLARE_BOTH(asz_gpu_farthest_fn, asz_farthest);
asz_status asz_gpu_quantized(const asz_call *call, const asz_quantized_plan *plan);
asz_status asz_gpu_attention(const asz_call *call, const asz_attention_plan *plan);
DECLARE_BOTH(asz_gpu_attention_backward_fn, asz_attention_backward);
asz_status asz_gpu_roi_align(const asz_call *call, const asz_roi_plan *plan);
asz_status asz_gpu_roi_align_backward(const asz_call *call, const asz_roi_plan *plan);
}

#endif
