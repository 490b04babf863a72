"""`ascendc.operator`: an operator's own tiling function, and then its kernel as that has asked for."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from emulator.frontends.cpp.compiler.build import Project
from emulator.frontends.cpp.kernel_process import CppError, TensorList
from emulator.frontends.cpp.load_from_python import File, Variants, project_of
from emulator.frontends.cpp.operators.arguments import Given, arrays_for, attribute_bytes, choose_variant
from emulator.frontends.cpp.operators.data_types import FORMATS, DataType
from emulator.frontends.cpp.operators.definition import CHIPS, DYNAMIC, Definition
from emulator.frontends.cpp.operators.folder import OperatorFolder, include_folders
from emulator.frontends.cpp.operators.host import MAX_LOGGED, Call, Host, Session, Tensor, Tiled, frames_at
from emulator.frontends.cpp.operators.kernel_source import Variant
from emulator.frontends.cpp.operators.tiling_structs import folded
from emulator.frontends.cpp.program import host
from emulator.frontends.pyasc.user_code import calling_site
from emulator.isa.hardware import BLOCK
from emulator.isa.layout import Array
from emulator.machine.device import SYSTEM_WORKSPACE_BYTES
from emulator.run.launch import MAX_BLOCKS
from emulator.trace.model import Failure

MAX_WORKSPACE_BYTES = 4 << 30
SHAPE_WORDS = 9  # In which a kernel reports an output's rank and sizes.


def choose(definitions: Mapping[str, Definition], name: str | None, folder: Path) -> Definition:
    """Without a name: the only one, or the one that the folder is named after. Raises LookupError."""
    for known, definition in definitions.items():
        if folded(known) == folded(name or folder.name) or (not name and len(definitions) == 1):
            return definition
    which = f"has no operator {name}; it has" if name else "has several operators, so name one:"
    raise LookupError(f"{folder} {which} {', '.join(definitions)}")


class Operator:
    def __init__(self, folder: OperatorFolder, name: str | None, settings: Project, auto_sync: bool) -> None:
        self._host = Host(replace(settings, files=folder.host_files, incomplete=folder.has_other_chips))
        self.definition = definition = choose(self._host.definitions(), name, folder.path)
        if definition.chips and not set(definition.chips) & set(CHIPS):
            chips = ", ".join(definition.chips)
            help = f'to try it as one, add .AddConfig("{CHIPS[0]}") to its definition'
            raise ValueError(f"{definition.name} is defined for {chips}, and the emulator is an {CHIPS[0]}; {help}")
        file, self._kernel, self._is_template = folder.kernel(definition.name, definition.entry)
        self._variants = Variants(replace(settings, files=[file]), auto_sync, list(self._host.sources.values()))

    def __call__(self, inputs: Given = (), outputs: Given = (), attrs: Mapping[str, Any] | None = None) -> None:
        """Tensors go by position or by name. None leaves an optional one out, and a list gives a dynamic one."""
        definition, site = self.definition, calling_site()
        arrays = arrays_for(definition.name, "inputs", definition.inputs, inputs)
        arrays += arrays_for(definition.name, "outputs", definition.outputs, outputs)
        number, types = choose_variant(definition, arrays)
        formats = [parameter.formats[number] for parameter in definition.tensors]
        tensors = [
            [Tensor(array, kind, format) for array in items]
            for items, kind, format in zip(arrays, types, formats, strict=True)
        ]
        split = len(definition.inputs)
        call = Call(definition.name, tensors[:split], tensors[split:], attribute_bytes(definition, attrs or {}))
        session = self._host.run(call)
        tiled = self._tiled(session, arrays)
        variant = self._variant(session, tiled.key, types, formats)
        library = self._variants[variant]

        asked = sum(tiled.workspaces)
        # The kernel gets the part after the system's. A pointer to none of it is still not null.
        workspace = np.zeros(max(asked - SYSTEM_WORKSPACE_BYTES * (asked >= SYSTEM_WORKSPACE_BYTES), BLOCK), np.uint8)
        arguments = [*self._tensor_arguments(arrays), workspace, tiled.data or None]
        if len(wanted := library.parameters.get(self._kernel, arguments)) != len(arguments):
            given = ", ".join([*(parameter.name for parameter in definition.tensors), "workspace", "tiling"])
            raise TypeError(f"{self._kernel} takes {len(wanted)} arguments, and its definition gives it these: {given}")
        written = library.launch(variant.instance or self._kernel, tiled.blocks, arguments, site)
        if asked < SYSTEM_WORKSPACE_BYTES and any(array is workspace for array in written):
            host.report(
                "out-of-bounds",
                f"{self._kernel} writes to its workspace, which on the device begins after the system's"
                f" {SYSTEM_WORKSPACE_BYTES:,} bytes, and the tiling function asks for only {asked:,}",
                "add GetLibApiWorkSpaceSize() to the size in GetWorkspaceSizes",
                site=session.last_site,
                severity="warning",
            )

    def _tiled(self, session: Session, arrays: list[list[Array]]) -> Tiled:
        tiled, name = session.result, self.definition.name

        def fail(what: str) -> NoReturn:
            site = session.logged[0][0] if session.logged else session.last_site
            logged = "".join(f"\nit logged: {text}" for _, text in session.logged[:MAX_LOGGED])
            raise CppError(Failure(f"the tiling function of {name} {what}{logged}", frames_at(site)))

        if tiled is None:
            help = "name it with AICore().SetTiling(...), or with IMPL_OP_OPTILING"
            raise CppError(Failure(f"{name} has no tiling function for this chip: {help}", ()))
        if tiled.status:
            given = ", ".join(
                f"{parameter.name} {array.dtype.name}{list(array.shape)}"
                for parameter, items in zip(self.definition.inputs, arrays, strict=False)
                for array in items
            )
            status = "GRAPH_FAILED" if tiled.status == 0xFFFFFFFF else f"status {tiled.status}"
            fail(f"failed with {status}, for {given or 'no inputs'}")
        if not 0 < tiled.blocks <= MAX_BLOCKS:
            fail(f"asks for {tiled.blocks:,} blocks; call SetBlockDim with 1 to {MAX_BLOCKS:,}")
        if sum(tiled.workspaces) > MAX_WORKSPACE_BYTES:
            fail(f"asks for a workspace of {sum(tiled.workspaces):,} bytes; the limit is {MAX_WORKSPACE_BYTES:,}")
        keys = self._variants.source.keys()
        if keys and tiled.key not in keys:
            fail(f"sets the tiling key {tiled.key}, and the kernel has code for {', '.join(map(str, keys))}")
        return tiled

    def _variant(self, session: Session, key: int, types: Sequence[DataType], formats: Sequence[int]) -> Variant:
        definition, macros = self.definition, dict[str, str]()
        for parameter, kind, format in zip(definition.tensors, types, formats, strict=True):
            name = parameter.name.upper()
            macros |= {f"DTYPE_{name}": kind.cpp, f"ORIG_DTYPE_{name}": f"DT_{kind.name}"}
            macros[f"FORMAT_{name}"] = f"FORMAT_{FORMATS[format]}"
        defines = tuple(f"{name}={value}" for name, value in macros.items() if value)
        variant = Variant(definition.name, key, defines, is_operator=True)
        if not self._is_template:
            return variant
        named = [keys for name, keys in session.keys.items() if folded(name) == folded(definition.name)]
        if not (declared := named or list(session.keys.values())):
            raise ValueError(f"{self._kernel} is a template, and its host code includes no ASCENDC_TPL_ARGS_DECL")
        split = len(definition.inputs)
        instance = declared[0].instance(key, types[:split], types[split:])
        name = f"{self._kernel}<{instance.arguments}>"
        if not instance.selected and not self._variants.source.selects_by_macros:
            message = f"the tiling function of {definition.name} asks for {name}, which no ASCENDC_TPL_ARGS_SEL lists"
            raise CppError(Failure(message, frames_at(session.last_site)))
        return replace(variant, instance=name, cores=instance.cores, struct=instance.struct)

    def _tensor_arguments(self, arrays: list[list[Array]]) -> list[Any]:
        tensors, arguments = self.definition.tensors, list[Any]()
        for parameter, items in zip(tensors, arrays, strict=True):
            arguments.append(TensorList(items) if parameter.option == DYNAMIC else items[0] if items else None)
            for array in items if parameter.initial is not None else ():
                array[...] = parameter.initial
        if reporting := sum(parameter.reports_shape for parameter in tensors):
            arguments.append(np.zeros(reporting * SHAPE_WORDS, np.uint64))
        return arguments


def operator(
    folder: File,
    name: str | None = None,
    defines: Mapping[str, object] | None = None,
    include: Sequence[File] = (),
    auto_sync: bool = True,
) -> Operator:
    """Compiles the host code of a folder with op_host/ and op_kernel/. `name` chooses among several operators."""
    found = OperatorFolder(Path(os.path.abspath(folder)))
    return Operator(found, name, project_of([], defines, [*include, *include_folders(found.path)]), auto_sync)
