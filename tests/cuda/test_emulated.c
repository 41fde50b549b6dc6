/* What only the emulation can show: failing devices, and problems larger than a GPU. Of those, the
 * first and the last blocks of each grid really run, and their results are checked. */

#include <string.h>

#include <cuda_runtime_api.h>

#include "control.h"
#include "cuda/gpu.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "matmul/calls.h"

TEST(emulation, sees_mistakes) {
    CHECK(emulation_sees_a_missing_barrier());
    CHECK(emulation_exchanges_within_whole_warps());
    CHECK(emulation_sees_a_misaligned_load());
    CHECK(emulation_refuses_bad_launches());
    CHECK(emulation_refuses_bad_leading_dimensions());
}

TEST(cuda_emulated, no_driver) {
    asz_context ctx = *kit_listening();
    emulated.no_driver = true;
    const asz_status status = asz_cuda_open(&ctx, 0, NULL);
    emulated.no_driver = false;
    CHECK(status == ASZ_ERR_DEVICE && !ctx.cuda &&
          strstr(ctx.error->message, "no GPU can be used: no driver"));
    CHECK(cudaGetLastError() == cudaSuccess);
}

TEST(cuda_emulated, no_cublas) {
    const int64_t allocations = emulated.allocations;
    asz_context ctx = *kit_listening();
    emulated.no_cublas = true;
    const asz_status status = asz_cuda_open(&ctx, 0, NULL);
    emulated.no_cublas = false;
    CHECK(status == ASZ_ERR_DEVICE && !ctx.cuda && emulated.allocations == allocations &&
          strstr(ctx.error->message, "cuda_open: cuBLAS cannot be loaded: no such file"));
}

/* Calls that take scratch memory, wait, and use cuBLAS. Stops at the first failure. */
static asz_status mixed_work(asz_context *ctx, asz_tensor *t, float *result) {
    const asz_tensor ones = KIT_WITH(KIT_DENSE(ASZ_F16, 8, 8), 1),
                     bytes = KIT_WITH(KIT_DENSE(ASZ_U8, 8), 1, 0), out = kit_like(&ones);
    asz_status status = asz_cuda_open(ctx, 1, NULL);
    for (int i = 0; i < 4 && status == ASZ_OK; i++)
        status = asz_cuda_alloc(ctx, &t[i], i < 3 ? &ones : &bytes);
    const asz_tensor turned = asz_transpose(&t[0], 0, 1), bias = asz_slice(&t[0], 0, 0, 1, 1),
                     row = asz_reshape(&bias, KIT_SHAPE(8));
    status = status ? status : asz_cuda_transfer(ctx, &turned, &ones);
    status = status ? status : asz_cuda_transfer(ctx, &t[3], &bytes);
    status = status ? status : asz_linear(ctx, &t[1], &t[0], &t[0], &row, NULL);
    status = status ? status : asz_masked_select(ctx, &t[2], NULL, &t[1], &t[3]);
    status = status ? status : asz_cuda_transfer(ctx, &out, &t[2]);
    *result = (float)ORACLE_AT(&out, 3, 7);
    return status;
}

/* On the second GPU, with and without a memory pool, failing at each step in turn. */
TEST(cuda_emulated, every_failure_is_reported_and_leaks_nothing) {
    const int64_t allocations = emulated.allocations;
    for (int pools = 0; pools < 2; pools++) {
        asz_status status = ASZ_ERR_DEVICE;
        for (int failing = 1; status != ASZ_OK; failing++) {
            kit_describe("call %d fails", failing);
            asz_context ctx = *kit_listening();
            asz_tensor t[4] = {{0}};
            float result;
            int device = -1;
            emulated.no_pools = !pools;
            emulated.failing_call = failing;
            status = mixed_work(&ctx, t, &result);
            const bool injected = emulated.failing_call == 0;
            emulated.failing_call = 0;
            emulated.no_pools = false;
            CHECK(injected ? status == ASZ_ERR_DEVICE && strstr(ctx.error->message, " failed: ")
                           : status == ASZ_OK && result == 9 && failing > 20);
            for (int i = 0; i < COUNT_OF(t); i++)
                asz_cuda_free(&ctx, &t[i]);
            asz_cuda_close(&ctx);
            CHECK(emulated.allocations == allocations && cudaGetDevice(&device) == cudaSuccess &&
                  device == 0 && cudaGetLastError() == cudaSuccess);
        }
    }
}

TEST(cuda_emulated, a_good_guest_on_the_second_gpu) {
    const int64_t uses_of_the_first = emulated.uses[0];
    asz_context ctx = *kit_listening();
    asz_tensor t[4] = {{0}};
    float result;
    CHECK(mixed_work(&ctx, t, &result) == ASZ_OK && emulated.release_threshold >= 256 << 20);
    for (int i = 0; i < COUNT_OF(t); i++)
        asz_cuda_free(&ctx, &t[i]);
    asz_cuda_close(&ctx);
    CHECK(emulated.uses[0] == uses_of_the_first);
}

TEST(cuda_emulated, a_tensor_of_another_gpu) {
    asz_context second = *kit_listening();
    asz_tensor t = gpu_tensor(ASZ_BOOL, KIT_SHAPE(4));
    int64_t count;
    CHECK(asz_cuda_open(&second, 1, NULL) == ASZ_OK);
    REFUSED(asz_mask_count(&second, &count, &t), ASZ_ERR_DEVICE, "cannot reach its data");
    asz_cuda_close(&second);
    asz_cuda_free(gpu_context(), &t);
}

static int64_t gemms_of(product p) {
    const int64_t before = emulated.gemms;
    kit_fill_uniform(&p.a, -1, 1);
    kit_fill_uniform(&p.b, -1, 1);
    check_product(&p, NULL);
    return (emulated.gemms - before) / 2; /* It ran twice. */
}

TEST(cuda_emulated, which_products_go_to_cublas) {
    const asz_tensor a = KIT_DENSE(ASZ_F32, 5, 9, 7),
                     b = kit_dense_with_last(ASZ_F32, KIT_SHAPE(7, 8), 0),
                     out = KIT_DENSE(ASZ_F32, 5, 9, 8);
    CHECK(gemms_of((product){ADDMM, out, a, b, NULL, 1}) == 1);
    CHECK(gemms_of((product){ADDMM, out, a, b, NULL, 0}) == 0);
    CHECK(gemms_of((product){ADDMM, out, a, asz_slice(&b, 0, 6, -1, -1), NULL, 1}) == 0);
    const product halves = {
        ADDMV, KIT_DENSE(ASZ_BF16, 9), KIT_DENSE(ASZ_BF16, 9, 7), KIT_DENSE(ASZ_BF16, 7), NULL, 1};
    CHECK(gemms_of(halves) == 1);
    emulated.no_bf16 = true;
    CHECK(gemms_of(halves) == 0);
    emulated.no_bf16 = false;
}

/* ---- Vast problems ---- */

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
                            double p) {
    const asz_context *ctx = gpu_context();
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
    CHECK(asz_cdist(ctx, out, x, y, &options) == ASZ_OK && get(out, -1) == (p == 2 ? 5 : 7));
    CHECK(asz_cdist_backward(ctx, grad_x, grad_y, grad_out, x, y, out, &options) == ASZ_OK);
    CHECK(get(grad_x, -1) == (p == 2 ? -8 : -10) && get(grad_y, -2) == (p == 2 ? 6 : 10));
    CHECK(emulated.largest_grid > 60000);
    free_vast(1 << 20);
}

TEST(cuda_vast, cdist_and_its_backward) {
    for (int p = 1; p <= 2; p++) {
        check_last_pair(1, 133, 972800, 12, p);
        check_last_pair(1, 1, 40000000, 3, p);
        check_last_pair(70000, 300, 300, 2, p);
    }
}

TEST(cuda_vast, pdist_of_46400_rows_and_of_100000) {
    for (int64_t n = 46400; n <= 100000; n += 53600) {
        const asz_tensor *x = ZEROS(ASZ_F32, n, 1), *grad_x = ZEROS(ASZ_F32, n, 1),
                         *out = ZEROS(ASZ_F32, n * (n - 1) / 2);
        put(x, 1, 5);
        put(x, -1, 7);
        CHECK(asz_pdist(gpu_context(), out, x, NULL) == ASZ_OK && get(out, 0) == 5 &&
              get(out, -1) == 7);
        CHECK(asz_pdist_backward(gpu_context(), grad_x, out, x, out, NULL) == ASZ_OK &&
              get(grad_x, -1) >= 14);
        free_vast(1 << 20);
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

TEST(cuda_vast, more_than_2_to_the_32_samples) {
    const asz_context *ctx = gpu_context();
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
    CHECK(asz_grid_sample_backward(ctx, grad_image, grad_grid, out, image, grid, &pixels) ==
          ASZ_OK);
    CHECK(get(grad_image, -1) == 0.5 && get(grad_image, -2) == 1.5 && get(grad_grid, -2) == 16);
    put(theta, -6, 1);
    put(theta, -2, 1);
    CHECK(asz_warp(ctx, out, image, theta, &pixels) == ASZ_OK && get(out, -1) == 8);
    CHECK(asz_affine_grid(ctx, grid, theta, true) == ASZ_OK && get(grid, -1) == 1);
    CHECK(asz_affine_grid_backward(ctx, theta, grad_grid, true) == ASZ_OK && get(theta, -4) == 16);
    CHECK(emulated.largest_grid > 1 << 24);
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
