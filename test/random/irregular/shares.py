"""Reads from ACCEL_LOG's lines which runs of a program reached kernels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from irregular.headers import MARK
from irregular.model import Intent


@dataclass(frozen=True)
class Run:
    intent: Intent
    in_kernels: bool
    #: Why not.
    reason: str


def runs_in(log: str, source: str, device: str) -> Iterator[Run]:
    """Kernels for an inner loop alone do not count."""
    marked = {n for n, line in enumerate(source.splitlines(), 1) if MARK in line}
    for intent, told in re.findall(r"is meant to (.*)\n((?:(?!run \d).*\n)*)", log):
        places = [
            (place, reason)
            for line, place, reason in re.findall(
                r":(\d+)\S* .*?ran on (\w+):? ?(.*)", told
            )
            if int(line) in marked
        ]
        in_kernels = any(place == device for place, _ in places)
        yield Run(Intent(intent), in_kernels, places[0][1] if places else "no entry")
