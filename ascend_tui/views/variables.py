"""The call stack, a frame's variables and the watches, as rows of text."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
from rich.text import Text

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.tensors import Tensor
from ascend_tui.debugger.watches import Watch
from ascend_tui.views.buffer_history import slots
from ascend_tui.views.safe_text import safe
from ascend_tui.views.tensors import place_text, type_text
from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import fitted
from emulator.isa.sync import Buffer
from emulator.trace.values import Fields, Opaque, OwnerRef, Scalar, TensorRef
from emulator.trace.variables import Frame, members


@dataclass(frozen=True)
class Variable:
    path: str  # The expression that gives it.
    label: str  # Indented.
    value: Any
    changed: bool
    opened: bool | None  # None if it has no members to show.


def variables(
    values: Mapping[str, Any], earlier: Mapping[str, Any], folded: Set[str], parent: str = "", depth: int = 0
) -> Iterator[Variable]:
    """Structs and objects are open unless they are in `folded`. A list of numbers stays on one row."""
    # An object's many members would push the function's own variables out of sight.
    for path, value in sorted(values.items(), key=lambda item: item[0] in ("this", "self")):
        inner = dict(members(path, value))
        if isinstance(value, list) and not any(isinstance(item, Fields | TensorRef | OwnerRef) for item in value):
            inner = {}
        opened = path not in folded if inner else None
        changed = not opened and repr(earlier.get(path)) != repr(value)  # NaN is not equal to itself.
        yield Variable(path, "  " * depth + path.removeprefix(parent), value, changed, opened)
        if opened:
            yield from variables(inner, dict(members(path, earlier.get(path))), folded, path, depth + 1)


def earlier_variables(cursor: Cursor, frame: Frame) -> Mapping[str, Any]:
    """A frame's variables one step ago. Before its first step, those that it was called with."""
    timeline = frame.timeline
    cursor = cursor.request if cursor.request and timeline is not cursor.timeline else cursor
    index = cursor.number - 2
    moment = int(timeline.after_steps(np.array(index))) if index >= 0 else 0
    return Frame(frame.launch, timeline, frame.call, max(moment, frame.call), frame.site).variables


def _plain(value: Any) -> str:
    match value:
        case Scalar(float(number), dtype):
            return repr(number) if dtype == "float64" else str(np.float32(number))
        case Scalar():
            return repr(value.value)
        case Opaque():
            return value.text
        case list():
            return f"[{', '.join(map(_plain, value))}]"
    return repr(value)


def _describe(cursor: Cursor, variable: Variable) -> tuple[str, str]:
    """A value, and what else there is to say of it."""
    match value := variable.value:
        case Scalar():
            return _plain(value), value.dtype
        case TensorRef():
            tensor = Tensor.of(cursor.launch, variable.path, value)
            return type_text(tensor), f"{place_text(cursor.launch, tensor)}  {value.owner}"
        case OwnerRef():
            own = [it for it in slots(cursor) if isinstance(it.of, Buffer) and it.of.owner == value.name]
            alias = "" if variable.path.rpartition(".")[2] == value.name else f"{value.name}: "
            return value.kind, alias + ", ".join(slot.program for slot in own if slot.program != value.kind)
        case Fields():
            return value.kind, ""
        case list() if variable.opened is not None:
            return f"{len(value)} items", ""
    return _plain(value), ""


def _row(mark: str, label: str, changed: bool, column: int, theme: Theme) -> Text:
    palette = theme.palette
    start = Text("*", palette.warning) if changed else Text(mark, palette.muted)
    return Text.assemble(start, " ", fitted(safe(label), column, theme), "  ")


def variable_row(cursor: Cursor, variable: Variable, column: int, theme: Theme) -> Text:
    palette, (value, more) = theme.palette, _describe(cursor, variable)
    mark = {None: " ", True: theme.glyphs.down, False: theme.glyphs.right}[variable.opened]
    row = _row(mark, variable.label, variable.changed, column, theme)
    row.append(" ".join(safe(value).splitlines()), palette.warning if variable.changed else palette.note)
    return row.append(f"  {safe(more).removesuffix(': ')}", palette.muted)


def watch_row(expression: str, watch: Watch | None, column: int, theme: Theme) -> Text:
    """`watch` is None while its value is being worked out."""
    palette = theme.palette
    row = _row(" ", expression, bool(watch and watch.changed), column, theme)
    if watch is None:
        return row.append(theme.glyphs.ellipsis, palette.muted)
    style = palette.muted if watch.value.failed else palette.warning if watch.changed else palette.note
    return row.append(" ".join(safe(watch.value.text[:1000]).split()), style)


def stack_line(frames: Sequence[Frame], selected: Frame, theme: Theme) -> tuple[Text, list[int]]:
    """Outermost first. Also gives the column at which each frame's name ends."""
    text = Text()
    ends: list[int] = []
    for frame in reversed(frames):
        text.append(f" {theme.glyphs.arrow} " if ends else "", theme.palette.faint)
        text.append(safe(frame.function), theme.palette.accent if frame is selected else theme.palette.muted)
        ends.append(text.cell_len)
    return text, ends


def frame_row(frame: Frame, selected: bool, column: int, theme: Theme) -> Text:
    palette = theme.palette
    name = Text(safe(frame.function), palette.accent if selected else palette.text)
    place = f"  {safe(PurePath(frame.site.file).name)}:{frame.site.line}"
    mark = f"{theme.glyphs.pointer if selected else ' '} "
    return Text.assemble((mark, palette.accent), fitted(name, column, theme), (place, palette.muted))
