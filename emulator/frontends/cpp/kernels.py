"""`ascendc.load`, and the launch `kernels[name][blocks](...)`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import index
from typing import Any

from emulator.frontends.cpp.compiler.build import Project
from emulator.frontends.cpp.library import Library
from emulator.frontends.pyasc import torch_npu
from emulator.frontends.pyasc.user_code import calling_site

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Kernel:
    library: Library
    name: str

    def __getitem__(self, blocks: int) -> Callable[..., None]:
        return partial(self._launch, index(blocks))

    def _launch(self, blocks: int, *args: Any) -> None:
        arrays = [torch_npu.as_array(each) if torch_npu.is_tensor(each) else each for each in args]
        self.library.launch(self.name, blocks, arrays, calling_site())


class Kernels:
    def __init__(self, project: Project, auto_sync: bool) -> None:
        self._project, self._auto_sync = project, auto_sync
        self._libraries = {"": Library(project, auto_sync)}

    def __getitem__(self, name: str) -> Kernel:
        """An instance of a template, such as `add<half>`, is compiled when it is first named."""
        instance = name if "<" in name else ""
        if instance not in self._libraries:
            self._libraries[instance] = Library(replace(self._project, serves=[name]), self._auto_sync)
        library = self._libraries[instance]
        if not instance and name not in library.parameters:
            known = ", ".join(library.parameters) or "no plain one; name a template with its arguments, as add<half>"
            raise LookupError(f"there is no kernel {name}; the files have {known}")
        return Kernel(library, name)


def load(
    files: File | Sequence[File],
    defines: Mapping[str, object] | None = None,
    include: Sequence[File] = (),
    auto_sync: bool = True,
) -> Kernels:
    """Compiles one file or several. A `main` in them is left out."""
    paths = [os.path.abspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    macros = [name if value is None else f"{name}={value}" for name, value in (defines or {}).items()]
    return Kernels(Project(paths, macros, [os.path.abspath(folder) for folder in include]), auto_sync)
