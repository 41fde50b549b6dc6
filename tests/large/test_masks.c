/* More than 2^31 true positions among more than 2^31 + 2^29, all of them checked. */
#include "kit/paths.h"
#include "kit/tensors.h"
#include "kit/test.h"

static uint8_t value_at(int64_t i) { return (uint8_t)(i ^ i >> 11 ^ i >> 27); }
static bool is_chosen(int64_t i) { return (i & 7) != (i >> 20 & 7); }

TEST(large_mask, more_than_2_to_the_31_true) {
    const int64_t size = (INT64_C(5) << 29) + 64, trues = size / 8 * 7;
    const asz_tensor data = kit_sparse(ASZ_U8, KIT_SHAPE(size)),
                     mask = kit_sparse(ASZ_BOOL, KIT_SHAPE(size)),
                     chosen = kit_sparse(ASZ_U8, KIT_SHAPE(trues));
    uint8_t *const bytes = data.data, *const compact = chosen.data;
    for (int64_t i = 0; i < size; i++) {
        bytes[i] = value_at(i);
        ((uint8_t *)mask.data)[i] = is_chosen(i);
    }

    const asz_context threaded = {.threads = kit_threads()};
    int64_t count = 0;
    CHECK(asz_mask_count(NULL, &count, &mask) == ASZ_OK && count == trues);
    CHECK(asz_masked_select(NULL, &chosen, &count, &data, &mask) == ASZ_OK && count == trues);
    CHECK(asz_masked_fill(&threaded, &data, &mask, 77) == ASZ_OK);
    for (int64_t i = 0, next = 0; i < size; i++)
        CHECK(is_chosen(i) ? bytes[i] == 77 && compact[next++] == value_at(i)
                           : bytes[i] == value_at(i));

    CHECK(asz_masked_scatter(&threaded, &data, &count, &mask, &chosen) == ASZ_OK && count == trues);
    for (int64_t i = 0; i < size; i++)
        CHECK(bytes[i] == value_at(i));

    compact[trues - 1] = (uint8_t)~compact[trues - 1];
    CHECK(asz_masked_scatter_backward(&threaded, &data, &chosen, &data, &mask) == ASZ_OK);
    CHECK(bytes[size - 1] == 0 && compact[trues - 1] == value_at(size - 1));

    CHECK(asz_masked_copy(&threaded, &data, &mask,
                          &(asz_tensor){mask.data, ASZ_U8, ASZ_CPU, 1, {size}, {1}}) == ASZ_OK);
    for (int64_t i = 0; i < size; i++)
        CHECK(bytes[i] == (is_chosen(i) ? 1 : value_at(i)));
}

TEST(large_mask, a_count_past_2_to_the_32) {
    const asz_tensor rows = KIT_WITH(KIT_DENSE(ASZ_BOOL, 3, 1), 1, 0, 1),
                     mask = asz_expand(&rows, KIT_SHAPE(3, INT64_C(1) << 40));
    int64_t count = 0;
    CHECK(asz_mask_count(&(asz_context){.threads = kit_threads()}, &count, &mask) == ASZ_OK &&
          count == INT64_C(1) << 41);
}
