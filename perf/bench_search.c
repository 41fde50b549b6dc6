#include <math.h>

#include "bench.h"

typedef enum { BRUTE_FORCE, BUILD, IN_TREE, FARTHEST } call_kind;

typedef struct {
    const char *name;
    call_kind kind;
    int64_t queries, points, dimensions, k;
    double radius; /* 0 means none */
    asz_distance_options metric;
    asz_dtype dtype; /* of the points; 0 means f32 */
    bool counts;
} search_row;

typedef struct {
    const search_row *row;
    asz_tensor distances, indices, counts, queries, points, tree;
} searching;

static asz_status run(const asz_context *ctx, const void *arguments) {
    const searching *s = arguments;
    const search_row *row = s->row;
    if (row->kind == BUILD)
        return asz_tree_build(ctx, &s->tree, &s->points);
    if (row->kind == FARTHEST)
        return asz_farthest_points(ctx, &s->indices, &s->distances, &s->points, 0);
    return (row->kind == IN_TREE ? asz_tree_search : asz_search)(
        ctx, &s->distances, &s->indices, row->counts ? &s->counts : NULL, &s->queries,
        row->kind == IN_TREE ? &s->tree : &s->points, row->radius > 0 ? row->radius : HUGE_VAL,
        &(asz_search_options){.distance = row->metric});
}

static asz_tensor points_of(asz_dtype dtype, int64_t count, int64_t dimensions) {
    return random_tensor(dtype, 2, (const int64_t[]){count, dimensions}, -1, 0,
                         dtype == ASZ_U8   ? 255.0F
                         : dtype == ASZ_I8 ? 127.0F
                                           : 1.0F);
}

static void bench_row(const search_row *row) {
    if (!selected("%s k=%lld %lldx%lldx%lld", row->name, (long long)row->k, (long long)row->queries,
                  (long long)row->points, (long long)row->dimensions))
        return;
    const bool thins = row->kind == FARTHEST, has_tree = row->kind == BUILD || row->kind == IN_TREE;
    searching s = {
        .row = row,
        .distances = thins ? RANDOM(ASZ_F32, row->points) : RANDOM(ASZ_F32, row->queries, row->k),
        .indices = thins ? RANDOM(ASZ_I32, row->k) : RANDOM(ASZ_I32, row->queries, row->k),
        .counts = RANDOM(ASZ_I32, row->queries),
        .queries = points_of(row->metric.metric == ASZ_METRIC_HAMMING ? ASZ_U8 : ASZ_F32,
                             row->queries, row->dimensions),
        .points = points_of(row->dtype ? row->dtype : ASZ_F32, row->points, row->dimensions)};
    s.tree = RANDOM(ASZ_U8, has_tree ? asz_tree_bytes(&s.points) : 0);
    if (has_tree && asz_tree_build(NULL, &s.tree, &s.points) != ASZ_OK)
        return;
    const double pairs = (double)row->points * (double)(thins ? row->k : row->queries);
    measure(&(workload){
        run, &s, !has_tree ? pairs : (double)(row->kind == BUILD ? row->points : row->queries),
        !has_tree            ? "pair"
        : row->kind == BUILD ? "point"
                             : "query",
        bytes_of(&s.points) + bytes_of(&s.queries) + bytes_of(&s.distances),
        has_tree ? 0 : pairs * (double)row->dimensions, false});
}

void bench_search(void) {
#define ONE_QUERY(name, of, ...) \
    { "search " name, BRUTE_FORCE, 1, 200000, 384, 10, .metric = {__VA_ARGS__}, .dtype = (of) }
    static const search_row rows[] = {
        {"tree build", BUILD, 0, 100000, 3, .k = 0},
        {"tree search", IN_TREE, 100000, 100000, 3, .k = 1},
        {"tree search", IN_TREE, 100000, 100000, 3, .k = 8},
        {"tree search", IN_TREE, 2000, 20000, 8, .k = 1},
        {"tree search within 0.04", IN_TREE, 4096, 100000, 3, 32, .radius = 0.04},
        {"tree search, counted", IN_TREE, 4096, 100000, 3, 0, 0.04, .counts = true},
        {"search within 0.04, counted", BRUTE_FORCE, 512, 100000, 3, 32, 0.04, .counts = true},
        {"farthest", FARTHEST, 0, 100000, 3, .k = 1024},
        {"farthest", FARTHEST, 0, 10000, 128, .k = 100},
        ONE_QUERY("dot", ASZ_F32, .metric = ASZ_METRIC_NEGATIVE_DOT),
        ONE_QUERY("dot f16", ASZ_F16, .metric = ASZ_METRIC_NEGATIVE_DOT),
        ONE_QUERY("dot i8", ASZ_I8, .metric = ASZ_METRIC_NEGATIVE_DOT),
        ONE_QUERY("Euclidean bf16", ASZ_BF16, .metric = ASZ_METRIC_EUCLIDEAN),
        ONE_QUERY("cosine", ASZ_F32, .metric = ASZ_METRIC_COSINE),
        ONE_QUERY("cosine f16", ASZ_F16, .metric = ASZ_METRIC_COSINE),
        ONE_QUERY("cosine i8", ASZ_I8, .metric = ASZ_METRIC_COSINE),
        ONE_QUERY("p=1 u8", ASZ_U8, .metric = ASZ_METRIC_MINKOWSKI, .p = 1),
        ONE_QUERY("p=inf f16", ASZ_F16, .metric = ASZ_METRIC_MINKOWSKI, .p = HUGE_VAL),
        {"search Hamming", BRUTE_FORCE, 1, 1000000, 32, 10,
         .metric = {.metric = ASZ_METRIC_HAMMING}, .dtype = ASZ_U8},
        {"search Hamming", BRUTE_FORCE, 1, 50000, 61, 10, .metric = {.metric = ASZ_METRIC_HAMMING},
         .dtype = ASZ_U8},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        bench_row(&rows[i]);
}
