"""The load of an image into L1. It crops, reorders and converts the channels, and pads the picture and the channels."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from emulator.isa.dtype import DataType, uint8
from emulator.isa.hardware import Pipe, Space, Stage
from emulator.isa.instruction import Access, Instruction, Operand, Transfer
from emulator.isa.layout import Array, Layout

CONSTANT, NEAREST, BLOCK_COPY, MIRROR = range(4)  # The modes of padding.


class Picture(NamedTuple):
    height: int
    width: int
    order: tuple[int, ...]  # The source's channels that are kept, with a second plane's after the first's.
    padding: tuple[int, int, int, int]  # Top, bottom, left and right.
    mode: int
    border: tuple[float, ...]  # In the constant mode: a value for each channel.
    means: tuple[float, ...]
    minima: tuple[float, ...]
    factors: tuple[float, ...]
    filler: float  # Of the channels past the image's own.


def padded_axis(length: int, before: int, after: int, mode: int) -> Array:
    """The source's place for each place of the target."""
    if mode == BLOCK_COPY:
        return np.concatenate([np.arange(before), np.arange(length), np.arange(length - after, length)]).clip(
            0, length - 1
        )
    return np.pad(np.arange(length), (before, after), "symmetric" if mode == MIRROR else "edge")


@dataclass(frozen=True, eq=False, kw_only=True)
class LoadImage(Transfer):
    picture: Picture

    def run(self, views: list[Array], value: Any) -> None:
        it, target = self.picture, views[0]
        chroma = [plane.repeat(2, 0).repeat(2, 1)[: it.height, : it.width] for plane in views[2:]]
        pixels, kept = np.concatenate([views[1], *chroma], -1)[..., it.order].astype(np.float64), len(it.order)
        if target.dtype == np.int8:
            pixels = (pixels - it.means[:kept]).clip(-128, 127)
        elif target.dtype == np.float16:
            pixels = (pixels - it.means[:kept] - it.minima[:kept]) * it.factors[:kept]
        top, bottom, left, right = it.padding
        pixels = pixels[padded_axis(it.height, top, bottom, it.mode)][:, padded_axis(it.width, left, right, it.mode)]
        if it.mode == CONSTANT:
            pixels[:, :left] = pixels[:, left + it.width :] = it.border[:kept]
        target[..., :kept], target[..., kept:] = pixels, it.filler


@lru_cache(256)
def image_instruction(
    dtype: DataType, picture: Picture, channels: int, source_width: int, depth: int, has_chroma: bool
) -> Instruction:
    """`depth` is the bytes of a pixel in the first plane. A second has U and V for each two by two pixels."""
    height, width, (top, bottom, left, right) = picture.height, picture.width, picture.padding
    target = Layout.dense(dtype.numpy, top + height + bottom, left + width + right, channels)
    planes = [Layout(uint8.numpy, (height, width, depth), (source_width * depth, depth, 1))]
    planes += [Layout(uint8.numpy, (-(-height // 2), -(-width // 2), 2), (source_width, 2, 1))] * has_chroma
    sources = (Operand(f"src{place}", Access.READ, Space.GM, plane, align=1) for place, plane in enumerate(planes))
    return LoadImage(
        name="load_image_to_local",
        pipe=Pipe.MTE2,
        stage=Stage.CopyIn,
        operands=(Operand("dst", Access.WRITE, Space.L1, target), *sources),
        rows=height,
        row_bytes=width * depth,
        pitch=source_width * depth,
        picture=picture,
    )
