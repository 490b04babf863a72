"""What to change to make a launch faster, given only where its trace shows a gain."""

from emulator.analysis.advice import compute, copies, cores, overlap
from emulator.analysis.advice.evidence import Advice, worth
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

__all__ = ["Advice", "advise"]

RULES = (
    compute.scalar_loops,
    compute.bank_conflicts,
    overlap.lost_overlap,
    copies.small_copies,
    copies.narrow_rows,
    copies.unaligned_rows,
    cores.idle_cores,
    cores.uneven_cores,
)


@per_launch
def advise(launch: Launch) -> list[Advice]:
    """The largest gain first, but idle cores last: a slow kernel is better mended than spread.

    Gains overlap, so they do not add up. A launch that was cut short gets no advice.
    """
    if not launch.finished or not worth(launch, launch.schedule.cycles):
        return []
    found = (advice for rule in RULES for advice in rule(launch))
    return sorted(found, key=lambda advice: (advice.kind == "idle-cores", -advice.gain))
