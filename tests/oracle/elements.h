/* The oracle: plain loops in long double that share no code with the library.
 * This part reads and writes the elements of tensors. */
#ifndef ORACLE_ELEMENTS_H
#define ORACLE_ELEMENTS_H

#include <stdbool.h>

#include <anysize/tensor.h>

/* The right value of an element and the error allowed in it. */
typedef struct {
    long double value, bound;
    bool or_not_finite; /* NaN and both infinities are right too */
} oracle_answer;

int oracle_size(asz_dtype dtype);
int64_t oracle_count(const asz_tensor *t);

/* The value of the dtype nearest to x, ties to even; integers saturate, and take NaN as 0. */
long double oracle_round(asz_dtype dtype, long double x);

long double oracle_read(asz_dtype dtype, const void *element);
void oracle_write(asz_dtype dtype, void *element, long double x);

/* The element at an index. Dimensions of size 1 take any index, and so broadcast. */
void *oracle_address(const asz_tensor *t, const int64_t *index);
long double oracle_at(const asz_tensor *t, const int64_t *index);
int64_t oracle_flat(const asz_tensor *t, const int64_t *index);
#define ORACLE_AT(t, ...) oracle_at(t, (const int64_t[ASZ_MAX_DIMS]){__VA_ARGS__})

/* All elements in row-major order, until the kit releases them. */
long double *oracle_values(const asz_tensor *t);

/* The allowed error of a sum, from its bound for f32 arithmetic. */
long double oracle_bound(bool f64, long double bound_in_f32);

typedef struct {
    int64_t flat, count, index[ASZ_MAX_DIMS];
    char *address;
} oracle_cursor;

static inline void oracle_advance(const asz_tensor *t, oracle_cursor *cursor) {
    const int64_t size = oracle_size(t->dtype);
    cursor->flat++;
    for (int d = t->ndim - 1; d >= 0; d--) {
        if (++cursor->index[d] < t->shape[d]) {
            cursor->address += t->stride[d] * size;
            return;
        }
        cursor->address -= (t->shape[d] - 1) * t->stride[d] * size;
        cursor->index[d] = 0;
    }
}

/* Visits the elements in row-major order. */
#define ORACLE_EACH(t, cursor)                                                    \
    for (oracle_cursor cursor = {.count = oracle_count(t), .address = (t)->data}; \
         (cursor).flat < (cursor).count; oracle_advance(t, &(cursor)))

#endif
