"""The colours and glyphs that every view draws with.

Styles come from a fixed palette: building a `Style` per cell makes a frame five times dearer.
"""

from dataclasses import dataclass
from functools import cache

from rich.color import Color, blend_rgb
from rich.style import Style

from emulator.analysis.words import PIPE_NAMES as PIPE_NAMES

REVERSE = Style(reverse=True)


@dataclass(frozen=True)
class Glyphs:
    """Shapes that stay readable without colour. Each is one cell wide."""

    shades: str  # From lightest to full.
    bars: str  # Upright bars, from lowest to full.
    slivers: str  # Lying bars, from shortest to full.
    dot: str
    separator: str
    upright: str
    rule: str
    arrow: str
    pointer: str
    up: str
    down: str
    left: str
    right: str
    times: str
    ellipsis: str
    ok: str
    error: str
    warning: str
    note: str


UNICODE = Glyphs("░▒▓█", "▁▂▃▄▅▆▇█", "▏▎▍▌▋▊▉█", *"··│─→▶▲▼◀▶×…✓✗!•")
ASCII = Glyphs(":+%#", "__--==##", "||||####", *".-|->>^v<>x~+X!*")


@dataclass(frozen=True)
class Palette:
    text: Style
    strong: Style
    muted: Style  # Labels and units.
    faint: Style  # Rules, and what is empty.
    ahead: Style  # Text of what the program has not reached yet.
    accent: Style
    good: Style
    error: Style
    warning: Style
    note: Style
    selected: Style  # Backgrounds, from here on.
    current: Style  # Of the row at the cursor.
    read: Style  # Of what the current step read...
    written: Style  # ...and wrote...
    marked: Style  # ...and of the bytes of a finding.
    chosen: Style  # Text on the selected bar of the chart.
    tiles: tuple[Style, ...]  # Text in each tile's colour; the last is for work that belongs to no tile.
    fills: tuple[Style, ...]  # Text on that colour.
    dim_tiles: tuple[Style, ...]  # The same two, for what the program has not reached yet.
    dim_fills: tuple[Style, ...]


# Neighbours differ in hue and lightness. None is red, which is kept for findings.
DARK_TILES = ("#61afef", "#e5c07b", "#7fd1a0", "#c792ea", "#f09a6a", "#5fd0d8", "#f0a0c8", "#b5cc5a", "#9aa5b8")
LIGHT_TILES = ("#1f6fc4", "#a66f00", "#1f8a50", "#8445bd", "#c4561a", "#0a8490", "#c0408a", "#6b7f0f", "#5f6b7d")
TILE_COLORS = len(DARK_TILES) - 1
# Of 256 colours, the nearest to a faint tint is a grey or another tile's. So these are picked by hand, for dark and
# for light: the dim tiles, then what is read, written and marked.
DARK_TINTS_256 = (24, 101, 65, 60, 95, 23, 96, 58, 240, 24, 22, 88)
LIGHT_TINTS_256 = (153, 187, 151, 183, 223, 152, 218, 186, 251, 153, 151, 217)


def _blend(color: str, background: str, share: float) -> Color:
    return Color.from_triplet(
        blend_rgb(Color.parse(background).get_truecolor(), Color.parse(color).get_truecolor(), share)
    )


@cache
def _palette(dark: bool, color: bool, only_256: bool) -> Palette:
    if not color:
        plain, bold, dim, reverse = Style(), Style(bold=True), Style(dim=True), Style(reverse=True)
        underline, count = Style(underline=True), len(DARK_TILES)
        return Palette(
            *(plain, bold, plain, dim, dim, bold, plain, bold, bold, plain),
            *(reverse, bold, underline, reverse, reverse + underline, reverse),
            *((plain,) * count, (reverse,) * count, (dim,) * count, (dim,) * count),
        )
    background, tiles = ("#16181d", DARK_TILES) if dark else ("#f7f7f5", LIGHT_TILES)
    muted, faint, accent, good, error, warning, note = (
        ("#8b93a5", "#4d5464", "#7cc4ff", "#7fd1a0", "#ff6b7a", "#f2c14e", "#82aaff")
        if dark
        else ("#626a78", "#a9afba", "#0b62c4", "#1a7f46", "#cf222e", "#9a6700", "#3d5fc4")
    )
    share, dim_share, ink = (0.3, 0.44, "#f2f4f8") if dark else (0.25, 0.33, "#24292f")
    shares = (*((tile, dim_share) for tile in tiles), (note, share), (good, share), (error, 0.4))
    *dims, read, written, marked = (
        map(Color.from_ansi, DARK_TINTS_256 if dark else LIGHT_TINTS_256)
        if only_256
        else (_blend(hue, background, part) for hue, part in shares)
    )
    return Palette(
        text=Style(),
        strong=Style(bold=True),
        muted=Style(color=muted),
        faint=Style(color=faint),
        ahead=Style(color=_blend(muted, background, 0.7)),
        accent=Style(color=accent, bold=True),
        good=Style(color=good),
        error=Style(color=error, bold=True),
        warning=Style(color=warning, bold=True),
        note=Style(color=note),
        selected=Style(bgcolor=_blend(accent, background, 0.26)),
        current=Style(bgcolor=_blend(accent, background, 0.11)),
        read=Style(bgcolor=read),
        written=Style(bgcolor=written),
        marked=Style(bgcolor=marked),
        chosen=Style(color=background, bgcolor=ink),
        tiles=tuple(Style(color=tile) for tile in tiles),
        fills=tuple(Style(color=background, bgcolor=tile) for tile in tiles),
        dim_tiles=tuple(Style(color=tint) for tint in dims),
        dim_fills=tuple(Style(color=_blend(tile, ink, 0.5), bgcolor=dims[at]) for at, tile in enumerate(tiles)),
    )


@dataclass(frozen=True)
class Theme:
    dark: bool = True
    color: bool = True
    ascii: bool = False
    only_256: bool = False  # The terminal has no more colours than that.

    @property
    def palette(self) -> Palette:
        return _palette(self.dark, self.color, self.only_256)

    @property
    def glyphs(self) -> Glyphs:
        return ASCII if self.ascii else UNICODE

    def tile(self, tile: int, *, fill: bool = False, dim: bool = False) -> Style:
        """A tile keeps this colour through every pane. Tile -1 is none."""
        palette = self.palette
        styles = (palette.dim_fills if dim else palette.fills) if fill else palette.dim_tiles if dim else palette.tiles
        return styles[tile % TILE_COLORS if tile >= 0 else -1]

    def severity(self, severity: str) -> Style:
        style: Style = getattr(self.palette, severity)
        return style

    def badge(self, severity: str) -> Style:
        """For a finding's glyph, where it must stand out among bars."""
        return self.severity(severity) + (
            REVERSE if severity == "error" else None
        )  # Reversed yellow would look like a tile.

    def mark(self, severity: str) -> str:
        """The glyph of a finding."""
        glyph: str = getattr(self.glyphs, severity)
        return glyph

    def bar(self, share: float, width: int) -> str:
        """A lying bar, padded to `width` cells. Any share above zero shows."""
        slivers = self.glyphs.slivers
        full, rest = divmod(max(round(min(share, 1) * width * 8), share > 0), 8)
        return (slivers[-1] * full + (slivers[rest - 1] if rest else "")).ljust(width)
