/* The part of ONNX Runtime's binary interface that the operators use, as of its version 17. It is
 * declared here since no wheel has the runtime's header. The runtime only ever appends to it. */
#ifndef ASZ_ONNXRUNTIME_RUNTIME_H
#define ASZ_ONNXRUNTIME_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

enum { ORT_VERSION = 17 };

/* Error codes, and ONNX's numbers for element types. */
enum { ORT_FAIL = 1, ORT_INVALID_ARGUMENT = 2 };
enum { ONNX_FLOAT = 1, ONNX_INT64 = 7, ONNX_FLOAT16 = 10, ONNX_DOUBLE = 11, ONNX_BFLOAT16 = 16 };

typedef struct ort_status ort_status; /* NULL is success */
typedef struct ort_options ort_options;
typedef struct ort_domain ort_domain;
typedef struct ort_node ort_node;
typedef struct ort_run ort_run; /* one execution of a node */
typedef struct ort_value ort_value;
typedef struct ort_shape ort_shape;
typedef struct ort_operator ort_operator;

/* The runtime's functions are one long table. */
typedef void (*ort_function)(void);
typedef struct {
    const ort_function *(*table)(uint32_t version); /* NULL if the runtime is older */
} ort_entry;

/* X(place in the table, name, result, parameters...) */
#define ORT_FUNCTIONS(X)                                                                           \
    X(0, CreateStatus, ort_status *, int code, const char *message)                                \
    X(26, CreateCustomOpDomain, ort_status *, const char *name, ort_domain **)                     \
    X(27, CustomOpDomain_Add, ort_status *, ort_domain *, const ort_operator *)                    \
    X(28, AddCustomOpDomain, ort_status *, ort_options *, ort_domain *)                            \
    X(51, GetTensorMutableData, ort_status *, ort_value *, void **)                                \
    X(61, GetDimensionsCount, ort_status *, const ort_shape *, size_t *)                           \
    X(62, GetDimensions, ort_status *, const ort_shape *, int64_t *sizes, size_t room)             \
    X(65, GetTensorTypeAndShape, ort_status *, const ort_value *, ort_shape **)                    \
    X(85, KernelInfoGetAttribute_float, ort_status *, const ort_node *, const char *name, float *) \
    X(86, KernelInfoGetAttribute_int64, ort_status *, const ort_node *, const char *name,          \
      int64_t *)                                                                                   \
    X(90, KernelContext_GetInput, ort_status *, const ort_run *, size_t index, ort_value **)       \
    X(91, KernelContext_GetOutput, ort_status *, ort_run *, size_t index, const int64_t *sizes,    \
      size_t ndim, ort_value **)                                                                   \
    X(93, ReleaseStatus, void, ort_status *)                                                       \
    X(99, ReleaseTensorTypeAndShapeInfo, void, ort_shape *)                                        \
    X(274, KernelContext_ParallelFor, ort_status *, const ort_run *, void (*task)(void *, size_t), \
      size_t tasks, size_t most_batches, void *argument)

#define ORT_MEMBER(place, name, result, ...) result (*(name))(__VA_ARGS__);
typedef struct {
    ORT_FUNCTIONS(ORT_MEMBER)
} ort_functions;

/* A custom operator, for one choice of element types. What is `unused` stays NULL. */
struct ort_operator {
    uint32_t version;
    ort_function unused_create;
    const char *(*name)(const ort_operator *);
    const char *(*provider)(const ort_operator *); /* NULL is the CPU */
    int (*input_type)(const ort_operator *, size_t index);
    size_t (*input_count)(const ort_operator *);
    int (*output_type)(const ort_operator *, size_t index);
    size_t (*output_count)(const ort_operator *);
    ort_function unused_compute;
    void (*destroy)(void *kernel);
    int (*input_kind)(const ort_operator *, size_t index); /* 0 is required */
    int (*output_kind)(const ort_operator *, size_t index);
    int (*input_memory)(const ort_operator *, size_t index); /* 0 is the provider's own */
    ort_function unused_variadic[4];
    ort_status *(*create)(const ort_operator *, const ort_function *, const ort_node *,
                          void **kernel);
    ort_status *(*compute)(void *kernel, ort_run *);
    ort_function unused_inference;
    ort_function unused_opsets[2];
};

#endif
