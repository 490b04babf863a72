from contextlib import asynccontextmanager

import pytest
from rich.cells import cell_len
from textual.app import App

from ascend_tui.views.gutter import Marks, short
from ascend_tui.views.syntax import Token, token_style
from ascend_tui.views.theme import Theme
from ascend_tui.widgets.editor import Editor


@asynccontextmanager
async def editing(text):
    app = App()
    async with app.run_test(size=(60, 12)) as pilot:
        editor = Editor()
        await app.mount(editor)
        editor.switch("k.py", text)
        editor.set_editing(True)
        editor.focus()
        await pilot.pause()
        yield editor, pilot


@pytest.mark.parametrize(
    ("before", "keys", "after"),
    [
        ("  if x:  # y", ["end", "enter", "z"], "  if x:  # y\n      z"),
        ("if x:\n\ty(", ["down", "end", "enter", "z"], "if x:\n\ty(\n\t\tz"),
        ("        return", ["end", "enter", "backspace", "z"], "        return\nz"),
        ("a\nb\nc", ["shift+down", "shift+down", "tab"], "    a\n    b\nc"),
        ("      a", ["shift+tab"], "  a"),
        ("  a\n    b", ["f7", "ctrl+underscore"], "  # a\n  #   b"),
        ("  # a", ["ctrl+underscore"], "  a"),
        ("a", ["j", "k", "ctrl+z"], "a"),
    ],
)
async def test_typing(before, keys, after):
    async with editing(before) as (editor, pilot):
        await pilot.press(*keys)
        assert editor.source == after


async def test_odd_characters_stay_text_and_survive():
    text = "a = '\x1b[2J[red]x[/2]'\x0c\n# 加法 \u2028 b\n"
    async with editing(text) as (editor, pilot):
        await pilot.press("z")
        assert editor.source == "z" + text and editor.document.line_count == 3
        first, second = (editor.render_line(y).text for y in range(2))
        assert "'␛[2J[red]x[/2]'␌" in first
        assert cell_len(first) == cell_len(second)


async def test_colours_follow_a_string_over_several_lines():
    async with editing('x = """\nif\n"""\nif') as (editor, _):
        styles = [[part.style for part in editor.render_line(y) if part.text == "if"] for y in (1, 3)]
        assert [style.color for (style,) in styles] == [
            token_style(kind, Theme()).color for kind in (Token.String, Token.Keyword)
        ]


async def test_the_gutter():
    async with editing("a\nb\n") as (editor, _):
        editor.marks = Marks(1, None, {1: True, 2: False}, {2: ("error", "race: [x]")}, {1: 80, 2: 1})
        assert [editor.render_line(y).text.rstrip() for y in range(2)] == ["●▶  1 █ a", "○   2✗  b  ✗ race: [x]"]


async def test_find_wraps_around_and_minds_case_only_for_capitals():
    async with editing("ab\nAB ab") as (editor, _):
        assert [editor.find("ab") for _ in range(4)] == [(1, 3), (2, 3), (3, 3), (1, 3)]
        assert editor.find("ab", backwards=True) == (3, 3)
        assert editor.find("AB") == (1, 1) and editor.selection == ((1, 0), (1, 2))
        assert editor.find("a.") == (0, 0)


async def test_each_file_keeps_its_undo_history():
    async with editing("a") as (editor, pilot):
        await pilot.press("z")
        editor.switch("other.py", "b")
        await pilot.press("ctrl+z")
        assert editor.source == "b"
        editor.switch("k.py", "za")
        await pilot.press("ctrl+z")
        assert editor.source == "a"


def test_cycles_take_four_characters():
    numbers = (9999, 10_000, 999_499, 999_500, 9_960_000, 2 * 10**9)
    assert [short(number) for number in numbers] == ["9999", "10k", "999k", "1.0M", "10M", "2.0G"]


async def test_a_long_line_wraps_under_its_start_and_a_click_finds_its_place():
    text = "    total = " + " + ".join(f"term{number}" for number in range(7))
    async with editing(f"{text}\nb") as (editor, pilot):
        first, rest, second = (editor.render_line(y).text for y in range(3))
        assert (first + rest).split() == ["1", *text.split()] and second.split() == ["2", "b"]
        assert rest.index("term") > first.index("total")
        await pilot.click(editor, offset=(editor.gutter.left + rest.index("term6"), editor.gutter.top + 1))
        assert editor.cursor_location == (0, text.index("term6"))


async def test_cpp_has_its_own_comments_braces_and_colours():
    async with editing("") as (editor, pilot):
        editor.switch("k.asc", "__aicore__ void f() {  // x")
        await pilot.press("end", "enter", "a", "ctrl+underscore", "enter", "}")
        assert editor.source == "__aicore__ void f() {  // x\n    // a\n}"
        colours = {part.text: part.style.color for part in editor.render_line(0)}
        assert colours["__aicore__"] == token_style(Token.Name.Decorator, Theme()).color
        assert colours["// x"] == token_style(Token.Comment, Theme()).color
