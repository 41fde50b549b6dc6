#include "distance/calls.h"

#include <math.h>
#include <string.h>

#include "kit/tensors.h"
#include "kit/test.h"
#include "oracle/distance.h"

asz_status call_distances(const asz_context *ctx, const void *arguments, int variant) {
    const measuring *m = arguments;
    (void)variant;
    const asz_search_options options = {m->options};
    if (m->tree)
        return CALLING(asz_tree_search)(ctx, &m->out, m->indices, m->counts, &m->x, m->tree,
                                        *m->radius, &options);
    if (m->radius)
        return CALLING(asz_search)(ctx, PLACED(&m->out), PLACED(m->indices), PLACED(m->counts),
                                   PLACED(&m->x), PLACED(m->y), *m->radius, &options);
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
    if (m->radius)
        kit_describe_more(", radius %.17g%s", *m->radius, m->counts ? ", counts" : "");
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

/* Whether a distance this far from the truth's (-1 or 1 times its bound) would be found. A dot
 * product whose finite terms overflow may come out as NaN or as either infinity. */
static bool is_found(const measuring *m, oracle_answer truth, int side) {
    if (truth.or_not_finite && !isnan(truth.value))
        return side < 0;
    return !m->radius || oracle_round(m->out.dtype, truth.value + side * truth.bound) <= *m->radius;
}

/* No point that was left out is surely nearer than the last, or if the row has room, surely found.
 */
static void judge_left_out(const measuring *m, const int64_t *place, int64_t query,
                           const int64_t *chosen_by) {
    const int64_t points = m->y->shape[m->y->ndim - 2],
                  last = (int64_t)oracle_at(m->indices, place);
    const long double got = oracle_at(&m->out, place);
    const oracle_answer *truth = m->truth + query * points;
    for (int64_t j = 0; j < points; j++) {
        if (chosen_by[j] == query + 1 || !is_found(m, truth[j], 1))
            continue;
        REQUIRE(last >= 0, "query %lld has room for point %lld", (long long)query, (long long)j);
        const long double most = oracle_round(m->out.dtype, truth[j].value + truth[j].bound);
        const bool ties = isnan(most) ? isnan(got)
                                      : most == got || (truth[j].value == truth[last].value &&
                                                        equal_points(m, place, j, last));
        REQUIRE(!(most < got) && !(isnan(got) && !isnan(most)) && !(ties && j < last),
                "query %lld missed point %lld", (long long)query, (long long)j);
    }
}

/* Near ties may fall either way, so there is no one right answer. But each distance is right for
 * its index, and they are in order. */
static void judge_neighbours(const void *arguments) {
    const measuring *m = arguments;
    const int64_t k = m->out.shape[m->out.ndim - 1], points = m->y->shape[m->y->ndim - 2];
    int64_t *chosen_by = kit_allocate(points, sizeof *chosen_by), previous_index = -1;
    long double previous = 0;
    ORACLE_EACH(&m->out, e) {
        const int64_t query = e.flat / k, index = (int64_t)oracle_at(m->indices, e.index);
        const long double got = oracle_read(m->out.dtype, e.address);
        if (index == -1) {
            CHECK(m->radius && got == INFINITY);
        } else {
            REQUIRE(index >= 0 && index < points && chosen_by[index] != query + 1,
                    "element %lld has the index %lld", (long long)e.flat, (long long)index);
            chosen_by[index] = query + 1;
            const oracle_answer truth = m->truth[query * points + index];
            REQUIRE(kit_agrees(m->out.dtype, got, truth), "element %lld is %Lg, not %Lg",
                    (long long)e.flat, got, truth.value);
            CHECK(!m->radius || got <= *m->radius);
        }
        if (index != -1 && e.flat % k > 0) {
            CHECK(previous_index != -1);
            CHECK(got == previous || (isnan(got) && isnan(previous))
                      ? index > previous_index
                      : got > previous || isnan(got));
            CHECK(got == previous || isnan(got) ||
                  !equal_points(m, e.index, index, previous_index));
        }
        previous = got;
        previous_index = index;
        if (e.flat % k == k - 1)
            judge_left_out(m, e.index, query, chosen_by);
    }
}

/* A count lies between the points surely and possibly within the radius, and agrees with its row.
 */
static void judge_counts(const void *arguments) {
    const measuring *m = arguments;
    const int64_t k = m->out.shape[m->out.ndim - 1], points = m->y->shape[m->y->ndim - 2];
    ORACLE_EACH(m->counts, e) {
        const int64_t count = (int64_t)oracle_read(m->counts->dtype, e.address);
        int64_t least = 0, most = 0, place[ASZ_MAX_DIMS];
        for (const oracle_answer *truth = m->truth + e.flat * points;
             truth < m->truth + (e.flat + 1) * points; truth++) {
            least += is_found(m, *truth, 1);
            most += is_found(m, *truth, -1);
        }
        REQUIRE(least <= count && count <= most, "query %lld counts %lld, not %lld to %lld",
                (long long)e.flat, (long long)count, (long long)least, (long long)most);
        memcpy(place, e.index, sizeof place);
        for (int64_t *rank = &place[m->counts->ndim]; *rank < k; ++*rank)
            CHECK((oracle_at(m->indices, place) >= 0) == (*rank < count));
    }
}

/* A tree never finds a point that is not finite. */
static void forget_infinite_points(oracle_answer *truth, int64_t pairs, const asz_tensor *points) {
    ORACLE_EACH(points, e) {
        for (int64_t pair = e.index[0];
             !isfinite(oracle_read(points->dtype, e.address)) && pair < pairs;
             pair += points->shape[0])
            truth[pair] = (oracle_answer){NAN};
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
    if (m.tree)
        forget_infinite_points(truth, oracle_count(&matrix), m.y);
    m.truth = truth;
    kit_check(&(kit_case){call_distances,
                          &m,
                          1,
                          {{&m.out, .judge = judge_neighbours, .varies = true},
                           {m.indices, .judge = judged_with_distances, .varies = true},
                           {m.counts, .judge = judge_counts, .varies = true}},
                          .large_stack = !m.tree});
}
