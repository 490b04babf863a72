"""The state of one core, and which core is running."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from emulator.isa.hardware import Pipe, Space
from emulator.isa.sync import Event
from emulator.machine.flags import EarlyWait, EventFlags
from emulator.machine.memory import Memory
from emulator.trace.model import CoreInfo

if TYPE_CHECKING:
    from emulator.machine.grid import Grid
    from emulator.machine.queue import Queue

T = TypeVar("T")
FULL_MASK = (1 << 128) - 1
CUBE_SPACES = frozenset(Space) - {Space.UB}
VECTOR_SPACES = frozenset({Space.GM, Space.UB})


class Core:
    def __init__(self, grid: "Grid", index: int, info: CoreInfo) -> None:
        self.grid = grid
        self.index = index  # In the launch's list of cores.
        self.info = info
        self.pipes = frozenset(info.pipes)
        self.spaces = CUBE_SPACES if info.cube else VECTOR_SPACES
        self.memories: dict[Space, Memory] = {}
        self.flags: defaultdict[Event, EventFlags] = defaultdict(EventFlags)
        self.early_waits: dict[Pipe, EarlyWait] = {}
        self.queues: list[Queue] = []
        self._states: dict[type, Any] = {}
        self.reset_modes()

    def reset_modes(self) -> None:
        self.mask = FULL_MASK  # The vector mask register: a bit per lane, or in counter mode an element count.
        self.counter_mode = False
        self.atomic: str | None = None

    def memory(self, space: Space) -> Memory:
        if space not in self.memories:
            self.memories[space] = Memory.on_chip(space)
        return self.memories[space]

    def state(self, kind: type[T]) -> T:
        """This core's one object of a class: where an instruction family keeps its own registers."""
        if kind not in self._states:
            self._states[kind] = kind()
        state: T = self._states[kind]
        return state

    def release(self) -> None:
        """Drop the memories of a core that has ended; a launch may have thousands of blocks."""
        self.memories.clear()
        self.queues.clear()
        self._states.clear()


class Running:
    """Holds the core on which kernel code is running, during a launch."""

    core: Core

    def __bool__(self) -> bool:
        return "core" in vars(self)


class NoCore:
    def __get__(self, *_: object) -> NoReturn:
        raise RuntimeError("this is device code: it runs only inside a kernel that is launched as kernel[cores](...)")


# A descriptor, unlike __getattr__, costs nothing while a core is set.
Running.core = NoCore()  # type: ignore[assignment]
running = Running()
