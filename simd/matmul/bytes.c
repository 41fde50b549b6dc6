/* The term of bytes, for the register tile and for dots along the depth. */
#include "matmul/bytes.h"

#include "matmul/dots.h"
#include "matmul/words.h"

#define HAS_BYTE_TILE (HAS_BYTE_DOT || ISA_HAS(FEATURE_LANE_DOT))

enum {
    /* So many of b's bytes are still in the nearest cache when the next rows come. */
    CACHED_BYTES = 32 * 1024,
    /* Slices of widened bytes are even, even when halved. */
    PACKED_KC = MAX_KC / 4 * 4,
    /* Slices of dots are whole vectors, even when halved. */
    STAGED_KC = MAX_KC / (2 * LANES) * (2 * LANES),
    IN_PLACE_KC = DOT_KC / LANES * LANES
};

/* The last vector of a column that is read in place steps back, to end with it. */
INLINE bool is_in_place(const byte_factors *f) {
    return !f->kernel.packed && f->b.row == 1 && (f->b.dtype == ASZ_I8 || f->kernel.streamed) &&
           f->depth >= BYTE_LANES;
}

/* A small stack has no room to stage the widest vectors, and packs in their place. */
static_assert(STAGED_KC > 0 || ISA_HAS(FEATURE_LANE_DOT), "some kernel takes any strides");
INLINE bool is_packed(const byte_factors *f) {
    return f->kernel.packed || (STAGED_KC == 0 && !is_in_place(f));
}

/* A tile without the extension takes bytes that were widened when they were packed. A slice then
 * has the even bytes of all its words, and after them the odd ones. */
INLINE bool is_widened(const byte_factors *f) { return widens_bytes(f->kernel) && is_packed(f); }

INLINE int widened_zero(const byte_factors *f) { return widens_bytes(f->kernel) ? f->zero : 0; }

/* The words in so many steps of the loop. */
INLINE int words_in(const byte_factors *f, int64_t steps) { return (int)steps >> is_widened(f); }

INLINE int first_byte(const byte_factors *f, const block_step *step) {
    return WORD_BYTES * words_in(f, step->slice_start);
}

INLINE int bytes_of(const byte_factors *f, const block_step *step) {
    return (int)min64(f->depth - first_byte(f, step),
                      (int64_t)WORD_BYTES * words_in(f, step->depth));
}

#if ISA_HAS(FEATURE_LANE_DOT)
/* `to` is `from`, or lies clear of it. */
INLINE void widen_words(real *to, const real *from, ptrdiff_t count, bool is_unsigned, int zero) {
    ptrdiff_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const vint bytes = vi_load(from + i);
        store_words(to + i, vb_widen(bytes, false, is_unsigned, zero));
        store_words(to + count + i, vb_widen(bytes, true, is_unsigned, zero));
    }
    if (i == count)
        return;
    const int rest = (int)(count - i);
    const vint bytes = vi_bits(v_load_n(from + i, rest));
    v_store_n(to + i, v_from_bits(vb_widen(bytes, false, is_unsigned, zero)), rest);
    v_store_n(to + count + i, v_from_bits(vb_widen(bytes, true, is_unsigned, zero)), rest);
}

/* From the last tile, since each moves to twice as far. */
static void widen_panel(const block_step *step) {
    const int words = step->depth / 2;
    for (int column = (step->columns - 1) / NR * NR; column >= 0; column -= NR)
        widen_words(panel_at(step->panel, step->depth, column),
                    panel_at(step->panel, words, column), (ptrdiff_t)words * NR, false, 0);
}

static void widen_rows(const block_step *step, int zero) {
    for (ptrdiff_t r = 0; r < step->rows; r++)
        widen_words(step->a_buffer + r * step->depth, step->a_buffer + r * step->depth,
                    step->depth / 2, A_IS_UNSIGNED, zero);
}
#endif

void shape_byte_loop(block_loop *loop, const byte_factors *f) {
    const int words = (f->depth + WORD_BYTES - 1) / WORD_BYTES;
    loop->a = loop->b = (asz_matrix){0};
    loop->own_panel = loop->own_micropanels = true;
    loop->unpacked = is_in_place(f);
    loop->depth = is_packed(f) ? words << is_widened(f) : whole_vectors(words);
    loop->kc = is_packed(f) ? PACKED_KC : loop->unpacked ? IN_PLACE_KC : STAGED_KC;
    loop->plain_slices = INT32_MAX;
    if (!is_packed(f) && loop->rows > DOT_ROWS_OF_BYTES)
        loop->nc = (int)min64(
            loop->nc, max64(CACHED_BYTES / WORD_BYTES / min64(words, loop->kc) / LANES * LANES,
                            LANES < 4 ? 4 : LANES));
}

/* A row of `words` words, of which `bytes` bytes are used. */
INLINE void stage_row(real *to, int words, const asz_matrix *m, int64_t row, int bytes, int shift) {
    for (int k = bytes / WORD_BYTES; k < words; k += LANES)
        v_store_n(to + k, v_zero(), (int)min64(words - k, LANES));
    copy_elements((char *)to, m, row, bytes, flip_for(shift));
}

/* Each by one load, which runs on into the next ones. Returns how many it took. */
INLINE int stage_short_columns(const byte_factors *f, const block_step *step, asz_matrix columns) {
    if (IS_SCALAR || f->depth >= BYTE_LANES)
        return 0;
    const vint flip = vi_set((int32_t)flip_for(b_shift(columns.dtype))),
               own = vi_xor(last_bytes(BYTE_LANES - f->depth), vi_set(-1));
    const int count = (int)max64(step->columns - rows_without_room(columns, f->depth), 0);
    real *const panel = step->panel;
    for (ptrdiff_t c = 0; c < count; c++)
        store_words(panel + c * LANES,
                    vi_and(vi_xor(vb_load(columns.data + c * columns.row), flip), own));
    return count;
}

void pack_bytes(const byte_factors *f, const block_step *step) {
    if (is_in_place(f))
        return;
    const asz_matrix b = submatrix(f->b, 0, first_byte(f, step), step->column),
                     columns = transposed(b);
    if (HAS_BYTE_TILE && is_packed(f)) {
        pack_words(step->panel, &b, bytes_of(f, step), step->columns, flip_for(b_shift(b.dtype)));
#if ISA_HAS(FEATURE_LANE_DOT)
        if (is_widened(f))
            widen_panel(step);
#endif
        return;
    }
    for (ptrdiff_t c = stage_short_columns(f, step, columns); c < step->columns; c++)
        stage_row(step->panel + c * step->depth, step->depth, &columns, c, bytes_of(f, step),
                  b_shift(b.dtype));
}

/* The micropanel goes into a_buffer. Where b's last vector steps back, so do a's last bytes. */
static void stage_rows(const byte_factors *f, const block_step *step, int stepped_back) {
    const int bytes = bytes_of(f, step), tail = bytes % BYTE_LANES,
              words = words_in(f, step->depth);
    const asz_matrix a = submatrix(f->a, 0, 0, first_byte(f, step));
    for (ptrdiff_t r = 0; r < step->rows; r++) {
        real *const row = step->a_buffer + r * step->depth;
        if (has_leading_ones(f) && step->row + r == 0)
            memset(row, 1, (size_t)words * WORD_BYTES);
        else
            stage_row(row, words, &a, step->row + r - has_leading_ones(f), bytes, a_shift(a.dtype));
        if (stepped_back) {
            char *const last = (char *)row + bytes - tail;
            memmove(last + stepped_back, last, (size_t)tail);
            memset(last, widened_zero(f), (size_t)stepped_back);
        }
    }
}

/* Columns of bytes, and how much of them is read. */
typedef struct {
    const char *data;
    ptrdiff_t pitch, bytes;
    bool flips;
} byte_columns;

INLINE void add_byte_terms(vdot sum[][4], int rows, const char *a, ptrdiff_t a_pitch,
                           const char *const *column, ptrdiff_t k, bool extended, bool flips,
                           int a_zero) {
    vint b[4];
    UNROLL
    for (int c = 0; c < 4; c++)
        b[c] = flips ? vi_xor(vb_load(column[c] + k), vi_set((int32_t)TOP_BITS))
                     : vb_load(column[c] + k);
    UNROLL
    for (ptrdiff_t r = 0; r < rows; r++) {
        const vint own = vb_load(a + r * a_pitch);
        UNROLL
        for (int c = 0; c < 4; c++)
            sum[r][c] = vb_dot(sum[r][c], own, a_zero, b[c], extended);
    }
}

INLINE void add_four_words(real *sums, const uint32_t totals[4]) {
    UNROLL
    for (int c = 0; c < 4; c++) {
        uint32_t sum;
        memcpy(&sum, sums + c, sizeof sum);
        sum += totals[c];
        memcpy(sums + c, &sum, sizeof sum);
    }
}

/* So many rows against all columns, four at a time. Those past the last repeat it. */
INLINE void byte_dots(const block_step *step, int a_zero, byte_columns b, int first_row, int rows,
                      bool extended, bool flips) {
    const ptrdiff_t a_pitch = (ptrdiff_t)step->depth * WORD_BYTES, last = b.bytes - BYTE_LANES,
                    pitch = step->pitch;
    const char *const a = (const char *)step->a_buffer + first_row * a_pitch;
    real *const sums = step->sums + first_row * pitch;
    const bool fresh = step->first;
    for (int first = 0, columns = step->columns; first < columns; first += 4) {
        const char *column[4];
        vdot sum[DOT_ROWS_OF_BYTES][4];
        UNROLL
        for (int c = 0; c < 4; c++) {
            column[c] = b.data + (first + c < columns ? first + c : columns - 1) * b.pitch;
            UNROLL
            for (int r = 0; r < rows; r++)
                sum[r][c] = vd_zero();
        }
        ptrdiff_t k = 0;
        for (; k <= last; k += BYTE_LANES)
            add_byte_terms(sum, rows, a + k, a_pitch, column, k, extended, flips, a_zero);
        if (!IS_SCALAR && k < b.bytes)
            add_byte_terms(sum, rows, a + k, a_pitch, column, last, extended, flips, a_zero);
        UNROLL
        for (ptrdiff_t r = 0; r < rows; r++) {
            uint32_t totals[4];
            vd_totals(totals, sum[r]);
            if (fresh)
                memcpy(sums + r * pitch + first, totals, sizeof totals);
            else
                add_four_words(sums + r * pitch + first, totals);
        }
    }
}

INLINE void all_byte_dots(const block_step *step, int a_zero, byte_columns b, bool extended) {
    const int most =
        extended || DOT_ROWS_OF_BYTES < 6 ? DOT_ROWS_OF_BYTES : 4; /* Widening needs registers. */
    int row = 0;
    for (; !IS_SCALAR && b.flips && row < step->rows; row++)
        byte_dots(step, a_zero, b, row, 1, extended, true);
    for (; row + most <= step->rows; row += most)
        byte_dots(step, a_zero, b, row, most, extended, false);
    UNROLL
    for (int rest = 1; rest < most; rest++)
        if (step->rows - row == rest)
            byte_dots(step, a_zero, b, row, rest, extended, false);
}

#if HAS_BYTE_DOT
INLINE vreal extended_term(vreal a, vreal b, vreal sum) {
    return vb_dot_in_reals(sum, vi_bits(a), vi_bits(b));
}
#endif

#if HAS_BYTE_TILE
#if ISA_HAS(FEATURE_LANE_DOT)
INLINE vreal widened_term(vreal a, vreal b, vreal sum) {
    return v_from_bits(vi_add(vi_bits(sum), vb_dot_widened(vi_bits(a), vi_bits(b))));
}
#endif

INLINE void byte_tile(const block_step *step, int first_row, ptrdiff_t column, tile_shape shape,
                      term_fn *term, int unrolled) {
    const int depth = step->depth;
    const micropanel a = {step->a_buffer + (ptrdiff_t)first_row * depth, depth, 1};
    real *const sums = step->sums + first_row * step->pitch;
    tile_sums tile;
    sum_tile(&tile, shape, term, a, shape.rows, panel_at(step->panel, depth, (int)column), depth,
             unrolled);
    UNROLL
    for (int r = 0; r < shape.rows; r++) {
        UNROLL
        for (ptrdiff_t v = 0; v < shape.vectors; v++) {
            real *const to = sums + r * step->pitch + column + v * LANES;
            const vint sum = vi_bits(tile.sum[r][v]);
            store_words(to, step->first ? sum : vi_add(sum, vi_load(to)));
        }
    }
}

/* Columns that fill half a tile at most go a vector at a time. */
INLINE void byte_tiles(const block_step *step, int first_row, int rows, term_fn *term,
                       int unrolled) {
    ptrdiff_t column = 0;
    for (; step->columns - column > NR / 2; column += NR)
        byte_tile(step, first_row, column, (tile_shape){rows, NR_VECTORS}, term, unrolled);
    for (; column < step->columns; column += LANES)
        byte_tile(step, first_row, column, (tile_shape){rows, 1}, term, 1);
}

INLINE void all_byte_tiles(const block_step *step, term_fn *term) {
    if (step->rows == MR) {
        byte_tiles(step, 0, MR, term, K_UNROLL);
        return;
    }
    int row = 0;
    for (; row + 2 <= step->rows; row += 2)
        byte_tiles(step, row, 2, term, 1);
    if (row < step->rows)
        byte_tiles(step, row, 1, term, 1);
}
#endif

void multiply_bytes(const byte_factors *f, const block_step *step) {
    const bool in_place = is_in_place(f), extended = HAS_BYTE_DOT && f->kernel.extended;
    const int bytes = bytes_of(f, step);
    stage_rows(f, step, in_place ? -bytes & (BYTE_LANES - 1) : 0);
#if ISA_HAS(FEATURE_LANE_DOT)
    if (is_widened(f)) {
        widen_rows(step, f->zero);
        all_byte_tiles(step, widened_term);
        return;
    }
#endif
#if HAS_BYTE_DOT
    if (is_packed(f)) {
        all_byte_tiles(step, extended_term);
        return;
    }
#endif
    const ptrdiff_t staged = (ptrdiff_t)step->depth * WORD_BYTES;
    const byte_columns b =
        in_place ? (byte_columns){submatrix(f->b, 0, first_byte(f, step), step->column).data,
                                  f->b.column, bytes, f->b.dtype == ASZ_U8}
                 : (byte_columns){(const char *)step->panel, staged, staged, false};
    if (extended)
        all_byte_dots(step, 0, b, true);
    else
        all_byte_dots(step, widened_zero(f), b, false);
}
