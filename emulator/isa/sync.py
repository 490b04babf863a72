"""Steps that order pipes and keep buffers. The launch's links say which set released each wait."""

from dataclasses import dataclass
from typing import NamedTuple

from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Instruction

Event = tuple[Pipe, Pipe]  # Source and target.
FIRST_RESERVED_ID = 6


class Buffer(NamedTuple):
    """One buffer of a queue, or a TBuf."""

    owner: str  # The user's name for the queue or the TBuf.
    slot: int
    position: str  # The TPosition's name.
    space: Space
    address: int
    size: int
    depth: int | None  # The queue's depth; None for a TBuf.

    @property
    def of_matmul(self) -> bool:
        """A Matmul's own queues have names such as `mm.A1`."""
        return self.owner.rpartition(".")[2].partition("_")[0] == self.position != self.owner


@dataclass(frozen=True, eq=False, kw_only=True)
class InitBuffer(Instruction):
    buffers: tuple[Buffer, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Sync(Instruction):
    """A flag, a barrier or a queue call. It takes its turn in `pipe`, and is not work of that pipe.

    A set ends once its pipe's earlier work has. A wait holds its pipe until every step linked to it has ended.
    A barrier has only `before`.
    """

    sets: bool = False
    event: Event | None = None
    flag_id: int | None = None
    cross_core: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class QueueCall(Sync):
    """`alloc_tensor` and `deque` wait; `enque` and `free_tensor` set."""

    buffer: Buffer


def event_name(event: Event) -> str:
    return f"{event[0].name}_{event[1].name}"
