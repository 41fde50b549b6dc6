/* The items of a product of bytes, and their epilogue. */
#include "matmul/quantized.h"

#include "matmul/bytes.h"

enum { NC = IS_SCALAR ? 16 : LARGE_STACK ? 512 : 128, FACTORS = IS_SCALAR ? 1 : NC };

typedef struct {
    block_loop loop;
    byte_factors factors;
    const asz_quantized_plan *plan;
    asz_matrix out;
    int64_t left, rows, columns;
    union {
        struct {
            /* No sum of the block can saturate, so its offsets have the bias too. */
            bool in_vectors;
            int32_t offset[NC];
            union {
                real scale[FACTORS];
                int32_t multiplier[FACTORS];
            };
            int32_t halvings[FACTORS]; /* 2^shift, as another multiplier */
        };
        struct { /* past WORD_DEPTH */
            int32_t deep_offset[DEEP_ITEM_COLUMNS];
            int64_t totals[DEEP_ITEM_ROWS][DEEP_ITEM_COLUMNS];
        };
    };
} quantized_item;

INLINE int32_t word_at(const real *sums, ptrdiff_t at) {
    int32_t word;
    memcpy(&word, sums + at, sizeof word);
    return word;
}

INLINE int32_t wrapping_sum(int32_t a, int32_t b) { return (int32_t)((uint32_t)a + (uint32_t)b); }

INLINE int32_t bias_of(const quantized_item *item, int64_t column) {
    const asz_matrix *bias = &item->plan->product.c;
    return bias->data ? word_in(bias, item->left + column) : 0;
}

/* What the zero point takes from each column: the leading row has the sums of the weights. */
INLINE void find_offsets(int32_t *offset, const quantized_item *item, const block_step *step) {
    const bool has_sums = has_leading_ones(&item->factors);
    for (int c = 0; c < step->columns; c += LANES) {
        const vint taken =
            has_sums ? vi_mul(vi_load(step->sums + c), vi_set(-item->factors.zero)) : vi_set(0);
        memcpy(offset + c, &taken, (size_t)min64(step->columns - c, LANES) * sizeof *offset);
    }
}

/* False for a shift to the left. With none, the largest multiplier leaves every level as it is. */
static bool prepare_fixed_point(quantized_item *item, int64_t first, int columns) {
    const asz_matrix multipliers = item->plan->by.multiplier, shifts = item->plan->by.shift;
    for (int c = 0; c < columns; c++) {
        const int32_t multiplier = word_in(&multipliers, first + c),
                      shift = word_in(&shifts, first + c);
        if (shift > 0)
            return false;
        item->multiplier[c] = multiplier < 0 ? 0 : multiplier;
        item->halvings[c] = shift == 0 ? INT32_MAX : shift < -31 ? 1 : 1 << (31 + shift);
    }
    return true;
}

static NOINLINE void prepare_vectors(quantized_item *item, const block_step *step) {
    const asz_quantization *by = &item->plan->by;
    const asz_dtype dtype = item->out.dtype;
    const int columns = step->columns;
    for (int c = columns; c < whole_vectors(columns); c++)
        item->offset[c] = item->multiplier[c] = item->halvings[c] = 0;
    item->in_vectors = item->out.column == dtype_size(dtype) &&
                       (dtype == ASZ_I32 || by->scale.data ||
                        prepare_fixed_point(item, item->left + step->column, columns)) &&
                       !(dtype == ASZ_F32 && ISA_HAS(FEATURE_FLUSHES));
    const uint32_t room = (uint32_t)(INT32_MAX - item->factors.depth * LARGEST_BYTE_TERM);
    for (int c = 0; item->plan->product.c.data && c < columns; c++)
        item->in_vectors &= (uint32_t)bias_of(item, step->column + c) + room <= 2 * room;
    if (!item->in_vectors)
        return;
    for (int c = 0; item->plan->product.c.data && c < columns; c++)
        item->offset[c] = wrapping_sum(item->offset[c], bias_of(item, step->column + c));
    if (dtype != ASZ_I32 && by->scale.data)
        load_row(item->scale, ASZ_F32,
                 by->scale.data + (item->left + step->column) * by->scale.column, by->scale.column,
                 columns);
}

/* As store_quantized, for the whole vectors of columns [first, end). */
INLINE void store_vectors(const quantized_item *item, char *to, const real *sums, int first,
                          int end, asz_dtype dtype) {
    const asz_quantization *by = &item->plan->by;
    const vreal least = v_set((real)by->least - (real)by->output_zero),
                most = v_set((real)by->most - (real)by->output_zero);
    const vint zero = vi_set(by->output_zero);
    for (int c = first; c + LANES <= end; c += LANES, to += (ptrdiff_t)LANES * dtype_size(dtype)) {
        const vint sum = vi_add(vi_load(sums + c), vi_load(item->offset + c));
        const vreal product =
            dtype == ASZ_I32 ? v_from_bits(sum) : v_mul(v_from_int(sum), v_load(item->scale + c));
        if (dtype == ASZ_U8)
            vi_store_8(
                (uint8_t *)to,
                vi_add(vi_round(v_clamp(v_keep(v_eq(product, product), product), least, most)),
                       zero));
        else
            v_store((real *)to, product);
    }
}

/* The same with no floating point. */
INLINE void store_fixed_point(const quantized_item *item, char *to, const real *sums, int first,
                              int end) {
    const int32_t zero = item->plan->by.output_zero, least = item->plan->by.least - zero,
                  most = item->plan->by.most - zero;
    for (int c = first; c + LANES <= end; c += LANES, to += LANES) {
        const vint high = vi_doubled_high(vi_add(vi_load(sums + c), vi_load(item->offset + c)),
                                          vi_load(item->multiplier + c)),
                   sign = vi_sar(high, 31),
                   size = vi_doubled_high(vi_xor(vi_add(high, sign), sign),
                                          vi_load(item->halvings + c));
        vi_store_8((uint8_t *)to,
                   vi_add(vi_clamp(vi_xor(vi_add(size, sign), sign), least, most), vi_set(zero)));
    }
}

INLINE void store_columns(const quantized_item *item, char *to, const real *sums, int first,
                          int end) {
    if (item->out.dtype == ASZ_I32)
        store_vectors(item, to, sums, first, end, ASZ_I32);
    else if (item->out.dtype == ASZ_F32)
        store_vectors(item, to, sums, first, end, ASZ_F32);
    else if (item->plan->by.scale.data)
        store_vectors(item, to, sums, first, end, ASZ_U8);
    else
        store_fixed_point(item, to, sums, first, end);
}

/* The last columns are a vector too. It is stored through a copy, unless it `may_spill`. */
INLINE void store_in_vectors(const quantized_item *item, char *to, const real *sums, int count,
                             bool may_spill) {
    const int whole = may_spill ? whole_vectors(count) : count / LANES * LANES;
    store_columns(item, to, sums, 0, whole);
    if (whole >= count)
        return;
    const size_t size = (size_t)dtype_size(item->out.dtype);
    real last[LANES];
    store_columns(item, (char *)last, sums, whole, whole + LANES);
    memcpy(to + (size_t)whole * size, last, (size_t)(count - whole) * size);
}

static void store_sums(block_loop *loop, block_step *step) {
    quantized_item *item = (quantized_item *)loop;
    const int ones = has_leading_ones(&item->factors), count = step->columns;
    if (step->row == 0) {
        find_offsets(item->offset, item, step);
        item->in_vectors = false;
        if (!IS_SCALAR)
            prepare_vectors(item, step);
    }
    const asz_quantization by = item->plan->by;
    /* Where rows lie end to end, the item's later ones overwrite what a row spills. */
    const bool is_dense = item->out.row == count * item->out.column;
    for (int r = step->row < ones; r < step->rows; r++) {
        const real *const sums = step->sums + r * step->pitch;
        const asz_matrix out = submatrix(item->out, 0, step->row + r - ones, step->column);
        if (!IS_SCALAR && item->in_vectors) {
            const int64_t later_rows = item->rows - (step->row + r - ones) - 1;
            store_in_vectors(item, out.data, sums, count, is_dense && later_rows * count >= LANES);
            continue;
        }
        for (int c = 0; c < count; c++)
            store_quantized(&by, out.dtype, out.data + c * out.column,
                            item->left + step->column + c,
                            (int64_t)wrapping_sum(word_at(sums, c), item->offset[c]) +
                                bias_of(item, step->column + c));
    }
}

static void add_to_totals(block_loop *loop, block_step *step) {
    quantized_item *item = (quantized_item *)loop;
    const int ones = has_leading_ones(&item->factors);
    if (step->row == 0)
        find_offsets(item->deep_offset, item, step);
    for (int r = step->row < ones; r < step->rows; r++)
        for (int c = 0; c < step->columns; c++)
            item->totals[step->row + r - ones][step->column + c] +=
                wrapping_sum(word_at(step->sums, r * step->pitch + c), item->deep_offset[c]);
}

static void on_panel(block_loop *loop, block_step *step) {
    pack_bytes(&((quantized_item *)loop)->factors, step);
}
static void accumulate(block_loop *loop, block_step *step) {
    multiply_bytes(&((quantized_item *)loop)->factors, step);
}

static void multiply(quantized_item *item, int64_t depth, block_hook *epilogue) {
    item->factors.depth = (int)depth;
    item->loop = (block_loop){.rows = item->rows + has_leading_ones(&item->factors),
                              .columns = item->columns,
                              .nc = NC,
                              .mc = WORKSPACE,
                              .on_panel = on_panel,
                              .accumulate = accumulate,
                              .epilogue = epilogue};
    shape_byte_loop(&item->loop, &item->factors);
    run_blocks(&item->loop);
}

/* WORD_DEPTH terms at a time, into 64 bits. */
static void add_up_totals(quantized_item *item) {
    memset(item->totals, 0, sizeof item->totals);
    for (int64_t left = item->plan->product.depth; left > 0; left -= WORD_DEPTH) {
        multiply(item, min64(left, WORD_DEPTH), add_to_totals);
        if (left > WORD_DEPTH) {
            item->factors.a.data += WORD_DEPTH * item->factors.a.column;
            item->factors.b.data += WORD_DEPTH * item->factors.b.row;
        }
    }
}

/* With no terms, an item may be larger than its totals. */
static NOINLINE void store_totals(const quantized_item *item) {
    const bool has_terms = item->plan->product.depth > 0;
    for (int64_t r = 0; r < item->rows; r++)
        for (int64_t c = 0; c < item->columns; c++)
            store_quantized(&item->plan->by, item->out.dtype,
                            item->out.data + r * item->out.row + c * item->out.column,
                            item->left + c,
                            (has_terms ? item->totals[r][c] : 0) + bias_of(item, c));
}

/* Out of line, so that the kernels find the stack free of its temporaries. */
static NOINLINE void open_item(quantized_item *item, int64_t index) {
    const asz_product *p = &item->plan->product;
    const int64_t band = index / p->items_across, top = band % p->items_down * p->item_rows;
    ptrdiff_t offset[LOOP_OPERANDS];
    asz_loop_offsets(&p->batch, band / p->items_down, offset);
    item->left = index % p->items_across * p->item_columns;
    item->rows = min64(p->rows - top, p->item_rows);
    item->columns = min64(p->columns - item->left, p->item_columns);
    item->out = submatrix(p->out, offset[PRODUCT_OUT], top, item->left);
    item->factors =
        (byte_factors){submatrix(p->a, offset[PRODUCT_A], top, 0),
                       submatrix(p->b, offset[PRODUCT_B], 0, item->left), 0, item->plan->kernel,
                       item->plan->by.input_zero - a_shift(p->a.dtype)};
}

void KERNEL(asz_product_quantized)(const void *job, int64_t begin, int64_t end) {
    quantized_item item;
    item.plan = job;
    const int64_t depth = item.plan->product.depth;
    for (int64_t index = begin; index < end; index++) {
        open_item(&item, index);
        if (depth > 0 && depth <= WORD_DEPTH) {
            multiply(&item, depth, store_sums);
        } else {
            add_up_totals(&item);
            store_totals(&item);
        }
    }
}
