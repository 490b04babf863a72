"""A launch's bytes and operations against the limits of the chip."""

from dataclasses import dataclass

import numpy as np

from emulator.isa.hardware import REPEAT
from emulator.isa.instruction import CubeInstruction, Instruction, Transfer, VectorInstruction
from emulator.timing import costs
from emulator.timing.instructions import cube_k
from emulator.timing.memory import gm_operand
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


@dataclass(frozen=True)
class Rate:
    """Per second, over the launch's cycles. The limit is the peak of the whole chip, however many cores ran."""

    name: str
    unit: str  # "B/s" or "FLOP/s".
    amount: float  # Bytes or operations, of the whole launch.
    achieved: float
    limit: float

    @property
    def share(self) -> float:
        return self.achieved / self.limit

    @property
    def least_us(self) -> float:
        """How long the amount takes at the limit."""
        return self.amount / self.limit * 1e6


def nearest_limit(launch: Launch) -> Rate | None:
    """No kernel that moves these bytes and does these operations can beat its `least_us`."""
    return max(rates(launch), key=lambda rate: rate.share, default=None)


@per_launch
def rates(launch: Launch) -> tuple[Rate, ...]:
    """The rates of HBM, L2, Vector and Cube that the launch uses."""
    chip, peak, schedule = launch.chip, costs.bandwidth(launch.chip), launch.schedule
    hertz = chip.mhz * 1e6
    seconds = max(1, schedule.cycles) / hertz
    weight = schedule.rounds * schedule.weight[schedule.physical][launch.core]
    counts = np.bincount(launch.instruction, weight, len(launch.instructions))
    amounts = np.array([_amounts(instruction) for instruction in launch.instructions], float).reshape(-1, 5)
    moved, vector, vector_cycles, cube, cube_cycles = (counts @ amounts).tolist()
    rows = (
        ("HBM", "B/s", schedule.hbm_bytes, peak.hbm * 1e9),
        ("L2", "B/s", moved * launch.l2, peak.l2 * 1e9),
        # The peak depends on the types, so it is that of the launch's own mix.
        ("Vector", "FLOP/s", vector, vector / (vector_cycles or 1) * hertz * chip.vector_cores),
        ("Cube", "FLOP/s", cube, cube / (cube_cycles or 1) * hertz * chip.cube_cores),
    )
    return tuple(Rate(name, unit, amount, amount / seconds, limit) for name, unit, amount, limit in rows if amount)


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
