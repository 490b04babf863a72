"""A running program: its batches go in, and calls to the emulator come out."""

import sys
from collections.abc import Sequence
from functools import partial

from emulator.api import host as tilers
from emulator.frontends.cpp.compiler.build import Build
from emulator.frontends.cpp.program import device, pools, tiling, undefined
from emulator.frontends.cpp.program.acl import Acl
from emulator.frontends.cpp.program.allocations import DeviceMemory
from emulator.frontends.cpp.program.calls import CallCompiler, Handler, Thread
from emulator.frontends.cpp.program.channel import HOST, START, Batch, Channel, ProgramEnded
from emulator.frontends.cpp.program.launcher import Launcher
from emulator.frontends.cpp.program.matmul import Matmuls
from emulator.frontends.cpp.program.pointers import Pointers
from emulator.frontends.cpp.program.variables import VariableLog
from emulator.machine.core import running
from emulator.run.run import Run
from emulator.trace.recorder import NOWHERE, recorder
from emulator.trace.values import Site


class Program:
    """Use it inside a `Run`, and close it."""

    def __init__(self, build: Build, args: Sequence[str] = (), auto_sync: bool = True) -> None:
        self._symbols = build.symbols
        self.sites: dict[int, Site] = {0: NOWHERE, **build.symbols.sites}
        self.memory = DeviceMemory()
        self.acl = Acl(self.memory, lambda: Run.current().estimated_us)
        pointers = Pointers(self.memory)
        self._log = VariableLog(self.sites, pointers.shown)
        self.launcher = Launcher(self, build.symbols, self.acl, pointers, self._log, auto_sync)
        # What headers call beside the API. Add an object here, and its methods can be called as "name.method".
        self.services: dict[str, object] = {
            "acl": self.acl,
            "device": device,
            "launcher": self.launcher,
            "matmul": Matmuls(pointers),
            "pointers": pointers,
            "pools": pools,
            "tilers": tilers,
            "tiling": tiling,
            "undefined": undefined,
        }
        self._calls = CallCompiler(self.sites, self.services)
        self._signatures: list[str] = []
        self._handlers: dict[int, Handler] = {}  # By the id of a record. Each is made when it is first needed.
        self.host = Thread()
        self.host_site: Site = NOWHERE  # Where the host is, during a launch too.
        self._started = False
        self._asked: int | None = None  # The core whose batch is on its way.
        self._early: dict[int, Batch] = {}  # By core: one that has come before it was needed.
        sys.stdout.flush()
        self.channel = Channel(build.program, args)
        self.close = self.channel.close

    def _handler(self, record: int) -> Handler:
        if record >= 0:
            return self._calls.compile(self._signatures[record])
        logged = self._log.handler(self._symbols.notes[-record])
        if -record not in self._symbols.kernels:
            return logged
        describe = partial(self.launcher.describe, -record)
        return lambda words, at, thread: (describe if thread is self.host else logged)(words, at, thread)

    def step(self) -> None:
        """Lets the host go on to its next call, and does that. Raises ProgramEnded."""
        sys.stdout.flush()
        batch = self.exchange(HOST, self.host.reply) if self._started else self._receive()
        self._started, self.host_site = True, self.sites.get(batch.site, NOWHERE)
        self.play(batch, self.host)

    def run(self) -> int:
        """To its end, and gives its status."""
        try:
            while True:
                self.step()
        except ProgramEnded:
            status = self.channel.child.wait()
            assert status is not None
            return status

    def exchange(self, who: int, reply: bytes) -> Batch:
        if self._asked is not None:
            asked, self._asked = self._asked, None
            self._early[asked] = batch = self._receive()
            if batch.state > 0 and who != asked:  # It has crashed, and so can answer nobody else.
                return batch._replace(data=b"")
        if who in self._early:
            return self._early.pop(who)
        if who <= START:
            self._early.pop(START - who, None)  # Of a launch that did not finish.
        self.channel.send(who, reply)
        return self._receive()

    def ask_ahead(self, core: int) -> None:
        """Has a core make its next batch while its last is played. Its next `exchange` gives that."""
        if self._asked is None:
            self.channel.send(core, b"")
            self._asked = core

    def _receive(self) -> Batch:
        batch = self.channel.receive()
        # At once, since another core may need a signature before this one's batch has been played.
        self._signatures += [line for line in batch.declarations if line[0] != "@"]
        return batch

    def play(self, batch: Batch, thread: Thread) -> None:
        thread.data, thread.blob, thread.reply = batch.data, batch.blob, b""
        words, handlers, at = memoryview(batch.data).cast("q").tolist(), self._handlers, 0
        end = len(words)
        try:
            while at < end:
                handler = handlers.get(words[at]) or handlers.setdefault(words[at], self._handler(words[at]))
                at = handler(words, at, thread)
        except IndexError:
            if batch.state <= 0:  # Otherwise the crash came in the middle of a record.
                raise
        if batch.state > 0:
            recorder.site = self.sites.get(batch.site, NOWHERE)
            if not running:
                self.acl.touched(batch.fault_address)
            undefined.crash(batch.state, batch.fault_address)
