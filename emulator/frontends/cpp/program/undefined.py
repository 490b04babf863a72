"""What goes wrong in a kernel's plain C++: undefined behaviour, assertions, endless loops and crashes."""

import signal
from typing import NoReturn

from emulator.frontends.cpp.program import host
from emulator.machine.core import running
from emulator.machine.guards import report as in_launch
from emulator.machine.guards.report import report

STACK_OVERFLOW = -1  # In place of a fault's address.
NULL_PAGE = 4096
SIGNALS = {
    signal.SIGFPE: ("divides an integer by zero", "check the divisor"),
    signal.SIGABRT: ("aborts", "the output may say why, as for an exception that nothing caught"),
    signal.SIGILL: ("reaches code that cannot run", "check that each function returns a value"),
    signal.SIGTRAP: ("reaches code that cannot run", "check that each function returns a value"),
}


def stop(code: str, message: str, help: str) -> NoReturn:
    (in_launch.stop if running else host.stop)(code, message, help)


def who() -> str:
    return running.core.name if running else "the program"


def unsupported(name: str) -> NoReturn:
    stop("unsupported", f"{name} is not emulated", "docs/api.md lists the names that are")


def second_caller(caller: str) -> NoReturn:
    help = "call acl and launch kernels in the program's own process, from one thread at a time"
    stop("unsupported", f"acl calls and launches from {caller} are not emulated", help)


def _type(name: str) -> str:
    """Clang writes `'int32_t' (aka 'int')`."""
    return name.split("'")[1]


def overflow(kind: str, left: int | None, sign: str, right: int | None) -> None:
    what = "this arithmetic" if left is None or right is None else f"{left:,} {sign} {right:,}"
    help = "that is undefined for a signed type: cast an operand to int64_t first"
    report("integer-overflow", f"{what} does not fit {_type(kind)}", help)


def division(kind: str, left: int | None, right: int | None) -> NoReturn:
    if right:
        stop("integer-overflow", f"{left:,} / {right:,} does not fit {_type(kind)}", "cast an operand to int64_t first")
    stop("undefined-behaviour", f"{who()} divides {left:,} by zero", "check the divisor, which may be a length of 0")


def shift(kind: str, width: int, bits: int) -> None:
    help = "shift by less than the width; write 1ULL for a 64-bit one"
    report("undefined-behaviour", f"this shifts {_type(kind)}, which has {width} bits, by {bits:,}", help)


def index(kind: str, value: int) -> NoReturn:
    stop("out-of-bounds", f"index {value:,} is outside an array of type {_type(kind)}", "make the array longer")


def missing_return() -> NoReturn:
    stop("undefined-behaviour", "this function ends without returning a value", "return one on every path")


def assertion(condition: str, message: str) -> NoReturn:
    said = f": {message.strip()}" if message.strip() else ""
    stop(
        "assertion",
        f"`{condition}` is false on {running.core.name if running else 'the host'}{said}",
        "step back from here" if running else "print the values that it tests, as host code has no steps",
    )


def endless_loop(passes: int) -> NoReturn:
    stop(
        "endless-loop",
        f"{who()} has made {passes:,} passes of a loop without one instruction",
        "check that the loop's condition can become false; --max-steps raises this limit too",
    )


def crash(number: int, address: int) -> NoReturn:
    if number in SIGNALS:
        what, help = SIGNALS[signal.Signals(number)]
    elif address == STACK_OVERFLOW:
        what, help = "overflows its stack", "look for a recursion without an end, or a very large local array"
    else:
        what = f"dereferences {'a null pointer' if address in range(1, NULL_PAGE) else 'an invalid pointer'}"
        help = "check where the pointer comes from, and each index on this line"
    stop("crash", f"{who()} {what} ({signal.Signals(number).name})", help)
