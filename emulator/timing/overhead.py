"""The time that a task takes besides its kernel's cycles."""

from dataclasses import dataclass

from emulator.isa.sync import InitBuffer
from emulator.timing import costs
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


@dataclass(frozen=True)
class Overhead:
    mhz: int
    cold_start_us: float  # On the slowest core, before its first step.
    mean_cold_start_us: float
    start_us: float  # From the first core's start to the last one's.

    def core_time_us(self, cycles: float) -> float:
        return self.cold_start_us + cycles / self.mhz

    def time_us(self, cycles: float, alone: float) -> float:
        """`alone` is how many of the cycles a core would need with HBM and L2 to itself.

        Cores that start early use the bandwidth that the late ones leave, so a launch that waits for memory hides
        part of its start. It cannot end before the last core has started and done its own work.
        """
        work, share = cycles / self.mhz, min(1.0, alone / cycles) if cycles else 1.0
        return costs.DISPATCH_US + self.cold_start_us + max(work + self.start_us * share, self.start_us + work * share)


def chip_cores(launch: Launch) -> int:
    """How many of its blocks the chip can run at once."""
    return launch.chip.cube_cores if any(core.cube for core in launch.cores) else launch.chip.vector_cores


@per_launch
def uses_matmul(launch: Launch) -> bool:
    return any(isinstance(each, InitBuffer) and each.buffers[0].of_matmul for each in launch.instructions)


def overhead_of(launch: Launch, blocks: int | None = None) -> Overhead:
    """With its own number of blocks, or another.

    Starting the cores is published to cost nearly nothing for a fifth of the chip, and most of `FULL_OVERHEAD_US` for
    all of it. A square joins the two.
    """
    started = min(1.0, (blocks or launch.blocks) / chip_cores(launch))
    own = costs.COLD_START_US + costs.MATMUL_COLD_START_US * uses_matmul(launch)
    shared = costs.SHARED_COLD_START_US * started
    full_start = costs.FULL_OVERHEAD_US - costs.DISPATCH_US - costs.COLD_START_US - costs.SHARED_COLD_START_US
    return Overhead(launch.chip.mhz, own + shared, own + shared / 2, full_start * started**2)
