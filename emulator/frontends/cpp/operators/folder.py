"""Finds an operator's files, in the layouts of msopgen and of Huawei's ops-* repositories."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from emulator.frontends.cpp.compiler.build import Project, sources_of
from emulator.frontends.cpp.operators.tiling_structs import folded
from emulator.frontends.cpp.text import KERNEL, code_only, decode, includes

SOURCES, HEADERS = (".cpp", ".cc", ".cxx", ".asc"), (".h", ".hpp")
OTHER_CHIPS = r"arch3[5-9]|arch20|_apt\.|regbase"
# Also code for the aclnn interface and for frameworks, and what a build leaves behind.
NOT_OURS = re.compile(rf"{OTHER_CHIPS}|^(?:aclnn_|fallback_|\.)|_proto\.|^(?:op_api|build|build_out|tests?|framework)$")
SHARED_INCLUDES = ("common/inc", "common/include", "common/inc/op_kernel", "common/include/kernel", "utils/inc")
TILES = re.compile(r"\b(?:SetTiling|IMPL_OP_OPTILING)\b")
MAX_FILES = 2000
MAX_BYTES = 2_000_000
MAX_DEPTH = 5  # Of an operator in its repository.


def read(file: Path) -> str:
    with file.open("rb") as source:
        return decode(source.read(MAX_BYTES))


def files_in(folder: Path, suffixes: Sequence[str]) -> Iterator[Path]:
    count = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not NOT_OURS.search(name))
        if (count := count + len(names)) > MAX_FILES:
            raise ValueError(f"{folder} has more than {MAX_FILES:,} files; name the folder of one operator")
        yield from (
            Path(parent, name) for name in sorted(names) if name.endswith(tuple(suffixes)) and not NOT_OURS.search(name)
        )


def repository_of(folder: Path) -> Path | None:
    """The folder above it that has the headers which its operators share."""
    above = list(folder.parents)[:MAX_DEPTH]
    return next((root for root in above if any((root / name).is_dir() for name in SHARED_INCLUDES)), None)


def include_folders(folder: Path) -> list[str]:
    root = repository_of(folder)
    shared = [root, *(root / name for name in SHARED_INCLUDES)] if root else []
    return [str(each) for each in (folder / "op_kernel", folder / "op_host", *shared) if each.is_dir()]


def borrowed_hosts(folder: Path) -> list[Path]:
    """The op_host folders of those operators that its CMakeLists.txt depends on. One may have its tiling function."""
    lists = [file for file in (folder / "CMakeLists.txt", folder / "op_host/CMakeLists.txt") if file.is_file()]
    names = " ".join(name for file in lists for name in re.findall(r"\bDEPENDENCIES((?:\s+[a-z]\w*)+)", read(file)))
    root = repository_of(folder)
    return [place for name in names.split() if root for place in sorted(root.glob(f"*/{name}/op_host"))]


def host_texts(folder: Path, project: Project) -> list[str]:
    """The host's files that may declare the kernel's tiling structs, with the headers that those include."""
    host = folder / "op_host" if (folder / "op_host").is_dir() else None
    hosts = [host, *borrowed_hosts(folder)] if host else []
    files = [file for each in hosts for file in files_in(each, SOURCES + HEADERS)] or sorted(folder.glob("*tiling*.h"))
    chosen = [str(file) for file in files if host or "BEGIN_TILING_DATA_DEF" in read(file)]
    return list(sources_of(replace(project, files=chosen)).values())


def folder_of(kernel_file: str) -> Path:
    path = Path(kernel_file)
    return next((parent.parent for parent in list(path.parents)[:3] if parent.name == "op_kernel"), path.parent)


def with_siblings(project: Project, folder: Path) -> Project:
    """Installed, all kernels' folders lie side by side. So `../other/x.h` may mean another operator's op_kernel/x.h."""
    root, texts, tried = repository_of(folder), dict(project.texts), set[tuple[str, str]]()
    while root:
        wanted = {
            (os.path.normpath(os.path.join(os.path.dirname(file), name)), name)
            for file, text in sources_of(replace(project, texts=texts)).items()
            for name, _ in includes(text)
            if name.startswith("../")
        }
        missing = {(path, name) for path, name in wanted - tried if not os.path.exists(path)}
        if not missing:
            break
        tried |= missing
        for path, name in sorted(missing):
            if found := _sibling(root, folder, re.sub(r"^(\.\./)+", "", name)):
                texts[path] = f'#include "{found}"\n'
    return replace(project, texts=texts)


def _sibling(root: Path, folder: Path, name: str) -> Path | None:
    owner, _, rest = name.partition("/")
    shared = [root / each / rest for each in SHARED_INCLUDES if owner in ("inc", "common")]
    owners = [folder.parent / owner, *sorted(root.glob(f"*/{owner}"))] if re.fullmatch(r"[\w.-]+", owner) else []
    places = [place for each in owners for place in (each / "op_kernel" / rest, each / rest)]
    return next((place for place in (*places, *shared, folder / "op_kernel" / name) if place.is_file()), None)


class OperatorFolder:
    def __init__(self, path: Path) -> None:
        """Raises OSError and ValueError."""
        self.path = path
        if not path.is_dir():
            raise FileNotFoundError(f"there is no folder {path}")
        host, kernel = (path / name if (path / name).is_dir() else path for name in ("op_host", "op_kernel"))
        self._kernels = {file: code for file in files_in(kernel, SOURCES) if "__global__" in (code := _code(file))}
        self._host = {file: _code(file) for file in files_in(host, SOURCES) if file not in self._kernels}
        self._host = {file: code for file, code in self._host.items() if not re.search(r"\bmain\s*\(", code)}
        if not any(TILES.search(code) for code in self._host.values()):
            borrowed = {file: _code(file) for each in borrowed_hosts(path) for file in files_in(each, SOURCES)}
            self._host |= {file: code for file, code in borrowed.items() if "OP_ADD" not in code}
        if not self.definition_files:
            raise ValueError(f"no file of {host} defines an operator with OP_ADD; {LOAD_INSTEAD}")

    @property
    def has_other_chips(self) -> bool:
        """Whether op_host has files for other chips. They are left out, so the build must allow undefined functions."""
        return any(re.search(OTHER_CHIPS, str(file.relative_to(self.path))) for file in self.path.glob("op_host/**/*"))

    @property
    def definition_files(self) -> list[str]:
        return [str(file) for file, code in self._host.items() if re.search(r"\bOP_ADD\s*\(", code)]

    @property
    def host_files(self) -> list[str]:
        """Without those that only infer shapes, unless a definition names their functions."""
        infers = any("SetInfer" in code for code in self._host.values())
        return [
            str(file)
            for file, code in self._host.items()
            if infers or "Infer" not in code or re.search(r"OP_ADD|Tiling", code)
        ]

    def kernel(self, operator: str, entry: str) -> tuple[str, str, bool]:
        """Its file, its name, and whether it is a template. Raises ValueError."""
        found = [
            (str(file), it[2], bool(it[1])) for file, code in self._kernels.items() for it in KERNEL.finditer(code)
        ]
        named = [each for each in found if folded(each[1]) == folded(entry or operator)]
        if not named and len({name for _, name, _ in found}) != 1:
            has = ", ".join(sorted({name for _, name, _ in found})) or "none"
            raise ValueError(f"{self.path} has no kernel for {operator}; its __global__ functions are: {has}")
        return min(named or found, key=lambda each: folded(Path(each[0]).stem) != folded(each[1]))


LOAD_INSTEAD = "ascendc.load runs the kernel alone, with the tiling data that ascendc.tiling gives it"


def _code(file: Path) -> str:
    return code_only(read(file))
