"""Builds the C extensions of `emulator/compiled.py` at installation. Without a C compiler it builds nothing."""

import os
import runpy
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# More than -O1 takes twice as long, and gains nothing. A fused multiply-add would change the cycles.
FLAGS = ["-O1", "-g0", "-ffp-contract=off"]
# Annotations are for mypy: to Cython, `int` would refuse a kernel's run-time scalars.
DIRECTIVES = {"language_level": 3, "annotation_typing": False, "auto_pickle": False, "nonecheck": True}


def compile_into(folder: Path, sources: dict[str, str]) -> None:
    from Cython.Build import cythonize  # A build without isolation may lack these.
    from setuptools import Distribution, Extension

    def build(extensions: list[Extension], target: Path) -> None:
        distribution = Distribution({"ext_modules": extensions})
        command = distribution.get_command_obj("build_ext")
        command.build_lib, command.build_temp, command.parallel = str(target), name, os.cpu_count()
        distribution.run_command("build_ext")

    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        scratch = Path(name)
        (scratch / "probe.c").write_text("#include <Python.h>\n")  # To fail before the slow part.
        build([Extension("probe", [str(scratch / "probe.c")])], scratch)
        extensions = [Extension(module, [source], extra_compile_args=FLAGS) for module, source in sources.items()]
        in_c = cythonize(extensions, build_dir=name, quiet=True, compiler_directives=DIRECTIVES)
        build(in_c, scratch / "built")
        for outdated in folder.parent.glob(f"*{folder.suffix}"):
            shutil.rmtree(outdated)
        (scratch / "built").rename(folder)


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compiled = runpy.run_path(os.path.join(self.root, "emulator", "compiled.py"))
        if not compiled["is_wanted"]():
            return
        folder = compiled["build_folder"]()
        try:
            if not folder.is_dir():
                compile_into(folder, compiled["SOURCES"])
        except Exception as error:  # No cause is worth a failed installation.
            self.app.display_warning(f"the emulator stays plain Python, and so runs more slowly: {error}")
        else:
            # The wheel keeps its tag for any platform, as another interpreter runs the plain modules.
            build_data["artifacts"].append(f"/{folder.relative_to(self.root).as_posix()}/")
