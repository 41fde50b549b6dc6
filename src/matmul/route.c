/* The routes of a product, and every threshold between them. */
#include "matmul/product.h"

enum {
    /* With so few rows, packing b costs more than the product. */
    FEW_ROWS = 4,
    /* Packing that also transposes costs more still. */
    MOST_DOT_ROWS = 18,
    /* A dot product ends in a sum across its lanes, which only this much depth repays. */
    DOT_DEPTH_PER_ROW = 12,
    /* From this depth, dot products beat a register tile that is mostly empty. */
    LONG_DOT = 32,
    /* A column-major a is slow to read by rows: from so many rows, or so many a column. */
    TALL_ROWS = 64,
    TALL_ROWS_PER_COLUMN = 8,
    /* Rows of b that are shorter would leave "rows" with little but its partial vectors. */
    NARROW_COLUMNS = 16,
    /* "thin" copies its last rows, which so many others repay. */
    LEAST_THIN_ROWS = 128,
    /* "small" reads all of b for every tile of rows, so b must stay in the nearest cache. */
    SMALL_B_BYTES = 20 * 1024,
    /* On a Zen 3, our own kernels are more than a tenth ahead of OpenBLAS below 256 cubed. From
     * there up the two are about level, and BLAS can bring a tuned kernel or threads of its own. */
    BLAS_SHORTEST_SIDE = 32,
    BLAS_FEWEST_TERMS = 1 << 24,
    /* Up to a million terms, OpenBLAS on AVX-512 takes kernels that add the whole depth in one
     * chain, and so miss our bound. No call that it gets is that small. */
    BLAS_LEAST_CALL_TERMS = 1 << 21,
    /* A part that reads so many elements repays its own setting up, and the waking of a thread. */
    PART_ELEMENTS = 1 << 17,
    MOST_PARTS = 16,
    /* Where fewer would fit, the outputs are enough to share out. */
    LEAST_FITTING_PARTS = 4
};

static int size_of(asz_matrix m) { return dtype_size(m.dtype); }

static bool has_dense_rows(asz_matrix m, int64_t length) {
    return m.column == size_of(m) || length == 1;
}

/* The kernels that read b in place through the register tile do not convert it. */
static bool has_reals(const asz_product *p) { return dtype_in(p->b.dtype, DTYPES_ARITHMETIC); }

static bool is_one_dot(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return has_reals(p) && p->rows == 1 && p->columns == 1 && has_dense_rows(p->a, p->depth) &&
           has_dense_rows(transposed(p->b), p->depth);
}

/* A row's load and store run on into the next row, and no further. */
static bool thin_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    const ptrdiff_t size = size_of(p->out);
    (void)traits;
    return has_reals(p) && p->a.dtype == p->b.dtype && p->segments.ndim == 0 &&
           min64(p->depth, p->columns) >= THIN_SIDE / 2 &&
           max64(p->depth, p->columns) <= THIN_SIDE &&
           (p->a.row == size || (p->a.column == size && p->a.row >= p->depth * size)) &&
           p->out.column == size && p->out.row == p->columns * size &&
           (!p->c.data || p->c.row == 0);
}

static bool thin_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return p->rows >= LEAST_THIN_ROWS;
}

static bool elements_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return longest_side(p) <= ELEMENTS_SIDE && p->depth > 0 && has_reals(p) &&
           p->a.dtype == p->b.dtype && p->segments.ndim == 0 && p->activation == ASZ_ACT_NONE;
}

static bool elements_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return p->batch.ndim > 0;
}

static bool small_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    if (!has_reals(p) || p->a.dtype != p->out.dtype || p->depth == 0 || p->depth > SMALL_DEPTH ||
        p->segments.ndim > 0 || p->columns > INT32_MAX / 2 || !has_dense_rows(p->out, p->columns) ||
        (p->c.data && !has_dense_rows(p->c, p->columns)))
        return false;
    return has_dense_rows(p->b, p->columns) ||
           (p->columns * size_of(p->b) <= SMALL_PACKED_ROW_BYTES && p->depth <= SMALL_PACKED_DEPTH);
}

static bool suits_small(const asz_product *p, const asz_isa_traits *traits) {
    const bool few_columns = p->columns <= FEW_ROWS;
    const bool suits_dots = p->depth >= LONG_DOT && !is_one_dot(p, traits) &&
                            (few_columns || (p->rows <= FEW_ROWS && p->b.row == size_of(p->b)));
    const bool suits_rows = few_columns && p->rows > TALL_ROWS && p->a.row == size_of(p->a);
    return !suits_dots && !suits_rows && p->depth * p->columns * size_of(p->b) <= SMALL_B_BYTES;
}

/* A product is transposed for the sake of another route. */
static bool small_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    return !p->transposed && suits_small(p, traits);
}

static bool is_tiny_with_halves(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return !has_reals(p) && p->depth > 0 && p->segments.ndim == 0 && longest_side(p) <= TINY_SIDE;
}

static int64_t terms_of(const asz_product *p) {
    return mul_saturated(p->rows * p->columns, p->depth);
}

static bool blas_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return p->blas && terms_of(p) >= BLAS_LEAST_CALL_TERMS && p->segments.ndim == 0 &&
           !has_vanishing_factor(p) &&
           p->blas->accepts(
               &(asz_gemm){p->out, p->a, p->b, p->rows, p->columns, p->depth, p->alpha, 0});
}

static bool blas_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return min64(min64(p->rows, p->columns), p->depth) >= BLAS_SHORTEST_SIDE &&
           terms_of(p) >= BLAS_FEWEST_TERMS;
}

static int64_t fitting_parts(const asz_product *p) {
    const int sums =
        PARTS_ROOM / (p->out.dtype == ASZ_F64 ? dtype_size(ASZ_F64) : dtype_size(ASZ_F32));
    return p->rows * p->columns > sums ? 0 : sums / (p->rows * p->columns);
}

static int64_t worthwhile_parts(const asz_product *p) {
    return mul_saturated(p->rows + p->columns, p->depth) / PART_ELEMENTS;
}

/* The parts' own route is chosen for the whole depth, and must then take any less. */
static bool parts_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return p->depth > SMALL_DEPTH && p->parts == 0 && p->batch.ndim == 0 && p->segments.ndim == 0 &&
           fitting_parts(p) > 1;
}

static bool parts_prefers(const void *plan, const asz_isa_traits *traits) {
    (void)traits;
    return worthwhile_parts(plan) > 1 && fitting_parts(plan) >= LEAST_FITTING_PARTS;
}

static bool rows_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return p->b.column == size_of(p->b);
}

static bool rows_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return p->rows <= FEW_ROWS && p->columns >= NARROW_COLUMNS;
}

static bool narrow_can_run(const void *plan, const asz_isa_traits *traits) {
    return has_reals(plan) && rows_can_run(plan, traits);
}

static bool narrow_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    return p->rows <= traits->mr && p->columns < NARROW_COLUMNS;
}

static bool dots_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return p->b.row == size_of(p->b);
}

static bool dots_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    (void)traits;
    return p->rows <= MOST_DOT_ROWS && p->depth >= DOT_DEPTH_PER_ROW * p->rows;
}

#if ASZ_WITH_AVX512 && ASZ_WITH_EXTENSIONS
/* Reads all of a factor's entries. One that has no contiguous side counts as tiny. */
static bool has_tiny_elements(const asz_product *p, int operand, asz_matrix m, int64_t lines) {
    int64_t length = p->depth;
    if (m.column != size_of(m)) {
        m = transposed(m);
        length = lines;
        lines = p->depth;
    }
    bool tiny = m.column != size_of(m);
    for (int64_t entry = 0; !tiny && entry < loop_count(&p->batch); entry++) {
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&p->batch, entry, offset);
        for (int64_t line = 0; !tiny && line < lines; line++)
            tiny = asz_has_tiny_bf16(submatrix(m, offset[operand], line, 0).data, length);
    }
    return tiny;
}

/* The whole call is judged, so that no sum depends on its item. Few rows would not repay that. */
static bool pairs_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    return dtype_is(p->a.dtype, ASZ_BF16) && p->b.dtype == ASZ_BF16 && p->segments.ndim == 0 &&
           p->depth > 0 && p->rows > traits->mr &&
           !has_tiny_elements(p, PRODUCT_A, p->a, p->rows) &&
           !has_tiny_elements(p, PRODUCT_B, transposed(p->b), p->columns);
}
#endif

/* Vectors run along out's rows. So the transposed product is the better one if it has few rows
 * instead of few columns, or if out is column-major. */
bool asz_prefers_transposed(const asz_product *p, const asz_isa_traits *traits) {
    const bool tall = p->columns <= MOST_DOT_ROWS && p->rows > TALL_ROWS_PER_COLUMN * p->columns &&
                      p->a.row == size_of(p->a);
    const bool gains = tall || min64(p->rows, p->columns) <= FEW_ROWS
                           ? p->columns < p->rows
                           : magnitude(p->out.column) > magnitude(p->out.row);
    return gains && !(has_features(traits, FEATURE_SIMD) &&
                      ((small_can_run(p, traits) && suits_small(p, traits)) ||
                       (SIMD_ISAS > 0 && thin_can_run(p, traits) && thin_prefers(p, traits)) ||
                       (SIMD_ISAS > 0 && is_tiny_with_halves(p, traits))));
}

/* ---- Items. No sum depends on where an item ends, so they may follow the number of threads. ----
 */

enum {
    /* An item's rows all read each panel; with more, a would not stay in the cache between panels.
     */
    ITEM_ROWS = 1032,
    /* An item's width is a multiple of every set's NR. */
    COLUMN_UNIT = 64,
    /* If that would leave threads idle, "dots" can do with its own tile's. */
    DOT_COLUMN_UNIT = 4,
    /* "packed" makes an item about one panel wide, as if it were at least this deep. */
    PANEL_ELEMENTS = 16384,
    LEAST_PANEL_DEPTH = 32,
    /* Without a panel, a row of sums should stay in the nearest cache. One row may be twice that.
     */
    UNPACKED_ITEM_COLUMNS = 2048,
    /* With so many items a thread, an uneven share of them no longer matters. */
    ITEMS_PER_THREAD = 4
};

/* ceil_div of positive numbers. Most products are one item on one thread, and a 32-bit core divides
 * 64 bits in software. */
static int64_t divided(int64_t total, int64_t by) {
    return total <= by ? 1 : by == 1 ? total : ceil_div(total, by);
}

static void set_items(asz_product *p, int64_t rows, int64_t columns) {
    p->item_rows = rows;
    p->item_columns = columns;
    p->items_down = divided(p->rows, rows);
    p->items_across = divided(p->columns, columns);
}

static void keep_whole(void *plan, const asz_isa_traits *traits) {
    asz_product *p = plan;
    (void)traits;
    set_items(p, p->rows, p->columns);
}

static void cut_depth(void *plan, const asz_isa_traits *traits) {
    asz_product *p = plan;
    const int64_t most = min64(min64(fitting_parts(p), ceil_div(p->depth, PART_UNIT)), MOST_PARTS),
                  wanted = min64(max64(worthwhile_parts(p), 2), most);
    /* A power of two shares out evenly. */
    for (p->parts = 2; p->parts <= wanted / 2;)
        p->parts *= 2;
    keep_whole(plan, traits);
}

static void cut_rows(void *plan, const asz_isa_traits *traits) {
    asz_product *p = plan;
    (void)traits;
    set_items(p, divided(p->rows, p->threads), p->columns);
}

/* As cut_rows, but no item is too small for a call, not even the last. */
static void cut_blas_calls(void *plan, const asz_isa_traits *traits) {
    asz_product *p = plan;
    (void)traits;
    const int64_t least = ceil_div(BLAS_LEAST_CALL_TERMS, p->columns * p->depth);
    int64_t rows = max64(ceil_div(p->rows, p->threads), least);
    while (p->rows % rows != 0 && p->rows % rows < least)
        rows++;
    set_items(p, rows, p->columns);
}

static int64_t width_within(const asz_product *p, int64_t widest, int unit) {
    return min64(widest, round_up(min64(divided(p->columns, p->threads), widest), unit));
}

static int64_t height_for(const asz_product *p, int64_t least_down, const asz_isa_traits *traits) {
    return round_up(divided(p->rows, max64(divided(p->rows, ITEM_ROWS), least_down)), traits->mr);
}

static void cut_columns_by(asz_product *p, int unit, const asz_isa_traits *traits) {
    const int widest = p->rows == 1 ? 2 * UNPACKED_ITEM_COLUMNS : UNPACKED_ITEM_COLUMNS;
    set_items(p, height_for(p, 1, traits), width_within(p, widest, unit));
}

static void cut_columns(void *plan, const asz_isa_traits *traits) {
    cut_columns_by(plan, COLUMN_UNIT, traits);
}

static void cut_dots(void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    cut_columns_by(plan, p->columns / COLUMN_UNIT < p->threads ? DOT_COLUMN_UNIT : COLUMN_UNIT,
                   traits);
}

static void cut_panels(void *plan, const asz_isa_traits *traits) {
    asz_product *p = plan;
    const int64_t units = PANEL_ELEMENTS / max64(p->depth, LEAST_PANEL_DEPTH) / COLUMN_UNIT;
    const int64_t width = width_within(p, max64(units, 2) * COLUMN_UNIT, COLUMN_UNIT),
                  across = ceil_div(p->columns, width);
    const bool uneven = across % p->threads != 0 && across / ITEMS_PER_THREAD < p->threads;
    set_items(p, height_for(p, uneven ? p->threads : 1, traits), width);
}

static const asz_route routes[] = {
    {"thin",
     FEATURE_SIMD,
     WITH_SIMD(thin_can_run, thin_prefers, cut_rows),
     {KERNEL_TABLE_SIMD(asz_product_thin)}},
    {"elements",
     FEATURE_SIMD,
     WITH_SIMD(elements_can_run, elements_prefers, keep_whole),
     {KERNEL_TABLE_SIMD(asz_product_elements)}},
    {"small",
     FEATURE_SIMD,
     WITH_SIMD(small_can_run, small_prefers, cut_rows),
     {KERNEL_TABLE_SIMD(asz_product_small)}},
    {"tiny_halves",
     FEATURE_SIMD,
     WITH_SIMD(is_tiny_with_halves, NULL, keep_whole),
     {KERNEL_TABLE_SIMD_UNTYPED(asz_product_tiny_halves)}},
    {"blas", 0, blas_can_run, blas_prefers, cut_blas_calls, {KERNEL_TABLE(asz_product_blas)}},
    {"parts",
     FEATURE_SIMD | FEATURE_LARGE_STACK,
     WITH_SIMD(parts_can_run, parts_prefers, cut_depth),
     {KERNEL_TABLE_SIMD(asz_product_parts)}},
    {"one_dot",
     FEATURE_SIMD,
     WITH_SIMD(is_one_dot, NULL, cut_columns),
     {KERNEL_TABLE_SIMD(asz_product_one_dot)}},
    {"narrow",
     FEATURE_SIMD,
     WITH_SIMD(narrow_can_run, narrow_prefers, cut_columns),
     {KERNEL_TABLE_SIMD(asz_product_narrow)}},
    {"dots", 0, dots_can_run, dots_prefers, cut_dots, {KERNEL_TABLE(asz_product_dots)}},
    {"rows", 0, rows_can_run, rows_prefers, cut_columns, {KERNEL_TABLE(asz_product_rows)}},
#if ASZ_WITH_AVX512 && ASZ_WITH_EXTENSIONS
    {"pairs",
     FEATURE_BF16_DOT,
     pairs_can_run,
     NULL,
     cut_panels,
     {{[ASZ_ISA_AVX512] = {asz_product_pairs}}}},
#endif
    {"packed", 0, NULL, NULL, cut_panels, {KERNEL_TABLE(asz_product_packed)}},
};

const asz_route_table asz_product_routes = {"product", routes, COUNT_OF(routes)};
