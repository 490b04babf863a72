"""Where a failed comparison's wrong elements lie, as text."""

import numpy as np
from rich.text import Text

from ascend_tui.views.findings import place, quoted
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from emulator.analysis.mismatch import Explanation, explain
from emulator.analysis.suspected_causes import suspected_cause
from emulator.trace.model import Trace

MAP_CELLS = 64


def mismatch_headline(found: Explanation, theme: Theme) -> Text:
    count = f"{len(found.addresses):,} of {found.compared:,} elements of {safe(found.array.name)} differ"
    return Text.assemble((count, theme.palette.error), f"; {safe(found.first)}")


def mismatch_lines(trace: Trace, theme: Theme, width: int, quotes: bool = True) -> list[Text]:
    """Empty unless the host found a kernel's output wrong."""
    palette = theme.palette
    if not (found := explain(trace)):
        cause = suspected_cause(trace)
        return [Text.assemble(("  help: ", palette.good), safe(cause))] if cause else []
    lines = [mismatch_headline(found, theme), _map(found, theme, width)]
    lines += [Text.assemble(("  where: ", palette.note), safe(fact)) for fact in found.facts]
    if found.writer:
        index, step = found.writer
        launch = trace.launches[index]
        site, tile = launch.site_at(step), int(launch.tile[step])
        facts = [f"launch {index + 1}"] * (len(trace.launches) > 1) + [launch.core_name(int(launch.core[step]))]
        facts += [f"tile {tile}"] * (tile >= 0) + [f"step {launch.number(step):,}"]
        call = launch.language.call(launch.instruction_at(step).name)
        words = f"{call} {'wrote' if found.written else 'stops just before'} the first ({', '.join(facts)})"
        lines.append(Text.assemble(("  note: ", palette.note), f"{place(trace, site.file, site.line)} {words}"))
        lines += quoted(trace, site.file, site.line, theme) * quotes
    if found.help:
        help = trace.launches[found.launch].language.message(found.help)
        lines.append(Text.assemble(("  help: ", palette.good), safe(help)))
    return lines


def _map(found: Explanation, theme: Theme, width: int) -> Text:
    """The array from left to right. A cell is as high as its share of wrong elements."""
    palette, bars, array = theme.palette, theme.glyphs.bars, found.array
    length = max(array.nbytes // array.dtype.itemsize, 1)
    last = f" {length - 1:,}"
    cells = max(1, min(MAP_CELLS, length, width - len(last) - 5))
    edges = -(-np.arange(cells + 1) * length // cells)
    counts = np.diff(np.searchsorted((found.addresses - array.base) // array.dtype.itemsize, edges))
    line = Text("  0 ", palette.muted)
    for count, size in zip(counts.tolist(), np.diff(edges).tolist(), strict=True):
        glyph = bars[max(min(count, size) * (len(bars) - 1) // size, 2)] if count else theme.glyphs.dot
        line.append(glyph, palette.error if count else palette.faint)
    return line.append(last)
