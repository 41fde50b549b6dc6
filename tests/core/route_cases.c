#include "core/route_cases.h"

#include <string.h>

#include "camera/calls.h"
#include "copy/calls.h"
#include "detection/calls.h"
#include "distance/calls.h"
#include "kit/routes.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "mask/calls.h"
#include "matmul/calls.h"
#include "resize/calls.h"
#include "sample/calls.h"

static asz_tensor random_tensor(const route_case *c, int ndim, const int64_t *shape,
                                int innermost) {
    const asz_tensor t = kit_dense_with_last(c->dtype ? c->dtype : ASZ_F32, ndim, shape, innermost);
    kit_fill_uniform(&t, 0, 100);
    return t;
}

static void run_product(const route_case *c) {
    const int64_t *size = c->size;
    const int64_t step = c->strided ? 2 : 1, batch = size[3] ? size[3] : 1;
    const asz_tensor b = random_tensor(c, KIT_SHAPE(batch, size[1], step * size[2]),
                                       c->turned ? 1 : -1),
                     bias = random_tensor(c, KIT_SHAPE(size[2]), -1);
    check_product(&(product){ADDMM, KIT_DENSE(ASZ_F32, batch, size[0], size[2]),
                             random_tensor(c, KIT_SHAPE(batch, size[0], size[1]), -1),
                             asz_slice(&b, 2, 0, step * size[2], step), c->biased ? &bias : NULL,
                             .alpha = 1, .beta = c->biased,
                             .with_blas = !kit_gpu && strcmp(c->route, "blas") == 0},
                  NULL);
}

static void run_quantized(const route_case *c) {
    const int64_t *size = c->size;
    check_quantized(&(quantized){.out = KIT_DENSE(ASZ_I32, size[0], size[2]),
                                 .x = random_tensor(c, KIT_SHAPE(size[0], size[1]), -1),
                                 .weight = random_tensor(c, KIT_SHAPE(size[2], size[1]), -1)},
                    NULL);
}

static void run_distances(const route_case *c) {
    const int64_t *size = c->size, k = size[3];
    const asz_tensor y = random_tensor(c, KIT_SHAPE(size[1], size[2]), -1),
                     indices = KIT_DENSE(ASZ_I64, size[0], k),
                     grad_out = random_tensor(c, KIT_SHAPE(size[0], size[1]), -1),
                     grad_x = KIT_DENSE(ASZ_F32, size[0], size[2]);
    const measuring m = {KIT_DENSE(ASZ_F32, size[0], k ? k : size[1]),
                         random_tensor(c, KIT_SHAPE(size[0], size[2]), -1),
                         &y,
                         c->metric,
                         &grad_out,
                         &grad_x,
                         .indices = k ? &indices : NULL};
    if (k)
        check_neighbours(m);
    else if (strcmp(c->family, "gradient") == 0)
        check_distances_backward(&m, NULL);
    else
        check_distances(&m, NULL);
}

static void run_sampling(const route_case *c) {
    const int innermost = c->turned ? 1 : -1;
    const asz_tensor image = random_tensor(c, KIT_SHAPE(1, c->size[0], 6, 80), innermost);
    sampling s = {random_tensor(c, KIT_SHAPE(1, c->size[0], 3, 40), innermost),
                  asz_slice(&image, 3, 0, 80, c->strided ? 2 : 1),
                  KIT_DENSE(ASZ_F32, 1, 3, 40, 2),
                  {c->interpolation, c->padding}};
    fill_grid(&s, false);
    const asz_tensor grad_input = kit_dense_with_last(ASZ_F32, 4, s.input.shape, innermost),
                     grad_grid = kit_like(&s.map);
    s.grad_input = &grad_input;
    s.grad_grid = &grad_grid;
    if (strcmp(c->family, "sample") == 0)
        check_forward(&s, NULL);
    else
        check_backward(&s, NULL, NULL);
}

static void run_resize(const route_case *c) {
    const int innermost = c->turned ? 1 : -1;
    const bool blends = c->interpolation != ASZ_INTERP_NEAREST;
    check_resize(
        &(resizing){
            random_tensor(c, KIT_SHAPE(1, c->size[0], c->dtype == ASZ_U8 ? 8 : 2, c->size[1]),
                          innermost),
            random_tensor(c, KIT_SHAPE(1, c->size[0], c->size[2] ? c->size[2] : 3, 200), innermost),
            {blends ? ASZ_FILTER_LINEAR : ASZ_FILTER_NEAREST, .antialias = blends && !c->size[2]}},
        NULL);
}

static void run_frame(const route_case *c) {
    check_camera(
        &(camera_call){strcmp(c->family, "yuv_to_rgb") == 0 ? YUV_TO_RGB : WARP_YUV,
                       random_tensor(c, KIT_SHAPE(1, 3, 12, c->size[0]), -1),
                       random_frame(ASZ_YUV_NV12, 12, c->size[0], 0),
                       .map = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 2, 3), 0.9, 0.1, 0, 0, 0.8, 0)},
        NULL);
}

static void run_attention(const route_case *c) {
    check_attention(
        &(attending){KIT_DENSE(ASZ_F32, 1, 3, 2, c->size[0]),
                     random_tensor(c, KIT_SHAPE(1, 12, 2, c->size[0]), -1),
                     KIT_WITH(KIT_DENSE(ASZ_F32, 1, 3, 2, 4, 2), 0.3, 0.9, 0.02, 0.6, 0.5),
                     random_tensor(c, KIT_SHAPE(1, 3, 2, 4), -1), &(asz_level){3, 4, 4}, 1},
        NULL);
}

static void run_roi_align(const route_case *c) {
    const int innermost = c->turned ? 1 : -1;
    check_roi_align(&(aligning){random_tensor(c, KIT_SHAPE(1, c->size[0], 2, 7), innermost),
                                random_tensor(c, KIT_SHAPE(1, c->size[0], 6, 40), innermost),
                                KIT_WITH(KIT_DENSE(ASZ_F32, 1, 4), 2.5, 1, 33, 5.5),
                                .backward = strcmp(c->family, "roi_align") != 0},
                    NULL);
}

static void run_copy(const route_case *c) {
    const asz_tensor src = random_tensor(c, 2, c->size, c->turned ? 0 : -1);
    check_copy(kit_dense(c->strided ? ASZ_F16 : ASZ_F32, 2, c->size), src);
}

static void run_masks(const route_case *c) {
    const bool moves = strcmp(c->family, "move") == 0;
    const int64_t step = c->strided ? 2 : 1, width = step * c->size[1];
    const asz_tensor whole = KIT_DENSE(ASZ_F32, c->size[0], width);
    check_masking((masking){moves ? SCATTER : COPY,
                            KIT_WITH(asz_slice(&whole, 1, 0, width, step), -1),
                            random_tensor(c, 2, c->size, -1),
                            KIT_WITH(kit_dense(ASZ_BOOL, 2, c->size), 1, 0, 0, 1, 1)});
}

static void run_case(const route_case *c) {
    static const struct {
        const char *family;
        void (*run)(const route_case *c);
    } runners[] = {{"product", run_product},     {"quantized", run_quantized},
                   {"distance", run_distances},  {"knn", run_distances},
                   {"gradient", run_distances},  {"copy", run_copy},
                   {"move", run_masks},          {"blend", run_masks},
                   {"resize", run_resize},       {"sample_yuv", run_frame},
                   {"yuv_to_rgb", run_frame},    {"attention", run_attention},
                   {"roi_align", run_roi_align}, {"roi_align_backward", run_roi_align}};
    for (int i = 0; i < COUNT_OF(runners); i++) {
        if (strcmp(c->family, runners[i].family) == 0) {
            runners[i].run(c);
            return;
        }
    }
    (strcmp(c->route, "frame") == 0 ? run_frame : run_sampling)(c);
}

static void check_reached(const route_case *c, const asz_route *route) {
    /* test_openblas.c reports this skip. */
    if (!kit_gpu && strcmp(route->name, "blas") == 0 && !asz_openblas())
        return;
    const long left_out = kit_left_out;
    run_case(c);
    KIT_EACH_ISA(isa) {
        const asz_isa_traits *traits = asz_traits_of(isa);
        if (has_features(traits, route->needs) && !(traits->features & c->unless) &&
            kit_left_out == left_out && (!c->most_lanes || traits->f32_lanes <= c->most_lanes) &&
            (!kit_gpu || isa == ASZ_ISA_SCALAR))
            REQUIRE(kit_has_route(&kit_route_log_of(isa)->preferred, route),
                    "its case went another way on %s", kit_gpu ? "the GPU" : asz_isa_name(isa));
    }
    kit_release();
}

void check_each_route_is_reached(const route_case *cases, int count) {
    int routes = 0;
    for (const asz_route_table *const *table = kit_route_tables(); *table; table++) {
        for (int i = 0; i < (*table)->count; i++, routes++) {
            const asz_route *route = &(*table)->routes[i];
            kit_describe("the %s route %s", (*table)->family, route->name);
            const route_case *c = cases;
            while (c < cases + count &&
                   (strcmp(c->family, (*table)->family) != 0 || strcmp(c->route, route->name) != 0))
                c++;
            REQUIRE(c < cases + count, "no case reaches this route");
            check_reached(c, route);
        }
    }
    REQUIRE(routes == count, "a case names a route that is not there");
}
