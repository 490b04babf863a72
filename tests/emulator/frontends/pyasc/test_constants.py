import pytest

from emulator.frontends.pyasc.constants import find_constants, replace_constants

SOURCE = """\
名字 = "块"; TILE = 512  # 每块
A, B = 1, -2.5
SIZE: int = (
    4 * 1024
)
LONG = (1 +
        2)
HALF = TILE // 2
def f():
    TILE = 7
"""


def values(source):
    scope = {}
    exec(source, scope)
    return scope


def test_only_top_level_assignments_are_constants():
    found = find_constants(SOURCE)
    assert [name for name in found if found[name].is_number] == ["TILE", "A", "B", "SIZE", "LONG"]
    assert (found["B"].text, found["B"].line) == ("-2.5", 2)


def test_replacing_keeps_lines_comments_and_what_depends_on_it():
    changed = replace_constants(SOURCE, {"TILE": "64", "B": "0x10", "LONG": "2*4", "名字": "fast"})
    scope = values(changed)
    assert [scope[name] for name in ("TILE", "HALF", "A", "B", "LONG", "名字")] == [64, 32, 1, 16, 8, "fast"]
    assert changed.count("\n") == SOURCE.count("\n")
    assert "TILE = 64  # 每块" in changed and "    TILE = 7" in changed


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("TILES", "1", "it has 名字, TILE, A"),
        ("TILE", "big", "is a number"),
        ("TILE", "1; import os", "not a Python value"),
    ],
)
def test_a_bad_setting_names_the_cause(name, text, words):
    with pytest.raises(ValueError, match=words):
        replace_constants(SOURCE, {name: text})
