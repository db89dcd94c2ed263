"""Programs of OpenMP or OpenACC: loops, data directives and host code between them."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

from text import FAR, Text, indent, join, lines, optional

from standards import loops
from standards.loops import ARRAYS, SIZE, Function, Loop

HEADER = """\
#include "irregular/inputs.h"
#include <float.h>
#ifdef _OPENACC
#define SERIALLY(...)
#else
#define SERIALLY(...) __VA_ARGS__
#endif
"""
LAYOUTS = {"double": "d", "float": "f", "int": "i"}
#: Each opens and closes a scope that maps `@`.
DATA_SCOPES = {
    "omp": [
        ("#pragma omp target data map(tofrom : @)", ""),
        ("#pragma omp target enter data map(to : @)", "target exit data map(from : @)"),
        ("#pragma omp target data map(to : @)", "target update from(@)"),
    ],
    "acc": [
        ("#pragma acc data copy(@)", ""),
        ("#pragma acc enter data copyin(@)", "exit data copyout(@)"),
        ("#pragma acc data copyin(@)", "update self(@)"),
    ],
}


def host_code(function: Function) -> Text:
    """It needs no `update`, since its file has a data directive."""
    to, source = function.pick("a", "b", "c"), function.pick(*ARRAYS)
    return join(
        function.pick(
            f"{to}[n * m / 2] = {source}[n * m / 3] / 1024.0;",
            f"for (int e = 0; e < n * m; e += step)\n{to}[e] = {source}[e] / 1024.0;",
            f"memset({to} + n * m / 2, 0, n * m / 4 * sizeof *{to});",
            "memmove(a, b + 1, n * m / 2 * sizeof *a);",
        )
    )


def team(function: Function) -> Text:
    parts: list[Text | str] = []
    for _ in range(function.pick(1, 2)):
        parts.append(optional(Loop(function, function.pick(*loops.TEAM_LOOPS)).text()))
        if function.chance(0.3):
            parts.append(optional("#pragma omp single\n", host_code(function)))
    return lines(["#pragma omp parallel", "{", *parts, "}"])


def data_scope(function: Function, inside: Text) -> Text:
    names = function.random.sample(list(ARRAYS), function.pick(2, 5, 5))
    sections = ", ".join(f"{name}[0:{SIZE}]" for name in names)
    opening, closing = function.pick(*DATA_SCOPES[function.standard])
    last = f"#pragma {function.standard} {closing}" if closing else ""
    opening, last = opening.replace("@", sections), last.replace("@", sections)
    return lines([opening, "{", inside, last, "}"])


def step(function: Function, depth: int) -> Text:
    kind = function.random.random()
    if depth < 2 and kind < 0.35:
        inside = lines(step(function, depth + 1) for _ in range(function.pick(1, 2)))
        if kind < 0.1:
            return join("for (int pass = 0; pass < 2; pass++) {\n", inside, "}")
        return data_scope(function, lines([inside, optional(host_code(function))]))
    if function.standard == "acc":
        directive = function.pick(*loops.ACC_LOOPS)
    elif kind > 0.85:
        return team(function)
    else:
        directive = function.pick(*loops.HOST_LOOPS, *loops.TARGET_LOOPS)
    return optional("{\n", Loop(function, directive).text(), "}")


@dataclass
class Program:
    seed: int
    function: Function
    code: Text
    calls: Text

    def tree(self) -> Text:
        return join(self.calls, self.code)

    def text(self) -> str:
        pointers = "".join(f", {type} *{name}" for name, type in ARRAYS.items())
        arrays = [
            f'numbers("{name}", "{LAYOUTS[type]}", {SIZE})'
            for name, type in ARRAYS.items()
        ]
        arrays += [f'subscripts("at", "i", {SIZE}, {SIZE})', 'zeros("bins", "i", 16)']
        sizes = "int n, int m, int step, long far"
        return "\n".join(
            [
                f"void p{self.seed}({sizes}{pointers}, int *at, int *bins) {{",
                *self.function.declarations,
                str(self.code),
                *(
                    f'record("{each}", "d", &(double){{{each}}}, sizeof(double));'
                    for each in self.function.shown
                ),
                "}",
                f"DRIVER void run_p{self.seed}(int run, {sizes}) {{",
                'start_run(run, "pass");',
                f"p{self.seed}(n, m, step, far, {', '.join(arrays)});",
                "end_run();\n}",
            ]
        )


def generate(standard: str, seed: int) -> Program:
    random = Random(f"{standard} {seed}")
    function = Function(random, standard)
    code = lines(step(function, 0) for _ in range(function.pick(1, 1, 2)))
    shapes = [(0, 3), (2, 0), (1, 1), (random.randint(2, 30), 7), (3, 40), (150, 33)]
    calls = lines(
        optional(f"run_p{seed}({run}, {n}, {m}, {1 + run % 3}, {random.choice(FAR)}L);")
        for run, (n, m) in enumerate(shapes)
    )
    return Program(seed, function, code, calls)


def source(programs: list[Program]) -> str:
    cases = "".join(f"if (seed == {p.seed}) {{\n{p.calls}}}\n" for p in programs)
    dispatch = f"DRIVER void run_program(long seed) {{\n{cases}}}"
    parts = [*(program.text() for program in programs), dispatch]
    return "\n".join([HEADER, *map(indent, parts)])
