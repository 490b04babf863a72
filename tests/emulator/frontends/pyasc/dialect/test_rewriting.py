"""Rewritten code keeps Python's meaning and its line numbers, whatever it is written in."""

import argparse
import ast
import dataclasses
import difflib
import sys
import textwrap
import types
import warnings

import pytest

from emulator.frontends.pyasc.dialect.function_facts import Body
from emulator.frontends.pyasc.dialect.rewrite import rewrite
from emulator.frontends.pyasc.dialect.source import definition
from emulator.trace.values import Action
from tests.emulator.frontends.pyasc.dialect.probing import Probe, values_of
from tests.support import run_file, run_source, serious

# Plain methods, which may be any Python. Each `value` must give what it gives on the host.
PLAIN = {
    "closures": """
        def value(self):
            count = 0
            def add(k, *, twice=False):
                nonlocal count
                count += k * (2 if twice else 1)
            for k in (1, 2):
                add(k, twice=k > 1)
            return count + (lambda k=3: k and count)()
    """,
    "decorators": """
        @staticmethod
        @functools.lru_cache
        def fib(k):
            return k if k < 2 else Op.fib(k - 1) + Op.fib(k - 2)
        def value(self):
            def twice(function):
                return lambda: 2 * function()
            @twice
            def inner() -> int:
                return self.fib(9)
            return inner()
    """,
    "walrus": """
        def value(self):
            found = [y for k in range(6) if (y := k * k) > 3 and (z := y) < 20]
            while (last := found.pop()) > 9 or not found:
                pass
            return last + z
    """,
    "match": """
        def value(self):
            total = 0
            for item in ([1, 2, 3], {"a": 4, "b": 5}, 6, None):
                match item:
                    case [first, *rest] if first > 0:
                        total += len(rest)
                    case {"a": a, **others}:
                        total += a + len(others)
                    case int() as whole:
                        total -= whole
                    case _:
                        total *= 7
            return total
    """,
    "try": """
        def fail(self):
            raise KeyError(3)
        def value(self):
            try:
                self.fail()
            except (ValueError, KeyError) as error:
                result = error.args[0]
            else:
                result = 0
            finally:
                extra = 1
            del extra
            return result
    """,
    "generators": """
        @contextlib.contextmanager
        def opened(self):
            yield 4
        def numbers(self):
            sent = yield 1
            yield from range(3)
            return sent
        def value(self):
            with self.opened() as a, self.opened() as b:
                with self.opened() as c:
                    return sum(self.numbers()) + a + b + c + max(k for k in self.numbers())
    """,
    "classes": """
        __hidden = 2
        def value(self):
            class Inner(Op):
                def size(self):
                    return super().__sizeof__() > 0
            __local = self.__hidden
            return Inner().size() + __local + len(f"{__local!r:>{__local + 1}}") + len(super().__repr__()[:1])
    """,
    "shadowed builtins": """
        def value(self, min=lambda *all: 7, range=lambda k: [k]):
            for k in range(5):
                sum = min(k, 1)
            return sum + k + int("11", base=2) + max([], default=1) + round(2.567, 1).is_integer()
    """,
    "one-liners": """
        def value(self): a = 1; b = a + 1; return -2 ** b // 3 % 5 if not a > b else 0
    """,
}
if sys.version_info >= (3, 11):
    PLAIN["exception groups"] = """
        def value(self):
            try:
                raise ExceptionGroup("all", [KeyError(2)])
            except* KeyError as group:
                result = len(group.exceptions)
            return result
    """
if sys.version_info >= (3, 12):
    PLAIN["type parameters"] = """
        def value[T](self, k: T = 4) -> T:
            type Size = int
            def same[U](item: U) -> U:
                return item
            return same(k) + len(T.__name__)
    """


def stack_depths(trace):
    """The depth of the debugger's stack after each entry of the log."""
    log, depth = trace.launches[0].log, 0
    for note in log.note:
        depth += {Action.ENTER: 1, Action.LEAVE: -1}.get(log.notes[note].action, 0)
        yield depth


@pytest.mark.parametrize("name", PLAIN)
def test_plain_code_keeps_its_meaning(name):
    top = "import contextlib, functools\nclass Op:\n" + textwrap.indent(textwrap.dedent(PLAIN[name]), "    ")
    host = {}
    exec(top, host)
    trace = run_source(Probe.of(name, f"{top}\n---\nout.set_value(0, Op().value())\n").source)
    assert (trace.failure, trace.findings) == (None, [])
    assert values_of(trace)[0] == host["Op"]().value()
    assert [*stack_depths(trace)][-1] == 0


@pytest.mark.parametrize("name", PLAIN)
def test_the_same_code_runs_under_jit_with_notes_only(name):
    methods = textwrap.dedent(PLAIN[name]).replace("\ndef value", "\n@asc.jit\ndef value")
    top = "import contextlib, functools\nclass Op:\n" + textwrap.indent(methods, "    ")
    host = {"asc": types.SimpleNamespace(jit=lambda function: function)}
    exec(top, host)
    trace = run_source(Probe.of(name, f"{top}\n---\nout.set_value(0, Op().value())\n").source)
    assert (trace.failure, serious(trace)) == (None, [])
    assert values_of(trace)[0] == host["Op"]().value()


@pytest.mark.parametrize("module", [argparse, dataclasses, difflib], ids=lambda module: module.__name__)
def test_a_library_can_be_rewritten_both_ways(module):
    owners = [module, *(each for each in vars(module).values() if isinstance(each, type))]
    functions = [each for owner in owners for each in vars(owner).values() if isinstance(each, types.FunctionType)]
    found = [(each.__code__, *tree) for each in functions[::3] if (tree := definition(each))]
    assert len(found) > 10
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for code, node, owner in found:
            lines = {each.lineno for each in ast.walk(node) if hasattr(each, "lineno")}
            for constexpr in (None, frozenset()):
                new = rewrite(Body(node, code, constexpr), owner, frozenset(), {}, False)
                assert (new.co_name, new.co_freevars, new.co_argcount) == (
                    code.co_name,
                    code.co_freevars,
                    code.co_argcount,
                )
                assert {line for _, _, line in new.co_lines() if line} <= lines | {line for *_, line in code.co_lines()}


HELPERS = """# 辅助函数
import asc

@asc.jit
def 写入(输出, 位置):
\t总数 = 0
\tfor 序号 in range(位置):
\t\t总数 += 序号
\t输出.set_value(
\t\t位置,
\t\t总数,
\t)
"""


def test_another_file_with_crlf_tabs_and_chinese_names(tmp_path):
    (tmp_path / "helpers.py").write_bytes(HELPERS.replace("\n", "\r\n").encode())
    source = Probe.of("main", "import helpers\n---\nhelpers.写入(out, n)\n").source
    (tmp_path / "main.py").write_bytes(b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())
    trace = run_file(tmp_path / "main.py")
    assert values_of(trace)[5] == 10
    [finding] = trace.findings
    assert (finding.file, finding.line) == (str(tmp_path / "helpers.py"), 6)
    assert finding.help == "write `总数 = asc.number(0, asc.int32)`"
    launch = trace.launches[0]
    site = launch.sites[launch.site[-1]]
    assert (site.function, site.line, site.end_line) == ("写入", 9, 12)


def line_of(source, mark):
    return next(number for number, line in enumerate(source.splitlines(), 1) if mark in line)


@pytest.mark.parametrize(
    "text",
    [
        "k = (n +\n     missing)  # here",
        "for i in range(n):\n    if i > 2 and missing:  # here\n        pass",
        "def inner():\n    return [][0]  # here\ninner()",
        "while n // (n - 5):  # here\n    pass",
        "class Op:\n    def run(self):\n        yield self.missing  # here\n---\nlist(Op().run())",
    ],
)
def test_an_exception_is_at_its_own_line(text):
    source = Probe.of("failing", text + "\n").source
    assert run_source(source).failure.frames[-1][1] == line_of(source, "# here")


def test_steps_are_at_their_own_lines_in_nested_functions_and_generators():
    source = Probe.of(
        "steps",
        textwrap.dedent("""
            class Op:
                def passes(self, out):
                    out.set_value(0, 1)  # first
                    yield
                    out.set_value(2, 1)  # third
            ---
            def inner():
                out.set_value(1, 1)  # second
            for _ in Op().passes(out):
                inner()
            out.set_value(3, 1)  # fourth
        """),
    ).source
    launch = run_source(source).launches[0]
    lines = [launch.sites[site].line for site in launch.site[-4:]]
    assert lines == [line_of(source, f"# {mark}") for mark in ("first", "second", "third", "fourth")]


def test_an_except_does_not_swallow_a_stop():
    trace = run_source(Probe.of("stop", "try:\n    asc.inline('x')\nexcept Exception:\n    pass\n").source)
    assert trace.failure.is_finding


def test_endless_recursion_is_a_short_failure():
    trace = run_source(Probe.of("deep", "@asc.jit\ndef down(k):\n    down(k)\n---\ndown(n)\n").source)
    assert trace.failure.message.startswith("RecursionError")


def test_plain_functions_are_themselves_again_after_a_launch():
    text = "class Op:\n    def half(self, k):\n        return k // 2\nCODE = Op.half.__code__\n---\nOp().half(n)\n"
    trace = run_source(Probe.of("restored", text).source + "assert Op.half.__code__ is CODE\n")
    assert trace.failure is None


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("kernel = asc.jit(lambda x, n, f: None)", "must be a plain `def` in a file"),
        ("@asc.jit\nclass kernel:\n    pass", "launch a jit function that builds kernel()"),
        ("@asc.jit\n@staticmethod\ndef kernel(x, n, f):\n    pass", "goes directly on a function"),
    ],
)
def test_what_cannot_be_a_kernel_says_why(top, words):
    assert words in run_source(Probe.of("bad", f"{top}\n---\n").source).failure.message


@pytest.mark.parametrize("alias", ["from asc.adv import register_matmul as reg", "reg = asc.adv.register_matmul"])
def test_register_matmul_makes_a_launch_mixed_under_any_name(alias):
    source = f"import asc\n{alias}\n@asc.jit\ndef kernel():\n    if False:\n        reg()\nkernel[1]()"
    assert [core.cube for core in run_source(source).launches[0].cores] == [True, False, False]
