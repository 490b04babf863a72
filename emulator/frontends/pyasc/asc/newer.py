"""The high-level calls that Ascend C has and pyasc 1.1.1 lacks. They work, with a note."""

from functools import wraps
from typing import Any

from emulator.api.forms import Form
from emulator.api.registry import ENTRIES, adv
from emulator.frontends.pyasc.dialect.portability import not_portable

IN_PYASC = """
    acos acosh asin asinh atan atanh axpy ceil concat cos cosh digamma erf erfc exp extract floor frac lgamma log power
    quant rmsnorm round sign sin sinh softmax tan tanh trunc xor
""".split()  # noqa: SIM905


def _noted(call: Form) -> Form:
    note = not_portable(
        f"pyasc 1.1.1 has no adv.{call.__name__}", "use a later pyasc, or write it with the basic calls"
    )

    @wraps(call)
    def noted(*args: Any, **kwargs: Any) -> Any:
        note.give()
        return call(*args, **kwargs)

    return noted


def noted_if_newer(namespace: dict[str, Any]) -> dict[str, Form]:
    newer = (entry.name for entry in ENTRIES.values() if entry.area in adv.AREAS and entry.name not in IN_PYASC)
    return {name: _noted(namespace[name]) for name in newer}
