/* Running one case on every path: each instruction set and route, alone and on threads. */
#ifndef KIT_PATHS_H
#define KIT_PATHS_H

#include <anysize/anysize.h>

#include "core/isa_traits.h"
#include "kit/stack.h"
#include "oracle/elements.h"

#define KIT_EACH_ISA(isa)                                               \
    for (asz_isa isa = ASZ_ISA_SCALAR; (int)(isa) < ISA_SLOTS; (isa)++) \
        if (asz_isa_available(isa))

/* Says which instruction sets this run covers, and how. */
void kit_print_paths(void);

/* Three real threads that take their tasks in a scrambled order, and how often they were used. */
asz_threads kit_threads(void);
int kit_parallel_calls(void);

/* A pool that runs all its tasks on the caller, and so on top of the call's own stack. */
asz_threads kit_threads_in_turn(int count);

/* Runs generated cases, and checks that some were large enough for threads. */
void kit_generate_large(int count, void (*body)(void));

/* In the programs of tests/cuda, kit_check runs its cases on this, and not on the CPU. */
typedef struct {
    void (*open)(void); /* and says what it is */
    const struct asz_route_table *const *route_tables;
    /* Strained: with 64-bit indices, little scratch, and grids so small that a launch takes many.
     */
    const asz_context *(*context)(bool strained);
    void (*capture)(void); /* What is queued next goes into a graph, which `fetch` launches. */
    const asz_tensor *(*place)(const asz_tensor *t); /* its copy on the GPU */
    void (*fetch)(void);                             /* brings all copies back */
} kit_gpu_hooks;

extern const kit_gpu_hooks *kit_gpu;

/* In a kit_call: the tensor, on the device that `ctx` runs on. */
#define PLACED(t) (ctx && ctx->cuda ? kit_gpu->place(t) : (t))

typedef struct {
    const asz_tensor *view; /* NULL for a gradient that is not wanted */
    const oracle_answer *answer;
    const void *packed;                   /* instead of an answer: the very bytes */
    void (*judge)(const void *arguments); /* instead of either: checks what was written */
    bool read_too; /* the call reads it, so each run starts from what it holds now */
    bool varies;   /* on a GPU its last bits do, with the order of atomics or the cut of the work */
} kit_output;

/* Makes the call under test. Variants are ways that must give the same bits. For variant 1 the kit
 * itself forces 64-bit lanes. */
typedef asz_status kit_call(const asz_context *ctx, const void *arguments, int variant);

enum { KIT_OUTPUTS = 3 };

typedef struct {
    kit_call *call;
    const void *arguments;
    int variants;
    kit_output outputs[KIT_OUTPUTS];
    bool large_stack; /* a product or a distance */
    bool foreign;     /* another library takes part: no promise of bits or of stack */
    bool waits;       /* for a GPU, and so cannot be captured in a graph */
} kit_case;

/* Checks, on each instruction set and by each route that can run: the outputs against their
 * answers; the same bits for all variants and thread counts; the canaries in the outputs' gaps; and
 * the depth of the stack. */
void kit_check(const kit_case *c);

/* How many cases that has skipped, for a dtype that the build leaves out. */
extern long kit_left_out;
bool kit_is_left_out(asz_status status, const asz_error *error);

/* An answer in which the listed values repeat as needed, each within `tolerance` of its size. */
const oracle_answer *kit_answer(const asz_tensor *t, double tolerance, int count,
                                const double *values);
#define KIT_ANSWER(t, tolerance, ...)                                                 \
    kit_answer(t, tolerance, (int)(sizeof((double[]){__VA_ARGS__}) / sizeof(double)), \
               (const double[]){__VA_ARGS__})

/* The bound holds before the result is rounded to its dtype. */
bool kit_agrees(asz_dtype dtype, long double got, oracle_answer wanted);

/* Room for an oracle's answer for t; NULL if t is. */
oracle_answer *kit_blank_answer(const asz_tensor *t);

#endif
