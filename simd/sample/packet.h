/* Sampling works on a packet of points at a time, in stages:
 *
 *   positions     from a grid's coordinates, or from a transform           coordinates.h
 *   locate        each point's first tap and fractions                     locate.c
 *   fetch, blend  all channels, from those same offsets and fractions      one file a route
 *   store         scale and bias, then the output's dtype and layout       forward.c
 *
 * A vector of points with every tap inside the image is *inner*, and needs no padding. The others
 * are *edges*, whose taps are resolved one by one when their turn comes. The forward call has a
 * shortcut for most edges of linear, nearest and reflected cubic: such a sample is that of a point
 * moved inside the image, mixed with some `fill`. A vector treated so is a *rim*, and is blended as
 * an inner one.
 *
 * The first two stages use the arithmetic of positions, and the others that of samples. Positions
 * may be f64 while samples are f32, so the structs between the stages can hold either. */
#ifndef ASZ_SIMD_SAMPLE_PACKET_H
#define ASZ_SIMD_SAMPLE_PACKET_H

#include "sample/plan.h"
#include "vec/dtypes.h"

enum {
    /* Points in a packet, for f32 positions and for f64 ones. The sets without f64 are those of
     * small processors, and their compilers take more stack. */
    PACKET_F32 = IS_SCALAR                    ? 16
                 : TRAIT(F64, ASZ_KERNEL_ISA) ? 128
                                              : 64,
    PACKET_F64 = PACKET_F32 / 2,
    PACKET = REAL_IS_F64 ? PACKET_F64 : PACKET_F32,
    /* How far ahead a grid and grad_out are asked for, in points. */
    PREFETCH_POINTS = 2 * PACKET,
    /* Channels that are blended together. */
    CHANNEL_GROUP = 4
};

/* Walks the packets of a range of strips. */
typedef struct {
    int64_t entry, at[3]; /* of the packet's first point */
    int count;            /* its points */
    int most;
    int64_t strips_left;
} packet_walk;

INLINE packet_walk walk_from(const asz_points *points, int64_t begin, int64_t end) {
    packet_walk walk = {.most = points->f64 ? PACKET_F64 : PACKET_F32, .strips_left = end - begin};
    if (begin > 0) {
        const int64_t across = ceil_div(points->extent[0], STRIP_POINTS);
        const int64_t row = begin / across, plane = row / points->extent[1];
        walk.at[0] = begin % across * STRIP_POINTS;
        walk.at[1] = row % points->extent[1];
        walk.at[2] = plane % points->extent[2];
        walk.entry = plane / points->extent[2];
    }
    return walk;
}

/* Steps to the first packet, or to the next; false after the last. */
INLINE bool walk_on(packet_walk *walk, const asz_points *points) {
    int64_t *at = walk->at;
    const int64_t *extent = points->extent;
    at[0] += walk->count;
    if (walk->count > 0 && (at[0] == extent[0] || at[0] % STRIP_POINTS == 0))
        walk->strips_left--;
    for (int a = 0; a < 3 && at[a] == extent[a]; a++) {
        at[a] = 0;
        ++*(a < 2 ? &at[a + 1] : &walk->entry);
    }
    walk->count = (int)min64(extent[0] - at[0], walk->most);
    return walk->strips_left > 0;
}

INLINE bool has_merged_rows(const asz_sample_plan *plan) {
    return plan->points.extent[0] > plan->row_points;
}

/* As strips count them: rows that were not merged end with a whole one. */
INLINE int64_t row_length(const asz_sample_plan *plan) {
    return has_merged_rows(plan) ? plan->row_points : round_up(plan->row_points, STRIP_POINTS);
}

/* The address of a packet's first point in a field that runs along the points. */
INLINE char *field_at(const asz_field *field, int64_t entry, const int64_t *at) {
    return field->data + entry * field->batch + at[0] * field->axis[0] + at[1] * field->axis[1] +
           at[2] * field->axis[2];
}

/* A value per axis and point. */
typedef union {
    float f32[3][PACKET_F32];
    double f64[3][PACKET_F64];
} packet_axes;

/* A located packet. Its last vector is filled up with points whose results are dropped. */
typedef struct {
    ptrdiff_t offset[PACKET_F32]; /* of an inner point's first tap */
    packet_axes position;         /* in pixels, before any padding */
    packet_axes fraction;         /* how far an inner point is past its pixel */
    union {
        float f32[PACKET_F32];
        double f64[PACKET_F64];
    } coverage;           /* the share of a rim point's sample that is not `fill` */
    uint32_t edges, rims; /* bit i is set if vector i is one */
    uint32_t voids;       /* edges that are so far outside as to be all `fill` */
    bool has_whole;       /* some inner point may lie exactly on a row or column of pixels */
    packet_walk walk;
} sample_packet;

_Static_assert(PACKET / LANES <= 32 && STRIP_POINTS % PACKET == 0,
               "a packet fits `edges` and a strip");

typedef union {
    float f32[F32_LANES];
    double f64[IS_SCALAR ? 1 : F32_LANES / 2];
} edge_lanes;

/* The padded taps of one vector of points, per axis. Truth values are 1 or 0. */
typedef struct {
    ptrdiff_t offset[3][4][F32_LANES]; /* always within the image */
    edge_lanes present[3][4];          /* false where the tap is `fill` */
    edge_lanes fraction[3];
    edge_lanes moves[3];  /* false where the sample has no slope along the axis */
    edge_lanes somewhere; /* false where every tap is `fill` */
    unsigned moving;      /* bit a is set if any lane moves along axis a */
    bool may_overread;    /* every tap may be overread */
} sample_edge;

/* Fills in the packet that packet->walk stands at. */
typedef void locate_fn(const asz_sample_plan *plan, sample_packet *packet);
/* Resolves the vector that starts at point `first`. False, with `edge` unset, if it is all `fill`.
 */
typedef bool resolve_fn(const asz_sample_plan *plan, const sample_packet *packet, int first,
                        sample_edge *edge);

locate_fn KERNEL_F32(asz_locate), KERNEL_F64(asz_locate);
/* The same for a packet that has its positions already. */
locate_fn KERNEL_F32(asz_locate_positions), KERNEL_F64(asz_locate_positions);
resolve_fn KERNEL_F32(asz_resolve), KERNEL_F64(asz_resolve);

INLINE void locate_packet(const asz_sample_plan *plan, sample_packet *packet) {
    FOR_POSITIONS(plan->points.f64, asz_locate)(plan, packet);
}

/* Steps to the next packet and locates it; false after the last. */
INLINE bool next_packet(const asz_sample_plan *plan, sample_packet *packet) {
    if (!walk_on(&packet->walk, &plan->points))
        return false;
    locate_packet(plan, packet);
    return true;
}

INLINE bool is_all_fill(const sample_packet *packet, int point) {
    return packet->voids >> ((unsigned)point / LANES) & 1;
}

INLINE bool resolve_edge(const asz_sample_plan *plan, const sample_packet *packet, int first,
                         sample_edge *edge) {
    if (is_all_fill(packet, first))
        return false;
    return FOR_POSITIONS(plan->points.f64, asz_resolve)(plan, packet, first, edge);
}

INLINE bool is_edge(const sample_packet *packet, int point) {
    return packet->edges >> ((unsigned)point / LANES) & 1;
}

/* Whether the inner points [begin, end) cut steeply across the long rows of an image. */
INLINE bool is_steep(const asz_sample_plan *plan, const sample_packet *packet, int begin, int end) {
    enum { LONG_ROW_BYTES = 2048, STEEP_POINTS_PER_ROW = 4 };
    const uint64_t row = magnitude(plan->image.axis[1]);
    return row >= LONG_ROW_BYTES && magnitude(packet->offset[end - 1] - packet->offset[begin]) >=
                                        row / STEEP_POINTS_PER_ROW * (uint64_t)(end - begin);
}

/* A bit for each lane of the vector at `first` that holds a point of the packet. */
INLINE unsigned point_lanes(const sample_packet *packet, int first) {
    return (1U << min64(packet->walk.count - first, LANES)) - 1;
}

/* Where the run of vectors from `first` on ends that have no bit in `stops`. */
INLINE int run_end(const sample_packet *packet, uint32_t stops, int first) {
    const uint32_t later = stops >> ((unsigned)first / LANES);
    return later ? first + lowest_bit(later) * LANES : whole_vectors(packet->walk.count);
}

INLINE int inner_run_end(const sample_packet *packet, int first) {
    return run_end(packet, packet->edges, first);
}

#endif
