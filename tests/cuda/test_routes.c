/* Each of the GPU's routes, with a case that it is there for. One that is not listed here fails. */
#include "core/route_cases.h"
#include "kit/test.h"

static const route_case cases[] = {
    {"copy", "bytes", {30, 70}},
    {"copy", "transposing", {130, 70}, .turned = true},
    {"copy", "general", {30, 70}, .strided = true},

    {"move", "dense", {30, 300}},
    {"move", "general", {30, 300}, .strided = true},
    {"blend", "packets", {30, 300}},
    {"blend", "general", {30, 300}, .strided = true},

    {"sample", "frame", {70}},
    {"sample", "packets", {32}, .turned = true},
    {"sample", "across", {7}, .turned = true},
    {"sample", "rows", {3}},
    {"sample", "general", {3}, .dtype = ASZ_BF16},
    {"sample_backward", "across", {32}, .turned = true},
    {"sample_backward", "rows", {3}},
    {"sample_backward", "general", {3}, .interpolation = ASZ_INTERP_CUBIC},

    {"resize", "moves", {3, 30}, .interpolation = ASZ_INTERP_NEAREST},
    {"resize", "general", {3, 30}},

    {"attention", "packets", {32}},
    {"attention", "general", {7}},

    {"distance", "thin", {133, 600, 12}},
    {"distance", "few_rows", {6, 70, 200}},
    {"distance", "centred", {70, 140, 136}},
    {"distance", "direct", {70, 140, 70}, .metric = {ASZ_METRIC_MINKOWSKI, .p = 1}},
    {"distance", "general", {9, 30, 20}, .metric = {ASZ_METRIC_MINKOWSKI, .p = 2.7}},

    {"knn", "nearest", {300, 1100, 3, 1}},
    {"knn", "select", {2, 17000, 4, 10}},
    {"knn", "heaps", {60, 100, 8, 5}},

    {"gradient", "centred", {70, 600, 140}},
    {"gradient", "thin", {133, 700, 12}},
    {"gradient", "general", {20, 30, 20}, .metric = {ASZ_METRIC_COSINE}},

    {"product", "few_rows", {8, 1000, 41}, .turned = true},
    {"product", "biased", {20, 300, 40}, .turned = true, .biased = true},
    {"product", "blas", {20, 300, 40}},
    {"product", "general", {20, 300, 40}, .strided = true},
};

TEST(routes, each_is_reached) { check_each_route_is_reached(cases, COUNT_OF(cases)); }
