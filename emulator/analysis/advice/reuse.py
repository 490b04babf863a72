"""Advice on moves that need not happen, as the data is on the core already."""

from collections.abc import Iterator

import numpy as np

from emulator.analysis.advice.evidence import (
    WORTH_SHARE,
    Advice,
    advice_at,
    by_matmul,
    costliest,
    crosses_cores,
    pays,
    rows_of,
    slowest_steps,
    spare_bytes,
    steps_where,
    worth,
)
from emulator.analysis.advice.sync_trial import with_second_buffers
from emulator.analysis.trials import Gain, gain_of
from emulator.analysis.words import line_name, spelled
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.sync import QueueCall, Sync
from emulator.timing.memory import copy_addresses, copy_shapes
from emulator.timing.workload import Workload
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch, gm_array


def _gain_without(launch: Launch, steps: Array) -> Gain:
    return gain_of(launch, lambda work: work.free_of_cost(rows_of(work, steps)))


@per_launch
def _previous_copies(launch: Launch) -> Array:
    """For each row of the traffic: the row of its block's previous copy at the same address in GM, or -1."""
    steps = launch.schedule.traffic["step"]
    core, address = launch.core[steps], copy_addresses(launch, steps)
    order = np.lexsort((address, core))
    same = (np.diff(core[order]) == 0) & (np.diff(address[order]) == 0)
    previous = np.full(len(steps), -1)
    previous[order[1:][same]] = order[:-1][same]
    return previous


def _busy_with(launch: Launch, steps: Array) -> int:
    """How long the slowest core's pipes work on some steps."""
    return int(launch.schedule.active[np.intersect1d(steps, slowest_steps(launch))].sum())


def repeated_loads(launch: Launch) -> Iterator[Advice]:
    traffic, previous = launch.schedule.traffic, _previous_copies(launch)
    steps, arrays = traffic["step"], gm_array(copy_addresses(launch, traffic["step"]))
    again = (previous >= 0) & ~np.isin(arrays, arrays[~traffic["reads"]])
    again &= launch.instruction[steps] == launch.instruction[steps[previous]]
    if not worth(launch, _busy_with(launch, steps[again])):
        return
    for array in np.unique(arrays[again]):
        loads = steps[again & (arrays == array)]
        mine = loads[launch.core[loads] == launch.core[loads[0]]]
        shapes = copy_shapes(launch)[launch.instruction[mine]]
        distinct = np.unique(copy_addresses(launch, mine), return_index=True)[1]
        size = int((shapes["rows"] * shapes["row_bytes"])[distinct].sum())
        space = launch.instruction_at(mine[0]).operands[0].space
        if size <= spare_bytes(launch, space) and pays(launch, gain := _gain_without(launch, loads)):
            times = 1 + round(len(mine) / len(distinct))
            message = f"a core loads the same {size:,} bytes of {launch.arrays[array].name} {times} times"
            help = f"load them once, before the loop, and keep them in {space.name}, which has room"
            if by_matmul(launch, mine[0]):
                depths = " or ".join(map(launch.language.field, ("depth_a1", "depth_b1")))
                help = f"raise {depths} until that matrix stays in L1; if two vector cores share it, use IBShare"
            yield advice_at(launch, costliest(launch, mine), "repeated-load", gain, message, help)


def reloads(launch: Launch) -> tuple[Array, Array]:
    """The loads of what the same core has stored, and those stores."""
    traffic, previous = launch.schedule.traffic, _previous_copies(launch)
    steps = traffic["step"]
    back = traffic["reads"] & (previous >= 0) & (launch.pipe[steps[previous]] == Pipe.MTE3)
    return steps[back], steps[previous[back]]


def round_trips(launch: Launch) -> Iterator[Advice]:
    loads, stores = reloads(launch)
    if crosses_cores(launch) or not worth(launch, _busy_with(launch, np.append(loads, stores))):
        return
    orders_them = launch.column(lambda each: isinstance(each, Sync) and each.event == (Pipe.MTE3, Pipe.MTE2), bool)
    # A queue that also served these copies gets its buffers back one use sooner.
    places = launch.addresses[np.append(launch.first_address[loads], launch.first_address[stores] + 1)]
    calls = [each for each in launch.instructions if isinstance(each, QueueCall) and each.name == "alloc_tensor"]
    owners = {each.buffer.owner for each in calls if each.buffer.address in places}
    allocations = steps_where(
        launch, lambda each: isinstance(each, QueueCall) and each in calls and each.buffer.owner in owners
    )

    def fused(work: Workload) -> Workload:
        free = with_second_buffers(launch, work.free_of_cost(rows_of(work, np.append(loads, stores))), allocations)
        return free.with_links(free.links[~orders_them[free.step[free.links[:, 0]]]])

    if pays(launch, gain := gain_of(launch, fused)):
        step = costliest(launch, loads)
        stored_at = line_name(launch, int(stores[loads == step][0]), step)
        message = f"{spelled(launch, launch.instruction_at(step).name)} loads what this core stored at {stored_at}"
        help = "leave the tile in UB, do the next step on it there, and store only the final result"
        yield advice_at(launch, step, "gm-round-trip", gain, message, help)


def needless_copies(launch: Launch) -> Iterator[Advice]:
    ops = {op for each in launch.instructions if isinstance(each, VectorInstruction) for op, _, _ in each.passes}
    if ops != {"copy"}:
        return
    steps = steps_where(launch, lambda each: isinstance(each, VectorInstruction) and each.passes)
    # A copy within UB is so much faster than one from GM that it never takes a tenth, but removing it costs nothing.
    if pays(launch, gain := _gain_without(launch, steps), WORTH_SHARE / 3):
        message = "Vector does nothing but copy each tile from one buffer in UB to another"
        help = "use one TQueBind from VECIN to VECOUT, and store the tile from where it was loaded"
        yield advice_at(launch, costliest(launch, steps), "needless-copy", gain, message, help)
