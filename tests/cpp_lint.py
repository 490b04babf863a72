"""Part of `make lint`: our C++ is formatted, and compiles with warnings as errors. `--fix` formats it."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from emulator.frontends.cpp.compiler.toolchain import PACKAGE, ToolError, toolchain
from emulator.frontends.cpp.text import rewrite_launches

ROOT = Path(__file__).parents[1]
WARNINGS = ("-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-xc++")
OURS = sorted(path for folder in ("include", "runtime") for path in (PACKAGE / folder).rglob("*.*"))
KERNELS = sorted(ROOT.glob("kernels/**/*.asc"))


def check_format(path):
    command = [Path(sys.executable).with_name("clang-format"), f"--assume-filename={ROOT / 'any.cpp'}"]
    formatted = subprocess.run(command, input=path.read_bytes(), capture_output=True, check=True).stdout
    if formatted != path.read_bytes() and "--fix" in sys.argv:
        path.write_bytes(formatted)
    return "" if formatted == path.read_bytes() else f"{path} is not formatted: run python -m tests.cpp_lint --fix\n"


def check_warnings(tools, text):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        try:
            tools.compile(*WARNINGS, "-I", PACKAGE / "runtime", file.name)
        except ToolError as error:
            return str(error)
    return ""


def main():
    tools = toolchain(print)
    # Templates get most of their warnings only where they are used, so the gallery is compiled with the headers.
    texts = [f'#line 1 "{path}"\n{rewrite_launches(path.read_text("utf-8"))}' for path in KERNELS]
    texts += [f'#include "{path}"\n' for path in OURS if path.suffix == ".cpp"]
    headers = [
        path.relative_to(PACKAGE / "include") for path in OURS if "include" in path.parts and path.suffix == ".h"
    ]
    texts.append("".join(f'#include "{header}"\n' for header in ("emu/standard.h", *headers)))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        problems = [*pool.map(check_format, OURS + KERNELS), *pool.map(lambda text: check_warnings(tools, text), texts)]
    return "".join(problems) or 0


if __name__ == "__main__":
    sys.exit(main())
