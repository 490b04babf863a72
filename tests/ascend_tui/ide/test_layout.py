from itertools import combinations, product
from typing import get_args

from textual.geometry import Size

from ascend_tui.ide.layout import SIDE, Home, Needs, place

OTHER_ROWS = 3  # Status, message and keys.


def by_home(places):
    return {home: region for slot, region in places.items() for home in slot}


def test_panes_tile_the_screen_at_any_size():
    for width, height, active in product((1, 80, 99, 100, 149, 150, 250), range(1, 70), get_args(Home)):
        last_side = active if active in SIDE else "queues"
        needs = Needs(6, (7, 4), 9 * (active == "reports"), active, last_side, reading=width % 2)
        places = place(Size(width, height), needs)
        assert sorted(name for slot in places for name in slot) == sorted(get_args(Home))
        assert sum(region.area for region in places.values()) == width * height
        assert not any(a.intersection(b).area for a, b in combinations(places.values(), 2))


def test_at_80_by_24_the_source_has_ten_lines_whichever_pane_is_in_use():
    for active, chart, problem_rows in product(get_args(Home), (7, 20), range(10)):
        if active == "source" or not (problem_rows or active == "lesson"):  # A lesson is read on the whole screen.
            needs = Needs(chart, (7, 4), active=active, last_side=active if active in SIDE else "queues")
            places = by_home(place(Size(80, 24 - OTHER_ROWS - problem_rows), needs))
            assert places["source"].height >= 12
            assert active == "source" or places[active] != places["source"]


def test_at_120_by_36_the_source_has_the_whole_width_and_queues_memory_and_events_show_too():
    for chart, queues, problem_rows in product((6, 18, 50), ((1, 1), (7, 4), (40, 20)), range(3)):
        places = by_home(place(Size(120, 36 - OTHER_ROWS - problem_rows), Needs(chart, queues)))
        shown = {places[name] for name in ("source", "queues", "memory", "events", "pipeline")}
        assert len(shown) == 5 and min(region.height for region in shown) >= 3 and places["source"].width == 120
