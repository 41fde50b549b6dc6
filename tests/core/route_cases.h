/* A route by name, with a case that it is there for. */
#ifndef TESTS_CORE_ROUTE_CASES_H
#define TESTS_CORE_ROUTE_CASES_H

#include <anysize/anysize.h>

typedef struct {
    const char *family, *route;
    /* Products: rows, depth, columns, and any batch. Distances: rows, columns, dimensions, k.
     * Sampling and detection: channels. Copies and masks: rows, columns. Resizing: channels,
     * the width that 200 become, and without antialiasing the input's height. Frames: width. */
    int64_t size[4];
    asz_distance_options metric;
    asz_dtype dtype; /* 0 means f32 */
    asz_interpolation interpolation;
    asz_padding padding;
    int most_lanes;  /* if not 0: sets with more f32 lanes prefer another route */
    unsigned unless; /* so do sets with any of these features */
    bool turned;     /* b, or the data, is column-major; the image is interleaved */
    bool strided;    /* b, the image or the data is every other column of one; a copy converts */
    bool biased;
} route_case;

/* Each route of the device under test must be the preferred one for its case, and pass it. */
void check_each_route_is_reached(const route_case *cases, int count);

#endif
