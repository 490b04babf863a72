"""The convolution load: it unfolds a feature map into a matrix, with a row for each place of the filter.

The feature map is NC1HWC0 in L1. A row of the matrix goes through blocks of channels, then the filter's rows and
columns, then the channels of a block.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from emulator.isa.cube.fractal import FRACTAL, SIDE, round_up
from emulator.isa.dtype import DataType
from emulator.isa.hardware import BLOCK, Pipe, Space, Stage
from emulator.isa.instruction import Access, Instruction, Operand, Transfer
from emulator.isa.layout import Array, Layout

PADDING, OUTSIDE = -1, -2  # In place of an offset: an element of the padding, and one past the matrix, which is 0.


class Axis(NamedTuple):
    """The height or the width."""

    length: int
    before: int
    after: int
    filter: int
    stride: int
    dilation: int

    @property
    def places(self) -> int:
        return max(
            (self.before + self.length + self.after - self.dilation * (self.filter - 1) - 1) // self.stride + 1, 0
        )

    @property
    def plain(self) -> bool:
        return (self.before, self.after, self.filter, self.stride) == (0, 0, 1, 1)


class Window(NamedTuple):
    """The rows or the columns of the matrix that are loaded: pieces of one length, each a step after the last."""

    start: int
    length: int
    pieces: int = 1
    step: int = 0

    def indices(self, unit: int) -> Array:
        """Each piece is filled up to a multiple of `unit` with -1."""
        within = np.arange(round_up(self.length, unit))
        return np.where(
            within < self.length, self.start + np.arange(self.pieces)[:, None] * self.step + within, -1
        ).ravel()


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageToColumn(Transfer):
    """The step's value is that of the padding."""

    index: Array  # For each element of the target: its place among the source's, or PADDING or OUTSIDE.

    def run(self, views: list[Array], value: Any) -> None:
        views[0][...] = np.append(views[1], np.array([0, value or 0]).astype(views[1].dtype))[self.index]

    def propagate(self, marks: list[Array]) -> None:
        self.run(marks, None)


def offsets(c0: int, channels: int, height: Axis, width: Axis, rows: Array, columns: Array) -> Array:
    """In elements from the feature map's start. Channels that do not fill a last block lie closer together."""
    area = height.filter * width.filter
    block, within = np.divmod(columns, area * c0)
    depth = np.where(block < channels // c0, c0, channels % c0 or c0)
    (down, across), channel = np.divmod(within // depth, width.filter), within % depth
    row, column = np.divmod(rows[:, None], width.places)
    y = row * height.stride - height.before + down * height.dilation
    x = column * width.stride - width.before + across * width.dilation
    found = block * height.length * width.length * c0 + (y * width.length + x) * depth + channel
    found = np.where((y >= 0) & (y < height.length) & (x >= 0) & (x < width.length), found, PADDING)
    inside = (row >= 0) & (row < height.places) & (columns >= 0) & (columns < area * channels)
    return np.where(inside, found, OUTSIDE)


def as_fractals(matrix: Array, c0: int, unit: int) -> Array:
    """By row of fractals, then column. The columns are padded to a multiple of `unit`."""
    rows, columns = matrix.shape
    padded = np.pad(matrix, ((0, -rows % SIDE), (0, -columns % unit)), constant_values=OUTSIDE)
    return padded.reshape(len(padded) // SIDE, SIDE, -1, c0).swapaxes(1, 2)


@lru_cache(256)
def image_to_column_instruction(
    target: Space,
    dtype: DataType,
    channels: int,
    axes: tuple[Axis, Axis],
    windows: tuple[Window, Window],
    transposes: bool,
    wrap: tuple[int, int] | None,
) -> Instruction:
    """`wrap` is the feature map's address and the boundary at which addresses wrap. The source is then all of L1."""
    c0 = BLOCK // dtype.size
    rows = windows[0].indices(c0 if target is Space.L0B or (transposes and windows[0].pieces > 1) else SIDE)
    matrix = offsets(c0, channels, *axes, rows, windows[1].indices(c0))
    if target is Space.L0B:
        stored = as_fractals(matrix.T, c0, c0).swapaxes(0, 1)
    else:
        stored = as_fractals(matrix.T, c0, SIDE) if transposes else as_fractals(matrix, c0, c0)
    index = stored.flatten()
    read, index[index >= 0] = np.unique(index[index >= 0], return_inverse=True)
    addresses = (read * dtype.size + wrap[0]) % wrap[1] if wrap else read * dtype.size
    return ImageToColumn(
        name="load_data",
        pipe=Pipe.MTE1,
        stage=Stage.Split,
        operands=(
            Operand("dst", Access.WRITE, target, Layout.dense(dtype.numpy, len(index)), FRACTAL),
            Operand("src", Access.READ, Space.L1, Layout.indexed(dtype.numpy, addresses)),
        ),
        rows=len(index) * dtype.size // FRACTAL,
        row_bytes=FRACTAL,
        pitch=FRACTAL,
        index=index.astype(np.int32),
    )
