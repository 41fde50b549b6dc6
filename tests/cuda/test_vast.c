/* Problems larger than a GPU, under the emulation. The first and the last blocks of each grid
 * really run, and their results are checked. */
#include <string.h>

#include "control.h"
#include "core/steering.h"
#include "cuda/gpu.h"
#include "kit/routes.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "oracle/distance.h"

enum { MIB = 1 << 20, PARTIAL_SUMS_BYTES = 64 * MIB, MOST_SCRATCH = 256 * MIB };

/* The program's context, or one that takes a family's general route. */
static const asz_context *context_for(const char *family, bool general) {
    static asz_steering steering;
    static asz_context steered_context;
    const asz_route_table *const *table = kit_route_tables();
    while (strcmp((*table)->family, family) != 0)
        table++;
    steering.forced = general ? &(*table)->routes[(*table)->count - 1] : NULL;
    steered_context = *gpu_context();
    steered_context.threads = steered(&steering);
    return &steered_context;
}

static asz_tensor vast[8];
static int vast_count;

/* Zeros, which cost memory only where they are written. */
static asz_tensor *zeros(asz_dtype dtype, int ndim, const int64_t *shape) {
    emulated.end_blocks = 2;
    vast[vast_count] = gpu_tensor(dtype, ndim, shape);
    emulated.most_scratch = emulated.largest_grid = 0;
    return &vast[vast_count++];
}
#define ZEROS(dtype, ...) zeros(dtype, KIT_SHAPE(__VA_ARGS__))

/* Also checks that the calls took no more device memory than this. */
static void free_vast(int64_t most_scratch) {
    while (vast_count > 0)
        asz_cuda_free(gpu_context(), &vast[--vast_count]);
    emulated.end_blocks = 0;
    REQUIRE(emulated.most_scratch <= most_scratch, "%lld bytes of scratch",
            (long long)emulated.most_scratch);
}

/* Element `at` of a dense tensor; a negative one counts from the end. */
static asz_tensor element(const asz_tensor *t, int64_t at) {
    asz_tensor one = {.dtype = t->dtype, .device = ASZ_CUDA};
    one.data = (char *)t->data + (at < 0 ? oracle_count(t) + at : at) * oracle_size(t->dtype);
    return one;
}

static void put(const asz_tensor *t, int64_t at, double value) {
    const asz_tensor there = element(t, at), here = KIT_WITH(kit_dense(t->dtype, 0, NULL), value);
    CHECK(asz_cuda_transfer(gpu_context(), &there, &here) == ASZ_OK);
}

static double get(const asz_tensor *t, int64_t at) {
    const asz_tensor there = element(t, at), here = kit_dense(t->dtype, 0, NULL);
    CHECK(asz_cuda_transfer(gpu_context(), &here, &there) == ASZ_OK);
    return (double)oracle_read(t->dtype, here.data);
}

/* One pair, the very last, has a gradient: x is 0 and y ends in (3, 4). */
static void check_last_pair(int64_t batch, int64_t rows, int64_t columns, int64_t dimensions,
                            double p, bool general) {
    const asz_distance_options options = {.metric = ASZ_METRIC_MINKOWSKI, .p = p};
    const asz_tensor *x = ZEROS(ASZ_F32, batch, rows, dimensions),
                     *y = ZEROS(ASZ_F32, batch, columns, dimensions),
                     *grad_x = ZEROS(ASZ_F32, batch, rows, dimensions),
                     *grad_y = ZEROS(ASZ_F32, batch, columns, dimensions),
                     *out = ZEROS(ASZ_F32, batch, rows, columns),
                     *grad_out = ZEROS(ASZ_F32, batch, rows, columns);
    put(y, -2, 3);
    put(y, -1, 4);
    put(grad_out, -1, 10);
    CHECK(asz_cdist(context_for("distance", general), out, x, y, &options) == ASZ_OK &&
          get(out, -1) == (p == 2 ? 5 : 7));
    CHECK(asz_cdist_backward(context_for("gradient", general), grad_x, grad_y, grad_out, x, y, out,
                             &options) == ASZ_OK);
    CHECK(get(grad_x, -1) == (p == 2 ? -8 : -10) && get(grad_y, -2) == (p == 2 ? 6 : 10));
    CHECK(!general || emulated.largest_grid > 60000);
    free_vast(general ? MIB : PARTIAL_SUMS_BYTES);
}

TEST(cuda_vast, cdist_and_its_backward) {
    for (int form = 0; form < 4; form++) {
        const int p = 1 + form % 2, general = form / 2;
        check_last_pair(1, 133, 972800, 12, p, general);
        check_last_pair(1, 1, 40000000, 3, p, general);
        check_last_pair(70000, 300, 300, 2, p, general);
        check_last_pair(70000, 260, 260, 64, p, general);
    }
}

static asz_tensor uploaded(const asz_tensor *t, int64_t repeats) {
    const asz_tensor *there = zeros(t->dtype, t->ndim, t->shape);
    CHECK(asz_cuda_transfer(gpu_context(), there, t) == ASZ_OK);
    return asz_expand(there, KIT_SHAPE(repeats, t->shape[0], t->shape[1]));
}

/* A batch so large that no sum is cut into parts, and one block takes all of the other points. */
TEST(cuda_vast, long_sums_of_a_gradient) {
    enum { BATCH = 8192, ROWS = 32, COLUMNS = 2100 };
    for (int64_t dimensions = 5; dimensions <= 50; dimensions += 45) {
        const asz_tensor x = KIT_DENSE(ASZ_F32, ROWS, dimensions),
                         y = KIT_DENSE(ASZ_F32, COLUMNS, dimensions),
                         grad_out = KIT_DENSE(ASZ_F32, ROWS, COLUMNS),
                         distances = kit_like(&grad_out), got = kit_like(&x);
        kit_fill_uniform(&x, -1, 1);
        kit_fill_uniform(&y, -1, 1);
        kit_fill_uniform(&grad_out, -0.5, 1);
        CHECK(asz_cdist(NULL, &distances, &x, &y, NULL) == ASZ_OK);
        const asz_tensor there[] = {uploaded(&grad_out, BATCH), uploaded(&x, BATCH),
                                    uploaded(&y, BATCH), uploaded(&distances, BATCH)};
        const asz_tensor *grad_x = ZEROS(ASZ_F32, BATCH, ROWS, dimensions),
                         last = asz_slice(grad_x, 0, BATCH - 1, BATCH, 1),
                         last_matrix = asz_reshape(&last, 2, x.shape);
        CHECK(asz_cdist_backward(gpu_context(), grad_x, NULL, &there[0], &there[1], &there[2],
                                 &there[3], NULL) == ASZ_OK &&
              asz_cuda_transfer(gpu_context(), &got, &last_matrix) == ASZ_OK);
        oracle_answer *wanted = kit_blank_answer(&x);
        oracle_distances_backward(wanted, NULL, &grad_out, &x, &y, &(asz_distance_options){0});
        ORACLE_EACH(&got, e) {
            CHECK(kit_agrees(ASZ_F32, oracle_read(ASZ_F32, e.address), wanted[e.flat]));
        }
        free_vast(0);
    }
}

/* The matrix of distances would take 8 GB. */
TEST(cuda_vast, a_search_takes_bounded_scratch) {
    const asz_tensor *queries = ZEROS(ASZ_F32, 1000, 32), *points = ZEROS(ASZ_F32, 2000000, 32),
                     *distances = ZEROS(ASZ_F32, 1000, 1), *indices = ZEROS(ASZ_I64, 1000, 1);
    CHECK(asz_knn(gpu_context(), distances, indices, queries, points, NULL) == ASZ_OK &&
          emulated.most_scratch > MOST_SCRATCH / 2);
    free_vast(MOST_SCRATCH);
}

/* The last query's nearest point is past 2^32. */
TEST(cuda_vast, a_nearest_point_with_an_index_of_33_bits) {
    const int64_t n = (INT64_C(1) << 32) + 5;
    const asz_tensor *queries = ZEROS(ASZ_F32, 64, 1), *points = ZEROS(ASZ_F32, n, 1),
                     *distances = ZEROS(ASZ_F32, 64, 1), *indices = ZEROS(ASZ_I64, 64, 1);
    put(queries, -1, 9);
    put(points, -1, 7);
    CHECK(asz_knn(gpu_context(), distances, indices, queries, points, NULL) == ASZ_OK &&
          get(indices, -1) == (double)(n - 1) && get(distances, -1) == 2 && get(indices, 0) == 0);
    free_vast(0);
}

TEST(cuda_vast, pdist_of_46400_rows_and_of_100000) {
    for (int form = 0; form < 4; form++) {
        const int64_t n = form % 2 ? 100000 : 46400;
        const bool general = form / 2;
        const asz_tensor *x = ZEROS(ASZ_F32, n, 1), *grad_x = ZEROS(ASZ_F32, n, 1),
                         *out = ZEROS(ASZ_F32, n * (n - 1) / 2);
        put(x, 1, 5);
        put(x, -1, 7);
        CHECK(asz_pdist(context_for("distance", general), out, x, NULL) == ASZ_OK &&
              get(out, 0) == 5 && get(out, -1) == 7);
        CHECK(asz_pdist_backward(context_for("gradient", general), grad_x, out, x, out, NULL) ==
                  ASZ_OK &&
              get(grad_x, -1) >= 14);
        free_vast(general ? MIB : PARTIAL_SUMS_BYTES);
    }
}

TEST(cuda_vast, a_batch_of_70000_searches) {
    const asz_tensor *points = ZEROS(ASZ_U8, 70000, 9, 1), *queries = ZEROS(ASZ_U8, 1, 1),
                     *distances = ZEROS(ASZ_F32, 70000, 1, 1),
                     *indices = ZEROS(ASZ_I64, 70000, 1, 1);
    put(queries, 0, 9);
    put(points, -1, 7);
    CHECK(asz_knn(gpu_context(), distances, indices, queries, points, NULL) == ASZ_OK &&
          get(indices, -1) == 8 && get(distances, -1) == 2);
    free_vast(0);
}

static void check_last_sample(bool general) {
    const asz_context *ctx = context_for("sample", general);
    const asz_sample_options pixels = {.coordinates = ASZ_COORDS_PIXELS};
    const asz_tensor *image = ZEROS(ASZ_F32, 70000, 1, 250, 250),
                     *grid = ZEROS(ASZ_F32, 70000, 250, 250, 2),
                     *out = ZEROS(ASZ_F32, 70000, 1, 250, 250),
                     *grad_image = ZEROS(ASZ_F32, 70000, 1, 250, 250),
                     *grad_grid = ZEROS(ASZ_F32, 70000, 250, 250, 2),
                     *theta = ZEROS(ASZ_F32, 70000, 2, 3);
    CHECK(oracle_count(out) > INT64_C(1) << 32);
    put(image, -1, 8);
    put(grid, -2, 248.25);
    put(grid, -1, 249);
    CHECK(asz_grid_sample(ctx, out, image, grid, &pixels) == ASZ_OK && get(out, -1) == 2);
    CHECK(asz_grid_sample_backward(context_for("sample_backward", general), grad_image, grad_grid,
                                   out, image, grid, &pixels) == ASZ_OK);
    CHECK(get(grad_image, -1) == 0.5 && get(grad_image, -2) == 1.5 && get(grad_grid, -2) == 16);
    put(theta, -6, 1);
    put(theta, -2, 1);
    CHECK(asz_warp(context_for("sample", general), out, image, theta, &pixels) == ASZ_OK &&
          get(out, -1) == 8);
    CHECK(asz_affine_grid(ctx, grid, theta, true) == ASZ_OK && get(grid, -1) == 1);
    CHECK(asz_affine_grid_backward(ctx, theta, grad_grid, true) == ASZ_OK && get(theta, -4) == 16);
    CHECK(emulated.largest_grid > 1 << 24);
    free_vast(0);
}

TEST(cuda_vast, more_than_2_to_the_32_samples) {
    check_last_sample(false);
    check_last_sample(true);
}

TEST(cuda_vast, resizing_to_more_than_2_to_the_32_elements) {
    const asz_tensor *image = ZEROS(ASZ_U8, 1, 1, 2, 2), *out = ZEROS(ASZ_U8, 1, 1, 70000, 70000);
    for (int filter = ASZ_FILTER_LINEAR; filter <= ASZ_FILTER_NEAREST; filter++) {
        put(image, -1, 8 + filter);
        CHECK(asz_resize(gpu_context(), out, image, &(asz_resize_options){(asz_filter)filter}) ==
                  ASZ_OK &&
              get(out, -1) == 8 + filter);
    }
    free_vast(0);
}

TEST(cuda_vast, a_transposition_of_more_than_2_to_the_32_elements) {
    const asz_tensor *src = ZEROS(ASZ_U8, 70000, 65000), *dst = ZEROS(ASZ_F16, 65000, 70000),
                     turned = asz_transpose(src, 0, 1);
    put(src, -2, 5);
    CHECK(asz_copy(gpu_context(), dst, &turned) == ASZ_OK && get(dst, -70001) == 5 &&
          get(dst, -2) == 0);
    free_vast(0);
}

TEST(cuda_vast, more_than_2_to_the_32_masked_elements) {
    const int64_t n = (INT64_C(1) << 32) + 1000;
    const asz_tensor *data = ZEROS(ASZ_I16, n), *mask = ZEROS(ASZ_BOOL, n),
                     *compact = ZEROS(ASZ_I16, 2), *copy = ZEROS(ASZ_F32, n);
    /* In a new context, the counts of the blocks that do not run are zeros. */
    asz_context own = *kit_listening(), *const ctx = &own;
    CHECK(asz_cuda_open(ctx, 0, gpu_stream()) == ASZ_OK);
    int64_t count = -1;
    put(mask, 3, 1);
    put(mask, -1, 1);
    put(compact, 0, 11);
    put(compact, 1, 22);
    CHECK(asz_mask_count(ctx, &count, mask) == ASZ_OK && count == 2);
    CHECK(asz_masked_scatter(ctx, data, NULL, mask, compact) == ASZ_OK && get(data, 3) == 11 &&
          get(data, -1) == 22);
    CHECK(asz_copy(ctx, copy, data) == ASZ_OK && get(copy, -1) == 22);
    CHECK(asz_masked_fill(ctx, data, mask, 33) == ASZ_OK && get(data, -1) == 33 &&
          get(data, -2) == 0);
    CHECK(asz_masked_select(ctx, compact, NULL, data, mask) == ASZ_OK && get(compact, 1) == 33);
    asz_cuda_close(ctx);
    free_vast(1 << 13);
}

TEST(cuda_vast, a_batch_of_70000_products) {
    const asz_tensor *a = ZEROS(ASZ_F32, 70000, 2, 2), *b = ZEROS(ASZ_F32, 70000, 2, 2),
                     *out = ZEROS(ASZ_F32, 70000, 2, 2);
    const asz_tensor mirrored = asz_slice(b, 2, 1, -1, -1);
    put(a, -1, 3);
    put(b, -1, 5);
    CHECK(asz_matmul(gpu_context(), out, a, b) == ASZ_OK && get(out, -1) == 15);
    CHECK(asz_matmul(gpu_context(), out, a, &mirrored) == ASZ_OK && get(out, -1) == 0 &&
          get(out, -2) == 15 && emulated.largest_grid == 65535);
    free_vast(0);
}
