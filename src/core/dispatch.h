/* Tables of kernels. A file in simd/ is compiled once per instruction set and arithmetic type, and
 * each copy defines name_<isa>_<f32 or f64>. Every operator keeps its own table of those copies,
 * so a static link takes only the kernels that the program can reach. */
#ifndef ASZ_CORE_DISPATCH_H
#define ASZ_CORE_DISPATCH_H

#include "core/isa_traits.h"

/* Its further arguments if `flag` is 1, and nothing if it is 0. */
#define IF_BUILT(flag, ...) IF_BUILT_IS(flag, __VA_ARGS__)
#define IF_BUILT_IS(flag, ...) IF_BUILT_##flag(__VA_ARGS__)
#define IF_BUILT_0(...)
#define IF_BUILT_1(...) __VA_ARGS__

#if ASZ_WITH_F64
#define IF_F64(...) __VA_ARGS__
#else
#define IF_F64(...)
#endif

/* A table ends with the last set that the build has. */
#define SLOTS_UP_TO(isa, built, unused) IF_BUILT(built, char up_to_##isa[TRAIT(ID, isa) + 1];)
union asz_kernel_slots {
    EACH_ISA(SLOTS_UP_TO, )
};
enum { KERNEL_SLOTS = sizeof(union asz_kernel_slots) };

/* Declares every copy of a kernel, given its function type. */
#define DECLARE_KERNEL(type, name) \
    type name##_scalar_f32, name##_scalar_f64 EACH_SIMD_ISA(MORE_COPIES, name)
#define MORE_COPIES(isa, built, name) , name##_##isa##_f32, name##_##isa##_f64

/* clang-format off */
#define F64_COPY(isa, name) IF_BUILT(TRAIT(F64, isa), name##_##isa##_f64)
#define ROW_BY_DTYPE(isa, built, name) \
    IF_BUILT(built, [TRAIT(ID, isa)] = {name##_##isa##_f32, IF_F64(F64_COPY(isa, name))},)
#define ROW_WITH_F64(isa, built, name) \
    IF_BUILT(built, [TRAIT(ID, isa)] = {name##_##isa##_f32, F64_COPY(isa, name)},)
#define ROW_UNTYPED(isa, built, name) IF_BUILT(built, [TRAIT(ID, isa)] = {name##_##isa##_f32},)

/* Initialises `type *const table[KERNEL_SLOTS][2]`, indexed by instruction set and by "is f64". */
#define KERNEL_TABLE(name) {EACH_ISA(ROW_BY_DTYPE, name)}

/* The same for a kernel that the scalar path does without, to stay small. */
#define KERNEL_TABLE_SIMD(name) {{0}, EACH_SIMD_ISA(ROW_BY_DTYPE, name)}

/* For a kernel that needs f64 arithmetic even in a build without f64 tensors. */
#define KERNEL_TABLE_WITH_F64(name) {EACH_ISA(ROW_WITH_F64, name)}

/* For a kernel that has no f64 copy. */
#define KERNEL_TABLE_UNTYPED(name) {EACH_ISA(ROW_UNTYPED, name)}
#define KERNEL_TABLE_SIMD_UNTYPED(name) {{0}, EACH_SIMD_ISA(ROW_UNTYPED, name)}

/* For kernels that need FEATURE_PERMUTE, and FEATURE_SHORTS. */
#define KERNEL_TABLE_PERMUTE(name) {{0}, EACH_ISA_WITH_PERMUTE(ROW_BY_DTYPE, name)}
#define KERNEL_TABLE_SHORTS(name) {{0}, EACH_ISA_WITH_SHORTS(ROW_UNTYPED, name)}

/* For a route that gains only by being specialised, which a build for size is not. There the scalar
 * path does without it. */
#ifdef __OPTIMIZE_SIZE__
#define NEEDED_TO_SPECIALISE FEATURE_SIMD
#define SPECIALISED_TABLE(row, name) {{0}, EACH_SIMD_ISA(row, name)}
#else
#define NEEDED_TO_SPECIALISE 0
#define SPECIALISED_TABLE(row, name) {EACH_ISA(row, name)}
#endif
/* clang-format on */

#endif
