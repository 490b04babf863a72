"""Buffers and flags as rows, with a column for each clock."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from rich.cells import cell_len
from rich.text import Text

from ascend_tui.views.buffer_history import Flag, Slot
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import PIPE_NAMES, Theme
from ascend_tui.views.wrap import elided, fitted
from emulator.isa.sync import Buffer, event_name

# Shapes stay readable without colour: each in Unicode, then in ASCII.
SHAPES = {
    "allocated": "□o",
    "queued": "■#",
    "dequeued": "◆*",
    "set": "■#",
    "filling": "▲^",
    "ready": "■#",
    "in use": "◆*",
    "draining": "▼v",
    "raised": "■#",
    "awaited": "□o",
}
SHORT_WORDS = {"allocated": "alloc", "queued": "enque", "dequeued": "deque"}  # The calls that lead there.
STATE_WIDTH = len("x allocated #")
DETAILS_WIDTH = len("VECCALC 0x00000 ")


def tile_name(tile: int) -> str:
    return f" #{tile}" if tile >= 0 else ""


def _name(slot: Slot) -> str:
    if isinstance(slot.of, Buffer):
        return safe(slot.of.owner)
    return event_name(slot.of.event) if slot.of.event else "cross-core"


def _state(word: str, tile: int, theme: Theme) -> Text:
    if word not in SHAPES:
        return Text.assemble((f"{theme.glyphs.dot} {word}", theme.palette.faint if not word else theme.palette.muted))
    return Text.assemble((f"{SHAPES[word][theme.ascii]} {word}{tile_name(tile)}", theme.tile(tile)))


@dataclass(frozen=True)
class QueueTable:
    header: Text
    rows: list[Text]
    slots: list[list[Slot]]  # Those of each row.
    caption: str = ""  # How to read a cell, where the header does not say.


def queue_table(slots: list[Slot], cycle: int, theme: Theme, width: int, height: int) -> QueueTable:
    """A row for each buffer; or, where only that fits, a row for each queue with its buffers side by side."""
    groups = [list(group) for _, group in groupby(slots, _name)]
    digits = len(str(max(max(slot.program_tile, slot.activity_tile, 9) for slot in slots)))
    if len(slots) >= height and len(groups) < len(slots):
        table = _side_by_side(groups, cycle, theme, width, digits)
        if table:
            return table
    return _one_by_one(slots, cycle, theme, width, digits)


def _one_by_one(slots: list[Slot], cycle: int, theme: Theme, width: int, digits: int) -> QueueTable:
    palette, shared = theme.palette, Counter(map(_name, slots))
    suffixes = [
        f" {slot.of.id}" if isinstance(slot.of, Flag) else f"[{slot.of.slot}]" if shared[_name(slot)] > 1 else ""
        for slot in slots
    ]
    state_width = STATE_WIDTH + digits + 1
    name_width = max(cell_len(_name(slot) + suffix) for slot, suffix in zip(slots, suffixes, strict=True))
    name_width = max(6, min(name_width, width - 2 * state_width + 1))
    # What the two clocks leave goes to the address, then the position, the pipe and the size.
    spare = width - name_width - 2 * state_width + 1
    titles = _details("", "address", "size", spare) if any(isinstance(slot.of, Buffer) for slot in slots) else ""
    rows = []
    for slot, suffix in zip(slots, suffixes, strict=True):
        name = Text(elided(_name(slot), name_width - len(suffix), theme))
        name.stylize(palette.strong if slot.current else palette.text)
        row = fitted(name.append(suffix, palette.muted), name_width + 1, theme)
        if isinstance(buffer := slot.of, Buffer):
            row.append(_details(buffer.position, f"{buffer.address:#07x}", f"{buffer.size:,} B", spare), palette.muted)
        elif titles:
            row.append(_details("flag", "", "", spare), palette.muted)
        row += fitted(_state(slot.program, slot.program_tile, theme), state_width, theme)
        row += _state(slot.activity, slot.activity_tile, theme)
        if slot.pipe is not None and spare >= DETAILS_WIDTH + len(" by Vector"):
            row.append(f" by {PIPE_NAMES[slot.pipe]}", palette.muted)
        rows.append(row)
    titles = f"{'':{name_width + 1}}{titles}{'in program':{state_width}}"
    when = f"at cycle {cycle:,}" if len(titles) + len(f"at cycle {cycle:,}") <= width else f"at {cycle:,}"
    return QueueTable(Text(titles + when, palette.muted), rows, [[slot] for slot in slots])


def _details(position: str, address: str, size: str, spare: int) -> str:
    if spare >= DETAILS_WIDTH + len("100,000 B  ") + len(" by Vector"):
        return f"{position:8}{address:8}{size:>9}  "
    if spare >= DETAILS_WIDTH:
        return f"{position:8}{address:8}"
    return f"{address:8}" if spare >= 8 else ""


def _side_by_side(groups: list[list[Slot]], cycle: int, theme: Theme, width: int, digits: int) -> QueueTable | None:
    palette, most = theme.palette, max(map(len, groups))
    name_width = max(cell_len(_name(group[0])) for group in groups)
    needed, words = len("allocated > draining # ") + digits, {}
    if name_width + needed * most > width:
        needed, words = len("alloc > draining # ") + digits, SHORT_WORDS
    name_width = min(name_width, width - needed * most)
    if name_width < min(6, max(cell_len(_name(group[0])) for group in groups)):
        return None
    rows = []
    for group in groups:
        row = fitted(elided(_name(group[0]), name_width, theme), name_width + 1, theme)
        for slot in group:
            held = slot.program in SHAPES
            word = words.get(slot.program, slot.program) + tile_name(slot.program_tile) * (not slot.activity)
            state = Text.assemble((word, theme.tile(slot.program_tile) if held else palette.muted))
            if slot.activity:
                state.append(f" {theme.glyphs.arrow} ", palette.muted)
                state.append(slot.activity + tile_name(slot.activity_tile), theme.tile(slot.activity_tile))
            row += fitted(state, needed, theme)
        rows.append(row)
    buffers = all(isinstance(group[0].of, Buffer) for group in groups)
    titles = [f"buffer {index}" for index in range(most)] if buffers else ["first", *["next"] * (most - 1)]
    header = " " * (name_width + 1) + "".join(title.ljust(needed) for title in titles)
    caption = f"in program {theme.glyphs.arrow} at cycle {cycle:,}"
    return QueueTable(Text(header.rstrip(), palette.muted), rows, groups, caption)
