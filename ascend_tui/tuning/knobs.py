"""A script's top-level numbers, which can be changed for a run without editing the file."""

import ast
import os
import re
from dataclasses import dataclass

from ascend_tui.errors import UsageError
from ascend_tui.runner.constants import named_constants, own_files
from ascend_tui.runner.job import Job
from emulator.frontends.languages import language_of
from emulator.frontends.pyasc.constants import find_constants

CPP_SUFFIX = re.compile(r"\b(0[xX][\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)[uUlLfF]*")  # As in 256U and 0.5f.


@dataclass(frozen=True)
class Knob:
    name: str
    written: str  # Its value in the file...
    value: str  # ...and in the run.
    comment: str

    @property
    def changed(self) -> bool:
        return self.value != self.written

    def scaled(self, factor: float) -> str | None:
        """Halved or doubled. An integer stays one, and halving does not take it to 0."""
        number = _number(self.value)
        if number is None:
            return None
        if not number:
            return self.value if factor < 1 else repr(number + 1)
        scaled = number * factor if isinstance(number, float) else number * 2 if factor > 1 else number // 2 or 1
        return self.written if scaled == _number(self.written) else repr(scaled)


def _number(text: str) -> float | None:
    """Only arithmetic on numbers is worked out, and no tower of powers, as this is the interface's process."""
    text = CPP_SUFFIX.sub(r"\1", text)
    try:
        nodes = list(ast.walk(tree := ast.parse(text, mode="eval")))
        if not find_constants(f"_ = {text}")["_"].is_number:
            return None
        powers = [n.right for n in nodes if isinstance(n, ast.BinOp) and isinstance(n.op, ast.Pow | ast.LShift)]
        if len(powers) > 1 or any(abs(ast.literal_eval(power)) > 64 for power in powers):
            return None
        number = eval(compile(tree, "", "eval"), {})
    except (SyntaxError, ValueError, ArithmeticError, TypeError):
        return None
    return number if isinstance(number, int | float) else None


def find_knobs(job: Job, source: str) -> list[Knob]:
    """The numbers of the script and of its own modules, and whatever else the job replaces."""
    language, knobs = language_of(job.script), []
    files = own_files(job, source)
    lines = {file: file.text.split("\n") for file in files}
    for name, (file, each) in named_constants(files, language).items():
        value = job.constants.get(name, job.constants.get(f"{file.module}.{each.name}"))
        if each.is_number or value is not None:
            comment = lines[file][each.line - 1].partition(f" {language.comment} ")[2].strip()
            where = f"{os.path.basename(file.path)}{': ' * bool(comment)}" * (file is not files[0])
            knobs.append(Knob(name, each.text, each.text if value is None else value, where + comment))
    return knobs


def suggested_grid(knobs: list[Knob]) -> str:
    """Each at half, once and twice its value."""
    around = {knob.name: (knob.scaled(0.5), knob.value, knob.scaled(2)) for knob in knobs}
    return " ".join(f"{name}={','.join(dict.fromkeys(filter(None, values)))}" for name, values in around.items())


def parse_grid(text: str) -> dict[str, list[str]]:
    """`TILE=512,1024 BUFFER_NUM=1,2`."""
    stray, *parts = re.split(r"(?:--set\s+)?([\w.]+)\s*=", text)
    grid: dict[str, list[str]] = {}
    for name, values in zip(parts[::2], parts[1::2], strict=True):
        grid.setdefault(name, []).extend(filter(None, map(str.strip, values.split(","))))
    if stray.strip():
        raise UsageError(f"{stray.strip()} is not NAME=V1,V2")
    return grid
