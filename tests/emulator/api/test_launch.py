"""Launches and their arguments, and what the user is told when a call is wrong."""

import ctypes
import sys

import numpy as np
import pytest

from emulator.api.tiling_struct import Field, Struct, StructField
from emulator.frontends.pyasc import asc
from emulator.frontends.pyasc.missing_names import NAMES
from tests.support import assert_clean, line_of, run_body, run_source, serious


class Inner(Struct):
    scale = Field(dtype=asc.float32, default=0.5)


class Tiling(Struct):
    small = Field(dtype=asc.int8, default=3)
    large = Field(dtype=asc.int64, default=0)
    inner = StructField(Inner)


@asc.jit
def count_up(z, tiling):
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    tiling.small = tiling.small + 1
    z_gm.set_value(asc.get_block_idx() * 16, tiling.inner.scale * tiling.small.cast(asc.int32))


def test_each_core_has_its_own_copy_of_a_struct(device):
    z, tiling = np.zeros(32, np.float32), Tiling()
    count_up[2](z, tiling)
    assert (z[0], z[16], tiling.small) == (2, 2, 3)


def test_a_struct_is_packed_as_in_c():
    class Expected(ctypes.Structure):
        _fields_ = (("small", ctypes.c_int8), ("large", ctypes.c_int64), ("scale", ctypes.c_float))

    assert Tiling(large=-2).pack() == bytes(Expected(3, -2, 0.5))


def test_a_host_value_that_does_not_fit_is_reported_where_it_was_set(device):
    tiling = Tiling()
    tiling.small = 300
    count_up[1](np.zeros(1, np.float32), tiling)
    (finding,) = device.findings
    assert (finding.code, line_of(device, finding)) == ("integer-overflow", "tiling.small = 300")
    assert tiling.small == 44


def test_a_strided_view_comes_back_as_meant_with_a_warning(device):
    base = np.zeros(64, np.float32)
    count_up[2](base[::2], Tiling())
    assert np.flatnonzero(base).tolist() == [0, 32]
    assert serious(device) == ["miscompiled"]


def test_of_an_array_that_is_passed_twice_the_later_wins():
    trace = run_body("x_gm.set_value(0, 5.0)", check="kernel[1](z, z)\nassert z[0] == 0")
    assert (trace.failure, serious(trace)) == (None, ["miscompiled"])


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("AIV_ONLY", "0:0/2:0:1 0:1/2:0:1"),
        ("AIC_ONLY", "1:0/2:0:1 1:1/2:0:1"),
        ("MIX_AIC_1_1", "1:0/2:0:1 0:0/2:0:1 1:1/2:0:1 0:1/2:0:1"),
        ("MIX_AIC_1_2", "1:0/2:0:1 0:0/2:0:2 0:1/2:1:2 1:1/2:0:1 0:2/2:0:2 0:3/2:1:2"),
    ],
)
def test_block_indices(kind, expected):
    values = "asc.ascend_is_aic(), core, asc.get_block_num(), asc.get_sub_block_idx(), asc.get_task_ratio()"
    trace = run_body(f'asc.printf("%d:%d/%d:%d:%d ", {values})', 2, options=f"kernel_type=config.KernelType.{kind}")
    assert trace.output.split() == expected.split()


def test_more_blocks_than_cores_take_turns():
    body = "asc.data_copy(a, x_gm[core * 8 :], 8)\nfence()\nasc.data_copy(z_gm[core * 8 :], a, 8)"
    one_round, three = run_body(body, 48), run_body(body, 128, "assert (z == x).all()")
    assert_clean(three)
    assert three.launches[0].schedule.cycles > 2 * one_round.launches[0].schedule.cycles


def test_the_command_lines_platform_overrides_the_scripts():
    check = "config.set_platform('NPU', config.Platform.Ascend910B4_1)\nkernel[1](x, z)"
    assert [each.chip.name for each in run_body("pass", check=check).launches] == ["Ascend910B1", "Ascend910B4-1"]
    assert {each.chip.name for each in run_body("pass", check=check, platform="Ascend910B3").launches} == {
        "Ascend910B3"
    }


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("asc.DataCopy(a, x_gm, 8)", "did you mean asc.data_copy?"),
        ("asc.Struct", "asc.language.core.struct"),
        ("asc.data_copy(a, x, 8)", "data_copy does not take (LocalTensor, GlobalAddress, int)"),
        ("asc.data_copy(a, asc.GlobalTensor(), 8)", "call set_global_buffer on it first"),
        ("asc.TQue(TPosition.GM, 1)", "not an on-chip position"),
        ("asc.set_flag(PipeID.PIPE_V, 0)", "event: HardEvent"),
        ("a.GetValue(0)", "did you mean LocalTensor.get_value?"),
        ("asc.RoundMode.RINT", "did you mean RoundMode.CAST_RINT?"),
        ("asc.TQue('VECIN', 1)", "a member of asc.TPosition"),
        ("a[None]", "a whole number of elements"),
        ("x[0]", "only an address"),
        ("asc.trap()", "asc.trap() on core 0"),
    ],
)
def test_a_wrong_call_says_what_is_accepted_at_the_users_line(statement, words):
    trace = run_body(statement)
    assert words in trace.failure.message
    assert {file for file, _, _ in trace.failure.frames} == {str(trace.script)}
    assert trace.sources[str(trace.script)].splitlines()[trace.failure.frames[-1][1] - 1].strip() == statement


@pytest.mark.parametrize(
    ("launch", "words"),
    [
        ("kernel[0](x, z)", "1 to 65,535 cores"),
        ("kernel[1](x)", "missing a required argument: 'z'"),
        ("kernel[1](x, [1.0])", "z is a list"),
        ("kernel[1](x, z[:0])", "z is empty"),
        ("kernel[1](x, z.astype(complex))", "no type complex128"),
        ("kernel(x, z)", "kernel[cores](...)"),
    ],
)
def test_a_wrong_launch_names_the_cause(launch, words):
    assert words in run_body("pass", check=launch).failure.message


@pytest.mark.parametrize("name", NAMES)
def test_a_name_that_is_not_emulated_stops_the_launch(name):
    trace = run_body(f"asc.{name}(a)")
    assert serious(trace) == ["unsupported"]
    assert name in trace.findings[-1].message
    assert not trace.launches[0].finished


@pytest.mark.parametrize(("index", "codes"), [("4 / 2", []), ("5 / 2", ["truncated-scalar"])])
def test_a_float_index_is_truncated_as_in_pyasc(index, codes):
    trace = run_body(f"z_gm.set_value({index}, 7.0)", check="assert z[2] == 7")
    assert (trace.failure, serious(trace)) == (None, codes)


def test_asc_answers_only_inside_a_run():
    before = sys.modules.get("asc")
    source = """
    import asc.language as language
    import asc.lib.runtime as rt
    from asc.language.core.dtype import KnownTypes
    from asc.language.fwk.tpipe import TQueBind
    from asc.lib.runtime.support import DeviceInfoType, DeviceModuleType
    assert (language.TQueBind, language.half) == (TQueBind, KnownTypes.float16)
    assert rt.device_info(DeviceModuleType.RT_MODULE_TYPE_VECTOR_CORE, DeviceInfoType.INFO_TYPE_CORE_NUM) == 48
    rt.synchronize(rt.current_stream())
    """
    assert_clean(run_source(source))
    assert sys.modules.get("asc") is before


def test_torch_tensors_on_the_npu():
    pytest.importorskip("torch")
    check = """
    import torch
    import torch_npu
    host = torch.zeros(1024)
    there = host.npu()
    kernel[1](torch.arange(1024.0, device="npu:0"), there.to("npu"))
    torch.npu.synchronize()
    assert there.cpu()[0] == 3 and host[0] == 0
    """
    assert_clean(run_body("z_gm.set_value(0, x_gm.get_value(3))", check=check))
