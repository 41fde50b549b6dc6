/* The route "halved": each output is the mean of a square of four pixels, as in a pyramid. A lane
 * takes a word of each row, or two, and sums the integers within them side by side. */
#include "resize/plan.h"
#include "vec/vec.h"

/* A build may compile every file for both types. */
#if !REAL_IS_F64

/* A quarter of each sum, rounded to even. `ones` has the lowest bit of each sum's place. */
INLINE vint rounded_quarters(vint sums, int32_t ones) {
    const vint odd = vi_and(vi_shr(sums, 2), vi_set(ones));
    return vi_shr(vi_add(vi_add(sums, odd), vi_set(ones)), 2);
}

/* The means of some of the words' bytes, each in the low byte of its half. */
INLINE vint mean_of_bytes(const vint words[4]) {
    const vint low_bytes = vi_set(0x00ff00ff);
    const vint sums = vi_add(vi_add(vi_and(words[0], low_bytes), vi_and(words[1], low_bytes)),
                             vi_add(vi_and(words[2], low_bytes), vi_and(words[3], low_bytes)));
    return vi_and(rounded_quarters(sums, 0x00010001), low_bytes);
}

typedef enum { GREY_U8, GREY_U16, RGBA_U8, GREY_F32 } pixel_kind;

/* The bytes of the output that one vector gives. */
INLINE ptrdiff_t bytes_of_vector(pixel_kind kind) {
    return (ptrdiff_t)LANES * (kind == GREY_U8 || kind == GREY_U16 ? 2 : 4);
}

INLINE void halve_vector(char *to, const char *upper, const char *lower, pixel_kind kind) {
    if (kind == GREY_U8 || kind == GREY_U16) {
        const vint a = vi_load(upper), b = vi_load(lower), low_half = vi_set(0xffff);
        vint means;
        if (kind == GREY_U8) {
            means = mean_of_bytes((const vint[]){a, vi_shr(a, 8), b, vi_shr(b, 8)});
            means = vi_and(vi_or(means, vi_shr(means, 8)), low_half);
        } else {
            means = rounded_quarters(vi_add(vi_add(vi_and(a, low_half), vi_shr(a, 16)),
                                            vi_add(vi_and(b, low_half), vi_shr(b, 16))),
                                     1);
        }
        uint16_t halves[LANES]; /* since bytes may lie at any address */
        vi_store_16(halves, means);
        memcpy(to, halves, sizeof halves);
        return;
    }
    vreal pixels[4];
    v_load2((const real *)upper, pixels);
    v_load2((const real *)lower, pixels + 2);
    if (kind == GREY_F32) {
        const vreal quarter = v_set(0.25F);
        v_store((real *)to, v_add(v_fma(pixels[0], quarter, v_mul(pixels[1], quarter)),
                                  v_fma(pixels[2], quarter, v_mul(pixels[3], quarter))));
        return;
    }
    vint even[4], odd[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        odd[i] = vi_shr(even[i] = vi_bits(pixels[i]), 8);
    vi_store_32((uint8_t *)to, vi_or(mean_of_bytes(even), vi_shl(mean_of_bytes(odd), 8)));
}

/* The last vector of a row steps back over the one before it. */
INLINE void halve_rows(const asz_resize_plan *p, int64_t begin, int64_t end, pixel_kind kind) {
    const ptrdiff_t below = p->input.axis[1], vector = bytes_of_vector(kind);
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end; index++, next_resize_item(p, &item)) {
        const int64_t channel = item.group * p->group;
        const char *const from = pixel_of(&p->input, item.image, channel, 0, 2 * item.y, item.z);
        char *const to = pixel_of(&p->out, item.image, channel, 0, item.y, item.z);
        const ptrdiff_t last = (ptrdiff_t)p->band * p->out.axis[0] - vector;
        for (ptrdiff_t at = 0; at < last; at += vector)
            halve_vector(to + at, from + 2 * at, from + below + 2 * at, kind);
        halve_vector(to + last, from + 2 * last, from + below + 2 * last, kind);
    }
}

void KERNEL(asz_resize_halved)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    if (!ISA_HAS(FEATURE_WORD_LOADS)) /* No route leads here, so the rest takes no flash. */
        return;
    if (p->out.dtype == ASZ_F32)
        halve_rows(p, begin, end, GREY_F32);
    else if (dtype_is(p->out.dtype, ASZ_U16))
        halve_rows(p, begin, end, GREY_U16);
    else if (p->group == 1)
        halve_rows(p, begin, end, GREY_U8);
    else
        halve_rows(p, begin, end, RGBA_U8);
}
#endif
