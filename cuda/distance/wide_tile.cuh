/* The tile of the fast distances and gradients: 64 x 128 sums, 8 x 8 of them in each thread's
 * registers. Each run of terms is then added to totals in shared memory. That keeps the sums short
 * enough for the bound, and lets the results be finished in whatever order suits them.
 *
 * A Stage brings the factors, so that no bounds or strides are left for the inner loop:
 *
 *   fetch(first)   starts to load the slice from that step on into its registers, with zeros past
 *                  the end; it is called for each slice in turn, and then once more
 *   put(slice)     stores what it has fetched
 *   end_run()
 *   UNROLLED_STEPS as many as its registers allow: the compiler loads ahead for all of them
 */
#ifndef ASZ_CUDA_DISTANCE_WIDE_TILE_CUH
#define ASZ_CUDA_DISTANCE_WIDE_TILE_CUH

#include "packets.cuh"
#include "warps.cuh"

namespace {

struct wide_tile {
    static constexpr int THREADS = 128, BLOCKS = 3, ROWS = 64, COLUMNS = 128, SLICE = 8, RUN = 64;
    /* When results are finished, a warp has these rows, and a lane these columns of each. */
    static constexpr int WARP_ROWS = ROWS / (THREADS / WARP), LANE_COLUMNS = COLUMNS / WARP;

    /* The padding puts neighbouring steps in different banks. */
    struct alignas(PACKET_BYTES) slice {
        float a[SLICE][ROWS + 4], b[SLICE][COLUMNS + 4];
    };
    slice slices[2]; /* One is filled while the other is in use. */
    alignas(PACKET_BYTES) float totals[ROWS][COLUMNS];

    /* Sets the totals to sums of term(a, b, sum) over one or more steps, for all threads to see. */
    template <class Stage, class Term> DEVICE void sum(int depth, Stage &stage, Term term) {
        /* A thread has two packets of rows and two of columns, half a tile apart. A warp's lanes
         * are 4 x 8 of those, so that each of its loads from a slice takes one pass over the banks.
         */
        const int row = (own_warp() / 2 * 4 + own_lane() / 8) * 4,
                  column = (own_warp() % 2 * 8 + own_lane() % 8) * 4;
        stage.fetch(0);
        KEEP_LOOP
        for (int start = 0; start < depth; start += RUN) {
            four_floats run[8][2] = {};
            KEEP_LOOP
            for (int first = start; first < min(start + RUN, depth); first += SLICE) {
                slice &s = slices[(unsigned)first / SLICE % 2];
                stage.put(s);
                __syncthreads();
                stage.fetch(first + SLICE);
                UNROLL_BY((Stage::UNROLLED_STEPS))
                for (int k = 0; k < SLICE; k++) {
                    const four_floats a[2] = {load<four_floats>(&s.a[k][row]),
                                              load<four_floats>(&s.a[k][row + ROWS / 2])},
                                      b[2] = {load<four_floats>(&s.b[k][column]),
                                              load<four_floats>(&s.b[k][column + COLUMNS / 2])};
                    UNROLL
                    for (int i = 0; i < 8; i++) {
                        UNROLL
                        for (int j = 0; j < 8; j++)
                            run[i][j / 4].at[j % 4] = term(a[i / 4].at[i % 4], b[j / 4].at[j % 4],
                                                           run[i][j / 4].at[j % 4]);
                    }
                }
            }
            stage.end_run();
            UNROLL
            for (int e = 0; e < 16; e++) {
                const int i = e / 2, half = e % 2;
                float *const total =
                    &totals[row + i / 4 * (ROWS / 2) + i % 4][column + half * (COLUMNS / 2)];
                if (start > 0) {
                    const auto earlier = load<four_floats>(total);
                    UNROLL
                    for (int j = 0; j < 4; j++)
                        run[i][half].at[j] += earlier.at[j];
                }
                store(total, run[i][half]);
            }
        }
        __syncthreads();
    }

    template <class Stage> DEVICE void multiply(int depth, Stage &stage) {
        sum(depth, stage, [](float a, float b, float total) { return v_fma(a, b, total); });
    }
};

} // namespace

#endif
