/* What reaches OpenBLAS. */
#include "core/config.h"
#include "kit/test.h"

#if ASZ_WITH_OPENBLAS
#include <math.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "matmul/calls.h"
#include "matmul/openblas_spy.h"

enum { M = 257, N = 261, K = 259 };

static asz_tensor padded(asz_dtype dtype, int64_t rows, int64_t columns) {
    const int64_t pad = kit_between(0, 3);
    const asz_tensor t =
        kit_one_in(2)
            ? kit_strided(dtype, KIT_SHAPE(rows, columns), (const int64_t[]){columns + pad, 1})
            : kit_strided(dtype, KIT_SHAPE(rows, columns), (const int64_t[]){1, rows + pad});
    kit_fill_uniform(&t, -1, 1);
    return t;
}

static void taken_case(void) {
    const asz_dtype dtype = kit_one_in(2) ? ASZ_F32 : ASZ_F64;
    const asz_tensor bias = KIT_WITH(KIT_DENSE(dtype, N), 1, -2, 3);
    product p = {ADDMM, padded(dtype, M, N), padded(dtype, M, K), padded(dtype, K, N),
                 .with_blas = true};
    p.alpha = kit_one_in(2) ? 1 : -0.5;
    p.beta = (double)kit_between(0, 2);
    p.c = kit_one_in(2) ? &p.out : &bias;
    if (kit_one_in(3)) {
        p = (product){LINEAR,
                      p.out,
                      p.a,
                      asz_transpose(&p.b, 0, 1),
                      &bias,
                      .activation = ASZ_ACT_GELU,
                      .with_blas = true};
    }
    if (p.beta == 0)
        kit_poison(&p.out);
    openblas_calls = 0;
    check_product(&p, NULL);
    CHECK(openblas_calls > 0);
}

TEST(openblas, takes_large_products) { kit_generate(16, taken_case); }

TEST(openblas, takes_large_gradients) {
    const asz_tensor grad_x = KIT_DENSE(ASZ_F32, M, K), grad_weight = KIT_DENSE(ASZ_F32, N, K),
                     grad_bias = KIT_DENSE(ASZ_F32, N);
    openblas_calls = 0;
    check_linear_backward(&(linear_gradients){&grad_x, &grad_weight, &grad_bias,
                                              padded(ASZ_F32, M, N), padded(ASZ_F32, M, K),
                                              padded(ASZ_F32, N, K), true});
    CHECK(openblas_calls > 0 && asz_context_hosted().blas == asz_openblas());
}

TEST(openblas, threads_cut_no_call_small) {
    static const int rows[] = {33, 36, 37, 43};
    for (int i = 0; i < COUNT_OF(rows) * 8; i++) {
        const product p = {ADDMM,
                           KIT_DENSE(ASZ_F32, rows[i / 8], 32),
                           KIT_WITH(KIT_DENSE(ASZ_F32, rows[i / 8], 16384), 0.1),
                           KIT_WITH(KIT_DENSE(ASZ_F32, 16384, 32), 1),
                           NULL,
                           1,
                           0,
                           .with_blas = true};
        openblas_calls = 0;
        CHECK(call_product(&(asz_context){.threads = kit_threads_in_turn(2 + i % 8 * 3)}, &p, 0) ==
              ASZ_OK);
        CHECK(openblas_calls > 1);
        ORACLE_EACH(&p.out, e) {
            CHECK(fabsl(oracle_read(ASZ_F32, e.address) / 1638.4L - 1) < 2e-5L);
        }
        kit_release();
    }
}

/* alpha or beta is 0 as an f32 but not as given, so what it multiplies is still read. */
TEST(openblas, a_tiny_factor_keeps_a_nan) {
    for (int in_c = 0; in_c < 2; in_c++) {
        const asz_tensor out = KIT_WITH(KIT_DENSE(ASZ_F32, M, N), in_c ? NAN : 1);
        check_product(&(product){ADDMM, out, KIT_WITH(KIT_DENSE(ASZ_F32, M, K), in_c ? 1 : NAN),
                                 KIT_WITH(KIT_DENSE(ASZ_F32, K, N), 1), &out, in_c ? 1 : 1e-50,
                                 in_c ? 1e-50 : 1, .with_blas = true},
                      KIT_ANSWER(&out, 0, NAN));
    }
}

/* The factors are all ones, so that the result is known. */
static int calls_for(asz_tensor a, asz_tensor b, double alpha) {
    const product p = {ADDMM,
                       KIT_DENSE(a.dtype, a.shape[0], b.shape[1]),
                       KIT_WITH(a, 1),
                       KIT_WITH(b, 1),
                       NULL,
                       alpha,
                       0,
                       .with_blas = true};
    openblas_calls = 0;
    CHECK(call_product(kit_listening(), &p, 0) == ASZ_OK);
    ORACLE_EACH(&p.out, e) {
        CHECK(oracle_read(a.dtype, e.address) == alpha * (double)b.shape[0]);
    }
    return openblas_calls;
}

TEST(openblas, declines_the_rest) {
    const asz_tensor a = KIT_DENSE(ASZ_F32, M, K), b = KIT_DENSE(ASZ_F32, K, N),
                     wide = KIT_DENSE(ASZ_F32, M, (int64_t)2 * K), row = KIT_DENSE(ASZ_F32, N);
    CHECK(calls_for(a, b, 1) == 1);
    CHECK(calls_for(a, b, 0) == 0);
    CHECK(calls_for(KIT_DENSE(ASZ_F32, 64, 64), KIT_DENSE(ASZ_F32, 64, 64), 1) == 0);
    CHECK(calls_for(KIT_DENSE(ASZ_F32, 4000, 0), KIT_DENSE(ASZ_F32, 0, 500), 1) == 0);
    CHECK(calls_for(KIT_DENSE(ASZ_F16, M, K), KIT_DENSE(ASZ_F16, K, N), 1) == 0);
    CHECK(calls_for(asz_slice(&wide, 1, 0, wide.shape[1], 2), b, 1) == 0);
    CHECK(calls_for(asz_slice(&a, 0, M - 1, -1, -1), b, 1) == 0);
    CHECK(calls_for(a, asz_expand(&row, 2, b.shape), 1) == 0);
    CHECK(calls_for(KIT_DENSE(ASZ_F32, 40, 65537), KIT_DENSE(ASZ_F32, 65537, 40), 1) == 0);
    CHECK(calls_for(kit_far(ASZ_F32, KIT_SHAPE(40, 12000), -1, 0, INT64_C(1) << 31),
                    KIT_DENSE(ASZ_F32, 12000, 40), 1) == 0);
    CHECK(calls_for(kit_far(ASZ_F32, KIT_SHAPE(40, 12000), -1, 0, INT32_MAX),
                    KIT_DENSE(ASZ_F32, 12000, 40), 1) == 1);
}
#else
TEST(openblas, adapter) {
    CHECK(asz_openblas() == NULL);
    kit_skip("this build has no OpenBLAS");
}
#endif
