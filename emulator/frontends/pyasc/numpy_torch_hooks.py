"""Watches a script's own numpy and torch calls: allocations without contents, and comparisons of results."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import numpy as np

from emulator.frontends.pyasc.torch_npu import as_array, is_tensor
from emulator.frontends.pyasc.user_code import in_library
from emulator.isa.layout import Array
from emulator.run.comparison import mismatch
from emulator.run.run import Run
from emulator.trace.model import Mismatch

ALLOCATIONS = ("empty", "empty_like", "new_empty", "empty_strided")
TESTS = ("allclose", "isclose", "array_equal", "equal")  # They answer with bools. numpy's `equal` is no such one.
ASSERTIONS = (
    "assert_allclose",
    "assert_almost_equal",
    "assert_array_almost_equal",
    "assert_array_equal",
    "assert_close",
    "assert_equal",
)
# The defaults of torch's assert_close, relative and absolute.
TORCH_TOLERANCES = {
    "float16": (1e-3, 1e-5),
    "bfloat16": (1.6e-2, 1e-5),
    "float32": (1.3e-6, 1e-5),
    "float64": (1e-7, 1e-7),
}


@dataclass(frozen=True)
class Comparison:
    one: Any
    other: Any
    rtol: Any = 0  # None stands for torch's default.
    atol: Any = 0
    equal_nan: bool = False


class LastTest:
    """A failed `allclose` raises nothing itself, so it is kept until the script fails or compares one side again."""

    failed: Comparison | None = None


def _observe(name: str, args: tuple[Any, ...], kwargs: dict[str, Any], result: Any) -> None:
    if name in ALLOCATIONS:
        with suppress(TypeError, RuntimeError):  # A tensor that numpy cannot view, or a call outside a run.
            array = as_array(result) if is_tensor(result) else result
            if array.dtype.kind in "fiu" or array.dtype.name == "bfloat16":
                Run.current().host.allocated(np.asarray(array).ravel("K").view(np.uint8), array.dtype == np.float64)
        return
    options: dict[str, Any] = {"rtol": 1e-5, "atol": 1e-8} if name.endswith("close") else {}
    options |= zip([*options, "equal_nan"], args[2:], strict=False)
    options |= {key: value for key, value in kwargs.items() if key in (*options, "equal_nan")}
    one, other = (*args, *(value for key, value in kwargs.items() if key not in options))[:2]
    if not (result.all() if name == "isclose" else result):
        LastTest.failed = Comparison(one, other, **options)
    elif LastTest.failed and {id(one), id(other)} & {id(LastTest.failed.one), id(LastTest.failed.other)}:
        LastTest.failed = None


def _watched(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def watched(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        if not in_library(sys._getframe(1).f_code.co_filename):
            _observe(function.__name__, args, kwargs, result)
        return result

    return watched


@contextmanager
def watching_numpy() -> Iterator[None]:
    originals = {name: getattr(np, name) for name in ("empty", "empty_like", "allclose", "isclose", "array_equal")}
    vars(np).update({name: _watched(function) for name, function in originals.items()})
    try:
        yield
    finally:
        vars(np).update(originals)
        LastTest.failed = None


def watching_torch(torch: Any) -> Any:
    """A context manager."""

    class Mode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            result = func(*args, **kwargs or {})
            if (name := getattr(func, "__name__", "")) in ALLOCATIONS or name in TESTS:
                _observe(name, args, kwargs or {}, result)
            return result

    return Mode()


def failed_comparison(run: Run, error: BaseException) -> Mismatch | None:
    """The arrays of the comparison that a script has failed on, if there was one."""
    comparison = _assertion(error) or LastTest.failed
    if comparison is None or not run.launches:
        return None
    one, other = comparison.one, comparison.other
    if isinstance(one, tuple | list) and isinstance(other, tuple | list) and all(map(is_tensor, one)):
        parts = (replace(comparison, one=a, other=b) for a, b in zip(one, other, strict=False))
        return next(filter(None, (_mismatch_of(run, _with_default_tolerances(each)) for each in parts)), None)
    return _mismatch_of(run, _with_default_tolerances(comparison))


def _with_default_tolerances(comparison: Comparison) -> Comparison:
    if comparison.rtol is not None and comparison.atol is not None:
        return comparison
    rtol, atol = TORCH_TOLERANCES.get(str(getattr(comparison.one, "dtype", "")).removeprefix("torch."), (0, 0))
    return replace(comparison, rtol=rtol, atol=atol)


def _mismatch_of(run: Run, comparison: Comparison) -> Mismatch | None:
    try:
        one, other = (
            as_array(each) if is_tensor(each) else np.asarray(each) for each in (comparison.one, comparison.other)
        )
        differs = _differs(one, other, comparison)
    except (TypeError, ValueError, RuntimeError):  # No numbers, or shapes that do not match.
        return None
    return mismatch(run.host, one, other, differs) if differs.any() else None


def _differs(one: Array, other: Array, how: Comparison) -> Array:
    with np.errstate(all="ignore"):
        if not (how.rtol or how.atol) and one.dtype.kind in "iub" and other.dtype.kind in "iub":
            return np.asarray(one != other)
        one, other = (
            each.astype(np.float64, casting="unsafe" if each.dtype.name == "bfloat16" else "safe")
            for each in (one, other)
        )
        return np.asarray(~np.isclose(one, other, how.rtol, how.atol, how.equal_nan))


def _assertion(error: BaseException) -> Comparison | None:
    """From the arguments of the outermost testing function that the error came through."""
    if not isinstance(error, AssertionError):
        return None
    for frame, _ in traceback.walk_tb(error.__traceback__):
        code, given = frame.f_code, frame.f_locals
        if code.co_name in ASSERTIONS and str(frame.f_globals.get("__name__")).startswith(("numpy.", "torch.")):
            one, other = (given.get(name) for name in code.co_varnames[:2])
            rtol, atol = given.get("rtol", 0), given.get("atol", 0)
            if "decimal" in given:
                atol = 1.5 * 10.0 ** -given["decimal"]
            return Comparison(one, other, rtol, atol, given.get("equal_nan", True))
    return None
