"""The source pane: a text area with syntax colours and a debugger's gutter."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Offset, Region
from textual.message import Message
from textual.reactive import reactive
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import EditHistory, Selection, TextAreaTheme

from ascend_tui.debugger.line_mapping import follow_line
from ascend_tui.views.gutter import Marks, gutter, gutter_width
from ascend_tui.views.safe_text import safe
from ascend_tui.views.syntax import Spans, lex, token_style
from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import fitted
from emulator.frontends.languages import is_cpp, language_of

LONG = 400  # Lines. A longer file is coloured only when typing pauses.
HANG = 8  # Columns by which the rest of a wrapped line is indented beyond its start.
SHORTEST_NOTE = 12  # Cells. Less of a message says nothing.
FIGURES_FROM = 110  # Columns. In a narrower pane the gutter shows cycles as a bar alone.

# Textual would end a line at these, and Python does not. While in the editor, they are noncharacters.
SEPARATORS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"
STAND_INS = "".join(chr(0xFDD0 + index) for index in range(len(SEPARATORS)))
TO_EDITOR, FROM_EDITOR = str.maketrans(SEPARATORS, STAND_INS), str.maketrans(STAND_INS, SEPARATORS)
CONTROLS = re.compile(rf"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069{STAND_INS}]")
ENDS_BLOCK = re.compile(r"\s*(return|pass|break|continue|raise)\b")


def _picture(control: re.Match[str]) -> str:
    code = ord(control[0].translate(FROM_EDITOR))
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


class Editor(TextArea):
    DEFAULT_CSS = "Editor { padding: 0; scrollbar-size: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k", "cursor_up", "Up", show=False),
        Binding("j", "cursor_down", "Down", show=False),
        Binding("h", "cursor_left", "Left", show=False),
        Binding("l", "cursor_right", "Right", show=False),
        Binding("ctrl+home", "edge(False)", "Top of the file", show=False),
        Binding("ctrl+end", "edge(True)", "End of the file", show=False),
        Binding("shift+tab", "indent(False)", "Dedent", show=False),
        Binding("ctrl+underscore,ctrl+slash", "comment", "Comment or uncomment", show=False),
    ]
    EDITS = frozenset({"undo", "redo", "indent", "comment"})

    marks: reactive[Marks] = reactive(Marks(), init=False)
    view_theme: reactive[Theme] = reactive(Theme(), init=False)
    figures = False
    _background = Style()

    @dataclass
    class GutterClicked(Message):
        line: int

    def __init__(self) -> None:
        super().__init__(soft_wrap=True, read_only=True, max_checkpoints=1000)
        self._lexed: list[tuple[str, Spans]] = []
        self.popup_takes: Callable[[str], bool] = lambda key: False
        self._file = ""
        self._laid_out = False
        self._left: dict[str, tuple[str, EditHistory, Selection, Offset]] = {}
        self.cursor_blink = False
        # The default theme gives the cursor's line a foreground, which would wipe its colours.
        for name, cursor in (("viewing", Style(underline=True)), ("editing", Style(reverse=True))):
            self.register_theme(TextAreaTheme(name, cursor_style=cursor, cursor_line_style=Style(bold=False)))
        self.theme = "viewing"

    def set_editing(self, editing: bool) -> None:
        self.read_only, self.theme = not editing, "editing" if editing else "viewing"
        self.set_class(editing, "editing")

    @property
    def source(self) -> str:
        return self.text.translate(FROM_EDITOR)

    @property
    def cpp(self) -> bool:
        return is_cpp(self._file)

    @property
    def _comment(self) -> str:
        return language_of(self._file).comment

    @property
    def line(self) -> int:
        return self.cursor_location[0] + 1

    def switch(self, file: str, source: str) -> None:
        """Show another file. Each keeps its place, and its undo history while its text stays the same."""
        self._left[self._file] = self.source, self.history, self.selection, self.scroll_offset
        self._file, self.history = file, replace(self.history)
        self.load_text(source.translate(TO_EDITOR))
        self.indent_type = "tabs" if source.count("\n\t") > source.count("\n  ") else "spaces"
        if file in self._left:
            text, history, self.selection, scroll = self._left[file]
            self.history = history if text == source else self.history
            self.scroll_to(*scroll, animate=False, immediate=True)
        self._colour()

    def rewrite(self, source: str) -> None:
        """Replace the whole text, as an edit that can be undone."""
        (row, column), scroll = self.cursor_location, self.scroll_offset
        shift, y = follow_line(self.source, source, row + 1) - 1 - row, self._cursor_y
        self.history.checkpoint()
        self.replace(source.translate(TO_EDITOR), (0, 0), self.document.end, maintain_selection_offset=False)
        self.move_cursor((row + shift, column))
        self.scroll_to(0, scroll.y + self._cursor_y - y, animate=False, immediate=True)
        self._colour()

    def go_to(self, line: int, *, centre: bool = False) -> None:
        """Put the cursor on a line, with some lines in sight around it. A far line comes to the middle."""
        row = max(0, min(line, self.document.line_count) - 1)
        text = self.document[row]
        scroll = self.scroll_offset
        self.move_cursor((row, len(text) - len(text.lstrip())))
        self._scroll_near_cursor(scroll.y, centre)

    @property
    def _cursor_y(self) -> int:
        """The cursor's row on the screen, counted from the top of the file."""
        return self.wrapped_document.location_to_offset(self.cursor_location).y

    def _scroll_near_cursor(self, top: int, centre: bool) -> None:
        row, height = self._cursor_y, self.scrollable_content_region.height
        near = -height // 2 <= row - top < height * 3 // 2 and not centre
        margin = min(3, (height - 1) // 2) if near else (height - 1) // 2
        top = min(max(top, row + margin + 1 - height), row - margin)
        self.scroll_to(0, max(0, top), animate=False, immediate=True, force=True)

    def find(self, needle: str, *, backwards: bool = False, again: bool = True) -> tuple[int, int]:
        """Select the next match, and give its rank and the number of matches. Capitals make case matter."""
        pattern = re.compile(re.escape(needle), 0 if needle != needle.lower() else re.IGNORECASE)
        rows = enumerate(self.document.lines)
        found = [Selection((row, m.start()), (row, m.end())) for row, line in rows for m in pattern.finditer(line)]
        if not needle or not found:
            return 0, 0
        here = min(self.selection)
        before = sum(match.start < here for match in found)
        on_match = found[before % len(found)] == self.selection
        index = (before - 1 if backwards else before + (again and on_match)) % len(found)
        self.go_to(found[index].start[0] + 1)
        self.selection = found[index]
        return index + 1, len(found)

    # Typing

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "copy":
            return not self.selection.is_empty
        return action != "select_line" and not (self.read_only and action in self.EDITS)  # F6 is for a hint.

    def on_key(self, event: events.Key) -> None:
        if self.read_only:
            return
        row, column = min(self.selection)
        before = self.document[row][:column]
        spaces = self.selection.is_empty and before and not before.strip(" ")
        if self.popup_takes(event.key):
            pass
        elif event.key == "enter":
            self._type("\n" + self._indent_after(before), (row, 0 if before.isspace() else column))
        elif event.key == "tab" and row != max(self.selection)[0]:
            self.action_indent(True)
        elif event.key == "tab":
            self._type(self._unit[len(before) % len(self._unit) :], (row, column))
        elif event.character == "}" and self.cpp and before.isspace() and self.selection.is_empty:
            self._type(before.removesuffix(self._unit) + "}", (row, 0))
        elif event.key == "backspace" and spaces:
            self._type("", (row, (column - 1) // self.indent_width * self.indent_width))
        else:
            return
        event.stop()
        event.prevent_default()

    @property
    def _unit(self) -> str:
        return "\t" if self.indent_type == "tabs" else " " * self.indent_width

    def _type(self, text: str, start: tuple[int, int]) -> None:
        self.replace(text, start, max(self.selection), maintain_selection_offset=False)

    def _indent_after(self, line: str) -> str:
        indent = line[: len(line) - len(line.lstrip(" \t"))]
        code = line.partition(self._comment)[0].rstrip()
        if code.endswith((":", "(", "[", "{")):
            return indent + self._unit
        return indent.removesuffix(self._unit) if ENDS_BLOCK.match(code) and not self.cpp else indent

    def _selected_rows(self) -> slice:
        (first, _), (last, column) = sorted(self.selection)
        return slice(first, last + (column > 0 or first == last))

    def _replace_rows(self, rows: slice, lines: list[str]) -> None:
        moved = dict(zip(range(rows.start, rows.stop), lines, strict=True))
        start, end = (
            (row, column and max(0, column + len(moved[row]) - len(self.document[row])))
            for row, column in self.selection
        )
        self.replace("\n".join(lines), (rows.start, 0), (rows.stop - 1, len(self.document[rows.stop - 1])))
        self.selection = Selection(start, end)

    def action_indent(self, deeper: bool) -> None:
        rows = self._selected_rows()
        shallower = re.compile(rf"^(\t| {{1,{self.indent_width}}})")
        lines = self.document[rows]
        self._replace_rows(
            rows, [line and (self._unit + line if deeper else shallower.sub("", line)) for line in lines]
        )

    def action_comment(self) -> None:
        rows = self._selected_rows()
        lines = self.document[rows]
        filled = [line for line in lines if line.strip()]
        if all(line.lstrip().startswith(self._comment) for line in filled):
            self._replace_rows(rows, [re.sub(f"{self._comment} ?", "", line, count=1) for line in lines])
        else:
            depth = min(len(line) - len(line.lstrip()) for line in filled)
            self._replace_rows(
                rows, [f"{line[:depth]}{self._comment} {line[depth:]}" if line.strip() else line for line in lines]
            )

    def action_edge(self, end: bool) -> None:
        self.move_cursor(self.document.end if end else (0, 0))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.x < self.gutter_width - 1:
            event.prevent_default()
            if (y := offset.y + self.scroll_offset.y) < self.wrapped_document.height:
                self.post_message(self.GutterClicked(self._piece(y)[0] + 1))

    def get_target_document_location(self, event: events.MouseEvent) -> tuple[int, int]:
        y = event.y + self.scroll_offset.y - self.gutter.top
        x = event.x - self.gutter.left - self.gutter_width - self._piece(y)[3]
        return self.wrapped_document.offset_to_location(Offset(x, y))

    def _piece(self, y: int) -> tuple[int, int, str, int]:
        """For a row of the wrapped text: its line from 0, which piece of it this is, its text, and its indentation."""
        wrapped = self.wrapped_document
        row = wrapped.offset_to_location(Offset(0, y))[0]
        pieces = [piece.expandtabs(self.indent_width) for piece in wrapped.get_sections(row)]
        index = max(0, min(y - wrapped.location_to_offset((row, 0)).y, len(pieces) - 1))
        hang = min(len(pieces[0]) - len(pieces[0].lstrip()) + HANG, self.wrap_width - cell_len(pieces[index]))
        return row, index, pieces[index], max(0, hang) * bool(index)

    # Drawing

    def on_text_area_changed(self) -> None:
        self._colour()

    def on_resize(self) -> None:
        """Textual's own handler runs after this one, and wraps the text to the new gutter."""
        self.figures = self.outer_size.width >= FIGURES_FROM
        self.call_after_refresh(self._resized)

    def _resized(self) -> None:
        self._scroll_near_cursor(self.scroll_offset.y, centre=not self._laid_out)
        self.scroll_cursor_visible()
        self._laid_out = True

    def watch_view_theme(self) -> None:
        self.notify_style_update()

    def _colour(self) -> None:
        lines = list(self.document.lines)
        if lines == [line for line, _ in self._lexed]:
            return
        if len(lines) > LONG:
            self.run_worker(self._colour_later, exclusive=True)  # type: ignore[arg-type]
        else:
            self._use(lines, lex(self.text, self.cpp))

    async def _colour_later(self) -> None:
        await asyncio.sleep(0.2)
        lines = list(self.document.lines)
        self._use(lines, await asyncio.to_thread(lex, "\n".join(lines), self.cpp))

    def _use(self, lines: list[str], spans: list[Spans]) -> None:
        self._lexed = list(zip(lines, spans, strict=True))
        self.notify_style_update()
        self.refresh()

    def get_line(self, line_index: int) -> Text:
        line = self.document[line_index]
        lexed, spans = self._lexed[line_index] if line_index < len(self._lexed) else (None, [])
        text = Text(CONTROLS.sub(_picture, line), end="", no_wrap=True)
        for start, end, kind in spans if lexed == line else lex(line, self.cpp)[0]:
            if style := token_style(kind, self.view_theme):
                text.stylize(style, start, end)
        return text

    @property
    def _digits(self) -> int:
        return max(3, len(str(self.document.line_count)))

    @property
    def gutter_width(self) -> int:
        return gutter_width(self._digits, self.figures)

    def _with_note(self, code: Strip, line: int, end: int, width: int) -> Strip:
        """A line's problem follows it: whole, or else cut short, or else just its kind."""
        view_theme, (severity, message) = self.view_theme, self.marks.problems[line]
        note, room = f"{view_theme.mark(severity)} {safe(message)}", width - end
        kind = note.partition(":")[0]
        if room < min(len(kind), SHORTEST_NOTE):
            return code
        note = fitted(kind if room < len(kind) + SHORTEST_NOTE else note, room, view_theme).plain
        return Strip([*code.crop(0, end), Segment(note, view_theme.severity(severity) + Style(bold=False))])

    def render_lines(self, crop: Region) -> list[Strip]:
        self._background = self.rich_style  # Too slow to work out for each line.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        strip = super().render_line(y)
        if y + self.scroll_offset.y >= self.wrapped_document.height:
            return strip
        index, piece, text, hang = self._piece(y + self.scroll_offset.y)
        line, view_theme, marks, console = index + 1, self.view_theme, self.marks, self.app.console
        width = self.scrollable_content_region.width - self.gutter_width
        code = Strip([Segment(" " * hang), *strip.crop(0, width - hang)])
        if line in marks.problems and piece == len(self.wrapped_document.get_offsets(index)):
            code = self._with_note(code, line, hang + cell_len(text) + 2, width)
        left = gutter(line, marks, view_theme, self._digits, self.figures, line == self.line)
        if piece:
            left = Text(end="").append(" " * left.cell_len)
        row = Strip([*left.render(console), *code.adjust_cell_length(max(0, width))]).apply_style(self._background)
        if line in (marks.current, marks.caller):
            tint = (
                view_theme.palette.selected
                if line == marks.current and view_theme.color
                else view_theme.palette.current
            )
        elif line == self.line and self.has_focus and view_theme.color:
            tint = view_theme.palette.current
        else:
            return row
        # The cursor and the selection keep their own backgrounds.
        plain = self._background.bgcolor
        return Strip(
            Segment(text, style + tint if style and style.bgcolor == plain else style) for text, style, _ in row
        )
