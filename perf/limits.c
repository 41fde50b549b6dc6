/* Timing, and the limits that times are set against. Also loaded by peers/. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"
#include "peak.h"

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

double best_time(void (*body)(const void *), const void *argument) {
    const double shortest_round = 2e-4, patience = 0.25, end = now() + patience;
    double best = HUGE_VAL;
    long calls = 1;
    for (int rounds = 0; rounds < 2 || now() < end; rounds++) {
        const double start = now();
        for (long i = 0; i < calls; i++)
            body(argument);
        const double spent = now() - start;
        best = fmin(best, spent / (double)calls);
        calls *= spent < shortest_round ? 2 : 1;
    }
    return best;
}

typedef struct {
    char *memory;
    size_t half;
} copying;

static void copy_half(const void *argument) {
    const copying *c = argument;
    memcpy(c->memory + c->half, c->memory, c->half);
}

double memcpy_seconds(double traffic) {
    static double known_traffic, known_seconds;
    if (traffic != known_traffic) {
        const size_t half = (size_t)(traffic / 2);
        char *memory = malloc(2 * half + 1);
        if (!memory)
            return (double)NAN;
        memset(memory, 1, 2 * half);
        known_seconds = best_time(copy_half, &(copying){memory, half});
        known_traffic = traffic;
        free(memory);
    }
    return known_seconds;
}

typedef struct {
    fma_loop *loop;
    double *fmas;
} peaking;

static void run_peak(const void *argument) {
    const peaking *p = argument;
    *p->fmas = p->loop();
}

double fma_seconds(asz_isa isa, bool f64, double fmas) {
    static fma_loop *const loops[ISA_SLOTS][2] = KERNEL_TABLE_WITH_F64(run_fma_loop);
    static double seconds_each[ISA_SLOTS][2];
    if (fmas > 0 && seconds_each[isa][f64] == 0) {
        double done;
        const double seconds = best_time(run_peak, &(peaking){loops[isa][f64], &done});
        seconds_each[isa][f64] = seconds / done;
    }
    return fmas * seconds_each[isa][f64];
}
