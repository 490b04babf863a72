"""Builds a program and runs it as its shell would, and says why it failed at the user's own line."""

import ast
import io
import linecache
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from emulator.frontends.cpp.compiler.build import Project, build
from emulator.frontends.cpp.compiler.diagnostics import BuildError
from emulator.frontends.cpp.constants import find_constants
from emulator.frontends.cpp.language import CPP
from emulator.frontends.cpp.program import host
from emulator.frontends.cpp.program.program import Program
from emulator.frontends.cpp.text import code_only
from emulator.machine.guards.report import KernelStop
from emulator.run.child_process import how_it_ended
from emulator.run.run import Interrupted, Run
from emulator.run.store import Source
from emulator.trace.model import Failure
from emulator.trace.recorder import NOWHERE, StepLimit
from emulator.trace.values import Site


def keep_source(run: Run, file: str, text: str) -> None:
    """So that it can be shown and watched."""
    if file not in run.sources:
        linecache.cache[file] = len(text), None, io.StringIO(text).readlines(), file
        run.sources[file] = text
        run.sink(Source(file, text))


def failure_to_build(error: BuildError) -> Failure:
    if error.unsupported and error.file:
        site = Site(error.file, error.line, error.line, "")
        with suppress(RuntimeError):  # No run yet, as when pytest imports a file.
            host.report("unsupported", str(error), "docs/api.md lists the names that are", site=site, stops=True)
    frames = ((error.file, error.line, ""),) if error.file else ()
    return Failure(str(error), frames, bool(error.unsupported and frames))


def run_program(run: Run, project: Project, args: Sequence[str] = (), auto_sync: bool = True) -> Failure | None:
    try:
        built = build(project, partial(keep_source, run))
    except BuildError as error:
        return _as_operator(run, project) or failure_to_build(error)
    except Interrupted as error:
        return Failure(f"{error}, while it was being compiled")
    with closing(Program(built, args, auto_sync)) as program:
        program.launcher.constants = _macros(run, project) | program.launcher.constants
        try:
            status = program.run()
        except (Exception, Interrupted) as error:
            return failure_of(program, error)
    if not status:
        program.acl.report_leaks()
        return None
    if status > 0:
        return Failure(f"the program exited with status {status}", is_check=True)
    return Failure(f"the program {how_it_ended(status)}")


def _as_operator(run: Run, project: Project) -> Failure | None:
    """For a file of an operator project, which was opened as if it were a program."""
    folders = (each.parent for each in Path(project.files[0]).parents[:3] if each.name in ("op_kernel", "op_host"))
    folder = next((each for each in folders if (each / "op_host").is_dir()), None)
    if not folder or any(re.search(r"\bmain\s*\(", code_only(text)) for text in run.sources.values()):
        return None
    command = f"ascend-tui new {shlex.quote(os.path.relpath(folder))}"
    return Failure(
        f"this is part of an operator project, and has no main\nhelp: `{command}` writes a script that runs it", ()
    )


def _macros(run: Run, project: Project) -> dict[str, object]:
    """The constants that are plain literals. The compiler tells only of those that the code uses, and of no macro."""
    texts = {
        name: it.text for text in run.sources.values() for name, it in find_constants(text).items() if it.is_number
    }
    texts |= {name: value for define in project.defines for name, _, value in [define.partition("=")]}
    values = {}
    for name, text in texts.items():
        with suppress(ValueError, SyntaxError):
            values[name] = ast.literal_eval(re.sub(r"(?i)(?<=[\d.])[ulf]+$", "", text) if "x" not in text else text)
    return values


def failure_of(program: Program, error: BaseException) -> Failure:
    sites = [program.host_site, program.launcher.failed_at]
    if isinstance(error, Interrupted) and program.launcher.failed_at is NOWHERE:
        sites = [program.sites.get(program.channel.interrupt()) or program.host_site]
    frames = tuple((site.file, site.line, site.function) for site in sites if site.line)
    if isinstance(error, Interrupted | StepLimit | KernelStop):
        return Failure(str(error), frames, isinstance(error, KernelStop))
    if str(error).startswith("this is device code"):
        return Failure(
            "this is device code: it runs only inside a __global__ function that is launched with <<<...>>>", frames
        )
    return Failure(CPP.message(str(error) or "the program ended during a launch"), frames)
