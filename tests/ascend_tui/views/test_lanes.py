import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_tui.views.lane_painter import axis
from ascend_tui.views.lanes import Stretches, Window, lane
from ascend_tui.views.theme import Theme
from emulator.isa.hardware import Pipe
from tests.ascend_tui.views.samples import small_add


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(1, 9)), min_size=1, max_size=30),
    st.integers(0, 50),
    st.integers(1, 12),
)
def test_columns_agree_with_counting_every_cycle(pieces, first, scale):
    bounds = np.cumsum(pieces).reshape(-1, 2)
    owner = np.full(1000, -1)
    for index, (start, end) in enumerate(bounds):
        owner[start:end] = index
    stretches, window = Stretches(*bounds.T, np.arange(len(bounds))), Window(first, scale, 20)
    columns = owner[first : first + 20 * scale].reshape(20, scale)

    np.testing.assert_allclose(stretches.shares(window.edges), (columns >= 0).mean(axis=1))
    for column, chosen in zip(columns, stretches.owners(window.edges), strict=True):
        assert chosen in column or column.max() < 0
    assert stretches.at(first) == (owner[first] if owner[first] >= 0 else None)


@pytest.mark.parametrize("cycles", [0, 1, 7, 6412, 98_765, 2_500_000, 10**10])
def test_each_tick_stands_in_the_column_of_its_cycle(cycles):
    window = Window.whole(cycles, 68)
    text = axis(window, Theme()).text().plain
    ticks = [(at, text[at + 1 :].split()[0]) for at, char in enumerate(text) if char == "▏"]
    assert ticks[0] == (0, "0")
    for column, label in ticks:
        cycle = float(label.replace(",", "").replace("k", "e3").replace("M", "e6"))
        assert column == int(cycle * 68 / max(cycles, 1) + 1e-9)


def test_blocks_that_take_turns_share_a_lane():
    launch = small_add(CORES=96, TILE=64, TOTAL=96 * 128).launches[0]
    sharing = [core for core, info in enumerate(launch.cores) if info.physical == launch.cores[0].physical]
    work = lane(launch, 0, Pipe.MTE2).work
    assert len(sharing) == 2
    assert work.cycles == launch.schedule.busy[sharing, Pipe.MTE2].sum()
    assert (work.start[1:] >= work.end[:-1]).all()
