"""The command line's grammar."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from ascend_tui import __version__
from ascend_tui.errors import UsageError
from ascend_tui.runner.job import CppOptions, Job, Limits
from emulator.frontends.languages import is_cpp
from emulator.isa.chips import CHIPS

T = TypeVar("T", int, float)
COMMANDS = {
    "learn": "take the course: checked exercises, from hello to a tuned matmul",
    "doc": "explain a call, a finding's code or a term",
    "run": "run a script, and print its charts and findings",
    "sweep": "run every combination of values for some constants, and rank them",
    "compare": "run two scripts and print what changed, or check one against a device's profile",
    "new": "start a kernel from the gallery or an msopgen definition, or a script that drives an operator project",
    "lower": "print the Ascend C that the real pyasc makes of a script",
}
SPEC_HELP = "stop at a line (42), stage (CopyIn), pipe (MTE2), call (exp), 'write z[5]', nan or finding; then 'if EXPR'"


def _positive(kind: Callable[[str], T]) -> Callable[[str], T]:
    def number(text: str) -> T:
        value = kind(text)
        if not 0 < value < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
        return value

    return number


def _platform(text: str) -> str:
    for name in CHIPS:
        if name.lower().replace("-", "_").removeprefix("ascend") == text.lower().replace("-", "_").removeprefix(
            "ascend"
        ):
            return name
    raise argparse.ArgumentTypeError(f"there is no platform {text}; there are {', '.join(CHIPS)}")


def _setting(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not all(map(str.isidentifier, name.split("."))) or not value:
        raise argparse.ArgumentTypeError(f"{text} is not NAME=VALUE")
    return name, value


def _define(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?", text):
        raise argparse.ArgumentTypeError(f"{text} is not NAME or NAME=VALUE")
    return text


def _add_cpp_options(parser: argparse.ArgumentParser, takes_files: bool) -> None:
    add = parser.add_argument_group("Ascend C++").add_argument
    if takes_files:
        add("more_files", type=Path, nargs="*", default=[], metavar="MORE.cpp", help="the program's other source files")
    add("-D", dest="defines", type=_define, action="append", default=[], metavar="NAME[=VALUE]", help="define a macro")
    add("-I", dest="include", type=Path, action="append", default=[], metavar="DIR", help="look for headers there")
    add("--auto-sync", choices=("on", "off"), default="on", help="the compiler's own synchronisation (default: on)")


def _add_script_options(parser: argparse.ArgumentParser, values: str) -> None:
    add = parser.add_argument_group("the script (its own arguments follow --)").add_argument
    add(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar=f"NAME={values}",
        help="replace a top-level constant of the script, or of one of its own modules",
    )
    add("--platform", type=_platform, metavar="NAME", help="the chip, in place of the script's choice")
    add("--seed", type=int, default=0, metavar="N", help="for random generators (default: 0)")
    add("--hardware-order", action="store_true", help="compute values in estimated time order, to see a race's numbers")
    add("--sample", type=_positive(int), metavar="N", help="emulate N blocks of each launch, and estimate the whole")
    add("--no-l2", action="store_true", help="estimate times without the L2 cache")
    add = parser.add_argument_group("limits").add_argument
    for flag, kind, default, what in (
        ("--max-steps", int, Limits.steps, "steps per launch"),
        ("--timeout", float, Limits.seconds, "seconds per run"),
        ("--max-source", int, Limits.source_bytes, "bytes of the script"),
        ("--max-output", int, Limits.output_bytes, "bytes that it prints"),
        ("--max-combinations", int, Limits.combinations, "combinations per sweep"),
    ):
        add(flag, type=_positive(kind), default=default, metavar="N", help=f"{what} (default: {default:,})")
    parser.add_argument("--ascii", action="store_true", help="draw charts in plain ASCII")


def _add_learn_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", nargs="?", help="an exercise's name or number (default: the first not yet passed)")
    add("--lang", choices=("en", "zh"), help="English or Chinese (default: as you last opened the course)")
    add("--cpp", action="store_true", help="in Ascend C++, and not in Python")
    add("--ascii", action="store_true", help="draw in plain ASCII")
    add = parser.add_argument_group("without the IDE").add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="print the exercises, and which are passed")
    add("--start", action="store_true", help="print the file to start from")
    add("--hint", action="store_true", help="print one more hint")
    add("--solution", action="store_true", help="print the solved file")
    add("--check", type=Path, metavar="FILE", help="check a file; the exit status is 0 for a pass, else 1")


def _parser(command: str | None) -> argparse.ArgumentParser:
    if command:
        parser = argparse.ArgumentParser(f"ascend-tui {command}", description=COMMANDS[command])
    else:
        parser = argparse.ArgumentParser(
            "ascend-tui",
            usage=f"%(prog)s [FILE] [options]\n       %(prog)s {{{','.join(COMMANDS)}}} ...",
            description="Step through a pyasc or Ascend C++ kernel on an emulated AI Core. Opening a file runs it.",
            epilog="commands (each has --help):\n" + "\n".join(f"  {name:<9}{what}" for name, what in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    add = parser.add_argument
    if command == "doc":
        add("name", metavar="NAME", nargs="+", help="such as data_copy, DataCopy, race or MTE2")
        add("--ascii", action="store_true", help="draw in plain ASCII")
        return parser
    if command == "learn":
        _add_learn_options(parser)
        return parser
    if command == "new":
        add(
            "template",
            metavar="TEMPLATE|OP.json|OP_FOLDER",
            help="a gallery name such as softmax, or an operator's definition or folder",
        )
        add(
            "-o",
            "--output",
            metavar="FILE|FOLDER/",
            help="where to write it, overwriting nothing; with OP.json, FOLDER/ gets a C++ project",
        )
        return parser
    if command == "compare":
        add("before", metavar="BEFORE.py")
        add("after", metavar="AFTER.py", nargs="?")
        add("--profile", type=Path, metavar="DIR", help="in place of AFTER.py: what `msprof op` measured on a device")
    else:
        add("file", metavar="FILE", nargs=None if command else "?", help="a .py or .asc file, or test_x.py::case")
    if command in (None, "run"):
        add("-b", "--break", dest="breakpoints", action="append", default=[], metavar="SPEC", help=SPEC_HELP)
        add("--lowered", action="store_true", help="run the C++ that the real pyasc makes of each Python kernel")
    if command is None:
        add("--no-watch", action="store_true", help="do not re-run when the file is saved")
        add("--version", action="version", version=f"%(prog)s {__version__}")
    if command in ("run", "sweep"):
        add("--json", type=Path, metavar="OUT", help="write the report as JSON")
    if command == "run":
        add("-p", "--print", dest="expressions", action="append", default=[], metavar="EXPR", help="print at each stop")
        add("--watch", action="store_true", help="run again on each save, and print what changed")
        add("--trace", type=Path, metavar="OUT", help="write a Chrome trace, for Perfetto or MindStudio Insight")
        add("--csv", type=Path, metavar="DIR", help="write the pipes' utilisation and the cycles per line")
    if command != "lower":
        _add_cpp_options(parser, takes_files=command != "compare")
    _add_script_options(parser, "V1,V2" if command == "sweep" else "VALUE")
    return parser


def parse(argv: Sequence[str]) -> argparse.Namespace:
    split = argv.index("--") if "--" in argv else len(argv)
    command = argv[0] if argv and argv[0] in COMMANDS else None
    options = _parser(command).parse_intermixed_args(argv[bool(command) : split])
    options.command, options.script_args = command, tuple(argv[split + 1 :])
    return options


def job_of(options: argparse.Namespace, file: str) -> Job:
    script, is_case, case = file.partition("::")
    given = vars(options)
    if given.get("lowered") and is_cpp(Path(script)):
        raise UsageError(f"{Path(script).name} is Ascend C already; --lowered is for Python kernels")
    return Job(
        Path(script),
        case if is_case else None,
        options.script_args,
        dict(options.set),
        options.platform,
        options.seed,
        not options.no_l2,
        limits=Limits(
            options.max_steps, options.timeout, options.max_source, options.max_output, options.max_combinations
        ),
        cpp=CppOptions(
            tuple(given.get("more_files", ())),
            tuple(given.get("defines", ())),
            tuple(given.get("include", ())),
            given.get("auto_sync") != "off",
        ),
        sample=options.sample,
        lowered=given.get("lowered", False),
        hardware_order=options.hardware_order,
    )


def grid_of(options: argparse.Namespace) -> dict[str, list[str]]:
    grid: dict[str, list[str]] = {}
    for name, text in options.set:
        values = [value.strip() for value in text.split(",")]
        if "" in values:
            raise UsageError(f"{name}={text} has an empty value")
        grid.setdefault(name, []).extend(values)
    return grid
