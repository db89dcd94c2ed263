#!/usr/bin/env python3
"""Print docs/pictures/speed-ups.svg, drawn from the tables of docs/performance.md."""

import html
import math
import re
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
#: A section of the page, the column of its first table to draw, and a title.
PANELS = [
    ("Unchanged OpenMP programs", "× OpenMP", "Unchanged programs, against OpenMP"),
    ("PolyBench", "× Clang", "PolyBench/C, against Clang on one core"),
]
WIDTH, ROW = 760, 15


def read_table(section: str, column: str) -> list[tuple[str, str]]:
    """Each program and its cell. A table may hold several groups of columns."""
    found = re.search(rf"^#+ {section}\n.*?^(\|.*?)\n\n", PAGE.read_text(), re.M | re.S)
    if not found:
        sys.exit(f"{PAGE} has no table under '{section}'")
    heads, _, *rows = (
        [cell.strip(" `*") for cell in line.split("|")[1:-1]]
        for line in found[1].splitlines()
    )
    names = [at for at, head in enumerate(heads) if head == heads[0]]
    values = [at for at, head in enumerate(heads) if head == column]
    if len(names) != len(values):
        sys.exit(f"the table under '{section}' has no column '{column}'")
    pairs = list(zip(names, values, strict=True))
    return [
        (row[name], row[value]) for name, value in pairs for row in rows if row[name]
    ]


def middle(cell: str) -> float:
    """Of one number, or of a range such as '0.96 to 1.07'."""
    ends = [float(end) for end in cell.split(" to ")]
    return math.sqrt(ends[0] * ends[-1])


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return (
        f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'
    )


def bars(rows: list[tuple[str, str]], left: int, top: int, unit: float) -> list[str]:
    """From 1×, on a scale where each doubling takes `unit`."""
    one, drawn = left + 150 + unit, []
    for at, (name, cell) in enumerate(rows):
        y, end = top + ROW * at, one + unit * math.log2(middle(cell))
        drawn += [
            text(left + 150, y + 10, name, "end"),
            f'<rect x="{min(one, end):.0f}" y="{y}" width="{abs(end - one):.1f}" '
            f'height="11" fill="{"#2b7bba" if end >= one else "#d9822b"}"/>',
            text(max(one, end) + 4, y + 10, f"{cell}×"),
        ]
    return [
        *drawn,
        f'<path d="M{one:.0f} {top - 3}v{ROW * len(rows) + 2}" stroke="#444"/>',
    ]


def main() -> None:
    drawn, top = [], 24
    for section, column, title in PANELS:
        rows = sorted(read_table(section, column), key=lambda row: -middle(row[1]))
        columns = 1 if len(rows) <= 15 else 2
        length, width = math.ceil(len(rows) / columns), WIDTH // columns
        doublings = 1 + math.log2(max(2, middle(rows[0][1])))
        unit = min(100, (width - 200) / doublings)
        drawn.append(f'<g font-weight="bold" font-size="13">{text(12, top, title)}</g>')
        for at in range(columns):
            drawn += bars(rows[at * length :][:length], at * width, top + 12, unit)
        top += ROW * length + 42
    drawn.append(
        text(WIDTH - 12, top - 16, "Bars start at 1×, on logarithmic scales.", "end")
    )
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top - 6}" '
        'font-family="sans-serif" font-size="11" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        *drawn,
        "</svg>",
        sep="\n",
    )


if __name__ == "__main__":
    main()
