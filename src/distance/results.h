/* The outputs of the calls that find neighbours: their checks, and the plan's selection. */
#ifndef ASZ_DISTANCE_RESULTS_H
#define ASZ_DISTANCE_RESULTS_H

#include "core/check.h"
#include "distance/selection.h"

/* The operands of all such calls. A tree stands in the place of its points. */
enum { FOUND_DISTANCES, FOUND_INDICES, FOUND_COUNTS, QUERIES, POINTS, SEARCH_OPERANDS };

#define RESULT_OPERANDS(distances, indices, counts)                                \
    OPERAND("distances", distances, ROLE_OUTPUT, DTYPES_ARITHMETIC),               \
        OPERAND("indices", indices, ROLE_OUTPUT | ROLE_UNCONVERTED, DTYPES_INDEX), \
        OPERAND("counts", counts, ROLE_OUTPUT | ROLE_UNCONVERTED | ROLE_OPTIONAL, DTYPES_INDEX)

/* The operand's dtype can number so many points. */
asz_status asz_check_index_width(const asz_call *call, const asz_operand *indices, int64_t points);

/* The last checks, given the shape of the matrix of all distances, which they spoil. */
asz_status asz_check_results(const asz_call *call, const asz_operand *operands, asz_tensor *matrix);

asz_status asz_check_radius(asz_call *call, double radius);

/* For checked tensors. All neighbours count, unless asz_bound_selection follows. */
void asz_select_nearest(asz_selection *wanted, const asz_tensor *distances, int64_t points);
void asz_bound_selection(asz_selection *wanted, const asz_tensor *distances,
                         const asz_tensor *counts, double radius);

#endif
