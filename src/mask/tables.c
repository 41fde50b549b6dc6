/* Permutations for the instruction sets that have no compress and expand: for each 8 bits of mask,
 * eight indices, one a byte. */
#include "mask/tables.h"
#include "core/config.h"

#if ASZ_WITH_AVX2 || ASZ_WITH_NEON || ASZ_WITH_NEON32 || ASZ_WITH_HELIUM || ASZ_WITH_WASM

#define BIT(bits, i) (((uint64_t)(bits) >> (i)) & 1)
#define EACH_BIT(term, bits)                                                         \
    (term(bits, 0) | term(bits, 1) | term(bits, 2) | term(bits, 3) | term(bits, 4) | \
     term(bits, 5) | term(bits, 6) | term(bits, 7))

/* How many bits below bit i are set: a multiplication sets them four apart, to be summed mod 15. */
#define RANK(bits, i) \
    ((((bits) & ((1U << (i)) - 1)) * UINT64_C(0x200040008001) & UINT64_C(0x111111111111111)) % 15)

#define COMPRESS_TERM(bits, i) (BIT(bits, i) * (i) << 8 * RANK(bits, i))
#define EXPAND_TERM(bits, i) ((RANK(bits, i) | (1 - BIT(bits, i)) * NOT_TAKEN) << 8 * (i))

#define ROWS_4(term, n) \
    EACH_BIT(term, n), EACH_BIT(term, (n) + 1), EACH_BIT(term, (n) + 2), EACH_BIT(term, (n) + 3)
#define ROWS_16(term, n) \
    ROWS_4(term, n), ROWS_4(term, (n) + 4), ROWS_4(term, (n) + 8), ROWS_4(term, (n) + 12)
#define ROWS_64(term, n) \
    ROWS_16(term, n), ROWS_16(term, (n) + 16), ROWS_16(term, (n) + 32), ROWS_16(term, (n) + 48)
#define ROWS_256(term) \
    ROWS_64(term, 0U), ROWS_64(term, 64U), ROWS_64(term, 128U), ROWS_64(term, 192U)

/* NOLINTBEGIN(misc-redundant-expression) */
const uint64_t asz_compress_order[256] = {ROWS_256(COMPRESS_TERM)};
const uint64_t asz_expand_order[256] = {ROWS_256(EXPAND_TERM)};
/* NOLINTEND(misc-redundant-expression) */

#endif
