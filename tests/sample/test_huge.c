/* Offsets past 2^31 and 2^32 elements, and axes too long for f32 positions. */
#include <math.h>

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "sample/calls.h"

#define TWO_TO(power) (INT64_C(1) << (power))

TEST(sample_huge, rows_2_to_the_31_apart) {
    const sampling s = {
        .out = KIT_DENSE(ASZ_F32, 1, 1, 1, 34),
        .input = KIT_WITH(kit_far(ASZ_F32, KIT_SHAPE(1, 1, 3, 2), -1, 2, TWO_TO(31) + 3), 1, 2, 3,
                          4, 5, 6),
        .map = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 1, 34, 2), 1, 1, 0, 0.5),
        .options = {.align_corners = true},
    };
    check_forward(&s, KIT_ANSWER(&s.out, 0, 6, 4.5));
}

static sampling sampling_of(asz_tensor input, int64_t points) {
    const int dims = input.ndim - 2;
    const int64_t out[] = {input.shape[0], input.shape[1], 1, dims == 2 ? points : 1, points};
    const int64_t grid[] = {input.shape[0], 1, dims == 2 ? points : 1, dims == 2 ? 2 : points, 3};
    return (sampling){
        .out = kit_dense_with_last(input.dtype, input.ndim, out, input.stride[1] == 1 ? 1 : -1),
        .input = input,
        .map = kit_dense(input.dtype == ASZ_F64 ? ASZ_F64 : ASZ_F32, input.ndim, grid)};
}

/* One dimension reaches a little past so many elements, in the input and in its gradient. */
static void check_reach(asz_dtype dtype, int dims, int far, int64_t channels, int64_t elements) {
    int64_t shape[] = {2, channels, 6, 7, 8};
    const int innermost = channels > 2 && far != 1 ? 1 : -1;
    const int64_t stride = elements / (shape[far] - 1) + (elements < 0 ? -4099 : 4099);
    const asz_tensor input = kit_far(dtype, dims + 2, shape, innermost, far, stride);
    const bool differentiable = dtype == ASZ_F32 || dtype == ASZ_F64;
    const asz_tensor grad_input =
        differentiable ? kit_far(dtype, dims + 2, shape, innermost, far, -stride) : input;
    kit_fill_uniform(&input, 0, 255);
    sampling s = sampling_of(input, 37);
    const asz_tensor grad_grid = kit_dense(s.map.dtype, s.map.ndim, s.map.shape);
    s.grad_input = &grad_input;
    s.grad_grid = &grad_grid;
    for (int mode = 0; mode < MODES; mode++) {
        kit_describe("mode %d", mode);
        s.options = mode_numbered(mode);
        s.options.coordinates = (asz_coordinates)kit_between(0, 2);
        fill_grid(&s, false);
        check_forward(&s, NULL);
        if (differentiable) {
            kit_fill_uniform(&s.out, -1, 1);
            check_backward(&s, NULL, NULL);
        }
    }
    kit_release();
}

static void check_far(asz_dtype dtype, int dims, int far, int64_t channels, int sign) {
    check_reach(dtype, dims, far, channels, sign * TWO_TO(32));
}

/* Byte offsets that only just fit an int32_t, and those that fit only a uint32_t. */
TEST(sample_huge, planes_of_2_to_4_gib) {
    static const int64_t mib[] = {2047, 2048, -2048, 3482, -3482};
    for (int i = 0; i < COUNT_OF(mib); i++) {
        const int64_t bytes = mib[i] * TWO_TO(20);
        check_reach(ASZ_F32, 2 + i % 2, 2, 1, bytes / 4);
        check_reach(i % 2 ? ASZ_U8 : ASZ_F64, 2, 2, 3, i % 2 ? bytes : bytes / 8);
    }
}

/* A gentle warp reads whole windows of two rows, and finds its lanes' places in f32. */
TEST(sample_huge, gentle_warps_of_rows_megabytes_apart) {
    for (int form = 0; form < 28; form++) {
        kit_describe("form %d", form);
        const asz_dtype dtype = form % 2 ? ASZ_U8 : ASZ_F32;
        const int64_t stride = TWO_TO(21 + form / 4) / oracle_size(dtype) - 1;
        sampling s = {KIT_DENSE(ASZ_F32, 1, 1, 1, 64),
                      kit_far(dtype, KIT_SHAPE(1, 1, 14, 100), -1, 2, stride),
                      KIT_DENSE(ASZ_F32, 1, 1, 64, 2),
                      {form / 2 % 2 ? ASZ_INTERP_CUBIC : ASZ_INTERP_LINEAR,
                       .coordinates = ASZ_COORDS_PIXELS}};
        kit_fill_uniform(&s.input, 0, 255);
        ORACLE_EACH(&s.map, e) {
            *(float *)e.address =
                e.index[3] ? 2.6F + (float)e.index[2] / 17 : 3.3F + (float)e.index[2];
        }
        check_forward(&s, NULL);
        if (dtype == ASZ_F32) {
            const asz_tensor grad_grid = kit_like(&s.map);
            kit_fill_uniform(&s.out, -1, 1);
            s.grad_grid = &grad_grid;
            check_backward(&s, NULL, NULL);
        }
        kit_release();
    }
}

TEST(sample_huge, planes_past_2_to_the_32) {
    for (int far = 0; far < 4; far++)
        check_far(ASZ_F32, 2, far, 2, far % 2 ? -1 : 1);
    check_far(ASZ_F64, 2, 2, 1, -1);
    check_far(ASZ_F32, 2, 2, 17, 1);
    check_far(ASZ_U8, 2, 2, 3, 1);
    check_far(ASZ_F16, 2, 2, 1, -1);
}

TEST(sample_huge, volumes_past_2_to_the_32) {
    check_far(ASZ_F32, 3, 2, 1, 1);
    check_far(ASZ_F32, 3, 3, 3, -1);
    check_far(ASZ_F64, 3, 4, 1, 1);
    check_far(ASZ_U16, 3, 2, 1, 1);
}

TEST(sample_huge, outputs_and_grids_past_2_to_the_32) {
    sampling s = {.input = KIT_DENSE(ASZ_F32, 1, 2, 9, 9)};
    s.out = kit_far(ASZ_F32, KIT_SHAPE(1, 2, 2, 40), -1, 2, TWO_TO(32) + 5);
    s.map = kit_far(ASZ_F32, KIT_SHAPE(1, 2, 40, 2), -1, 2, TWO_TO(27) + 1);
    const asz_tensor grad_grid = kit_far(ASZ_F32, KIT_SHAPE(1, 2, 40, 2), -1, 1, -TWO_TO(32));
    kit_fill_uniform(&s.input, -1, 1);
    fill_grid(&s, false);
    check_forward(&s, NULL);
    kit_fill_uniform(&s.out, -1, 1);
    s.grad_grid = &grad_grid;
    check_backward(&s, NULL, NULL);
}

/* Random pixels in the corners of a sparse image, and points around them. */
static void check_corners(asz_tensor input) {
    enum { SIDE = 12, POINTS = 192 };
    const int64_t size[] = {input.shape[3], input.shape[2]};
    for (int64_t y = -SIDE; y < SIDE; y++)
        for (int64_t x = -SIDE; x < SIDE; x++)
            oracle_write(
                input.dtype,
                oracle_address(&input, (const int64_t[]){0, 0, (y + SIDE * size[1]) % size[1],
                                                         (x + SIDE * size[0]) % size[0]}),
                kit_uniform(1, 255));
    sampling s = sampling_of(input, POINTS);
    for (int mode = 0; mode < 2 * MODES; mode++) {
        kit_describe("mode %d", mode);
        s.options = mode_numbered(mode);
        s.options.coordinates = mode < MODES ? ASZ_COORDS_NORMALIZED : ASZ_COORDS_PIXELS;
        ORACLE_EACH(&s.map, e) {
            const double axis = (double)size[e.index[3]],
                         inward = kit_uniform(e.index[2] < POINTS / 2 ? 3 : -3, SIDE - 3);
            const double position = e.index[2] % (3 + 2 * e.index[3]) ? axis - 1 - inward : inward;
            oracle_write(s.map.dtype, e.address,
                         mode < MODES ? (2 * position + 1) / axis - 1 : position);
        }
        check_forward(&s, NULL);
    }
}

TEST(sample_huge, a_32769_by_65536_image) {
    const asz_tensor image = kit_sparse(ASZ_F32, KIT_SHAPE(1, 1, 32769, 65536));
    const asz_tensor every_other_column = asz_slice(&image, 3, 1, 65536, 2);
    check_corners(image);
    check_corners(every_other_column);
    check_corners(asz_transpose(&every_other_column, 2, 3));
    check_corners(asz_slice(&image, 2, 32768, -1, -1));
}

TEST(sample_huge, an_axis_past_2_to_the_32) {
    const asz_tensor row = kit_sparse(ASZ_U8, KIT_SHAPE(1, 1, 1, TWO_TO(32) + 100));
    const asz_tensor tail = asz_slice(&row, 3, TWO_TO(32) - 100, TWO_TO(32) + 100, 1);
    kit_fill_uniform(&tail, 0, 255);
    sampling s = sampling_of(asz_expand(&row, KIT_SHAPE(1, 1, TWO_TO(20), TWO_TO(32) + 100)), 70);
    s.map = KIT_DENSE(ASZ_F64, 1, 1, 70, 2);
    for (int mode = 0; mode < MODES; mode++) {
        kit_describe("mode %d", mode);
        s.options = mode_numbered(mode);
        s.options.coordinates = ASZ_COORDS_PIXELS;
        ORACLE_EACH(&s.map, e) {
            *(double *)e.address = e.index[3]
                                       ? kit_uniform(2, 1e6)
                                       : 0x1p32 + kit_uniform(-90, e.index[2] < 32 ? 90 : 110);
        }
        check_forward(&s, NULL);
    }
}

TEST(sample_huge, long_axes_have_f64_positions) {
    for (int dim = 2; dim < 5; dim++) {
        int64_t shape[] = {1, 1, 1, 1, 1}, index[5] = {0};
        shape[dim] = TWO_TO(25) + 1;
        index[dim] = TWO_TO(24) + 1;
        for (int ndim = dim < 4 ? 4 : 5; ndim <= 5; ndim++) {
            sampling s = sampling_of(kit_sparse(ASZ_F32, ndim, shape), 37);
            *(float *)oracle_address(&s.input, index) = 7;
            ORACLE_EACH(&s.map, e) {
                *(float *)e.address = e.index[ndim - 1] == ndim - 1 - dim ? 0x1p-24F : 0;
            }
            for (int mode = 0; mode < 3; mode++) {
                kit_describe("mode %d", mode);
                s.options = (asz_sample_options){.interpolation = (asz_interpolation)mode,
                                                 .align_corners = true};
                check_forward(&s, KIT_ANSWER(&s.out, 0, 7));
            }
        }
    }
}

TEST(sample_huge, long_axes_in_backward_flow_and_warp) {
    const asz_tensor grad_input = KIT_DENSE(ASZ_F32, 1, 1, 2, 70000),
                     grad_grid = KIT_DENSE(ASZ_F32, 1, 1, 99, 2);
    sampling s = sampling_of(KIT_DENSE(ASZ_F32, 1, 1, 2, 70000), 99);
    kit_fill_uniform(&s.input, -1, 1);
    kit_fill_uniform(&s.out, -1, 1);
    kit_fill_uniform(&s.map, -1, 1);
    s.grad_input = &grad_input;
    s.grad_grid = &grad_grid;
    check_backward(&s, NULL, NULL);

    s = sampling_of(KIT_DENSE(ASZ_F32, 1, 1, 2, 50), 70000);
    s.options = (asz_sample_options){.padding = ASZ_PAD_WRAP, .coordinates = ASZ_COORDS_FLOW};
    kit_fill_uniform(&s.input, -1, 1);
    kit_fill_uniform(&s.map, -1, 1);
    check_forward(&s, NULL);
    s.options.coordinates = ASZ_COORDS_PIXELS;
    s.map = KIT_WITH(KIT_DENSE(ASZ_F32, 1, 2, 3), 1, 0, 0.3, 0, 1, 0.6);
    check_forward(&s, NULL);
}
