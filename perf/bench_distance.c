#include <math.h>

#include "bench.h"

typedef enum { CDIST, BACKWARD, PDIST, KNN } call_kind;

typedef struct {
    const char *name;
    int64_t rows, columns, dimensions;
    asz_distance_options options;
    call_kind kind;
    asz_dtype dtype; /* 0 means f32 */
    int64_t neighbours;
    int64_t clusters; /* tight and far apart */
    bool on_a_path;   /* the points are in order along it */
    bool shuffled;    /* or are not */
    int equal_one_in; /* of y's points are the same one, amid the queries */
} distance_row;

typedef struct {
    const distance_row *row;
    asz_tensor out, x, y, indices, grad_x, grad_y;
} measuring;

static asz_status run(const asz_context *ctx, const void *arguments) {
    const measuring *m = arguments;
    switch (m->row->kind) {
    case BACKWARD:
        return asz_cdist_backward(ctx, &m->grad_x, &m->grad_y, &m->out, &m->x, &m->y, &m->out,
                                  &m->row->options);
    case PDIST:
        return asz_pdist(ctx, &m->out, &m->x, &m->row->options);
    case KNN:
        return asz_knn(ctx, &m->out, &m->indices, &m->x, &m->y, &m->row->options);
    default:
        return asz_cdist(ctx, &m->out, &m->x, &m->y, &m->row->options);
    }
}

static asz_tensor points_for(const distance_row *row, int64_t count) {
    const asz_dtype dtype = row->dtype ? row->dtype : ASZ_F32;
    const asz_tensor points = random_tensor(dtype, 2, (const int64_t[]){count, row->dimensions}, -1,
                                            0, dtype == ASZ_U8 ? 255 : 1);
    for (int64_t i = 0; i < count && row->clusters; i++) {
        const float cluster = floorf(random_share() * (float)row->clusters);
        for (int64_t k = 0; k < row->dimensions; k++)
            ((float *)points.data)[i * row->dimensions + k] +=
                1000 * sinf((cluster + 1) * (float)(k * k + 1));
    }
    float *const at = points.data;
    for (int64_t i = 0; i < count && row->on_a_path; i++) {
        const float along = row->shuffled ? random_share() : (float)i / (float)count;
        for (int64_t k = 0; k < row->dimensions; k++)
            at[i * row->dimensions + k] = k ? sinf(along * (float)(k % 3)) : 10 * along;
    }
    for (int64_t i = 0; row->equal_one_in && count == row->columns && i < count * row->dimensions;
         i++)
        at[i] = i / row->dimensions % row->equal_one_in ? at[i] : 0.5F;
    return points;
}

static void bench_row(const distance_row *row) {
    if (!selected("%s %lldx%lldx%lld", row->name, (long long)row->rows, (long long)row->columns,
                  (long long)row->dimensions))
        return;
    const asz_dtype result = row->dtype == ASZ_F64 ? ASZ_F64 : ASZ_F32;
    const int64_t pairs =
        row->kind == PDIST ? row->rows * (row->rows - 1) / 2 : row->rows * row->columns;
    measuring m = {.row = row, .x = points_for(row, row->rows), .y = points_for(row, row->columns)};
    m.out = row->kind == PDIST
                ? RANDOM(result, pairs)
                : RANDOM(result, row->rows, row->kind == KNN ? row->neighbours : row->columns);
    m.indices = RANDOM(ASZ_I64, row->rows, row->neighbours);
    if (row->kind == BACKWARD) {
        m.grad_x = points_for(row, row->rows);
        m.grad_y = points_for(row, row->columns);
        if (asz_cdist(NULL, &m.out, &m.x, &m.y, &row->options) != ASZ_OK)
            return;
    }
    const double passes = row->kind == BACKWARD ? 2 : 1;
    measure(&(workload){run, &m, (double)pairs, "pair",
                        passes * (bytes_of(&m.out) + bytes_of(&m.x) + bytes_of(&m.y)),
                        passes * (double)pairs * (double)row->dimensions, result == ASZ_F64});
}

void bench_distance(void) {
#define P(power) .options = {.metric = ASZ_METRIC_MINKOWSKI, .p = (power) }
#define DIRECT .options.method = ASZ_METHOD_DIRECT
#define MATMUL .options.method = ASZ_METHOD_MATMUL
    static const distance_row rows[] = {
        {"cdist", 2048, 2048, 3, P(2)},
        {"cdist", 133, 97280, 12, P(2)},
        {"cdist", 1, 20000, 128, P(2)},
        {"cdist method direct", 1024, 1024, 16, DIRECT},
        {"cdist method matmul", 1024, 1024, 16, MATMUL},
        {"cdist method direct", 1024, 1024, 32, DIRECT},
        {"cdist method matmul", 1024, 1024, 32, MATMUL},
        {"cdist method direct", 1024, 1024, 64, DIRECT},
        {"cdist method matmul", 1024, 1024, 64, MATMUL},
        {"cdist method direct", 96, 4096, 256, DIRECT},
        {"cdist method matmul", 96, 4096, 256, MATMUL},
        {"cdist method direct", 1024, 1024, 256, DIRECT},
        {"cdist method matmul", 1024, 1024, 256, MATMUL},
        {"cdist method auto, 4 clusters", 1024, 1024, 64, .clusters = 4},
        {"cdist method auto, 50 clusters", 1024, 1024, 64, .clusters = 50},
        {"cdist method auto, 100 clusters", 1024, 1024, 64, .clusters = 100},
        {"cdist f64", 1024, 1024, 64, .dtype = ASZ_F64},
        {"cdist u8", 1024, 1024, 128, .dtype = ASZ_U8},
        {"cdist p=1", 1024, 1024, 64, P(1)},
        {"cdist p=inf", 1024, 1024, 64, P(HUGE_VAL)},
        {"cdist p=3", 1024, 1024, 64, P(3)},
        {"cdist p=1.5", 256, 1024, 64, P(1.5)},
        {"cdist p=2.7", 256, 1024, 64, P(2.7)},
        {"cdist cosine", 1024, 1024, 64, .options.metric = ASZ_METRIC_COSINE},
        {"cdist hamming", 1024, 1024, 32, .options.metric = ASZ_METRIC_HAMMING, .dtype = ASZ_U8},
        {"cdist backward method direct", 133, 97280, 12, DIRECT, .kind = BACKWARD},
        {"cdist backward method matmul", 133, 97280, 12, MATMUL, .kind = BACKWARD},

        {"cdist backward method direct", 1000, 1000, 32, DIRECT, .kind = BACKWARD},
        {"cdist backward method matmul", 1000, 1000, 32, MATMUL, .kind = BACKWARD},
        {"cdist backward", 2500, 2500, 256, .kind = BACKWARD},
        {"cdist backward p=1", 1024, 1024, 64, P(1), .kind = BACKWARD},
        {"cdist backward", 4, 4096, 256, .kind = BACKWARD},
        {"pdist", 2048, 2048, 64, .kind = PDIST},
        {"knn k=1", 4096, 4096, 64, .kind = KNN, .neighbours = 1},
        {"knn k=1", 5000, 5000, 3, .kind = KNN, .neighbours = 1},
        {"knn k=1", 100000, 16, 3, .kind = KNN, .neighbours = 1},
        {"knn k=2", 100000, 16, 3, .kind = KNN, .neighbours = 2},
        {"knn k=16", 2000, 20000, 3, .kind = KNN, .neighbours = 16},
        {"knn k=16, a path, shuffled", 2000, 20000, 3, .kind = KNN, .neighbours = 16,
         .on_a_path = true, .shuffled = true},
        {"knn k=16, a path", 2000, 20000, 3, .kind = KNN, .neighbours = 16, .on_a_path = true},
        {"knn k=16, all equal", 2000, 20000, 3, .kind = KNN, .neighbours = 16, .equal_one_in = 1},
        {"knn k=16, a third equal", 2000, 20000, 3, .kind = KNN, .neighbours = 16,
         .equal_one_in = 3},
        {"knn k=16", 2000, 20000, 64, .kind = KNN, .neighbours = 16},
        {"knn k=16, a path, shuffled", 2000, 20000, 64, .kind = KNN, .neighbours = 16,
         .on_a_path = true, .shuffled = true},
        {"knn k=16, a path", 2000, 20000, 64, .kind = KNN, .neighbours = 16, .on_a_path = true},
        {"knn k=16, all equal", 2000, 20000, 64, .kind = KNN, .neighbours = 16, .equal_one_in = 1},
        {"knn k=16, a third equal", 2000, 20000, 64, .kind = KNN, .neighbours = 16,
         .equal_one_in = 3},
        {"knn k=9", 784, 4000, 384, .kind = KNN, .neighbours = 9},
        {"knn k=200", 1, 5000, 3, .kind = KNN, .neighbours = 200},
        {"knn k=10", 1, 1000000, 64, .kind = KNN, .neighbours = 10},
        {"knn k=1000", 256, 50000, 64, .kind = KNN, .neighbours = 1000},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        bench_row(&rows[i]);
}
