/* What the kit knows of the library's routes: which ones a call could take, and which it prefers.
 */
#ifndef KIT_ROUTES_H
#define KIT_ROUTES_H

#include "core/route.h"

/* Every table of the device under test, then NULL. A call that consults any other fails its test.
 */
const asz_route_table *const *kit_route_tables(void);

enum { KIT_MOST_ROUTES = 16 };

typedef struct {
    const asz_route *at[KIT_MOST_ROUTES];
    int count;
} kit_route_set;

bool kit_has_route(const kit_route_set *set, const asz_route *route);

typedef struct {
    kit_route_set preferred, passed_over;
} kit_route_log;

/* Empties the instruction set's log, and has kit_watch_route add to it from now on. A GPU
 * uses the scalar set's. */
const kit_route_log *kit_start_route_log(asz_isa isa);
void kit_watch_route(const asz_route_table *table, const asz_route *route, bool preferred);

/* That of the last kit_check. */
const kit_route_log *kit_route_log_of(asz_isa isa);

#endif
