"""Runs an operator's host code in a child: to learn its definitions, and to get the tiling of one call."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from emulator.frontends.cpp.compiler.build import Project, build
from emulator.frontends.cpp.compiler.diagnostics import BuildError
from emulator.frontends.cpp.kernel_process import CppError, keep_sources
from emulator.frontends.cpp.operators import definition, template_keys
from emulator.frontends.cpp.operators.data_types import DataType
from emulator.frontends.cpp.operators.definition import Definition, Part
from emulator.frontends.cpp.operators.folder import LOAD_INSTEAD
from emulator.frontends.cpp.operators.template_keys import KeyField, TemplateKeys
from emulator.frontends.cpp.program.program import Program
from emulator.frontends.cpp.run_program import failure_of, failure_to_build
from emulator.isa.layout import Array
from emulator.machine.guards.report import KernelStop
from emulator.run.child_process import how_it_ended
from emulator.run.launch import device_lock
from emulator.trace.model import Failure
from emulator.trace.recorder import NOWHERE, recorder
from emulator.trace.values import Site

MAIN = os.path.join(os.path.dirname(__file__), "main.cpp")
MAX_LOGGED = 4


class Tensor(NamedTuple):
    array: Array
    type: DataType
    format: int


@dataclass(frozen=True)
class Call:
    operator: str
    # For each of the definition's: none if it is left out, and several if it is dynamic.
    inputs: Sequence[Sequence[Tensor]]
    outputs: Sequence[Sequence[Tensor]]
    attrs: Sequence[bytes]


class Tiled(NamedTuple):
    status: int
    blocks: int
    key: int
    data: bytes
    workspaces: list[int]


class Session:
    """Answers one run of the host program. The headers call it `operator`."""

    part, key_field = Part, staticmethod(template_keys.key_field)

    def __init__(self, call: Call | None) -> None:
        self._call = call or Call("", [], [], [])
        self._tensors = [tensor for given in (*self._call.inputs, *self._call.outputs) for tensor in given]
        self.parts: dict[str, Part] = {}
        self.keys: dict[str, TemplateKeys] = {}
        self.logged: list[tuple[Site, str]] = []
        self.result: Tiled | None = None
        self.last_site = NOWHERE  # Where the tiling function returned.

    def define(self, name: str, part: Part) -> None:
        self.parts[name] = part

    def add_config(self, name: str, chip: str, config: Part) -> None:
        definition.add_config(self.parts[name], chip, config)

    def declare_key(self, name: str, fields: list[KeyField]) -> None:
        self.keys[name] = TemplateKeys(fields)

    def select_keys(self, name: str, fields: list[KeyField]) -> None:
        self.keys[name].selections.append(fields)

    def encode_key(self, name: str, values: list[int]) -> int:
        return self.keys[name].encode(values)

    def to_tile(self) -> bytes:
        return self._call.operator.encode()

    def counts(self, outputs: bool) -> list[int]:
        side = self._call.outputs if outputs else self._call.inputs
        return [len(side), *map(len, side)]

    def tensor(self, number: int) -> list[int]:
        array, kind, format = self._tensors[number]
        return [kind.number, format, array.ndim, *array.shape]

    def contents(self, number: int) -> bytes:
        array = self._tensors[number].array
        return np.ascontiguousarray(array, array.dtype.newbyteorder("=")).tobytes()

    def attribute(self, index: int) -> bytes:
        return self._call.attrs[index] if index < len(self._call.attrs) else b""

    def attribute_count(self) -> int:
        return len(self._call.attrs)

    def log(self, text: str) -> None:
        self.logged.append((recorder.site, text.strip()))

    def tiled(self, status: int, blocks: int, key: int, data: bytes, workspaces: list[int]) -> None:
        self.result, self.last_site = Tiled(status, blocks, key, data, workspaces), recorder.site


class Host:
    def __init__(self, project: Project) -> None:
        """Raises CppError."""
        self.sources: dict[str, str] = {}
        whole = replace(project, files=[*project.files, MAIN])
        try:
            self._build = build(whole, self.sources.__setitem__)
        except BuildError as error:
            raise CppError(_explained(error)) from None
        finally:
            self.sources.pop(MAIN, None)
            keep_sources(self.sources)

    def definitions(self) -> dict[str, Definition]:
        return {name: Definition.of(name, part) for name, part in self.run(None).parts.items()}

    def run(self, call: Call | None) -> Session:
        """Raises CppError and KernelStop."""
        keep_sources(self.sources)
        session = Session(call)
        with device_lock, closing(Program(self._build)) as program:
            before = recorder.site
            program.services["operator"] = session
            try:
                status = program.run()
            except KernelStop:
                raise
            except Exception as error:
                raise CppError(failure_of(program, error)) from None
            finally:
                recorder.site = before
        if status:
            how = f"exited with status {status}" if status > 0 else how_it_ended(status)
            raise CppError(Failure(f"the operator's host code {how}", ()))
        return session


def frames_at(site: Site) -> tuple[tuple[str, int, str], ...]:
    return ((site.file, site.line, site.function),) if site.line and site.file != MAIN else ()


def _explained(error: BuildError) -> Failure:
    """Host code often leans on its repository, which the kernel seldom does."""
    frames = ((error.file, error.line, ""),) if error.file else ()
    if error.missing_headers:
        names = ", ".join(error.missing_headers)
        where = f"pass include=[...] if you have {'them' if len(error.missing_headers) > 1 else 'it'}"
        message = f"the host code needs headers that are neither in its folder nor emulated: {names}"
        return Failure(f"{message}\n{where}. Otherwise, {LOAD_INSTEAD}", frames)
    if str(error).startswith("no file defines"):
        missing = str(error).removeprefix("no file defines ").rpartition(": ")[0]
        return Failure(f"the host code calls {missing}, which is not in op_host{os.sep}; {LOAD_INSTEAD}", ())
    return failure_to_build(error)
