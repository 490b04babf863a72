"""Builds a program from the user's files. Each object and each program is kept by the content that it came from."""

import json
import os
import pickle
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from emulator.frontends.cpp.compiler import core_kinds
from emulator.frontends.cpp.compiler.diagnostics import BuildError, compile_error, link_error
from emulator.frontends.cpp.compiler.generated import stand_in
from emulator.frontends.cpp.compiler.instrument_ir import Probed, Symbols, add_probes
from emulator.frontends.cpp.compiler.toolchain import PROBED, Toolchain, ToolError, digest, toolchain
from emulator.frontends.cpp.text import (
    as_plain_cpp,
    code_only,
    decode,
    has_kernel_macro,
    includes,
    kernel_namespaces,
    plain_kernels,
)

DEVICE_WORDS = re.compile(r"__aicore__|__global__|<<<|\bAscendC\b|\bGM_ADDR\b|ACLRT_LAUNCH_KERNEL|aclrtlaunch_")
LAUNCH_HEADER = re.compile(r"aclrtlaunch_(\w+)\.h")
BY_NAME = re.compile(r"ACLRT_LAUNCH_KERNEL\s*\(\s*(\w+)|\baclrtlaunch_(\w+)")
USERS_DECLARATION = re.compile(r"(?m)^(declare )(?=[^@\n]*@_Z(?:NK?)?\d(?!emu|__gnu|0__cxxabi))")
SERVING_MAIN = "declare void @emu_serve()\ndefine i32 @main() {\n call void @emu_serve()\n ret i32 0\n}\n"
# The device's build drops these unread, so one may well not compile. Then ours drops them too.
LAX_ASSERT, NO_ASSERTS = re.compile(r"\b(?:ASCENDC_)?ASSERT\b"), "basic/no_asserts.h"
KEEP_BUILDS = 300


@dataclass(frozen=True)
class Project:
    files: Sequence[str]  # Absolute. Each is compiled by itself.
    defines: Sequence[str] = ()  # NAME or NAME=VALUE.
    include: Sequence[str] = ()
    # Stands for a file, whatever is on disk. A file need not exist.
    texts: Mapping[str, str] = field(default_factory=dict)
    # With this, `main` is left out, and the program launches what Python asks for: plain kernels by their names,
    # and these instances of templates, such as `add<half>`, which the first file must know.
    python_exports: Sequence[str] | None = None
    max_bytes: int = 2_000_000  # Of each file.
    incomplete: bool = False  # Files are left out, so functions may lack a definition. Calling one crashes.
    preamble: str = ""  # Goes in front of each file that has device code.


@dataclass(frozen=True)
class Build:
    program: Path
    symbols: Symbols


def build(project: Project, keep: Callable[[str, str], object]) -> Build:
    """`keep` gets each of the user's files with its text, before anything can fail. Raises BuildError."""
    try:
        units = [Unit(project, index, keep) for index in range(len(project.files))]
        tools = toolchain()
        code = "\n".join(code_only(text) for unit in units for text in unit.sources.values())
        by_name = {name for names in BY_NAME.findall(code) for name in names if name}
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            folders = list(pool.map(lambda unit: unit.compile(tools, by_name), units))
        symbols = Symbols()
        for folder in folders:
            symbols.update(pickle.loads((folder / "symbols").read_bytes()))
        return Build(_link(tools, folders), symbols)
    except (ToolError, OSError) as error:
        raise BuildError(str(error).strip()) from None


def sources_of(project: Project) -> dict[str, str]:
    """The text of each file, and of the user's headers that it may include. Raises BuildError."""
    units = (Unit(project, index, lambda file, text: None) for index in range(len(project.files)))
    return {file: text for unit in units for file, text in unit.sources.items()}


def _cached(tools: Toolchain, key: str, make: Callable[[Path], object]) -> Path:
    """A folder that `make` has filled, now or earlier."""
    builds = tools.folder / "builds"
    builds.mkdir(exist_ok=True)
    if not (builds / key).exists():
        with tempfile.TemporaryDirectory(dir=builds) as temporary:
            made = Path(temporary, "made")
            made.mkdir()
            make(made)
            with suppress(OSError):  # Another run was quicker.
                made.rename(builds / key)
        with suppress(OSError):
            for old in sorted(builds.iterdir(), key=os.path.getmtime)[:-KEEP_BUILDS]:
                shutil.rmtree(old)
    os.utime(builds / key)
    return builds / key


def _link(tools: Toolchain, units: list[Path]) -> Path:
    def link(folder: Path) -> None:
        try:
            tools.link(
                [each for name in ("unit.o", "cube.o") for unit in units for each in unit.glob(name)],
                folder / "program",
            )
        except ToolError as error:
            raise link_error(str(error)) from None

    return _cached(tools, digest(units), link) / "program"


class Unit:
    """One file, with the user's headers that it may include."""

    def __init__(self, project: Project, index: int, keep: Callable[[str, str], object]) -> None:
        self.project, self.index, self.keep = project, index, keep
        self.file = project.files[index]
        self.sources: dict[str, str] = {}
        self.made_headers: dict[str, str] = {}  # The texts of the vendor's, where their names follow a pattern.
        self.not_found: list[str] = []  # Headers in quotes that are not the user's.
        self._read(self.file)

    def _read(self, file: str) -> None:
        project = self.project
        if file not in project.texts:
            try:
                with open(file, "rb") as source:
                    data = source.read(project.max_bytes + 1)
            except OSError as error:
                raise BuildError(f"cannot read {file}: {error.strerror}") from None
            if len(data) > project.max_bytes:
                limit = f"{project.max_bytes:,} bytes; raise it with --max-source"
                raise BuildError(f"{file} is larger than the limit of {limit}")
        text = self.sources[file] = project.texts[file] if file in project.texts else decode(data)
        self.keep(file, text)
        for name, quoted in includes(text):
            folders = [os.path.dirname(file)] * quoted + list(project.include)
            paths = (os.path.abspath(os.path.join(folder, name)) for folder in folders)
            header = next((path for path in paths if path in project.texts or os.path.isfile(path)), None)
            if header and header not in self.sources:
                self._read(header)
            elif not header and (kernel := LAUNCH_HEADER.fullmatch(name)):
                self.made_headers[name] = f'constexpr emu::NamedKernel aclrtlaunch_{kernel[1]}{{"{kernel[1]}"}};'
            elif not header and (ours := stand_in(name)):
                self.made_headers[name] = f'#include "{ours}"'
            elif not header and quoted:
                self.not_found.append(name)

    def compile(self, tools: Toolchain, by_name: set[str]) -> Path:
        project = self.project
        texts = {file: as_plain_cpp(text) for file, text in self.sources.items()}
        texts[self.file] += self._exports(by_name)
        include = [os.path.abspath(folder) for folder in project.include]
        flags = [*(f"-D{define}" for define in project.defines), *(f"-I{folder}" for folder in include)]
        # A header whose name comes from a macro is known only to the compiler.
        hidden = any(re.search(r"(?m)^\s*#\s*include\s+\w", code_only(text)) for text in self.sources.values())
        key = digest(
            self.index,
            texts,
            flags,
            project.python_exports is None,
            project.preamble,
            project.incomplete,
            hidden and os.urandom(8),
        )
        return _cached(tools, key, lambda folder: self._compile(tools, folder, texts, flags))

    def _exports(self, by_name: set[str]) -> str:
        """C++ that makes kernels launchable by their names."""
        texts, asked = self.sources.values(), self.project.python_exports
        plain = {name for text in texts for name in plain_kernels(text) if name in by_name or asked is not None}
        # An #if may hide one of these, and a macro may or may not define one of those that are launched.
        unsure = sorted(plain | by_name if any(map(has_kernel_macro, texts)) else plain)
        names = dict.fromkeys([*unsure, *([] if self.index else asked or [])])
        spaces = [space for text in texts for space in kernel_namespaces(text)] if names else []
        lines = [f"namespace {space} {{}} using namespace {space};" for space in spaces]
        lines += [f"static int {name}(emu::Absent) {{ return 0; }}" for name in unsure]
        lines += [f"static emu::Export emuExport{at}({json.dumps(name)}, &{name});" for at, name in enumerate(names)]
        return "\n\n" + "\n".join(lines)

    def _compile(self, tools: Toolchain, folder: Path, texts: dict[str, str], flags: list[str]) -> None:
        scratch = folder.parent
        for name, text in self.made_headers.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_text(f"#pragma once\n{text}\n")
        roots = []
        for number, (file, text) in enumerate(texts.items()):
            (scratch / f"{number}.source").write_text(text, "utf-8", "replace")
            roots.append({"type": "file", "name": file, "external-contents": str(scratch / f"{number}.source")})
        overlay = {"version": 0, "use-external-names": False, "roots": roots}
        (scratch / "overlay").write_bytes(os.fsencode(json.dumps(overlay, ensure_ascii=False)))
        # A file for the host alone may have its own meaning for our names, such as `half`.
        if self.file.endswith(".asc") or any(DEVICE_WORDS.search(code_only(text)) for text in self.sources.values()):
            flags = [*flags, "-include-pch", str(tools.precompiled), "-Xclang", "-fno-validate-pch"]
            (scratch / "preamble.h").write_text(self.project.preamble, "utf-8")
            flags += ["-include", str(scratch / "preamble.h")]
        flags = [*flags, f"-I{scratch}", "-ivfsoverlay", f"{scratch}/overlay"]
        if not any(core_kinds.ASKS.search(code_only(text)) for text in self.sources.values()):
            module, symbols, _ = self._probed(tools, scratch / "unit.ll", flags, self.index)
        else:
            module, symbols = self._for_both_kinds(tools, folder, flags)
        self._assemble(tools, module, folder / "unit.o", has_main=not self.index)
        (folder / "symbols").write_bytes(pickle.dumps(symbols))

    def _for_both_kinds(self, tools: Toolchain, folder: Path, flags: list[str]) -> tuple[str, Symbols]:
        """Leaves the cube cores' object in the folder, and gives the vector cores' module."""

        def for_kind(cube: bool) -> Probed:
            preamble = folder.parent / f"{'cube' if cube else 'vector'}.h"
            preamble.write_text(core_kinds.preamble(cube))
            number = self.index + cube * core_kinds.CUBE_UNITS
            return self._probed(tools, preamble.with_suffix(".ll"), [*flags, "-include", str(preamble)], number)

        with ThreadPoolExecutor(2) as pool:
            vector, cube = pool.map(for_kind, (False, True))
        self._assemble(
            tools, core_kinds.for_cube(cube.module, cube.device_functions), folder / "cube.o", has_main=False
        )
        twins = {kernel.symbol: kernel.uses for kernel in cube.symbols.kernels.values()}
        kernels = vector.symbols.kernels
        kernels |= {
            note: each._replace(uses=f"{each.uses} {twins.get(each.symbol, '')}") for note, each in kernels.items()
        }
        vector.symbols.update(cube.symbols)
        return core_kinds.for_vector(vector.module, twins.keys()), vector.symbols

    def _probed(self, tools: Toolchain, module: Path, flags: list[str], number: int) -> Probed:
        quiet = ("-fno-caret-diagnostics", "-fno-color-diagnostics", "-ferror-limit=8", "-fno-crash-diagnostics")
        try:
            tools.compile(*PROBED, *flags, *quiet, "-S", "-emit-llvm", "-xc++", self.file, "-o", module)
        except ToolError as error:
            if NO_ASSERTS not in flags and any(LAX_ASSERT.search(code_only(text)) for text in self.sources.values()):
                return self._probed(tools, module, [*flags, "-include", NO_ASSERTS], number)
            failure = compile_error(str(error), self.sources)
            if absent := re.search(r"'(.+)' file not found", str(error)):
                others = (name for name in self.not_found if not (tools.include / name).exists())
                failure.missing_headers = list(dict.fromkeys([absent[1], *others]))
            raise failure from None
        return add_probes(module.read_text("utf-8", "surrogateescape"), self.sources, number)

    def _assemble(self, tools: Toolchain, module: str, output: Path, has_main: bool) -> None:
        if self.project.incomplete:
            module = USERS_DECLARATION.sub(r"\1extern_weak ", module)
        if self.project.python_exports is not None:
            module = re.sub(r"(?m)^(define [^@\n]*)@main\(", r"\1@emu_unused_main(", module) + SERVING_MAIN * has_main
        text = output.parent.with_name(f"{output.stem}.probed.ll")
        text.write_text(module, "utf-8", "surrogateescape")
        tools.assemble(text, output)
