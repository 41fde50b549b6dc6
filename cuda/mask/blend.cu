/* Fill and copy, which need no counts. */
#include <algorithm>

#include "mask/bits.cuh"
#include "mask/kernels.cuh"

namespace {

static_assert(offsetof(asz_mask_plan, value) % 8 == 0, "the value is moved in wide units");

struct element_job {
    asz_mask_plan plan;
    element_mover move;

    explicit element_job(const asz_mask_plan &of)
        : plan(of), move(of.spread.size, of.spread.data, of.other.data) {}

    template <class Index> DEVICE void operator()(Index position) const {
        const bool chosen = *element_at(plan.mask, position), copies = plan.move == MOVE_COPY;
        if (chosen && !copies)
            move(element_at(plan.spread, position), plan.value);
        else if (chosen == copies && plan.other.data)
            move(element_at(plan.spread, position), element_at(plan.other, position));
    }
};

/* Whole packets are blended in registers. One is read only if some of it stays, and written only if
 * some of it changes. */
template <int SIZE> struct packet_job {
    static constexpr int THREADS = 256, BLOCKS = 4, POSITIONS = THREADS * THREAD_POSITIONS;
    static constexpr int IN_PACKET = PACKET_BYTES / SIZE, ROUNDS = SIZE,
                         BATCH = std::min(ROUNDS, 4);
    static constexpr unsigned WHOLE_PACKET = (1U << IN_PACKET) - 1;
    using shared = no_shared_memory;
    using words = packet<uint32_t, 4>;
    element_job single; /* for what follows the last whole packet */
    words value;

    /* The bytes of one word of a packet that belong to its true positions. */
    static DEVICE uint32_t chosen_bytes(unsigned bits, int word) {
        uint32_t bytes = 0;
        UNROLL
        for (int byte = 0; byte < 4; byte++)
            bytes |= bits >> (4 * word + byte) / SIZE & 1 ? 0xffU << 8 * byte : 0;
        return bytes;
    }

    DEVICE void operator()(block_place block, shared &) const {
        const asz_mask_plan &plan = single.plan;
        const int64_t first = block.x * POSITIONS + int64_t{WARP_POSITIONS} * own_warp(),
                      in_packets = plan.positions / IN_PACKET * IN_PACKET;
        if (block.x == 0 && own_thread() < plan.positions - in_packets)
            single(in_packets + own_thread());
        if (first >= in_packets)
            return;
        const int packets = (int)min64(in_packets - first, WARP_POSITIONS) / IN_PACKET;
        const unsigned own_bits = read_mask(plan, first + int64_t{THREAD_POSITIONS} * own_lane());
        const bool copies = plan.move == MOVE_COPY, in_place = copies || !plan.other.data;
        const auto packets_of = [&](const asz_sequence &s) {
            return reinterpret_cast<words *>(s.data + first * SIZE);
        };
        words *const out = packets_of(plan.spread), *const other = packets_of(
                                                        plan.other.data ? plan.other : plan.spread);
        KEEP_LOOP
        for (int round = 0; round < ROUNDS; round += BATCH) {
            unsigned bits[BATCH];
            bool written[BATCH];
            words chosen[BATCH], kept[BATCH] = {};
            UNROLL
            for (int i = 0; i < BATCH; i++) {
                const int at = (round + i) * WARP + own_lane();
                bits[i] = __shfl_sync(ALL_LANES, own_bits, at / SIZE) >> at % SIZE * IN_PACKET &
                          WHOLE_PACKET;
                written[i] = at < packets && (bits[i] || !in_place);
                chosen[i] = value;
                if (written[i] && copies)
                    chosen[i] = other[at];
                if (written[i] && bits[i] != WHOLE_PACKET)
                    kept[i] = (in_place ? out : other)[at];
            }
            UNROLL
            for (int i = 0; i < BATCH; i++) {
                UNROLL
                for (int word = 0; word < 4; word++)
                    kept[i].at[word] ^=
                        (kept[i].at[word] ^ chosen[i].at[word]) & chosen_bytes(bits[i], word);
                if (written[i])
                    out[(round + i) * WARP + own_lane()] = kept[i];
            }
        }
    }
};

} // namespace

void asz_blend_packets(asz_queue &queue, const asz_mask_plan &plan) {
    with_constant<1, 2, 4, 8, 16>(plan.spread.size, [&](auto size) {
        packet_job<decltype(size)::value> job = {element_job(plan), {}};
        for (int at = 0; at < PACKET_BYTES && plan.move == MOVE_FILL; at += size)
            memcpy(reinterpret_cast<char *>(&job.value) + at, plan.value, size);
        launch_blocks(queue, {ceil_div(plan.positions, job.POSITIONS)}, job);
    });
}

void asz_blend_general(asz_queue &queue, const asz_mask_plan &plan) {
    launch_indexed(queue, plan.positions, element_job(plan));
}
