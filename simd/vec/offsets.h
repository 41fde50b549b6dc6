/* The byte offsets that a gather reads from. Part of vec.h. */
#ifndef ASZ_VEC_OFFSETS_H
#define ASZ_VEC_OFFSETS_H

#if ISA_HAS(FEATURE_GATHER)
typedef VECTOR_OF(ptrdiff_t) offset_vector;
typedef struct {
    offset_vector lane;
} lane_offsets;

INLINE lane_offsets offsets_load(const ptrdiff_t *offsets) {
    typedef offset_vector in_memory __attribute__((aligned(sizeof(ptrdiff_t)), may_alias));
    return (lane_offsets){*(const in_memory *)offsets};
}

INLINE lane_offsets offsets_add(lane_offsets at, const ptrdiff_t *offsets) {
    return (lane_offsets){at.lane + offsets_load(offsets).lane};
}
#else
/* They live in general registers, because plain loads and shuffles beat x86's gather instructions,
 * and can fetch a run of neighbours at no extra cost. */
typedef struct {
    ptrdiff_t lane[LANES];
} lane_offsets;

INLINE lane_offsets offsets_load(const ptrdiff_t *offsets) {
    lane_offsets at;
    UNROLL
    for (int i = 0; i < LANES; i++)
        at.lane[i] = offsets[i];
    return at;
}

INLINE lane_offsets offsets_add(lane_offsets at, const ptrdiff_t *offsets) {
    UNROLL
    for (int i = 0; i < LANES; i++)
        at.lane[i] += offsets[i];
    return at;
}
#endif

/* The same pointer, but of unknown origin to the compiler. That keeps it in one register as the
 * base of a gather, where strength reduction would keep a pointer for each lane, and spill them. */
INLINE const char *opaque(const char *pointer) {
#if defined(__GNUC__) && !IS_SCALAR
    __asm__("" : "+r"(pointer));
#endif
    return pointer;
}

INLINE lane_offsets offsets_every(ptrdiff_t step) {
    lane_offsets at = {{0}};
    UNROLL
    for (int i = 0; i < LANES; i++)
        at.lane[i] = i * step;
    return at;
}

/* Lanes past the last column repeat it. */
INLINE lane_offsets column_offsets(ptrdiff_t stride, int columns) {
    lane_offsets at = {{0}};
    UNROLL
    for (int i = 0; i < LANES; i++)
        at.lane[i] = (i < columns ? i : columns - 1) * stride;
    return at;
}

#endif
