/* Random shapes, layouts, dtypes and options against the oracle. */
#include <math.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "resize/calls.h"

static asz_dtype any_dtype(void) {
    return (asz_dtype)(kit_one_in(3) ? KIT_PICK(ASZ_F16, ASZ_BF16, ASZ_I8, ASZ_U16, ASZ_I16)
                                     : KIT_PICK(ASZ_F32, ASZ_U8));
}

/* Sometimes as a camera has it: with a spare channel, or in BGR order. */
static asz_tensor any_input(asz_dtype dtype, int ndim, const int64_t *shape) {
    if (shape[1] == 0 || !kit_one_in(3)) {
        const asz_tensor t = kit_any_input(dtype, ndim, shape, 1);
        kit_fill_uniform(&t, -100, 275);
        return t;
    }
    const int64_t channels = shape[1],
                  wider[] = {shape[0], channels + kit_one_in(3), shape[2], shape[3], shape[4]};
    const asz_tensor t = kit_dense_with_last(dtype, ndim, wider, 1);
    const asz_tensor used =
        kit_one_in(2) ? asz_slice(&t, 1, 0, channels, 1) : asz_slice(&t, 1, channels - 1, -1, -1);
    kit_fill_uniform(&used, -100, 275);
    return used;
}

static void make_holes(const asz_tensor *t) {
    ORACLE_EACH(t, e) {
        if (kit_one_in(60))
            oracle_write(t->dtype, e.address, kit_one_in(2) ? NAN : INFINITY);
    }
}

/* The longest axes are given from x on. */
static void check_any(int dims, int64_t most_channels, const int64_t *most_in,
                      const int64_t *most_out) {
    resizing r = {.options = any_resize_options()};
    const int64_t channels = kit_one_in(2) ? kit_between(1, 4) : kit_size(most_channels);
    int64_t in[5] = {kit_one_in(4) ? kit_size(3) : 1, channels}, out[5] = {in[0], channels};
    for (int a = 0; a < dims; a++) {
        const int d = dims + 1 - a;
        in[d] = kit_one_in(5) ? kit_between(1, 4) : kit_between(1, most_in[a]);
        out[d] = kit_one_in(8) && in[d] <= most_out[a] ? in[d]
                 : kit_one_in(2)                       ? kit_size(most_out[a])
                                                       : kit_between(1, most_out[a]);
    }
    const bool labels = r.options.filter == ASZ_FILTER_NEAREST && kit_one_in(4);
    const asz_dtype from = labels          ? (asz_dtype)KIT_PICK(ASZ_I32, ASZ_I64, ASZ_BOOL)
                           : kit_one_in(7) ? ASZ_F64
                                           : any_dtype();
    const bool converts = !labels && from != ASZ_F64 && kit_one_in(3);
    r.input = any_input(from, dims + 2, in);
    r.out = kit_any_output(converts ? any_dtype() : from, dims + 2, out, 1);
    if (from <= ASZ_BF16 && kit_one_in(4))
        make_holes(&r.input);
    r.options.scale = labels ? NULL : kit_maybe_per_channel(6, channels, 2);
    r.options.bias = labels ? NULL : kit_maybe_per_channel(6, channels, 50);
    r.options.letterbox = dims == 2 ? kit_maybe_per_channel(5, channels, 200) : NULL;
    check_resize(&r, NULL);
}

/* Dense bytes, which may be summed in fixed point. Black and white make the largest errors. */
static void pictures_of_bytes(void) {
    const int64_t channels = kit_between(1, 4), widest = kit_one_in(4) ? 1200 : 100;
    const int64_t in[5] = {kit_between(1, 2), channels, kit_between(1, 40), kit_between(1, widest)},
                  out[] = {in[0], channels, kit_between(1, kit_one_in(3) ? 36 : 6),
                           kit_between(1, kit_one_in(5) ? 600 : 50)};
    resizing r = {.input = any_input(ASZ_U8, 4, in), .options = any_resize_options()};
    r.out = kit_dense_with_last(ASZ_U8, 4, out, r.input.stride[3] == 1 ? -1 : 1);
    if (kit_one_in(4))
        r.out = asz_slice(&r.out, 1, channels - 1, -1, -1);
    if (kit_one_in(2))
        kit_fill_uniform(&r.input, -1e4, 1e4);
    r.options.letterbox = kit_maybe_per_channel(5, channels, 200);
    check_resize(&r, NULL);
}

static void doubled_rows(void) {
    const int64_t in[5] = {1, kit_between(1, 6), kit_between(1, kit_one_in(8) ? 80 : 4),
                           kit_between(1, kit_one_in(6) ? 1100 : 40)};
    const asz_dtype dtype = kit_one_in(4) ? ASZ_F64 : ASZ_F32;
    const resizing r = {KIT_DENSE(dtype, 1, in[1], kit_between(1, 4), 2 * in[3]),
                        any_input(dtype == ASZ_F32 && kit_one_in(4) ? any_dtype() : dtype, 4, in),
                        {.antialias = kit_one_in(3),
                         .scale = kit_maybe_per_channel(4, in[1], 2),
                         .bias = kit_maybe_per_channel(4, in[1], 50)}};
    if (r.input.dtype == dtype && kit_one_in(4))
        make_holes(&r.input);
    check_resize(&r, NULL);
}

/* Dense images, which may be a part of a larger one. */
static asz_tensor dense_image(asz_dtype dtype, const int64_t shape[4], bool interleaved) {
    const int64_t spare = kit_between(0, 3),
                  wider[] = {shape[0], shape[1], shape[2], shape[3] + spare};
    const asz_tensor whole = kit_dense_with_last(dtype, 4, wider, interleaved ? 1 : -1);
    return asz_slice(&whole, 3, spare, wider[3], 1);
}

static void check_dense(const int64_t in[4], const int64_t out[4], asz_resize_options options) {
    const asz_dtype dtype =
        kit_one_in(6) ? any_dtype()
                      : (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F32, ASZ_F64, ASZ_U8, ASZ_U8, ASZ_U16);
    const bool interleaved = kit_one_in(2);
    const resizing r = {dense_image(dtype, out, interleaved), dense_image(dtype, in, interleaved),
                        options};
    kit_fill_uniform(&r.input, 0, dtype == ASZ_U16 ? 70000 : 275);
    if (dtype <= ASZ_BF16 && kit_one_in(2))
        make_holes(&r.input);
    check_resize(&r, NULL);
}

static void halved_images(void) {
    const int64_t out[] = {kit_between(1, 2), KIT_PICK(1, 3, 4), kit_between(1, 4),
                           kit_between(1, 100)},
                  in[] = {out[0], out[1], 2 * out[2], 2 * out[3]};
    check_dense(in, out,
                kit_one_in(3) ? any_resize_options()
                              : (asz_resize_options){
                                    (asz_filter)KIT_PICK(ASZ_FILTER_LINEAR, ASZ_FILTER_AREA)});
}

/* The taps of neighbouring columns lie close together, and rows fill the line. */
static void mild_ratios(void) {
    const int64_t in[] = {1, kit_between(1, 5), kit_between(1, 3),
                          kit_between(1, kit_one_in(3) ? 1300 : 300)},
                  out[] = {1, in[1], kit_between(1, 2), kit_between(1 + in[3] / 5, 2 * in[3])};
    asz_resize_options options = any_resize_options();
    options.scale = kit_maybe_per_channel(4, in[1], 2);
    options.bias = kit_maybe_per_channel(4, in[1], 50);
    check_dense(in, out, options);
}

/* Rows have few taps, and several outputs share them. Steps along a row reach past a window. */
static void few_rows(void) {
    const int64_t in[] = {kit_between(1, 2), kit_between(1, 4), kit_between(1, 7),
                          kit_between(1, kit_one_in(8) ? 9000 : 90)},
                  out[] = {in[0], in[1], kit_between(1, 9),
                           kit_between(1, kit_one_in(8) ? 600 : 40)};
    asz_resize_options options = any_resize_options();
    options.antialias = false;
    if (options.filter == ASZ_FILTER_AREA && in[3] > 90)
        options.filter = ASZ_FILTER_LINEAR;
    check_dense(in, out, options);
}

#define SIZES(...) ((const int64_t[]){__VA_ARGS__})

static void image(void) { check_any(2, 40, SIZES(30, 12), SIZES(30, 12)); }
static void volume(void) { check_any(3, 9, SIZES(12, 9, 9), SIZES(12, 4, 4)); }
static void several_bands(void) { check_any(2, 9, SIZES(900, 4), SIZES(400, 3)); }
static void many_columns(void) { check_any(2, 9, SIZES(1500, 3), SIZES(9, 2)); }
static void many_rows(void) { check_any(2, 9, SIZES(60, 150), SIZES(50, 3)); }
static void large(void) { check_any(2, 4, SIZES(300, 200), SIZES(300, 200)); }

TEST(resize, images) { kit_generate(600, image); }
TEST(resize, volumes) { kit_generate(200, volume); }
TEST(resize, several_bands) { kit_generate(200, several_bands); }
TEST(resize, many_columns_to_one) { kit_generate(150, many_columns); }
TEST(resize, many_rows_to_one) { kit_generate(150, many_rows); }
TEST(resize, large) { kit_generate_large(20, large); }
TEST(resize, pictures_of_bytes) { kit_generate(400, pictures_of_bytes); }
TEST(resize, halved_images) { kit_generate(200, halved_images); }
TEST(resize, mild_ratios) { kit_generate(200, mild_ratios); }
TEST(resize, few_rows) { kit_generate(300, few_rows); }
TEST(resize, doubled_rows) { kit_generate(200, doubled_rows); }
