/* Products that other libraries get wrong, and refusals. */
#include <math.h>

#include "kit/tensors.h"
#include "kit/test.h"
#include "matmul/calls.h"

#define EACH_FLOAT(dtype) for (asz_dtype dtype = ASZ_F32; (dtype) <= ASZ_BF16; (dtype)++)

/* One element, repeated with stride 0. */
static asz_tensor constant(asz_dtype dtype, double value, int ndim, const int64_t *shape) {
    return KIT_WITH(kit_strided(dtype, ndim, shape, (const int64_t[ASZ_MAX_DIMS]){0}), value);
}

TEST(matmul_cases, beta_is_applied_once_without_terms) {
    EACH_FLOAT(dtype) {
        for (int blas = 0; blas < 2; blas++) {
            const asz_tensor c = KIT_WITH(KIT_DENSE(dtype, 2), 1, 2);
            check_product(&(product){ADDMV, c, KIT_DENSE(dtype, 2, 0), KIT_DENSE(dtype, 0), &c,
                                     blas ? NAN : 3, 5, .with_blas = blas},
                          KIT_ANSWER(&c, 0, 5, 10));
        }
    }
}

TEST(matmul_cases, what_is_not_needed_is_not_touched) {
    static const float read_only[2] = {1, 2};
    const asz_tensor c = ASZ_TENSOR(read_only, ASZ_F32, 2), a = KIT_DENSE(ASZ_F32, 2, 0),
                     x = KIT_DENSE(ASZ_F32, 0);
    CHECK(asz_addmv(NULL, &c, 3, &a, &x, 1, &c) == ASZ_OK);

    /* These lie in the gap between two far rows, which is unmapped. */
    const asz_tensor far = kit_far(ASZ_F32, KIT_SHAPE(2, 1), -1, 0, 1 << 20);
    const asz_tensor unmapped = ASZ_TENSOR((float *)far.data + (1 << 19), ASZ_F32, 20, 20),
                     out = KIT_DENSE(ASZ_F32, 20, 20);
    check_product(&(product){ADDMM, out, unmapped, unmapped, &unmapped, 0, 0},
                  KIT_ANSWER(&out, 0, 0));
}

TEST(matmul_cases, linear_without_inputs_is_its_bias) {
    EACH_FLOAT(dtype) {
        const asz_tensor bias = KIT_WITH(KIT_DENSE(dtype, 3), 1, -2, 3);
        product p = {LINEAR, KIT_DENSE(dtype, 2, 3), KIT_DENSE(dtype, 2, 0), KIT_DENSE(dtype, 3, 0),
                     &bias};
        check_product(&p, KIT_ANSWER(&p.out, 0, 1, -2, 3));
        p.activation = ASZ_ACT_RELU;
        check_product(&p, KIT_ANSWER(&p.out, 0, 1, 0, 3));
    }
}

TEST(matmul_cases, an_empty_batch_gives_zero_gradients) {
    const asz_tensor x = KIT_DENSE(ASZ_F32, 0, 5), grad_out = KIT_DENSE(ASZ_F32, 0, 3),
                     weight = KIT_DENSE(ASZ_F32, 3, 5);
    const asz_tensor grad_weight = kit_like(&weight), grad_bias = KIT_DENSE(ASZ_F32, 3);
    CHECK(asz_linear_backward(NULL, &x, &grad_weight, &grad_bias, &grad_out, &x, &weight) ==
          ASZ_OK);
    ORACLE_EACH(&grad_weight, e) {
        CHECK(*(float *)e.address == 0 && oracle_at(&grad_bias, e.index) == 0);
    }
}

TEST(matmul_cases, beta_0_drops_a_nan) {
    EACH_FLOAT(dtype) {
        const asz_tensor c = KIT_DENSE(dtype, 2);
        check_product(&(product){ADDMV, c, KIT_WITH(KIT_DENSE(dtype, 2, 2), 1, 2, 3, 4),
                                 constant(dtype, 1, KIT_SHAPE(2)), &c, 1, 0},
                      KIT_ANSWER(&c, 0, 3, 7));
    }
}

TEST(matmul_cases, activations) {
    static const double wanted[][7] = {
        {NAN, 0, 0, 0, 1, INFINITY, 0},
        {NAN, -7.6198530241605e-23, -0.15865525393146, 0, 0.84134474606854, INFINITY, 0},
        {NAN, -4.5397868702434e-4, -0.26894142136999, 0, 0.73105857863001, INFINITY, 0},
    };
    for (asz_dtype dtype = ASZ_F32; dtype <= ASZ_F64; dtype++) {
        product p = {LINEAR, KIT_DENSE(dtype, 30), KIT_WITH(KIT_DENSE(dtype, 1), 1),
                     KIT_WITH(KIT_DENSE(dtype, 30, 1), NAN, -10, -1, 0, 1, INFINITY, -INFINITY)};
        for (p.activation = ASZ_ACT_RELU; p.activation <= ASZ_ACT_SILU; p.activation++)
            check_product(&p, kit_answer(&p.out, 1e-6, 7, wanted[p.activation - 1]));
    }
}

/* Through dot products, rows of b, and tiles. */
static void check_long_sum(int64_t depth, double first, double rest) {
    static const int64_t shapes[][3] = {{1, 1, 0}, {1, 16, 1}, {7, 5, 1}};
    const asz_tensor row = KIT_WITH(KIT_DENSE(ASZ_F32, depth), rest),
                     ones = KIT_WITH(KIT_DENSE(ASZ_F32, depth + 16), 1);
    *(float *)row.data = (float)first;
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        const int64_t rows = shapes[i][0], columns = shapes[i][1];
        const asz_tensor b = {ones.data, ASZ_F32,          ASZ_CPU,
                              2,         {depth, columns}, {1 - shapes[i][2], 1}};
        const product p = {ADDMM,
                           KIT_DENSE(ASZ_F32, rows, columns),
                           asz_expand(&row, KIT_SHAPE(rows, depth)),
                           b,
                           NULL,
                           1,
                           0};
        kit_describe("%lld terms", (long long)depth);
        check_product(&p, KIT_ANSWER(&p.out, 2e-5, first + (double)(depth - 1) * rest));
    }
}

TEST(matmul_cases, long_sums_do_not_drift) {
    check_long_sum(1 << 20, 0.1, 0.1);
    check_long_sum(65536, 0.1, 0.1);
    /* Each term, or each slice of them, is just too small to move a plain sum. */
    for (int slice = 1; slice <= 1024; slice *= 4)
        check_long_sum(slice < 256 ? 16000 : 500000, 1, 0x1.fp-25 / slice);
}

/* On a small stack, a tile's rows of such depths leave the least room for their sums. */
TEST(matmul_cases, a_full_tile_at_the_depth_of_a_slice) {
    kit_need_all_dtypes();
    for (int64_t depth = 64; depth <= 160; depth += 8) {
        kit_describe("%lld terms", (long long)depth);
        const product p = {ADDMM, KIT_DENSE(ASZ_F64, 6, 17), KIT_DENSE(ASZ_F64, 6, depth),
                           KIT_DENSE(ASZ_F64, depth, 17), .alpha = 1};
        kit_fill_uniform(&p.a, -1, 1);
        kit_fill_uniform(&p.b, -1, 1);
        check_product(&p, NULL);
    }
}

TEST(matmul_cases, rows_more_than_2_to_the_31_apart) {
    const int64_t apart = (INT64_C(1) << 31) + 5;
    for (int form = 0; form < 12; form++) {
        kit_describe("form %d", form);
        const asz_dtype dtype = form % 2 ? ASZ_F16 : ASZ_F32;
        const int64_t rows = form / 2 % 2 ? 7 : 2, depth = form / 4 == 0 ? 3 : 40,
                      columns = form / 4 == 1 ? 3 : 33;
        product p = {ADDMM, .alpha = 1, .beta = 1};
        p.a = kit_far(dtype, KIT_SHAPE(rows, depth), -1, 0, -apart / (rows > 2 ? 3 : 1));
        p.b = form / 4 == 2 ? KIT_DENSE(dtype, depth, columns)
                            : kit_far(dtype, KIT_SHAPE(depth, columns), -1, form / 4, apart);
        p.out = kit_far(dtype, KIT_SHAPE(rows, columns), -1, 0, apart / (rows > 2 ? 3 : 1));
        p.c = &p.out;
        kit_fill_uniform(&p.a, -1, 1);
        kit_fill_uniform(&p.b, -1, 1);
        kit_fill_uniform(&p.out, -1, 1);
        check_product(&p, NULL);
        kit_release();
    }
}

#define F32(...) \
    (asz_tensor[]) { KIT_DENSE(ASZ_F32, __VA_ARGS__) }
#define F16(...) \
    (asz_tensor[]) { KIT_DENSE(ASZ_F16, __VA_ARGS__) }

TEST(matmul_cases, refusals) {
    kit_need_all_dtypes();
    const asz_context *ctx = kit_listening();
    const asz_tensor square = KIT_WITH(KIT_DENSE(ASZ_F32, 2, 2), 1, 2, 3, 4),
                     turned = asz_transpose(&square, 0, 1), whole = KIT_DENSE(ASZ_I32, 2, 2);
    REFUSED(asz_matmul(ctx, &square, &square, F32(2, 2)), ASZ_ERR_OVERLAP,
            "matmul: out overlaps a");
    REFUSED(asz_addmm(ctx, &square, 1, F32(2, 2), F32(2, 2), 1, &turned), ASZ_ERR_OVERLAP,
            "addmm: out overlaps c");
    REFUSED(asz_matmul(ctx, F32(2, 5), F32(2, 3), F32(4, 5)), ASZ_ERR_SHAPE,
            "a [2,3] and b [4,5] differ in the size that is summed over: 3 and 4");
    REFUSED(asz_matmul(ctx, F32(0, 5), F32(0, 3), F32(4, 5)), ASZ_ERR_SHAPE, "3 and 4");
    REFUSED(asz_matmul(ctx, F32(5, 2), F32(2, 3), F32(3, 5)), ASZ_ERR_SHAPE,
            "out has shape [5,2] but must have [2,5]");
    REFUSED(asz_matmul(ctx, F32(5), F32(3), F32(3, 5)), ASZ_ERR_SHAPE,
            "a must have 2 to 8 dimensions");
    REFUSED(asz_matmul(ctx, F32(4, 2, 5), F32(4, 2, 3), F32(2, 3, 5)), ASZ_ERR_SHAPE,
            "do not broadcast");
    REFUSED(asz_matmul(ctx, F32(2, 2), F16(2, 2), &square), ASZ_ERR_DTYPE,
            "b has dtype f32 but a has f16");
    REFUSED(asz_matmul(ctx, F16(2, 2), &square, &square), ASZ_ERR_DTYPE,
            "out has dtype f16 but a has f32");
    REFUSED(asz_matmul(ctx, F32(2, 2), &whole, &whole), ASZ_ERR_DTYPE, "a has dtype i32");
    REFUSED(asz_addmm(ctx, F32(2, 2), 1, &square, &square, 1, NULL), ASZ_ERR_ARGUMENT,
            "c is NULL but beta is not 0");
    REFUSED(asz_addmm(ctx, F32(2, 2), 1, &square, &square, 0, F32(3)), ASZ_ERR_SHAPE,
            "c [3] does not broadcast to out [2,2]");
    REFUSED(asz_addmv(ctx, F32(2), 1, &square, F32(3), 0, NULL), ASZ_ERR_SHAPE,
            "addmv: a [2,2] and x [3]");
    REFUSED(asz_addmv(ctx, F32(2), 1, &square, &square, 0, NULL), ASZ_ERR_SHAPE,
            "x must have 1 dimensions");
    REFUSED(asz_linear(ctx, F32(4, 3), F32(4, 5), F32(5, 3), NULL, NULL), ASZ_ERR_SHAPE,
            "linear: x [4,5] and weight [5,3]");
    REFUSED(asz_linear(ctx, F32(4, 3), F32(4, 5), F32(3, 5), F32(1), NULL), ASZ_ERR_SHAPE,
            "bias has shape [1] but must have [3]");
    REFUSED(asz_linear(ctx, F32(4, 3), F32(4, 5), F32(3, 5), NULL, &(asz_linear_options){4}),
            ASZ_ERR_ARGUMENT, "unknown activation 4");
    REFUSED(asz_linear_backward(ctx, NULL, F32(3, 5), NULL, F16(4, 3), F16(4, 5), F16(3, 5)),
            ASZ_ERR_DTYPE, "grad_weight has dtype f32 but x has f16");
    REFUSED(asz_linear_backward(ctx, F32(4, 5), F32(5, 3), NULL, F32(4, 3), F32(4, 5), F32(3, 5)),
            ASZ_ERR_SHAPE, "grad_weight has shape [5,3]");
    REFUSED(asz_linear_backward(ctx, F32(2, 2), &square, NULL, F32(2, 2), F32(2, 2), &square),
            ASZ_ERR_OVERLAP, "grad_weight overlaps weight");
}
