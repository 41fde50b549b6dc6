/* The calls of cuda.h, and what a GPU context refuses. */
#include <string.h>

#include "cuda/gpu.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#ifdef KIT_EMULATED_GPU
#include "control.h"
#endif

static void fill_bits(const asz_tensor *t) {
    ORACLE_EACH(t, e) {
        memcpy(e.address, (uint64_t[]){kit_bits(), kit_bits()}, (size_t)oracle_size(t->dtype));
    }
}

static bool same_bits(const asz_tensor *a, const asz_tensor *b) {
    return memcmp(kit_pack(a), kit_pack(b), (size_t)(oracle_count(a) * oracle_size(a->dtype))) == 0;
}

/* Up and down again, through three layouts. Some are larger than the staging buffer. */
static void transfer_case(void) {
    const asz_dtype dtype = (asz_dtype)kit_between(ASZ_F32, ASZ_C128);
    const int ndim = (int)kit_between(0, 3);
    int64_t shape[] = {kit_size(9), kit_size(9), kit_size(9)};
    if (kit_one_in(25))
        shape[0] = 1200000 / oracle_size(dtype) / (shape[1] * shape[2] + 1);
    const asz_tensor src = kit_any_input(dtype, ndim, shape, -1),
                     there = kit_any_output(dtype, ndim, shape, -1),
                     back = kit_any_output(dtype, ndim, shape, -1);
    fill_bits(&src);
    const asz_context *ctx = kit_gpu->context(kit_one_in(2));
    CHECK(asz_cuda_transfer(ctx, PLACED(&there), &src) == ASZ_OK);
    void *sent = kit_pack(&src);
    kit_poison(&src); /* It is free to reuse at once. */
    CHECK(asz_cuda_transfer(ctx, &back, PLACED(&there)) == ASZ_OK);
    kit_unpack(&src, sent);
    CHECK(same_bits(&back, &src));
    kit_gpu->fetch();
    CHECK(same_bits(&there, &src));
    kit_poison(&there);
    kit_poison(&back);
    CHECK(kit_all_canaries(&there) && kit_all_canaries(&back));
}

TEST(cuda, transfers) { kit_generate(600, transfer_case); }

TEST(cuda, alloc_and_free) {
    const asz_context *ctx = gpu_context();
    const asz_tensor host = KIT_DENSE(ASZ_F16, 3, 5), turned = asz_transpose(&host, 0, 1),
                     vast = ASZ_TENSOR(NULL, ASZ_F32, INT64_C(1) << 50),
                     past = ASZ_TENSOR(NULL, ASZ_F32, INT64_C(1) << 62);
    asz_tensor t, empty = gpu_tensor(ASZ_F32, KIT_SHAPE(0, 7));
    CHECK(asz_cuda_alloc(ctx, &t, &turned) == ASZ_OK && t.data && t.device == ASZ_CUDA &&
          t.dtype == ASZ_F16 && t.ndim == 2 && t.shape[0] == 5 && t.stride[0] == 3 &&
          t.stride[1] == 1);
    const void *data = t.data;
    REFUSED(asz_cuda_alloc(ctx, &t, &vast), ASZ_ERR_DEVICE,
            "cuda_alloc: taking device memory failed: out of memory");
    REFUSED(asz_cuda_alloc(ctx, &t, &past), ASZ_ERR_TOO_LARGE,
            "more than this machine can address");
    REFUSED(asz_cuda_alloc(ctx, &t, &(asz_tensor){.ndim = -1}), ASZ_ERR_ARGUMENT, "invalid view");
    REFUSED(asz_cuda_alloc(ctx, NULL, &host), ASZ_ERR_ARGUMENT, "tensor is NULL");
    REFUSED(asz_cuda_alloc(kit_listening(), &t, &host), ASZ_ERR_DEVICE, "the context has no GPU");
    CHECK(t.data == data && !empty.data && asz_cuda_synchronize(ctx) == ASZ_OK);
    asz_cuda_free(ctx, &t);
    CHECK(!t.data);
    asz_cuda_free(ctx, &t);
    asz_cuda_free(ctx, &empty);
    asz_cuda_free(NULL, NULL);
}

TEST(cuda, tensors_on_the_wrong_device) {
    const asz_context *ctx = gpu_context();
    const asz_tensor host = KIT_DENSE(ASZ_F32, 4), other = KIT_DENSE(ASZ_F32, 4),
                     longer = KIT_DENSE(ASZ_F32, 5), whole = KIT_DENSE(ASZ_I32, 4);
    asz_tensor there = gpu_tensor(ASZ_F32, KIT_SHAPE(4)), mislabelled = host;
    mislabelled.device = ASZ_CUDA;
    REFUSED(asz_copy(ctx, &there, &host), ASZ_ERR_DEVICE,
            "src is on device 0 but the context runs on a GPU");
    REFUSED(asz_copy(kit_listening(), &host, &there), ASZ_ERR_DEVICE,
            "the context runs on the CPU");
    REFUSED(asz_copy(ctx, &mislabelled, &there), ASZ_ERR_DEVICE, "dst is marked ASZ_CUDA, but");
    REFUSED(asz_cuda_transfer(ctx, &host, &other), ASZ_ERR_DEVICE, "on the same device");
    REFUSED(asz_cuda_transfer(ctx, &longer, &there), ASZ_ERR_SHAPE,
            "dst has shape [5] but must have [4]");
    REFUSED(asz_cuda_transfer(ctx, &whole, &there), ASZ_ERR_DTYPE,
            "dst has dtype i32 but src has f32");
    REFUSED(asz_cuda_transfer(ctx, NULL, &there), ASZ_ERR_ARGUMENT, "dst is NULL");
    REFUSED(asz_cuda_transfer(kit_listening(), &host, &there), ASZ_ERR_DEVICE,
            "the context has no GPU");
    REFUSED(asz_cuda_synchronize(kit_listening()), ASZ_ERR_DEVICE, "the context has no GPU");
    asz_cuda_free(ctx, &there);
}

TEST(cuda, open_and_close) {
    asz_context ctx = *kit_listening();
    REFUSED(asz_cuda_open(&ctx, 4096, NULL), ASZ_ERR_DEVICE, "cuda_open: there is no GPU 4096");
    REFUSED(asz_cuda_open(&ctx, -1, NULL), ASZ_ERR_DEVICE, "there is no GPU -1");
    CHECK(!ctx.cuda && asz_cuda_open(NULL, 0, NULL) == ASZ_ERR_ARGUMENT);
    CHECK(asz_cuda_open(&ctx, 0, NULL) == ASZ_OK && ctx.cuda);
    REFUSED(asz_cuda_open(&ctx, 0, NULL), ASZ_ERR_ARGUMENT, "already has a GPU");
    asz_cuda_close(&ctx);
    CHECK(!ctx.cuda);
    asz_cuda_close(&ctx);
    asz_cuda_close(NULL);
}

TEST(cuda, a_short_source_writes_nothing) {
    const asz_context *ctx = gpu_context();
    const asz_tensor self = KIT_WITH(KIT_DENSE(ASZ_F32, 2, 3), 0),
                     mask = KIT_WITH(KIT_DENSE(ASZ_BOOL, 3), 1, 0, 1),
                     source = KIT_WITH(KIT_DENSE(ASZ_F32, 3), 7, 8, 9);
    int64_t count = -1;
    REFUSED(asz_masked_scatter(ctx, PLACED(&self), &count, PLACED(&mask), PLACED(&source)),
            ASZ_ERR_SHAPE, "4 true positions but source has only 3");
    REFUSED(asz_masked_scatter_backward(ctx, PLACED(&self), PLACED(&source), PLACED(&self),
                                        PLACED(&mask)),
            ASZ_ERR_SHAPE, "grad_source has only 3");
    kit_gpu->fetch();
    CHECK(count == 4 && oracle_at(&source, (int64_t[]){0}) == 7);
    ORACLE_EACH(&self, e) {
        CHECK(*(float *)e.address == 0);
    }
}

/* The graph runs twice, on other data each time. */
static void check_replays(const asz_context *ctx) {
    const asz_tensor input = KIT_WITH(KIT_DENSE(ASZ_F32, 4), 1, 2, 3, 4),
                     out = KIT_DENSE(ASZ_F32, 2), count = KIT_DENSE(ASZ_I64, 1),
                     mask = KIT_DENSE(ASZ_BOOL, 4);
    const asz_tensor *here[] = {&out, &count, &input, &mask};
    asz_tensor there[4];
    for (int i = 0; i < 4; i++)
        CHECK(asz_cuda_alloc(ctx, &there[i], here[i]) == ASZ_OK);
    kit_gpu->capture();
    CHECK(asz_masked_select_async(ctx, &there[0], &there[1], &there[2], &there[3]) == ASZ_OK);
    cudaGraphExec_t graph = gpu_end_capture();
    for (int run = 0; run < 2; run++) {
        KIT_WITH(mask, run, 1, 0, 1);
        CHECK(asz_cuda_transfer(ctx, &there[2], &input) == ASZ_OK &&
              asz_cuda_transfer(ctx, &there[3], &mask) == ASZ_OK &&
              cudaGraphLaunch(graph, gpu_stream()) == cudaSuccess &&
              asz_cuda_transfer(ctx, &out, &there[0]) == ASZ_OK &&
              asz_cuda_transfer(ctx, &count, &there[1]) == ASZ_OK);
        /* The second time three do not fit, and out stays as it was. */
        CHECK(ORACLE_AT(&count, 0) == 2 + run && ORACLE_AT(&out, 0) == 2 &&
              ORACLE_AT(&out, 1) == 4);
    }
    CHECK(cudaGraphExecDestroy(graph) == cudaSuccess);
    for (int i = 0; i < 4; i++)
        asz_cuda_free(ctx, &there[i]);
}

TEST(cuda, a_graph_is_replayed) { check_replays(gpu_context()); }

#ifdef KIT_EMULATED_GPU
TEST(cuda_emulated, a_graph_on_a_gpu_without_pools) {
    const int64_t allocations = emulated.allocations;
    asz_context ctx = *kit_listening();
    emulated.no_pools = true;
    const asz_status status = asz_cuda_open(&ctx, 0, gpu_stream());
    emulated.no_pools = false;
    CHECK(status == ASZ_OK);
    check_replays(&ctx);
    asz_cuda_close(&ctx);
    CHECK(emulated.allocations == allocations);
}
#endif

TEST(cuda, a_call_that_waits_leaves_a_capture_sound) {
    const asz_context *ctx = gpu_context();
    const asz_tensor host = KIT_WITH(KIT_DENSE(ASZ_U8, 4), 1);
    asz_tensor mask = gpu_tensor(ASZ_U8, KIT_SHAPE(4)), other;
    int64_t count;
    kit_gpu->capture();
    REFUSED(asz_mask_count(ctx, &count, &mask), ASZ_ERR_UNSUPPORTED,
            "mask_count: it waits for the stream, and so cannot be captured in a graph");
    REFUSED(asz_cuda_transfer(ctx, &mask, &host), ASZ_ERR_UNSUPPORTED, "cannot be captured");
    CHECK(asz_cuda_alloc(ctx, &other, &host) == ASZ_OK && other.data);
    REFUSED(asz_cuda_synchronize(ctx), ASZ_ERR_UNSUPPORTED, "cannot be captured");
    CHECK(cudaGraphExecDestroy(gpu_end_capture()) == cudaSuccess);
    asz_cuda_free(ctx, &mask);
    asz_cuda_free(ctx, &other);
}

TEST(cuda, an_error_of_the_application_is_left_alone) {
    const asz_context *ctx = gpu_context();
    const asz_tensor self = KIT_WITH(KIT_DENSE(ASZ_F32, 3), 0),
                     mask = KIT_WITH(KIT_DENSE(ASZ_BOOL, 3), 1, 0, 1),
                     source = KIT_WITH(KIT_DENSE(ASZ_F32, 2), 7, 8);
    const asz_tensor *placed[] = {PLACED(&self), PLACED(&mask), PLACED(&source)};
    CHECK(cudaSetDevice(-1) == cudaErrorInvalidDevice);
    CHECK(asz_masked_scatter(ctx, placed[0], NULL, placed[1], placed[2]) == ASZ_OK);
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    kit_gpu->fetch();
    CHECK(ORACLE_AT(&self, 2) == 8);
}
