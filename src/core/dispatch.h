/* Tables of kernels. A file in simd/ is compiled once per instruction set and arithmetic type, and
 * each copy defines name_<isa>_<f32 or f64>. Every operator keeps its own table of those copies,
 * so a static link takes only the kernels that the program can reach. */
#ifndef ASZ_CORE_DISPATCH_H
#define ASZ_CORE_DISPATCH_H

#include <anysize/context.h>

#include "core/config.h"

#if ASZ_WITH_AVX2
#define IF_AVX2(...) __VA_ARGS__
#else
#define IF_AVX2(...)
#endif
#if ASZ_WITH_AVX512
#define IF_AVX512(...) __VA_ARGS__
#else
#define IF_AVX512(...)
#endif
#if ASZ_WITH_NEON
#define IF_NEON(...) __VA_ARGS__
#else
#define IF_NEON(...)
#endif
#if ASZ_WITH_F64
#define IF_F64(...) __VA_ARGS__
#else
#define IF_F64(...)
#endif

/* Declares every copy of a kernel, given its function type. */
#define DECLARE_KERNEL(type, name)                                               \
    type name##_scalar_f32, name##_scalar_f64, name##_avx2_f32, name##_avx2_f64, \
        name##_avx512_f32, name##_avx512_f64, name##_neon_f32, name##_neon_f64

/* clang-format off */
#define KERNEL_ROWS(pair, name) {                            \
    [ASZ_ISA_SCALAR] = pair(name##_scalar),                  \
    IF_AVX2([ASZ_ISA_AVX2] = pair(name##_avx2),)             \
    IF_AVX512([ASZ_ISA_AVX512] = pair(name##_avx512),)       \
    IF_NEON([ASZ_ISA_NEON] = pair(name##_neon),)             \
}
#define KERNELS_BY_DTYPE(name) {name##_f32, IF_F64(name##_f64)}
#define KERNEL_UNTYPED(name) name##_f32
#define KERNELS_BOTH(name) {name##_f32, name##_f64}
/* clang-format on */

/* Initialises `type *const table[ISA_SLOTS][2]`, indexed by instruction set and by "is f64". */
#define KERNEL_TABLE(name) KERNEL_ROWS(KERNELS_BY_DTYPE, name)

/* The same for a kernel that needs f64 arithmetic even in a build without f64 tensors. */
#define KERNEL_TABLE_WITH_F64(name) KERNEL_ROWS(KERNELS_BOTH, name)

/* Initialises `type *const table[ISA_SLOTS]`, for a kernel that does no arithmetic. */
#define KERNEL_TABLE_UNTYPED(name) KERNEL_ROWS(KERNEL_UNTYPED, name)

enum { ISA_SLOTS = ASZ_ISA_NEON + 1 };

#endif
