"""`--sample`: which blocks of a launch are emulated, and what the user is told about the rest."""

from emulator.trace.finding import Finding
from emulator.trace.model import Failure, Launch

# These follow from data that the other blocks never wrote: in the launch itself, and in those after it.
INCOMPLETE_OUTPUT = frozenset({"unwritten-output"})
INCOMPLETE_INPUT = frozenset({"uninitialized", "not-finite"})


def chosen_blocks(blocks: int, count: int | None) -> tuple[int, ...]:
    """Evenly spread, with the first and the last. None are chosen if all would be."""
    if count is None or (count := max(2, count)) >= blocks:
        return ()
    return tuple(round(index * (blocks - 1) / (count - 1)) for index in range(count))


def sample_note(launch: Launch) -> Finding:
    *first, last = launch.sample
    which = f"blocks {', '.join(map(str, first))} and {last}" if len(first) < 4 else f"{len(first) + 1} blocks"
    message = (
        f"only {which} of {launch.blocks:,} were emulated: the outputs of {launch.kernel} are incomplete,"
        " and its times are estimated for all blocks"
    )
    site = launch.site_at(0)
    return Finding(
        "sampled", "note", message, "run without --sample to check the results", site.file, site.line, step=0
    )


def not_checked_note(failure: Failure, script: str) -> Finding:
    file, line, _ = failure.frames[-1] if failure.frames else (script, 1, "")
    reason = failure.message.partition("\n")[0].rstrip(": ")
    message = f"the results are not checked: the outputs are incomplete, and the run ended here ({reason})"
    return Finding("not-checked", "note", message, "run without --sample to check them", file, line)
