"""A tensor as the machine sees it: typed bytes in one memory."""

from typing import NoReturn, TypeVar

from emulator.isa.dtype import DataType
from emulator.isa.hardware import Space
from emulator.machine.memory import Memory
from emulator.machine.queue_state import Lease
from emulator.trace.values import Site, TensorRef

T = TypeVar("T", bound="Tensor")
MAX_REFERENCES = 256
FIELDS = ("address", "bypasses_l2", "dtype", "end", "lease", "memory", "origin", "owner", "position", "start")


class Tensor:
    """Typed bytes from `address`. An access is in bounds from `start` to `end`."""

    __slots__ = FIELDS

    def __init__(
        self,
        dtype: DataType,
        memory: Memory,
        address: int,
        start: int,
        end: int,
        position: str,
        origin: Site,
        owner: str = "",
        lease: Lease | None = None,
        bypasses_l2: bool = False,
    ) -> None:
        self.dtype = dtype
        self.memory = memory
        self.address = address
        self.start = start
        self.end = end
        self.position = position  # The TPosition's name.
        self.origin = origin  # The statement that gave it its size.
        self.owner = owner  # The queue or TBuf that it came from, if any.
        self.lease = lease  # For a queue's tensor: the allocation that it belongs to.
        self.bypasses_l2 = bypasses_l2

    @property
    def space(self) -> Space:
        return (self.memory or self.lacks_memory()).space

    def lacks_memory(self) -> NoReturn:
        """Compiled code finds None in a field that was never set, where Python raises this itself."""
        raise AttributeError(f"this {type(self).__name__} has no memory yet", name="memory", obj=self)

    def view(self: T, offset: int = 0, dtype: DataType | None = None) -> T:
        """A handle on the same memory, `offset` bytes on."""
        view = blank(type(self))
        view.memory = self.memory or self.lacks_memory()
        view.dtype, view.address = dtype or self.dtype, self.address + offset
        view.start, view.end, view.lease = self.start, self.end, self.lease
        view.position, view.owner, view.origin = self.position, self.owner, self.origin
        view.bypasses_l2 = self.bypasses_l2
        return view

    def reference(self, offset: int = 0) -> TensorRef:
        """For the variable log."""
        address, dtype, known = self.address + offset, self.dtype, self.memory.references
        key = address, self.end, dtype, self.position, self.owner
        if (found := known.get(key)) is None:
            if len(known) >= MAX_REFERENCES:
                known.clear()
            length = (self.end - address) // dtype.size if self.end > address else 0
            found = known[key] = TensorRef(self.memory.space, address, dtype.numpy, length, self.position, self.owner)
        return found

    def snapshot(self) -> object:
        return Tensor.reference(self)  # Compiled, this skips the search for an override.


blank = Tensor.__new__  # Calling the constructor would take twice as long, on the hottest path.


def leased(kind: type[T], lease: Lease, dtype: DataType) -> T:
    """A tensor on the whole of a queue's buffer."""
    tensor, buffer, queue = blank(kind), lease.slot.buffer, lease.queue
    tensor.dtype, tensor.memory, tensor.lease = dtype, queue.memory, lease
    tensor.position, tensor.owner, tensor.origin = buffer.position, buffer.owner, queue.origin
    tensor.address = tensor.start = start = buffer.address
    tensor.end, tensor.bypasses_l2 = start + buffer.size, False
    return tensor
