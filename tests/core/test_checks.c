/* The checks that every operator shares, seen through asz_copy. */
#include <string.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"

static asz_status copy(asz_tensor dst, asz_tensor src) {
    return asz_copy(kit_listening(), &dst, &src);
}

TEST(checks, malformed_tensors) {
    kit_need_all_dtypes();
    const asz_tensor dst = KIT_DENSE(ASZ_F32, 2, 3), src = KIT_DENSE(ASZ_F32, 2, 3);
    asz_tensor bad = src;
    REFUSED(copy(dst, asz_slice(&src, 0, 0, 9, 1)), ASZ_ERR_ARGUMENT,
            "copy: src is an invalid view");
    bad.ndim = 9;
    REFUSED(copy(dst, bad), ASZ_ERR_ARGUMENT, "src has 9 dimensions");
    bad = src, bad.shape[1] = INT64_MIN;
    REFUSED(copy(dst, bad), ASZ_ERR_ARGUMENT, "negative size: [2,-9223372036854775808]");
    bad = src, bad.dtype = 99;
    REFUSED(copy(dst, bad), ASZ_ERR_DTYPE, "unknown dtype 99");
    bad = src, bad.device = ASZ_CUDA;
    REFUSED(copy(dst, bad), ASZ_ERR_DEVICE, "src is on device 1");
    bad = src, bad.data = NULL;
    REFUSED(copy(dst, bad), ASZ_ERR_ARGUMENT, "its data is NULL");
    bad = src, bad.data = (char *)src.data + 2;
    REFUSED(copy(dst, bad), ASZ_ERR_ARGUMENT, "aligned to 4 bytes");
    CHECK(copy(ASZ_TENSOR((float *)dst.data + 1, ASZ_C64, 2),
               ASZ_TENSOR((float *)src.data + 1, ASZ_C64, 2)) == ASZ_OK);
}

TEST(checks, sizes_that_overflow) {
    const asz_tensor small = KIT_DENSE(ASZ_F32, 1);
    const int64_t big = INT64_C(1) << 40;
    REFUSED(copy(ASZ_TENSOR(small.data, ASZ_U8, big, big, big), small), ASZ_ERR_TOO_LARGE,
            "dst has more than 2^63 - 1 elements: [1099511627776,");
    REFUSED(copy(ASZ_TENSOR(small.data, ASZ_F32, INT64_C(1) << 61), small), ASZ_ERR_TOO_LARGE,
            "dst spans more bytes");
    static const int64_t strides[] = {INT64_MAX, INT64_MIN, INT64_MAX / 4, -(INT64_MAX / 8) - 1};
    for (int i = 0; i < COUNT_OF(strides); i++) {
        asz_tensor spread = ASZ_TENSOR(small.data, ASZ_F32, 2, 2);
        spread.stride[0] = spread.stride[1] = strides[i];
        REFUSED(copy(KIT_DENSE(ASZ_F32, 0), spread), ASZ_ERR_TOO_LARGE, "src spans more bytes");
    }
    CHECK(copy(ASZ_TENSOR(NULL, ASZ_F32, big, big, big, 0), small) == ASZ_OK);
}

TEST(checks, sizes_past_a_32_bit_address_space) {
    if (sizeof(void *) > 4)
        kit_skip("addresses have 64 bits here");
    const asz_tensor one = KIT_WITH(KIT_DENSE(ASZ_U8, 1), 1), dst = KIT_DENSE(ASZ_U8, 2);
    asz_tensor far = ASZ_TENSOR(one.data, ASZ_U8, 2);
    far.stride[0] = INT64_C(1) << 32; /* 0, if it were cut to 32 bits */
    REFUSED(copy(dst, far), ASZ_ERR_TOO_LARGE,
            "src spans more bytes than this machine can address");
    REFUSED(copy(ASZ_TENSOR(dst.data, ASZ_F32, INT64_C(1) << 29), one), ASZ_ERR_TOO_LARGE,
            "dst spans more bytes");
    /* What takes no memory may still be counted in 64 bits. */
    const asz_tensor repeated = asz_expand(&one, KIT_SHAPE(3, INT64_C(1) << 32));
    int64_t count;
    CHECK(asz_mask_count(NULL, &count, &repeated) == ASZ_OK && count == INT64_C(3) << 32);
    REFUSED(asz_masked_select(kit_listening(), &dst, &count, &repeated, &one), ASZ_ERR_SHAPE,
            "12884901888 true positions");
}

TEST(checks, long_messages_are_cut) {
    const int64_t n = INT64_MAX;
    const asz_tensor vast = ASZ_TENSOR(NULL, ASZ_U8, n, n, n, n, n, n, n, n);
    REFUSED(copy(vast, vast), ASZ_ERR_TOO_LARGE, "9223372036854775807");
    CHECK(strlen(kit_listening()->error->message) == 159);
}

TEST(checks, contexts) {
    const asz_tensor dst = KIT_DENSE(ASZ_F32, 3), src = KIT_DENSE(ASZ_F32, 3);
    asz_error *error = kit_listening()->error;
    const asz_isa absent = asz_isa_available(ASZ_ISA_NEON) ? ASZ_ISA_AVX2 : ASZ_ISA_NEON;
    REFUSED(asz_copy(&(asz_context){.error = error, .isa = 99}, &dst, &src), ASZ_ERR_ARGUMENT,
            "unknown instruction set 99");
    REFUSED(asz_copy(&(asz_context){.error = error, .isa = absent}, &dst, &src),
            ASZ_ERR_UNSUPPORTED, asz_isa_name(absent));
    REFUSED(asz_copy(&(asz_context){.error = error, .threads.count = 2}, &dst, &src),
            ASZ_ERR_ARGUMENT, "parallel_for is NULL");
    CHECK(asz_copy(kit_listening(), &dst, &src) == ASZ_OK && error->status == ASZ_ERR_ARGUMENT);
}

/* Marks the bytes of t, and says whether any was marked before. */
static bool mark(bool *marks, const char *origin, const asz_tensor *t) {
    bool met = false;
    ORACLE_EACH(t, e) {
        for (int byte = 0; byte < oracle_size(t->dtype); byte++) {
            met = met || marks[e.address - origin + byte];
            marks[e.address - origin + byte] = true;
        }
    }
    return met;
}

static asz_tensor any_box(asz_tensor t, const int64_t *shape) {
    for (int d = 0; d < t.ndim; d++) {
        const int64_t start = kit_between(0, t.shape[d] - shape[d]);
        t = kit_one_in(4) ? asz_slice(&t, d, start + shape[d] - 1, start - 1, -1)
                          : asz_slice(&t, d, start, start + shape[d], 1);
    }
    return t;
}

static void boxes_case(void) {
    const int ndim = (int)kit_between(1, ASZ_MAX_DIMS);
    int64_t parent_shape[ASZ_MAX_DIMS], shape[ASZ_MAX_DIMS] = {0};
    for (int d = 0; d < ndim; d++) {
        parent_shape[d] = kit_between(2, ndim > 4 ? 3 : 7);
        shape[d] = kit_between(ndim > 4 ? 2 - kit_one_in(4) : 1, parent_shape[d]);
    }
    const asz_tensor parent = kit_any_output(ASZ_I16, ndim, parent_shape, 0);
    const asz_tensor a = any_box(parent, shape), b = any_box(parent, shape);
    enum { REACH = 1 << 20 };
    bool *marks = kit_allocate((int64_t)2 * REACH, sizeof *marks);
    mark(marks + REACH, parent.data, &a);
    CHECK(copy(a, b) == (mark(marks + REACH, parent.data, &b) ? ASZ_ERR_OVERLAP : ASZ_OK));
}

TEST(checks, boxes_of_one_parent_overlap_only_if_they_meet) {
    kit_need_all_dtypes();
    kit_generate(2000, boxes_case);
}

static void strides_case(void) {
    static _Alignas(8) char memory[4096];
    asz_tensor views[2];
    const int64_t shape[] = {kit_between(1, 4), kit_between(1, 4), kit_between(1, 3)};
    for (int i = 0; i < 2; i++) {
        const asz_dtype dtype = (asz_dtype)KIT_PICK(ASZ_U8, ASZ_I16, ASZ_I32);
        views[i] = asz_tensor_of(memory + 2048 + oracle_size(dtype) * kit_between(-20, 20), dtype,
                                 3, shape);
        for (int d = 0; d < 3; d++)
            views[i].stride[d] = kit_between(-25, 25);
    }
    bool written[sizeof memory] = {0}, read[sizeof memory] = {0};
    bool overlaps = mark(written, memory, &views[0]);
    mark(read, memory, &views[1]);
    for (size_t i = 0; i < sizeof memory; i++)
        overlaps = overlaps || (written[i] && read[i]);
    const asz_status status = copy(views[0], views[1]);
    CHECK(status == ASZ_ERR_OVERLAP || (status == ASZ_OK && !overlaps));
}

TEST(checks, no_overlap_is_missed) {
    kit_need_all_dtypes();
    kit_generate(20000, strides_case);
}
