#ifndef ASZ_MASK_TABLES_H
#define ASZ_MASK_TABLES_H

#include <stdint.h>

/* Byte j is the lane of the j-th set bit. */
extern const uint64_t asz_compress_order[256];

/* Byte i is the number of set bits below bit i, plus NOT_TAKEN if that bit is clear. */
extern const uint64_t asz_expand_order[256];

enum { NOT_TAKEN = 0x80 };

#endif
