"""Every call of the API: its name in each language, its forms, and a line on what it does.

The front ends, the API table, completion and `ascend-tui doc` read this.
"""

from emulator.api.registry import adv, basic, matmul, vector
from emulator.api.registry.entry import Entry

__all__ = ["ENTRIES", "Entry", "find"]

ENTRIES = {
    entry.key: entry for table in (*basic.TABLES, *vector.TABLES, *adv.TABLES, *matmul.TABLES) for entry in table
}


def find(name: str) -> list[Entry]:
    """The entries with a key, or with a name in either language. `Exp` is both a basic and a high-level call."""
    return [entry for entry in ENTRIES.values() if name in (entry.key, entry.name, entry.cpp)]
