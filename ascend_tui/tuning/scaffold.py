"""`ascend-tui new`: starts a kernel from the gallery, from an operator definition, or from an operator project."""

import os
import sys
from pathlib import Path

from ascend_tui.errors import UsageError
from ascend_tui.tuning.gallery import kernels, templates
from ascend_tui.tuning.msopgen_json import Operator, read_operators
from ascend_tui.tuning.operator_project import operator_project
from ascend_tui.tuning.pyasc_kernel_template import operator_script, snake_case


def new(source: str, output: Path | None) -> Path:
    """`source` is a gallery name, `OP.json` or an operator's folder. `::Name` after those chooses an operator.

    Returns the file written, which did not exist.
    """
    file, _, op_name = source.partition("::")
    if _is_project(Path(file)):
        from ascend_tui.tuning.operator_folder import driver_for  # The others need nothing of C++.

        driver = driver_for(Path(file), op_name)
        path = _place(f"run_{snake_case(driver.op)}.py", output)
        return _write({path: driver.script(Path(file).resolve(), path.resolve().parent)})
    if file.lower().endswith(".json"):
        stem, text = snake_case(op_name) or Path(file).stem, operator_script(_operator(Path(file), op_name))
    else:
        stem, text = _from_gallery(source)
    # A script named `select.py` would be imported in place of Python's own module.
    name = f"{stem}_kernel.py" if stem in {*sys.stdlib_module_names, "asc", "numpy", "torch"} else f"{stem}.py"
    return _write({_place(f"{stem}.asc" if source.endswith(".asc") else name, output): text})


def new_project(source: str, folder: Path) -> Path:
    """A C++ operator project from `OP.json`. Returns its script."""
    file, _, op_name = source.partition("::")
    files = operator_project(_operator(Path(file), op_name, for_cpp=True))
    for name in files:
        if (folder / name).exists():
            raise UsageError(f"{folder / name} exists, and is never overwritten; give another folder with -o")
    try:
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {error.filename}: {error.strerror}") from None
    return _write({folder / name: text for name, text in files.items()})


def _is_project(path: Path) -> bool:
    """A folder that only shares its name with a kernel of the gallery is none."""
    known = str(path) in {kernel.name for kernel in (*templates(), *kernels())}
    return os.path.isdir(path / "op_host") or (os.path.isdir(path) and not known)


def _place(name: str, output: Path | None) -> Path:
    return Path(name) if output is None else output / name if output.is_dir() else output


def _write(files: dict[Path, str]) -> Path:
    """All or none, as half of them would stand in the way of the next try. Returns the last."""
    written: list[Path] = []
    try:
        for path, text in files.items():
            with path.open("x", encoding="utf-8") as target:
                written.append(path)
                target.write(text)
    except OSError as error:
        for each in written:
            each.unlink()
        if isinstance(error, FileExistsError):
            raise UsageError(f"{path} exists, and is never overwritten; give another name with -o") from None
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    return path


def _from_gallery(name: str) -> tuple[str, str]:
    for kernel in (*templates(), *kernels()):
        if name.removeprefix("kernels/").removesuffix(".py") in (kernel.name, kernel.path.stem):
            return kernel.path.stem, kernel.path.read_text(encoding="utf-8")
    known = ", ".join(kernel.name for kernel in (*templates(), *kernels()))
    raise UsageError(
        f"no template is named {name!r}. Give an operator's folder or definition (.json), or one of: {known}"
    )


def _operator(path: Path, op_name: str, for_cpp: bool = False) -> Operator:
    operators = {op.name: op for op in read_operators(path, for_cpp)}
    first, *others = operators
    if op_name and op_name not in operators:
        raise UsageError(f"{path} has no op named {op_name!r}; it has {', '.join(operators)}")
    if others and not op_name:
        print(f"Taking {first}. {path.name} also has {', '.join(others)}: name one as {path}::NAME", file=sys.stderr)
    return operators[op_name or first]
