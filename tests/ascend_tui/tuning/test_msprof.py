"""A device's profile beside the estimate. The figures in these files are made up."""

import re

import pytest

from ascend_tui.errors import UsageError
from ascend_tui.tuning.msprof import pairs, read_profiles
from ascend_tui.tuning.profiler_export import write_csv
from ascend_tui.views.msprof import profile_lines
from ascend_tui.views.theme import Theme
from emulator.analysis.bottleneck import load
from emulator.isa.hardware import Pipe
from tests.emulator.analysis.launches import trace_of

HEADER = "block_id,sub_block_id,aic_time(us),aic_cube_time(us),aiv_time(us),aiv_vec_time(us),aiv_vec_ratio,\r\n"


def test_pipes_are_means_over_the_cores_and_a_mismatch_is_named(tmp_path):
    folder = tmp_path / "OPPROF_1 a" / "add" / "0"
    folder.mkdir(parents=True)
    rows = "0,vector0,NA,NA,9.0,1.0,0.1,\r\n1,vector0,NA,NA,11.0,3.0,0.3,\r\n\r\n"
    (folder / "PipeUtilization_2026.csv").write_bytes(f"\ufeff{HEADER}{rows}".encode())
    (folder / "OpBasicInfo_2026.csv").write_text("Op Name,Task Duration(us),Current Freq\nadd_0,12.5,1650\n")
    trace = trace_of("add.py")
    text = "\n".join(line.plain for line in profile_lines(read_profiles(tmp_path), trace, 200, Theme()))
    vector = load(trace.launches[0]).busy_us[Pipe.V]
    assert re.search(rf"Vector +{vector:.2f} +2.00 +{re.escape(f'{vector / 2 - 1:+.1%}')}", text)
    assert re.search(r"task +[\d.]+ +12.50", text) and re.search(r"slowest core +[\d.]+ +11.00", text)
    assert "the profile has 2 blocks" in text and "1,650 MHz" in text


def test_our_own_table_has_no_error_on_either_kind_of_core(tmp_path):
    write_csv(trace := trace_of("matmul_fused.py"), tmp_path)
    (profile,) = read_profiles(tmp_path / "PipeUtilization.csv")
    pipes = [pair for pair in pairs(profile, trace.launches[0]) if pair.pipe is not None]
    assert {(pair.kind, pair.pipe) for pair in pipes} >= {("aic", Pipe.M), ("aic", Pipe.MTE2), ("aiv", Pipe.MTE2)}
    assert [pair.estimated for pair in pipes] == pytest.approx([pair.measured for pair in pipes])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "holds no PipeUtilization.csv"),
        ("", "no rows with times"),
        ("a,b\n1,2\n", "no rows with times"),
        (HEADER + "0,vector0,NA,NA,fast,1,1\n", "aiv_time holds what is no time"),
        (HEADER + "0,vector0,NA,NA,1,nan,1\n", "aiv_vec_time holds what is no time"),
    ],
)
def test_a_bad_profile_is_refused_with_its_cause(tmp_path, text, words):
    if text is not None:
        (tmp_path / "PipeUtilization.csv").write_text(text)
    with pytest.raises(UsageError, match=words):
        read_profiles(tmp_path)
