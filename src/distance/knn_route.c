/* The routes by which knn picks its neighbours, and every threshold between them. A pair's distance
 * does not depend on its item, so items may follow the number of threads. */
#include "distance/planner.h"

enum {
    /* Lists of lanes count the points in lanes of f32. */
    MOST_COUNTED_POINTS = 1 << 24,
    /* Each point passes all of a query's places. An item has whole vectors of queries. */
    MOST_NEAREST = 8,
    QUERY_UNIT = 16,
    MOST_ITEM_QUERIES = 128,
    /* With so few points, and so many times more queries, most points would pass a heap's screen.
     */
    FEW_POINTS = 160,
    QUERIES_PER_POINT = 4,
    /* Threads can share so many points by "parts", which they cannot in the sieve. */
    POINTS_WORTH_SHARING = 1 << 15,
    /* An item's heaps should stay in the cache, but it must be worth packing the points for. */
    CACHED_NEIGHBOURS = 16384,
    LEAST_ITEM_ROWS = 66,
    MOST_ITEM_ROWS = 1032
};

static void set_items(asz_distance_plan *p, int64_t rows, int64_t parts) {
    p->parts = (int)parts;
    p->item_rows = rows;
    p->item_columns = p->columns;
    p->items_down = ceil_div(p->rows, rows);
    p->items_across = 1;
}

static bool fits_lane_lists(const asz_distance_plan *p, int ranks) {
    return p->wanted.width > 0 && p->wanted.width <= min64(ranks, p->columns) &&
           !p->wanted.counts && p->columns <= MOST_COUNTED_POINTS;
}

static bool nearest_can_run(const void *plan, const asz_isa_traits *traits) {
    (void)traits;
    return fits_lane_lists(plan, MOST_NEAREST);
}

static bool nearest_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return p->columns <= FEW_POINTS && p->rows > QUERIES_PER_POINT * p->columns;
}

static void prepare_nearest(void *plan, const asz_isa_traits *traits) {
    asz_distance_plan *p = plan;
    (void)traits;
    asz_exchange_points(p);
    p->parts = 1;
    p->item_columns =
        min64(NEAREST_PLACES / p->wanted.width / QUERY_UNIT * QUERY_UNIT, MOST_ITEM_QUERIES);
    p->items_down = 1;
    p->items_across = ceil_div(p->columns, p->item_columns);
}

static bool sieve_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return fits_lane_lists(p, SIEVE_RANKS) && sums_squares(&p->metric) &&
           p->y.dtype == p->out.dtype && p->metric.dimensions > 0 &&
           p->metric.dimensions <= SIEVE_DIMENSIONS;
}

static int sieve_queries(const asz_distance_plan *p, const asz_isa_traits *traits) {
    return SIEVE_VECTORS * real_lanes(traits, p->metric.f64);
}

/* Idle lanes cost as much as busy ones. But a small stack brings the heaps so few sums at a time
 * that the sieve wins sooner. Their bits differ, so the number of threads may not decide. */
static bool sieve_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    const int queries = sieve_queries(p, traits);
    if (ASZ_SMALL_STACK && p->columns < POINTS_WORTH_SHARING)
        return p->rows > (queries * (int)p->metric.dimensions - 1) / (2 * SIEVE_DIMENSIONS);
    return p->rows >= queries * 3 / 4;
}

static void prepare_sieve(void *plan, const asz_isa_traits *traits) {
    asz_distance_plan *p = plan;
    set_items(p, sieve_queries(p, traits), 1);
}

/* Each part needs k points of its own, and room for k candidates a query. */
static int64_t most_parts(const asz_distance_plan *p) {
    const int candidates = PARTS_BYTES / (INDEX_BYTES + dtype_size(p->out.dtype));
    const int64_t k = max64(p->wanted.width, 1);
    return min64(MOST_PARTS,
                 min64(candidates / (p->rows * (k + !!p->wanted.counts)), p->columns / k));
}

static bool parts_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    (void)traits;
    return p->batch.ndim == 0 && most_parts(p) > 1;
}

/* Sharing out the queries instead would leave each thread less than a tile's rows. */
static bool parts_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_distance_plan *p = plan;
    return p->threads > 1 && p->rows <= (int64_t)traits->mr * p->threads;
}

static void prepare_parts(void *plan, const asz_isa_traits *traits) {
    asz_distance_plan *p = plan;
    (void)traits;
    set_items(p, p->rows, min64(max64(p->threads, 2), most_parts(p)));
}

static void prepare_heaps(void *plan, const asz_isa_traits *traits) {
    asz_distance_plan *p = plan;
    (void)traits;
    const int64_t most_rows =
        min64(max64(CACHED_NEIGHBOURS / max64(p->wanted.kept, 1), LEAST_ITEM_ROWS), MOST_ITEM_ROWS);
    const int64_t items =
        round_up(ceil_div(p->rows, most_rows), ceil_div(p->threads, loop_count(&p->batch)));
    set_items(p, ceil_div(p->rows, items), 1);
}

static const asz_route routes[] = {
    {"nearest",
     FEATURE_SIMD,
     WITH_SIMD(nearest_can_run, nearest_prefers, prepare_nearest),
     {KERNEL_TABLE_SIMD(asz_knn_nearest)}},
    {"sieve",
     FEATURE_SIMD,
     WITH_SIMD(sieve_can_run, sieve_prefers, prepare_sieve),
     {KERNEL_TABLE_SIMD(asz_knn_sieve)}},
    {"parts",
     FEATURE_SIMD,
     WITH_SIMD(parts_can_run, parts_prefers, prepare_parts),
     {KERNEL_TABLE_SIMD(asz_knn_heaps)}},
    {"heaps", 0, NULL, NULL, prepare_heaps, {KERNEL_TABLE(asz_knn_heaps)}},
};

const asz_route_table asz_knn_routes = {"knn", routes, COUNT_OF(routes)};

asz_status asz_find_neighbours(const asz_call *call, asz_distance_plan *plan) {
    enum { READING_COSTS_ROWS = 4 }; /* Fewer queries take as long, to read the points. */
    if (gpu_of(call))
        return gpu_of(call)->neighbours(call, plan);
    const int64_t batch = loop_count(&plan->batch);
    const int64_t work = asz_distance_work(
        &plan->metric, mul_saturated(mul_saturated(batch, max64(plan->rows, READING_COSTS_ROWS)),
                                     max64(plan->columns, plan->wanted.width)));
    plan->threads = asz_useful_threads(&call->context->threads, work);
    asz_range_fn *const kernel =
        asz_take_route(call, &asz_knn_routes, plan)->kernel.items[call->isa][plan->metric.f64];
    asz_route_distances(call, plan);
    if (SIMD_ISAS > 0 && plan->parts > 1)
        asz_search_in_parts(call, plan, kernel, work);
    else
        asz_parallel(&call->context->threads, batch * plan->items_down * plan->items_across, work,
                     kernel, plan);
    return ASZ_OK;
}
