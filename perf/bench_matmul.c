#include "bench.h"
#include "core/dtype.h"

typedef struct {
    asz_tensor out, a, b, bias, grad_a, grad_b;
    asz_linear_options options;
    const asz_blas *blas;
} product;

static asz_status linear(const asz_context *ctx, const void *arguments) {
    const product *p = arguments;
    asz_context context = *ctx;
    context.blas = p->blas;
    return asz_linear(&context, &p->out, &p->a, &p->b, &p->bias, &p->options);
}

static asz_status linear_backward(const asz_context *ctx, const void *arguments) {
    const product *p = arguments;
    return asz_linear_backward(ctx, &p->grad_a, &p->grad_b, &p->bias, &p->out, &p->a, &p->b);
}

static asz_status matmul(const asz_context *ctx, const void *arguments) {
    const product *p = arguments;
    return asz_matmul(ctx, &p->out, &p->a, &p->b);
}

static asz_status linear_quantized(const asz_context *ctx, const void *arguments) {
    static const float gain = 0.001F;
    const product *p = arguments;
    const asz_tensor scale = ASZ_TENSOR(&gain, ASZ_F32, 1);
    return asz_linear_quantized(ctx, &p->out, &p->a, &p->b, &p->bias,
                                &(asz_quantized_options){.input_zero = 3, .scale = &scale});
}

static void measure_product(asz_status (*call)(const asz_context *, const void *), const product *p,
                            int passes) {
    const double fmas = passes * (double)asz_numel(&p->out) * (double)p->a.shape[p->a.ndim - 1];
    measure(&(workload){call, p, fmas, "FMA",
                        passes * (bytes_of(&p->out) + bytes_of(&p->a) + bytes_of(&p->b)), fmas,
                        p->a.dtype == ASZ_F64});
}

typedef enum { PLAIN, GELU, BACKWARD, THRESHOLD_OURS, THRESHOLD_BLAS } variant;

static void bench_linear(asz_dtype dtype, int64_t rows, int64_t in, int64_t out, variant how) {
    static const char *const names[] = {"", " gelu", " backward", " threshold, ours",
                                        " threshold, OpenBLAS"};
    if (!selected("linear %s %lldx%lldx%lld%s", dtype_name(dtype), (long long)rows, (long long)in,
                  (long long)out, names[how]))
        return;
    const product p = {RANDOM(dtype, rows, out),
                       RANDOM(dtype, rows, in),
                       RANDOM(dtype, out, in),
                       RANDOM(dtype, out),
                       RANDOM(dtype, rows, in),
                       RANDOM(dtype, out, in),
                       {how == GELU ? ASZ_ACT_GELU : ASZ_ACT_NONE},
                       how == THRESHOLD_BLAS ? asz_openblas() : NULL};
    measure_product(how == BACKWARD ? linear_backward : linear, &p, how == BACKWARD ? 2 : 1);
}

static void bench_quantized(int64_t rows, int64_t in, int64_t out) {
    if (selected("linear u8 %lldx%lldx%lld", (long long)rows, (long long)in, (long long)out))
        measure_product(linear_quantized,
                        &(product){.out = RANDOM(ASZ_U8, rows, out),
                                   .a = RANDOM(ASZ_U8, rows, in),
                                   .b = RANDOM(ASZ_I8, out, in),
                                   .bias = RANDOM(ASZ_I32, out)},
                        1);
}

static void bench_batch(int64_t batch, int64_t rows, int64_t depth, int64_t columns) {
    if (selected("matmul %lld of %lldx%lldx%lld", (long long)batch, (long long)rows,
                 (long long)depth, (long long)columns))
        measure_product(matmul,
                        &(product){.out = RANDOM(ASZ_F32, batch, rows, columns),
                                   .a = RANDOM(ASZ_F32, batch, rows, depth),
                                   .b = RANDOM(ASZ_F32, batch, depth, columns)},
                        1);
}

void bench_matmul(void) {
    static const int64_t shapes[][3] = {{1, 4, 4},        {1, 256, 256},     {8, 256, 256},
                                        {64, 64, 64},     {1, 1024, 1024},   {1, 4096, 4096},
                                        {300, 256, 1024}, {1024, 1024, 1024}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (asz_dtype dtype = ASZ_F32; dtype <= ASZ_BF16; dtype++)
            bench_linear(dtype, shapes[i][0], shapes[i][1], shapes[i][2], PLAIN);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        bench_quantized(shapes[i][0], shapes[i][1], shapes[i][2]);
    bench_quantized(16, 1024, 1024);
    bench_quantized(48, 1024, 1024);
    bench_linear(ASZ_F32, 300, 256, 1024, GELU);
    bench_linear(ASZ_F32, 300, 256, 1024, BACKWARD);
    bench_linear(ASZ_F32, 32, 64, 64, BACKWARD);
    for (int64_t side = 256; side <= 1024 && asz_openblas(); side *= 2) {
        bench_linear(ASZ_F32, side, side, side, THRESHOLD_OURS);
        bench_linear(ASZ_F32, side, side, side, THRESHOLD_BLAS);
    }
    bench_batch(4096, 4, 4, 4);
    bench_batch(1024, 16, 16, 16);
    bench_batch(12, 197, 64, 197);
    bench_batch(1, 1, 1024, 1024);
    bench_batch(1, 512, 512, 512);
    bench_batch(1, 1, 4096, 1);
    bench_batch(64, 1, 1024, 1);
    bench_batch(1, 3, 4096, 3);
    bench_batch(1, 6, 4096, 12);
}
