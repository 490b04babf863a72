"""`@asc.jit`, and the launch `kernel[cores](...)`."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar

import numpy as np

from emulator.frontends.pyasc.asc.arguments import Arguments
from emulator.frontends.pyasc.asc.frontend import PYASC
from emulator.frontends.pyasc.asc.tensor_expression import report_unassigned
from emulator.frontends.pyasc.asc.tensors import explain_unbound
from emulator.frontends.pyasc.dialect.function import JitFunction, Program, mark_class
from emulator.frontends.pyasc.user_code import calling_site
from emulator.machine.core import running
from emulator.machine.device import SYSTEM_WORKSPACE_BYTES
from emulator.run.launch import MAX_BLOCKS, KernelType, Spec, device_lock, launch
from emulator.run.run import Run


@dataclass
class CompileOptions:
    """Only the first four mean anything without a compiler."""

    kernel_type: KernelType | None = None
    auto_sync: bool | None = True
    insert_sync: bool | None = None
    matmul_cube_only: bool = False
    debug: bool = False
    strip_loc: bool = False
    verify_sync: bool = False
    print_ir_before_all: bool = False
    run_passes: bool = True
    opt_level: int | None = 3
    auto_sync_log: str | None = ""
    bisheng_options: tuple[str, ...] | None = None
    always_compile: bool = False


@dataclass
class CodegenOptions:
    capture_exceptions: bool = True
    ir_multithreading: bool = True


@dataclass
class LaunchOptions:
    core_num: int = 0
    stream: Any = None


COMPILE_OPTIONS = {field.name for field in fields(CompileOptions)}
OPTIONS = COMPILE_OPTIONS | {field.name for kind in (CodegenOptions, LaunchOptions) for field in fields(kind)}


class Kernel(JitFunction):
    # Gets each launch first, with its blocks, arguments and compile options, and says whether it has made it.
    stand_in: ClassVar[Callable[["Kernel", int, dict[str, Any], dict[str, Any]], bool] | None] = None

    def __init__(self, fn: Callable[..., Any], **options: Any) -> None:
        super().__init__(fn)
        for name in sorted(options.keys() - OPTIONS):
            raise TypeError(f"asc.jit has no option {name}; it has {', '.join(sorted(OPTIONS))}")
        for name in sorted(self.signature.parameters.keys() & OPTIONS):
            raise TypeError(f"rename the parameter {name} of {fn.__name__}: pyasc has a launch option of that name")
        self.options = options

    def __getitem__(self, where: Any) -> Callable[..., None]:
        parts = where if isinstance(where, tuple) else (where,)
        blocks = parts[0] if 1 <= len(parts) <= 2 else None
        if not isinstance(blocks, int | np.integer):
            raise TypeError(f"launch with {self.fn.__name__}[cores] or [cores, stream], where cores is an int")
        if not 0 < blocks <= MAX_BLOCKS:
            raise ValueError(f"a launch takes 1 to {MAX_BLOCKS:,} cores, and this one asks for {blocks:,}")

        def in_turn(*args: Any, **kwargs: Any) -> None:
            Run.current().check_process()  # A fork may have copied the lock while it was held.
            with device_lock:
                self._launch(int(blocks), *args, **kwargs)

        return in_turn

    def _launch(self, blocks: int, /, *args: Any, **kwargs: Any) -> None:
        if running:
            raise RuntimeError("a kernel cannot launch another: call a jit function without the brackets")
        given = self.options | {name: kwargs.pop(name) for name in OPTIONS & kwargs.keys()}
        chosen = {name: given[name] for name in sorted(COMPILE_OPTIONS & given.keys())}
        options = CompileOptions(**chosen)
        try:
            bound = self.signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self.fn.__name__}({', '.join(self.signature.parameters)}): {error}") from None
        if Kernel.stand_in and Kernel.stand_in(self, blocks, bound.arguments, chosen):
            return
        omitted = [name for name in self.signature.parameters if name not in bound.arguments]
        bound.apply_defaults()
        arguments, site, run = Arguments(bound.arguments, self.constexpr), calling_site(), Run.current()
        with self.prepared(bound.arguments, omitted) as program:
            insert_sync = "LocalTensorAuto" in program.names if options.insert_sync is None else options.insert_sync
            workspace = None
            if "get_sys_workspace" in program.names:
                workspace = arguments.add_array("system workspace", np.zeros(SYSTEM_WORKSPACE_BYTES, np.uint8))
            spec = Spec(
                kernel=self.fn.__name__,
                frontend=PYASC,
                blocks=blocks,
                arrays=arguments.arrays,
                kernel_type=kernel_type(options, program.names),
                auto_sync=bool(options.auto_sync),
                insert_sync=insert_sync,
                cube_only=options.matmul_cube_only,
                workspace=workspace,
                on_start=partial(arguments.check, site),
                on_end=partial(arguments.copy_back, site),
            )
            try:
                launch(run, spec, partial(_run_core, program, arguments))
            except AttributeError as error:
                if explanation := explain_unbound(error):
                    raise ValueError(explanation).with_traceback(error.__traceback__) from None
                raise


def _run_core(program: Program, arguments: Arguments) -> None:
    try:
        program.run(arguments.for_core())
    finally:
        report_unassigned()


def kernel_type(options: CompileOptions, names: set[str]) -> KernelType:
    if options.kernel_type is not None:
        return KernelType(options.kernel_type)
    if "register_matmul" not in names:
        return KernelType.AIV_ONLY
    return KernelType.AIC_ONLY if options.matmul_cube_only else KernelType.MIX_AIC_1_2


def jit(fn: Callable[..., Any] | None = None, **options: Any) -> Any:
    if fn is None:
        return partial(jit, **options)
    return mark_class(fn) if isinstance(fn, type) else Kernel(fn, **options)
