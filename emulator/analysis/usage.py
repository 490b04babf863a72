"""How much of each on-chip memory a launch takes."""

import numpy as np

from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.layout import Array
from emulator.isa.sync import InitBuffer
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


@per_launch
def peak_bytes(launch: Launch) -> dict[Space, int]:
    """Bytes that lie in a buffer or within an operand on some core. Memories that go unused are left out."""
    spans: dict[Space, list[Array]] = {}
    order = np.argsort(launch.instruction, kind="stable")
    counts = np.bincount(launch.instruction, minlength=len(launch.instructions))
    for instruction, end, count in zip(launch.instructions, np.cumsum(counts), counts, strict=True):
        if isinstance(instruction, InitBuffer):
            for buffer in instruction.buffers:
                spans.setdefault(buffer.space, []).append(np.array([[buffer.address, buffer.address + buffer.size]]))
        for index, operand in enumerate(instruction.operands):
            if operand.space != Space.GM and count:
                starts = np.unique(launch.addresses[launch.first_address[order[end - count : end]] + index])
                spans.setdefault(operand.space, []).append(np.stack([starts, starts + operand.layout.extent], axis=1))
    return {space: _covered(np.concatenate(spans[space]).clip(0, CAPACITY[space])) for space in sorted(spans)}


def _covered(spans: Array) -> int:
    start, end = spans[np.argsort(spans[:, 0])].T
    highest_end = np.maximum.accumulate(end)
    return int((highest_end - np.maximum(start, np.append(start[0], highest_end[:-1]))).sum())
