/* The GPU's routes. Each family's route.cu has a table like the CPU's, which ends in a general
 * kernel for every layout, option and size. The routes before it take the common cases. */
#ifndef ASZ_CUDA_ROUTE_CUH
#define ASZ_CUDA_ROUTE_CUH

#include "queue.cuh"

template <class Plan> struct routes_for {
    using test = bool(const Plan &);
    using kernel = void(asz_queue &, const Plan &);

    static bool always(const Plan &) { return true; }

    /* A route with one kernel takes it whatever the arithmetic. */
    template <test CAN_RUN, test PREFERS, kernel F32, kernel F64 = F32>
    static constexpr asz_route route(const char *name) noexcept {
        return {name, 0, asks<CAN_RUN>, asks<PREFERS>, nullptr, {.gpu = {runs<F32>, runs<F64>}}};
    }

    template <kernel F32, kernel F64 = F32>
    static constexpr asz_route last_route(const char *name) noexcept {
        return {name, 0, nullptr, nullptr, nullptr, {.gpu = {runs<F32>, runs<F64>}}};
    }

  private:
    template <test TEST> static bool asks(const void *plan, const asz_isa_traits *) {
        return TEST(*static_cast<const Plan *>(plan));
    }
    template <kernel RUN> static void runs(asz_queue *queue, const void *plan) {
        RUN(*queue, *static_cast<const Plan *>(plan));
    }
};

/* A whole call, by the route that suits its plan. */
inline asz_status run_by_route(const asz_call *call, const asz_route_table &table, const void *plan,
                               bool f64 = false) {
    asz_queue queue(call);
    queue.route(table, plan).kernel.gpu[f64](&queue, plan);
    return queue.status();
}

#endif
