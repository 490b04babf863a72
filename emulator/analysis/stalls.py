"""Why a pipe stood still."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from emulator.analysis.lanes import busy_intervals, is_sync, is_wait, issue_of, steps_on
from emulator.analysis.words import PIPE_NAMES, call_at, call_name, cycles_text, line_name
from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.isa.sync import QueueCall, Sync
from emulator.timing.costs import QUEUE_DEPTH
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

SCALAR_WINDOW = 4096  # How many steps to look back for the line that kept the scalar unit busy.


class Reason(Enum):
    BUFFER = "buffer"
    FLAG = "flag"
    BARRIER = "barrier"
    DATA = "data"  # Ordered by the compiler's auto-sync, or by the call itself.
    FULL_QUEUE = "full queue"
    SCALAR = "scalar work"  # It had not been issued yet.
    PIPE = "earlier work"  # It queued behind work of its own pipe.
    TURN = "earlier block"  # Another block had the physical core.
    IDLE = "no work"


@dataclass(frozen=True)
class Stall:
    reason: Reason
    step: int  # The step that waited, or -1.
    start: int
    end: int
    ended_by: int  # The step that ended the wait, perhaps on another core: explain it to follow the chain. Or -1.
    text: str  # One plain sentence, without a full stop.

    @property
    def cycles(self) -> int:
        return self.end - self.start


def explain(launch: Launch, step: int) -> Stall:
    """What decided when a step could go ahead. `ended_by` is always an earlier step, so every chain ends."""
    schedule, pipe = launch.schedule, Pipe(launch.pipe[step])
    if pipe == Pipe.S:
        return _explain_scalar(launch, step)
    if is_sync(launch)[step] and schedule.end[step] > schedule.start[step] and schedule.cause[step] >= 0:
        return _blocked(launch, step, step, int(schedule.start[step]), int(schedule.end[step]))
    lane = busy_intervals(launch, int(launch.core[step]), pipe)
    earlier = int(np.searchsorted(lane.step, step))
    end = int(schedule.start[step])
    return _late(launch, step, min(end, int(lane.end[earlier - 1])) if earlier else 0, end)


def gap_at(launch: Launch, core: int, pipe: Pipe, cycle: int) -> Stall | None:
    """Why a pipe is not busy at a cycle, or None if it is. One gap may be several stalls, one after another."""
    schedule, lane = launch.schedule, busy_intervals(launch, core, pipe)
    following = int(np.searchsorted(lane.end, cycle, "right"))
    if following < len(lane.end) and lane.start[following] <= cycle:
        return None
    since = int(lane.end[following - 1]) if following else 0
    steps = launch.steps_of(core)
    begun = int(schedule.issue[steps[0]]) if len(steps) else 0
    if cycle < begun:
        return _turn(launch, int(steps[0]), 0, begun)
    since = max(since, begun)
    if pipe == Pipe.S and following and (stall := _scalar_stall(launch, core, cycle)):
        return stall
    worker = int(lane.step[following]) if following < len(lane.step) else -1
    if pipe != Pipe.S:
        mine, freed = _holds(launch, core, pipe)
        at = int(np.searchsorted(freed, cycle, "right"))
        if at < len(mine):
            step = int(mine[at])
            start = max(since, int(freed[at - 1]) if at else 0)
            began = int(schedule.start[step])
            if not is_sync(launch)[step]:
                return _late(launch, step, start, began)
            if cycle < began:
                return _unissued(launch, step, step, start, began)
            return _blocked(launch, worker if worker >= 0 else step, step, max(start, began), int(freed[at]))
        since = max(since, int(freed[-1]) if len(mine) else 0)
    elif len(steps):
        since = max(since, _resumed(launch, int(steps[-1])))
    text = f"{PIPE_NAMES[pipe]} has no {'more ' * bool(following)}work on {launch.core_name(core)}"
    return Stall(Reason.IDLE, -1, since, max(schedule.cycles, cycle + 1), -1, text)


@per_launch
def _holds(launch: Launch, core: int, pipe: Pipe) -> tuple[Array, Array]:
    """A pipe's work and the waits that held it, and the cycle at which each went ahead."""
    schedule, steps = launch.schedule, steps_on(launch, core, pipe)
    sync, start, end = is_sync(launch)[steps], schedule.start[steps], schedule.end[steps]
    holds = ~sync | (is_wait(launch)[steps] & (end > start))
    return steps[holds], np.where(sync, end, start)[holds]


def _late(launch: Launch, step: int, start: int, end: int) -> Stall:
    """A step whose turn in its pipe came only at `end`."""
    schedule, pipe = launch.schedule, launch.pipe[step]
    blocker = step
    while (cause := int(schedule.cause[blocker])) >= 0:
        if launch.pipe[cause] != pipe or launch.core[cause] != launch.core[step]:
            return _blocked(launch, step, blocker, start, end)
        if not is_sync(launch)[cause]:
            handed = min(end, int(schedule.issue[step] + schedule.scalar[step]))
            text = (
                f"{_subject(launch, step)} queued for {cycles_text(end - handed)} behind {call_at(launch, cause, step)}"
            )
            return Stall(Reason.PIPE, step, handed, end, cause, text)
        blocker = cause
    return _unissued(launch, step, blocker, start, end)


def _blocked(launch: Launch, step: int, wait: int, start: int, end: int) -> Stall:
    """`wait` held the pipe of `step`, or is that step, until something elsewhere had ended."""
    schedule, instruction = launch.schedule, launch.instruction_at(wait)
    source = int(schedule.cause[wait])
    # A set only passes on the end of the work before it, so name that work.
    while is_sync(launch)[source] and schedule.cause[source] >= 0:
        source = int(schedule.cause[source])
    waited = f"waited {cycles_text(end - start)}" if end > start else "had to wait"
    origin = call_at(launch, source, step)
    if not is_sync(launch)[wait] and schedule.end[source] > schedule.start[wait]:
        text = f"{_subject(launch, step)} {waited} on its unit flags, for the first fractals of {origin}"
    elif wait == step:
        text = f"{_subject(launch, step)} {waited} for {origin}"
    else:
        text = f"{_subject(launch, step)} {waited} for {call_name(launch, wait)}, which waited for {origin}"
    if not isinstance(instruction, Sync):
        reason = Reason.DATA
    elif isinstance(instruction, QueueCall):
        reason = Reason.BUFFER
    else:
        reason = Reason.BARRIER if instruction.before else Reason.FLAG
    return Stall(reason, step, start, end, source, text)


def _unissued(launch: Launch, step: int, late: int, start: int, end: int) -> Stall:
    """The pipe was free from `start`, but the scalar unit handed over `late` only at `end`."""
    schedule = launch.schedule
    steps, stalls = issue_of(launch, late)
    at = int(np.searchsorted(steps, late))
    last = int(np.searchsorted(stalls, at))
    stalled = int(stalls[last - 1]) if last else -1
    resumed = int(schedule.issue[steps[stalled + 1]])
    subject = f"{_subject(launch, step)} " + (
        f"waited {cycles_text(end - start)} to be issued" if end > start else "began when issued"
    )
    if stalled >= 0 and resumed - start >= end - resumed:
        if launch.core[steps[stalled]] != launch.core[step]:
            return _turn(launch, step, start, end)
        held = _held(launch, int(steps[stalled]), seen_from=step)
        lately = "most recently, " * (2 * held.cycles < end - start)
        return Stall(held.reason, step, start, end, held.ended_by, f"{subject}: {lately}{held.text}")
    window = steps[max(stalled + 1, at - SCALAR_WINDOW) : at + 1]
    window = window[min(len(window) - 1, int(np.searchsorted(schedule.issue[window], start))) :]
    work = schedule.scalar[window] + schedule.active[window] * (launch.pipe[window] == Pipe.S)
    heaviest = int(window[launch.site[window] == np.bincount(launch.site[window], work + 1).argmax()][-1])
    text = f"{subject}: Scalar was busy, mostly at {line_name(launch, heaviest, step)}"
    before = int(steps[at - 1]) if at else -1
    return Stall(Reason.SCALAR, step, start, end, heaviest if heaviest != step else before, text)


def _explain_scalar(launch: Launch, step: int) -> Stall:
    """A step of the scalar unit either waits itself, or follows a run of scalar work that began after a wait."""
    schedule = launch.schedule
    if schedule.cause[step] >= 0:
        return _blocked(launch, step, step, *_scalar_wait(launch, step))
    steps, stalls = issue_of(launch, step)
    last = int(np.searchsorted(stalls, np.searchsorted(steps, step)))
    now = int(schedule.start[step])
    if not last:
        text = f"{_subject(launch, step)} waited for nothing: Scalar has worked since the launch began"
        return Stall(Reason.SCALAR, step, now, now, -1, text)
    stalled = int(stalls[last - 1])
    resumed = int(schedule.issue[steps[stalled + 1]])
    held = _held(launch, int(steps[stalled]), seen_from=step)
    text = f"{_subject(launch, step)} followed {cycles_text(now - resumed)} of scalar work; before that, {held.text}"
    return Stall(Reason.SCALAR, step, now, now, held.ended_by, text)


def _scalar_wait(launch: Launch, step: int) -> tuple[int, int]:
    schedule = launch.schedule
    resumed = schedule.end[step] if is_wait(launch)[step] else schedule.start[step]
    return int(schedule.issue[step] + schedule.scalar[step]), int(resumed)


def _scalar_stall(launch: Launch, core: int, cycle: int) -> Stall | None:
    schedule, mine = launch.schedule, launch.steps_of(core)
    at = bisect_right(mine.data, cycle, key=schedule.issue.__getitem__)
    step = int(mine[at - 1])
    if launch.pipe[step] == Pipe.S and schedule.cause[step] >= 0 and cycle < _scalar_wait(launch, step)[1]:
        return _blocked(launch, step, step, *_scalar_wait(launch, step))
    if schedule.held_by[step] < 0:
        return None
    return _held(launch, step, seen_from=step) if cycle < _resumed(launch, step) else None


def _resumed(launch: Launch, step: int) -> int:
    """When the scalar unit could go on from a step at which it stood still."""
    schedule = launch.schedule
    if schedule.held_by[step] >= 0:
        return int(schedule.end[schedule.held_by[step]])
    return _scalar_wait(launch, step)[1] if launch.pipe[step] == Pipe.S else 0


def _held(launch: Launch, step: int, seen_from: int) -> Stall:
    """Why the scalar unit stood still at a step."""
    schedule, pipe, resumed = launch.schedule, Pipe(launch.pipe[step]), _resumed(launch, step)
    holder, start = int(schedule.held_by[step]), int(schedule.issue[step] + schedule.scalar[step])
    if pipe == Pipe.S:  # Its own wait and work come first.
        start = _scalar_wait(launch, step)[1] + int(schedule.active[step])
    steps = issue_of(launch, step).steps
    following = steps[np.searchsorted(steps, step, "right") :][:1]
    if holder < 0:
        wait = _blocked(launch, step, step, *_scalar_wait(launch, step))
        place = f"{call_name(launch, step)} ({line_name(launch, step, seen_from)})"
        text = f"Scalar waited {cycles_text(wait.cycles)} at {place} for {call_at(launch, wait.ended_by, seen_from)}"
        return replace(wait, text=text)
    ender = call_at(launch, holder, seen_from)
    if (launch.core[following] != launch.core[step]).any():
        reason, why = Reason.TURN, f"for the block's last work, {ender}"
    elif holder == step:
        reason, why = Reason.DATA, f"for {ender} to end"
    else:
        reason = Reason.FULL_QUEUE
        why = f"on the full queue of {PIPE_NAMES[pipe]} ({QUEUE_DEPTH} deep), until {ender} ended"
    return Stall(reason, step, start, resumed, holder, f"Scalar waited {cycles_text(resumed - start)} {why}")


def _turn(launch: Launch, step: int, start: int, end: int) -> Stall:
    core, steps = int(launch.core[step]), issue_of(launch, step).steps
    before = int(steps[np.searchsorted(steps, launch.steps_of(core)[0]) - 1])
    last = int(launch.schedule.held_by[before]) if launch.schedule.held_by[before] >= 0 else before
    text = (
        f"{launch.core_name(core)} waited {cycles_text(end - start)} for its turn: it shares a physical core with"
        f" {launch.core_name(int(launch.core[before]))}"
    )
    return Stall(Reason.TURN, step, start, end, last if last < step else -1, text)


def _subject(launch: Launch, step: int) -> str:
    return f"{call_name(launch, step)} on {PIPE_NAMES[Pipe(launch.pipe[step])]}"
