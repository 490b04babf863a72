import json

import pytest

from ascend_tui.errors import UsageError
from ascend_tui.tuning.scaffold import new, new_project
from tests.support import ROOT, run_file, serious

pytest.importorskip("ziglang")
DEFINITION = {
    "op": "MixAll",
    "input_desc": [
        *({"name": name, "type": "fp16"} for name in ("x", "new", "op", "count")),
        {"name": "rest", "type": "bf16", "param_type": "dynamic"},
        {"name": "mask", "type": "bool", "param_type": "optional"},
    ],
    "output_desc": [{"name": "x", "type": "fp16"}, {"name": "copy", "type": "bf16"}, {"name": "flags", "type": "bool"}],
    "attr": [
        {"name": "alpha", "type": "float", "default_value": 0.1},
        {"name": "mode", "type": "string", "default_value": '"); 中 ??/'},
        {"name": "axes", "type": "list_int", "default_value": [1, 2]},
    ],
}


def test_a_project_from_a_definition_runs_and_gives_its_definition_back(tmp_path):
    (tmp_path / "op.json").write_text(json.dumps(DEFINITION))
    script = new_project(str(tmp_path / "op.json"), tmp_path / "my op")
    trace = run_file(script)
    assert (trace.failure, serious(trace), trace.output.count("matches numpy")) == (None, [], 3)
    with pytest.raises(UsageError, match="exists, and is never overwritten"):
        new_project(str(tmp_path / "op.json"), tmp_path / "my op")

    text = new(str(tmp_path / "my op"), tmp_path / "again.py").read_text()
    assert f"ATTRS = { {attr['name']: attr['default_value'] for attr in DEFINITION['attr']}!a}" in text


def test_the_script_for_a_folder_runs_from_elsewhere(tmp_path):
    trace = run_file(new(str(ROOT / "tests/emulator/frontends/cpp/operators/blend"), tmp_path))
    assert (trace.failure, len(trace.launches)) == (None, 2)


def test_a_folder_without_a_definition_is_refused(tmp_path):
    with pytest.raises(UsageError, match="defines an operator with OP_ADD"):
        new(str(tmp_path), None)
