/* What the library asks of a compiler beyond C11, each with a portable fallback. */
#ifndef ASZ_CORE_COMPILER_H
#define ASZ_CORE_COMPILER_H

#include <stddef.h>
#include <stdint.h>

/* These flags would compile away every test for NaN, and every compensated sum. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "anysize needs IEEE arithmetic: build it without -ffast-math, -Ofast or any of their parts"
#endif

/* A choice by an enum is a switch with no default, so a new value is an error until all know it. */
#ifdef __GNUC__
#pragma GCC diagnostic error "-Wswitch"
#endif

/* Kernels are specialised by calling INLINE functions with constant arguments. A build for size
 * leaves the choice to the compiler, and so keeps one general copy. */
#ifdef __CUDACC__
#define INLINE static __host__ __device__ __forceinline__
#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif
#elif defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && \
    !defined(ASZ_NO_SPECIALISE)
#define INLINE static inline __attribute__((always_inline))
#if defined(__clang__) && defined(__riscv_vector)
/* There Clang prices a gather as a load for each lane, and so finds loops of them too long. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLL _Pragma("clang loop unroll(full)")
#elif defined(__clang__)
#define UNROLL /* Clang unrolls constant loops unasked, and warns when told to unroll others. */
#else
#define UNROLL _Pragma("GCC unroll 24")
#define UNROLL_FEW _Pragma("GCC unroll 3")
#endif
#else
#define INLINE static inline
#define UNROLL
#endif

/* For a loop over coordinates, whose number is a constant only in space. */
#ifndef UNROLL_FEW
#define UNROLL_FEW
#endif

/* `static inline`, for a function that GPU code calls too. */
#ifdef __CUDACC__
#define SHARED_INLINE static __host__ __device__ inline
#else
#define SHARED_INLINE static inline
#endif

/* NOINLINE keeps a large frame off the stack until it is needed. */
#ifdef __GNUC__
#define NOINLINE __attribute__((noinline))
#else
#define NOINLINE
#endif

/* MinGW's plain printf is Microsoft's old one. On macOS %jd is not for an int64_t. */
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(pattern, first) __attribute__((format(gnu_printf, pattern, first), cold))
#elif defined(__GNUC__) && !defined(__APPLE__)
#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first), cold))
#else
#define PRINTF_LIKE(pattern, first)
#endif

/* The byte offset wraps, and may leave the object. */
INLINE void prefetch(const void *base, size_t offset) {
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
    __builtin_prefetch(
        (const void *)((uintptr_t)base + offset)); /* NOLINT(performance-no-int-to-ptr) */
#else
    (void)base, (void)offset;
#endif
}

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#endif
