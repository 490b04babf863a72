"""Device pointers during a launch. A plain load or store through one is the scalar unit's."""

import numpy as np

from emulator.api import printing, system
from emulator.api.tensor import BaseTensor, GlobalAddress, GlobalTensor, LocalTensor, place
from emulator.api.vector.tensor_from_address import tensor_at
from emulator.frontends.cpp.compiler.generated import TYPES
from emulator.frontends.cpp.program.allocations import Allocation, DeviceMemory
from emulator.frontends.cpp.program.device import get_value
from emulator.frontends.cpp.program.objects import Unusable
from emulator.isa.dtype import BY_NAME, DataType, uint8
from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.layout import Layout
from emulator.machine.core import running
from emulator.machine.guards.report import stop
from emulator.machine.memory import Memory
from emulator.trace.recorder import recorder

NEVER_SET = 0xAAAA_AAAA_AAAA_AAAA  # As the compiler fills a new variable.
ALLOCATE = "allocate it with aclrtMalloc, and pass that pointer to the kernel"


class Pointers:
    def __init__(self, memory: DeviceMemory) -> None:
        self._memory = memory
        self.arrays: dict[Allocation, Memory] = {}  # Those of the launch that is running.

    def address(self, pointer: int, dtype: DataType = uint8) -> GlobalAddress | None:
        pointer = self._memory.in_gm(pointer)
        allocation = self._memory.at(pointer) if self._memory.on_device(pointer) else None
        if allocation not in self.arrays:
            return None
        assert allocation
        memory = self.arrays[allocation]
        return GlobalAddress(memory, memory.base + pointer - allocation.address, dtype)

    def argument(self, pointer: int, code: int) -> GlobalAddress:
        return self.address(pointer, TYPES[code]) or stop(*self._unusable(pointer).finding[:3])

    def shown(self, pointer: int, dtype: DataType) -> object:
        """For the debugger. A GM_ADDR shows the type that the kernel gives it."""
        if running and pointer in running.core.addressed:
            return tensor_at("a pointer", pointer).view(0, dtype).snapshot()
        allocation = self._memory.at(pointer)
        address = self.address(pointer, allocation.dtype if allocation and dtype is uint8 else dtype)
        return address.snapshot() if address else None

    def _unusable(self, pointer: int) -> Unusable:
        if self._memory.on_device(pointer):
            where = "an address in no array that the kernel was given"
            help = "check the offset, and pass each array as an argument"
        elif pointer == NEVER_SET:
            where, help = "a pointer that was never set", ALLOCATE
        else:
            where, help = "the host's memory, which the device cannot reach" if pointer else "a null pointer", ALLOCATE
        return Unusable("wrong-memory", f"this goes to {where}", help, recorder.site, pointer)

    def _tensor(self, pointer: int, dtype: DataType) -> GlobalTensor:
        if not (address := self.address(pointer, dtype)):
            return self._unusable(pointer)
        tensor = GlobalTensor()
        tensor.point_at(address)
        return tensor

    def global_tensor(self, pointer: int, dtype: DataType, size: int) -> GlobalTensor:
        """`size` counts bytes."""
        if not (address := self.address(pointer, dtype)):
            return self._unusable(pointer)
        tensor = GlobalTensor()
        tensor.set_global_buffer(address, 8 * size // dtype.bitwidth if size >= 0 else None)
        return tensor

    def of(self, tensor: BaseTensor | GlobalAddress) -> int:
        if isinstance(tensor, Unusable):
            return tensor.pointer
        allocation = next(each for each, memory in self.arrays.items() if memory is tensor.memory)
        return allocation.address + tensor.address - tensor.memory.base

    def sys_workspace(self) -> int:
        return self.of(system.get_sys_workspace())

    def set_sys_workspace(self, pointer: int) -> None:
        if address := self.address(pointer):
            system.set_sys_workspace(address)

    def _elements(self, pointer: int, size: int, code: int) -> tuple[GlobalTensor | LocalTensor, int]:
        """What a pointer points at, and how many elements the access has. Code 0 is for a copy of a struct."""
        dtype = TYPES[code] if code else BY_NAME[f"uint{8 * min((size | pointer) & -(size | pointer), 8)}"]
        if self._memory.on_device(pointer):
            return self._tensor(pointer, dtype), size // dtype.size
        if not any(each.start <= pointer < each.end for each in running.core.addressed.values()):
            what = "a null pointer" if pointer < 4096 else f"the address {pointer:#x}, which is in no tensor"
            stop("crash", f"the kernel dereferences {what}", "a pointer into UB comes from GetPhyAddr")
        return tensor_at("a pointer", pointer).view(0, dtype), size // dtype.size

    def dump(self, pointer: int, dtype: DataType, memory: str, desc: int, count: int) -> None:
        """A pointer does not say which on-chip memory it is in, so the call may."""
        if self._memory.on_device(pointer):
            tensor: BaseTensor = self._tensor(pointer, dtype)
        elif memory:
            space = Space[memory]
            tensor = place(dtype, running.core.memory(space), space.name, pointer, CAPACITY[space] - pointer)
        else:
            tensor = tensor_at("asc_dump", pointer).view(0, dtype)
        printing.dump_tensor(tensor, desc, count)

    def load(self, pointer: int, size: int, code: int = 0) -> bytes:
        tensor, count = self._elements(pointer, size, code)
        for index in range(count):
            get_value(tensor, index)
        offset, data = tensor.address - tensor.memory.base, tensor.memory.data
        if 0 <= offset <= len(data) - size:
            return data[offset : offset + size].tobytes()
        return tensor.peek(Layout.dense(tensor.dtype.numpy, count)).tobytes()

    def read_tiling(self, pointer: int, size: int) -> bytes:
        """One step, however long it is. The device has room for any of the kernel's structs."""
        if not pointer:
            help = "a tiling function must call SetDataSize or GetTilingData; a script passes ascendc.tiling(...)"
            stop("bad-parameter", "the kernel reads its tiling data, and was given none", help)
        tensor = self._tensor(pointer, uint8)
        tensor.get_value(0)
        given = min(size, tensor.end - tensor.address)
        return tensor.peek(Layout.dense(uint8.numpy, given)).tobytes().ljust(size, b"\0")

    def store(self, pointer: int, data: bytes, code: int = 0) -> None:
        tensor, _ = self._elements(pointer, len(data), code)
        for index, value in enumerate(np.frombuffer(data, tensor.dtype.numpy).tolist()):
            tensor.set_value(index, value)
