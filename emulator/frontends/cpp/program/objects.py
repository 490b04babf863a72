"""The Python objects that a core's handles stand for."""

from typing import Any, NoReturn

from emulator.api.tensor import GlobalTensor, LocalTensor, Unbound
from emulator.frontends.cpp.compiler.generated import TYPES
from emulator.machine.core import running
from emulator.machine.guards.report import related, stop
from emulator.trace.values import Opaque, Site

CODE_BITS = 0xFF


class Unusable(Unbound, LocalTensor, GlobalTensor):
    """A tensor without memory. Having one is fine, as for an input that is left out; using it ends the launch."""

    def __init__(self, code: str, message: str, help: str, site: Site | None = None, pointer: int = 0) -> None:
        self.finding = code, message, help, [related(site, "it got that address here")] if site else []
        self.pointer = pointer

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        self.lacks_memory()

    def lacks_memory(self) -> NoReturn:
        assert running.core  # On the host, this raises.
        stop(*self.finding)

    def snapshot(self) -> Opaque:
        return Opaque("no memory")

    def _mark_bound(self) -> None:
        self.lacks_memory()


UNBOUND = Unusable(
    "bad-parameter",
    "a tensor in this call has no memory yet",
    "a GlobalTensor needs SetGlobalBuffer; a LocalTensor comes from a queue, a TBuf or a LocalMemAllocator",
)


class Objects(dict[int, Any]):
    def __missing__(self, handle: int) -> Any:
        """ReinterpretCast only changes the code of the type in a handle."""
        code, first = handle & CODE_BITS, handle & ~CODE_BITS
        source = next((self[other] for other in range(first + 1, first + len(TYPES)) if other in self), None)
        if source is None or not 0 < code < len(TYPES):
            return UNBOUND
        self[handle] = source.view(0, TYPES[code])
        return self[handle]
