"""The softmax family, row by row. Padding past `n` gets results, and has no part in a row's maximum or sum."""

import numpy as np

from emulator.isa.high_level.formula import Results
from emulator.isa.layout import Array


def row_sum(x: Array, n: int) -> Array:
    total: Array = x[..., :n].sum(-1, keepdims=True)
    return total


def flash_v2(n: int, src: Array, in_sum: Array | None = None, in_max: Array | None = None) -> Results:
    own = src[:, :n].max(-1, keepdims=True)
    high = own if in_max is None else np.maximum(own, in_max)
    weights = np.exp(src - high)
    results = {"dst": weights, "sum": row_sum(weights, n), "max": high, "reduce_max": own}
    if in_max is not None:
        results["exp_max"] = np.exp(in_max - high)
        results["sum"] = results["sum"] + results["exp_max"] * in_sum
    return results


def softmax(n: int, src: Array, in_sum: Array | None = None, in_max: Array | None = None) -> Results:
    """With earlier sums and maxima it is the first flash form, whose `exp_max` rescales the earlier results."""
    results = flash_v2(n, src, in_sum, in_max)
    if in_max is not None:
        results["exp_max"] = results["exp_max"] * in_sum / results["sum"]
    return results | {"dst": results["dst"] / results["sum"]}


def log_softmax(n: int, src: Array) -> Results:
    results = softmax(n, src)
    return results | {"dst": np.log10(results["dst"])}


def simple(n: int, in_sum: Array, in_max: Array, src: Array) -> Results:
    return {"dst": np.exp(src - in_max) / in_sum}


def grad(n: int, grad: Array, src: Array) -> Results:
    return {"dst": (grad - row_sum(grad * src, n)) * src}


def grad_front(n: int, grad: Array, src: Array) -> Results:
    return {"dst": row_sum(grad * src, n)}


def flash_v3(
    n: int,
    passes: int,
    pieces: int,
    alpha: float,
    src: Array,
    in_mean: Array | None = None,
    in_sum: Array | None = None,
    in_max: Array | None = None,
) -> Results:
    """Each of a row's pieces is shifted by its distance from the row's mean, which keeps float16 in range."""
    rows, width, gain = len(src), n // pieces, np.float32(alpha / (1 - alpha))
    # The library sums the first 512 elements in blocks, and folds the rest onto those 64 sums.
    sums = src[:, :512].reshape(rows, 64, 8).sum(-1) + src[:, 512:n].reshape(rows, -1, 64).sum(1)
    means = sums.reshape(rows, pieces, -1).sum(-1) / width
    mean = means.mean(-1, keepdims=True)
    x = src.copy()
    x[:, :n] -= ((mean - means) * gain).repeat(width, -1)
    running = mean if in_mean is None else (mean + in_mean * (passes - 1)) / passes
    shift = (mean - running) * gain
    earlier = None if in_mean is None else in_max + (in_mean - running) * gain
    return flash_v2(n, x + shift, in_sum, earlier) | {"mean": running}


def adjust(n: int, marker: float, value: float, dst: Array, max: Array) -> Results:
    return {"dst": np.where(max == marker, np.float32(value), dst)}
