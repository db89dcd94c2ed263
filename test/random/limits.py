"""Measures what large regions, and files of many regions, cost to compile."""

from __future__ import annotations

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from subprocess import PIPE, Popen

#: What a region that is refused may cost. The seconds are those beyond Clang's own.
MOST_SECONDS, MOST_MEGABYTES = 20, 2048
#: The cost of a file may grow with this power of its regions. Linear growth is 1,
#: give or take the noise of the clock.
MOST_GROWTH = 1.1
#: A compile is repeated until it has taken this long in all, to even out noise.
SAMPLE_SECONDS = 8
LOOP = "for (int i = 0; i < n; i++)"


def function(body: Iterable[str], name: str = "f") -> str:
    header = f"void {name}(int n, int *m, double *a, double *b)"
    return f"{header} {{\n#pragma accel\n{{\n" + "\n".join(body) + "\n}\n}\n"


def regions(count: int) -> str:
    return "".join(
        function([f"{LOOP} a[i] += {k} * b[i];"], f"f{k}") for k in range(count)
    )


def statements(count: int) -> str:
    """One loop, whose statements pass values along a row."""
    body = [f"t[i][{k + 1}] = t[i][{k}] * a[i] + b[i];" for k in range(count)]
    return f"double t[999][{count + 1}];\n" + function([LOOP + " {", *body, "}"])


def temporaries(count: int) -> str:
    body = [f"double t{k + 1} = t{k} * t{k // 2} + b[i];" for k in range(count - 2)]
    return function(
        [LOOP + " {", "double t0 = a[i];", *body, f"a[i] = t{len(body)}; }}"]
    )


def reuses(count: int) -> str:
    """One temporary, assigned again and again."""
    body = [f"t = b[i] + {k}; a[i] += t * t;" for k in range(count // 2)]
    return function([LOOP + " {", "double t;", *body, "}"])


def updates(count: int) -> str:
    """Every statement depends on every other."""
    body = [f"a[i] = a[i] * b[i] + {k};" for k in range(count)]
    return function([LOOP + " {", *body, "}"])


def nests(count: int) -> str:
    """A time step of many sweeps."""
    pairs = [("b", "a") if k % 2 else ("a", "b") for k in range(count)]
    body = [f"{LOOP} {to}[i] = {source}[i] + {source}[i + 1];" for to, source in pairs]
    return function(["for (int t = 0; t < n; t++) {", *body, "}"])


def depth(count: int) -> str:
    loops = [f"for (int i{k} = 0; i{k} < m[{k}]; i{k}++)" for k in range(count)]
    element = "t" + "".join(f"[i{k}]" for k in range(count))
    return f"float t{'[2]' * count};\n" + function([*loops, f"{element} += 1;"])


def arrays(count: int) -> str:
    names = [f"t{k}" for k in range(count - 1)]
    sums = [" + ".join(f"{t}[i]" for t in names[k::10]) for k in range(10)]
    declarations = "".join(f"double {name}[999];\n" for name in names)
    return declarations + function([LOOP + " {", *(f"a[i] += {s};" for s in sums), "}"])


def parameters(count: int) -> str:
    sums = [
        " + ".join(f"b[i + m[{p}]]" for p in range(k, count, 10)) for k in range(10)
    ]
    return function([LOOP + " {", *(f"a[i] += {s};" for s in sums), "}"])


def tangle(count: int) -> str:
    """Divisions and remainders, which are isl's worst case."""
    loops = [f"for (int {i} = 0; {i} < n; {i}++)" for i in "ijk"]
    body = [
        f"if ((i + {s} * j + k) % {s + 3} < 2) a[(i + j) / {s + 2} + k % {s + 5}] += "
        f"a[(j + {s} * k) % {2 * s + 7} + i / 3];"
        for s in range(count)
    ]
    return function([*loops, "{", *body, "}"])


Shape = Callable[[int], str]
MUST_MAP: list[tuple[Shape, int]] = [
    (regions, 20),
    (regions, 200),
    (statements, 200),
    (temporaries, 200),
    (reuses, 200),
    (updates, 200),
    (nests, 200),
    (depth, 8),
    (arrays, 100),
    (parameters, 20),
]
#: Near a limit, where only the budget stops the analysis.
MAY_BE_REFUSED: list[tuple[Shape, int]] = [
    (statements, 400),
    (updates, 400),
    (nests, 400),
    (depth, 12),
    (arrays, 490),
    (parameters, 900),
    (tangle, 40),
]


@dataclass
class Cost:
    seconds: float
    megabytes: float
    refusal: str


def measure(command: list[str], source: str) -> Cost:
    with tempfile.TemporaryDirectory() as place:
        path = Path(place, "large.c")
        path.write_text(source)
        arguments = [*command, "-c", str(path), "-o", f"{place}/large.o"]
        with Popen(arguments, stderr=PIPE, text=True) as process:
            assert process.stderr
            log = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"the compiler failed:\n{log}")
    refusals = re.findall(r"(?:original code|tiled or reordered): ([^;\n]*)", log)
    return Cost(
        usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, *refusals[:1] or [""]
    )


def average(command: list[str], source: str) -> Cost:
    runs: list[Cost] = []
    while sum(run.seconds for run in runs) < SAMPLE_SECONDS:
        runs.append(measure(command, source))
    return replace(runs[0], seconds=mean(run.seconds for run in runs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accel-cc", default="build/bin/accel-cc")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--flags", default="-O2", help="of the compiler")
    parser.add_argument("names", nargs="*", help="such as 'depth-12'; by default all")
    options = parser.parse_args()
    flags = options.flags.split()
    accel = [options.accel_cc, *flags, "-Rpass-missed=accel"]
    plain = [options.clang, *(flag for flag in flags if not flag.startswith("--accel"))]
    costs, faults = {}, []
    for shape, count in MUST_MAP + MAY_BE_REFUSED:
        name = f"{shape.__name__}-{count}"
        if options.names and name not in options.names:
            continue
        cost = average(accel, shape(count))
        costs[name] = cost.seconds
        result = cost.refusal or "mapped"
        print(
            f"{name:16}{cost.seconds:7.2f} s{cost.megabytes:6.0f} MB  {result}",
            flush=True,
        )
        if cost.refusal and (shape, count) in MUST_MAP:
            faults.append(f"{name} is refused")
        if (
            cost.refusal
            and cost.seconds > MOST_SECONDS
            and cost.seconds - measure(plain, shape(count)).seconds > MOST_SECONDS
        ):
            faults.append(f"{name} is refused too slowly")
        if cost.megabytes > MOST_MEGABYTES:
            faults.append(f"{name} takes too much memory")
    few, many = costs.get("regions-20", float("inf")), costs.get("regions-200", 0)
    if many > 10**MOST_GROWTH * few:
        faults.append("the cost grows faster than the number of regions")
    print("\n".join(faults) or "Every limit holds.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
