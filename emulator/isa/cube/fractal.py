"""The cube's unit of data: 16 rows of 32 bytes. In L0C a row is 16 elements."""

from emulator.isa.hardware import BLOCK

SIDE = 16
FRACTAL = SIDE * BLOCK
L0C_ROW = SIDE * 4


def ceil_div(size: int, unit: int) -> int:
    return -(-size // unit)


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def block_bytes(side: int, depth: int, itemsize: int, k_major: bool) -> int:
    """The room for `side` rows of A, or columns of B, by `depth` along K, in L1 or L0.

    Data whose rows run along K is `k_major`. Other data is transposed on its way to L0, in squares.
    """
    c0 = BLOCK // itemsize
    return round_up(side, SIDE if k_major else max(SIDE, c0)) * round_up(depth, c0) * itemsize
