"""Where the matrices of a batch lie."""

from typing import NamedTuple

from emulator.api.enums import LayoutMode


class Axes(NamedTuple):
    """A tiling's layout of one operand: batches, rows, two counts of heads, and columns."""

    b: int
    s: int
    n: int
    g: int
    d: int


class Stack(NamedTuple):
    """Matrices in runs of `heads`. All distances are in elements."""

    pitch: int
    stride: int
    heads: int = 1
    run_stride: int = 0

    def offset(self, index: int) -> int:
        if not self.run_stride:
            return index * self.stride
        return index // self.heads * self.run_stride + index % self.heads * self.stride


def stack_of(layout: LayoutMode, axes: Axes, pitch: int, size: int) -> Stack:
    """`pitch` and `size` are those of one matrix on its own."""
    heads = axes.n * axes.g
    if layout == LayoutMode.BSNGD:
        return Stack(heads * axes.d, axes.d, heads, axes.s * heads * axes.d)
    if layout == LayoutMode.SBNGD:
        return Stack(axes.b * heads * axes.d, axes.d)
    return Stack(pitch, size)
