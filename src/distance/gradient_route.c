/* The routes of a distance's gradient, and every threshold between them. */
#include "distance/planner.h"

enum {
    /* With so few points in one set, most of a panel or of a tile would be empty. */
    FEW_POINTS = 10,
    /* The block loop transposes each gradient, which so few others of such length do not repay. */
    FEW_LONG_POINTS = 24,
    LONG_POINT = 128,
    /* "rows" ends each row of pairs with a sum across the lanes, which a shorter one does not
       repay. */
    LONG_ROW = 128,
    /* From so many others on, the matrix product repays finding each own point's radius. */
    CENTRED_OTHERS = 32,
    /* Items that share their points each weigh all pairs, which fewer coordinates would not repay.
     * "pairs" takes more at a time. */
    LEAST_ITEM_COORDINATES = 18,
    LEAST_PAIRS_COORDINATES = 60
};

static bool is_cosine(const void *plan, const asz_isa_traits *traits) {
    const asz_gradient_plan *p = plan;
    (void)traits;
    return p->metric.formula == FORMULA_COSINE;
}

static bool is_dot(const void *plan, const asz_isa_traits *traits) {
    const asz_gradient_plan *p = plan;
    (void)traits;
    return p->metric.formula == FORMULA_NEGATIVE_DOT;
}

static bool is_minkowski(const void *plan, const asz_isa_traits *traits) {
    const asz_gradient_plan *p = plan;
    (void)traits;
    return !sums_products(&p->metric);
}

static bool centred_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_gradient_plan *p = plan;
    (void)traits;
    return asz_can_centre(&p->metric);
}

static bool centred_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_gradient_plan *p = plan;
    (void)traits;
    return asz_prefers_centring(&p->metric, p->other_count >= CENTRED_OTHERS);
}

static bool rows_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_gradient_plan *p = plan;
    const int size = dtype_size(p->first.own.dtype);
    return is_minkowski(p, traits) && !p->condensed && p->metric.dimensions <= FEW_DIMENSIONS &&
           p->first.gradient.row == size && p->first.distances.row == size;
}

static bool rows_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_gradient_plan *p = plan;
    return p->other_count >= LONG_ROW &&
           !(centred_can_run(p, traits) && centred_prefers(p, traits));
}

static bool pairs_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_gradient_plan *p = plan;
    const int size = dtype_size(p->first.own.dtype);
    return is_minkowski(p, traits) && !p->condensed && p->first.own.column == size &&
           p->first.others.column == size && p->first.out.column == size;
}

static bool pairs_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_gradient_plan *p = plan;
    (void)traits;
    return p->own_count <= FEW_POINTS ||
           (p->other_count <= FEW_POINTS && p->metric.dimensions > FEW_DIMENSIONS) ||
           (p->other_count <= FEW_LONG_POINTS && p->metric.dimensions >= LONG_POINT);
}

static void set_items(asz_gradient_plan *p, int64_t points) {
    p->item_points = (int)points;
    p->items_across = ceil_div(p->own_count, points);
    p->coordinate_parts = 1;
}

static void share_coordinates(asz_gradient_plan *p, int least) {
    const int64_t parts =
        min64(ceil_div(p->threads, p->items_across), p->metric.dimensions / least);
    p->coordinate_parts = (int)max64(parts, 1);
    p->items_across *= p->coordinate_parts;
}

/* In the block loop a point's sums depend on the points of its item, so those must not follow the
 * threads. */
static void cut_blocks(void *plan, const asz_isa_traits *traits) {
    set_items(plan, GRADIENT_ITEM_POINTS);
    if (SIMD_ISAS > 0 && has_features(traits, FEATURE_SIMD))
        share_coordinates(plan, LEAST_ITEM_COORDINATES);
}

static void cut_by_threads(void *plan, const asz_isa_traits *traits) {
    asz_gradient_plan *p = plan;
    (void)traits;
    set_items(
        p, ceil_div(p->own_count, round_up(ceil_div(p->own_count, MOST_ROW_POINTS), p->threads)));
}

static void cut_pairs(void *plan, const asz_isa_traits *traits) {
    cut_by_threads(plan, traits);
    share_coordinates(plan, LEAST_PAIRS_COORDINATES);
}

static const asz_route routes[] = {
    {"cosine", 0, is_cosine, NULL, cut_blocks, {KERNEL_TABLE(asz_gradient_cosine)}},
    {"dot", 0, is_dot, NULL, cut_blocks, {KERNEL_TABLE(asz_gradient_dot)}},
    {"rows",
     FEATURE_SIMD | FEATURE_LARGE_STACK,
     WITH_SIMD(rows_can_run, rows_prefers, cut_by_threads),
     {KERNEL_TABLE_SIMD(asz_gradient_rows)}},
    {"pairs",
     FEATURE_SIMD,
     WITH_SIMD(pairs_can_run, pairs_prefers, cut_pairs),
     {KERNEL_TABLE_SIMD(asz_gradient_pairs)}},
    {"centred",
     FEATURE_SIMD,
     WITH_SIMD(centred_can_run, centred_prefers, cut_blocks),
     {KERNEL_TABLE_SIMD(asz_gradient_centred)}},
    {"direct", 0, is_minkowski, NULL, cut_blocks, {KERNEL_TABLE(asz_gradient_direct)}},
};

const asz_route_table asz_gradient_routes = {"gradient", routes, COUNT_OF(routes)};
