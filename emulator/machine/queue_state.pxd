cimport cython

from emulator.trace.recorder cimport Recorder

cdef Recorder recorder


cdef class Slot:
    cdef public object buffer, alloc, enque, deque, free, freed_at
    cdef public Lease lease
    cdef public long free_bit


cdef class QueueState:
    cdef public object name, memory, depth, event, origin, queued
    cdef public bint idle
    cdef public list slots


@cython.freelist(64)
cdef class Lease:
    cdef public QueueState queue
    cdef public Slot slot
    cdef public str state
    cdef public object tile, site, allocated_at, step, tag
