cimport cython
from libc.stdint cimport int64_t


cdef class Bus:
    cdef dict _booked, _loads

    cpdef double load(self, int64_t time) except -1

    @cython.locals(slot=int64_t, width=int64_t, taken=double)
    cpdef double book(self, int64_t start, double cycles) except -1
