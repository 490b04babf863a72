"""Writes the tables of docs/api.md from the code: `python -m tests.emulator.api.vector.api_tables`."""

import re
from enum import Enum

from emulator.api import adv, cube, host, matmul
from emulator.frontends.pyasc import asc
from emulator.isa.dtype import DataType
from emulator.isa.vector.functions import FUNCTIONS
from emulator.isa.vector.ops import VECTOR_OPS
from emulator.isa.vector.rounding import CASTS
from tests.support import ROOT

PAGE = ROOT / "docs" / "api.md"
# By the module that defines a name. The first match counts.
AREAS = {
    "Kernels and scalars": ("asc.kernel", "dialect."),
    "Tensors and shapes": ("asc.tensor", "asc.shape"),
    "Buffers and queues": ("asc.pipe", "asc.queues"),
    "Copies": ("asc.copies",),
    "Synchronisation": ("asc.sync",),
    "Printing": ("asc.printing",),
    "Element-wise": ("asc.vector.arithmetic",),
    "Mask register": ("asc.vector.masks",),
    "Casts": ("asc.vector.casts",),
    "Compare and select": ("asc.vector.selection",),
    "Reductions": ("asc.vector.reductions",),
    "Moves inside UB": ("asc.vector.moves", "asc.vector.transposes"),
    "Sorting": ("asc.vector.sorting",),
    "Scalar helpers": ("asc.vector.scalars",),
    "Vector parameters": ("asc.vector.params",),
}
LAST_AREAS = ("Cube", "System and other", "Types", "Enumerations")


def area_of(name):
    value = getattr(asc, name)
    if name in cube.__all__:
        return "Cube"
    if isinstance(value, DataType) or value is DataType:
        return "Types"
    if isinstance(value, type) and issubclass(value, Enum):
        return "Enumerations"
    module = (
        getattr(value, "__module__", "")
        .removeprefix("emulator.")
        .replace("frontends.pyasc.", "")
        .replace("api.", "asc.")
    )
    return next((area for area, modules in AREAS.items() if module.startswith(modules)), "System and other")


def emulated(module, name):
    return getattr(getattr(module, name), "emulated", True)


def listed(names):
    return " ".join(f"`{name}`" for name in sorted(names, key=str.lower))


def table(heads, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def names_table():
    names = [name for name in asc.__all__ if emulated(asc, name) and name != "adv"]
    rows = [(area, listed(name for name in names if area_of(name) == area)) for area in (*AREAS, *LAST_AREAS)]
    rows.append(("`asc.adv`", listed(set(adv.__all__) - set(matmul.__all__))))
    rows.append(("`asc.adv`, Matmul", listed(name for name in matmul.__all__ if emulated(matmul, name))))
    rows.append(("`asc.lib.host`", listed(name for name in host.__all__ if emulated(host, name))))
    return table(("Area", "Names"), rows)


def missing_names():
    modules = {"": asc, "adv.": adv, "lib.host.": host}
    return listed(
        prefix + name for prefix, module in modules.items() for name in module.__all__ if not emulated(module, name)
    )


def types_table():
    by_types = {}
    for name, row in (VECTOR_OPS | {f"adv.{name}": row for name, row in FUNCTIONS.items()}).items():
        text = ", ".join(str(source) if source is target else f"{source} to {target}" for source, target in row.dtypes)
        by_types.setdefault(text, []).append(name)
    return table(("Calls", "Types"), [(listed(names), types) for types, names in by_types.items()])


def casts_table():
    targets = {}
    for (source, target), modes in CASTS.items():
        targets.setdefault((str(source), ", ".join(mode.removeprefix("CAST_") for mode in modes)), []).append(
            str(target)
        )
    return table(("From", "To", "Modes"), [(source, ", ".join(to), modes) for (source, modes), to in targets.items()])


TABLES = {"names": names_table, "missing": missing_names, "types": types_table, "casts": casts_table}


def refreshed(text):
    pattern = r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(pattern, lambda found: f"{found[1]}\n{TABLES[found[2]]()}\n\n{found[3]}", text, flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
