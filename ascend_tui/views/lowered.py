"""The Ascend C that the real pyasc made, as coloured text."""

from pathlib import Path

from pygments.lexers import get_lexer_by_name
from rich.text import Text

from ascend_tui.tuning.lower import Lowering
from ascend_tui.views.safe_text import safe
from ascend_tui.views.syntax import token_style
from ascend_tui.views.theme import Theme


def lowering_text(lowering: Lowering, theme: Theme) -> Text:
    """All but the errors is C++, so that the output can be kept in a file."""
    palette, parts = theme.palette, []
    for kernel in lowering.kernels:
        place = safe(f"{Path(kernel.file).name}:{kernel.line}")
        if kernel.error:
            said = f": pyasc refuses {kernel.kernel}: {safe(kernel.error)}"
            parts.append(Text.assemble((f"{place}: ", palette.strong), ("error", palette.error), said))
        else:
            tokens = get_lexer_by_name("cpp").get_tokens(f"// {kernel.kernel} ({place})\n{safe(kernel.code)}")
            parts.append(Text.assemble(*((token, token_style(kind, theme) or "") for kind, token in tokens)))
    if lowering.stopped and lowering.kernels:
        note = f"Nothing is computed here, and later launches may be missing: {safe(lowering.stopped)}"
        parts.append(Text("\n".join(f"// {line}" for line in note.strip().split("\n")), palette.warning))
    elif lowering.stopped:
        parts.append(Text.assemble(("error", palette.error), f": under the real pyasc, {safe(lowering.stopped)}"))
    return Text("\n").join(parts)
