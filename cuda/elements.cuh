/* Finding, reading and writing single elements. */
#ifndef ASZ_CUDA_ELEMENTS_CUH
#define ASZ_CUDA_ELEMENTS_CUH

#include "core.cuh"

inline bool is_dense(const asz_sequence &sequence) {
    return sequence.rows.ndim == 0 && (sequence.stride == sequence.size || sequence.length == 1);
}

namespace {

/* Takes the lowest digit, in a base of `size`, off an index. */
template <class Index> DEVICE Index take_digit(Index &index, int64_t size) {
    const Index rest = index < (Index)size ? 0 : index / (Index)size,
                digit = index - rest * (Index)size;
    index = rest;
    return digit;
}

template <class Index> struct offsets { Index of[LOOP_OPERANDS]; };

template <class Index> DEVICE offsets<Index> offsets_at(const asz_loop &loop, Index index) {
    offsets<Index> found = {};
    KEEP_LOOP
    for (int d = loop.ndim - 1; d >= 0; d--) {
        const Index at = take_digit(index, loop.dim[d].size);
        UNROLL
        for (int i = 0; i < LOOP_OPERANDS; i++)
            found.of[i] += at * (Index)loop.dim[d].stride[i];
    }
    return found;
}

template <class Index> DEVICE char *element_at(const asz_sequence &sequence, Index element) {
    const Index column = take_digit(element, sequence.length);
    return sequence.data +
           (offsets_at(sequence.rows, element).of[0] + column * (Index)sequence.stride);
}

DEVICE real load_real(asz_dtype dtype, const char *from) {
#if REAL_IS_F64
    return number_at(dtype, from);
#else
    return dtype_is(dtype, ASZ_F64) ? (real)number_at(ASZ_F64, from) : v_load_as(dtype, from);
#endif
}

DEVICE void store_real(asz_dtype dtype, char *to, real x) {
#if REAL_IS_F64
    set_number(dtype, to, x);
#else
    v_store_as(dtype, to, x);
#endif
}

/* To an element of f32, or in f64 arithmetic of either. */
DEVICE void add_atomically(asz_dtype dtype, char *to, real term) {
    if (REAL_IS_F64 && dtype == ASZ_F64)
        atomicAdd(reinterpret_cast<double *>(to), (double)term);
    else
        atomicAdd(reinterpret_cast<float *>(to), (float)term);
}

/* plane_at, in a job's own type of index. */
template <class Index> DEVICE real sample_at(const asz_plane &p, Index image, Index x, Index y) {
    return reinterpret_cast<const uint8_t *>(
        p.data)[image * (Index)p.batch + (x >> p.halved[0]) * (Index)p.axis[0] +
                (y >> p.halved[1]) * (Index)p.axis[1]];
}

/* use(dtype), as a constant if it is a common one, so that a loop within has no choice to make. */
template <class Use> DEVICE void with_dtype(asz_dtype dtype, Use use) {
    if (dtype == ASZ_F32)
        use(ASZ_F32);
    else if (dtype == ASZ_F16)
        use(ASZ_F16);
    else if (dtype == ASZ_U8)
        use(ASZ_U8);
    else if (dtype == ASZ_U16)
        use(ASZ_U16);
    else
        use(dtype);
}

DEVICE char *entry_of(const asz_matrix &m, int64_t row, int64_t column) {
    return m.data + (row * m.row + column * m.column);
}

DEVICE real real_at(const asz_matrix &m, int64_t row, int64_t column) {
    return *reinterpret_cast<const real *>(entry_of(m, row, column));
}

DEVICE bool is_nearer_in_memory(ptrdiff_t stride, ptrdiff_t other) {
    return other == 0 || (stride != 0 && magnitude(stride) < magnitude(other));
}

/* Moves elements bit for bit, in the widest units that the tensors' addresses allow. */
struct element_mover {
    int size, unit;

    element_mover(int element_size, const void *a, const void *b) : size(element_size) {
        unit = 1 << lowest_bit((uintptr_t)a | (uintptr_t)b | (unsigned)size | 8U);
    }

    template <class Unit> DEVICE void move_as(char *to, const char *from) const {
        KEEP_LOOP
        for (int at = 0; at < size; at += (int)sizeof(Unit))
            *reinterpret_cast<Unit *>(to + at) =
                from ? *reinterpret_cast<const Unit *>(from + at) : 0;
    }

    /* No source means zeros. */
    DEVICE void operator()(char *to, const char *from) const {
        if (unit == 4)
            move_as<uint32_t>(to, from);
        else if (unit == 2)
            move_as<uint16_t>(to, from);
        else if (unit == 8)
            move_as<uint64_t>(to, from);
        else
            move_as<uint8_t>(to, from);
    }
};

} // namespace

#endif
