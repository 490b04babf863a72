"""`race` and `cross-core-race`: conflicts that nothing orders."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from emulator.checks.conflicts import Conflicts
from emulator.checks.order import Order
from emulator.checks.scalar_cache import incoherent
from emulator.isa.cube.mmad import SMALL_MMAD
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import CubeInstruction, Instruction
from emulator.isa.layout import Array, common_runs, without
from emulator.isa.scalar import CACHE_LINE
from emulator.isa.soft_barrier import BarrierCopy
from emulator.isa.sync import FIRST_RESERVED_ID, InitBuffer, QueueCall, Sync
from emulator.machine.guards.report import related
from emulator.trace.accesses import array_accesses, uses
from emulator.trace.finding import Bytes, Finding, Severity, explained_bytes
from emulator.trace.matmul_requests import callers, requests
from emulator.trace.model import Launch, gm_array

CAUSES = ("out-of-bounds", "use-after-free", "queue-misuse")  # A race on the bytes of these is only a consequence.
MAX_COMPARED = 256  # Pairs of a finding whose values are compared.


@dataclass(frozen=True)
class RaceEnd:
    """One end of a race."""

    launch: Launch
    pairs: Conflicts
    row: int

    @property
    def step(self) -> int:
        return int(self.pairs.accesses.step[self.row])

    @property
    def instruction(self) -> Instruction:
        return self.launch.instruction_at(self.step)

    @property
    def pipe(self) -> str:
        return self.instruction.pipe.name

    @property
    def core(self) -> str:
        return self.launch.core_name(callers(self.launch)[self.step])

    @property
    def writes(self) -> bool:
        return self.pairs.operand(self.row).access.writes

    @property
    def name(self) -> str:
        index = self.instruction.operands.index(self.pairs.operand(self.row))
        return self.instruction.operand_name(index, self.launch.site_at(self.step))

    @property
    def description(self) -> str:
        return f"{self.instruction.name} {'writes' if self.writes else 'reads'} {self.name}"


class Races:
    """Sorts a launch's conflicts. Each column has a row per pair."""

    def __init__(self, order: Order, pairs: Conflicts) -> None:
        self.launch = launch = order.launch
        self.order, self.pairs = order, pairs
        self.earlier, self.later = earlier, later = pairs.accesses.step[pairs.earlier], pairs.accesses.step[pairs.later]
        racing = ~_ordered_by_hardware(launch, earlier, later)
        self.in_gm = pairs.accesses.column(lambda each: each.space is Space.GM, bool)[pairs.later]
        crosses, request = launch.core[earlier] != launch.core[later], requests(launch)[later]
        # A cube core may take its two vector cores' requests in either order. So its steps for different vector cores
        # are ordered only if the earlier step ends before the later request is sent.
        shares_cube = ~crosses & self.in_gm & (request >= 0) & (callers(launch)[earlier] != callers(launch)[later])
        racing[racing] = ~order.holds(earlier[racing], np.where(shares_cube, request, later)[racing])
        racing &= ~(crosses & np.isin(earlier, launch.polls))  # A poll that came too early is made again.
        self.racing: Array = racing
        self.crosses: Array = crosses | shares_cube


def races(
    launch: Launch, pairs: Conflicts, so_far: list[Finding], changes: dict[int, tuple[int, int]]
) -> Iterator[Finding]:
    return race_findings(Races(Order(launch), pairs), so_far, changes)


def race_findings(races: Races, so_far: list[Finding], changes: dict[int, tuple[int, int]]) -> Iterator[Finding]:
    launch, pairs, order, earlier, later = races.launch, races.pairs, races.order, races.earlier, races.later
    racing, crosses, in_gm = races.racing.copy(), races.crosses, races.in_gm
    unwritten, stale = incoherent(launch, pairs, order, np.flatnonzero(~racing))
    for cause in so_far:
        if cause.code in CAUSES and cause.severity == "error":
            here = np.array([(site.file, site.line) == (cause.file, cause.line) for site in launch.sites], bool)
            rows = np.flatnonzero(
                racing & (here[launch.site[earlier]] | here[launch.site[later]]) & (later + 1 >= cause.met)
            )
            racing[rows] = False
            racing[[row for row in rows[:MAX_COMPARED] if _has_own_cause(races, row, cause, here)]] = True
    if racing.any():
        # Where the cores race anyway, a barrier between one core's stores is beside the point.
        has_cross_core_race = np.zeros(len(launch.sites), bool)
        has_cross_core_race[launch.site[np.append(earlier[racing & crosses], later[racing & crosses])]] = True
        same_pipe = ~crosses & in_gm & (launch.pipe[earlier] == launch.pipe[later])
        racing &= ~(same_pipe & (has_cross_core_race[launch.site[earlier]] | has_cross_core_race[launch.site[later]]))
    kinds: list[tuple[Array, Callable[[list[tuple[RaceEnd, RaceEnd]]], Finding]]] = [
        (_root_causes(order, np.flatnonzero(racing & ~crosses), earlier, later), lambda ends: _race(*ends[0])),
        (np.flatnonzero(racing & crosses), lambda ends: _cross_core_race(ends, changes)),
        (unwritten, lambda ends: _cache_race(*ends[0], written_back=False)),
        (np.setdiff1d(stale, unwritten), lambda ends: _cache_race(*ends[0], written_back=True)),
    ]
    for rows, describe in kinds:
        rows = rows[np.argsort(later[rows], kind="stable")]
        lines = launch.site[later[rows]].astype(np.int64) * len(Pipe) + launch.pipe[earlier[rows]]
        for line in np.unique(lines):
            its = rows[lines == line]
            ends = zip(pairs.earlier[its[:MAX_COMPARED]], pairs.later[its[:MAX_COMPARED]], strict=True)
            finding = describe(
                [(RaceEnd(launch, pairs, first), RaceEnd(launch, pairs, second)) for first, second in ends]
            )
            finding.count = len(np.unique(later[its]))
            if finding.severity == "error" or not _in_barrier_workspace(launch, finding.bytes):
                yield finding


def _in_barrier_workspace(launch: Launch, marked: Bytes | None) -> bool:
    """Every core is meant to zero all of it."""
    for step in np.flatnonzero(launch.column(lambda each: isinstance(each, BarrierCopy), bool))[:MAX_COMPARED]:
        if marked and any(marked.start <= use.address < marked.end for use in uses(launch, step)):
            return marked.space is Space.GM
    return False


def _has_own_cause(races: Races, row: int, cause: Finding, at_cause: Array) -> bool:
    """Whether a race at the line of another finding takes in bytes which that one does not explain."""
    launch, pairs = races.launch, races.pairs
    shared = common_runs(pairs.runs(pairs.earlier[row]), pairs.runs(pairs.later[row]))
    space, known = pairs.operand(pairs.later[row]).space, explained_bytes(cause)
    for step in (int(races.earlier[row]), int(races.later[row])):
        if at_cause[launch.site[step]]:
            if step not in known and (not known or len(cause.repeats) + 1 < cause.count):
                return False
            for marked in known.get(step, ()):
                shared = without(shared, marked.start, marked.end) if marked.space is space else shared
    return bool(len(shared))


def _ordered_by_hardware(launch: Launch, earlier: Array, later: Array) -> Array:
    def is_large_product(each: Instruction) -> bool:
        return isinstance(each, CubeInstruction) and -(-each.m // 16) * -(-each.n // 16) >= SMALL_MMAD

    on_vector = ~np.array([core.cube for core in launch.cores])[launch.core[later]]
    own: Array = (launch.pipe[earlier] == Pipe.S) & on_vector & (launch.auto_sync or launch.insert_sync)
    own |= (launch.pipe[later] == Pipe.M) & launch.column(is_large_product, bool)[earlier]
    own |= (launch.pipe[later] == Pipe.FIX) & launch.column(
        lambda each: any(it.space is Space.FB and it.access.writes for it in each.operands), bool
    )[earlier]
    own &= launch.core[earlier] == launch.core[later]
    return own


def _root_causes(order: Order, rows: Array, earlier: Array, later: Array) -> Array:
    """Leave out the races that the flag for an earlier one would order too."""
    launch = order.launch
    for same_event in (True, False):
        first, second = earlier[rows], later[rows]
        lane = launch.core[first].astype(np.int64) * len(Pipe) + launch.pipe[first]
        group = lane * len(Pipe) + launch.pipe[second] * same_event
        by_time = np.lexsort((-first, second, group))
        rows, first, second, group = rows[by_time], first[by_time], second[by_time], group[by_time]
        follows = (group[1:] == group[:-1]) & (first[1:] < second[:-1])
        if not same_event:
            follows &= order.holds(second[:-1], second[1:])
        rows = np.delete(rows, np.flatnonzero(follows) + 1)
    return rows


def _shared(first: RaceEnd, second: RaceEnd) -> Array:
    return common_runs(first.pairs.runs(first.row), second.pairs.runs(second.row))


def _finding(
    code: str, severity: Severity, message: str, help: str, first: RaceEnd, second: RaceEnd, note: str
) -> Finding:
    launch, shared = first.launch, _shared(first, second)
    span = shared if len(shared) else second.pairs.runs(second.row)
    site = launch.site_at(second.step)
    return Finding(
        code,
        severity,
        message,
        help,
        site.file,
        site.line,
        (related(launch.site_at(first.step), note, first.step),),
        step=second.step,
        bytes=Bytes(second.pairs.operand(second.row).space, int(span[0, 0]), int(span[-1, 1])),
        met=second.step + 0.5,
    )


def _race(first: RaceEnd, second: RaceEnd) -> Finding:
    launch, shared = first.launch, _shared(first, second)
    if not len(shared):
        return _shared_line_race(first, second)
    line, space = launch.site_at(first.step).line, second.pairs.operand(second.row).space
    doing = "writing" if first.writes else "reading"
    message = (
        f"{second.description} on {second.pipe} while {first.instruction.name} at line {line} may still be {doing} it"
        f" on {first.pipe} ({int(np.diff(shared).sum()):,} bytes of {space.name}, {second.core})"
    )
    severity: Severity = "error"
    if first.pipe == second.pipe:
        help = f"put api::pipe_barrier(api::PipeID.PIPE_{first.pipe}) between the two"
        severity = "error" if first.instruction.pipe is Pipe.V else "warning"
    else:
        help = _flag_advice(first, second)
        if launch.insert_sync:
            help = "insert_sync deletes flags and orders only queue and LocalTensorAuto tensors: use one of those"
        elif advice := _queue_advice(first, second, space, int(shared[0, 0])):
            help = f"{advice}; or {help}"
    return _finding("race", severity, message, help, first, second, f"{first.description} on {first.pipe} here")


def _flag_advice(first: RaceEnd, second: RaceEnd) -> str:
    """With an id that collides with none of the kernel's own."""
    pipes, event = (first.instruction.pipe, second.instruction.pipe), f"api::HardEvent.{first.pipe}_{second.pipe}"
    calls = first.launch.instructions
    if any(isinstance(each, InitBuffer) for each in calls):
        pair = f"api::set_flag({event}, e) and api::wait_flag({event}, e)"
        return f"put {pair} before this line, after e = api::get_tpipe_ptr().alloc_event_id({event})"
    used = {each.flag_id for each in calls if isinstance(each, Sync) and each.event == pipes}
    flag_id = next((each for each in range(FIRST_RESERVED_ID) if each not in used), 0)
    return f"put api::set_flag({event}, {flag_id}) and api::wait_flag({event}, {flag_id}) before this line"


def _queue_advice(first: RaceEnd, second: RaceEnd, space: Space, address: int) -> str:
    launch = first.launch
    allocs = np.flatnonzero(launch.column(lambda each: each.name == "alloc_tensor", bool)[: second.step])
    allocs = allocs[launch.core[allocs] == launch.core[second.step]][::-1]
    for number in dict.fromkeys(launch.instruction[allocs].tolist()):  # The latest first: pools reuse addresses.
        if isinstance(call := launch.instructions[number], QueueCall) and call.event:
            buffer, forward = call.buffer, call.event[::-1]
            if buffer.space is space and buffer.address <= address < buffer.address + buffer.size:
                if forward == (first.instruction.pipe, second.instruction.pipe):
                    return f"pass the tensor through {buffer.owner}.enque and {buffer.owner}.deque in between"
                if call.event == (first.instruction.pipe, second.instruction.pipe):
                    if (allocs[launch.instruction[allocs] == number] > first.step).any():
                        return ""  # The first access was through another owner of these bytes.
                    return f"call {buffer.owner}.free_tensor and {buffer.owner}.alloc_tensor in between"
                pipes = f"{forward[0].name} with {forward[1].name}"
                return f"use another queue, as {buffer.owner} is {buffer.position} and orders only {pipes}"
    return ""


def _same_values(first: RaceEnd, second: RaceEnd, changes: dict[int, tuple[int, int]]) -> bool:
    shared, changed = _shared(first, second), changes.get(second.step)
    if not (first.writes and second.writes and changed and len(shared)) or second.instruction.atomic:
        return False
    return not len(common_runs(shared, np.array([changed]))) or changed[0] == changed[1]


def _cross_core_race(ends: list[tuple[RaceEnd, RaceEnd]], changes: dict[int, tuple[int, int]]) -> Finding:
    harmful = next((pair for pair in ends if not _same_values(*pair, changes)), None)
    first, second = harmful or ends[0]
    launch, shared = first.launch, _shared(first, second)
    array = launch.arrays[gm_array(int(second.pairs.accesses.address[second.row]))]
    other = f"{first.core} at line {launch.site_at(first.step).line}"
    if not len(shared):
        message = (
            f"{second.description} on {second.core}, in a {CACHE_LINE}-byte cache line of {array.name} that {other}"
            " also writes; set_value writes whole lines back, so one of the two is lost"
        )
        help = f"give each core whole {CACHE_LINE}-byte lines, or store from UB with data_copy_pad"
    else:
        low, high = (int(end - array.base) // array.dtype.itemsize for end in (shared[0, 0], shared[-1, 1] - 1))
        elements = f"elements {low:,} to {high:,}" if high > low else f"element {low:,}"
        does = ("also " if first.writes == second.writes else "") + ("writes" if first.writes else "reads")
        message = f"{second.description} on {second.core}: {elements} of {array.name}, which {other} {does}"
        message += ", with nothing to order the two" if harmful else "; the values are equal, so the work is repeated"
        help = _cross_core_advice(first, second)
        if _lacks_block_offset(first, second):
            help = (
                "every core starts at the same element: add api::get_block_idx() times one core's length to the offset"
            )
    note = f"{first.description} on {first.core} here"
    return _finding("cross-core-race", "error" if harmful else "warning", message, help, first, second, note)


def _lacks_block_offset(first: RaceEnd, second: RaceEnd) -> bool:
    """Whether all cores start at one address, and leave most of the array alone."""
    if not (first.writes and second.writes) or first.launch.site[first.step] != first.launch.site[second.step]:
        return False
    launch, index = first.launch, gm_array(int(second.pairs.accesses.address[second.row]))
    writes = array_accesses(launch, index).writes()
    starts = writes.address[np.unique(launch.core[writes.step], return_index=True)[1]]
    return bool((starts == starts[0]).all() and 2 * (writes.end.max() - starts[0]) <= launch.arrays[index].nbytes + 64)


def _cross_core_advice(first: RaceEnd, second: RaceEnd) -> str:
    launch = first.launch
    on_cube = [launch.cores[callers(launch)[end.step]].cube for end in (first, second)]
    for_matmul = requests(launch)[first.step] >= 0
    if first.writes and second.writes and bool(first.instruction.atomic) == bool(second.instruction.atomic):
        if for_matmul:
            return "give each vector core its own block of C, or sum with en_atomic=1"
        return "give each core its own range (data_copy_pad stores a tail exactly), or sum with set_atomic_add"
    if for_matmul and first.core == second.core:
        return "wait for the Matmul first, with sync=True or wait_iterate_all()"
    if not any(on_cube):
        return "put api::sync_all() between the two, where every vector core reaches it"
    return (
        f"follow the access that must come first with api::cross_core_set_flag(id, {0 if all(on_cube) else 2}, pipe),"
        f" naming its pipe (here PIPE_{first.pipe} or PIPE_{second.pipe}), and wait for that flag before the other"
    )


def _cache_race(first: RaceEnd, second: RaceEnd, written_back: bool) -> Finding:
    if first.core == second.core and not len(_shared(first, second)):
        return _shared_line_race(first, second)
    line, elsewhere = first.launch.site_at(first.step).line, first.core != second.core
    where = f"line {line}" + (f" on {first.core}" if elsewhere else "")
    if written_back:
        message = f"{second.description} from a cache line that {second.core} loaded before {where} wrote to GM"
    else:
        message = f"{second.description} on {second.core}, while what {where} wrote is still in the scalar unit's cache"
    help = "call api::data_cache_clean_and_invalid(api::CacheLine.ENTIRE_DATA_CACHE, tensor) "
    help += "just before this line" if written_back else f"after line {line}"
    code = "cross-core-race" if elsewhere else "race"
    return _finding(code, "error", message, help, first, second, f"{first.description} on {first.pipe} here")


def _shared_line_race(first: RaceEnd, second: RaceEnd) -> Finding:
    message = (
        f"{second.description} in a {CACHE_LINE}-byte cache line that {first.instruction.name} at line"
        f" {first.launch.site_at(first.step).line} also writes; set_value writes its whole line back, over the copy"
    )
    help = (
        f"keep the two in different {CACHE_LINE}-byte lines; or put api::data_cache_clean_and_invalid and"
        " api::pipe_barrier between them"
    )
    return _finding("race", "error", message, help, first, second, f"{first.description} on {first.pipe} here")
