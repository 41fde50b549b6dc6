/* Values worked out from the definitions, sizes that go wrong, and refusals. */
#include <math.h>

#include "camera/calls.h"
#include "kit/tensors.h"
#include "kit/test.h"

#define PLANE(height, width) KIT_DENSE(ASZ_U8, 1, 1, height, width)

static void check_view(const asz_tensor *t, const char *first, int64_t height, int64_t width,
                       int64_t row, int64_t step) {
    CHECK(t->ndim == 4 && t->dtype == ASZ_U8 && t->shape[0] == 1 && t->shape[1] == 1);
    CHECK(t->data == first && t->shape[2] == height && t->shape[3] == width);
    CHECK(t->stride[2] == row && t->stride[3] == step);
}

/* Of 3 rows and 5 columns. */
TEST(camera_cases, where_each_layout_has_its_planes) {
    static const struct {
        asz_yuv_layout layout;
        int row_bytes, y, y_row, y_step, u, v, rows, row, step;
    } cases[] = {
        {ASZ_YUV_NV12, 0, 0, 5, 1, 15, 16, 2, 6, 2}, {ASZ_YUV_NV21, 7, 0, 7, 1, 22, 21, 2, 7, 2},
        {ASZ_YUV_I420, 0, 0, 5, 1, 15, 21, 2, 3, 1}, {ASZ_YUV_YV12, 7, 0, 7, 1, 29, 21, 2, 4, 1},
        {ASZ_YUV_YUYV, 0, 0, 12, 2, 1, 3, 3, 12, 4}, {ASZ_YUV_UYVY, 13, 1, 13, 2, 0, 2, 3, 13, 4},
    };
    static const char data[64];
    for (int i = 0; i < COUNT_OF(cases); i++) {
        kit_describe("layout %d", i);
        const asz_yuv frame = asz_yuv_frame(data, cases[i].layout, 3, 5, cases[i].row_bytes);
        check_view(&frame.y, data + cases[i].y, 3, 5, cases[i].y_row, cases[i].y_step);
        check_view(&frame.u, data + cases[i].u, cases[i].rows, 3, cases[i].row, cases[i].step);
        check_view(&frame.v, data + cases[i].v, cases[i].rows, 3, cases[i].row, cases[i].step);
        CHECK(frame.colors == ASZ_YUV_BT601);
    }
}

TEST(camera_cases, frames_that_cannot_be_made) {
    static const int64_t cases[][4] = {{ASZ_YUV_NV12, 3, 5, 5},
                                       {ASZ_YUV_I420, 3, 5, 4},
                                       {ASZ_YUV_YUYV, 3, 5, 11},
                                       {ASZ_YUV_NV12, -1, 4, 0},
                                       {ASZ_YUV_NV12, 4, -1, 0},
                                       {ASZ_YUV_NV12, 4, 4, -4},
                                       {6, 4, 4, 0},
                                       {ASZ_YUV_YUYV, INT64_C(1) << 31, INT64_C(1) << 31, 0},
                                       {ASZ_YUV_NV12, 0, INT64_MAX, 0}};
    static const char data[64];
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const asz_yuv frame =
            asz_yuv_frame(data, (asz_yuv_layout)cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
        REQUIRE(frame.y.ndim == -1 && frame.u.ndim == -1 && frame.v.ndim == -1, "case %d", i);
    }
}

/* White, black, and bars of three quarters' yellow and blue, as each standard has their levels. */
TEST(camera_cases, colour_bars) {
    static const double levels[][12] = {{235, 16, 162, 35, 128, 128, 44, 212, 128, 128, 142, 114},
                                        {235, 16, 168, 28, 128, 128, 44, 212, 128, 128, 136, 120},
                                        {255, 0, 169, 22, 128, 128, 32, 224, 128, 128, 144, 112},
                                        {255, 0, 177, 14, 128, 128, 32, 224, 128, 128, 137, 119}};
    static const double rgb[] = {255, 0, 191, 0, 255, 0, 191, 0, 255, 0, 0, 191};
    for (int colors = 0; colors < COUNT_OF(levels); colors++) {
        const camera_call c = {
            YUV_TO_RGB,
            KIT_DENSE(ASZ_F32, 1, 3, 1, 4),
            {kit_with(PLANE(1, 4), 4, levels[colors]), kit_with(PLANE(1, 4), 4, levels[colors] + 4),
             kit_with(PLANE(1, 4), 4, levels[colors] + 8), (asz_yuv_colors)colors}};
        oracle_answer answer[COUNT_OF(rgb)];
        for (int i = 0; i < COUNT_OF(rgb); i++) /* The bars' levels are rounded. */
            answer[i] = (oracle_answer){rgb[i], i % 4 < 2 ? 1e-4 : 1.5};
        check_camera(&c, answer);
    }
}

TEST(camera_cases, a_ray_that_looks_backwards_is_nowhere) {
    /* A quarter turn: pixel u has the ray (-1, v, u - 2). */
    const asz_lens lens = {.camera = {1, 0, 2, 0, 1, 0, 0, 0, 1},
                           .rotation = {0, 0, 1, 0, 1, 0, -1, 0, 0}};
    const camera_call c = {LENS_GRID, KIT_DENSE(ASZ_F32, 1, 1, 5, 2), .lens = lens};
    check_camera(&c, KIT_ANSWER(&c.out, 0, NAN, NAN, NAN, NAN, NAN, NAN, 1, 0, 1.5, 0));
    const camera_call u = {
        UNDISTORT, KIT_DENSE(ASZ_F32, 1, 1, 1, 5),
        .input = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1, 1, 3), 10, 20, 30), .lens = lens,
        .sampling = {.padding = ASZ_PAD_BORDER, .coordinates = (asz_coordinates)9, .fill = -1}};
    check_camera(&u, KIT_ANSWER(&u.out, 0, -1, -1, -1, 20, 25));
}

/* A webcam's rational model, whose two polynomials nearly cancel, scaled up to 8192 pixels. */
TEST(camera_cases, positions_on_the_widest_image) {
    const asz_lens lens = {.camera = {4900.5, 0, 4101.3, 0, 4899.2, 2290.7, 0, 0, 1},
                           .distortion = {0.51, -2.69, 7e-4, -3e-4, 1.58, 0.39, -2.51, 1.5},
                           .projection = {4900.5, 0, 4101.3, 0, 2, 1, 0, 0, 1}};
    check_camera(&(camera_call){LENS_GRID, KIT_DENSE(ASZ_F32, 1, 2, 8192, 2), .lens = lens}, NULL);
}

static asz_tensor far_plane(int64_t height, int64_t width, int far, int64_t stride) {
    const asz_tensor t = kit_far(ASZ_U8, KIT_SHAPE(3, 1, height, width), -1, far, stride);
    kit_fill_uniform(&t, 0, 255);
    return t;
}

TEST(camera_cases, each_dimension_past_2_to_the_32_bytes) {
    for (int form = 0; form < 24; form++) {
        kit_describe("form %d", form);
        const int far = form % 3 ? form % 3 + 1 : 0;
        const int64_t stride = (INT64_C(1) << 31) + 4099, height = far == 3 ? 4 : 10,
                      width = far == 3 ? 6 : 40;
        const bool near_luma = form / 3 % 2;
        camera_call c = {(camera_operator)(YUV_TO_RGB + form / 6 + (form >= 12)),
                         KIT_DENSE(ASZ_U8, 3, 3, height, width),
                         {far_plane(height, width, far, near_luma ? 4099 : stride),
                          far_plane(height / 2, width / 2, far, stride),
                          far_plane(height / 2, width / 2, far, stride)},
                         .map = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 2, 3), 0.8, 0.01, 0, 0, 0.9, 0),
                         .lens = {.camera = {30, 0, 3, 0, 30, 2, 0, 0, 1}, .distortion = {-0.2}}};
        c.out.shape[2] -= c.which == RESIZE_YUV;
        check_camera(&c, NULL);
        kit_release();
    }
}

TEST(camera_cases, a_row_of_more_than_2_to_the_32_pixels) {
    if (kit_gpu)
        kit_skip("a sparse tensor stays on the host");
    const int64_t width = (INT64_C(1) << 32) + 3;
    const asz_tensor y = kit_sparse(ASZ_U8, KIT_SHAPE(1, 1, 1, width)),
                     u = kit_sparse(ASZ_U8, KIT_SHAPE(1, 1, 1, width / 2 + 1));
    oracle_write(ASZ_U8, oracle_address(&y, (int64_t[]){0, 0, 0, width - 1}), 77);
    oracle_write(ASZ_U8, oracle_address(&u, (int64_t[]){0, 0, 0, width / 2}), 128);
    camera_call c = {RESIZE_YUV,
                     KIT_DENSE(ASZ_U8, 1, 3, 1, 2),
                     {y, u, u, ASZ_YUV_BT601_FULL},
                     .map = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1, 2, 2), -1, 0, 1, 0),
                     .sampling = {.align_corners = true},
                     .resizing = {.alignment = ASZ_ALIGN_CORNERS}};
    for (; c.which <= GRID_SAMPLE_YUV; c.which++)
        check_camera(&c, KIT_ANSWER(&c.out, 0, 0, 77, 135, 77, 0, 77));
}

TEST(camera_refusals, lenses) {
    const asz_context *ctx = kit_listening();
    const asz_tensor grid = KIT_DENSE(ASZ_F32, 1, 2, 2, 2), batch = KIT_DENSE(ASZ_F32, 2, 2, 2, 2),
                     volume = KIT_DENSE(ASZ_F32, 1, 2, 2, 2, 2),
                     bytes = KIT_DENSE(ASZ_U8, 1, 2, 2, 2);
    const asz_lens good = {.camera = {9, 0, 1, 0, 9, 1, 0, 0, 1}};
#define REFUSES(words, ...)                                                 \
    do {                                                                    \
        asz_lens lens = good;                                               \
        __VA_ARGS__;                                                        \
        REFUSED(asz_lens_grid(ctx, &grid, &lens), ASZ_ERR_ARGUMENT, words); \
    } while (0)
    REFUSES("unknown lens model 2", lens.model = (asz_lens_model)2);
    REFUSES("reserved", lens.reserved[2] = 1);
    REFUSES("camera is singular", lens.camera[8] = 0);
    REFUSES("camera[4] is not finite", lens.camera[4] = NAN);
    REFUSES("distortion[13] is not finite", lens.distortion[13] = INFINITY);
    REFUSES("projection is singular", lens.projection[0] = 1);
    REFUSES("rotation is singular", for (int i = 0; i < 9; i++) lens.rotation[i] = 0.1 * (i + 1));
    REFUSES("a fisheye lens has 4 coefficients", lens.model = ASZ_LENS_FISHEYE,
            lens.distortion[4] = 0.1);
    REFUSED(asz_lens_grid(ctx, &grid, NULL), ASZ_ERR_ARGUMENT, "lens_grid: lens is NULL");
    REFUSED(asz_lens_grid(ctx, &batch, &good), ASZ_ERR_SHAPE, "must have [1,2,2,2]");
    REFUSED(asz_lens_grid(ctx, &bytes, &good), ASZ_ERR_DTYPE, "grid has dtype u8");
    REFUSED(asz_undistort(ctx, &grid, &bytes, NULL, NULL), ASZ_ERR_ARGUMENT,
            "undistort: lens is NULL");
    REFUSED(asz_undistort(ctx, &grid, &volume, &good, NULL), ASZ_ERR_SHAPE,
            "input must have 4 dimensions");
    REFUSED(asz_undistort(ctx, &grid, &batch, &good, NULL), ASZ_ERR_SHAPE, "must have [2,2,2,2]");
    REFUSED(asz_undistort(ctx, &grid, &grid, &good, NULL), ASZ_ERR_OVERLAP, "out overlaps input");
#undef REFUSES
}

TEST(camera_refusals, frames) {
    const asz_context *ctx = kit_listening();
    const asz_tensor out = KIT_DENSE(ASZ_U8, 1, 3, 4, 6), grey = PLANE(4, 6),
                     words = KIT_DENSE(ASZ_U16, 1, 3, 4, 6),
                     transform = KIT_DENSE(ASZ_F32, 1, 2, 3);
    const asz_yuv good = random_frame(ASZ_YUV_NV12, 4, 6, 0),
                  empty = random_frame(ASZ_YUV_I420, 0, 6, 0);
#define REFUSES(status, words, ...)                                                \
    do {                                                                           \
        asz_yuv frame = good;                                                      \
        __VA_ARGS__;                                                               \
        REFUSED(asz_yuv_to_rgb(ctx, &out, &frame), status, words);                 \
        REFUSED(asz_resize_yuv(ctx, &out, &frame, NULL), status, words);           \
        REFUSED(asz_warp_yuv(ctx, &out, &frame, &transform, NULL), status, words); \
    } while (0)
    REFUSES(ASZ_ERR_ARGUMENT, "unknown colors 4", frame.colors = (asz_yuv_colors)4);
    REFUSES(ASZ_ERR_ARGUMENT, "reserved", frame.reserved[0] = 1);
    REFUSES(ASZ_ERR_ARGUMENT, "frame.y is an invalid view",
            frame = asz_yuv_frame(good.y.data, ASZ_YUV_NV12, 4, 6, 5));
    REFUSES(ASZ_ERR_ARGUMENT, "frame.y has shape [1,1,4,6] but its data is NULL",
            frame = asz_yuv_frame(NULL, ASZ_YUV_NV12, 4, 6, 0));
    REFUSES(ASZ_ERR_DTYPE, "frame.v has dtype i8", frame.v.dtype = ASZ_I8);
    REFUSES(ASZ_ERR_SHAPE, "frame.y must have 4 dimensions", frame.y.ndim = 2);
    REFUSES(ASZ_ERR_SHAPE, "frame.u [1,1,2,2] must have", frame.u.shape[3] = 2);
    REFUSES(ASZ_ERR_SHAPE, "frame.v has shape [1,1,4,6] but must have [1,1,2,3]", frame.v = grey);
    REFUSES(ASZ_ERR_OVERLAP, "out overlaps frame.y", frame.y.data = out.data);
    REFUSES(ASZ_ERR_OVERLAP, "out overlaps frame.v", frame.v.data = out.data);
    REFUSED(asz_yuv_to_rgb(ctx, &out, NULL), ASZ_ERR_ARGUMENT, "yuv_to_rgb: frame is NULL");
    REFUSED(asz_yuv_to_rgb(ctx, &grey, &good), ASZ_ERR_SHAPE, "must have [1,3,4,6]");
    REFUSED(asz_resize_yuv(ctx, &words, &good, NULL), ASZ_ERR_DTYPE, "out has dtype u16");
    REFUSED(asz_resize_yuv(ctx, &out, &empty, NULL), ASZ_ERR_SHAPE, "empty axis");
    REFUSED(asz_grid_sample_yuv(ctx, &out, &good, NULL, NULL), ASZ_ERR_ARGUMENT,
            "grid_sample_yuv: grid is NULL");
    REFUSED(asz_undistort_yuv(ctx, &out, &good, NULL, NULL), ASZ_ERR_ARGUMENT,
            "undistort_yuv: lens is NULL");
}
