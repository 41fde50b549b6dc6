/* A plan's constant, already in the arithmetic type of the kernel that will read it. That spares
 * f32 kernels any double arithmetic, which small processors do in software. */
#ifndef ASZ_CORE_NUMBER_H
#define ASZ_CORE_NUMBER_H

#include <stdbool.h>

typedef union asz_number {
    float f32;
    double f64;
} asz_number;

static inline asz_number number_of(double value, bool f64) {
    return f64 ? (asz_number){.f64 = value} : (asz_number){.f32 = (float)value};
}

#endif
