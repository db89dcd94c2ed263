#!/usr/bin/env python3
"""Time whole applications beside Clang, OpenMP and tuned versions of them."""

import argparse
import os
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from measure import SLOW_SECONDS, Result, finish, print_table, print_times
from processes import Failure, Output, Runner
from suite import ACCEL_CC, BUILD, SOURCES, Command, build, is_picked
from whole_programs import WholeProgram, own_seconds

APPLICATIONS = SOURCES / "applications"
CLANG = "clang-22"
PEERS = ["clang", "openmp", "tuned"]


@dataclass(frozen=True)
class Costs:
    """What accel takes besides the time of a run."""

    compile_seconds: float
    #: The peak resident size of Clang's build, and how much more accel's has.
    megabytes: float
    extra_megabytes: float


def build_variants(source: Path, options: argparse.Namespace) -> dict[str, Path]:
    program = WholeProgram.read(source, None)
    commands: dict[str, Command] = {
        "clang": [CLANG, source],
        "openmp": [CLANG, "-fopenmp", "-fno-math-errno", "-fveclib=libmvec", source],
        "tuned": [CLANG, "-fopenmp", APPLICATIONS / "tuned" / source.name],
        "accel": [options.cc, "--accel-targets=cpu", source],
    }
    if "#pragma omp" not in source.read_text():
        del commands["openmp"]
    flags = ["-O3", "-march=native", *program.words("flags"), "-lm", "-o"]
    executables = {each: options.output / f"{source.stem}.{each}" for each in commands}
    for variant, command in commands.items():
        build([*command, *flags, executables[variant]])
    return executables


def time_compile(source: Path, options: argparse.Namespace) -> float:
    """With the default targets."""
    start = time.monotonic()
    build([options.cc, "-O2", "-c", source, "-o", os.devnull])
    return time.monotonic() - start


def measure(source: Path, options: argparse.Namespace) -> tuple[Result, Costs]:
    """Every variant must print what Clang's build does."""
    program = WholeProgram.read(source, None)
    runner = Runner({**os.environ, "ACCEL_DEVICE": "cpu"})
    pending = build_variants(source, options)
    result = Result(source.stem, 0)
    outputs: dict[str, Output] = {}
    for _ in range(options.rounds):
        for variant, executable in list(pending.items()):
            outputs[variant] = runner.run([executable, "bench"])
            try:
                program.compare(outputs["clang"], outputs[variant])
            except Failure as failure:
                result.failures[variant] = str(failure)
                result.seconds.pop(variant, None)
                del pending[variant]
                continue
            seconds = own_seconds(outputs[variant])
            best = min(seconds, result.time(variant, "own") or seconds)
            result.seconds[variant] = {"own": best}
            if best > SLOW_SECONDS:
                del pending[variant]
    plain, accel = (outputs[each].megabytes for each in ("clang", "accel"))
    return result, Costs(time_compile(source, options), plain, accel - plain)


def print_costs(costs: dict[str, Costs]) -> None:
    rows = [["program", "compile, s", "memory, MB", "more under accel, MB"]]
    for name, own in costs.items():
        sizes = (f"{size:.0f}" for size in (own.megabytes, own.extra_megabytes))
        rows.append([name, f"{own.compile_seconds:.2f}", *sizes])
    median = statistics.median(own.compile_seconds for own in costs.values())
    print_table("Costs", [*rows, ["median", f"{median:.2f}", "", ""]])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "programs", nargs="*", default=["*"], help="names or patterns, as '*gemm*'"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cc", type=Path, default=ACCEL_CC)
    parser.add_argument("--output", type=Path, default=BUILD / "bench" / "applications")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    known = sorted(APPLICATIONS.glob("*.c"))
    sources = [each for each in known if is_picked(each.stem, options.programs)]
    if not sources:
        sys.exit(f"the programs are {', '.join(each.stem for each in known)}")
    options.output.mkdir(parents=True, exist_ok=True)
    results, costs = [], {}
    for source in sources:
        print(source.stem, file=sys.stderr)
        result, costs[source.stem] = measure(source, options)
        results.append(result)
    print_times(results, "own", PEERS)
    print_costs(costs)
    return finish(results, options.output / "results.json")


if __name__ == "__main__":
    sys.exit(main())
