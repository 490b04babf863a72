"""A call's forms, as Python and as C++ have them."""

import enum
import inspect
from collections.abc import Callable
from typing import Any

from emulator.api.registry import Entry
from emulator.api.registry.entry import camel_case

# What C++ gives between angle brackets.
TEMPLATE_ARGUMENTS = {
    *("dtype", "is_set_mask", "is_reuse_source", "reuse_source", "basic_block", "taylor_expand_level"),
    *("event", "mode_id", "is_aiv_only", "is_full_sort", "sync", "config", "count_value", "entire_type", "dcci_dst"),
    *("depth", "buf_id_size", "hard", "src_user_pos", "dst_user_pos", "gather_mask_mode", "arg0"),
    *("TQue.pos", "TQue.mask", "TBuf.pos", "TBufPool.pos", "TQueBind.src", "TQueBind.dst", "TQueBind.mask"),
    *("pipe_barrier.pipe", "cross_core_set_flag.pipe", "cross_core_wait_flag.pipe", "set_vector_mask.mode"),
    *("LocalMemAllocator.alloc.pos", "LocalMemAllocator.alloc.data_type", "scalar_cast.round_mode"),
    *("data_format_nz", "is_update", "is_basic_block", "is_data_format_nz"),
}
ORDINARY_ARGUMENTS = {"TPipe.fetch_event_id.event", "set_fix_pipe_pre_quant_flag.config", "set_aipp_functions.config"}
NAMESPACES = {"": ("asc.", "AscendC::"), "adv": ("asc.adv.", "AscendC::"), "host": ("asc.lib.host.", "")}


def parameters_of(form: Callable[..., Any]) -> list[inspect.Parameter]:
    return [each for each in inspect.signature(form).parameters.values() if each.name != "self"]


def full_name(entry: Entry, cpp: bool) -> str:
    """`asc.data_copy`, `TPipe::InitBuffer`."""
    if entry.owner:
        owner = entry.owner.__name__.replace("TQueBind", "TQue")  # As users know it.
        return f"{owner}::{entry.cpp}" if cpp else f"{owner}.{entry.name}"
    is_macro = cpp and entry.cpp.isupper()
    return ("" if is_macro else NAMESPACES[entry.module][cpp]) + (entry.cpp if cpp else entry.name)


def parameter_name(name: str, cpp: bool) -> str:
    if not cpp:
        return name
    return "T" if name == "dtype" else name[0] + camel_case(name)[1:]


def _text(parameter: inspect.Parameter, label: str | None, cpp: bool) -> str:
    name, default = label or parameter_name(parameter.name, cpp), parameter.default
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        return "..."
    if default is parameter.empty or name == "T":
        return name
    if isinstance(default, enum.Enum):
        return f"{name}={default.name}"
    if not isinstance(default, int | float):
        return f"[{name}]"
    return f"{name}={str(default).lower() if cpp else default}"


def form_text(entry: Entry, form: Callable[..., Any], cpp: bool, labels: dict[str, str]) -> str:
    """`labels` stand for some parameters: a struct's type says more than its parameter's name."""
    parameters = parameters_of(form)
    if cpp and entry.module == "adv":  # The work buffer follows the other operands there.
        parameters.sort(key=lambda each: each.name in ("count", "tiling", "softmax_shape_info"))
    angled: list[str] = []
    plain: list[str] = []
    for each in parameters:
        keys = {each.name, f"{entry.key}.{each.name}"}
        in_angles = cpp and keys & TEMPLATE_ARGUMENTS and not keys & ORDINARY_ARGUMENTS
        optional = each.default is not each.empty and each.name not in ("dtype", "event")
        if not (in_angles and optional) or isinstance(entry.target, type):  # Few give a call's optional ones.
            (angled if in_angles else plain).append(_text(each, labels.get(each.name), cpp))
    name = entry.cpp if cpp else entry.name
    return name + (f"<{', '.join(angled)}>" if angled else "") + f"({', '.join(dict.fromkeys(plain))})"
