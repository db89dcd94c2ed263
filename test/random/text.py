"""Program text as a tree, whose parts know what may replace them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

#: Places for a loop to start. There is room for a million iterations after each.
FAR = [0, 2**31 - 40, 2**32 - 40, -(2**40), 2**56 - 40, 2**61, 2**63 - 2**20]
FAR += [-(2**31) - 40, -(2**56) - 40, -(2**63) + 1]


@dataclass
class Text:
    parts: list[Text | str]
    #: A simpler text that keeps the program free of undefined behaviour.
    simpler: str | None = None

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


def join(*parts: Text | str) -> Text:
    return Text(list(parts))


def optional(*parts: Text | str) -> Text:
    return Text(list(parts), simpler="")


def lines(parts: Iterable[Text | str]) -> Text:
    return Text([piece for part in parts for piece in (part, "\n")])


def shrink(root: Text, still_fails: Callable[[], bool]) -> None:
    """Simplifies, in place and outside in, each part that the failure can spare."""
    level = [root]
    while level:
        for node in reversed(level):
            if node.simpler is not None and str(node) != node.simpler:
                kept, node.parts = node.parts, [node.simpler]
                if not still_fails():
                    node.parts = kept
        level = [p for node in level for p in node.parts if isinstance(p, Text)]


def indent(source: str) -> str:
    """Indents C by its braces, and drops empty lines."""
    result, depth = [], 0
    for line in filter(None, map(str.strip, source.splitlines())):
        result.append("  " * (depth - line.startswith("}")) + line + "\n")
        depth += line.count("{") - line.count("}")
    return "".join(result)


def expand(pattern: str, part: Callable[[str], str]) -> str:
    """Replaces each `$name` with `part(name)`, from left to right."""
    return re.sub(r"\$([A-Za-z]+)", lambda found: part(found[1]), pattern)
