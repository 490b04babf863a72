"""Each exercise fails as it starts and passes when solved, and shortcuts do not pass."""

import ast
import re

import pytest

from ascend_tui.learn import texts
from ascend_tui.learn.check import check_exercise, job_for
from ascend_tui.learn.course import EXERCISES, find
from ascend_tui.learn.texts import LANGS, Edition
from ascend_tui.learn.words import WORDS
from tests.support import run_job

# Why each file fails as it starts: the kind of fault, or the code of its finding.
AT_FIRST = {
    "hello": "greeting",
    "copies": "never_written",
    "add": "queue-misuse",
    "cores": "cross-core-race",
    "double_buffer": "wrong",
    "tail": "out-of-bounds",
    "tiling": "over_par",
    "prelu": "over_par",
    "masks": "wrong",
    "softmax": "not-finite",
    "forgotten_free": "queue-misuse",
    "missing_flag": "race",
    "ub_budget": "capacity",
    "rope": "wrong",
    "matmul": "never_written",
    "matmul_tiling": "over_par",
}
EDITIONS = [(each.name, cpp) for each in EXERCISES for cpp in {False, each.has_cpp}]


@pytest.fixture
def check(tmp_path):
    def check(name, edits=(), *, solved=True, cpp=False):
        """Gives the result, and the line that it blames."""
        text = texts.source(name, Edition(cpp=cpp), solved=solved)
        for old, new in dict(edits).items():
            assert old in text
            text = text.replace(old, new)
        path = tmp_path / ("mine.asc" if cpp else "mine.py")
        path.write_text(text, encoding="utf-8")
        result = check_exercise(find(name), run_job(job_for(find(name), path)))
        return result, text.split("\n")[result.fault.line - 1] if result.fault and result.fault.line else ""

    return check


def kind(result):
    return result.fault and result.fault.values.get("code", result.fault.key)


@pytest.mark.parametrize(("name", "cpp"), EDITIONS)
def test_it_fails_as_it_starts_and_passes_when_solved(check, name, cpp):
    assert kind(check(name, solved=False, cpp=cpp)[0]) == AT_FIRST[name]
    result, _ = check(name, cpp=cpp)
    assert (result.fault, set(result.cases.values())) == (None, {True})


LAUNCH = "    add[1](x, y, z, TOTAL)"
SWAP = """
real = add
class Swap:
    def __getitem__(self, cores):
        return lambda x, y, z, total: real[cores](x + y, 0 * y, z, total)
"""
LOOP = "for r in range(rows):\n        asc.add(z_local[r * 64 :], x_local[r * 96 :], bias_local, columns)\n    # "


@pytest.mark.parametrize(
    ("name", "edits", "why", "line"),
    [
        ("add", {LAUNCH: "    z = x + y"}, "not_launched", ""),
        ("add", {"asc.add(": "asc.sub(", "np.testing.assert": "# "}, "wrong", "asc.sub("),
        ("add", {"asc.add(": "asc.sub(", "(z, x + y)": "(z, x - y)"}, "wrong", "asc.sub("),
        ("add", {"asc.add(": "asc.sub(", LAUNCH: "    add[1](x, -y, z, TOTAL)"}, "wrong", "asc.sub("),
        ("add", {"\ndef main():": f"{SWAP}\nadd = Swap()\ndef main():"}, "not_checked", ""),
        ("add", {"total // TILE": "TOTAL // TILE"}, "out-of-bounds", "asc.data_copy(x_local"),
        ("add", {"z, total: int": "z, total, more", "z, TOTAL)": "z, TOTAL, 0)"}, "not_checked", ""),
        ("add", {"def add(": "def plus(", "    add[1]": "    plus[1]"}, "not_checked", ""),
        ("add", {"def compute(": "def compute(("}, "stopped", "def compute(("),
        ("add", {"(z, x + y)": "(z, x)"}, "stopped", "np.testing"),
        ("hello", {"asc.get_block_num()": "CORES"}, "greeting", "asc.printf"),
        (
            "copies",
            {"asc.pipe_barrier": "# ", "local, total)": "local, total)  # ascend: ignore[race]"},
            "silenced",
            "#",
        ),
        ("cores", {"total // asc.get_block_num()": "total if asc.get_block_idx() == 0 else 0"}, "idle_core", ""),
        ("double_buffer", {"BUFFER_NUM = 2": "BUFFER_NUM = 1"}, "over_par", ""),
        ("tail", {"range(0, total, TILE)": "range(0, total - 2, TILE)"}, "unwritten", ""),
        ("tiling", {"min(MAX_CORES, blocks)": "MAX_CORES"}, "idle_core", ""),
        ("masks", {"asc.add(": LOOP}, "one_add", "asc.add("),
        ("softmax", {"0.0 - one.get_value(0)": "0.0"}, "not-finite", "asc.exp("),
        ("ub_budget", {"TILE = 8192": "TILE = 1024"}, "over_par", ""),
    ],
)
def test_a_shortcut_or_a_slip_fails_at_its_line(check, name, edits, why, line):
    result, blamed = check(name, edits)
    assert kind(result) == why
    assert line in blamed
    assert all(result.fault.message(lang) for lang in LANGS)


def test_right_numbers_that_pyasc_would_refuse_fail_and_are_called_right(check):
    result, line = check("softmax", {"0.0 - one.get_value(0)": "-one.get_value(0)"})
    assert result.fault.message("en").startswith("The numbers are right") and "-one" in line
    result, _ = check("softmax", {"0.0 - one.get_value(0)": "-one.get_value(0)", "1.0 /": "2.0 /"})
    assert "are right" not in result.fault.message("en")


def test_cpp_is_judged_by_its_kernel_too(check):
    wrong, line = check("add", {"Add(zLocal": "Sub(zLocal", "x[i] + y[i]": "x[i] - y[i]"}, cpp=True)
    assert kind(wrong) == "wrong" and "Sub(" in line
    on_host = {"copy_custom<<<1, nullptr, device.stream>>>(xDev, zDev, TOTAL)": "zDev = xDev"}
    assert kind(check("copies", on_host, cpp=True)[0]) == "not_launched"


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.name)
def test_both_languages_teach_the_same(exercise):
    chinese = re.compile("[\u4e00-\u9fff]")
    for cpp in {False, exercise.has_cpp}:
        en, zh = (texts.lesson(exercise.name, Edition(lang, cpp)) for lang in LANGS)
        assert len(en.hints) == len(zh.hints) >= 2
        assert all(map(chinese.search, (zh.body, zh.task, zh.afterwards, *zh.hints))) and not chinese.search(repr(en))
        en_file, zh_file = (texts.source(exercise.name, Edition(lang, cpp), solved=False) for lang in LANGS)
        assert en_file.isascii() and "TODO" in en_file and chinese.search(zh_file)
        assert "¦" not in f"{en}{zh}{zh_file}"
        if not cpp:
            assert ast.dump(ast.parse(en_file)) == ast.dump(ast.parse(zh_file))


def test_each_message_has_the_same_fields_in_both_languages():
    for en, zh in WORDS.values():
        assert set(re.findall(r"{(\w+)", en)) == set(re.findall(r"{(\w+)", zh))
