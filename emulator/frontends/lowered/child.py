"""Runs a script on the real pyasc, as far as the Ascend C of each launch. No CANN is needed, and nothing is computed.

This is a program of its own: `python child.py FOLDER` reads FOLDER/request.json and appends events to
FOLDER/events.jsonl. A request that names no script is followed by single launches on stdin, as kernel_copy.py
describes them, and each gets an empty line on stdout when it is done.

Its Python may hold nothing but pyasc and numpy, so it imports of the emulator only what stands in for CANN.
"""

import ast
import contextlib
import importlib.util
import json
import linecache
import os
import pkgutil
import random
import re
import sys
import traceback
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np


class Session:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.launched = False
        self.lowering = False

    def tell(self, event: str, **fields: Any) -> None:
        """Each event is written at once, so that a crash of the front end loses none."""
        with (self.folder / "events.jsonl").open("a", encoding="utf-8") as events:
            print(json.dumps({"event": event, **fields}), file=events)

    @contextlib.contextmanager
    def check(self, failures: type[BaseException]) -> Iterator[None]:
        """Around a statement that may check results. There are none, so after a launch its failure means nothing."""
        try:
            yield
        except failures:
            if self.lowering or not self.launched:
                raise


class GuardChecks(ast.NodeTransformer):
    """Puts `Session.check` around assertions, calls that may assert, and `if wrong: raise` or `exit()`."""

    def guard(self, node: ast.stmt, failures: str) -> ast.stmt:
        check = ast.Call(ast.Name("__check__", ast.Load()), [ast.Name(failures, ast.Load())], [])
        return ast.copy_location(ast.With([ast.withitem(check)], [node]), node)

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return self.guard(node, "AssertionError")

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        return self.guard(node, "AssertionError") if isinstance(node.value, ast.Call) else node

    def visit_If(self, node: ast.If) -> ast.AST:
        for arm in (node.body, node.orelse):
            if arm and isinstance(arm[-1], ast.Raise):
                arm[-1] = self.guard(arm[-1], "Exception")
            elif arm and ast.unparse(arm[-1]).startswith(("exit(", "sys.exit(")):
                arm[-1] = self.guard(arm[-1], "SystemExit")
        return self.generic_visit(node)


def place_in_kernel(error: BaseException) -> tuple[str, int] | None:
    """The innermost node that the front end was visiting. Its own message counts lines from the `def`."""
    place = None
    for frame, _ in traceback.walk_tb(error.__traceback__):
        visitor: Any = frame.f_locals.get("self")
        lineno = getattr(frame.f_locals.get("node"), "lineno", None)
        if type(visitor).__name__ == "FunctionVisitor" and lineno:
            decorators = next(i for i, line in enumerate(visitor.src) if line.lstrip().startswith("def "))
            place = visitor.location.filename, visitor.location.line_offset + decorators + lineno - 1
    return place


def intercept_launches(session: Session) -> None:
    """pyasc has no public way to stop after its front end, so this replaces private methods of the pinned 1.1.1."""
    from asc.runtime import compiler, jit

    def run_compilation(self: Any, source: str, kernel_args: Any = None) -> Any:
        session.tell("code", code=source, cores=self.options.kernel_type.name)
        return compiler.CompiledKernel(b"")

    def run(self: Any, *args: Any, **kwargs: Any) -> None:
        session.tell("launch", kernel=self.fn.__name__, file=self.location.filename, line=self.location.line_offset)
        diagnostics = session.folder / "stderr"  # Where MLIR says why a pass failed.
        start = diagnostics.stat().st_size
        session.lowering = True
        try:
            real_run(self, *args, **kwargs)
        except Exception as error:
            message = getattr(error, "error_message", None) or f"{type(error).__name__}: {error}"
            said = diagnostics.read_bytes()[start:].decode(errors="replace")
            if said_at := re.search(r"^(.+):(\d+):\d+: error: (.+)", said, re.MULTILINE):
                session.tell("error", message=f"{message}: {said_at[3]}", place=(said_at[1], int(said_at[2])))
            else:
                session.tell("error", message=f"{message}\n{said}".strip(), place=place_in_kernel(error))
        session.lowering, session.launched = False, True
        session.tell("launched")

    def decorate(self: Any, fn: Any, **options: Any) -> None:
        if isinstance(fn, type):  # pyasc itself fails on an unrelated line.
            raise TypeError(f"@asc.jit takes functions only, and {fn.__name__} is a class")
        real_decorate(self, fn, **options)

    real_run, real_decorate = jit.JITFunction._run, jit.JITFunction.__init__
    jit.JITFunction._run, jit.JITFunction.__init__ = run, decorate
    jit.JITFunction._run_launcher = lambda *args: None
    compiler.Compiler.run_compilation = run_compilation


def make_emulator_importable() -> None:
    """Its folder does not join the path, as the packages beside it may be built for another Python or numpy."""
    package = sys.modules["emulator"] = types.ModuleType("emulator")
    package.__path__ = [str(Path(__file__).resolve().parents[2])]
    unused: dict[str, Any] = {
        "ml_dtypes": {"bfloat16": np.uint16},
        "greenlet": {"greenlet": object, "getcurrent": object},
    }
    lacking = [name for name in unused if importlib.util.find_spec(name) is None]
    for name in lacking:
        sys.modules[name] = types.ModuleType(name)
        vars(sys.modules[name]).update(unused[name])
    importlib.import_module("emulator.api.host")
    for name in lacking:
        del sys.modules[name]


@contextlib.contextmanager
def npu_for_torch(source: str) -> Iterator[None]:
    if re.search(r"\btorch\b", source) and importlib.util.find_spec("torch"):
        import torch

        from emulator.frontends.pyasc.torch_npu import npu_on_cpu

        sys.modules["torch_npu"] = types.ModuleType("torch_npu")
        with npu_on_cpu(torch):
            yield
    else:
        yield


def stand_in_for_cann(platform: str | None) -> None:
    """The runtime library has nothing to do, and the emulator lends its tiler."""
    import asc.lib
    from asc.lib import runtime
    from asc.runtime import config

    from emulator.api import host
    from emulator.isa.chips import CHIPS

    def set_platform(backend: Any, soc_version: Any = None, device_id: Any = None, check: bool = True) -> None:
        real_set_platform("Model", config.Platform(platform) if platform else soc_version, check=False)

    def device_info(module_type: Any, info_type: Any, device_id: Any = None) -> int:
        chip = CHIPS[runtime.get_soc_version().value]
        return chip.vector_cores if "VECTOR" in module_type.name else chip.cube_cores

    real_set_platform = config.set_platform
    config.set_platform = set_platform
    set_platform("Model")
    runtime.device_info = device_info
    runtime.current_platform = lambda: runtime.get_soc_version().value
    runtime.is_available = runtime.device_count = lambda: 1
    runtime.current_device = lambda: 0
    for name in ("current_stream", "create_stream", "destroy_stream", "synchronize", "synchronize_device"):
        setattr(runtime, name, lambda *args, **kwargs: None)
    runtime.set_device = runtime.reset_device = runtime.synchronize
    host.get_ascendc_platform = lambda: host.PlatformAscendCManager.get_instance(runtime.current_platform())
    asc.lib.host = sys.modules["asc.lib.host"] = host


def run_script(session: Session, request: dict[str, Any]) -> None:
    script = request["script"]
    sys.argv = [script, *request["args"]]
    sys.path.insert(0, os.path.dirname(script))
    random.seed(request["seed"])
    np.random.seed(request["seed"] % (1 << 32))
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__file__=script, __check__=session.check)
    try:
        if request["case"]:
            import pytest

            pytest.main([f"{script}::{request['case']}", "-qs", "-p", "no:cacheprovider", "-p", "no:ascend"])
        else:
            tree = GuardChecks().visit(ast.parse(request["source"], script))
            exec(compile(ast.fix_missing_locations(tree), script, "exec"), vars(main))
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_globals is vars(main)]
            line = lines[-1] if lines else getattr(error, "lineno", None)
            lacks = isinstance(error, ModuleNotFoundError) and (error.name or "").partition(".")[0] != "asc"
            session.tell("stopped", message=f"{type(error).__name__}: {error}", line=line, lacks_package=lacks)


class Copies:
    """Makes a kernel, and all that it names, from a description."""

    def __init__(self, files: dict[str, str]) -> None:
        from asc.codegen.specialization import PointerArgType, StructArgType
        from asc.language.core.dtype import DataType

        self.files = files
        self.modules: dict[str, types.ModuleType] = {}
        self.made: dict[int, Any] = {}
        self.scope = {"module": pkgutil.resolve_name, "copied": self.module, "made": self.made}
        self.scope |= {"pointer": lambda name: PointerArgType(DataType(name)), "struct": StructArgType}
        self.scope |= {"instance": self.instance, "language": self.language}
        for file, text in files.items():
            linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file

    def module(self, file: str) -> types.ModuleType:
        if file not in self.modules:
            name = f"copy{len(self.modules)}"
            self.modules[file] = sys.modules[name] = types.ModuleType(name)
            self.modules[file].__file__ = file
        return self.modules[file]

    @staticmethod
    def language(name: str) -> Any:
        """The emulator has these in every module of asc.language, and pyasc each in one."""
        modules = (module for key, module in sys.modules.items() if key.startswith("asc.language."))
        for module in modules:
            if name in vars(module):
                return vars(module)[name]
        raise AttributeError(f"pyasc has no {name}")

    @staticmethod
    def instance(kind: type, attributes: dict[str, Any]) -> Any:
        made: Any = object.__new__(kind)
        vars(made).update(attributes)
        return made

    def value(self, expression: str) -> Any:
        return eval(expression, dict(self.scope))

    def follow(self, number: int, step: dict[str, Any]) -> None:
        space = vars(self.module(step["file"]))
        if "name" in step:
            with contextlib.suppress(ImportError, AttributeError):  # pyasc says so if the kernel does need it.
                space[step["name"]] = self.value(step["value"])
            return
        nodes = ast.walk(ast.parse(self.files[step["file"]]))
        node = next(it for it in nodes if isinstance(it, ast.FunctionDef | ast.ClassDef) and it.lineno == step["line"])
        if step["options"]:
            space["__jit__"] = self.value(f"module('asc').jit(**{step['options']})")
            first: ast.AST = node.decorator_list[0] if node.decorator_list else node
            node.decorator_list = [ast.copy_location(ast.Name("__jit__", ast.Load()), first)]
        exec(compile(ast.Module([node], []), step["file"], "exec"), space)
        self.made[number] = space[node.name]


def serve(session: Session) -> None:
    from asc.codegen.specialization import BaseArgType
    from asc.runtime.jit import JITFunction

    real_type = JITFunction.get_arg_type
    JITFunction.get_arg_type = staticmethod(lambda it: it if isinstance(it, BaseArgType) else real_type(it))
    answers = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            copies = Copies(request["files"])
            for number, step in enumerate(request["steps"]):
                copies.follow(number, step)
            arguments = {name: copies.value(text) for name, text in request["arguments"].items()}
            copies.value(request["kernel"])[1](**arguments | {"always_compile": True})
        except Exception as error:
            session.tell("launch", **request["site"])
            session.tell("error", message=f"{type(error).__name__}: {error}", place=None)
            session.tell("launched")
        os.write(answers, b"\n")


def main() -> None:
    sys.path[:] = [each for each in sys.path if Path(each).resolve() != Path(__file__).resolve().parent]
    session = Session(Path(sys.argv[1]))
    request = json.loads((session.folder / "request.json").read_text(encoding="utf-8"))
    if importlib.util.find_spec("asc") is None:
        session.tell("missing")
        return
    make_emulator_importable()
    stand_in_for_cann(request["platform"])
    intercept_launches(session)
    if "script" not in request:
        serve(session)
        return
    from emulator.frontends.pyasc.module_texts import modules_from

    with npu_for_torch(request["source"]), modules_from(request["modules"]):
        run_script(session, request)
    session.tell("done")


if __name__ == "__main__":
    main()
