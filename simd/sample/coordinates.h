/* A tile's coordinates, read from a grid or computed from a transform. */
#ifndef ASZ_SIMD_SAMPLE_COORDINATES_H
#define ASZ_SIMD_SAMPLE_COORDINATES_H

#include "sample/transform_tile.h"

/* Whole vectors of points whose x, y and z lie side by side. A lane reads on into the next point,
 * so there must be a next. Returns how many points that was. */
static inline int split_triples(real (*rows)[TILE], const char *first, int count) {
    int i = 0;
    for (; i + LANES < count; i += LANES) {
        vreal four[4];
        prefetch(first, 3 * sizeof(real) * (size_t)(i + 2 * TILE));
        v_gather4(first + (ptrdiff_t)i * 3 * REAL_SIZE, places_every(3 * REAL_SIZE), four);
        UNROLL
        for (int a = 0; a < 3; a++)
            v_store(rows[a] + i, four[a]);
    }
    return i;
}

/* Points the tile at `count` coordinates, of which those past the tile's own repeat its last. */
static inline void find_grid_coordinates(const asz_points *points, sample_tile *tile, int count) {
    const asz_field *grid = &points->map;
    const char *first = field_at(grid, tile->walk.entry, tile->walk.at);
    const int own = tile->walk.count;
    tile->paired = grid->dtype == REAL_DTYPE && points->dims == 2 && grid->channel == REAL_SIZE &&
                   grid->axis[0] == 2 * REAL_SIZE;
    if (tile->paired) {
        tile->coordinate[0] = first;
        if (own < count) {
            real *pairs = memcpy(&tile->staged, first, (size_t)own * 2 * sizeof(real));
            const real x = pairs[2 * own - 2], y = pairs[2 * own - 1];
            for (ptrdiff_t i = own; i < count; i++) {
                pairs[2 * i] = x;
                pairs[2 * i + 1] = y;
            }
            tile->coordinate[0] = pairs;
        }
        return;
    }
    const bool triples = !IS_SCALAR && grid->dtype == REAL_DTYPE && grid->channel == REAL_SIZE &&
                         grid->axis[0] == 3 * REAL_SIZE && points->dims == 3;
    const int split = triples ? split_triples(NUMBER(tile->staged), first,
                                              own + (tile->walk.at[0] + own < points->extent[0]))
                              : 0;
    for (int a = 0; a < points->dims; a++) {
        tile->coordinate[a] = first + a * grid->channel;
        if (grid->dtype == REAL_DTYPE && grid->axis[0] == REAL_SIZE && own == count)
            continue;
        real *row = NUMBER(tile->staged)[a];
        if (split < own)
            load_row(row + split, grid->dtype, first + a * grid->channel + split * grid->axis[0],
                     grid->axis[0], own - split);
        for (int i = own; i < count; i++)
            row[i] = row[own - 1];
        tile->coordinate[a] = row;
    }
}

static inline void find_coordinates(const asz_points *points, sample_tile *tile, int count) {
    if (points->source == POINTS_GRID) {
        find_grid_coordinates(points, tile, count);
        return;
    }
    transform_tile(points, &tile->walk, count, NUMBER(tile->staged));
    tile->paired = false;
    for (int a = 0; a < points->dims; a++)
        tile->coordinate[a] = NUMBER(tile->staged)[a];
}

INLINE void load_coordinates(const void *const *rows, int dims, bool paired, ptrdiff_t i,
                             vreal *coordinate) {
    if (paired) {
        UNROLL
        for (int at = 0; at < 2 * LANES; at += LINE_REALS)
            prefetch((const real *)rows[0] + 2 * i, sizeof(real) * (size_t)(4 * TILE + at));
        v_load2((const real *)rows[0] + 2 * i, coordinate);
        return;
    }
    UNROLL
    for (int a = 0; a < dims; a++)
        coordinate[a] = v_load((const real *)rows[a] + i);
}

#endif
