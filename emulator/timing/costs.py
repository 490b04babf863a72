"""Every constant of the timing model, in cycles unless named otherwise. None depends on the kernel.

Each has its source, or is marked as fitted to the cases that docs/timing.md names.
DK: `cannmirror/asc-devkit`. OP: `Ascend/msopprof`. KPP: the microbenchmarks of `Ascend/mskpp`.
"""

from dataclasses import dataclass

from emulator.isa.chips import Chip
from emulator.isa.hardware import L2_LINE, Space

# Launch, in microseconds.
DISPATCH_US = 0.6  # Published task times exceed core times by 0.5 to 0.7 on a few cores.
COLD_START_US = 1.5  # Fitted to the scalar time that does not grow with the work: code and arguments come from HBM.
SHARED_COLD_START_US = 3.0  # More on the slowest core, when all the chip's cores queue for that code. Fitted.
MATMUL_COLD_START_US = 1.5  # More for the Matmul library's code and its tiling. Fitted.
# Of a launch on all cores: starting them, DISPATCH_US and the cold starts, but not MATMUL_COLD_START_US.
FULL_OVERHEAD_US = 20.5  # DK, "分析性能数据".

# Scalar unit. Fitted: only the sums over a loop body are published.
SCALAR_OPERATION = 1
ISSUE = 2
FLAG = 1
QUEUE_CALL = 12
INIT_BUFFER = 40
LIBRARY_PASS = 45  # For each basic op inside a high-level call: its masks, strides and barrier.
LIBRARY_SLOTS = 2  # In the vector queue: the op and its barrier.
SCALAR_READ = 12
SCALAR_WRITE = 5
SCALAR_CACHE_LINE = 64  # Bytes. DK, "Scalar读写数据".
CROSS_CORE_LATENCY = 200  # Unpublished: taken as one write to L2.
QUEUE_DEPTH = 32  # DK, "NPU架构版本2201", for MTE1 and M; assumed for the other pipes.

# Vector unit: cycles per repeat on 16-bit and on 32-bit elements, where that is not 1. DK, "Vector指令理论性能汇总".
REPEAT_CYCLES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("exp", "ln", "sqrt"), (4, 2)),
    "div": (4, 4),  # KPP, and both mixed samples. DK gives 2 for float32.
    **dict.fromkeys(("mul_add_dst", "gather_mask"), (2, 2)),
    **dict.fromkeys(("block_reduce_sum", "block_reduce_max", "block_reduce_min"), (7, 1)),
    **dict.fromkeys(("whole_reduce_sum", "whole_reduce_max", "whole_reduce_min", "repeat_reduce_sum"), (7, 7)),
    "gatherb": (3, 3),
    "gather": (128 / 5, 64 / 5),
    **dict.fromkeys(("sort32", "mrg_sort"), (16, 16)),  # 32 elements a repeat, 2 a cycle; KPP agrees.
}
# Inside a high-level call the addresses are unknown. These then take 2 cycles a repeat, as on KPP's curves.
TWO_SOURCE_OPS = frozenset({"add", "sub", "mul", "max", "min", "bitwise_and", "bitwise_or", "compare", "select"})
VECTOR_OVERHEAD = 22  # Per instruction. Fitted.
READ_WRITE_CONFLICT = 0.77  # Per repeat that writes to a bank being read. Fitted.

# Cube unit: the k of the 16 x 16 x k block that takes one cycle. DK, "Cube指令理论性能汇总".
CUBE_K_BY_BYTES = {1: 32, 2: 16, 4: 4}
CUBE_K_HF32 = 8
CUBE_OVERHEAD = 2  # KPP.
CUBE_LATENCY = 45  # Fitted.
UNIT_FLAG_LAG = 45  # Between an mmad and a fixpipe that overlap. Unpublished: taken as the cube's latency.

# Bytes per cycle of one core, by source and target. DK's cube page and KPP's curves.
PATH_RATE = {
    (Space.GM, Space.UB): 128,
    (Space.GM, Space.L1): 160,  # KPP; DK's theory is 256.
    (Space.UB, Space.GM): 76,  # Fitted, between KPP's 66 and OP's best of 101.
    (Space.L0C, Space.GM): 113,  # KPP and OP agree.
    (Space.L1, Space.GM): 108,  # OP, the best measured.
    (Space.UB, Space.UB): 256,
    (Space.L1, Space.L0A): 256,
    (Space.L1, Space.BT): 32,
}
OTHER_PATH_RATE = 128
# ND to NZ scatters each row over L1 before it begins the next.
ND_TO_NZ_RATE = 128  # KPP, the best points of its curve.
ND_TO_NZ_ROW = 2  # Fitted.
LOAD_OVERHEAD = 1  # Per on-chip load. KPP.
LOAD_LATENCY = 30  # Fitted.

# Global memory. A copy makes one request for each L2 line that each of its rows touches, and a core keeps only so
# many in flight. KPP's curves level off at 3 cycles a line from L2 and at 11 from HBM.
LINE = L2_LINE
SECTOR = 128
HIT_REQUEST = 3.0
MISS_REQUEST = 11.3
SHARED_REQUEST = 0.15  # More, for each other core that reads the same line at the same moment. Fitted.
COPY_INTERVAL = 21  # The least from one copy to the next. DK, the `data_copy` best practice, UB scenario 1.
HIT_LATENCY = 200  # KPP.
MISS_LATENCY = 350  # Fitted.
LOADED_LATENCY = 600  # More for a miss while HBM is fully loaded. Fitted.
LOAD_EXPONENT = 2  # How steeply that falls off with the load. Fitted.
WRITE_LATENCY = 200  # Fitted.
WRITE_SLACK = 300  # A write waits for the queue at HBM only where that is longer than this. Fitted.
HBM_EFFICIENCY = 0.82  # The share of the peak that streaming reaches. Fitted.
L2_EFFICIENCY = 0.72  # Fitted.
HBM_WRITE_COST = 1.6  # Of a written byte against a read one, as the bus turns round. Fitted.


@dataclass(frozen=True)
class Bandwidth:
    """Of the whole chip."""

    hbm: float
    l2: float


# Peaks in GB/s. OP, `data_visualize_const.h`.
BANDWIDTH = {
    "Ascend910B1": Bandwidth(1800, 8000),
    "Ascend910B2": Bandwidth(1750, 7780),
    "Ascend910B3": Bandwidth(1750, 7780),
    "Ascend910B4": Bandwidth(800, 4000),
    "Ascend910B4-1": Bandwidth(800, 4000),
}


def bandwidth(chip: Chip) -> Bandwidth:
    """A chip with no published figures gets those of the B2."""
    return BANDWIDTH.get(chip.name, BANDWIDTH["Ascend910B2"])


def cycles_per_byte(chip: Chip) -> Bandwidth:
    """At the rates that streaming reaches."""
    peak, ghz = bandwidth(chip), chip.mhz / 1000
    return Bandwidth(ghz / (peak.hbm * HBM_EFFICIENCY), ghz / (peak.l2 * L2_EFFICIENCY))
