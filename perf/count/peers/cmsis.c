/* CMSIS-DSP's side. */
#include <arm_math.h>

#include "count.h"

/* It gives 0 for a point that has any tap outside. */
static void interpolate(void) {
    const arm_bilinear_interp_instance_f32 image = {SIDE, SIDE, first};
    const float *point = patch_lens[0][0];
    for (int i = 0; i < SIDE * SIDE; i++, point += 2)
        results[i] = arm_bilinear_interp_f32(&image, point[0], point[1]);
}

static void times_vector(float *elements, const float *vector, uint16_t size) {
    arm_mat_vec_mult_f32(&(arm_matrix_instance_f32){size, size, elements}, vector, results);
}

static int times_matrix(void) {
    const arm_matrix_instance_f32 a = {SIDE, SIDE, first}, b = {SIDE, SIDE, second};
    return arm_mat_mult_f32(&a, &b, &(arm_matrix_instance_f32){SIDE, SIDE, results});
}

int run(workload which) {
    switch (which) {
    case PATCH_F32:
        return interpolate(), 0;
    case LINEAR_ROW:
        return times_vector(second, first, WIDE_LAYER), 0;
    case MATRIX_VECTOR:
        return times_vector(first, second, SIDE), 0;
    case PRODUCT:
        return times_matrix();
    default:
        return ABSENT;
    }
}
