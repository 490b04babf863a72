"""The pipes to a running program.

The program sends a batch, and waits. A command then names who goes on, the host or a core, and carries the reply to its
last record. A batch has a header, then words, a blob for strings and bytes, and lines that declare what is new. Each
record of the words begins with an id and a site: the id of a call's signature, or minus that of a note.
"""

import os
import select
import signal
import struct
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from emulator.run.child_process import ChildProcess

HOST, START = -1, -2  # START minus a core's index starts that core, with a reply that says which one it is.
# A batch's state is one of these, or the signal that ended the program. A full one needs no reply.
WAITING, ENDED, FULL = 0, -1, -2
HEADER, COMMAND, NUMBER = struct.Struct("6q"), struct.Struct("2q"), struct.Struct("Qd")
ANSWER_SECONDS = 0.5


class Batch(NamedTuple):
    data: bytes  # The words.
    blob: bytes
    declarations: list[str]
    state: int
    site: int
    fault_address: int


class ProgramEnded(Exception):
    """Without a signal that it could report."""


def encode(value: Any) -> bytes:
    """A reply. C++ takes each number as an integer or as a float, whichever it needs."""
    if isinstance(value, int):
        return NUMBER.pack(value & (1 << 64) - 1, value)
    if isinstance(value, float):
        return NUMBER.pack(int(value) & (1 << 64) - 1 if np.isfinite(value) else 0, value)
    if isinstance(value, bytes):
        return value
    if isinstance(value, np.generic):
        return encode(value.item())
    return b"" if value is None else b"".join(map(encode, value))


class Channel:
    def __init__(self, program: Path, args: Sequence[str]) -> None:
        (theirs_in, ours_out), (ours_in, theirs_out) = os.pipe(), os.pipe()
        with ExitStack() as stack:
            self._batches = stack.enter_context(open(ours_in, "rb"))
            self._commands = ours_out
            stack.callback(os.close, ours_out)
            try:
                self.child = stack.enter_context(
                    ChildProcess(
                        [program, *args],
                        env={"ASCEND_TUI_PIPES": f"{theirs_in} {theirs_out}"},
                        stdin=subprocess.DEVNULL,
                        stdout=None,
                        stderr=None,
                        pass_fds=(theirs_in, theirs_out),
                    )
                )
            finally:
                os.close(theirs_in)
                os.close(theirs_out)
            self.close = stack.pop_all().close

    def send(self, who: int, reply: bytes) -> None:
        rest = memoryview(COMMAND.pack(who, len(reply)) + reply)
        with suppress(BrokenPipeError):  # `receive` finds that it has ended.
            while rest:
                rest = rest[os.write(self._commands, rest) :]

    def receive(self) -> Batch:
        words, blob, declarations, state, site, address = HEADER.unpack(self._read(HEADER.size))
        data, extra = self._read(8 * words), self._read(blob) if blob else b""
        lines = self._read(declarations).decode().splitlines() if declarations else []
        return Batch(data, extra, lines, state, site, address)

    def _read(self, size: int) -> bytes:
        data = self._batches.read(size)
        if len(data) < size:
            raise ProgramEnded
        return data

    def interrupt(self) -> int:
        """Ends a program that is busy on the host, and gives the site that it was at, or 0."""
        with suppress(OSError, ProgramEnded, UnicodeError):
            os.kill(self.child.pid, signal.SIGUSR1)
            if select.select([self._batches], [], [], ANSWER_SECONDS)[0]:
                return int(HEADER.unpack(self._read(HEADER.size))[4])
        return 0
