"""The `ascend-tui` command. Each subcommand imports only what it needs, to start quickly."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ascend_tui.commands.arguments import parse
from ascend_tui.errors import UsageError
from ascend_tui.runner.full_disk import NO_ROOM
from emulator.run.child_process import THREADS

WINDOWS = "ascend-tui: native Windows is not supported; run it in WSL (https://learn.microsoft.com/windows/wsl/install)"


def main(argv: Sequence[str] | None = None) -> int:
    if os.name == "nt":
        print(WINDOWS, file=sys.stderr)
        return 2
    options = parse(sys.argv[1:] if argv is None else argv)
    for name, value in THREADS.items():
        os.environ.setdefault(name, value)
    signal.signal(signal.SIGTERM, _terminate)
    atexit.register(gc.freeze)  # The collection at exit would take 50 ms, to no purpose.
    try:
        status: int = import_module(f"ascend_tui.commands.{options.command or 'ide'}").main(options)
        sys.stdout.flush()
        return status
    except UsageError as error:
        from ascend_tui.views.safe_text import safe

        print(f"ascend-tui: {safe(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.errno not in NO_ROOM and not isinstance(error, BrokenPipeError):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python's last flush would complain.
        if isinstance(error, BrokenPipeError):
            return 1
        print(f"ascend-tui: cannot write {error.filename or 'the output'}: {error.strerror}", file=sys.stderr)
        return 2


def _terminate(number: int, _: object) -> NoReturn:
    """Unwind, so that workers are killed and their files removed."""
    sys.exit(128 + number)
