/* Searches whose answers are known, stored trees, and refusals. */
#include <math.h>
#include <string.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "oracle/search.h"
#include "search/calls.h"
#include "search/stored_trees.h"

#define F32(...) (&(const asz_tensor[]){KIT_DENSE(ASZ_F32, __VA_ARGS__)}[0])
#define I32(...) (&(const asz_tensor[]){KIT_DENSE(ASZ_I32, __VA_ARGS__)}[0])
#define I64(...) (&(const asz_tensor[]){KIT_DENSE(ASZ_I64, __VA_ARGS__)}[0])

static void check_exactly(measuring m, const oracle_answer *distances, const oracle_answer *indices,
                          const oracle_answer *counts) {
    kit_check(&(kit_case){call_distances,
                          &m,
                          1,
                          {{&m.out, distances}, {m.indices, indices}, {m.counts, counts}},
                          .large_stack = !m.tree});
}

/* By brute force, and in a tree. */
static void check_both(measuring m, const oracle_answer *distances, const oracle_answer *indices,
                       const oracle_answer *counts) {
    check_exactly(m, distances, indices, counts);
    if (kit_gpu)
        return;
    const asz_tensor tree = tree_of(m.y);
    m.tree = &tree;
    check_exactly(m, distances, indices, counts);
}

TEST(search, one_keypoint_has_no_second_neighbour) {
    const asz_tensor y = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 2), 3, 4);
    const measuring m = {*F32(1, 2),           KIT_WITH(*F32(1, 2), 0),       &y,
                         .indices = I64(1, 2), .radius = &(double){INFINITY}, .counts = I64(1)};
    check_both(m, KIT_ANSWER(&m.out, 0, 5, INFINITY), KIT_ANSWER(m.indices, 0, 0, -1),
               KIT_ANSWER(m.counts, 0, 1));
}

/* 0.1F is above the double 0.1. */
TEST(search, the_radius_is_inclusive_and_not_rounded) {
    const asz_tensor y = KIT_WITH(KIT_DENSE(ASZ_F32, 4, 1), 0.1, NAN, 0, -0.1);
    measuring m = {*F32(1, 2),
                   KIT_WITH(*F32(1, 1), 0),
                   &y,
                   {ASZ_METRIC_MINKOWSKI, .p = 1},
                   .indices = I32(1, 2),
                   .radius = &(double){0.1},
                   .counts = I32(1)};
    check_both(m, KIT_ANSWER(&m.out, 0, 0, INFINITY), KIT_ANSWER(m.indices, 0, 2, -1),
               KIT_ANSWER(m.counts, 0, 1));
    const double rounded = 0.1F;
    m.radius = &rounded;
    check_both(m, KIT_ANSWER(&m.out, 0, 0, rounded), KIT_ANSWER(m.indices, 0, 2, 0),
               KIT_ANSWER(m.counts, 0, 3));
}

TEST(search, the_best_dot_product_comes_first) {
    const asz_tensor y = KIT_WITH(KIT_DENSE(ASZ_F32, 5, 1), -9, 1, 0, 7, -1);
    const measuring m = {
        *F32(1, 5),           KIT_WITH(*F32(1, 1), 2), &y, {ASZ_METRIC_NEGATIVE_DOT},
        .indices = I64(1, 5), .radius = &(double){2}};
    check_exactly(m, KIT_ANSWER(&m.out, 0, -14, -2, 0, 2, INFINITY),
                  KIT_ANSWER(m.indices, 0, 3, 1, 2, 4, -1), NULL);
}

TEST(search, equal_points_come_by_index) {
    const asz_tensor y = KIT_WITH(KIT_DENSE(ASZ_F32, 700, 3), 1, 2, 2);
    const measuring m = {*F32(3, 3), KIT_WITH(*F32(3, 3), 1, 2, 2, 0, 0, 0, INFINITY, 0, 0), &y,
                         .indices = I64(3, 3), .radius = &(double){INFINITY}};
    check_both(m, KIT_ANSWER(&m.out, 0, 0, 0, 0, 3, 3, 3, INFINITY, INFINITY, INFINITY),
               KIT_ANSWER(m.indices, 0, 0, 1, 2), NULL);
}

/* Their squares vanish, so each is counted by the longest way, which takes the most stack. */
TEST(search, tiny_f64_points_are_counted_within_the_stack) {
    need_cpu();
    kit_need_all_dtypes();
    const asz_tensor y = KIT_DENSE(ASZ_F64, 40, 3), x = KIT_DENSE(ASZ_F64, 8, 3),
                     indices = KIT_DENSE(ASZ_I64, 8, 2), counts = KIT_DENSE(ASZ_I64, 8);
    kit_fill_uniform(&x, -1e-200, 1e-200);
    kit_fill_uniform(&y, -1e-200, 1e-200);
    const double radius = 1e-200;
    check_tree_search((measuring){KIT_DENSE(ASZ_F64, 8, 2), x, &y, .indices = &indices,
                                  .radius = &radius, .counts = &counts});
}

/* A build that gave up on its splits would still be right, and slow to search. */
TEST(search, ordered_points_are_split_cleanly) {
    need_cpu();
    for (int order = 0; order < 6; order++) {
        const asz_tensor y = KIT_DENSE(ASZ_F32, 1500, 2);
        ORACLE_EACH(&y, e) {
            const int i = (int)e.index[0], pixel = e.index[1] ? i / 47 : i % 47;
            const double values[] = {i, -i, 1, fabs(i - 750.0), pixel, kit_uniform(0, 1)};
            *(float *)e.address = (float)values[order];
        }
        const asz_tensor tree = tree_of(&y);
        REQUIRE(oracle_clean_splits(&tree) == 1, "order %d has overlapping halves", order);
        kit_release();
    }
}

static asz_tensor stored_points(asz_dtype dtype, int64_t count, int64_t dimensions) {
    const asz_tensor points = KIT_DENSE(dtype, count, dimensions);
    ORACLE_EACH(&points, e) {
        oracle_write(dtype, e.address,
                     e.flat == 4 ? NAN : (long double)(e.flat * 37 % 101) / 4 - 12);
    }
    return points;
}

static void check_stored(const unsigned char *bytes, int64_t length, asz_tensor y) {
    const asz_tensor tree = KIT_DENSE(ASZ_U8, length), x = KIT_DENSE(y.dtype, 9, y.shape[1]);
    memcpy(tree.data, bytes, (size_t)length);
    CHECK(oracle_tree_fault(&tree, &y) == NULL);
    kit_fill_uniform(&x, -12, 13);
    check_neighbours((measuring){KIT_DENSE(y.dtype, 9, 22), x, &y, .indices = I32(9, 22),
                                 .radius = &(double){20}, .counts = I32(9), .tree = &tree});
    /* A build here gives the bytes that were made elsewhere. */
    kit_check(&(kit_case){call_build, &(building){tree, y}, 1, {{&tree, .packed = bytes}}});
}

TEST(search, trees_of_version_1_open) {
    need_cpu();
    check_stored(tree_of_f32, sizeof tree_of_f32, stored_points(ASZ_F32, 20, 3));
    check_stored(tree_of_f64, sizeof tree_of_f64, stored_points(ASZ_F64, 18, 1));
}

/* One leaf, with the only finite point of 2^32 + 5. */
TEST(search, a_tree_with_indices_of_64_bits) {
    need_cpu();
    if (sizeof(void *) < 8)
        kit_skip("it needs 64-bit addresses");
#ifdef _WIN32
    kit_skip("Windows would commit all of the tree's 56 GB");
#endif
    const int64_t count = (INT64_C(1) << 32) + 5, header[] = {count, 1}, index = count - 1;
    const asz_tensor one = KIT_WITH(*F32(1, 1), 7), small = tree_of(&one),
                     tree = kit_sparse(ASZ_U8, KIT_SHAPE(oracle_tree_bytes(count, 1, 4)));
    char *const bytes = memcpy(tree.data, small.data, 128);
    memcpy(bytes + 24, header, sizeof header);
    memset(bytes + 128, 0xff, 128);
    memcpy(bytes + 128, &index, sizeof index);
    const asz_tensor query = KIT_WITH(*F32(1, 1), 4), *distances = F32(1, 2), *indices = I64(1, 2);
    CHECK(asz_tree_search(NULL, distances, indices, NULL, &query, &tree, INFINITY, NULL) == ASZ_OK);
    CHECK(ORACLE_AT(distances, 0, 0) == 3 && ORACLE_AT(indices, 0, 0) == index &&
          ORACLE_AT(indices, 0, 1) == -1);
    CHECK(asz_tree_search(NULL, distances, I32(1, 2), NULL, &query, &tree, INFINITY, NULL) ==
          ASZ_ERR_TOO_LARGE);
}

TEST(search, farthest_points_break_ties_by_index_and_end_with_the_infinite) {
    const thinning t = {*I32(6), *F32(7), KIT_WITH(*F32(7, 1), INFINITY, 2, 0, 4, 2, NAN, 0), 1};
    kit_check(&(kit_case){call_farthest,
                          &t,
                          1,
                          {{&t.indices, KIT_ANSWER(&t.indices, 0, 1, 2, 3, 4, 6, 0)},
                           {&t.squares, KIT_ANSWER(&t.squares, 0, NAN, 0, 0, 0, 0, NAN, 0)}}});
}

TEST(search, refusals) {
    const asz_context *ctx = kit_listening();
    const asz_tensor *x = F32(2, 3), *y = F32(4, 3), *d = F32(2, 5), *i = I32(2, 5);
    const asz_tensor *one = F32(1, 3), vast = asz_expand(one, KIT_SHAPE(INT64_C(1) << 31, 3));
    REFUSED(asz_search(ctx, d, i, NULL, x, y, NAN, NULL), ASZ_ERR_ARGUMENT,
            "search: the radius is NaN");
    REFUSED(asz_search(ctx, d, i, I64(2), x, y, 1, NULL), ASZ_ERR_DTYPE,
            "counts has dtype i64 but indices has i32");
    REFUSED(asz_search(ctx, d, i, I32(3), x, y, 1, NULL), ASZ_ERR_SHAPE, "counts has shape [3]");
    REFUSED(asz_search(ctx, d, i, NULL, x, y, 1, &(asz_search_options){.reserved = {0, 1}}),
            ASZ_ERR_ARGUMENT, "reserved");
    REFUSED(asz_search(ctx, d, i, NULL, x, &vast, 1, NULL), ASZ_ERR_TOO_LARGE,
            "too narrow for 2147483648 points");
    REFUSED(asz_knn(ctx, d, i, x, &vast, NULL), ASZ_ERR_TOO_LARGE, "indices has dtype i32");
    REFUSED(asz_farthest_points(ctx, I32(5), F32(4), y, 0), ASZ_ERR_SHAPE,
            "k is 5 but there are only 4");
    REFUSED(asz_farthest_points(ctx, I32(2), F32(4), y, 4), ASZ_ERR_ARGUMENT, "first is 4");
    REFUSED(asz_farthest_points(ctx, I32(2), F32(3), y, 0), ASZ_ERR_SHAPE, "squares has shape [3]");
    REFUSED(asz_farthest_points(ctx, I32(2), NULL, y, 0), ASZ_ERR_ARGUMENT, "squares is NULL");
}

TEST(search, refusals_of_trees) {
    const asz_context *ctx = kit_listening();
    const asz_tensor *x = F32(2, 3), *y = F32(4, 3), *d = F32(2, 5), *i = I32(2, 5);
    const asz_tensor tree = tree_of(y), room = KIT_DENSE(ASZ_U8, 1024),
                     cut = asz_slice(&tree, 0, 0, tree.shape[0] - 8, 1),
                     odd = asz_slice(&room, 0, 4, 4 + tree.shape[0], 1),
                     gapped = asz_slice(&room, 0, 0, 2 * tree.shape[0], 2);
    CHECK(asz_tree_bytes(F32(4, 17)) == -1 && asz_tree_bytes(F32(4, 0)) == -1 &&
          asz_tree_bytes(F32(4)) == -1 && asz_tree_bytes(I32(4, 3)) == -1 &&
          asz_tree_bytes(NULL) == -1);
    CHECK(asz_tree_bytes(&(asz_tensor){.dtype = ASZ_F32, .ndim = 2, .shape = {INT64_MAX, 3}}) ==
          -1);
    REFUSED(asz_tree_build(ctx, &tree, F32(4, 17)), ASZ_ERR_SHAPE, "a tree takes 1 to 16");
    REFUSED(asz_tree_build(ctx, &room, y), ASZ_ERR_ARGUMENT,
            "tree has 1024 bytes, but these points need");
    REFUSED(asz_tree_build(ctx, &odd, y), ASZ_ERR_ARGUMENT, "aligned to 8");
    REFUSED(asz_tree_build(ctx, &gapped, y), ASZ_ERR_ARGUMENT, "must be dense");
    REFUSED(asz_tree_search(ctx, d, i, NULL, F32(2, 2), &tree, 1, NULL), ASZ_ERR_SHAPE,
            "queries has 2 columns but the tree has 3");
    REFUSED(
        asz_tree_search(ctx, d, i, NULL, x, &tree, 1, &(asz_search_options){{ASZ_METRIC_COSINE}}),
        ASZ_ERR_ARGUMENT, "a tree's metric");
    REFUSED(asz_tree_search(ctx, d, i, NULL, x, &cut, 1, NULL), ASZ_ERR_ARGUMENT,
            "but its header says");
    REFUSED(asz_tree_search(ctx, d, i, NULL, x, &room, 1, NULL), ASZ_ERR_ARGUMENT,
            "a tree's header");
    ((char *)tree.data)[32] = 5;
    REFUSED(asz_tree_search(ctx, d, i, NULL, x, &tree, 1, NULL), ASZ_ERR_ARGUMENT,
            "damaged header");
    ((char *)tree.data)[8] = 2;
    REFUSED(asz_tree_search(ctx, d, i, NULL, x, &tree, 1, NULL), ASZ_ERR_ARGUMENT,
            "format version 2");
}
