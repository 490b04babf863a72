"""Advice on many small calls where a few large ones would do."""

from collections.abc import Callable, Iterator

import numpy as np

from emulator.analysis.advice.evidence import Advice, advice_at, costliest, pays, slowest_steps, spare_bytes
from emulator.analysis.bottleneck import verdict
from emulator.analysis.trials import Gain, excerpt, gain_of
from emulator.analysis.usage import peak_bytes
from emulator.analysis.words import PIPE_NAMES, spelled
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Instruction, Transfer, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.sync import InitBuffer
from emulator.timing import costs
from emulator.timing.instructions import fixed_cycles
from emulator.timing.memory import copy_addresses, copy_shapes
from emulator.timing.workload import Kind, Workload
from emulator.trace.model import Launch

SMALL_COPY_BYTES = 4096  # Below this, a copy's latency is more than four times its transfer.
GOOD_BYTES = 16384  # Huawei's guide finds the best bandwidth from this size on.
SHORT_REPEATS = 4  # Up to this, a vector call's start takes over five times as long as its work.
MANY = 8  # Calls by one line on one core: fewer cannot be joined to much effect.
MAX_BATCH = 32
WASTED_SHARE = 1 / 3  # Of a core's time.


def many_loads(launch: Launch) -> Iterator[Advice]:
    """Loops of single fractals into L0, which one call with repeats can replace."""
    if found := _joining(launch, lambda each: each.pipe == Pipe.MTE1 and each.rows <= SHORT_REPEATS):
        step, length, gain = found
        name, repeats = spelled(launch, launch.instruction_at(step).name), _repeats(launch.instruction_at(step))
        amount = "one fractal" if repeats == 1 else f"only {repeats} repeats"
        message = f"{name} moves {amount} at a time, {length} times in a row, and Scalar has to issue each"
        help = f"replace the inner loop by one {name} with {length * repeats} repeats,"
        help += " and its steps by the stride and the gap"
        yield advice_at(launch, step, "many-loads", gain, message, help)


def _joining(launch: Launch, wanted: Callable[[Transfer], bool]) -> tuple[int, int, Gain] | None:
    """If joining runs of small moves pays: an example step, the usual length of a run, and the gain."""
    single = np.array([isinstance(each, Transfer) and wanted(each) for each in launch.instructions])
    if not single.any():
        return None
    work = max((part.work for part in excerpt(launch).parts), key=len)
    rows, heads = _runs(launch, work, single)
    if len(rows) < MANY:
        return None
    gain = gain_of(launch, lambda work: _joined(launch, work, *_runs(launch, work, single)))
    if not pays(launch, gain):
        return None
    step = costliest(launch, work.step[rows])
    lengths = np.unique(heads[launch.site[work.step[rows]] == launch.site[step]], return_counts=True)[1]
    return step, int(np.median(lengths)) + 1, gain


def _runs(launch: Launch, work: Workload, wanted: Array) -> tuple[Array, Array]:
    """The rows that continue a run, and the first row of each one's run.

    A run is one statement's calls at evenly spaced addresses, with no flag or queue call between them.
    """
    by_core = np.argsort(work.core, kind="stable")
    stretch = np.empty(len(work), np.int64)
    stretch[by_core] = np.cumsum(work.costs["kind"][by_core] < Kind.WORK) + work.core[by_core]
    rows = np.flatnonzero(wanted[launch.instruction[work.step]])
    key = launch.site[work.step[rows]].astype(np.int64) * len(wanted) + launch.instruction[work.step[rows]]
    order = np.lexsort((stretch[rows], key))
    rows, key = rows[order], key[order]
    first = launch.first_address[work.step[rows]]
    strides = np.diff(launch.addresses[first[:, None] + np.arange(2)], axis=0, prepend=0)
    follows = (np.diff(key, prepend=-1) == 0) & (np.diff(stretch[rows], prepend=-1) == 0) & (strides[:, 0] > 0)
    # A call with repeats has used its strides up, so the next must go on where it ends.
    spans = np.array([_continuation(each) for each in launch.instructions])[launch.instruction[work.step[rows]]]
    follows &= (spans[:, 0] == 0) | (strides == spans).all(axis=1)
    _, example, which = np.unique(key[follows], return_index=True, return_inverse=True)
    follows[follows] = (strides[follows] == strides[follows][example][which]).all(axis=1)
    heads = rows[np.maximum.accumulate(np.where(follows, 0, np.arange(len(rows))))]
    return rows[follows], heads[follows]


def _repeats(instruction: Instruction) -> int:
    return instruction.rows if isinstance(instruction, Transfer) else 1


def _continuation(instruction: Instruction) -> tuple[int, ...]:
    """Where one more repeat would start in the target and in the source, or zeros if it has only one."""
    if (repeats := _repeats(instruction)) <= 1:
        return 0, 0
    if len(instruction.operands) != 2 or any(each.layout.index is not None for each in instruction.operands):
        return -1, -1  # It has no strides to go on with, as a convolution's load.
    return tuple(repeats * each.layout.strides[0] for each in instruction.operands)


def _joined(launch: Launch, work: Workload, rows: Array, heads: Array) -> Workload:
    fixed = np.array([fixed_cycles(each) for each in launch.instructions])[launch.instruction[work.step[rows]]]
    joined = work.scaled(rows, hold=0)
    np.add.at(joined.costs["hold"], heads, work.costs["hold"][rows] - fixed)
    copies = work.copy[rows] >= 0
    for column in ("requests", "misses", "fetched", "stored", "moved"):
        np.add.at(joined.traffic[column], work.copy[heads[copies]], work.traffic[column][work.copy[rows[copies]]])
    return joined.take(np.delete(np.arange(len(work)), rows))


def small_pieces(launch: Launch) -> Iterator[Advice]:
    """Copies and vector calls so small that their fixed costs take the time."""
    if found := _joining(
        launch, lambda each: Space.GM in each.spaces and each.rows == 1 and each.row_bytes < GOOD_BYTES
    ):
        step, length, gain = found
        name, size = spelled(launch, launch.instruction_at(step).name), _bytes(launch.instruction_at(step))
        message = f"a loop calls {name} {length} times in a row, for {size:,} bytes each"
        help = f"make it one {name} of {length} blocks, with the distance between them as its stride"
        yield advice_at(launch, step, "small-copies", gain, message, help)
        return
    mine = slowest_steps(launch)
    calls = np.bincount(launch.site[mine] * len(Pipe) + launch.pipe[mine], minlength=len(launch.sites) * len(Pipe))
    mine = mine[calls[launch.site[mine] * len(Pipe) + launch.pipe[mine]] >= MANY]
    if not len(mine) or launch.cores[launch.core[mine[0]]].cube:
        return
    shapes = copy_shapes(launch)
    small = (shapes["operand"] >= 0) & (shapes["rows"] * shapes["row_bytes"] < SMALL_COPY_BYTES)
    copies = mine[small[launch.instruction[mine]]]
    vectors = mine[np.array([_is_short(each) for each in launch.instructions])[launch.instruction[mine]]]
    lifetime, active = launch.schedule.end[mine].max() - launch.schedule.issue[mine[0]], launch.schedule.active
    copies_matter = np.bincount(launch.pipe[copies], active[copies], 1).max() >= WASTED_SHARE * lifetime
    vectors_matter = (active[vectors] + launch.schedule.scalar[vectors]).sum() >= WASTED_SHARE * lifetime
    if not copies_matter and not vectors_matter:
        return
    gains = verdict(launch).gains
    on_vector = vectors_matter and (not copies_matter or gains[Pipe.V] > max(gains[Pipe.MTE2], gains[Pipe.MTE3]))
    step = costliest(launch, vectors if on_vector else copies)
    working = mine[launch.has_operands[mine]]  # A line may hold queue calls too.
    counts = np.bincount(launch.site[working] * len(Pipe) + launch.pipe[working], minlength=len(calls))
    count = int(counts[launch.site[step] * len(Pipe) + launch.pipe[step]])
    passes = int(counts[launch.site[copies] * len(Pipe) + launch.pipe[copies]].min(initial=count))
    instruction = launch.instruction_at(step)
    size, name = _bytes(instruction), spelled(launch, instruction.name)
    batch = _batch_size(launch, size, passes)
    if batch < 2 or not pays(launch, gain := _batch_gain(launch, calls, batch, passes)):
        return
    message = f"{name} handles only {size:,} bytes at a time, {count:,} times on a core, so "
    message += f"{PIPE_NAMES[instruction.pipe]} spends its time on {'starting calls' if on_vector else 'latency'}"
    help = f"make each pass {batch} times as large: {batch} rows or tiles in every copy and every vector call"
    if on_vector and any(each.pipe == Pipe.S and each.operands for each in launch.instructions):
        help += f"; {spelled(launch, 'brcb')} spreads a value for each row without {spelled(launch, 'get_value')}"
    yield advice_at(launch, step, "short-vectors" if on_vector else "small-copies", gain, message, help)


def _is_short(instruction: Instruction) -> bool:
    if not isinstance(instruction, VectorInstruction) or not instruction.passes:
        return False
    return max(repeats for _, _, repeats in instruction.passes) <= SHORT_REPEATS


def _bytes(instruction: Instruction) -> int:
    return max((operand.layout.nbytes for operand in instruction.operands), default=1)


def _batch_size(launch: Launch, size: int, passes: int) -> int:
    """A power of two that fits UB, and leaves two passes to overlap."""
    buffers = {buffer for each in launch.instructions if isinstance(each, InitBuffer) for buffer in each.buffers}
    small = sum(each.size for each in buffers if each.size < GOOD_BYTES)
    growing = max(1, small if buffers else peak_bytes(launch).get(Space.UB, 0))
    most = min(MAX_BATCH, GOOD_BYTES // max(1, size), passes // 2, 1 + spare_bytes(launch, Space.UB) // growing)
    return 1 << max(1, most).bit_length() - 1


def _batch_gain(launch: Launch, calls: Array, batch: int, passes: int) -> Gain:
    """Every repeated call keeps its work, and pays a share of its fixed costs."""
    fixed = np.array([fixed_cycles(each) for each in launch.instructions])
    by_pipe = calls.reshape(-1, len(Pipe))
    repeated = by_pipe >= min(MANY, passes)
    # More scalar accesses than vector calls are a loop over elements, which a larger tile does not shorten.
    repeated[:, Pipe.S] &= by_pipe[:, Pipe.S] <= max(passes, by_pipe[:, Pipe.V].max())

    def change(work: Workload) -> Workload:
        rows = np.flatnonzero(repeated[launch.site[work.step], work.costs["pipe"]])
        saved = fixed[launch.instruction[work.step[rows]]] * (1 - 1 / batch) / np.maximum(1, work.costs["hold"][rows])
        lines = _joined_requests(launch, work, rows, batch)
        share = 1 / batch
        return work.scaled(rows, hold=1 - saved, scalar=share, latency=share, latencies=share, requests=lines)

    # The first batch has to pass through every pipe before they overlap.
    mine = slowest_steps(launch)
    hold = launch.schedule.least[np.unique(launch.core[mine])].sum(axis=0)
    work = np.maximum(0, hold - np.bincount(launch.pipe[mine], fixed[launch.instruction[mine]], len(Pipe)))[1:]
    filling = (work.sum() - work.max()) * (batch - 1) / passes + costs.MISS_LATENCY + costs.WRITE_LATENCY
    return gain_of(launch, change, filling)


def _joined_requests(launch: Launch, work: Workload, rows: Array, batch: int) -> Array:
    """For each row, a factor on its requests: short copies that follow each other in GM come to share lines."""
    factors, copies = np.ones(len(rows)), np.flatnonzero(work.copy[rows] >= 0)
    steps = work.step[rows[copies]]
    shapes, address = copy_shapes(launch)[launch.instruction[steps]], copy_addresses(launch, steps)
    adjacent = (shapes["rows"] == 1) & np.isin(address + shapes["row_bytes"], address)
    factors[copies[adjacent]] = np.clip(shapes["row_bytes"][adjacent] / costs.LINE, 1 / batch, 1)
    return factors
