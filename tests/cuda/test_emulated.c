/* What only the emulation can show: failing devices, and what a call does to the rest of a program.
 */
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
