#!/usr/bin/env python3
"""Check accel on a GPU, and then time it, all within a deadline.

Run the copy of this file that gpu_bundle.py puts in a bundle.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from gpu_cases import CASES, Case
from gpu_report import Outcome, Report
from measure import Effort, measure
from processes import Failure, OutOfTime, Runner
from suite import Command, is_picked
from whole_programs import WholeProgram

BUNDLE = Path(__file__).resolve().parent
#: Between them they have barriers, shared tiles, shuffles, atomics and `mma`.
SANITIZED = ["sgemm_ijk", "dgemm_reordered", "dot", "stencil3d", "histogram", "lu"]
SANITIZED_APPLICATIONS = 4


@dataclass
class Stage:
    name: str
    #: The share of the time after which later stages get their turn.
    until: float
    #: By program. Those that have been started are removed.
    steps: dict[str, Callable[[], Outcome]]
    jobs: int = 1


def library_path() -> str:
    """pip's packages have nvidia/cublas/lib, or nvidia/cu13/lib for them all."""
    from_pip = [
        str(folder)
        for packages in sys.path
        for folder in sorted(Path(packages).glob("nvidia/*/lib"))
    ]
    folders = [os.getenv("LD_LIBRARY_PATH"), str(BUNDLE / "bin"), *from_pip]
    return os.pathsep.join(filter(None, folders))


class Session:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.start = time.monotonic()
        environment = {**os.environ, "LD_LIBRARY_PATH": library_path()}
        self.runner = Runner(environment, options.limit, self.start + options.deadline)
        strict = {"ACCEL_DEVICE": "cuda", **environment, "ACCEL_STRICT": "1"}
        self.strict_runner = replace(self.runner, environment=strict)

    def check(self, program: WholeProgram) -> Outcome:
        used = program.check(BUNDLE, self.runner)
        return Outcome("passed", ", ".join(f"{n} on {x}" for x, n in used.items()))

    def time_application(self, program: WholeProgram) -> Outcome:
        arguments = [] if self.options.small else program.timed_with or []
        return Outcome.of(program.time(BUNDLE, self.runner, arguments))

    def why_no_library(self, case: Case, executable: Path) -> str:
        if self.options.no_libraries and case.library != "memcpy":
            return "--no-libraries"
        listing = self.runner.run([executable], LD_TRACE_LOADED_OBJECTS="1").stdout
        lines = listing.decode().splitlines()
        return ", ".join(line.strip() for line in lines if "not found" in line)

    def measure(self, case: Case, small: bool, library: bool, sweep: bool) -> Outcome:
        variants = {x: BUNDLE / name for x, name in case.executables(sweep).items()}
        note = ""
        if library and case.library:
            note = self.why_no_library(case, variants["library"])
        if note or not library:
            variants.pop("library", None)
        # The first run compiles the PTX.
        effort = Effort(1, 1, 0) if small else Effort(1, runs=4, seconds=0.2)
        size = case.small_size if small else case.size
        result = measure(case.program.name, size, variants, effort, self.strict_runner)
        return Outcome.of(result, note)

    def sanitize(self, tool: str, command: Command, **variables: str) -> Outcome:
        folders = [
            os.getenv("PATH", ""),
            f"{os.getenv('CUDA_HOME', '/usr/local/cuda')}/bin",
        ]
        sanitizer = shutil.which("compute-sanitizer", path=os.pathsep.join(folders))
        if not sanitizer:
            return Outcome("skipped", "there is no compute-sanitizer")
        with tempfile.NamedTemporaryFile("r", errors="replace") as log:
            flags = ["--tool", tool, "--error-exitcode", "1", "--log-file", log.name]
            try:
                self.runner.run([sanitizer, *flags, *command], **variables)
            except Failure as failure:
                found = Path(log.name).read_text(errors="replace")[:2000]
                if "Device not supported" in found:
                    return Outcome("skipped", "compute-sanitizer refuses this device")
                return Outcome("failed", f"{failure}\n{found}")
        return Outcome("passed")

    def sanitize_case(self, tool: str, case: Case) -> Outcome:
        executable = BUNDLE / case.executables(sweep=False)["accel"]
        with tempfile.NamedTemporaryFile() as expected:
            arguments = [str(case.small_size), "1", "0", expected.name]
            return self.sanitize(tool, [executable, *arguments], ACCEL_DEVICE="cuda")

    def stages(self, programs: list[WholeProgram], cases: list[Case]) -> list[Stage]:
        """The most valuable first: a time means nothing if the results are wrong."""
        small, jobs = self.options.small, self.options.jobs
        applications = [each for each in programs if each.timed_with is not None]

        def each_case(**how: bool) -> dict[str, Callable[[], Outcome]]:
            return {
                case.program.name: partial(self.measure, case, **how)
                for case in cases
                if not how["sweep"] or has_sweep(case)
            }

        sanitized: dict[str, Callable[[], Outcome]] = {}
        for tool in ("memcheck", "racecheck"):
            for case in cases:
                if case.program.name in SANITIZED:
                    name = f"{case.program.name} {tool}"
                    sanitized[name] = partial(self.sanitize_case, tool, case)
        stride = max(len(applications) // SANITIZED_APPLICATIONS, 1)
        for each in applications[::stride][:SANITIZED_APPLICATIONS]:
            sanitized[f"{each.name} memcheck"] = partial(
                self.sanitize,
                "memcheck",
                [each.executable(BUNDLE, "accel")],
                **each.variables("cuda"),
            )
        checks: dict[str, Callable[[], Outcome]] = {
            each.name: partial(self.check, each) for each in programs
        }
        timings: dict[str, Callable[[], Outcome]] = {
            each.name: partial(self.time_application, each) for each in applications
        }
        small_sizes = each_case(small=True, library=False, sweep=False)
        return [
            Stage("programs", 0.25, checks, jobs),
            Stage("small sizes", 0.3, small_sizes, jobs),
            Stage("sanitizer", 0.4, sanitized, jobs),
            Stage(
                "microkernels", 0.7, each_case(small=small, library=True, sweep=False)
            ),
            Stage("applications", 1, timings),
            Stage("tile sizes", 0, each_case(small=small, library=False, sweep=True)),
        ]

    def run_stage(self, stage: Stage, until: float, report: Report) -> None:
        def run_step(name: str) -> None:
            if time.monotonic() >= self.start + until * self.options.deadline:
                return
            try:
                outcome = stage.steps.pop(name)()
            except Failure as failure:
                outcome = Outcome("failed", str(failure))
            except OutOfTime:
                outcome = Outcome("out of time")
            report.add(stage.name, name, outcome)

        with ThreadPoolExecutor(stage.jobs) as pool:
            list(pool.map(run_step, list(stage.steps)))

    def run(self, stages: list[Stage]) -> Report:
        machine = self.runner.run([BUNDLE / "bin" / "accel-info"]).stdout.decode()
        print(machine, flush=True)
        report = Report(self.options.results, machine)
        for stage in stages:
            for name in stage.steps:
                report.expect(stage.name, name)
        report.write()
        for stage in stages:
            self.run_stage(stage, stage.until, report)
        # What was put off gets the time that is left.
        for stage in stages:
            self.run_stage(stage, 1, report)
        return report


def has_sweep(case: Case) -> bool:
    names = case.executables(sweep=True).values()
    return bool(case.tiles) and all((BUNDLE / name).exists() for name in names)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder to write to")
    parser.add_argument(
        "programs", nargs="*", default=["*"], help="names or patterns, as 'dgemm_*'"
    )
    parser.add_argument(
        "--deadline", type=float, default=450, help="seconds for everything (450)"
    )
    parser.add_argument(
        "--limit", type=float, default=40, help="seconds for each process (40)"
    )
    parser.add_argument(
        "--jobs",
        type=int,
        default=min(len(os.sched_getaffinity(0)), 6),
        help="checks to run at once; timed runs are always alone",
    )
    parser.add_argument(
        "--small", action="store_true", help="time small sizes, as for a simulator"
    )
    parser.add_argument(
        "--no-libraries", action="store_true", help="leave out cuBLAS, cuSPARSE and CUB"
    )
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    manifest = BUNDLE / "programs.json"
    if not manifest.exists():
        sys.exit(f"{BUNDLE} is not a bundle; gpu_bundle.py builds one")
    programs = [
        WholeProgram(**each)
        for each in json.loads(manifest.read_text())
        if is_picked(each["name"], options.programs)
    ]
    cases = [
        case
        for case in CASES
        if is_picked(case.program.name, options.programs)
        and (BUNDLE / case.executables(sweep=False)["accel"]).exists()
    ]
    if not programs and not cases:
        sys.exit(f"{BUNDLE} holds no such program")
    session = Session(options)
    try:
        report = session.run(session.stages(programs, cases))
    except (Failure, OutOfTime) as failure:
        sys.exit(f"accel-info does not run here: {failure!r}")
    report.print_summary()
    print(f"the times are in {options.results / 'report.md'}")
    return int(report.has_failures())


if __name__ == "__main__":
    sys.exit(main())
