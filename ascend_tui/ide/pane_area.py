"""Lays the panes out, and keeps track of which of those that share a place is in front."""

from collections.abc import Mapping
from dataclasses import replace

from textual import events
from textual.containers import Container
from textual.content import Content
from textual.geometry import Region
from textual.widget import Widget

from ascend_tui.ide.layout import LISTS, SIDE, Needs, place
from ascend_tui.ide.panes import HOMES, KEYS
from ascend_tui.views.theme import Theme

SHORT = {
    "memory": "Mem",
    "variables": "Vars",
    "findings": "Find",
    "output": "Out",
    "profile": "Prof",
    "pipeline": "Chart",
}
Names = tuple[str, ...]  # Of panes that take turns in one place.


class PaneArea(Container):
    DEFAULT_CSS = """
    PaneArea { height: 1fr; overflow: hidden hidden; }
    PaneArea > .pane, PaneArea > Editor.pane {
        position: absolute; background: $background; border: round $border-blurred;
        border-title-color: $foreground 80%; border-title-style: bold;
        border-subtitle-color: $text-muted; border-subtitle-align: left;
    }
    PaneArea > .pane:focus, PaneArea > Editor.pane:focus { border: round $accent; border-title-color: $accent; }
    PaneArea > Editor.pane.editing:focus { border: round $warning; border-title-color: $warning; }
    PaneArea > .side { padding: 0 0 0 1; }
    PaneArea > .pane:nocolor:focus, PaneArea > Editor.pane:nocolor:focus { border-title-style: bold reverse; }
    """

    def __init__(self, panes: Mapping[str, Widget]) -> None:
        super().__init__(*panes.values())
        self.panes = panes
        self.theme = Theme()
        self.badges: dict[str, int] = {}  # How many items a pane has, for its tab.
        self.needs = Needs()  # The screen fills in the rows; which panes were used is known here.
        self.maximised = False
        self.tall_source = False  # It takes the room of the panes under it, as it does while editing.
        self.active = "source"
        # The last used comes first. Where the reports have a place of their own, the verdict opens in it.
        self._recent = sorted(panes, key=lambda name: (name in ("findings", "output"), HOMES[name] != "lesson"))
        self._arranged: object = None
        self._tabbed: set[str] = set()
        self._captions: dict[str, str] = {}
        for name, pane in self.panes.items():
            pane.id = name
            pane.add_class("pane").set_class(name not in ("source", "pipeline"), "side")
            pane.border_title = name.title()
            pane.auto_links = pane.display = False
            pane.can_focus = True

    def bring_forward(self, name: str) -> None:
        """It does not cover a lesson or a picture, which the user has put there."""
        kept = next(other for other in self._recent if HOMES[other] in SIDE)
        self._recent.sort(key=lambda other: other != name)
        if HOMES[kept] in ("lesson", "pictures") and name != self.active:
            self._recent.sort(key=lambda other: other != kept)
        self.arrange_panes()

    def bring_into_sight(self, name: str) -> None:
        """It takes the focus only if it must, to be seen."""
        self.bring_forward(name)
        if not self.panes[name].display:
            self.activate(name)

    def activate(self, name: str) -> None:
        if name not in self.panes:
            return
        self.active = name
        self.bring_forward(name)
        self.screen.set_focus(self.panes[name], scroll_visible=False)

    def cycle(self, by: int) -> None:
        """Activate the next pane in sight. Where panes are few, that is the next of all."""
        shown = [name for name in self.panes if self.panes[name].display]
        names = shown if len(shown) > 3 else list(self.panes)
        self.activate(names[(names.index(self.active) + by) % len(names)])

    def toggle_maximised(self) -> None:
        self.maximised = not self.maximised
        self.arrange_panes()

    def toggle_tall_source(self) -> None:
        self.tall_source = not self.tall_source
        self.activate("source")

    def on_resize(self) -> None:
        self.arrange_panes()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        name = event.widget.id or ""
        if event.widget.has_focus and name in self.panes and name != self.active:
            self.activate(name)

    def arrange_panes(self) -> None:
        places: dict[Names, Region] = {tuple(self.panes): self.size.region}
        order = [self.active, *self._recent]
        if not self.maximised:
            homes = [HOMES[name] for name in order]
            last_side = next(home for home in homes if home in SIDE)
            reading = next(home for home in homes if home in LISTS) == "reports"
            tall = self.needs.tall_source or (self.tall_source and homes[0] not in SIDE)
            needs = replace(self.needs, active=homes[0], last_side=last_side, reading=reading, tall_source=tall)
            slots = place(self.size, needs)
            places = {
                tuple(name for name in self.panes if HOMES[name] in slot): region for slot, region in slots.items()
            }
        fronts = {min(names, key=order.index): (names, region) for names, region in places.items()}
        self._tabbed = {name for name, (names, _) in fronts.items() if names[1:]}
        if self._arranged == (arranged := (fronts, dict(self.badges), self.theme)):
            return
        self._arranged = arranged
        for name, pane in self.panes.items():
            pane.display = name in fronts
        for name, (names, region) in fronts.items():
            pane = self.panes[name]
            pane.styles.offset, (pane.styles.width, pane.styles.height) = region.offset, region.size
            if name != "pipeline":  # It has words of its own there.
                tabs = self._tabs(names, name, region.width - 6) if name in self._tabbed else None
                pane.border_subtitle = tabs or Content(self._captions.get(name, ""))

    def set_caption(self, name: str, words: str) -> None:
        """They stand on the pane's lower border, unless tabs do."""
        if words != self._captions.get(name):
            self._captions[name] = words
            if name not in self._tabbed:
                self.panes[name].border_subtitle = Content(words)

    def _tabs(self, names: Names, front: str, width: int) -> Content:
        """The longest form that fits."""
        main = [name for name in names if name == front != "source" or "1" < KEYS[name] <= "9" or name == "lesson"]
        rule = f" {self.theme.glyphs.upright} "
        forms = (rule, names, False), (" ", names, False), (" ", main, False), (" ", main, True)
        for gap, shown, short in forms:
            tabs = Content(gap).join(
                Content.assemble(
                    (f"{KEYS[name]} ", "$accent"),
                    (name.title(), "bold underline $foreground")
                    if name == front
                    else SHORT.get(name * short, name.title()),
                    (f" ({self.badges[name]:,})" if self.badges.get(name) and not short else "", "$warning"),
                ).stylize(f"@click=screen.do({name!r})")
                for name in shown
            )
            if tabs.cell_length <= width:
                break
        return tabs
