"""Irregular programs: each region in a function, and the runs that it gets."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

from text import Text, indent, join, lines, optional

from irregular.model import Intent, Scope
from irregular.regions import region

MOST_HAZARDS = 6


@dataclass
class Program:
    seed: int
    scope: Scope
    code: Text
    calls: Text

    def tree(self) -> Text:
        return join(self.calls, self.code)

    def definition(self) -> list[str]:
        scope = self.scope
        tag = f"struct {scope.name}"
        parameters = "".join(f", {type} {name}" for type, name in scope.parameters)
        return [
            *scope.globals,
            f"{tag} {{",
            *(scope.members or ["int unused;"]),
            "};",
            f"long {scope.name}({tag} *g, int n{parameters}) {{",
            *scope.locals,
            str(self.code),
            "return -1;\n}",
        ]

    def driver(self) -> list[str]:
        scope = self.scope
        arguments = "".join(f", {name}" for _, name in scope.parameters)
        return [
            f"DRIVER void run_{scope.name}(int run, const char *intent, long n, "
            "int hazard, long spot, long other) {",
            "start_run(run, intent);",
            f"struct {scope.name} members, *g = &members;",
            *scope.setup,
            *(
                f"if (hazard == {number}) {{\n{hazard.code}\n}}"
                for number, hazard in enumerate(scope.hazards, 1)
            ),
            f"SAY({scope.name}(g, n{arguments}));",
            *scope.report,
            "end_run();\n}",
        ]


def choose_runs(scope: Scope) -> Text:
    """Inputs of several sizes that should pass, with one hazard at a time between."""
    random = scope.random

    def size() -> int:
        spans = [(14, 70), (14, 70), (60, 300), (500, 1500)]
        return min(scope.most, random.randint(*random.choice(spans)))

    chosen = random.sample(scope.hazards, len(scope.hazards))
    going_on = [each for each in chosen if not each.ends_program][:MOST_HAZARDS]
    ending = [each for each in chosen if each.ends_program][:1]
    large = min(scope.most, random.randint(20_000, 50_000))
    last = large if scope.chance(0.06) else size()
    usual = size()
    runs = [(0, None), (random.randint(1, 3), None), (usual, None)]
    mixed = [
        *runs,
        *((random.choice([usual, size(), last]), each) for each in going_on),
        (last, None),
        *((size(), each) for each in ending),
    ]
    calls = []
    for run, (n, hazard) in enumerate(mixed):
        intent = hazard.intent if hazard else Intent.PASS
        if scope.is_serial and intent is not Intent.IDLE:
            intent = Intent.FAIL
        spot = other = 0
        if n < 4:
            intent = Intent.IDLE
        else:
            places = range(0, n, scope.grain)
            spot = random.choice([places[0], places[-1], random.choice(places)])
            others = [at for at in places if at != spot]
            near = min(others, key=lambda at: abs(at - spot))
            other = random.choice([near, random.choice(others)])
        number = scope.hazards.index(hazard) + 1 if hazard else 0
        arguments = f'{run}, "{intent.value}", {n}, {number}, {spot}, {other}'
        calls.append(optional(f"run_{scope.name}({arguments});"))
    return lines(calls)


def generate(seed: int) -> Program:
    scope = Scope(f"p{seed}", Random(f"irregular {seed}"))
    code = join(region(scope), lines(scope.epilogue))
    return Program(seed, scope, code, choose_runs(scope))


def source(programs: list[Program]) -> str:
    """One file of programs. Each prints every array, and most of its variables."""
    parts = [indent("\n".join(p.definition() + p.driver())) for p in programs]
    cases = "".join(f"if (seed == {p.seed}) {{\n{p.calls}}}\n" for p in programs)
    dispatch = indent(f"DRIVER void run_program(long seed) {{\n{cases}}}")
    return "\n".join(['#include "irregular/inputs.h"\n', *parts, dispatch])
