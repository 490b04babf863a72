"""Writes a C++ operator project for an operator definition: everything but the arithmetic."""

import json
import re
from pathlib import Path
from typing import Any

from ascend_tui.tuning.msopgen_json import Operator, Tensor
from ascend_tui.tuning.operator_driver import Argument, Driver
from ascend_tui.tuning.pyasc_kernel_template import MAX_QUEUES, UB_BUDGET, VECTOR_DTYPES, Names, block, snake_case
from emulator.frontends.cpp.operators.data_types import BY_NUMPY

TILING = """// What the tiling function tells the kernel.
#pragma once
#include <cstdint>

struct {op}TilingData {{
    int64_t total;  // Elements in each tensor.
    int64_t share;  // Elements for each core. The last one may have fewer.
{fields}}};
"""

HOST = """// {op}: its definition, and its tiling function.
#include <algorithm>
#include "../op_kernel/{file}_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {{
constexpr int64_t MIN_SHARE = 8192;  // With fewer elements, a core costs more to start than it saves.
constexpr int64_t ALIGN = 32;        // So many elements are whole blocks of 32 bytes in every type.

static ge::graphStatus TilingFunc(gert::TilingContext* context)
{{
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t cores = platform.GetCoreNumAiv();
    auto* tiling = context->GetTilingData<{op}TilingData>();
    tiling->total = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
    if (tiling->total == 0) {{
        return ge::GRAPH_FAILED;
    }}
    tiling->share = std::max(MIN_SHARE, (tiling->total + cores * ALIGN - 1) / (cores * ALIGN) * ALIGN);
{reads}
    context->SetBlockDim((tiling->total + tiling->share - 1) / tiling->share);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}}
}}  // namespace optiling

namespace ops {{
class {op} : public OpDef {{
public:
    explicit {op}(const char* name) : OpDef(name)
    {{
{definition}
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }}
}};

OP_ADD({op});
}}  // namespace ops
"""

KERNEL = """// {op}. The skeleton is element-wise, with tensors of one length. Fill in the place marked TODO.
#include "kernel_operator.h"
{includes}#include "{file}_tiling.h"

constexpr int32_t BUFFER_NUM = 2;  // Buffers per queue.
constexpr int32_t TILE = {tile};  // Elements per copy: a multiple of 32.

class Kernel{op} {{
public:
    __aicore__ inline void Init({parameters}, const {op}TilingData& given)
    {{
        tiling = given;
        const int64_t offset = AscendC::GetBlockIdx() * tiling.share;
        length = offset + tiling.share < tiling.total ? tiling.share : tiling.total - offset;
{init}
    }}

    __aicore__ inline void Process()
    {{
        for (int64_t start = 0; start < length; start += TILE) {{
            const uint32_t count = start + TILE < length ? TILE : length - start;
            CopyIn(start, count);
            Compute(count);
            CopyOut(start, count);
        }}
    }}

private:
    template <typename T> __aicore__ inline AscendC::DataCopyExtParams Exactly(uint32_t count)
    {{
        return {{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0}};
    }}

    __aicore__ inline void CopyIn(int64_t start, uint32_t count)
    {{
{copy_in}
    }}

    __aicore__ inline void Compute(uint32_t count)
    {{
{take}

        // TODO: the computation, on the first `count` elements.{hint}
{computation}

{give}
    }}

    __aicore__ inline void CopyOut(int64_t start, uint32_t count)
    {{
{copy_out}
    }}

    {op}TilingData tiling;
    int64_t length;
    AscendC::TPipe pipe;
{members}
}};

extern "C" __global__ __aicore__ void {file}({all_parameters}, GM_ADDR workspace, GM_ADDR tiling)
{{
    REGISTER_TILING_DEFAULT({op}TilingData);
    GET_TILING_DATA(tilingData, tiling);
    Kernel{op} op;
    op.Init({arguments}, tilingData);
    op.Process();
}}
"""
# Beside those that the Python skeleton keeps, which has the usual words of C++ among them.
RESERVED = """
    given op workspace tilingData packedIn packedOut inQueue outQueue Init Process CopyIn Compute CopyOut Exactly
    asm catch constexpr decltype explicit export extern friend goto inline mutable namespace nullptr protected register
    sizeof throw true false typedef typeid typename using virtual volatile xor compl bitand bitor alignas alignof"""
ATTRS = {"int": ("Int", "int64_t"), "float": ("Float", "float"), "bool": ("Bool", "bool")}
LISTS = {"int": "ListInt", "float": "ListFloat", "bool": "ListBool", "listint": "ListListInt"}


class Side:
    """The inputs or the outputs. Each has a queue, unless there are too many: then they share one."""

    def __init__(self, prefix: str, position: str, tensors: dict[str, Tensor]) -> None:
        self.prefix, self.position, self.tensors = prefix, position, tensors
        self.packed = len(tensors) > MAX_QUEUES
        self.buffer = f"packed{prefix.title()}"

    def queues(self) -> dict[str, str]:
        """By name: the bytes of one buffer."""
        if self.packed:
            return {f"{self.prefix}Queue": f"TILE * {sum(map(_item_bytes, self.tensors.values()))}"}
        return {f"{name}Queue": f"TILE * sizeof({_macro(tensor)})" for name, tensor in self.tensors.items()}

    def take(self, call: str) -> list[str]:
        if not self.packed:
            return [f"auto {name}Local = {name}Queue.{call}<{_macro(it)}>();" for name, it in self.tensors.items()]
        lines, at = [f"auto {self.buffer} = {self.prefix}Queue.{call}<uint8_t>();"], 0
        for name, tensor in self.tensors.items():
            lines.append(f"auto {name}Local = {self.buffer}[{at} * TILE].ReinterpretCast<{_macro(tensor)}>();")
            at += _item_bytes(tensor)
        return lines

    def give(self, call: str) -> list[str]:
        if self.packed:
            return [f"{self.prefix}Queue.{call}({self.buffer});"]
        return [f"{name}Queue.{call}({name}Local);" for name in self.tensors]

    def each(self, line: str) -> list[str]:
        return [line.format(name, _macro(tensor)) for name, tensor in self.tensors.items()]


def _macro(tensor: Tensor) -> str:
    return f"DTYPE_{tensor.name.upper()}"


def _item_bytes(tensor: Tensor) -> int:
    return max(BY_NUMPY[dtype].bits for dtype in tensor.dtypes) // 8


def _placeholder(name: str, output: Tensor, inputs: dict[str, Tensor], order: list[str]) -> tuple[str, str]:
    """Something to compute until the author says what, in the kernel and in numpy. It must suit every variant."""
    alike = [each for each, tensor in inputs.items() if tensor.dtypes == output.dtypes]
    if not alike:
        words = f"TILE * sizeof({_macro(output)}) / 2"
        return f"AscendC::Duplicate<int16_t>({name}Local.ReinterpretCast<int16_t>(), 0, {words});", "np.zeros(SHAPE)"
    first, second = (alike * 2)[:2]
    if not set(output.dtypes) <= VECTOR_DTYPES:
        return f"AscendC::DataCopy({name}Local, {first}Local, TILE);", f"{{{order.index(first)}}}"
    added = f"{{{order.index(first)}}} + {{{order.index(second)}}}"
    return f"AscendC::Add({name}Local, {first}Local, {second}Local, count);", added


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"{{{', '.join(map(_literal, value))}}}"
    if isinstance(value, str):
        data = value.encode(errors="replace").decode("latin-1")
        return '"' + re.sub(r"[^\w ,.:+-]", lambda it: f"\\{ord(it[0]):03o}", data, flags=re.ASCII) + '"'
    return json.dumps(value)


def _definition(op: Operator) -> list[str]:
    lines = []
    for call, tensors in (("Input", op.inputs), ("Output", op.outputs)):
        for tensor in tensors:
            lines += [
                f'this->{call}("{tensor.name}")',
                f"    .ParamType({tensor.kind.upper()})",
                f"    .DataType({{{', '.join(f'ge::DT_{BY_NUMPY[dtype].name}' for dtype in tensor.dtypes)}}})",
                f"    .Format({{{', '.join(['ge::FORMAT_ND'] * len(tensor.dtypes))}}});",
            ]
    for name, value in op.attrs.items():
        kind = op.attr_types[name].replace("_", "")
        call = LISTS.get(kind[4:], "ListInt") if isinstance(value, list) else ATTRS.get(kind, ("String",))[0]
        lines.append(f'this->Attr("{name}").AttrType(OPTIONAL).{call}({_literal(value)});')
    return lines


def operator_project(op: Operator) -> dict[Path, str]:
    """The text of each file, by its path in the project."""
    names, file = Names(), snake_case(op.name)
    names.taken |= set(RESERVED.split())
    forms = ("{}Gm", "{}Local", "{}Queue")
    in_place = {tensor.name: f"{tensor.name}Out" for tensor in op.inputs}  # An output named after its input.
    inputs = {names.take(tensor.name, *forms): tensor for tensor in op.inputs}
    outputs = {names.take(in_place.get(tensor.name, tensor.name), *forms): tensor for tensor in op.outputs}
    loaded = {name: tensor for name, tensor in inputs.items() if tensor.kind != "optional"}
    ins, outs, used = Side("in", "VECIN", loaded), Side("out", "VECOUT", outputs), loaded | outputs
    numbers = [(index, name) for index, name in enumerate(op.attrs) if op.attr_types[name] in ATTRS]
    fields = {names.take(name): (index, *ATTRS[op.attr_types[name]]) for index, name in numbers}
    computations, references = zip(*(_placeholder(*it, loaded, list(inputs)) for it in outputs.items()), strict=True)
    tile = 2048
    while 2 * tile * sum(map(_item_bytes, used.values())) > UB_BUDGET:
        tile //= 2

    def start(name: str, tensor: Tensor) -> str:
        kind = _macro(tensor)
        first = f"AscendC::ListTensorDesc({name}).GetDataPtr<{kind}>(0)"
        address = first if tensor.kind == "dynamic" else f"(__gm__ {kind}*){name}"
        return f"{name}Gm.SetGlobalBuffer({address} + offset, length);"

    queues = [(side.position, name, size) for side in (ins, outs) for name, size in side.queues().items()]
    load = "AscendC::DataCopyPad({0}Local, {0}Gm[start], Exactly<{1}>(count), AscendC::DataCopyPadExtParams<{1}>());"
    store = "AscendC::DataCopyPad({0}Gm[start], {0}Local, Exactly<{1}>(count));"
    kernel = KERNEL.format(
        op=op.name,
        file=file,
        includes='#include "kernel_operator_list_tensor_intf.h"\n' * any(it.kind == "dynamic" for it in used.values()),
        tile=tile,
        parameters=", ".join(f"GM_ADDR {name}" for name in used),
        all_parameters=", ".join(f"GM_ADDR {name}" for name in inputs | outputs),
        arguments=", ".join(used),
        init=block(
            [start(*each) for each in used.items()]
            + [f"pipe.InitBuffer({it[1]}, BUFFER_NUM, {it[2]});" for it in queues],
            2,
        ),
        copy_in=block(ins.take("AllocTensor") + ins.each(load) + ins.give("EnQue"), 2),
        take=block(ins.take("DeQue") + outs.take("AllocTensor"), 2),
        hint=f" Attributes: {', '.join(f'tiling.{field}' for field in fields)}." if fields else "",
        computation=block(list(computations), 2),
        give=block(outs.give("EnQue") + ins.give("FreeTensor"), 2),
        copy_out=block(outs.take("DeQue") + outs.each(store) + outs.give("FreeTensor"), 2),
        members=block(
            [f"AscendC::TQue<AscendC::TPosition::{position}, 1> {name};" for position, name, _ in queues]
            + [f"AscendC::GlobalTensor<{_macro(tensor)}> {name}Gm;" for name, tensor in used.items()]
        ),
    )
    reads = "".join(f"    tiling->{name} = *context->GetAttrs()->Get{it[1]}({it[0]});\n" for name, it in fields.items())
    declared = "".join(f"    {kind} {name};\n" for name, (_, _, kind) in fields.items())
    sides = ([Argument(it.name, it.dtypes, it.kind) for it in side] for side in (op.inputs, op.outputs))
    driver = Driver(op.name, next(sides), next(sides), op.attrs, (5, 9999), references=references)
    return {
        Path("op_host", f"{file}.cpp"): HOST.format(
            op=op.name, file=file, reads=reads, definition=block(_definition(op), 2)
        ),
        Path("op_kernel", f"{file}_tiling.h"): TILING.format(op=op.name, fields=declared),
        Path("op_kernel", f"{file}.cpp"): kernel,
        Path(f"run_{file}.py"): driver.script(Path(), Path()),
    }
