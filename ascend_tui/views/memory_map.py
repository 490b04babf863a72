"""The memories of a core by the user's names: as a bar each, and as a list."""

import re
from dataclasses import dataclass
from itertools import groupby

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from ascend_tui.debugger.regions import MemoryRegions, Region
from ascend_tui.debugger.tensor_browser import flagged
from ascend_tui.debugger.tensors import Tensor
from ascend_tui.views.buffer_history import slots
from ascend_tui.views.safe_text import safe
from ascend_tui.views.tensors import size_text, type_text
from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import elided, fitted
from emulator.isa.hardware import CAPACITY, Space

MAX_CHIP = 12  # Cells.
SHOWN = Style(bold=True, underline=True)


@dataclass(frozen=True)
class MapLine:
    text: Text
    targets: tuple[tuple[int, Tensor], ...] = ()  # Each with the column at which its part of the line ends.

    def tensor_at(self, x: int) -> Tensor | None:
        return next((tensor for end, tensor in self.targets if x < end), None)


def _shares(sizes: list[int], name_widths: list[int], room: int) -> list[int]:
    """Each gets a cell. Then all grow evenly until their names fit, and what is left goes by size."""
    widths = [1] * len(sizes)
    for _ in range(room - len(sizes)):
        short = [place for place, name_width in enumerate(name_widths) if widths[place] < name_width]
        if not short:
            break
        widths[min(short, key=widths.__getitem__)] += 1
    for _ in range(room - sum(widths)):
        widths[max(range(len(sizes)), key=lambda place: sizes[place] / widths[place])] += 1
    return widths


class MemoryMap:
    def __init__(self, memory_regions: MemoryRegions, shown: Tensor | None, theme: Theme) -> None:
        self.memory_regions, self.shown, self.theme = memory_regions, shown, theme
        self.slots = {slot.of: slot for slot in slots(memory_regions.cursor)}
        self.flagged = flagged(memory_regions.cursor)

    def usage(self, space: Space) -> str:
        used, capacity = self.memory_regions.used(space), CAPACITY[space]
        separator = self.theme.glyphs.separator
        of = f"{size_text(used).removesuffix(' KiB')} of {size_text(capacity)}"
        return f"{space.name} {separator} {of} {separator} {size_text(max(0, capacity - used))} free"

    def _state(self, region: Region) -> tuple[str, int]:
        slot = self.slots.get(region.buffer) if region.buffer else None
        return (slot.program, slot.program_tile) if slot else ("", -1)

    def _is_shown(self, region: Region) -> bool:
        return self.shown is not None and region.tensor.holds(self.shown.space, self.shown.address)

    def _is_flagged(self, region: Region) -> bool:
        tensor = region.tensor
        return any(
            it.space == tensor.space and it.start < tensor.end and tensor.address < it.end for it in self.flagged
        )

    def _style(self, region: Region) -> Style:
        state, tile = self._state(region)
        if self._is_flagged(region):
            return self.theme.badge("error")
        return self.theme.tile(tile, fill=True, dim=state == "free")

    def bar(self, space: Space, width: int) -> MapLine:
        """In the order of addresses. Names come before scale, and the free rest is drawn short."""
        theme, parts = self.theme, self._parts(space, width)
        free = max(0, CAPACITY[space] - self.memory_regions.used(space))
        name_widths = [cell_len(name) + 1 for name, _ in parts]
        rest = min(-(-free * width // CAPACITY[space]), max(0, min(width // 8, width - sum(name_widths))))
        rest = rest if parts else width
        if sum(name_widths) > 1.25 * width:  # The variables' names matter more than those of idle buffers.
            name_widths = [
                name_width if regions[0].named else 2
                for name_width, (_, regions) in zip(name_widths, parts, strict=True)
            ]
        sizes = [sum(it.tensor.end - it.tensor.address for it in regions) for _, regions in parts]
        text, targets = Text(), []
        for (name, (region, *_)), cells in zip(
            parts, _shares(sizes, name_widths, width - rest) if parts else [], strict=True
        ):
            gap = cells > 1
            label = name if cell_len(name) <= cells - gap or cells > (3 if region.named else 6) else ""
            label = elided(label, cells - gap, theme, by_words=False)
            style = self._style(region) + (SHOWN if self._is_shown(region) else None)
            fill = " " if theme.color or label else theme.glyphs.shades[0]
            text.append(fitted(label or fill * (cells - gap), cells - gap, theme).plain, style).append(" " * gap)
            targets.append((text.cell_len, region.tensor))
        return MapLine(text.append(theme.glyphs.dot * rest, theme.palette.faint), tuple(targets))

    def _parts(self, space: Space, width: int) -> list[tuple[str, list[Region]]]:
        """Each with its name. Where the names do not fit, a queue's buffers that look alike become one part."""
        regions = self.memory_regions.regions_in(space)
        parts = [(safe(region.short_name), [region]) for region in regions]
        if sum(cell_len(name) + 1 for name, _ in parts) <= width:
            return parts
        alike = groupby(parts, lambda part: (re.sub(r"\[\d+]$", "", part[0]), self._style(part[1][0])))
        return [(name, [region for _, (region,) in group]) for (name, _), group in alike]

    def chips(self, space: Space, width: int) -> Text:
        """The bar in little room: equal cells for all, with as much of each variable's name as is whole words."""
        regions = self.memory_regions.regions_in(space)[:width]
        cells = min(MAX_CHIP, (width + 1) // max(1, len(regions)))
        text, gap = Text(), cells > 1
        for region in regions:
            name = safe(region.short_name) * region.named
            forms = (name, re.sub("(_local|Local)$", "", name), "")
            label = next(form for form in forms if cell_len(form) <= cells - gap)
            fill = " " if self.theme.color else self.theme.glyphs.shades[0]
            text.append(label + fill * (cells - gap - cell_len(label)), self._style(region)).append(" " * gap)
        return text[:-1] if gap else text

    def listing(self, width: int) -> list[MapLine]:
        """Every memory that is in use, and the launch's arrays."""
        theme, memory_regions, palette = self.theme, self.memory_regions, self.theme.palette
        spaces = [
            space
            for space in memory_regions.spaces
            if space == memory_regions.spaces[0] or memory_regions.regions_in(space)
        ]
        regions = [region for space in (*spaces, Space.GM) for region in memory_regions.regions_in(space)]
        column = min(max((cell_len(region.tensor.name) for region in regions), default=0), width // 3)
        lines = []
        for space in (*spaces, Space.GM):
            title = ("GM" if space == Space.GM else self.usage(space)) + " "
            rule = theme.glyphs.rule * (width - len(title))
            lines.append(MapLine(Text.assemble((title, palette.muted), (rule, palette.faint))))
            lines += (
                MapLine(self._row(it, column, width), ((width, it.tensor),)) for it in memory_regions.regions_in(space)
            )
        return lines

    def _row(self, region: Region, column: int, width: int) -> Text:
        theme, palette, tensor = self.theme, self.theme.palette, region.tensor
        state, tile = self._state(region)
        name = fitted(safe(tensor.name), column, theme)
        name.stylize(palette.accent if self._is_shown(region) else palette.text if region.named else palette.muted)
        forms = [type_text(tensor)]  # Of the last column, the longest first.
        if region.buffer:
            held = state + (f" #{tile}" if tile >= 0 else "")
            forms = [f"{held}  {safe(region.buffer.owner)}"] * region.named + [held, state]
        in_gm = tensor.space == Space.GM
        row = Text.assemble(
            " " if in_gm else (" " if theme.color else theme.glyphs.upright, self._style(region)),
            " ",
            name,
            ("" if in_gm else f" {tensor.address:#07x}", palette.muted),
            f" {size_text(tensor.end - tensor.address):>8} ",
        )
        fitting = (form for form in forms if row.cell_len + cell_len(form) <= width)
        return row.append(next(fitting, ""), palette.muted)
