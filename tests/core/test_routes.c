/* Each route by name, with a case that it is there for. A route that is not listed here fails. */
#include <string.h>

#include "distance/calls.h"
#include "kit/routes.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "matmul/calls.h"
#include "sample/calls.h"

typedef struct {
    const char *family, *route;
    /* Products: rows, depth, columns. Distances: rows, columns, dimensions, k. Sampling: channels.
     */
    int64_t size[4];
    bool turned;     /* b is column-major; the image is interleaved */
    asz_dtype dtype; /* 0 means f32 */
    asz_distance_options metric;
    asz_interpolation interpolation;
    bool strided; /* the image is every other column of one */
} route_case;

static const route_case cases[] = {
    {"product", "small", {16, 16, 16}},
    {"product", "blas", {256, 256, 256}},
    {"product", "one_dot", {1, 3000, 1}},
    {"product", "narrow", {3, 3000, 7}},
    {"product", "dots", {2, 300, 40}, .turned = true},
    {"product", "rows", {2, 300, 40}},
    {"product", "packed", {20, 300, 40}},

    {"distance", "centred", {96, 96, 32}},
    {"distance", "fused", {20, 100, 3}},
    {"distance", "few_rows", {2, 30, 64}},
    {"distance", "hamming", {9, 30, 32}, .dtype = ASZ_U8, .metric = {ASZ_METRIC_HAMMING}},
    {"distance", "powers", {9, 30, 20}, .metric = {ASZ_METRIC_MINKOWSKI, .p = 2.7}},
    {"distance", "direct", {20, 30, 20}},

    {"knn", "nearest", {200, 10, 3, 1}},
    {"knn", "parts", {1, 500, 8, 10}},
    {"knn", "heaps", {60, 100, 8, 5}},

    {"gradient", "cosine", {20, 30, 20}, .metric = {ASZ_METRIC_COSINE}},
    {"gradient", "rows", {20, 200, 3}},
    {"gradient", "pairs", {4, 30, 40}},
    {"gradient", "centred", {20, 40, 32}},
    {"gradient", "direct", {20, 30, 20}},

    {"sample", "nearest", {3}, .turned = true, .interpolation = ASZ_INTERP_NEAREST},
    {"sample", "across", {32}, .turned = true},
    {"sample", "windows", {3}},
    {"sample", "rows", {3}, .interpolation = ASZ_INTERP_NEAREST},
    {"sample", "u8_pixels", {3}, .turned = true, .dtype = ASZ_U8},
    {"sample", "pixels", {3}, .turned = true},
    {"sample", "elements", {3}, .strided = true},

    {"grad_grid", "across", {32}, .turned = true},
    {"grad_grid", "windows", {3}},
    {"grad_grid", "rows", {3}},
    {"grad_grid", "elements", {3}, .turned = true},

    {"grad_input", "across", {32}, .turned = true},
    {"grad_input", "elements", {3}},
};

static asz_tensor random_tensor(const route_case *c, int ndim, const int64_t *shape,
                                int innermost) {
    const asz_tensor t = kit_dense_with_last(c->dtype ? c->dtype : ASZ_F32, ndim, shape, innermost);
    kit_fill_uniform(&t, 0, 100);
    return t;
}

static void run_product(const route_case *c) {
    const int64_t *size = c->size;
    check_product(&(product){ADDMM, KIT_DENSE(ASZ_F32, size[0], size[2]),
                             random_tensor(c, KIT_SHAPE(size[0], size[1]), -1),
                             random_tensor(c, KIT_SHAPE(size[1], size[2]), c->turned ? 0 : -1),
                             .alpha = 1, .with_blas = strcmp(c->route, "blas") == 0},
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
                  {c->interpolation}};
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

static const route_case *case_for(const asz_route_table *table, const asz_route *route) {
    for (const route_case *c = cases; c < cases + COUNT_OF(cases); c++)
        if (strcmp(c->family, table->family) == 0 && strcmp(c->route, route->name) == 0)
            return c;
    kit_fail(__FILE__, __LINE__, "no case reaches this route");
}

static void check_reached(const asz_route_table *table, const asz_route *route) {
    kit_describe("the %s route %s", table->family, route->name);
    const route_case *c = case_for(table, route);
    /* test_openblas.c reports this skip. */
    if (strcmp(route->name, "blas") == 0 && !asz_openblas())
        return;
    const long left_out = kit_left_out;
    (c->size[1] == 0                     ? run_sampling
     : strcmp(c->family, "product") == 0 ? run_product
                                         : run_distances)(c);
    KIT_EACH_ISA(isa) {
        if (has_features(asz_traits_of(isa), route->needs) && kit_left_out == left_out)
            REQUIRE(kit_has_route(&kit_route_log_of(isa)->preferred, route),
                    "its case went another way on %s", asz_isa_name(isa));
    }
    kit_release();
}

TEST(routes, each_is_reached) {
    int routes = 0;
    for (const asz_route_table *const *table = kit_route_tables; *table; table++)
        for (int i = 0; i < (*table)->count; i++, routes++)
            check_reached(*table, &(*table)->routes[i]);
    REQUIRE(routes == COUNT_OF(cases), "a case names a route that is not there");
}
