/* Scatter and select. One kernel counts the true positions of each span. In the next, a block adds
 * those counts up itself, which says whether they fit, and where its share of the compact side
 * starts. So nothing comes between the two, and the host need not take part. */
#include "mask/bits.cuh"
#include "mask/kernels.cuh"

namespace {

constexpr int WARPS = 8, BLOCK_POSITIONS = WARPS * WARP_POSITIONS;

/* Enough blocks to fill a GPU, and few enough counts for each of them to read them all. */
constexpr int MOST_SPANS = 1024;
static_assert(MOST_SPANS * sizeof(int64_t) <= STAGING_BYTES);

/* visit(first position) for each step of a block through its span. */
template <class Visit> DEVICE void each_step(const asz_move_plan &plan, int64_t span, Visit visit) {
    const int64_t first = span * plan.span, length = min64(plan.mask.positions - first, plan.span);
    KEEP_LOOP
    for (int64_t done = 0; done < length; done += BLOCK_POSITIONS)
        visit(first + done);
}

DEVICE unsigned own_bits(const asz_move_plan &plan, int64_t step) {
    return read_mask(plan.mask, step + int64_t{THREAD_POSITIONS} * own_thread());
}

struct count_job {
    static constexpr int THREADS = WARPS * WARP, BLOCKS = 4;
    using shared = block_fold<int64_t, THREADS>;
    asz_move_plan plan;
    int64_t *copy;

    DEVICE void operator()(block_place block, shared &fold) const {
        int64_t trues = 0;
        each_step(plan, block.x, [&](int64_t step) { trues += __popc(own_bits(plan, step)); });
        trues = fold.sum(trues);
        if (own_thread() == 0)
            plan.mask.counts[block.x] = trues;
        if (own_thread() == 0 && copy)
            copy[block.x] = trues;
    }
};

/* A warp's piece of the mask. In each round its lanes take 32 neighbouring positions. */
struct piece {
    static constexpr int ROUNDS = THREAD_POSITIONS;
    int64_t first_position, first_true;
    unsigned
        ranked_bits; /* a thread's bits, and above them the piece's true positions before those */

    static DEVICE int position(int round) { return round * WARP + own_lane(); }

    /* Among the piece's true positions; negative for a false one. */
    DEVICE int rank(int round) const {
        const unsigned of_owner =
                           __shfl_sync(ALL_LANES, ranked_bits, position(round) / THREAD_POSITIONS),
                       bit = 1U << own_lane() % THREAD_POSITIONS;
        return of_owner & bit ? (int)(of_owner >> THREAD_POSITIONS) + __popc(of_owner & (bit - 1))
                              : -1;
    }
};

/* All of a batch's loads are under way before its first store. */
template <int SIZE> struct dense_mover {
    static constexpr int BATCH = SIZE == 4 ? 16 : SIZE == 16 ? 4 : 8;
    using element = bits_of_size<SIZE>;

    template <bool SELECTS>
    static DEVICE void move(const element *from, element *to, const piece &p) {
        KEEP_LOOP
        for (int first = 0; first < piece::ROUNDS; first += BATCH) {
            int rank[BATCH];
            element value[BATCH] = {};
            UNROLL
            for (int i = 0; i < BATCH; i++) {
                rank[i] = p.rank(first + i);
                if (rank[i] >= 0)
                    value[i] = from[SELECTS ? piece::position(first + i) : rank[i]];
            }
            UNROLL
            for (int i = 0; i < BATCH; i++)
                if (rank[i] >= 0)
                    to[SELECTS ? rank[i] : piece::position(first + i)] = value[i];
        }
    }

    DEVICE void operator()(const asz_mask_plan &plan, const piece &p) const {
        element *const spread = reinterpret_cast<element *>(plan.spread.data) + p.first_position,
                       *const compact = reinterpret_cast<element *>(plan.other.data) + p.first_true;
        if (plan.move == MOVE_SELECT)
            move<true>(spread, compact, p);
        else
            move<false>(compact, spread, p);
    }
};

struct general_mover {
    element_mover move;

    DEVICE void operator()(const asz_mask_plan &plan, const piece &p) const {
        const bool selects = plan.move == MOVE_SELECT;
        KEEP_LOOP
        for (int round = 0; round < piece::ROUNDS; round++) {
            const int rank = p.rank(round);
            if (rank < 0)
                continue;
            char *const spread = element_at(plan.spread, p.first_position + piece::position(round)),
                        *const compact = element_at(plan.other, p.first_true + rank);
            move(selects ? compact : spread, selects ? spread : compact);
        }
    }
};

template <class Mover> struct move_job {
    static constexpr int THREADS = WARPS * WARP, BLOCKS = 4;
    struct shared {
        block_fold<int64_t, THREADS> fold;
        int trues[2][WARPS]; /* of each piece; steps take turns, and so need one barrier each */
    };
    asz_move_plan plan;
    Mover move;

    DEVICE void operator()(block_place block, shared &memory) const {
        int64_t total = 0, before = 0;
        for (int span = own_thread(); span < plan.mask.parts; span += THREADS) {
            const int64_t count = plan.mask.counts[span];
            total += count;
            before += span < block.x ? count : 0;
        }
        total = memory.fold.sum(total);
        if (plan.total && block.x == 0 && own_thread() == 0)
            *plan.total = total;
        if (total > plan.room || plan.mask.counts[block.x] == 0)
            return;
        before = memory.fold.sum(before);

        each_step(plan, block.x, [&](int64_t step) {
            const unsigned bits = own_bits(plan, step);
            const int up_to_own = running_sum(__popc(bits));
            int *const trues = memory.trues[(uint64_t)step / BLOCK_POSITIONS % 2];
            if (own_lane() == WARP - 1)
                trues[own_warp()] = up_to_own;
            __syncthreads();
            int in_step = 0, before_warp = 0;
            UNROLL
            for (int w = 0; w < WARPS; w++) {
                in_step += trues[w];
                before_warp += w < own_warp() ? trues[w] : 0;
            }
            if (trues[own_warp()] > 0)
                move(plan.mask,
                     piece{step + int64_t{WARP_POSITIONS} * own_warp(), before + before_warp,
                           (unsigned)(up_to_own - __popc(bits)) << THREAD_POSITIONS | bits});
            before += in_step;
        });
    }
};

} // namespace

asz_move_plan asz_plan_move(const asz_mask_plan &plan, int64_t room) {
    asz_move_plan cut = {plan, round_up(ceil_div(plan.positions, MOST_SPANS), BLOCK_POSITIONS),
                         room, nullptr};
    cut.mask.parts = (int)ceil_div(plan.positions, cut.span);
    return cut;
}

void asz_count_spans(asz_queue &queue, const asz_move_plan &plan, int64_t *copy) {
    launch_blocks(queue, {plan.mask.parts}, count_job{plan, copy});
}

void asz_move_dense(asz_queue &queue, const asz_move_plan &plan) {
    with_constant<1, 2, 4, 8, 16>(plan.mask.spread.size, [&](auto size) {
        launch_blocks(queue, {plan.mask.parts},
                      move_job<dense_mover<decltype(size)::value>>{plan, {}});
    });
}

void asz_move_general(asz_queue &queue, const asz_move_plan &plan) {
    const asz_mask_plan &mask = plan.mask;
    launch_blocks(queue, {mask.parts},
                  move_job<general_mover>{
                      plan, {element_mover(mask.spread.size, mask.spread.data, mask.other.data)}});
}
