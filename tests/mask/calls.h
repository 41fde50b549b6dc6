/* The masked calls as kit cases. */
#ifndef TESTS_MASK_CALLS_H
#define TESTS_MASK_CALLS_H

#include "kit/paths.h"

typedef struct {
    enum { SCATTER, SELECT, FILL, BACKWARD, COPY } call;
    /* For backward these are grad_out, grad_source and mask; for copy, `compact` is the source. */
    asz_tensor spread, compact, mask;
    const asz_tensor *grad_self, *grad_source;
    double value;
    int64_t trues;
    bool async;              /* scatter and select: the calls that do not wait */
    const asz_tensor *count; /* theirs */
} masking;

/* Variant 0 also checks the count against `trues`, unless that is negative. */
asz_status call_masked(const asz_context *ctx, const void *arguments, int variant);

/* The true positions of the mask, broadcast together with `spread`. */
int64_t count_trues(const masking *m);

/* Bit for bit against plain loops; asz_mask_count too. */
void check_masking(masking m);

#endif
