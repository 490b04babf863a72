"""Our finding on each probe, and the real pyasc's where there is one."""

import pytest

from tests.emulator.frontends.pyasc.dialect.probing import load_probes, lower_all, needs_pyasc, run_lowered, values_of
from tests.support import run_source

PROBES = load_probes()


@pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe.name)
def test_a_probe_runs_as_meant_and_gets_its_findings(probe):
    trace = run_source(probe.source)
    assert trace.failure is None
    found = {(each.line, each.code): f"{each.message} {each.help}" for each in trace.findings}
    assert found.keys() == probe.marks.keys()
    for place, words in probe.marks.items():
        assert words in found[place]
    assert values_of(trace) == probe.values


@pytest.fixture(scope="module")
def lowered(tmp_path_factory):
    return lower_all(PROBES, tmp_path_factory.mktemp("lowered"))


@pytest.fixture(scope="module")
def computed(lowered, tmp_path_factory):
    return run_lowered(lowered, tmp_path_factory.mktemp("compiled"))


def codes(probe):
    return {code for _, code in probe.marks}


@needs_pyasc
def test_pyasc_refuses_exactly_what_is_not_portable(lowered):
    refused = {name for name, kernel in lowered.items() if kernel is None or kernel.error}
    assert refused == {probe.name for probe in PROBES if "not-portable" in codes(probe)}


@needs_pyasc
def test_the_emitted_code_is_wrong_exactly_where_it_is_miscompiled(computed):
    ran = [probe for probe in PROBES if probe.name in computed]
    wrong = {probe.name for probe in ran if computed[probe.name] != probe.values}
    warned = {probe.name for probe in ran if "miscompiled" in codes(probe)}
    assert wrong == warned - {"syntax: a countdown"}  # That one we run as the chip does.
    assert len(ran) > 90
