/* Here a real is a position. */
#include "detection/bins.h"

#include "vec/compensated.h"

/* So few need no compensation. */
enum { PLAIN_SAMPLES = 8 };

/* Neighbouring samples share pixels. These two are open, until a sample has passed them. */
typedef struct {
    bin_table *table;
    int taps;
    ptrdiff_t stride;
    real per_sample;
    bool f64_weights;
    box_index pixel;
    compensated weight[2];
} listing;

INLINE void close_pixel(listing *list) {
    const real weight = (list->weight[0].sum + list->weight[0].lost) * list->per_sample;
    if (weight > 0) {
        list->table->offset[list->taps] = (ptrdiff_t)(list->pixel * (int64_t)list->stride);
        if (REAL_IS_F64 && list->f64_weights)
            ((real *)list->table->weight)[list->taps++] = weight;
        else
            ((float *)list->table->weight)[list->taps++] = (float)weight;
    }
    list->pixel++;
    list->weight[0] = list->weight[1];
    list->weight[1] = (compensated){0, 0};
}

/* Lists a bin from a sample on. Returns the first that found no room, or 0 if all did. */
INLINE box_index list_samples(listing *list, const box_axis *axis, box_index bin, box_index sample,
                              box_index end) {
    for (; sample < end; sample++) {
        const sample_taps taps = taps_of_sample(axis, bin, sample);
        if (taps.pixel != list->pixel) {
            if (list->taps + 4 > list->table->room)
                break;
            close_pixel(list);
            if (taps.pixel != list->pixel)
                close_pixel(list);
            list->pixel = taps.pixel;
        }
        if (!IS_SCALAR && axis->samples <= PLAIN_SAMPLES) {
            list->weight[0].sum += 1 - taps.fraction;
            list->weight[1].sum += taps.fraction;
        } else {
            add_compensated(&list->weight[0], 1 - taps.fraction);
            add_compensated(&list->weight[1], taps.fraction);
        }
    }
    close_pixel(list);
    close_pixel(list);
    return sample < end ? sample : 0;
}

INLINE bool has_all_inside(const box_axis *axis, box_index bin) {
    return samples_before(axis, bin, false) == 0 &&
           samples_before(axis, bin, true) == axis->samples;
}

void KERNEL(asz_list_bins)(const asz_roi_plan *plan, bin_table *table) {
    box_axis axis = axis_of(plan, table->box, table->axis);
    if (image_of(plan, table->box) < 0)
        axis.samples = 0;
    listing list = {.table = table,
                    .stride = plan->image.axis[table->axis],
                    .per_sample = axis.samples ? 1 / (real)axis.samples : 0,
                    .f64_weights = plan->image.dtype == ASZ_F64};
    const int most =
        table->first_sample ? 1 : (int)min64(table->end_bin - table->first_bin, table->most_bins);
    const box_index first_bin = (box_index)table->first_bin;
    const bool is_inside =
        has_all_inside(&axis, first_bin) && has_all_inside(&axis, first_bin + most - 1);
    table->start[0] = table->bins = 0;
    table->next_sample = 0;
    while (table->bins < most && !table->next_sample && list.taps + 4 <= table->room) {
        const box_index bin = first_bin + table->bins,
                        first = table->first_sample || is_inside
                                    ? (box_index)table->first_sample
                                    : samples_before(&axis, bin, false),
                        end = is_inside ? axis.samples : samples_before(&axis, bin, true),
                        left_out = list_samples(&list, &axis, bin, first, end);
        if (left_out && table->bins > 0)
            return;
        table->next_sample = left_out;
        table->start[++table->bins] = list.taps;
    }
}
