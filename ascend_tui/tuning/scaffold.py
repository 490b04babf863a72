"""`ascend-tui new`: starts a kernel from the gallery, or from an operator definition."""

import sys
from pathlib import Path

from ascend_tui.errors import UsageError
from ascend_tui.tuning.definition import read_operators
from ascend_tui.tuning.gallery import kernels, templates
from ascend_tui.tuning.operator_script import operator_script, snake_case


def new(source: str, output: Path | None) -> Path:
    """`source` is a gallery name, `OP.json`, or `OPS.json::Name`. Returns the file written, which did not exist."""
    file, _, op_name = source.partition("::")
    stem, text = _from_definition(Path(file), op_name) if file.lower().endswith(".json") else _from_gallery(source)
    # A script named `select.py` would be imported in place of Python's own module.
    name = f"{stem}_kernel.py" if stem in {*sys.stdlib_module_names, "asc", "numpy", "torch"} else f"{stem}.py"
    name = f"{stem}.asc" if source.endswith(".asc") else name
    path = Path(name) if output is None else output / name if output.is_dir() else output
    try:
        target = path.open("x", encoding="utf-8")
    except FileExistsError:
        raise UsageError(f"{path} exists, and is never overwritten; give another name with -o") from None
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    try:
        with target:
            target.write(text)
    except OSError as error:
        path.unlink()  # Half a script would stand in the way of the next try.
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    return path


def _from_gallery(name: str) -> tuple[str, str]:
    for kernel in (*templates(), *kernels()):
        if name.removeprefix("kernels/").removesuffix(".py") in (kernel.name, kernel.path.stem):
            return kernel.path.stem, kernel.path.read_text(encoding="utf-8")
    known = ", ".join(kernel.name for kernel in (*templates(), *kernels()))
    raise UsageError(f"no template is named {name!r}. Give an operator definition (.json), or one of: {known}")


def _from_definition(path: Path, op_name: str) -> tuple[str, str]:
    operators = {op.name: op for op in read_operators(path)}
    first, *others = operators
    if op_name and op_name not in operators:
        raise UsageError(f"{path} has no op named {op_name!r}; it has {', '.join(operators)}")
    if others and not op_name:
        print(f"Taking {first}. {path.name} also has {', '.join(others)}: name one as {path}::NAME", file=sys.stderr)
    return snake_case(op_name) or path.stem, operator_script(operators[op_name or first])
