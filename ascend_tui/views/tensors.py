"""The words for a tensor: its type, its place, what it holds, and who wrote one element."""

from pathlib import PurePath
from typing import Any

import numpy as np
from rich.text import Text

from ascend_tui.debugger.tensor_browser import Browser
from ascend_tui.debugger.tensor_contents import Cells, Mark, Summary
from ascend_tui.debugger.tensors import Tensor
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from emulator.isa.hardware import Space
from emulator.isa.layout import Array
from emulator.isa.vector.sorting import split_records
from emulator.trace.model import Launch, gm_array
from emulator.trace.replay import State

FLOAT_WIDTH = 7


def type_text(tensor: Tensor) -> str:
    order = f" {tensor.fractals.order}" if tensor.fractals else ""
    element = tensor.dtype.name if tensor.score is None else f"({tensor.score.name}, index)"
    return f"{element}[{', '.join(map(str, tensor.shape))}]{order}"


def place_text(launch: Launch, tensor: Tensor) -> str:
    """`UB 0x5000`; in GM, where it starts in the kernel's argument."""
    if tensor.space != Space.GM:
        return f"{tensor.space.name} {tensor.address:#x}"
    array = launch.arrays[gm_array(tensor.address)]
    if offset := (tensor.address - array.base) // tensor.dtype.itemsize:
        return f"GM {array.name}{offset:+}"
    return "GM" if tensor.name == array.name else f"GM {array.name}"


def size_text(size: int) -> str:
    for unit, name in ((1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")):
        if size >= unit:
            return f"{size / unit:.1f}".removesuffix(".0") + f" {name}"
    return f"{size} B"


def number_text(value: float, width: int = FLOAT_WIDTH) -> str:
    """A float in at most `width` cells, where it can be."""
    if isinstance(value, int):
        return str(value)
    size, width = abs(value), min(width, FLOAT_WIDTH)
    least = 2 if width == FLOAT_WIDTH else 0.5  # In units of the last decimal. A short exponent form says no more.
    # A cell is kept for the sign, so that a column has one number of decimals.
    for decimals in range(min(3, width - 3) if size < 99.9995 else 1, -1, -1):
        text = f"{value:.{decimals}f}"
        if (size >= least * 10**-decimals or not size) and len(text.lstrip("-")) < width and size < 99999.5:
            return text
    for digits in (2, 1, 0):
        text = f"{value:.{digits}e}".replace("e+", "e").replace("e0", "e").replace("e-0", "e-")
        if len(text) <= width:
            break
    return text


def heading(browser: Browser, theme: Theme) -> Text:
    """The tensor that is shown, and what the step does to it."""
    tensor, palette = browser.tensor, theme.palette
    text = Text.assemble(
        (safe(tensor.name), palette.accent),
        f" {type_text(tensor)} ",
        (safe(place_text(browser.cursor.launch, tensor)), palette.muted),
    )
    assert browser.selected
    if browser.selected.input_of:
        return text.append("  ").append(" as read ", palette.read)
    operands = [use.operand for use, of in browser.memory_regions.operands if tensor.holds(of.space, use.address)]
    for operand in operands[:1]:
        writes = operand.access.writes
        words = f" {'wrote' if writes else 'read'} {operand.layout.nbytes // tensor.dtype.itemsize:,} "
        text.append("  ").append(words, palette.written if writes else palette.read)
    return text.append("  pinned", palette.warning) if browser.pinned else text


def summary_text(summary: Summary | None, theme: Theme) -> Text:
    """`summary` is None while it is being worked out."""
    palette = theme.palette
    if summary is None:
        return Text(f"min {theme.glyphs.ellipsis}  max {theme.glyphs.ellipsis}", palette.muted)
    text = Text()
    if summary.low is not None and summary.high is not None:
        for label, value in (("min ", summary.low), ("max ", summary.high)):
            text.append(label, palette.muted).append(f"{number_text(value.item())}  ")
    if summary.nans or isinstance(summary.low, np.floating):
        text.append("NaN ", palette.muted).append(f"{summary.nans:,}  ", palette.error if summary.nans else None)
    if summary.unwritten:
        text.append(f"{theme.glyphs.dot} unwritten ", palette.muted).append(f"{summary.unwritten:,}")
    return text


def _value_text(tensor: Tensor, values: Array) -> str:
    if tensor.score is None:
        return str(values[0])
    scores, indices = split_records(values, tensor.score)
    return f"{scores[0]!s}, index {indices[0]}"


def element_text(browser: Browser, cell: Cells, expected: Any, theme: Theme) -> Text:
    """The selected element, in full, and the step that wrote it."""
    palette, cursor, tensor = theme.palette, browser.cursor, browser.tensor
    launch, writer, state = cursor.launch, browser.writer, cell.state[0]
    text = Text(safe(tensor.element(browser.index)))
    if state != State.UNWRITTEN or (tensor.space == Space.GM and browser.index < tensor.length):
        text.append(" = ", palette.muted).append(_value_text(tensor, cell.values), palette.strong)
    if expected is not None:
        text.append(f", not {expected!s}", palette.error)
    if browser.index >= tensor.length:
        text.append("  past the end", palette.error)
    elif cell.marks[0] == Mark.FINDING:
        findings = cursor.findings
        text.append(f"  {findings[0].code if findings else 'in a finding'}", palette.error)
    if state == State.JUNK:
        text.append("  junk", palette.warning)
    if writer is None:
        return text.append("  unwritten" if state == State.UNWRITTEN else "  from the host", palette.muted)
    if writer == cursor.step:
        return text.append("  written by this step", palette.muted)
    site, core = launch.site_at(writer), int(launch.core[writer])
    line = "line " if site.file == cursor.site.file else f"{safe(PurePath(site.file).name)}:"
    where = "" if core == cursor.core else f", {launch.core_name(core)}"
    return text.append(f"  written by {line}{site.line}{where}, step {launch.number(writer):,}", palette.muted)
