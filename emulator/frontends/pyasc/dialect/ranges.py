"""`asc.static_range`, and `range` as the device runs it."""

from collections.abc import Iterator
from typing import Any

from emulator.api.scalars import NUMBERS
from emulator.frontends.pyasc.dialect.arithmetic import operand
from emulator.frontends.pyasc.dialect.portability import miscompiled, not_portable
from emulator.frontends.pyasc.dialect.scalars import Int32, is_runtime

RUN_TIME_BOUND = not_portable(
    "pyasc unrolls a static_range, so its bounds must be known at compile time", "write `range` for a run-time bound"
)
COUNTDOWN = miscompiled(
    "this loop never counts down: pyasc tests `i < stop` whatever the step, so its body is skipped, here as on a chip",
    "count up and turn the index round: `for k in range(n):`, then `i = n - 1 - k`",
)


class static_range:
    """An unrolled loop, whose index is a compile-time int."""

    def __init__(self, *bounds: Any) -> None:
        if not 1 <= len(bounds) <= 3:
            raise TypeError(f"a range takes 1 to 3 arguments, not {len(bounds)}")
        self.start, self.stop, self.step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]

    def __iter__(self) -> Iterator[int]:
        if any(map(is_runtime, (self.start, self.stop, self.step))):
            RUN_TIME_BOUND.give()
        return iter(range(self.start, self.stop, self.step))


class device_range(static_range):
    """A loop on the device: its index is an int32, and it goes on while that is below `stop`."""

    def __iter__(self) -> Iterator[int]:
        start, stop, step = map(_bound, (self.start, self.stop, self.step))
        if step > 0:
            return map(Int32, range(start, stop, step))
        if start < stop:
            raise ValueError(f"range({start}, {stop}, {step}) never ends on the device, which tests `i < stop`")
        if start > stop and step:
            COUNTDOWN.give()
        return iter(())


def _bound(value: Any) -> int:
    if type(value) is Int32 or (type(value) is int and Int32.low <= value <= Int32.high):
        return int(value)
    if not isinstance(value, NUMBERS):
        raise TypeError(f"a range takes numbers, not {type(value).__name__}")
    return int(operand(value, Int32, lambda: "a range"))
