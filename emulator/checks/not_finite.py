"""`not-finite`: an inf or a NaN that a step made from finite inputs, and that is in the launch's result.

A clean launch costs one look at its outputs. Otherwise a few such elements are followed back on a replay.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from emulator.checks.follow import follow
from emulator.isa.hardware import Space
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array, Layout
from emulator.isa.vector.elementwise import Cast
from emulator.isa.vector.reductions import Reduction
from emulator.machine.guards.report import related
from emulator.trace.accesses import (
    Element,
    Use,
    array_accesses,
    final_writers,
    inputs,
    last_writer,
    uses,
    written_arrays,
)
from emulator.trace.finding import Bytes, Finding
from emulator.trace.memories import InitialBytes
from emulator.trace.model import Launch, gm_array
from emulator.trace.replay import Replay, State
from emulator.trace.scalar_sources import scalar_reads

# By type: the bits of its exponent, which are all set in an inf and a NaN, and its largest number.
FLOATS = {"float16": (0x7C00, "65,504"), "bfloat16": (0x7F80, "3.4e38"), "float32": (0x7F800000, "3.4e38")}
MAX_SAMPLES = 12
MAX_HOPS = 1000
NEAR_STEPS = 200
SHORT_LAUNCH = 20_000  # Steps. In a longer one, replaying to the last stores is not worth its time.
SUM = "it makes this sum infinite"
TO_INTEGER = "it becomes an integer here, which then means nothing"
TO_ZERO = "a division by it gives 0 here"
CONSTANT = re.compile(r"(?i:inf|nan)|^[^a-z]*$")  # By its spelling.
DIVISIONS = ("reciprocal", "rsqrt", "div", "ln", "log")


@dataclass(frozen=True)
class Origin:
    step: int
    element: Element
    value: float
    inputs: list[float]


def not_finite(launch: Launch, initial: InitialBytes, results: list[Array], overflows: list[int]) -> Iterator[Finding]:
    """`results` has the bytes of each GM array after the launch, and `overflows` some steps that overflowed."""
    samples = sorted(each for index in written_arrays(launch) for each in _samples(launch, index, results[index]))
    overflows = [step for step in dict.fromkeys(overflows) if step >= 0 and _may_spoil(launch.instruction_at(step))]
    overflows = overflows[:MAX_SAMPLES]
    sinks = _sinks_after(launch, overflows)
    if not samples and not sinks:
        return
    search, lines = Search(launch, initial, overflows), set()

    def traced(stored: list[tuple[int, int, int]]) -> list[tuple[Origin, int, str]]:
        candidates = _in_results(launch, stored)
        return [(origin, step, outcome) for step, at, outcome in candidates if (origin := search.origin(step, at))]

    found = traced(samples[:MAX_SAMPLES])
    if samples and not found:  # An overflow may be lost among the infinities of a mask.
        found = traced(list(search.stored_overflows()))
    found += [(lost[0], sink, lost[1]) for sink in sinks if (lost := search.swallowed(sink))]
    for origin, step, outcome in found:
        if launch.site[origin.step] not in lines:
            lines.add(launch.site[origin.step])
            yield _finding(launch, origin, step, outcome)


def _may_spoil(instruction: Instruction) -> bool:
    """An exp may overflow on purpose, as in a sigmoid."""
    return instruction.name != "exp" and any(each.layout.dtype.name in FLOATS for each in instruction.operands[:1])


def _sink(instruction: Instruction) -> str:
    """What a step does with an inf or a NaN, if the result of that can look like any other number."""
    if isinstance(instruction, Reduction) and instruction.op == "sum":
        return SUM
    if isinstance(instruction, Cast) and instruction.operands[0].layout.dtype.kind in "iu":
        return TO_INTEGER * (instruction.operands[1].layout.dtype.name in FLOATS)
    return TO_ZERO * (instruction.name in ("div", "reciprocal", "rsqrt") and bool(instruction.operands))


def _sinks_after(launch: Launch, overflows: list[int]) -> list[int]:
    if not overflows:
        return []
    kinds, found = launch.column(lambda each: ("", SUM, TO_INTEGER, TO_ZERO).index(_sink(each)), np.int8), set()
    for step in overflows:
        steps = launch.steps_of(int(launch.core[step]))[launch.number(step) - 1 :][:NEAR_STEPS]
        for kind in (1, 2, 3):
            found.update(steps[kinds[steps] == kind][:4].tolist())
    return sorted(found)


def _in_results(launch: Launch, samples: list[tuple[int, int, int]]) -> Iterator[tuple[int, Element, str]]:
    for step, address, size in samples:
        array = launch.arrays[gm_array(address)]
        outcome = f"it reaches element {(address - array.base) // size:,} of {array.name} here"
        yield step, Element(Space.GM, 0, address, size), outcome


def _samples(launch: Launch, index: int, data: Array) -> Iterator[tuple[int, int, int]]:
    """The writer, the address and the size of the first and last NaN, inf and -inf that each statement stored."""
    writes, base = array_accesses(launch, index).writes(), launch.arrays[index].base
    for dtype in {writes.operands[each].layout.dtype for each in np.unique(writes.operand)}:
        if dtype.name not in FLOATS:
            continue
        its = writes.where(writes.column(lambda operand: operand.layout.dtype == dtype, bool))  # noqa: B023
        size, exponent = dtype.itemsize, FLOATS[dtype.name][0]
        start, end = max(int(its.address.min()) - base, 0), min(int(its.end.max()) - base, len(data))
        bits, sign = data[start : start + max(end - start, 0) // size * size].view(f"u{size}"), 1 << 8 * size - 1
        if bits.max(initial=0) < sign | exponent and bits.view(f"i{size}").max(initial=0) < exponent:
            continue
        found = np.flatnonzero(bits & exponent == exponent)
        addresses = base + start + found * size
        writers = final_writers(launch, addresses)
        kinds = np.where(bits[found] & sign - 1 == exponent, 1 + (bits[found] >= sign), 0)
        rows = np.flatnonzero(np.isin(writers, its.step))
        rows = rows[np.argsort(writers[rows], kind="stable")]
        for order in (rows, rows[::-1])[: 1 + (len(launch) < SHORT_LAUNCH)]:
            for row in order[np.unique(launch.site[writers[order]] * 3 + kinds[order], return_index=True)[1]]:
                yield int(writers[row]), int(addresses[row]), size


class Search:
    def __init__(self, launch: Launch, initial: InitialBytes, overflows: list[int]) -> None:
        self.launch, self.replay, self._overflows = launch, Replay(launch, initial), overflows
        self._seen: set[tuple[int, Element]] = set()

    def swallowed(self, step: int) -> tuple[Origin, str] | None:
        """An inf or a NaN that spoils a result at this step, though that result may end up finite."""
        launch, outcome = self.launch, _sink(self.launch.instruction_at(step))
        use = uses(launch, step)[0 if outcome == SUM else -1]
        writer = (
            step if outcome == SUM else int(launch.steps_of(int(launch.core[step]))[max(launch.number(step) - 2, 0)])
        )
        bad = self._where(writer, use, np.isinf if outcome != TO_INTEGER else lambda values: ~np.isfinite(values))
        if not len(bad) or not follow(launch, writer, use.operand.space, _runs(use, bad)):
            return None
        element = self._element(step, use, bad)
        last = last_writer(launch, element, writer)
        if last is None or not (origin := self.origin(last, element)):
            return None
        overflowed = np.isinf(origin.value) and not (
            launch.instruction_at(origin.step).name in DIVISIONS and origin.inputs[-1] == 0
        )
        if outcome == TO_INTEGER and overflowed:  # It saturates, as a large number would.
            return None
        since = launch.steps_of(int(launch.core[step]))
        since = since[(since >= origin.step) & (since < step)]
        names = {launch.instruction_at(each).name for each in [*since[-NEAR_STEPS:].tolist(), step]}
        if outcome == TO_ZERO and (not overflowed or "exp" in names or not names & {"sqrt", "rsqrt"}):
            return None  # The 0 is the limit that is meant, or is as good as the true quotient.
        return origin, outcome

    def stored_overflows(self) -> Iterator[tuple[int, int, int]]:
        """As `_samples`, for the elements that these steps have made infinite."""
        launch = self.launch
        for step in self._overflows:
            target, *sources = uses(launch, step)
            made = np.isinf(self._values(step, target))
            for source in sources:
                if source.operand.layout.shape == made.shape:
                    made &= np.isfinite(self._values(step - 1, source, step))
            bad = target.address + target.operand.layout.offsets()[made & target.operand.layout.enabled()]
            if target.operand.space is Space.GM or not len(bad):
                continue
            if (path := follow(launch, step, target.operand.space, _runs(target, bad))) and len(path.stored):
                yield path.end, int(path.stored[0]), launch.instruction_at(path.end).operands[0].layout.dtype.itemsize

    def _values(self, after: int, use: Use, step: int | None = None) -> Array:
        self.replay.seek(after)
        core = int(self.launch.core[after if step is None else step])
        return self.replay.read(use.operand.space, core, use.address, use.operand.layout)[0]

    def _where(self, after: int, use: Use, test: Callable[[Array], Array]) -> Array:
        """The addresses of an operand's elements that pass a test."""
        layout = use.operand.layout
        if layout.dtype.name not in FLOATS:
            return np.zeros(0, np.int64)
        found: Array = use.address + layout.offsets()[test(self._values(after, use)) & layout.enabled()]
        return found

    def _element(self, step: int, use: Use, addresses: Array) -> Element:
        core = int(self.launch.core[step])
        return Element(use.operand.space, core, int(addresses[0]), use.operand.layout.dtype.itemsize)

    def _first_infinity(self, step: int) -> Element | None:
        """In a step's target."""
        target = uses(self.launch, step)[0]
        found = self._where(step, target, np.isinf)
        return self._element(step, target, found) if len(found) else None

    def _shortcuts(self, step: int) -> list[tuple[int, Element]]:
        """The steps before `step` that overflowed, each with its first inf.

        The search jumps to these when a chain of inputs, such as a running sum's, is too long to follow.
        """
        found = ((each, self._first_infinity(each)) for each in self._overflows if each < step)
        return [(each, element) for each, element in found if element]

    def origin(self, step: int, element: Element) -> Origin | None:
        """None if it comes from the host, a constant, or unwritten data, which has its own finding."""
        pending, limit = [(step, element)], len(self._seen) + MAX_HOPS
        while pending and len(self._seen) < min(limit + NEAR_STEPS, 3 * MAX_HOPS):
            if len(self._seen) == limit:
                pending = [each for each in self._shortcuts(step) if each not in self._seen] or pending
            step, element = hop = pending.pop()
            if hop in self._seen:
                continue
            self._seen.add(hop)
            read = [(step, *each) for each in inputs(self.launch, step, element, partial(self._read, step), True)]
            scalar = self.launch.values.get(step)
            given = scalar if isinstance(scalar, tuple) else (scalar,)
            scalars = [float(each) for each in given if isinstance(each, float | np.floating)]
            if not np.isfinite(scalars).all():
                read += self._scalar_source(step)
            values = [self._value(at - 1, at, use, address) for at, use, address in read]
            if any(state != State.WRITTEN for _, state in values):
                continue
            numbers = [value for value, _ in values] + scalars
            # Report a muls or axpy whose own scalar is inf or NaN, but not a -inf that gives -inf: that masks scores.
            bad_factor = self.launch.instruction_at(step).name in ("muls", "axpy") and all(
                at == step for at, *_ in read
            )
            if not read and self._is_computed(step, scalars):
                return Origin(step, element, scalars[-1], scalars)
            if np.isfinite(numbers).all() or (bad_factor and np.isfinite(numbers[:-1]).all()):
                target = next(use for use in uses(self.launch, step) if _holds(use, element))
                value, state = self._value(step, step, target, element.address)
                if state == State.WRITTEN and not np.isfinite(value) and read and not value == numbers[-1] == -np.inf:
                    return Origin(step, element, value, numbers)
            for (at, use, address), (value, _) in zip(read, values, strict=True):
                source = Element(
                    use.operand.space, int(self.launch.core[at]), address, use.operand.layout.dtype.itemsize
                )
                if not np.isfinite(value) and (writer := last_writer(self.launch, source, at - 1)) is not None:
                    pending.append((writer, source))
        return None

    def _is_computed(self, step: int, scalars: list[float]) -> bool:
        """Whether a fill's inf or NaN comes from a 0 that the scalar unit has just read, or a NaN from a negative."""
        if not scalars or np.isfinite(scalars[-1]) or scalars[-1] == -np.inf:
            return False
        argument = self.launch.site_at(step).argument(self.launch.instruction_at(step).name, 1, "scalar") or ""
        if CONSTANT.search(argument):
            return False
        reads = [(at, uses(self.launch, at)[0]) for at in scalar_reads(self.launch, step)[-2:].tolist()]
        read = [
            self._value(at, at, use, use.address)[0] for at, use in reads if use.operand.layout.dtype.name in FLOATS
        ]
        return any(value == 0 or (value < 0 and np.isnan(scalars[-1])) for value in read)

    def _scalar_source(self, step: int) -> list[tuple[int, Use, int]]:
        """The latest of the last few scalar reads that gave no finite number."""
        for at in scalar_reads(self.launch, step)[:-17:-1].tolist():
            (use,) = uses(self.launch, at)
            if not np.isfinite(self._value(at, at, use, use.address)[0]):
                return [(at, use, use.address)]
        return []

    def _read(self, step: int, use: Use) -> Array:
        return self._values(step - 1, use, step)

    def _value(self, after: int, step: int, use: Use, address: int) -> tuple[float, int]:
        """Of an element of a step's operand, with its State. Of a sort record, the score."""
        self.replay.seek(after)
        dtype: np.dtype[Any] = use.operand.layout.dtype if use.operand.score is None else use.operand.score
        address -= (address - use.address) % use.operand.layout.dtype.itemsize
        values, state = self.replay.read(
            use.operand.space, int(self.launch.core[step]), address, Layout.dense(dtype, 1)
        )
        return float(values[0]), int(state.max())


def _runs(use: Use, addresses: Array) -> Array:
    return np.stack([addresses, addresses + use.operand.layout.dtype.itemsize], axis=1)


def _holds(use: Use, element: Element) -> bool:
    operand = use.operand
    return (
        operand.access.writes
        and operand.space == element.space
        and bool(use.covers(np.array(element.address), element.size))
    )


def _cause(instruction: Instruction, origin: Origin, dtype: str) -> tuple[str, str]:
    """Why, and what to do."""
    name, last = instruction.name, origin.inputs[-1]
    if not np.isfinite(last):
        return f"its scalar is {last} in {dtype}", "check the scalar for a division by 0, and that its type can hold it"
    if name in DIVISIONS and last == 0:
        what = f"it divides {origin.inputs[0]:.6g} by 0" if name == "div" else "its input is 0"
        return what, "keep that input away from 0 first, with api::maxs or by adding a small epsilon"
    mixes = isinstance(instruction, Reduction) or instruction.operands[0].space is Space.L0C
    inputs = " and ".join(f"{value:.6g}" for value in origin.inputs)
    if np.isnan(origin.value) and not mixes:
        return f"it is not defined for {inputs}", "bring the input into range first, as with api::maxs or api::abs"
    if dtype not in FLOATS:
        return "the result is out of range", "check the inputs' range"
    given = "" if mixes else f" for {inputs}"
    help = "subtract the maximum before exp" if name == "exp" else "scale the inputs down first"
    wider = "; or compute in float32, after api::cast" if dtype == "float16" and name != "cast" else ""
    return f"the result{given} is beyond {dtype}'s {FLOATS[dtype][1]}", help + wider


def _finding(launch: Launch, origin: Origin, end: int, outcome: str) -> Finding:
    instruction, site, element = launch.instruction_at(origin.step), launch.site_at(origin.step), origin.element
    target = next(use for use in uses(launch, origin.step) if _holds(use, element))
    dtype = target.operand.layout.dtype
    why, help = _cause(instruction, origin, dtype.name)
    index = (element.address - target.address) // dtype.itemsize
    where = f"element {index:,} of {instruction.operand_name(target.index, site)}"
    return Finding(
        "not-finite",
        "warning",
        f"{instruction.name} makes {'NaN' if np.isnan(origin.value) else origin.value} in {where}: {why}"
        f" ({launch.core_name(int(launch.core[origin.step]))})",
        help,
        site.file,
        site.line,
        (related(launch.site_at(end), outcome, end),) * (end != origin.step),
        step=origin.step,
        bytes=Bytes(element.space, element.address, element.address + element.size),
        met=end + 1,
    )
