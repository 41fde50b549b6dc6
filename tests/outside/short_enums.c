/* Built with the other setting of -fshort-enums than the library. Every struct that holds an enum
 * takes part. */
#include <string.h>

#include <anysize/anysize.h>

static float pixels[] = {1, 2, 3, 4}, point[] = {5, -1}, result[1];

int main(void) {
    asz_error error = {0};
    const asz_context ctx = {.error = &error, .isa = ASZ_ISA_SCALAR};
    const asz_tensor image = ASZ_TENSOR(pixels, ASZ_F32, 1, 1, 2, 2),
                     grid = ASZ_TENSOR(point, ASZ_F32, 1, 1, 1, 2),
                     sample = ASZ_TENSOR(result, ASZ_F32, 1, 1, 1, 1),
                     x = ASZ_TENSOR(pixels, ASZ_F32, 2, 2),
                     distance = ASZ_TENSOR(result, ASZ_F32, 1);
    const asz_sample_options wrapped = {ASZ_INTERP_NEAREST, ASZ_PAD_WRAP, ASZ_COORDS_PIXELS};
    const asz_distance_options manhattan = {ASZ_METRIC_MINKOWSKI, ASZ_METHOD_DIRECT, 1};
    if (asz_grid_sample(&ctx, &sample, &image, &grid, &wrapped) || result[0] != 4)
        return 1;
    result[0] = 0;
    if (asz_pdist(&ctx, &distance, &x, &manhattan) || result[0] != 4)
        return 2;
    const asz_status status = asz_pdist(&ctx, &sample, &x, NULL);
    return status != ASZ_ERR_SHAPE || error.status != status ||
           strncmp(error.message, "pdist", 5) != 0;
}
