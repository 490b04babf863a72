"""Where each pane goes, for any size of terminal. The source is served first."""

from dataclasses import dataclass
from typing import Literal

from textual.geometry import Region, Size

# The places of the roomiest layout. With less room, several share one slot, and take turns in it.
Home = Literal["source", "lesson", "queues", "pictures", "memory", "variables", "events", "reports", "pipeline"]
Slot = tuple[Home, ...]
Places = dict[Slot, Region]

QUEUES: Slot = ("lesson", "queues", "pictures")
DATA: Slot = ("memory", "variables")
LISTS: Slot = ("events", "reports")
SIDE: Slot = (*QUEUES, *DATA, *LISTS)  # All but the source and the chart.

# Terminal widths from which the side panes stand...
ROW_FROM = 100  # ...in a row under the source; below this, one at a time;
COLUMN_FROM = 150  # ...in a column beside it;
TWO_COLUMNS_FROM = 226  # ...in two columns beside it.
# Sizes of panes, with their borders.
SOURCE_ROWS, SOURCE_COLUMNS = 12, 124
SIDE_ROWS, SIDE_COLUMNS = 9, 62
ROW_ROWS = 11  # Of the row under the source.
MEMORY_COLUMNS = 57  # Eight values fit in a row.
CHART_ROWS = 7
PICTURE_ROWS = 14


@dataclass(frozen=True)
class Needs:
    """What the panes ask for. Rows are counted without borders."""

    chart_rows: int = 0
    queue_rows: tuple[int, int] = (0, 0)  # With a row for each buffer, and with one for each queue.
    finding_rows: int = 0  # Those of the open finding, while the user is in its pane.
    active: Home = "source"
    last_side: Home = "queues"  # The side pane that was used last.
    reading: bool = False  # A report is in front of the events. It gets more rows than they would.
    tall_source: bool = False  # The panes under the source take turns with it.


def place(size: Size, needs: Needs) -> Places:
    whole = size.region
    if needs.last_side == "lesson" and size.width >= ROW_FROM:
        left, lesson = whole.split_vertical(size.width - max(42, size.width * 38 // 100))
        upper, chart = _split_off_chart(left, needs, SOURCE_ROWS + 4)
        return _with_chart({("source",): upper, SIDE: lesson}, chart)
    if needs.active == "lesson":
        return {("source", *SIDE, "pipeline"): whole}
    if needs.last_side == "lesson" and needs.active == "source" and size.height >= SOURCE_ROWS + CHART_ROWS:
        source, lesson = whole.split_horizontal(max(SOURCE_ROWS, size.height * 3 // 5))
        return {("source",): source, (*SIDE, "pipeline"): lesson}
    if size.width >= COLUMN_FROM:
        upper, chart = _split_off_chart(whole, needs, 19)
        return _with_chart(_beside(upper, needs), chart)
    row = PICTURE_ROWS - 1 if needs.last_side == "pictures" else ROW_ROWS
    upper, chart = _split_off_chart(whole, needs, SOURCE_ROWS + row * (size.width >= ROW_FROM))
    side_rows = max(SIDE_ROWS, needs.finding_rows + 2)
    if needs.active in SIDE and upper.height < SOURCE_ROWS + side_rows - (size.width >= ROW_FROM):
        upper, chart = whole, Region()
    return _with_chart(_under(upper, needs), chart)


def _split_off_chart(whole: Region, needs: Needs, kept: int) -> tuple[Region, Region]:
    """The chart leaves `kept` rows above it if it can. It goes where it would squeeze the source, unless in use."""
    height, active = whole.height, needs.active == "pipeline"
    if SOURCE_ROWS <= height < SOURCE_ROWS + CHART_ROWS and not active:
        return whole, Region()
    least = min(height, CHART_ROWS + (height != SOURCE_ROWS + CHART_ROWS))
    return whole.split_horizontal(
        height - min(needs.chart_rows + 2, max(height - (SOURCE_ROWS if active else kept), least))
    )


def _with_chart(places: Places, chart: Region) -> Places:
    """A chart that has no room takes turns with the last of the other panes."""
    if chart:
        return places | {("pipeline",): chart}
    *others, (slot, region) = places.items()
    return {**dict(others), (*slot, "pipeline"): region}


def _under(area: Region, needs: Needs) -> Places:
    spare, in_side = area.height - SOURCE_ROWS, needs.active in SIDE
    if needs.tall_source or (spare < SIDE_ROWS - 2 and not in_side) or area.height < 10:
        return {("source", *SIDE): area}
    picture = needs.last_side == "pictures"
    rows = max(min(spare, PICTURE_ROWS if picture else ROW_ROWS), min(spare, area.height * 9 // 20), SIDE_ROWS - 2)
    rows = max(rows, min(needs.finding_rows + 2, area.height - 5))
    source, side = area.split_horizontal(area.height - rows)
    if area.width < ROW_FROM or picture or needs.finding_rows:
        return {("source",): source, SIDE: side}
    left, data = side.split_vertical(min(side.width * 48 // 100, side.width - MEMORY_COLUMNS))
    if needs.reading or needs.active == "events" or rows < 8:
        return {("source",): source, QUEUES + LISTS: left, DATA: data}
    queues, lists = _split_off_queues(left, needs, max(4, rows - 5 + (rows < ROW_ROWS)))
    return {("source",): source, QUEUES: queues, DATA: data, LISTS: lists}


def _beside(area: Region, needs: Needs) -> Places:
    two = area.width >= TWO_COLUMNS_FROM and area.height >= 26
    source, side = area.split_vertical(min(SOURCE_COLUMNS, area.width - SIDE_COLUMNS * (1 + two)))
    places: Places = {("source",): source}
    if area.height < 12:
        return places | {SIDE: side}
    if needs.last_side == "pictures":
        if area.height < PICTURE_ROWS + 12:
            return places | {SIDE: side}
        picture, rest = side.split_horizontal(max(PICTURE_ROWS + 2, area.height * 3 // 5))
        return places | {QUEUES: picture, DATA + LISTS: rest}
    places[QUEUES], rest = _split_off_queues(side, needs, area.height // 3)
    if area.height < 19 or needs.finding_rows + 2 > rest.height - 5:
        return places | {DATA + LISTS: rest}
    list_rows = max(rest.height * (11 if needs.reading and not two else 8) // 20, needs.finding_rows + 2)
    data, lists = rest.split_horizontal(rest.height - list_rows)
    if not two:
        return places | {DATA: data, LISTS: lists}
    places["memory",], places["variables",] = data.split_vertical(side.width // 2)
    places["events",], places["reports",] = lists.split_vertical(side.width // 2)
    return places


def _split_off_queues(area: Region, needs: Needs, most: int) -> tuple[Region, Region]:
    full, compact = (rows + 2 for rows in needs.queue_rows)
    return area.split_horizontal(full if full <= most else min(compact, most))
