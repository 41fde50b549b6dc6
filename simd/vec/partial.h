/* Partial loads and stores, for the sets that have no masked ones. The contract is in scalar.h. */
#ifndef ASZ_VEC_PARTIAL_H
#define ASZ_VEC_PARTIAL_H

INLINE vreal v_load_n(const real *p, int n) {
    if (n == LANES)
        return v_load(p);
    vreal x = v_set(0);
    UNROLL
    for (int i = 0; i < LANES - 1; i++)
        if (i < n)
            x[i] = p[i];
    return x;
}

INLINE void v_store_n(real *p, vreal x, int n) {
    if (n == LANES) {
        v_store(p, x);
        return;
    }
    UNROLL
    for (int i = 0; i < LANES - 1; i++)
        if (i < n)
            p[i] = x[i];
}

#endif
