"""The top of UB, where a few basic calls keep interim results without being given a buffer."""

from emulator.api.vector.arguments import free_bytes
from emulator.machine.guards.report import report

RESERVE = 8 * 1024


def require_reserve(call: str, size: int = RESERVE) -> None:
    """The call writes from the reserve's start, so buffers must end below it however little it needs."""
    if size and (free := free_bytes()) < RESERVE:
        report(
            "capacity",
            f"{call} writes to the top {RESERVE:,} bytes of UB, and only {free:,} are free",
            f"free {RESERVE - free:,} more bytes, with smaller tiles or fewer buffers",
        )
