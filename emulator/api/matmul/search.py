"""Chooses a tiling: first each core's block of C, then the base tile, then how L1 is shared."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from emulator.api.cube.results import MODES
from emulator.api.matmul.plan import MAX_BASE, Plan, Side
from emulator.isa.cube.fractal import SIDE, ceil_div, round_up
from emulator.isa.cube.mmad import ACCUMULATORS
from emulator.isa.dtype import DataType, float16, float32
from emulator.isa.hardware import CAPACITY, L2_LINE, Space

LARGEST_SIDE = 256  # Beyond this, L0 leaves too short a K for GM to be read well.
LOAD_RATE = 64  # Bytes of GM that reach a core in the time that it multiplies two fractals.
RAGGED_COST = 1.2  # Many kernels handle no tails, so an even cut is worth some speed.


class NoTiling(Exception):
    """Says why."""


class Sizes(NamedTuple):
    """0 stands for a size that is not given."""

    m: int = 0
    n: int = 0
    k: int = 0

    @classmethod
    def of(cls, *sizes: int) -> "Sizes":
        return cls(*(max(int(size), 0) for size in sizes))


@dataclass
class Request:
    dtype: DataType = float16
    result: DataType = float32
    transposed: tuple[bool, bool] = (False, False)
    to_ub: bool = False
    sparse: bool = False
    bias: DataType | None = None
    shape: Sizes = field(default_factory=Sizes)
    cores: int = 1
    split_k: bool = False
    even: bool = False  # Every core gets the same shape, if any cut allows that.
    single: Sizes = field(default_factory=Sizes)
    single_least: Sizes = field(default_factory=Sizes)
    single_most: Sizes = field(default_factory=Sizes)
    single_align: Sizes = field(default_factory=Sizes)
    base: Sizes = field(default_factory=Sizes)
    base_least: Sizes = field(default_factory=Sizes)
    base_most: Sizes = field(default_factory=Sizes)
    room: dict[Space, int] = field(default_factory=lambda: dict(CAPACITY))


def find_tiling(request: Request) -> dict[str, int]:
    """The fields of a TCubeTiling."""
    if not all(request.shape):
        raise NoTiling("M, N and K must be above 0, and are {}, {} and {}".format(*request.shape))
    if request.dtype not in ACCUMULATORS:
        raise NoTiling(f"the cube multiplies {', '.join(map(str, ACCUMULATORS))}, not {request.dtype}")
    modes = MODES.get((ACCUMULATORS[request.dtype], request.result))
    if modes is None:
        raise NoTiling(f"a product of {request.dtype} cannot be written as {request.result}")
    a, b = Side(SIDE, not request.transposed[0]), Side(SIDE, request.transposed[1])
    plan = Plan(
        request.dtype, a, b, SIDE, request.shape.k, bias=request.bias, scales=len(modes) > 1, sparse=request.sparse
    )
    units = Sizes(plan.unit(a), plan.unit(b), plan.k_unit)
    single = cut_among_cores(request, units)
    plan = share_l1(request, choose_base(request, replace(plan, k=single.k), single, units))
    counts = [ceil_div(*pair) for pair in zip(request.shape, single, strict=True)]
    return {
        "used_core_num": min(counts[0] * counts[1] * (counts[2] if request.split_k else 1), request.cores),
        **dict(zip(("m", "n", "k_a", "k_b"), (*request.shape, request.shape.k), strict=True)),
        **dict(zip(("single_core_m", "single_core_n", "single_core_k"), single, strict=True)),
        "base_m": plan.a.base,
        "base_n": plan.b.base,
        "base_k": plan.base_k,
        "depth_a1": plan.a.depth,
        "depth_b1": plan.b.depth,
        "step_m": 1,
        "step_n": 1,
        "step_k_a": plan.a.step_k,
        "step_k_b": plan.b.step_k,
        "db_l0a": plan.a.l0_buffers,
        "db_l0b": plan.b.l0_buffers,
        "db_l0c": plan.l0c_buffers,
        "is_bias": int(plan.bias is not None),
        "share_l1_size": plan.needs()[Space.L1],
        "share_l0c_size": plan.needs()[Space.L0C],
    }


def raggedness(lengths: tuple[int, ...], parts: tuple[int, ...]) -> float:
    return RAGGED_COST if any(length % part for length, part in zip(lengths, parts, strict=True)) else 1.0


def single_options(request: Request, axis: int, unit: int) -> list[int]:
    length, least, most = request.shape[axis], request.single_least[axis], request.single_most[axis]
    if request.single[axis]:
        return [min(request.single[axis], length)]
    unit = round_up(request.single_align[axis] or request.base[axis] or unit, unit)
    parts = request.cores if axis < 2 or request.split_k else 1
    sizes = {min(round_up(max(ceil_div(length, count), least), unit), length) for count in range(1, parts + 1)}
    return sorted(size for size in sizes if size <= (most or length)) or [max(most // unit * unit, min(most, unit))]


def cut_among_cores(request: Request, units: Sizes) -> Sizes:
    """The block with the least estimated time. The user's limits may leave more blocks than cores."""

    base, size = request.base, request.dtype.size

    def rank(single: Sizes) -> tuple[int, float, int, int]:
        m, n, k = single
        blocks = ceil_div(request.shape.m, m) * ceil_div(request.shape.n, n) * ceil_div(request.shape.k, k)
        products = ceil_div(m, SIDE) * ceil_div(n, SIDE) * ceil_div(k, SIDE)
        loaded, preferred = m + n, m
        if base.m and base.n:
            # Each tile then loads its own operands, so many cuts tie. Huawei's tiler goes on to cut N, unless that
            # splits the lines that B is read in, and some kernels count on that.
            loaded = m * ceil_div(n, base.n) + n * ceil_div(m, base.m)
            splits_lines = n * size % L2_LINE > 0 and request.shape.n * size % L2_LINE == 0
            preferred = n + request.shape.n * splits_lines
        moved = loaded * k * size + m * n * request.result.size
        time = (products + moved / LOAD_RATE) * raggedness(request.shape, single) ** (16 if request.even else 1)
        return ceil_div(blocks, request.cores), time, blocks, preferred

    options = (single_options(request, axis, unit) for axis, unit in enumerate(units))
    return min((Sizes(*sizes) for sizes in product(*options)), key=rank)


def base_options(request: Request, axis: int, length: int, unit: int) -> list[int]:
    """From the largest down."""
    if request.base[axis]:
        return [request.base[axis]]
    least = round_up(request.base_least[axis] or 1, unit)
    most = request.base_most[axis] or max(least, MAX_BASE if axis == 2 else LARGEST_SIDE)
    if least > most:
        raise NoTiling(f"set_split_range leaves base_{'mnk'[axis]} no multiple of {unit}")
    most = max(least, min(most // unit * unit, round_up(length, unit)))
    if axis == 2:  # Powers of two keep the rows that are read from GM on whole cache lines.
        return sorted({most, least, *(size for power in range(9) if least < (size := unit << power) < most)})[::-1]
    return list(range(most, least - 1, -unit))


def choose_base(request: Request, plan: Plan, single: Sizes, units: Sizes) -> Plan:
    """The tile that loads the least, with L0A and L0B double buffered if they can be."""
    ms, ns, ks = (base_options(request, axis, single[axis], unit) for axis, unit in enumerate(units))
    room, ub = request.room, request.room[Space.UB] // request.result.size

    def sized(m: int, n: int, k: int, buffers: int) -> Plan:
        a, b = (side._replace(base=base, l0_buffers=buffers) for side, base in ((plan.a, m), (plan.b, n)))
        return replace(plan, a=a, b=b, base_k=k)

    def rank(tile: tuple[int, int]) -> tuple[bool, float, int, int]:
        m, n = tile
        loads = ceil_div(single.m, m) * single.n + ceil_div(single.n, n) * single.m
        # A vector epilogue wants two buffers of a tile, and seldom handles a narrower one.
        ragged = raggedness(single[:2], (min(m, single.m), min(n, single.n))) ** (4 if request.to_ub else 1)
        return request.to_ub and 2 * m * n > ub, loads * ragged, m * n, m

    smallest = sized(ms[-1], ns[-1], ks[-1], 1)
    if fault := smallest.misshapen(single.m, single.n) or smallest.first_capacity_fault(room):
        raise NoTiling(fault.message)
    if request.to_ub and ms[-1] * ns[-1] > ub:
        size = ms[-1] * ns[-1] * request.result.size
        raise NoTiling(f"a {ms[-1]} x {ns[-1]} tile of C needs {size:,} bytes of UB, which has {room[Space.UB]:,}")
    tiles = [tile for tile in sorted(product(ms, ns), key=rank) if not request.to_ub or tile[0] * tile[1] <= ub]
    buffers = 1 if sized(ms[-1], ns[-1], ks[-1], 2).first_capacity_fault(room) else 2
    m, n = next(tile for tile in tiles if not sized(*tile, ks[-1], buffers).first_capacity_fault(room))
    plan = next(each for k in ks if not (each := sized(m, n, k, buffers)).first_capacity_fault(room))
    for doubled in ({"a": plan.a._replace(l0_buffers=2)}, {"b": plan.b._replace(l0_buffers=2)}, {"l0c_buffers": 2}):
        if not (trial := replace(plan, **doubled)).first_capacity_fault(room):
            plan = trial
    return plan


def share_l1(request: Request, plan: Plan) -> Plan:
    """A and B each get an equal part of what is left: for all of K if that fits, or else for two runs along it."""
    spare = (request.room[Space.L1] - plan.needs()[Space.L1]) // 2

    def filled(side: Side, most_steps: int) -> Side:
        blocks = 1 + spare // plan.block(side)
        steps = plan.k_blocks if blocks >= plan.k_blocks else 1 << max(blocks.bit_length() - 2, 0)
        steps = min(steps, most_steps)
        return side._replace(step_k=steps, depth=steps * min(blocks // steps, 2))

    a, b = filled(plan.a, plan.k_blocks), filled(plan.b, plan.k_blocks)
    fewer, more = sorted(ceil_div(plan.k_blocks, side.step_k) for side in (a, b))
    if more % fewer:  # The MDL template needs the loads of one matrix to be a multiple of the other's.
        a, b = (filled(side, min(a.step_k, b.step_k)) for side in (a, b))
    return replace(plan, a=a, b=b)
