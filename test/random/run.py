"""Compares random programs, built with accel-cc, with their plain builds."""

from __future__ import annotations

import argparse
import ctypes
import io
import os
import platform
import re
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby, zip_longest
from pathlib import Path
from random import Random
from threading import Lock
from typing import Any, Protocol

import cxx.programs
import irregular.programs
import programs as affine
import standards.programs
from irregular.model import Intent
from irregular.shares import Run, runs_in
from text import Text, shrink

HERE = Path(__file__).parent
TIME_LIMIT = 600
#: Consecutive seeds share a source file, since compilers are slow to start.
BATCH = 10
COMMON_FLAGS = [f"-I{HERE}", "-fno-color-diagnostics"]


class Program(Protocol):
    seed: int

    def tree(self) -> Text: ...


@dataclass
class Family:
    """A generator, and how its programs are built."""

    generate: Callable[[int], Program]
    source: Callable[[list[Any]], str]
    #: The files that they are linked with, besides harness.c.
    support: tuple[str, ...] = ()
    #: For both builds, and for accel's alone.
    flags: tuple[str, ...] = ()
    own_flags: tuple[str, ...] = ()
    #: A C++ header to precompile, for a family that is in C++.
    header: str | None = None

    @property
    def suffix(self) -> str:
        return ".cpp" if self.header else ".c"


INPUTS = ("irregular/inputs.c",)
CXX_FLAGS = ("--driver-mode=g++", "-std=c++20")
FAMILIES = {
    "affine": Family(affine.generate, affine.source),
    "irregular": Family(irregular.programs.generate, irregular.programs.source, INPUTS),
    "c++": Family(
        cxx.programs.generate,
        cxx.programs.source,
        ("cxx/library.cpp",),
        CXX_FLAGS,
        header="cxx/library.h",
    ),
    "openmp": Family(
        partial(standards.programs.generate, "omp"),
        standards.programs.source,
        INPUTS,
        ("-fopenmp",),
        ("--accel-openmp",),
    ),
    "openacc": Family(
        partial(standards.programs.generate, "acc"),
        standards.programs.source,
        INPUTS,
        own_flags=("-fopenacc",),
    ),
}
#: Runs a program on a processor without AVX2, so that its baseline kernels are chosen.
OLD_PROCESSOR = ["qemu-x86_64", "-cpu", "Nehalem"]


class Failure(Exception):
    """A step that went wrong: "plain", "compile" or the name of a device."""

    def __init__(self, step: str, detail: str) -> None:
        super().__init__(f"{step}: {detail}")
        self.step = step


@dataclass(frozen=True)
class Flags:
    #: Empty for the default, which has kernels for every level of processor.
    processor: tuple[str, ...]
    level: str
    placement: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([*self.processor, self.level, *self.placement])


def flags_for(seed: int) -> Flags:
    """Most batches name the processor, as their kernels are then compiled only once."""
    random = Random(f"flags {seed // BATCH}")
    native = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"
    level = random.choice(["-O0", "-O1", "-O2", "-O2"])
    without = random.choice(
        [()] * 18 + [("--accel-no-shared",), ("--accel-no-private",)]
    )
    return Flags(random.choice([(native,), (native,), ()]), level, without)


def execute(step: str, command: list[str], **variables: str) -> tuple[bytes, str]:
    with subprocess.Popen(
        command,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
    ) as process:
        try:
            output, errors = process.communicate(timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired as error:
            os.killpg(process.pid, signal.SIGKILL)
            raise Failure(step, f"still running after {TIME_LIMIT} s") from error
    log = errors.decode(errors="replace")
    if process.returncode or "internal error" in log:
        causes = re.findall(r".*(?:error|accel: (?!.*ran on)|terminate|what).*", log)
        raise Failure(step, " ".join([f"status {process.returncode}", *causes[:2]]))
    return output, log


def records(output: bytes) -> Iterator[tuple[str, str, bytes]]:
    stream = io.BytesIO(output)
    while header := stream.readline():
        run, name, layout, size = header.decode().split()
        yield f"in run {run}, {name}", layout, stream.read(int(size))


def compare(device: str, expected: bytes, actual: bytes) -> None:
    """Every byte must match, except that one NaN is as good as another."""
    both = zip_longest(
        records(expected), records(actual), fillvalue=("nothing", "", b"")
    )
    for (name, layout, want), (other, _, got) in both:
        if (name, len(want)) != (other, len(got)):
            raise Failure(device, f"it prints '{other}' where '{name}' should be")
        if want == got:
            continue
        values = (struct.iter_unpack(layout, data) for data in (want, got))
        for position, (right, wrong) in enumerate(zip(*values, strict=True)):
            if repr(right) != repr(wrong):
                raise Failure(device, f"{name}[{position}] is {wrong}, not {right}")


@dataclass
class Outcome:
    """What became of some programs."""

    failures: list[tuple[Program, Failure]] = field(default_factory=list)
    #: Of the rest: how many ran on every device, and how many as baseline kernels.
    mapped: int = 0
    on_old_processor: int = 0
    remarks: Counter[str] = field(default_factory=Counter)
    #: Of irregular programs, with their seeds.
    runs: list[tuple[int, Run]] = field(default_factory=list)


class Checker:
    def __init__(self, options: argparse.Namespace, directory: str) -> None:
        self.compiler, self.plain_compiler = options.accel_cc, options.clang
        self.family, self.directory = FAMILIES[options.family], directory
        self.objects = [
            self.compile(name) for name in ("harness.c", *self.family.support)
        ]
        self.precompiling = Lock()
        self.precompiled = cache(self.precompile)

    def compile(self, name: str) -> str:
        made = f"{self.directory}/{Path(name).stem}.o"
        flags = [*COMMON_FLAGS, *(CXX_FLAGS if name.endswith(".cpp") else ["-O2"])]
        execute(
            "plain", [self.plain_compiler, *flags, "-c", f"{HERE}/{name}", "-o", made]
        )
        return made

    def precompile(self, *flags: str) -> str:
        made = f"{self.directory}/{''.join(flags)}.pch"
        header = [
            "-fpch-instantiate-templates",
            "-xc++-header",
            f"{HERE}/{self.family.header}",
        ]
        execute("plain", [self.plain_compiler, *flags, "-c", *header, "-o", made])
        return made

    def with_header(self, *flags: str) -> list[str]:
        flags = (*self.family.flags, *flags)
        if not self.family.header:
            return list(flags)
        with self.precompiling:
            return [*flags, "-include-pch", self.precompiled(*flags)]

    def check(self, programs: list[Program], devices: list[str]) -> Outcome:
        outcome = Outcome()
        with tempfile.TemporaryDirectory() as name:
            self.check_in(Path(name), programs, devices, outcome)
        return outcome

    def check_in(
        self, place: Path, programs: list[Program], devices: list[str], outcome: Outcome
    ) -> None:
        try:
            log = self.build(place, programs, devices)
        except Failure as failure:
            if len(programs) == 1:
                outcome.failures.append((programs[0], failure))
                return
            for program in programs:
                self.check_in(place, [program], devices, outcome)
            return
        for warning in re.findall(r"warning: (.*) \[-Wpass-failed", log):
            outcome.remarks[re.sub(r"'[^']*'", "'_'", warning)] += 1
        for program in programs:
            try:
                self.run(place, program, devices, outcome)
            except Failure as failure:
                outcome.failures.append((program, failure))

    def build(self, place: Path, programs: list[Program], devices: list[str]) -> str:
        source = place / f"random{self.family.suffix}"
        source.write_text(self.family.source(programs))
        common = [*COMMON_FLAGS, str(source), *self.objects, "-lm", "-o"]
        chosen = flags_for(programs[0].seed)
        traps = ["-fsanitize=undefined", "-fsanitize-trap=undefined"]
        flags = self.with_header(*chosen.processor, *traps)
        execute("plain", [self.plain_compiler, *flags, *common, f"{place}/plain"])
        flags = self.with_header(*chosen.processor, chosen.level)
        flags += [*chosen.placement, *self.family.own_flags]
        flags.append(f"--accel-targets={','.join(devices)}")
        return execute("compile", [self.compiler, *flags, *common, f"{place}/accel"])[1]

    def run(
        self, place: Path, program: Program, devices: list[str], outcome: Outcome
    ) -> None:
        workers = str(2 + program.seed % 4)
        threads = {"OMP_NUM_THREADS": workers, "OMP_WAIT_POLICY": "passive"}
        expected, _ = execute("plain", [f"{place}/plain", str(program.seed)], **threads)
        command = [f"{place}/accel", str(program.seed)]
        mapped = True
        for device in devices:
            variables = threads | {"ACCEL_DEVICE": device, "ACCEL_NUM_THREADS": workers}
            if device != "emu" and has_cuda():
                variables["LEND_TO_CUDA"] = "1"
            try:
                actual, log = execute(device, command, ACCEL_LOG="1", **variables)
            except Failure as failure:
                # Unlike NVIDIA's driver, a simulator may reserve no host addresses.
                if "an address that the host cannot map" not in str(failure):
                    raise
                del variables["LEND_TO_CUDA"]
                actual, log = execute(device, command, ACCEL_LOG="1", **variables)
            compare(device, expected, actual)
            if execute(device, command, **variables)[0] != actual:
                raise Failure(device, "a second run prints other bytes")
            if device == "cpu" and has_old_kernels(program.seed):
                variables.pop("LEND_TO_CUDA", None)
                variables["IS_EMULATED"] = "1"
                actual, _ = execute(device, OLD_PROCESSOR + command, **variables)
                compare(device, expected, actual)
                outcome.on_old_processor += 1
            mapped &= f"ran on {device}" in log
            if isinstance(program, irregular.programs.Program) and (
                device == "cpu" or not program.scope.needs_cpu
            ):
                runs = runs_in(log, (place / "random.c").read_text(), device)
                outcome.runs += [(program.seed, run) for run in runs]
        outcome.mapped += mapped

    def reduce(
        self, program: Program, devices: list[str], failure: Failure, tries: int
    ) -> Failure:
        """Shrinks a program in place, and returns how it now fails."""
        if failure.step in devices:
            devices = [failure.step]

        def still_fails() -> bool:
            nonlocal failure, tries
            tries -= 1
            found = self.check([program], devices).failures if tries >= 0 else []
            if not found or found[0][1].step != failure.step:
                return False
            failure = found[0][1]
            return True

        shrink(program.tree(), still_fails)
        return failure


@cache
def has_cuda() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def has_old_kernels(seed: int) -> bool:
    """Whether the program has baseline kernels, and they can be run."""
    # QEMU runs out of memory on a program that has AddressSanitizer.
    if "ASAN_OPTIONS" in os.environ:
        return False
    can_emulate = platform.machine() == "x86_64" and shutil.which(OLD_PROCESSOR[0])
    return bool(can_emulate) and not flags_for(seed).processor


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--family", choices=FAMILIES, default="affine", help="of programs")
    add("--seed", type=int, default=0, help="of the first program")
    add("--programs", type=int, default=100, help="how many to run")
    add("--jobs", type=int, default=os.cpu_count(), help="how many to build at once")
    add("--devices", nargs="+", help="instead of cpu, emu, and cuda if it works")
    add("--in-turn", action="store_true", help="give each batch one of the devices")
    add("--accel-cc", default="build/bin/accel-cc", help="the compiler under test")
    add("--clang", default="clang-22", help="the compiler of the plain build")
    add("--failures", type=Path, default=Path("build/random"), help="where they go")
    add("--shrink", type=int, default=60, help="the most tries for each failure")
    add("--min-mapped", type=float, default=70, help="percentage of regions")
    add("--missed", action="store_true", help="list what should have passed its tests")
    add("--print", action="store_true", help="print the programs and stop")
    return parser.parse_args()


def print_shares(runs: list[tuple[int, Run]], lists_missed: bool) -> None:
    missed = {
        (run.reason, seed)
        for seed, run in runs
        if lists_missed and run.intent is Intent.PASS and not run.in_kernels
    }
    for reason, seed in sorted(missed):
        print(f"seed {seed} missed: {reason}")
    for intent in (Intent.PASS, Intent.LEAVE, Intent.FAIL):
        if ran := [run.in_kernels for _, run in runs if run.intent is intent]:
            print(f"{sum(ran)} of {len(ran)} runs meant to {intent.value} used kernels")


def campaign(options: argparse.Namespace, checker: Checker, seeds: range) -> bool:
    every_device = options.devices or ["cpu", "emu", *["cuda"] * has_cuda()]
    family = checker.family

    def check_batch(batch: list[int]) -> Outcome:
        devices = every_device
        if options.in_turn:
            devices = [devices[batch[0] // BATCH % len(devices)]]
        outcome = checker.check([family.generate(seed) for seed in batch], devices)
        for program, failure in outcome.failures:
            failure = checker.reduce(program, devices, failure, options.shrink)
            options.failures.mkdir(parents=True, exist_ok=True)
            path = options.failures / f"{options.family}-{program.seed}{family.suffix}"
            flags = " ".join(
                [*family.flags, *family.own_flags, str(flags_for(program.seed))]
            )
            path.write_text(f"// With {flags}: {failure}\n{family.source([program])}")
            print(f"{path}: {failure}", flush=True)
        return outcome

    batches = [list(group) for _, group in groupby(seeds, lambda seed: seed // BATCH)]
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(check_batch, batches))
    remarks: Counter[str] = sum((each.remarks for each in outcomes), Counter())
    for remark, count in remarks.most_common():
        print(f"{count:6} warned: {remark}")
    print_shares([run for each in outcomes for run in each.runs], options.missed)
    if emulated := sum(each.on_old_processor for each in outcomes):
        print(f"{emulated} programs also ran on a processor without AVX2")
    failed = sum(len(each.failures) for each in outcomes)
    share = 100 * sum(each.mapped for each in outcomes) / len(seeds)
    print(
        f"{len(seeds)} programs on {', '.join(dict.fromkeys(every_device))}: "
        f"{failed} failed, {share:.1f}% were mapped and right"
    )
    return not failed and share >= options.min_mapped


def main() -> int:
    options = parse_arguments()
    seeds = range(options.seed, options.seed + options.programs)
    family = FAMILIES[options.family]
    if options.print:
        print(family.source([family.generate(seed) for seed in seeds]), end="")
        return 0
    with tempfile.TemporaryDirectory() as directory:
        checker = Checker(options, directory)
        return 0 if campaign(options, checker, seeds) else 1


if __name__ == "__main__":
    sys.exit(main())
