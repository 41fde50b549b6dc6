/* Where RoI align samples a box. Here a real is a position, and each operation is rounded in the
 * order that torchvision and ONNX Runtime use. The GPU shares this. */
#ifndef ASZ_SIMD_DETECTION_BOX_H
#define ASZ_SIMD_DETECTION_BOX_H

#include "core/convert.h"
#include "detection/limits.h"
#include "detection/roi.h"
#include "vec/vec.h"

/* In f32 arithmetic, boxes are not f64. */
INLINE float coordinate_f32(const asz_roi_plan *plan, int64_t box, int coordinate) {
    return float_at(plan->boxes.dtype, submatrix(plan->boxes, 0, box, coordinate).data);
}

/* A box that reaches far gets f64 positions, or its samples would not be a pixel apart. */
INLINE bool needs_f64(const asz_roi_plan *plan, int64_t box) {
    bool far = plan->f64_positions;
    for (int i = 0; i < 4 && !far; i++)
        far = fabsf(coordinate_f32(plan, box, i) * plan->scale_f32) > (float)F32_AXIS_LIMIT;
    return far;
}

/* -1 if it names none. */
INLINE int64_t image_of(const asz_roi_plan *plan, int64_t box) {
    const asz_matrix *images = &plan->images;
    const int64_t image =
        images->data ? load_index(images->dtype, images->data + box * images->row) : 0;
    return image >= 0 && image < plan->batch ? image : -1;
}

INLINE real scaled_coordinate(const asz_roi_plan *plan, int64_t box, int coordinate) {
#if REAL_IS_F64
    return plan->scale * (plan->boxes.dtype == ASZ_F64
                              ? *(const double *)submatrix(plan->boxes, 0, box, coordinate).data
                              : (double)coordinate_f32(plan, box, coordinate));
#else
    return plan->scale_f32 * coordinate_f32(plan, box, coordinate);
#endif
}

/* Samples, pixels and bins are counted in this. */
#if REAL_IS_F64
typedef int64_t box_index;
#else
typedef int32_t box_index;
#endif

typedef struct {
    real start, bin_size, size;
    box_index samples; /* in a bin; 0 if the box is not finite */
} box_axis;

INLINE box_axis axis_of(const asz_roi_plan *plan, int64_t box, int axis) {
    const real shift = plan->unaligned ? 0 : (real)0.5,
               start = scaled_coordinate(plan, box, axis) - shift,
               length = scaled_coordinate(plan, box, axis + 2) - shift - start,
               bin_size = (plan->unaligned && length < 1 ? 1 : length) /
                          (real)(box_index)plan->bin_count[axis];
    box_axis found = {start, bin_size, (real)(box_index)plan->size[axis], 0};
    if (isfinite(length) && plan->samples > 0)
        found.samples = plan->samples;
    else if (isfinite(length) && bin_size > 0 && bin_size <= (real)(MOST_F64_COUNT - 1))
        found.samples = (box_index)(-first_lane(v_floor(v_set(-bin_size))));
    return found;
}

/* Samples are numbered so that their positions rise, also in a box that is turned over. */
INLINE real sample_position(const box_axis *axis, box_index bin, box_index sample) {
    const box_index i = axis->bin_size < 0 ? axis->samples - 1 - sample : sample;
    return axis->start + (real)bin * axis->bin_size +
           ((real)i + (real)0.5) * axis->bin_size / (real)axis->samples;
}

/* The samples of a bin that are before the image, or with `past` not after it. */
INLINE box_index samples_before(const box_axis *axis, box_index bin, bool past) {
    box_index low = 0, high = axis->samples;
    /* Most bins are all inside, which the first probe shows. */
    for (box_index probe = past ? high - 1 : 0; low < high; probe = low + (high - low) / 2) {
        const real position = sample_position(axis, bin, probe);
        if (past ? position <= axis->size : position < -1)
            low = probe + 1;
        else
            high = probe;
    }
    return low;
}

/* A pixel, and the share of the next. That is 0 for the last. */
typedef struct {
    box_index pixel;
    real fraction;
} sample_taps;

INLINE sample_taps taps_of_sample(const box_axis *axis, box_index bin, box_index sample) {
    const real position = sample_position(axis, bin, sample), last = axis->size - 1,
               clamped = position < 0      ? 0
                         : position > last ? last
                                           : position;
    const sample_taps taps = {(box_index)clamped, clamped - (real)(box_index)clamped};
    return taps;
}

#endif
