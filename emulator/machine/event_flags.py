"""The state of a core's flags: one bit per source pipe, target pipe and id."""

from dataclasses import dataclass

from emulator.isa.sync import Event, event_name
from emulator.machine.guards.report import stop
from emulator.trace.values import Site

FLAG_IDS = 8
TPIPE_PRESET_IDS = (
    0b111  # On a cube core, a TPipe sets these ids of M_MTE1 when it is made, and waits for them at its end.
)


class EventFlags:
    """The eight flags of one event. Masks have a bit per id."""

    __slots__ = ("by_hand", "by_pipe", "by_queues", "preset_awaited", "reserved")

    def __init__(self) -> None:
        self.reserved = 0  # By `alloc_event_id`.
        self.by_queues = 0
        self.by_pipe = 0
        self.preset_awaited = 0  # Those of `by_pipe` that the kernel has waited for, and so may leave set.
        self.by_hand: dict[int, tuple[int, Site]] = {}  # The step and statement of each raised flag.

    @property
    def taken(self) -> int:
        return self.reserved | self.by_queues

    def lowest_free(self, event: Event) -> int:
        """The bit of the id that a TPipe hands out next."""
        taken = self.reserved | self.by_queues
        bit = ~taken & (taken + 1)
        if bit >> FLAG_IDS:
            stop(
                "capacity",
                f"all {FLAG_IDS} ids of {event_name(event)} are taken: {self.by_queues.bit_count()} by queue buffers"
                f" and {self.reserved.bit_count()} reserved",
                "a freed buffer keeps an id until it is allocated again: use fewer buffers at this position,"
                " call free_all_event() on idle queues, or release_event_id() on ids that you allocated",
            )
        return bit


@dataclass(frozen=True)
class EarlyWait:
    """A wait that came before its set. That is fine as long as nothing is queued behind it."""

    event: Event
    flag_id: int
    step: int
    site: Site
