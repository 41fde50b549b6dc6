#include <anysize/resize.h>

#include "resize/mixed.h"

/* side * numerator / denominator, rounded half up; or -1 if it is over `most`. */
static int64_t scaled(int64_t side, int64_t numerator, int64_t denominator, int64_t most) {
    const asz_mixed ratio = mixed_of(numerator, denominator);
    const asz_mixed part = mixed_times((asz_mixed){0, ratio.rest}, side, denominator);
    int64_t whole;
    if (!mul_fits(side, ratio.whole, &whole) || whole > most - part.whole - (part.rest > 0))
        return -1;
    return max64(whole + part.whole + (part.rest >= denominator - part.rest), 1);
}

asz_box asz_letterbox(int64_t height, int64_t width, int64_t out_height, int64_t out_width) {
    if (min64(min64(height, width), min64(out_height, out_width)) < 1)
        return (asz_box){0, 0, 0, 0};
    const int64_t rows = scaled(height, out_width, width, out_height);
    if (rows > 0)
        return (asz_box){(out_height - rows) / 2, 0, rows, out_width};
    const int64_t columns = scaled(width, out_height, height, out_width);
    return (asz_box){0, (out_width - columns) / 2, out_height, columns};
}
