#include "bench.h"

typedef struct {
    const char *name;
    int64_t queries, heads, channels; /* no queries: each pixel, looking near itself */
    asz_dtype dtype;
    bool backward;
} attention_row;

typedef struct {
    asz_tensor out, inputs[3], gradients[3];
    bool backward;
} attending;

static const asz_level levels[] = {{80, 80, 4}, {40, 40, 4}, {20, 20, 4}};
enum { LEVELS = 3, PIXELS = 8400, POINTS = 12 };

static asz_status attend(const asz_context *ctx, const void *arguments) {
    const attending *a = arguments;
    const asz_tensor *in = a->inputs, *of = a->gradients;
    return a->backward ? asz_deformable_attention_backward(ctx, of, of + 1, of + 2, &a->out, in,
                                                           in + 1, in + 2, levels, LEVELS)
                       : asz_deformable_attention(ctx, &a->out, in, in + 1, in + 2, levels, LEVELS);
}

static void look_nearby(float *xy, int64_t heads) {
    for (const asz_level *own = levels; own < levels + LEVELS; own++) {
        for (int64_t i = 0; i < own->height * own->width * heads * POINTS * 2; i++) {
            const int64_t pixel = i / (heads * POINTS * 2),
                          at = i % 2 ? pixel / own->width : pixel % own->width;
            const asz_level *level = &levels[i / 2 % POINTS / levels->points];
            *xy++ = ((float)at + 0.5F) / (float)own->width +
                    (8 * random_share() - 4) / (float)level->width;
        }
    }
}

static void bench_attention(const attention_row *row) {
    const int64_t queries = row->queries ? row->queries : PIXELS;
    if (!selected("attention %s %lldx%lldx%lld", row->name, (long long)queries,
                  (long long)row->heads, (long long)row->channels))
        return;
    attending a = {
        RANDOM(row->dtype, 1, queries, row->heads, row->channels),
        {RANDOM(row->dtype, 1, PIXELS, row->heads, row->channels),
         random_tensor(ASZ_F32, 5, (const int64_t[]){1, queries, row->heads, POINTS, 2}, -1, 0, 1),
         RANDOM(ASZ_F32, 1, queries, row->heads, POINTS)},
        .backward = row->backward};
    if (!row->queries)
        look_nearby(a.inputs[1].data, row->heads);
    for (int i = 0; i < 3 && row->backward; i++)
        a.gradients[i] = random_tensor(ASZ_F32, a.inputs[i].ndim, a.inputs[i].shape, -1, 0, 0);
    const double points = (double)asz_numel(&a.inputs[2]);
    measure(&(workload){attend, &a, points, "point", bytes_of(&a.out) + 3 * bytes_of(&a.inputs[2]),
                        (row->backward ? 8 : 4) * points * (double)row->channels, false});
}

typedef struct {
    const char *name;
    int64_t channels, height, width, boxes, bins;
    int32_t samples;
    int interleaved; /* 1: the image; 2: the bins too */
    asz_dtype dtype;
    bool backward;
    bool any_size; /* else of 14 to 28 pixels, as a feature pyramid assigns them to a level */
} roi_row;

typedef struct {
    const roi_row *row;
    asz_tensor bins, image, boxes;
} aligning;

static asz_status align(const asz_context *ctx, const void *arguments) {
    const aligning *a = arguments;
    const asz_roi_options options = {.samples = a->row->samples};
    return a->row->backward
               ? asz_roi_align_backward(ctx, &a->image, &a->bins, &a->boxes, NULL, &options)
               : asz_roi_align(ctx, &a->bins, &a->image, &a->boxes, NULL, &options);
}

static void bench_roi(const roi_row *row) {
    if (!selected("roi %s %lldx%lldx%lld", row->name, (long long)row->channels,
                  (long long)row->height, (long long)row->width))
        return;
    const aligning a = {
        row,
        random_tensor(row->dtype, 4,
                      (const int64_t[]){row->boxes, row->channels, row->bins, row->bins},
                      row->interleaved > 1 ? 1 : -1, -1, 1),
        random_tensor(row->dtype, 4, (const int64_t[]){1, row->channels, row->height, row->width},
                      row->interleaved ? 1 : -1, -1, 1),
        RANDOM(ASZ_F32, row->boxes, 4)};
    for (int64_t i = 0; i < 2 * row->boxes; i++) {
        float *start = (float *)a.boxes.data + i / 2 * 4 + i % 2;
        const float size = (float)(i % 2 ? row->height : row->width),
                    side = row->any_size ? size * random_share() * random_share()
                                         : 14 + 14 * random_share();
        start[0] = (size - side) * random_share(), start[2] = start[0] + side;
    }
    measure(&(workload){align, &a, (double)asz_numel(&a.bins), "bin",
                        bytes_of(&a.bins) + bytes_of(&a.image), 0, false});
}

void bench_detection(void) {
    static const attention_row of_attention[] = {
        {"f32", 300, 8, 32, ASZ_F32},
        {"f32", 0, 8, 32, ASZ_F32},
        {"f16", 0, 8, 32, ASZ_F16},
        {"f32", 0, 8, 16, ASZ_F32},
        {"f32", 0, 6, 24, ASZ_F32},
        {"f32", 0, 4, 64, ASZ_F32},
        {"backward", 0, 8, 32, ASZ_F32, true},
    };
    static const roi_row of_roi[] = {
        {"planar", 256, 100, 152, 300, 7, 2, 0, ASZ_F32},
        {"planar, any size", 256, 100, 152, 300, 7, 2, 0, ASZ_F32, .any_size = true},
        {"planar f16", 256, 100, 152, 300, 7, 2, 0, ASZ_F16},
        {"planar, adaptive", 256, 100, 152, 300, 7, 0, 0, ASZ_F32},
        {"planar", 256, 128, 128, 300, 7, 2, 0, ASZ_F32},
        {"planar, masks", 1, 800, 1216, 100, 28, 0, 0, ASZ_F32, .any_size = true},
        {"planar, crops", 3, 720, 1280, 8, 224, 1, 0, ASZ_F32, .any_size = true},
        {"channels-last", 256, 100, 152, 300, 7, 2, 2, ASZ_F32},
        {"channels-last f16", 256, 100, 152, 300, 7, 2, 2, ASZ_F16},
        {"channels-last to planar", 256, 100, 152, 300, 7, 2, 1, ASZ_F32},
        {"backward, planar", 256, 100, 152, 300, 7, 2, 0, ASZ_F32, true},
        {"backward, channels-last", 256, 100, 152, 300, 7, 2, 2, ASZ_F32, true},
    };
    for (size_t i = 0; i < sizeof of_attention / sizeof *of_attention; i++)
        bench_attention(&of_attention[i]);
    for (size_t i = 0; i < sizeof of_roi / sizeof *of_roi; i++)
        bench_roi(&of_roi[i]);
}
