"""The state of one core, and which core is running."""

from collections import defaultdict
from threading import get_ident
from typing import Any, NoReturn

from emulator.isa.hardware import CAPACITY, L1_RESERVED, Pipe, Space
from emulator.isa.sync import Buffer, Event
from emulator.machine.arena import Arena
from emulator.machine.event_flags import EarlyWait, EventFlags
from emulator.machine.memory import Memory
from emulator.machine.queue_state import QueueState
from emulator.machine.registers import FlaggedResult, Registers
from emulator.machine.tensor import Tensor
from emulator.trace.model import CoreInfo
from emulator.trace.values import Site

CUBE_SPACES = frozenset(Space) - {Space.UB}
VECTOR_SPACES = frozenset({Space.GM, Space.UB})


class Core:
    def __init__(self, index: int, info: CoreInfo, name: str) -> None:
        self.index = index  # In the launch's list of cores.
        self.info = info
        self.name = name
        self.pipes = frozenset(info.pipes)
        self.spaces = CUBE_SPACES if info.cube else VECTOR_SPACES
        self.registers = Registers()
        self.flags: defaultdict[Event, EventFlags] = defaultdict(EventFlags)
        self.early_waits: dict[Pipe, EarlyWait] = {}
        self.clear()

    def clear(self) -> None:
        """The rest of the state. It is dropped when the core ends, as a launch may have thousands of blocks."""
        self.memories: dict[Space, Memory] = {}
        self.arenas: dict[Space, Arena] = {}  # What the TPipe has handed out.
        self.pipe: Any = None  # The TPipe.
        self.queues: list[QueueState] = []
        self.owners: dict[str, object] = {}  # Queues, TBufs and pools, by name.
        self.automatic_buffers: dict[object, Buffer] = {}  # Those that a compiler places, by their place in the source.
        self.addressed: dict[int, Tensor] = {}  # Tensors whose addresses were taken, for calls on bare addresses.
        # The latest step with a unit flag on each range of L0C, by whether it is an mmad, and the start and end.
        self.unit_flags: dict[tuple[bool, int, int], int] = {}
        self.unit_flag_results: list[FlaggedResult] = []
        self.matmuls: set[tuple[Site, str]] = set()  # Those that it has registered: where, and their names.
        self.matmul_engine: Any = None  # On a cube core, what serves the Matmul calls.

    def memory(self, space: Space) -> Memory:
        if space not in self.memories:
            self.memories[space] = Memory.on_chip(space)
        return self.memories[space]

    def arena(self, space: Space) -> Arena:
        if space not in self.arenas:
            self.arenas[space] = Arena(space.name, 0, CAPACITY[space] - (L1_RESERVED if space is Space.L1 else 0))
        return self.arenas[space]


class Running:
    """Holds the core on which kernel code is running, during a launch."""

    core: Core
    thread = 0

    def __bool__(self) -> bool:
        """Whether the caller is kernel code. Another thread is host code, even during a launch."""
        return "core" in vars(self) and self.thread == get_ident()


OUTSIDE_A_LAUNCH = "this is device code: it runs only inside a kernel that is launched as kernel[cores](...)"


class NotOnACore(RuntimeError):
    pass


class NoCore:
    def __get__(self, *_: object) -> NoReturn:
        raise NotOnACore(OUTSIDE_A_LAUNCH)


# A descriptor, unlike __getattr__, costs nothing while a core is set.
Running.core = NoCore()  # type: ignore[assignment]
running = Running()
