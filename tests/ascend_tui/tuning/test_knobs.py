from pathlib import Path

import pytest

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.tuning.knobs import Knob, find_knobs, parse_grid, suggested_grid

SOURCE = "TILE = 8 * 1024  # Elements.\nM, N = 1, 0.5\nHALF = TILE // 2\nNAME = 'a'\n"


def knobs_of(source, **constants):
    return find_knobs(Job(Path("script.py"), constants=constants), source)


def test_knobs_are_the_numbers_and_whatever_is_set():
    assert [knob.name for knob in knobs_of(SOURCE)] == ["TILE", "M", "N"]
    tile, *_, name = knobs_of(SOURCE, TILE="64", NAME="b")
    assert (tile, name.changed) == (Knob("TILE", "8 * 1024", "64", "Elements."), True)
    assert knobs_of("A = (") == []


@pytest.mark.parametrize(
    ("value", "half", "double"),
    [
        ("4096", "2048", "8 * 1024"),  # Back at the file's value, it takes the file's spelling.
        ("1", "1", "2"),
        ("0", "0", "1"),
        ("3", "1", "6"),
        ("-0.5", "-0.25", "-1.0"),
        ("1 << 4", "8", "32"),
        ("9**9**9", None, None),
        ("1 / 0", None, None),
        ("exit()", None, None),
    ],
)
def test_halving_and_doubling(value, half, double):
    knob = Knob("A", "8 * 1024", value, "")
    assert (knob.scaled(0.5), knob.scaled(2)) == (half, double)


def test_a_grid_is_read_as_people_type_it():
    grid = {"TILE": ["4096", "8 * 1024", "16384"], "M": ["1", "2"]}
    assert parse_grid(suggested_grid(knobs_of(SOURCE)[:2])) == grid
    assert parse_grid("--set TILE = 4096, 8 * 1024,16384, --set M=1 M=2") == grid
    with pytest.raises(UsageError, match="TILE 512 is not NAME=V1,V2"):
        parse_grid("TILE 512")
