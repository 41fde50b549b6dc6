#include "core/parallel.h"

#include "core/arith.h"
#include "core/steering.h"

enum {
    /* About ten microseconds: less is not worth waking a thread for. */
    TASK_WORK = 1 << 16,
    /* Spare tasks let a pool even out slow threads. */
    TASKS_PER_THREAD = 4
};

typedef struct {
    asz_range_fn *run;
    const void *job;
    int64_t items, tasks;
} split;

static void run_task(void *argument, int64_t task) {
    const split *s = argument;
    s->run(s->job, part_start(s->items, task, s->tasks), part_start(s->items, task + 1, s->tasks));
}

void asz_steered_for(void *steering, int64_t tasks, void (*run)(void *job, int64_t i), void *job) {
    const asz_threads *real = &((const asz_steering *)steering)->threads;
    real->parallel_for(real->pool, tasks, run, job);
}

static int64_t worthwhile_tasks(const asz_threads *threads, int64_t work) {
    const asz_steering *steering = steering_of(threads);
    return steering && steering->eager ? INT64_MAX : work / TASK_WORK;
}

int asz_useful_threads(const asz_threads *threads, int64_t work) {
    return (int)max64(min64(threads->count, worthwhile_tasks(threads, work)), 1);
}

void asz_parallel(const asz_threads *threads, int64_t items, int64_t work, asz_range_fn *run,
                  const void *job) {
    const int64_t useful = min64(asz_useful_threads(threads, work), items);
    if (useful < 2) {
        if (items > 0)
            run(job, 0, items);
        return;
    }
    const int64_t rounds =
        min64(min64(items, worthwhile_tasks(threads, work)) / useful, TASKS_PER_THREAD);
    const int64_t tasks = useful * rounds;
    split s = {run, job, items, tasks};
    threads->parallel_for(threads->pool, tasks, run_task, &s);
}
