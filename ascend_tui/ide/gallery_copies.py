"""Gallery kernels inside an installed package are edited as copies, which an upgrade leaves alone."""

import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

from ascend_tui.editing.source_file import reason
from ascend_tui.tuning import gallery

PACKAGE = Path(__file__).resolve().parents[1]


def editable(script: Path, report: Callable[[str], None]) -> Path:
    """An earlier copy is opened as the user left it."""
    original = script.resolve()
    if not (gallery.FOLDER.is_relative_to(PACKAGE) and original.is_relative_to(gallery.FOLDER)):
        return script
    copy = platformdirs.user_data_path("ascend-tui") / "kernels" / original.relative_to(gallery.FOLDER)
    try:
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)
    except OSError as error:
        report(f"Cannot make a copy in {copy.parent} ({reason(error)}), so this is the installed file.")
        return script
    report(f"This is your copy of the gallery's kernel: {copy}")
    return copy
