"""Keeps the contents that each GM array had before a launch. Equal contents are stored once."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from emulator.isa.layout import Array

SAMPLES = 4096
PIECE = 1 << 20


class ArrayFiles:
    def __init__(self) -> None:
        # By size and a sample of the bytes. Hashing all of a large array would take longer than writing it.
        self._files: defaultdict[tuple[int, int], list[Path]] = defaultdict(list)
        self._count = 0

    def store(self, data: Array, folder: Path) -> Path:
        alike = self._files[len(data), hash(data[:: len(data) // SAMPLES | 1].tobytes())]
        for file in alike:
            if _holds(file, data):
                return file
        self._count += 1
        file = folder / f"array-{self._count}.bin"
        file.write_bytes(data.data)
        alike[:] = [file, *alike[:3]]  # An array that changes a little in each launch must not cost ever more.
        return file


def _holds(file: Path, data: Array) -> bool:
    stored = np.memmap(file, np.uint8, "r")
    return all(np.array_equal(stored[at : at + PIECE], data[at : at + PIECE]) for at in range(0, len(data), PIECE))
