#!/usr/bin/python3
"""Draws each kernel's speed beside its best peer's: bench/arrays/run kernels | bench/arrays/plot.py FILE.svg"""

import csv
import sys
from html import escape
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW, BAR = 720, 150, 190, 72, 22, 9
COLOURS = {"1": "#9ecae1", "2": "#2171b5"}
# A longer bar is cut off here.
MOST = 2.5


def label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{BAR}" fill="{colour}"/>'


def draw(kernels: dict[str, list[dict[str, str]]]) -> str:
    scale = (WIDTH - LEFT - RIGHT) / MOST
    bottom = TOP + ROW * len(kernels)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 8}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(LEFT, 20, "Speed under auto, as a multiple of the best peer's (longer is faster)"),
        label(WIDTH - RIGHT + 12, TOP - 8, "best peer on 1 thread"),
    ]
    for column, (threads, colour) in enumerate(COLOURS.items()):
        x = LEFT + 100 * column
        parts += [bar(x, 31, BAR, colour), label(x + BAR + 5, 40, "1 thread" if threads == "1" else "2 threads")]
    for row, (name, runs) in enumerate(kernels.items()):
        top = TOP + ROW * row
        parts += [label(LEFT - 8, top + 14, name, "end"), label(WIDTH - RIGHT + 12, top + 14, runs[0]["best peer"])]
        for position, run in enumerate(runs):
            speed = min(1 / float(run["over best peer"]), MOST)
            parts.append(bar(LEFT, top + (BAR + 1) * position, speed * scale, COLOURS[run["threads"]]))
    for tick in (0.5, 1.0, 1.5, 2.0):
        line = f'M{LEFT + tick * scale:.1f} {TOP - 4}V{bottom}'
        parts.append(f'<path d="{line}" stroke="black" stroke-opacity="{0.8 if tick == 1 else 0.15}"/>')
        parts.append(label(LEFT + tick * scale, TOP - 8, f"{tick:g}×", "middle"))
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    kernels: dict[str, list[dict[str, str]]] = {}
    for row in csv.DictReader(sys.stdin):
        if row["label"] == "auto":
            kernels.setdefault(row["program"], []).append(row)
    Path(sys.argv[1]).write_text(draw(kernels), encoding="utf-8")


if __name__ == "__main__":
    main()
