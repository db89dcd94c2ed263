"""The inputs and variables of an irregular program, and the state of one loop.

Every loop gives its body a position `i` from 0 to n - 1. Tables hold positions, even
after a loop has written them, and only arrays of one type and kind ever overlap. So a
program is free of undefined behaviour whichever hazard a run brings about.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from itertools import count
from random import Random
from typing import TypeVar

from text import Text

T = TypeVar("T")

#: In the notation of Python's `struct`.
LAYOUTS = {
    "double": "d",
    "float": "f",
    "long": "q",
    "uint64_t": "Q",
    "size_t": "Q",
    "int": "i",
    "unsigned": "I",
    "short": "h",
    "uint16_t": "H",
    "uint8_t": "B",
    "cell_t": "fid",
}
NUMBERS = ["double", "double", "double", "float", "int"]
SUBSCRIPTS = ["int", "int", "int", "long", "unsigned", "uint16_t"]


class Intent(Enum):
    """What a run's inputs should do to the tests on entry."""

    PASS = "pass"
    FAIL = "fail"
    LEAVE = "take a rare path"
    IDLE = "do next to nothing"


@dataclass
class Hazard:
    """Code that changes the inputs, at the positions `spot` and `other`."""

    code: str
    intent: Intent
    ends_program: bool = False


@dataclass
class Array:
    name: str
    type: str
    length: str
    is_table: bool
    is_written: bool
    #: Whether iteration i touches no element but the ith.
    is_elementwise: bool


@dataclass
class Scope:
    """A function with a region in it, and what its caller must set up."""

    name: str
    random: Random
    #: Whether the pragma says so. Then no input may make iterations meet.
    independent: bool = False
    #: Whether iterations meet whatever the inputs.
    is_serial: bool = False
    needs_cpu: bool = False
    #: The greatest n that the types allow, and what `spot` must be a multiple of.
    most: int = 60_000
    grain: int = 1

    parameters: list[tuple[str, str]] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    globals: list[str] = field(default_factory=list)
    locals: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    #: Statements of the caller, before and after the call, and after the region.
    setup: list[str] = field(default_factory=list)
    report: list[str] = field(default_factory=list)
    epilogue: list[Text | str] = field(default_factory=list)
    hazards: list[Hazard] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    #: Those of the region's earlier loops, which a later one may read.
    earlier: list[Array] = field(default_factory=list)
    numbers: count[int] = field(default_factory=count)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def fresh(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"

    def hazard(self, code: str, intent: Intent = Intent.FAIL) -> None:
        if intent is Intent.PASS or not self.independent:
            self.hazards.append(Hazard(code, intent))

    def input(self, stem: str, type: str, value: str, plain: bool = False) -> str:
        """A parameter, a member or a global. `@` in the value stands for its name."""
        name = self.fresh(stem)
        value = value.replace("@", f'"{name}"')
        home = "parameter" if plain else self.pick(*["parameter"] * 4, "member", "file")
        if home == "parameter":
            self.parameters.append((type, name))
            self.setup.append(f"{type} {name} = {value};")
            return name
        if home == "member":
            self.members.append(f"{type} {name};")
            name = f"g->{name}"
        else:
            name = f"{self.name}_{name}"
            self.globals.append(f"{type} {name};")
        self.setup.append(f"{name} = {value};")
        return name

    def block(self, stem: str, type: str, maker: str, *sizes: str) -> str:
        """An array from a function of inputs.h, which overlaps no other."""
        value = f'{maker}(@, "{LAYOUTS[type]}", {", ".join(sizes)})'
        return self.input(stem, f"{type} *", value)

    def reuse(self, type: str | None, is_table: bool) -> str | None:
        """Perhaps an array of n elements or more that an earlier loop writes."""
        fitting = [
            each
            for each in self.earlier
            if each.is_written
            and each.is_table == is_table
            and each.length in ("n", "n + 1", "2 * n", "3 * n")
            and type in (None, each.type)
        ]
        return self.pick(*fitting).name if fitting and self.chance(0.7) else None

    def array(
        self,
        length: str = "n",
        type: str | None = None,
        written: bool = False,
        elementwise: bool = False,
        new: bool = False,
    ) -> str:
        type = type or self.pick(*NUMBERS)
        if length == "n" and not (written or new) and (name := self.reuse(type, False)):
            return name
        name = self.block("y" if written else "x", type, "numbers", length)
        self.arrays.append(Array(name, type, length, False, written, elementwise))
        return name

    def table(self, written: bool = False, type: str | None = None) -> str:
        if not written and (name := self.reuse(type, True)):
            return name
        type = type or self.pick(*SUBSCRIPTS)
        name = self.block("at", type, "subscripts", "n", "n")
        self.arrays.append(Array(name, type, "n", True, written, False))
        return name

    def local(self, stem: str, type: str, value: str) -> str:
        name = self.fresh(stem)
        self.locals.append(f"{type} {name} = {value};")
        if type in LAYOUTS:
            self.show(name, type)
        return name

    def show(self, expression: str, type: str) -> None:
        """A variable that is dead after the loop takes another path in the compiler."""
        if self.chance(0.9):
            self.epilogue.append(Text([shown(expression, type)], simpler=""))

    def result(self, stem: str, type: str, value: str, steers: bool = False) -> str:
        """A variable that a loop may change. Unless it steers, an array may hold it."""
        if self.independent or self.chance(0.6):
            return self.local(stem, type, value)
        if self.chance(0.3):
            name = self.block(stem, type, "zeros", "1")
            self.setup.append(f"*{name} = {value};")
            if not steers:
                self.arrays.append(Array(name, type, "1", False, True, False))
            return f"{name}[0]"
        name = self.fresh(stem)
        if self.chance(0.5):
            self.members.append(f"{type} {name};")
            name = f"g->{name}"
        else:
            name = f"{self.name}_{name}"
            self.globals.append(f"{type} {name};")
        self.setup.append(f"{name} = {value};")
        self.report.append(shown(name, type))
        return name


def shown(expression: str, type: str) -> str:
    label, layout = expression.replace(" ", ""), LAYOUTS[type]
    return f'record("{label}", "{layout}", &({type}){{{expression}}}, sizeof({type}));'


@dataclass
class Loop:
    """What the statements of one loop's body can use, and what they have asked for."""

    scope: Scope
    #: Variables of type double that hold small numbers.
    values: list[str] = field(default_factory=lambda: ["(i % 7 * 0.125)"])
    #: Statements that run just before the loop.
    prelude: list[str] = field(default_factory=list)
    #: The bound, if a run may raise it past n: the loop then counts up from 0.
    open_bound: str | None = None
    #: Whether `continue` reaches the counter's step.
    may_continue: bool = True
    #: Whether a `continue` that is often taken has come before.
    skips: bool = False

    def value(self) -> str:
        """An expression that is no larger than its operands, or than 1."""
        pick = self.scope.pick
        a, b = self.values[-1], pick(*self.values)
        return pick(a, f"0.5 * ({a} - {b})", f"blend({a}, {b})", f"({a} * 0.75 + 0.2)")

    def integer(self) -> str:
        """An int within 112 of 0, with many ties."""
        return f"quantize({self.value()})"

    def position(self) -> str:
        return f"(unsigned)({self.integer()} + 112 + i) % (unsigned)n"

    def condition(self) -> str:
        scope = self.scope
        sign, limit = scope.pick("<", ">"), scope.pick("0", "0.25", "-0.3", "0.8")
        by_data = f"{scope.pick(*self.values)} {sign} {limit}"
        return scope.pick(by_data, by_data, by_data, "i % 3 == 1", "i > 4", "2 * i < n")

    def store(self, element: str, type: str = "double") -> str:
        """An assignment whose order shows, if two iterations make it."""
        kept = self.scope.pick("", f"{element} / 2 + ")
        return f"{element} = {kept}{self.integer() if type == 'int' else self.value()};"
