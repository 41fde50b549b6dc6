/* Each of the CPU's routes, with a case that it is there for. One that is not listed here fails. */
#include <string.h>

#include "core/isa_traits.h"
#include "core/route_cases.h"
#include "distance/calls.h"
#include "kit/routes.h"
#include "kit/tensors.h"
#include "kit/test.h"

static const route_case cases[] = {
    {"product", "thin", {200, 3, 3}},
    {"product", "elements", {3, 3, 3, 70}},
    {"product", "small", {16, 16, 16}},
    {"product", "tiny_halves", {4, 4, 4}, .dtype = ASZ_F16},
    {"product", "blas", {256, 256, 256}},
    {"product", "parts", {3, 44000, 3}},
    {"product", "one_dot", {1, 3000, 1}},
    {"product", "narrow", {3, 3000, 7}},
    {"product", "dots", {2, 300, 40}, .turned = true},
    {"product", "rows", {2, 300, 40}},
#if ASZ_WITH_AVX512 && ASZ_WITH_EXTENSIONS
    {"product", "pairs", {20, 300, 40}, .dtype = ASZ_BF16},
#endif
    {"product", "packed", {20, 300, 40}},

    {"quantized", "extended_tile", {60, 32, 70}, .dtype = ASZ_I8},
    {"quantized", "extended_dots", {2, 300, 40}, .dtype = ASZ_I8},
    {"quantized", "tile", {60, 32, 70}, .dtype = ASZ_I8, .unless = FEATURE_BYTE_DOT},
    {"quantized", "dots", {2, 300, 40}, .dtype = ASZ_I8, .unless = FEATURE_BYTE_DOT},

    {"distance", "extended_bytes", {20, 70, 130}, .dtype = ASZ_U8},
    {"distance", "bytes", {20, 70, 130}, .dtype = ASZ_U8, .unless = FEATURE_BYTE_DOT},
    {"distance", "centred", {96, 96, 32}},
    {"distance", "fused", {20, 100, 3}},
    {"distance", "few_rows", {2, 30, 64}},
    {"distance", "codes", {1, 30, 61}, .dtype = ASZ_U8, .metric = {ASZ_METRIC_HAMMING}},
    {"distance", "hamming", {9, 30, 32}, .dtype = ASZ_U8, .metric = {ASZ_METRIC_HAMMING}},
    {"distance", "powers", {9, 30, 20}, .metric = {ASZ_METRIC_MINKOWSKI, .p = 2.7}},
    {"distance", "direct", {20, 30, 20}},

    {"knn", "nearest", {200, 10, 3, 2}},
    {"knn", "sieve", {60, 200, 3, 4}},
    {"knn", "parts", {1, 500, 8, 10}},
    {"knn", "heaps", {60, 100, 16, 5}},

    {"gradient", "cosine", {20, 30, 20}, .metric = {ASZ_METRIC_COSINE}},
    {"gradient", "dot", {20, 30, 20}, .metric = {ASZ_METRIC_NEGATIVE_DOT}},
    {"gradient", "rows", {20, 200, 3}},
    {"gradient", "pairs", {4, 30, 40}},
    {"gradient", "centred", {20, 40, 32}},
    {"gradient", "direct", {20, 30, 20}},

    {"sample", "nearest", {3}, .turned = true, .interpolation = ASZ_INTERP_NEAREST},
    {"sample", "bilinear", {3}, .turned = true, .dtype = ASZ_U8, .most_lanes = 4},
    {"sample", "tap_pairs", {4}, .turned = true},
    {"sample", "across", {32}, .turned = true},
    {"sample", "windows", {3}},
    {"sample", "rows", {3}, .interpolation = ASZ_INTERP_NEAREST},
    {"sample", "u8_pixels", {3}, .turned = true, .dtype = ASZ_U8, .padding = ASZ_PAD_WRAP},
    {"sample", "pixels", {3}, .turned = true, .padding = ASZ_PAD_WRAP},
    {"sample", "elements", {3}, .strided = true},

    {"grad_grid", "across", {32}, .turned = true},
    {"grad_grid", "windows", {3}},
    {"grad_grid", "rows", {3}},
    {"grad_grid", "elements", {3}, .turned = true},

    {"grad_input", "across", {32}, .turned = true},
    {"grad_input", "elements", {3}},

    {"resize", "moves", {3, 30}, .interpolation = ASZ_INTERP_NEAREST},
    {"resize", "halved", {3, 100, 4}},
    {"resize", "shorts", {3, 30}, .turned = true, .dtype = ASZ_U8},
    {"resize", "doubled", {3, 400}},
    {"resize", "straight", {3, 130}},
    {"resize", "ring", {3, 130, 1}},
    {"resize", "windows", {3, 130}, .dtype = ASZ_U16},
    {"resize", "pixels", {3, 10}, .turned = true},
    {"resize", "across", {32, 30}, .turned = true},
    {"resize", "planes", {3, 10}},
    {"resize", "long_rows", {3, 1}},

    {"sample_yuv", "runs", {70}},
    {"sample_yuv", "taps", {4}},
    {"yuv_to_rgb", "shorts", {70}, .dtype = ASZ_U8},
    {"yuv_to_rgb", "reals", {70}},

    {"roi_align", "windows", {20}},
    {"roi_align", "runs", {20}, .unless = FEATURE_WIDE_PERMUTE},
    {"roi_align", "across", {20}, .turned = true},
    {"roi_align_backward", "runs", {20}},
    {"roi_align_backward", "across", {20}, .turned = true},
};

TEST(routes, each_is_reached) { check_each_route_is_reached(cases, COUNT_OF(cases)); }

static bool was_preferred(asz_isa isa, const char *name) {
    const kit_route_set *preferred = &kit_route_log_of(isa)->preferred;
    bool found = false;
    for (int i = 0; i < preferred->count; i++)
        found |= strcmp(preferred->at[i]->name, name) == 0;
    return found;
}

/* The planner samples the points for this, which go backwards here. */
TEST(routes, knn_does_not_centre_equal_points) {
    for (int are_equal = 0; are_equal < 2; are_equal++) {
        const asz_tensor queries = KIT_DENSE(ASZ_F32, 96, 32), indices = KIT_DENSE(ASZ_I64, 96, 1),
                         points = kit_strided(ASZ_F32, KIT_SHAPE(257, 32), (int64_t[]){-32, 1});
        kit_fill_uniform(&queries, 0, 1);
        kit_fill_uniform(&points, 0, 1);
        if (are_equal)
            KIT_WITH(points, 0.25, 0.5);
        check_neighbours(
            (measuring){KIT_DENSE(ASZ_F32, 96, 1), queries, &points, .indices = &indices});
        KIT_EACH_ISA(isa) {
            CHECK(isa == ASZ_ISA_SCALAR || was_preferred(isa, "centred") == !are_equal);
        }
    }
}

/* Fills both with values from 0 to `most`. */
static void check_nearest(asz_tensor queries, asz_tensor points, double most) {
    const int64_t rows = queries.shape[0];
    const asz_tensor indices = KIT_DENSE(ASZ_I64, rows, 1);
    kit_fill_uniform(&queries, 0, most);
    kit_fill_uniform(&points, 0, most);
    check_neighbours(
        (measuring){KIT_DENSE(ASZ_F32, rows, 1), queries, &points, .indices = &indices});
}

/* Whether or not their coordinates are whole vectors. */
TEST(routes, few_queries_of_bytes_are_not_widened) {
    check_nearest(KIT_DENSE(ASZ_U8, 2, 100), KIT_DENSE(ASZ_U8, 70, 100), 255);
    KIT_EACH_ISA(isa) {
        const bool extended = has_features(asz_traits_of(isa), FEATURE_BYTE_DOT),
                   on_arm = isa == ASZ_ISA_NEON || isa == ASZ_ISA_NEON32 || isa == ASZ_ISA_HELIUM;
        CHECK(was_preferred(isa, extended ? "extended_bytes" : "bytes") == (extended || on_arm));
    }
}

TEST(routes, a_small_stack_sieves_few_queries) {
    check_nearest(KIT_DENSE(ASZ_F32, 8, 3), KIT_DENSE(ASZ_F32, 200, 3), 1);
    KIT_EACH_ISA(isa) {
        CHECK(was_preferred(isa, "sieve") == (ASZ_SMALL_STACK && isa != ASZ_ISA_SCALAR));
    }
}
