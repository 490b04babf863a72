"""Writes a pyasc script for an operator definition: everything but the arithmetic."""

import keyword
import re
from dataclasses import dataclass
from typing import Any

from ascend_tui.tuning.msopgen_json import Operator, Tensor

# Eight buffers at most can wait on one kind of event, so more tensors than this share one double-buffered queue.
MAX_QUEUES = 4
UB_BUDGET = 128 * 1024  # The rest is left for the author's own work buffers.
VECTOR_DTYPES = {"float16", "float32", "int16", "int32"}

# Names that the script uses itself, that pyasc keeps for its options or for Struct, or that C++ keeps.
RESERVED = """
    asc np config ml_dtypes Field Struct Tiling make_tiling copy_in compute copy_out reference sample main check
    BUFFER_NUM TILE CORES TOTAL ALIGN tiling core cores former offset share length pipe start count exact rng dtypes
    in_queue out_queue packed_in packed_out got expected range min zip print divmod total former_num former_length
    tail_length debug stream core_num kernel_type auto_sync auto_sync_log insert_sync verify_sync matmul_cube_only
    always_compile opt_level bisheng_options run_passes strip_loc print_ir_before_all capture_exceptions
    ir_multithreading handle pack addressof self auto bool case char const default delete do double enum float half
    int long new operator private public short signed static struct switch template this union unsigned void"""

SCRIPT = '''"""{op}, from its operator definition. It runs as it is: fill in the two places marked TODO.

The skeleton is element-wise, with tensors of one length. Any length will do.{left_out}
"""

import asc
{imports}import numpy as np
from asc.language.core.struct import Field, Struct
from asc.runtime import config

BUFFER_NUM = 2  # Buffers per queue.
TILE = {tile}  # Elements per copy: a multiple of 32.
CORES = 8
TOTAL = 100003
{constants}

class Tiling(Struct):
    total = Field(asc.int32)
    former_num = Field(asc.int32)  # This many cores take former_length elements...
    former_length = Field(asc.int32)
    tail_length = Field(asc.int32)  # ...and the others take this many.
{fields}

def make_tiling(total):
    """Deals out runs of 32 elements, which are whole blocks of 32 bytes in every dtype."""
    runs = -(-total // 32)
    cores = min(CORES, runs)
    share, former_num = divmod(runs, cores)
    return cores, Tiling(
        total=total,
        former_num=former_num,
        former_length=(share + 1) * 32,
        tail_length=share * 32,
{field_values}    )


@asc.jit
def {kernel}({parameters}, tiling: Tiling):
    core = asc.get_block_idx()
    former = core if core < tiling.former_num else tiling.former_num
    offset = former * tiling.former_length + (core - former) * tiling.tail_length
    share = tiling.former_length if core < tiling.former_num else tiling.tail_length
    length = share if offset + share < tiling.total else tiling.total - offset

{globals}

    pipe = asc.TPipe()
{queues}

    for start in range(0, length, TILE):
        count = TILE if start + TILE < length else length - start
{calls}

{copy_in}
@asc.jit
def compute({compute_parameters}):
{take}

    # TODO: the computation, on the first `count` elements.{attr_hint}
{computation}

{give}


@asc.jit
def copy_out({copy_out_parameters}):
{copy_out}


def reference({reference_parameters}):
    # TODO: the same in numpy.
    return {reference}


def sample(rng, dtype):
    return rng.uniform(0 if np.issubdtype(dtype, np.unsignedinteger) else -4, 4, TOTAL).astype(dtype)


def check(got, expected):
    tolerance = 1e-5 if got.itemsize > 2 else 2e-3 if got.dtype == np.float16 else 1e-2
    np.testing.assert_allclose(got.astype(float), np.asarray(expected, float), rtol=tolerance, atol=tolerance)


def main():
    config.set_platform(config.Backend.Model)
    rng = np.random.default_rng(0)
    cores, tiling = make_tiling(TOTAL)
    for dtypes in [
{variants}
    ]:
{arrays}
        {kernel}[cores]({names}, tiling)
{checks}
        print("{op}: matches numpy for", ", ".join(np.dtype(dtype).name for dtype in dtypes))


if __name__ == "__main__":
    main()
'''


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


class Names:
    """Gives each name of the definition a spelling that clashes with nothing in the script."""

    def __init__(self) -> None:
        self.taken = {*RESERVED.split(), *keyword.kwlist}

    def take(self, name: str, *forms: str) -> str:
        name = name.lstrip("_") if name.lstrip("_").isidentifier() else f"x{name}"
        while self.taken & (spellings := {form.format(name) for form in ("{}", *forms)}):
            name += "_"
        self.taken |= spellings
        return name


def item_bytes(tensor: Tensor) -> int:
    return max(int(re.sub(r"\D", "", dtype)) for dtype in tensor.dtypes) // 8


@dataclass(frozen=True)
class Queue:
    name: str
    position: str
    tensors: list[Tensor]

    @property
    def handle(self) -> str:
        """The variable that holds its buffer."""
        if len(self.tensors) == 1:
            return f"{self.tensors[0].name}_local"
        return "packed_in" if self.position == "VECIN" else "packed_out"

    @property
    def size(self) -> str:
        if len(self.tensors) == 1:
            return f"TILE * {self.tensors[0].name}.dtype.sizeof()"
        return f"TILE * {sum(map(item_bytes, self.tensors))}"

    def take(self, call: str) -> list[str]:
        if len(self.tensors) == 1:
            return [f"{self.handle} = {self.name}.{call}({self.tensors[0].name}_gm.dtype)"]
        lines, at = [f"{self.handle} = {self.name}.{call}(asc.uint8)"], 0
        for tensor in self.tensors:
            lines.append(f"{tensor.name}_local = {self.handle}[{at} * TILE :].reinterpret_cast({tensor.name}_gm.dtype)")
            at += item_bytes(tensor)
        return lines

    def give(self, call: str) -> str:
        return f"{self.name}.{call}({self.handle})"


def queues_for(tensors: list[Tensor], prefix: str, position: str) -> list[Queue]:
    if len(tensors) > MAX_QUEUES:
        return [Queue(prefix, position, tensors)]
    return [Queue(f"{prefix}_{tensor.name}", position, [tensor]) for tensor in tensors]


def placeholder(output: Tensor, inputs: list[Tensor]) -> tuple[str, str]:
    """Something to compute until the author says what, in the kernel and in numpy. It must suit every variant."""
    target = f"{output.name}_local"
    alike = [tensor.name for tensor in inputs if tensor.dtypes == output.dtypes]
    if not alike:
        words = f"TILE * {output.name}_gm.dtype.sizeof() // 2"
        return f"asc.duplicate({target}.reinterpret_cast(asc.int16), 0, {words})", "np.zeros(TOTAL)"
    if not set(output.dtypes) <= VECTOR_DTYPES:
        return f"asc.data_copy({target}, {alike[0]}_local, TILE)", alike[0]
    first, second = (alike * 2)[:2]
    return f"asc.add({target}, {first}_local, {second}_local, count)", f"{first} + {second}"


def field_dtype(value: Any) -> str:
    return "float32" if isinstance(value, float) else "int32" if abs(value) < 2**31 else "int64"


def block(lines: list[str], depth: int = 1) -> str:
    return "\n".join("    " * depth + line for line in lines)


def copies(tensors: list[Tensor], call: str) -> list[str]:
    exact = "exact = asc.DataCopyExtParams(1, count * {0}_gm.dtype.sizeof(), 0, 0)"
    return [line.format(tensor.name) for tensor in tensors for line in (exact, call)]


def operator_script(op: Operator) -> str:
    names = Names()
    kernel = names.take(f"{snake_case(op.name)}_kernel")
    forms = ("{}_gm", "{}_local", "in_queue_{}", "out_queue_{}")
    inputs = [Tensor(names.take(tensor.name, *forms), tensor.dtypes) for tensor in op.inputs]
    in_place = {tensor.name: f"{tensor.name}_out" for tensor in op.inputs}  # An output named after its input.
    outputs = [Tensor(names.take(in_place.get(t.name, t.name), *forms), t.dtypes) for t in op.outputs]
    tensors = inputs + outputs
    constants = {name: names.take(snake_case(name).upper()) for name in op.attrs}
    fields = {names.take(name): name for name, value in op.attrs.items() if isinstance(value, int | float)}
    ins, outs = queues_for(inputs, "in_queue", "VECIN"), queues_for(outputs, "out_queue", "VECOUT")

    def parameters(first: str, queues: list[Queue]) -> str:
        gms = [f"{tensor.name}_gm" for queue in queues for tensor in queue.tensors]
        return ", ".join([first, *gms, *(queue.name for queue in queues)])

    def take(queues: list[Queue], call: str) -> list[str]:
        return [line for queue in queues for line in queue.take(call)]

    def give(queues: list[Queue], call: str) -> list[str]:
        return [queue.give(call) for queue in queues]

    stages = {
        "copy_in": parameters("start, count", ins),
        "compute": parameters("count, tiling", ins + outs),
        "copy_out": parameters("start, count", outs),
    }
    load = "asc.data_copy_pad({0}_local, {0}_gm[start:], exact, asc.DataCopyPadExtParams({0}_gm.dtype))"
    store = "asc.data_copy_pad({0}_gm[start:], {0}_local, exact)"
    copy_in = block([*take(ins, "alloc_tensor"), *copies(inputs, load), *give(ins, "enque")])
    computations, references = zip(*(placeholder(output, inputs) for output in outputs), strict=True)
    variants = [", ".join(map(numpy_name, variant)) for variant in zip(*(t.dtypes for t in tensors), strict=True)]
    reference_call = f"reference({', '.join(tensor.name for tensor in inputs)})"
    tile = 2048
    while 2 * tile * sum(map(item_bytes, tensors)) > UB_BUDGET:
        tile //= 2
    return SCRIPT.format(
        op=op.name,
        left_out=f"\nLeft out, as pyasc lacks them: {', '.join(op.left_out)}." if op.left_out else "",
        imports="import ml_dtypes\n" if any("bfloat16" in tensor.dtypes for tensor in tensors) else "",
        tile=tile,
        constants="".join(f"{constants[name]} = {value!a}\n" for name, value in op.attrs.items()),
        fields="".join(f"    {field} = Field(asc.{field_dtype(op.attrs[name])})\n" for field, name in fields.items()),
        field_values="".join(f"        {field}={constants[name]},\n" for field, name in fields.items()),
        kernel=kernel,
        parameters=", ".join(f"{tensor.name}: asc.GlobalAddress" for tensor in tensors),
        globals=block(
            [f"{tensor.name}_gm = asc.GlobalTensor()" for tensor in tensors]
            + [f"{tensor.name}_gm.set_global_buffer({tensor.name} + offset, length)" for tensor in tensors]
        ),
        queues=block(
            [f"{queue.name} = asc.TQue(asc.TPosition.{queue.position}, BUFFER_NUM)" for queue in ins + outs]
            + [f"pipe.init_buffer({queue.name}, BUFFER_NUM, {queue.size})" for queue in ins + outs]
        ),
        calls=block([f"{stage}({arguments})" for stage, arguments in stages.items() if ins or stage != "copy_in"], 2),
        copy_in=f"\n@asc.jit\ndef copy_in({stages['copy_in']}):\n{copy_in}\n\n" if ins else "",
        compute_parameters=stages["compute"],
        take=block(take(ins, "deque") + take(outs, "alloc_tensor")),
        attr_hint=f" Attributes: {', '.join(f'tiling.{field}' for field in fields)}." if fields else "",
        computation=block(list(computations)),
        give=block(give(outs, "enque") + give(ins, "free_tensor")),
        copy_out_parameters=stages["copy_out"],
        copy_out=block([*take(outs, "deque"), *copies(outputs, store), *give(outs, "free_tensor")]),
        reference_parameters=", ".join(tensor.name for tensor in inputs),
        reference=", ".join(references),
        variants=block([f"[{variant}]," for variant in variants], 2),
        arrays=block(
            [f"{tensor.name} = sample(rng, dtypes[{i}])" for i, tensor in enumerate(inputs)]
            + [f"{tensor.name} = np.zeros(TOTAL, dtypes[{i}])" for i, tensor in enumerate(outputs, len(inputs))],
            2,
        ),
        names=", ".join(tensor.name for tensor in tensors),
        checks=block(
            [f"check({outputs[0].name}, {reference_call})"]
            if len(outputs) == 1
            else [f"expected = {reference_call}", *(f"check({t.name}, expected[{i}])" for i, t in enumerate(outputs))],
            2,
        ),
    )


def numpy_name(dtype: str) -> str:
    return "ml_dtypes.bfloat16" if dtype == "bfloat16" else f"np.{dtype}"
