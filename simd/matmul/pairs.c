/* The route "pairs": bf16 by AVX512_BF16, whose term is the two products of a word. The instruction
 * takes subnormal numbers as 0, so the route is only for factors that are far from those. */
#include "matmul/items.h"
#include "matmul/macrokernel.h"
#include "matmul/words.h"

#if ISA_IS(avx512) && defined(ASZ_VEC_X86_H) && ASZ_WITH_EXTENSIONS

/* A slice has at most 256 terms. */
enum { SLICE_WORDS = MAX_KC / 2, PLAIN_SLICES = 56 };

INLINE vreal pair_term(vreal a, vreal b, vreal sum) {
    __asm__("vdpbf16ps {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}

INLINE int elements_of(const product_item *item, const block_step *step) {
    return (int)min64(item->plan->depth - 2 * step->slice_start, INT64_C(2) * step->depth);
}

/* The loop counts words, so it has the factors with twice their strides along the depth. */
static void pack(block_loop *loop, block_step *step) {
    const product_item *item = (product_item *)loop;
    asz_matrix b = step->b;
    b.row = item->plan->b.row;
    pack_words(step->panel, &b, elements_of(item, step), step->columns, 0);
}

static void accumulate(block_loop *loop, block_step *step) {
    const product_item *item = (product_item *)loop;
    const int depth = step->depth;
    asz_matrix a = submatrix(loop->a, 0, step->row, step->slice_start);
    a.column = item->plan->a.column;
    const bool in_place = a.column == 2 && elements_of(item, step) % 2 == 0 &&
                          ((uintptr_t)a.data | (uintptr_t)a.row) % WORD_BYTES == 0;
    const micropanel words = in_place ? (micropanel){(const real *)a.data, a.row / WORD_BYTES, 1}
                                      : (micropanel){step->a_buffer, depth, 1};
    for (ptrdiff_t r = 0; !in_place && r < step->rows; r++) {
        step->a_buffer[r * depth + depth - 1] = 0;
        copy_elements((char *)(step->a_buffer + r * depth), &a, r, elements_of(item, step), 0);
    }
    const tile_target target = own_sums(step);
    const tile_shape shape = {MR, NR_VECTORS};
    for (int column = 0; column < step->columns; column += NR) {
        tile_sums tile;
        sum_tile(&tile, shape, pair_term, (micropanel){words.data, words.row, 1}, step->rows,
                 step->panel + (ptrdiff_t)column * depth, depth, K_UNROLL);
        store_tile(&tile, shape, &target, 0, column, step->rows, NR_VECTORS, WHOLE);
    }
}

static void multiply(product_item *item) {
    block_loop *loop = &item->loop;
    loop->depth = ceil_div(loop->depth, 2);
    loop->a.column *= loop->depth > 1 ? 2 : 1;
    loop->b.row *= loop->depth > 1 ? 2 : 1;
    /* The loop halves kc if the depth takes more than one slice. */
    loop->kc = loop->depth <= SLICE_WORDS ? 2 * SLICE_WORDS
                                          : (int)min64(INT64_C(2) * SLICE_WORDS, loop->depth - 1);
    loop->plain_slices = PLAIN_SLICES;
    loop->own_panel = loop->own_micropanels = true;
    loop->on_panel = pack;
    loop->accumulate = accumulate;
    run_blocks(loop);
}

void asz_product_pairs(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, multiply);
}

/* From 2^-50 up, no product or sum loses to flushing a millionth of a term. */
bool asz_has_tiny_bf16(const char *data, int64_t count) {
    enum { LEAST = (127 - 50) << 7, EACH = 32 };
    __m512i least = _mm512_set1_epi16(-1);
    for (int64_t i = 0; i < count; i += EACH) {
        const __m512i bits = _mm512_maskz_loadu_epi16(
            (__mmask32)((UINT64_C(1) << min64(count - i, EACH)) - 1), data + 2 * i);
        /* Without its sign and less 1, a zero is the largest. */
        least = _mm512_min_epu16(
            least, _mm512_sub_epi16(_mm512_add_epi16(bits, bits), _mm512_set1_epi16(1)));
    }
    return _mm512_cmplt_epu16_mask(least, _mm512_set1_epi16(2 * LEAST - 1)) != 0;
}

#endif
