#include "distance/calls.h"

#include <math.h>
#include <string.h>

#include "kit/tensors.h"
#include "kit/test.h"
#include "oracle/distance.h"

asz_status call_distances(const asz_context *ctx, const void *arguments, int variant) {
    const measuring *m = arguments;
    (void)variant;
    if (m->indices)
        return CALLING(asz_knn)(ctx, PLACED(&m->out), PLACED(m->indices), PLACED(&m->x),
                                PLACED(m->y), &m->options);
    return m->y ? CALLING(asz_cdist)(ctx, PLACED(&m->out), PLACED(&m->x), PLACED(m->y), &m->options)
                : CALLING(asz_pdist)(ctx, PLACED(&m->out), PLACED(&m->x), &m->options);
}

asz_status call_distances_backward(const asz_context *ctx, const void *arguments, int variant) {
    const measuring *m = arguments;
    (void)variant;
    if (m->y)
        return CALLING(asz_cdist_backward)(ctx, PLACED(m->grad_x), PLACED(m->grad_y),
                                           PLACED(m->grad_out), PLACED(&m->x), PLACED(m->y),
                                           PLACED(&m->out), &m->options);
    return CALLING(asz_pdist_backward)(ctx, PLACED(m->grad_x), PLACED(m->grad_out), PLACED(&m->x),
                                       PLACED(&m->out), &m->options);
}

static void describe(const measuring *m) {
    kit_describe_more("\n  metric %d, method %d, p %g", m->options.metric, m->options.method,
                      m->options.p);
    kit_describe_tensor("out", &m->out);
    kit_describe_tensor("x", &m->x);
    kit_describe_tensor("y", m->y);
    kit_describe_tensor("grad_out", m->grad_out);
}

void check_distances(const measuring *m, const oracle_answer *answer) {
    describe(m);
    oracle_answer *computed = kit_blank_answer(&m->out);
    if (!answer)
        oracle_distances(computed, &m->out, &m->x, m->y, &m->options);
    kit_check(&(kit_case){
        call_distances, m, 1, {{&m->out, answer ? answer : computed}}, .large_stack = true});
}

void check_distances_backward(const measuring *m, const oracle_answer *grad_x) {
    describe(m);
    const asz_status forward = call_distances(kit_listening(), m, 0);
    CHECK(forward == ASZ_OK || kit_is_left_out(forward, kit_listening()->error));
    oracle_answer *of_x = kit_blank_answer(m->grad_x), *of_y = kit_blank_answer(m->grad_y);
    oracle_distances_backward(of_x, of_y, m->grad_out, &m->x, m->y, &m->options);
    kit_check(&(kit_case){call_distances_backward,
                          m,
                          1,
                          {{m->grad_x, grad_x ? grad_x : of_x}, {m->grad_y, of_y}},
                          .large_stack = true});
}

static bool equal_points(const measuring *m, const int64_t *query, int64_t a, int64_t b) {
    int64_t index[ASZ_MAX_DIMS];
    const int n = m->y->ndim;
    memcpy(index, query + m->out.ndim - n, (size_t)n * sizeof *index);
    for (index[n - 1] = 0; index[n - 1] < m->y->shape[n - 1]; index[n - 1]++) {
        index[n - 2] = a;
        const long double of_a = oracle_at(m->y, index);
        index[n - 2] = b;
        if (of_a != oracle_at(m->y, index))
            return false;
    }
    return true;
}

/* Near ties may fall either way, so there is no one right answer. But each distance is right for
 * its index, they are in order, and no point that was left out is surely nearer than the last. */
static void judge_neighbours(const void *arguments) {
    const measuring *m = arguments;
    const int64_t k = m->out.shape[m->out.ndim - 1], points = m->y->shape[m->y->ndim - 2];
    int64_t *chosen_by = kit_allocate(points, sizeof *chosen_by), previous_index = -1;
    long double previous = 0;
    ORACLE_EACH(&m->out, e) {
        const int64_t query = e.flat / k, index = (int64_t)oracle_at(m->indices, e.index);
        const long double got = oracle_read(m->out.dtype, e.address);
        const oracle_answer *truth = m->truth + query * points;
        REQUIRE(index >= 0 && index < points && chosen_by[index] != query + 1,
                "element %lld has the index %lld", (long long)e.flat, (long long)index);
        chosen_by[index] = query + 1;
        REQUIRE(kit_agrees(m->out.dtype, got, truth[index]), "element %lld is %Lg, not %Lg",
                (long long)e.flat, got, truth[index].value);
        if (e.flat % k > 0) {
            CHECK(got == previous || (isnan(got) && isnan(previous))
                      ? index > previous_index
                      : got > previous || isnan(got));
            CHECK(got == previous || isnan(got) ||
                  !equal_points(m, e.index, index, previous_index));
        }
        previous = got;
        previous_index = index;
        for (int64_t j = 0; j < points && e.flat % k == k - 1; j++) {
            if (chosen_by[j] == query + 1)
                continue;
            const long double most = oracle_round(m->out.dtype, truth[j].value + truth[j].bound);
            const bool ties = isnan(most) ? isnan(got)
                                          : most == got || (truth[j].value == truth[index].value &&
                                                            equal_points(m, e.index, j, index));
            REQUIRE(!(most < got) && !(isnan(got) && !isnan(most)) && !(ties && j < index),
                    "query %lld missed point %lld", (long long)query, (long long)j);
        }
    }
}

static void judged_with_distances(const void *arguments) { (void)arguments; }

void check_neighbours(measuring m) {
    describe(&m);
    asz_tensor matrix = {
        .data = m.x.data ? m.x.data : &m, .dtype = m.out.dtype, .ndim = m.out.ndim};
    memcpy(matrix.shape, m.out.shape, sizeof matrix.shape);
    matrix.shape[matrix.ndim - 1] = m.y->shape[m.y->ndim - 2];
    oracle_answer *truth = kit_blank_answer(&matrix);
    oracle_distances(truth, &matrix, &m.x, m.y, &m.options);
    m.truth = truth;
    kit_check(&(kit_case){call_distances,
                          &m,
                          1,
                          {{&m.out, .judge = judge_neighbours, .varies = true},
                           {m.indices, .judge = judged_with_distances, .varies = true}},
                          .large_stack = true});
}
