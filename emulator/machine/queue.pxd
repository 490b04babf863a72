cimport cython

from emulator.machine.event_flags cimport EventFlags
from emulator.machine.queue_state cimport Lease, QueueState, Slot
from emulator.trace.recorder cimport Recorder

cdef Recorder recorder
cdef long LAST_FLAG


cdef class Queue(QueueState):
    cdef public object core
    cdef EventFlags _flags, _free_flags
    cdef object _free_event, _tiles
    cdef Py_ssize_t _cursor
    cdef bint _orders

    cdef _record(self, call, tile, waits_for)

    @cython.locals(taken=long, bit=long)
    cdef long _take_flag(self, EventFlags flags, event, step) except -1

    @cython.locals(slot=Slot, lease=Lease, at=Py_ssize_t, first=Py_ssize_t)
    cpdef Lease alloc(self)

    cpdef enque(self, Lease lease, event=*)

    @cython.locals(lease=Lease, flags=EventFlags, bit=long)
    cpdef Lease deque(self, awaited=*)

    @cython.locals(slot=Slot)
    cpdef free(self, Lease lease)
