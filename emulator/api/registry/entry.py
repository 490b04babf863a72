"""One name of the API, and how a table of them is written."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from emulator.api.forms import Form, forms_of

# A row is a summary, or a pair of the C++ name and a summary where that is not the name in CamelCase.
Rows = Mapping[Any, str | tuple[str, str]]


@dataclass(frozen=True)
class Entry:
    name: str  # As steps, breakpoints and Python have it: `data_copy`, `enque`, `TQue`.
    cpp: str  # Without a namespace: `DataCopy`, `EnQue`, `TQue`.
    target: Any  # The function or the class.
    summary: str
    area: str  # The heading that it is listed under.
    module: str = ""  # "" for the basic API, "adv" for the high-level one, "host" for the tilers.
    owner: type | None = None  # For a method: its class.

    @property
    def forms(self) -> tuple[Form, ...]:
        return forms_of(
            inspect.getattr_static(self.target, "__init__") if isinstance(self.target, type) else self.target
        )

    @property
    def key(self) -> str:
        """Unique: `data_copy`, `adv.exp`, `TPipe.reset`."""
        prefix = self.owner.__name__ if self.owner else self.module
        return f"{prefix}.{self.name}" if prefix else self.name


def camel_case(name: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in name.split("_"))


def entries(area: str, rows: Rows, module: str = "") -> Iterator[Entry]:
    """A row for a class may be followed by rows for its methods, by their names."""
    owner = None
    for target, row in rows.items():
        name = target if isinstance(target, str) else target.__name__
        cpp, summary = (camel_case(name), row) if isinstance(row, str) else row
        if isinstance(target, str):
            yield Entry(name, cpp, getattr(owner, name), summary, area, module, owner)
        else:
            yield Entry(name, cpp, target, summary, area, module)
            owner = target


def methods(area: str, owner: type, rows: Rows, module: str = "") -> Iterator[Entry]:
    """A class and its methods. The class's own row has the key `""`."""
    return entries(area, {key or owner: row for key, row in rows.items()}, module)
