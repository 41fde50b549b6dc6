#include "routes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ROUTES = 128, NAME_BYTES = 128 };

typedef struct {
    const asz_route_table *table;
    const asz_route *route;
    bool preferred, passed_over, just_compared;
    double win; /* the next best route's time over its own */
    char won_on[NAME_BYTES];
} route_record;

static route_record records[MOST_ROUTES];
static int record_count;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument. */
#define EACH_RECORD(r) for (route_record *r = records; (r) < records + record_count; (r)++)

void note_route(const asz_route_table *table, const asz_route *route, bool preferred) {
    route_record *r = records;
    while (r < records + record_count && r->route != route)
        r++;
    if (r == records + MOST_ROUTES)
        return;
    if (r == records + record_count)
        records[record_count++] = (route_record){.table = table, .route = route};
    *(preferred ? &r->preferred : &r->passed_over) = true;
}

void compare_routes(const char *workload_name, bool only_new,
                    double (*seconds_by)(const asz_route *route, const void *argument),
                    const void *argument) {
    EACH_RECORD(r) {
        if (!r->preferred || (only_new && r->just_compared))
            continue;
        double own = 0, win = HUGE_VAL;
        EACH_RECORD(rival) {
            if (rival == r || rival->table != r->table || !rival->passed_over)
                continue;
            if (own == 0) {
                printf("    %s route %s; the others take", r->table->family, r->route->name);
                own = seconds_by(NULL, argument);
            }
            const double ratio = seconds_by(rival->route, argument) / own;
            printf("  %s %.2fx", rival->route->name, ratio);
            win = fmin(win, ratio);
        }
        if (own > 0)
            (void)putchar('\n');
        if (own > 0 && win > r->win) {
            r->win = win;
            (void)snprintf(r->won_on, sizeof r->won_on, "%s", workload_name);
        }
    }
    EACH_RECORD(r) {
        r->just_compared = r->preferred;
        r->preferred = r->passed_over = false;
    }
}

void print_route_wins(void) {
    const double worthwhile = 1.1;
    printf("\n%-22s %6s  %s\n", "route", "win", "over the next best, on");
    EACH_RECORD(r) {
        if (r->win > 0)
            printf("%-11s%-11s %5.2fx  %s%s\n", r->table->family, r->route->name, r->win, r->won_on,
                   r->win < worthwhile ? "  (under a tenth)" : "");
    }
}
