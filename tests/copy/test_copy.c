#include <math.h>
#include <string.h>

#include "copy/calls.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"

/* Any bits; or a value on or just beside a tie of some narrower dtype, where rounding twice shows.
 */
static void fill_element(asz_dtype dtype, void *element) {
    const uint64_t bits[2] = {kit_bits(), kit_bits()};
    memcpy(element, bits, (size_t)oracle_size(dtype));
    if (dtype < ASZ_C64 && dtype != ASZ_BOOL && kit_one_in(2)) {
        const int precision = KIT_PICK(3, 8, 11, 16, 24),
                  exponent = KIT_PICK(-1, -1, -10, -25, -134, -150, 5, 20, 38);
        const long double tie =
            ldexpl(2 * kit_between(0, (INT64_C(1) << precision) - 1) + 1, exponent);
        oracle_write(dtype, element,
                     (kit_one_in(2) ? -tie : tie) *
                         (1 + kit_between(-1, 1) * (dtype == ASZ_I64 ? 0x1p-61L : 0x1p-51L)));
    } else if (dtype == ASZ_BOOL && kit_one_in(2)) {
        *(uint8_t *)element = 0;
    }
}

static asz_tensor filled(asz_tensor t) {
    ORACLE_EACH(&t, e) {
        fill_element(t.dtype, e.address);
    }
    return t;
}

/* Large cases are few, so they keep to the build's dtypes: else all might be left out. */
static asz_dtype dtype_up_to(asz_dtype last, bool large) {
    for (;;) {
        const asz_dtype dtype = (asz_dtype)kit_between(ASZ_F32, last);
        if (!large || ASZ_DTYPES >> dtype & 1)
            return dtype;
    }
}

static void copy_case(int64_t budget) {
    const bool large = budget > 10000;
    const asz_dtype to = dtype_up_to(ASZ_C128, large);
    const asz_dtype from = to >= ASZ_C64 || kit_one_in(3) ? to : dtype_up_to(ASZ_I64, large);
    const int ndim = (int)(large           ? kit_between(1, 3)
                           : kit_one_in(8) ? kit_between(0, ASZ_MAX_DIMS)
                                           : kit_between(1, 3));
    int64_t shape[ASZ_MAX_DIMS], source[ASZ_MAX_DIMS];
    for (int d = 0; d < ndim; d++) {
        shape[d] = large && d == ndim - 1 ? budget
                                          : kit_size(ndim > 3       ? 3
                                                     : budget < 300 ? budget
                                                                    : 300);
        source[d] = kit_one_in(8) ? 1 : shape[d];
        budget = budget / (shape[d] + 1) + 1;
    }
    const int dropped = kit_one_in(6) ? (int)kit_between(0, ndim) : 0;
    const asz_tensor src =
        filled(kit_any_input(from, ndim - dropped, source + dropped, ndim > dropped ? 0 : -1));
    check_copy(kit_any_output(to, ndim, shape, ndim > 0 ? 0 : -1), src);
}

static void small_copies(void) { copy_case(3000); }
static void large_copies(void) { copy_case(300000); }

TEST(copy, generated) { kit_generate(3000, small_copies); }

TEST(copy, on_threads) { kit_generate_large(20, large_copies); }

/* Dense rows and interleaved channels have shortcuts for certain pairs of dtypes. */
static void shortcut_case(void) {
    const asz_dtype to = (asz_dtype)kit_between(ASZ_F32, ASZ_I64),
                    from = (asz_dtype)kit_between(ASZ_F32, ASZ_I64);
    const int64_t shape[] = {kit_between(2, kit_one_in(4) ? 20 : 4),
                             kit_one_in(2) ? 288 : kit_between(64, 300)};
    const int layout = KIT_PICK(0, 0, 1, 2);
    check_copy(kit_dense_with_last(to, 2, shape, layout != 1),
               filled(kit_dense_with_last(from, 2, shape, layout != 2)));
}

TEST(copy, shortcuts) { kit_generate(2000, shortcut_case); }

/* Within 2 of a power of two, where some dtype ends, or some way of converting to it. */
static void limits_case(void) {
    const asz_dtype to = (asz_dtype)kit_between(ASZ_F32, ASZ_I64),
                    from = (asz_dtype)kit_between(ASZ_F32, ASZ_I64);
    const int64_t count = kit_between(128, 400);
    const int rarity = KIT_PICK(1, 40);
    const asz_tensor src = KIT_DENSE(from, count);
    ORACLE_EACH(&src, e) {
        const int bits = kit_one_in(rarity) ? KIT_PICK(7, 8, 15, 16, 24, 31, 32, 51, 52, 63) : 1;
        oracle_write(from, e.address,
                     ldexpl(KIT_PICK(-1, 1), bits) + (long double)kit_between(-4, 4) / 2);
    }
    check_copy(KIT_DENSE(to, count), src);
}

TEST(copy, at_the_limits) { kit_generate(3000, limits_case); }

TEST(copy, known_conversions) {
    const asz_tensor pair[] = {KIT_DENSE(ASZ_U8, 8), KIT_WITH(KIT_DENSE(ASZ_F32, 8), 0.5, 1.5, 2.5,
                                                              -3, 254.5, 1e10, NAN, INFINITY)};
    kit_check(
        &(kit_case){call_copy,
                    pair,
                    1,
                    {{.view = pair, .answer = KIT_ANSWER(pair, 0, 0, 2, 2, 0, 254, 255, 0, 255)}}});

    const asz_tensor halves[] = {KIT_DENSE(ASZ_F16, 6),
                                 KIT_WITH(KIT_DENSE(ASZ_F64, 6), 1, -2, 65519.999999999, 65520,
                                          0x1p-24, 1 + 0x1p-11 + 0x1p-40)};
    kit_check(
        &(kit_case){call_copy,
                    halves,
                    1,
                    {{.view = halves,
                      .packed = (uint16_t[]){0x3c00, 0xc000, 0x7bff, 0x7c00, 0x0001, 0x3c01}}}});
}

TEST(copy, a_signalling_nan_becomes_0_too) {
    static const asz_dtype integers[] = {ASZ_U8, ASZ_I8, ASZ_U16, ASZ_I16};
    enum { COUNT = 40 };
    for (int i = 0; i < COUNT_OF(integers); i++) {
        const asz_tensor pair[] = {KIT_DENSE(integers[i], COUNT), KIT_DENSE(ASZ_F32, COUNT)};
        for (int k = 0; k < COUNT; k++)
            ((uint32_t *)pair[1].data)[k] = k % 2 ? 0x7f800001 : 0xffa00000;
        kit_check(
            &(kit_case){call_copy, pair, 1, {{.view = pair, .answer = KIT_ANSWER(pair, 0, 0)}}});
    }
}

TEST(copy, past_2_to_the_32) {
    for (asz_dtype to = ASZ_F32; to <= ASZ_F16; to += 2) {
        const asz_tensor src = kit_far(ASZ_F32, KIT_SHAPE(20, 40), -1, 1, -(INT64_C(1) << 27));
        kit_fill_uniform(&src, -1, 1);
        check_copy(kit_far(to, KIT_SHAPE(20, 40), -1, 0, INT64_C(1) << 28), src);
        kit_release();
    }
}

TEST(copy, refusals) {
    kit_need_all_dtypes();
    const asz_tensor a = KIT_DENSE(ASZ_F32, 2, 3), b = KIT_DENSE(ASZ_F32, 2),
                     deep = KIT_DENSE(ASZ_F32, 1, 2, 3), pairs = KIT_DENSE(ASZ_C64, 2, 3);
    REFUSED(asz_copy(kit_listening(), &a, &b), ASZ_ERR_SHAPE,
            "copy: src [2] does not broadcast to dst [2,3]");
    REFUSED(asz_copy(kit_listening(), &a, &deep), ASZ_ERR_SHAPE, "does not broadcast");
    REFUSED(asz_copy(kit_listening(), &a, &pairs), ASZ_ERR_DTYPE,
            "dst has dtype f32 but src has c64");
    REFUSED(asz_copy(kit_listening(), &pairs, &a), ASZ_ERR_DTYPE,
            "dst has dtype c64 but src has f32");
    REFUSED(asz_copy(kit_listening(), &a, &a), ASZ_ERR_OVERLAP, "dst overlaps src");
}
