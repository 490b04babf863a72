"""The core diagram and the tiling map."""

import pytest
from rich.cells import cell_len

from ascend_tui.debugger.tiling import Cover, tilings
from ascend_tui.views.core_diagram import CoreDiagram
from ascend_tui.views.theme import Theme
from ascend_tui.views.tiling_map import TilingMap, description, heading
from tests.ascend_tui.views.samples import PLAIN, at, gallery, small_add
from tests.support import run_body


def diagram(cursor, width=90, height=12, theme=PLAIN):
    return "\n".join(line.plain for line in CoreDiagram(cursor, theme, width, height).lines())


@pytest.mark.parametrize(
    ("call", "lit", "unlit"),
    [
        ("data_copy", ["┏ GM", "┏ L1", "━ MTE2 ━"], ["L0A", "L0C"]),
        ("load_data", ["┏ L1", "┏ L0A", "━ MTE1 ━"], ["GM", "L0B"]),
        ("mmad", ["┏ L0A", "┏ L0B", "┏ L0C", "mmad"], ["GM", "L1"]),
        ("fixpipe", ["┏ L0C", "┏ GM", "━ FIX ━"], ["L1", "L0A"]),
    ],
)
def test_the_path_of_a_step_is_lit(call, lit, unlit):
    text = diagram(at(gallery("matmul_basic"), call))
    assert all(part in text for part in lit) and all(f"╭ {name} " in text for name in ("UB", *unlit))


def test_the_diagram_shows_the_fill_and_fits_any_room():
    cursor = at(small_add(), "add")
    assert "24 of 192 KiB" in diagram(cursor)  # Three queues of two buffers of 2,048 float16.
    assert diagram(cursor, theme=Theme(ascii=True)).isascii()
    for width in range(54, 130, 5):
        lines = diagram(cursor, width, 11).split("\n")
        assert len(lines) == 11 and max(map(cell_len, lines)) <= width
        assert all(name in "".join(lines) for name in ("GM", "UB", "L1", "L0A", "L0B", "L0C", "Vector", "Cube", "FIX"))


def test_gaps_and_overlaps_stand_out_however_small():
    # Core 0 writes 0 to 256 and core 1 writes 248 to 504. Together they then write all from 512 on.
    trace = run_body(
        """
        asc.duplicate(b, 1.0, 256)
        fence()
        asc.data_copy(z_gm[core * 248:], b, 256)
        asc.data_copy(z_gm[512 + core * 256:], b, 256)
        """,
        cores=2,
    )
    launch = trace.launches[0]
    x, z = tilings(launch)
    assert (x.elements(Cover.GAP), z.elements(Cover.GAP), z.elements(Cover.OVERLAP)) == (1024, 8, 8)
    assert "8 by several cores  · 8 never written" in heading(launch, z, PLAIN, 100).plain
    (row,) = (line.plain for line in TilingMap(launch, z, 16, 1).lines(PLAIN, False, None))
    assert row.count("✗") == row.count("·") == 1 and row.index("✗") < row.index("·") < len(row) / 2
    assert description(trace, launch, z, 505 * 4, PLAIN).plain == "z[504:512]  never written"
    assert "core 0" in (overlap := description(trace, launch, z, 250 * 4, PLAIN).plain) and "core 1" in overlap


def test_a_matrix_is_mapped_in_two_dimensions():
    trace = gallery("matmul_basic")  # Its 256 x 512 product has a strip of 128 columns for each of four cores.
    launch = trace.launches[0]
    a, _, c = tilings(launch)
    assert TilingMap(launch, c, 16, 4).lines(Theme(), False, None)[0].plain == "0   1   2   3   "
    assert description(trace, launch, c, (130 * 512 + 300) * c.itemsize, PLAIN).plain.startswith(
        "c[128:256, 256:384]  written by core 2"
    )
    assert TilingMap(launch, a, 16, 4).lines(Theme(), False, None)[0].plain.startswith("0-3")
