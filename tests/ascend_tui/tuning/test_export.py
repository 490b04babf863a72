import csv
import json
from collections import defaultdict

import pytest

from ascend_tui.tuning.profiler_export import write_csv, write_trace
from tests.support import KERNELS, run_file, run_source


def exported(trace, folder):
    write_trace(trace, folder / "trace.json")
    text = (folder / "trace.json").read_text()
    assert '"profilingType":"op"' in text.partition("[")[0]
    return json.loads(text)["traceEvents"]


def of(events, phase):
    return [event for event in events if event["ph"] == phase]


def span(event):
    return round(event["ts"] * 1000), round(event["ts"] * 1000) + round(event["dur"] * 1000)


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_vector_kernel_has_huaweis_names_and_an_arrow_for_each_deque(tmp_path):
    events = exported(run_file(KERNELS / "hello.py"), tmp_path)
    slices = of(events, "X")
    assert {each["pid"] for each in slices} == {f"core{i}.veccore{j}" for i in (0, 1) for j in (0, 1)}
    assert {each["tid"] for each in slices} == {"SCALAR", "MTE2", "VECTOR", "MTE3"}
    file, _, line = next(each for each in slices if each["name"] == "muls")["args"]["code"].rpartition(":")
    assert file == str(KERNELS / "hello.py")
    assert "asc.muls(" in (KERNELS / "hello.py").read_text().split("\n")[int(line) - 1]
    assert sorted(each["cat"] for each in of(events, "s")) == ["MTE2ToVECTOR"] * 4 + ["VECTORToMTE3"] * 4


@pytest.mark.parametrize("name", ["binary_ops", "flash_attention", "bugs/forgotten_free"])
def test_slices_nest_and_arrows_run_from_a_set_to_its_wait(name, tmp_path):
    """Perfetto drops a slice that partly overlaps another, and an arrow whose id is not a number."""
    events = exported(run_file(KERNELS / f"{name}.py"), tmp_path)
    lanes = defaultdict(list)
    for event in of(events, "X"):
        lanes[event["pid"], event["tid"]].append((*span(event), event["name"]))
    for slices in lanes.values():
        open_until = []
        for start, end, _ in sorted(slices, key=lambda each: (each[0], -each[1])):
            open_until = [until for until in open_until if until > start]
            assert start < end <= min(open_until, default=end)
            open_until.append(end)
    starts, ends = ({int(event["id"]): event for event in of(events, phase)} for phase in "st")
    assert starts.keys() == ends.keys() and len(starts) == len(of(events, "s")) > 0
    for number, start in starts.items():
        assert start["ts"] <= ends[number]["ts"]
        for event, wanted in ((start, "SET_FLAG"), (ends[number], "WAIT_FLAG")):
            at = round(event["ts"] * 1000)
            around = {name for first, last, name in lanes[event["pid"], event["tid"]] if first <= at < last}
            assert wanted in around


def test_a_cube_kernel_has_the_cube_lanes(tmp_path):
    slices = of(exported(run_file(KERNELS / "matmul_basic.py"), tmp_path), "X")
    assert {each["pid"] for each in slices} == {f"core{i}.cubecore0" for i in range(4)}
    assert {each["tid"] for each in slices} == {"SCALAR", "MTE1", "MTE2", "CUBE", "FIXP"}


def test_the_tables_have_the_profilers_columns(tmp_path):
    write_csv(run_file(KERNELS / "hello.py"), tmp_path / "new")
    rows = table(tmp_path / "new" / "PipeUtilization.csv")
    assert [(row["block_id"], row["sub_block_id"]) for row in rows] == [(str(i), "vector0") for i in range(4)]
    for row in rows:
        assert row["aic_cube_ratio"] == "NA"
        for unit in ("vec", "mte2", "mte3", "scalar"):
            share = float(row[f"aiv_{unit}_time(us)"]) / float(row["aiv_time(us)"])
            assert 0 < float(row[f"aiv_{unit}_ratio"]) == pytest.approx(share, abs=1e-4)
    lines = table(tmp_path / "new" / "code_exe.csv")
    assert list(lines[0]) == ["code", "call_count", "cycles", "running_time(us)"]
    assert {line["call_count"] for line in lines} == {"4"}


def test_a_run_with_no_launch_exports_empty_files(tmp_path):
    trace = run_source("raise ValueError")
    write_csv(trace, tmp_path)
    assert exported(trace, tmp_path) == table(tmp_path / "PipeUtilization.csv") == []
