"""Where pyasc's pipe and queues differ from Ascend C's, and the tensors that its compiler places."""

from collections.abc import Iterable
from math import prod
from operator import index as as_int

from emulator.api import pipe, queues
from emulator.api.enums import TPosition
from emulator.api.frontend import active
from emulator.api.shape import ShapeInfo
from emulator.api.tensor import place
from emulator.frontends.pyasc.asc.tensors import LocalTensor
from emulator.frontends.pyasc.dialect.portability import not_portable
from emulator.frontends.pyasc.dialect.scalars import ConstExpr
from emulator.frontends.pyasc.user_code import callers
from emulator.isa.copy import whole_blocks
from emulator.isa.dtype import DataType
from emulator.isa.hardware import Space
from emulator.isa.sync import Buffer
from emulator.machine.core import running
from emulator.machine.guards.arguments import in_range
from emulator.trace.recorder import recorder


class TPipe(pipe.TPipe):
    def __init__(self) -> None:
        if running.core.pipe:
            help = "use asc.get_tpipe_ptr(), and reset() to begin anew"
            not_portable("pyasc allows one TPipe in a kernel", help).give()
        super().__init__()


class TQue(queues.TQue):
    def __init__(self, pos: TPosition = TPosition.VECIN, depth: int | None = None, mask: int = 0) -> None:
        if depth is None:
            name = TPosition(active.frontend.template_argument("a queue's position", pos)).name
            not_portable("pyasc's TQue has no default depth", f"write asc.TQue(asc.TPosition.{name}, 1)").give()
        super().__init__(pos, 1 if depth is None else depth)


class LocalTensorAuto(LocalTensor):
    """The compiler gives each of these in the source one buffer, and orders its uses."""

    def __init__(self, dtype: DataType, shape: int | Iterable[int]) -> None:
        dtype, shape = ConstExpr.unwrap(dtype), ConstExpr.unwrap(shape)
        if not isinstance(dtype, DataType):
            raise TypeError(f"LocalTensorAuto takes a dtype such as asc.half, not {type(dtype).__name__}")
        dims = [as_int(ConstExpr.unwrap(length)) for length in (shape if isinstance(shape, Iterable) else [shape])]
        size = whole_blocks(in_range("LocalTensorAuto", "shape", prod(dims), 1, (1 << 31) - 1) * dtype.size)
        core = running.core
        # A jit function is inlined, so each chain of calls has a buffer of its own.
        key = tuple((frame.f_code, frame.f_lasti) for frame in callers())
        buffer = core.automatic_buffers.get(key)
        if buffer is None or buffer.size < size:
            name = recorder.site.target() or "LocalTensorAuto"
            address = core.arena(Space.UB).take(name, 1, size)
            buffer = core.automatic_buffers[key] = Buffer(name, 0, "VECCALC", Space.UB, address, size, None)
            pipe.declare("LocalTensorAuto", (buffer,))
        self.rebind(place(dtype, core.memory(Space.UB), "VECCALC", buffer.address, size, buffer.owner))
        self.shape_info = ShapeInfo(dims)
