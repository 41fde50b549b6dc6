/* The microbenchmarks' harness. A family's function sets up each workload and hands it to measure.
 */
#ifndef PERF_BENCH_H
#define PERF_BENCH_H

#include <anysize/anysize.h>

typedef struct {
    asz_status (*call)(const asz_context *ctx, const void *arguments);
    const void *arguments;
    double items;     /* for the throughput */
    const char *unit; /* of the items */
    double bytes;     /* read and written: the limit is a memcpy of that much traffic... */
    double fmas;      /* ...unless these multiply-adds take longer at the FMA peak */
    bool f64;
    bool wide; /* sampling on 64-bit lanes */
} workload;

/* Starts a workload; false if the filter leaves it out. Frees the tensors of the one before. */
__attribute__((format(printf, 1, 2))) bool selected(const char *name_format, ...);

/* Times the selected workload on each instruction set, and on the best with all cores. */
void measure(const workload *w);

/* Dense, but with dimension `innermost` last in memory unless it is -1; uniform in [low, high]. */
asz_tensor random_tensor(asz_dtype dtype, int ndim, const int64_t *shape, int innermost, float low,
                         float high);
#define RANDOM(dtype, ...)                                                          \
    random_tensor(dtype, (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), \
                  (const int64_t[]){__VA_ARGS__}, -1, -1, 1)

float random_share(void);
double bytes_of(const asz_tensor *t);
void free_tensors(void);

/* Seconds for one call: the best of several rounds. */
double best_time(void (*body)(const void *), const void *argument);

/* The limits of this machine, on one thread. */
double memcpy_seconds(double traffic);
double fma_seconds(asz_isa isa, bool f64, double fmas);

void bench_copy(void);
void bench_distance(void);
void bench_search(void);
void bench_detection(void);
void bench_mask(void);
void bench_matmul(void);
void bench_resize(void);
void bench_camera(void);
void bench_sample(void);

#endif
