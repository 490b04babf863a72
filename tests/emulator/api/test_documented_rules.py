"""Small programs written from Huawei's API pages. The `# fault:` marks are model-labelled; none has run on a device.

A marked line gets that code. A file without marks is clean, and its own assertions hold.
"""

import importlib.util
from pathlib import Path

import pytest

from tests.emulator.checks.faults.test_cases import marks
from tests.support import run_body, run_file, serious

CASES = sorted((Path(__file__).parent / "cases").glob("*.py"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_emulator_agrees_with_the_page(path):
    if "import torch" in path.read_text(encoding="utf-8") and not importlib.util.find_spec("torch"):
        pytest.skip("needs torch")
    trace, marked = run_file(path, replayable=False), marks(path)
    assert marked <= {(finding.line, finding.code) for finding in trace.findings}
    others = [finding for finding in trace.findings if finding.line not in dict(marked) and finding.severity != "note"]
    assert (others, trace.failure) == ([], None)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("p = asc.TPipe(); p.init_spm_buffer(z_gm, {}); p.write_spm_buffer(a, 64, 0)|256|128", "out-of-bounds"),
        (
            "asc.whole_reduce_max(b, a, 64, 1, 1, 1, 8); asc.get_reduce_repeat_max_min_spr(asc.{})|float32|half",
            "bad-dtype",
        ),
        (
            "s = [asc.SliceInfo(0, 7, 0, 1, 8), asc.SliceInfo(0, 3, 0, {}, 4)]; asc.data_copy(b, x_gm, s, s, 2)|1|2",
            "bad-parameter",
        ),
        (
            "asc.set_atomic_add(asc.{}); asc.data_copy(z_gm, a, asc.Nz2NdParamsFull(1, 2, 16, 1, 2, 16, 1))"
            "; asc.set_atomic_none()|float32|half",
            "bad-dtype",
        ),
        (
            "t = asc.TransposeParamsExt(0, 0, 16, {}, asc.TransposeType.TRANSPOSE_ND2ND_B16); h = asc.half"
            "; w = b[200:].reinterpret_cast(asc.uint8)"
            "; asc.transpose(b.reinterpret_cast(h), a.reinterpret_cast(h), w, t)|16|8",
            "bad-parameter",
        ),
    ],
)
def test_limits_of_the_api_pages_from_both_sides(body, code):
    body, allowed, refused = body.split("|")
    assert [
        serious(run_body("asc.data_copy(a, x_gm, 256); fence()\n" + body.format(each))) for each in (allowed, refused)
    ] == [[], [code]]


def test_a_right_shift_rounds_if_asked():
    body = """
    t = a.reinterpret_cast(asc.int16)
    for at, value in enumerate((17, 15, -17, 32767)):
        t.set_value(at, value)
    asc.shift_right(t, t, 5, 4, 1, asc.UnaryRepeatParams(), True, True)
    print([int(t.get_value(at)) for at in range(4)])
    """
    assert run_body(body).output == "[1, 0, -1, 1024]\n"
