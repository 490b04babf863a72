"""What the IDE keeps between starts, as JSON files in the user's state folder."""

import hashlib
import itertools
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from ascend_tui.editing.source_file import reason, replace

FORMAT = 1


class Stored:
    """One file of state, of the IDE as a whole or `about` one source file. Trouble with it is only reported."""

    def __init__(self, kind: str, report: Callable[[str], None], about: Path | None = None) -> None:
        name = kind if about is None else f"{kind}/{hashlib.sha256(os.fsencode(about)).hexdigest()[:24]}"
        self.path = platformdirs.user_state_path("ascend-tui") / f"{name}.json"
        self._report = report
        self._data: Any = None
        self._writable = True
        self._failing = False

    def load(self, use: Callable[[Any], None]) -> None:
        """Hand the data, if there is any, to `use`, which raises ValueError if it is damaged."""
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["format"] > FORMAT:
                self._give_up("is from a newer ascend-tui")
            else:
                use(stored["data"])
                self._data = stored["data"]
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self._give_up(f"cannot be read ({reason(error)})")
        except (ValueError, KeyError, TypeError, RecursionError):
            self._set_aside()

    def save(self, data: Any) -> None:
        """None removes the file."""
        if data == self._data or not self._writable:
            return
        try:
            if data is None:
                self.path.unlink(missing_ok=True)
            else:
                self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # It holds the user's source.
                replace(self.path, json.dumps({"format": FORMAT, "data": data}, indent=1).encode())
        except OSError as error:
            if not self._failing:  # It is tried again and again, but said once.
                self._report(f"State cannot be saved ({reason(error)}): {self.path}")
            self._failing = True
        else:
            self._data, self._failing = data, False

    def _give_up(self, why: str) -> None:
        self._writable = False
        self._report(f"Saved state {why}, so it is neither used nor changed: {self.path}")

    def _set_aside(self) -> None:
        names = (self.path.with_suffix(f".damaged-{number}") for number in itertools.count(1))
        try:
            kept = self.path.rename(next(name for name in names if not name.exists()))
        except OSError:
            self._give_up("is damaged")
        else:
            self._report(f"Saved state is damaged, so it is not used. It is kept as {kept}")
