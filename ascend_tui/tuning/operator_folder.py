"""Reads what a driving script needs from an operator project. Its host code runs in a child."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ascend_tui.errors import UsageError
from ascend_tui.tuning.operator_driver import Argument, Driver
from emulator.frontends.cpp.compiler.toolchain import ToolError, toolchain
from emulator.frontends.cpp.kernel_process import CppError
from emulator.frontends.cpp.load_from_python import project_of
from emulator.frontends.cpp.operators.arguments import attribute_bytes
from emulator.frontends.cpp.operators.data_types import BY_NUMPY, ND
from emulator.frontends.cpp.operators.definition import DYNAMIC, OPTIONAL, Definition
from emulator.frontends.cpp.operators.folder import OperatorFolder, include_folders
from emulator.frontends.cpp.operators.host import Call, Host, Tensor
from emulator.frontends.cpp.operators.operator import choose
from emulator.isa.dtype import BY_NAME
from emulator.machine.guards.report import KernelStop
from emulator.run.run import Run

# The script gets the first of these that the tiling function accepts for all tensors.
SHAPES = ((8, 2048), (128, 128), (16384,), (2, 64, 128), (2, 4, 16, 128))
KINDS = {OPTIONAL: "optional", DYNAMIC: "dynamic"}
FOR_REQUIRED: dict[str, Any] = {"bool": False, "int": 1, "float": 1.0, "string": ""}


def driver_for(path: Path, name: str) -> Driver:
    """Raises UsageError."""
    with suppress(ToolError, OSError):  # The build meets the same error, and reports it.
        toolchain(lambda text: print(text, file=sys.stderr))
    try:
        with Run(sink=lambda record: None):
            folder = OperatorFolder(Path(os.path.abspath(path)))
            host = _host(folder)
            definitions = host.definitions()
            definition = choose(definitions, name, folder.path)
            driver = _driver(definition, named=len(definitions) > 1)
            return replace(driver, shape=next((it for it in SHAPES if _tiles(host, definition, driver, it)), SHAPES[0]))
    except CppError as error:
        raise UsageError(_placed(error)) from None
    except LookupError as error:
        raise UsageError(f"{error}. Write it as {path}::NAME") from None
    except (OSError, ValueError, KernelStop) as error:
        raise UsageError(str(error)) from None


def _placed(error: CppError) -> str:
    return "".join(f"{file}:{line}: " for file, line, _ in error.failure.frames[-1:]) + str(error)


def _host(folder: OperatorFolder) -> Host:
    """The definition alone will do, if the rest cannot be built."""
    project = replace(project_of(folder.host_files, None, include_folders(folder.path)), incomplete=True)
    try:
        return Host(project)
    except CppError as error:
        with suppress(CppError):
            host = Host(replace(project, files=folder.definition_files))
            print(f"The script will not run yet. {_placed(error)}", file=sys.stderr)
            return host
        raise


def _driver(definition: Definition, named: bool) -> Driver:
    tensors = definition.tensors
    rows = [[(each.types[variant] or each.allowed[0]).numpy for each in tensors] for variant in definition.variants]
    if not (rows := [row for row in rows if all(row)]) or not tensors:
        raise UsageError(f"{definition.name} lists no types that numpy has")
    arguments = [
        Argument(tensor.name, dtypes, KINDS.get(tensor.option, "required"))
        for tensor, dtypes in zip(tensors, zip(*rows, strict=True), strict=True)
    ]
    attrs = {
        attr.name: FOR_REQUIRED.get(attr.kind, [[1]] if attr.kind == "list_list_int" else [1])
        if attr.default is None
        else float(str(np.float32(attr.default)))
        if attr.kind == "float"
        else attr.default
        for attr in definition.attrs
    }
    split = len(definition.inputs)
    return Driver(definition.name, arguments[:split], arguments[split:], attrs, SHAPES[0], named)


def _tiles(host: Host, definition: Definition, driver: Driver, shape: tuple[int, ...]) -> bool:
    def tensor(argument: Argument) -> list[Tensor]:
        name = argument.dtypes[0]
        return [Tensor(np.ones(shape, bool if name == "bool" else BY_NAME[name].numpy), BY_NUMPY[name], ND)]

    inputs = [tensor(each) * (each.kind != "optional") for each in driver.inputs]
    call = Call(definition.name, inputs, list(map(tensor, driver.outputs)), attribute_bytes(definition, driver.attrs))
    try:
        tiled = host.run(call).result
    except (CppError, KernelStop):
        return False
    return bool(tiled and not tiled.status)
