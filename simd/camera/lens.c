#include "camera/lens_model.h"

void KERNEL(asz_lens_row)(const asz_lens_plan *restrict lens, const int64_t *at, int count,
                          void *restrict x, void *restrict y) {
    const vreal v = v_set(real_index(at[1]));
    vreal u = v_add(v_set(real_index(at[0])), v_iota());
    for (int i = 0; i < count; i += LANES) {
        vreal position[2];
        look_through(lens, u, v, position);
        v_store((real *)x + i, position[0]);
        v_store((real *)y + i, position[1]);
        u = v_add(u, v_set(LANES));
    }
}
