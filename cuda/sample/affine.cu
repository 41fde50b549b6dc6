/* asz_affine_grid and asz_lens_grid, from the very coordinates that sampling computes; and the
 * gradient of the first. */
#include "reduction.cuh"
#include "sample/points.cuh"

namespace {

struct affine_job {
    asz_affine_plan plan;
    job_lens lens;

    template <class Index> DEVICE void operator()(Index item) const {
        const output_point<Index> point(plan.points, item);
        real coordinate[3];
        lens.find(plan.points, plan.points.dims, point, coordinate);
        UNROLL
        for (int a = 0; a < 3; a++)
            if (a < plan.points.dims)
                store_real(plan.grid.dtype, point.in(plan.grid) + a * plan.grid.channel,
                           coordinate[a]);
    }
};

/* grad_theta is the product of grad_grid, transposed, and each point's own (x, y[, z], 1). */
struct theta_sum {
    template <class Tiling> using shared = factor_slices<Tiling>;
    reduction_size size;
    asz_affine_plan plan;

    template <class Tiling>
    DEVICE void add(shared<Tiling> &slices, const tile_task &tile,
                    typename Tiling::sums &sums) const {
        const int dims = plan.points.dims;
        tile.each_slice<Tiling>([&](int64_t, int64_t first, int steps, bool ends_run) {
            Tiling::each_place(true, [&](int k, int a) {
                real gradient = 0, own = k < steps && a == dims;
                if (k < steps && a < dims) {
                    const output_point<int64_t> point(plan.points,
                                                      tile.entry * size.depth + first + k);
                    gradient =
                        load_real(plan.grid.dtype, point.in(plan.grid) + a * plan.grid.channel);
                    own = own_coordinate(&plan.points, a,
                                         a == 0   ? point.at[0]
                                         : a == 1 ? point.at[1]
                                                  : point.at[2]);
                }
                slices.a.at[k][a] = gradient;
                slices.b.at[k][a] = own;
            });
            slices.multiply(sums, steps, ends_run);
        });
    }

    DEVICE auto writer(int64_t entry) const {
        return [&theta = plan.points.map, entry](int64_t row, int64_t column, real sum) {
            store_real(theta.dtype,
                       theta.data +
                           (entry * theta.batch + row * theta.channel + column * theta.axis[0]),
                       sum);
        };
    }
};

} // namespace

asz_status KERNEL(asz_affine_grid)(const asz_call *call, const asz_affine_plan *plan) {
    asz_queue queue(call);
    launch_indexed(queue, plan->points.batch * points_per_image(&plan->points),
                   affine_job{*plan, job_lens(plan->points)});
    return queue.status();
}

asz_status KERNEL(asz_grad_theta)(const asz_call *call, const asz_affine_plan *plan) {
    asz_queue queue(call);
    const asz_points &points = plan->points;
    reduce_with<small_tiles>(
        queue, theta_sum{{points.batch, points.dims, points.dims + 1, 1, points_per_image(&points)},
                         *plan});
    return queue.status();
}
