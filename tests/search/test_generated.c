/* Trees and farthest points of random and of hostile points, against the oracle. */
#include <math.h>
#include <string.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "search/calls.h"

typedef struct {
    asz_dtype dtype;
    int64_t dimensions, groups;
    hostility data;
    double extreme;
} space;

static space any_space(int64_t dimensions) {
    const asz_dtype dtype = kit_one_in(4) ? ASZ_F64 : ASZ_F32;
    const double reach = dtype == ASZ_F64 ? 304 : 38;
    const space s = {dtype, dimensions, KIT_PICK(1, 5, 100),
                     (hostility)kit_between(PLAIN, NOT_FINITE),
                     pow(10, kit_uniform(-reach, reach))};
    kit_describe_more(" data %d", s.data);
    return s;
}

static space any_tree_space(void) { return any_space(kit_one_in(2) ? 3 : kit_between(1, 16)); }

/* `shape` has the leading dimensions and the count, and room for one more. */
static asz_tensor points_in(const space *s, int ndim, int64_t *shape) {
    shape[ndim] = s->dimensions;
    const asz_tensor points =
        kit_any_input(s->dtype, ndim + 1, shape, kit_one_in(3) ? ndim - 1 : -1);
    fill_points(&points, s->data, s->groups, s->extreme);
    return points;
}

static void build_case(int64_t points, space s) {
    const asz_tensor y = points_in(&s, 1, (int64_t[2]){points});
    check_build((building){tree_memory(&y), y});
}

static void small_build(void) { build_case(kit_size(KIT_PICK(40, 300, 1200)), any_tree_space()); }
static void large_build(void) {
    build_case(kit_between(4000, 20000), any_space(kit_between(1, 3)));
}

static measuring search_case(int64_t points, int64_t queries) {
    static const asz_distance_options metrics[] = {{0},
                                                   {0},
                                                   {ASZ_METRIC_SQEUCLIDEAN},
                                                   {ASZ_METRIC_MINKOWSKI, .p = 1},
                                                   {ASZ_METRIC_MINKOWSKI, .p = 2},
                                                   {ASZ_METRIC_MINKOWSKI, .p = INFINITY}};
    const space s = any_tree_space();
    const int leading = KIT_PICK(0, 0, 1, 2);
    int64_t shape[4] = {kit_size(2), kit_size(2)};
    shape[leading] = queries;
    asz_tensor *y = kit_allocate(2, sizeof *y), *indices = y + 1;
    *y = points_in(&s, 1, (int64_t[2]){points});
    measuring m = {.x = points_in(&s, leading + 1, shape),
                   .y = y,
                   .options = metrics[kit_between(0, COUNT_OF(metrics) - 1)],
                   .indices = indices};
    shape[leading + 1] = kit_one_in(3)                    ? 1
                         : kit_one_in(10) && points < 400 ? points + kit_between(0, 2)
                                                          : kit_size(40);
    m.out = kit_any_output(s.dtype, leading + 2, shape, -1);
    *indices = kit_any_output(kit_one_in(2) ? ASZ_I32 : ASZ_I64, leading + 2, shape, -1);
    make_search(&m);
    return m;
}

static void small_search(void) {
    check_tree_search(search_case(kit_size(KIT_PICK(20, 300, 300, 600)), kit_size(6)));
}
static void deep_search(void) {
    check_tree_search(search_case(kit_between(4097, 6000), kit_between(1, 4)));
}
static void many_queries(void) { check_tree_search(search_case(kit_between(1, 100), 700)); }

static void damaged_search(void) {
    measuring m = search_case(kit_size(600), kit_between(1, 4));
    const asz_tensor tree = tree_of(m.y);
    unsigned char *const bytes = tree.data;
    for (int changes = KIT_PICK(1, 3, 40, 2000); changes > 0; changes--) {
        static const uint32_t words[] = {0,          1,          17,         0x7f800000,
                                         0xff800000, 0x7fa00000, 0x7ff00000, 0x7fffffff,
                                         0x80000000, 0xffffffff};
        const uint32_t word =
            kit_one_in(2) ? words[kit_between(0, COUNT_OF(words) - 1)] : (uint32_t)kit_bits();
        const bool in_header = tree.shape[0] == 64 || (changes < 3 && kit_one_in(3));
        memcpy(bytes +
                   4 * (in_header ? kit_between(0, 15) : kit_between(16, tree.shape[0] / 4 - 1)),
               &word, sizeof word);
    }
    int64_t points;
    memcpy(&points, bytes + 24, sizeof points);
    m.tree = &tree;
    check_damaged_search(&m, points);
}

static void farthest_case(int64_t budget, bool large) {
    const space s = any_space(kit_one_in(2) ? 3 : kit_size(KIT_PICK(5, 20, 150)));
    const int leading = KIT_PICK(0, 0, 1, 2);
    int64_t shape[4] = {kit_size(3), kit_size(2)};
    budget /= (s.dimensions + 4) << leading;
    const int64_t count = shape[leading] = large ? budget / 12 : kit_size(KIT_PICK(5, 70, 900));
    const int64_t most = count < budget / (count + 1) ? count : budget / (count + 1);
    thinning t = {.points = points_in(&s, leading + 1, shape),
                  .squares = kit_any_output(s.dtype, leading + 1, shape, -1),
                  .first = count ? kit_between(0, count - 1) : 0};
    shape[leading] = large || most == 0 || kit_one_in(3) ? most : kit_size(most);
    t.indices = kit_any_output(kit_one_in(2) ? ASZ_I32 : ASZ_I64, leading + 1, shape, -1);
    check_farthest(t);
}

static void small_farthest(void) { farthest_case(kit_gpu ? 8000 : 60000, false); }
static void large_farthest(void) { farthest_case(3000000, true); }

static void generate_on_cpu(int count, void (*body)(void), bool large) {
    need_cpu();
    (large ? kit_generate_large : kit_generate)(count, body);
}

TEST(search, tree_builds) { generate_on_cpu(400, small_build, false); }
TEST(search, tree_neighbours) { generate_on_cpu(2500, small_search, false); }
TEST(search, deep_trees) { generate_on_cpu(60, deep_search, false); }
TEST(search, damaged_trees) { generate_on_cpu(1500, damaged_search, false); }
TEST(search, farthest_points) { kit_generate(600, small_farthest); }

TEST(search, tree_builds_on_threads) { generate_on_cpu(12, large_build, true); }
TEST(search, tree_neighbours_on_threads) { generate_on_cpu(30, many_queries, true); }
TEST(search, farthest_points_on_threads) { kit_generate_large(12, large_farthest); }
