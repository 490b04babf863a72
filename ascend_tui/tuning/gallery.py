"""The kernels that come with the product."""

import ast
from dataclasses import dataclass
from pathlib import Path

from emulator.frontends.pyasc.parsing import parse_module

# A wheel holds the gallery as data inside the package; a clone has it at the top level.
_PACKAGE = Path(__file__).resolve().parents[1]
FOLDER = _PACKAGE / "kernels" if (_PACKAGE / "kernels").is_dir() else _PACKAGE.parent / "kernels"

# The order to learn them in. Any others follow by name, then the bugs, then C++.
_FIRST = ["hello", "add", "sinh", "prelu_scalar", "prelu_vector", "add_tail", "binary_ops", "rope", "strided_abs"]
_FIRST += ["softmax", "rmsnorm", "class_style", "matmul_basic", "matmul_fused", "flash_attention"]


@dataclass(frozen=True)
class Kernel:
    name: str  # `add`, `bugs/missing_sync`; in C++, `add.asc`.
    path: Path

    @property
    def summary(self) -> str:
        """The first line of its header. Users edit these files, so one may not parse."""
        if self.path.suffix == ".asc":
            first = self.path.read_text("utf-8-sig", "replace").partition("\n")[0]
            return first[2:].strip() if first.startswith("//") else ""
        try:
            header = ast.get_docstring(parse_module(self.path.read_bytes()))
        except (SyntaxError, ValueError):
            header = None
        return (header or "").partition("\n")[0]


def templates() -> list[Kernel]:
    """Blank kernels to start from."""
    return [Kernel(name.removesuffix(".py"), FOLDER / "templates" / name) for name in ("blank.py", "blank.asc")]


def kernels() -> list[Kernel]:
    def place(kernel: Kernel) -> tuple[bool, int, bool, str]:
        stem = kernel.name.removesuffix(".asc")
        return stem != kernel.name, _FIRST.index(stem) if stem in _FIRST else len(_FIRST), "/" in stem, stem

    paths = [*FOLDER.glob("*.py"), *FOLDER.glob("bugs/*.py"), *FOLDER.glob("*.asc")]
    return sorted((Kernel(path.relative_to(FOLDER).as_posix().removesuffix(".py"), path) for path in paths), key=place)
