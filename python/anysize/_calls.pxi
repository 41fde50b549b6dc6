# What the operators of _core take as a context: a number of OpenMP threads, or a Context.

cdef extern from "Python.h":
    Py_ssize_t PyNumber_AsSsize_t(object, void *overflow_error) except? -1

ctypedef void (*task_function)(void *job, int64_t i) noexcept nogil
ctypedef void (*range_function)(int64_t begin, int64_t end, void *tasks) noexcept nogil
ctypedef int (*range_pool)(
    int64_t begin, int64_t end, int64_t grain, range_function run, void *tasks) noexcept nogil

cdef struct Tasks:
    task_function run
    void *job


cdef void run_range(int64_t begin, int64_t end, void *tasks) noexcept nogil:
    cdef int64_t i
    for i in range(begin, end):
        (<Tasks *>tasks).run((<Tasks *>tasks).job, i)


cdef void run_on_range_pool(void *pool, int64_t count, task_function run, void *job) noexcept nogil:
    cdef Tasks tasks = Tasks(run, job)
    # It fails only if a task throws, which ours cannot.
    (<range_pool>pool)(0, count, 1, run_range, &tasks)


@cython.final
cdef class Context:
    """`pool` is the address of torch_parallel_for, and `cuda` that of an open asz_cuda."""

    cdef asz_context context

    def __init__(self, *, size_t pool=0, int threads=1, size_t cuda=0):
        self.context.threads = asz_threads(run_on_range_pool, <void *>pool, threads if pool else 1)
        self.context.cuda = <asz_cuda *>cuda


cdef enum:
    MOST_TENSORS = 7
    MOST_THREADS = 4096  # OpenMP aborts if it cannot start them.

# All that one call points to.
cdef struct Call:
    asz_context context
    asz_error error
    asz_tensor views[MOST_TENSORS]
    tensor tensors[MOST_TENSORS]


cdef tensor *begin(Call *call, object how, tuple values) except NULL:
    """Returns the values' tensors, in order. None gives NULL."""
    cdef Py_ssize_t i, threads
    if isinstance(how, Context):
        call.context = (<Context>how).context
    else:
        threads = PyNumber_AsSsize_t(how, NULL) if PyIndex_Check(how) else -1
        if not 0 <= threads <= MOST_THREADS:
            raise ValueError(f"threads is {how!r}, but must be a count, or 0 for all cores")
        memset(&call.context, 0, sizeof(asz_context))
        call.context.threads = asz_openmp(<int>threads)
    call.context.error = &call.error
    for i in range(len(values)):
        call.tensors[i] = describe(&call.views[i], values[i])
    return call.tensors


cdef int finish(Call *call, asz_status status) except -1:
    if status != ASZ_OK:
        raise Error(<int>status, call.error.message.decode())
    return 0


cdef double number(str name, object value) except? -1:
    try:
        return value
    except TypeError:
        raise TypeError(f"{name} is {value!r}, but must be a real number") from None
