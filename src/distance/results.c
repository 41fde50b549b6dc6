#include "distance/results.h"

#include <float.h>
#include <math.h>

asz_status asz_check_index_width(const asz_call *call, const asz_operand *indices, int64_t points) {
    if (indices->view->dtype == ASZ_I32 && points > INT32_MAX)
        return REFUSE(call, ASZ_ERR_TOO_LARGE, "%s has dtype i32, too narrow for %jd points",
                      indices->name, points);
    return ASZ_OK;
}

asz_status asz_check_results(const asz_call *call, const asz_operand *operands,
                             asz_tensor *matrix) {
    const int last = matrix->ndim - 1;
    TRY(asz_check_rank(call, &operands[FOUND_DISTANCES], matrix->ndim, matrix->ndim));
    TRY(asz_check_index_width(call, &operands[FOUND_INDICES], matrix->shape[last]));
    TRY(asz_check_alike(call, &operands[FOUND_COUNTS], 1, &operands[FOUND_INDICES]));
    matrix->shape[last] = operands[FOUND_DISTANCES].view->shape[last];
    TRY(asz_check_shape(call, &operands[FOUND_DISTANCES], matrix->ndim, matrix->shape));
    TRY(asz_check_shape(call, &operands[FOUND_INDICES], matrix->ndim, matrix->shape));
    TRY(asz_check_shape(call, &operands[FOUND_COUNTS], last, matrix->shape));
    return asz_check_overlap(call, operands, SEARCH_OPERANDS);
}

asz_status asz_check_radius(asz_call *call, double radius) {
    if (isnan(radius))
        return REFUSE(call, ASZ_ERR_ARGUMENT, "the radius is NaN");
    /* A set that flushes would take it for 0. */
    if (radius != 0 && fabs(radius) <= (double)FLT_MIN)
        avoid_flushing(call);
    return ASZ_OK;
}

void asz_select_nearest(asz_selection *wanted, const asz_tensor *distances, int64_t points) {
    const int64_t k = distances->shape[distances->ndim - 1];
    *wanted =
        (asz_selection){.width = k,
                        .kept = min64(k, points),
                        .beyond = distances->dtype == ASZ_F64 ? (asz_number){.f64 = (double)NAN}
                                                              : (asz_number){.f32 = NAN}};
}

void asz_bound_selection(asz_selection *wanted, const asz_tensor *distances,
                         const asz_tensor *counts, double radius) {
    wanted->bounded = true;
    wanted->counts = counts;
    radius += 0; /* No distance is -0. */
    if (dtype_is(distances->dtype, ASZ_F64)) {
        wanted->radius.f64 = radius;
        if (radius <= DBL_MAX)
            wanted->beyond.f64 = nextafter(radius, (double)INFINITY) + 0;
        return;
    }
    const float nearest = (float)radius;
    wanted->radius.f32 = (double)nearest > radius ? nextafterf(nearest, -INFINITY) : nearest;
    if (wanted->radius.f32 <= FLT_MAX)
        wanted->beyond.f32 = nextafterf(wanted->radius.f32, INFINITY) + 0;
}
