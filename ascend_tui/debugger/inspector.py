"""Answers all that takes the user's expressions. It runs in the evaluator's process, on its own copy of the trace."""

import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascend_tui.debugger.breakpoints import Breakpoint
from ascend_tui.debugger.compare_with_numpy import TOLERANCES, Diff, compare
from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.save_tensor import save
from ascend_tui.debugger.scope import Scope, Unbound
from ascend_tui.debugger.search import Hit, Span, hits
from ascend_tui.debugger.tensors import Focus, Tensor
from emulator.isa.hardware import Space
from emulator.isa.instruction import Access
from emulator.isa.layout import Array, common_runs
from emulator.trace.accesses import uses
from emulator.trace.memories import initial_bytes
from emulator.trace.model import Trace, gm_array
from emulator.trace.replay import Replay, State

MAX_TEXT = 100_000
VALUE_TESTS: dict[str, Callable[[Array], Array]] = {"nan": np.isnan, "inf": np.isinf}
SMALL = 1 << 20  # Bytes of an array that is cheap to copy or to hash at each step.


@dataclass(frozen=True)
class Place:
    """A cursor and its selected frame, without the trace."""

    launch: int
    step: int
    between: int | None
    frame: int

    @classmethod
    def of(cls, cursor: Cursor, frame: int) -> "Place":
        return cls(cursor.launch_index, cursor.step, cursor.between, frame)


@dataclass(frozen=True)
class Value:
    text: str  # Or, if it failed, the reason.
    failed: bool = False
    digest: int = 0  # Tells apart arrays whose text leaves elements out.


def reason(error: BaseException) -> str:
    """What went wrong in an expression, in one line."""
    text = " ".join(str(error).split())
    if "read-only" in text or "WRITEABLE" in text:
        return "a recording cannot be changed; work on a .copy()"
    if "truth value of an array" in text:
        return "an array is neither true nor false; add .any() or .all()"
    if isinstance(error, SystemExit):
        return "an expression cannot exit"
    return text if isinstance(error, Unbound) else f"{type(error).__name__}: {text}".removesuffix(": ")


class Inspector:
    """`alive` is called whenever our own work has moved on, so that only the user's counts against the time limit."""

    def __init__(self, trace: Trace, alive: Callable[[], None]) -> None:
        self.trace = trace
        self.alive = alive
        self._replay: Replay | None = None
        np.set_printoptions(linewidth=sys.maxsize)
        if np.lib.NumpyVersion(np.__version__) >= "2.0.0":
            np.set_printoptions(legacy="1.25")  # 1.5, and not np.float32(1.5).

    def value(self, place: Place, text: str) -> Value:
        return self._value(self._scope(place), text)

    def focus(self, place: Place, text: str) -> Focus:
        part = self._scope_with_arrays(place).part(text)
        return Focus(part.tensor, part.address)

    def save(self, place: Place, text: str, path: str) -> str:
        values = np.asarray(self._scope_with_arrays(place).evaluate(text))
        if values.dtype.hasobject or values.dtype.kind in "SU":
            raise ValueError(f"{text} is not a tensor or a number")
        return save(values, text, path)

    def first_hit(self, breakpoints: Sequence[Breakpoint], span: Span, backwards: bool) -> Hit | None:
        return next(hits(self.trace, breakpoints, span, backwards, self._confirm, self.alive), None)

    def all_hits(self, breakpoints: Sequence[Breakpoint], texts: Sequence[str]) -> list[tuple[Hit, list[str]]]:
        """With the value of each expression. The list ends at a hit with a problem."""
        found = []
        for hit in hits(self.trace, breakpoints, Span(), confirm=self._confirm, progress=self.alive):
            scope = self._scope_at(hit.cursor(self.trace))
            found.append((hit, [self._value(scope, text).text for text in texts]))
            if hit.problem:
                break
        return found

    def diff(self, place: Place, name: str, text: str) -> Diff:
        """GM is compared as the launch left it. In the reference, the compared array is as the launch found it."""
        scope = self._scope(place)
        cursor, arrays = scope.cursor, scope.cursor.launch.arrays
        wholes = {array.name: Tensor.whole(array) for array in arrays}
        if name in wholes:
            scope.first = wholes
        try:
            part = scope.part(name)
        except Unbound as error:
            raise Unbound(f"{error}; the arrays of this launch are {', '.join(wholes)}") from None
        tensor = part.tensor
        if (part.address, part.layout.shape) != (tensor.address, tensor.shape):
            dense = Tensor(name, tensor.space, part.address, tensor.dtype, part.layout.shape or (1,))
            if dense.layout.span != part.layout.span:
                raise ValueError(f"{name} has gaps; diff takes a tensor, or one stretch of it")
            tensor = dense
        if tensor.space != Space.GM:
            return compare(cursor, tensor, scope.read(tensor), scope.evaluate(text))

        compared = arrays[gm_array(tensor.address)]
        read_now, last = scope.read, len(cursor.launch) - 1

        def read(each: Tensor) -> Array:
            if each.space != Space.GM:
                return read_now(each).copy()
            if not Tensor.whole(compared).holds(each.space, each.address):
                return self._read(cursor, last, each).copy()
            return np.ndarray(each.shape, each.dtype, initial_bytes(compared), each.address - compared.base)

        scope.read = read
        reference = scope.evaluate(text)
        return compare(cursor, tensor, self._read(cursor, last, tensor), reference)

    def _scope(self, place: Place) -> Scope:
        return self._scope_at(Cursor(self.trace, place.launch, place.step, place.between), place.frame)

    def _scope_with_arrays(self, place: Place) -> Scope:
        """The launch's arrays stand in for names that are unbound, as after the kernel has returned."""
        scope = self._scope(place)
        scope.first = {it.name: Tensor.whole(it) for it in scope.cursor.launch.arrays if not scope.binds(it.name)}
        return scope

    def _scope_at(self, cursor: Cursor, frame: int = 0) -> Scope:
        self.alive()
        return Scope(cursor, frame, lambda tensor: self._read(cursor, cursor.executed, tensor))

    def _seek(self, cursor: Cursor, step: int) -> Replay:
        if self._replay is None or self._replay.launch is not cursor.launch:
            self._replay = Replay(cursor.launch)
        self._replay.seek(step, lambda share: self.alive())
        return self._replay

    def _read(self, cursor: Cursor, step: int, tensor: Tensor) -> Array:
        values, _ = self._seek(cursor, step).read(
            tensor.space, cursor.core_of(tensor.space), tensor.address, tensor.layout
        )
        if values.nbytes <= SMALL:  # A copy, since an expression can switch numpy's read-only flag off.
            values = values.copy()
        values.flags.writeable = False
        return values

    def _value(self, scope: Scope, text: str) -> Value:
        try:
            value: Any = scope.evaluate(text)
            small = isinstance(value, np.ndarray) and value.nbytes <= SMALL
            return Value(str(value)[:MAX_TEXT], digest=zlib.crc32(value.tobytes()) if small else 0)
        except BaseException as error:  # The user's `exit()` too.
            return Value(reason(error), failed=True)

    def _confirm(self, hit: Hit) -> Hit | None:
        breakpoint = hit.breakpoint
        if not breakpoint.runs_code:
            return hit
        scope = self._scope_at(hit.cursor(self.trace))
        try:
            if breakpoint.kind == "write" and not self._writes(scope, breakpoint.target):
                return None
            if breakpoint.kind in VALUE_TESTS and not self._writes_any(scope.cursor, VALUE_TESTS[breakpoint.kind]):
                return None
            return hit if not breakpoint.condition or scope.evaluate(breakpoint.condition) else None
        except Unbound:
            return None
        except BaseException as error:
            return replace(hit, problem=f"{breakpoint.spec()}: {reason(error)}")

    def _writes(self, scope: Scope, target: str) -> bool:
        try:
            part = scope.part(target)
        except (IndexError, TypeError):  # Another function may have a smaller tensor, or a number, by this name.
            return False
        return any(
            len(common_runs(use.operand.layout.runs + use.address, part.layout.runs + part.address))
            for use in uses(scope.cursor.launch, scope.cursor.step)
            if use.operand.access.writes and use.operand.space == part.tensor.space
            if use.address < part.address + part.layout.span and part.address < use.address + use.operand.layout.span
        )

    def _writes_any(self, cursor: Cursor, test: Callable[[Array], Array]) -> bool:
        """Unwritten memory reads as NaN. Computing on it in padding is ordinary, until a check says that it matters."""
        for use in uses(cursor.launch, cursor.step):
            operand, layout = use.operand, use.operand.layout
            if operand.access in (Access.WRITE, Access.UPDATE) and layout.dtype.name in TOLERANCES:
                values, state = self._seek(cursor, cursor.step).read(operand.space, cursor.core, use.address, layout)
                found = test(values) & layout.enabled()
                if found.any():
                    matters = any(finding.code == "uninitialized" for finding in self.trace.findings)
                    if matters or (state[found] == State.WRITTEN).any():
                        return True
        return False
