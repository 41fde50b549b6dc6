/* The forward call for output rows that run down the columns of an image whose rows share a few
 * sets of the cache. There, a line is gone before the next output row could use it. So a packet is
 * a tile of the output instead, taken column by column, and its points run along the image's rows.
 */
#include "sample/tiles.h"

#include "sample/coordinates.h"
#include "sample/store.h"

#if HAS_TILES
enum {
    TILE_WIDTH = 16,
    TILE_HEIGHT = PACKET / TILE_WIDTH,
    /* Tiles go down so many rows before they go across, to use up the lines that they read. */
    BAND_ROWS = 64
};

INLINE int64_t output_rows(const asz_sample_plan *plan) {
    return points_per_image(&plan->points) / plan->row_points;
}

/* The positions of one row of a tile. */
static void find_row(const asz_sample_plan *plan, sample_packet *packet, int64_t entry, int64_t x,
                     int64_t y) {
    packet_walk *const walk = &packet->walk;
    walk->entry = entry;
    walk->at[0] = has_merged_rows(plan) ? y * plan->row_points + x : x;
    walk->at[1] = has_merged_rows(plan) ? 0 : y;
    walk->at[2] = 0;
    walk->count = TILE_WIDTH;
    find_positions(plan, packet, TILE_WIDTH);
}

bool calls_for_tiles(const asz_sample_plan *plan, sample_packet *packet, int64_t entry) {
    /* In the image's rows, along one of a tile's. */
    const real least_descent = (real)TILE_WIDTH / 2, most_descent = 8 * (real)TILE_WIDTH,
               least_slope = 2;
    find_row(plan, packet, entry, plan->row_points / 2, output_rows(plan) / 2);
    const real *const x = packet->position.f32[0], *const y = packet->position.f32[1];
    const real descent = fabsf(y[TILE_WIDTH - 1] - y[0]);
    return descent >= least_descent && descent <= most_descent &&
           descent >= least_slope * fabsf(x[TILE_WIDTH - 1] - x[0]);
}

typedef struct {
    int64_t entry, x, y;
    int rows;
} tile;

/* Rows past the tile's own repeat its last. */
static NOINLINE void locate_tile(const asz_sample_plan *plan, sample_packet *packet, tile t) {
    VEC_ALIGNED real rows[2][TILE_HEIGHT][TILE_WIDTH];
    for (int r = 0; r < TILE_HEIGHT; r++) {
        find_row(plan, packet, t.entry, t.x, t.y + min64(r, t.rows - 1));
        for (int a = 0; a < 2; a++)
            memcpy(rows[a][r], packet->position.f32[a], sizeof rows[a][r]);
    }
    ptrdiff_t down[LANES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        down[lane] = (lane % TILE_HEIGHT * TILE_WIDTH + lane / TILE_HEIGHT) * REAL_SIZE;
    for (int a = 0; a < 2; a++)
        for (int i = 0; i < PACKET; i += LANES)
            v_store(packet->position.f32[a] + i,
                    v_gather((const char *)rows[a] +
                                 (i % TILE_HEIGHT * TILE_WIDTH + i / TILE_HEIGHT) * REAL_SIZE,
                             offsets_load(down)));
    packet->walk.count = PACKET;
    KERNEL(asz_locate_positions)(plan, packet);
}

static void store_tile(const channel_group *group, int64_t first, tile t) {
    const asz_field *out = &group->plan->samples;
    const ptrdiff_t row_stride = has_merged_rows(group->plan)
                                     ? (ptrdiff_t)group->plan->row_points * out->axis[0]
                                     : out->axis[1];
    char *const corner = out->data + t.entry * out->batch + first * out->channel +
                         t.y * row_stride + t.x * out->axis[0];
    const bool is_direct = out->dtype == REAL_DTYPE && out->axis[0] == REAL_SIZE;
    VEC_ALIGNED real row[CHANNEL_GROUP][TILE_WIDTH];
    for (ptrdiff_t r = 0; r < t.rows; r++) {
        char *const to = corner + r * row_stride;
        for (ptrdiff_t c = 0; c < group->channels; c++) {
            real *const samples = is_direct ? (real *)(to + c * out->channel) : row[c];
            prefetch(to + c * out->channel, TILE_HEIGHT * (size_t)row_stride);
            UNROLL
            for (ptrdiff_t x = 0; x < TILE_WIDTH; x += LANES)
                v_store(samples + x,
                        v_gather((const char *)(group->rows + c * PACKET + x * TILE_HEIGHT + r),
                                 offsets_every(TILE_HEIGHT * REAL_SIZE)));
        }
        if (!is_direct)
            store_channels(out->dtype, to, out->axis[0], out->channel, row[0], TILE_WIDTH,
                           group->channels, TILE_WIDTH);
    }
}

static NOINLINE void blend_tile(const asz_sample_plan *plan, const sample_packet *packet, tile t,
                                blend_fn *blend) {
    const char *const image = plan->image.data + t.entry * plan->image.batch;
    staging staged;
    for (int64_t first = 0; first < plan->channels; first += CHANNEL_GROUP) {
        const channel_group group = {plan,
                                     packet,
                                     image + first * plan->image.channel,
                                     (int)min64(plan->channels - first, CHANNEL_GROUP),
                                     staged.rows,
                                     PACKET};
        blend_group(&group, blend);
        rescale_group(&group, first);
        store_tile(&group, first, t);
    }
}

/* The first row of tiles that starts in this strip of an entry, or after it. Tiles lie where they
 * do for any range of strips, and so every bit of the result is the same. */
INLINE int64_t first_row_from(const asz_sample_plan *plan, int64_t strip) {
    return min64(round_up(ceil_div(strip * STRIP_POINTS, row_length(plan)), TILE_HEIGHT),
                 output_rows(plan));
}

void blend_tiles(const asz_sample_plan *plan, sample_packet *packet, int64_t entry, int64_t begin,
                 int64_t end, blend_fn *blend) {
    const int64_t bottom = first_row_from(plan, end), width = plan->row_points;
    for (int64_t top = first_row_from(plan, begin); top < bottom; top += BAND_ROWS) {
        for (int64_t x = 0; x < width; x += TILE_WIDTH) { /* The last steps back to be whole. */
            for (int64_t y = top; y < min64(top + BAND_ROWS, bottom); y += TILE_HEIGHT) {
                const tile t = {entry, min64(x, width - TILE_WIDTH), y,
                                (int)min64(bottom - y, TILE_HEIGHT)};
                locate_tile(plan, packet, t);
                blend_tile(plan, packet, t, blend);
            }
        }
    }
}
#endif
