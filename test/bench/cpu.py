#!/usr/bin/env python3
"""Time accel's CPU kernels beside Clang, Polly, OpenMP and OpenBLAS."""

import argparse
import itertools
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import Effort, finish, measure, print_times
from processes import Runner
from suite import (
    ACCEL_CC,
    BUILD,
    MATVEC_TRANSPOSED,
    SOURCES,
    Command,
    Program,
    build,
    gemm,
    is_picked,
    simple,
)

ORDERS = ["".join(order) for order in itertools.permutations("ijk")]
SIZES = {
    **{
        gemm(name, order): [1000, 2000]
        for name in ("sgemm", "dgemm")
        for order in ORDERS
    },
    simple("batched"): [50_000],
    simple("matvec"): [8000],
    MATVEC_TRANSPOSED: [8000],
    simple("dot"): [20_000_000],
    simple("copy"): [40_000_000],
    simple("transpose"): [6000],
    simple("stencil2d"): [6000],
    simple("stencil3d"): [330],
    simple("convolution"): [4000],
    simple("nbody"): [16_000],
    simple("histogram"): [100_000_000],
    simple("spmv"): [1_000_000],
    simple("lu"): [2000],
}
IN_OPENBLAS = {"sgemm", "dgemm", "matvec", "matvec_transposed", "dot", "transpose"}

CLANG = "clang-22"
POLLY = ["-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"]
PEERS: dict[str, Command] = {
    "clang": [CLANG],
    "polly": [CLANG, *POLLY],
    "polly-parallel": [CLANG, *POLLY, "-mllvm", "-polly-parallel", "-l:libgomp.so.1"],
    "openmp": [CLANG, "-fopenmp"],
    "openblas": [CLANG, SOURCES / "cpu" / "openblas.c", "-lopenblas"],
}


def build_variants(program: Program, options: argparse.Namespace) -> dict[str, Path]:
    compilers = {peer: PEERS[peer] for peer in options.peers}
    compilers["accel"] = [options.cc, "--accel-targets=cpu", "--accel-strict"]
    executables = {}
    for variant, compiler in compilers.items():
        if variant == "openblas":
            if program.operation not in IN_OPENBLAS:
                continue
            compiler = [*compiler, f"-DPEER=openblas_{program.operation}"]
        executable = options.output / f"{program.name}.{variant}"
        flags = ["-O3", "-march=native", "-fno-math-errno"]
        main = SOURCES / "cpu" / "main.c"
        build([*compiler, *flags, main, *program.inputs(), "-o", executable])
        executables[variant] = executable
    return executables


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "programs", nargs="*", default=["*"], help="names or patterns, as 'sgemm_*'"
    )
    parser.add_argument(
        "--peers",
        nargs="+",
        choices=PEERS,
        default=list(PEERS),
        help="the first one gives the expected results",
    )
    parser.add_argument("--size", type=int, help="instead of each program's own")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cc", type=Path, default=ACCEL_CC)
    parser.add_argument("--output", type=Path, default=BUILD / "bench" / "cpu")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    programs = [each for each in SIZES if is_picked(each.name, options.programs)]
    if not programs:
        sys.exit(f"the programs are {', '.join(each.name for each in SIZES)}")
    options.output.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = list(pool.map(build_variants, programs, itertools.repeat(options)))

    environment = {**os.environ, "ACCEL_DEVICE": "cpu", "ACCEL_STRICT": "1"}
    # OpenBLAS should choose its kernels for the processor that it finds.
    environment.pop("OPENBLAS_CORETYPE", None)
    environment.pop("OPENBLAS_L2_SIZE", None)
    effort = Effort(options.rounds, runs=1, seconds=0.3)
    results = []
    for program, variants in zip(programs, built, strict=True):
        for size in [options.size] if options.size else SIZES[program]:
            print(program.name, size, file=sys.stderr)
            results.append(
                measure(program.name, size, variants, effort, Runner(environment))
            )
    print_times(results, "whole", options.peers)
    return finish(results, options.output / "results.json")


if __name__ == "__main__":
    sys.exit(main())
