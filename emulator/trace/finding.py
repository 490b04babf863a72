"""A finding is data; the terminal, the IDE and JSON are renderings of it."""

from dataclasses import dataclass, field
from typing import Literal

from emulator.isa.hardware import Space

Severity = Literal["error", "warning", "note"]
LAST = 1 << 40  # A value for `Finding.met` that sorts a finding after those that may explain a wrong result.


@dataclass(frozen=True)
class Related:
    """Another place that a finding speaks of, such as the other end of a race."""

    file: str
    line: int
    message: str
    step: int | None = None  # In the finding's launch.


@dataclass(frozen=True)
class Bytes:
    space: Space
    start: int
    end: int


@dataclass
class Finding:
    code: str
    severity: Severity
    message: str
    help: str
    file: str
    line: int
    related: tuple[Related, ...] = ()
    count: int = 1
    # Where it was first met. The step is the one at fault, or else the nearest one of that core; None if it has none.
    launch: int | None = None
    step: int | None = None
    bytes: Bytes | None = None
    stops: bool = False  # It ended the launch.
    met: float = 0  # How many steps of its launch had run when it was met. Findings are listed in this order.
    repeats: list[tuple[int, Bytes]] = field(default_factory=list, repr=False)  # The step and bytes of the next few.


def explained_bytes(finding: Finding) -> dict[int, list[Bytes]]:
    """By step, as far as they are kept."""
    found: dict[int, list[Bytes]] = {}
    if finding.step is not None and finding.bytes:
        for step, marked in [(finding.step, finding.bytes), *finding.repeats]:
            found.setdefault(step, []).append(marked)
    return found
