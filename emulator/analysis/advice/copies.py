"""Advice on the width and the alignment of the rows that copies move to and from GM."""

from collections.abc import Iterator

import numpy as np

from emulator.analysis.advice.evidence import Advice, advice_at, by_matmul, by_site, critical_work, pays, worth
from emulator.analysis.trials import gain_of
from emulator.analysis.words import spelled
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Transfer
from emulator.isa.layout import Array
from emulator.timing import costs
from emulator.timing.costs import LINE, SECTOR
from emulator.timing.memory import copy_addresses, copy_shapes
from emulator.timing.workload import Workload
from emulator.trace.model import Launch


def narrow_rows(launch: Launch) -> Iterator[Advice]:
    shapes = copy_shapes(launch)
    adjacent = shapes["pitch"] == shapes["row_bytes"]
    converts = np.array([isinstance(each, Transfer) and each.converts_layout for each in launch.instructions])
    # A conversion goes row by row, so it cannot be wider than the array.
    narrow = (shapes["rows"] > 1) & (shapes["row_bytes"] <= LINE // 2) & ~(adjacent & converts)
    steps, cycles = critical_work(launch, narrow)
    if not worth(launch, cycles.sum()):
        return
    step = next(by_site(launch, steps, cycles))[0][0]
    copy, kind = launch.instruction_at(step), launch.instruction[step]
    widest = np.where(converts, np.minimum(LINE, shapes["pitch"]), LINE)

    def widened(work: Workload) -> Workload:
        mine = narrow[launch.instruction[work.step]] & (work.costs["pipe"] == copy.pipe)
        rows = np.flatnonzero(mine & (work.copy >= 0))
        kinds = launch.instruction[work.step[rows]]
        width, wider = shapes["row_bytes"][kinds], np.maximum(widest[kinds], shapes["row_bytes"][kinds])
        share = width / wider
        row_cycles = [costs.ND_TO_NZ_ROW + np.ceil(each / costs.ND_TO_NZ_RATE) for each in (width, wider)]
        hold = np.where(converts[kinds] & (copy.pipe == Pipe.MTE2), share * row_cycles[1] / row_cycles[0], 1)
        misses, calls = np.where(shapes["bypasses"][kinds], share, 1), np.where(adjacent[kinds], 1, share)
        sectors = np.minimum(1, width / SECTOR)
        wide = work.scaled(rows, requests=share, misses=misses, moved=sectors, hold=hold, latencies=calls, scalar=calls)
        # Of narrow copies that share lines, the first takes all the misses. One wide copy overlaps them with its work.
        copies, counts = work.copy[rows], np.maximum(1, np.bincount(kinds))
        for column in ("misses", "fetched"):
            wide.traffic[column][copies] = (np.bincount(kinds, wide.traffic[column][copies]) / counts)[kinds]
        return wide

    gain = gain_of(launch, widened)
    if not pays(launch, gain):
        return
    help = f"widen the tile to {widest[kind]} bytes a row or more"
    if adjacent[kind]:
        help = "these rows are adjacent, so copy them as one"
    elif by_matmul(launch, step):
        help += ": in the Matmul's tiling, raise the base block's length along that matrix's rows"
        if copy.pipe == Pipe.MTE2:
            help += f", or use the MDL template with a larger {launch.language.field('step_k_a')} and"
            help += f" {launch.language.field('step_k_b')}"
    message = f"{spelled(launch, copy.name)} moves rows of {shapes['row_bytes'][kind]} bytes, and each takes a request"
    yield advice_at(launch, step, "small-copies", gain, f"{message} that could carry {LINE}", help)


def _extra_lines(launch: Launch, steps: Array) -> Array:
    """For some copies: the lines that a row touches besides those that it fills, on average, if it is unaligned."""
    shape = copy_shapes(launch)[launch.instruction[steps]]
    unaligned = ((shape["rows"] > 1) & (shape["pitch"] % SECTOR != 0)) | (copy_addresses(launch, steps) % SECTOR != 0)
    extra: Array = np.minimum(1, shape["row_bytes"] / LINE) * (unaligned & (shape["row_bytes"] >= SECTOR))
    return extra


def unaligned_rows(launch: Launch) -> Iterator[Advice]:
    shapes = copy_shapes(launch)
    steps, cycles = critical_work(launch, shapes["row_bytes"] >= SECTOR)
    unaligned = _extra_lines(launch, steps) > 0
    if not worth(launch, cycles[unaligned].sum()):
        return

    def aligned(work: Workload) -> Workload:
        rows = np.flatnonzero(work.copy >= 0)
        lines = np.ceil(shapes["row_bytes"][launch.instruction[work.step[rows]]] / LINE)
        share = lines / (lines + _extra_lines(launch, work.step[rows]))
        return work.scaled(rows, requests=share, misses=share, fetched=share, moved=share)

    gain = gain_of(launch, aligned)
    if not pays(launch, gain):
        return
    copies, _ = next(by_site(launch, steps[unaligned], cycles[unaligned]))
    shape = shapes[launch.instruction[copies[0]]]
    if shape["rows"] > 1 and (pitch := int(shape["pitch"])) % SECTOR:
        fault = f"has rows {pitch:,} bytes apart in GM"
        help = f"pad the array's rows to {-(-pitch // LINE) * LINE:,} bytes, a multiple of {LINE}"
    else:
        fault = f"starts {copy_addresses(launch, copies)[0] % LINE} bytes into a {LINE}-byte line of GM"
        help = f"make each core's and each tile's offset a multiple of {LINE} bytes"
    message = f"{spelled(launch, launch.instruction_at(copies[0]).name)} {fault}, so each row costs one line more"
    yield advice_at(launch, copies[0], "unaligned-copies", gain, message, help)
