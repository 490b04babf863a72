"""Knobs and sweeps: runs of the script with other constants than its file has."""

from collections.abc import Callable
from dataclasses import replace

from ascend_tui.errors import UsageError
from ascend_tui.ide.files import Files
from ascend_tui.ide.state import IdeState
from ascend_tui.runner.source import with_constants
from ascend_tui.tuning.knobs import Knob, find_knobs, parse_grid, suggested_grid
from ascend_tui.tuning.sweep import Sweep
from ascend_tui.widgets.prompt import Prompt
from ascend_tui.widgets.sweep import Choice, SweepScreen

CHARTS = 50  # How many rows of a sweep keep their chart.


class Tuning:
    def __init__(
        self,
        state: IdeState,
        files: Files,
        prompt: Prompt,
        check_disk: Callable[[], object],
        rerun: Callable[[], None],
        show_pane: Callable[[str], None],
    ) -> None:
        self._state, self._files, self._prompt = state, files, prompt
        self._check_disk, self._rerun, self._show_pane = check_disk, rerun, show_pane
        self._selected: Knob | None = None
        self._written: dict[str, str] = {}  # The knobs' values in the file, at the last run.
        self._sweep: Sweep | None = None
        self._sweep_source = ""  # The text of the script at that time.

    @property
    def _source(self) -> str:
        """As it is saved, for that is what runs."""
        buffer = self._files.buffers[self._state.session.script]
        return (buffer.base if isinstance(buffer.disk, str) else buffer.disk).text

    @property
    def knobs(self) -> list[Knob]:
        job = self._state.job
        return [] if job.case else find_knobs(job, self._source)

    def follow_file(self) -> None:
        """Before each run. A constant that was edited in the file drops its knob's value, which would hide the edit."""
        state, was = self._state, self._written
        if knobs := self.knobs:  # A script that does not parse has none for the moment.
            self._written = {knob.name: knob.written for knob in knobs}
            kept = [knob for knob in knobs if knob.changed and was.get(knob.name, knob.written) == knob.written]
            state.job = replace(state.job, constants={knob.name: knob.value for knob in kept})

    def set(self, values: dict[str, str], keep_others: bool = True) -> None:
        state = self._state
        constants = (state.job.constants if keep_others else {}) | values
        written = {knob.name: knob.written for knob in self.knobs}
        constants = {name: value for name, value in constants.items() if value != written.get(name)}
        try:
            with_constants(state.job, self._source, constants)
        except UsageError as error:
            state.warn(str(error))
            return
        if constants != state.job.constants:
            state.job = replace(state.job, constants=constants)
            self._rerun()
            state.changed()

    def set_sample(self, text: str) -> None:
        """`text` is a number of blocks, or `off`."""
        if text != "off" and not (text.isdecimal() and len(text) < 9 and int(text)):
            raise ValueError("sample takes a number of blocks, as in sample 2, or off")
        self._state.job = replace(self._state.job, sample=None if text == "off" else int(text))
        self._rerun()

    def ask_value(self, knob: Knob) -> None:
        def entered(text: str) -> None:
            self.set({knob.name: text.strip() or knob.value})

        self._prompt.ask(f"{knob.name} = ", knob.value, entered)

    def write_back(self) -> None:
        state = self._state
        self._check_disk()
        buffer, constants = self._files.buffers[state.session.script], state.job.constants
        if not constants:
            state.say("No knob differs from the file.")
        elif self._files.edited:
            state.warn("You have unsaved edits. Save them with ctrl+s or drop them with ctrl+l, then press w again.")
        else:
            try:
                texts = with_constants(state.job, buffer.text, constants)
            except UsageError as error:
                state.warn(str(error))
                return
            for file, text in texts.items():
                self._files.rewrite(self._files.open(file), text)
            values = ", ".join(f"{name} = {value}" for name, value in constants.items())
            names = " and ".join(self._files.buffers[file].name for file in texts)
            self._files.save(lambda: state.say(f"Wrote {values} to {names}."))

    def sweep(self, selected: Knob | None) -> None:
        """Shows the last sweep again while the file is as it was. A new one suggests the selected knob."""
        self._selected = selected
        if self._sweep and self._sweep_source == self._source:
            self._prompt.app.push_screen(SweepScreen(self._sweep, self._state.theme), self._chosen)
        else:
            self._ask_grid()

    def _ask_grid(self) -> None:
        state = self._state
        if not self.knobs:
            state.warn("A sweep varies top-level constants, such as TILE = 2048, and this script has none to set.")
            return
        usual = suggested_grid([self._selected] if self._selected else self.knobs[:2])
        words = [f"{knob.name}=" for knob in self.knobs]
        self._prompt.ask("Sweep: ", usual, lambda text: self._start(text.strip() or usual), words=words)

    def _start(self, text: str) -> None:
        state = self._state
        try:
            self._sweep, self._sweep_source = (
                Sweep(replace(state.job, after=None), parse_grid(text), CHARTS),
                self._source,
            )
        except UsageError as error:
            state.warn(str(error))
            return
        if self._files.edited:
            state.warn("The sweep ran the saved file, without your edits.")
        self.sweep(self._selected)

    def _chosen(self, choice: Choice | None) -> None:
        if isinstance(choice, str):
            self._ask_grid()
        elif choice and self._sweep:
            self.set(self._sweep.job.constants | choice.constants, keep_others=False)
            self._show_pane("knobs")
