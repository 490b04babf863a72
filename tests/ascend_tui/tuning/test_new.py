import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascend_tui.errors import UsageError
from ascend_tui.tuning.msopgen_json import DTYPES
from ascend_tui.tuning.scaffold import new
from tests.support import KERNELS, run_file, serious

OPERATORS = sorted(Path(__file__).with_name("operators").glob("*.json"))
TYPES = sorted(DTYPES)
# Those that the script, Python, pyasc or C++ use themselves, among ordinary ones.
NAMES = ["x", "y", "X", "x_gm", "x_local", "_x", "__x", "_1", "in", "lambda", "None", "np", "asc", "tiling", "count"]
NAMES += ["TILE", "tile", "total", "sample", "float", "int", "i", "dtype"]
ATTRS = [("int", 3), ("int", None), ("float", "1e-5"), ("bool", True), ("string", "'\"\\\n"), ("list_int", [1, 2])]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def definition(**changes):
    tensor = {"name": "x", "type": ["fp16"]}
    return {"op": "Op", "input_desc": [tensor], "output_desc": [tensor | {"name": "y"}]} | changes


def scaffold(content, name=""):
    Path("op.py").unlink(missing_ok=True)
    Path("op.json").write_text(content if isinstance(content, str) else json.dumps(content))
    return new(f"op.json{name}", None).resolve()


def assert_clean(script, **constants):
    trace = run_file(script, constants=constants, replayable=False)
    assert (trace.failure, serious(trace)) == (None, [])
    assert "matches numpy" in trace.output
    assert not trace.findings or "bfloat16" in trace.output


@pytest.mark.parametrize("path", OPERATORS, ids=lambda path: path.stem)
def test_a_scaffold_runs_clean_at_once(path):
    script = new(str(path), None).resolve()
    assert script.read_text().count("# TODO") == 2
    assert_clean(script)


@pytest.mark.parametrize("total", ["1", "31", "33", "257", "16385"])
def test_a_scaffold_takes_any_length(total):
    assert_clean(scaffold([definition()]), TOTAL=total)


@st.composite
def definitions(draw):
    variants = draw(st.integers(1, 3))

    def named(least, most):
        return draw(st.lists(st.sampled_from(NAMES), min_size=least, max_size=most, unique=True))

    shared = st.just(draw(st.lists(st.sampled_from(TYPES), min_size=variants, max_size=variants)))
    types = shared | st.sampled_from(TYPES) | st.lists(st.sampled_from(TYPES), min_size=variants, max_size=variants)
    attrs = [(name, *draw(st.sampled_from(ATTRS))) for name in named(0, 3)]
    return {
        "op": draw(st.sampled_from(["AddCustom", "RMSNorm2D", "_", "main"])),
        "input_desc": [{"name": name, "type": draw(types)} for name in named(0, 7)],
        "output_desc": [{"name": name, "type": draw(types)} for name in named(1, 6)],
        "attr": [{"name": name, "type": kind, "default_value": value} for name, kind, value in attrs],
    }


@settings(max_examples=30)
@given(definitions())
def test_every_shape_of_definition_runs_clean(op):
    assert_clean(scaffold([op]), TOTAL="301", TILE="64", CORES="2")


def test_the_largest_definition_fits_in_ub():
    tensors = [{"name": f"t{i}", "type": "int64"} for i in range(64)]
    assert_clean(scaffold(definition(input_desc=tensors, output_desc=tensors)), TOTAL="100", CORES="1")


def test_the_check_notices_a_wrong_computation():
    script = scaffold([definition()])
    script.write_text(script.read_text().replace("asc.add(", "asc.mul("))
    assert run_file(script, constants={"TOTAL": "100"}).failure.message.startswith("AssertionError")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ([], "the top level"),
        ([3], "[0] is 3"),
        ([definition(op=None)], "op is missing"),
        ([definition(op="a b\nimport os")], "op is"),
        ([definition(input_desc={})], "input_desc is {}"),
        ([definition(output_desc=[])], "output_desc is []"),
        ([definition(output_desc=[{"name": "y"}])], "output_desc[0].type is missing"),
        ([definition(), definition(input_desc=[{"name": "x", "type": ["fp17"]}])], '[1].input_desc[0].type is "fp17"'),
        ([definition(input_desc=[{"name": "x", "type": "complex64"}])], "a type that pyasc has"),
        ([definition(input_desc=[{"name": "x", "type": "half"}] * 2)], "input_desc[1].name"),
        ([definition(input_desc=[{"name": n, "type": ["half"] * len(n)} for n in ("ab", "abc")])], "one type, or 3"),
        ([definition(attr=[{"name": "a", "type": "int", "default_value": "x"}])], "attr[0].default_value"),
        ([definition(attr=[{"name": "a", "type": "matrix"}])], "attr[0].type"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_bad_definition_names_the_field(content, words):
    with pytest.raises(UsageError) as refusal:
        scaffold(content)
    assert words in str(refusal.value)
    assert not Path("op.py").exists()


def test_one_of_several_operators_can_be_named():
    both = [definition(), definition(op="LeakyRelu")]
    assert scaffold(both, "::LeakyRelu").name == "leaky_relu.py"
    with pytest.raises(UsageError, match="it has Op, LeakyRelu"):
        scaffold(both, "::Relu")


def test_a_gallery_kernel_is_copied_and_nothing_is_overwritten():
    path = new("softmax", None)
    assert path.read_bytes() == (KERNELS / "softmax.py").read_bytes()
    path.write_text("mine")
    with pytest.raises(UsageError, match="never overwritten"):
        new("add", path)
    assert path.read_text() == "mine"


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(UsageError, match=r"sofmax.*softmax.*bugs/missing_sync"):
        new("sofmax", None)
