"""The modules that run for every step are also built as C extensions, where the installation finds a C compiler.

They are plain Python, and work the same without one. A `.pxd` file beside a module tells Cython its types.
"""

import os
import sys
import zlib
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

ROOT = Path(__file__).parents[1]
BUILDS = ROOT / "emulator" / "extensions"
SWITCH = "ASCEND_TUI_COMPILED"  # With 0, nothing is built or loaded.
SOURCES = {
    f"emulator.{name.replace('/', '.')}": f"emulator/{name}.py"
    for name in (
        "trace/recorder",
        "machine/event_flags",
        "machine/issue",
        "machine/memory",
        "machine/queue",
        "machine/queue_state",
        "machine/tensor",
        "timing/bus",
        "timing/core_scheduler",
    )
}


def is_wanted() -> bool:
    return os.environ.get(SWITCH) != "0"


def build_folder() -> Path:
    """Named by the sources and the interpreter. So after an edit no build is found, and the edit takes effect."""
    files = [(ROOT / source).with_suffix(suffix) for source in SOURCES.values() for suffix in (".py", ".pxd")]
    checksum = zlib.crc32(b"".join(file.read_bytes() for file in files))
    return BUILDS / f"{checksum:08x}{Path(EXTENSION_SUFFIXES[0]).stem}"


class Finder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in SOURCES:
            return None
        return spec_from_file_location(name, self._folder / (name.replace(".", "/") + EXTENSION_SUFFIXES[0]))


def use_if_built() -> None:
    if is_wanted() and (folder := build_folder()).is_dir():
        sys.meta_path.insert(0, Finder(folder))
