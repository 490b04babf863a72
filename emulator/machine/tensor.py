"""A tensor as the machine sees it: typed bytes in one memory."""

from emulator.isa.dtype import DataType
from emulator.isa.hardware import Space
from emulator.machine.memory import Memory
from emulator.machine.queue_state import Lease
from emulator.trace.values import Handle, Opaque, Site, shared_tensor


class Tensor(Handle):
    """Typed bytes from `address`. An access is in bounds from `start` to `end`."""

    __slots__ = ("address", "bypasses_l2", "dtype", "end", "lease", "memory", "origin", "owner", "position", "start")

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
        return self.memory.space

    def snapshot(self) -> object:
        try:
            address, dtype = self.address, self.dtype
            length = (self.end - address) // dtype.size if self.end > address else 0
        except AttributeError:  # It has no memory yet.
            return Opaque(f"{type(self).__name__}()")
        return shared_tensor(self.memory.space, address, dtype.numpy, length, self.position, self.owner)
