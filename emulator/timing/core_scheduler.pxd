cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from emulator.timing.bus cimport Bus

cdef int WAIT, SET, COPY


cdef class Shared:
    cdef const int8_t[:] kind, pipe, before, after, unit_flag
    cdef const int32_t[:] scalar, latency, link, head
    cdef readonly int64_t[:] issue, start, end
    cdef readonly int32_t[:] cause, held_by, active
    cdef readonly object waiters, awaited, ready, parked
    cdef Bus hbm, l2_writes, l2_reads

    @cython.locals(step=int64_t, last=int64_t)
    cdef int64_t latest(self, list steps) except? -2


cdef class CoreScheduler:
    cdef Shared shared
    cdef const Py_ssize_t[:] steps
    cdef const double[:, :] requests
    cdef object core, follows
    cdef int64_t at, clock, copies
    cdef bint needs_bus
    cdef readonly list free, freed_by, done, done_by, delayed

    @cython.locals(at=int64_t, step=int64_t, kind=int, pipe=int, source=int64_t, head=int64_t, partner=int64_t)
    @cython.locals(slow=bint, clock=int64_t, time=int64_t, earliest=int64_t, shared=Shared)
    cpdef advance(self)

    @cython.locals(source=int64_t, partner=int64_t, last=int64_t, before=int64_t, shared=Shared)
    cdef _sources(self, int64_t step)

    @cython.locals(hbm=double, l2=double, reads=double, fully_loaded=double, ahead=double, behind=double)
    @cython.locals(transfer_end=double, by_hbm=double, pipe=int, shared=Shared, l2_bus=Bus)
    @cython.locals(time=int64_t, loaded=int64_t, release=int64_t, waited=int64_t, row=int64_t)
    cdef _transfer(self, int64_t step)

    @cython.locals(earlier=int64_t, time=int64_t, finish=int64_t, shared=Shared)
    cdef _occupy(self, int64_t step, int pipe, int64_t release, int64_t latency)

    @cython.locals(shared=Shared)
    cdef _release_waiters(self, int64_t step, int64_t clock)
