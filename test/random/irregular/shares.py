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
    """Every marked loop counts; kernels for an inner loop alone do not."""
    marked = {n for n, line in enumerate(source.splitlines(), 1) if MARK in line}
    for intent, told in re.findall(r"is meant to (.*)\n((?:(?!run \d).*\n)*)", log):
        places = [
            (place, reason)
            for line, place, reason in re.findall(
                r":(\d+)\S* .*?ran on (\w+):? ?(.*)", told
            )
            if int(line) in marked
        ]
        refusals = [reason for place, reason in places if place != device]
        # The original code always takes over at a rare path.
        allowed = len(places) - 1 if Intent(intent) is Intent.LEAVE else 0
        in_kernels = bool(places) and len(refusals) <= allowed
        yield Run(Intent(intent), in_kernels, refusals[0] if refusals else "no entry")
