"""What each kernel of the course is given and must give back, as functions of a shape. numpy is the reference."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from emulator.isa.layout import Array

Names = Mapping[str, Any]  # The top level of the learner's script.


@dataclass(frozen=True)
class Problem:
    """One launch: `kernel[cores](*inputs, output, *scalars)`."""

    cores: int | None  # None if the learner's host code chooses.
    inputs: tuple[Array, ...] = ()
    expected: Array | None = None
    scalars: tuple[float, ...] = ()
    tolerance: float = 1e-5  # Both absolute and relative.
    # The cores and the last argument, where these come from the learner's script.
    from_script: Callable[[Names], tuple[int, Any]] | None = field(default=None, repr=False)

    def arrays(self) -> list[Array]:
        """Fresh copies of the inputs, then a zeroed output."""
        return [*map(np.copy, self.inputs), *([] if self.expected is None else [np.zeros_like(self.expected)])]


def _uniform(rng: Generator, *shape: int, dtype: type = np.float32, limit: float = 2) -> Array:
    return rng.uniform(-limit, limit, shape).astype(dtype)


def greeting(rng: Generator, cores: int) -> Problem:
    return Problem(cores)


def elementwise(function: Callable[..., Array], inputs: int = 1) -> Callable[..., Problem]:
    def problem(rng: Generator, total: int, cores: int = 1) -> Problem:
        arrays = tuple(_uniform(rng, total) for _ in range(inputs))
        return Problem(cores, arrays, function(*arrays), (total,))

    return problem


def host_tiling(rng: Generator, total: int) -> Problem:
    x = _uniform(rng, total)
    return Problem(None, (x,), 2 * x, from_script=lambda names: names["make_tiling"](total))


def prelu(rng: Generator, total: int, cores: int, alpha: float) -> Problem:
    x = _uniform(rng, total)
    return Problem(cores, (x,), np.where(x > 0, x, np.float32(alpha) * x), (total, alpha))


def add_bias(rng: Generator, rows: int, columns: int) -> Problem:
    x, bias = _uniform(rng, rows, 96), _uniform(rng, 64)
    return Problem(1, (x, bias), np.where(np.arange(64) < columns, x[:, :64] + bias, np.float32(0)), (rows, columns))


def softmax(rng: Generator, rows: int, columns: int, mean: float = 0) -> Problem:
    x = rng.normal(mean, 3, (rows, columns)).astype(np.float32)
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    return Problem(2, (x,), powers / powers.sum(axis=1, keepdims=True), (rows, columns))


def hypot(rng: Generator, total: int) -> Problem:
    x, y = (_uniform(rng, total, dtype=np.float16, limit=999) for _ in range(2))
    return Problem(1, (x, y), np.hypot(x, y), (total,), tolerance=2e-3)


def rope(rng: Generator, tokens: int, heads: int) -> Problem:
    x, angles = _uniform(rng, tokens, heads, 128), _uniform(rng, tokens, 64, limit=np.pi)
    turned = (x[..., :64] + 1j * x[..., 64:]) * np.exp(1j * angles[:, None])
    expected = np.concatenate([turned.real, turned.imag], axis=-1).astype(np.float32)
    tables = np.hstack([np.cos(angles), np.sin(angles)])
    return Problem(2, (x, tables), expected, (tokens, heads), from_script=lambda names: (2, names["Rope"]))


def matmul(rng: Generator, m: int, n: int, k: int, cores: int = 1) -> Problem:
    a, b = (_uniform(rng, *shape, dtype=np.float16, limit=1) for shape in ((m, k), (k, n)))
    return Problem(cores, (a, b), a.astype(np.float32) @ b.astype(np.float32), (m, n, k), tolerance=1e-3)
