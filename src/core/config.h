/* The build's choices. With nothing defined, the library is scalar and has every dtype. */
#ifndef ASZ_CORE_CONFIG_H
#define ASZ_CORE_CONFIG_H

#ifndef ASZ_WITH_AVX2
#define ASZ_WITH_AVX2 0
#endif
#ifndef ASZ_WITH_AVX512
#define ASZ_WITH_AVX512 0
#endif
#ifndef ASZ_WITH_NEON
#define ASZ_WITH_NEON 0
#endif
#ifndef ASZ_WITH_NEON32
#define ASZ_WITH_NEON32 0
#endif
#ifndef ASZ_WITH_HELIUM
#define ASZ_WITH_HELIUM 0
#endif
#ifndef ASZ_WITH_WASM
#define ASZ_WITH_WASM 0
#endif
#ifndef ASZ_WITH_RVV
#define ASZ_WITH_RVV 0
#endif

/* Extensions are written in assembly, so that they need no flags; but an older toolchain's
 * assembler does not know them. */
#if ((defined(__clang__) && __clang_major__ >= 13) || (defined(__GNUC__) && __GNUC__ >= 11)) && \
    (ASZ_WITH_AVX2 || ASZ_WITH_AVX512 || ASZ_WITH_NEON)
#define ASZ_WITH_EXTENSIONS 1
#else
#define ASZ_WITH_EXTENSIONS 0
#endif

#ifndef ASZ_WITH_OPENBLAS
#define ASZ_WITH_OPENBLAS 0
#endif

/* Whether operators look for a GPU in their context. */
#ifndef ASZ_WITH_GPU
#define ASZ_WITH_GPU 0
#endif

/* Bit d is set if the build has asz_dtype d. */
#ifndef ASZ_DTYPES
#define ASZ_DTYPES 0x3ffe
#endif
#define ASZ_WITH_F64 ((ASZ_DTYPES >> 2) & 1)

/* The deepest that a call may go, in bytes. The tests measure it. */
#ifdef _WIN64
#define ASZ_STACK_SCALAR 5120 /* There a frame also saves up to ten vector registers. */
#else
#define ASZ_STACK_SCALAR 4096
#endif
#define ASZ_STACK_SIMD 16384
#ifndef ASZ_SMALL_STACK
/* A Cortex-M has little RAM, and WebAssembly's linker gives a program 64 KiB of stack. */
#define ASZ_SMALL_STACK (ASZ_WITH_HELIUM || ASZ_WITH_WASM)
#endif
#define ASZ_STACK_SIMD_PRODUCTS (ASZ_SMALL_STACK ? ASZ_STACK_SIMD : 98304)

#endif
