#include <math.h>

#include "bench.h"
#include "core/dtype.h"

typedef struct {
    asz_tensor out, input, map, grad_input, grad_grid;
    asz_sample_options options;
} sampling;

static asz_status forward(const asz_context *ctx, const void *arguments) {
    const sampling *s = arguments;
    return (s->map.ndim == 3 ? asz_warp : asz_grid_sample)(ctx, &s->out, &s->input, &s->map,
                                                           &s->options);
}

static asz_status backward(const asz_context *ctx, const void *arguments) {
    const sampling *s = arguments;
    const asz_tensor *grad_input = s->grad_input.data ? &s->grad_input : NULL;
    return asz_grid_sample_backward(ctx, grad_input, &s->grad_grid, &s->out, &s->input, &s->map,
                                    &s->options);
}

typedef enum { LENS, ZOOMED_OUT, TURNED, SCATTERED, WINDOWS, HOMOGRAPHY } pattern;

typedef struct {
    const char *name;
    int64_t input[5], points[3]; /* a volume has five sizes; no points means the input's own */
    asz_dtype from, to;          /* 0 means f32, and the input's */
    bool interleaved, to_planar, backward, grid_only, wide;
    pattern pattern;
    asz_sample_options options;
} sample_row;

static void fill_grid(const asz_tensor *grid, const sample_row *row) {
    const int dims = grid->ndim - 2;
    float *point = grid->data, centre[2] = {0, 0};
    for (int64_t i = 0; i < asz_numel(grid) / dims && row->pattern != SCATTERED;
         i++, point += dims) {
        float p[3] = {0}, square = 0;
        int64_t rest = i;
        for (int a = 0; a < dims; a++) {
            const int64_t size = grid->shape[dims - a];
            p[a] = 2 * (float)(rest % size) / (float)(size - 1) - 1;
            square += p[a] * p[a];
            rest /= size;
        }
        for (int a = 0; a < dims; a++) {
            if (row->pattern == WINDOWS && square == 2 && p[0] + p[1] < 0)
                centre[a % 2] = 2 * random_share() - 1;
            if (row->pattern == WINDOWS)
                point[a] = centre[a % 2] + 8 * p[a] / (float)row->input[3 - a];
            else if (row->pattern == TURNED)
                point[a] = 0.7F * (p[a] + (a ? -p[0] : p[1]));
            else
                point[a] = p[a] * (row->pattern == LENS ? 0.9F + 0.08F * square : 2);
        }
    }
}

static void bench_row(const sample_row *row) {
    if (!selected("sample %s", row->name))
        return;
    const int dims = row->input[4] ? 3 : 2, innermost = row->interleaved ? 1 : -1;
    const asz_dtype from = row->from ? row->from : ASZ_F32;
    int64_t out[5] = {row->input[0], row->input[1]}, grid[5] = {row->input[0]};
    for (int d = 0; d < dims; d++)
        out[d + 2] = grid[d + 1] = row->points[0] ? row->points[d] : row->input[d + 2];
    grid[dims + 1] = dims;

    sampling s = {.options = row->options};
    s.input = random_tensor(from, dims + 2, row->input, innermost, 0, 255);
    s.out = random_tensor(row->to ? row->to : from, dims + 2, out, row->to_planar ? -1 : innermost,
                          0, 1);
    if (row->pattern == HOMOGRAPHY) {
        static const float birds_eye[] = {0.8F, 0.1F, 0, 0.02F, 0.8F, 0, 0.03F, 0.2F, 1};
        s.map = ASZ_TENSOR(birds_eye, ASZ_F32, 1, 3, 3);
    } else {
        s.map = random_tensor(ASZ_F32, dims + 2, grid, -1, -1, 1);
        fill_grid(&s.map, row);
    }
    const double points = (double)asz_numel(&s.out) / (double)out[1];
    double bytes =
        fmin(bytes_of(&s.input), 4 * bytes_of(&s.out)) + bytes_of(&s.out) + bytes_of(&s.map);
    if (row->backward) {
        s.grad_grid = random_tensor(from, dims + 2, grid, -1, 0, 0);
        bytes += bytes_of(&s.grad_grid);
    }
    if (row->backward && !row->grid_only) {
        s.grad_input = random_tensor(from, dims + 2, row->input, innermost, 0, 0);
        bytes += bytes_of(&s.grad_input);
    }
    measure(&(workload){row->backward ? backward : forward, &s, points, "point", bytes, 0,
                        from == ASZ_F64, row->wide});
}

void bench_sample(void) {
#define FRAME(channels) .input = { 1, channels, 720, 1280 }
#define NEAREST .options.interpolation = ASZ_INTERP_NEAREST
#define CUBIC .options.interpolation = ASZ_INTERP_CUBIC
#define ATTENTION \
    .input = {8, 32, 80, 80}, .points = {300, 4}, .interleaved = true, .pattern = SCATTERED
    static const sample_row rows[] = {
        {"linear 3x720x1280", FRAME(3)},
        {"linear 3x720x1280, 64-bit lanes", FRAME(3), .wide = true},
        {"linear 1x720x1280", FRAME(1)},
        {"nearest 3x720x1280", FRAME(3), NEAREST},
        {"cubic 3x720x1280", FRAME(3), CUBIC},
        {"features 64x128x128", .input = {1, 64, 128, 128}},
        {"features 128x128x64", .input = {1, 64, 128, 128}, .interleaved = true},
        {"attention", ATTENTION},
        {"flow lookup", .input = {2852, 1, 46, 62}, .points = {9, 9}, .pattern = WINDOWS},
        {"volume 96x96x96", .input = {1, 1, 96, 96, 96}},
        {"cubic volume 48x48x48", .input = {1, 1, 48, 48, 48}, CUBIC},
        {"f32 720x1280x3", FRAME(3), .interleaved = true},
        {"f64 3x360x640", .input = {1, 3, 360, 640}, .from = ASZ_F64},
        {"f16 3x720x1280", FRAME(3), .from = ASZ_F16},
        {"u16 1x720x1280", FRAME(1), .from = ASZ_U16},
        {"u8 720x1280x3", FRAME(3), .from = ASZ_U8, .interleaved = true},
        {"u8 720x1280x3 to planar f16", FRAME(3), .from = ASZ_U8, .to = ASZ_F16,
         .interleaved = true, .to_planar = true},
        {"u8 720x1280x3, nearest", FRAME(3), .from = ASZ_U8, .interleaved = true, NEAREST},
        {"u8 720x1280x3, cubic", FRAME(3), .from = ASZ_U8, .interleaved = true, CUBIC},
        {"u8 720x1280x3, homography", FRAME(3), .from = ASZ_U8, .interleaved = true,
         .pattern = HOMOGRAPHY},
        {"u8 480x752x1", .input = {1, 1, 480, 752}, .from = ASZ_U8},
        {"turned 3x720x1280", FRAME(3), .pattern = TURNED},
        {"mostly outside, constant", FRAME(3), .pattern = ZOOMED_OUT},
        {"mostly outside, border", FRAME(3), .pattern = ZOOMED_OUT,
         .options.padding = ASZ_PAD_BORDER},
        {"mostly outside, reflection", FRAME(3), .pattern = ZOOMED_OUT,
         .options.padding = ASZ_PAD_REFLECTION},
        {"backward 3x720x1280", FRAME(3), .backward = true},
        {"backward 3x128x128, grid only", .input = {1, 3, 128, 128}, .backward = true,
         .grid_only = true},
        {"backward attention", ATTENTION, .backward = true},
        {"backward volume", .input = {1, 1, 96, 96, 96}, .backward = true},
        {"four points", .input = {1, 1, 8, 8}, .points = {2, 2}, .pattern = TURNED},
    };
    for (int i = 0; i < COUNT_OF(rows); i++)
        bench_row(&rows[i]);
}
