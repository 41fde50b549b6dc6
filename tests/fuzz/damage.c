#include <math.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "fuzz/runner.h"
#include "kit/tensors.h"
#include "kit/test.h"

enum { MOST_ELEMENTS = 60000 };

static bool malformed; /* so surely to be refused */

asz_tensor *fuzz_own(const asz_tensor **optional) {
    if (!*optional)
        return NULL;
    asz_tensor *own = kit_allocate(1, sizeof *own);
    *own = **optional;
    *optional = own;
    return own;
}

/* Another well-formed tensor, with memory of its own. */
static void remake(asz_tensor *t, bool is_output) {
    asz_tensor next = *t;
    const int d = (int)kit_between(0, t->ndim > 0 ? t->ndim - 1 : 0),
              change = (int)kit_between(0, 3);
    if (change == 0)
        next.dtype = (asz_dtype)kit_between(ASZ_F32, ASZ_C128);
    else if (change == 1)
        next.shape[d] = kit_one_in(2) ? kit_between(0, 4) : next.shape[d] + 1;
    else if (change == 2)
        next.ndim = (int)kit_between(0, ASZ_MAX_DIMS);
    for (int i = 0; i < next.ndim; i++) {
        next.shape[i] = i < t->ndim ? next.shape[i] : 1;
        next.stride[i] = change == 3 && kit_one_in(2) ? kit_between(-9, 9)
                         : next.shape[i] > 1          ? next.stride[i] % 5000
                                                      : 0;
    }
    if (oracle_count(&next) > MOST_ELEMENTS)
        return;
    *t = change == 3 ? kit_strided(next.dtype, next.ndim, next.shape, next.stride)
                     : kit_any_output(next.dtype, next.ndim, next.shape, -1);
    if (!is_output && t->dtype < ASZ_C64)
        kit_fill_uniform(t, -1, 1);
}

static void malform(asz_tensor *t) {
    const bool has_elements = oracle_count(t) > 0, has_dims = t->ndim > 0;
    const int d = (int)kit_between(0, has_dims ? t->ndim - 1 : 0), change = (int)kit_between(0, 6);
    malformed = true;
    if (change == 0) {
        t->dtype = (asz_dtype)KIT_PICK(0, 14, 32, -1);
    } else if (change == 1) {
        t->device = (asz_device)KIT_PICK(1, 2, -1);
    } else if (change == 2 && has_dims) {
        t->shape[d] = kit_one_in(2) ? -1 : INT64_MIN;
    } else if (change == 3 && has_elements) {
        t->data = oracle_size(t->dtype) > 1 && kit_one_in(2) ? (char *)t->data + 1 : NULL;
    } else if (change == 4 && has_elements && has_dims) {
        t->shape[d] = kit_one_in(2) ? INT64_MAX : INT64_C(1) << 62;
        t->stride[d] = kit_between(3, 9);
    } else if (change == 5 && has_elements && has_dims && t->shape[d] > 1) {
        t->stride[d] = kit_one_in(2) ? INT64_MAX : INT64_MIN;
    } else {
        t->ndim = KIT_PICK(-1, 9, INT32_MAX, INT32_MIN);
    }
}

void fuzz_tensors(int outputs, int count, asz_tensor *const *tensors) {
    fuzz_begin_damage();
    malformed = false;
    for (int changes = KIT_PICK(0, 0, 1, 1, 2, 3); changes > 0 && !malformed; changes--) {
        const int i = (int)kit_between(0, count - 1), other = (int)kit_between(0, count - 1);
        if (tensors[i] && kit_one_in(8))
            malform(tensors[i]);
        else if (tensors[i] && tensors[other] && (i < outputs || other < outputs) && kit_one_in(8))
            *tensors[i < other ? i : other] = *tensors[i < other ? other : i];
        else if (tensors[i])
            remake(tensors[i], i < outputs);
    }
}

void fuzz_number(double *option) {
    static const double numbers[] = {0, 1, -1, 0.5, 2, 3, 0.25, 16.5, 17, NAN, INFINITY, -INFINITY};
    if (kit_one_in(12))
        *option = numbers[kit_between(0, COUNT_OF(numbers) - 1)];
}

void fuzz_values(const asz_tensor *t) {
    for (int changes = malformed || oracle_count(t) == 0 ? 0 : KIT_PICK(0, 0, 1, 5); changes > 0;
         changes--) {
        int64_t index[ASZ_MAX_DIMS];
        for (int d = 0; d < t->ndim; d++)
            index[d] = kit_between(0, t->shape[d] - 1);
        memcpy(oracle_address(t, index), (uint64_t[]){kit_bits(), kit_bits()},
               (size_t)oracle_size(t->dtype));
    }
}

bool fuzz_is_accepted(kit_call *call, const void *arguments) {
    const asz_error *error = kit_listening()->error;
    kit_snapshot();
    const asz_status status = call(kit_listening(), arguments, 0);
    if (status != ASZ_OK) {
        REQUIRE(error->status == status && strstr(error->message, ": "),
                "a refusal without a cause");
        REQUIRE(kit_all_unchanged(), "it wrote, and said: %s", error->message);
        fuzz_refused++;
        return false;
    }
    REQUIRE(!malformed, "a malformed tensor was accepted");
    fuzz_accepted++;
    return true;
}
