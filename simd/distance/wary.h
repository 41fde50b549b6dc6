/* Zeros, infinities and NaN are often the data's own, and no underflow or overflow. Once a row has
 * had many, a scan is *wary*: it finds from the points' magnitudes which are true. */
#ifndef ASZ_SIMD_DISTANCE_WARY_H
#define ASZ_SIMD_DISTANCE_WARY_H

#include "distance/scan.h"

#if !IS_SCALAR
/* Sets the scan's true zero and true infinity, for the step's points. */
void KERNEL(asz_survey_step)(distance_scan *scan, const block_step *step);

/* Of these lanes of vector i, settles those whose largest difference is 0, infinite or NaN, and
 * returns the others. The row must have its points. */
unsigned KERNEL(asz_settle_vector)(distance_scan *scan, const sum_row *row, int i, unsigned lanes,
                                   real *to);

/* As finish_distances. */
void KERNEL(asz_finish_warily)(distance_scan *scan, const sum_row *row, real *to);

/* The sums that are their own roots. A general power does not keep an infinity and
 * a NaN apart. */
INLINE vmask is_own_root(const distance_scan *scan, vreal sum, asz_formula formula) {
    const vmask is_zero = v_eq(sum, v_set(scan->true_zero));
    if (formula == FORMULA_LP)
        return is_zero;
    return m_or(is_zero, m_or(v_eq(sum, v_set(scan->true_infinity)), m_not(v_eq(sum, sum))));
}
#endif

#endif
