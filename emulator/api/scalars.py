"""Numbers on their way between a kernel and a call."""

from typing import Any

import numpy as np

from emulator.api.frontend import active
from emulator.isa.dtype import DataType

NUMBERS = (int, float, np.generic)


def plain(value: Any) -> Any:
    """Any number as Python's own int or float."""
    return int(value) if isinstance(value, int | np.integer | np.bool_) else float(value)


def scalar(value: Any, dtype: DataType) -> Any:
    """A result for the kernel, wrapped or rounded to its type."""
    return active.frontend.scalar(value, dtype)


def converted(value: Any, dtype: DataType) -> Any:
    """A kernel's scalar in the type that a call needs, as a plain number."""
    return plain(active.frontend.convert(value, dtype))
