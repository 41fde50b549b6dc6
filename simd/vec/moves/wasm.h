#ifndef ASZ_VEC_MOVES_WASM_H
#define ASZ_VEC_MOVES_WASM_H

#include "mask/tables.h"

enum { MOVE_LANES = 8 };

typedef __attribute__((vector_size(16))) uint8_t wasm_bytes;

INLINE uint64_t nonzero_bytes(const char *p) {
    uint64_t bits = 0;
    for (ptrdiff_t i = 0; i < 64; i += 16)
        bits |=
            (uint64_t)wasm_i8x16_bitmask(wasm_i8x16_ne(wasm_v128_load(p + i), wasm_i8x16_splat(0)))
            << i;
    return bits;
}

/* Units of one byte fill only half a vector. */
INLINE v128_t load_units(int size, const char *p) {
    return size == 1 ? wasm_v128_load64_zero(p) : wasm_v128_load(p);
}

/* Stores `taken`, and `kept` where an entry is NOT_TAKEN. */
INLINE void store_units(int size, char *to, const char *kept, v128_t taken, wasm_bytes entries) {
    const v128_t units =
        wasm_v128_bitselect(load_units(size, kept), taken, (v128_t)(entries >= NOT_TAKEN));
    memcpy(to, &units, size == 1 ? 8 : 16);
}

INLINE wasm_bytes bytes_from(int first) {
    return (wasm_bytes){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + (uint8_t)first;
}

/* For each of the 16 bytes from `first` on, the order's entry for the unit that it belongs to. */
INLINE wasm_bytes entries_of(int size, const uint64_t *order, int first) {
    return (wasm_bytes)wasm_i8x16_swizzle(wasm_v128_load64_zero(order),
                                          (v128_t)(bytes_from(first) >> size / 2));
}

INLINE void permute_units(int size, char *to, const char *kept, const char *from,
                          const uint64_t *order) {
    const v128_t low = load_units(size, from), high = size == 4 ? wasm_v128_load(from + 16) : low;
    for (int first = 0; first < 8 * size; first += 16) {
        const wasm_bytes entries = entries_of(size, order, first);
        const wasm_bytes index = entries << size / 2 | (bytes_from(0) & (uint8_t)(size - 1));
        v128_t taken = wasm_i8x16_swizzle(low, (v128_t)index);
        if (size == 4)
            taken |= wasm_i8x16_swizzle(high, (v128_t)(index - 16));
        store_units(size, to + first, kept + first, taken, entries);
    }
}

INLINE void compress_units(int size, char *to, const char *from, unsigned bits) {
    permute_units(size, to, from, from, &asz_compress_order[bits]);
}

INLINE void expand_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    permute_units(size, to, kept, from, &asz_expand_order[bits]);
}

INLINE void blend_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    for (int first = 0; first < 8 * size; first += 16)
        store_units(size, to + first, kept + first, load_units(size, from + first),
                    entries_of(size, &asz_expand_order[bits], first));
}

#endif
