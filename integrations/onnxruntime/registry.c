/* The operators of the domain ai.anysize. They have ONNX's inputs, less Resize's unused ones, and
 * anysize's options as attributes. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "node.h"

ort_functions ort;

typedef struct {
    ort_operator base;
    const char *name;
    int types[MOST_INPUTS + 1]; /* 0 after the last */
} typed_operator;

static const typed_operator *typed(const ort_operator *base) {
    return (const typed_operator *)base;
}

static const char *name_of(const ort_operator *base) { return typed(base)->name; }
static int type_of(const ort_operator *base, size_t index) { return typed(base)->types[index]; }
static const char *on_the_cpu(const ort_operator *base) { return (void)base, NULL; }
static size_t one_output(const ort_operator *base) { return (void)base, 1; }
static int as_usual(const ort_operator *base, size_t index) { return (void)base, (void)index, 0; }

static size_t input_count(const ort_operator *base) {
    size_t count = 0;
    while (type_of(base, count))
        count++;
    return count;
}

/* These give 0 if the node has none. */
static int64_t wide_attribute(const ort_node *node, const char *name) {
    int64_t value = 0;
    ort.ReleaseStatus(ort.KernelInfoGetAttribute_int64(node, name, &value));
    return value;
}

static double real_attribute(const ort_node *node, const char *name) {
    float value = 0;
    ort.ReleaseStatus(ort.KernelInfoGetAttribute_float(node, name, &value));
    return value;
}

/* Past an int's range it is -1, which the call refuses by name. */
static int attribute(const ort_node *node, const char *name) {
    const int64_t value = wide_attribute(node, name);
    return value >= 0 && value <= INT32_MAX ? (int)value : -1;
}

static ort_status *create(const ort_operator *base, const ort_function *table, const ort_node *node,
                          void **created) {
    (void)table;
    node_kernel *kernel = malloc(sizeof *kernel);
    if (!kernel)
        return ort.CreateStatus(ORT_FAIL, "anysize: out of memory");
    *kernel = (node_kernel){
        .types = typed(base)->types,
        .cores = (int)sysconf(_SC_NPROCESSORS_ONLN),
        .options = {.interpolation = (asz_interpolation)attribute(node, "interpolation"),
                    .padding = (asz_padding)attribute(node, "padding"),
                    .align_corners = attribute(node, "align_corners")},
        .resizing = {.filter = (asz_filter)attribute(node, "filter"),
                     .alignment = (asz_alignment)attribute(node, "alignment"),
                     .antialias = attribute(node, "antialias")},
        .aligning = {.scale = real_attribute(node, "scale"),
                     .samples = attribute(node, "samples"),
                     .unaligned = attribute(node, "unaligned")},
        .height = wide_attribute(node, "height"),
        .width = wide_attribute(node, "width")};
    *created = kernel;
    return NULL;
}

#define OPERATOR(NAME, RUN, ...)                \
    {                                           \
        .base = {.version = ORT_VERSION,        \
                 .name = name_of,               \
                 .provider = on_the_cpu,        \
                 .input_type = type_of,         \
                 .input_count = input_count,    \
                 .output_type = type_of,        \
                 .output_count = one_output,    \
                 .destroy = free,               \
                 .input_kind = as_usual,        \
                 .output_kind = as_usual,       \
                 .input_memory = as_usual,      \
                 .create = create,              \
                 .compute = (RUN)},             \
        .name = (NAME), .types = {__VA_ARGS__}, \
    }
#define FOR_EACH_FLOAT(NAME, RUN, SECOND)                                              \
    OPERATOR(NAME, RUN, ONNX_FLOAT, SECOND), OPERATOR(NAME, RUN, ONNX_DOUBLE, SECOND), \
        OPERATOR(NAME, RUN, ONNX_FLOAT16, SECOND), OPERATOR(NAME, RUN, ONNX_BFLOAT16, SECOND)
#define ATTENTION(VALUE, POINTS) \
    OPERATOR("DeformableAttention", run_deformable_attention, VALUE, POINTS, POINTS, ONNX_INT64)
#define ROI_ALIGN(TYPE) OPERATOR("RoiAlign", run_roi_align, TYPE, TYPE, ONNX_INT64)

static const typed_operator operators[] = {
    FOR_EACH_FLOAT("GridSample", run_grid_sample, ONNX_FLOAT),
    FOR_EACH_FLOAT("GridSample", run_grid_sample, ONNX_DOUBLE),
    FOR_EACH_FLOAT("GridSample", run_grid_sample, ONNX_FLOAT16),
    FOR_EACH_FLOAT("GridSample", run_grid_sample, ONNX_BFLOAT16),
    FOR_EACH_FLOAT("AffineGrid", run_affine_grid, ONNX_INT64),
    FOR_EACH_FLOAT("Resize", run_resize, ONNX_INT64),
    FOR_EACH_FLOAT("Resize", run_resize, ONNX_FLOAT),
    ATTENTION(ONNX_FLOAT, ONNX_FLOAT),
    ATTENTION(ONNX_DOUBLE, ONNX_DOUBLE),
    ATTENTION(ONNX_FLOAT16, ONNX_FLOAT16),
    ATTENTION(ONNX_FLOAT16, ONNX_FLOAT),
    ATTENTION(ONNX_BFLOAT16, ONNX_BFLOAT16),
    ATTENTION(ONNX_BFLOAT16, ONNX_FLOAT),
    ROI_ALIGN(ONNX_FLOAT),
    ROI_ALIGN(ONNX_DOUBLE),
    ROI_ALIGN(ONNX_FLOAT16),
    ROI_ALIGN(ONNX_BFLOAT16),
};

/* All sessions share it, and it must outlive them, so it is never released. */
static ort_domain *domain;

static ort_status *make_domain(const ort_function *table) {
#define LOOK_UP(place, name, result, ...) ort.name = (result(*)(__VA_ARGS__))table[place];
    ORT_FUNCTIONS(LOOK_UP)
    ort_domain *made = NULL;
    ORT_TRY(ort.CreateCustomOpDomain("ai.anysize", &made));
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        ORT_TRY(ort.CustomOpDomain_Add(made, &operators[i].base));
    domain = made;
    return NULL;
}

/* The runtime looks for this name. */
ASZ_API ort_status *RegisterCustomOps(ort_options *options, const ort_entry *entry);

ort_status *RegisterCustomOps(ort_options *options, const ort_entry *entry) {
    const ort_function *table = entry->table(ORT_VERSION);
    if (!table) {
        ort_status *(*refuse)(int, const char *) =
            (ort_status * (*)(int, const char *)) entry->table(1)[0];
        return refuse(ORT_FAIL, "anysize needs ONNX Runtime 1.17 or later");
    }
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    ort_status *const status = domain ? NULL : make_domain(table);
    pthread_mutex_unlock(&lock);
    return status ? status : ort.AddCustomOpDomain(options, domain);
}
