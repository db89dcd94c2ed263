"""Writes the GPU benchmark's results to a folder, each as soon as it is known."""

import contextlib
import json
import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from measure import Result, milliseconds, print_table, print_times, ratio, save

Status = Literal["passed", "failed", "skipped", "out of time"]
STATUSES: list[Status] = ["passed", "failed", "skipped", "out of time"]


@dataclass(frozen=True)
class Outcome:
    status: Status
    note: str = ""
    times: Result | None = None

    @staticmethod
    def of(times: Result, note: str = "") -> "Outcome":
        causes = [f"{variant}: {cause}" for variant, cause in times.failures.items()]
        return Outcome(
            "failed" if causes else "passed", "\n".join(causes) or note, times
        )


def print_bandwidths(results: Sequence[Result]) -> None:
    """Compare the programs that memory limits with the device's own copy."""
    bandwidths = {
        (result.program, variant): result.bytes / seconds["kernel"]
        for result in results
        if not result.flops
        for variant, seconds in result.seconds.items()
    }
    if peak := bandwidths.get(("copy", "library")):
        rows = [
            [program, f"{bandwidth / peak:.0%}"]
            for (program, variant), bandwidth in bandwidths.items()
            if variant == "accel"
        ]
        title = f"accel's share of the device copy's {peak / 1e9:.0f} GB/s"
        print_table(title, [["program", "share"], *rows])


def print_sweep(results: Sequence[Result]) -> None:
    rows = [["program", "clause", "time", "× default"]]
    for result in results:
        for variant in result.seconds:
            if variant.startswith("tile"):
                time = milliseconds(result.time(variant, "kernel"))
                gain = ratio(result.speed_up(variant, "accel", "kernel"))
                rows.append([result.label, variant, time, gain])
    print_table("Kernel time in ms with other tiles", rows)


@dataclass
class Report:
    folder: Path
    #: What accel-info says.
    machine: str
    #: By stage, and then by program.
    outcomes: dict[str, dict[str, Outcome]] = field(default_factory=dict)
    start: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "log.jsonl").write_text("")

    def expect(self, stage: str, program: str) -> None:
        self.outcomes.setdefault(stage, {})[program] = Outcome("out of time")

    def add(self, stage: str, program: str, outcome: Outcome) -> None:
        at = round(time.monotonic() - self.start, 1)
        entry = {"at": at, "stage": stage, "program": program, **asdict(outcome)}
        with self.lock:
            self.outcomes[stage][program] = outcome
            with (self.folder / "log.jsonl").open("a") as log:
                print(json.dumps(entry), file=log)
            self.write()
            print(f"{at:6.1f} s  {stage}: {program}: {outcome.status}", flush=True)

    def has_failures(self) -> bool:
        stages = self.outcomes.values()
        return any(x.status == "failed" for stage in stages for x in stage.values())

    def times(self, stage: str) -> list[Result]:
        return [x.times for x in self.outcomes.get(stage, {}).values() if x.times]

    def write(self) -> None:
        for stage in ("microkernels", "applications"):
            save(self.times(stage), self.folder / f"{stage}.json")
        with (
            (self.folder / "report.md").open("w", encoding="utf-8") as file,
            contextlib.redirect_stdout(file),
        ):
            self.print_times()
            self.print_summary()

    def print_times(self) -> None:
        print(f"```\n{self.machine}```\n")
        if results := self.times("microkernels"):
            for method in ("kernel", "whole"):
                print_times(results, method, ["plain", "library"])
            print_bandwidths(results)
        if results := self.times("applications"):
            print_times(results, "run", ["clang", "cpu", "auto"])
        if results := self.times("tile sizes"):
            print_sweep(results)

    def print_summary(self) -> None:
        rows = [["stage", *STATUSES]]
        for stage, outcomes in self.outcomes.items():
            counts = Counter(each.status for each in outcomes.values())
            rows.append([stage, *(str(counts[status]) for status in STATUSES)])
            for program, each in outcomes.items():
                if each.status in ("failed", "skipped"):
                    print(f"- {each.status}, {stage}: {program}: {each.note}")
        print_table("\nOutcomes", rows)
