#ifndef ASZ_MATMUL_BYTE_KERNEL_H
#define ASZ_MATMUL_BYTE_KERNEL_H

#include <stdbool.h>

/* How bytes are multiplied. */
typedef struct asz_byte_kernel {
    bool extended; /* by FEATURE_BYTE_DOT */
    bool packed;   /* in the register tile, which needs that or FEATURE_LANE_DOT; else as dots */
    bool streamed; /* dots of one row at a time, which read a b of u8 in place too */
} asz_byte_kernel;

#endif
