"""Judges a learner's file by its trace.

One run holds the script's own launches, and then one for each of the exercise's cases. The values that are judged are
replayed here from the kernel's instructions, so neither the script's host code nor its assertions have a say.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ascend_tui.learn.course import Exercise
from ascend_tui.learn.inputs_and_expected import Problem
from ascend_tui.learn.launches import LaunchCases
from ascend_tui.learn.words import Fault
from ascend_tui.runner.job import Job, Limits
from emulator.analysis.advice import advise
from emulator.frontends.languages import is_cpp
from emulator.isa.chips import DEFAULT_CHIP
from emulator.isa.hardware import Space
from emulator.run.finish import IGNORE
from emulator.trace.accesses import Element, inputs, last_writer
from emulator.trace.memories import initial_bytes
from emulator.trace.model import Launch, Trace
from emulator.trace.replay import Replay

LIMITS = Limits(steps=200_000, seconds=600)  # Steps end an endless loop soon; a first C++ build needs the seconds.


@dataclass(frozen=True)
class Result:
    fault: Fault | None
    cases: dict[str, bool | None]  # By label: whether it passes, or None if it was not reached.
    cycles: int | None = None  # Of the first case, if the exercise has a par and the values are right.

    @property
    def passed(self) -> bool:
        return self.fault is None


def job_for(exercise: Exercise, file: Path) -> Job:
    after = LaunchCases(exercise.name, is_cpp(file))
    return Job(file, platform=DEFAULT_CHIP.name, limits=LIMITS, after=after)  # Pars are for that chip.


def check_exercise(exercise: Exercise, trace: Trace) -> Result:
    cases, cpp = exercise.cases(), is_cpp(trace.script)
    launches = {label: _launch_of(problem, trace) for label, problem in cases.items()}
    faults = {
        label: _case_fault(exercise, cases[label], trace, index, label)
        for label, index in launches.items()
        if index is not None and trace.launches[index].finished
    }
    kernel: dict[str, object] = {"kernel": exercise.kernel_name(cpp)}
    # The most telling cause comes first: a finding explains wrong values, and those explain a failed assertion.
    fault = _finding(trace, launches) or next(filter(None, faults.values()), None) or _failure(trace, launches, kernel)
    if fault and fault.values.get("code") == "not-portable" and list(faults.values()) == [None] * len(cases):
        fault = replace(fault, key="not_portable", case="")
    if not fault and len(faults) < len(cases):
        fault = Fault("not_checked", kernel)
    if not fault and len(trace.launches) <= len(cases):
        fault = Fault("not_launched", kernel)
    fault = fault or _silenced(trace)
    case_passed = {label: faults[label] is None if label in faults else None for label in cases}
    cycles, (first, index) = None, next(iter(launches.items()))
    if not fault and exercise.par and index is not None:
        cycles = trace.launches[index].schedule.cycles
        if cycles > exercise.par:
            fault, case_passed[first] = _over_par(trace, index, exercise.par), False
    # After a finding or a stop, fail the case at fault and leave the others undecided. Right values prove nothing then,
    # and a repeat of the finding in a later case is not listed separately.
    if fault and fault.key in ("finding", "stopped"):
        case_passed = {label: False if label == fault.case else None for label in cases}
    return Result(fault, case_passed, cycles)


def _over_par(trace: Trace, index: int, par: int) -> Fault:
    """It says what the best advice has seen. What to change is left to the learner."""
    fault = Fault("over_par", {"cycles": trace.launches[index].schedule.cycles, "par": par})
    for advice in advise(trace.launches[index])[:1]:
        fault = replace(fault, step=advice.step, launch=index, file=advice.file, line=advice.line, help=advice.message)
    if todo := first_todo(trace.sources.get(str(trace.script), "")):  # Such as the constants, far from that line.
        fault = replace(fault, file=str(trace.script), line=todo)
    return fault


def _launch_of(problem: Problem, trace: Trace) -> int | None:
    """The last launch that was given exactly this problem's arrays."""
    given = [array.tobytes() for array in problem.arrays()]
    for index, launch in reversed(list(enumerate(trace.launches))):
        if problem.cores in (None, launch.blocks) and given == [initial_bytes(it).tobytes() for it in launch.arrays]:
            return index
    return None


def _label_of(index: int | None, launches: dict[str, int | None]) -> str:
    return next((label for label, each in launches.items() if each is not None and each == index), "")


def _finding(trace: Trace, launches: dict[str, int | None]) -> Fault | None:
    """Notes count too, since the course teaches code that the real compiler takes."""
    findings = [each for each in trace.findings if each.code != "unwritten-output"]  # The course says that itself.
    if not findings:
        return None
    first = min(findings, key=lambda finding: finding.severity == "note")
    values: dict[str, object] = {"severity": first.severity, "code": first.code, "message": first.message}
    case = _label_of(first.launch, launches)
    return Fault("finding", values, first.step, first.launch, case, first.file, first.line, first.help)


def _failure(trace: Trace, launches: dict[str, int | None], kernel: dict[str, object]) -> Fault | None:
    if trace.failure is None:
        return None
    frames, message = [it for it in trace.failure.frames if it[0] == str(trace.script)], trace.failure.message.strip()
    if not frames and message.startswith(("TypeError", "KeyError")):  # The check's own launch does not fit.
        return Fault("not_checked", kernel, help=message)
    file, line, _ = frames[-1] if frames else ("", 0, "")
    last = len(trace.launches) - 1
    case = _label_of(last, launches) if trace.launches and not trace.launches[last].finished else ""
    message = message.replace("raise it with --max-steps", "does a loop never end?")  # The course has no such flag.
    return Fault("stopped", {"message": message}, case=case, file=file, line=line)


def _silenced(trace: Trace) -> Fault | None:
    for file, text in trace.sources.items():
        if found := IGNORE.search(text):
            return Fault("silenced", file=file, line=text.count("\n", 0, found.start()) + 1)
    return None


def first_todo(source: str) -> int:
    """Its line, or 0."""
    return next((number for number, line in enumerate(source.split("\n"), 1) if "TODO" in line), 0)


def _case_fault(exercise: Exercise, problem: Problem, trace: Trace, index: int, label: str) -> Fault | None:
    launch = trace.launches[index]
    fault = _wrong_value(problem, launch) or (exercise.rule(launch) if exercise.rule else None)
    if fault is None:
        return None
    if fault.step is not None:
        site = launch.site_at(fault.step)
        return replace(fault, launch=index, case=label, file=site.file, line=site.line)
    todo = first_todo(trace.sources.get(str(trace.script), ""))
    return replace(fault, launch=index, case=label, file=str(trace.script), line=todo)


def _wrong_value(problem: Problem, launch: Launch) -> Fault | None:
    if (expected := problem.expected) is None:
        return None
    output, replay = launch.arrays[len(problem.inputs)], Replay(launch)
    if last_writer(launch, Element(Space.GM, 0, output.base, output.nbytes), len(launch)) is None:
        return Fault("never_written", {"array": output.name})
    replay.seek(len(launch))
    got = replay.locate(Space.GM, 0, output.base)[0].data.view(expected.dtype)
    wrong = np.flatnonzero(~np.isclose(got, expected.ravel(), problem.tolerance, problem.tolerance))
    if not len(wrong):
        return None
    first = int(wrong[0])
    address = output.base + first * expected.itemsize
    values = {
        "element": f"{output.name}[{', '.join(map(str, np.unravel_index(first, expected.shape)))}]",
        "got": f"{got[first]:.6g}",
        "expected": f"{expected.flat[first]:.6g}",
        "count": len(wrong),
        "total": expected.size,
    }
    step = _computed_at(launch, Element(Space.GM, 0, address, expected.itemsize))
    return Fault("unwritten" if step is None else "wrong", values, step)


def _computed_at(launch: Launch, element: Element) -> int | None:
    """The step that gave an element of GM its value. The copy out is seldom at fault, so look one step past it."""
    store = last_writer(launch, element, len(launch))
    if store is not None:
        for use, address in inputs(launch, store, element, lambda use: np.zeros(use.operand.layout.shape)):
            source = Element(use.operand.space, int(launch.core[store]), address, use.operand.layout.dtype.itemsize)
            return last_writer(launch, source, store - 1) or store
    return store
