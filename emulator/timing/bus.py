"""Bandwidth that all cores share."""

from collections import defaultdict

SLOT = 128  # Cycles.
LOAD_SLOTS = 8  # How far back the load is measured.


class Bus:
    """Hands out its time in slots, first come first served.

    A core's copies are scheduled in program order, which across its pipes is not the order of time. Slots let a copy
    use time that was left free before one that is already booked.
    """

    def __init__(self) -> None:
        self._booked: defaultdict[int, float] = defaultdict(float)
        self._loads: dict[int, float] = {}

    def load(self, time: int) -> float:
        """The share of its time that was booked just before a cycle."""
        slot = time // SLOT
        if slot not in self._loads:
            self._loads[slot] = sum(map(self._booked.__getitem__, range(slot - LOAD_SLOTS, slot))) / (LOAD_SLOTS * SLOT)
        return self._loads[slot]

    def book(self, start: int, cycles: float) -> float:
        """When a copy that needs the whole bus for `cycles` has had them."""
        booked = self._booked
        slot = start // SLOT
        cycles += booked[slot]
        while cycles >= SLOT:
            booked[slot] = SLOT
            slot += 1
            cycles += booked[slot] - SLOT
        booked[slot] = cycles
        return slot * SLOT + cycles
