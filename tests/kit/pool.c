/* Thread pools that share nothing with the library's adapter. */

#include <stdatomic.h>

#include "kit/paths.h"
#include "kit/system.h"
#include "kit/test.h"

enum { THREADS = 3 };

typedef struct {
    void (*run)(void *job, int64_t i);
    void *job;
    int64_t tasks;
    atomic_long taken;
} queue;

static int calls;
static atomic_bool busy;

static int64_t scrambled(int64_t turn, int64_t tasks) {
    return turn % 2 ? turn / 2 : tasks - 1 - turn / 2;
}

static void work(void *argument) {
    queue *q = argument;
    for (int64_t turn; (turn = q->taken++) < q->tasks;)
        q->run(q->job, scrambled(turn, q->tasks));
}

static void parallel_for(void *pool, int64_t tasks, void (*run)(void *job, int64_t i), void *job) {
    REQUIRE(pool == &calls && !atomic_exchange(&busy, true), "parallel_for was nested");
    calls++;
    queue q = {run, job, tasks, 0};
    kit_run_together(THREADS, work, &q);
    busy = false;
}

asz_threads kit_threads(void) { return (asz_threads){parallel_for, &calls, THREADS}; }

int kit_parallel_calls(void) { return calls; }

static void run_in_turn(void *pool, int64_t tasks, void (*run)(void *job, int64_t i), void *job) {
    (void)pool;
    for (int64_t turn = 0; turn < tasks; turn++)
        run(job, scrambled(turn, tasks));
}

asz_threads kit_threads_in_turn(int count) { return (asz_threads){run_in_turn, NULL, count}; }
