/* Finds each point's nearest prototype on a GPU if there is one, and on the CPU if not. The
 * operator call is the same either way. Link with libanysize_cuda. */
#include "example.h"

enum { POINTS = 4096, PROTOTYPES = 512, DIMENSIONS = 32 };

static float points[POINTS][DIMENSIONS], prototypes[PROTOTYPES][DIMENSIONS], distances[POINTS];
static int64_t nearest[POINTS];

int main(void) {
    for (int i = 0; i < PROTOTYPES * DIMENSIONS; i++)
        prototypes[i / DIMENSIONS][i % DIMENSIONS] = uniform(-1, 1);
    for (int i = 0; i < POINTS * DIMENSIONS; i++)
        points[i / DIMENSIONS][i % DIMENSIONS] =
            prototypes[i / DIMENSIONS % PROTOTYPES][i % DIMENSIONS] + uniform(-0.1F, 0.1F);

    enum { DISTANCES, NEAREST, QUERIES, KNOWN, TENSORS };
    const asz_tensor here[TENSORS] = {
        ASZ_TENSOR(distances, ASZ_F32, POINTS, 1),
        ASZ_TENSOR(nearest, ASZ_I64, POINTS, 1),
        ASZ_TENSOR(points, ASZ_F32, POINTS, DIMENSIONS),
        ASZ_TENSOR(prototypes, ASZ_F32, PROTOTYPES, DIMENSIONS),
    };

    asz_context ctx = context;
    const bool on_gpu = asz_cuda_open(&ctx, 0, NULL) == ASZ_OK;
    if (on_gpu)
        puts("running on GPU 0");
    else
        printf("running on the CPU (%s)\n", error.message);

    asz_tensor t[TENSORS];
    for (int i = 0; i < TENSORS; i++) {
        t[i] = here[i];
        if (on_gpu)
            must(asz_cuda_alloc(&ctx, &t[i], &here[i]));
        if (on_gpu && i >= QUERIES)
            must(asz_cuda_transfer(&ctx, &t[i], &here[i]));
    }

    must(asz_knn(&ctx, &t[DISTANCES], &t[NEAREST], &t[QUERIES], &t[KNOWN], NULL));

    if (on_gpu)
        must(asz_cuda_transfer(&ctx, &here[NEAREST], &t[NEAREST]));
    for (int i = 0; i < TENSORS; i++)
        asz_cuda_free(&ctx, &t[i]);
    asz_cuda_close(&ctx);

    int right = 0;
    for (int i = 0; i < POINTS; i++)
        right += nearest[i] == i % PROTOTYPES;
    printf("%d of %d points found the prototype that they were made from\n", right, POINTS);
    return right != POINTS;
}
