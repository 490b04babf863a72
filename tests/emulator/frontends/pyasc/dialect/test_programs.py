"""Random kernels. Nothing may break on them, and the real pyasc must bear out the findings."""

import pytest

from tests.emulator.frontends.pyasc.dialect.probing import lower_all, needs_pyasc, run_lowered, values_of
from tests.emulator.frontends.pyasc.dialect.programs import random_probes
from tests.support import run_source

PROBES = random_probes(range(80))


@pytest.fixture(scope="module")
def traces():
    return {probe.name: run_source(probe.source, replayable=False) for probe in PROBES}


def names_with(traces, codes):
    return {name for name, trace in traces.items() if {each.code for each in trace.findings} & codes}


def test_each_runs_to_its_end(traces):
    assert [name for name, trace in traces.items() if trace.failure] == []


@needs_pyasc
def test_pyasc_refuses_those_with_a_note_and_computes_the_same_for_the_clean(traces, tmp_path):
    lowered = lower_all(PROBES, tmp_path)
    computed = run_lowered(lowered, tmp_path)
    noted = names_with(traces, {"not-portable"})
    clean = traces.keys() - names_with(traces, {"not-portable", "miscompiled"})
    assert len(noted) > 15 and len(clean) > 30
    assert not noted & computed.keys()
    assert {name: computed.get(name) for name in clean} == {name: values_of(traces[name]) for name in clean}
