/* The route "parts", for too few outputs to share out. Their sums are cut into parts instead, each
 * a product of its own. The cut goes by the shapes alone, so the threads change no bit. */
#include "matmul/product.h"

typedef struct {
    asz_product part; /* all but its range of the depth, and its place in `room` */
    asz_range_fn *kernel;
    int count;
    union {
        float f32[PARTS_ROOM / sizeof(float)];
        double f64[PARTS_ROOM / sizeof(double)];
    } room;
} parted_product;

static int64_t first_step(const parted_product *whole, int64_t part) {
    const int64_t depth = whole->part.depth;
    return part == whole->count
               ? depth
               : part_start(ceil_div(depth, PART_UNIT), part, whole->count) * PART_UNIT;
}

static void multiply_parts(const void *job, int64_t begin, int64_t end) {
    const parted_product *whole = job;
    asz_product plan = whole->part;
    for (int64_t part = begin; part < end; part++) {
        const int64_t first = first_step(whole, part);
        plan.a = submatrix(whole->part.a, 0, 0, first);
        plan.b = submatrix(whole->part.b, 0, first, 0);
        plan.out = submatrix(whole->part.out, 0, part * plan.rows, 0);
        plan.depth = first_step(whole, part + 1) - first;
        whole->kernel(&plan, 0, plan.items_down * plan.items_across);
    }
}

/* Into the first part. In doubles, an f32 is rounded only once more. */
static void add_parts(parted_product *whole, bool f64) {
    const int outputs = (int)(whole->part.rows * whole->part.columns);
    for (int i = 0; i < outputs; i++) {
        double total = -0.0;
        for (int at = i; at < whole->count * outputs; at += outputs)
            total += f64 ? whole->room.f64[at] : (double)whole->room.f32[at];
        if (f64)
            whole->room.f64[i] = total;
        else
            whole->room.f32[i] = (float)total;
    }
}

NOINLINE void asz_multiply_in_parts(const asz_call *call, asz_product *product,
                                    asz_range_fn *finish, int64_t work) {
    const bool f64 = product->out.dtype == ASZ_F64;
    const asz_dtype dtype = f64 ? ASZ_F64 : ASZ_F32;
    parted_product whole;
    asz_product *const part = &whole.part;
    *part = *product;
    part->out = (asz_matrix){(char *)&whole.room, dtype,
                             (ptrdiff_t)part->columns * dtype_size(dtype), dtype_size(dtype)};
    part->c = (asz_matrix){0};
    part->alpha = 1;
    part->alpha_real = number_of(1, f64);
    part->activation = ASZ_ACT_NONE;
    part->blas = NULL;
    part->threads = 1;
    whole.count = product->parts;
    whole.kernel = asz_take_route(call, &asz_product_routes, part)->kernel.items[call->isa][f64];
    asz_parallel(&call->context->threads, whole.count, work, multiply_parts, &whole);
    add_parts(&whole, f64);
    product->b = part->out;
    finish(product, 0, 1);
}
