#!/usr/bin/env python3
"""Build the GPU benchmark as a folder that runs on a machine without Clang."""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from gpu_cases import CASES, Case
from measure import print_table
from suite import ACCEL_CC, BUILD, SOURCES, Command, build, is_picked
from whole_programs import WholeProgram

GPU = SOURCES / "gpu"
SCRIPTS = [
    "gpu.py",
    "gpu_cases.py",
    "gpu_report.py",
    "measure.py",
    "processes.py",
    "suite.py",
    "whole_programs.py",
]
#: Those that need no MPI, and print no times.
EXAMPLES = [
    SOURCES.parent.parent / "examples" / name
    for name in ("correlation", "neighbours", "newton", "turing")
]


class Bundler:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.cc: Path = options.cc
        self.toolkit: Path = options.toolkit
        self.architecture: str = options.arch
        self.output: Path = options.output
        self.scratch = scratch

    def compile_cuda(self, stem: str) -> None:
        """As uncompressed PTX, which any later GPU and a simulator can load."""
        virtual = self.architecture.replace("sm", "compute")
        flags = ["-O3", f"-gencode=arch={virtual},code={virtual}", "--no-compress"]
        files: Command = [GPU / f"{stem}.cu", "-o", self.scratch / f"{stem}.o"]
        build([self.toolkit / "bin" / "nvcc", "-c", *flags, *files])

    def link_peer(self, case: Case, peer: str, executable: Path) -> None:
        libraries = self.toolkit / "lib64"
        code = (
            self.scratch / f"{peer}.o"
            if (GPU / f"{peer}.cu").exists()
            else GPU / f"{peer}.c"
        )
        compiler = [
            "clang-22",
            "-O2",
            f"-I{self.toolkit}/include",
            f"-DPEER={peer}_{case.program.operation}",
        ]
        linker = [
            f"-L{libraries}",
            f"-Wl,-s,--as-needed,-rpath,$ORIGIN:{libraries}",
            "-lcublas",
            "-lcusparse",
            "-lcudart",
            "-lstdc++",
        ]
        build(
            [
                *compiler,
                GPU / "peer-main.c",
                code,
                *case.program.inputs(),
                *linker,
                "-o",
                executable,
            ]
        )

    def link_accel(self, case: Case, clauses: str, executable: Path) -> list[str]:
        """Return a row with the most registers and the spills of its kernels."""
        temps = self.scratch / executable.name
        compiler: Command = [
            self.cc,
            "-O2",
            "--accel-targets=cuda",
            "--accel-strict",
            f"--accel-gpu-arch={self.architecture}",
            f"--accel-save-temps={temps}",
            f"-DCLAUSES={clauses}",
        ]
        build(
            [
                *compiler,
                GPU / "accel-main.c",
                *case.program.inputs(),
                "-s",
                "-o",
                executable,
            ]
        )
        ptxas: Command = [
            self.toolkit / "bin" / "ptxas",
            "-v",
            "-arch",
            self.architecture,
            "-o",
            os.devnull,
        ]
        log = "".join(build([*ptxas, ptx]) for ptx in temps.glob("*.ptx"))
        registers = max(map(int, re.findall(r"Used (\d+) registers", log)))
        spilled = sum(map(int, re.findall(r"(\d+) bytes spill stores", log)))
        return [f"{case.program.name} {clauses}", str(registers), str(spilled)]

    def link(self, case: Case, sweep: bool) -> list[list[str]]:
        rows = []
        for variant, name in case.executables(sweep).items():
            executable = self.output / name
            if variant == "plain":
                self.link_peer(case, "plain", executable)
            elif variant == "library" and case.library:
                self.link_peer(case, case.library, executable)
            else:
                rows.append(
                    self.link_accel(
                        case, "" if variant == "accel" else variant, executable
                    )
                )
        return rows

    def link_program(self, source: Path, program: WholeProgram) -> None:
        """For any processor, since the other machine's may differ."""
        is_cxx = source.suffix == ".cpp"
        compilers: dict[str, Command] = {
            "clang": ["clang++-22" if is_cxx else "clang-22"],
            "accel": [
                self.cc.with_name("accel-c++") if is_cxx else self.cc,
                "--accel-targets=cpu,cuda",
                f"--accel-gpu-arch={self.architecture}",
                *program.words("accel-flags"),
            ],
        }
        sources = [source, *(source.parent / part for part in program.words("with"))]
        inputs: Command = ["-O2", *program.words("flags"), *sources, "-lm", "-pthread"]
        for name, compiler in compilers.items():
            executable = program.executable(self.output, name)
            build([*compiler, *inputs, "-s", "-o", executable])

    def copy_runtime(self) -> None:
        for script in SCRIPTS:
            shutil.copy(SOURCES / script, self.output)
        binaries = self.output / "bin"
        needed = build(["ldd", *binaries.iterdir()])
        carried = r"=> (\S*/lib(?:accelrt|cudart|omp)\.so\S*)"
        for file in {self.cc.with_name("accel-info"), *re.findall(carried, needed)}:
            shutil.copy(file, binaries)


def find_programs(options: argparse.Namespace) -> dict[Path, WholeProgram]:
    """By source. Those that are meant not to compile are left out."""
    groups = [(options.applications, ["bench"]), (options.checks, None)]
    if not options.applications and not options.checks:
        groups = [(EXAMPLES, [])]
    found = {}
    for folders, timed_with in groups:
        for folder in folders:
            sources = sorted([*folder.glob("*.c"), *folder.glob("*.cpp")])
            if not sources:
                sys.exit(f"{folder} holds no C or C++ program")
            for source in sources:
                program = WholeProgram.read(source.absolute(), timed_with)
                if program.header.get("expect") != "error":
                    found[source] = program
    return found


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, meaning in {
        "--applications": "programs to check, and to time with the argument `bench`",
        "--checks": "programs only to check",
    }.items():
        parser.add_argument(
            option, nargs="+", type=Path, default=[], metavar="FOLDER", help=meaning
        )
    parser.add_argument(
        "--microkernels",
        nargs="+",
        default=["*"],
        help="names or patterns, as 'dgemm_*'",
    )
    parser.add_argument(
        "--no-sweep",
        dest="sweep",
        action="store_false",
        help="leave out the other tile sizes",
    )
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--cc", type=Path, default=ACCEL_CC)
    parser.add_argument("--toolkit", type=Path, default=Path("/usr/local/cuda"))
    parser.add_argument("--output", type=Path, default=BUILD / "bench" / "gpu")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    cases = [
        case for case in CASES if is_picked(case.program.name, options.microkernels)
    ]
    if not cases:
        sys.exit(
            f"the microkernels are {', '.join(case.program.name for case in CASES)}"
        )
    programs = find_programs(options)
    manifest = options.output / "programs.json"
    if manifest.exists():  # An earlier bundle's executables would be run too.
        shutil.rmtree(options.output / "bin")
    (options.output / "bin").mkdir(parents=True, exist_ok=True)
    manifest.write_text(json.dumps([asdict(each) for each in programs.values()]))
    rows = [["program", "registers", "spilled bytes"]]
    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        bundler = Bundler(options, Path(scratch))
        peers = {"plain", *(case.library for case in cases)}
        list(
            pool.map(
                bundler.compile_cuda,
                [source.stem for source in GPU.glob("*.cu") if source.stem in peers],
            )
        )
        for more in pool.map(lambda case: bundler.link(case, options.sweep), cases):
            rows += more
        list(pool.map(bundler.link_program, programs, programs.values()))
        bundler.copy_runtime()
    print_table(f"accel's kernels by ptxas, for {options.arch}", rows)
    size = sum(path.stat().st_size for path in options.output.rglob("*"))
    print(f"{options.output} holds {size / 1e6:.1f} MB; run its gpu.py")


if __name__ == "__main__":
    main()
