"""What a tensor holds at the cursor, and what there is to say of each element."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ascend_tui.debugger.compare_with_numpy import Diff
from ascend_tui.debugger.tensor_browser import Browser, flagged
from ascend_tui.debugger.tensors import Tensor
from emulator.isa.hardware import Space
from emulator.isa.layout import Array, Layout
from emulator.isa.vector.sorting import split_records
from emulator.trace.model import gm_array
from emulator.trace.replay import State

CHUNK = 1 << 16  # Elements that are summed up in one go.


class Mark(IntEnum):
    """A later one hides an earlier one."""

    NONE = 0
    READ = 1
    WRITTEN = 2
    FINDING = 3
    WRONG = 4


@dataclass(frozen=True)
class Cells:
    values: Array
    state: Array  # The worst State of each one's bytes.
    marks: Array


def _state(of_bytes: Array) -> Array:
    state: Array = of_bytes[..., 0]
    for byte in range(1, of_bytes.shape[-1]):  # Far quicker than `max` along so short an axis.
        state = np.maximum(state, of_bytes[..., byte])
    return state


def _concerns(browser: Browser, diff: Diff | None) -> bool:
    cursor, space = browser.cursor, browser.tensor.space
    if diff is None or (diff.launch, diff.tensor.space) != (cursor.launch_index, space):
        return False
    return space == Space.GM or (diff.core, diff.step) == (cursor.core, cursor.step) or browser.pinned


def expected(browser: Browser, diff: Diff | None) -> Array | None:
    """What the selected element should be, if it differs."""
    if diff and _concerns(browser, diff):
        address = browser.element.address
        row = min(int(np.searchsorted(diff.wrong, address)), len(diff.wrong) - 1)
        return diff.expected[row] if diff.wrong[row] == address else None
    return None


def marks(browser: Browser, index: Array, diff: Diff | None) -> Array:
    tensor, found = browser.tensor, np.zeros(index.shape, np.int8)
    addresses, size = tensor.addresses(index), tensor.dtype.itemsize
    as_input = bool(browser.selected and browser.selected.input_of)
    for use, _ in reversed(browser.memory_regions.operands):
        access = use.operand.access
        if use.operand.space == tensor.space and (access.reads or not as_input):
            found[use.covers(addresses, size)] = Mark.WRITTEN if access.writes and not as_input else Mark.READ
    for marked in flagged(browser.cursor):
        if marked.space == tensor.space:
            found[(addresses < marked.end) & (addresses + size > marked.start)] = Mark.FINDING
    if diff and _concerns(browser, diff):
        found[diff.wrong[np.searchsorted(diff.wrong, addresses).clip(max=len(diff.wrong) - 1)] == addresses] = (
            Mark.WRONG
        )
    return found


def cells(browser: Browser, index: Array, diff: Diff | None) -> Cells:
    """The browser's replay must have reached its step."""
    tensor = browser.tensor
    layout = Layout.indexed(tensor.dtype, tensor.addresses(index) - tensor.address)
    values, of_bytes = browser.read(layout)
    state = _state(of_bytes)
    if tensor.space == Space.GM:
        array = browser.memory_regions.arrays[gm_array(tensor.address)]
        state = np.where(tensor.addresses(index) < array.end, state, State.UNWRITTEN)
    return Cells(values, state, marks(browser, index, diff))


def next_mark(browser: Browser, diff: Diff | None) -> int | None:
    """The next wrong element; or else the start of the next run of marked ones. It goes round."""
    tensor, here = browser.tensor, browser.index
    if diff and _concerns(browser, diff) and not tensor.fractals:
        starts = (diff.wrong[(diff.wrong >= tensor.address) & (diff.wrong < tensor.end)] - tensor.address) // (
            tensor.dtype.itemsize
        )
        if len(starts):
            return int(starts[np.searchsorted(starts, here, "right") % len(starts)])
    index = np.arange(max(0, here - 16 * CHUNK), min(browser.length, here + 16 * CHUNK))
    found = marks(browser, index, diff)
    starts = index[(found != Mark.NONE) & (np.diff(found, prepend=0) != 0)]
    return int(starts[np.searchsorted(starts, here, "right") % len(starts)]) if len(starts) else None


@dataclass(frozen=True)
class Summary:
    """Of the written elements."""

    low: np.generic | None = None
    high: np.generic | None = None
    nans: int = 0
    unwritten: int = 0


def summarise(browser: Browser) -> Iterator[Summary | None]:
    """None after each chunk but the last, so that a large tensor can be done a little at a time."""
    tensor, (values, of_bytes) = browser.tensor, browser.read()
    values, of_bytes = values.reshape(-1), of_bytes.reshape(-1, tensor.dtype.itemsize)
    ends, nans, unwritten = [], 0, 0
    for start in range(0, len(values), CHUNK):
        if start:
            yield None
        chunk = values[start : start + CHUNK]
        written = _state(of_bytes[start : start + CHUNK]) != State.UNWRITTEN
        unwritten += len(chunk) - int(np.count_nonzero(written))
        chunk = numbers(tensor, chunk[written])
        real = chunk[chunk == chunk]
        nans += len(chunk) - len(real)
        ends += [real.min(), real.max()] if len(real) else []
    yield Summary(min(ends, default=None), max(ends, default=None), nans, unwritten)


def numbers(tensor: Tensor, values: Array) -> Array:
    """In a type that numpy computes on quickly, and that every numpy can load. Of sort records, the scores."""
    if tensor.score is not None:
        values = split_records(values, tensor.score)[0]
    return values.astype(np.float32) if values.dtype.name in ("float16", "bfloat16") else values
