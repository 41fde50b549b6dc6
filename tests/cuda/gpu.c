/* Lets kit_check run on a GPU, real or emulated. A tensor's whole memory is mirrored there, so that
 * its layout, its neighbours and the canaries in its gaps all go along. */
#include "cuda/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "inspection.h"
#include "kit/tensors.h"
#include "kit/test.h"

enum { TINY_GRID = 3, LITTLE_SCRATCH = 1 << 15, MOST_MIRRORS = 16 };

static asz_context context;
static asz_cuda_limits no_limits;
static cudaStream_t stream, uploads; /* Those go on while the other is captured. */

static struct {
    const kit_memory *of;
    char *pages;
} mirrors[MOST_MIRRORS];
static int mirror_count;

static void copy(int mirror, char *host, size_t bytes, bool upload) {
    char *there = mirrors[mirror].pages + (host - mirrors[mirror].of->pages);
    CHECK(cudaMemcpyAsync(upload ? there : host, upload ? host : there, bytes,
                          upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost,
                          upload ? uploads : stream) == cudaSuccess);
}

static void copy_slabs(int mirror, bool upload) {
    const kit_memory *m = mirrors[mirror].of;
    for (int64_t i = 0; i < m->slabs; i++)
        copy(mirror, m->first_slab + (size_t)i * m->pitch, m->slab_bytes, upload);
}

/* Only the pages in use are sent. Sparse tensors are inputs, and are not fetched. */
static void upload_sparse(int mirror) {
    const kit_memory *m = mirrors[mirror].of;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), pages = m->page_bytes / page;
    unsigned char *in_use = malloc(pages);
    CHECK(in_use && mincore(m->pages, m->page_bytes, in_use) == 0 &&
          cudaMemsetAsync(mirrors[mirror].pages, 0, m->page_bytes, uploads) == cudaSuccess);
    for (size_t i = 0; i < pages; i++)
        if (in_use[i] & 1)
            copy(mirror, m->pages + i * page, page, true);
    free(in_use);
}

static char *mirror_of(const kit_memory *m) {
    for (int i = 0; i < mirror_count; i++)
        if (mirrors[i].of == m)
            return mirrors[i].pages;
    void *pages;
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    CHECK(mirror_count < MOST_MIRRORS && cudaThreadExchangeStreamCaptureMode(&mode) == cudaSuccess);
    const cudaError_t error = cudaMalloc(&pages, m->page_bytes);
    if (error == cudaSuccess) {
        mirrors[mirror_count].of = m;
        mirrors[mirror_count].pages = pages;
        if (m->slabs)
            copy_slabs(mirror_count++, true);
        else
            upload_sparse(mirror_count++);
    }
    CHECK(cudaStreamSynchronize(uploads) == cudaSuccess &&
          cudaThreadExchangeStreamCaptureMode(&mode) == cudaSuccess);
    if (error == cudaErrorMemoryAllocation && cudaGetLastError() == error)
        kit_skip("the GPU has too little memory");
    REQUIRE(error == cudaSuccess, "%s", cudaGetErrorString(error));
    return pages;
}

static const asz_tensor *place(const asz_tensor *t) {
    if (!t)
        return NULL;
    asz_tensor *placed = kit_allocate(1, sizeof *placed);
    const kit_memory *m = kit_memory_of(t);
    REQUIRE(m || oracle_count(t) == 0, "only the kit's tensors can go to the GPU");
    *placed = *t;
    placed->device = ASZ_CUDA;
    placed->data = m ? mirror_of(m) + ((char *)t->data - m->pages) : NULL;
    return placed;
}

static void drop_mirrors(void) {
    while (mirror_count > 0)
        CHECK(cudaFree(mirrors[--mirror_count].pages) == cudaSuccess);
}

static void capture(void) {
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
}

static bool is_captured(void) {
    enum cudaStreamCaptureStatus status;
    CHECK(cudaStreamIsCapturing(stream, &status) == cudaSuccess);
    return status != cudaStreamCaptureStatusNone;
}

cudaGraphExec_t gpu_end_capture(void) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamEndCapture(stream, &graph) == cudaSuccess &&
          cudaGraphInstantiateWithFlags(&executable, graph, 0) == cudaSuccess &&
          cudaGraphDestroy(graph) == cudaSuccess);
    return executable;
}

cudaStream_t gpu_stream(void) { return stream; }

static void fetch(void) {
    if (is_captured()) {
        cudaGraphExec_t graph = gpu_end_capture();
        CHECK(cudaGraphLaunch(graph, stream) == cudaSuccess &&
              cudaStreamSynchronize(stream) == cudaSuccess &&
              cudaGraphExecDestroy(graph) == cudaSuccess);
    }
    for (int i = 0; i < mirror_count; i++)
        copy_slabs(i, false);
    REQUIRE(asz_cuda_synchronize(&context) == ASZ_OK, "%s", context.error->message);
    drop_mirrors();
}

static const asz_context *context_for(bool strained) {
    /* A test may have ended early. */
    cudaGraph_t graph;
    if (is_captured() && cudaStreamEndCapture(stream, &graph) == cudaSuccess)
        CHECK(cudaGraphDestroy(graph) == cudaSuccess);
    drop_mirrors();
    *asz_cuda_limits_of(&context) =
        strained ? (asz_cuda_limits){TINY_GRID, LITTLE_SCRATCH, true} : no_limits;
    return &context;
}

asz_tensor gpu_tensor(asz_dtype dtype, int ndim, const int64_t *shape) {
    asz_tensor t = asz_tensor_of(NULL, dtype, ndim, shape);
    REQUIRE(asz_cuda_alloc(&context, &t, &t) == ASZ_OK, "%s", context.error->message);
    return t;
}

/* A driver that is too old is not the lack of one. */
static bool has_no_gpu(void) {
    int count, version = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    return error == cudaErrorNoDevice || error == cudaErrorStubLibrary ||
           (error == cudaErrorInsufficientDriver && cudaDriverGetVersion(&version) == cudaSuccess &&
            version == 0);
}

static void open_gpu(void) {
    if (has_no_gpu()) {
        puts("skipped: the tests on a real GPU, for want of one");
        exit(EXIT_SUCCESS);
    }
    context.error = kit_listening()->error;
    cudaError_t error = cudaStreamCreate(&stream);
    error = error == cudaSuccess ? cudaStreamCreate(&uploads) : error;
    if (error != cudaSuccess || asz_cuda_open(&context, 0, stream) != ASZ_OK) {
        printf("FAILED to open the GPU: %s\n",
               error == cudaSuccess ? context.error->message : cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
#ifdef KIT_EMULATED_GPU
    puts("cuda    the kernels and the host code, emulated; no GPU or cuBLAS takes part");
#else
    puts("cuda    on a real GPU");
#endif
    no_limits = *asz_cuda_limits_of(&context);
}

__attribute__((constructor)) static void choose_gpu(void) {
    static const kit_gpu_hooks hooks = {open_gpu, asz_gpu_route_tables, context_for, capture, place,
                                        fetch};
    kit_gpu = &hooks;
}
