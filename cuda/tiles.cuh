/* The tile that products, distances and gradients share. A block owns SIDE x SIDE sums, MICRO x
 * MICRO of them in each thread's registers, and takes their terms from slices in shared memory. */
#ifndef ASZ_CUDA_TILES_CUH
#define ASZ_CUDA_TILES_CUH

#include "elements.cuh"
#include "launch.cuh"
#include "vec/compensated.h"

namespace {

template <int M> struct tiling {
    static constexpr int THREADS = 256, MICRO = M, SIDE = 16 * M, SLICE = 1024 / SIDE;
    /* Slices whose terms, 64 in all, are added plainly. */
    static constexpr int RUN = 64 / SLICE;

    /* The padding spreads a column over the banks, and keeps a thread's four in one vector. */
    struct alignas(16) slice {
        real at[SLICE][SIDE + M];
    };

    /* This thread's first row and column in the tile. */
    static DEVICE int row() { return (int)threadIdx.x / 16 * M; }
    static DEVICE int column() { return (int)threadIdx.x % 16 * M; }

    /* Shares a slice's places out: visit(step, place). Neighbouring threads go along the steps or
     * across them, whichever is nearer in memory. */
    template <class Visit> static DEVICE void each_place(bool along_steps, Visit visit) {
        for (int e = (int)threadIdx.x; e < SLICE * SIDE; e += THREADS)
            visit(along_steps ? e % SLICE : e / SIDE, along_steps ? e / SLICE : e % SIDE);
    }

    /* visit(i, j) for each of this thread's sums. */
    template <class Visit> static DEVICE void each_sum(Visit visit) {
        UNROLL
        for (int e = 0; e < M * M; e++)
            visit(e / M, e % M);
    }

    struct sums {
        real run[M][M];
        compensated total[M][M];

        /* term(a, b, sum) of the first `steps` steps of two slices. */
        template <class Term>
        DEVICE void add(const slice &a, const slice &b, int steps, Term term) {
            for (int k = 0; k < steps; k++)
                each_sum([&](int i, int j) {
                    run[i][j] = term(a.at[k][row() + i], b.at[k][column() + j], run[i][j]);
                });
        }

        DEVICE void end_run() {
            each_sum([&](int i, int j) {
                add_compensated(&total[i][j], run[i][j]);
                run[i][j] = 0;
            });
        }

        DEVICE real value(int i, int j) const { return compensated_value(total[i][j]); }
    };
};

using large_tiles = tiling<4>;
using small_tiles = tiling<1>;

/* Calls use(tiling) with the one that suits a matrix of sums. */
template <class Use> void with_tiling(int64_t rows, int64_t columns, Use use) {
    if (min64(rows, columns) <= small_tiles::SIDE)
        use(small_tiles{});
    else
        use(large_tiles{});
}

} // namespace

#endif
