#include "kit/routes.h"

#include "camera/frame.h"
#include "detection/roi.h"
#include "distance/planner.h"
#include "kit/paths.h"
#include "kit/test.h"
#include "matmul/product.h"
#include "resize/plan.h"
#include "sample/planner.h"

static const asz_route_table *const cpu_tables[] = {
    &asz_product_routes,      &asz_quantized_routes,
    &asz_distance_routes,     &asz_knn_routes,
    &asz_gradient_routes,     &asz_sample_routes,
    &asz_grad_grid_routes,    &asz_grad_input_routes,
    &asz_resize_routes,       &asz_frame_sample_routes,
    &asz_convert_routes,      &asz_roi_routes,
    &asz_roi_backward_routes, NULL};

const asz_route_table *const *kit_route_tables(void) {
    return kit_gpu ? kit_gpu->route_tables : cpu_tables;
}

static kit_route_log logs[ISA_SLOTS], *current;

bool kit_has_route(const kit_route_set *set, const asz_route *route) {
    for (int i = 0; i < set->count; i++)
        if (set->at[i] == route)
            return true;
    return false;
}

const kit_route_log *kit_start_route_log(asz_isa isa) {
    current = &logs[isa];
    *current = (kit_route_log){0};
    return current;
}

const kit_route_log *kit_route_log_of(asz_isa isa) { return &logs[isa]; }

void kit_watch_route(const asz_route_table *table, const asz_route *route, bool preferred) {
    const asz_route_table *const *listed = kit_route_tables();
    while (*listed && *listed != table)
        listed++;
    REQUIRE(*listed, "kit_route_tables lacks the routes of %s", table->family);
    kit_route_set *set = preferred ? &current->preferred : &current->passed_over;
    if (kit_has_route(set, route))
        return;
    CHECK(set->count < KIT_MOST_ROUTES);
    set->at[set->count++] = route;
}
