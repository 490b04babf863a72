"""Calls that Ascend C takes, and that pyasc 1.1.1 refuses or miscompiles.

A note is a function of some of a call's arguments, by name. It runs before the call when those are given, and are of
the annotated types. It may also ask for `call`, the call's name; `given`, the names of all arguments; and `keywords`.
"""

import inspect
from collections.abc import Callable, Collection
from enum import Enum
from typing import Any

from emulator.api.cube.params import DataCopyCO12DstParams, FixpipeParamsV220
from emulator.api.enums import CacheMode, QuantModes
from emulator.api.forms import Form
from emulator.api.queues import TQue, TQueBind
from emulator.api.tensor import LocalTensor
from emulator.frontends.pyasc.dialect.portability import miscompiled, not_portable
from emulator.frontends.pyasc.dialect.scalars import Number, is_runtime
from emulator.isa.dtype import float16, float32, int4
from emulator.isa.vector.ops import VECTOR_OPS
from emulator.machine.guards.report import report

Note = Callable[..., None]
NOTES: list[tuple[Collection[str], Note]] = []
# pyasc types their repeats as int8.
SIGNED_REPEATS = (*VECTOR_OPS, "cast", "compare", "compare_scalar", "select")
NOT_IN_PYASC = (
    "set_fmatrix", "init_spm_buffer", "pop_stack_buffer", "get_reduce_repeat_max_min_spr",
    "create_vec_index", "get_reduce_repeat_sum_spr", "init_determine_compute_workspace", "init_output",
    "read_gm_by_pass_dcache", "write_gm_by_pass_dcache", "set_fix_pipe_config", "set_fixpipe_nz2nd_flag", "arrive",
)  # fmt: skip
WITHOUT_SCALAR = [name for name, row in VECTOR_OPS.items() if len(row.sources) != 1]


def on(*calls: str) -> Callable[[Note], Note]:
    """With no names, the note is for every call."""

    def add(note: Note) -> Note:
        NOTES.append((calls, note))
        return note

    return add


def with_notes(call: str, form: Form, given: dict[str, Any], keywords: frozenset[str]) -> Form:
    about = {"call": call, "given": frozenset(given), "keywords": keywords}
    plans = []
    for calls, note in NOTES:
        if not calls or call in calls:
            parameters = inspect.signature(note).parameters
            names = [name for name in parameters if name not in about]
            needed = [name for name in names if name in given or parameters[name].default is inspect.Parameter.empty]
            if all(name in given and _fits(given[name], parameters[name].annotation) for name in needed):
                plans.append((note, needed, {name: about[name] for name in parameters if name in about}))
    if not plans:
        return form
    positions = {name: position for position, name in enumerate(given)}

    def noted(*args: Any, **kwargs: Any) -> Any:
        for note, names, fixed in plans:
            note(**{name: kwargs[name] if name in keywords else args[positions[name]] for name in names}, **fixed)
        return form(*args, **kwargs)

    return noted


def _fits(value: Any, hint: Any) -> bool:
    return hint is Any or isinstance(value, getattr(hint, "__origin__", hint))


def needed_at_compile_time(name: str) -> None:
    not_portable(f"pyasc needs {name} at compile time", "use a constant, or an asc.ConstExpr parameter").give()


def _signed_byte(call: str, name: str, value: Any) -> None:
    if 127 < int(value) <= 255 and not is_runtime(value):
        not_portable(
            f"pyasc 1.1.1 rejects a constant {name} above 127 in {call}, though the chip takes up to 255",
            f"pass asc.number({int(value)}, asc.int32), or split the call",
        ).give()


@on("duplicate")
def signed_strides(call: str, dst_block_stride: Any, dst_repeat_stride: Any) -> None:
    _signed_byte(call, "dst_block_stride", dst_block_stride)
    _signed_byte(call, "dst_repeat_stride", dst_repeat_stride)


@on("mul_add_dst")
def mixed_types(dst: Any, src0: Any) -> None:
    if (src0.dtype, dst.dtype) == (float16, float32):
        not_portable("pyasc's mul_add_dst takes tensors of one type", "cast the sources to float32").give()


@on(*SIGNED_REPEATS)
def signed_repeats(call: str, repeat_times: Any) -> None:
    _signed_byte(call, "repeat_times", repeat_times)


@on()
def tuple_mask(mask: tuple[Any, ...]) -> None:
    not_portable("pyasc takes a bit mask only as a list", "write [low, high]").give()


@on("copy")
def runtime_mask(mask: Number) -> None:
    not_portable("pyasc's copy takes no run-time mask", "pass a constant, or a bit mask [low, high]").give()


@on(*WITHOUT_SCALAR)
def count_form_drops_flag(call: str, count: Any, is_set_mask: Any) -> None:
    if not is_set_mask:
        miscompiled(
            f"pyasc 1.1.1 drops is_set_mask=False from the count form of {call}, which then resets the mask register",
            "leave the flag out, or use the form with a mask and repeats",
        ).give()


@on("whole_reduce_sum", "pair_reduce_sum", "repeat_reduce_sum")
def reduction_drops_flag(call: str, is_set_mask: Any) -> None:
    if not is_set_mask:
        miscompiled(
            f"pyasc 1.1.1 drops is_set_mask=False from {call}, which then sets the mask register from its argument",
            "pass the real mask, or in counter mode the real count",
        ).give()


@on(
    "select", "compare", "whole_reduce_max", "whole_reduce_min", *(f"block_reduce_{op}" for op in ("sum", "max", "min"))
)
def has_no_flag(call: str, is_set_mask: Any) -> None:
    not_portable(f"pyasc 1.1.1 has no is_set_mask for {call}", "pass the real mask").give()


@on(*NOT_IN_PYASC)
def not_in_pyasc(call: str) -> None:
    not_portable(f"pyasc 1.1.1 has no {call}", "it is a call of Ascend C++").give()


@on("select")
def select_forms(given: frozenset[str], keywords: frozenset[str]) -> None:
    if "sel_mask" not in given:
        miscompiled(
            "pyasc 1.1.1 drops sel_mode from this form of select, so that src0 is taken for the selection mask",
            "compare into a tensor, and pass that as sel_mask",
        ).give()
    elif "src1" in keywords and "mask" in given:
        miscompiled(
            "pyasc 1.1.1 drops src1, sel_mode and mask from a select that gets src1 and the repeats by keyword",
            "pass src1 by position",
        ).give()


@on("select")
def int_scalar(src1: int) -> None:
    if type(src1) is int:
        not_portable("pyasc's select takes no int as its scalar", f"write {src1}.0").give()


@on("get_sort_len", "get_sort_offset")
def unusable_length(call: str) -> None:
    help = "multiply the count by 2 for float32, or by 4 for float16"
    not_portable(f"pyasc 1.1.1 cannot use the result of {call}", help).give()


@on("get_gather_mask_remain_count")
def unusable_count(call: str) -> None:
    not_portable(f"pyasc 1.1.1 cannot use the result of {call}", "use the number that gather_mask returns").give()


@on("cast", "reinterpret_cast", "mmad", "load_data")
def half_bytes(dst: Any = None, src: Any = None, fm: Any = None, dtype: Any = None) -> None:
    if any(getattr(each, "dtype", each) is int4 for each in (dst, src, fm, dtype)):
        not_portable("pyasc 1.1.1 has no int4", "it is a type of Ascend C++").give()


@on("power")
def power_of_scalar(src0: Any, src1: Any) -> None:
    if not (isinstance(src0, LocalTensor) and isinstance(src1, LocalTensor)):
        not_portable("pyasc 1.1.1's adv.power takes two tensors", "fill one with the scalar by asc.duplicate").give()


@on("quant")
def quant_by_channel(scale: LocalTensor) -> None:
    not_portable("pyasc 1.1.1's adv.quant takes no tensor of scales", "multiply with asc.mul first").give()


@on("softmax")
def softmax_with_shape(softmax_shape_info: Any) -> None:
    not_portable("pyasc 1.1.1's adv.softmax takes no SoftMaxShapeInfo", "call set_shape_info on the source").give()


@on("set_atomic_add", "set_atomic_max", "set_atomic_min", "set_atomic_type")
def atomic_without_type(call: str, given: frozenset[str]) -> None:
    if "dtype" not in given:
        not_portable(f"pyasc 1.1.1's {call} needs the type", f"write asc.{call}(asc.float32), or the like").give()


@on("fixpipe")
def fixpipe_to_l1(dst: LocalTensor) -> None:
    help = "write the result to GM, and copy it to L1 from there"
    not_portable("pyasc 1.1.1's fixpipe takes only a GlobalTensor as its target", help).give()


def _quant_mode_number(mode: Any) -> None:
    if isinstance(mode, Enum) and (number := QuantModes.__members__.get(mode.name, mode).value) != mode.value:
        miscompiled(
            f"pyasc 1.1.1 emits the number {mode.value} for {mode.name}, which is {number} in Ascend C",
            f"pass quant_pre={number}",
        ).give()


@on("fixpipe")
def fixpipe_params(params: FixpipeParamsV220) -> None:
    _quant_mode_number(params.quant_pre)
    if not is_runtime(params.deq_scalar) and not -(1 << 31) <= params.deq_scalar < 1 << 31:
        not_portable(
            "pyasc 1.1.1 takes a constant deq_scalar as an int32, which has no room for the offset or the sign bit",
            f"pass asc.number({params.deq_scalar:#x}, asc.int64)",
        ).give()


@on("data_copy")
def copy_from_l0c(intri_params: DataCopyCO12DstParams) -> None:
    _quant_mode_number(intri_params.quant_pre)


@on("sync_all")
def sync_with_cube_cores(is_aiv_only: Any) -> None:
    if not is_aiv_only:
        help = "use cross_core_set_flag and cross_core_wait_flag with modes 0 and 2"
        not_portable("pyasc 1.1.1 cannot lower sync_all(is_aiv_only=False)", help).give()


@on("init_buffer")
def bound_queue(que: TQueBind) -> None:
    if not isinstance(que, TQue):
        not_portable("pyasc 1.1.1's init_buffer rejects a TQueBind", "use two TQues and a copy in between").give()


@on("get_with_offset")
def runtime_offset(buf_offset: Number) -> None:
    needed_at_compile_time("the offset of get_with_offset")


@on("set_l2_cache_hint")
def swapped_cache_modes(mode: CacheMode = CacheMode.CACHE_MODE_NORMAL) -> None:
    swapped = {CacheMode.CACHE_MODE_DISABLE, CacheMode.CACHE_MODE_NORMAL}
    if mode in swapped:
        (other,) = swapped - {mode}
        report(
            "miscompiled",
            f"pyasc 1.1.1 emits {other.name} for {mode.name}; the emulator does what you wrote",
            f"for that release, write {other.name} in the file that goes to the chip",
        )


@on("get_tensor_c", "get_batch_tensor_c")
def result_is_none(call: str, given: frozenset[str]) -> None:
    if "tensor" not in given:
        help = "read the tensor that you gave to set_workspace, or pass a LocalTensor"
        report("miscompiled", f"in pyasc 1.1.1, {call} gives None; the emulator gives the tensor", help)


@on("get_matmul_api_tiling")
def tiling_is_none() -> None:
    report(
        "miscompiled",
        "in pyasc 1.1.1, get_matmul_api_tiling gives None; the emulator gives the tiling",
        "get a TCubeTiling from asc.lib.host, and pass it to the kernel",
    )
