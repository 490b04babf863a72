"""The top of UB, where a few basic calls keep interim results without being given a buffer."""

from emulator.api.vector.arguments import free_bytes
from emulator.isa.hardware import Space
from emulator.isa.instruction import UNWRITTEN
from emulator.machine.core import running
from emulator.machine.guards.report import report

RESERVE = 8 * 1024


def left_alone() -> bool:
    """A kernel that takes all of UB as one buffer lays it out itself, and may have kept the reserve free."""
    marks = running.core.memory(Space.UB).marks or b""
    return len(running.core.arena(Space.UB).claims) == 1 and marks[-RESERVE:].count(UNWRITTEN) == RESERVE


def require_reserve(call: str, size: int = RESERVE) -> None:
    """The call writes from the reserve's start, so buffers must end below it however little it needs."""
    if size and (free := free_bytes()) < RESERVE:
        report(
            "capacity",
            f"{call} writes to the top {RESERVE:,} bytes of UB, and only {free:,} are free",
            f"free {RESERVE - free:,} more bytes, with smaller tiles or fewer buffers",
        )
