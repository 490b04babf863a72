"""The cores of one launch. Each is a greenlet, and runs until it ends or waits for another core."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import get_ident
from typing import Any, NoReturn

import numpy as np
from greenlet import getcurrent, greenlet

from emulator.isa.chips import Chip
from emulator.machine.core import Core, running
from emulator.machine.flags import check_drained
from emulator.machine.guards.modes import check_modes_at_end
from emulator.machine.guards.queues import check_leaks
from emulator.machine.guards.report import related, report, stop
from emulator.trace.model import CoreInfo
from emulator.trace.recorder import NOWHERE, recorder
from emulator.trace.values import Site

MAX_POLLS = 10_000


# By core and address: what the scalar unit's reads there give in turn, whatever memory holds.
ScalarReads = dict[tuple[int, int], deque[Any]]


class KernelExit(BaseException):
    """Ends the kernel's body on the running core, as a return from it would."""


@dataclass(frozen=True)
class Wait:
    until: Callable[[], object]
    describe: Callable[[], str]  # What it waits for, should that never come.
    site: Site


def plan_cores(chip: Chip, blocks: int, cubes: int, vectors: int) -> list[CoreInfo]:
    """Each block is a group of `cubes` (0 or 1) cube cores and `vectors` vector cores."""
    groups = chip.cube_cores if cubes else chip.vector_cores
    cores = []
    for block in range(blocks):
        cores += [CoreInfo(True, block, block, block % groups)] * cubes
        cores += [
            CoreInfo(False, block * vectors + sub, block, block % groups * vectors + sub) for sub in range(vectors)
        ]
    return cores


class Grid:
    def __init__(
        self,
        chip: Chip,
        blocks: int,
        infos: list[CoreInfo],
        *,
        insert_sync: bool = False,
        cube_only: bool = False,
        syncs_cores: bool = True,
        sample: tuple[int, ...] = (),
    ) -> None:
        self.chip = chip
        self.blocks = blocks
        # By statement and kind: the first step at which numpy saw an overflow, a division by 0 or an invalid operation.
        self.overflows: dict[tuple[Site, str], int] = {}
        self.forced_reads: ScalarReads = {}
        self.syncs_cores = syncs_cores  # The chip starts the unit that serves cross-core flags.
        self.insert_sync = insert_sync
        self.cube_only = cube_only  # A cube core runs its Matmul calls itself.
        self.group_size = len(infos) // blocks
        self.mixed = self.group_size > 1
        self.cores = [Core(index, info, info.name(self.mixed)) for index, info in enumerate(infos)]
        self.lacks_core = False  # It has been reported that a call needs the other kind of core.
        self.resident = chip.cube_cores if infos[0].cube else chip.vector_cores  # Groups on the chip at once.
        self.sample = sample  # The only blocks to run, unless they turn out to wait for the others.
        self.ended = self.steps_of_ended = 0  # Blocks, and the steps up to the end of the latest.
        self._started: set[int] = set()
        self._turns: deque[Core] = deque()
        self._polls = (-1, 0)  # The address in GM that was last read by itself, and how many times running.
        self._waits: dict[Core, Wait] = {}
        self._greenlets: dict[Core, greenlet] = {}
        self._scheduler = getcurrent()

    def group(self, group: int) -> list[Core]:
        """The cores of a block, the cube core first."""
        return self.cores[group * self.group_size : (group + 1) * self.group_size]

    def run(self, body: Callable[[], None]) -> None:
        def start() -> None:
            recorder.site, recorder.work = NOWHERE, 0
            try:
                with np.errstate(all="call", under="ignore", call=self._note_overflow):
                    body()
            except KernelExit:
                pass

        running.thread = get_ident()
        turns, passed = self._turns, 0
        for group in self.sample or range(min(self.resident, self.blocks)):
            self._start(group)
        try:
            while turns:
                core = turns.popleft()
                if core in self._waits and not self._waits[core].until():
                    turns.append(core)
                    passed += 1
                    if passed >= len(turns) and self.sample:
                        self.run_all_blocks(self._waits[core].site)
                    elif passed >= len(turns):
                        self._deadlock()
                    continue
                passed = 0
                self._waits.pop(core, None)
                self._enter(core)
                thread = self._greenlets[core] = self._greenlets.get(core) or greenlet(start)
                thread.switch()
                if not thread.dead:
                    turns.append(core)
                    continue
                del self._greenlets[core]
                if not any(other.info.group == core.info.group for other in turns):
                    self._end_group(core.info.group)
                    if not self.sample:
                        self._start(core.info.group + self.resident)
        finally:
            vars(running).pop("core", None)

    def _start(self, group: int) -> None:
        """A block, or else the next that has yet to run on its physical core."""
        while group in self._started:
            group += self.resident
        self._started.add(group)
        self._turns += self.group(group)

    def run_all_blocks(self, site: Site | None = None) -> None:
        """Ends the sampling: a block needs the others."""
        if self.sample:
            self.sample = ()
            message = f"the blocks wait for each other here, so all {self.blocks:,} are emulated in spite of --sample"
            report("sampled", message, "for a quicker run, make the data smaller", site=site)
            cores = (*self._turns, running.core)
            busy = {core.info.group % self.resident for core in cores if core in self._greenlets or core in self._turns}
            for group in set(range(self.resident)) - busy:
                self._start(group)

    def note_read(self, address: int) -> None:
        """A core that reads one place in GM over and over is waiting for another block, which has to run."""
        self._polls = address, (self._polls[1] + 1 if address == self._polls[0] else 0)
        if self._polls[1] >= MAX_POLLS:
            self.run_all_blocks()
            self.pause()

    def _note_overflow(self, kind: str, _: int) -> None:
        self.overflows.setdefault((recorder.site, kind), recorder.count - 1)

    def close(self) -> None:
        """Unwind the cores that a stop left waiting."""
        for thread in self._greenlets.values():
            thread.throw()

    def wait(self, until: Callable[[], object], describe: Callable[[], str]) -> None:
        """Let the other cores run until a condition holds."""
        if not until():
            self._waits[running.core] = Wait(until, describe, recorder.site)
            self.pause()

    def pause(self) -> None:
        """Give each other core a turn."""
        site, work = recorder.site, recorder.work
        recorder.work = 0
        self._scheduler.switch()
        recorder.site, recorder.work = site, work

    @contextmanager
    def acting_as(self, core: Core) -> Iterator[None]:
        """Issue steps on another core, as a Matmul client does on its cube core. Do not wait or pause inside."""
        own = running.core
        self._enter(core)
        try:
            yield
        finally:
            self._enter(own)

    def _enter(self, core: Core) -> None:
        running.core = core
        recorder.switch_to(core.index)

    def _end_group(self, group: int) -> None:
        self.ended, self.steps_of_ended = self.ended + 1, recorder.count
        for core in self.group(group):
            self._enter(core)
            for queue in core.queues:
                check_leaks(queue)
            check_drained(core)
            check_modes_at_end(core)
            core.clear()

    def _deadlock(self) -> NoReturn:
        core, wait = min(self._waits.items(), key=lambda item: item[0].index)
        others: dict[Site, list[Core]] = {}
        for other, its in self._waits.items():
            if other is not core:
                others.setdefault(its.site, []).append(other)
        notes = [
            related(site, f"{self.names_of(cores)} also stuck: {self._waits[cores[0]].describe()}")
            for site, cores in others.items()
        ]
        help = "every core must make each set that another waits for, on every path, before its own wait"
        if self.blocks > self.resident:
            help = f"launch at most {self.resident} blocks: the others start only when one of those has ended"
        self._enter(core)
        recorder.site = wait.site
        stop("deadlock", f"{core.name} waits for ever: {wait.describe()}", help, notes)

    def names_of(self, cores: list[Core]) -> str:
        names = ", ".join(core.name for core in cores[:4])
        return names if len(cores) <= 4 else f"{names} and {len(cores) - 4} more"
