#!/usr/bin/python3
"""Draws the schedules of the 1024 by 1024 product: bench/arrays/run matmul | bench/arrays/plot.py FILE.svg"""

import csv
import sys
from html import escape
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW, BAR = 680, 130, 50, 56, 34, 13
COLOURS = {"1": "#9ecae1", "2": "#2171b5"}
PEER_COLOURS = {"1": "#c9c9c9", "2": "#6b6b6b"}


def label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{BAR}" fill="{colour}"/>'


def draw(speeds: dict[str, dict[str, float]]) -> str:
    scale = (WIDTH - LEFT - RIGHT) / max(max(by_threads.values()) for by_threads in speeds.values())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{TOP + ROW * len(speeds) + 8}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(LEFT, 20, "GFLOP/s on a 1024 × 1024 × 1024 product of floats"),
    ]
    for column, (threads, colour) in enumerate(COLOURS.items()):
        x = LEFT + 100 * column
        parts += [bar(x, 30, BAR, colour), label(x + BAR + 5, 41, "1 thread" if threads == "1" else "2 threads")]
    for row, (name, by_threads) in enumerate(speeds.items()):
        top = TOP + ROW * row
        parts.append(label(LEFT - 8, top + BAR + 4, name, "end"))
        for position, (threads, speed) in enumerate(by_threads.items()):
            y = top + (BAR + 1) * position
            colour = (PEER_COLOURS if name == "OpenBLAS" else COLOURS)[threads]
            parts += [bar(LEFT, y, speed * scale, colour), label(LEFT + speed * scale + 4, y + 11, f"{speed:.3g}")]
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    speeds: dict[str, dict[str, float]] = {}
    for row in csv.DictReader(sys.stdin):
        if row["MxKxN"] == "1024x1024x1024":
            speeds.setdefault(row["schedule"], {})[row["threads"]] = float(row["GFLOP/s"])
    Path(sys.argv[1]).write_text(draw(speeds), encoding="utf-8")


if __name__ == "__main__":
    main()
