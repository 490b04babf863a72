"""One core's steps, calls, assignments and returns in program order, grouped into runs of statements.

A "moment" is an index into this sequence, and means just after that event. A "level" counts open frames: calls and
returns have the caller's. A "visit" is one run of one statement, with all that it calls.
"""

import numpy as np

from emulator.isa.layout import Array
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch
from emulator.trace.values import Action

# Kinds of event besides those of the log. BARE is a function's last statement, where only its return tells of it.
BARE, STEP = len(Action), len(Action) + 1
MODULE = "<module>"  # The function of the outermost frame, which holds the script's constants.


@per_launch
def recorded_sites(launch: Launch) -> Array:
    """Which statements made a step, a call or an assignment."""
    recorded = np.zeros(len(launch.sites), bool)
    returns = np.array([note.action == Action.LEAVE for note in launch.log.notes], bool)[launch.log.note]
    recorded[launch.site] = recorded[launch.log.site[~returns]] = True
    return recorded


@per_launch
def _entries_by_core(launch: Launch) -> list[Array]:
    ends = np.cumsum(np.bincount(launch.log.core, minlength=len(launch.cores)))
    return np.split(np.argsort(launch.log.core, kind="stable"), ends[:-1])


class Timeline:
    def __init__(self, launch: Launch, core: int) -> None:
        log = launch.log
        self.core, self.rows = core, launch.steps_of(core)
        entries = _entries_by_core(launch)[core]
        entries = np.repeat(entries, 1 + ~recorded_sites(launch)[log.site[entries]])
        bare = np.diff(entries, append=-1) == 0
        # The moment of each of the core's steps.
        self.steps = np.searchsorted(entries, launch.log_end[self.rows]) + np.arange(len(self.rows))
        logged = np.ones(len(entries) + len(self.rows), bool)
        logged[self.steps] = False

        def merge(of_steps: Array | int, of_entries: Array, dtype: type = np.int32) -> Array:
            column: Array = np.empty(len(logged), dtype)
            column[self.steps], column[logged] = of_steps, of_entries
            return column

        self.entry = merge(-1, entries)
        self.note = merge(-1, np.where(bare, -2, log.note[entries]))
        self.kind = np.array([note.action for note in log.notes] + [BARE, STEP], np.int8)[self.note]
        self.site = merge(launch.site[self.rows], log.site[entries])
        enters, leaves = self.kind == Action.ENTER, self.kind == Action.LEAVE
        self.level = (np.cumsum(enters, dtype=np.int32) - np.cumsum(leaves, dtype=np.int32) - enters).astype(np.int16)

        # Sorted by level, each frame's own events are adjacent, and a return follows its call.
        order = np.argsort(self.level, kind="stable")
        returns = np.flatnonzero(leaves[order][1:]) + 1
        self.site[order[returns]] = self.site[order[returns - 1]]
        kind, site, note = self.kind[order], self.site[order], self.note[order]
        new_frame = (order == 0) | (enters[order - 1] & ~leaves[order])
        assigned = kind == Action.ASSIGN
        # An assignment ends its statement, unless the statement assigns other names too.
        ended = assigned[:-1] & (~assigned[1:] | (note[1:] == note[:-1]))
        starts = np.flatnonzero(new_frame | np.append(True, (site[1:] != site[:-1]) | ended)[: len(order)])
        # Columns with a row per visit, sorted by level and then by time.
        self.first = order[starts]
        self.last = order[np.append(starts[1:], len(order))[: len(starts)] - 1]
        self.opens_frame = new_frame[starts]
        self.last[enters[self.last]] = len(order) - 1  # The launch stopped inside this call.
        self._visits = self._key(self.level[self.first], self.first)
        calls = order[enters[order]]
        self._calls = self._key(self.level[calls], calls)
        bound = np.flatnonzero(self.kind == Action.ASSIGN)
        self._note_count = len(log.notes)
        groups = self.level[bound].astype(np.int64) * self._note_count + self.note[bound]
        self._assignments = np.sort(self._key(groups, bound))

    def __len__(self) -> int:
        return len(self.kind)

    def _key(self, group: Array | int, moment: Array | int) -> Array:
        """Sorts by group and then by time, so that one binary search finds a group's latest event."""
        keys: Array = np.asarray(group, np.int64) * len(self) + moment
        return keys

    def after_steps(self, indexes: Array) -> Array:
        """The moments of some of the core's steps, each with its statement's assignment."""
        moments: Array = self.steps[indexes]
        level = self.level[moments]
        last = self.last[np.searchsorted(self._visits, self._key(level, moments), "right") - 1]
        assigned = (last > moments) & (self.kind[np.minimum(moments + 1, last)] == Action.ASSIGN)
        return np.where(assigned, last, moments)

    def steps_until(self, moment: int) -> int:
        """How many of the core's steps have been executed."""
        return int(np.searchsorted(self.steps, moment, "right"))

    def visit(self, moment: int, level: int) -> int:
        """The visit that the frame at `level` is making."""
        return int(np.searchsorted(self._visits, self._key(level, moment), "right")) - 1

    def calls(self, moment: int) -> Array:
        """The moment at which each open frame was entered, outermost first."""
        levels = np.arange(self.level[moment] + (self.kind[moment] == Action.ENTER))
        calls: Array = self._calls[np.searchsorted(self._calls, self._key(levels, moment), "right") - 1] % len(self)
        return calls

    def assignments(self, call: int, moment: int) -> Array:
        """The latest moment of each kind of assignment in the frame entered at `call`, in order."""
        if not len(self._assignments):
            return self._assignments
        groups = (int(self.level[call]) + 1) * self._note_count + np.arange(self._note_count)
        keys = self._assignments[np.searchsorted(self._assignments, self._key(groups, moment), "right") - 1]
        moments = keys - groups * len(self)
        return np.sort(moments[(moments > call) & (moments <= moment)])


timeline_of = per_launch(Timeline)
