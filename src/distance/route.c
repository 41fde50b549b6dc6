/* The routes by which cdist, pdist and knn sum their terms, and every threshold between them. */
#include <string.h>

#include "core/convert.h"
#include "distance/planner.h"

enum {
    /* From these on, the matrix product repays centring the points. */
    CENTRED_DIMENSIONS = 32,
    CENTRED_POINTS = 96,
    /* For knn it only screens, and each candidate is measured again; so k must be a small share. */
    CENTRED_POINTS_PER_NEIGHBOUR = 256,
    /* Its norms are plain sums, which keep the error bound up to here. */
    MOST_CENTRED_DIMENSIONS = 4096,
    /* "fused" has no register tile, so it gains only on rows that are long beside the dimensions.
     */
    FUSED_COLUMNS_PER_DIMENSION = 24,
    /* A sum across the lanes ends each distance of "few_rows", which only this much depth repays.
     */
    DIMENSIONS_PER_ROW = 12,
    /* So few vectors of y's points would leave most of the register tile idle. */
    MOST_DOT_VECTORS = 2,
    /* "bytes" packs y and finds its norms, which so many rows and coordinates repay. Its results
       must fit an i32. */
    LEAST_BYTE_ROWS = 12,
    LEAST_WIDENED_ROWS = 7, /* on x86 without VNNI */
    LEAST_BYTE_DIMENSIONS = 16,
    MOST_BYTE_DIMENSIONS = 16384,
    /* For more rows than this, "hamming" repays packing y. */
    MOST_CODE_ROWS = 2,
    /* The bits of so many bytes can be counted in an f32. */
    MOST_CODE_BYTES = 1 << 21,
    /* Vectors run along y's points. If there are so few, and x has so many times more, the two sets
     * change places. */
    FEW_POINTS = 12,
    EXCHANGE_RATIO = 4
};

bool asz_can_centre(const asz_metric_plan *metric) {
    return sums_squares(metric) && metric->dimensions <= MOST_CENTRED_DIMENSIONS;
}

bool asz_prefers_centring(const asz_metric_plan *metric, bool large) {
    return metric->method == ASZ_METHOD_AUTO ? large && metric->dimensions >= CENTRED_DIMENSIONS
                                             : metric->method == ASZ_METHOD_MATMUL;
}

static bool bytes_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return dtype_size(p->x.dtype) == 1 && p->x.dtype == p->y.dtype &&
           p->metric.dimensions <= MOST_BYTE_DIMENSIONS &&
           (sums_squares(&p->metric) || p->metric.formula == FORMULA_NEGATIVE_DOT);
}

static int least_byte_rows(const asz_isa_traits *traits) {
    return has_features(traits, FEATURE_LANE_DOT) && !has_features(traits, FEATURE_BYTE_DOT)
               ? LEAST_WIDENED_ROWS
               : LEAST_BYTE_ROWS;
}

/* Few rows gain only where bytes need no widening, and y's points can be read in place. */
static bool bytes_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    if (p->rows >= least_byte_rows(traits))
        return p->metric.dimensions >= LEAST_BYTE_DIMENSIONS;
    const int64_t vectors =
        p->y.column == 1 ? p->metric.dimensions / (INT64_C(4) * traits->f32_lanes) : 0;
    if (has_features(traits, FEATURE_BYTE_SUM)) /* There, less does not repay the norms. */
        return p->rows > 1 && vectors > 1;
    return (traits->features & (FEATURE_BYTE_MUL | FEATURE_BYTE_DOT)) && vectors > 0;
}

static void prepare_extended_bytes(void *plan, const asz_isa_traits *traits) {
    asz_distance_plan *p = plan;
    (void)traits;
    p->bytes = (asz_byte_kernel){true, p->rows >= LEAST_BYTE_ROWS, p->rows < LEAST_BYTE_ROWS};
}

static void prepare_bytes(void *plan, const asz_isa_traits *traits) {
    asz_distance_plan *p = plan;
    const bool packed = has_features(traits, FEATURE_LANE_DOT);
    p->bytes = (asz_byte_kernel){false, packed, !packed && p->rows < LEAST_BYTE_ROWS};
}

/* A centred distance depends on its block, and knn promises equal points equal distances. */
static bool centred_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return asz_can_centre(&p->metric) &&
           (p->selects ? screens_sums(p)
                       : !p->metric.exact || p->metric.dimensions <= EXACT_CENTRED_TERMS);
}

/* Whether a sample of y's points has two that look equal. Equal points tie, and under "centred"
 * every tie is measured again. */
static bool has_many_equal_points(const asz_distance_plan *p) {
    enum { SAMPLES = 24, COORDINATES = CENTRED_DIMENSIONS };
    const size_t size = (size_t)dtype_size(p->y.dtype);
    const ptrdiff_t step = (ptrdiff_t)(((p->columns - 1) / SAMPLES - 1) | 1) * p->y.row,
                    along = (ptrdiff_t)(p->metric.dimensions / COORDINATES) * p->y.column;
    for (const char *a = p->y.data + SAMPLES * step; a != p->y.data; a -= step) {
        for (const char *b = p->y.data; b != a; b += step) {
            int k = 0;
            while (k < COORDINATES && memcmp(a + k * along, b + k * along, size) == 0)
                k++;
            if (k == COORDINATES)
                return true;
        }
    }
    return step == 0;
}

static bool centred_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    const bool large = min64(p->rows, p->columns) >= CENTRED_POINTS;
    if (!p->selects || p->metric.method != ASZ_METHOD_AUTO)
        return asz_prefers_centring(&p->metric, large);
    return asz_prefers_centring(&p->metric, large) &&
           p->wanted.kept <= p->columns / CENTRED_POINTS_PER_NEIGHBOUR && !has_many_equal_points(p);
}

/* Each item of a matrix is centred on its own, so those must not follow the threads. They are cut
 * for a fixed number, as far as their rows repay centring a panel once more. */
static void prepare_centred(void *plan, const asz_isa_traits *traits) {
    enum { THREADS = 8, LEAST_ITEM_ROWS = 128 };
    asz_distance_plan *p = plan;
    (void)traits;
    const int64_t across = min64(loop_count(&p->batch) * p->items_across, THREADS);
    p->threads = (int)min64(max64(p->rows / LEAST_ITEM_ROWS, 1) * across, THREADS);
}

static bool fused_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return sums_squares(&p->metric) && p->metric.dimensions <= FUSED_DIMENSIONS && !screens_sums(p);
}

static bool fused_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return p->metric.dimensions <= min64(p->columns, p->item_columns) / FUSED_COLUMNS_PER_DIMENSION;
}

static bool has_tile(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return p->metric.formula != FORMULA_HAMMING && !has_general_p(&p->metric);
}

static bool few_rows_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    return has_tile(plan, traits) && p->y.column == dtype_size(p->y.dtype);
}

static bool few_rows_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    /* The other terms take their rows one by one. */
    const bool shares_loads = sums_squares(&p->metric) || sums_products(&p->metric);
    const bool starves_tile =
        dtype_in(p->y.dtype, DTYPES_ARITHMETIC) &&
        p->columns <= (int64_t)MOST_DOT_VECTORS * real_lanes(traits, p->metric.f64) &&
        p->metric.dimensions >= DIMENSIONS_PER_ROW * p->columns;
    return starves_tile || (p->rows <= (shares_loads ? traits->mr : 2) &&
                            p->metric.dimensions >= DIMENSIONS_PER_ROW * p->rows);
}

static bool is_hamming(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return p->metric.formula == FORMULA_HAMMING;
}

static bool codes_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    return is_hamming(plan, traits) && p->x.column == 1 && p->y.column == 1 &&
           p->metric.dimensions >= CODE_WORD_BYTES && p->metric.dimensions <= MOST_CODE_BYTES;
}

static bool codes_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return p->rows <= MOST_CODE_ROWS;
}

static bool is_power(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return has_general_p(&p->metric);
}

/* A power of 255, or of a millionth, soon leaves the range of f32. So the unit is the geometric
 * mean of a sample of the differences. Any would be correct. */
static void prepare_powers(void *plan, const asz_isa_traits *traits) {
    enum { SAMPLES = 16, BIAS = 127, FRACTION_BITS = 23, HARMLESS_BITS = 20, FARTHEST = 60 };
    asz_distance_plan *p = plan;
    if (!has_features(traits, FEATURE_SIMD) || p->metric.f64 || p->metric.power.f32 < 2 ||
        !p->x.data || !p->y.data)
        return;
    int sum = 0, count = 0;
    for (int64_t i = 0; i < SAMPLES; i++) {
        const int64_t k = 5 * i % p->metric.dimensions;
        const double x = number_at(p->x.dtype, submatrix(p->x, 0, 3 * i % p->rows, k).data),
                     y = number_at(p->y.dtype,
                                   submatrix(p->y, 0, (7 * i + 1) % p->columns, k).data);
        const float difference = fabsf((float)x - (float)y);
        if (isnormal(difference))
            sum += (int)(bits_of_float(difference) >> FRACTION_BITS) - BIAS, count++;
    }
    const int mean = count ? (int)min64(max64(sum / count, -FARTHEST), FARTHEST) : 0;
    if ((float)magnitude(mean) * p->metric.power.f32 > (float)HARMLESS_BITS)
        p->metric.unit = float_of_bits((uint32_t)(mean + BIAS) << FRACTION_BITS);
}

static const asz_route routes[] = {
    {"extended_bytes",
     FEATURE_BYTE_DOT,
     WITH_SIMD(bytes_can_run, bytes_prefers, prepare_extended_bytes),
     {.setup = KERNEL_TABLE_SIMD_UNTYPED(asz_scan_bytes)}},
    {"bytes",
     FEATURE_SIMD,
     WITH_SIMD(bytes_can_run, bytes_prefers, prepare_bytes),
     {.setup = KERNEL_TABLE_SIMD_UNTYPED(asz_scan_bytes)}},
    {"centred",
     FEATURE_SIMD,
     WITH_SIMD(centred_can_run, centred_prefers, prepare_centred),
     {.setup = KERNEL_TABLE_SIMD(asz_scan_centred)}},
    {"fused",
     FEATURE_SIMD,
     WITH_SIMD(fused_can_run, fused_prefers, NULL),
     {.setup = KERNEL_TABLE_SIMD(asz_scan_fused)}},
    {"few_rows",
     FEATURE_SIMD,
     WITH_SIMD(few_rows_can_run, few_rows_prefers, NULL),
     {.setup = KERNEL_TABLE_SIMD(asz_scan_few_rows)}},
    {"codes",
     FEATURE_POPCOUNT,
     WITH_SIMD(codes_can_run, codes_prefers, NULL),
     {.setup = KERNEL_TABLE_SIMD_UNTYPED(asz_scan_codes)}},
    {"hamming", 0, is_hamming, NULL, NULL, {.setup = KERNEL_TABLE_UNTYPED(asz_scan_hamming)}},
    {"powers",
     0,
     is_power,
     NULL,
     SIMD_ISAS ? prepare_powers : NULL,
     {.setup = KERNEL_TABLE(asz_scan_powers)}},
    {"direct", 0, has_tile, NULL, NULL, {.setup = KERNEL_TABLE(asz_scan_direct)}},
};

const asz_route_table asz_distance_routes = {"distance", routes, COUNT_OF(routes)};

void asz_route_distances(const asz_call *call, asz_distance_plan *plan) {
    const asz_route *route = asz_take_route(call, &asz_distance_routes, plan);
    plan->setup = route->kernel.setup[call->isa][plan->metric.f64];
}

/* ---- Items ---- */

enum {
    /* An item's rows share each panel, and its columns are about one panel. */
    ITEM_ROWS = 516,
    ITEM_COLUMNS = 128,
    SHALLOW_DIMENSIONS = 64,
    SHALLOW_ITEM_COLUMNS = 256,
    /* Below so many dimensions the stores are the work, and those like long rows. */
    THIN_DIMENSIONS = 16,
    THIN_ITEM_ROWS = 129,
    THIN_ITEM_COLUMNS = 2048,
    /* Below so many rows, an item must be wide to be worth setting up. */
    FLAT_ROWS = 24,
    FLAT_ITEM_COLUMNS = 4096
};

static int item_columns_of(const asz_distance_plan *plan) {
    if (plan->condensed) /* Narrow items waste less below the diagonal. */
        return ITEM_COLUMNS;
    if (plan->rows < FLAT_ROWS)
        return FLAT_ITEM_COLUMNS;
    if (plan->metric.dimensions < THIN_DIMENSIONS)
        return THIN_ITEM_COLUMNS;
    return plan->metric.dimensions <= SHALLOW_DIMENSIONS ? SHALLOW_ITEM_COLUMNS : ITEM_COLUMNS;
}

void asz_route_matrix(const asz_call *call, asz_distance_plan *plan) {
    const asz_isa_traits *traits = asz_traits_of(call->isa);
    if (has_features(traits, FEATURE_SIMD) && plan->columns <= FEW_POINTS &&
        plan->rows > EXCHANGE_RATIO * plan->columns) {
        asz_exchange_points(plan);
        plan->out = transposed(plan->out);
    }
    const int most_rows = plan->metric.dimensions < THIN_DIMENSIONS ? THIN_ITEM_ROWS : ITEM_ROWS;
    plan->item_columns = item_columns_of(plan);
    plan->items_across = ceil_div(plan->columns, plan->item_columns);
    asz_route_distances(call, plan);
    const int64_t down =
        max64(ceil_div(plan->rows, most_rows),
              ceil_div(plan->threads, loop_count(&plan->batch) * plan->items_across));
    plan->item_rows = round_up(ceil_div(plan->rows, down), traits->mr);
    plan->items_down = ceil_div(plan->rows, plan->item_rows);
}
