"""The command palette. It lists the action table, and each pane's own keys."""

from collections.abc import Iterator
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.types import IgnoreReturnCallbackType

from ascend_tui.ide.actions import ACTIONS
from ascend_tui.ide.help import COLUMN, is_offered, key_names, own_keys
from ascend_tui.ide.pane_area import PaneArea


class Palette(Provider):
    def _entries(self) -> Iterator[tuple[str, str, IgnoreReturnCallbackType]]:
        run, panes = self.screen.run_action, self.screen.query_one(PaneArea).panes
        for name, action in ACTIONS.items():
            if name != "palette" and is_offered(name, panes):
                yield action.title, action.keys, partial(run, f"do({name!r})")
        for name, pane in panes.items():
            for binding in own_keys(pane):
                yield (
                    f"{name.title()}: {binding.description}",
                    binding.key,
                    partial(run, f"do_in({name!r}, {binding.action!r})"),
                )

    @staticmethod
    def _row(title: Content, keys: str) -> Content:
        return Content.assemble(title, " " * max(2, COLUMN - title.cell_length), (key_names(keys), "$accent"))

    async def discover(self) -> Hits:
        for title, keys, run in self._entries():
            yield DiscoveryHit(self._row(Content(title), keys), run, text=title)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, keys, run in self._entries():
            if score := matcher.match(title):
                yield Hit(score, self._row(matcher.highlight(title), keys), run, text=title)
