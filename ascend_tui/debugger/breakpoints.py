"""The breakpoint language."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Literal

from ascend_tui.debugger.expressions import expression, tensor_root
from emulator.isa.hardware import Pipe, Stage

Kind = Literal["line", "stage", "pipe", "call", "write", "nan", "inf", "finding"]

FORMS = "a line, a stage (CopyIn), a pipe (MTE2), a call (exp), write TENSOR[i], nan, inf or finding"
LINE = re.compile(r"(?:(?P<file>.+):\s*)?(?P<line>-?[0-9]{1,9})")
CONDITION = re.compile(r"(?:^|\s)if\b", re.IGNORECASE)


def fold(name: str) -> str:
    """Makes `EnQue` equal `enque`, and `DataCopy` equal `asc.data_copy`."""
    return name.rpartition(".")[2].replace("_", "").lower()


STAGES = {fold(stage.name): stage.name for stage in Stage}
PIPES = {fold(prefix + pipe.name): pipe.name for pipe in Pipe for prefix in ("", "PIPE_")}
PIPES |= {"scalar": "S", "vector": "V", "cube": "M", "fixp": "FIX"}


@dataclass(frozen=True)
class Breakpoint:
    kind: Kind
    name: str = ""  # Of the stage, the pipe or the call; for a line, its file, or "" for the script.
    target: str = ""  # The queue or the tensor that a call must use, or the elements that are written.
    line: int = 0
    condition: str = ""
    enabled: bool = True

    def spec(self, *, full_path: bool = False) -> str:
        if self.kind == "line":
            place = f"{self.name if full_path else Path(self.name).name}:{self.line}".removeprefix(":")
        else:
            place = f"{self.name or self.kind} {self.target}".strip()
        return f"{place} if {self.condition}" if self.condition else place

    @property
    def runs_code(self) -> bool:
        """Whether finding its stops takes the user's expressions, or a replay."""
        return bool(self.condition) or self.kind in ("write", "nan", "inf")


@cache
def _calls() -> dict[str, str]:
    """The functions and methods of `asc`, by their folded names in either language."""
    from emulator.frontends.cpp.language import python_names
    from emulator.frontends.pyasc import asc  # Slow to import, and most breakpoints do without it.

    members = {name: getattr(module, name) for module in (asc, asc.adv) for name in dir(module)}
    names = [name for name, member in members.items() if callable(member) and not isinstance(member, type)]
    names += [name for member in members.values() if isinstance(member, type) for name in _methods(member)]
    calls = {fold(name): name for name in names if not name.startswith("_")}
    calls |= {fold(cpp): name for cpp, name in python_names().items() if name[0].islower() and fold(cpp) not in calls}
    return calls | {"alloc": "alloc_tensor", "free": "free_tensor"}


@cache
def matmul_calls() -> frozenset[str]:
    """The calls that stand for many steps, by folded name."""
    from emulator.frontends.pyasc import asc

    return frozenset(map(fold, _methods(asc.adv.Matmul)))


def _methods(owner: type) -> list[str]:
    bases = [base for base in owner.__mro__ if base.__module__.startswith("emulator.")]
    return [name for base in bases for name, member in vars(base).items() if callable(member)]


def parse(spec: str) -> Breakpoint:
    """Raises ValueError with the reason in one line."""
    spec = " ".join(spec.splitlines()).strip()
    splits = [(spec[: match.start()].strip(), spec[match.end() :].strip()) for match in CONDITION.finditer(spec)]
    # A file's name may hold the word "if" too.
    place, condition = next(
        (split for split in [*splits, (spec, None)] if LINE.fullmatch(split[0])), splits[0] if splits else (spec, None)
    )
    if condition is not None:
        if not condition:
            raise ValueError(f"{spec!r} needs a condition after 'if'")
        expression(condition)
    kind, name, target, line = _parse_place(place)
    return Breakpoint(kind, name, target, line, condition or "")


def _parse_place(place: str) -> tuple[Kind, str, str, int]:
    if not place:
        raise ValueError(f"a breakpoint needs a place: {FORMS}")
    if match := LINE.fullmatch(place):
        if int(match["line"]) < 1:
            raise ValueError(f"there is no line {match['line']}: lines count from 1")
        return "line", match["file"] or "", "", int(match["line"])
    word, target = [*place.split(None, 1), ""][:2]
    folded = fold(word)
    if folded == "write":
        if not target:
            raise ValueError("'write' needs a tensor or an element, as in write z_local[5]")
        tensor_root(target)
        return "write", "", target, 0
    plain: dict[str, tuple[Kind, str]] = {"nan": ("nan", ""), "inf": ("inf", ""), "finding": ("finding", "")}
    plain |= {key: ("stage", name) for key, name in STAGES.items()}
    plain |= {key: ("pipe", name) for key, name in PIPES.items()}
    if folded in plain:
        if target:
            raise ValueError(f"{word!r} takes nothing after it but 'if EXPR'; {target!r} is left over")
        return *plain[folded], "", 0
    if folded in _calls():
        if target and not re.fullmatch(r"[\w.\[\]]+", target):
            raise ValueError(f"after {word!r} comes the name of a queue or a tensor, or 'if EXPR'; not {target!r}")
        return "call", _calls()[folded], target, 0
    if ":" in place or ".py" in place:
        raise ValueError(f"{place!r} needs a line number, as in ops.py:42")
    known = _calls() | {key: name or kind for key, (kind, name) in plain.items()} | {"write": "write"}
    if near := get_close_matches(folded, known, 1, 0.7):
        raise ValueError(f"{word!r} is no breakpoint; did you mean {known[near[0]]}?")
    raise ValueError(f"{word!r} is no breakpoint; give {FORMS}")
