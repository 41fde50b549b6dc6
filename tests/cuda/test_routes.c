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

    {"sample", "packets", {32}, .turned = true},
    {"sample", "across", {7}, .turned = true},
    {"sample", "rows", {3}},
    {"sample", "general", {3}, .dtype = ASZ_BF16},
    {"sample_backward", "across", {32}, .turned = true},
    {"sample_backward", "rows", {3}},
    {"sample_backward", "general", {3}, .interpolation = ASZ_INTERP_CUBIC},

    {"product", "few_rows", {8, 1000, 41}, .turned = true},
    {"product", "biased", {20, 300, 40}, .turned = true, .biased = true},
    {"product", "blas", {20, 300, 40}},
    {"product", "general", {20, 300, 40}, .strided = true},
};

TEST(routes, each_is_reached) { check_each_route_is_reached(cases, COUNT_OF(cases)); }
