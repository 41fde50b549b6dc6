/* Random frames, lenses, layouts and options against the oracle. */
#include <math.h>

#include "camera/calls.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "resize/calls.h"
#include "sample/calls.h"

/* Sometimes every other byte of a plane, as Android has it. */
static asz_tensor any_plane(int64_t batch, int64_t height, int64_t width, int step) {
    const asz_tensor t =
        step ? kit_strided(ASZ_U8, KIT_SHAPE(batch, 1, height, width),
                           (int64_t[]){height * width * step, 0, width * step, step})
             : kit_any_input(ASZ_U8, KIT_SHAPE(batch, 1, height, width), -1);
    kit_fill_uniform(&t, -10, 265);
    return t;
}

static asz_yuv any_frame(int64_t height, int64_t width) {
    asz_yuv frame = {0};
    if (kit_one_in(2)) {
        frame = random_frame((asz_yuv_layout)kit_between(0, ASZ_YUV_UYVY), height, width,
                             KIT_PICK(0, 0, 1, 6));
    } else {
        const int64_t batch = kit_one_in(3) ? kit_size(3) : 1,
                      rows = kit_one_in(3) ? height : (height + 1) / 2,
                      columns = kit_one_in(3) ? width : (width + 1) / 2;
        const int step = KIT_PICK(0, 0, 1, 2);
        frame.y = any_plane(batch, height, width, step > 0);
        frame.u = any_plane(batch, rows, columns, step);
        frame.v = any_plane(batch, rows, columns, step);
    }
    frame.colors = (asz_yuv_colors)kit_between(0, ASZ_YUV_BT709_FULL);
    return frame;
}

/* RGB or BGR. */
static asz_tensor any_picture(int64_t batch, int64_t height, int64_t width) {
    const asz_dtype dtype =
        (asz_dtype)KIT_PICK(ASZ_U8, ASZ_U8, ASZ_U8, ASZ_F32, ASZ_F32, ASZ_I8, ASZ_F16, ASZ_BF16);
    const asz_tensor t = kit_any_output(dtype, KIT_SHAPE(batch, 3, height, width), 1);
    return kit_one_in(4) ? asz_slice(&t, 1, 2, -1, -1) : t;
}

/* A camera of this size, whose view about fills an output of that one. */
static asz_lens any_lens(const int64_t size[2], const int64_t out_size[2]) {
    const double width = (double)size[1] + 1, height = (double)size[0] + 1,
                 across = (double)out_size[1] + 1, down = (double)out_size[0] + 1;
    asz_lens lens = {(asz_lens_model)kit_one_in(3),
                     {width * kit_uniform(0.6, 1), 0, width * kit_uniform(0.4, 0.6), 0,
                      height * kit_uniform(0.6, 1), height * kit_uniform(0.4, 0.6), 0, 0, 1}};
    const bool fisheye = lens.model == ASZ_LENS_FISHEYE;
    static const double largest[] = {0.3,  0.1,  0.01, 0.01, 0.03, 0.1,  0.03,
                                     0.01, 0.01, 0.01, 0.01, 0.01, 0.05, 0.05};
    const int terms = fisheye ? 4 : KIT_PICK(0, 4, 5, 5, 8, 12, 14, 14);
    for (int i = 0; i < terms; i++)
        lens.distortion[i] = kit_one_in(6) ? 0 : kit_uniform(-largest[i], largest[i]);
    const double zoom = fisheye && kit_one_in(2) ? 0.1 : 0.9, turn = kit_uniform(-0.2, 0.2),
                 roll = kit_uniform(-3, 3);
    const double projection[] = {across * zoom,
                                 kit_one_in(4) ? 0.01 * across / down : 0,
                                 across / 2,
                                 0,
                                 down * zoom,
                                 down / 2,
                                 0,
                                 0,
                                 1},
                 rotation[] = {cos(turn) * cos(roll),
                               -sin(roll),
                               sin(turn) * cos(roll),
                               cos(turn) * sin(roll),
                               cos(roll),
                               sin(turn) * sin(roll),
                               -sin(turn),
                               0,
                               cos(turn)};
    const bool turned = zoom > 0.5 && kit_one_in(2),
               projected = across > width || down > height || kit_one_in(2);
    for (int i = 0; i < 9; i++) {
        lens.projection[i] = projected ? projection[i] : 0;
        lens.rotation[i] = turned ? rotation[i] : 0;
    }
    return lens;
}

static void lens_grids(void) {
    const int64_t size[] = {kit_between(1, 8191), kit_between(1, 8191)},
                  out_size[] = {kit_size(9), kit_size(kit_one_in(8) ? 600 : 50)};
    check_camera(&(camera_call){LENS_GRID,
                                kit_any_output(kit_one_in(3) ? ASZ_F64 : ASZ_F32,
                                               KIT_SHAPE(1, out_size[0], out_size[1], 2), 2),
                                .lens = any_lens(size, out_size)},
                 NULL);
}

static void add_sampling_options(camera_call *c) {
    c->sampling = any_sample_options();
    c->sampling.scale = kit_maybe_per_channel(5, c->out.shape[1], 2);
    c->sampling.bias = kit_maybe_per_channel(5, c->out.shape[1], 50);
    c->sampling.fill = kit_one_in(20) ? NAN : c->sampling.fill;
    if (kit_one_in(5)) {
        c->sampling.padding = ASZ_PAD_TRANSPARENT;
        kit_fill_uniform(&c->out, -20, 275);
    }
}

static void undistorted_images(void) {
    const asz_dtype dtype = (asz_dtype)KIT_PICK(ASZ_U8, ASZ_U8, ASZ_F32, ASZ_F64, ASZ_U16);
    const int64_t shape[] = {kit_one_in(3) ? kit_size(2) : 1, KIT_PICK(1, 3, 3, 4, 17),
                             kit_between(1, 20), kit_between(1, 60)};
    camera_call c = {
        UNDISTORT,
        kit_any_output(dtype, KIT_SHAPE(shape[0], shape[1], kit_size(5), kit_size(70)), 1),
        .input = kit_any_input(dtype, 4, shape, 1)};
    kit_fill_uniform(&c.input, 0, 255);
    c.lens = any_lens(shape + 2, c.out.shape + 2);
    add_sampling_options(&c);
    check_camera(&c, NULL);
}

static void convert(int64_t height, int64_t width) {
    const asz_yuv frame = any_frame(height, width);
    check_camera(&(camera_call){YUV_TO_RGB, any_picture(frame.y.shape[0], height, width), frame},
                 NULL);
}

static void resize(int64_t height, int64_t width, int64_t out_height, int64_t out_width) {
    camera_call c = {RESIZE_YUV, .frame = any_frame(height, width),
                     .resizing = any_resize_options()};
    c.out = any_picture(c.frame.y.shape[0], out_height, out_width);
    c.resizing.scale = kit_maybe_per_channel(4, 3, 2);
    c.resizing.bias = kit_maybe_per_channel(4, 3, 50);
    c.resizing.letterbox = kit_maybe_per_channel(4, 3, 200);
    check_camera(&c, NULL);
}

static void sample(int64_t out_height, int64_t out_width) {
    camera_call c = {(camera_operator)kit_between(GRID_SAMPLE_YUV, UNDISTORT_YUV),
                     .frame = any_frame(kit_between(1, 24), kit_between(1, 40))};
    const int64_t *const shape = c.frame.y.shape, maps = c.which == UNDISTORT_YUV ? 1
                                                         : shape[0] == 1 ? kit_between(1, 2)
                                                                         : shape[0];
    c.out = any_picture(shape[0] == 1 ? maps : shape[0], out_height, out_width);
    add_sampling_options(&c);
    if (c.which == UNDISTORT_YUV) {
        c.lens = any_lens(shape + 2, c.out.shape + 2);
    } else if (c.which == WARP_YUV) {
        c.sampling.coordinates = (asz_coordinates)kit_between(0, 1);
        c.map = kit_any_input(kit_any_float(), KIT_SHAPE(maps, KIT_PICK(2, 3), 3), -1);
        fill_transform(&(sampling){c.out, c.frame.y, c.map, c.sampling});
    } else {
        c.map = kit_any_input(kit_any_float(), KIT_SHAPE(maps, out_height, out_width, 2), -1);
        fill_grid(&(sampling){c.out, c.frame.y, c.map, c.sampling}, false);
    }
    check_camera(&c, NULL);
}

static void conversions(void) {
    convert(kit_size(6), kit_one_in(2) ? kit_between(1, 140) : kit_size(kit_one_in(8) ? 1100 : 70));
}
static void resizings(void) {
    resize(kit_between(1, 12), kit_between(1, 70), kit_size(9), kit_size(40));
}
static void long_resizings(void) {
    if (kit_one_in(2))
        resize(kit_between(1, 4), kit_between(1, 1500), kit_between(1, 2),
               kit_one_in(2) ? kit_between(1, 9) : kit_between(1, 300));
    else
        resize(kit_between(1, 120), kit_between(1, 50), kit_between(1, 2), kit_between(1, 30));
}
static void samplings(void) { sample(kit_size(4), kit_size(kit_one_in(10) ? 300 : 70)); }

static void large(void) {
    const int which = KIT_PICK(0, 1, 2);
    if (which == 0)
        convert(kit_between(150, 200), kit_between(200, 300));
    else if (which == 1)
        resize(kit_between(100, 200), kit_between(100, 300), kit_between(60, 90),
               kit_between(60, 200));
    else
        sample(kit_between(30, 60), kit_between(100, 300));
}

TEST(camera, lens_grids) { kit_generate(500, lens_grids); }
TEST(camera, undistorted_images) { kit_generate(400, undistorted_images); }
TEST(camera, conversions) { kit_generate(700, conversions); }
TEST(camera, resizings) { kit_generate(600, resizings); }
TEST(camera, long_resizings) { kit_generate(200, long_resizings); }
TEST(camera, samplings) { kit_generate(1500, samplings); }
TEST(camera, large) { kit_generate_large(20, large); }
