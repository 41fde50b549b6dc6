/* The gradient of theta: packets are summed in vectors, and their sums with compensation. */
#include "sample/transform_packet.h"
#include "vec/compensated.h"

void KERNEL(asz_affine_sum)(const asz_affine_plan *plan, int64_t begin, int64_t end,
                            double sum[3][4]) {
    const asz_points *points = &plan->points;
    const asz_field *grid = &plan->grid;
    const output_axis axis = output_axis_of(points, 0);
    compensated total[3][4] = {{{0, 0}}};

    for (packet_walk walk = walk_from(points, begin, end); walk_on(&walk, points);) {
        VEC_ALIGNED real own_x[PACKET], gradient[PACKET];
        for (int i = 0; i < walk.count; i += LANES)
            v_store(own_x + i,
                    own_coordinates(axis, v_add(v_set(real_index(walk.at[0] + i)), v_iota())));
        for (int row = 0; row < points->dims; row++) {
            v_store(gradient + whole_vectors(walk.count) - LANES, v_zero());
            load_row(gradient, grid->dtype,
                     field_at(grid, walk.entry, walk.at) + row * grid->channel, grid->axis[0],
                     walk.count);
            vreal plain = v_zero(), by_x = v_zero();
            for (int i = 0; i < walk.count; i += LANES) {
                plain = v_add(plain, v_load(gradient + i));
                by_x = v_fma(v_load(gradient + i), v_load(own_x + i), by_x);
            }
            add_compensated(&total[row][0], v_sum(by_x));
            for (int a = 1; a < points->dims; a++)
                add_compensated(&total[row][a],
                                v_sum(plain) * own_coordinate(points, a, walk.at[a]));
            add_compensated(&total[row][points->dims], v_sum(plain));
        }
    }

    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            sum[row][column] = (double)compensated_value(total[row][column]);
}
