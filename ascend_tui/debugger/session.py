"""The debugger as the IDE sees it: a trace, a place in it, breakpoints and watches.

Motions and commands give a line for the status bar, or "" when there is nothing to say, and raise ValueError with a
one-line reason for bad input. Those marked "blocks" may wait for the user's expressions or for a long replay: call
them from a thread, one at a time, and `cancel` from any other.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascend_tui.debugger import motions
from ascend_tui.debugger.breakpoint_list import BreakpointList
from ascend_tui.debugger.breakpoints import Breakpoint
from ascend_tui.debugger.compare_with_numpy import Diff
from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.evaluator import Evaluator
from ascend_tui.debugger.expressions import expression, tensor_root
from ascend_tui.debugger.inspector import Inspector, Place
from ascend_tui.debugger.search import Hit, Span, Time, hits
from ascend_tui.debugger.stop_candidates import why_never_hit
from ascend_tui.debugger.tensors import Focus, Tensor, reshaped
from ascend_tui.debugger.watches import Watcher
from emulator.analysis.mismatch import explain
from emulator.isa.hardware import Space
from emulator.trace.accesses import Element, last_writer
from emulator.trace.model import Trace
from emulator.trace.program_order import MODULE
from emulator.trace.values import Site
from emulator.trace.variables import Frame

COMMANDS = {
    "break SPEC": "Add a breakpoint: 42, CopyOut, MTE2, deque in_x, write z[5], nan, inf or finding, then: if EXPR",
    "watch EXPR": "Show an expression at every step",
    "unwatch EXPR": "Remove a watch",
    "view TENSOR": "Pin a tensor or an element in the memory pane, as in z, z_local[5], x_local 8x256 or a_l1 nz 32x64",
    "save EXPR [FILE.npy]": "Save a tensor for numpy",
    "diff TENSOR EXPR": "Mark where an output differs from a numpy reference or from `expected`, and go to the writer",
    "EXPR": "Evaluate with the kernel's variables, np, core and cycle",
}
VIEW = re.compile(r"(?P<name>.+?)(\s+(?P<order>nz|zz|zn))?(\s+(?P<rows>[0-9]{1,9})x(?P<columns>[0-9]{1,9}))?", re.I)
SAVE = re.compile(r"""(?P<text>.+?)(\s+(['"](?P<quoted>.+)['"]|(?P<path>\S+\.npy)))?""")


class Session:
    def __init__(self, script: Path) -> None:
        self.script = os.path.realpath(script)
        self.trace: Trace | None = None
        self.cursor: Cursor | None = None  # None until a trace with a step is loaded.
        self.frame = 0  # The selected one of `frames`.
        self.breakpoints = BreakpointList(self.script)
        self.watches: tuple[str, ...] = ()
        self.watcher = Watcher()
        self.diff: Diff | None = None
        self.focus: Focus | None = None  # The latest request to the memory pane.
        self._inside = False  # A step has led into a Matmul call on the cube core, so steps lead out of it again.
        self._evaluator = Evaluator(seconds=20)

    def load(self, trace: Trace) -> None:
        """Open a run at the error that stopped it, where the cursor was in the last one, or at step 1. Blocks."""
        launches = [index for index, launch in enumerate(trace.launches) if len(launch)]
        cursor = None
        if launches:
            cursor = motions.same_place(self.cursor, trace) if self.cursor else motions.opening(trace, launches[0])
            if (error := motions.stopping_finding(trace)) and error.launch is not None and error.step is not None:
                cursor = Cursor(trace, error.launch, error.step)
            _ = cursor.frames  # Builds the core's index here, and not in the interface's thread.
        self.trace, self.cursor, self.frame, self.diff, self.focus = trace, cursor, 0, None, None
        self.breakpoints.use(trace)

    @property
    def frames(self) -> list[Frame]:
        """The call stack, innermost first."""
        return [frame for frame in self.cursor.frames if frame.function != MODULE] if self.cursor else []

    @property
    def site(self) -> Site | None:
        """The statement to mark as current. Unlike `cursor.site`, it follows the selected frame, `next` and `out`."""
        cursor, frame = self.cursor, self.frame
        if cursor and (frame or cursor.between is not None):
            return cursor.frames[min(frame, len(cursor.frames) - 1)].site
        return cursor.site if cursor else None

    def go_to(self, cursor: Cursor) -> None:
        """For a jump from the chart, an event or a finding."""
        self.frame, self.cursor, self._inside = 0, cursor, False

    def select_frame(self, index: int) -> None:
        self.frame = max(0, min(index, len(self.frames) - 1))

    def step(self, backwards: bool = False) -> str:
        """One step of this core's program, into its Matmul calls too. At its end the cursor stays as it is."""
        cursor, by = self._here(), -1 if backwards else 1
        cube = cursor.launch.cores[cursor.core].cube
        if cube and not self._inside:
            return self._move(motions.numbered(cursor, cursor.number + by), backwards)
        goal = motions.along(cursor, by)
        words = self._move(goal, backwards)
        self._inside = goal.request is not None
        if goal.request and not cube:
            return f"inside {goal.request.call} on {goal.launch.core_name(goal.core)}; n or o leaves it"
        return words

    def next(self, backwards: bool = False) -> str:
        """Over the next statement. Blocks."""
        cursor = self._here()
        if cursor.in_matmul and not self.frame:
            return self.out(backwards)
        return self._pass_to(motions.over(cursor, cursor.frames[self.frame].level, backwards), backwards)

    def out(self, backwards: bool = False) -> str:
        """Out of the selected function. Blocks."""
        cursor = self._here()
        if self.frame >= len(self.frames) - 1:
            return self._pass_to(self._edge(backwards), backwards)
        return self._pass_to(motions.out(cursor, cursor.frames[self.frame + 1].level, backwards), backwards)

    def resume(self, backwards: bool = False) -> str:
        """Continue to a breakpoint, on any core. Blocks."""
        if hit := self._search(self._active(), Span.beyond(self._here(), backwards), backwards):
            return self._stop(hit)
        self.go_to(self._edge(backwards))
        return f"no breakpoint {'before' if backwards else 'after'} here" if self._active() else ""

    def run_to(self, file: str, line: int, backwards: bool = False) -> str:
        """Blocks."""
        goal, span = self.breakpoints.as_run(Breakpoint("line", file, line=line)), Span.beyond(self._here(), backwards)
        goal_hit = self._search([goal], span, backwards)
        if goal_hit is None:
            why = why_never_hit(self._here().trace, goal)
            raise ValueError(why or f"line {line} does not run {'before' if backwards else 'after'} here")
        hit = self._search([goal, *self._active()], span, backwards) or goal_hit
        message = self._stop(hit)
        return "" if hit == goal_hit else message

    def start(self) -> str:
        self.go_to(self._edge(backwards=True))
        return ""

    def end(self) -> str:
        self.go_to(self._edge(backwards=False))
        return ""

    def switch_core(self, by: int) -> str:
        """To the same step number of another core."""
        cursor = self._here()
        cores = motions.busy_cores(cursor.launch)
        self.go_to(motions.numbered(cursor, cursor.number, cores[(cores.index(cursor.core) + by) % len(cores)]))
        return "" if len(cores) > 1 else "this launch runs on one core"

    def switch_launch(self, by: int) -> str:
        cursor = self._here()
        launches = [index for index, launch in enumerate(cursor.trace.launches) if len(launch)]
        if len(launches) == 1:
            return "this run has one launch"
        self.go_to(motions.opening(cursor.trace, launches[(launches.index(cursor.launch_index) + by) % len(launches)]))
        return ""

    def first_wrong(self) -> str:
        """Mark the elements that the script's own comparison failed on, and go to the first one's writer."""
        trace = self._here().trace
        if not (found := explain(trace)):
            raise ValueError("no comparison of a kernel's output has failed in this run; :diff makes one of your own")
        index, step = found.writer or (found.launch, len(trace.launches[found.launch]) - 1)
        tensor, first = Tensor.whole(found.array), int(found.addresses[0])
        cursor = Cursor(trace, index, step)
        self.go_to(cursor)
        self.diff = Diff(found.launch, cursor.core, step, tensor, found.addresses, found.expected, found.first)
        self.focus = Focus(tensor, first) if index == found.launch else None
        ending = "written here; w walks on" if found.written else "never written: this step stops just before it"
        return f"{found.first}; {ending if found.writer else 'no step wrote it'}"

    def command(self, text: str) -> str:
        """What was typed after `:`; see COMMANDS. Blocks."""
        word, rest = [*text.split(None, 1), "", ""][:2]
        commands = {"break": self.add_breakpoint, "watch": self.add_watch, "unwatch": self.remove_watch}
        commands |= {"view": self._view, "diff": self._diff, "save": self._save}
        if word.lower() in commands:
            return commands[word.lower()](rest.strip())
        if not word:
            return ""
        expression(text)
        value = self._evaluator.ask(self._here().trace, Inspector.value, self._place(), text)
        if value.failed:
            raise ValueError(value.text)
        return f"{text.strip()} = {' '.join(value.text.split())}"

    def add_breakpoint(self, spec: str) -> str:
        """Also for `-b`; it needs no trace."""
        added = self.breakpoints.add(spec)
        why = why_never_hit(self.cursor.trace, self.breakpoints.as_run(added)) if self.cursor else ""
        return f"breakpoint {added.spec()}" + (f"; but {why}" if why else "")

    def toggle_breakpoint(self, file: str, line: int) -> str:
        there = [each for each in self.breakpoints.in_file(file) if each.line == line]
        self.breakpoints.remove(*there)
        return "" if there else self.add_breakpoint(f"{file}:{line}")

    def line_breakpoints(self, file: str) -> dict[int, Breakpoint]:
        """For the gutter, by line of the text last given to `set_text`."""
        return {each.line: each for each in sorted(self.breakpoints.in_file(file), key=lambda each: each.enabled)}

    def add_watch(self, text: str) -> str:
        expression(text)
        self.watches = tuple(dict.fromkeys((*self.watches, text)))
        return f"watching {text}"

    def remove_watch(self, text: str) -> str:
        if text not in self.watches:
            raise ValueError(f"{text!r} is not watched; the watches are: {', '.join(self.watches) or 'none'}")
        self.watches = tuple(each for each in self.watches if each != text)
        return ""

    def set_text(self, file: str, text: str) -> None:
        """Give a file's text on opening it and after every change: its breakpoints follow their lines."""
        self.breakpoints.set_text(file, text)

    def to_data(self) -> dict[str, Any]:
        """Breakpoints and watches, for JSON."""
        return {**self.breakpoints.to_data(), "watches": list(self.watches)}

    def restore(self, data: Any) -> None:
        """The reverse of `to_data`. Raises ValueError, and changes nothing, if the data is damaged."""
        try:
            watches = tuple(text for text in data["watches"] if expression(text))
            self.breakpoints.restore(data)
        except (TypeError, LookupError, AttributeError):
            raise ValueError("the saved breakpoints and watches are damaged") from None
        self.watches = watches

    def cancel(self) -> None:
        """Make the call that blocks raise ValueError("cancelled")."""
        self._evaluator.cancel()

    def close(self) -> None:
        """End the processes that evaluate expressions."""
        self._evaluator.close()
        self.watcher.evaluator.close()

    def _here(self) -> Cursor:
        if self.cursor is None:
            raise ValueError("there is no run to step through")
        return self.cursor

    def _place(self) -> Place:
        return Place.of(self._here(), self.frame)

    def _edge(self, backwards: bool) -> Cursor:
        return motions.numbered(self._here(), 1 if backwards else self._here().total)

    def _move(self, cursor: Cursor, backwards: bool) -> str:
        stays = cursor == self.cursor
        self.go_to(cursor)
        return f"this is the {'first' if backwards else 'last'} step of the core" if stays else ""

    def _pass_to(self, goal: Cursor, backwards: bool) -> str:
        """Move, unless a breakpoint lies on the way."""
        first, last = sorted((Time.of(self._here()), Time.of(goal)))
        hit = self._search(self._active(), Span(first, last, (goal.request or goal).core), backwards)
        return self._stop(hit) if hit else self._move(goal, backwards)

    def _search(self, breakpoints: Sequence[Breakpoint], span: Span, backwards: bool) -> Hit | None:
        trace = self._here().trace
        hit = next(hits(trace, breakpoints, span, backwards), None)
        if hit and hit.breakpoint.runs_code:
            return self._evaluator.ask(trace, Inspector.first_hit, breakpoints, span, backwards)
        return hit

    def _stop(self, hit: Hit) -> str:
        cursor = hit.cursor(self._here().trace)
        self.go_to(cursor)
        if hit.problem:
            return hit.problem
        if hit.breakpoint.kind == "finding":
            return f"{cursor.findings[0].code}: {cursor.findings[0].message}"
        return f"stopped at {hit.breakpoint.spec()}"

    def _active(self) -> list[Breakpoint]:
        return [self.breakpoints.as_run(each) for each in self.breakpoints if each.enabled]

    def _view(self, text: str) -> str:
        if not (match := VIEW.fullmatch(text)):
            raise ValueError("view takes a tensor, as in: view z_local")
        if match["order"] and not match["rows"]:
            raise ValueError(f"{match['order']} needs rows and columns, as in: view {text} 32x64")
        tensor_root(match["name"])
        focus = self._evaluator.ask(self._here().trace, Inspector.focus, self._place(), match["name"])
        if match["rows"]:
            tensor = reshaped(focus.tensor, focus.address, match["order"], int(match["rows"]), int(match["columns"]))
            focus = Focus(tensor, focus.address)
        self.focus = focus
        return f"{focus.tensor.name} is pinned in the memory pane; p there lets it go"

    def _save(self, text: str) -> str:
        if not (match := SAVE.fullmatch(text)):
            raise ValueError("save takes a tensor and perhaps a file, as in: save z_local z.npy")
        expression(match["text"])
        path = match["quoted"] or match["path"] or ""
        return self._evaluator.ask(self._here().trace, Inspector.save, self._place(), match["text"], path)

    def _diff(self, text: str) -> str:
        if not text and self.diff:
            self.diff = None
            return "the marks are cleared"
        if not text and explain(self._here().trace):
            return self.first_wrong()
        name, reference = [*text.split(None, 1), "", ""][:2]
        if not reference:
            raise ValueError("diff takes a tensor and its reference, as in: diff z x + y")
        tensor_root(name)
        expression(reference)
        cursor = self._here()
        diff = self._evaluator.ask(cursor.trace, Inspector.diff, self._place(), name, reference)
        self.diff = diff if len(diff.wrong) else None
        if not self.diff:
            return diff.summary
        tensor, launch = diff.tensor, cursor.launch
        self.focus = Focus(tensor, int(diff.wrong[0]))
        element = Element(tensor.space, cursor.core_of(tensor.space), self.focus.address, tensor.dtype.itemsize)
        until = len(launch) if tensor.space == Space.GM else cursor.executed
        if (writer := last_writer(launch, element, until)) is not None:
            self.go_to(cursor.at(writer))
            return f"{diff.summary}; written here"
        # An unwritten element is usually a dropped tail, so go to the step that wrote the element before it.
        if (writer := last_writer(launch, replace(element, address=element.address - element.size), until)) is not None:
            self.go_to(cursor.at(writer))
            return f"{diff.summary}; never written: this step stops just before it"
        if tensor.space == Space.GM:
            self.go_to(cursor.at(len(launch) - 1))
        return f"{diff.summary}; no step wrote it"
