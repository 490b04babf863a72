"""C++ kernels that Python launches. One child serves all launches, and the arrays stay Python's."""

import multiprocessing
import os
import struct
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from emulator.frontends.cpp.compiler.build import Project, build
from emulator.frontends.cpp.compiler.debug_info import Shape
from emulator.frontends.cpp.compiler.diagnostics import BuildError
from emulator.frontends.cpp.compiler.instrument_ir import DIRECT, Variable
from emulator.frontends.cpp.program.allocations import Allocation
from emulator.frontends.cpp.program.channel import encode
from emulator.frontends.cpp.program.program import Program
from emulator.frontends.cpp.run_program import failure_of, failure_to_build, keep_source
from emulator.isa.dtype import from_numpy
from emulator.isa.layout import Array
from emulator.machine.guards.report import KernelStop
from emulator.run.launch import device_lock
from emulator.run.run import Interrupted, Run
from emulator.trace.model import Failure
from emulator.trace.recorder import NOWHERE, StepLimit
from emulator.trace.values import Site

REQUEST = struct.Struct("256s2q")  # As `emu_serve` reads it: then a value for each argument, and a struct's offset.
CALLER = -1  # The site that the serving host is at.


class CppError(Exception):
    """A script's failure that goes on in C++ files."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure

    def __reduce__(self) -> tuple[Any, ...]:
        """A pool that cannot unpickle its worker's error waits for ever."""
        return CppError, (self.failure,)


class TensorList(list[Array]):
    """A dynamic input or output. The kernel gets a table of its shapes and addresses, for ListTensorDesc."""


def keep_sources(sources: Mapping[str, str]) -> None:
    """So that the user's files are shown and watched."""
    with suppress(RuntimeError):  # No run yet, as when pytest imports a file.
        for file, text in sources.items():
            if os.path.exists(file):
                keep_source(Run.current(), file, text)


class Library:
    def __init__(self, project: Project, auto_sync: bool = True) -> None:
        """Raises CppError."""
        self.sources: dict[str, str] = {}
        try:
            self.build = build(replace(project, python_exports=project.python_exports or ()), self.sources.__setitem__)
        except BuildError as error:
            keep_sources(self.sources)
            raise CppError(failure_to_build(error)) from None
        notes = self.build.symbols.notes
        # By each kernel's name, without template arguments.
        self.parameters = {notes[note].function: notes[note].variables for note in self.build.symbols.kernels}
        self._auto_sync = auto_sync
        self._program: Program | None = None
        self._is_waiting = False

    def next_request(self) -> None:
        """The child asks this when it is idle. The reply is set later."""
        self._is_waiting = True

    def _until_idle(self, program: Program) -> None:
        self._is_waiting = False
        while not self._is_waiting:
            program.step()

    @property
    def program(self) -> Program:
        """It is started anew after a failure."""
        if self._program is None:
            self._program = Program(self.build, auto_sync=self._auto_sync)
            self._program.sites[CALLER] = NOWHERE
            self._program.services["library"] = weakref.proxy(self)
            weakref.finalize(self, self._program.close)
            self._until_idle(self._program)
        return self._program

    def launch(self, kernel: str, blocks: int, args: Sequence[Any], site: Site) -> list[Array]:
        """An argument is an array, None, a number, or the bytes of a struct. Gives the arrays that the kernel wrote."""
        _check_process()
        with device_lock:
            return self._launch(kernel, blocks, args, site)

    def _launch(self, kernel: str, blocks: int, args: Sequence[Any], site: Site) -> list[Array]:
        keep_sources(self.sources)
        program, parameters = self.program, self.parameters.get(kernel.partition("<")[0], ())
        program.sites[CALLER] = site
        arrays: dict[int, tuple[Array, Allocation]] = {}  # By id, so that one array given twice is one on the device.
        named = dict(enumerate(parameters)) if len(parameters) == len(args) else {}
        try:
            values = [self._value(kernel, named.get(index), each, arrays, site) for index, each in enumerate(args)]
            program.host.reply = _request(kernel, blocks, values)
            self._run(program)
            written = [each for each in arrays.values() if any(wrote for _, wrote in each[1].users)]
            for array, allocation in written:
                _copy_back(array, allocation)
            return [array for array, _ in written]
        finally:
            for _, allocation in arrays.values():
                program.memory.free(allocation, site)

    def _run(self, program: Program) -> None:
        try:
            self._until_idle(program)
        except BaseException as error:
            failure, self._program = failure_of(program, error), None
            program.close()
            if isinstance(error, KernelStop | StepLimit | Interrupted) or not isinstance(error, Exception):
                raise
            raise CppError(replace(failure, frames=failure.frames[1:])) from None
        program.acl.synchronize()

    def _value(
        self,
        kernel: str,
        parameter: Variable | None,
        value: Any,
        arrays: dict[int, tuple[Array, Allocation]],
        site: Site,
    ) -> float | bytes:
        if isinstance(value, TensorList):
            addresses = [self._value(kernel, None, array, arrays, site) for array in value]
            value = _table(value, addresses)
        if parameter:
            _check(kernel, parameter, value)
        if isinstance(value, bytes) and parameter and _takes_pointer(parameter):
            value = np.frombuffer(value, np.uint8)
        if not isinstance(value, np.ndarray):
            return 0 if value is None else value.item() if isinstance(value, np.generic) else value
        if id(value) not in arrays:
            allocation = self.program.memory.allocate(
                value.nbytes, "", site, parameter.name if parameter else "an array"
            )
            if not allocation or not value.size:
                raise ValueError(f"the device cannot allocate an array of {value.nbytes:,} bytes")
            allocation.dtype, allocation.shape = from_numpy(value.dtype), value.shape
            native = np.require(value, value.dtype.newbyteorder("="), ("C", "W"))
            allocation.data = native.reshape(-1).view(np.uint8)
            arrays[id(value)] = value, allocation
        return arrays[id(value)][1].address


def _check_process() -> None:
    """Before anything is sent, since a fork shares the pipes to the child."""
    try:
        run = Run.current()
    except RuntimeError:
        if not multiprocessing.parent_process():
            raise
        run = Run(sink=lambda record: None, process=None)  # A spawned process has none.
    run.check_process()


def _table(arrays: Sequence[Array], addresses: Sequence[Any]) -> Array:
    """Where the addresses begin; each array's rank, index and sizes; and the addresses."""
    shapes = [
        word for index, array in enumerate(arrays) for word in (max(array.ndim, 1) | index << 32, *(array.shape or [1]))
    ]
    return np.array([8 + 8 * len(shapes), *shapes, *addresses], np.uint64)


def _takes_pointer(parameter: Variable) -> bool:
    return parameter.access != DIRECT or parameter.shape.kind == "pointer"


def _check(kernel: str, parameter: Variable, value: Any) -> None:
    shape: Shape = parameter.shape
    if _takes_pointer(parameter):
        wanted, fits = "an array or None", value is None or isinstance(value, np.ndarray | bytes)
    elif shape.kind == "struct":
        wanted, fits = f"a {shape.name} of {shape.size} bytes", isinstance(value, bytes) and len(value) == shape.size
    elif "int" in shape.name and shape.kind == "number":
        limits = np.iinfo(shape.name)
        wanted = f"a whole number that fits {shape.name}_t"
        fits = isinstance(value, int | np.integer) and limits.min <= int(value) <= limits.max
    else:
        wanted, fits = "a number", isinstance(value, int | float | np.generic)
    if not fits:
        given = repr(value) if isinstance(value, int | float) else f"a {type(value).__name__}"
        raise TypeError(f"{kernel} takes {wanted} for {parameter.name}, and gets {given}")


def _request(kernel: str, blocks: int, values: list[float | bytes]) -> bytes:
    structs, offsets = b"", []
    for value in values:
        offsets.append(REQUEST.size + 24 * len(values) + len(structs) if isinstance(value, bytes) else 0)
        structs += value + bytes(-len(value) % 8) if isinstance(value, bytes) else b""
    numbers = encode([0 if isinstance(value, bytes) else value for value in values])
    return (
        REQUEST.pack(kernel.encode(), blocks, len(values)) + numbers + np.array(offsets, np.int64).tobytes() + structs
    )


def _copy_back(array: Array, allocation: Allocation) -> None:
    if not np.may_share_memory(array, allocation.data):
        if not array.flags.writeable:
            raise ValueError(f"the kernel wrote to {allocation.name}, which is a read-only array")
        array[...] = allocation.data.view(array.dtype.newbyteorder("=")).reshape(array.shape)
