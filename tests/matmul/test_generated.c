/* Products of random and of degenerate shapes against the oracle. */
#include <math.h>

#include "kit/differences.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "matmul/calls.h"

static asz_tensor filled(asz_tensor t) {
    kit_fill_uniform(&t, -1, 1);
    return t;
}

static asz_tensor any_factor(asz_dtype dtype, int ndim, const int64_t *shape) {
    return filled(kit_any_input(dtype, ndim, shape, ndim - 2));
}

static asz_dtype maybe_widened(asz_dtype dtype) {
    return dtype >= ASZ_F16 && kit_one_in(3) ? ASZ_F32 : dtype;
}

/* Three sizes in a random order whose product is about `budget` at most; or, if large, at least. */
static void any_sizes(int64_t size[3], int64_t budget, bool large) {
    const int first = (int)kit_between(0, 2);
    for (int i = 0; i < 3; i++) {
        const int64_t most = i == 0   ? KIT_PICK(5, 20, 70)
                             : i == 1 ? budget < 300 ? budget : 300
                                      : budget;
        size[(first + i) % 3] = i == 2 && large ? budget : kit_size(most);
        budget = budget / (size[(first + i) % 3] + 1) + 1;
    }
}

static void spoil(const asz_tensor *t) {
    ORACLE_EACH(t, e) {
        if (kit_one_in(150))
            oracle_write(t->dtype, e.address, kit_one_in(2) ? 0 : kit_one_in(2) ? NAN : INFINITY);
    }
}

/* Points of a few coordinates, some with more beside them, times a small matrix. */
static void thin_products(void) {
    const asz_dtype dtype = kit_one_in(3) ? ASZ_F64 : ASZ_F32;
    const int64_t batch = kit_between(1, 2), rows = kit_size(600), depth = kit_between(2, 4),
                  columns = kit_between(2, 4),
                  shape[] = {batch, rows, depth + KIT_PICK(0, 0, 1, 5)};
    const asz_tensor wider = kit_dense_with_last(dtype, 3, shape, kit_one_in(3) ? 1 : -1),
                     bias = any_factor(dtype, KIT_SHAPE(columns));
    product p = {.form = kit_one_in(2) ? ADDMM : LINEAR,
                 .out = KIT_DENSE(dtype, batch, rows, columns),
                 .a = asz_slice(&wider, 2, 0, depth, 1),
                 .c = kit_one_in(3) ? NULL : &bias,
                 .alpha = -1.5,
                 .beta = 0.25};
    p.beta = p.c ? p.beta : 0;
    kit_fill_uniform(&p.a, -1, 1);
    p.b = p.form == LINEAR ? any_factor(dtype, KIT_SHAPE(columns, depth))
                           : any_factor(dtype, KIT_SHAPE(batch, depth, columns));
    p.activation = (asz_activation)(p.form == LINEAR ? kit_between(0, 3) : 0);
    check_product(&p, NULL);
}

static void product_case(int64_t budget, bool large) {
    const asz_dtype of_b = kit_any_float(), dtype = maybe_widened(of_b);
    product p = {.form = KIT_PICK(ADDMM, ADDMM, ADDMM, LINEAR, LINEAR, ADDMV)};
    p.alpha = kit_one_in(2) ? 1 : kit_one_in(8) ? 0 : -1.5;
    p.beta = kit_one_in(3) ? 0 : kit_one_in(2) ? 1 : 0.25;

    int64_t out[ASZ_MAX_DIMS], a[ASZ_MAX_DIMS], b[ASZ_MAX_DIMS], size[3];
    const int leading = p.form == ADDMV ? 0 : KIT_PICK(0, 0, 0, 1, 1, 2, 6);
    for (int d = 0; d < leading; d++) {
        a[d] = b[d] = out[d] = kit_size(leading > 2 ? 2 : 4);
        if (p.form == ADDMM && kit_one_in(2))
            (kit_one_in(2) ? a : b)[d] = 1;
        budget = budget / (out[d] + !out[d]) + 1;
    }
    any_sizes(size, budget, large);
    out[leading] = a[leading] = size[0];
    out[leading + 1] = b[leading + 1] = size[1];
    a[leading + 1] = b[leading] = size[2];

    int ndim = leading + 2, skipped = 0;
    if (p.form == ADDMV) {
        ndim = 1;
        p.a = any_factor(dtype, 2, a);
        p.b = any_factor(of_b, 1, b);
    } else if (p.form == LINEAR) {
        skipped = leading == 0 && kit_one_in(5);
        p.a = any_factor(dtype, ndim - skipped, a + skipped);
        p.b = any_factor(of_b, KIT_SHAPE(size[1], size[2]));
        p.activation = (asz_activation)kit_between(0, 3);
    } else {
        const int dropped = leading > 0 && b[0] == 1 && kit_one_in(2);
        p.a = any_factor(dtype, ndim, a);
        p.b = any_factor(of_b, ndim - dropped, b + dropped);
    }
    ndim -= skipped;
    p.out = kit_any_output(maybe_widened(dtype), ndim, out + skipped, ndim - 2);

    int64_t c_shape[ASZ_MAX_DIMS];
    const int c_ndim = p.form == LINEAR ? 1 : (int)kit_between(0, ndim);
    for (int d = 0; d < c_ndim; d++)
        c_shape[d] = p.form != LINEAR && kit_one_in(4) ? 1 : p.out.shape[ndim - c_ndim + d];
    const asz_tensor c = p.form != LINEAR && kit_one_in(3)
                             ? filled(p.out)
                             : any_factor(maybe_widened(dtype), c_ndim, c_shape);
    p.c = p.beta == 0 && c.data != p.out.data && kit_one_in(2) ? NULL : &c;
    if (kit_one_in(10)) {
        spoil(&p.a);
        spoil(&p.b);
        spoil(&c);
    }
    check_product(&p, NULL);
}

static void backward_case(int64_t budget, bool large) {
    const asz_dtype dtype = kit_any_float();
    const int leading = KIT_PICK(0, 1, 1, 1, 2, 3);
    int64_t x[4], out[4], size[3];
    any_sizes(size, leading > 1 ? budget / 4 : budget, large);
    for (int d = 0; d < leading; d++)
        x[d] = out[d] = d == leading / 2 ? size[0] : kit_size(3);
    x[leading] = size[1];
    out[leading] = size[2];
    linear_gradients g = {.grad_out = any_factor(dtype, leading + 1, out),
                          .x = any_factor(dtype, leading + 1, x),
                          .weight = any_factor(dtype, KIT_SHAPE(size[2], size[1]))};
    const asz_tensor grad_x = kit_any_output(dtype, leading + 1, x, 0),
                     grad_weight = kit_any_output(dtype, 2, g.weight.shape, 0),
                     grad_bias = kit_any_output(dtype, 1, &size[2], -1);
    g.grad_x = kit_one_in(5) ? NULL : &grad_x;
    g.grad_weight = kit_one_in(5) ? NULL : &grad_weight;
    g.grad_bias = kit_one_in(5) ? NULL : &grad_bias;
    check_linear_backward(&g);
}

/* Few rows against a weight that is read in several streams, and several sums to a slice. */
static void decoding(void) {
    const asz_dtype of_weight = kit_any_float(), dtype = maybe_widened(of_weight);
    const int64_t rows = KIT_PICK(1, 1, 2, 4, 7), in = kit_between(1000, 9000),
                  out = kit_between(64, 90);
    check_product(&(product){LINEAR, kit_any_output(dtype, KIT_SHAPE(rows, out), -1),
                             any_factor(dtype, KIT_SHAPE(rows, in)),
                             filled(KIT_DENSE(of_weight, out, in))},
                  NULL);
}

/* Few outputs, whose sums can be cut into parts. */
static void long_sums(void) {
    const asz_dtype of_b = kit_any_float(), dtype = maybe_widened(of_b);
    const int64_t rows = kit_between(1, 9), columns = kit_between(1, 18),
                  depth = kit_between(257, 1500);
    const asz_tensor bias = any_factor(maybe_widened(dtype), KIT_SHAPE(columns));
    product p = {.form = kit_one_in(2) ? ADDMM : LINEAR,
                 .out = kit_any_output(maybe_widened(dtype), KIT_SHAPE(rows, columns), 0),
                 .a = any_factor(dtype, KIT_SHAPE(rows, depth)),
                 .c = &bias,
                 .alpha = -1.5,
                 .beta = 0.25};
    p.b = p.form == LINEAR ? any_factor(of_b, KIT_SHAPE(columns, depth))
                           : any_factor(of_b, KIT_SHAPE(depth, columns));
    p.activation = (asz_activation)(p.form == LINEAR ? kit_between(0, 3) : 0);
    if (kit_one_in(10))
        spoil(&p.b);
    check_product(&p, NULL);
}

/* Points of a few coordinates. What lies between them is NaN. */
static asz_tensor padded_points(asz_dtype dtype, int64_t count, int64_t coordinates) {
    const asz_tensor wider =
        KIT_WITH(KIT_DENSE(dtype, count, coordinates + KIT_PICK(0, 0, 1, 2)), NAN);
    return filled(asz_slice(&wider, 1, 0, coordinates, 1));
}

static void covariances(void) {
    const asz_dtype dtype = kit_one_in(4) ? ASZ_F64 : ASZ_F32;
    const int64_t rows = kit_between(1, 6), columns = kit_between(1, 6),
                  count = kit_size(KIT_PICK(40, 700, 5000));
    const asz_tensor points = padded_points(dtype, count, rows);
    const product p = {.form = ADDMM,
                       .out = kit_any_output(dtype, KIT_SHAPE(rows, columns), 0),
                       .a = kit_one_in(2) ? asz_transpose(&points, 0, 1)
                                          : filled(KIT_DENSE(dtype, rows, count)),
                       .b = padded_points(dtype, count, columns),
                       .alpha = 1};
    if (kit_one_in(10))
        spoil(&p.a);
    check_product(&p, NULL);
}

/* Rotations and the like, in stacks that are longer than a kernel takes at once. */
static void stacks_of_tiny_products(void) {
    const asz_dtype dtype = kit_any_float();
    const int64_t stacks = kit_between(1, 2), count = kit_between(2, 150), rows = kit_between(1, 3),
                  depth = kit_between(1, 3), columns = kit_between(1, 3);
    product p = {.form = ADDMM,
                 .out = kit_any_output(dtype, KIT_SHAPE(stacks, count, rows, columns), 2),
                 .a = any_factor(dtype, KIT_SHAPE(stacks, count, rows, depth)),
                 .b = any_factor(dtype, KIT_SHAPE(count, depth, columns)),
                 .alpha = -1.5,
                 .beta = kit_one_in(2) ? 0 : 0.25};
    const asz_tensor c = kit_one_in(2) ? filled(p.out) : any_factor(dtype, KIT_SHAPE(columns));
    p.c = &c;
    check_product(&p, NULL);
}

static void small_products(void) { product_case(30000, false); }
static void large_products(void) { product_case(900000, true); }
static void small_gradients(void) { backward_case(20000, false); }
static void large_gradients(void) { backward_case(600000, true); }

TEST(matmul, products) { kit_generate(4000, small_products); }
TEST(matmul, thin_products) { kit_generate(300, thin_products); }
TEST(matmul, long_sums) { kit_generate(200, long_sums); }
TEST(matmul, covariances) { kit_generate(200, covariances); }
TEST(matmul, stacks_of_tiny_products) { kit_generate(200, stacks_of_tiny_products); }

/* Which of two NaNs a sum keeps goes by the order of its operands, which must not show. */
static void opposite_nans(void) {
    const asz_dtype dtype = kit_one_in(2) ? ASZ_F64 : ASZ_F32;
    const int64_t rows = kit_between(1, 3), depth = kit_between(2, 40),
                  columns = kit_between(65, 200);
    const asz_tensor c = KIT_WITH(KIT_DENSE(dtype, columns), 1, NAN, -NAN);
    const product p = {LINEAR, kit_any_output(dtype, KIT_SHAPE(rows, columns), -1),
                       KIT_DENSE(dtype, rows, depth), KIT_WITH(KIT_DENSE(dtype, columns, depth), 1),
                       &c};
    ORACLE_EACH(&p.a, e) {
        oracle_write(dtype, e.address, !kit_one_in(4) ? 1 : kit_one_in(2) ? NAN : -NAN);
    }
    check_product(&p, NULL);
}

TEST(matmul, opposite_nans) { kit_generate(40, opposite_nans); }
TEST(matmul, decoding) { kit_generate_large(20, decoding); }
/* bf16's own instruction would take these as 0. */
TEST(matmul, one_tiny_bf16_counts) {
    if (FLUSHING_ISAS != 0)
        kit_skip("this build's vectors take all subnormal numbers as 0");
    for (int side = 0; side < 2; side++) {
        const product p = {LINEAR, KIT_DENSE(ASZ_F32, 30, 70),
                           KIT_WITH(KIT_DENSE(ASZ_BF16, 30, 41), side ? 0x1p20 : 0),
                           KIT_WITH(KIT_DENSE(ASZ_BF16, 70, 41), side ? 0 : 0x1p20)};
        oracle_write(ASZ_BF16, oracle_address(side ? &p.b : &p.a, (int64_t[]){29, 40}), 0x1p-130);
        check_product(&p, NULL);
    }
}

TEST(matmul, linear_backward) { kit_generate(1200, small_gradients); }

TEST(matmul, on_threads) {
    kit_generate_large(70, large_products);
    kit_generate(20, large_gradients);
}

static int digit(int *number, int base) {
    const int lowest = *number % base;
    *number /= base;
    return lowest;
}

/* What must not be read is NaN: c when beta is 0, and the factors when alpha is 0. */
static void corner_case(asz_dtype dtype, int number) {
    static const int64_t sizes[][3] = {{0, 1, 2}, {0, 1, 7}, {0, 1, 5}, {0, 1, 13}};
    static const double factors[] = {0, 1, -2.5};
    int64_t size[4];
    for (int i = 0; i < 4; i++)
        size[i] = sizes[i][digit(&number, 3)];
    product p = {.form = ADDMM, .alpha = factors[digit(&number, 3)]};
    p.beta = factors[digit(&number, 3)];
    p.a = kit_dense_with_last(dtype, KIT_SHAPE(size[0], size[1], size[3]), digit(&number, 2) + 1);
    p.b = kit_dense_with_last(dtype, KIT_SHAPE(size[0], size[3], size[2]), digit(&number, 2) + 1);
    p.out = KIT_DENSE(dtype, size[0], size[1], size[2]);
    p.with_blas = digit(&number, 2);
    const asz_tensor c = p.beta == 0 ? kit_like(&p.out) : filled(kit_like(&p.out));
    p.c = &c;
    if (p.alpha != 0) {
        filled(p.a);
        filled(p.b);
    }
    check_product(&p, NULL);
}

TEST(matmul, every_empty_and_unit_case) {
    for (asz_dtype dtype = ASZ_F32; dtype <= ASZ_BF16; dtype++) {
        for (int number = 0; number < 81 * 9 * 4 * (asz_openblas() ? 2 : 1); number++) {
            kit_describe("case %d", number);
            corner_case(dtype, number);
            kit_release();
        }
    }
}

static void linear(const void *arguments) {
    CHECK(call_product(kit_listening(), arguments, 0) == ASZ_OK);
}

TEST(matmul, finite_differences) {
    kit_need_all_dtypes();
    const asz_tensor bias = filled(KIT_DENSE(ASZ_F64, 4)),
                     grad_out = filled(KIT_DENSE(ASZ_F64, 2, 3, 4));
    const product p = {LINEAR, kit_like(&grad_out), filled(KIT_DENSE(ASZ_F64, 2, 3, 5)),
                       filled(KIT_DENSE(ASZ_F64, 4, 5)), &bias};
    const asz_tensor grad_x = kit_like(&p.a), grad_weight = kit_like(&p.b),
                     grad_bias = kit_like(&bias);
    CHECK(asz_linear_backward(NULL, &grad_x, &grad_weight, &grad_bias, &grad_out, &p.a, &p.b) ==
          ASZ_OK);
    kit_check_gradient(linear, &p, &p.out, &grad_out, &p.a, &grad_x);
    kit_check_gradient(linear, &p, &p.out, &grad_out, &p.b, &grad_weight);
    kit_check_gradient(linear, &p, &p.out, &grad_out, &bias, &grad_bias);
}
