#include "mask/chunks.h"

static int64_t count_range(const asz_sequence *mask, int64_t begin, int64_t end) {
    asz_cursor cursor = asz_cursor_at(mask, begin);
    int64_t trues = 0;
    for (int64_t n; begin < end; begin += n) {
        if (has_uniform_rows(mask)) {
            n = min64(end - begin, cursor_row_left(&cursor));
            trues += *cursor_address(&cursor) ? n : 0;
            cursor_advance(&cursor, n);
        } else {
            char buffer[BUFFER_BYTES];
            n = min64(end - begin, chunk_room(&cursor));
            trues += count_chunk(read_chunk(&cursor, buffer, n), n);
        }
    }
    return trues;
}

void KERNEL(asz_count_parts)(const void *job, int64_t begin, int64_t end) {
    const asz_mask_plan *plan = job;
    for (int64_t part = begin; part < end; part++)
        plan->counts[part + 1] =
            count_range(&plan->mask, part_start(plan->positions, part, plan->parts),
                        part_start(plan->positions, part + 1, plan->parts));
}
