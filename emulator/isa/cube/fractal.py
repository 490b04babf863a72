"""The cube's unit of data: 16 rows of 32 bytes. In L0C a row is 16 elements."""

from emulator.isa.dtype import DataType
from emulator.isa.hardware import BLOCK

SIDE = 16
FRACTAL = SIDE * BLOCK
L0C_ROW = SIDE * 4


def ceil_div(size: int, unit: int) -> int:
    return -(-size // unit)


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def per_block(dtype: DataType) -> int:
    """The elements in a row of a fractal."""
    return 8 * BLOCK // dtype.bitwidth


def side_unit(dtype: DataType, k_major: bool) -> int:
    """The fewest rows of A, or columns of B, that go to L0 at once.

    Data whose rows run along K is `k_major`. Other data is transposed on its way, in squares.
    """
    return SIDE if k_major else max(SIDE, per_block(dtype))


def block_bytes(side: int, depth: int, dtype: DataType, k_major: bool) -> int:
    """The room for `side` rows of A, or columns of B, by `depth` along K, in L1 or L0."""
    return round_up(side, side_unit(dtype, k_major)) * round_up(dtype.bytes(depth), BLOCK)
