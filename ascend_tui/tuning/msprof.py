"""Reads the PipeUtilization.csv that `msprof op` writes on a device, and pairs it with our estimate."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from ascend_tui.errors import UsageError
from ascend_tui.tuning.profiler_export import UNITS, utilization_rows
from emulator.isa.hardware import Pipe
from emulator.timing.overhead import chip_cores
from emulator.trace.model import Launch, Trace

MAX_BYTES = 50_000_000
MAX_FILES = 100
ALIASES = {"aic_mac_time": "aic_cube_time", "aicore_time": "aic_time"}  # As `msprof` calls them, without `op`.
Row = Mapping[str, Any]


@dataclass(frozen=True)
class Profile:
    """Of one launch."""

    path: Path
    rows: list[dict[str, str]]  # One for each core, by column name without its unit.
    info: dict[str, str]  # The row of the OpBasicInfo.csv beside it, if there is one.

    @property
    def blocks(self) -> int:
        return len({row.get("block_id") for row in self.rows})


class Pair(NamedTuple):
    name: str  # "task", "slowest core", "mean core", or empty for a pipe.
    kind: str  # "aic" or "aiv"; empty for the whole launch.
    pipe: Pipe | None
    estimated: float  # In microseconds.
    measured: float


def _column(name: str) -> str:
    name = re.sub(r"\s*\((us|μs|µs)\)", "", name.strip().lower())
    return ALIASES.get(name, name)


def _read_table(path: Path) -> list[dict[str, str]]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
        reader = csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig", "replace"), newline=""))
        names = [_column(name) for name in next(reader, [])]
        return [dict(zip(names, map(str.strip, row), strict=False)) for row in reader if any(map(str.strip, row))]
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except csv.Error as error:
        raise UsageError(f"{path} is no CSV file: {error}") from None


def _times(rows: Iterable[Row], column: str) -> list[float]:
    """Raises ValueError. The profiler writes NA in the columns of the other kind of core."""
    times = [float(row[column]) for row in rows if row.get(column, "") not in ("", "NA", "N/A")]
    if not all(0 <= time < math.inf for time in times):
        raise ValueError
    return times


def read_profiles(place: Path) -> list[Profile]:
    """From one file, or from all in a folder and below it. Raises UsageError."""
    if not place.exists():
        raise UsageError(f"--profile {place}: there is no such folder")
    paths = [place] if place.is_file() else sorted(filter(Path.is_file, place.rglob("PipeUtilization*.csv")))
    if not paths:
        raise UsageError(f"{place} holds no PipeUtilization.csv; `msprof op ./program` writes one into OPPROF_*")
    if len(paths) > MAX_FILES:
        raise UsageError(
            f"{place} holds {len(paths):,} profiles, and the limit is {MAX_FILES}; name one of its folders"
        )
    profiles = []
    for path in paths:
        rows = _read_table(path)
        beside = sorted(filter(Path.is_file, path.parent.glob("OpBasicInfo*.csv")))
        info = next(iter(_read_table(beside[0])), {}) if beside else {}
        columns = [name for name in (rows[0] if rows else ()) if re.fullmatch(r"ai[cv]_(\w+_)?time", name)]
        checked = [(rows, column) for column in columns] + [([info], "task duration"), ([info], "current freq")]
        found = False
        for table, column in checked:
            try:
                found |= bool(_times(table, column)) and table is rows
            except ValueError:
                raise UsageError(f"{path if table is rows else beside[0]}: {column} holds what is no time") from None
        if not found:
            raise UsageError(f"{path} has no rows with times such as aiv_vec_time(us): it is no PipeUtilization.csv")
        for launch in dict.fromkeys(row.get("launch") for row in rows):  # Our own --csv has that column.
            profiles.append(Profile(path, [row for row in rows if row.get("launch") == launch], info))
    return profiles


def launch_for(profile: Profile, trace: Trace, taken: list[int]) -> int:
    """The first launch that is most like it, by its kernel's name and then its blocks. Those `taken` come last."""
    name = profile.info.get("op name") or profile.rows[0].get("kernel", "")

    def likeness(index: int) -> tuple[bool, ...]:
        launch = trace.launches[index]
        return launch.kernel.partition("<")[0] in name, launch.blocks == profile.blocks, index not in taken

    return max(range(len(trace.launches)), key=likeness)


def pairs(profile: Profile, launch: Launch) -> Iterator[Pair]:
    """What both have, with pipes as means over the cores of each kind."""
    ours = [{_column(name): value for name, value in row.items()} for row in utilization_rows(launch)]
    if task := _times([profile.info], "task duration"):
        yield Pair("task", "", None, launch.schedule.time_us, task[0])
    if cores := [time for kind in UNITS for time in _times(profile.rows, f"{kind}_time")]:
        longest = max(time for kind in UNITS for time in _times(ours, f"{kind}_time"))
        in_one_round = launch.blocks <= chip_cores(launch)  # Otherwise a row is one turn of a core.
        yield Pair("slowest core", "", None, launch.schedule.core_time_us if in_one_round else longest, max(cores))
    for kind, units in UNITS.items():
        for unit, pipe in {"": None, **units}.items():
            column = f"{kind}_{unit}_time".replace("__", "_")
            estimated, measured = _times(ours, column), _times(profile.rows, column)
            if measured and (any(estimated) or any(measured)):
                yield Pair(
                    "" if pipe is not None else "mean core", kind, pipe, fmean(estimated or [0]), fmean(measured)
                )


def differences(profile: Profile, launch: Launch) -> Iterator[str]:
    """Signs that the two are not the same launch on the same chip."""
    if "block_id" in profile.rows[0] and profile.blocks != launch.blocks:
        yield f"the profile has {profile.blocks:,} blocks and the launch {launch.blocks:,}"
    if (mhz := _times([profile.info], "current freq")) and mhz[0] != launch.chip.mhz:
        chip = launch.chip
        yield f"the device ran at {mhz[0]:,.0f} MHz and {chip.name} at {chip.mhz:,}; choose a chip with --platform"
