"""The compiler, and what is built once for it: the precompiled header and the runtime."""

import fcntl
import hashlib
import json
import os
import platform
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from emulator.frontends.cpp.compiler.generated import generated_headers
from emulator.run.child_process import ChildProcess

PACKAGE = Path(__file__).parents[1]
NOT_INSTALLED = (
    'Ascend C++ needs a compiler, which this brings: pip install "ascend-kernel-tui[cpp]"'
    ' (with pipx, in the clone: pipx install --force ".[cpp]")'
)
LANGUAGE = ("-std=c++17", "-fPIC", "-fsigned-char", "-ffp-contract=off", "-fno-strict-aliasing")
# For the user's code. A variable that is read before it is written gives the same garbage in every run.
PROBED = (
    "-g",
    "-O0",
    "-w",
    "-Wno-c++11-narrowing",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-fno-discard-value-names",
    "-ftrivial-auto-var-init=pattern",
    "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift-exponent,array-bounds,return",
)
KEEP_SECONDS = 30 * 24 * 3600


class ToolError(Exception):
    """Its text is what the tool printed."""


@dataclass(frozen=True)
class Toolchain:
    folder: Path  # Holds our headers, the runtime, and what has been built with them.
    clang: list[str]
    linker: list[str]  # Has INPUTS and OUTPUT for what it links.

    @property
    def include(self) -> Path:
        return self.folder / "include"

    @property
    def precompiled(self) -> Path:
        return self.folder / "standard.pch"

    def compile(self, *arguments: str | Path) -> None:
        run_tool([*self.clang, *LANGUAGE, "-I", self.include, *arguments])

    def assemble(self, module: Path, output: Path) -> None:
        run_tool([*self.clang, "-fPIC", "-w", "-c", module, "-o", output])

    def link(self, objects: Sequence[Path], output: Path) -> None:
        given = {"INPUTS": [*objects, *sorted(self.folder.glob("runtime/*.o"))], "OUTPUT": [output]}
        run_tool([each for word in self.linker for each in given.get(word, [word])])


def run_tool(command: Sequence[str | Path], env: dict[str, str] | None = None) -> str:
    with ChildProcess(command, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT) as child:
        output = child.stdout.read().decode(errors="replace")
        if child.wait():
            raise ToolError(output)
    return output


def zig() -> Path:
    spec = find_spec("ziglang")
    if not spec or not spec.origin:
        raise ToolError(NOT_INSTALLED)
    return Path(spec.origin).with_name("zig")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:24]


@cache
def our_files() -> dict[str, str]:
    sources = [path for folder in ("include", "runtime") for path in sorted((PACKAGE / folder).rglob("*.*"))]
    ours = {str(path.relative_to(PACKAGE)): path.read_text("utf-8") for path in sources}
    return {f"include/{name}": text for name, text in generated_headers().items()} | ours


def write_our_files(folder: Path) -> None:
    for name, text in our_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def _folder() -> Path:
    """A precompiled header is of no use once the system's own headers have changed."""
    compiler = [path.read_bytes() for path in sorted(PACKAGE.glob("compiler/*.py")) + sorted(PACKAGE.glob("*.py"))]
    system = [
        path.stat().st_mtime
        for path in (zig(), Path("/usr/include"), *Path("/usr/include/c++").glob("*"))
        if path.exists()
    ]
    return user_cache_path("ascend-tui") / "cpp" / digest(our_files(), compiler, str(zig()), system)


def toolchain(announce: Callable[[str], object] = lambda text: None) -> Toolchain:
    """Sets it up at the first use, and announces that. Raises ToolError and OSError."""
    folder = _folder()
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (ready := folder / "commands.json").exists():
            _remove_unused(folder.parent)
            made = _set_up(folder, announce)
            ready.write_text(json.dumps([made.clang, made.linker]))
        return Toolchain(folder, *json.loads(ready.read_text()))


def _remove_unused(cache_folder: Path) -> None:
    for lock in cache_folder.glob("*/lock"):
        with suppress(OSError):
            if lock.stat().st_mtime < time.time() - KEEP_SECONDS:
                shutil.rmtree(lock.parent)


def _set_up(folder: Path, announce: Callable[[str], object]) -> Toolchain:
    announce("setting up the C++ compiler, once; this takes a few seconds")
    write_our_files(folder)
    sample = folder / "sample.cpp"
    sample.write_text("#include <cstdio>\n#include <new>\nint main() { delete new int; }\n")
    try:
        tools = _with_system_library(folder, sample)
    except ToolError:
        announce("building the C++ library, once; this takes several minutes")
        tools = _with_zig_library(folder, sample)
    header = ("-xc++-header", tools.include / "emu/standard.h", "-fpch-instantiate-templates", "-o", tools.precompiled)
    jobs: list[tuple[str | Path, ...]] = [(*PROBED, *header)]
    jobs += [("-O1", "-w", "-c", source, "-o", source.with_suffix(".o")) for source in folder.glob("runtime/*.cpp")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda job: tools.compile(*job), jobs))
    return tools


def _with_system_library(folder: Path, sample: Path) -> Toolchain:
    """Zig's clang and linker, with the C++ library that the system's compiler uses. It needs no building."""
    target = f"--target={platform.machine()}-{platform.system().lower()}-gnu"
    clang = [str(zig()), "clang", target, "-isystem", str(zig().parent / "lib/include")]
    compiled = sample.with_suffix(".o")
    run_tool([*clang, "-fPIC", "-c", sample, "-o", compiled])
    planned = run_tool([*clang, "--driver-mode=g++", "-###", compiled, "-o", "OUTPUT"])
    words = ["INPUTS" if word == str(compiled) else word for word in shlex.split(planned.splitlines()[-1])[1:]]
    tools = Toolchain(folder, clang, [str(zig()), "ld.lld", "--threads=1", *words, "-lpthread"])
    run_tool(
        [
            str(compiled) if word == "INPUTS" else str(folder / "sample") if word == "OUTPUT" else word
            for word in tools.linker
        ]
    )
    return tools


def _with_zig_library(folder: Path, sample: Path) -> Toolchain:
    """`zig c++` says how it calls clang. Calling that directly saves its cache and its own sanitizers."""
    sample.write_text(f"{sample.read_text()}// {time.time()}, so that Zig's cache does not have it.\n")
    said = run_tool([zig(), "c++", "-O2", "-w", sample, "-o", folder / "sample"], {"ZIG_VERBOSE_CC": "1"})
    words = next(line for line in said.splitlines() if sample.name in line and " -target " in line)
    flags = [part.strip() for part in f" {words}".split(" -")]
    clang = [str(zig()), "clang"]
    for flag in flags:
        if flag.startswith(("isystem ", "target ", "iframework ")):
            clang += f"-{flag}".split(" ", 1)
        elif flag.startswith(("nostdinc", "D_")):
            clang.append(f"-{flag}")
    return Toolchain(folder, clang, [str(zig()), "c++", "-O2", "INPUTS", "-o", "OUTPUT"])
