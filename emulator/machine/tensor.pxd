cimport cython

from emulator.machine.memory cimport Memory
from emulator.machine.queue_state cimport Lease


cdef class Tensor:
    cdef public Memory memory
    cdef public Lease lease
    cdef public object dtype, address, start, end, position, origin, owner, bypasses_l2

    @cython.locals(view=Tensor)
    cpdef Tensor view(self, offset=*, dtype=*)

    @cython.locals(known=dict)
    cpdef reference(self, offset=*)


@cython.locals(tensor=Tensor)
cpdef Tensor leased(kind, Lease lease, dtype)
