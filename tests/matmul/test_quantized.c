/* Products of bytes against the oracle, bit for bit; and their refusals. */
#include <math.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "matmul/calls.h"

static asz_dtype any_byte(void) { return kit_one_in(2) ? ASZ_U8 : ASZ_I8; }
static int32_t any_zero(asz_dtype dtype) {
    return (int32_t)(kit_one_in(2) ? KIT_PICK(0, 128, 255) : kit_between(0, 255)) -
           (dtype == ASZ_I8 ? 128 : 0);
}

/* Values past the dtype's range saturate, so a wide range gives mostly its two ends. */
static asz_tensor any_bytes(asz_dtype dtype, int ndim, const int64_t *shape) {
    const asz_tensor t = kit_any_input(dtype, ndim, shape, kit_one_in(2) ? ndim - 2 : -1);
    const double reach = kit_one_in(4) ? 9000 : 128, middle = kit_one_in(6)
                                                                  ? 2 * reach * KIT_PICK(-1, 1)
                                                              : dtype == ASZ_U8 ? 128
                                                                                : 0;
    kit_fill_uniform(&t, middle - reach, middle + reach);
    return t;
}

static const asz_tensor *any_row(asz_dtype dtype, int64_t count, double low, double high) {
    asz_tensor *t = kit_allocate(1, sizeof *t);
    *t = kit_any_input(dtype, 1, &count, -1);
    kit_fill_uniform(t, low, high);
    return t;
}

static void choose_scaling(quantized *q, int64_t columns, int64_t depth) {
    static const double scales[] = {0.5, 0.25, -0.5, 0, 1e-42, 3e38, NAN, INFINITY};
    const double usual = 1 / (50 * sqrt((double)depth + 1)),
                 odd = scales[kit_between(0, COUNT_OF(scales) - 1)];
    const bool is_usual = !kit_one_in(4);
    asz_quantized_options *o = &q->options;
    if (q->out.dtype == ASZ_F32 || kit_one_in(2)) {
        o->scale = any_row(ASZ_F32, kit_one_in(3) ? 1 : columns, usual / 2, usual);
        if (!is_usual)
            KIT_WITH(*o->scale, odd, usual);
    } else {
        o->multiplier = any_row(ASZ_I32, kit_one_in(3) ? 1 : columns, is_usual ? 0x1p30 : -0x1p31,
                                is_usual ? 0x1p31 : 0x1p32);
        o->shift = any_row(ASZ_I32, kit_one_in(3) ? 1 : columns, is_usual ? log2(usual) : -40,
                           is_usual ? log2(usual) + 1 : KIT_PICK(0, 40));
    }
    o->output_zero = any_zero(q->out.dtype);
    o->least = kit_one_in(3) ? (int32_t)kit_between(-200, 200) : 0;
    o->most = o->least ? o->least + (int32_t)kit_between(0, 200) : 0;
}

static void quantized_case(int64_t rows, int64_t depth, int64_t columns, int leading) {
    quantized q = {.is_matmul = kit_one_in(4)};
    int64_t out[4], x[4], b[4];
    for (int d = 0; d < leading; d++) {
        out[d] = x[d] = b[d] = kit_size(3);
        (q.is_matmul && kit_one_in(2) ? x : b)[d] = kit_one_in(2) ? 1 : out[d];
    }
    out[leading] = x[leading] = rows;
    x[leading + 1] = b[leading] = depth;
    out[leading + 1] = b[leading + 1] = columns;
    const int skipped = !q.is_matmul && leading == 0 && rows == 1 && kit_one_in(2),
              ndim = leading + 2 - skipped;
    q.x = any_bytes(any_byte(), ndim, x + skipped);
    q.weight =
        q.is_matmul ? any_bytes(ASZ_I8, ndim, b) : any_bytes(ASZ_I8, KIT_SHAPE(columns, depth));
    q.out = kit_any_output(q.is_matmul ? ASZ_I32
                                       : (asz_dtype)KIT_PICK(ASZ_U8, ASZ_I8, ASZ_I32, ASZ_F32),
                           ndim, out + skipped, -1);
    if (!q.is_matmul) {
        const double reach = kit_one_in(5) ? 3e9 : 3000;
        q.bias = kit_one_in(3) ? NULL : any_row(ASZ_I32, columns, -reach, reach);
        q.options.input_zero = any_zero(q.x.dtype);
        choose_scaling(&q, columns, depth);
    }
    check_quantized(&q, NULL);
}

static void small_products(void) {
    const int64_t rows = kit_size(KIT_PICK(3, 20, 70)), columns = kit_size(KIT_PICK(5, 80, 600));
    quantized_case(rows, kit_size(1 + 60000 / ((rows + 1) * (columns + 1))), columns,
                   KIT_PICK(0, 0, 0, 1, 2));
}

/* Several slices, and several blocks of rows. */
static void large_products(void) {
    const int64_t rows = KIT_PICK(1, 7, 200), columns = kit_between(5, rows < 9 ? 150 : 9);
    quantized_case(rows, kit_between(1000, rows < 9 ? 5000 : 1300), columns, 0);
}

/* Sums that pass 32 bits on the way. */
static void deep_products(void) {
    quantized_case(kit_between(1, 4), 65536 + KIT_PICK(0, 1, 300, 70000), kit_between(1, 9), 0);
}

TEST(quantized, products) { kit_generate(3000, small_products); }
TEST(quantized, on_threads) { kit_generate_large(100, large_products); }
TEST(quantized, deep) { kit_generate(kit_gpu ? 4 : 30, deep_products); }

TEST(quantized, no_pair_of_products_saturates) {
    const quantized q = {.out = KIT_DENSE(ASZ_I32, 7, 70),
                         .x = KIT_WITH(KIT_DENSE(ASZ_U8, 7, 128), 255),
                         .weight = KIT_WITH(KIT_DENSE(ASZ_I8, 70, 128), -128)};
    check_quantized(&q, KIT_ANSWER(&q.out, 0, -255 * 128 * 128));
}

/* The sums are 1, 3, 5, -1, -3 and -5, and are halved; the last are 1, 2, 6, -1, -2 and -6,
 * quartered. */
TEST(quantized, each_convention_has_its_own_ties) {
    const asz_tensor half = KIT_WITH(KIT_DENSE(ASZ_F32, 1), 0.5),
                     multiplier = KIT_WITH(KIT_DENSE(ASZ_I32, 1), 1 << 30),
                     shift = KIT_WITH(KIT_DENSE(ASZ_I32, 1), 0);
    quantized q = {.out = KIT_DENSE(ASZ_I8, 36),
                   .x = KIT_WITH(KIT_DENSE(ASZ_I8, 1), 1),
                   .weight = KIT_WITH(KIT_DENSE(ASZ_I8, 36, 1), 1, 3, 5, -1, -3, -5),
                   .options = {.scale = &half}};
    check_quantized(&q, KIT_ANSWER(&q.out, 0, 0, 2, 2, 0, -2, -2));
    q.options = (asz_quantized_options){.multiplier = &multiplier, .shift = &shift};
    check_quantized(&q, KIT_ANSWER(&q.out, 0, 1, 2, 3, 0, -1, -2));
    KIT_WITH(shift, -1);
    KIT_WITH(q.weight, 1, 2, 6, -1, -2, -6);
    check_quantized(&q, KIT_ANSWER(&q.out, 0, 1, 1, 2, 0, -1, -2));
}

TEST(quantized, refusals) {
    const asz_context *ctx = kit_listening();
    const asz_tensor out = KIT_DENSE(ASZ_U8, 2, 4), reals = KIT_DENSE(ASZ_F32, 2, 4),
                     x = KIT_DENSE(ASZ_I8, 2, 3), weight = KIT_DENSE(ASZ_I8, 4, 3),
                     scale = KIT_DENSE(ASZ_F32, 4), three = KIT_DENSE(ASZ_F32, 3),
                     words = KIT_DENSE(ASZ_I32, 4), b = asz_transpose(&weight, 0, 1);
#define WITH(...) \
    asz_linear_quantized(ctx, &out, &x, &weight, NULL, &(asz_quantized_options){__VA_ARGS__})
    REFUSED(WITH(0), ASZ_ERR_ARGUMENT, "linear_quantized: an out of 8 bits needs either");
    REFUSED(WITH(.scale = &scale, .multiplier = &words, .shift = &words), ASZ_ERR_ARGUMENT,
            "either");
    REFUSED(WITH(.multiplier = &words), ASZ_ERR_ARGUMENT, "a multiplier and a shift");
    REFUSED(WITH(.scale = &scale, .input_zero = 128), ASZ_ERR_ARGUMENT,
            "input_zero is 128, which x's dtype i8");
    REFUSED(WITH(.scale = &scale, .output_zero = -1), ASZ_ERR_ARGUMENT, "output_zero is -1");
    REFUSED(WITH(.scale = &scale, .least = 1), ASZ_ERR_ARGUMENT, "least is 1 but most is 0");
    REFUSED(WITH(.scale = &three), ASZ_ERR_SHAPE, "scale has shape [3]");
    REFUSED(WITH(.scale = &words), ASZ_ERR_DTYPE, "scale has dtype i32");
    REFUSED(WITH(.scale = &scale, .reserved = {1}), ASZ_ERR_ARGUMENT, "reserved");
    REFUSED(asz_linear_quantized(ctx, &reals, &x, &weight, NULL, NULL), ASZ_ERR_ARGUMENT,
            "f32 needs a scale");
    REFUSED(asz_matmul(ctx, &reals, &x, &b), ASZ_ERR_DTYPE,
            "out has dtype f32 but must have one of i32");
}
