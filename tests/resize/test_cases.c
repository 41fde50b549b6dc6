/* Values worked out from the definitions, sizes that go wrong, and refusals. */
#include <math.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "oracle/resize.h"
#include "resize/calls.h"

#define ROW(dtype, width) KIT_DENSE(dtype, 1, 1, 1, width)

/* From the row 10, 20, 30, 40. */
#define CHECK_ROW(width, options, ...)                                                      \
    do {                                                                                    \
        const resizing r = {ROW(ASZ_F32, width), KIT_WITH(ROW(ASZ_F32, 4), 10, 20, 30, 40), \
                            options};                                                       \
        check_resize(&r, KIT_ANSWER(&r.out, 1e-6, __VA_ARGS__));                            \
    } while (0)
#define WITH(...) ((asz_resize_options){__VA_ARGS__})

TEST(resize_cases, each_filter_and_alignment) {
    CHECK_ROW(8, WITH(ASZ_FILTER_LINEAR), 10, 12.5, 17.5, 22.5, 27.5, 32.5, 37.5, 40);
    CHECK_ROW(3, WITH(ASZ_FILTER_LINEAR, ASZ_ALIGN_CORNERS), 10, 25, 40);
    CHECK_ROW(1, WITH(ASZ_FILTER_LINEAR, ASZ_ALIGN_CORNERS), 10);
    CHECK_ROW(8, WITH(ASZ_FILTER_LINEAR, ASZ_ALIGN_ORIGIN), 10, 15, 20, 25, 30, 35, 40, 40);
    CHECK_ROW(2, WITH(ASZ_FILTER_NEAREST), 20, 40);
    CHECK_ROW(3, WITH(ASZ_FILTER_NEAREST, ASZ_ALIGN_CORNERS), 10, 30, 40);
    CHECK_ROW(3, WITH(ASZ_FILTER_NEAREST, ASZ_ALIGN_ORIGIN), 10, 20, 30);
    CHECK_ROW(2, WITH(ASZ_FILTER_CUBIC), 14.0625, 35.9375);
    CHECK_ROW(3, WITH(ASZ_FILTER_AREA), 12.5, 25, 37.5);
    CHECK_ROW(2, WITH(.antialias = true), 120.0 / 7, 230.0 / 7);
}

TEST(resize_cases, a_hole_does_not_grow) {
    const resizing r = {
        ROW(ASZ_F32, 7), KIT_WITH(ROW(ASZ_F32, 4), 1, 2, NAN, 4), {.alignment = ASZ_ALIGN_CORNERS}};
    check_resize(&r, KIT_ANSWER(&r.out, 0, 1, 1.5, 2, NAN, NAN, NAN, 4));
}

TEST(resize_cases, one_slice_fills_a_volume) {
    for (int form = 0; form < 2; form++) {
        const asz_dtype dtype = form ? ASZ_U8 : ASZ_F32;
        const resizing r = {KIT_DENSE(dtype, 1, 1, 3, 9, 6), KIT_DENSE(dtype, 1, 1, 1, 6, 7)};
        kit_fill_uniform(&r.input, 0, 200);
        check_resize(&r, NULL);
    }
}

TEST(resize_cases, equal_sizes_keep_every_bit) {
    for (int filter = 0; filter <= ASZ_FILTER_AREA; filter++) {
        const resizing r = {ROW(ASZ_F32, 5),
                            KIT_WITH(ROW(ASZ_F32, 5), -0.0, NAN, 1e-42, INFINITY, 0.1),
                            {(asz_filter)filter}};
        kit_check(&(kit_case){call_resize, &r, 1, {{&r.out, .packed = kit_pack(&r.input)}}});
    }
}

TEST(resize_cases, a_hundred_thousand_to_one_does_not_drift) {
    const asz_tensor tenth = KIT_WITH(KIT_DENSE(ASZ_F32, 1), 0.1);
    for (int form = 0; form < 6; form++) {
        const int64_t along = form % 2 ? 100000 : 1;
        const resizing r = {ROW(ASZ_F32, 1),
                            asz_expand(&tenth, KIT_SHAPE(1, 1, 100000 / along, along)),
                            {(asz_filter)(form / 2 ? form / 2 + 1 : 0), .antialias = true}};
        check_resize(&r, KIT_ANSWER(&r.out, 2e-6, 0.1));
    }
}

TEST(resize_cases, positions_are_exact_past_2_to_the_32) {
    if (kit_gpu)
        kit_skip("a sparse tensor stays on the host");
    const int64_t width = (INT64_C(1) << 33) + 2;
    const asz_tensor input = kit_sparse(ASZ_U8, KIT_SHAPE(1, 1, 1, width));
    const int64_t lit[][2] = {{width / 2 - 1, 10}, {width / 2, 21}, {width - 1, 7}};
    for (int i = 0; i < COUNT_OF(lit); i++)
        oracle_write(ASZ_U8, oracle_address(&input, (int64_t[]){0, 0, 0, lit[i][0]}), lit[i][1]);
    resizing r = {ROW(ASZ_F32, 3), input, {.alignment = ASZ_ALIGN_CORNERS}};
    check_resize(&r, KIT_ANSWER(&r.out, 0, 0, 15.5, 7));
    r.out = ROW(ASZ_U8, 3), r.options.filter = ASZ_FILTER_NEAREST;
    check_resize(&r, KIT_ANSWER(&r.out, 0, 0, 21, 7));
}

TEST(resize_cases, each_dimension_past_2_to_the_32_elements) {
    for (int form = 0; form < 20; form++) {
        const int far = form % 5, innermost = far != 1 && form / 5 % 2 ? 1 : -1;
        const int64_t stride = (INT64_C(1) << 31) + 4099;
        const resizing r = {kit_far(ASZ_U8, KIT_SHAPE(3, 3, 4, 4, 4), innermost, far, -stride),
                            kit_far(ASZ_U8, KIT_SHAPE(3, 3, 3, 3, 3), innermost, far, stride),
                            {form < 10 ? ASZ_FILTER_CUBIC : ASZ_FILTER_NEAREST}};
        kit_fill_uniform(&r.input, 0, 255);
        check_resize(&r, NULL);
        kit_release();
    }
}

typedef struct {
    resizing call;
    const oracle_answer *exact;
} rounding;

static void judge_mean_error(const void *arguments) {
    const rounding *r = arguments;
    long double sum = 0;
    ORACLE_EACH(&r->call.out, e) {
        sum += oracle_read(ASZ_U8, e.address) - r->exact[e.flat].value;
    }
    sum /= (long double)oracle_count(&r->call.out);
    REQUIRE(fabsl(sum) < 0.03L, "the mean error is %Lg", sum);
}

/* Halving has ties, which if all were rounded up would make an error of an eighth. */
TEST(resize_cases, bytes_are_unbiased) {
    for (int form = 0; form < 4; form++) {
        kit_describe("form %d", form);
        rounding r = {{KIT_DENSE(ASZ_U8, 1, 1, 32, 100),
                       KIT_DENSE(ASZ_U8, 1, 1, 64, form == 3 ? 730 : 200),
                       {form == 2 ? ASZ_FILTER_CUBIC : ASZ_FILTER_LINEAR, .antialias = form % 2}}};
        kit_fill_uniform(&r.call.input, 60, 200);
        oracle_answer *exact = kit_blank_answer(&r.call.out);
        oracle_resize(exact, &r.call.out, &r.call.input, &r.call.options, false);
        r.exact = exact;
        kit_check(&(kit_case){call_resize, &r, 1, {{&r.call.out, .judge = judge_mean_error}}});
        kit_release();
    }
}

static void check_box(asz_box got, asz_box wanted) {
    REQUIRE(got.top == wanted.top && got.left == wanted.left && got.height == wanted.height &&
                got.width == wanted.width,
            "%lldx%lld at (%lld, %lld)", (long long)got.height, (long long)got.width,
            (long long)got.top, (long long)got.left);
}

static void any_box(void) {
    const int64_t most = INT64_C(1) << KIT_PICK(3, 12, 20, 30), h = kit_between(1, most),
                  w = kit_between(1, most), rows = kit_between(1, most),
                  columns = kit_between(1, most), times = (INT64_C(1) << 32) - 5;
    check_box(asz_letterbox(h, w, rows, columns), oracle_letterbox(h, w, rows, columns));
    check_box(asz_letterbox(h * times, w * times, rows, columns),
              oracle_letterbox(h, w, rows, columns));
}

TEST(resize_cases, the_box_of_a_letterbox) {
    check_box(asz_letterbox(1080, 1920, 640, 640), (asz_box){140, 0, 360, 640});
    check_box(asz_letterbox(1, INT64_MAX, 4, 4), (asz_box){1, 0, 1, 4});
    check_box(asz_letterbox(INT64_MAX, 1, INT64_MAX, INT64_MAX),
              (asz_box){0, INT64_MAX / 2, INT64_MAX, 1});
    check_box(asz_letterbox(0, 5, 5, 5), (asz_box){0, 0, 0, 0});
    kit_generate(2000, any_box);
}

TEST(resize_cases, refusals) {
    kit_need_all_dtypes();
    const asz_context *ctx = kit_listening();
    const asz_tensor image = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 3, 4, 4), 1),
                     out = KIT_DENSE(ASZ_F32, 1, 3, 2, 2),
                     three = KIT_WITH(KIT_DENSE(ASZ_F32, 3), 1),
                     two = KIT_WITH(KIT_DENSE(ASZ_F32, 2), 1),
                     empty = KIT_DENSE(ASZ_F32, 1, 3, 0, 4),
                     volume = KIT_DENSE(ASZ_F32, 1, 3, 2, 2, 2), grey = ROW(ASZ_F32, 2),
                     doubles = KIT_DENSE(ASZ_F64, 1, 3, 2, 2), labels = ROW(ASZ_I32, 2),
                     more_labels = ROW(ASZ_I32, 3), corner = asz_slice(&image, 3, 0, 2, 1),
                     one = asz_slice(&two, 0, 0, 1, 1),
                     endless = asz_expand(&one, KIT_SHAPE(1, 1, 1, INT64_MAX));
#define REFUSES(status, words, ...) \
    REFUSED(asz_resize(ctx, &out, &image, &WITH(__VA_ARGS__)), status, words)
    REFUSES(ASZ_ERR_ARGUMENT, "unknown filter 4", (asz_filter)4);
    REFUSES(ASZ_ERR_ARGUMENT, "unknown alignment 3", .alignment = (asz_alignment)3);
    REFUSES(ASZ_ERR_ARGUMENT, "reserved", .reserved[3] = 1);
    REFUSES(ASZ_ERR_ARGUMENT, "nearest cannot", ASZ_FILTER_NEAREST, .antialias = true);
    REFUSES(ASZ_ERR_ARGUMENT, "antialias needs", .alignment = ASZ_ALIGN_ORIGIN, .antialias = true);
    REFUSES(ASZ_ERR_ARGUMENT, "area needs", ASZ_FILTER_AREA, ASZ_ALIGN_CORNERS);
    REFUSES(ASZ_ERR_SHAPE, "scale has shape", .scale = &two);
    REFUSES(ASZ_ERR_SHAPE, "letterbox has shape", .letterbox = &two);
    REFUSED(asz_resize(ctx, &out, &volume, &WITH(.letterbox = &three)), ASZ_ERR_SHAPE, "letterbox");
    REFUSED(asz_resize(ctx, &volume, &image, NULL), ASZ_ERR_SHAPE, "out");
    REFUSED(asz_resize(ctx, &grey, &image, NULL), ASZ_ERR_SHAPE, "out has shape");
    REFUSED(asz_resize(ctx, &out, &empty, NULL), ASZ_ERR_SHAPE, "empty axis");
    REFUSED(asz_resize(ctx, &doubles, &image, NULL), ASZ_ERR_DTYPE, "out has dtype f64");
    REFUSED(asz_resize(ctx, &labels, &more_labels, NULL), ASZ_ERR_DTYPE, "labels");
    REFUSED(asz_resize(ctx, &corner, &image, NULL), ASZ_ERR_OVERLAP, "overlaps");
    REFUSED(asz_resize(ctx, &grey, &endless, NULL), ASZ_ERR_TOO_LARGE, "2^60");
    CHECK(asz_resize(ctx, &empty, &image, NULL) == ASZ_OK);
}
