#include "search/calls.h"

#include <float.h>
#include <math.h>

#include "kit/tensors.h"
#include "kit/test.h"
#include "oracle/distance.h"
#include "oracle/search.h"

asz_status call_build(const asz_context *ctx, const void *arguments, int variant) {
    const building *b = arguments;
    (void)variant;
    return CALLING(asz_tree_build)(ctx, &b->tree, &b->points);
}

asz_status call_farthest(const asz_context *ctx, const void *arguments, int variant) {
    const thinning *t = arguments;
    (void)variant;
    return CALLING(asz_farthest_points)(ctx, PLACED(&t->indices), PLACED(&t->squares),
                                        PLACED(&t->points), t->first);
}

void need_cpu(void) {
    if (kit_gpu)
        kit_skip("a tree works on the CPU alone");
}

asz_tensor tree_memory(const asz_tensor *points) {
    return KIT_DENSE(
        ASZ_U8, oracle_tree_bytes(points->shape[0], points->shape[1], oracle_size(points->dtype)));
}

asz_tensor tree_of(const asz_tensor *points) {
    const asz_tensor tree = tree_memory(points);
    const asz_status status = asz_tree_build(kit_listening(), &tree, points);
    REQUIRE(status == ASZ_OK || kit_is_left_out(status, kit_listening()->error), "refused: %s",
            kit_listening()->error->message);
    return tree;
}

void check_build(building b) {
    kit_describe_tensor("points", &b.points);
    CHECK(asz_tree_bytes(&b.points) == b.tree.shape[0]);
    const int64_t count = b.points.shape[0];
    CHECK(b.tree.shape[0] <=
          2 * oracle_count(&b.points) * oracle_size(b.points.dtype) + 8 * count + 4096);
    const asz_tensor model = kit_like(&b.tree);
    if (asz_tree_build(NULL, &model, &b.points) == ASZ_OK) {
        const char *fault = oracle_tree_fault(&model, &b.points);
        REQUIRE(!fault, "the tree has %s", fault);
    }
    kit_check(&(kit_case){call_build, &b, 1, {{&b.tree, .packed = model.data}}});
}

void check_tree_search(measuring m) {
    const asz_tensor tree = tree_of(m.y);
    m.tree = &tree;
    check_neighbours(m);
}

void check_damaged_search(const measuring *m, int64_t points) {
    KIT_EACH_ISA(isa) {
        kit_poison(m->indices);
        if (call_distances(&(asz_context){.isa = isa}, m, 0) != ASZ_OK) {
            CHECK(kit_all_canaries(m->indices));
            continue;
        }
        ORACLE_EACH(m->indices, e) {
            const long double index = oracle_read(m->indices->dtype, e.address);
            CHECK(index >= -1 && index < points);
        }
    }
}

/* One cloud's squares as the chosen points lower them: NaN for a point that is not finite. */
typedef struct {
    const long double *points;
    int64_t count, dimensions;
    asz_dtype dtype;
    oracle_answer *squares;
    bool *chosen;
} cloud;

static void lower_squares(const cloud *c, int64_t by) {
    const asz_distance_options squared = {ASZ_METRIC_SQEUCLIDEAN};
    for (int64_t i = 0; i < c->count && !isnan(c->squares[by].value); i++) {
        oracle_answer square =
            oracle_distance(c->points + i * c->dimensions, c->points + by * c->dimensions,
                            c->dimensions, &squared, c->dtype == ASZ_F64);
        if (square.value != 0) /* Each term may underflow. */
            square.bound +=
                (c->dtype == ASZ_F64 ? DBL_TRUE_MIN : FLT_TRUE_MIN) * (long double)c->dimensions;
        if (square.value < c->squares[i].value)
            c->squares[i] = square;
    }
}

/* With `side` times its bound, as the dtype holds it. */
static long double merit_of(const cloud *c, int64_t i, int side) {
    const oracle_answer square = c->squares[i];
    return isnan(square.value)
               ? -1
               : fmaxl(oracle_round(c->dtype, square.value + side * square.bound), 0);
}

static void judge_cloud(const cloud *c, const long double *indices, int64_t k,
                        const long double *squares) {
    for (int64_t i = 0; i < c->count; i++) {
        c->chosen[i] = false;
        c->squares[i] = (oracle_answer){INFINITY};
        for (int64_t d = 0; d < c->dimensions; d++)
            c->squares[i].value =
                isfinite(c->points[i * c->dimensions + d]) ? c->squares[i].value : NAN;
    }
    for (int64_t step = 0; step < k; step++) {
        const int64_t index = (int64_t)indices[step];
        REQUIRE(index >= 0 && index < c->count && !c->chosen[index], "step %lld has the index %lld",
                (long long)step, (long long)index);
        c->chosen[index] = true;
        for (int64_t i = 0; step > 0 && i < c->count; i++) {
            const long double rival = merit_of(c, i, -1), own = merit_of(c, index, 1);
            REQUIRE(c->chosen[i] || rival < own || (rival == own && i > index),
                    "step %lld missed point %lld", (long long)step, (long long)i);
        }
        lower_squares(c, index);
    }
    for (int64_t i = 0; i < c->count; i++)
        REQUIRE(kit_agrees(c->dtype, squares[i], c->squares[i]), "square %lld is %Lg, not %Lg",
                (long long)i, squares[i], c->squares[i].value);
}

/* Near ties may fall either way, so each choice is judged by those before it. */
static void judge_farthest(const void *arguments) {
    const thinning *t = arguments;
    const int last = t->squares.ndim - 1;
    const int64_t count = t->points.shape[last], dimensions = t->points.shape[last + 1],
                  k = t->indices.shape[last];
    const long double *points = oracle_values(&t->points), *indices = oracle_values(&t->indices),
                      *squares = oracle_values(&t->squares);
    cloud c = {NULL,
               count,
               dimensions,
               t->points.dtype,
               kit_allocate(count, sizeof *c.squares),
               kit_allocate(count, sizeof *c.chosen)};
    for (int64_t entry = 0; entry * count < oracle_count(&t->squares); entry++) {
        c.points = points + entry * count * dimensions;
        CHECK(k == 0 || indices[entry * k] == t->first);
        judge_cloud(&c, indices + entry * k, k, squares + entry * count);
    }
}

static void judged_with_indices(const void *arguments) { (void)arguments; }

void check_farthest(thinning t) {
    kit_describe_tensor("indices", &t.indices);
    kit_describe_tensor("points", &t.points);
    kit_check(&(kit_case){
        call_farthest,
        &t,
        1,
        {{&t.indices, .judge = judge_farthest}, {&t.squares, .judge = judged_with_indices}}});
}
