#include "camera/calls.h"

#include "kit/tensors.h"
#include "kit/test.h"
#include "oracle/camera.h"
#include "oracle/resize.h"
#include "oracle/sample.h"

static asz_status call_on_frame(const asz_context *ctx, const camera_call *c,
                                const asz_sample_options *sampling) {
    const asz_tensor *const out = PLACED(&c->out);
    asz_yuv frame = c->frame;
    frame.y = *PLACED(&c->frame.y);
    frame.u = *PLACED(&c->frame.u);
    frame.v = *PLACED(&c->frame.v);
    if (c->which == YUV_TO_RGB)
        return CALLING(asz_yuv_to_rgb)(ctx, out, &frame);
    if (c->which == GRID_SAMPLE_YUV)
        return CALLING(asz_grid_sample_yuv)(ctx, out, &frame, PLACED(&c->map), sampling);
    if (c->which == WARP_YUV)
        return CALLING(asz_warp_yuv)(ctx, out, &frame, PLACED(&c->map), sampling);
    if (c->which == UNDISTORT_YUV)
        return CALLING(asz_undistort_yuv)(ctx, out, &frame, &c->lens, sampling);
    asz_resize_options options = c->resizing;
    options.scale = PLACED(options.scale);
    options.bias = PLACED(options.bias);
    options.letterbox = PLACED(options.letterbox);
    return CALLING(asz_resize_yuv)(ctx, out, &frame, &options);
}

asz_status call_camera(const asz_context *ctx, const void *arguments, int variant) {
    const camera_call *c = arguments;
    asz_sample_options sampling = c->sampling;
    sampling.scale = PLACED(sampling.scale);
    sampling.bias = PLACED(sampling.bias);
    (void)variant;
    if (c->which == LENS_GRID)
        return CALLING(asz_lens_grid)(ctx, PLACED(&c->out), &c->lens);
    if (c->which == UNDISTORT)
        return CALLING(asz_undistort)(ctx, PLACED(&c->out), PLACED(&c->input), &c->lens, &sampling);
    return call_on_frame(ctx, c, &sampling);
}

/* Positions are right within a bound, and a sample is a steep function of them. So this checks the
 * positions against the oracle, and then the oracle can sample at those. */
static asz_tensor checked_positions(const camera_call *c, const asz_tensor *image) {
    bool f64 = image->dtype == ASZ_F64;
    for (int d = 2; d < 4; d++)
        f64 = f64 || image->shape[d] > 65536 || c->out.shape[d] > 65536;
    const asz_tensor grid =
        KIT_DENSE(f64 ? ASZ_F64 : ASZ_F32, 1, c->out.shape[2], c->out.shape[3], 2);
    oracle_answer *const wanted = kit_blank_answer(&grid);
    oracle_lens_grid(wanted, &grid, &c->lens);
    asz_error error;
    const asz_status status =
        asz_lens_grid(&(asz_context){&error, ASZ_ISA_SCALAR}, &grid, &c->lens);
    if (status != ASZ_OK && kit_is_left_out(status, &error))
        return grid;
    CHECK(status == ASZ_OK);
    ORACLE_EACH(&grid, e) {
        CHECK(kit_agrees(grid.dtype, oracle_read(grid.dtype, e.address), wanted[e.flat]));
    }
    return grid;
}

static const oracle_answer *answer_of(const camera_call *c) {
    oracle_answer *const answer = kit_blank_answer(&c->out);
    if (c->which == LENS_GRID) {
        oracle_lens_grid(answer, &c->out, &c->lens);
        return answer;
    }
    asz_tensor image = c->input;
    const bool of_frame = c->which != UNDISTORT;
    if (of_frame) {
        const int64_t *shape = c->frame.y.shape;
        image = KIT_DENSE(ASZ_F32, shape[0], 3, shape[2], shape[3]);
        oracle_write_rgb(&image, &c->frame);
    }
    if (c->which == YUV_TO_RGB) {
        ORACLE_EACH(&image, e) {
            /* Bytes may be found in fixed point. */
            const long double bound = c->out.dtype == ASZ_U8 ? 0.05L : 0;
            answer[e.flat] =
                oracle_clamp_colour((oracle_answer){oracle_read(ASZ_F32, e.address), bound}, 255);
        }
    } else if (c->which == RESIZE_YUV) {
        oracle_resize(answer, &c->out, &image, &c->resizing, true);
    } else {
        const bool through_lens = c->which == UNDISTORT || c->which == UNDISTORT_YUV;
        const asz_tensor map = through_lens ? checked_positions(c, &image) : c->map;
        asz_sample_options options = c->sampling;
        options.coordinates = through_lens ? ASZ_COORDS_PIXELS : options.coordinates;
        oracle_sample(answer, &c->out, &image, &map, &options, of_frame);
    }
    return answer;
}

void check_camera(const camera_call *c, const oracle_answer *answer) {
    kit_describe_more(
        "\n  operator %d, interpolation %d, padding %d, filter %d, antialias %d, lens %d", c->which,
        c->sampling.interpolation, c->sampling.padding, c->resizing.filter, c->resizing.antialias,
        c->lens.model);
    kit_describe_tensor("out", &c->out);
    if (c->which >= YUV_TO_RGB) {
        kit_describe_tensor("y", &c->frame.y);
        kit_describe_tensor("u", &c->frame.u);
        kit_describe_tensor("v", &c->frame.v);
    }
    kit_check(&(kit_case){call_camera,
                          c,
                          2,
                          {{.view = &c->out,
                            .answer = answer ? answer : answer_of(c),
                            .read_too = c->sampling.padding == ASZ_PAD_TRANSPARENT}}});
}

asz_yuv random_frame(asz_yuv_layout layout, int64_t height, int64_t width, int64_t padding) {
    const bool packed = layout >= ASZ_YUV_YUYV, planar = !packed && layout >= ASZ_YUV_I420;
    const int64_t pairs = (width + 1) / 2, rows = (height + 1) / 2,
                  row_bytes = padding ? pairs * (packed ? 4 : 2) + padding : 0;
    const int64_t luma = row_bytes ? row_bytes
                         : packed  ? 4 * pairs
                                   : width,
                  chroma = planar      ? (luma + 1) / 2 * 2
                           : row_bytes ? row_bytes
                                       : 2 * pairs,
                  bytes = height * luma + (packed ? 0 : rows * chroma);
    const asz_tensor buffer = KIT_DENSE(ASZ_U8, bytes);
    kit_fill_uniform(&buffer, -10, 265);
    return asz_yuv_frame(buffer.data, layout, height, width, row_bytes);
}
