"""C++ programs: a region in a function, a class or a lambda, and its runs."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from random import Random

from text import FAR, Text, expand, indent, join, lines, optional

from cxx import patterns
from cxx.patterns import Holder

#: The extent of a vector, which covers every subscript of every holder.
LENGTH = "(width + 1) * (n + 4)"


@dataclass
class Input:
    """A parameter or a member, and the caller's code for it."""

    name: str
    type: str
    argument: str
    setup: str = ""
    holder: Holder | None = None
    is_written: bool = False


@dataclass
class Writer:
    """Fills in patterns, and collects the inputs that they ask for."""

    random: Random
    element: str
    inputs: list[Input] = field(default_factory=list)
    locals: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    #: The caller's vectors. In some runs, two inputs share one.
    vectors: list[str] = field(default_factory=list)
    depth: int = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fill(self, pattern: str) -> str:
        self.depth += 1
        text = expand(pattern, self.part)
        self.depth -= 1
        return text

    def part(self, name: str) -> str:
        pick = self.random.choice
        match name:
            case "T":
                return self.element
            case "v":
                pattern = pick(patterns.VALUES if self.depth < 3 else ["$in", "$k"])
                return f"{self.element}({self.fill(pattern)})"
            case "c":
                return f"({self.fill(pick(patterns.CONDITIONS))})"
            case "to":
                return self.fill(pick(["$out = $v;", "$out += $v;"]))
            case "out" | "in":
                return self.place(name == "out")
            case "row" | "from":
                return self.row(name == "row")
            case "k":
                return self.scalar()
            case "s":
                return self.result()
        raise KeyError(name)

    def vector(self, name: str) -> tuple[str, str]:
        """A vector of the caller, and the code that declares it."""
        own = f'numbers<{self.element}>("{name}", {LENGTH})'
        if self.vectors and self.chance(0.4):
            other, run = self.random.choice(self.vectors), self.random.randint(3, 6)
            own = f"run == {run} ? {other} : {own}"
        self.vectors.append(f"{name}_data")
        return f"{name}_data", f"auto &{name}_data = {own};"

    def container(self, holders: list[Holder], is_written: bool) -> Input:
        known = [each for each in self.inputs if each.holder in holders]
        known = [e for e in known if e.is_written == is_written or self.chance(0.1)]
        if known and self.chance(0.45 + 0.2 * len(known)):
            return self.random.choice(known)
        name, holder = f"a{len(self.inputs)}", self.random.choice(holders)
        if "vector<std::vector" in holder.type:
            data, setup = f'rows<{self.element}>("{name}", n + 2)', ""
        else:
            data, setup = self.vector(name)
        argument = self.fill(holder.argument).replace("@", data)
        made = Input(name, self.fill(holder.type), argument, setup, holder, is_written)
        self.inputs.append(made)
        return made

    def subscript(self, is_own: bool) -> str:
        others = ["i + 1", "n - i", "order[i]", "i / 2", "0"]
        return (
            self.random.choice(others) if self.chance(0.05 if is_own else 0.3) else "i"
        )

    def place(self, is_written: bool) -> str:
        used = self.container(patterns.HOLDERS, is_written)
        assert used.holder
        spelling = self.fill(self.random.choice(used.holder.elements))
        at = self.subscript(used.is_written)
        return spelling.replace("@", used.name).replace("#", at)

    def row(self, is_written: bool) -> str:
        used = self.container(patterns.MATRICES, is_written)
        row = f"{used.name}[{self.subscript(used.is_written)}]"
        if "Grid" in used.type:
            return f"std::span<{self.element}>(&{row}[0], width)"
        return row

    def scalar_input(self, stem: str, type: str) -> str:
        """In one run, a reference leads into a vector."""
        name = f"{stem}{len(self.inputs)}"
        argument = f'numbers<{self.element}>("{name}", 1)[0]'
        if self.vectors:
            inside = f"{self.random.choice(self.vectors)}[n / 2]"
            argument = f"run == {self.random.randint(3, 6)} ? {inside} : {argument}"
        setup = f"auto &{name}_data = {argument};"
        self.inputs.append(Input(name, self.fill(type), f"{name}_data", setup))
        return name

    def scalar(self) -> str:
        known = [each.name for each in self.inputs if each.name.startswith("k")]
        if known and self.chance(0.7):
            return self.random.choice(known)
        return self.scalar_input("k", self.random.choice(["$T", "const $T &"]))

    def result(self) -> str:
        if self.results and self.chance(0.85):
            return self.results[-1]
        name = f"s{len(self.results)}"
        declaration, spelling = self.random.choice(
            [
                (f"$T {name} = 1;", name),
                (f"static $T {name} = 1;", name),
                (f"$T {name}_own = 1, &{name} = {name}_own;", name),
                (f"Pair<$T> {name};", f"{name}.y"),
                (f"auto [{name}, {name}_other] = Pair<$T>();", name),
                *[("", "")] * 3,
            ]
        )
        self.locals.append(self.fill(declaration))
        self.results.append(spelling or self.scalar_input("u", "$T &"))
        return self.results[-1]


@dataclass
class Program:
    seed: int
    writer: Writer
    code: Text
    calls: Text
    home: str

    def tree(self) -> Text:
        return join(self.calls, self.code)

    def inputs(self) -> list[Input]:
        common = [
            Input("n", self.size_type(), "n"),
            Input("far", "long", "far"),
            Input("stop", "long", "run == 7 ? n * 2 / 3 : -1L"),
            Input("order", "const std::vector<int> &", "positions(n, run == 2)"),
        ]
        words = set(
            re.findall(r"\w+", " ".join([str(self.code), *self.writer.results]))
        )
        return [each for each in common + self.writer.inputs if each.name in words]

    def size_type(self) -> str:
        return "const int &" if self.seed % 3 == 0 else "int"

    def body(self) -> str:
        code = str(self.code)
        if self.home in ("lambda", "generic lambda"):
            parameter = "auto" if self.home == "generic lambda" else "int"
            code = f"[&]({parameter}) {{\n{code}\n}}(0);"
        return "\n".join(
            [
                *self.writer.locals,
                "long place = -1;",
                f"try {{\n{code}\n}} catch (long at) {{"
                if "throw long" in code
                else code,
                'show("thrown", at);\n}' * ("throw long" in code),
                *(f'show("{name}", {name});' for name in self.writer.results),
                'show("place", place);',
            ]
        )

    def definition(self) -> tuple[str, str]:
        """The code that holds the region, and the expression that runs it."""
        inputs = self.inputs()
        arguments = ", ".join(each.argument for each in inputs)
        declared = [f"{each.type} {each.name}" for each in inputs]
        if self.home not in ("method", "constructor") or any(
            each.type == "auto" for each in inputs
        ):
            text = f"static void region({', '.join(declared)}) {{\n{self.body()}\n}}"
            return text, f"region({arguments})"
        members = "".join(f"{each};\n" for each in declared)
        if self.home == "method":
            text = f"void operator()() {{\n{self.body()}\n}}"
            return f"struct Region {{\n{members}{text}\n}};", f"Region{{{arguments}}}()"
        given = ", ".join(f"{each}_" for each in declared)
        starts = ", ".join(f"{each.name}({each.name}_)" for each in inputs)
        text = f"Region({given}) : {starts} {{\n{self.body()}\n}}"
        return f"struct Region {{\n{members}{text}\n}};", f"Region{{{arguments}}}"

    def text(self) -> str:
        definition, call = self.definition()
        return "\n".join(
            [
                f"namespace p{self.seed} {{",
                definition,
                "DRIVER static void run(int run, int n, int shift, long far) {",
                "begin(run);",
                *(each.setup for each in self.writer.inputs),
                f"{call};",
                "showAll();\n}\n}",
            ]
        )


def generate(seed: int) -> Program:
    random = Random(f"c++ {seed}")
    pick = random.choice
    writer = Writer(random, pick(["double", "double", "float", "unsigned"]))
    statements = [
        optional("{\n", writer.fill(pick(patterns.STATEMENTS)), "\n}")
        for _ in range(pick([1, 2, 2, 3]))
    ]
    code = lines(["#pragma accel", pick(patterns.HEADERS), *statements, "}"])
    sizes = [0, pick([1, 2, 3]), *(random.randint(20, 150) for _ in range(6)), 1100]
    calls = lines(
        optional(f"p{seed}::run({run}, {n}, {pick([0, 1, 1, 2])}, {pick(FAR)}L);")
        for run, n in enumerate(sizes)
    )
    homes = ["function", "method", "constructor", "lambda", "generic lambda"]
    return Program(seed, writer, code, calls, pick(homes))


def source(programs: list[Program]) -> str:
    cases = "".join(f"if (seed == {p.seed}) {{\n{p.calls}}}\n" for p in programs)
    dispatch = f"DRIVER void run_program(long seed) {{\n{cases}}}"
    parts = [*(program.text() for program in programs), dispatch]
    return "\n".join(['#include "cxx/library.h"\n', *map(indent, parts)])
