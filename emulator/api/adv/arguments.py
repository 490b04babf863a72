"""What the high-level calls have in common."""

from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import free_bytes, typed
from emulator.isa.dtype import uint8
from emulator.isa.hardware import REPEAT
from emulator.machine.guards.report import report


def work_bytes(call: str, buffer: LocalTensor | None, needed: int) -> int:
    """How much of a work buffer a call spoils. With less than it could use, the library goes in more rounds."""
    if buffer is None:
        if needed and free_bytes() < REPEAT:
            message = f"adv.{call} works in the UB that no buffer has taken, and {free_bytes()} bytes are left"
            report("capacity", message, "leave some KiB free, or pass a work buffer")
        return 0
    typed(call, "work buffer", buffer, uint8)
    return max(min(needed, buffer.end - buffer.address), 0)


def given(*tensors: LocalTensor | None) -> list[LocalTensor]:
    return [tensor for tensor in tensors if tensor is not None]
