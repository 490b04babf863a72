"""Advice on the size and the alignment of copies to and from GM."""

from collections.abc import Iterator

import numpy as np

from emulator.analysis.advice.evidence import Advice, above_hbm, advice_at, by_site, critical_work, of_matmul, worth
from emulator.analysis.critical_path import critical_path
from emulator.analysis.lanes import issue_of
from emulator.analysis.words import PIPE_NAMES
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Transfer
from emulator.isa.layout import Array
from emulator.isa.sync import InitBuffer
from emulator.timing import costs
from emulator.timing.costs import LINE, SECTOR
from emulator.timing.memory import copy_shapes
from emulator.trace.model import Launch

SMALL_BYTES = 4096  # Below this, a copy's latency is more than four times its transfer.
LATENCY_SHARE = 1 / 3  # Of a core's time.
GOOD_BYTES = 16384
MANY = 8  # Copies by one line on one core: fewer cannot be merged to much effect.


def small_copies(launch: Launch) -> Iterator[Advice]:
    shapes = copy_shapes(launch)
    size = shapes["rows"] * shapes["row_bytes"]
    small = (shapes["operand"] >= 0) & (size < SMALL_BYTES)
    if not small.any():
        return
    # A pipe that is busy with them most of the time holds the launch up, even if issuing them is what is critical.
    schedule, mine = launch.schedule, issue_of(launch, critical_path(launch).steps[-1]).steps
    steps = mine[small[launch.instruction[mine]]]
    steps = steps[np.bincount(launch.site[steps])[launch.site[steps]] >= MANY]
    streaming = size[launch.instruction[steps]] * (costs.MISS_REQUEST / LINE)
    waste = np.maximum(0, schedule.active[steps] - streaming)
    by_pipe = np.bincount(launch.pipe[steps], waste, 1)
    lifetime = schedule.end[mine].max() - schedule.issue[mine[0]]
    if by_pipe.max() < LATENCY_SHARE * lifetime or not worth(launch, above_hbm(launch)):
        return
    worst = launch.pipe[steps] == by_pipe.argmax()
    copies, _ = next(by_site(launch, steps[worst], waste[worst]))
    copy = launch.instruction_at(copies[0])
    # Even as one copy, from L2, the same bytes take this long.
    floor = costs.HIT_LATENCY + size[launch.instruction[steps[worst]]].sum() * (costs.HIT_REQUEST / LINE)
    yield advice_at(
        launch,
        copies[0],
        "small-copies",
        min(above_hbm(launch), schedule.cycles - floor),
        f"{copy.name} moves only {size[launch.instruction[copies[0]]]:,} bytes at a time, {len(copies):,} times on a"
        f" core, so {PIPE_NAMES[copy.pipe]} spends its time on latency",
        f"use larger tiles, or several rows in one copy: aim for {GOOD_BYTES // 1024} KiB or more",
    )


def narrow_rows(launch: Launch) -> Iterator[Advice]:
    shapes = copy_shapes(launch)
    adjacent = shapes["pitch"] == shapes["row_bytes"]
    converts = np.array([isinstance(each, Transfer) and each.converts_layout for each in launch.instructions])
    # A conversion goes row by row, so it cannot be wider than the array.
    narrow = (shapes["rows"] > 1) & (shapes["row_bytes"] <= LINE // 2) & ~(adjacent & converts)
    steps, cycles, streaming = _critical_copies(launch, narrow)
    waste = streaming * (1 - shapes["row_bytes"][launch.instruction[steps]] / LINE)
    if not worth(launch, min(waste.sum(), above_hbm(launch))):
        return
    copies, _ = next(by_site(launch, steps, waste))
    copy, kind = launch.instruction_at(copies[0]), launch.instruction[copies[0]]
    help = f"widen the tile to {LINE} bytes a row or more"
    if adjacent[kind]:
        help = "these rows are adjacent, so copy them as one"
    elif launch.cores[launch.core[copies[0]]].cube and _uses_matmul(launch):
        help += ": in the Matmul's tiling, raise the base block's length along that matrix's rows"
        help += ", or use the MDL template with a larger step_k_a and step_k_b" * (copy.pipe == Pipe.MTE2)
    message = (
        f"{copy.name} moves rows of {shapes['row_bytes'][kind]} bytes, and each takes a request that could carry {LINE}"
    )
    yield advice_at(launch, copies[0], "small-copies", min(cycles.sum(), above_hbm(launch)), message, help)


def _uses_matmul(launch: Launch) -> bool:
    return any(isinstance(each, InitBuffer) and of_matmul(each.buffers[0]) for each in launch.instructions)


def unaligned_rows(launch: Launch) -> Iterator[Advice]:
    shapes = copy_shapes(launch)
    steps, cycles, streaming = _critical_copies(launch, shapes["row_bytes"] >= SECTOR)
    shape = shapes[launch.instruction[steps]]
    address = launch.addresses[launch.first_address[steps] + shape["operand"]]
    by_pitch = (shape["rows"] > 1) & (shape["pitch"] % SECTOR != 0)
    # Such a row takes one more line than it fills, if it runs over the end of one.
    extra = np.minimum(1, shape["row_bytes"] / LINE) * (by_pitch | (address % SECTOR != 0))
    waste = streaming * extra / (extra + np.ceil(shape["row_bytes"] / LINE))
    if not worth(launch, waste.sum()):
        return
    copies, _ = next(by_site(launch, steps[waste > 0], waste[waste > 0]))
    at = int(np.flatnonzero(steps == copies[0])[0])
    if by_pitch[at]:
        pitch = int(shape["pitch"][at])
        fault = f"has rows {pitch:,} bytes apart in GM"
        help = f"pad the array's rows to {-(-pitch // LINE) * LINE:,} bytes, a multiple of {LINE}"
    else:
        fault = f"starts {address[at] % LINE} bytes into a {LINE}-byte line of GM"
        help = f"make each core's and each tile's offset a multiple of {LINE} bytes"
    message = f"{launch.instruction_at(copies[0]).name} {fault}, so each row costs one line more"
    gain = (cycles * (extra > 0) * LINE / (LINE + shape["row_bytes"])).sum()
    yield advice_at(launch, copies[0], "unaligned-copies", gain, message, help)


def _critical_copies(launch: Launch, wanted: Array) -> tuple[Array, Array, Array]:
    """The critical copies of some instructions, their cycles there, and the same less the latency that any copy has."""
    steps, cycles = critical_work(launch, wanted)
    awaited = launch.schedule.start[steps] + cycles >= launch.schedule.end[steps]
    return steps, cycles, np.maximum(0, cycles - awaited * costs.MISS_LATENCY)
