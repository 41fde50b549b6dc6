/* The route "few_rows": so few points of x that y is read in place, along its coordinates. */
#include "distance/scan.h"
#include "matmul/dots.h"

static void accumulate(block_loop *loop, block_step *step) {
    clear_sums(step);
    if (((distance_scan *)loop)->plan->metric.formula == FORMULA_COSINE)
        accumulate_dots(step, product_term, REAL_IS_F64 ? REAL_DTYPE : loop->b.dtype);
    else if (REAL_IS_F64 || loop->b.dtype == ASZ_F32)
        accumulate_dots(step, l2_term, REAL_DTYPE);
    else
        accumulate_dots(step, l2_term, loop->b.dtype);
}

void KERNEL(asz_scan_few_rows)(void *scan) {
    block_loop *loop = scan;
    loop->unpacked = true;
    loop->kc = (int)min64(DOT_KC, (int64_t)PLAIN_TERMS / 2 * LANES);
    if (((distance_scan *)scan)->plan->metric.exact)
        loop->kc = (int)min64(loop->kc, EXACT_TERMS);
    loop->accumulate = accumulate;
}
