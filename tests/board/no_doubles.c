/* A Cortex-M4F does double arithmetic in software. This counts those calls: an f32 operator may
 * make some to plan, but no more for a large problem than for a small one. */
#include <stdio.h>

#include <anysize/anysize.h>

static long soft_calls;

/* The helpers take and return their operands in integer registers, whatever those hold. */
#define COUNTED(name)                                        \
    uint64_t __real___aeabi_##name(uint64_t, uint64_t);      \
    uint64_t __wrap___aeabi_##name(uint64_t, uint64_t);      \
    uint64_t __wrap___aeabi_##name(uint64_t a, uint64_t b) { \
        soft_calls++;                                        \
        return __real___aeabi_##name(a, b);                  \
    }
/* clang-format off */
COUNTED(dadd) COUNTED(dsub) COUNTED(dmul) COUNTED(ddiv) COUNTED(d2f) COUNTED(f2d)
COUNTED(dcmpeq) COUNTED(dcmplt) COUNTED(dcmple) COUNTED(dcmpge) COUNTED(dcmpgt) COUNTED(dcmpun)
    /* clang-format on */

    enum {
        MOST = 48,
        FORMS = 24 + 12 + 4 + 16 + 2 + 4 + 5 + 3 + 1 + 4
    };
static uint8_t frame[MOST * MOST];
static float a[MOST * MOST], b[2 * MOST * MOST], c[MOST * MOST], d[2 * MOST * MOST], e[MOST * MOST];
static int64_t indices[MOST];

static asz_status sample(int form, int64_t n) {
    static const float turn[] = {0.9F, 0.4F, 0.1F, -0.4F, 0.9F, 0, 0.01F, 0.02F, 1};
    const asz_sample_options options = {.interpolation = (asz_interpolation)(form % 3),
                                        .padding = (asz_padding)(form / 3 % 4),
                                        .fill = 0.5};
    const asz_tensor image = ASZ_TENSOR(a, ASZ_F32, 1, 1, n, n),
                     bytes = ASZ_TENSOR(frame, ASZ_U8, 1, 1, n, n),
                     grid = ASZ_TENSOR(b, ASZ_F32, 1, n, n, 2),
                     out = ASZ_TENSOR(c, ASZ_F32, 1, 1, n, n),
                     grad_grid = ASZ_TENSOR(d, ASZ_F32, 1, n, n, 2),
                     grad_image = ASZ_TENSOR(e, ASZ_F32, 1, 1, n, n),
                     homography = ASZ_TENSOR(turn, ASZ_F32, 1, 3, 3);
    return form < 12   ? asz_grid_sample(NULL, &out, &image, &grid, &options)
           : form < 24 ? asz_warp(NULL, &out, &bytes, &homography, &options)
                       : asz_grid_sample_backward(NULL, &grad_image, &grad_grid, &out, &image,
                                                  &grid, &options);
}

static asz_status from_camera(int form, int64_t n) {
    const asz_yuv yuv = asz_yuv_frame(frame, ASZ_YUV_NV12, n / 2, n / 2, 0);
    const asz_tensor out = ASZ_TENSOR(c, ASZ_F32, 1, 3, n / 2, n / 2),
                     flat = asz_slice(&out, 2, 0, 2, 1);
    const asz_lens lens = {.model = (asz_lens_model)(form == 4),
                           .camera = {20, 0, 9, 0, 20, 9, 0, 0, 1},
                           .distortion = {-0.2, 0.1}};
    return form == 0 ? asz_yuv_to_rgb(NULL, &out, &yuv)
           : form == 1
               ? asz_resize_yuv(NULL, &flat, &yuv, NULL)
               : asz_undistort_yuv(NULL, &out, &yuv, &lens,
                                   &(asz_sample_options){.padding = form == 2 ? ASZ_PAD_TRANSPARENT
                                                                              : ASZ_PAD_BORDER});
}

/* The points meet themselves, at distance 0. */
static asz_status measure(int form, const asz_tensor *x, const asz_tensor *out) {
    static const asz_distance_options metrics[] = {{.metric = ASZ_METRIC_EUCLIDEAN},
                                                   {.metric = ASZ_METRIC_COSINE},
                                                   {.metric = ASZ_METRIC_MINKOWSKI, .p = 1},
                                                   {.metric = ASZ_METRIC_MINKOWSKI, .p = 2.7}};
    const asz_distance_options *options = &metrics[form % 4];
    const asz_tensor turned = asz_transpose(x, 0, 1),
                     nearest = ASZ_TENSOR(d, ASZ_F32, x->shape[0], 1),
                     which = ASZ_TENSOR(indices, ASZ_I64, x->shape[0], 1),
                     gradient = asz_tensor_of(e, ASZ_F32, 2, x->shape);
    return form < 4    ? asz_cdist(NULL, out, &turned, &turned, options)
           : form < 8  ? asz_cdist(NULL, out, x, x, options)
           : form < 12 ? asz_knn(NULL, &nearest, &which, x, x, options)
                       : asz_cdist_backward(NULL, &gradient, NULL, x, x, x, out, options);
}

static asz_status search(int form, int64_t n) {
    static _Alignas(8) uint8_t memory[2048];
    const asz_tensor points = ASZ_TENSOR(a, ASZ_F32, n, 3), nearest = ASZ_TENSOR(d, ASZ_F32, n, 1),
                     which = ASZ_TENSOR(indices, ASZ_I64, n, 1),
                     chosen = ASZ_TENSOR(indices, ASZ_I64, n), squares = ASZ_TENSOR(d, ASZ_F32, n),
                     tree = ASZ_TENSOR(memory, ASZ_U8, asz_tree_bytes(&points));
    if (form == 0)
        return asz_search(NULL, &nearest, &which, NULL, &points, &points, 0.5, NULL);
    if (form == 1)
        return asz_farthest_points(NULL, &chosen, &squares, &points, 0);
    const asz_status built = asz_tree_build(NULL, &tree, &points);
    return built == ASZ_OK
               ? asz_tree_search(NULL, &nearest, &which, NULL, &points, &tree, 0.5, NULL)
               : built;
}

static asz_status detect(int form, int64_t n) {
    const asz_tensor value = ASZ_TENSOR(a, ASZ_F32, 1, n * n, 1, 1),
                     grad_value = ASZ_TENSOR(e, ASZ_F32, 1, n * n, 1, 1),
                     locations = ASZ_TENSOR(b, ASZ_F32, 1, n, 1, 4, 2),
                     grad_locations = ASZ_TENSOR(d, ASZ_F32, 1, n, 1, 4, 2),
                     weights = ASZ_TENSOR(a, ASZ_F32, 1, n, 1, 4),
                     heads = ASZ_TENSOR(c, ASZ_F32, 1, n, 1, 1),
                     image = ASZ_TENSOR(e, ASZ_F32, 1, 1, n, n),
                     boxes = ASZ_TENSOR(b, ASZ_F32, n, 4),
                     bins = ASZ_TENSOR(c, ASZ_F32, n, 1, 2, 2);
    const asz_level level = {n, n, 4};
    const asz_roi_options options = {.scale = 3.3};
    return form == 0
               ? asz_deformable_attention(NULL, &heads, &value, &locations, &weights, &level, 1)
           : form == 1
               ? asz_deformable_attention_backward(NULL, &grad_value, &grad_locations, NULL, &heads,
                                                   &value, &locations, &weights, &level, 1)
           : form == 2 ? asz_roi_align(NULL, &bins, &image, &boxes, NULL, &options)
                       : asz_roi_align_backward(NULL, &image, &bins, &boxes, NULL, &options);
}

static asz_status run(int form, int64_t n) {
    const asz_tensor x = ASZ_TENSOR(a, ASZ_F32, n, n), out = ASZ_TENSOR(c, ASZ_F32, n, n),
                     bias = ASZ_TENSOR(b, ASZ_F32, n), bytes = ASZ_TENSOR(frame, ASZ_U8, n, n);
    if (form < 36)
        return sample(form, n);
    if (form < 40)
        return asz_linear(NULL, &out, &x, &x, &bias,
                          &(asz_linear_options){(asz_activation)(form - 36)});
    if (form >= 52 && form < 56 && measure(form - 48, &x, &out) != ASZ_OK)
        return ASZ_ERR_ARGUMENT;
    if (form < 56)
        return measure(form - 40, &x, &out);
    if (form > 70)
        return detect(form - 71, n);
    if (form == 70) {
        const asz_tensor weight = ASZ_TENSOR(frame, ASZ_I8, n, n),
                         levels = ASZ_TENSOR(c, ASZ_U8, n, n);
        return asz_linear_quantized(NULL, &levels, &bytes, &weight, NULL,
                                    &(asz_quantized_options){.scale = &bias});
    }
    if (form >= 67)
        return search(form - 67, n);
    if (form >= 62)
        return from_camera(form - 62, n);
    if (form >= 58) {
        const asz_tensor frame_view = ASZ_TENSOR(frame, ASZ_U8, 1, 1, n, n),
                         half = ASZ_TENSOR(c, ASZ_F32, 1, 1, n / 2, n / 2 + 1);
        const asz_resize_options options = {(asz_filter)(form - 58), .antialias = form == 60};
        return asz_resize(NULL, &half, &frame_view, &options);
    }
    return form == 56 ? asz_copy(NULL, &bytes, &x) : asz_masked_fill(NULL, &out, &bytes, 2.5);
}

static long soft_calls_of(int form, int64_t n) {
    const long before = soft_calls;
    return run(form, n) == ASZ_OK ? soft_calls - before : -1;
}

int main(void) {
    uint32_t state = 1;
    for (int i = 0; i < 2 * MOST * MOST; i++) {
        state = state * 1664525U + 1013904223U;
        a[i / 2] = b[i] = (float)(state >> 9) * 0x1.4p-22F - 1.25F;
        frame[i / 2] = (uint8_t)(state >> 24);
    }
    int failures = 0;
    for (int form = 0; form < FORMS; form++) {
        const long small = soft_calls_of(form, 6), large = soft_calls_of(form, MOST);
        if (small < 0 || small != large) {
            printf("FAILED: form %d makes %ld double operations when small, and %ld when large\n",
                   form, small, large);
            failures++;
        }
    }
    printf("%d of %d calls keep doubles out of their loops; %ld were counted\n", FORMS - failures,
           FORMS, soft_calls);
    return failures > 0 || soft_calls == 0;
}
