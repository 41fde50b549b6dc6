#include "copy/calls.h"

#include <string.h>

#include "kit/tensors.h"
#include "kit/test.h"

asz_status call_copy(const asz_context *ctx, const void *arguments, int variant) {
    const asz_tensor *tensors = arguments;
    (void)variant;
    return CALLING(asz_copy)(ctx, PLACED(&tensors[0]), PLACED(&tensors[1]));
}

void check_copy(asz_tensor dst, asz_tensor src) {
    kit_describe_tensor("dst", &dst);
    kit_describe_tensor("src", &src);
    const size_t size = (size_t)oracle_size(dst.dtype);
    char *packed = kit_allocate(oracle_count(&dst), size);
    oracle_answer *answer = kit_blank_answer(&dst);
    ORACLE_EACH(&dst, e) {
        const void *from = oracle_address(&src, e.index + dst.ndim - src.ndim);
        if (dst.dtype == src.dtype)
            memcpy(packed + (size_t)e.flat * size, from, size);
        else
            answer[e.flat].value = oracle_round(dst.dtype, oracle_read(src.dtype, from));
    }
    kit_check(&(kit_case){
        call_copy,
        (asz_tensor[]){dst, src},
        1,
        {{.view = &dst, .answer = answer, .packed = dst.dtype == src.dtype ? packed : NULL}}});
}
