/* Every operation of the vocabulary against plain C, lane by lane. Compiled like a kernel. */
#include "vec/vocabulary.h"

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "vec/dtypes.h"
#include "vec/math.h"
#include "vec/shorts.h"

static bool same(long double a, long double b) {
    return (a == b && !signbit(a) == !signbit(b)) || (isnan(a) && isnan(b));
}

/* In `wanted`, i is the lane. */
#define REALS(vector, wanted)                                                      \
    do {                                                                           \
        real got[LANES];                                                           \
        v_store(got, vector);                                                      \
        for (int i = 0; i < LANES; i++)                                            \
            REQUIRE(same(got[i], (real)(wanted)), "%s: lane %d is %g", #vector, i, \
                    (double)got[i]);                                               \
    } while (0)

#define TRUTHS(mask, wanted)                                                                 \
    do {                                                                                     \
        for (int i = 0; i < LANES; i++)                                                      \
            REQUIRE((m_bits(mask) >> i & 1) == (unsigned)(wanted), "%s: lane %d", #mask, i); \
    } while (0)

#define OFFSETS(vector, wanted)                                                               \
    do {                                                                                      \
        ptrdiff_t got[LANES];                                                                 \
        vl_store(got, vector);                                                                \
        for (int i = 0; i < LANES; i++)                                                       \
            REQUIRE(got[i] == (ptrdiff_t)(wanted), "%s: lane %d is %td", #vector, i, got[i]); \
    } while (0)

#define WORDS(vector, wanted) OFFSETS(vl_widen(vector), (int32_t)(wanted))

static real any_real(void) {
    static const double special[] = {0.0,   -0.0,      0.5,  -0.5,     1.5,       2.5, -2.5,
                                     1e-40, 8388607.5, 3e38, INFINITY, -INFINITY, NAN};
    return (real)(kit_one_in(3) ? special[kit_between(0, COUNT_OF(special) - 1)]
                                : kit_uniform(-9, 9));
}

/* What arithmetic takes x for. */
static real as_taken(real x) {
    return ISA_HAS(FEATURE_FLUSHES) && fpclassify(x) == FP_SUBNORMAL ? x * 0 : x;
}

static void arithmetic(void) {
    real a[LANES], b[LANES], whole[LANES], total = 0, largest = 0;
    for (int i = 0; i < LANES; i++) {
        a[i] = any_real();
        b[i] = kit_one_in(5) ? a[i] : any_real();
        total += whole[i] = (real)kit_between(1, 999);
        largest = REAL_MATH(fmax)(largest, whole[i]);
    }
    const vreal x = v_load(a), y = v_load(b), w = v_load(whole);
    REALS(v_set(a[0]), a[0]);
    REALS(v_iota(), i);
    REALS(v_div(x, y), a[i] / b[i]);
    REALS(v_abs(x), fabs(a[i]));
    REALS(v_sqrt(v_abs(x)), REAL_MATH(sqrt)(REAL_MATH(fabs)(a[i])));
    REALS(v_select(v_lt(w, v_set(500)), w, x), whole[i] < 500 ? whole[i] : a[i]);
    for (int i = 0; i < LANES; i++) {
        a[i] = as_taken(a[i]);
        b[i] = as_taken(b[i]);
    }
    REALS(v_add(x, y), a[i] + b[i]);
    REALS(v_sub(x, y), a[i] - b[i]);
    REALS(v_mul(x, y), a[i] * b[i]);
    REALS(v_fma(w, v_iota(), x), whole[i] * (real)i + a[i]);
    REALS(v_add_product(w, v_iota(), x), whole[i] * (real)i + a[i]);
    REALS(v_add_multiple(whole[0], v_iota(), x), whole[0] * (real)i + a[i]);
    REALS(v_largest(w), largest);
    REALS(v_min(w, v_set(500)), fmin(whole[i], 500));
    REALS(v_max(w, v_set(500)), fmax(whole[i], 500));
    REALS(v_max(v_set(NAN), w), whole[i]);
    REALS(v_quick_sqrt(v_mul(w, w)), fabs(whole[i]));
    vreal exponent;
    REALS(v_split(v_mul(w, v_set((real)0x1p-5)), &exponent),
          ldexp(whole[i], -(int)round(log2(whole[i]))));
    REALS(exponent, round(log2(whole[i])) - 5);
    REALS(v_max_magnitude(v_abs(v_load(a)), v_abs(v_load(b))),
          isnan(a[i]) || isnan(b[i]) ? NAN : fmax(fabs(a[i]), fabs(b[i])));
    REALS(v_floor(x), floor(a[i]));
    REALS(v_round(x), nearbyint(a[i]));
    CHECK(v_sum(w) == total);
    real sums[4] = {1, 2, 3, 4};
    v_add_sums(sums, (vreal[]){w, v_zero(), v_add(w, w), v_set(1)});
    CHECK(sums[0] == 1 + total && sums[1] == 2 && sums[2] == 3 + 2 * total &&
          (int)sums[3] == 4 + LANES);
    TRUTHS(v_lt(x, y), a[i] < b[i]);
    TRUTHS(v_le(x, y), a[i] <= b[i]);
    TRUTHS(v_within(v_add(x, v_zero()), v_set(2.5F)), 0 <= a[i] && a[i] < 2.5F);
    TRUTHS(m_not(v_eq(x, y)), a[i] != b[i]);
    TRUTHS(m_and(v_lt(x, y), v_lt(x, v_zero())), a[i] < b[i] && a[i] < 0);
    TRUTHS(m_or(v_lt(x, y), v_lt(x, v_zero())), a[i] < b[i] || a[i] < 0);
    CHECK(m_all(v_eq(w, w)) && !m_all(v_lt(v_zero(), v_iota())) &&
          m_any(v_eq(v_zero(), v_iota())) && !m_any(v_lt(w, w)));
}

/* Within `ulps` of the right value, or of the smallest normal number. */
#define CLOSE(vector, wanted, ulps)                                                          \
    do {                                                                                     \
        real got[LANES];                                                                     \
        v_store(got, vector);                                                                \
        for (int i = 0; i < LANES; i++)                                                      \
            REQUIRE(fabsl(got[i] - (wanted)) <=                                              \
                        (ulps) * (REAL_IS_F64 ? DBL_EPSILON : FLT_EPSILON) * fabsl(wanted) + \
                            (REAL_IS_F64 ? DBL_MIN : FLT_MIN),                               \
                    "%s at %g is %.17g", #vector, (double)a[i], (double)got[i]);             \
    } while (0)

/* Some C libraries' erfcl takes only a double's digits. Far out, that rounding of x / sqrt(2) would
 * show; so it is done here, and undone. */
static long double normal_tail(long double x) {
    const long double root_head = 0x1.6a09e6p-1L, root_rest = 1.21016171044789693e-8L;
    const long double t = (double)(x * (root_head + root_rest)), x_head = (float)x;
    const long double lost = (x_head * root_head - t) + ((x - x_head) * root_head + x * root_rest);
    return (erfcl(t) - lost * M_2_SQRTPI * expl(-t * t)) / 2;
}

static void functions(void) {
    real a[LANES];
    const double reach = kit_one_in(2) ? 6 : 0.69 * REAL_MAX_EXP;
    for (int i = 0; i < LANES; i++)
        a[i] = (real)kit_uniform(-reach, reach);
    const vreal x = v_load(a);
    REALS(v_pow2(v_round(x)), exp2(nearbyint(a[i])));
    REALS(v_pow2(v_set(1 - REAL_MAX_EXP)), 0);
    REALS(v_pow2(v_set(REAL_MAX_EXP)), INFINITY);
    REALS(v_exp(v_set(-INFINITY)), 0);
    REALS(v_exp(v_set(INFINITY)), INFINITY);
    CLOSE(v_exp(x), expl(a[i]), 3);
    CLOSE(v_power(v_abs(x), v_set(2.75F)), powl(fabsl(a[i]), 2.75L),
          4 + 3 * fabs(log2(fabs(a[i]))));
    REALS(v_power(v_zero(), v_set(-1)), 0);
    REALS(v_power(v_set(INFINITY), v_set(2)), NAN);
    REALS(v_power(v_set(0x1p-140F), v_set(0.5F)), sqrt(as_taken(0x1p-140F)));
    /* Rounding x^2 costs about x^2 / 4 ulp. */
    CLOSE(v_normal_tail(v_abs(x)), normal_tail(fabsl(a[i])), 8 + a[i] * a[i] / 2);
}

static real *guarded_reals(int count) {
    const asz_tensor t = KIT_DENSE(REAL_DTYPE, count);
    kit_fill_uniform(&t, 1, 2);
    return t.data;
}

static void memory(void) {
    const int n = (int)kit_between(1, LANES);
    const real *from = guarded_reals(100), *few = guarded_reals(n);
    REALS(v_load_n(few, n), i < n ? few[i] : 0);
    REALS(v_load_n(few + n, 0), 0);
    const asz_tensor partial = KIT_DENSE(REAL_DTYPE, n);
    v_store_n(partial.data, v_load(from), n);
    v_store_n(partial.data, v_zero(), 0);
    REALS(v_load_n(partial.data, n), i < n ? from[i] : 0);
    kit_poison(&partial);
    CHECK(kit_all_canaries(&partial));

    float singles[LANES];
    v_store_f32(singles, v_load(from));
    for (int i = 0; i < LANES; i++)
        CHECK(singles[i] == (float)from[i]);
    REALS(v_load_f32(singles), singles[i]);

    ptrdiff_t index[LANES], offsets[LANES];
    for (int i = 0; i < LANES; i++)
        offsets[i] = (index[i] = (ptrdiff_t)kit_between(-50, 46)) * REAL_SIZE;
    const char *middle = (const char *)(from + 50);
    vreal pairs[2], run[4], two[2], four[4];
    v_load_four(from + 1, run);
    v_load2(from, pairs);
    v_gather2(middle, offsets_load(offsets), two);
    v_gather4(middle, offsets_load(offsets), four);
    REALS(v_gather(middle, offsets_load(offsets)), from[50 + index[i]]);
#if HAS_WIDE_PERMUTE
    for (int length = LANES / 4; length <= LANES; length *= 2) {
        const real *const runs = guarded_reals(96 + length) + 50;
        REALS(v_gather_runs((const char *)runs, offsets, length),
              runs[index[i / length] + i % length]);
    }
#endif
    for (int k = 0; k < 4; k++) {
        REALS(pairs[k % 2], from[2 * i + k % 2]);
        REALS(run[k], from[1 + k * LANES + i]);
        REALS(two[k % 2], from[50 + index[i] + k % 2]);
        REALS(four[k], from[50 + index[i] + k]);
    }

    const int step = (int)kit_between(2, 5);
    real *points = guarded_reals(step * (LANES - 1) + 4);
    v_store4(points, step, four);
    for (int k = 0; k < 4 && k < step; k++)
        REALS(four[k], points[i * step + k]);
}

static void offsets(void) {
#if ISA_HAS(FEATURE_PERMUTE)
    const int lanes = LANES;
    uint8_t places[LANES];
    for (int i = 0; i < LANES; i++)
        places[i] = (uint8_t)kit_bits();
    REALS(v_pick(v_iota(), v_add(v_iota(), v_set((real)lanes)), places),
          places[i] & (2 * LANES - 1));
#endif
    real small[LANES], large[LANES];
    const int bits =
        REAL_IS_F64 && sizeof(ptrdiff_t) == 8 ? (int)kit_between(1, 60) : (int)kit_between(1, 28);
    const int32_t narrow = (int32_t)kit_between(-30000, 30000);
    const ptrdiff_t stride =
        (ptrdiff_t)kit_between(-(PTRDIFF_MAX >> (bits + 2)), PTRDIFF_MAX >> (bits + 2));
    for (int i = 0; i < LANES; i++) {
        small[i] = (real)kit_between(0, 65535);
        large[i] = (real)kit_between(0, INT64_C(1) << bits);
    }
    const vint product = vi_mul(vi_from_real(v_add(v_load(small), v_set(0.75F))), vi_set(narrow));
    OFFSETS(vl_widen(vi_add(product, vi_set(-5))), (int64_t)small[i] * narrow - 5);
    OFFSETS(vl_add(vl_mul(v_load(large), stride), vl_widen(vi_set(-7))),
            (int64_t)large[i] * stride - 7);
}

#if !REAL_IS_F64
static void check_store(void (*store)(uint8_t *, vint), int size, const uint32_t *lanes) {
    const asz_tensor t = KIT_DENSE(ASZ_U8, (int64_t)size * LANES);
    store(t.data, vi_load(lanes));
    for (int i = 0; i < LANES; i++)
        for (int byte = 0; byte < size; byte++)
            CHECK(((uint8_t *)t.data)[i * size + byte] == (uint8_t)(lanes[i] >> 8 * byte));
    kit_poison(&t);
    CHECK(kit_all_canaries(&t));
}

static void words(void) {
    uint32_t a[LANES], b[LANES + 2];
    for (int i = 0; i < LANES + 2; i++) {
        a[i % LANES] = (uint32_t)kit_bits();
        b[i] = (uint32_t)kit_bits();
    }
    const vint x = vi_load(a), y = vi_load(b);
#if HAS_WIDE_PERMUTE
    ptrdiff_t wide[LANES];
    for (int i = 0; i < LANES; i++)
        wide[i] = (ptrdiff_t)kit_bits();
    WORDS(vi_narrow(wide), wide[i]);
#endif
#if ISA_HAS(FEATURE_PERMUTE)
    REALS(v_permute2(v_iota(), v_add(v_iota(), v_set(LANES)), x), a[i] & (2 * LANES - 1));
#endif
    const int bits = (int)kit_between(0, 31);
    WORDS(vi_and(x, y), a[i] & b[i]);
    WORDS(vi_xor(x, y), a[i] ^ b[i]);
    WORDS(vi_popcount(x), __builtin_popcount(a[i]));
    WORDS(vi_or(x, y), a[i] | b[i]);
    WORDS(vi_shl(x, bits), a[i] << bits);
    WORDS(vi_shr(x, bits), a[i] >> bits);
    WORDS(vi_sar(x, bits), (int32_t)a[i] >> bits);
    WORDS(vi_byte(x, bits / 8), a[i] >> bits / 8 * 8 & 0xff);
    REALS(v_from_int(x), (int32_t)a[i]);
    check_store(vi_store_8, 1, a);
    check_store(vi_store_24, 3, a);
    check_store(vi_store_32, 4, a);

#if ISA_HAS(FEATURE_WORD_LOADS)
    ptrdiff_t at[LANES];
    for (int i = 0; i < LANES; i++)
        at[i] = (ptrdiff_t)kit_between(0, (int64_t)4 * LANES);
    vint pair[2];
    vi_gather2((const char *)b, offsets_load(at), pair);
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < LANES; i++)
            memcpy(&a[i], (const char *)b + at[i] + (ptrdiff_t)4 * k, 4);
        WORDS(pair[k], a[i]);
        WORDS(vi_gather((const char *)(b + k), offsets_load(at)), a[i]);
    }
#endif
}

/* All 65,536 patterns of each narrow dtype in; out again, each value and its way to the next. */
static void narrow_dtypes(void) {
    static const asz_dtype dtypes[] = {ASZ_F16, ASZ_BF16, ASZ_U8, ASZ_I8, ASZ_U16, ASZ_I16};
    for (int d = 0; d < COUNT_OF(dtypes); d++) {
        const asz_dtype dtype = dtypes[d];
        if (!dtype_in(dtype, ASZ_DTYPES))
            continue;
        const ptrdiff_t size = oracle_size(dtype);
        char *in = KIT_DENSE(dtype, LANES).data, *out = KIT_DENSE(dtype, LANES).data;
        for (int first = 0; first < 1 << 8 * size; first += LANES) {
            real value[LANES], between[LANES];
            for (int i = 0; i < LANES; i++) {
                const uint16_t pattern = (uint16_t)(first + i), next = (uint16_t)(pattern + 1);
                memcpy(in + i * size, &pattern, (size_t)size);
                value[i] = (real)oracle_read(dtype, &pattern);
                const real tie = value[i] / 2 + (real)oracle_read(dtype, &next) / 2;
                between[i] = kit_one_in(2)    ? tie
                             : kit_one_in(20) ? 1e4F * any_real()
                                              : nextafterf(tie, any_real());
            }
            REALS(v_load_as(dtype, in), value[i]);
            REALS(v_gather_as(dtype, in + (LANES - 1) * size, offsets_every(-size)),
                  value[LANES - 1 - i]);
            v_store_as(dtype, out, v_load(between));
            for (int i = 0; i < LANES; i++) {
                const long double got = oracle_read(dtype, out + i * size),
                                  wanted = oracle_round(dtype, between[i]);
                REQUIRE(got == wanted || same(got, wanted), "%s: %a became %La", dtype_name(dtype),
                        (double)between[i], got);
            }
        }
    }
}
#endif

static void storing_in_turn(void) {
    real x[2][LANES], zipped[2 * LANES];
    for (int i = 0; i < 2 * LANES; i++)
        x[i % 2][i / 2] = any_real();
    v_store2(zipped, v_load(x[0]), v_load(x[1]));
    for (int i = 0; i < 2 * LANES; i++)
        CHECK(same(zipped[i], x[i % 2][i / 2]));
}

#if HAS_SHORTS
#define SHORTS(vector, wanted)                                                               \
    do {                                                                                     \
        int16_t got[SHORT_LANES];                                                            \
        vs_store(got, vector);                                                               \
        for (ptrdiff_t i = 0; i < SHORT_LANES; i++)                                          \
            REQUIRE(got[i] == (int16_t)(long)(wanted), "%s: lane %d is %d", #vector, (int)i, \
                    got[i]);                                                                 \
    } while (0)

static long level_of(int x) { return (long)fmin(fmax(floor(x / 64.0), 0), 255); }

static void shorts(void) {
    int16_t square[SHORT_LANES][SHORT_LANES], turned[SHORT_LANES][SHORT_LANES];
    for (int i = 0; i < SHORT_LANES * SHORT_LANES; i++)
        square[i / SHORT_LANES][i % SHORT_LANES] = (int16_t)kit_between(-INT16_MAX, INT16_MAX);
    const int16_t *const a = square[0], *const b = square[1];
    const uint8_t *const bytes = (const uint8_t *)square;
    const vshort x = vs_load(a), y = vs_load(b);
    SHORTS(vs_add(x, y), a[i] + b[i]);
    SHORTS(vs_add_saturated(x, y), fmin(fmax(a[i] + b[i], INT16_MIN), INT16_MAX));
    SHORTS(vs_scale(x, y), floor(a[i] * b[i] / 32768.0 + 0.5));
    SHORTS(vs_xor(vs_and(x, y), vs_set(-77)), (a[i] & b[i]) ^ -77);
    SHORTS(vs_shl(x, 8), a[i] * 256);
    SHORTS(vs_sar(x, 6), floor(a[i] / 64.0));
    SHORTS(vs_pack(x, y), level_of(a[i]) + 256 * level_of(b[i]));
    for (int step = 1; step <= 4; step *= 2)
        SHORTS(vs_load_spaced(bytes + 1, step), bytes[1 + i * step] * 256);
    vshort_pair centred[2];
    vshort halves[2];
    vsp_load_centred(bytes + 1, centred);
    vsp_store(halves, vsp_add(centred[0], vsp_scale(centred[1], 1 << 14)));
    for (int half = 0; half < 2; half++) {
        const uint8_t *const own = bytes + 1 + (ptrdiff_t)half * SHORT_BYTES;
        SHORTS(halves[half], (own[i + i] - 128) * 256 + (own[i + i + 1] - 128) * 128);
    }
    uint8_t triples[3 * SHORT_BYTES];
    vs_store_triples(triples, x, y, vs_load(square[2]));
    for (int i = 0; i < COUNT_OF(triples); i++)
        CHECK(triples[i] == bytes[i % 3 * SHORT_BYTES + i / 3]);
    vs_transpose(turned, sizeof *turned, square, sizeof *square);
    for (int row = 0; row < SHORT_LANES; row++)
        SHORTS(vs_load(turned[row]), square[i][row]);
}
#endif

void KERNEL(check_vocabulary)(void) {
    kit_generate(300, arithmetic);
    kit_generate(2000, functions);
    kit_generate(100, memory);
    kit_generate(300, offsets);
    kit_generate(10, storing_in_turn);
#if HAS_SHORTS
    kit_generate(100, shorts);
#endif
#if !REAL_IS_F64
    kit_generate(100, words);
    kit_generate(1, narrow_dtypes);
#endif
}
