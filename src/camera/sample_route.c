/* The routes that sample a frame. */
#include "camera/frame.h"
#include "sample/planner.h"

enum {
    /* A load takes up to so many bytes from a tap on. */
    RUN_BYTES = 8,
    /* A point may read one more row of chroma than it has, and needs yet another below that. */
    SPARED_ROWS = 4
};

void asz_sample_from_frame(asz_sample_plan *plan, const asz_frame_plan *frame) {
    plan->frame = frame;
    plan->image.axis[0] = plan->image.axis[1] = 1;
    /* The image's own planning has judged the plane of y. */
    for (const asz_plane *p = &frame->plane[PLANE_U]; p < frame->plane + PLANES; p++)
        for (int a = 0; a < 2; a++)
            if (magnitude(p->axis[a]) * (uint64_t)((frame->size[a] - 1) >> p->halved[a]) >
                INT32_MAX / 2)
                plan->wide = true;
}

static bool runs_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    bool has_room = !p->points.f64 && is_little_endian();
    for (const asz_plane *plane = p->frame->plane; plane < p->frame->plane + PLANES; plane++)
        has_room = has_room && plane->axis[0] > 0 && plane->axis[1] > plane->axis[0] &&
                   plane->axis[1] - plane->axis[0] >= RUN_BYTES;
    return has_room;
}

/* Offsets become luma's. Points in the last rows stop being inner, and are read exactly. */
static void prepare_runs(void *plan, const asz_isa_traits *traits) {
    asz_sample_plan *p = plan;
    (void)traits;
    for (int a = 0; a < 2; a++)
        p->image.axis[a] = p->frame->plane[PLANE_Y].axis[a];
    p->axis[1].inner_last.f32 = p->axis[1].last.f32 - (float)SPARED_ROWS;
}

static const asz_route routes[] = {
    {"runs", 0, runs_can_run, NULL, prepare_runs, {KERNEL_TABLE_UNTYPED(asz_sample_frame_runs)}},
    {"taps", 0, NULL, NULL, NULL, {KERNEL_TABLE_UNTYPED(asz_sample_frame_taps)}},
};

const asz_route_table asz_frame_sample_routes = {"sample_yuv", routes, COUNT_OF(routes)};
