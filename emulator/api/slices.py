"""The slices that `data_copy` can take of a tensor with several axes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

from emulator.isa.hardware import BLOCK
from emulator.machine.guards.report import report, stop

MAX_PIECES = 1536


@dataclass
class SliceInfo:
    """One axis, the innermost first. On that one a piece is `burst_len` blocks long, and on the others one row."""

    start_index: int = 0
    end_index: int = BLOCK - 1
    stride: int = 0  # Elements or rows that are skipped between pieces.
    burst_len: int = BLOCK
    shape_value: int = 0


def _pieces(name: str, infos: list[SliceInfo], size: int) -> list[int]:
    """Where each piece begins, in bytes."""
    starts = []
    for axis, info in enumerate(infos):
        length = info.burst_len * BLOCK // size if axis == 0 else 1
        if axis and info.burst_len != 1:
            message = (
                f"axis {axis} of {name} has burst_len = {info.burst_len}, and only the first axis takes more than 1"
            )
            report("bad-parameter", message, "set it to 1", severity="warning")
        span = info.end_index - info.start_index + 1 + info.stride
        if length < 1 or span < 1 or info.end_index >= info.shape_value or span % (length + info.stride):
            message = f"axis {axis} of {name} does not hold whole pieces of {length}, with gaps of {info.stride}"
            stop("bad-parameter", message, "let end_index be the last element of the last piece, below shape_value")
        pitch = prod(inner.shape_value for inner in infos[:axis]) * size
        starts.append(range(info.start_index * pitch, (info.end_index + 1) * pitch, (length + info.stride) * pitch))
    if prod(map(len, starts[1:])) > MAX_PIECES:
        stop("bad-parameter", f"{name} has more than {MAX_PIECES:,} rows", "copy it in parts")
    return [sum(offsets) for offsets in product(*reversed(starts))]


def rows_of_slices(
    size: int, dst_slice_info: list[SliceInfo], src_slice_info: list[SliceInfo]
) -> Iterator[tuple[int, ...]]:
    """For each row: its offsets in the target and the source, its pieces, their bytes, and both pitches."""
    length = src_slice_info[0].burst_len * BLOCK
    targets, sources = _pieces("dst_slice_info", dst_slice_info, size), _pieces("src_slice_info", src_slice_info, size)
    if len(targets) != len(sources) or dst_slice_info[0].burst_len * BLOCK != length:
        message = f"data_copy takes {len(sources)} pieces of {length} bytes, which are not those of its target's slices"
        stop("bad-parameter", message, "give both sides the same burst_len and the same number of pieces")
    first = src_slice_info[0]
    in_row = (first.end_index - first.start_index + 1 + first.stride) // (length // size + first.stride)
    pitches = [length + info[0].stride * size for info in (dst_slice_info, src_slice_info)]
    for target, source in zip(targets[::in_row], sources[::in_row], strict=True):
        yield target, source, in_row, length, *pitches
