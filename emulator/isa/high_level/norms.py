"""The normalisations, their gradients, and Welford's running mean and variance."""

from typing import Any

import numpy as np

from emulator.isa.high_level.formula import Results
from emulator.isa.high_level.softmax import row_sum
from emulator.isa.layout import Array


def rms_norm(n: int, epsilon: float, reciprocal: float, src: Array, gamma: Array) -> Results:
    mean = row_sum(np.square(src), n) * np.float32(reciprocal)
    return {"dst": src * (1 / np.sqrt(mean + np.float32(epsilon))) * gamma}


def normalize(
    n: int, epsilon: float, src: Array, mean: Array, variance: Array, gamma: Any = 1, beta: Any = 0
) -> Results:
    rstd = 1 / np.sqrt(variance + np.float32(epsilon))
    return {"dst": (src - mean) * rstd * gamma + beta, "mean": mean, "variance": variance, "rstd": rstd}


def _along(axes: tuple[int, ...], n: int, epsilon: float, src: Array, **weights: Array) -> Results:
    counted = src[..., :n]
    return normalize(n, epsilon, src, counted.mean(axes, keepdims=True), counted.var(axes, keepdims=True), **weights)


def layer_norm(n: int, epsilon: float, src: Array, **weights: Array) -> Results:
    return _along((-1,), n, epsilon, src, **weights)


def batch_norm(n: int, epsilon: float, src: Array, **weights: Array) -> Results:
    return _along((0,), n, epsilon, src, **weights)


def group_norm(n: int, epsilon: float, src: Array, **weights: Array) -> Results:
    """The axes are batch, group, channel in the group, and pixel."""
    return _along((2, 3), n, epsilon, src, **weights)


def deep_norm(n: int, alpha: float, epsilon: float, src: Array, gx: Array, **weights: Array) -> Results:
    return layer_norm(n, epsilon, src * np.float32(alpha) + gx, **weights)


def layer_norm_grad(
    n: int, epsilon: float, dy: Array, src: Array, variance: Array, mean: Array, gamma: Array
) -> Results:
    weighted, centred, rstd = dy * gamma, src - mean, 1 / np.sqrt(variance + np.float32(epsilon))
    of_variance = row_sum(-0.5 * weighted * centred * rstd**3, n)
    of_mean = row_sum(-weighted * rstd, n) + of_variance / n * row_sum(-2 * centred, n)
    return {"pd_x": weighted * rstd + of_variance * 2 / n * centred + of_mean / n, "res_for_gamma": centred * rstd}


def layer_norm_grad_beta(n: int, res_for_gamma: Array, dy: Array) -> Results:
    return {"pd_gamma": (dy * res_for_gamma).sum(0, keepdims=True), "pd_beta": dy.sum(0, keepdims=True)}


def welford_update(n: int, reciprocal: float, in_mean: Array, in_variance: Array, src: Array) -> Results:
    """Lanes past `n` keep their earlier values."""
    delta = src - in_mean[:, :n]
    in_mean[:, :n] += delta * np.float32(reciprocal)
    in_variance[:, :n] += delta * (src - in_mean[:, :n])
    return {"mean": in_mean, "variance": in_variance}


def welford_finalize(
    n: int,
    heads: int,
    head: int,
    tail: int,
    per_mean: float,
    per_variance: float,
    in_mean: Array,
    in_variance: Array,
    **given: Array,
) -> Results:
    """The first `heads` lanes have seen `head` elements each, and the others `tail`, unless `counts` are given."""
    counts = given.get("counts", np.where(np.arange(n) < heads, head, tail)).astype(np.float32)
    mean = (counts * in_mean).sum() * np.float32(per_mean)
    return {"mean": mean, "variance": (in_variance + counts * np.square(in_mean - mean)).sum() * per_variance}
