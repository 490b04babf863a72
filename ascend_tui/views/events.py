"""A core's queue calls, flags and barriers, in program order."""

import re
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.findings import line_name
from ascend_tui.views.lanes import is_set
from ascend_tui.views.queues import tile_name
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import elided, fitted
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import QueueCall, Sync, event_name
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

KINDS = {"alloc_tensor": "Alloc", "enque": "EnQue", "deque": "DeQue", "free_tensor": "Free", "pipe_barrier": "Barrier"}


def kind(sync: Sync) -> str:
    return KINDS.get(sync.name) or ("Barrier" if sync.before else "Set" if sync.sets else "Wait")


def subject(sync: Sync) -> str:
    """The queue, the flag, or the pipes of a barrier."""
    if isinstance(sync, QueueCall):
        return safe(sync.buffer.owner)
    number = "" if sync.flag_id is None else f" {sync.flag_id}"
    if sync.cross_core:
        return f"cross-core{number}" if "cross_core" in sync.name else sync.name
    if sync.event:
        return event_name(sync.event) + number
    if sync.name == "pipe_barrier":
        return "PIPE_ALL" if len(sync.before) > 1 else f"PIPE_{sync.pipe.name}"
    return sync.name


def waited(launch: Launch, steps: Array) -> Array:
    """How long each of some events held its pipe."""
    cycles: Array = launch.schedule.end[steps] - launch.schedule.start[steps]
    return np.where(is_set(launch)[steps], 0, cycles)


@dataclass(frozen=True)
class Events:
    steps: Array
    kind_width: int
    subject_width: int
    wait_width: int


@per_launch
def events(launch: Launch, core: int) -> Events:
    steps = launch.steps_of(core)
    steps = steps[np.array([isinstance(each, Sync) for each in launch.instructions], bool)[launch.instruction[steps]]]
    used = (launch.instructions[index] for index in np.flatnonzero(np.bincount(launch.instruction[steps])))
    syncs = [each for each in used if isinstance(each, Sync)]
    tile = len(tile_name(int(launch.tile[steps].max(initial=-1))))
    widths = (cell_len(subject(sync)) + tile * isinstance(sync, QueueCall) for sync in syncs)
    kind_width = max((len(kind(sync)) for sync in syncs), default=0)
    return Events(steps, kind_width, max(widths, default=0), len(f"{waited(launch, steps).max(initial=0):,}"))


def _words(instruction: Instruction) -> str:
    if not isinstance(instruction, Sync):
        return ""
    family = "queues" if isinstance(instruction, QueueCall) else "" if instruction.before else "flags"
    event = event_name(instruction.event) if instruction.event else ""
    return f"{kind(instruction)} {subject(instruction)} {instruction.name} {family} {event}".lower()


def matching(launch: Launch, steps: Array, query: str) -> Array:
    """The events that have every word of a query: a kind, a name, a pipe, `waited`, `#tile` or `line N`."""
    for word in re.sub(r"\bline\s*(?=\d)", ":", query.lower()).split():
        if word == "waited":
            keep = waited(launch, steps) > 0
        elif re.fullmatch(r"#\d{1,9}", word):
            keep = launch.tile[steps] == int(word[1:])
        elif re.fullmatch(r":\d{1,9}", word):
            keep = np.array([site.line == int(word[1:]) for site in launch.sites], bool)[launch.site[steps]]
        else:
            keep = np.array([word in _words(each) for each in launch.instructions], bool)[launch.instruction[steps]]
        steps = steps[keep]
    return steps


def event_row(cursor: Cursor, step: int, theme: Theme, width: int) -> Text:
    """`1,604  DeQue in_y #3  MTE2→V  line 31  waited 212`. The cycle is when the event was over."""
    launch, palette, sync = cursor.launch, theme.palette, cursor.launch.instruction_at(step)
    assert isinstance(sync, Sync)
    table, site, tile = events(launch, cursor.core), launch.site_at(step), int(launch.tile[step])
    cycle_width = len(f"{launch.schedule.cycles:,}")
    wait = int(waited(launch, np.array([step]))[0])
    pipes = f"{sync.event[0].name}{theme.glyphs.arrow}{sync.event[1].name}" if sync.event else ""

    spare = width - cycle_width - table.kind_width - table.wait_width - len("> " + " " + "  line 100 waited ")
    subject_width = max(8, min(table.subject_width, spare))
    suffix = tile_name(tile) if isinstance(sync, QueueCall) else ""
    name = Text(elided(subject(sync), subject_width - len(suffix), theme))
    row = Text.assemble(
        (theme.glyphs.pointer if step == cursor.step else " ", palette.accent),
        (f"{int(launch.schedule.end[step]):>{cycle_width},} ", palette.muted),
        (f"{kind(sync):{table.kind_width}} ", palette.strong),
        fitted(name.append(suffix, theme.tile(tile)), subject_width, theme),
        (f"  {pipes:9}" if spare - subject_width >= len("  MTE2>MTE1") else "", palette.muted),
        (f"  {line_name(cursor.trace, site.file, site.line):8}", palette.muted),
        (f" waited {wait:,}" if wait else "", palette.warning),
    )
    if step > cursor.step:  # The program has not reached it.
        return Text(row.plain, palette.ahead)
    return row
