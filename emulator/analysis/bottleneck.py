"""What bounds a launch, and how near it comes to the limits of the chip."""

from dataclasses import dataclass

import numpy as np

from emulator.analysis.words import PIPE_NAMES
from emulator.isa.hardware import CUBE_PIPES, REPEAT, VECTOR_PIPES, Pipe
from emulator.isa.instruction import CubeInstruction, Instruction, Transfer, VectorInstruction
from emulator.isa.layout import Array
from emulator.timing import costs
from emulator.timing.instructions import cube_k
from emulator.timing.memory import gm_operand
from emulator.timing.scheduler import physical_cores
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


@dataclass(frozen=True)
class Rate:
    """Per second, over the launch's cycles. The limit is the peak of the whole chip, however many cores ran."""

    name: str
    unit: str  # "B/s" or "FLOP/s".
    reached: float
    limit: float

    @property
    def share(self) -> float:
        return self.reached / self.limit


@dataclass(frozen=True)
class Verdict:
    bottleneck: Pipe  # The busiest pipe.
    busy_us: dict[Pipe, float]  # Averaged over the physical cores that have the pipe, in the order of the chart.
    utilisation: dict[Pipe, float]  # As a share of the launch's cycles; in a mixed kernel, on the busier kind of core.
    rates: tuple[Rate, ...]  # Those of HBM, L2, Vector and Cube that the launch uses.
    cores: int  # Physical cores in use, and on the chip. A mixed kernel counts cube cores.
    chip_cores: int
    balance: float  # The mean core's work over the busiest one's: 1 is even.
    lower_bound: int  # Cycles that these instructions need even if nothing ever waits.
    bound_by: str  # What sets that: a pipe's name, or "memory bandwidth".
    efficiency: float  # The lower bound over the launch's cycles: 1 is as good as these instructions allow.


def by_physical_core(launch: Launch, cycles: Array) -> tuple[Array, Array]:
    """Sums a table by core and Pipe over the blocks that share a core. Also gives which are cube cores."""
    physical = physical_cores(launch)
    sums = np.zeros((physical.max() + 1, len(Pipe)), np.int64)
    np.add.at(sums, physical, cycles)
    cube = np.zeros(len(sums), bool)
    cube[physical] = [core.cube for core in launch.cores]
    return sums, cube


@per_launch
def verdict(launch: Launch) -> Verdict:
    schedule, chip = launch.schedule, launch.chip
    busy, cube = by_physical_core(launch, schedule.busy)
    least, _ = by_physical_core(launch, schedule.least)
    mean, share = {}, {}
    for pipe in (Pipe.S, Pipe.MTE2, Pipe.MTE1, Pipe.M, Pipe.FIX, Pipe.V, Pipe.MTE3):
        has = np.where(cube, pipe in CUBE_PIPES, pipe in VECTOR_PIPES)
        if has.any():
            mean[pipe] = float(busy[has, pipe].mean())
            kinds = (busy[kind, pipe] for kind in (has & cube, has & ~cube) if kind.any())
            share[pipe] = max(float(cycles.mean()) for cycles in kinds) / max(1, schedule.cycles)
    core, longest = np.unravel_index(least.argmax(), least.shape)
    alike = least[cube == cube[core]].max(axis=1)
    bound = min(max(int(least.max()), schedule.memory_cycles), schedule.cycles)
    return Verdict(
        bottleneck=max(share, key=share.__getitem__),
        busy_us={pipe: cycles / chip.mhz for pipe, cycles in mean.items()},
        utilisation=share,
        rates=_rates(launch),
        cores=int(cube.sum()) or len(cube),
        chip_cores=chip.cube_cores if cube.any() else chip.vector_cores,
        balance=float(alike.mean() / alike.max()) if alike.any() else 1.0,
        lower_bound=bound,
        bound_by="memory bandwidth" if schedule.memory_cycles > least.max() else PIPE_NAMES[Pipe(int(longest))],
        efficiency=bound / schedule.cycles if schedule.cycles else 1.0,
    )


def _rates(launch: Launch) -> tuple[Rate, ...]:
    chip, peak = launch.chip, costs.bandwidth(launch.chip)
    hertz = chip.mhz * 1e6
    seconds = max(1, launch.schedule.cycles) / hertz
    counts = np.bincount(launch.instruction, minlength=len(launch.instructions))
    amounts = np.array([_amounts(instruction) for instruction in launch.instructions], float).reshape(-1, 5)
    moved, vector, vector_cycles, cube, cube_cycles = (counts @ amounts).tolist()
    rates = (
        Rate("HBM", "B/s", launch.schedule.hbm_bytes / seconds, peak.hbm * 1e9),
        Rate("L2", "B/s", moved * launch.l2 / seconds, peak.l2 * 1e9),
        # The peak depends on the types, so it is that of the launch's own mix.
        Rate("Vector", "FLOP/s", vector / seconds, vector / (vector_cycles or 1) * hertz * chip.vector_cores),
        Rate("Cube", "FLOP/s", cube / seconds, cube / (cube_cycles or 1) * hertz * chip.cube_cores),
    )
    return tuple(rate for rate in rates if rate.reached)


def _amounts(instruction: Instruction) -> tuple[float, float, float, float, float]:
    """Bytes through L2; then for Vector and for Cube, the operations and the cycles that they take at the peak."""
    if isinstance(instruction, Transfer) and gm_operand(instruction) >= 0 and not instruction.bypasses_l2:
        return instruction.rows * instruction.row_bytes, 0, 0, 0, 0
    if isinstance(instruction, VectorInstruction):
        # One operation a lane, for as many lanes as the largest operand has elements.
        elements = max((operand.layout.count for operand in instruction.operands), default=0)
        passes = [
            (min(elements, repeats * REPEAT // size), size) for op, size, repeats in instruction.passes if op != "copy"
        ]
        return 0, sum(lanes for lanes, _ in passes), sum(lanes * size / REPEAT for lanes, size in passes), 0, 0
    if isinstance(instruction, CubeInstruction):
        products = instruction.m * instruction.n * instruction.k
        return 0, 0, 0, 2 * products, products / (16 * 16 * cube_k(instruction))
    return 0, 0, 0, 0, 0
