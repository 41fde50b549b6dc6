/* The route "codes": Hamming distances from so few points that y is read in place, in words of 64
 * bits. */
#include "distance/scan.h"
#include "vec/bytes.h"

enum { WORD = CODE_WORD_BYTES, HELD_WORDS = 7, PREFETCH_BYTES = 4096 };

/* Narrower vectors count no quicker than the general registers do. */
enum { COUNTS_VECTORS = LANES >= 16, VECTOR_BYTES = LANES * sizeof(uint32_t) };

INLINE uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* `words` is the number of whole ones before the last, which steps back to end with the code. The
 * bytes that it then has twice are masked out. The first words of x stay in registers. */
INLINE void count_row(real *sums, const char *x, const char *y, ptrdiff_t stride, int columns,
                      ptrdiff_t bytes, ptrdiff_t words) {
    const ptrdiff_t last = bytes - WORD;
    const uint64_t own_last = word_at(x + last), fresh = UINT64_MAX << (-bytes & (WORD - 1)) * 8;
    uint64_t own[HELD_WORDS];
    UNROLL
    for (ptrdiff_t k = 0; k < HELD_WORDS; k++)
        own[k] = k < words ? word_at(x + k * WORD) : 0;
    for (const real *const end = sums + columns; sums < end; sums++, y += stride) {
        int count = count_bits((own_last ^ word_at(y + last)) & fresh);
        prefetch(y, PREFETCH_BYTES);
        UNROLL
        for (ptrdiff_t k = 0; k < HELD_WORDS; k++)
            count += k < words ? count_bits(own[k] ^ word_at(y + k * WORD)) : 0;
        for (ptrdiff_t k = HELD_WORDS; k < words; k++)
            count += count_bits(word_at(x + k * WORD) ^ word_at(y + k * WORD));
        memcpy(sums, &count, sizeof count);
    }
}

/* Codes that lie end to end are counted a vector of words at a time, and then neighbours are added
 * until one count a code is left. `words` is a power of two. Returns how many codes that was. */
INLINE int count_dense(real *sums, const char *x, const char *y, int columns, ptrdiff_t words) {
    enum { MOST_WORDS = 16 };
    uint32_t own[MOST_WORDS];
    for (ptrdiff_t i = 0; i < MOST_WORDS; i += words)
        memcpy(own + i, x, (size_t)words * sizeof *own);
    int done = 0;
    for (; done + LANES <= columns; done += LANES) {
        real counts[2 * MOST_WORDS * LANES];
        UNROLL
        for (ptrdiff_t v = 0; v < words; v++, y += VECTOR_BYTES) {
            prefetch(y, PREFETCH_BYTES);
            const vint differing = vi_xor(vi_load(y), vi_load(own + v * LANES % words));
            v_store(counts + v * LANES, v_from_bits(vi_popcount(differing)));
        }
        UNROLL
        for (ptrdiff_t v = 0; v < words - 1; v++) {
            vreal halves[2];
            v_load2(counts + 2 * v * LANES, halves);
            v_store(counts + (words + v) * LANES,
                    v_from_bits(vi_add(vi_bits(halves[0]), vi_bits(halves[1]))));
        }
        v_store(sums + done, v_load(counts + (2 * words - 2) * LANES));
    }
    return done;
}

/* Codes of more than a vector, four at a time. The last vector steps back to end with the code, and
 * the bytes that it then has twice are masked out. */
INLINE void count_long(real *sums, const char *x, const char *y, ptrdiff_t stride, int columns,
                       ptrdiff_t bytes) {
    const ptrdiff_t last = bytes - VECTOR_BYTES;
    const vint fresh = last_bytes((int)((bytes - 1) % VECTOR_BYTES) + 1);
    memset(sums, 0, (size_t)whole_vectors(columns) * sizeof *sums);
    for (int first = 0; first < columns; first += 4) {
        vreal counts[4];
        UNROLL
        for (int i = 0; i < 4; i++) {
            const char *const code = y + min64(first + i, columns - 1) * stride;
            prefetch(code + last, PREFETCH_BYTES);
            vint count =
                vi_popcount(vi_and(vi_xor(vi_load(x + last), vi_load(code + last)), fresh));
            for (ptrdiff_t at = 0; at < last; at += VECTOR_BYTES) {
                prefetch(code + at, PREFETCH_BYTES);
                count = vi_add(count, vi_popcount(vi_xor(vi_load(x + at), vi_load(code + at))));
            }
            counts[i] = v_from_int(count);
        }
        v_add_sums(sums + first, counts);
    }
}

static void accumulate(block_loop *loop, block_step *step) {
    const distance_scan *scan = (distance_scan *)loop;
    const ptrdiff_t bytes = (ptrdiff_t)scan->plan->metric.dimensions, stride = scan->y.row,
                    words = (bytes - 1) / WORD;
    const char *const y = point_with_data(&scan->y, scan->left + step->column).data;
    const int columns = step->columns;
    for (int r = 0; r < step->rows; r++) {
        const char *const x = point_with_data(&scan->x, scan->top + step->row + r).data;
        real *const sums = step->sums + r * step->pitch;
        if (COUNTS_VECTORS && bytes > VECTOR_BYTES) {
            count_long(sums, x, y, stride, columns, bytes);
            continue;
        }
        /* Most descriptors have 256 bits or nearly 512. */
        const int done = !COUNTS_VECTORS || stride != bytes ? 0
                         : bytes == 32                      ? count_dense(sums, x, y, columns, 8)
                         : bytes == 64                      ? count_dense(sums, x, y, columns, 16)
                                                            : 0;
        const char *const rest = y + (done < columns ? done * stride : 0);
        if (bytes == 32)
            count_row(sums + done, x, rest, stride, columns - done, 32, 3);
        else if (words == HELD_WORDS)
            count_row(sums + done, x, rest, stride, columns - done, bytes, HELD_WORDS);
        else
            count_row(sums + done, x, rest, stride, columns - done, bytes, words);
        for (int c = 0; c < columns; c += LANES)
            v_store(sums + c, v_from_int(vi_load(sums + c)));
    }
}

/* A whole code is one step of the depth. */
void KERNEL(asz_scan_codes)(void *scan) {
    block_loop *loop = scan;
    if (!ISA_HAS(FEATURE_POPCOUNT)) /* No route leads here, so the rest takes no flash. */
        return;
    loop->unpacked = loop->own_micropanels = true;
    loop->depth = 1;
    loop->accumulate = accumulate;
}
