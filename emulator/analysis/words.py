"""How explanations name pipes, steps and lines. Their text is plain, and may hold the user's names."""

from pathlib import PurePath

from emulator.isa.hardware import Pipe
from emulator.isa.sync import QueueCall, Sync, event_name
from emulator.trace.model import Launch

PIPE_NAMES = {pipe: pipe.name for pipe in Pipe} | {Pipe.S: "Scalar", Pipe.V: "Vector", Pipe.M: "Cube"}


def spelled(launch: Launch, name: str) -> str:
    """A call as the kernel's language writes it."""
    return launch.language.call(name)


def call_name(launch: Launch, step: int) -> str:
    """As in `add`, `deque in_x #3` or `wait_flag MTE2_V 0`."""
    instruction = launch.instruction_at(step)
    words = [spelled(launch, instruction.name)]
    if isinstance(instruction, QueueCall):
        words += [instruction.buffer.owner, f"#{launch.tile[step]}" if launch.tile[step] >= 0 else ""]
    elif isinstance(instruction, Sync):
        words.append(event_name(instruction.event) if instruction.event else "")
        words.append("" if instruction.flag_id is None or instruction.name == "sync_all" else str(instruction.flag_id))
        if instruction.name == "pipe_barrier":
            words.append("PIPE_ALL" if len(instruction.before) > 1 else f"PIPE_{instruction.pipe.name}")
    return " ".join(filter(None, words))


def line_name(launch: Launch, step: int, seen_from: int) -> str:
    """`line 24`, with the file and the core where they are not those of the step `seen_from`."""
    site = launch.site_at(step)
    same_file = site.file == launch.site_at(seen_from).file
    line = f"line {site.line}" if same_file else f"{PurePath(site.file).name}:{site.line}"
    core = int(launch.core[step])
    return line if core == launch.core[seen_from] else f"{line} on {launch.core_name(core)}"


def call_at(launch: Launch, step: int, seen_from: int) -> str:
    return f"{call_name(launch, step)} at {line_name(launch, step, seen_from)}"


def bytes_text(size: float) -> str:
    """As in `1.5 MiB`."""
    scale = min(3, max(0, int(size).bit_length() - 1) // 10)
    return f"{size / 1024**scale:,.{int(scale > 0)}f} {('bytes', 'KiB', 'MiB', 'GiB')[scale]}"


def cycles_text(cycles: int) -> str:
    return f"{cycles:,} cycle{'' if cycles == 1 else 's'}"
