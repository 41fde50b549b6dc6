#include "core/route.h"

#include "core/steering.h"

static bool can_run(const asz_route *route, const void *plan, const asz_isa_traits *traits) {
    return has_features(traits, route->needs) && (!route->can_run || route->can_run(plan, traits));
}

static NOINLINE const asz_route *steer(const asz_call *call, const asz_route_table *table,
                                       const void *plan, const asz_route *preferred) {
    const asz_steering *steering = steering_of(&call->context->threads);
    const asz_route *taken = preferred;
    for (const asz_route *route = table->routes; route < table->routes + table->count; route++) {
        if (!can_run(route, plan, asz_traits_of(call->isa)))
            continue;
        if (steering->watch)
            steering->watch(table, route, route == preferred);
        taken = route == steering->forced ? route : taken;
    }
    return taken;
}

const asz_route *asz_take_route(const asz_call *call, const asz_route_table *table, void *plan) {
    const asz_isa_traits *traits = asz_traits_of(call->isa);
    const asz_route *route = table->routes;
    while (!can_run(route, plan, traits) || (route->prefers && !route->prefers(plan, traits)))
        route++;
    if (steering_of(&call->context->threads))
        route = steer(call, table, plan, route);
    if (route->prepare)
        route->prepare(plan, traits);
    return route;
}
