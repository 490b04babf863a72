"""The debugger on a C++ program, through a class template in a header."""

from functools import cache
from pathlib import Path

import pytest

from ascend_tui.debugger.session import Session
from tests.ascend_tui.debugger.runs import first, line_of, opened, values
from tests.support import run_file

PROGRAM = Path(__file__).parent / "programs" / "stepping.asc"
HEADER = PROGRAM.with_suffix(".h")


@cache
def trace():
    return run_file(PROGRAM)


def place(words):
    file = HEADER if words in HEADER.read_text() else PROGRAM
    return file.name, line_of(words, file.read_text())


def at(words):
    return "{}:{}".format(*place(words))


def walk(spec, motion, count, backwards=False):
    session, places = opened(trace()), []
    session.go_to(first(trace(), spec))
    for _ in range(count):
        motion(session, backwards)
        places.append((Path(session.site.file).name, session.site.line))
    return places


def test_statements_are_stepped_both_ways_and_one_of_two_lines_is_one():
    expected = list(map(place, ["auto tile", "DataCopy(tile", "PipeBarrier", "Muls(", "FreeTensor"]))
    assert walk(at("auto tile"), Session.next, 4) == expected[1:]
    assert walk(at("FreeTensor"), Session.next, 4, backwards=True) == expected[-2::-1]


def test_a_member_function_is_stepped_over_entered_and_left():
    call, barrier = place("scaler.Tile(i)"), (PROGRAM.name, place("later = 7")[1] + 1)
    assert walk(at("scaler.Init"), Session.next, 4) == [call, call, call, barrier]
    assert walk(at("scaler.Init"), Session.step, 1) == [place("auto tile")]
    assert walk(at("Muls("), Session.out, 1) == [call]


@pytest.mark.parametrize(
    ("words", "expression", "expected"),
    [
        ("Muls(", "(index, done, this.done, length)", ["(0, 0, 0, 48)", "(1, 16, 16, 48)", "(2, 32, 32, 48)"]),
        ("Muls(", "int(tile[1])", ["5", "85", "165"]),
        ("data[index * 16]", "int(tile[1])", ["1", "17", "33"]),
        ("done += 16", "(done, i, SCALE, TILES)", ["(16, 0, 5, 3)", "(32, 1, 5, 3)", "(48, 2, 5, 3)"]),
        ("later = 7", "(later, scaler.done, scaler.mode, UNUSED)", ["(7, 48, 'EXACT', 0.5)"]),
        ("int later", "later", ["uninitialised"]),
        ("later = 7", "(x.dtype.name, len(x), len(scaler.data))", ["('float32', 48, 48)"]),
    ],
)
def test_locals_members_and_constants_have_their_values(words, expression, expected):
    assert values(trace(), at(words), expression) == expected


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("Muls if done > 0", ["1", "2"]),
        ("DataCopy data", ["0", "1", "2"]),
        ("AllocTensor queues[1]", ["1"]),
        ("MTE2 if index == 2", ["2"]),
        ("write tile[3] if tile[3] == 95", ["1"]),
    ],
)
def test_other_breakpoints_take_cpp_names(spec, expected):
    assert values(trace(), spec, "index") == expected


def test_the_stack_has_the_users_functions_alone():
    session = opened(trace())
    session.go_to(first(trace(), "Muls"))
    assert [frame.function for frame in session.frames] == ["Tile", "scale"]
