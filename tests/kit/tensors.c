#include "kit/tensors.h"

#include <stdlib.h>
#include <string.h>

#include "kit/random.h"
#include "kit/system.h"
#include "kit/test.h"

enum { CANARY = 0xff };

/* A mapping; or, with no length, a heap block. */
typedef struct block {
    struct block *next;
    char *start;
    size_t length;
    kit_memory open;
    uint64_t digest;
} block;

static block *blocks;

/* A case's huge tensors can leave a 32-bit heap no room even for a block's record. */
static void *zeros_or_skip(size_t count, size_t size) {
    void *zeros = calloc(count, size);
    if (!zeros && sizeof(size_t) < 8)
        kit_skip("the answers are too large for this machine");
    CHECK(zeros);
    return zeros;
}

static block *add_block(void) {
    block *added = zeros_or_skip(1, sizeof *added);
    added->next = blocks;
    return blocks = added;
}

void *kit_allocate(int64_t count, size_t size) {
    block *added = add_block();
    added->start = zeros_or_skip((size_t)count + 1, size);
    return added->start;
}

void kit_release(void) {
    while (blocks) {
        block *freed = blocks;
        blocks = freed->next;
        if (freed->length)
            kit_unreserve(freed->start, freed->length);
        else
            free(freed->start);
        free(freed);
    }
}

static size_t whole_pages(size_t bytes) {
    return (bytes + kit_page_size() - 1) / kit_page_size() * kit_page_size();
}

/* Inaccessible address space for `bytes`, and a guard page on either side. */
static block *reserve(uint64_t bytes) {
    block *added = add_block();
    const size_t length = whole_pages((size_t)bytes) + 2 * kit_page_size();
    char *start = bytes < SIZE_MAX / 2 ? kit_reserve(length) : NULL;
    if (!start)
        kit_skip("a tensor is too large for this machine");
    added->start = start;
    added->length = length;
    added->open.pages = added->open.first_slab = start + kit_page_size();
    added->open.page_bytes = length - 2 * kit_page_size();
    return added;
}

static void open_pages(char *first, size_t bytes) {
    char *page = first - (uintptr_t)first % kit_page_size();
    kit_open(page, whole_pages((size_t)(first - page) + bytes));
}

static void open_slabs(block *b, int64_t slabs, size_t slab_bytes, size_t pitch) {
    b->open.slabs = slabs;
    b->open.slab_bytes = slab_bytes;
    b->open.pitch = pitch;
    for (int64_t i = 0; i < slabs; i++) {
        open_pages(b->open.first_slab + (size_t)i * pitch, slab_bytes);
        memset(b->open.first_slab + (size_t)i * pitch, CANARY, slab_bytes);
    }
}

asz_tensor kit_strided(asz_dtype dtype, int ndim, const int64_t *shape, const int64_t *stride) {
    asz_tensor t = {.dtype = dtype, .ndim = ndim};
    const int64_t size = oracle_size(dtype);
    int64_t below = 0, bytes = size;
    for (int d = 0; d < ndim; d++) {
        t.shape[d] = shape[d];
        t.stride[d] = stride[d];
    }
    if (oracle_count(&t) == 0)
        return t;
    for (int d = 0; d < ndim; d++) {
        const int64_t reach = (shape[d] - 1) * stride[d] * size;
        below += reach < 0 ? -reach : 0;
        bytes += llabs(reach);
    }
    block *b = reserve((uint64_t)bytes);
    open_slabs(b, 1, whole_pages((size_t)bytes), 0);
    t.data = b->open.first_slab + below + (kit_one_in(3) ? 0 : b->open.slab_bytes - (size_t)bytes);
    return t;
}

static void dense_strides(int64_t *stride, int ndim, const int64_t *shape, int innermost) {
    int64_t next = innermost >= 0 && shape[innermost] > 0 ? shape[innermost] : 1;
    for (int d = ndim - 1; d >= 0; d--) {
        stride[d] = d == innermost ? 1 : next;
        next *= d == innermost || shape[d] == 0 ? 1 : shape[d];
    }
}

asz_tensor kit_dense_with_last(asz_dtype dtype, int ndim, const int64_t *shape, int innermost) {
    int64_t stride[ASZ_MAX_DIMS] = {0};
    dense_strides(stride, ndim, shape, innermost);
    return kit_strided(dtype, ndim, shape, stride);
}

asz_tensor kit_dense(asz_dtype dtype, int ndim, const int64_t *shape) {
    return kit_dense_with_last(dtype, ndim, shape, -1);
}

static void swap(int *a, int *b) {
    const int kept = *a;
    *a = *b;
    *b = kept;
}

static asz_tensor any_layout(asz_dtype dtype, int ndim, const int64_t *shape, int innermost,
                             bool may_repeat) {
    int order[ASZ_MAX_DIMS] = {0, 1, 2, 3, 4, 5, 6, 7};
    const bool moved = innermost >= 0 && kit_one_in(2), irregular = kit_one_in(2);
    for (int d = innermost; moved && d < ndim - 1; d++)
        swap(&order[d], &order[d + 1]);
    for (int d = irregular && kit_one_in(3) ? ndim - 1 : 0; d > 0; d--)
        swap(&order[d], &order[kit_between(0, d)]);

    int64_t stride[ASZ_MAX_DIMS] = {0}, next = irregular && kit_one_in(5) ? kit_between(2, 3) : 1;
    for (int at = ndim - 1; at >= 0; at--) {
        const int d = order[at];
        if (shape[d] <= 1) {
            stride[d] = kit_one_in(2) ? next : (int64_t)kit_bits(); /* It means nothing. */
        } else if (!(irregular && may_repeat && kit_one_in(12))) {
            stride[d] = irregular && kit_one_in(6) ? -next : next;
            next = next * shape[d] + (irregular && kit_one_in(3) ? kit_between(1, 5) : 0);
        }
    }
    return kit_strided(dtype, ndim, shape, stride);
}

asz_tensor kit_any_output(asz_dtype dtype, int ndim, const int64_t *shape, int innermost) {
    return any_layout(dtype, ndim, shape, innermost, false);
}

asz_tensor kit_any_input(asz_dtype dtype, int ndim, const int64_t *shape, int innermost) {
    return any_layout(dtype, ndim, shape, innermost, true);
}

asz_tensor kit_far(asz_dtype dtype, int ndim, const int64_t *shape, int innermost, int far,
                   int64_t elements) {
    asz_tensor t = {.dtype = dtype, .ndim = ndim};
    memcpy(t.shape, shape, (size_t)ndim * sizeof *shape);
    t.shape[far] = 1;
    dense_strides(t.stride, ndim, t.shape, innermost);
    const uint64_t size = (uint64_t)oracle_size(dtype), slab = (uint64_t)oracle_count(&t) * size;
    const uint64_t pitch = (uint64_t)llabs(elements) * size,
                   reach = pitch * (uint64_t)(shape[far] - 1);
    t.shape[far] = shape[far];
    t.stride[far] = elements;

    block *b = reserve(reach + slab);
    b->open.first_slab += whole_pages((size_t)(reach + slab)) - (size_t)(reach + slab);
    open_slabs(b, shape[far], (size_t)slab, (size_t)pitch);
    t.data = b->open.first_slab + (elements < 0 ? reach : 0);
    return t;
}

asz_tensor kit_sparse(asz_dtype dtype, int ndim, const int64_t *shape) {
    asz_tensor t = {.dtype = dtype, .ndim = ndim};
    memcpy(t.shape, shape, (size_t)ndim * sizeof *shape);
    dense_strides(t.stride, ndim, shape, -1);
    const uint64_t bytes = (uint64_t)oracle_count(&t) * (uint64_t)oracle_size(dtype);
    const block *b = reserve(bytes);
    open_pages(b->open.first_slab, (size_t)bytes);
    t.data = b->open.first_slab + whole_pages((size_t)bytes) - (size_t)bytes;
    return t;
}

asz_tensor kit_with(asz_tensor t, int count, const double *values) {
    ORACLE_EACH(&t, e) {
        oracle_write(t.dtype, e.address, values[e.flat % count]);
    }
    return t;
}

void kit_fill_uniform(const asz_tensor *t, double low, double high) {
    ORACLE_EACH(t, e) {
        oracle_write(t->dtype, e.address, kit_uniform(low, high));
    }
}

void kit_poison(const asz_tensor *t) {
    const size_t size = (size_t)oracle_size(t->dtype);
    ORACLE_EACH(t, e) {
        memset(e.address, CANARY, size);
    }
}

void *kit_pack(const asz_tensor *t) {
    const size_t size = (size_t)oracle_size(t->dtype);
    char *packed = kit_allocate(oracle_count(t), size);
    ORACLE_EACH(t, e) {
        memcpy(packed + (size_t)e.flat * size, e.address, size);
    }
    return packed;
}

void kit_unpack(const asz_tensor *t, const void *packed) {
    const size_t size = (size_t)oracle_size(t->dtype);
    ORACLE_EACH(t, e) {
        memcpy(e.address, (const char *)packed + (size_t)e.flat * size, size);
    }
}

static bool holds_canaries(const kit_memory *m) {
    for (int64_t i = 0; i < m->slabs; i++) {
        const unsigned char *slab = (unsigned char *)m->first_slab + (size_t)i * m->pitch;
        if (slab[0] != CANARY || memcmp(slab, slab + 1, m->slab_bytes - 1) != 0)
            return false;
    }
    return true;
}

const kit_memory *kit_memory_of(const asz_tensor *t) {
    for (const block *b = blocks; b; b = b->next)
        if ((uintptr_t)t->data - (uintptr_t)b->start < b->length)
            return &b->open;
    return NULL;
}

bool kit_all_canaries(const asz_tensor *t) {
    return !kit_memory_of(t) || holds_canaries(kit_memory_of(t));
}

static uint64_t digest_of(const block *b) {
    uint64_t digest = 1;
    for (int64_t i = 0; i < b->open.slabs; i++)
        for (size_t at = 0; at < b->open.slab_bytes; at++)
            digest = (digest ^ (unsigned char)b->open.first_slab[(size_t)i * b->open.pitch + at]) *
                     UINT64_C(0x100000001b3);
    return digest;
}

void kit_remember_all(void) {
    for (block *b = blocks; b; b = b->next)
        b->digest = digest_of(b);
}

bool kit_all_unchanged(void) {
    for (const block *b = blocks; b; b = b->next)
        if (b->digest ? b->digest != digest_of(b) : !holds_canaries(&b->open))
            return false;
    return true;
}

const asz_tensor *kit_maybe_per_channel(int one_in, int64_t channels, double most) {
    if (!kit_one_in(one_in))
        return NULL;
    asz_tensor *t = kit_allocate(1, sizeof *t);
    *t = kit_any_input(kit_one_in(3) ? ASZ_F64 : ASZ_F32, 1, &channels, -1);
    kit_fill_uniform(t, -most, most);
    return t;
}
