cimport cython

from emulator.machine.memory cimport Memory
from emulator.machine.queue_state cimport Lease
from emulator.machine.tensor cimport Tensor
from emulator.trace.recorder cimport Recorder

cdef Recorder recorder


@cython.locals(tensor=Tensor, memory=Memory, target=Memory, lease=Lease, views=list, addresses=list)
@cython.locals(index=Py_ssize_t, reads=bint, writes=bint, plain=bint, tainted=bint)
cpdef issue_with(instruction, tuple tensors, value=*, tile=*)
