/* Random shapes, layouts and values against the oracle. */
#include <math.h>

#include "detection/calls.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"

static asz_dtype any_dtype(bool backward) {
    return backward ? (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F32, ASZ_F64) : kit_any_float();
}

static asz_dtype alike_or_f32(asz_dtype dtype) { return kit_one_in(3) ? ASZ_F32 : dtype; }

static asz_tensor any_values(asz_dtype dtype, int ndim, const int64_t *shape, int innermost) {
    const asz_tensor t = kit_any_input(dtype, ndim, shape, innermost);
    kit_fill_uniform(&t, -1, 1);
    return t;
}

static void spoil(const asz_tensor *t, int one_in) {
    static const double odd[] = {0, 1, NAN, INFINITY, -INFINITY, 1e9, -1e9, 3e38, -70000};
    ORACLE_EACH(t, e) {
        if (kit_one_in(one_in))
            oracle_write(t->dtype, e.address, odd[kit_between(0, COUNT_OF(odd) - 1)]);
    }
}

static void attention_case(bool backward, bool large) {
    asz_level levels[ASZ_MAX_LEVELS];
    attending a = {
        .levels = levels, .level_count = KIT_PICK(1, 2, 3, 3, 4, 4, 0, 16), .backward = backward};
    const int64_t most_points = KIT_PICK(4, 4, 4, 9, 50);
    int64_t pixels = 0, points = 0;
    for (int l = 0; l < a.level_count; l++) {
        levels[l] = (asz_level){kit_size(7), kit_size(9), kit_between(0, most_points)};
        pixels += levels[l].height * levels[l].width;
        points += levels[l].points;
    }
    const int64_t batch = kit_size(2) + large, heads = kit_size(large ? 3 : 9) + large,
                  channels = kit_size(heads > 3 || points > 40 ? 34 : KIT_PICK(20, 70, 150)),
                  per_query = batch * heads * (points + 1) * (channels + 16),
                  queries =
                      large ? 300000 / per_query + 1 : kit_size(12000 / (per_query + 1) % 9 + 1);
    const asz_dtype dtype = any_dtype(backward);
    a.value = any_values(dtype, KIT_SHAPE(batch, pixels, heads, channels), 3);
    a.locations =
        kit_any_input(alike_or_f32(dtype), KIT_SHAPE(batch, queries, heads, points, 2), 4);
    a.weights = any_values(alike_or_f32(dtype), KIT_SHAPE(batch, queries, heads, points), 3);
    a.out = (backward ? any_values : kit_any_output)(dtype,
                                                     KIT_SHAPE(batch, queries, heads, channels), 3);
    const bool on_pixels = kit_one_in(5);
    ORACLE_EACH(&a.locations, e) {
        oracle_write(a.locations.dtype, e.address,
                     on_pixels ? (double)kit_between(-2, 18) / 16 : kit_uniform(-0.2, 1.2));
    }
    if (kit_one_in(4))
        spoil(&a.locations, 20);
    if (kit_one_in(6))
        spoil(&a.value, 200);
    if (kit_one_in(12))
        spoil(backward && kit_one_in(2) ? &a.out : &a.weights, 100);
    asz_tensor gradients[3];
    const asz_tensor *of[] = {&a.value, &a.locations, &a.weights},
                     **wanted[] = {&a.grad_value, &a.grad_locations, &a.grad_weights};
    for (int i = 0; i < 3 && backward; i++) {
        gradients[i] = kit_any_output(of[i]->dtype, of[i]->ndim, of[i]->shape, of[i]->ndim - 1);
        *wanted[i] = kit_one_in(5) ? NULL : &gradients[i];
    }
    check_attention(&a, NULL);
}

/* Mostly about the image; some on whole pixels, tiny, turned over or not finite. */
static void fill_boxes(const aligning *a) {
    const double scale = a->options.scale ? a->options.scale : 1;
    for (int64_t box = 0; box < a->boxes.shape[0]; box++) {
        const bool whole = kit_one_in(4);
        for (int axis = 0; axis < 2; axis++) {
            const double size = (double)a->image.shape[3 - axis], start = kit_uniform(-3, size + 1),
                         ends[] = {start, start + (kit_one_in(5) ? kit_uniform(-4, 1)
                                                                 : kit_uniform(0, size + 4))};
            for (int i = 0; i < 2; i++)
                oracle_write(a->boxes.dtype,
                             oracle_address(&a->boxes, (int64_t[]){box, axis + 2 * i}),
                             (whole ? round(ends[i]) : ends[i]) / scale);
        }
    }
    if (kit_one_in(4))
        spoil(&a->boxes, 8);
}

static void roi_case(bool backward, bool large) {
    static const double scales[] = {0, 1, 0.25, 0.0625, 0.3, 2};
    aligning a = {.options = {scales[kit_between(0, COUNT_OF(scales) - 1)],
                              KIT_PICK(0, 0, 0, 1, 2, 2, 3, 9), kit_one_in(2)},
                  .backward = backward};
    /* A long axis has bins of more taps than a table holds. */
    const int long_axis = large ? -1 : KIT_PICK(-1, -1, -1, -1, 0, 1);
    const int64_t batch = kit_size(3) + large,
                  height = long_axis == 1 ? kit_between(100, 400)
                                          : kit_size(long_axis == 0 ? 3 : 12) + large,
                  width = long_axis == 0 ? kit_between(100, 400)
                                         : kit_size(long_axis == 1 ? 17 : 40) + large,
                  channels = large ? kit_between(1, 40)
                                   : kit_size(height * width > 40 ? KIT_PICK(5, 5, 20, 35)
                                                                  : KIT_PICK(5, 70, 300)),
                  rows = large ? 7 : kit_size(long_axis == 1 || channels > 20 ? 2 : 11),
                  columns = large ? 7
                                  : kit_size(long_axis == 0  ? 3
                                             : channels > 70 ? 5
                                                             : 18),
                  count = large ? 2000 / (channels + 16) : kit_size(channels > 20 ? 2 : 4);
    if (large || rows * columns * channels > 500)
        a.options.samples = large ? 2 : a.options.samples % 9;
    const asz_dtype dtype = any_dtype(backward);
    a.image = (backward ? kit_any_output
                        : any_values)(dtype, KIT_SHAPE(batch, channels, height, width), 1);
    a.bins = (backward ? any_values : kit_any_output)(dtype,
                                                      KIT_SHAPE(count, channels, rows, columns), 1);
    a.boxes = kit_any_input(alike_or_f32(dtype), KIT_SHAPE(count, 4), 1);
    fill_boxes(&a);
    const asz_tensor images = kit_any_input(kit_one_in(2) ? ASZ_I32 : ASZ_I64, 1, &count, 0);
    ORACLE_EACH(&images, e) {
        oracle_write(images.dtype, e.address,
                     kit_one_in(10) ? KIT_PICK(-1, 3, INT32_MAX)
                                    : kit_between(0, batch ? batch - 1 : 0));
    }
    a.images = kit_one_in(5) ? NULL : &images;
    if (kit_one_in(6))
        spoil(backward ? &a.bins : &a.image, 300);
    check_roi_align(&a, NULL);
}

/* Enough interleaved channels for the widest blocks, in bins that are small and that are not. */
static void deep_pixels(void) {
    const asz_dtype dtype = kit_any_float();
    const int64_t channels = kit_between(250, 400);
    const aligning a = {kit_dense_with_last(dtype, KIT_SHAPE(2, channels, 1, 2), 1),
                        kit_dense_with_last(dtype, KIT_SHAPE(1, channels, 9, 14), 1),
                        KIT_DENSE(ASZ_F32, 2, 4)};
    kit_fill_uniform(&a.image, -1, 1);
    fill_boxes(&a);
    check_roi_align(&a, NULL);
}

static void small_attention(void) { attention_case(false, false); }
static void small_attention_backward(void) { attention_case(true, false); }
static void large_attention(void) { attention_case(kit_one_in(2), true); }
static void small_roi(void) { roi_case(false, false); }
static void small_roi_backward(void) { roi_case(true, false); }
static void large_roi(void) { roi_case(kit_one_in(2), true); }

TEST(detection, attention) { kit_generate(1500, small_attention); }
TEST(detection, attention_backward) {
    kit_generate(kit_gpu ? 200 : 1000, small_attention_backward);
}
TEST(detection, attention_on_threads) { kit_generate_large(kit_gpu ? 4 : 30, large_attention); }
TEST(detection, roi_align) { kit_generate(2000, small_roi); }
TEST(detection, deep_pixels) { kit_generate(40, deep_pixels); }
TEST(detection, roi_align_backward) { kit_generate(kit_gpu ? 400 : 1500, small_roi_backward); }
TEST(detection, roi_align_on_threads) { kit_generate_large(kit_gpu ? 4 : 20, large_roi); }
