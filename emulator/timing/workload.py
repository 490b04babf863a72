"""Steps with their costs, ready to be scheduled. A trial changes these columns, and schedules them again."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from emulator.isa.chips import Chip
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.timing import banks, costs, memory
from emulator.timing.instructions import cost_of
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


class Kind(IntEnum):
    WAIT = 0
    SET = 1
    WORK = 2
    COPY = 3  # To or from GM.


COSTS = np.dtype(
    [
        ("kind", "i1"),
        ("pipe", "i1"),
        ("before", "i1"),  # `Instruction.before` and `after`, with a bit for each pipe.
        ("after", "i1"),
        ("unit_flag", "?"),
        ("slots", "i1"),  # In its pipe's queue.
        ("scalar", "i4"),  # Cycles of the scalar unit, to compute its arguments and to issue it.
        ("hold", "i4"),  # Of its pipe. For a copy this is the width of its path; its traffic may need longer.
        ("latency", "i4"),
    ],
    align=True,
)


@dataclass(frozen=True)
class Workload:
    """Columns have a row per step, in an order in which the steps could be executed."""

    chip: Chip
    step: Array  # In the launch.
    core: Array
    physical: Array
    costs: Array  # Records of `COSTS`.
    copy: Array  # A copy's row in `traffic`; otherwise -1.
    traffic: Array
    links: Array  # Pairs of a row and an earlier row that it waits for, sorted.
    weight: Array  # By physical core: how many cores it stands for. The others' traffic loads HBM and L2.

    def __len__(self) -> int:
        return len(self.step)

    def take(self, rows: Array) -> "Workload":
        """Some of the rows, in this order. A wait for a row that is left out, or now comes later, waits for nothing."""
        place = np.full(len(self), -1, np.int32)
        place[rows] = np.arange(len(rows))
        links = place[self.links]
        links = links[(links[:, 1] >= 0) & (links[:, 1] < links[:, 0])]
        columns = {name: getattr(self, name)[rows] for name in ("step", "core", "physical", "costs", "copy")}
        return replace(self, **columns).with_links(links)

    def with_costs(self, rows: Array, **columns: Array | int) -> "Workload":
        changed = self.costs.copy()
        for name, values in columns.items():
            changed[name][rows] = values
        return replace(self, costs=changed)

    def scaled(self, rows: Array, **factors: Array | float) -> "Workload":
        """With some costs, or some of the copies' traffic, multiplied. Rounding errors do not add up."""
        priced, traffic, copies = self.costs.copy(), self.traffic.copy(), self.copy[rows] >= 0
        for name, factor in factors.items():
            if name in (COSTS.names or ()):
                priced[name][rows] = np.diff(np.rint(np.cumsum(priced[name][rows] * factor, dtype=float)), prepend=0)
            else:
                traffic[name][self.copy[rows[copies]]] *= np.broadcast_to(factor, rows.shape)[copies]
        return replace(self, costs=priced, traffic=traffic)

    def with_links(self, links: Array) -> "Workload":
        return replace(self, links=links[np.argsort(links[:, 0], kind="stable")])

    def free_of_cost(self, rows: Array) -> "Workload":
        """These steps keep their place and their waits, and take no time on their pipes."""
        kinds = np.minimum(self.costs["kind"][rows], Kind.WORK)
        return self.with_costs(rows, kind=kinds, hold=0, latency=0)


def pipe_mask(pipes: tuple[Pipe, ...]) -> int:
    return sum(1 << pipe for pipe in pipes)


def _costs_of(instruction: Instruction) -> tuple[int, ...]:
    if isinstance(instruction, Sync):
        kind = Kind.SET if instruction.sets else Kind.WAIT
    else:
        kind = Kind.COPY if memory.gm_operand(instruction) >= 0 else Kind.WORK
    before, after = pipe_mask(instruction.before), pipe_mask(instruction.after)
    issue, hold, latency, slots = cost_of(instruction)
    unit_flag = getattr(instruction, "unit_flag", False)
    return kind, instruction.pipe, before, after, unit_flag, slots, issue, min(hold, 1 << 30), latency


@per_launch
def _cost_table(launch: Launch) -> Array:
    return np.array([_costs_of(instruction) for instruction in launch.instructions], COSTS)


def workload_of(launch: Launch, traffic: Array, physical: Array, weight: Array, steps: Array | None = None) -> Workload:
    """Of all steps, or of some, which are sorted."""
    links = launch.links
    if steps is None:
        steps = np.arange(len(launch), dtype=np.int32)
    else:
        place = np.full(len(launch), -1, np.int32)
        place[steps] = np.arange(len(steps))
        links = place[links[place[links[:, 0]] >= 0]]
        links = links[links[:, 1] >= 0]
        traffic = traffic[place[traffic["step"]] >= 0]
    priced = _cost_table(launch).take(launch.instruction[steps])
    priced["scalar"] += launch.work[steps] * costs.SCALAR_OPERATION
    conflicting, lost = banks.conflicts(launch, steps[priced["pipe"] == Pipe.V])
    priced["hold"][np.searchsorted(steps, conflicting)] += lost
    priced["hold"][np.isin(steps, memory.scalar_misses(launch))] += costs.MISS_LATENCY
    copy = np.full(len(steps), -1, np.int32)
    copy[np.searchsorted(steps, traffic["step"])] = np.arange(len(traffic))
    priced["kind"][(priced["kind"] == Kind.COPY) & (copy < 0)] = Kind.WORK
    core = launch.core[steps]
    return Workload(launch.chip, steps, core, physical[core], priced, copy, traffic, links, weight)
