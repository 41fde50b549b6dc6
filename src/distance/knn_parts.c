/* knn's route "parts", for too few queries to share out. The points are cut into parts instead, and
 * each part finds its own k nearest. */
#include <math.h>

#include "distance/planner.h"

typedef struct {
    const asz_distance_plan *plan;
    asz_range_fn *kernel;
    /* All parts' indices, then their counts, and then their distances. */
    union {
        int64_t indices[PARTS_BYTES / sizeof(int64_t)];
        float f32[PARTS_BYTES / sizeof(float)];
        double f64[PARTS_BYTES / sizeof(double)];
    } room;
    int first_count, first_distance; /* in `indices`; in `f32` or `f64` */
} parted_search;

static void search_parts(const void *job, int64_t begin, int64_t end) {
    parted_search *search = *(parted_search *const *)job;
    for (int64_t part = begin; part < end; part++) {
        asz_distance_plan plan = *search->plan;
        const int64_t first = part_start(plan.columns, part, plan.parts),
                      at = part * plan.rows * plan.wanted.width;
        const ptrdiff_t size = dtype_size(plan.out.dtype), k = (ptrdiff_t)plan.wanted.width;
        plan.y = submatrix(plan.y, 0, first, 0);
        plan.columns = part_start(plan.columns, part + 1, plan.parts) - first;
        plan.out = (asz_matrix){(char *)&search->room + (search->first_distance + at) * size,
                                plan.out.dtype, k * size, size};
        plan.indices =
            (asz_matrix){(char *)&search->room.indices[at], ASZ_I64, k * INDEX_BYTES, INDEX_BYTES};
        asz_tensor counts = {.dtype = ASZ_I64, .ndim = 1, .shape = {plan.rows}, .stride = {1}};
        if (plan.wanted.counts) {
            counts.data = &search->room.indices[search->first_count + part * plan.rows];
            plan.wanted.counts = &counts;
        }
        search->kernel(&plan, 0, 1);
    }
}

static double distance_at(const parted_search *search, int64_t at) {
    at += search->first_distance;
    return search->plan->metric.f64 ? search->room.f64[at] : (double)search->room.f32[at];
}

/* Earlier parts have the lower indices, so they win ties. */
static bool beats_earlier(const parted_search *search, int64_t at, int64_t earlier) {
    const double rival = distance_at(search, at), leader = distance_at(search, earlier);
    return search->room.indices[at] != NO_POINT &&
           (rival < leader || (isnan(leader) && !isnan(rival)) ||
            search->room.indices[earlier] == NO_POINT);
}

static void merge_parts(const parted_search *search, int64_t row) {
    const asz_distance_plan *plan = search->plan;
    int64_t next[MOST_PARTS] = {0};
    for (int part = 0; part < plan->parts; part++)
        next[part] = (part * plan->rows + row) * plan->wanted.width;
    for (int64_t rank = 0; rank < plan->wanted.width; rank++) {
        int best = 0;
        for (int part = 1; part < plan->parts; part++)
            best = beats_earlier(search, next[part], next[best]) ? part : best;
        void *distance = plan->out.data + row * plan->out.row + rank * plan->out.column;
        if (plan->metric.f64)
            *(double *)distance = search->room.f64[search->first_distance + next[best]];
        else
            *(float *)distance = search->room.f32[search->first_distance + next[best]];
        const int64_t index = search->room.indices[next[best]++];
        store_index(plan->indices.dtype,
                    plan->indices.data + row * plan->indices.row + rank * plan->indices.column,
                    index == NO_POINT ? index
                                      : part_start(plan->columns, best, plan->parts) + index);
    }
}

static void add_counts(const parted_search *search, int64_t row) {
    const asz_distance_plan *plan = search->plan;
    int64_t count = 0;
    for (int part = 0; part < plan->parts; part++)
        count += search->room.indices[search->first_count + part * plan->rows + row];
    store_index(plan->wanted.counts->dtype, count_of(plan->wanted.counts, row), count);
}

NOINLINE void asz_search_in_parts(const asz_call *call, const asz_distance_plan *plan,
                                  asz_range_fn *kernel, int64_t work) {
    const int rows = plan->parts * (int)plan->rows;
    parted_search search = {
        .plan = plan, .kernel = kernel, .first_count = rows * (int)plan->wanted.width};
    search.first_distance = (search.first_count + (plan->wanted.counts ? rows : 0)) * INDEX_BYTES /
                            dtype_size(plan->out.dtype);
    asz_parallel(&call->context->threads, plan->parts, work, search_parts,
                 &(parted_search *){&search});
    for (int64_t row = 0; row < plan->rows; row++) {
        merge_parts(&search, row);
        if (plan->wanted.counts)
            add_counts(&search, row);
    }
}
