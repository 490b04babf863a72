"""Hands out a range of an on-chip memory, and reports `capacity` when it is full."""

from dataclasses import dataclass, field

from emulator.machine.guards.report import related, stop
from emulator.trace.recorder import recorder
from emulator.trace.values import Site


@dataclass(frozen=True)
class Claim:
    name: str
    count: int
    size: int  # Of each buffer.
    site: Site


@dataclass
class Arena:
    """A range of one memory, given out from the bottom up."""

    name: str
    start: int
    size: int
    claims: list[Claim] = field(default_factory=list)
    used: int = 0

    def take(self, name: str, count: int, size: int) -> int:
        self.claims.append(Claim(name, count, size, recorder.site))
        address, self.used = self.start + self.used, self.used + count * size
        if self.used > self.size:
            budget = ", ".join(f"{claim.name} {claim.count} x {claim.size:,}" for claim in self.claims)
            stop(
                "capacity",
                f"{name} takes {self.name} to {self.used:,} bytes, and it holds {self.size:,}: {budget}",
                f"free {self.used - self.size:,} bytes, with smaller tiles or fewer buffers",
                [related(claim.site, f"{claim.name} takes {claim.count * claim.size:,}") for claim in self.claims[:-1]],
            )
        return address
