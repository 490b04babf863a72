"""Advice on how the cores use L2 together."""

from collections.abc import Iterator

import numpy as np

from emulator.analysis.advice.evidence import (
    WORTH_SHARE,
    Advice,
    advice_at,
    by_matmul,
    by_site,
    pays,
    steps_where,
    worth,
)
from emulator.analysis.trials import gain_of
from emulator.analysis.words import bytes_text, spelled
from emulator.isa.layout import Array
from emulator.timing import costs
from emulator.timing.memory import copy_addresses, copy_shapes
from emulator.timing.workload import Workload
from emulator.trace.model import Launch, gm_array

ONCE = 0.9  # An array is streamed if this share of the bytes that are read from it comes from HBM for the first time.


def _copies(work: Workload) -> Array:
    return np.flatnonzero(work.copy >= 0)


def _weights(launch: Launch) -> Array:
    """For each row of the traffic: how many cores' copies it stands for."""
    weights: Array = launch.schedule.weight[launch.schedule.physical][launch.core[launch.schedule.traffic["step"]]]
    return weights * launch.schedule.rounds


def _worst(launch: Launch, amounts: Array) -> int:
    """A copy of the statement that has most of some column of the traffic."""
    return int(next(by_site(launch, launch.schedule.traffic["step"][amounts > 0], amounts[amounts > 0]))[0][0])


def repeated_misses(launch: Launch) -> Iterator[Advice]:
    traffic = launch.schedule.traffic
    again = traffic["repeat_misses"] * _weights(launch) * costs.LINE
    if not again.sum() or again.sum() < WORTH_SHARE * launch.schedule.hbm_bytes:
        return
    kept = 1 - traffic["repeat_misses"].sum() / traffic["misses"].sum()
    gain = gain_of(launch, lambda work: work.scaled(_copies(work), misses=kept, fetched=kept))
    if pays(launch, gain):
        size = f"L2's {launch.chip.l2_mib} MiB"
        message = f"{bytes_text(again.sum())} come from HBM again, as they had left {size} before their next use"
        help = f"cut the data into parts that fit {size}, and let all cores finish with one part before the next"
        yield advice_at(launch, _worst(launch, again), "l2-misses", gain, message, help)


def evicting_reads(launch: Launch) -> Iterator[Advice]:
    traffic, weights = launch.schedule.traffic, _weights(launch)
    cached = ~copy_shapes(launch)["bypasses"][launch.instruction[traffic["step"]]]
    evicted = (traffic["stored"] * weights * cached).sum()
    if not evicted:
        return
    arrays = np.clip(gm_array(copy_addresses(launch, traffic["step"])), 0, len(launch.arrays) - 1)
    reads = traffic["reads"] & cached
    first_misses = traffic["first_touches"] * costs.LINE
    fresh, read = (np.bincount(arrays, each * reads, len(launch.arrays)) for each in (first_misses, traffic["moved"]))
    streamed = (fresh >= ONCE * read) & (read > 0)
    if not streamed.any():
        return
    others = np.where(traffic["reads"], first_misses * ~streamed[arrays], traffic["moved"]) * cached
    kept = min(1, max(0, (others * weights).sum() - (launch.chip.l2_mib << 20)) / evicted)
    gain = gain_of(launch, lambda work: work.scaled(_copies(work), stored=kept))
    if pays(launch, gain):
        names = " and ".join(launch.arrays[index].name for index in np.flatnonzero(streamed))
        message = f"data that is read only once pushes {bytes_text(evicted)} of results out of L2 and into HBM"
        help = f"call {spelled(launch, 'set_l2_cache_hint')} with CACHE_MODE_DISABLE on {names}"
        yield advice_at(launch, _worst(launch, first_misses * streamed[arrays]), "l2-bypass", gain, message, help)


def same_addresses(launch: Launch) -> Iterator[Advice]:
    traffic = launch.schedule.traffic
    lost = traffic["requests"] * traffic["same_line_cores"] * costs.SHARED_REQUEST
    if not worth(launch, np.bincount(launch.schedule.physical[launch.core[traffic["step"]]], lost, 1).max()):
        return
    step = _worst(launch, lost)
    loads, mmads = np.count_nonzero(traffic["reads"]), len(steps_where(launch, lambda each: each.name == "mmad"))
    if by_matmul(launch, step) and loads >= mmads:  # Only MDL, which loads for several mmads at once, can stagger.
        return
    mine = (launch.site[traffic["step"]] == launch.site[step]) & (launch.core[traffic["step"]] == launch.core[step])
    places = len(np.unique(copy_addresses(launch, traffic["step"][mine]) // costs.LINE))
    same_line_cores = float(traffic["same_line_cores"][mine].max())
    kept = (
        max(0, (same_line_cores + 1) / places - 1) / same_line_cores
    )  # With fewer places than cores, some still meet.
    gain = gain_of(launch, lambda work: work.scaled(_copies(work), same_line_cores=kept))
    if pays(launch, gain):
        name = spelled(launch, launch.instruction_at(step).name)
        message = (
            f"{same_line_cores + 1:.0f} cores reach the same lines of GM at the same time in {name}, and take turns"
        )
        help = "let each core start at another tile and go round: take tile (i + block index) % count"
        if by_matmul(launch, step):
            help = f"set {launch.language.field('enable_kdim_reorder_load')} in the Matmul's config"
        yield advice_at(launch, step, "same-address", gain, message, help)
