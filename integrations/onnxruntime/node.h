/* One execution of a node, in anysize's terms. */
#ifndef ASZ_ONNXRUNTIME_NODE_H
#define ASZ_ONNXRUNTIME_NODE_H

#include <anysize/anysize.h>

#include "runtime.h"

/* Filled once, before any operator is registered. */
extern ort_functions ort;

#define ORT_TRY(call)                       \
    do {                                    \
        ort_status *const failure = (call); \
        if (failure)                        \
            return failure;                 \
    } while (0)

enum { MOST_INPUTS = 4 };

/* What lasts as long as a session. */
typedef struct {
    const int *types; /* ONNX's, of the inputs; the output has the first */
    int cores;
    asz_sample_options options;
    asz_resize_options resizing;
    asz_roi_options aligning;
    int64_t height, width; /* of a box, in bins */
} node_kernel;

typedef struct {
    const node_kernel *kernel;
    ort_run *run;
    ort_status *pool_failure;
    asz_error error;
    asz_context context; /* with the session's threads */
} node_call;

void node_begin(node_call *call, const node_kernel *kernel, ort_run *run);
ort_status *node_input(const node_call *call, size_t index, asz_tensor *input);
ort_status *node_output(const node_call *call, int ndim, const int64_t *shape, asz_tensor *out);
ort_status *node_finish(const node_call *call, asz_status status);

/* The operators. */
ort_status *run_grid_sample(void *kernel, ort_run *run);
ort_status *run_affine_grid(void *kernel, ort_run *run);
ort_status *run_resize(void *kernel, ort_run *run);
ort_status *run_deformable_attention(void *kernel, ort_run *run);
ort_status *run_roi_align(void *kernel, ort_run *run);

#endif
