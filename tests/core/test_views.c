#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"

static float memory[120];

static bool is(asz_tensor t, const float *data, int ndim, const int64_t *shape,
               const int64_t *stride) {
    bool same = t.data == data && t.ndim == ndim;
    for (int d = 0; same && d < ndim; d++)
        same = t.shape[d] == shape[d] && (shape[d] <= 1 || t.stride[d] == stride[d]);
    return same;
}

#define LIST(...) \
    (const int64_t[]) { __VA_ARGS__ }
#define INVALID(view) CHECK((view).ndim == -1)

TEST(views, dense) {
    const asz_tensor t = ASZ_TENSOR(memory, ASZ_F32, 4, 5, 6),
                     scalar = asz_tensor_of(memory, ASZ_F32, 0, NULL);
    CHECK(is(t, memory, KIT_SHAPE(4, 5, 6), LIST(30, 6, 1)) && t.dtype == ASZ_F32 &&
          t.device == ASZ_CPU);
    CHECK(asz_numel(&t) == 120 && asz_numel(&scalar) == 1 && asz_numel(NULL) == -1);
    const asz_tensor vast = ASZ_TENSOR(memory, ASZ_U8, INT64_MAX, 2),
                     empty = ASZ_TENSOR(NULL, ASZ_U8, INT64_MAX, INT64_MAX, 0, INT64_MAX);
    CHECK(asz_numel(&vast) == -1 && asz_numel(&empty) == 0);
    INVALID(ASZ_TENSOR(memory, ASZ_F32, 2, -1));
    INVALID(ASZ_TENSOR(memory, ASZ_F32, 1, 1, 1, 1, 1, 1, 1, 1, 1));
    INVALID(ASZ_TENSOR(memory, 0, 2));
    INVALID(asz_tensor_of(memory, ASZ_F32, 1, NULL));
    for (asz_dtype dtype = ASZ_F32; dtype <= ASZ_C128; dtype++)
        CHECK(asz_dtype_size(dtype) == oracle_size(dtype));
    CHECK(asz_dtype_size(0) == 0 && asz_dtype_size(14) == 0);
}

TEST(views, permute_and_expand) {
    const asz_tensor t = ASZ_TENSOR(memory, ASZ_F32, 4, 1, 6);
    CHECK(is(asz_permute(&t, (const int[]){2, 0, 1}), memory, KIT_SHAPE(6, 4, 1), LIST(1, 6, 0)));
    CHECK(is(asz_transpose(&t, 0, 2), memory, KIT_SHAPE(6, 1, 4), LIST(1, 0, 6)));
    CHECK(
        is(asz_expand(&t, KIT_SHAPE(2, 4, 5, 6)), memory, KIT_SHAPE(2, 4, 5, 6), LIST(0, 6, 0, 1)));
    CHECK(is(asz_expand(&t, KIT_SHAPE(4, 0, 6)), memory, KIT_SHAPE(4, 0, 6), LIST(6, 0, 1)));
    INVALID(asz_permute(&t, (const int[]){0, 0, 1}));
    INVALID(asz_permute(&t, (const int[]){0, 3, 1}));
    INVALID(asz_permute(&t, NULL));
    INVALID(asz_transpose(&t, -1, 0));
    INVALID(asz_expand(&t, KIT_SHAPE(8, 1, 6)));
    INVALID(asz_expand(&t, KIT_SHAPE(1, 6)));
}

TEST(views, slice) {
    const asz_tensor t = ASZ_TENSOR(memory, ASZ_F32, 10, 12), none = ASZ_TENSOR(NULL, ASZ_F32, 0);
    CHECK(is(asz_slice(&t, 1, 1, 12, 5), memory + 1, KIT_SHAPE(10, 3), LIST(12, 5)));
    CHECK(is(asz_slice(&t, 0, 9, -1, -1), memory + 108, KIT_SHAPE(10, 12), LIST(-12, 1)));
    CHECK(is(asz_slice(&t, 0, 7, 1, -3), memory + 84, KIT_SHAPE(2, 12), LIST(-36, 1)));
    CHECK(is(asz_slice(&t, 0, 2, 5, INT64_MAX), memory + 24, KIT_SHAPE(1, 12), LIST(0, 1)));
    CHECK(is(asz_slice(&t, 0, 2, 0, INT64_MIN), memory + 24, KIT_SHAPE(1, 12), LIST(0, 1)));
    CHECK(asz_slice(&t, 0, 10, 10, 1).shape[0] == 0 && asz_slice(&none, 0, -1, -1, -1).ndim == 1);
    INVALID(asz_slice(&t, 0, 0, 11, 1));
    INVALID(asz_slice(&t, 0, -1, 5, 1));
    INVALID(asz_slice(&t, 0, 5, 2, 1));
    INVALID(asz_slice(&t, 0, 10, -1, -1));
    INVALID(asz_slice(&t, 0, 0, 5, 0));
    INVALID(asz_slice(&t, 2, 0, 1, 1));
}

TEST(views, invalid_stays_invalid) {
    const asz_tensor bad = ASZ_TENSOR(memory, ASZ_F32, -1);
    for (int i = 0; i < 2; i++) {
        const asz_tensor *t = i ? &bad : NULL;
        INVALID(asz_permute(t, (const int[]){0}));
        INVALID(asz_transpose(t, 0, 0));
        INVALID(asz_slice(t, 0, 0, 0, 1));
        INVALID(asz_expand(t, KIT_SHAPE(1)));
        INVALID(asz_reshape(t, KIT_SHAPE(-1)));
    }
}

TEST(views, image) {
    CHECK(is(asz_image(memory, ASZ_F32, 4, 5, 3, 0), memory, KIT_SHAPE(1, 3, 4, 5),
             LIST(0, 1, 15, 3)));
    CHECK(is(asz_image(memory, ASZ_U16, 4, 5, 3, 64), memory, KIT_SHAPE(1, 3, 4, 5),
             LIST(0, 1, 32, 3)));
    CHECK(is(asz_image(memory + 48, ASZ_F32, 4, 5, 3, -64), memory + 48, KIT_SHAPE(1, 3, 4, 5),
             LIST(0, 1, -16, 3)));
    /* The stride of its one image would overflow. */
    CHECK(is(asz_image(memory, ASZ_U8, 2, 5, 3, INT64_MAX), memory, KIT_SHAPE(1, 3, 2, 5),
             LIST(0, 1, INT64_MAX, 3)));
    INVALID(asz_image(memory, ASZ_U16, 4, 5, 3, 31));
    INVALID(asz_image(memory, ASZ_U16, 4, 5, 3, 28));
    INVALID(asz_image(memory, ASZ_U8, -4, 5, 3, 0));
    INVALID(asz_image(memory, 0, 4, 5, 3, 16));
}

TEST(views, reshape_infers_one_size) {
    const asz_tensor t = ASZ_TENSOR(memory, ASZ_F32, 10, 12),
                     empty = ASZ_TENSOR(NULL, ASZ_F32, 0, 4);
    CHECK(is(asz_reshape(&t, KIT_SHAPE(2, -1, 4)), memory, KIT_SHAPE(2, 15, 4), LIST(60, 4, 1)));
    CHECK(asz_reshape(&empty, KIT_SHAPE(-1, 7)).shape[0] == 0);
    INVALID(asz_reshape(&empty, KIT_SHAPE(-1, 0)));
    INVALID(asz_reshape(&t, KIT_SHAPE(-1, 7)));
    INVALID(asz_reshape(&t, KIT_SHAPE(-1, -1)));
    INVALID(asz_reshape(&t, KIT_SHAPE(11, 12)));
}

/* Strides can express a shape if those read off its first steps reach every element in order. */
static void reshape_case(void) {
    int64_t from[4] = {1, 1, 1, 1}, to[4] = {1, 1, 1, 1};
    for (int factor = 0; factor < 5; factor++) {
        const int64_t prime = kit_between(1, 3);
        from[kit_between(0, 3)] *= prime;
        to[kit_between(0, 3)] *= prime;
    }
    const asz_tensor t = kit_any_input(ASZ_U8, 4, from, 1);
    char **addresses = kit_allocate(oracle_count(&t), sizeof *addresses);
    ORACLE_EACH(&t, e) {
        addresses[e.flat] = e.address;
    }
    asz_tensor wanted = asz_tensor_of(t.data, ASZ_U8, 4, to);
    for (int d = 0; d < 4; d++)
        wanted.stride[d] = to[d] > 1 ? addresses[wanted.stride[d]] - addresses[0] : 0;
    bool possible = true;
    ORACLE_EACH(&wanted, e) {
        possible = possible && e.address == addresses[e.flat];
    }

    const asz_tensor got = asz_reshape(&t, 4, to);
    CHECK(possible ? is(got, t.data, 4, to, wanted.stride) : got.ndim == -1);
}

TEST(views, reshape_succeeds_whenever_it_can) { kit_generate(5000, reshape_case); }
