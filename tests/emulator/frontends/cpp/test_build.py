"""From files to a running program, and what is said when that fails."""

import os
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import CppOptions
from emulator.frontends.cpp.compiler import toolchain
from tests.support import run_file

LAUNCHES = Path(__file__).parent / "programs" / "launches"
PROGRAM = """\
#include "kernel_operator.h"
{top}
__global__ __vector__ void kernel() {{
    AscendC::LocalTensor<half> x(AscendC::TPosition::VECIN, 0, 16);
    {body}
}}
int main() {{ kernel<<<1>>>(); }}
"""


def write(folder, body="", top=""):
    (folder / "k.asc").write_text(PROGRAM.format(top=top, body=body), "utf-8")
    return folder / "k.asc"


def test_every_way_of_launching_reaches_a_kernel_in_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("start.txt").write_text("50000")
    options = CppOptions((LAUNCHES / "kernel.cpp",), ("FACTOR=2",), (LAUNCHES / "include",))
    trace = run_file(LAUNCHES / "main.cpp", cpp=options)
    assert (trace.failure, trace.findings) == (None, [])
    assert Path("end.txt").read_text() == "52222"
    assert [(launch.kernel, launch.blocks, launch.language.name) for launch in trace.launches] == [
        ("add_step", 2, "cpp")
    ] * 4
    assert {Path(file).name for file in trace.sources} == {"main.cpp", "kernel.cpp", "step.h"}


def test_a_build_is_kept_until_a_header_changes_and_takes_files_as_people_save_them(tmp_path, monkeypatch):
    folder = tmp_path / "算子 a;b"
    folder.mkdir()
    # In GBK the comment ends in the byte of a backslash, which would swallow the next line.
    (folder / "n.h").write_bytes("// 乗\r\nconstexpr int N = 1;\r\n".encode("gbk"))
    file = write(folder, 'AscendC::printf("第 %d %d\\n", N, M);', '#include "n.h"\n#define M 5')
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert run_file(file).output == "第 1 5\n"
    with monkeypatch.context() as patched:
        patched.setattr(toolchain, "run_tool", None)
        assert run_file(file).output == "第 1 5\n"
    (folder / "n.h").write_text("constexpr int N = 2;")
    assert run_file(file, constants={"M": "7"}).output == "第 2 7\n"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("int y = 1", "expected ';'"),
        ("AscendC::Abs(x, x);", "no matching function for call to 'Abs'; it takes 3 or 5 arguments"),
        ("AscendC::Exp(x, 1.0f, 16);", "no matching function for call to 'Exp'"),
        ("AscendC::DataCpy(x, x, 16);", "did you mean 'DataCopy'"),
        ("x.ReinterpretCast<std::string>().GetValue(0);", "a tensor cannot hold"),
        ("} void f() { kernel<<<1>>>(5);", "the kernel does not take these arguments"),
        ("AscendC::SetFlag(AscendC::HardEvent::V_S, 0);", "it takes 1 argument"),
        ("TPipe pipe;", "using namespace AscendC;"),
        ("AscendC::MatmulConfig config;", "lib/matmul_intf.h"),
        ("MultiCoreMatmulTiling tiler;", "tiling/tiling_api.h"),
        ("auto event = HardEvent::V_S;", "write AscendC::HardEvent"),
        ("GetBlockIdx();", "write AscendC::GetBlockIdx"),
        ("AscendC::LocalTensor<half> y = x * x;", "a result needs a place in UB"),
        ("x.get_value(0);", "did you mean 'GetValue'"),
        ("x[0] = 1.0f;", "SetValue(i, value)"),
        ("float first = x[0];", "GetValue(i)"),
        ("x = x + 1.0f;", "Muls(dst"),
        ("DTYPE_X value;", "-DDTYPE_X=half"),
        ("GET_TILING_DATA(data, nullptr);", "REGISTER_TILING_DEFAULT"),
        ('#include "data_utils.h"', "with -I"),
        ("#include <torch/extension.h>", "ascendc.load"),
        ("struct Mine {} mine; mine.SetTail();", "no member named 'SetTail'"),
    ],
)
def test_a_compile_error_is_short_and_at_the_users_line(tmp_path, body, words):
    trace = run_file(write(tmp_path, body))
    assert trace.failure.frames[-1][:2] == (str(tmp_path / "k.asc"), 5)
    assert words in trace.failure.message and "emu::" not in trace.failure.message
    assert trace.failure.message.count("\n") <= 3
    assert trace.findings == []


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("AscendC::Hccl<> hccl;", "Hccl"),
        ("aclopExecuteV2();", "aclopExecuteV2"),
        ('#include "hccl/hccl.h"', "hccl/hccl.h"),
    ],
)
def test_a_name_that_we_lack_is_unsupported(tmp_path, body, name):
    (finding,) = run_file(write(tmp_path, body)).findings
    assert (finding.code, finding.line, finding.message) == ("unsupported", 5, f"{name} is not emulated")


def test_a_file_without_main_says_what_to_add():
    options = CppOptions(defines=("FACTOR=2",), include=(LAUNCHES / "include",))
    assert "there is no main" in run_file(LAUNCHES / "kernel.cpp", cpp=options).failure.message


def test_an_operators_folder_or_file_points_to_the_script_that_runs_it():
    folder = Path(__file__).parent / "operators" / "blend"
    with pytest.raises(UsageError, match=r"ascend-tui new \S*blend`"):
        run_file(folder)
    assert "blend` writes a script" in run_file(folder / "op_kernel" / "blend.cpp").failure.message


def test_a_host_passes_any_pointer_launches_what_a_macro_defines_and_computes_with_half(capfd):
    trace = run_file(LAUNCHES.with_name("host_styles.asc"))
    assert (trace.failure, trace.findings) == (None, [])
    limits = [
        f"{float(each):g}"
        for kind in map(ml_dtypes.finfo, (np.float16, ml_dtypes.bfloat16))
        for each in (kind.max, kind.min, kind.tiny, kind.eps)
    ]
    assert capfd.readouterr().out.split() == ["1", "2", "3", "4", "2.25", "1.5", "1", *limits]


def test_without_the_compiler_one_line_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(toolchain, "find_spec", lambda name: None)
    message = run_file(write(tmp_path)).failure.message
    assert "[cpp]" in message and "\n" not in message


def test_options_that_do_not_fit_are_refused(tmp_path):
    (tmp_path / "k.py").touch()
    with pytest.raises(UsageError, match="are for C"):
        run_file(tmp_path / "k.py", cpp=CppOptions(defines=("A",)))
    with pytest.raises(UsageError, match="no such folder"):
        run_file(write(tmp_path), cpp=CppOptions(include=(tmp_path / "gone",)))
    with pytest.raises(UsageError, match="after --"):
        run_file(write(tmp_path), cpp=CppOptions(more_files=(Path(os.devnull),)))
