/* The plans of deformable attention. A *head* here is one query's, and is the usual item. */
#ifndef ASZ_DETECTION_ATTENTION_H
#define ASZ_DETECTION_ATTENTION_H

#include <anysize/detection.h>

#include "core/check.h"
#include "core/dispatch.h"
#include "core/parallel.h"

/* Any tensor of the call, with strides in bytes. Its rows are pixels or queries, and its steps
 * channels or points. */
typedef struct asz_head_field {
    char *data; /* NULL if the tensor is absent or empty */
    asz_dtype dtype;
    ptrdiff_t batch, row, head, step, coordinate;
} asz_head_field;

typedef struct asz_attention_plan {
    asz_head_field out, value, locations, weights; /* backward, `out` is its gradient */
    int64_t batch, queries, heads, channels, pixels, points;
    const asz_level *levels;
    int level_count;
    bool f64_positions;
} asz_attention_plan;

typedef struct asz_attention_gradients {
    asz_attention_plan plan;
    asz_head_field value, locations, weights;
    int64_t parts; /* into which threads cut the pixels of one head's gradient */
} asz_attention_gradients;

enum { ATTENTION_OUT, ATTENTION_VALUE, ATTENTION_LOCATIONS, ATTENTION_WEIGHTS, ATTENTION_OPERANDS };

/* Checks those operands, but not their overlap. */
asz_status asz_plan_attention(asz_attention_plan *plan, asz_call *call, const asz_operand *operands,
                              const asz_level *levels, int level_count);

void asz_set_head_field(asz_head_field *field, const asz_tensor *t);

/* Whether any pixel is read. */
static inline bool has_taps(const asz_attention_plan *plan) {
    return plan->out.data && plan->value.data && plan->weights.data;
}

SHARED_INLINE int64_t all_heads(const asz_attention_plan *plan) {
    return plan->batch * plan->queries * plan->heads;
}

static inline int64_t attention_work(const asz_attention_plan *plan) {
    enum { POINT_COSTS_CHANNELS = 8 };
    return mul_saturated(all_heads(plan) * plan->points, plan->channels / 2 + POINT_COSTS_CHANNELS);
}

/* The job is the plan. */
DECLARE_KERNEL(asz_range_fn, asz_attend);

/* The job is the gradients. For that of value, items are [batch, parts, heads]. */
DECLARE_KERNEL(asz_range_fn, asz_attention_grad_points);
DECLARE_KERNEL(asz_range_fn, asz_attention_grad_value);

#endif
