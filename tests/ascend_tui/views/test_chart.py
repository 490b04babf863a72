import re

import pytest

from ascend_tui.views.chart import Chart, Row, chart_lines
from ascend_tui.views.chart_point import explanation, point_at
from ascend_tui.views.lanes import Window
from ascend_tui.views.theme import Theme
from emulator.isa.hardware import Pipe
from tests.ascend_tui.views.samples import PLAIN, gallery, small_add, steps_named


def lanes(launch, width=120, theme=PLAIN, **options):
    return {line.plain[:7].strip(): line.plain[7:] for line in chart_lines(launch, theme, width, **options)}


@pytest.mark.parametrize("width", [20, 80, 200])
@pytest.mark.parametrize("theme", [Theme(), Theme(dark=False), PLAIN, Theme(ascii=True)])
def test_a_lane_for_each_pipe_fills_the_width(theme, width):
    lines = chart_lines(small_add().launches[0], theme, width)
    assert [line.plain.split()[0] for line in lines] == ["cycle", "Scalar", "MTE2", "Vector", "MTE3"]
    assert {line.cell_len for line in lines} == {width}
    assert all(line.plain.isascii() for line in lines) == theme.ascii


def test_tiles_are_told_apart_without_colour():
    chart = lanes(small_add().launches[0])
    for pipe in "MTE2", "Vector", "MTE3":
        assert re.findall(r"\d+", chart[pipe][:-5]) == ["0", "1", "2", "3"], chart[pipe]


def test_a_pipe_waits_until_its_first_tile_has_come():
    assert re.match(r" *·+[^ ·]", lanes(small_add().launches[0])["Vector"])


def test_zoomed_out_a_pipe_that_is_hardly_busy_still_shows():
    launch = small_add().launches[0]
    chart = lanes(launch, cycles=launch.schedule.cycles * 10_000)
    assert all(chart[pipe][0] not in " ·" for pipe in ("Scalar", "MTE2", "Vector", "MTE3"))


def test_a_scalar_loop_shows_scalar_full_and_vector_idle():
    chart = lanes(gallery("prelu_scalar").launches[0])
    assert int(chart["Scalar"][-4:-1]) > 90
    assert chart["Vector"].split() == ["0%"]


def test_what_the_program_has_not_reached_is_dim():
    launch = small_add().launches[0]
    cursor_step = steps_named(launch, "data_copy")[1]
    chart = Chart(launch, 0, Window.whole(launch.schedule.cycles, 100), PLAIN, cursor_step=cursor_step)
    copies = chart.cells(Row(0, Pipe.MTE2)).text().plain
    assert copies.rindex("█") < copies.index("1") < copies.index("░")


def test_both_ends_of_a_race_are_marked():
    trace = gallery("bugs/missing_sync")
    chart = lanes(trace.launches[0], findings=trace.findings)
    assert [pipe for pipe, lane in chart.items() if "✗" in lane] == ["MTE2", "Vector"]


@pytest.mark.parametrize("name", ["hello", "bugs/missing_sync", "bugs/forgotten_free"])
def test_every_moment_of_every_lane_is_explained(name):
    trace = gallery(name)
    launch = trace.launches[0]
    for pipe in launch.cores[0].pipes:
        for cycle in range(0, launch.schedule.cycles, 13):
            assert re.search("[a-z]{3}", explanation(trace, launch, point_at(launch, Row(0, pipe), cycle), PLAIN).plain)


def test_a_mixed_kernel_shows_a_cube_core_with_its_two_vector_cores():
    labels = [line.plain[:16].split() for line in chart_lines(gallery("matmul_fused").launches[0], PLAIN, 100)[1:]]
    assert [" ".join(label[:2]) for label in labels if len(label) > 1] == ["cube 0", "vector 0", "vector 1"]
    assert [label[-1] for label in labels[:5]] == ["Scalar", "MTE2", "MTE1", "Cube", "FIX"]
    assert labels.count(["Vector"]) == 2
