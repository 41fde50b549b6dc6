/* The route "shorts" of asz_yuv_to_rgb: u8 in fixed point, which errs by under a twentieth of a
 * level. A block's even pixels and its odd ones have a vector each, in line with halved chroma. */
#include "camera/frame.h"
#include "vec/shorts.h"

#if HAS_SHORTS
enum { BLOCK = 2 * SHORT_LANES };

/* Each turns a centred byte into levels. */
typedef struct {
    vshort luma, red_v, green_u, green_v, blue_u;
    vshort grey; /* what a luma of 128 gives, and half a level to round with */
} factors;

static int16_t factor_of(float x) { return (int16_t)rintf(x * (LEVEL << 7)); }

/* The bytes from one sample of a row to the next. */
typedef struct {
    int luma, chroma;
    bool halved;
} spacing;

/* One row, or two that share their chroma. */
typedef struct {
    const uint8_t *y, *u, *v;
    uint8_t *out; /* its red */
    int count;
    ptrdiff_t luma_row, out_row, out_channel;
    bool planar;
} rows;

INLINE vshort centred(const uint8_t *p, int step) {
    return vs_xor(vs_load_spaced(p, step), vs_set(INT16_MIN));
}

/* What R, G and B have besides luma. */
INLINE void tint(const factors *f, vshort u, vshort v, vshort out[3]) {
    out[0] = vs_add(f->grey, vs_scale(v, f->red_v));
    out[1] = vs_add(vs_add(f->grey, vs_scale(u, f->green_u)), vs_scale(v, f->green_v));
    out[2] = vs_add(f->grey, vs_scale(u, f->blue_u));
}

INLINE void convert_row(const factors *f, const rows *r, const uint8_t *y, int step,
                        vshort tints[2][3], uint8_t *out) {
    vshort luma[2], rgb[3];
    if (step == 1) {
        vs_load_centred(y, luma);
    } else {
        luma[0] = centred(y, 4);
        luma[1] = centred(y + 2, 4);
    }
    luma[0] = vs_scale(luma[0], f->luma);
    luma[1] = vs_scale(luma[1], f->luma);
    UNROLL
    for (int c = 0; c < 3; c++)
        rgb[c] =
            vs_pack(vs_add_saturated(luma[0], tints[0][c]), vs_add_saturated(luma[1], tints[1][c]));
    if (r->planar) {
        UNROLL
        for (int c = 0; c < 3; c++)
            vs_store(out + c * r->out_channel, rgb[c]);
    } else if (r->out_channel > 0) {
        vs_store_triples(out, rgb[0], rgb[1], rgb[2]);
    } else {
        vs_store_triples(out - 2, rgb[2], rgb[1], rgb[0]);
    }
}

INLINE void convert_blocks(const factors *given, rows r, ptrdiff_t blocks, spacing bytes) {
    const factors f = *given;
    const ptrdiff_t out_block = r.planar ? BLOCK : 3 * BLOCK;
    for (; blocks > 0; blocks--) {
        vshort tints[2][3], u[2], v[2];
        if (bytes.halved) {
            u[0] = u[1] = centred(r.u, bytes.chroma);
            v[0] = v[1] = centred(r.v, bytes.chroma);
        } else {
            vs_load_centred(r.u, u);
            vs_load_centred(r.v, v);
        }
        tint(&f, u[0], v[0], tints[0]);
        tint(&f, u[1], v[1], tints[1]);
        convert_row(&f, &r, r.y, bytes.luma, tints, r.out);
        if (r.count == 2)
            convert_row(&f, &r, r.y + r.luma_row, bytes.luma, tints, r.out + r.out_row);
        r.y += (ptrdiff_t)bytes.luma * BLOCK;
        r.u += (ptrdiff_t)bytes.chroma * (BLOCK >> bytes.halved);
        r.v += (ptrdiff_t)bytes.chroma * (BLOCK >> bytes.halved);
        r.out += out_block;
    }
}

static void convert(const factors *f, const rows *r, ptrdiff_t blocks, spacing bytes) {
    if (!bytes.halved)
        convert_blocks(f, *r, blocks, (spacing){1, 1, false});
    else if (bytes.chroma == 1) /* I420 */
        convert_blocks(f, *r, blocks, (spacing){1, 1, true});
    else if (bytes.chroma == 2) /* NV12 */
        convert_blocks(f, *r, blocks, (spacing){1, 2, true});
    else /* YUYV */
        convert_blocks(f, *r, blocks, (spacing){2, 4, true});
}

/* Up to a block from pixel x on, through copies, so that no byte beside them is touched. */
static void convert_end(const factors *f, const asz_convert_plan *p, int64_t image, int64_t x,
                        int64_t y, uint8_t *row) {
    const ptrdiff_t pixels = (ptrdiff_t)min64(p->frame.size[0] - x, BLOCK);
    uint8_t yuv[PLANES][BLOCK] = {{0}}, rgb[3][BLOCK];
    for (int c = 0; c < PLANES; c++) {
        const asz_plane plane = p->frame.plane[c];
        const uint8_t *const first = plane_at(&plane, image, x, y);
        for (ptrdiff_t i = 0; i < pixels; i++)
            yuv[c][i] = first[(i >> plane.halved[0]) * plane.axis[0]];
    }
    convert(f, &(rows){yuv[0], yuv[1], yuv[2], (uint8_t *)rgb, 1, 0, 0, BLOCK, true}, 1,
            (spacing){1, 1, false});
    const ptrdiff_t step = p->out.axis[0], channel = p->out.channel;
    for (ptrdiff_t i = 0; i < pixels; i++)
        for (int c = 0; c < 3; c++)
            row[(x + i) * step + c * channel] = rgb[c][i];
}

void KERNEL(asz_convert_shorts)(const void *job, int64_t begin, int64_t end) {
    const asz_convert_plan *p = job;
    const asz_plane *const plane = p->frame.plane;
    const asz_colour_matrix *const m = &p->frame.colours;
    const factors f = {
        vs_set(factor_of(m->luma_gain)),
        vs_set(factor_of(m->red_v)),
        vs_set(factor_of(m->green_u)),
        vs_set(factor_of(m->green_v)),
        vs_set(factor_of(m->blue_u)),
        vs_set((int16_t)rintf((128 - m->black) * m->luma_gain * LEVEL + 0.5F * (LEVEL - 1)))};
    const spacing bytes = {(int)plane[PLANE_Y].axis[0], (int)plane[PLANE_U].axis[0],
                           plane[PLANE_U].halved[0]};
    const int64_t width = p->frame.size[0];
    for (int64_t item = begin; item < end; item++) {
        const row_pair at = row_pair_at(&p->frame, item);
        const rows r = {plane_at(&plane[PLANE_Y], at.image, 0, at.y),
                        plane_at(&plane[PLANE_U], at.image, 0, at.y),
                        plane_at(&plane[PLANE_V], at.image, 0, at.y),
                        (uint8_t *)p->out.data +
                            (ptrdiff_t)(at.image * p->out.batch + at.y * p->out.axis[1]),
                        at.count,
                        plane[PLANE_Y].axis[1],
                        p->out.axis[1],
                        p->out.channel,
                        p->out.axis[0] == 1};
        /* A block reads up to three bytes past its samples. Below the last row there are none. */
        const bool is_last = at.y + at.count == p->frame.size[1];
        const int64_t blocks = max64(width - (is_last ? 2 : 0), 0) / BLOCK;
        convert(&f, &r, (ptrdiff_t)blocks, bytes);
        for (int k = 0; k < at.count; k++)
            for (int64_t x = blocks * BLOCK; x < width; x += BLOCK)
                convert_end(&f, p, at.image, x, at.y + k, r.out + k * r.out_row);
    }
}
#endif
