"""Flags between cores. Each is a counter, which goes up once every core that takes part has set it."""

from collections import Counter, defaultdict, deque
from typing import NamedTuple

from emulator.isa.sync import Sync
from emulator.machine.core import Core
from emulator.machine.flags import record
from emulator.machine.grid import Grid
from emulator.machine.guards.report import related, report
from emulator.trace.finding import LAST
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

MAX_COUNT = 15
SYNC_ALL_IDS = range(11, 15)


class Set(NamedTuple):
    step: int
    site: Site


class CrossCoreFlags:
    """One launch's."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self.reserved = 0  # The ids below this belong to Matmul objects.
        # Sets that the other setters have yet to match, by flag id, setters and waiters.
        self._partial: dict[tuple[int, tuple[Core, ...], tuple[Core, ...]], dict[Core, deque[Set]]] = {}
        self._counts: defaultdict[tuple[Core, int], deque[list[Set]]] = defaultdict(deque)
        self._unanswered: defaultdict[Core, Counter[int]] = defaultdict(Counter)  # Sets since the core's last wait.
        self.soft_barriers: defaultdict[int, bool] = defaultdict(bool)  # By workspace: whether one has been passed.
        self._barrier: Site | None = None  # Of the first sync_all in hardware.
        # By statement: the id and the step of a set that uses one of sync_all's ids. Reported if sync_all is used too.
        self._sets_on_sync_all_ids: dict[Site, tuple[int, int]] = {}
        self._instructions: dict[tuple[object, ...], Sync] = {}

    def _record(self, core: Core, step: Sync) -> int:
        key = step.name, step.pipe, step.before, step.sets, step.flag_id
        return record(core, self._instructions.setdefault(key, step))

    def check_hardware_barrier(self, core: Core) -> None:
        self._check_kernel_type(core, "sync_all", "; or use the form with two workspaces")
        self._barrier = self._barrier or recorder.site
        self._report_collisions()

    def _check_kernel_type(self, core: Core, name: str, other_way: str = "") -> None:
        if not self._grid.syncs_cores:
            now, needed = ("AIC_ONLY", "MIX_AIC_1_0") if core.info.cube else ("AIV_ONLY", "MIX_AIV_1_0")
            message = f"{name} may hang: for a kernel of type {now}, the chip does not start the unit that serves it"
            help = recorder.language.kernel_type_help(needed) + other_way
            report("bad-parameter", message, help, severity="warning").met = LAST

    def _report_collisions(self) -> None:
        while self._barrier and self._sets_on_sync_all_ids:
            site, (flag_id, step) = self._sets_on_sync_all_ids.popitem()
            first, last = SYNC_ALL_IDS[0], SYNC_ALL_IDS[-1]
            message = f"cross-core flag {flag_id} can collide with sync_all, which takes ids {first} to {last}"
            help, where = f"use an id from {self.reserved} to {first - 1}", related(self._barrier, "sync_all is here")
            report("bad-parameter", message, help, [where], severity="warning", site=site, step=step)

    def set(self, core: Core, step: Sync, mode: int) -> None:
        grid = self._grid
        if step.flag_id is not None and step.flag_id < self.reserved:
            message = (
                f"cross-core flag {step.flag_id} can collide with Matmul, which takes ids 0 to {self.reserved - 1}"
            )
            report("bad-parameter", message, f"use an id from {self.reserved} to 10", severity="warning")
        if step.flag_id is not None and step.flag_id in SYNC_ALL_IDS:
            self._sets_on_sync_all_ids.setdefault(recorder.site, (step.flag_id, recorder.count))
            self._report_collisions()
        if mode == 2 and not grid.mixed:
            message = f"{step.name} in mode 2 signals between cube and vector cores, and this launch has only one kind"
            report("bad-parameter", message, recorder.language.kernel_type_help("MIX_AIC_1_1"))
        else:
            self._check_kernel_type(core, step.name)
        group = grid.group(core.info.group)
        if mode == 0:
            setters = waiters = [other for other in grid.cores if other.info.cube == core.info.cube]
        elif mode == 1 and not grid.mixed:
            setters = waiters = grid.cores[core.index & ~1 :][:2]
        else:
            setters = [other for other in group if other.info.cube == core.info.cube]
            waiters = setters if mode == 1 else [other for other in group if other not in setters]
        self.arrive(core, step, setters, waiters)

    def arrive(self, core: Core, step: Sync, setters: list[Core], waiters: list[Core]) -> None:
        assert step.flag_id is not None
        if self._grid.sample and any(setter.info.group != core.info.group for setter in setters):
            self._grid.run_all_blocks()
        counts = [self._counts[waiter, step.flag_id] for waiter in waiters]
        sets = self._partial.setdefault((step.flag_id, tuple(setters), tuple(waiters)), {})
        if len(sets.get(core, ())) >= MAX_COUNT or any(len(count) >= MAX_COUNT for count in counts):
            self._grid.pause()  # This core may be ahead only because it had its turn first.
        at = self._record(core, step)
        sets.setdefault(core, deque()).append(Set(at, recorder.site))
        if len(sets) == len(setters) and waiters:
            matched = [sets[setter].popleft() for setter in setters]
            for setter in setters:
                if not sets[setter]:
                    del sets[setter]
            for count in counts:
                count.append(matched)
        self._unanswered[core][step.flag_id] += 1
        # With no wait of their own, nothing keeps the setters from running that far ahead.
        ahead = waiters and all(self._unanswered[setter][step.flag_id] > MAX_COUNT for setter in setters)
        if ahead or any(len(count) > MAX_COUNT for count in counts):
            report(
                "unmatched-flag",
                f"cross-core flag {step.flag_id} can be set more than {MAX_COUNT} times before a wait, and overflow",
                "have this core wait for a flag in return before it runs that far ahead",
                step=at,
            )

    def wait(self, core: Core, name: str, flag_id: int) -> None:
        count = self._counts[core, flag_id]
        self._unanswered.pop(core, None)
        self._grid.wait(lambda: count, lambda: self._missing(core, name, flag_id))
        step = self._record(core, Sync(name=name, flag_id=flag_id, cross_core=True))
        for source, _ in count.popleft():
            recorder.links += (step, source)

    def _missing(self, core: Core, name: str, flag_id: int) -> str:
        what = name if name == "sync_all" else f"cross-core flag {flag_id}"
        for (its_id, setters, waiters), sets in self._partial.items():
            if its_id == flag_id and core in waiters and sets:
                late = self._grid.names_of([setter for setter in setters if setter not in sets])
                return f"{what} is not {'reached' if name == 'sync_all' else 'set'} by {late}"
        return f"no core sets {what} for it"

    def check_drained(self) -> None:
        """At the launch's end."""
        left = [(key[0], waiting[0]) for key, sets in self._partial.items() for waiting in sets.values()]
        left += [(key[1], count[0][0]) for key, count in self._counts.items() if count]
        for flag_id, (step, site) in left:
            report(
                "unmatched-flag",
                f"cross-core flag {flag_id} is set here and never waited for, so it leaks into the next kernel",
                f"call api::cross_core_wait_flag({flag_id}, ...) once for each set, on every core that it reaches",
                site=site,
                step=step,
            )
