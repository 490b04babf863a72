"""`--lowered`: each launch of a Python kernel goes to the real pyasc, and the C++ that it makes runs in its place."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from emulator.api.tiling_struct import Struct
from emulator.frontends.cpp.compiler.build import Project
from emulator.frontends.cpp.compiler.toolchain import digest
from emulator.frontends.cpp.kernel_process import CppError, Library
from emulator.frontends.cpp.operators.tiling_from_script import packed
from emulator.frontends.lowered import real_pyasc
from emulator.frontends.lowered.kernel_copy import KernelCopy
from emulator.frontends.lowered.real_pyasc import NoPyasc
from emulator.frontends.pyasc import torch_npu
from emulator.frontends.pyasc.asc.kernel import Kernel
from emulator.frontends.pyasc.dialect.scalars import ConstExpr
from emulator.frontends.pyasc.user_code import calling_site
from emulator.machine.device import device
from emulator.run.child_process import ChildProcess, temporary_folder
from emulator.trace.model import Failure

# pyasc has the cube core set a flag that the Matmul library waits for. Our library needs none.
PREAMBLE = """#include "host/tiling_data.h"
#undef __global__
#define __global__ EMU_KERNEL_WITH(KERNEL_TYPE_{cores})
#define ffts_cross_core_sync(pipe, config) ((config) == 0xf21 ? void() : ffts_cross_core_sync(pipe, config))
"""
SAME_CORES = {"MIX_AIV_HARD_SYNC": "MIX_AIV_1_0", "MIX_AIC_HARD_SYNC": "MIX_AIC_1_0"}


class RealPyasc:
    """Lowers kernels one by one, and needs nothing else of their script."""

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self._stack, self._folder = stack, folder
        self._child: ChildProcess | None = None
        self._known: dict[str, dict[str, Any]] = {}

    def lower(self, kernel: Kernel, arguments: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        """The event with its code, or with its error. Raises NoPyasc."""
        request = json.dumps(KernelCopy(kernel, arguments, options).request)
        if request not in self._known:
            if self._child is None:
                self._child = self._stack.enter_context(real_pyasc.start(self._folder, {"platform": device.chip.name}))
            before = len(real_pyasc.events(self._folder))
            with suppress(BrokenPipeError):
                self._child.stdin.write(request.encode() + b"\n")
                self._child.stdin.flush()
            answered = self._child.stdout.readline()
            told = [each for each in real_pyasc.events(self._folder)[before:] if each["event"] in ("code", "error")]
            if not answered:
                why, self._child = real_pyasc.ending(self._folder, self._child.wait()), None
                told = [{"message": f"the front end did not finish: {why}", "place": None}]
            self._known[request] = told[-1]
        return self._known[request]


class LoweredLaunches:
    def __init__(self, pyasc: RealPyasc) -> None:
        self._pyasc = pyasc
        self._libraries: dict[str, Library] = {}

    def __call__(self, kernel: Kernel, blocks: int, arguments: Mapping[str, Any], options: Mapping[str, Any]) -> bool:
        name, site = kernel.fn.__name__, calling_site()
        try:
            event = self._pyasc.lower(kernel, arguments, options)
        except NoPyasc as error:
            raise CppError(Failure(str(error), ())) from None
        if "code" not in event:
            file, line = event["place"] or (kernel.site.file, kernel.site.line)
            raise CppError(Failure(f"pyasc cannot compile {name}: {event['message']}", ((file, line, name),)))
        library = self._library(name, event, bool(options.get("auto_sync", True)))
        parameters = library.parameters[name]
        values = [ConstExpr.unwrap(value) for given, value in arguments.items() if given not in kernel.constexpr]
        values = [_value(value, parameter.shape) for value, parameter in zip(values, parameters, strict=False)]
        # pyasc adds arguments of its own: where the cross-core flags are, and where printf writes.
        library.launch(name, blocks, values + [np.ones(1, np.uint64) for _ in parameters[len(values) :]], site)
        return True

    def _library(self, name: str, event: Mapping[str, Any], auto_sync: bool) -> Library:
        """The file stays, so that the reader of a finding can open it."""
        key = digest(event["code"], event["cores"], auto_sync)[:12]
        if key not in self._libraries:
            file = user_cache_path("ascend-tui") / "lowered" / key / f"{name}.cpp"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(event["code"], "utf-8")
            preamble = PREAMBLE.format(cores=SAME_CORES.get(event["cores"], event["cores"]))
            self._libraries[key] = Library(
                Project([str(file)], texts={str(file): event["code"]}, preamble=preamble), auto_sync
            )
        return self._libraries[key]


def _value(value: Any, shape: Any) -> Any:
    """As pyasc passes it: a plain int wraps to 32 bits."""
    if isinstance(value, Struct):
        return packed(shape.name, shape, value)
    if type(value) is int:
        return (value + (1 << 31)) % (1 << 32) - (1 << 31)
    return (
        torch_npu.as_array(value)
        if torch_npu.is_tensor(value)
        else int(value)
        if isinstance(value, bool | np.bool_)
        else value
    )


@contextmanager
def lowering(log: Path | None) -> Iterator[None]:
    """With a folder for its events, pyasc only lowers each kernel, and the Python runs as usual."""
    with ExitStack() as stack:
        folder = log or temporary_folder()
        if not log:
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
        pyasc = RealPyasc(stack, folder)

        def only_lower(kernel: Kernel, blocks: int, arguments: Mapping[str, Any], options: Mapping[str, Any]) -> bool:
            pyasc.lower(kernel, arguments, options)
            return False

        Kernel.stand_in = only_lower if log else LoweredLaunches(pyasc)
        stack.callback(setattr, Kernel, "stand_in", None)
        yield
