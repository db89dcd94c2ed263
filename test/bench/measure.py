"""Runs a program's variants in turn, and reports their times."""

import json
import statistics
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from processes import Failure, Runner

#: A variant that takes this long is not run again in later rounds.
SLOW_SECONDS = 3.0


@dataclass(frozen=True)
class Effort:
    """In each round, a process makes at least `runs` runs and fills `seconds`."""

    rounds: int
    runs: int
    seconds: float


@dataclass
class Result:
    program: str
    #: 0 for a program that chooses its own.
    size: int
    flops: float = 0
    bytes: int = 0
    #: The best time, by variant and then by method.
    seconds: dict[str, dict[str, float]] = field(default_factory=dict)
    #: By variant.
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.program} {self.size}" if self.size else self.program

    def time(self, variant: str, method: str) -> float | None:
        return self.seconds.get(variant, {}).get(method)

    def speed_up(self, variant: str, over: str, method: str) -> float | None:
        own, other = self.time(variant, method), self.time(over, method)
        return other / own if own and other else None

    def rate(self, method: str) -> str:
        """accel's, in the unit of what limits the program."""
        seconds = self.time("accel", method)
        if not seconds or not (self.flops or self.bytes):
            return "-"
        amount, unit = (self.flops, "GFLOP/s") if self.flops else (self.bytes, "GB/s")
        return f"{amount / seconds / 1e9:.1f} {unit}"


def measure(
    program: str,
    size: int,
    variants: Mapping[str, Path],
    effort: Effort,
    runner: Runner,
) -> Result:
    """Every variant's result must match that of the first, which must run."""
    result = Result(program, size)
    pending = dict(variants)
    with tempfile.NamedTemporaryFile() as expected:
        arguments = [str(size), str(effort.runs), str(effort.seconds), expected.name]
        for _ in range(effort.rounds):
            for variant, executable in list(pending.items()):
                try:
                    done = runner.run([executable, *arguments])
                except Failure as failure:
                    result.failures[variant] = str(failure)
                    result.seconds.pop(variant, None)
                    if variant == next(iter(variants)):
                        return result
                    del pending[variant]
                    continue
                output = json.loads(done.stdout)
                result.flops, result.bytes = output["flops"], output["bytes"]
                best = result.seconds.setdefault(variant, {})
                for method, seconds in output["seconds"].items():
                    best[method] = min(seconds, best.get(method, seconds))
                if min(best.values()) > SLOW_SECONDS:
                    del pending[variant]
    return result


def milliseconds(seconds: float | None) -> str:
    return f"{seconds * 1e3:.3f}" if seconds else "-"


def ratio(value: float | None) -> str:
    return f"{value:.2f}" if value else "-"


def print_table(title: str, rows: Sequence[Sequence[str]]) -> None:
    """Print Markdown. The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    print(f"{title}\n")
    for row in [rows[0], rule, *rows[1:]]:
        cells = [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
        print(f"| {' | '.join(cells)} |")
    print()


def print_times(results: Sequence[Result], method: str, peers: Sequence[str]) -> None:
    variants = ["accel", *peers]
    rows = [["program", "rate", *variants, *(f"× {peer}" for peer in peers)]]
    for result in results:
        times = [milliseconds(result.time(variant, method)) for variant in variants]
        ratios = [ratio(result.speed_up("accel", peer, method)) for peer in peers]
        rows.append([result.label, result.rate(method), *times, *ratios])
    means = []
    for peer in peers:
        known = [
            x for result in results if (x := result.speed_up("accel", peer, method))
        ]
        means.append(ratio(statistics.geometric_mean(known) if known else None))
    rows.append(["geometric mean", "", *[""] * len(variants), *means])
    print_table(f"{method.capitalize()} time in ms, and accel's speed-up", rows)


def save(results: Sequence[Result], path: Path) -> None:
    """For plot.py."""
    path.write_text(json.dumps([asdict(result) for result in results], indent=1))


def finish(results: Sequence[Result], path: Path) -> int:
    """Save the results, list the failures, and give an exit status."""
    save(results, path)
    print(f"wrote {path}", file=sys.stderr)
    for result in results:
        for variant, cause in result.failures.items():
            print(f"FAILED {result.label}, {variant}: {cause}", file=sys.stderr)
    return int(any(result.failures for result in results))
