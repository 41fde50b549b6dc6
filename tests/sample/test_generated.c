/* Random shapes, layouts, dtypes and options against the oracle. */
#include <math.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "sample/calls.h"

typedef struct {
    int dims;
    int64_t input[5], grid[5], out[5];
} shapes;

/* `budget` is about the most taps that the case may have in all. */
static shapes any_shapes(int dims, const asz_sample_options *options, int64_t budget) {
    const int64_t batch = kit_one_in(2) ? 1 : kit_size(4);
    const int64_t channels = kit_one_in(4) ? kit_size(70) : kit_one_in(2) ? 3 : kit_size(5);
    shapes s = {
        dims, {kit_one_in(4) ? 1 : batch, channels}, {kit_one_in(4) ? 1 : batch}, {0, channels}};
    s.out[0] = s.input[0] == 1 ? s.grid[0] : s.input[0];
    s.grid[dims + 1] = dims;

    const int64_t taps = options->interpolation == ASZ_INTERP_NEAREST  ? 2
                         : options->interpolation == ASZ_INTERP_LINEAR ? 1 << dims
                                                                       : 1 << 2 * dims;
    int64_t points = budget / (taps * (channels + 1) * (batch + 1)) + 1;
    for (int d = dims + 1; d >= 2; d--) {
        s.input[d] = kit_one_in(4) ? kit_between(1, 4) : kit_between(5, dims == 2 ? 24 : 10);
        s.out[d] = s.grid[d - 1] =
            d == 2 && budget > 100000 ? points : kit_size(points < 600 ? points : 600);
        points = points / (s.out[d] + 1) + 1;
    }
    return s;
}

static void fill_image(const asz_tensor *t) {
    if (t->dtype == ASZ_U8)
        kit_fill_uniform(t, -20, 275);
    else if (t->dtype == ASZ_U16 || t->dtype == ASZ_I16)
        kit_fill_uniform(t, -33000, 66000);
    else if (t->dtype == ASZ_I32 || t->dtype == ASZ_I64)
        kit_fill_uniform(t, -2e9, 2e9);
    else if (t->dtype == ASZ_BOOL)
        KIT_WITH(*t, 1, 0, 0, 1, 1, 1, 0);
    else
        kit_fill_uniform(t, -100, 100);
}

static asz_dtype any_pixel_dtype(void) {
    return (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F32, ASZ_F32, ASZ_U8, ASZ_U8, ASZ_I8, ASZ_U16, ASZ_I16,
                               ASZ_F16, ASZ_BF16);
}

static void check_any_forward(asz_sample_options options, shapes shape, bool warp) {
    sampling s = {.options = options};
    const int dims = shape.dims;
    const bool labels = s.options.interpolation == ASZ_INTERP_NEAREST && kit_one_in(4);
    const asz_dtype from = labels          ? (asz_dtype)KIT_PICK(ASZ_I32, ASZ_I64, ASZ_BOOL)
                           : kit_one_in(6) ? ASZ_F64
                                           : any_pixel_dtype();
    const asz_dtype to = labels || from == ASZ_F64 || !kit_one_in(3) ? from : any_pixel_dtype();
    s.input = kit_any_input(from, dims + 2, shape.input, 1);
    s.out = kit_any_output(to, dims + 2, shape.out, 1);
    s.options.scale = labels ? NULL : kit_maybe_per_channel(6, shape.input[1], 2);
    s.options.bias = labels ? NULL : kit_maybe_per_channel(6, shape.input[1], 2);
    fill_image(&s.input);
    if (kit_one_in(5)) {
        s.options.padding = ASZ_PAD_TRANSPARENT;
        if (!kit_one_in(4)) /* Or else it holds NaNs. */
            fill_image(&s.out);
    }

    const bool poisoned = kit_one_in(8);
    if (poisoned) {
        s.options.fill = kit_one_in(2) ? NAN : kit_one_in(2) ? INFINITY : 0;
        punch_holes(&s.input, 60);
    }
    if (warp) {
        s.options.coordinates = (asz_coordinates)kit_between(0, 1);
        const int64_t rows = dims == 2 ? kit_between(2, 3) : 3;
        s.map = kit_any_input(kit_any_float(), KIT_SHAPE(shape.grid[0], rows, dims + 1), -1);
        fill_transform(&s);
    } else {
        s.map = kit_any_input(kit_any_float(), dims + 2, shape.grid, kit_one_in(3) ? dims : -1);
        fill_grid(&s, !poisoned);
    }
    check_forward(&s, NULL);
}

static void forward_case(int dims, bool warp, int64_t budget) {
    const asz_sample_options options = any_sample_options();
    check_any_forward(options, any_shapes(dims, &options, budget), warp);
}

/* Threads share out the channels, for want of strips. */
static void few_points_of_many_channels(void) {
    const int64_t channels = kit_between(128, 330), points = kit_between(1, 20);
    check_any_forward(any_sample_options(),
                      (shapes){2, {1, channels, 3, 4}, {1, 1, points, 2}, {1, channels, 1, points}},
                      kit_one_in(4));
}

static void backward_case(int dims, int64_t budget) {
    sampling s = {.options = any_sample_options()};
    const shapes shape = any_shapes(dims, &s.options, budget);
    const asz_dtype dtype = kit_one_in(3) ? ASZ_F64 : ASZ_F32;
    s.input = kit_any_input(dtype, dims + 2, shape.input, 1);
    s.out = kit_any_input(dtype, dims + 2, shape.out, 1);
    s.map = kit_any_input(dtype, dims + 2, shape.grid, -1);
    s.options.scale = kit_maybe_per_channel(6, shape.input[1], 2);
    s.options.bias = kit_maybe_per_channel(6, shape.input[1], 2);
    const asz_tensor grad_input = kit_any_output(dtype, dims + 2, shape.input, 1);
    const asz_tensor grad_grid = kit_any_output(dtype, dims + 2, shape.grid, dims);
    s.grad_input = kit_one_in(6) ? NULL : &grad_input;
    s.grad_grid = kit_one_in(6) ? NULL : &grad_grid;
    fill_image(&s.input);
    kit_fill_uniform(&s.out, -1, 1);
    fill_grid(&s, s.options.padding == ASZ_PAD_CONSTANT || s.options.padding == ASZ_PAD_BORDER);
    check_backward(&s, NULL, NULL);
}

/* Wide images under gentle warps, which some kernels read in whole rows, move in whole pixels, or
 * mirror in whole vectors. */
static void gentle_warps(void) {
    const int dims = KIT_PICK(2, 2, 3);
    const bool backward = kit_one_in(4);
    const asz_dtype dtype = backward ? ASZ_F32
                                     : (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F32, ASZ_U8, ASZ_U16,
                                                           ASZ_I16, ASZ_F16, ASZ_BF16);
    int64_t input[] = {1, kit_between(1, 5), 6, kit_between(5, 8), 0},
            out[] = {1, input[1], 1, 1, 1}, grid[] = {1, 1, 1, 1, 1};
    input[dims + 1] = kit_between(30, 150);
    out[dims] = grid[dims - 1] = 3;
    out[dims + 1] = grid[dims] = kit_between(16, 140);
    grid[dims + 1] = dims;
    const int innermost = kit_one_in(3) ? 1 : -1;
    sampling s = {kit_any_output(dtype, dims + 2, out, innermost),
                  kit_any_input(dtype, dims + 2, input, innermost),
                  kit_dense(ASZ_F32, dims + 2, grid), any_sample_options()};
    s.options.coordinates = ASZ_COORDS_PIXELS;
    fill_image(&s.input);
    double start[3] = {0}, slope[3] = {0};
    ORACLE_EACH(&s.map, e) {
        const int a = (int)e.index[dims + 1];
        const double size = (double)input[dims + 1 - a], length = (double)grid[dims];
        if (e.index[dims] == 0) {
            start[a] = kit_one_in(3) ? size - 1.01 : kit_uniform(0, size - 1);
            slope[a] = a == 0 && kit_one_in(2) ? kit_uniform(-2.2, 2.2)
                                               : (kit_uniform(0, size - 1) - start[a]) / length;
            start[a] += kit_one_in(5) ? size * (double)kit_between(-3, 3) : 0;
        }
        *(float *)e.address =
            (float)(start[a] + slope[a] * (double)e.index[dims] + (kit_one_in(300) ? 1 : 0));
    }
    if (!backward) {
        check_forward(&s, NULL);
        return;
    }
    const asz_tensor grad_input = kit_like(&s.input), grad_grid = kit_like(&s.map);
    s.grad_input = &grad_input;
    s.grad_grid = &grad_grid;
    kit_fill_uniform(&s.out, -1, 1);
    check_backward(&s, NULL, NULL);
}

/* The commonest calls: bilinear, on dense f32 or u8 pictures, which are down to two pixels wide. */
static void plain_pictures(void) {
    const asz_dtype dtype = kit_one_in(2) ? ASZ_U8 : ASZ_F32;
    const int64_t batch = kit_between(1, 2), channels = kit_between(1, 4),
                  height = kit_between(1, 3), width = kit_size(kit_one_in(4) ? 600 : 40),
                  largest = kit_one_in(3) ? 3 : 20;
    const int64_t image[] = {batch, channels, kit_between(2, largest), kit_between(2, largest)};
    const int innermost = dtype == ASZ_U8 && kit_one_in(2) ? 1 : -1;
    sampling s = {kit_dense_with_last(dtype, KIT_SHAPE(batch, channels, height, width), innermost),
                  kit_dense_with_last(dtype, 4, image, innermost), .options = any_sample_options()};
    s.options.interpolation = ASZ_INTERP_LINEAR;
    s.options.coordinates = (asz_coordinates)kit_between(0, 1);
    fill_image(&s.input);
    const bool poisoned = kit_one_in(4);
    if (poisoned) {
        s.options.fill = kit_one_in(2) ? NAN : s.options.fill;
        punch_holes(&s.input, 30);
    }
    if (kit_one_in(2)) {
        const int64_t rows = kit_between(2, 3);
        s.map = KIT_DENSE(ASZ_F32, batch, rows, 3);
        fill_transform(&s);
    } else {
        s.map = KIT_DENSE(ASZ_F32, batch, height, width, 2);
        fill_grid(&s, !poisoned);
    }
    check_forward(&s, NULL);
}

/* Dense pixels, at points that are mostly inside, up to the image's last. A poisoned image has
 * holes, which points on whole rows and columns pass by. */
static void check_dense_pixels(asz_dtype dtype, int64_t channels, bool poisoned) {
    const int64_t height = kit_between(2, 9), width = kit_between(2, 30), rows = kit_between(1, 3),
                  points = kit_size(300);
    sampling s = {kit_dense_with_last(dtype, KIT_SHAPE(1, channels, rows, points), 1),
                  kit_dense_with_last(dtype, KIT_SHAPE(1, channels, height, width), 1),
                  KIT_DENSE(ASZ_F32, 1, rows, points, 2), any_sample_options()};
    s.options.interpolation = ASZ_INTERP_LINEAR;
    s.options.coordinates = ASZ_COORDS_PIXELS;
    fill_image(&s.input);
    if (poisoned)
        punch_holes(&s.input, 30);
    const int64_t last[] = {width - 1, kit_between(1, height - 1)};
    ORACLE_EACH(&s.map, e) {
        const double at = kit_one_in(150) ? -0.5 : kit_uniform(0, (double)last[e.index[3]]);
        *(float *)e.address = (float)(poisoned ? floor(4 * at) / 4 : at);
    }
    check_forward(&s, NULL);
}

static void short_pixels(void) { check_dense_pixels(ASZ_U8, kit_between(5, 8), false); }

static void float_pixels(void) {
    const int64_t channels = kit_between(2, 8);
    check_dense_pixels(ASZ_F32, channels, kit_one_in(3));
}

/* Columns of an image with long rows, which are blended one plane at a time. */
static void steep_warps(void) {
    const asz_dtype dtype = (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F64, ASZ_U8, ASZ_F16);
    const int64_t channels = kit_between(2, 6), points = kit_between(16, 40);
    sampling s = {kit_any_output(dtype, KIT_SHAPE(1, channels, 1, points), -1),
                  KIT_DENSE(dtype, 1, channels, 20, 2050), KIT_DENSE(ASZ_F32, 1, 1, points, 2),
                  any_sample_options()};
    s.options.coordinates = ASZ_COORDS_PIXELS;
    s.input.shape[3] = 9;
    fill_image(&s.input);
    ORACLE_EACH(&s.map, e) {
        *(float *)e.address = (float)(e.index[3] ? 1.2 + 15.0 * (double)e.index[2] / (double)points
                                                 : kit_uniform(1, 6));
    }
    check_forward(&s, NULL);
}

/* Long output rows that run down the columns of an image with a stride of 2048 bytes. Those go in
 * bands, of which the tallest outputs have several. */
static void quarter_turns(void) {
    const asz_dtype dtype = (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F32, ASZ_F64, ASZ_U8);
    const int64_t batch = kit_between(1, 2), width = kit_between(512, 800),
                  height = kit_one_in(6) ? 100 / batch : kit_between(1, 4);
    const double step = 0.3;
    const asz_tensor turn = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 2, 3), 0, 0.05, 1.5, step, 0, 1.25);
    sampling s = {kit_any_output(dtype, KIT_SHAPE(batch, 1, height, width), -1),
                  KIT_DENSE(dtype, batch, 1, 245, 2048 / (int64_t)asz_dtype_size(dtype)), turn,
                  any_sample_options()};
    s.options.coordinates = ASZ_COORDS_PIXELS;
    s.input.shape[3] = 12;
    fill_image(&s.input);
    if (kit_one_in(2)) {
        s.map = KIT_DENSE(ASZ_F32, 1, height, width, 2);
        ORACLE_EACH(&s.map, e) {
            *(float *)e.address = (float)(e.index[3] ? 1.25 + step * (double)e.index[2]
                                                     : 1.5 + 0.05 * (double)e.index[1]);
        }
    }
    check_forward(&s, NULL);
}

/* The same with a stride of 4096 bytes, which goes in tiles. They overhang the image, and a batch's
 * second entry is not turned. */
static void tiled_turns(void) {
    const asz_dtype dtype = (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F32, ASZ_F16, ASZ_U8);
    const int64_t batch = kit_one_in(4) ? 2 : 1, channels = KIT_PICK(1, 1, 2, 5),
                  width = kit_between(64, 300), height = 4096 / width + kit_between(1, 12);
    const double turns[2][2][3] = {{{0.05, 0.4, -3}, {0.6, -0.1, 1}}, {{0.1, 0, 0}, {0, 1, 0}}};
    sampling s = {kit_any_output(dtype, KIT_SHAPE(batch, channels, height, width), 1),
                  KIT_DENSE(dtype, 1, 50, 4096 / (int64_t)asz_dtype_size(dtype)),
                  .options = any_sample_options()};
    const int64_t row = s.input.shape[2];
    const bool planar = !kit_one_in(4);
    s.input = (asz_tensor){.data = s.input.data,
                           .dtype = dtype,
                           .ndim = 4,
                           .shape = {1, channels, 50, 24},
                           .stride = {0, planar ? 24 : 1, row, planar ? 1 : channels}};
    s.options.scale = kit_maybe_per_channel(4, channels, 2);
    s.options.coordinates = ASZ_COORDS_PIXELS;
    fill_image(&s.input);
    const bool has_grid = kit_one_in(2);
    s.map =
        has_grid ? KIT_DENSE(ASZ_F32, batch, height, width, 2) : KIT_DENSE(ASZ_F32, batch, 2, 3);
    ORACLE_EACH(&s.map, e) {
        const double *const m = turns[e.index[0]][e.index[has_grid ? 3 : 1]];
        *(float *)e.address =
            (float)(has_grid ? m[0] * (double)e.index[2] + m[1] * (double)e.index[1] + m[2]
                             : m[e.index[2]]);
    }
    check_forward(&s, NULL);
}

/* Depth maps with holes, shifted by whole pixels along some axes and by fractions along the others.
 */
static void shifted_holes(void) {
    const int dims = KIT_PICK(2, 2, 3);
    int64_t shape[] = {1, KIT_PICK(1, 3, 17), 5, 6, 0};
    shape[dims + 1] = kit_between(20, 70);
    const asz_dtype dtype = kit_any_float();
    const int innermost = kit_one_in(2) ? 1 : -1;
    sampling s = {kit_dense_with_last(dtype, dims + 2, shape, innermost),
                  kit_dense_with_last(dtype, dims + 2, shape, innermost),
                  KIT_DENSE(kit_one_in(4) ? ASZ_F64 : ASZ_F32, 1, dims, dims + 1),
                  any_sample_options()};
    s.options.coordinates = ASZ_COORDS_PIXELS;
    s.options.fill = kit_one_in(2) ? NAN : s.options.fill;
    fill_image(&s.input);
    punch_holes(&s.input, 40);
    ORACLE_EACH(&s.map, e) {
        const double shift = (double)KIT_PICK(0, 0, 1, -2, -40) + (kit_one_in(3) ? 0.25 : 0);
        oracle_write(s.map.dtype, e.address, e.index[2] == dims ? shift : e.index[1] == e.index[2]);
    }
    check_forward(&s, NULL);
}

enum { SMALL = 12000, LARGE = 400000 };

static int any_dims(void) { return (int)kit_between(2, 3); }
static void planes(void) { forward_case(2, false, SMALL); }
static void volumes(void) { forward_case(3, false, SMALL); }
static void warps(void) { forward_case(any_dims(), true, SMALL); }
static void large_forward(void) { forward_case(any_dims(), kit_one_in(3), LARGE); }
static void backward_planes(void) { backward_case(2, SMALL); }
static void backward_volumes(void) { backward_case(3, SMALL); }
static void large_backward(void) { backward_case(any_dims(), LARGE / 2); }

TEST(sample, planes) { kit_generate(3000, planes); }
TEST(sample, volumes) { kit_generate(1500, volumes); }
TEST(sample, warps) { kit_generate(1500, warps); }
TEST(sample, gentle_warps) { kit_generate(1500, gentle_warps); }
TEST(sample, plain_pictures) { kit_generate(1500, plain_pictures); }
TEST(sample, few_points_of_many_channels) { kit_generate(120, few_points_of_many_channels); }
TEST(sample, short_pixels) { kit_generate(300, short_pixels); }
TEST(sample, float_pixels) { kit_generate(400, float_pixels); }
TEST(sample, steep_warps) { kit_generate(100, steep_warps); }
TEST(sample, quarter_turns) { kit_generate(30, quarter_turns); }
TEST(sample, tiled_turns) { kit_generate(60, tiled_turns); }
TEST(sample, shifted_holes) { kit_generate(200, shifted_holes); }
TEST(sample, backward_planes) { kit_generate(1500, backward_planes); }
TEST(sample, backward_volumes) { kit_generate(1000, backward_volumes); }

TEST(sample, forward_on_threads) { kit_generate_large(60, large_forward); }

TEST(sample, backward_on_threads) { kit_generate_large(80, large_backward); }
