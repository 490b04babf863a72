"""How much work buffer the high-level calls want.

The element-wise calls and the softmax family have the library's figures. The others are estimates of the same size.
"""

from collections.abc import Callable
from math import prod

from emulator.api.forms import call
from emulator.isa.cube.fractal import round_up
from emulator.isa.hardware import BLOCK, REPEAT
from emulator.isa.vector.functions import FUNCTIONS

LANES = 64  # Of float32.
FACTORS = {name: row.work for name, row in FUNCTIONS.items()} | {
    "axpy": (4, 1),
    "drop_out": (1, 1),
    "select_with_bytes_mask": (1, 1),
    "reduce_xor_sum": (3, 3),
    "welford_update": (4, 2),
    "welford_finalize": (2, 2),
    "dequant": (1, 1),
    "anti_quant": (6, 3),
}


def padded(length: int) -> int:
    return round_up(length, 8)


# The float32 elements that one row needs, by its length and the elements in a block: 16 for half, 8 for float32.
PER_ROW: dict[str, Callable[[int, int], int]] = {
    **dict.fromkeys(("softmax", "simple_softmax", "log_softmax"), lambda k, block: block + k + LANES),
    "softmax_flash": lambda k, block: 4 * block + 2 * k,
    "softmax_flash_v2": lambda k, block: LANES + (2 * block + k if block > 8 else block),
    "softmax_flash_v3": lambda k, block: 2 * k + 5 * 8 + LANES,
    "softmax_grad": lambda k, block: 2 * block + LANES + (3 * k if block > 8 else k),
    "softmax_grad_front": lambda k, block: LANES + (2 * block + 3 * k if block > 8 else block + k),
    "rmsnorm": lambda k, block: padded(k) * block // 8 + 8,
    **dict.fromkeys(("layer_norm", "deep_norm", "batch_norm", "group_norm"), lambda k, block: 3 * padded(k) + 16),
    "normalize": lambda k, block: 2 * padded(k) + 8,
    "layer_norm_grad": lambda k, block: (9 if block > 8 else 6) * padded(k),
    "layer_norm_grad_beta": lambda k, block: (4 if block > 8 else 1) * padded(k),
    **dict.fromkeys(("sum", "mean"), lambda k, block: padded(-(-k // LANES))),
    **dict.fromkeys(("pad", "unpad", "confusion_transpose", "trans_data", "broadcast"), lambda k, block: 2 * LANES),
}
# These work on all rows at once.
WHOLE: dict[str, Callable[[int, int, int], int]] = {
    "reduce": lambda rows, k, size: max(rows * round_up(k * size, BLOCK) // 2, BLOCK),
    "cum_sum": lambda rows, k, size: 2 * round_up(rows, 16) * k * 4,
    "top_k": lambda rows, k, size: 20 * k * (rows if k == 32 else 1),
}


def row_bytes(name: str, length: int, type_size: int) -> int:
    return 4 * PER_ROW[name](length, BLOCK // type_size)


@call
def get_tmp_size(name: str, shape: list[int], type_size: int) -> tuple[int, int]:
    """The bytes that the call can use at most, and those that it needs at least."""
    *outer, length = map(int, shape or [1])
    rows = prod(outer)
    if name in FACTORS:
        factor = FACTORS[name][type_size > 2]
        return factor * max(rows * length * type_size, REPEAT), factor * REPEAT
    if name in PER_ROW:
        return rows * row_bytes(name, length, type_size), row_bytes(name, length, type_size)
    if (whole := WHOLE.get(name) or WHOLE.get(name.partition("_")[0])) is None:
        raise ValueError(f"get_tmp_size knows no call {name!r}; pass a name such as 'softmax' or 'tanh'")
    return (whole(rows, length, type_size),) * 2


@call
def get_tmp_buffer_factor_size(name: str, type_size: int) -> tuple[int, int]:
    """For an element-wise call: its work buffer as a multiple of its source, and the bytes on top of that."""
    if name not in FACTORS:
        raise ValueError(f"get_tmp_buffer_factor_size knows no element-wise call {name!r}")
    return FACTORS[name][type_size > 2], 0
