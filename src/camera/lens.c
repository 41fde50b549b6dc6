#include "camera/lens.h"

#include <float.h>
#include <math.h>

enum { FISHEYE_COEFFICIENTS = 4, TILT_X = 12, TILT_Y = 13 };

static bool all_zero(const double *values, int count) {
    bool zero = true;
    for (int i = 0; i < count; i++)
        zero = zero && values[i] == 0;
    return zero;
}

static asz_status check_finite(const asz_call *call, const char *name, const double *values,
                               int count) {
    for (int i = 0; i < count; i++)
        if (!(fabs(values[i]) <= DBL_MAX))
            return REFUSE(call, ASZ_ERR_ARGUMENT, "the lens's %s[%d] is not finite", name, i);
    return ASZ_OK;
}

/* Rounding leaves the determinant of a singular matrix at a few ulp of its terms. */
static asz_status invert(const asz_call *call, const char *name, double inverse[9],
                         const double m[9]) {
    TRY(check_finite(call, name, m, 9));
    double determinant = 0, terms = 0;
    for (int i = 0; i < 9; i++) {
        const int row = i / 3, next = (row + 1) % 3 * 3, last = (row + 2) % 3 * 3;
        const double plus = m[next + (i + 1) % 3] * m[last + (i + 2) % 3],
                     minus = m[next + (i + 2) % 3] * m[last + (i + 1) % 3];
        inverse[i % 3 * 3 + row] = plus - minus;
        determinant += row == 0 ? m[i] * (plus - minus) : 0;
        terms += row == 0 ? fabs(m[i]) * (fabs(plus) + fabs(minus)) : 0;
    }
    if (!(fabs(determinant) > 8 * DBL_EPSILON * terms))
        return REFUSE(call, ASZ_ERR_ARGUMENT, "the lens's %s is singular", name);
    for (int i = 0; i < 9; i++)
        inverse[i] /= determinant;
    return ASZ_OK;
}

static asz_status plan_rays(const asz_call *call, asz_lens_plan *plan, const asz_lens *lens) {
    double unproject[9], unturn[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    TRY(invert(call, "camera", unproject, lens->camera));
    if (!all_zero(lens->projection, 9))
        TRY(invert(call, "projection", unproject, lens->projection));
    if (!all_zero(lens->rotation, 9))
        TRY(invert(call, "rotation", unturn, lens->rotation));
    asz_number *const ray = &plan->number[LENS_RAY];
    for (int i = 0; i < 9; i++) {
        ray[i].f64 = 0;
        for (int k = 0; k < 3; k++)
            ray[i].f64 += unturn[i / 3 * 3 + k] * unproject[3 * k + i % 3];
    }
    /* A ray's length does not matter, and so may be chosen to suit f32. */
    double length = 0;
    for (int i = 6; i < 9; i++)
        length = fabs(ray[i].f64) > length ? fabs(ray[i].f64) : length;
    for (int i = 0; i < 9; i++)
        ray[i].f64 /= length;
    plan->turned = ray[6].f64 != 0 || ray[7].f64 != 0 || ray[8].f64 != 1;
    return ASZ_OK;
}

static void plan_tilt(asz_lens_plan *plan, double x, double y) {
    const double sin_x = sin(x), cos_x = cos(x), sin_y = sin(y), cos_y = cos(y);
    const double tilt[3][3] = {
        {cos_x, 0, 0}, {-sin_x * sin_y, cos_y, 0}, {sin_y, -sin_x * cos_y, cos_x * cos_y}};
    for (int i = 0; i < 9; i++)
        plan->number[LENS_TILT + i].f64 = tilt[i / 3][i % 3];
    plan->tilted = x != 0 || y != 0;
}

asz_status asz_plan_lens(const asz_call *call, asz_lens_plan *plan, const asz_lens *lens) {
    if (!lens)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "lens is NULL");
    TRY(check_option(call, "lens model", (int)lens->model, ASZ_LENS_FISHEYE));
    TRY(check_reserved(call, "lens's", lens->reserved));
    const double *const distortion = lens->distortion;
    const int count = COUNT_OF(lens->distortion);
    TRY(check_finite(call, "distortion", distortion, count));
    plan->fisheye = lens->model == ASZ_LENS_FISHEYE;
    if (plan->fisheye && !all_zero(distortion + FISHEYE_COEFFICIENTS, count - FISHEYE_COEFFICIENTS))
        return REFUSE(call, ASZ_ERR_ARGUMENT,
                      "a fisheye lens has 4 coefficients, but later ones are not zero");
    TRY(plan_rays(call, plan, lens));

    for (int i = LENS_K1; i <= LENS_S4; i++)
        plan->number[i].f64 = distortion[i];
    plan->number[LENS_FX].f64 = lens->camera[0];
    plan->number[LENS_CX].f64 = lens->camera[2];
    plan->number[LENS_FY].f64 = lens->camera[4];
    plan->number[LENS_CY].f64 = lens->camera[5];
    plan->rational = !all_zero(distortion + LENS_K4, 3);
    plan->prism = !all_zero(distortion + LENS_S1, 4);
    plan_tilt(plan, distortion[TILT_X], distortion[TILT_Y]);
    return ASZ_OK;
}

void asz_look_through(asz_points *points, asz_call *call, asz_lens_plan *lens) {
    static asz_lens_fn *const kernels[KERNEL_SLOTS][2] = KERNEL_TABLE_WITH_F64(asz_lens_row);
    for (int i = 0; i < LENS_NUMBERS; i++)
        lens->number[i] = number_of(lens->number[i].f64, points->f64);
    suit_isa(call, points->f64);
    points->lens = lens;
    points->through_lens = kernels[call->isa][points->f64];
}
