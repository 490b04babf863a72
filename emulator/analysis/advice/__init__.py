"""What to change to make a launch faster. Each rule finds a suspect in the trace, and a trial measures its gain."""

from emulator.analysis.advice import batching, compute, copies, cores, cube, l2, overlap, prefetch, reuse
from emulator.analysis.advice.evidence import WORTH_CYCLES, Advice
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

__all__ = ["Advice", "advise"]

RULES = (
    compute.scalar_loops,
    compute.bank_conflicts,
    compute.slow_reductions,
    overlap.lost_overlap,
    prefetch.late_loads,
    batching.many_loads,
    batching.small_pieces,
    copies.narrow_rows,
    copies.unaligned_rows,
    reuse.repeated_loads,
    reuse.round_trips,
    reuse.needless_copies,
    l2.repeated_misses,
    l2.evicting_reads,
    l2.same_addresses,
    cube.small_blocks,
    cube.unit_flags,
    cube.vector_epilogues,
    cube.waits_for_requests,
    cube.single_slots,
    cores.core_count,
    cores.uneven_cores,
)


@per_launch
def advise(launch: Launch) -> list[Advice]:
    """The largest gain first, but the number of cores last: it is best chosen for the mended kernel.

    Gains overlap, so they do not add up. A launch that was cut short gets no advice.
    """
    if not launch.finished or launch.schedule.cycles < WORTH_CYCLES:
        return []
    found = (advice for rule in RULES for advice in rule(launch))
    return sorted(found, key=lambda advice: (advice.code in ("idle-cores", "too-many-cores"), -advice.gain))
