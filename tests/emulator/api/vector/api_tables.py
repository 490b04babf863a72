"""Writes the tables of docs/api.md from the code: `python -m tests.emulator.api.vector.api_tables`."""

import re

from ascend_tui.reference.api_pages import enumerations, structs
from ascend_tui.reference.language_names import ROWS
from ascend_tui.reference.signatures import full_name
from emulator.api.registry import ENTRIES
from emulator.frontends.pyasc import asc
from emulator.frontends.pyasc.asc import adv
from emulator.isa.dtype import DataType
from emulator.isa.vector.functions import FUNCTIONS
from emulator.isa.vector.ops import VECTOR_OPS
from emulator.isa.vector.rounding import CASTS
from tests.support import ROOT

PAGE = ROOT / "docs" / "api.md"


def emulated(module, name):
    return getattr(getattr(module, name), "emulated", True)


def listed(names):
    return " ".join(f"`{name}`" for name in sorted(names, key=str.lower))


def table(heads, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def calls_tables():
    areas = {}
    for entry in ENTRIES.values():
        python, cpp = full_name(entry, False).removeprefix("asc."), full_name(entry, True).removeprefix("AscendC::")
        areas.setdefault(entry.area, []).append((f"`{python}`", f"`{cpp}`", entry.summary.replace("|", r"\|")))
    parts = {f"### {area}": table(("Python", "C++", "What it does"), rows) for area, rows in areas.items()}
    one_language = [(python and f"`{python}`", cpp and f"`{cpp}`", text) for python, cpp, text in ROWS]
    parts["### The languages' own names"] = table(("Python", "C++", "What it is"), one_language)
    return "\n\n".join(f"{heading}\n\n{text}" for heading, text in parts.items())


def names_table():
    known = {entry.name for entry in ENTRIES.values()} | {row[0].rpartition(".")[2] for row in ROWS} | {"adv"}
    kinds = {"Parameter structs": [], "Enumerations": [], "Types": [], "Others": []}
    for prefix, module in {"": asc, "adv.": adv}.items():
        for name in set(module.__all__) - known:
            if emulated(module, name):
                matches = name in structs(), name in enumerations(), isinstance(getattr(module, name), DataType), True
                list(kinds.values())[matches.index(True)].append(prefix + name)
    return table(("Kind", "Names"), [(kind, listed(names)) for kind, names in kinds.items()])


def missing_names():
    modules = {"": asc, "adv.": adv}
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


TABLES = {
    "calls": calls_tables,
    "names": names_table,
    "missing": missing_names,
    "types": types_table,
    "casts": casts_table,
}


def refreshed(text):
    pattern = r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(pattern, lambda found: f"{found[1]}\n{TABLES[found[2]]()}\n\n{found[3]}", text, flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
