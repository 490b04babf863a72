from itertools import combinations, product
from typing import get_args

from textual.geometry import Size

from ascend_tui.ide.layout import Home, place

OTHER_ROWS = 3  # Status, message and keys.


def test_panes_tile_the_screen_at_any_size():
    for width, height, focused in product((1, 20, 80, 99, 100, 120, 180, 250), range(1, 70), (False, True)):
        places = place(Size(width, height), 6, (7, 4), focused, reading=width % 2)
        assert sorted(name for slot in places for name in slot) == sorted(get_args(Home))
        assert sum(region.area for region in places.values()) == width * height
        assert not any(a.intersection(b).area for a, b in combinations(places.values(), 2))
        assert places["pipeline",].height >= min(height, 8)


def test_from_120_by_36_queues_memory_and_events_have_places_of_their_own():
    for chart, queues, problem_rows in product((6, 18, 50), ((1, 1), (7, 4), (40, 20)), range(3)):
        places = place(Size(120, 36 - OTHER_ROWS - problem_rows), chart, queues, False, reading=False)
        heights = {slot[0]: region.height for slot, region in places.items()}
        assert min(heights[name] for name in ("queues", "memory", "events")) >= 3
