"""The command line and the JSON report, which are a contract."""

import json
import os
import subprocess
import sys

import pytest

from ascend_tui.cli import main
from tests.support import KERNELS, ROOT

ADD = KERNELS / "add.py"
COMMAND = [sys.executable, "-m", "ascend_tui"]


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(script, *args):
        (tmp_path / "out.json").unlink(missing_ok=True)
        status = main(["run", str(script), "--json", "out.json", *args])
        out, err = capsys.readouterr()
        assert "Traceback" not in out + err
        return status, out + err, json.loads(path.read_text()) if (path := tmp_path / "out.json").exists() else None

    return run


def test_the_report_of_a_clean_run(run):
    status, text, report = run(ADD, "--platform", "Ascend910B4", "--set", "CORES=4")
    (launch,) = report.pop("launches")
    assert (status, report) == (0, {"format": 1, "ok": True, "script_error": None, "findings": [], "stops": []})
    tiles = 262144 // 2048
    expected = {"kernel": "add", "platform": "Ascend910B4", "cores": 4, "finished": True, "steps": 16 * tiles + 6 * 4}
    assert {name: launch[name] for name in expected} == expected
    assert (launch["bottleneck"], set(launch["pipes"])) == ("MTE2", {"S", "V", "MTE2", "MTE3"})
    assert 0 < launch["pipes"]["MTE2"]["busy_us"] <= launch["cycles"] / 1650 < launch["time_us"]
    assert text.startswith("add: matches numpy")
    assert f"{launch['cycles']:,} cycles" in text and "estimates" in text


def test_the_report_of_a_finding(run):
    status, text, report = run(KERNELS / "bugs" / "forgotten_free.py")
    (finding,) = report["findings"]
    assert (status, report["ok"], report["launches"][0]["finished"]) == (1, False, False)
    assert finding.keys() >= {"code", "severity", "message", "help", "file", "line", "count", "related"}
    assert finding["related"][0].keys() == {"file", "line", "message"}
    assert f"forgotten_free.py:{finding['line']}: error[queue-misuse]" in text


def test_stops_with_their_values(run):
    _, text, report = run(ADD, "-b", "CopyOut if core == 1 and i < 2", "-p", "i", "-p", "len(z_local)")
    assert [(stop["core"], stop["values"]) for stop in report["stops"]] == [(1, ["0", "2048"]), (1, ["1", "2048"])]
    assert "len(z_local) = 2048" in text


@pytest.mark.parametrize("source", ["x = (", "raise ValueError('[bold]no\\x1b[2J')"])
def test_a_failed_script_still_has_a_report(run, tmp_path, source):
    (tmp_path / "bad.py").write_text(source)
    status, text, report = run("bad.py")
    assert (status, report["ok"]) == (1, False)
    assert report["script_error"].startswith(("SyntaxError", "ValueError: [bold]no"))
    assert "bad.py:1" in text and "\x1b" not in text


def test_a_script_that_launches_nothing_is_told_so(run, tmp_path):
    (tmp_path / "empty.py").write_text("import sys\nprint(sys.argv[1:])")
    status, text, _ = run("empty.py", "--", "--json", "x")
    assert status == 0
    assert "['--json', 'x']" in text and "launch" in text


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["missing.py"], "cannot read missing.py: No such file"),
        (["."], "not a file"),
        ([ADD, "--set", "TILES=1"], "it has BUFFER_NUM, TILE"),
        ([ADD, "-b", "CopyOut if ("], "("),
        ([ADD, "-p", "i"], "needs a breakpoint"),
        ([ADD, "--json", "no/such/folder.json"], "cannot write"),
        ([ADD, "--json", str(ADD)], "the script itself"),
    ],
)
def test_bad_usage(run, args, words):
    status, text, _ = run(*args)
    assert status == 2
    assert words in text


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").replace("import asc", "import asc  # 昇腾\f").encode(),
        lambda text: text.replace('"""z', '# coding: gbk\n"""算子 z').replace("\n\nLook", "\nLook").encode("gbk"),
    ],
)
def test_a_file_as_people_save_it_behaves_as_a_clean_one(run, tmp_path, saved):
    options = "--set", "TILE=4096", "-b", "add if core == 0 and i == 0"
    clean = run(ADD, *options)[2]
    (tmp_path / "my 算子.py").write_bytes(saved(ADD.read_text()))
    report = run("my 算子.py", *options)[2]
    launches = json.dumps(clean["launches"]).replace(json.dumps(str(ADD)), json.dumps("my 算子.py"))
    assert report["launches"] == json.loads(launches)
    assert report["stops"] == [clean["stops"][0] | {"file": "my 算子.py"}]


def test_a_pytest_case(run, tmp_path):
    cases = "\nimport pytest\n@pytest.mark.parametrize('n', [1, 2])\ndef test_it(n):\n    main()\n    assert n == 1\n"
    (tmp_path / "test_add.py").write_text(ADD.read_text() + cases + "def test_lost(nowhere): pass")
    status, _, report = run("test_add.py::test_it[1]")
    assert (status, len(report["launches"])) == (0, 1)
    status, _, report = run("test_add.py::test_it[2]")
    assert (status, report["script_error"].split("\n")[0]) == (1, "AssertionError: assert 2 == 1")
    assert "no fixture nowhere" in run("test_add.py::test_lost")[2]["script_error"]
    assert "did not run test_other" in run("test_add.py::test_other")[2]["script_error"]


def test_the_ide_needs_a_terminal(capsys):
    assert main([str(ADD)]) == 2
    assert "needs a terminal" in capsys.readouterr().err


def test_a_closed_pipe_loses_no_report(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "run", ADD, "--json", tmp_path / "out.json"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=ROOT)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads((tmp_path / "out.json").read_text())["ok"]


@pytest.mark.parametrize(("args", "encoding"), [(["--ascii"], "utf-8"), ([], "ascii")])
def test_plain_ascii(args, encoding):
    text = subprocess.check_output(
        [*COMMAND, "run", ADD, *args], env=os.environ | {"PYTHONIOENCODING": encoding}, cwd=ROOT
    )
    assert text.isascii() and b"\\u" not in text
