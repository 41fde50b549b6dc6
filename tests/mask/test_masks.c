/* Masked moves, bit for bit.  */
#include <math.h>
#include <string.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "mask/calls.h"

static asz_tensor random_bits(asz_tensor t) {
    ORACLE_EACH(&t, e) {
        memcpy(e.address, (uint64_t[]){kit_bits(), kit_bits()}, (size_t)oracle_size(t.dtype));
    }
    return t;
}

static void fill_mask(const asz_tensor *mask) {
    static const double densities[] = {0, 0.002, 0.05, 0.5, 0.5, 0.95, 0.998, 1};
    const double density = densities[kit_between(0, COUNT_OF(densities) - 1)];
    const int run = KIT_PICK(1, 1, 100);
    bool chosen = false;
    ORACLE_EACH(mask, e) {
        chosen = e.flat == 0 || kit_one_in(run) ? kit_uniform(0, 1) < density : chosen;
        *(uint8_t *)e.address = chosen ? (uint8_t)KIT_PICK(1, 1, 2, 128, 255) : 0;
    }
}

/* Just long enough, or longer; flat, or in rows. */
static asz_tensor any_compact(asz_dtype dtype, int64_t trues, bool written) {
    const int64_t least = trues + KIT_PICK(0, 0, 1, 70),
                  row = kit_one_in(2) && least ? least : kit_between(1, 100);
    return (written ? kit_any_output : kit_any_input)(
        dtype, KIT_SHAPE((least + row - 1) / row, row), kit_one_in(3) ? 0 : -1);
}

/* Of self's shape, or less of it, down to one element. */
static asz_tensor any_source(const asz_tensor *self) {
    const int dropped = kit_one_in(5) ? (int)kit_between(0, self->ndim) : 0;
    int64_t shape[ASZ_MAX_DIMS] = {0};
    for (int d = dropped; d < self->ndim; d++)
        shape[d - dropped] = kit_one_in(6) ? 1 : self->shape[d];
    return kit_any_input(self->dtype, self->ndim - dropped, shape, -1);
}

static void mask_case(int64_t budget, bool large) {
    static const double values[] = {0,
                                    -2.5,
                                    1.5,
                                    300,
                                    -1e300,
                                    0x1p63,
                                    NAN,
                                    INFINITY,
                                    1 + 0x1p-8 + 0x1p-40,
                                    1 + 0x1p-11 + 0x1p-40};
    const asz_dtype dtype = (asz_dtype)kit_between(ASZ_F32, ASZ_C128);
    masking m = {.call = kit_between(SCATTER, COPY),
                 .value = values[kit_between(0, COUNT_OF(values) - 1)]};
    const int ndim = large ? KIT_PICK(1, 2, 3) : KIT_PICK(0, 1, 1, 2, 2, 3, 3, 8),
              dropped = kit_one_in(6) ? (int)kit_between(0, ndim) : 0;
    int64_t shape[ASZ_MAX_DIMS] = {0}, of_mask[ASZ_MAX_DIMS] = {0}, of_data[ASZ_MAX_DIMS] = {0};
    for (int d = ndim - 1; d >= 0; d--) {
        shape[d] = large && d == 0 ? budget : kit_size(ndim > 3 ? 3 : large ? 300 : budget);
        of_mask[d] = d < dropped || kit_one_in(5) ? 1 : shape[d];
        of_data[d] = m.call == SELECT && of_mask[d] == shape[d] && kit_one_in(6) ? 1 : shape[d];
        budget = budget / (shape[d] + 1) + 1;
    }
    const bool in_place = m.call == BACKWARD ? kit_one_in(3) : m.call != SELECT;
    m.spread = random_bits((in_place ? kit_any_output : kit_any_input)(
        dtype, ndim, of_data, ndim && kit_one_in(3) ? 0 : -1));
    m.mask =
        kit_any_input(kit_one_in(2) ? ASZ_BOOL : ASZ_U8, ndim - dropped, of_mask + dropped, -1);
    fill_mask(&m.mask);
    const asz_tensor count = kit_dense(ASZ_I64, (int)kit_between(0, 2), (int64_t[]){1, 1});
    m.async = (m.call == SCATTER || m.call == SELECT) && kit_one_in(2);
    m.count = m.async && !kit_one_in(4) ? &count : NULL;
    const int64_t trues = count_trues(&m), missing = m.async && trues > 0 && kit_one_in(4);
    m.compact =
        random_bits(m.call == COPY ? any_source(&m.spread)
                                   : any_compact(dtype, trues - missing, m.call != SCATTER));
    const asz_tensor grad_self = in_place ? m.spread : kit_any_output(dtype, ndim, shape, -1);
    m.grad_self = kit_one_in(5) ? NULL : &grad_self;
    m.grad_source = kit_one_in(5) ? NULL : &m.compact;
    check_masking(m);
}

static void small_masks(void) { mask_case(2500, false); }
static void large_masks(void) { mask_case(900000, true); }

TEST(mask, generated) { kit_generate(6000, small_masks); }

TEST(mask, on_threads) { kit_generate_large(30, large_masks); }

static void transposed_planes(void) {
    const int64_t length = kit_between(64, 140), rows = kit_between(64, 70);
    const asz_dtype dtype =
        (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F32, ASZ_F64, ASZ_F16, ASZ_U8, ASZ_C128);
    const asz_tensor planes = KIT_DENSE(dtype, 2, length, rows);
    masking m = {kit_one_in(2) ? SCATTER : SELECT, random_bits(asz_transpose(&planes, 1, 2)),
                 .mask = KIT_DENSE(ASZ_BOOL, 2, rows, length)};
    fill_mask(&m.mask);
    const int64_t room = count_trues(&m) + KIT_PICK(0, 70);
    m.compact = random_bits(KIT_DENSE(dtype, room));
    check_masking(m);
}

/* Rows that share their cache lines move together, but not across a plane's end. */
TEST(mask, transposed_planes) { kit_generate(60, transposed_planes); }

TEST(mask, index_order_and_not_memory_order) {
    const masking m = {SCATTER, KIT_WITH(kit_dense_with_last(ASZ_F32, KIT_SHAPE(2, 3), 0), 0),
                       KIT_WITH(KIT_DENSE(ASZ_F32, 4), 1, 2, 3, 4),
                       KIT_WITH(KIT_DENSE(ASZ_BOOL, 2, 3), 1, 1, 0, 1, 0, 1), .trues = 4};
    kit_check(
        &(kit_case){call_masked,
                    &m,
                    1,
                    {{&m.spread, KIT_ANSWER(&m.spread, 0, 1, 2, 0, 3, 0, 4), .read_too = true}},
                    .waits = true});
}

TEST(mask, rows_more_than_2_to_the_32_apart) {
    const int64_t apart = (INT64_C(1) << 32) + 1;
    const masking m = {SCATTER, KIT_WITH(kit_far(ASZ_I16, KIT_SHAPE(2, 100), -1, 0, apart), 7),
                       KIT_WITH(kit_far(ASZ_I16, KIT_SHAPE(2, 50), -1, 0, -apart), 1, 2),
                       KIT_WITH(kit_far(ASZ_U8, KIT_SHAPE(2, 100), -1, 0, apart), 0, 9),
                       .trues = 100};
    kit_check(&(kit_case){call_masked,
                          &m,
                          1,
                          {{&m.spread, KIT_ANSWER(&m.spread, 0, 7, 1, 7, 2), .read_too = true}},
                          .waits = true});
}

TEST(mask, a_copy_fills_with_what_no_double_holds) {
    const int64_t odd = (INT64_C(1) << 53) + 1, wanted[] = {odd, 7, odd};
    const masking m = {COPY, KIT_WITH(KIT_DENSE(ASZ_I64, 3), 7), KIT_DENSE(ASZ_I64, 1),
                       KIT_WITH(KIT_DENSE(ASZ_BOOL, 3), 1, 0, 1)};
    *(int64_t *)m.compact.data = odd;
    kit_check(&(kit_case){call_masked, &m, 1, {{&m.spread, .packed = wanted, .read_too = true}}});
}

#define F32(...) \
    (asz_tensor[]) { KIT_DENSE(ASZ_F32, __VA_ARGS__) }

TEST(mask, refusals) {
    const asz_context *ctx = kit_listening();
    const asz_tensor self = KIT_WITH(KIT_DENSE(ASZ_F32, 2, 3), 0),
                     mask = KIT_WITH(KIT_DENSE(ASZ_BOOL, 3), 1, 0, 1),
                     source = KIT_WITH(KIT_DENSE(ASZ_F32, 3), 7, 8, 9);
    const asz_tensor pair = KIT_DENSE(ASZ_U8, 2),
                     tall = asz_expand(&source, KIT_SHAPE(INT64_C(1) << 40, 1, 3)),
                     wide = asz_expand(&mask, KIT_SHAPE(INT64_C(1) << 40, 3));
    int64_t count = -1;
    REFUSED(asz_masked_scatter(ctx, &self, &count, &mask, &source), ASZ_ERR_SHAPE,
            "masked_scatter: the mask has 4 true positions but source has only 3 elements");
    CHECK(count == 4);
    count = -1;
    REFUSED(asz_masked_select(ctx, F32(0), &count, &self, &mask), ASZ_ERR_SHAPE,
            "4 true positions but out has only 0");
    CHECK(count == 4);
    REFUSED(asz_masked_scatter_backward(ctx, &self, &source, &self, &mask), ASZ_ERR_SHAPE,
            "grad_source has only 3");
    REFUSED(asz_masked_scatter_backward(ctx, F32(3, 2), NULL, &self, &mask), ASZ_ERR_SHAPE,
            "grad_self has shape [3,2]");
    REFUSED(asz_masked_scatter_backward(ctx, NULL, &self, &self, &mask), ASZ_ERR_OVERLAP,
            "grad_source overlaps grad_out");
    REFUSED(asz_masked_scatter(ctx, &self, NULL, &mask, &self), ASZ_ERR_OVERLAP,
            "self overlaps source");
    REFUSED(asz_masked_fill(ctx, &mask, &mask, 0), ASZ_ERR_OVERLAP, "self overlaps mask");
    REFUSED(asz_masked_scatter(ctx, &self, NULL, &pair, F32(6)), ASZ_ERR_SHAPE,
            "mask [2] does not broadcast to self [2,3]");
    REFUSED(asz_masked_select(ctx, F32(6), NULL, &self, &pair), ASZ_ERR_SHAPE,
            "input [2,3] and mask [2] do not broadcast together");
    REFUSED(asz_masked_select(ctx, F32(6), NULL, &tall, &wide), ASZ_ERR_TOO_LARGE,
            "more than 2^63 - 1");
    REFUSED(asz_masked_scatter(ctx, &self, NULL, &mask, &pair), ASZ_ERR_DTYPE,
            "source has dtype u8 but self has f32");
    REFUSED(asz_masked_fill(ctx, &self, &source, 1), ASZ_ERR_DTYPE,
            "mask has dtype f32 but must have one of bool, u8");
    REFUSED(asz_masked_copy(ctx, &self, &mask, F32(2)), ASZ_ERR_SHAPE,
            "masked_copy: source [2] does not broadcast to self [2,3]");
    REFUSED(asz_masked_copy(ctx, &self, &pair, &source), ASZ_ERR_SHAPE,
            "mask [2] does not broadcast to self [2,3]");
    REFUSED(asz_masked_copy(ctx, &self, &mask, &pair), ASZ_ERR_DTYPE,
            "source has dtype u8 but self has f32");
    REFUSED(asz_masked_copy(ctx, &self, &mask, &self), ASZ_ERR_OVERLAP, "self overlaps source");
    const asz_tensor counts = KIT_DENSE(ASZ_I64, 2), first = asz_slice(&counts, 0, 0, 1, 1);
    REFUSED(asz_masked_scatter_async(ctx, &self, &counts, &mask, F32(6)), ASZ_ERR_SHAPE,
            "masked_scatter_async: count has shape [2] but must have one element");
    REFUSED(asz_masked_select_async(ctx, F32(6), F32(1), &self, &mask), ASZ_ERR_DTYPE,
            "masked_select_async: count has dtype f32");
    REFUSED(
        asz_masked_select_async(ctx, &counts, &first, (asz_tensor[]){KIT_DENSE(ASZ_I64, 3)}, &mask),
        ASZ_ERR_OVERLAP, "out overlaps count");
    REFUSED(asz_mask_count(ctx, NULL, &mask), ASZ_ERR_ARGUMENT, "mask_count: count is NULL");
}
