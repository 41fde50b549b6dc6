# What the operators of _core take as a tensor: a NumPy array that `dtype_of` accepts, or a View.

@cython.final
cdef class View:
    """Memory that the caller keeps alive. Strides count elements."""

    cdef asz_tensor tensor

    def __init__(self, size_t data, int dtype, bint on_gpu, shape, strides):
        cdef Py_ssize_t dim, ndim = len(shape)
        self.tensor.data = <void *>data
        self.tensor.dtype = <asz_dtype>dtype
        self.tensor.device = ASZ_CUDA if on_gpu else ASZ_CPU
        self.tensor.ndim = <int>ndim  # The library refuses too many, by the tensor's name.
        for dim in range(min(ndim, <Py_ssize_t>ASZ_MAX_DIMS)):
            self.tensor.shape[dim] = shape[dim]
            self.tensor.stride[dim] = strides[dim]


cdef tensor describe(asz_tensor *view, object value) except? NULL:
    if value is None:
        return NULL
    if isinstance(value, View):
        return &(<View>value).tensor
    view.dtype = <asz_dtype>dtype_of(value)
    if not view.dtype:
        raise TypeError("this is no array that the library can use")
    cdef np.ndarray array = <np.ndarray>value
    cdef int dim
    view.data = np.PyArray_DATA(array)
    view.device = ASZ_CPU
    view.ndim = array.ndim
    for dim in range(array.ndim):
        view.shape[dim] = array.shape[dim]
        view.stride[dim] = array.strides[dim] // np.PyArray_ITEMSIZE(array)
    return view
