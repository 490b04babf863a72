"""Shows the help for the call at the editor's cursor, or for a name."""

from ascend_tui.ide.state import IdeState
from ascend_tui.widgets.editor import Editor


class Explaining:
    def __init__(self, state: IdeState, editor: Editor) -> None:
        self._state, self._editor = state, editor

    def explain(self, name: str | None = None) -> None:
        from ascend_tui.reference import lookup  # It loads the whole API, which would delay the first chart.
        from ascend_tui.widgets.reference import ReferenceScreen

        editor = self._editor
        if name is None:
            at = editor.cursor_location
            before, after = editor.get_text_range((0, 0), at), editor.get_text_range(at, editor.document.end)
            pages = lookup.pages_at(before, after, editor.cpp)
        else:
            pages = lookup.pages_as_typed(name)
        if pages:
            editor.app.push_screen(ReferenceScreen(pages, self._state.theme))
        elif name is None:
            self._state.say("There is no call of the API on this line. :doc NAME explains a call, a finding or a term.")
        else:
            self._state.warn(lookup.unknown(name))
