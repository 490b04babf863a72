"""Bandwidth that all cores share."""

SLOT = 128  # Cycles.
LOAD_SLOTS = 8  # How far back the load is measured.


class Bus:
    """Hands out its time in slots, first come first served.

    A core's copies are scheduled in program order, which across its pipes is not the order of time. Slots let a copy
    use time that was left free before one that is already booked.
    """

    def __init__(self) -> None:
        self._booked: dict[int, float] = {}
        self._loads: dict[int, float] = {}

    def load(self, time: int) -> float:
        """The share of its time that was booked just before a cycle."""
        slot = time // SLOT
        if slot not in self._loads:
            total = 0.0
            for earlier in range(slot - LOAD_SLOTS, slot):
                total += self._booked.get(earlier, 0.0)
            self._loads[slot] = total / (LOAD_SLOTS * SLOT)
        return self._loads[slot]

    def book(self, start: int, cycles: float) -> float:
        """When a copy that needs the whole bus for `cycles` has had them."""
        booked, width = self._booked, SLOT
        slot = start // width
        taken = booked.get(slot, 0.0)
        cycles += taken
        while cycles >= width:
            booked[slot] = SLOT
            slot += 1
            taken = booked.get(slot, 0.0)
            cycles += taken - width
        booked[slot] = cycles
        return slot * width + cycles
