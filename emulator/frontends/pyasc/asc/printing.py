"""`asc.printf`. pyasc pastes the format between C quotes, so the C compiler reads its escapes."""

import re
from typing import Any

from emulator.api import printing
from emulator.frontends.pyasc.dialect.portability import miscompiled
from emulator.frontends.pyasc.dialect.scalars import ConstExpr

ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "'": "'", "\\": "\\"}


def printf(desc: str, *params: Any) -> None:
    desc = ConstExpr.unwrap(desc)
    if not isinstance(desc, str):
        raise TypeError(f"printf takes a format string first, not {type(desc).__name__}")
    if "\n" in desc or '"' in re.sub(r"\\.", "", desc):
        miscompiled(
            "pyasc pastes printf's format into C++ as it is, where a line break or a double quote ends the string",
            'write the escape for the C compiler: "\\\\n", or a raw string such as r"x = %d\\n"',
        ).give()
    desc = re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[0]), desc)
    printing.printf(desc, *map(ConstExpr.unwrap, params))
