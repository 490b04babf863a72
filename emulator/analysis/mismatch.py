"""Says where the wrong elements of a failed comparison lie: on which cores, in which tiles, and who wrote the first."""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from emulator.analysis.suspected_causes import wrong_offsets
from emulator.isa.hardware import Space
from emulator.isa.layout import Array
from emulator.trace.accesses import Element, array_accesses, earlier_writer, final_writers, last_writer
from emulator.trace.matmul_requests import callers
from emulator.trace.model import GlobalArray, Launch, Mismatch, Trace

MAX_RANGES = 6
ROUNDING = {"float16": 2**-10, "bfloat16": 2**-7, "float32": 2**-23}  # Relative, of one operation.
ROUNDING_STEPS = 8


@dataclass(frozen=True, eq=False)
class Explanation:
    launch: int
    array: GlobalArray
    addresses: Array  # Of the wrong elements, in order.
    expected: Array  # What each should be.
    compared: int
    first: str  # The first wrong element, with both values.
    writer: tuple[int, int] | None  # The launch and the step that wrote it...
    written: bool  # ...or else that wrote the element before it.
    cores: list[int]  # Those that wrote wrong elements.
    tiles: list[int]
    unwritten: int
    only_tails: bool
    facts: list[str]
    help: str


_explained: WeakKeyDictionary[Mismatch, Explanation | None] = WeakKeyDictionary()


def explain(trace: Trace) -> Explanation | None:
    """None unless the script failed on a comparison of an array that a launch wrote."""
    found = trace.failure.mismatch if trace.failure else None
    if found and found not in _explained:
        _explained[found] = _explain(trace, found)
    return _explained[found] if found else None


def _explain(trace: Trace, found: Mismatch) -> Explanation | None:
    if found.place is None or found.place.launch >= len(trace.launches):
        return None
    index, launch = found.place.launch, trace.launches[found.place.launch]
    array = launch.arrays[found.place.array]
    inside = (found.offsets >= 0) & (found.offsets < array.nbytes)
    if not inside.any():
        return None
    addresses, wrong = array.base + found.offsets[inside], found.wrong[inside]
    actual = found.actual.reshape(-1)[wrong]
    expected = (
        np.broadcast_to(found.expected, found.actual.shape)[np.unravel_index(wrong, found.actual.shape)]
        if found.actual.ndim
        else found.expected.reshape(1)
    )
    writers = final_writers(launch, addresses)
    steps = np.unique(writers[writers >= 0])
    cores = np.unique(callers(launch)[steps]).tolist()
    tiles = [tile for tile in np.unique(launch.tile[steps]).tolist() if tile >= 0]
    stores = np.unique(array_accesses(launch, found.place.array).writes().step)
    unwritten = int((writers < 0).sum())
    tails = _tails(launch, array, addresses, writers, stores)
    facts = [*_unwritten(array, addresses, writers), *_by_core_and_tile(launch, cores, tiles, stores), *tails]
    place = np.unravel_index((int(addresses[0]) - array.base) // array.dtype.itemsize, array.shape or (1,))
    first = f"{array.name}[{', '.join(map(str, place))}] is {actual[0]!s}, not {expected[0]!s}"
    help = next(_hints(launch, array, found, actual, expected, steps), "")
    writer, written = _first_writer(
        trace, index, Element(Space.GM, 0, int(addresses[0]), array.dtype.itemsize), int(writers[0])
    )
    return Explanation(
        index,
        array,
        addresses,
        expected,
        found.actual.size,
        first,
        writer,
        written,
        cores,
        tiles,
        unwritten,
        bool(tails),
        facts,
        help,
    )


def _first_writer(trace: Trace, index: int, element: Element, step: int) -> tuple[tuple[int, int] | None, bool]:
    if step >= 0:
        return (index, step), True
    if earlier := earlier_writer(trace, index, element):
        return earlier[:2], True
    # An unwritten element is usually a dropped tail.
    launch = trace.launches[index]
    before = last_writer(launch, Element(Space.GM, 0, element.address - element.size, element.size), len(launch))
    return None if before is None else (index, before), False


def _ranges(numbers: list[int]) -> str:
    """`0, 2 to 5`."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    words = [f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs[:MAX_RANGES]]
    return ", ".join(words) + " and more" * (len(runs) > MAX_RANGES)


def _unwritten(array: GlobalArray, addresses: Array, writers: Array) -> Iterator[str]:
    left = addresses[writers < 0]
    if len(left):
        which = "them" if len(left) == len(addresses) else f"{len(left):,} of them"
        is_tail = left[0] + len(left) * array.dtype.itemsize == array.base + array.nbytes
        yield f"the launch never wrote {which}" + f", at the end of {array.name}" * bool(is_tail)


def _by_core_and_tile(launch: Launch, cores: list[int], tiles: list[int], stores: Array) -> Iterator[str]:
    if not cores:
        return
    all_cores, all_tiles = np.unique(callers(launch)[stores]), np.unique(launch.tile[stores])
    words = []
    if len(all_cores) > 1:
        kind = launch.core_name(cores[0]).split()[0]
        kind += "" if kind == "core" else " core"
        blocks = _ranges(sorted({launch.cores[core].block for core in cores}))
        some = f"{kind}{'s' * (len(cores) > 1)} {blocks} of {len(all_cores)}"
        words.append(f"by {f'all {len(cores)} {kind}s' if len(cores) == len(all_cores) else some}")
    if tiles and len(all_tiles) > 1:
        some = f"tile{'s' * (len(tiles) > 1)} {_ranges(tiles)} of {len(all_tiles)}"
        words.append(f"in {'every tile' if len(tiles) == len(all_tiles) else some}")
    if words:
        yield f"wrong values were written {', '.join(words)}"


def _tails(launch: Launch, array: GlobalArray, addresses: Array, writers: Array, stores: Array) -> list[str]:
    size, written = array.dtype.itemsize, writers >= 0
    if not written.any():
        ends = addresses[np.append(np.diff(addresses) > size, True)] + size
        starts = array_accesses(launch, launch.arrays.index(array)).writes().address
        is_tail = np.isin(ends, [*starts.tolist(), array.base + array.nbytes]).all() and addresses[0] > array.base
        return ["only tails are wrong: each follows a part that was written"] * bool(is_tail)
    steps, first, counts = np.unique(writers[written], return_index=True, return_counts=True)
    start = launch.addresses[launch.first_address[steps]]
    end = start + launch.column(lambda each: each.operands[0].layout.extent if each.operands else 0, np.int64)[steps]
    low = addresses[written][first]
    if ((low > start) & (low + counts * size == end)).all():
        return [f"only tails are wrong: the last {int(counts.max()):,} element{'s' * int(counts.max() > 1)} of a store"]
    last_tile = np.full(len(launch.cores), -1)
    np.maximum.at(last_tile, launch.core[stores], launch.tile[stores])
    if ((launch.tile[steps] == last_tile[launch.core[steps]]) & (launch.tile[steps] > 0)).all():
        return ["only tails are wrong: the last tile of a core"]
    return []


def _hints(
    launch: Launch, array: GlobalArray, found: Mismatch, actual: Array, expected: Array, steps: Array
) -> Iterator[str]:
    yield from wrong_offsets(launch)
    if (rounding := ROUNDING.get(array.dtype.name)) and np.isfinite(actual).all() and np.isfinite(expected).all():
        error = float(np.abs(actual.astype(np.float64) - expected).max())
        scale = np.abs(found.expected[np.isfinite(found.expected)].astype(np.float64)).mean()
        if (
            np.abs(actual.astype(np.float64) - expected)
            <= ROUNDING_STEPS * rounding * np.maximum(np.abs(expected), scale)
        ).all():
            yield (
                f"the largest error is {error:.2g}, which rounding to {array.dtype.name} can explain: allow a tolerance"
                f" of about {ROUNDING_STEPS * rounding:.0e}" + ", or compute in float32" * (array.dtype.itemsize < 4)
            )
    if len(steps) and (mode := launch.instruction_at(int(steps[0])).atomic):
        yield f"the store is an atomic {mode}, so the result depends on what {array.name} held before"
