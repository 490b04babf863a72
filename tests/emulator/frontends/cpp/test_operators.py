import shutil
from pathlib import Path

import numpy as np
import pytest

from ascend_tui import ascendc
from emulator.frontends.cpp.kernel_process import CppError
from emulator.frontends.cpp.operators.template_keys import TemplateKeys, key_field
from emulator.frontends.cpp.operators.tiling_structs import TilingStructs
from emulator.frontends.cpp.text import code_only
from tests.support import emulated, run_file, serious

pytest.importorskip("ziglang")
PROJECTS = Path(__file__).with_name("operators")
BLEND = PROJECTS / "blend"
X = np.arange(64, dtype=np.float32)
OFFSET = np.array([5], np.int64)


@pytest.fixture(scope="module")
def sum_list():
    return ascendc.operator(PROJECTS / "sum_list")


def test_a_project_runs_with_its_own_tiling_and_all_its_files_are_watched():
    trace = run_file(BLEND / "check.py")
    assert (trace.failure, serious(trace), trace.output) == (None, [], "check passed\n")
    # One block for each 4096 bytes.
    assert [launch.blocks for launch in trace.launches] == [1, 4, 3, 1, 8, 5]
    assert {str(file) for file in BLEND.glob("op_*/*")} <= trace.sources.keys()


def test_template_keys_lists_optional_inputs_and_values_reach_the_kernel(sum_list):
    total, short = np.zeros(64, np.float32), np.zeros(64, np.float16)
    with emulated() as trace:
        sum_list([[X, X * X], X + 1, OFFSET], [total], {"weights": [2, -1]})
        sum_list({"items": [X.astype(np.float16)], "offset": OFFSET}, {"total": short}, {"weights": [0.5]})
    np.testing.assert_array_equal(total, 2 * X - X * X + 5 + X + 1)
    np.testing.assert_array_equal(short, X / 2 + 5)
    assert serious(trace) == []


def test_a_workspace_without_the_systems_part_is_reported(sum_list):
    with emulated() as trace:
        attrs = {"weights": [1], "workspace": "forget the system's part"}
        sum_list([[X], X, OFFSET], [np.zeros(64, np.float32)], attrs)
    assert serious(trace) == ["out-of-bounds"]
    assert "asks for only 256" in trace.findings[-1].message


@pytest.mark.parametrize(
    ("items", "total", "attrs", "said"),
    [
        ([X], X, {"weights": [1, 2]}, r"failed with GRAPH_FAILED, for items float32\[64\].*\nit logged: 1 weights are"),
        ([X], np.zeros(128, np.float32), {"weights": [1]}, r"sum_list<float, 128, 0>, which no ASCENDC_TPL_ARGS_SEL"),
        ([X], X[:32], {"weights": [1]}, "LENGTH is 32, which its ASCENDC_TPL_UINT_DECL does not list"),
        ([X.astype(np.int32)], X, {}, "does not take int32 for items; its definition lists float16, float32"),
        ([X.astype(np.float16)], X, {}, "these types together: items float16, offset int64, total float32"),
        ([X], None, {}, "needs its output total"),
        ([X], X, {}, "needs the attribute weights"),
        ([X], X, {"weights": 1}, "takes a list of float for the attribute weights"),
        ([X], X, {"weight": [1]}, "has no attribute weight; it has: weights, workspace"),
    ],
)
def test_a_call_that_cannot_run_says_why(sum_list, items, total, attrs, said):
    with emulated() as trace, pytest.raises((TypeError, CppError), match=said):
        sum_list([items, None, OFFSET], [total], attrs)
    assert not trace.launches


def test_private_headers_are_named_and_the_kernel_runs_without_them(tmp_path):
    folder = Path(shutil.copytree(BLEND, tmp_path / "my blend"))
    host = folder / "op_host/blend.cpp"
    host.write_text(f'#include "inhouse/log.h"\n#include "inhouse/check.h"\n{host.read_text()}')
    with pytest.raises(CppError, match=r"inhouse/log.h, inhouse/check.h\n.*ascendc.load.*ascendc.tiling"):
        ascendc.operator(folder)

    blend = ascendc.load(folder / "op_kernel/blend.cpp", {"DTYPE_START": "float"})["blend"]
    mixed = np.zeros(64, np.float32)
    with emulated():
        blend[2](X, 3 * X, mixed, None, ascendc.tiling(weight=0.5, length=64, piece=32))
        with pytest.raises(TypeError, match="BlendTiling has no field size; it has length, piece, weight"):
            blend[2](X, X, mixed, None, ascendc.tiling(size=64))
    np.testing.assert_array_equal(mixed, 2 * X)


def test_a_kernel_with_no_struct_gets_one_from_the_fields(tmp_path):
    (tmp_path / "pick.cpp").write_text("""
        #include "kernel_operator.h"
        __aicore__ inline float Pick(const PickTilingData& data) { return data.inner.scale * data.items[1]; }
        extern "C" __global__ __aicore__ void pick(__gm__ float* out, GM_ADDR tiling)
        {
            GET_TILING_DATA(data, tiling);
            if (TILING_KEY_IS(1)) *out = 0;
            if (TILING_KEY_IS(20)) *out = Pick(data) + data.shift;
        }
    """)
    pick, out = ascendc.load(tmp_path / "pick.cpp")["pick"], np.zeros(1, np.float32)
    with emulated():
        pick[1](out, ascendc.tiling(key=20, shift=-1, items=np.int16([3, 4]), inner={"scale": 0.5}))
        with pytest.raises(ValueError, match="no code for the tiling key 0; give key= one of 1, 20"):
            pick[1](out, ascendc.tiling(shift=1))
    assert out[0] == 1


def test_a_macro_may_be_given_as_a_numpy_type(tmp_path):
    (tmp_path / "size.cpp").write_text("__global__ void size(__gm__ int* out) { *out = 10 * sizeof(A) + sizeof(B); }")
    kernels, out = ascendc.load(tmp_path / "size.cpp", {"A": np.float16, "B": OFFSET.dtype}), np.zeros(1, np.int32)
    with emulated():
        kernels["size"][1](out)
    assert out[0] == 28


def test_a_kernel_as_courses_write_it_runs_with_a_warning_for_its_rounded_tail(tmp_path):
    (tmp_path / "div.cpp").write_text("""
        #include "kernel_operator_dump_tensor_intf_impl.h"
        #include "lib/activation/softmax_utils.h"
        using namespace AscendC;
        extern "C" __global__ __aicore__ void div(GM_ADDR x, uint32_t count)
        {
            const uint32_t length = count ASSERT(count != 0 && neverDeclared);
            GlobalTensor<float> to;
            to.SetGlobalBuffer((__gm__ float*)x);
            LocalTensor<float> tile(TPosition::VECCALC, 0, 32);
            Duplicate(tile, 3.0f, length);
            PipeBarrier<PIPE_ALL>();
            DataCopy(to, tile, length);
            PipeBarrier<PIPE_ALL>();
        }
    """)
    (tmp_path / "run.py").write_text(
        "import sys, numpy as np\nfrom ascend_tui import ascendc\nx = np.zeros(13, np.float32)\n"
        f"ascendc.load({str(tmp_path / 'div.cpp')!r})['div'][1](x, int(sys.argv[1]))\nassert (x == 3).all()"
    )
    for count, severity in (("16", "warning"), ("24", "error")):
        trace = run_file(tmp_path / "run.py", count)
        assert (trace.failure, [(it.code, it.severity) for it in trace.findings]) == (
            None,
            [("out-of-bounds", severity)],
        )


def test_kernels_load_from_a_namespace_and_beside_those_that_a_condition_hides(tmp_path):
    (tmp_path / "some.cpp").write_text("""
        #ifdef OTHER_CHIP
        __global__ void hidden() {}
        #endif
        namespace ops { namespace inner {
        __global__ void plain(__gm__ int* out) { out[0] = 1; }
        template <int N> __global__ void sized(__gm__ int* out) { out[1] = N; }
        } }
    """)
    kernels, out = ascendc.load(tmp_path / "some.cpp"), np.zeros(2, np.int32)
    with emulated():
        kernels["plain"][1](out)
        kernels["sized<7>"][1, None](out)
        with pytest.raises(TypeError, match="number of blocks"):
            kernels["plain"](out)
    assert out.tolist() == [1, 7]


@pytest.mark.parametrize(
    "text", ["#if 0\n{old}\n#else\n{new}\n#endif", "#if 1\n{new}\n#else\n#ifdef A\n#endif\n{old}\n#endif"]
)
def test_a_tiling_struct_that_is_switched_off_is_not_taken(text):
    old, new = (
        f"BEGIN_TILING_DATA_DEF(T) TILING_DATA_FIELD_DEF(int, {it}); END_TILING_DATA_DEF;" for it in ("old", "kept")
    )
    assert code_only(text.format(old=old, new=new)).count("BEGIN") == 1
    assert "kept" in TilingStructs([text.format(old=old, new=new)]).declarations({"T"}, ())


def test_a_template_key_counts_from_its_lowest_bits():
    mixed = key_field("uint", "TILES", 8, [2, 2, 0, 2, 3, 5, 10, 12, 13, 9, 8])
    assert mixed.values == [0, 1, 2, 3, 4, 5, 10, 12, 13, 9, 8]
    keys = TemplateKeys([key_field("type", "T", 8, [0, 1]), mixed, key_field("number", "SPLIT", 1, [0, 1])])
    assert keys.encode([1, 8, 1]) == 1 | 10 << 8 | 1 << 16
    assert keys.instance(1 | 10 << 8 | 1 << 16, [], []).arguments == "half, 8, 1"


def test_the_hosts_structs_come_with_their_lengths_spelled_out_and_a_key_may_choose_one():
    structs = TilingStructs(["""
        #define CORES 24
        constexpr int SLOTS = 2 * CORES;
        BEGIN_TILING_DATA_DEF(Inner) TILING_DATA_FIELD_DEF_ARR(int32_t, SLOTS, starts); END_TILING_DATA_DEF;
        BEGIN_TILING_DATA_DEF(Outer) TILING_DATA_FIELD_DEF_STRUCT(Inner, inner); END_TILING_DATA_DEF;
        REGISTER_TILING_DATA_CLASS(MyOp, Outer) REGISTER_TILING_DATA_CLASS(MyOp_7, Inner)
    """])  # fmt: skip
    assert [structs.for_key("my_op", key) for key in (0, 7)] == ["Outer", "Inner"]
    text = structs.declarations(["Outer"], own=["Inner"])
    assert text.index("(2 * (24))") < text.index("DEF(Outer)")
    assert "using emu_host::Outer" in text and "using emu_host::Inner" not in text
