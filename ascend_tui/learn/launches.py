"""The worker's part of a check: after the learner's script, launch its kernel on the course's own data."""

import sys
from dataclasses import dataclass
from typing import Any

from ascend_tui.learn.course import find


@dataclass(frozen=True)
class LaunchCases:
    """A job's `after`. It judges nothing: the script could have replaced anything in this process."""

    exercise: str
    cpp: bool

    def __call__(self, file: str) -> None:
        exercise, names = find(self.exercise), vars(sys.modules["__main__"])
        name = exercise.kernel_name(self.cpp)
        if self.cpp:
            from ascend_tui import ascendc  # Python needs none of the C++ front end.

            kernel: Any = ascendc.load(file)[name]
        elif names.keys() >= {name, *exercise.needs} and hasattr(names[name], "__getitem__"):
            kernel = names[name]
        else:
            return
        for label, problem in exercise.cases().items():
            cores, *last = problem.from_script(names) if problem.from_script else (problem.cores,)
            print(f"check: {label}")
            kernel[cores](*problem.arrays(), *problem.scalars, *last)
