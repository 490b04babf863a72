"""pyasc's answers to what the calls ask of a front end."""

from collections.abc import Iterator
from numbers import Integral
from operator import index as as_int
from typing import Any

from emulator.api import tensor
from emulator.api.enums import TPosition
from emulator.api.frontend import Frontend
from emulator.api.pipe import MAX_BUFFERS
from emulator.frontends.pyasc.asc import call_portability, tensors
from emulator.frontends.pyasc.dialect import scalars
from emulator.frontends.pyasc.language import PYTHON
from emulator.frontends.pyasc.mistakes import explain_arguments
from emulator.frontends.pyasc.user_code import callers, calling_site
from emulator.trace.values import Handle


class Pyasc(Frontend):
    scalar = staticmethod(scalars.scalar)
    convert = staticmethod(scalars.number)
    index = staticmethod(tensors.offset_of)
    unwrap = staticmethod(scalars.ConstExpr.unwrap)
    calling_site = staticmethod(calling_site)
    explain_arguments = staticmethod(explain_arguments)
    adapt = staticmethod(call_portability.with_notes)

    def __init__(self) -> None:
        super().__init__(PYTHON)
        self.subclasses[tensor.GlobalAddress] = tensors.GlobalAddress
        self.subclasses[tensor.GlobalTensor] = tensors.GlobalTensor
        self.subclasses[tensor.LocalTensor] = tensors.LocalTensor

    def template_argument(self, name: str, value: Any) -> int:
        if type(value) is int or type(value) is TPosition:
            return value
        if not isinstance(self.unwrap(value), Integral):
            wanted = "a member of asc.TPosition" if "position" in name else "an int"
            raise TypeError(f"{name} is {wanted}, not {value!r}")
        if scalars.is_runtime(value):
            call_portability.needed_at_compile_time(name)
        return as_int(self.unwrap(value))

    def name_of(self, owner: object) -> str:
        """The variable that holds it, in the outermost function that has one."""
        for frame in reversed(callers()):
            for name, value in variables(frame.f_locals):
                if value is owner:
                    return name
        return super().name_of(owner)


def variables(scope: dict[str, Any], depth: int = 2) -> Iterator[tuple[str, Any]]:
    """The plainest names come first."""
    yield from scope.items()
    for name, value in scope.items() if depth else ():
        if isinstance(value, list | tuple):
            yield from ((f"{name}[{index}]", item) for index, item in enumerate(value[:MAX_BUFFERS]))
        elif not isinstance(value, Handle) and not callable(value) and hasattr(value, "__dict__"):
            yield from variables(vars(value), depth - 1)


PYASC = Pyasc()
