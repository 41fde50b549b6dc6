/* usage: perf [FILTER[@INSTRUCTION_SET] [JSON_FILE]] */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "routes.h"

static const char *filter = "";
static const char *only_isa;
static char name[128];
static FILE *json;
static int rows;

bool selected(const char *name_format, ...) {
    va_list arguments;
    va_start(arguments, name_format);
    (void)vsnprintf(name, sizeof name, name_format, arguments);
    va_end(arguments);
    free_tensors();
    return strstr(name, filter) != NULL;
}

typedef struct {
    const workload *w;
    asz_isa isa;
    asz_steering steering;
} trial;

static void run_trial(const void *argument) {
    trial *t = (trial *)argument;
    asz_error error;
    const asz_steering *s = &t->steering;
    /* Steering has a cost of its own, which a plain run must not pay. */
    const asz_context context = {.error = &error,
                                 .isa = t->isa,
                                 .threads = s->forced || s->wide || s->watch ? steered(&t->steering)
                                                                             : s->threads};
    if (t->w->call(&context, t->w->arguments) != ASZ_OK) {
        (void)fprintf(stderr, "%s: %s\n", name, error.message);
        exit(1);
    }
}

static double seconds_by(const asz_route *route, const void *argument) {
    static const asz_route none = {0};
    trial t = *(const trial *)argument;
    t.steering.forced = route ? route : &none;
    return best_time(run_trial, &t);
}

static void race_routes(const trial *t) {
    trial watched = *t;
    watched.steering.watch = note_route;
    run_trial(&watched);
    compare_routes(name, t->steering.threads.count > 1, seconds_by, t);
}

static void report(const workload *w, asz_isa isa, int threads, double seconds,
                   double scalar_seconds) {
    const double moving = memcpy_seconds(w->bytes),
                 computing = fma_seconds(isa, w->f64, w->fmas) / threads;
    const char *limit = moving > computing ? "memcpy" : "FMA";
    const double share = (moving > computing ? moving : computing) / seconds;
    printf("%-52s %-6s %2d %11.5f %10.1f M%-7s %5.1fx %4.0f%% %s\n", name, asz_isa_name(isa),
           threads, seconds * 1e3, w->items / seconds * 1e-6, w->unit, scalar_seconds / seconds,
           100 * share, limit);
    (void)fflush(stdout);
    if (json)
        (void)fprintf(
            json,
            "%s\n{\"name\": \"%s\", \"isa\": \"%s\", \"threads\": %d, \"seconds\": %.6g, "
            "\"throughput\": %.6g, \"unit\": \"%s/s\", \"limit\": \"%s\", \"share\": %.4f}",
            rows ? "," : "", name, asz_isa_name(isa), threads, seconds, w->items / seconds, w->unit,
            limit, share);
    rows++;
}

void measure(const workload *w) {
    double scalar_seconds = 0;
    trial t = {w, ASZ_ISA_SCALAR, {.wide = w->wide}};
    const char *const raced = only_isa ? only_isa : asz_isa_name(asz_isa_best());
    for (; (int)t.isa < ISA_SLOTS; t.isa++) {
        if (!asz_isa_available(t.isa) || (only_isa && strcmp(only_isa, asz_isa_name(t.isa)) != 0))
            continue;
        const double seconds = best_time(run_trial, &t);
        scalar_seconds = t.isa == ASZ_ISA_SCALAR ? seconds : scalar_seconds;
        report(w, t.isa, 1, seconds, scalar_seconds);
        if (strcmp(raced, asz_isa_name(t.isa)) == 0)
            race_routes(&t);
    }
    t.isa = asz_isa_best();
    t.steering.threads = asz_openmp(0);
    if (t.steering.threads.count > 1 && !only_isa) {
        report(w, t.isa, t.steering.threads.count, best_time(run_trial, &t), scalar_seconds);
        race_routes(&t);
    }
}

int main(int argc, char **argv) {
    filter = argc > 1 ? argv[1] : "";
    char *at = strchr(filter, '@');
    if (at) {
        *at = '\0';
        only_isa = at + 1;
    }
    if (argc > 2 && argv[2][0] && !(json = fopen(argv[2], "w"))) {
        perror(argv[2]);
        return 1;
    }
    if (json)
        (void)fputs("[", json);
    printf("%-52s %-6s %2s %11s %19s %6s %s\n", "workload", "set", "th", "ms", "per second      ",
           "scalar", "share of limit");
    bench_copy();
    bench_sample();
    bench_resize();
    bench_camera();
    bench_matmul();
    bench_distance();
    bench_search();
    bench_detection();
    bench_mask();
    free_tensors();
    print_route_wins();
    if (json && (fputs("\n]\n", json) < 0 || fclose(json) != 0)) {
        perror(argv[2]);
        return 1;
    }
    if (rows == 0)
        (void)fprintf(stderr, "no workload's name contains \"%s\"\n", filter);
    return rows == 0;
}
