"""Draws the kernels of `claro bench --json` as docs/performance.svg has them: chart.py < RESULTS.json > CHART.svg"""

import json
import math
import sys
from html import escape
from typing import Any

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
LEFT, TOP, WIDTH, ROW = 130, 56, 600, 17
DOUBLINGS = range(-1, 7)


def x_of(ratio: float) -> float:
    doublings = min(max(math.log2(ratio), DOUBLINGS[0]), DOUBLINGS[-1])
    return round(LEFT + (doublings - DOUBLINGS[0]) / (len(DOUBLINGS) - 1) * WIDTH, 1)


def text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{escape(words)}</text>'


def mark(peer: int, x: float, y: float) -> str:
    """Peers differ in shape as well as in colour."""
    colour = COLOURS[peer % len(COLOURS)]
    if peer % 2:
        return f'<rect x="{x - 4}" y="{y - 4}" width="8" height="8" fill="{colour}"/>'
    return f'<circle cx="{x}" cy="{y}" r="4.5" fill="{colour}"/>'


def draw(report: dict[str, Any]) -> str:
    peers = [each for each in report["platforms"] if each["id"] != report["reference"]]
    rows = [(row["name"], [row["results"][peer["id"]]["ratio"] for peer in peers]) for row in report["kernels"]]
    rows.sort(key=lambda row: -min((ratio for ratio in row[1] if ratio), default=0))
    rows.append(("geometric mean", [peer["geometric_mean"] for peer in peers]))
    bottom = TOP + ROW * len(rows)
    parts = ['<rect width="100%" height="100%" fill="white"/>', text(LEFT - 10, 14, "Claro is faster than", "end")]
    for index, peer in enumerate(peers):
        parts += [mark(index, LEFT + 8 + 200 * index, 14), text(LEFT + 18 + 200 * index, 14, peer["name"], "start")]
    for doublings in DOUBLINGS:
        x, shade = x_of(2.0**doublings), "#333" if doublings == 0 else "#ccc"
        parts += [f'<path d="M{x} {TOP - 8}V{bottom}" stroke="{shade}"/>',
                  text(x, TOP - 18, f"{2.0**doublings:g}×", "middle")]
    for number, (name, ratios) in enumerate(rows):
        y = TOP + ROW * number + 4
        parts += [text(LEFT - 10, y, name, "end"), f'<path d="M{LEFT} {y}h{WIDTH}" stroke="#eee"/>']
        parts += [mark(index, x_of(ratio), y) for index, ratio in enumerate(ratios) if ratio]
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 20}" height="{bottom + 8}" '
                      'font-family="sans-serif" font-size="12">', *parts, "</svg>"])


if __name__ == "__main__":
    print(draw(json.load(sys.stdin)))
