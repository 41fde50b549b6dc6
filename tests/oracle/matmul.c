#include "oracle/matmul.h"

#include <math.h>
#include <string.h>

static long double activated(asz_activation activation, long double x) {
    if (activation != ASZ_ACT_NONE && x == -INFINITY)
        return 0;
    switch (activation) {
    case ASZ_ACT_RELU:
        return x < 0 ? 0 : x;
    case ASZ_ACT_GELU:
        return x * erfcl(-x / sqrtl(2)) / 2;
    case ASZ_ACT_SILU:
        return x / (1 + expl(-x));
    default:
        return x;
    }
}

void oracle_addmm(oracle_answer *answer, const asz_tensor *out, double alpha, const asz_tensor *a,
                  const asz_tensor *b, double beta, const asz_tensor *c,
                  asz_activation activation) {
    const int n = out->ndim;
    const int64_t depth = alpha == 0 ? 0 : a->shape[a->ndim - 1];
    long double *const of_a = oracle_values(a), *const of_b = oracle_values(b);
    ORACLE_EACH(out, e) {
        int64_t index[ASZ_MAX_DIMS];
        memcpy(index, e.index, sizeof index);
        index[n - 1] = 0;
        const long double *row = of_a + oracle_flat(a, index + n - a->ndim);
        index[n - 2] = 0;
        index[n - 1] = e.index[n - 1];
        const int64_t column = oracle_flat(b, index + n - b->ndim);

        long double sum = 0, size = 0;
        for (int64_t k = 0; k < depth; k++) {
            const long double term = row[k] * of_b[column + k * out->shape[n - 1]];
            sum += term;
            size += fabsl(term);
        }
        const long double added = beta == 0 ? 0 : beta * oracle_at(c, e.index + n - c->ndim);
        const long double value = (depth ? alpha * sum : 0) + added;
        size = (depth ? fabs(alpha) * size : 0) + fabsl(added);
        answer[e.flat] =
            (oracle_answer){activated(activation, value),
                            isfinite(value) ? oracle_bound(a->dtype == ASZ_F64, 2e-5L * size) : 0};
    }
}

static void add_term(oracle_answer *answers, int64_t at, bool f64, long double term) {
    if (answers) {
        answers[at].value += term;
        answers[at].bound += oracle_bound(f64, 2e-5L * fabsl(term));
    }
}

void oracle_linear_backward(oracle_answer *grad_x, oracle_answer *grad_weight,
                            oracle_answer *grad_bias, const asz_tensor *grad_out,
                            const asz_tensor *x, const asz_tensor *weight) {
    const int64_t outputs = weight->shape[0], inputs = weight->shape[1];
    const bool f64 = x->dtype == ASZ_F64;
    long double *const of_x = oracle_values(x), *const of_weight = oracle_values(weight);
    ORACLE_EACH(grad_out, e) {
        const long double gradient = oracle_read(grad_out->dtype, e.address);
        const int64_t row = e.flat / outputs, n = e.flat % outputs;
        add_term(grad_bias, n, f64, gradient);
        for (int64_t k = 0; k < inputs; k++) {
            add_term(grad_x, row * inputs + k, f64, gradient * of_weight[n * inputs + k]);
            add_term(grad_weight, n * inputs + k, f64, gradient * of_x[row * inputs + k]);
        }
    }
}

static int64_t within(int64_t x, int64_t least, int64_t most) {
    return x < least ? least : x > most ? most : x;
}

static int64_t floor_of(int64_t a, int64_t b) { return a / b - (a % b < 0); }

static int64_t in_fixed_point(int64_t sum, int64_t multiplier, int64_t shift) {
    shift = within(shift, -31, 30);
    const int64_t raised =
        within(shift > 0 ? sum * (INT64_C(1) << shift) : sum, INT32_MIN, INT32_MAX);
    const int64_t high =
        floor_of(raised * within(multiplier, 0, INT32_MAX) + (1 << 30), INT64_C(1) << 31);
    return (int64_t)roundl(ldexpl((long double)high, shift < 0 ? (int)shift : 0));
}

static long double requantized(asz_dtype dtype, int64_t sum, const int64_t *column,
                               const asz_quantized_options *options) {
    if (dtype == ASZ_I32)
        return (long double)sum;
    long double level;
    if (options->scale) {
        const long double product = oracle_round(ASZ_F32, oracle_round(ASZ_F32, (long double)sum) *
                                                              oracle_at(options->scale, column));
        if (dtype == ASZ_F32)
            return product;
        level = oracle_round(ASZ_I32, product);
    } else {
        level = (long double)in_fixed_point(sum, (int64_t)oracle_at(options->multiplier, column),
                                            (int64_t)oracle_at(options->shift, column));
    }
    level += options->output_zero;
    return oracle_round(dtype, options->least || options->most
                                   ? fminl(fmaxl(level, options->least), options->most)
                                   : level);
}

void oracle_quantized(oracle_answer *answer, const asz_tensor *out, const asz_tensor *a,
                      const asz_tensor *b, const asz_tensor *bias,
                      const asz_quantized_options *options) {
    const int n = out->ndim;
    ORACLE_EACH(out, e) {
        int64_t of_a[ASZ_MAX_DIMS], of_b[ASZ_MAX_DIMS];
        memcpy(of_a, e.index, sizeof of_a);
        memcpy(of_b, e.index, sizeof of_b);
        of_a[n - 1] = of_b[n - 2] = 0;
        const int64_t depth = a->shape[a->ndim - 1], *column = &e.index[n - 1];
        int64_t sum = bias ? (int64_t)oracle_at(bias, column) : 0;
        const uint8_t *x = depth ? oracle_address(a, of_a + n - a->ndim) : NULL;
        const int8_t *weight = depth ? oracle_address(b, of_b + n - b->ndim) : NULL;
        for (int64_t k = 0; k < depth; k++) {
            const int byte = x[k * a->stride[a->ndim - 1]];
            sum += (int64_t)((a->dtype == ASZ_I8 && byte > 127 ? byte - 256 : byte) -
                             options->input_zero) *
                   weight[k * b->stride[b->ndim - 2]];
        }
        answer[e.flat] = (oracle_answer){
            requantized(out->dtype, within(sum, INT32_MIN, INT32_MAX), column, options)};
    }
}
