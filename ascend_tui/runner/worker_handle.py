"""The runner's handle on a worker process: sends it a job, and receives its messages."""

import json
import os
import pickle
import queue
import threading
from contextlib import suppress
from typing import Any

from emulator.run.child_process import ChildProcess, how_it_ended, python_command


class Worker:
    """A process that waits for one job."""

    def __init__(self, preload: list[str]) -> None:
        hash_seed = os.environ.get("PYTHONHASHSEED", "0")
        self.process = ChildProcess(
            python_command("ascend_tui.runner.worker", "main", *preload),
            env={"PYTHONHASHSEED": hash_seed, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
        )
        self.messages: queue.Queue[dict[str, Any]] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with self.process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # Whatever the interpreter's start-up printed.
                    self.messages.put(dict(json.loads(line)))
        self.messages.put({"gone": True})

    def send(self, message: object) -> None:
        with suppress(OSError, ValueError):
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()

    def why_gone(self) -> str:
        status = self.process.wait(1)
        if status is None:
            return "the script closed the files through which it is followed"
        return f"the script's process {how_it_ended(status)}"
