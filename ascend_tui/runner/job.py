"""What to run, and how."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Limits:
    steps: int = 5_000_000  # Per launch.
    seconds: float = 120
    source_bytes: int = 2_000_000
    output_bytes: int = 10_000_000
    combinations: int = 1000  # Per sweep.


@dataclass(frozen=True)
class CppOptions:
    more_files: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE.
    include: tuple[Path, ...] = ()
    auto_sync: bool = True


@dataclass(frozen=True)
class Job:
    script: Path
    case: str | None = None  # The `case` of `test_x.py::case`.
    args: tuple[str, ...] = ()
    constants: dict[str, str] = field(default_factory=dict)  # `--set`: the text of a literal, by name.
    platform: str | None = None
    seed: int = 0
    l2: bool = True
    replayable: bool = True  # Keep the variables and GM, which only debugging needs.
    limits: Limits = Limits()
    after: Callable[[str], None] | None = None  # Launches more in the worker, given the script's path. It is pickled.
    cpp: CppOptions = CppOptions()
    sample: int | None = None  # How many blocks of each launch to emulate.
    lowered: bool = False  # Run the C++ that the real pyasc makes of each kernel.
    lowering_log: Path | None = None  # Have the real pyasc lower each kernel too, and leave its events in this folder.
    hardware_order: bool = False  # Compute values in the order of the estimated times.
