"""Knobs and sweeps: runs of the script with other constants than its file has."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ascend_tui.errors import UsageError
from ascend_tui.runner.source import with_constants
from ascend_tui.tuning.knobs import Knob, find_knobs, parse_grid, suggested_grid
from ascend_tui.tuning.sweep import Sweep
from ascend_tui.widgets.knobs import KnobsPane
from ascend_tui.widgets.sweep import Choice, SweepScreen

if TYPE_CHECKING:
    from ascend_tui.ide.main_screen import MainScreen

CHARTS = 50  # How many rows of a sweep keep their chart.


class Tuning:
    def __init__(self, ide: "MainScreen") -> None:
        self._ide = ide
        self._written: dict[str, str] = {}  # The knobs' values in the file, at the last run.
        self._sweep: Sweep | None = None
        self._swept = ""  # The text of the script at that time.

    @property
    def _source(self) -> str:
        """As it is saved, for that is what runs."""
        buffer = self._ide.files.buffers[self._ide.session.script]
        return (buffer.base if isinstance(buffer.disk, str) else buffer.disk).text

    @property
    def knobs(self) -> list[Knob]:
        job = self._ide.job
        return [] if job.case else find_knobs(self._source, job.constants)

    def follow_file(self) -> None:
        """Before each run. A knob lets go of a constant that was edited in the file, or the edit would do nothing."""
        runs, was = self._ide.results.runs, self._written
        if knobs := self.knobs:  # A script that does not parse has none for the moment.
            self._written = {knob.name: knob.written for knob in knobs}
            kept = [knob for knob in knobs if knob.changed and was.get(knob.name, knob.written) == knob.written]
            runs.job = replace(runs.job, constants={knob.name: knob.value for knob in kept})

    def set(self, values: dict[str, str], keep_others: bool = True) -> None:
        ide = self._ide
        constants = (ide.job.constants if keep_others else {}) | values
        written = {knob.name: knob.written for knob in self.knobs}
        constants = {name: value for name, value in constants.items() if value != written.get(name)}
        try:
            with_constants(self._source, constants)
        except UsageError as error:
            ide.warn(str(error))
            return
        if constants != ide.job.constants:
            ide.results.rerun(replace(ide.job, constants=constants))
            ide.show()

    def ask_value(self, knob: Knob) -> None:
        def entered(text: str) -> None:
            self.set({knob.name: text.strip() or knob.value})

        self._ide.prompt.ask(f"{knob.name} = ", knob.value, entered)

    def write_back(self) -> None:
        ide = self._ide
        ide.check_disk()
        buffer, constants = ide.files.buffers[ide.session.script], ide.job.constants
        if not constants:
            ide.say("No knob differs from the file.")
        elif ide.files.edited:
            ide.warn("You have unsaved edits. Save them with ctrl+s or drop them with ctrl+l, then press w again.")
        else:
            try:
                ide.files.rewrite(buffer, with_constants(buffer.text, constants))
            except UsageError as error:
                ide.warn(str(error))
                return
            values = ", ".join(f"{name} = {value}" for name, value in constants.items())
            ide.files.save(lambda: ide.say(f"Wrote {values} to {buffer.name}."))

    def sweep(self) -> None:
        """Shows the last sweep again while the file is as it was."""
        if self._sweep and self._swept == self._source:
            self._ide.app.push_screen(SweepScreen(self._sweep, self._ide.theme), self._chosen)
        else:
            self._ask_grid()

    def _ask_grid(self) -> None:
        ide, pane = self._ide, self._ide.panes.get(self._ide.pane_area.active)
        if not self.knobs:
            ide.warn("A sweep varies top-level constants, such as TILE = 2048, and this script has none to set.")
            return
        usual = suggested_grid([pane.knob] if isinstance(pane, KnobsPane) and pane.knob else self.knobs[:2])
        words = [f"{knob.name}=" for knob in self.knobs]
        ide.prompt.ask("Sweep: ", usual, lambda text: self._start(text.strip() or usual), words=words)

    def _start(self, text: str) -> None:
        ide = self._ide
        try:
            self._sweep, self._swept = Sweep(ide.job, parse_grid(text), CHARTS), self._source
        except UsageError as error:
            ide.warn(str(error))
            return
        if ide.files.edited:
            ide.warn("The sweep ran the saved file, without your edits.")
        self.sweep()

    def _chosen(self, choice: Choice | None) -> None:
        if isinstance(choice, str):
            self._ask_grid()
        elif choice and self._sweep:
            self.set(self._sweep.job.constants | choice.constants, keep_others=False)
            self._ide.pane_area.activate("knobs")
