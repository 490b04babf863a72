"""`ascendc.load`, and the launch `kernels[name][blocks](...)`."""

import ctypes
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import index
from typing import Any, NoReturn

import numpy as np

from emulator.api.tiling_struct import Struct
from emulator.frontends.cpp.compiler.build import Project
from emulator.frontends.cpp.compiler.diagnostics import BuildError
from emulator.frontends.cpp.kernel_process import CppError, Library, keep_sources
from emulator.frontends.cpp.operators.data_types import BY_NUMPY
from emulator.frontends.cpp.operators.folder import folder_of, host_texts, include_folders, with_siblings
from emulator.frontends.cpp.operators.kernel_source import KernelSource, Variant
from emulator.frontends.cpp.operators.tiling_from_script import Tiling, fields_of
from emulator.frontends.cpp.run_program import failure_to_build
from emulator.frontends.cpp.text import KERNEL, code_only, plain_kernels
from emulator.frontends.pyasc import torch_npu
from emulator.frontends.pyasc.user_code import calling_site

File = str | os.PathLike[str]


class Variants(dict[Variant, Library]):
    """Each is compiled when it is first needed. Raises CppError."""

    def __init__(self, project: Project, auto_sync: bool, host: Sequence[str] | None = None) -> None:
        """`host` has the texts of the operator's host code, which are otherwise looked for beside the kernel."""
        folder, self._auto_sync = folder_of(project.files[0]), auto_sync
        if (folder / "op_kernel").is_dir():
            project = replace(project, include=list(dict.fromkeys([*project.include, *include_folders(folder)])))
        try:
            texts = host_texts(folder, project) if host is None else host
            self.source = KernelSource(with_siblings(project, folder), texts)
        except BuildError as error:
            raise CppError(failure_to_build(error)) from None
        keep_sources(self.source.sources)

    def __missing__(self, variant: Variant) -> Library:
        self[variant] = Library(self.source.for_variant(variant), self._auto_sync)
        return self[variant]


@dataclass(frozen=True)
class Kernel:
    variants: Variants
    name: str
    # What the build must export by name, such as `add<half>` or a kernel that a macro defines.
    # Empty for a plain kernel that is found in the source text.
    instance: str

    def __getitem__(self, blocks: int | tuple[int, object]) -> Callable[..., None]:
        """A stream may follow the blocks, as for a Python kernel."""
        return partial(self._launch, index(blocks[0] if isinstance(blocks, tuple) else blocks))

    def __call__(self, *args: Any) -> NoReturn:
        raise TypeError(f'give the kernel a number of blocks, as in kernels["{self.name}"][8](...)')

    def _launch(self, blocks: int, *args: Any) -> None:
        variant = Variant(self.name.partition("<")[0], instance=self.instance)
        if tiling := next((each for each in args if isinstance(each, Tiling)), None):
            source = self.variants.source
            if (keys := source.keys()) and tiling.key not in keys:
                known = ", ".join(map(str, keys))
                raise ValueError(f"{self.name} has no code for the tiling key {tiling.key}; give key= one of {known}")
            variant = replace(variant, key=tiling.key, fields=tiling.declaration() if source.needs_struct else "")
        library = self.variants[variant if self.variants.source.needs_tiling else Variant(instance=variant.instance)]
        library.launch(self.name, blocks, self._values(library, args), calling_site())

    def _values(self, library: Library, args: Sequence[Any]) -> list[Any]:
        shapes = [variable.shape for variable in library.parameters.get(self.name.partition("<")[0], ())]
        values = []
        for position, value in enumerate(args):
            own = [shape for shape in shapes[position : position + 1] if shape.kind == "struct"]
            if isinstance(value, Mapping | Struct):
                value = Tiling(0, fields_of(value) or {})
            if isinstance(value, Tiling):
                value = value.pack(own or list(library.build.symbols.tilings.values()))
            elif isinstance(value, ctypes.Structure | np.void) or (isinstance(value, np.ndarray) and value.dtype.names):
                value = bytes(value.data if isinstance(value, np.void | np.ndarray) else value)
            values.append(torch_npu.as_array(value) if torch_npu.is_tensor(value) else value)
        return values


class Kernels:
    def __init__(self, project: Project, auto_sync: bool) -> None:
        self._variants = variants = Variants(project, auto_sync)
        texts = variants.source.sources.values()
        self._templates = {it[2] for text in texts for it in KERNEL.finditer(code_only(text)) if it[1]}
        self._plain = [name for text in texts for name in plain_kernels(text)]
        # A file that reads tiling data cannot be compiled before its launch, so take the kernels' names from its text.
        # Compile any other now, which also finds the kernels that macros define.
        self._known = self._plain if variants.source.needs_tiling else list(variants[Variant()].parameters)

    def __getitem__(self, name: str) -> Kernel:
        """An instance of a template is named with its arguments, as `add<half>`."""
        if name in self._templates and name not in self._plain:
            raise LookupError(f"{name} is a template: name it with its arguments, as in {name}<half> or {name}<0>")
        if self._known and "<" not in name and name not in self._known:
            known = ", ".join(dict.fromkeys([*self._known, *sorted(self._templates)]))
            raise LookupError(f"there is no kernel {name}; the files have {known}")
        return Kernel(self._variants, name, "" if name in self._plain else name)


def _spelled(value: object) -> object:
    """As C++ writes it. A type of numpy or torch gives its own name there, as DTYPE_X wants it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, type | np.dtype) or type(value).__name__ == "dtype":
        name = np.dtype(value).name if isinstance(value, type) else str(value).removeprefix("torch.")
        return BY_NUMPY[name].cpp if name in BY_NUMPY else value
    return value


def project_of(files: Sequence[File], defines: Mapping[str, object] | None, include: Sequence[File]) -> Project:
    macros = [name if value is None else f"{name}={_spelled(value)}" for name, value in (defines or {}).items()]
    return Project([os.path.abspath(file) for file in files], macros, [os.path.abspath(each) for each in include])


def load(
    files: File | Sequence[File],
    defines: Mapping[str, object] | None = None,
    include: File | Sequence[File] = (),
    auto_sync: bool = True,
) -> Kernels:
    """Compiles one file or several. A `main` in them is left out."""
    paths, folders = ([each] if isinstance(each, str | os.PathLike) else each for each in (files, include))
    if not paths:
        raise ValueError("ascendc.load needs a file")
    return Kernels(project_of(paths, defines, folders), auto_sync)
