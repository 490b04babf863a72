"""The shape that a tensor can carry."""

from math import prod
from typing import Any

from emulator.api.enums import DataFormat
from emulator.api.scalars import scalar
from emulator.isa.dtype import int32, uint32


class ShapeInfo:
    def __init__(self, shape: Any = (), original_shape: Any = None, data_format: DataFormat = DataFormat.ND) -> None:
        self.dims = [int(length) for length in shape]
        self.original_dims = self.dims if original_shape is None else [int(length) for length in original_shape]
        self.data_format = data_format

    def shape(self, dim: int) -> Any:
        return scalar(self.dims[dim], uint32)

    def original_shape(self, dim: int) -> Any:
        return scalar(self.original_dims[dim], uint32)


def get_shape_size(shape_info: ShapeInfo) -> Any:
    return scalar(prod(shape_info.dims) if shape_info.dims else 0, int32)
