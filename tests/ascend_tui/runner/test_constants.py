"""`--set` and knobs in a script's own modules and headers."""

import pytest

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.runner.source import changed_modules, source_of
from ascend_tui.tuning.knobs import find_knobs
from tests.support import run_file

FILES = {
    "main.py": "import ops\nfrom lib import sizes\nCORES = 2\n"
    "print(CORES, ops.TILE, ops.DEPTH, sizes.TILE, sizes.WIDE)\n",
    "ops.py": "TILE = 128\nDEPTH = 1  # Buffers.\nCORES = 9\n",
    "lib/__init__.py": "",
    "lib/sizes.py": "from .base import UNIT\nTILE = 7\nWIDE = 2 * UNIT\n",
    "lib/base.py": "UNIT = 8\r\n",
    "k.asc": '#include "sizes.h"\nconstexpr int CORES = 8;\n',
    "sizes.h": "constexpr int TILE = 128;\n",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path.resolve()


def test_set_reaches_modules_however_they_are_imported_and_leaves_their_files(folder):
    constants = {"CORES": "3", "ops.TILE": "512", "DEPTH": "2", "UNIT": "16"}
    assert run_file(folder / "main.py", constants=constants).output == "3 512 2 7 32\n"
    assert run_file(folder / "main.py").output == "2 128 1 7 16\n"


@pytest.mark.parametrize(
    ("name", "words"), [("TILE", "say ops.TILE or lib.sizes.TILE"), ("TIEL", "no top-level constant TIEL")]
)
def test_an_unclear_name_is_refused_with_the_choices(folder, name, words):
    with pytest.raises(UsageError, match=words):
        source_of(Job(folder / "main.py", constants={name: "1"}))


def test_knobs_say_which_file_they_are_in(folder):
    knobs = {knob.name: knob for knob in find_knobs(Job(folder / "main.py"), FILES["main.py"])}
    assert list(knobs) == ["CORES", "ops.TILE", "DEPTH", "ops.CORES", "lib.sizes.TILE", "UNIT"]
    assert knobs["DEPTH"].comment == "ops.py: Buffers."


def test_set_reaches_a_header(folder):
    texts = changed_modules(Job(folder / "k.asc", constants={"TILE": "64"}))
    assert texts == {str(folder / "sizes.h"): "constexpr int TILE = 64;\n"}
