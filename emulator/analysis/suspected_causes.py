"""Common causes of a wrong result that show in a launch's accesses alone, without the values that were expected."""

from collections.abc import Iterator

import numpy as np

from emulator.trace.accesses import array_accesses, written_arrays
from emulator.trace.model import Launch, Trace

LAST_LAUNCHES = 4  # Those that are looked at.


def is_wrong_result(trace: Trace) -> bool:
    """The host checked what its launches gave, and failed: by an assertion in Python, or by its status in C++."""
    failure = trace.failure
    said = ("AssertionError", "the program exited with")
    return bool(trace.launches and failure and (failure.mismatch or failure.message.startswith(said)))


def wrong_offsets(launch: Launch) -> Iterator[str]:
    """For each input of which the cores read too little, because they start in the wrong places."""
    for index, source in enumerate(launch.arrays):
        reads, size = array_accesses(launch, index).reads(), source.dtype.itemsize
        cores, first = np.unique(launch.core[reads.step], return_index=True)
        if len(cores) < 2 or index in written_arrays(launch):
            continue
        gaps = set(np.diff(reads.address[first]).tolist())
        span = int(reads.end[launch.core[reads.step] == cores[0]].max() - reads.address.min())
        if not span * (len(cores) - 1) < source.nbytes <= span * len(cores) or 2 * span > source.nbytes + span // 2:
            continue
        if gaps == {0}:
            yield (
                f"every core reads the same {span // size:,} elements of {source.name}, and none"
                " the rest: add api::get_block_idx() times that length to the offset"
            )
        elif size > 1 and gaps == {span // size} and launch.language.name == "cpp":
            yield (
                f"each core reads {span // size:,} elements of {source.name}, and starts only as many bytes after the"
                " one before: adding to a GM_ADDR counts bytes, so cast it first, as in (__gm__ half*)x + offset"
            )


def suspected_cause(trace: Trace) -> str:
    """For a wrong result whose elements are not known, as when a C++ host compares them. It may be empty."""
    launches = [each for each in trace.launches[-LAST_LAUNCHES:] if each.finished] * is_wrong_result(trace)
    for launch in launches:
        for cause in wrong_offsets(launch):
            return launch.language.message(cause)
    if launches and launches[-1].arrays and not written_arrays(launches[-1]):
        return f"{launches[-1].kernel} writes nothing to GM: check that its loop runs, and that each length is set"
    return ""
