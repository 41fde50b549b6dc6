/* The routes of a product of bytes, and every threshold between them. */
#include "matmul/product.h"

enum {
    /* A dot ends in a sum across its lanes, which costs as much as so many vectors of terms.
     * Packing costs about so many rows. The tile wins once the first outweighs the second. */
    VECTORS_PER_SUM = 3,
    ROWS_PER_PACKING = 12,
    /* Without the extension, dots widen b again for every few rows, and the tile only once. */
    ROWS_PER_WIDENING = 15,
    ITEM_ROWS = 1032,
    COLUMN_UNIT = 64,
    TERMS_PER_STEP = 16,
    READING_COSTS_ROWS = 4
};

/* Columns that are not contiguous must be copied either way. */
static bool repays_packing(const void *plan, const asz_isa_traits *traits) {
    const asz_product *p = plan;
    return p->b.row != 1 || p->rows / ROWS_PER_PACKING >
                                p->depth / (INT64_C(4) * traits->f32_lanes) / VECTORS_PER_SUM;
}

static bool repays_widening(const void *plan, const asz_isa_traits *traits) {
    return ((const asz_product *)plan)->rows >= ROWS_PER_WIDENING || repays_packing(plan, traits);
}

static void prepare(asz_quantized_plan *plan, asz_byte_kernel kernel) {
    asz_product *p = &plan->product;
    const bool deep = p->depth > WORD_DEPTH;
    plan->kernel = kernel;
    p->item_columns =
        deep ? DEEP_ITEM_COLUMNS : round_up(ceil_div(p->columns, p->threads), COLUMN_UNIT);
    p->items_across = ceil_div(p->columns, p->item_columns);
    p->item_rows =
        deep ? DEEP_ITEM_ROWS
             : ceil_div(p->rows, max64(ceil_div(p->rows, ITEM_ROWS), p->threads / p->items_across));
    p->items_down = ceil_div(p->rows, p->item_rows);
}

#define PREPARE(name, extended, packed)                            \
    static void name(void *plan, const asz_isa_traits *traits) {   \
        (void)traits;                                              \
        prepare(plan, (asz_byte_kernel){extended, packed, false}); \
    }
PREPARE(prepare_extended_tile, true, true)
PREPARE(prepare_extended_dots, true, false)
PREPARE(prepare_tile, false, true)
PREPARE(prepare_dots, false, false)

#define KERNELS \
    { KERNEL_TABLE_UNTYPED(asz_product_quantized) }

static const asz_route routes[] = {
    {"extended_tile", FEATURE_BYTE_DOT, WITH_SIMD(NULL, repays_packing, prepare_extended_tile),
     KERNELS},
    {"extended_dots", FEATURE_BYTE_DOT, WITH_SIMD(NULL, NULL, prepare_extended_dots), KERNELS},
    {"tile", FEATURE_LANE_DOT, WITH_SIMD(NULL, repays_widening, prepare_tile), KERNELS},
    {"dots", 0, NULL, NULL, prepare_dots, KERNELS},
};

const asz_route_table asz_quantized_routes = {"quantized", routes, COUNT_OF(routes)};

asz_status asz_run_quantized(const asz_call *call, asz_quantized_plan *plan) {
    asz_product *p = &plan->product;
    asz_choose_rows(p);
    if (gpu_of(call))
        return gpu_of(call)->quantized(call, plan);
    const int64_t batch = loop_count(&p->batch),
                  work = mul_saturated(
                      mul_saturated(batch * p->columns, max64(p->rows, READING_COSTS_ROWS)),
                      1 + p->depth / TERMS_PER_STEP);
    p->threads = (int)ceil_div(asz_useful_threads(&call->context->threads, work), batch);
    const asz_route *route = asz_take_route(call, &asz_quantized_routes, plan);
    asz_parallel(&call->context->threads, batch * p->items_down * p->items_across, work,
                 route->kernel.items[call->isa][0], plan);
    return ASZ_OK;
}
