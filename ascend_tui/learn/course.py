"""The exercises in order, and the shapes on which each is checked."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ascend_tui.errors import UsageError
from ascend_tui.learn import inputs_and_expected, rules
from ascend_tui.learn.inputs_and_expected import Problem, elementwise
from ascend_tui.learn.texts import has_cpp


@dataclass(frozen=True)
class Exercise:
    name: str
    kernel: str  # In C++ it ends in `_custom`, since names such as `sinh` are taken.
    problem: Callable[..., Problem]
    constants: str  # The names of a shape's numbers, as the file has them.
    shapes: tuple[tuple[float, ...], ...]  # The first is the file's own.
    par: int | None = None  # Cycles, for the first shape.
    rule: rules.Rule | None = None
    needs: tuple[str, ...] = ()  # Other names that the check takes from the script.

    @property
    def number(self) -> int:
        return EXERCISES.index(self) + 1

    @property
    def has_cpp(self) -> bool:
        return has_cpp(self.name)

    def kernel_name(self, cpp: bool) -> str:
        return f"{self.kernel}_custom" if cpp else self.kernel

    def cases(self) -> dict[str, Problem]:
        """By a label such as `TOTAL=512 CORES=2`, which also seeds the data."""
        labels = (" ".join(map("{}={}".format, self.constants.split(), shape)) for shape in self.shapes)
        return {
            label: self.problem(np.random.default_rng(zlib.crc32(label.encode())), *shape)
            for label, shape in zip(labels, self.shapes, strict=True)
        }


_ADD, _DOUBLE = elementwise(np.add, 2), elementwise(lambda x: 2 * x)
_SQUARE_DIFFERENCE = elementwise(lambda x, y: (x - y) ** 2, 2)

# Cycles are estimates, so each par leaves a sixth or more of room above the solution.
EXERCISES = (
    Exercise("hello", "hello", inputs_and_expected.greeting, "CORES", ((4,), (1,), (3,)), rule=rules.each_core_greets),
    Exercise("copies", "copy", elementwise(np.copy), "TOTAL", ((256,), (8,), (4096,))),
    Exercise("add", "add", _ADD, "TOTAL", ((2048,), (1024,), (5120,))),
    Exercise("cores", "add", _ADD, "TOTAL CORES", ((16384, 8), (3072, 3), (4096, 1)), rule=rules.each_core_writes),
    Exercise("double_buffer", "sinh", elementwise(np.sinh), "TOTAL CORES", ((65536, 2), (49152, 3)), par=9400),
    Exercise("tail", "times_two", _DOUBLE, "TOTAL", ((1203,), (3,), (1024,), (1025,))),
    Exercise(
        "tiling",
        "times_two",
        inputs_and_expected.host_tiling,
        "TOTAL",
        ((100003,), (5,), (20,), (75,), (4096,)),
        par=3500,
        rule=rules.each_core_writes,
        needs=("make_tiling",),
    ),
    Exercise(
        "prelu", "prelu", inputs_and_expected.prelu, "TOTAL CORES ALPHA", ((1024, 2, 0.25), (1024, 1, 1.5)), par=1500
    ),
    Exercise(
        "masks",
        "add_bias",
        inputs_and_expected.add_bias,
        "ROWS COLUMNS",
        ((6, 20), (1, 64), (32, 7)),
        rule=rules.one_add,
    ),
    Exercise(
        "softmax",
        "softmax",
        inputs_and_expected.softmax,
        "ROWS COLUMNS mean(x)",
        ((8, 256, 0), (3, 40, 200), (2, 1024, -200)),
    ),
    Exercise("forgotten_free", "square_difference", _SQUARE_DIFFERENCE, "TOTAL", ((2048,), (10240,))),
    Exercise("missing_flag", "times_two", _DOUBLE, "TOTAL", ((4096,), (2048,), (6144,))),
    Exercise("ub_budget", "hypot", inputs_and_expected.hypot, "TOTAL", ((262144,), (20016,)), par=50000),
    Exercise("rope", "per_token", inputs_and_expected.rope, "TOKENS HEADS", ((8, 4), (3, 1), (2, 16)), needs=("Rope",)),
    Exercise("matmul", "matmul", inputs_and_expected.matmul, "M N K", ((32, 48, 64), (16, 16, 16), (128, 32, 80))),
    Exercise(
        "matmul_tiling",
        "matmul",
        inputs_and_expected.matmul,
        "M N K CORES",
        ((256, 512, 512, 4), (256, 256, 256, 3)),
        par=14000,
    ),
)


def find(name: str) -> Exercise:
    """By its name, its number, or both as in a learner's file: `03_add`."""
    for exercise in EXERCISES:
        if name.lstrip("0") in (exercise.name, str(exercise.number), f"{exercise.number}_{exercise.name}"):
            return exercise
    raise UsageError(f"no exercise is named {name!r}; there are {', '.join(each.name for each in EXERCISES)}")
