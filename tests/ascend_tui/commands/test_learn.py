"""`ascend-tui learn` without the IDE, and what it keeps."""

import json

import pytest

from ascend_tui.cli import main
from ascend_tui.learn.course import find
from ascend_tui.learn.progress import learners_file
from ascend_tui.learn.texts import Edition


@pytest.fixture
def learn(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))

    def learn(*args):
        return main(["learn", *args]), "".join(capsys.readouterr())

    return learn


def test_a_pass_is_kept_and_the_course_goes_on(learn, tmp_path):
    names = [line.split()[0] for line in learn("--list")[1].splitlines()]
    assert (len(names), names[:3], len(learn("--list", "--cpp")[1].splitlines())) == (16, ["hello", "copies", "add"], 7)
    mine = tmp_path / "hello.py"
    mine.write_text(learn("--start")[1])
    status, text = learn("--check", "hello.py", "--lang", "zh")
    assert status == 1 and "还没通过" in text and "hello.py:12" in text
    mine.write_bytes(b"\xef\xbb\xbf" + learn("1", "--solution", "--lang", "zh")[1].replace("\n", "\r\n").encode())
    assert learn("hello", "--check", "hello.py")[0] == 0
    assert "✓" in learn("--list")[1].splitlines()[0]
    assert learn()[1].startswith("Copy in and out")
    stored = json.loads((tmp_path / "state/ascend-tui/course.json").read_text())
    assert stored == {"format": 1, "data": {"lang": "en", "passed": ["hello"], "hints": {}}}


def test_hints_come_one_at_a_time_and_then_the_solution(learn):
    first, second, third = (learn("copies", "--hint")[1] for _ in range(3))
    assert "Hint 1 of 2" in first and "Hint 2" not in first
    assert "Hint 2 of 2" in second and "Solution" not in second
    assert "asc.data_copy(z_gm, local, total)" in third


def test_a_learners_file_is_never_overwritten(learn):
    path = learners_file(find("add"), Edition())
    path.write_text("mine")
    assert learners_file(find("03_add"), Edition("zh")).read_text() == "mine"


@pytest.mark.parametrize(
    ("stored", "words"),
    [('{"format": 1, "data": {"lang": "en", "passed": [1], "hints": {}}}', "damaged"), ('{"format": 2}', "newer")],
)
def test_progress_that_cannot_be_used_is_not_lost(learn, tmp_path, stored, words):
    folder = tmp_path / "state/ascend-tui"
    folder.mkdir(parents=True)
    (folder / "course.json").write_text(stored)
    status, text = learn("--hint")
    assert status == 0 and words in text
    assert stored in [path.read_text() for path in folder.iterdir()]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["nothing"], "no exercise is named 'nothing'; there are hello,"),
        (["rope", "--cpp", "--start"], "rope has no C++ version"),
        (["add", "--check", "gone.py"], "cannot read gone.py"),
        (["--check", "mine.py"], "say which exercise"),
    ],
)
def test_bad_usage_names_its_cause(learn, args, words):
    status, text = learn(*args)
    assert status == 2 and words in text
