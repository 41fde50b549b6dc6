/* The route "nearest": between images of one dtype whose pixels are contiguous, and for any labels,
 * it only moves bytes. A point of a rim is either a pixel or `fill`, and an edge is all `fill`. */
#include "copy/rows.h"
#include "sample/nearest_plain.h"

/* Of a size that the compiler does not know, memcpy would be a call. */
INLINE void move_pixel(char *to, const char *from, size_t bytes, bool is_known) {
    if (is_known)
        memcpy(to, from, bytes);
    else
        move_short_run(to, from, bytes);
}

INLINE void move_pixels_of(const asz_sample_plan *plan, const sample_packet *packet,
                           ptrdiff_t plane, const char *blank, size_t bytes, bool is_known) {
    const char *const image =
        plan->image.data + packet->walk.entry * plan->image.batch + plane * plan->image.channel;
    const bool fills = !plan->transparent;
    const ptrdiff_t stride = plan->samples.axis[0], count = packet->walk.count;
    const uint32_t edges = packet->edges, unusual = edges | packet->rims;
    const size_t next_row = plan->next_row;
    char *out = field_at(&plan->samples, packet->walk.entry, packet->walk.at) +
                plane * plan->samples.channel;
    const bool is_dense = stride == (ptrdiff_t)bytes;
    const bool stores_vectors = LANES > 4 && bytes == sizeof(real) && stride == REAL_SIZE &&
                                plan->image.dtype == REAL_DTYPE;
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        const size_t vector = (size_t)i / LANES;
        const ptrdiff_t *const offset = packet->offset + i;
        if (i + LANES <= count && !(unusual >> vector & 1)) {
            prefetch(image, next_row + (size_t)offset[0]);
            if (stores_vectors)
                v_store((real *)out, v_gather(image, offsets_load(offset)));
            UNROLL
            for (int lane = 0; lane < LANES && !stores_vectors; lane++)
                move_pixel(out + lane * stride, image + offset[lane], bytes, is_known);
            out += LANES * stride;
        } else if (i + LANES <= count && edges >> vector & 1 && fills) {
            if (is_dense)
                memcpy(out, blank, LANES * bytes);
            for (int lane = 0; lane < LANES && !is_dense; lane++)
                memcpy(out + lane * stride, blank, bytes);
            out += LANES * stride;
        } else {
            for (ptrdiff_t lane = 0; lane < min64(count - i, LANES); lane++, out += stride) {
                const bool inside =
                    !(unusual >> vector & 1) ||
                    (!(edges >> vector & 1) && NUMBER(packet->coverage)[i + lane] > 0);
                if (inside || fills)
                    memcpy(out, inside ? image + offset[lane] : blank, bytes);
            }
        }
    }
}

/* `blank` is a vector's pixels of `fill`. */
static void move_pixels(const asz_sample_plan *plan, const sample_packet *packet, ptrdiff_t plane,
                        const char *blank) {
    switch (IS_SCALAR ? 0 : plan->moved_bytes) {
#define MOVE(bytes)                                              \
    case bytes:                                                  \
        move_pixels_of(plan, packet, plane, blank, bytes, true); \
        break
        MOVE(1);
        MOVE(2);
        MOVE(3);
        MOVE(4);
        MOVE(6);
        MOVE(8);
        MOVE(12);
        MOVE(16);
        MOVE(24);
        MOVE(32);
    default:
        move_pixels_of(plan, packet, plane, blank, (size_t)plan->moved_bytes, false);
    }
}

void KERNEL(asz_sample_nearest)(const void *job, int64_t begin, int64_t end) {
    const asz_sample_plan *plan = job;
    union {
        real aligned;
        char bytes[LANES * MOST_MOVED_BYTES];
    } blank;
    const int size = dtype_size(plan->samples.dtype);
    for (int at = 0; at < plan->moved_bytes; at += size)
        if (holds_labels(plan->samples.dtype))
            memcpy(blank.bytes + at, &plan->label, (size_t)size);
        else
            store_row(plan->samples.dtype, blank.bytes + at, size, &NUMBER(plan->fill), 1);
    for (size_t done = (size_t)plan->moved_bytes, lanes = 1; lanes < LANES; lanes *= 2, done *= 2)
        memcpy(blank.bytes + done, blank.bytes, done);

    VEC_ALIGNED sample_packet packet;
    packet.walk = walk_from(&plan->points, begin, end);
    const bool is_plain = is_plain_nearest(plan);
    while (walk_on(&packet.walk, &plan->points)) {
        if (is_plain && packet.walk.count >= LANES) {
            move_plainly(plan, &packet.walk, blank.bytes);
            continue;
        }
        locate_packet(plan, &packet);
        for (ptrdiff_t plane = 0; plane < plan->moved_planes; plane++)
            move_pixels(plan, &packet, plane, blank.bytes);
    }
}
