"""What the host has waited for. All work is done at once here, and these clocks say when the device would have it."""

from collections import defaultdict
from typing import NamedTuple

from emulator.trace.values import Site

HOST = -1  # In place of a stream: a call that returns only when it is done.
Clock = dict[int, int]  # By stream: how much of its work is known to be done.


class Work(NamedTuple):
    """A launch or a copy on a stream."""

    stream: int
    number: int
    what: str
    site: Site


class Streams:
    def __init__(self) -> None:
        self._clocks: defaultdict[int, Clock] = defaultdict(dict)
        self._events: dict[int, Clock] = {}

    def _merge(self, stream: int, clock: Clock) -> None:
        own = self._clocks[stream]
        own.update({other: max(count, own.get(other, 0)) for other, count in clock.items()})

    def add(self, stream: int, what: str, site: Site) -> Work:
        self._merge(stream, self._clocks[HOST])
        clock = self._clocks[stream]
        clock[stream] = clock.get(stream, 0) + 1
        return Work(stream, clock[stream], what, site)

    def is_done(self, work: Work, seen_from: int = HOST) -> bool:
        return work.stream == HOST or self._clocks[seen_from].get(work.stream, 0) >= work.number

    def synchronize(self, stream: int | None) -> None:
        """None stands for all streams."""
        for each in list(self._clocks) if stream is None else [stream]:
            self._merge(HOST, self._clocks[each])

    def record(self, event: int, stream: int) -> None:
        self._events[event] = dict(self._clocks[stream])

    def wait(self, stream: int, event: int) -> None:
        self._merge(stream, self._events.get(event, {}))
