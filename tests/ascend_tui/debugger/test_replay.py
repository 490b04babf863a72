import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_tui.debugger.tensors import Tensor
from emulator.isa.hardware import Space
from emulator.trace import replay as replay_module
from emulator.trace.accesses import Element, last_writer
from emulator.trace.replay import Replay, State
from tests.ascend_tui.debugger.runs import PER_TILE, SET_UP, Z, doubled, first, gallery
from tests.support import run_body, serious


def array(replay, name):
    tensor = next(Tensor.whole(each) for each in replay.launch.arrays if each.name == name)
    return replay.read(Space.GM, 0, tensor.address, tensor.layout)


@given(st.lists(st.integers(-1, 79), max_size=12), st.sampled_from([1, 2, 5, 512]))
def test_any_order_of_seeks_gives_the_tiles_written_so_far(steps, segment):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replay_module, "MIN_SEGMENT", segment)
        replay = Replay(doubled().launches[0])
    copies_out = [core * 40 + SET_UP + tile * PER_TILE + 10 for core in (0, 1) for tile in range(3)]
    for step in steps:
        replay.seek(step)
        written = np.arange(96) < 16 * sum(copy <= step for copy in copies_out)
        z, state = array(replay, "z")
        np.testing.assert_array_equal(z, np.where(written, Z, 0))
        np.testing.assert_array_equal(state[:, 0], np.where(written, State.WRITTEN, State.UNWRITTEN))


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


@pytest.mark.parametrize(
    ("kernel", "output", "reference"),
    [
        ("add_tail.py", "z", lambda of: of("x") + of("y")),
        ("softmax.py", "z", lambda of: softmax(of("x"))),
        ("matmul_basic.py", "c", lambda of: of("a") @ of("b")),
    ],
)
def test_the_end_of_a_replay_matches_numpy(kernel, output, reference):
    replay = Replay(gallery(kernel).launches[0])
    replay.seek(len(replay.launch))
    expected = reference(lambda name: array(replay, name)[0].astype(np.float32))
    np.testing.assert_allclose(array(replay, output)[0], expected, atol=2e-3, rtol=2e-3)
    replay.seek(-1)
    assert not array(replay, output)[0].any()


def test_a_paused_seek_goes_on():
    def pause(share):
        if share > 0.5:
            raise InterruptedError

    replay = Replay(doubled().launches[0])
    with pytest.raises(InterruptedError):
        replay.seek(79, pause)
    replay.seek(79)
    np.testing.assert_array_equal(array(replay, "z")[0], Z)


def test_what_is_computed_from_unwritten_bytes_is_junk():
    cursor = first(doubled("2.0, TILE", "2.0, 8"), "adds")
    replay, z_local = Replay(cursor.launch), Tensor.of(cursor.launch, "", cursor.frames[0].variables["z_local"])
    for step, tail in ((cursor.step - 1, State.UNWRITTEN), (cursor.step, State.JUNK)):
        replay.seek(step)
        _, state = replay.read(Space.UB, 0, z_local.address, z_local.layout)
        assert state[:, 0].tolist() == [State.WRITTEN] * 8 + [tail] * 8


def test_the_last_writer_may_lie_far_back():
    launch = gallery("add.py").launches[0]
    z = launch.arrays[2]
    writer = last_writer(launch, Element(Space.GM, 0, z.base, 2), len(launch))
    assert writer == first(gallery("add.py"), "CopyOut").step
    assert last_writer(launch, Element(Space.GM, 0, z.base, 2), writer - 1) is None


def test_a_step_executes_at_most_one_instruction(monkeypatch):
    """So its cost does not grow with the trace."""
    executed = []
    replay = Replay(gallery("add.py").launches[0])
    replay.seek(1500)
    monkeypatch.setattr(replay_module, "execute", lambda *arguments: executed.append(arguments))
    for step in range(1500, 1400, -1):
        replay.seek(step)
    assert not executed
    for step in range(1400, 1600):
        replay.seek(step)
        assert len(executed) <= 1
        executed.clear()


@pytest.mark.parametrize(
    ("body", "host", "junk"),
    [
        ("asc.abs(b, b[8:], 8)", "", True),
        ("asc.reduce_sum(b, a, b, 8)\nasc.duplicate(b[8:], b.get_value(0), 8)\nasc.abs(b, b[8:], 8)", "", False),
        (
            "pad = asc.DataCopyPadExtParams(asc.float32, False, 0, 3)\n"
            "asc.data_copy_pad(b, x_gm, asc.DataCopyExtParams(1, 20), pad)",
            "",
            True,
        ),
        ("asc.data_copy(b, x_gm, 8)", "kernel[1](np.empty_like(x), z)", True),
    ],
)
def test_the_pane_and_the_check_agree_on_what_is_junk(body, host, junk):
    trace = run_body(f"asc.duplicate(a, 1.0, 8)\n{body}\nfence()\nasc.data_copy(z_gm, b, 8)", check=host)
    replay = Replay(trace.launches[-1])
    replay.seek(len(replay.launch))
    assert (State.JUNK in array(replay, "z")[1], "uninitialized" in serious(trace)) == (junk, junk)
