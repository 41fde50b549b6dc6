/* Whether each route earns its place: the preferred one is timed against the others that can run.
 */
#ifndef PERF_ROUTES_H
#define PERF_ROUTES_H

#include "core/route.h"
#include "core/steering.h"

/* For a steering's `watch`. Its notes last until compare_routes. */
void note_route(const asz_route_table *table, const asz_route *route, bool preferred);

/* Prints how the noted routes compare. seconds_by(route, argument) times the workload with that
 * route forced. With `only_new`, it leaves out a preferred route that it has just compared. */
void compare_routes(const char *workload_name, bool only_new,
                    double (*seconds_by)(const asz_route *route, const void *argument),
                    const void *argument);

/* For each route that was preferred and had a rival, its largest win. */
void print_route_wins(void);

#endif
