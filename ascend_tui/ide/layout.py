"""Where each pane goes, for any size of terminal."""

from typing import Literal

from textual.geometry import Region, Size

# The places of the most generous layout. With less room, several become one.
Home = Literal["source", "queues", "memory", "variables", "events", "reports", "pipeline"]
Slot = tuple[Home, ...]

DATA: Slot = ("memory", "variables")
LISTS: Slot = ("events", "reports")
SIDE: Slot = ("queues", *DATA, *LISTS)
BESIDE_FROM = 100  # Columns. Below this, the side panes go under the source.
STACKED_FROM = 18  # Rows above the chart. With fewer, they show there only while one has the focus.
GENEROUS = Size(190, 26)  # From here on, the side panes stand two abreast.
THREE_ROWS_FROM = 19  # Rows above the chart.


def place(
    size: Size, chart_rows: int, queue_rows: tuple[int, int], side_focused: bool, reading: bool
) -> dict[Slot, Region]:
    """Rows are asked for without borders. The queues ask for their full form and their compact one.

    While the user is `reading` a report, it gets more rows than a list would.
    """
    width, height = size
    kept = THREE_ROWS_FROM if width >= BESIDE_FROM and height >= 30 else 10
    chart_rows = min(chart_rows + 2, max(height - kept, min(height, 8)))
    upper, chart = Region(0, 0, width, height).split_horizontal(height - chart_rows)
    places: dict[Slot, Region] = {("pipeline",): chart}
    if width < BESIDE_FROM:
        if upper.height < (10 if side_focused else STACKED_FROM):
            return places | {("source", *SIDE): upper}
        rows = upper.height - max(3, upper.height // 3) if side_focused else upper.height * 2 // 5
        source, side = upper.split_horizontal(upper.height - rows)
        return places | {("source",): source, SIDE: side}
    generous = width >= GENEROUS.width and upper.height >= GENEROUS.height
    places["source",], side = upper.split_vertical(min(104, width * (42 if generous else 52) // 100))
    if upper.height < 12:
        return places | {SIDE: side}
    full, compact = (rows + 2 for rows in queue_rows)
    most = upper.height // 3
    places["queues",], rest = side.split_horizontal(full if full <= most else min(compact, most))
    if upper.height < THREE_ROWS_FROM:
        return places | {DATA + LISTS: rest}
    data, lists = rest.split_horizontal(rest.height * (9 if reading and not generous else 12) // 20)
    if not generous:
        return places | {DATA: data, LISTS: lists}
    places["memory",], places["variables",] = data.split_vertical(side.width // 2)
    places["events",], places["reports",] = lists.split_vertical(side.width // 2)
    return places
