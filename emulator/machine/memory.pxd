cimport cython
from libc.stdint cimport int64_t


cdef class Memory:
    cdef public object space, name, data, marks, written, initial
    cdef public int64_t base, stored
    cdef public bint borrowed, read
    cdef public dict good, references, changes

    cpdef before_write(self, start, layout)
    cpdef after_write(self, step, start, layout, before)
    cdef _covered(self, start, layout)
