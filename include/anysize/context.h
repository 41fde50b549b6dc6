/* How a call runs: its instruction set, threads and helper libraries, and where errors go. */
#ifndef ANYSIZE_CONTEXT_H
#define ANYSIZE_CONTEXT_H

#include <stdbool.h>
#include <stdint.h>

#include <anysize/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Instruction sets. AVX2 includes FMA and F16C; AVX512 means F, BW, DQ and VL. NEON is AArch64's,
 * and NEON32 is ARMv7's. HELIUM is a Cortex-M's, with floating point. WASM is WebAssembly's SIMD,
 * and RVV is RISC-V's vector extension 1.0. NEON32 and HELIUM take subnormal f32 numbers as 0. */
typedef enum ASZ_ENUM asz_isa {
    ASZ_ISA_BEST,
    ASZ_ISA_SCALAR,
    ASZ_ISA_AVX2,
    ASZ_ISA_AVX512,
    ASZ_ISA_NEON,
    ASZ_ISA_NEON32,
    ASZ_ISA_HELIUM,
    ASZ_ISA_WASM,
    ASZ_ISA_RVV
} asz_isa;

/* Any thread pool: parallel_for calls run(job, i) once for each i in [0, tasks), in any order and
 * on any threads, its own included, then returns. It is never nested, and is not called when
 * count is below 2. This struct never grows. */
typedef struct asz_threads {
    void (*parallel_for)(void *pool, int64_t tasks, void (*run)(void *job, int64_t i), void *job);
    void *pool;
    int count;
} asz_threads;

/* Handles of optional back ends. */
typedef struct asz_blas asz_blas;
typedef struct asz_cuda asz_cuda;

/* A plain value. All zero: the best instruction set, the calling thread, no other library.
 * Threads may share a context that has no error and no cuda. */
typedef struct asz_context {
    asz_error *error; /* if set, a refused call explains itself here */
    asz_isa isa;
    asz_threads threads;
    const asz_blas *blas; /* if set, large products may go to it */
    asz_cuda *cuda;       /* set by asz_cuda_open: calls then run on that GPU */
} asz_context;

/* A context with all cores and every helper library that the build has. */
ASZ_API asz_context asz_context_hosted(void);

/* A pool of `count` OpenMP threads; 0 means all cores. One thread in a build without OpenMP. */
ASZ_API asz_threads asz_openmp(int count);

/* OpenBLAS, for large f32 and f64 products; NULL in a build without it. */
ASZ_API const asz_blas *asz_openblas(void);

/* Whether both this build and this processor have the instruction set. */
ASZ_API bool asz_isa_available(asz_isa isa);

/* What ASZ_ISA_BEST stands for here. */
ASZ_API asz_isa asz_isa_best(void);

/* The end of its name in lower case, such as "best" or "avx2"; or "unknown". */
ASZ_API const char *asz_isa_name(asz_isa isa);

/* The most stack that a call or a task of this build uses, whatever the tensors' sizes. Thread
 * pools and helper libraries need their own on top. 0 for a value that is no instruction set. */
ASZ_API int64_t asz_stack_bytes(asz_isa isa);

#ifdef __cplusplus
}
#endif

#endif
