/* Compiled like a kernel. */
#include "peak.h"

#include "vec/vec.h"

enum { CHAINS = 12, ROUNDS = 20000 };

double KERNEL(run_fma_loop)(void) {
    static volatile real opaque = (real)0.5;
    const vreal factor = v_set(opaque);
    vreal sum[CHAINS];
    UNROLL
    for (int i = 0; i < CHAINS; i++)
        sum[i] = v_set(opaque);
    for (int round = 0; round < ROUNDS; round++) {
        UNROLL
        for (int i = 0; i < CHAINS; i++)
            sum[i] = v_fma(sum[i], factor, factor);
    }
    UNROLL
    for (int i = 0; i < CHAINS; i++)
        opaque = v_sum(sum[i]) / (2 * LANES);
    const int done = CHAINS * ROUNDS * LANES;
    return done;
}
