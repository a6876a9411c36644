"""An SVG chart of each figure's ratio to its peer, against its target."""

import math
from html import escape

from measure.figure import Figure

WIDTH = 900
LEFT = 430  # Labels end here, and bars begin.
LONGEST_BAR = 400
ROW = 36
TOP = 56
MET, MISSED, INK, FAINT, GRID = "#2a7f62", "#c8553d", "#222", "#666", "#ddd"


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = INK, size: int = 13) -> str:
    style = f'text-anchor="{anchor}" fill="{colour}" font-size="{size}"'
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def draw(figures: list[Figure]) -> str:
    """Only figures with a ratio for a target have a bar."""
    bars = [(each, each.ratio, each.least_ratio) for each in figures if each.ratio and each.least_ratio]
    widest = math.ceil(max((max(ratio, target) for _, ratio, target in bars), default=1))
    scale = LONGEST_BAR / widest
    bottom = TOP + ROW * len(bars)
    height = bottom + 30

    title = "Times as fast as the peer. The black mark is the target."
    parts = [f"<title>{title}</title>", box(0, 0, WIDTH, height, "#fff"), text(WIDTH / 2, 30, title, "middle", size=15)]
    for tick in range(0, widest + 1, math.ceil(widest / 10)):
        x = LEFT + tick * scale
        parts += [box(x, TOP, 1, bottom - TOP, GRID), text(x, bottom + 18, f"{tick}x", "middle", FAINT)]
    for index, (figure, ratio, target) in enumerate(bars):
        y = TOP + ROW * index
        parts += [
            text(LEFT - 10, y + 15, figure.name.replace("`", ""), "end"),
            text(LEFT - 10, y + 29, "beside " + figure.peer.replace("`", ""), "end", FAINT, 11),
            box(LEFT, y + 9, ratio * scale, 18, MET if figure.met else MISSED),
            box(LEFT + target * scale - 1, y + 5, 2, 26, INK),
            text(LEFT + max(ratio, target) * scale + 8, y + 23, f"{ratio:.2f}x"),
        ]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif">'
    return "\n".join([head, *parts, "</svg>\n"])
