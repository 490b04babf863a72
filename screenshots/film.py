"""Joins screenshots of one size into an animated SVG. It uses CSS alone, so it plays in a README."""

import re
from collections import defaultdict
from itertools import accumulate

RULE = re.compile(r"\.(terminal-r\d+) \{(.*?)\}\s*")
SCREEN = re.compile(r'(<g transform="[^"]*" clip-path="url\(#terminal-clip-terminal\)">)(.*)(</g>\s*</svg>)', re.DOTALL)
ELEMENT = re.compile(r"<rect [^>]*/>|<text .*?</text>", re.DOTALL)


class Film:
    """Each piece of text or background is stored once, with the frames that it is in."""

    def __init__(self) -> None:
        self._first = ""
        self._seconds: list[float] = []
        self._classes: dict[str, str] = {}  # By their rules, since each screenshot numbers its own.
        self._frames_of: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, svg: str, seconds: float) -> None:
        self._first = self._first or svg
        names = {name: self._classes.setdefault(rule, f"s{len(self._classes)}") for name, rule in RULE.findall(svg)}
        screen = SCREEN.search(svg)
        assert screen, "Rich has changed the form of its SVG"
        for element in ELEMENT.findall(screen[2]):
            element = re.sub(r"terminal-r\d+", lambda name: names[name[0]], element)
            element = re.sub(r' (clip-path|shape-rendering)="[^"]*"', "", element)
            self._frames_of[element].append(len(self._seconds))
        self._seconds.append(seconds)

    def svg(self) -> str:
        """A viewer that does not animate shows the first frame."""
        starts = list(accumulate(self._seconds, initial=0.0))
        numbers = {frames: at for at, frames in enumerate(dict.fromkeys(map(tuple, self._frames_of.values())))}
        css = [f".{name} {{{rule}}}" for rule, name in self._classes.items()]
        for frames, number in numbers.items():
            changes = "".join(
                f"{start / starts[-1]:.2%}{{opacity:{int(frame in frames)}}}"
                for frame, start in enumerate(starts[:-1])
                if not frame or (frame in frames) != (frame - 1 in frames)
            )
            css.append(f"@keyframes k{number} {{{changes}}}")
            css.append(
                f".k{number} {{opacity:{int(0 in frames)};animation:k{number} {starts[-1]:g}s step-end infinite}}"
            )
        layers = []
        for tag, attributes in (("<rect", 'shape-rendering="crispEdges"'), ("<text", 'class="terminal-matrix"')):
            groups = defaultdict(list)
            for element, in_frames in self._frames_of.items():
                if element.startswith(tag):
                    groups[numbers[tuple(in_frames)]].append(element)
            body = "\n".join(f'<g class="k{number}">{"".join(elements)}</g>' for number, elements in groups.items())
            layers.append(f"<g {attributes}>{body}</g>")
        svg = RULE.sub("", self._first).replace("</style>", "\n".join(css) + "\n</style>", 1)
        return SCREEN.sub(lambda screen: screen[1] + "\n".join(layers) + screen[3], svg)
