"""Runs every command and snippet of the manual, page by page and in order, and follows every link.

A block after `<!-- file: NAME -->` is added to that file, for later commands of its page. Any other Python block is a
script, unless it starts as a key of `FRAGMENTS` does. In a `console` block, each line after a command must be printed.
"""

import json
import re
import shlex
import shutil
import textwrap
import threading
from pathlib import Path

import pytest

from ascend_tui.cli import main
from ascend_tui.commands.arguments import parse
from ascend_tui.runner.runner import Runner
from tests.support import KERNELS, ROOT, assert_clean, run_body, run_job, run_source, serious

PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FAILING = re.compile(r"missing_sync|bugs/")  # Kernels that are shown for their findings.
TENSORS = """\
x, y, z = (asc.LocalTensor(asc.float32, TPosition.VECCALC, 4096 * i, 1024) for i in range(3))
asc.duplicate(x, 1.0, 1024)
asc.duplicate(y, 2.0, 1024)
"""


def in_kernel(name, old):
    """The fragment takes the place of what `old` matches in a gallery kernel."""

    def run(code):
        text, count = re.subn(old, lambda _: code, (KERNELS / name).read_text("utf-8"), count=1, flags=re.MULTILINE)
        assert count
        return run_source(text)

    return run


def with_plain_class(code):
    """The gallery's class without its decorator, with methods that take a tile's number, as the fragment's do."""
    text = (KERNELS / "class_style.py").read_text("utf-8")
    edits = {
        r"@asc.jit\nclass": "class",
        r"z, total\):": "z, total=TOTAL):",
        r"share = asc.align_up.*?total - offset\)": "self.length = 2 * TILE; offset = asc.get_block_idx() * 2 * TILE",
        r"TOTAL = \d+": "TOTAL = 2 * CORES * TILE",
        r"self, start, count\):": "self, i, count=TILE):\n        start = i * TILE",
        r"@asc.jit\ndef add_custom.*?\n\n": code,
        r"z, TOTAL\)": "z, 2)",
    }
    for old, new in edits.items():
        text = re.sub(old, new, text, flags=re.DOTALL)
    return run_source(text)


FRAGMENTS = {
    "@asc.jit\ndef add_custom(x, y, z, tiles)": with_plain_class,
    "asc.add(z, x, y, 1000)": lambda code: run_body(TENSORS + code),
    "asc.maxs(z_local": in_kernel("prelu_scalar.py", r"^    for j in .*\n.*\n.*\n"),
    "asc.set_flag(asc.HardEvent.MTE2_V": in_kernel("bugs/missing_sync.py", r"^(?=        asc.muls)"),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Like a clone, with the files that pages speak of as the reader's own. Scripts run in this process, for speed."""
    lock = threading.Lock()

    def run(self, job, on_progress=None, on_output=None):
        with lock:
            trace = run_job(job)
        if on_output:
            on_output(trace.output)
        return trace

    for name, method in {"__init__": lambda *_, **__: None, "close": lambda _: None, "run": run}.items():
        monkeypatch.setattr(Runner, name, method)
    for name in ("XDG_STATE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kernels").symlink_to(KERNELS)
    for path in KERNELS.glob("hello.*"):
        shutil.copy(path, f"kernel{path.suffix}")
    return tmp_path


def run_command(line, capfd):
    """Gives what it printed."""
    words = shlex.split(line, comments=True)
    if words[0] == "make":
        assert re.search(rf"^{words[1]}:", (ROOT / "Makefile").read_text(), re.MULTILINE)
        assert all((ROOT / word[5:]).exists() for word in words if word.startswith("FILE="))
        return ""
    if words[0] in ("pip", "pipx"):  # `make wheel-check` installs in these ways.
        for extra in re.findall(r"\.\[(\w+)\]", " ".join(words)):
            assert f"\n{extra} = [" in (ROOT / "pyproject.toml").read_text()
        return ""
    assert words[0] == "ascend-tui", f"the test does not know how to run: {line}"
    end = next((at for at, word in enumerate(words) if word in (">", "|")), len(words))
    argv = words[1:end]
    if argv[:1] == ["sweep"]:  # One combination is enough here.
        parse(argv)
        argv = [re.sub(r"=.*,", "=", word) for word in argv]
    elif (options := parse(argv)).command is None:  # The IDE begins by running its file.
        argv = ["run", *argv] if options.file else ["learn", "--list"]
    status = main(argv)
    printed, errors = capfd.readouterr()
    assert status == bool(argv[0] == "run" and FAILING.search(line)), f"{line}\n{printed}{errors}"
    if words[end : end + 1] == [">"]:
        Path(words[end + 1]).write_text(printed, encoding="utf-8")
    return printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_and_snippet_runs(page, folder, capfd):
    for file, kind, code in BLOCK.findall(page.read_text("utf-8")):
        if file:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            with open(file, "a", encoding="utf-8") as target:
                target.write(code + "\n")
        elif kind == "sh":
            for line in filter(str.strip, code.replace("\\\n", " ").splitlines()):
                run_command(line, capfd)
        elif kind == "console":
            for part in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                line, *expected = part.splitlines()
                printed = run_command(line, capfd)
                assert [each for each in expected if each.strip(". ") not in printed] == []
        elif kind == "python":
            start = textwrap.dedent(code)
            assert_clean(next((run for key, run in FRAGMENTS.items() if start.startswith(key)), run_source)(code))
        elif kind == "json":
            assert json.loads(code)
        else:
            assert kind == "text", f"give this {kind} block a file, and a command that runs it:\n{code}"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("        in_queue.free_tensor(x_local)\n", "", "queue-misuse"),
        ("asc.get_block_idx() * length", "0", "cross-core-race"),
        ("TILE * 4", "TILE", "out-of-bounds"),
    ],
)
def test_the_first_kernel_breaks_as_its_page_says(old, new, code):
    page = (ROOT / "docs/first-kernel.md").read_text("utf-8")
    script = "\n".join(text for file, _, text in BLOCK.findall(page) if file)
    assert serious(run_source(script.replace(old, new)))[0] == code
    assert f"| `{code}`" in page


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
