# What a call of anysize.numpy does with its arrays, where Python would be too slow.

cdef extern from "numpy/arrayobject.h":
    object PyArray_Empty(int ndim, const np.npy_intp *shape, np.dtype dtype, int fortran)


cdef int dtype_code(np.dtype dtype):
    cdef char kind = dtype.kind
    cdef Py_ssize_t size = dtype.itemsize
    if kind == b"f":
        return ASZ_F32 if size == 4 else ASZ_F64 if size == 8 else ASZ_F16 if size == 2 else 0
    if kind == b"i":
        return ASZ_I64 if size == 8 else ASZ_I32 if size == 4 else ASZ_I16 if size == 2 else ASZ_I8
    if kind == b"u":
        return ASZ_U8 if size == 1 else ASZ_U16 if size == 2 else 0
    if kind == b"c":
        return ASZ_C64 if size == 8 else ASZ_C128 if size == 16 else 0
    if kind == b"b":
        return ASZ_BOOL
    return ASZ_BF16 if size == 2 and (<object>dtype).type.__name__ == "bfloat16" else 0


cpdef int dtype_of(object value):
    """The asz_dtype of an array that the library can use where it is; 0 for anything else."""
    if not np.PyArray_Check(value):
        return 0
    cdef np.ndarray array = <np.ndarray>value
    cdef int code = dtype_code(array.descr), dim
    if not code or array.ndim > ASZ_MAX_DIMS:
        return 0
    if not np.PyArray_ISALIGNED(array) or not np.PyArray_ISNOTSWAPPED(array):
        return 0
    # Other dtypes are aligned to their size, and so have strides of whole elements.
    if code == ASZ_C64 or code == ASZ_C128 or sizeof(void *) < 8:
        for dim in range(array.ndim):
            if array.shape[dim] > 1 and array.strides[dim] % np.PyArray_ITEMSIZE(array):
                return 0
    return code


def shared_dtype(tuple values):
    """`dtype_of`, if that is the same for all; else 0."""
    cdef int code = dtype_of(values[0])
    for i in range(1, len(values)):
        if dtype_of(values[i]) != code:
            return 0
    return code


def is_dense_from(np.ndarray array, size_t alignment):
    """Whether it is contiguous, from an address that is a multiple of the alignment."""
    return np.PyArray_IS_C_CONTIGUOUS(array) and <size_t>np.PyArray_DATA(array) % alignment == 0


cpdef empty(tuple shape, dtype):
    """`numpy.empty`."""
    cdef np.npy_intp sizes[ASZ_MAX_DIMS]
    cdef Py_ssize_t dim, ndim = len(shape)
    if ndim > ASZ_MAX_DIMS or not isinstance(dtype, np.dtype):
        return numpy.empty(shape, dtype)
    for dim in range(ndim):
        sizes[dim] = shape[dim]
    Py_INCREF(dtype)  # NumPy takes this reference.
    return PyArray_Empty(<int>ndim, sizes, <np.dtype>dtype, 0)


def empties(tuple shapes, dtype, wanted):
    """An array of each shape, or None where none is wanted."""
    return [empty(shapes[i], dtype) if wanted[i] else None for i in range(len(shapes))]
