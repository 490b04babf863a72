"""Writes the Python script that drives a C++ operator project."""

import keyword
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascend_tui.tuning.pyasc_kernel_template import block, numpy_name

SCRIPT = '''"""Runs {op}: its tiling function, and then its kernel. Fill in the places marked TODO."""

from pathlib import Path

{imports}import numpy as np

from ascend_tui import ascendc

FOLDER = Path(__file__).parent{folder}
SHAPE = {shape}  # TODO: change it, or give each tensor below a shape of its own.
ATTRS = {attrs}
# The types of {names}.
DTYPES = [
{variants}
]


def reference({parameters}):
    # TODO: the same in numpy: {wanted}.
    return {reference}


def sample(rng, dtype, shape=SHAPE):
    if np.dtype(dtype).kind in "biu":
        return rng.integers(0, 4, shape).astype(dtype)
    return rng.uniform(0.5, 2, shape).astype(dtype)


def check(name, got, expected):
    if expected is None:
        print(name, got.dtype, "begins with", got.ravel()[:4], "and has no reference yet")
        return
    tolerance = 1e-5 if got.itemsize > 2 else 2e-3 if got.dtype == np.float16 else 1e-2
    np.testing.assert_allclose(got.astype(float), np.asarray(expected, float), rtol=tolerance, atol=tolerance)
    print(name, got.dtype, "matches numpy")


def main():
    op = ascendc.operator(FOLDER{choice})
    rng = np.random.default_rng(0)
    for dtypes in DTYPES:
{body}


if __name__ == "__main__":
    main()
'''
RESERVED = "Path np ml_dtypes ascendc FOLDER SHAPE ATTRS DTYPES reference sample check main op rng dtypes expected"
MAX_VARIANTS = 4  # More are written as comments: each costs a compilation.


@dataclass(frozen=True)
class Argument:
    name: str
    dtypes: tuple[str, ...]  # One for each variant.
    kind: str = "required"  # Or optional, or dynamic.


@dataclass(frozen=True)
class Driver:
    op: str
    inputs: Sequence[Argument]
    outputs: Sequence[Argument]
    attrs: Mapping[str, Any]
    shape: tuple[int, ...]
    named: bool = False  # Its folder has other operators too.
    # For each output, an expression in which {0}, {1}... are the inputs.
    references: Sequence[str] = ()

    def script(self, folder: Path, script_folder: Path) -> str:
        tensors, split = [*self.inputs, *self.outputs], len(self.inputs)
        names = _variables(tensors, split)
        rows = [", ".join(map(_dtype, row)) for row in dict.fromkeys(zip(*(it.dtypes for it in tensors), strict=True))]
        given = [f"[{name}]" if it.kind == "dynamic" else name for name, it in zip(names, tensors, strict=True)]
        inputs, outputs = names[:split], names[split:]
        body = [
            f"{name} = None  # Optional: sample(rng, dtypes[{index}])"
            if tensor.kind == "optional"
            else f"{name} = sample(rng, dtypes[{index}])"
            for index, (name, tensor) in enumerate(zip(inputs, self.inputs, strict=True))
        ]
        body += [f"{name} = np.zeros(SHAPE, dtypes[{index}])" for index, name in enumerate(outputs, split)]
        body.append(f"expected = reference({', '.join(inputs)})")
        body.append(f"op(inputs=[{', '.join(given[:split])}], outputs=[{', '.join(given[split:])}], attrs=ATTRS)")
        one = len(outputs) == 1
        body += [f'check("{name}", {name}, expected{"" if one else [index]})' for index, name in enumerate(outputs)]
        relative = os.path.relpath(folder, script_folder)
        return SCRIPT.format(
            op=self.op,
            imports="import ml_dtypes\n" * any("ml_dtypes" in row for row in rows),
            folder="" if relative == "." else f" / {relative!r}",
            shape=self.shape,
            attrs=ascii(dict(self.attrs)),
            names=", ".join(names),
            variants=block([f"{'# ' * (index >= MAX_VARIANTS)}[{row}]," for index, row in enumerate(rows)]),
            parameters=", ".join(inputs),
            wanted=", ".join(outputs),
            reference=", ".join([each.format(*inputs) for each in self.references] or ["None"] * len(outputs)),
            choice=f", {self.op!r}" if self.named else "",
            body=block(body, 2),
        )


def _dtype(name: str) -> str:
    return "np.bool_" if name == "bool" else numpy_name(name)


def _variables(tensors: Sequence[Argument], split: int) -> list[str]:
    names: list[str] = []
    for index, tensor in enumerate(tensors):
        name = tensor.name if tensor.name.isidentifier() and tensor.name.isascii() else f"tensor{index}"
        name += "_out" * (index >= split and name in names)
        while name in names or keyword.iskeyword(name) or name in RESERVED.split():
            name += "_"
        names.append(name)
    return names
