"""Everything that the IDE can do. The keys, the help and the command palette all come from this table."""

from collections.abc import Callable
from dataclasses import dataclass

from ascend_tui.debugger.session import Session
from ascend_tui.ide.panes import KEYS
from ascend_tui.ide.parts import Parts
from ascend_tui.widgets.lowered import LoweredScreen


@dataclass(frozen=True)
class Action:
    keys: str  # As Textual names them, joined by commas.
    title: str
    run: Callable[[Parts], object]  # What it gives is awaited, if it can be.


def _move(keys: str, title: str, motion: Callable[..., str], *arguments: object) -> Action:
    return Action(keys, title, lambda ide: ide.debugger.move(lambda: motion(ide.session, *arguments), motion=True))


def _pane(name: str) -> Action:
    return Action(KEYS[name], f"Show {name.title()}", lambda ide: ide.pane_area.activate(name))


GROUPS: dict[str, dict[str, Action]] = {
    "Move through the run": {
        "step": _move("s,f11", "Step", Session.step),
        "step_back": _move("S", "Step back", Session.step, True),
        "next": _move("n,f10", "Next line", Session.next),
        "next_back": _move("N", "Previous line", Session.next, True),
        "out": _move("o,shift+f11", "Out of the function", Session.out),
        "out_back": _move("O", "Back out of the function", Session.out, True),
        "continue": _move("c,f5", "Continue", Session.resume),
        "continue_back": _move("C", "Continue backwards", Session.resume, True),
        "run_to": Action("t", "Run to the cursor's line", lambda ide: ide.source.run_to(backwards=False)),
        "run_back_to": Action("T", "Run back to the cursor's line", lambda ide: ide.source.run_to(backwards=True)),
        "start": _move("g", "Go to the start", Session.start),
        "end": _move("G", "Go to the end", Session.end),
        "play": Action("space", "Play or pause", lambda ide: ide.debugger.toggle_play()),
        "faster": Action("greater_than_sign", "Play faster", lambda ide: ide.debugger.change_speed(1)),
        "slower": Action("less_than_sign", "Play slower", lambda ide: ide.debugger.change_speed(-1)),
        "next_core": _move("right_square_bracket", "Next core", Session.switch_core, 1),
        "previous_core": _move("left_square_bracket", "Previous core", Session.switch_core, -1),
        "next_launch": _move("right_curly_bracket", "Next launch", Session.switch_launch, 1),
        "previous_launch": _move("left_curly_bracket", "Previous launch", Session.switch_launch, -1),
    },
    "Debug": {
        "break": Action("b,f9", "Toggle a breakpoint", lambda ide: ide.source.toggle_breakpoint()),
        "command": Action("colon", "Command line", lambda ide: ide.commands.ask()),
        "add_break": Action("", "Add a breakpoint...", lambda ide: ide.commands.ask("break ")),
        "add_watch": Action("", "Watch an expression...", lambda ide: ide.commands.ask("watch ")),
        "diff": Action("", "Diff an output with numpy...", lambda ide: ide.commands.ask("diff ")),
        "first_wrong": _move("exclamation_mark", "Go to the first wrong element", Session.first_wrong),
        "hardware_order": Action("R", "Hardware order on or off", lambda ide: ide.results.toggle_hardware_order()),
        "caller": Action("u", "Up the call stack", lambda ide: ide.debugger.select_frame(1)),
        "callee": Action("d", "Down the call stack", lambda ide: ide.debugger.select_frame(-1)),
        "rerun": Action("r,ctrl+r", "Run again", lambda ide: ide.rerun()),
        "cancel": Action("ctrl+c", "Cancel a run or a search", lambda ide: ide.interrupt()),
        "failed": Action("F", "Explore the run that failed", lambda ide: ide.results.explore_failed()),
    },
    "Edit": {
        "edit": Action("e", "Edit", lambda ide: ide.set_editing(True)),
        "escape": Action("escape", "Stop editing, or go back", lambda ide: ide.escape()),
        "save": Action("ctrl+s", "Save and run", lambda ide: ide.files.save()),
        "edit_outside": Action("E", "Open in $EDITOR", lambda ide: ide.source.edit_outside()),
        "find": Action("slash,ctrl+f", "Find", lambda ide: ide.commands.ask_find()),
        "find_next": Action("f3,ctrl+n", "Find the next", lambda ide: ide.commands.find("")),
        "find_previous": Action("f2", "Find the previous", lambda ide: ide.commands.find("", backwards=True)),
        "go_to_line": Action("ctrl+g", "Go to line", lambda ide: ide.commands.ask_line()),
        "definition": Action("J,f12", "Go to the definition, or back", lambda ide: ide.source.go_to_definition()),
        "reload": Action("ctrl+l", "Drop edits and reload", lambda ide: ide.source.reload()),
        "next_file": Action("ctrl+t", "Next file of this run", lambda ide: ide.source.next_file()),
        "open": Action("ctrl+o", "Open a kernel", lambda ide: ide.pick()),
    },
    "Tune": {
        "pin": Action("P", "Pin this run as the baseline", lambda ide: ide.results.toggle_pin()),
        "compare": Action("D", "Compare with the pin or last run", lambda ide: ide.results.compare()),
        "sweep": Action("X", "Sweep over constants", lambda ide: ide.sweep()),
        "lower": Action(
            "A",
            "Show the Ascend C",
            lambda ide: ide.screen.app.push_screen(LoweredScreen(ide.state.job, ide.state.theme)),
        ),
    },
    "Learn": {
        "explain": Action("i,f4", "Explain the call at the cursor", lambda ide: ide.explain_here()),
        "hint": Action("H,f6", "Course: one more hint", lambda ide: ide.course.hint()),
        "next_exercise": Action(
            "right_parenthesis,f8", "Course: next exercise", lambda ide: ide.course.open_neighbour(1)
        ),
        "previous_exercise": Action(
            "left_parenthesis", "Course: previous exercise", lambda ide: ide.course.open_neighbour(-1)
        ),
        "go_to_fault": Action("", "Course: go to the failure", lambda ide: ide.course.go_to_fault()),
        "switch_lang": Action("", "Course: English or Chinese", lambda ide: ide.course.switch_lang()),
    },
    "Panes": {
        **{name: _pane(name) for name in KEYS},
        "next_pane": Action("tab", "Next pane", lambda ide: ide.pane_area.cycle(1)),
        "previous_pane": Action("shift+tab", "Previous pane", lambda ide: ide.pane_area.cycle(-1)),
        "maximise": Action("z", "Maximise or restore the pane", lambda ide: ide.pane_area.toggle_maximised()),
        "tall_source": Action("Z", "More code, or less", lambda ide: ide.pane_area.toggle_tall_source()),
        "zoom_in": Action("plus,equals_sign", "Zoom the chart in", lambda ide: ide.pipeline.zoom(1)),
        "zoom_out": Action("minus", "Zoom the chart out", lambda ide: ide.pipeline.zoom(-1)),
    },
    "General": {
        "help": Action("question_mark,f1", "Help", lambda ide: ide.screen.run_action("help")),
        "palette": Action("ctrl+p", "Command palette", lambda ide: ide.screen.app.action_command_palette()),
        "tour": Action("", "Take the tour", lambda ide: ide.tour.start()),
        "theme": Action("L", "Light or dark theme", lambda ide: ide.screen.run_action("app.toggle_theme")),
        "save_and_quit": Action("", "Save and quit", lambda ide: ide.files.save(ide.screen.app.exit)),
        "quit": Action("q,ctrl+q", "Quit", lambda ide: ide.files.leave(ide.screen.app.exit)),
    },
}
ACTIONS = {name: action for group in GROUPS.values() for name, action in group.items()}

FOOTER = (
    *(("s", "step"), ("S", "back"), ("n", "next"), ("c", "continue"), ("b", "break"), ("e", "edit")),
    *(("colon", "command"), ("question_mark", "help"), ("q", "quit")),
)
FOOTER_EXTRA = (
    *(
        ("i", "explain"),
        ("V", "core"),
        ("M", "tiling"),
        ("Z", "more code"),
        ("space", "play"),
        ("tab", "pane"),
        ("z", "maximise"),
        ("o", "out"),
        ("r", "re-run"),
        ("P", "pin"),
    ),
    *(("D", "compare"), ("ctrl+o", "open"), ("ctrl+p", "palette")),
)
FOOTER_TOUR = (("enter", "next tip"), ("escape", "end the tour"), ("s", "step"), ("S", "back"), ("q", "quit"))
FOOTER_PANE = (("s", "step"), ("escape", "source"), ("question_mark", "help"))
FOOTER_PANE_EXTRA = (("z", "maximise"), ("tab", "next pane"), ("c", "continue"), ("colon", "command"), ("q", "quit"))
FOOTER_EDITING = (("escape", "stop editing"), ("ctrl+s", "save and run"), ("ctrl+z", "undo"), ("ctrl+f", "find"))
FOOTER_EDITING_EXTRA = (
    ("f4", "explain"),
    ("f1", "help"),
    ("ctrl+q", "quit"),
    ("ctrl+g", "go to line"),
    ("f10", "next"),
    ("f9", "break"),
)
