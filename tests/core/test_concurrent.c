/* Calls from several threads at once, with one context, one thread pool and the same inputs. Built
 * with sanitize=thread, this also shows that they share nothing that they write. */
#include <stdatomic.h>
#include <string.h>

#include "kit/system.h"
#include "kit/tensors.h"
#include "kit/test.h"

enum { CALLERS = 4, SIDE = 200, OUTPUTS = 9 };

typedef struct {
    asz_context context;
    asz_tensor matrix, image, grid, mask;
    asz_tensor out[CALLERS + 1][OUTPUTS];
    atomic_int next, refused;
} workload;

typedef struct {
    void (*run)(void *job, int64_t i);
    void *job;
    int64_t tasks;
    atomic_long taken;
} tasks;

static void take_tasks(void *argument) {
    tasks *t = argument;
    for (int64_t i; (i = t->taken++) < t->tasks;)
        t->run(t->job, i);
}

/* The kit's own pool serves one caller at a time. */
static void parallel_for(void *pool, int64_t count, void (*run)(void *job, int64_t i), void *job) {
    (void)pool;
    kit_run_together(2, take_tasks, &(tasks){run, job, count, 0});
}

static void call_every_family(void *argument) {
    workload *w = argument;
    const asz_context *ctx = &w->context;
    const asz_tensor *out = w->out[w->next++], *m = &w->matrix;
    w->refused +=
        asz_copy(ctx, &out[0], m) || asz_linear(ctx, &out[1], m, m, NULL, NULL) ||
        asz_cdist(ctx, &out[2], m, m, NULL) ||
        asz_cdist_backward(ctx, &out[3], NULL, m, m, m, &out[2], NULL) ||
        asz_masked_scatter(ctx, &out[0], NULL, &w->mask, &out[1]) ||
        asz_grid_sample(ctx, &out[4], &w->image, &w->grid, NULL) ||
        asz_grid_sample_backward(ctx, &out[5], &out[6], &out[4], &w->image, &w->grid, NULL) ||
        asz_knn(ctx, &out[7], &out[8], m, m, NULL);
}

TEST(concurrent, calls_on_threads_give_the_bits_of_one_alone) {
    static workload w;
    w = (workload){{.threads = {parallel_for, NULL, 2}},
                   KIT_DENSE(ASZ_F32, SIDE, SIDE),
                   KIT_DENSE(ASZ_F32, 1, 1, SIDE, SIDE),
                   KIT_DENSE(ASZ_F32, 1, SIDE, SIDE, 2),
                   KIT_WITH(KIT_DENSE(ASZ_U8, SIDE), 1, 0, 0)};
    kit_fill_uniform(&w.matrix, -1, 1);
    kit_fill_uniform(&w.image, -1, 1);
    kit_fill_uniform(&w.grid, -1.1, 1.1);
    for (int caller = 0; caller <= CALLERS; caller++) {
        for (int i = 0; i < 7; i++)
            w.out[caller][i] = kit_like(i < 4 ? &w.matrix : i < 6 ? &w.image : &w.grid);
        w.out[caller][7] = KIT_DENSE(ASZ_F32, SIDE, 3);
        w.out[caller][8] = KIT_DENSE(ASZ_I64, SIDE, 3);
    }
    /* These come first, so that they also race to find out what the processor has. */
    kit_run_together(CALLERS, call_every_family, &w);
    w.context.threads.count = 1;
    call_every_family(&w);
    CHECK(w.refused == 0);
    for (int caller = 0; caller < CALLERS; caller++) {
        for (int i = 0; i < OUTPUTS; i++) {
            const asz_tensor *alone = &w.out[CALLERS][i];
            REQUIRE(memcmp(w.out[caller][i].data, alone->data,
                           (size_t)(oracle_count(alone) * oracle_size(alone->dtype))) == 0,
                    "output %d of caller %d", i, caller);
        }
    }
}
