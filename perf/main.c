/* usage: perf [FILTER[@INSTRUCTION_SET] [JSON_FILE]] */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "core/isa_traits.h"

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
    asz_context context;
} trial;

static void run_trial(const void *argument) {
    const trial *t = argument;
    if (t->w->call(&t->context, t->w->arguments) != ASZ_OK) {
        (void)fprintf(stderr, "%s: %s\n", name, t->context.error->message);
        exit(1);
    }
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
    asz_error error;
    double scalar_seconds = 0;
    for (asz_isa isa = ASZ_ISA_SCALAR; (int)isa < ISA_SLOTS; isa++) {
        if (!asz_isa_available(isa) || (only_isa && strcmp(only_isa, asz_isa_name(isa)) != 0))
            continue;
        const double seconds = best_time(run_trial, &(trial){w, {.error = &error, .isa = isa}});
        scalar_seconds = isa == ASZ_ISA_SCALAR ? seconds : scalar_seconds;
        report(w, isa, 1, seconds, scalar_seconds);
    }
    const trial threaded = {w, {.error = &error, .threads = asz_openmp(0)}};
    if (threaded.context.threads.count > 1 && !only_isa)
        report(w, asz_isa_best(), threaded.context.threads.count, best_time(run_trial, &threaded),
               scalar_seconds);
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
    bench_matmul();
    bench_distance();
    bench_mask();
    free_tensors();
    if (json && (fputs("\n]\n", json) < 0 || fclose(json) != 0)) {
        perror(argv[2]);
        return 1;
    }
    if (rows == 0)
        (void)fprintf(stderr, "no workload's name contains \"%s\"\n", filter);
    return rows == 0;
}
