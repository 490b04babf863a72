"""The diagram of the core, at the cursor's step."""

from rich.text import Text
from textual.content import Content

from ascend_tui.views.core_diagram import CoreDiagram, step_sentence
from ascend_tui.widgets.pane import DrawnPane


class CorePane(DrawnPane, can_focus=True):
    def draw(self) -> list[Text]:
        if self.cursor is None:
            self.border_title = "Core"
            return [Text("The core's diagram appears here once a kernel has run.", self.theme.palette.muted)]
        diagram = CoreDiagram(self.cursor, self.theme, self.size.width - 1, self.size.height)
        lines = diagram.lines()
        title = Text(f"Core {self.theme.glyphs.separator} ")
        if len(lines) == len(diagram.canvas.lines()):  # There was no room for the sentence under it.
            title += step_sentence(diagram.regions, self.theme)
        else:
            title.append(self.cursor.launch.core_name(self.cursor.core))
        self.border_title = Content.from_rich_text(title)
        return lines
