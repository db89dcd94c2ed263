"""The types, indices and arrays of a random region.

A region is run several times with different sizes. Each index carries its range
in each run, and each array grows to fit its indices, so none is out of bounds.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from math import prod
from random import Random

from text import Text


@dataclass(frozen=True)
class Type:
    name: str
    #: The layout, in the notation of Python's `struct`.
    layout: str
    #: An integer's magnitude is below 2**bits; 0 for other types.
    bits: int = 0
    #: Whether overflow is undefined. Such variables are assigned 16 bits and
    #: gain 8 bits at a time, which keeps them in range.
    overflows: bool = False


DOUBLE = Type("double", "d")
FLOAT = Type("float", "f")
INT = Type("int", "i", 30, overflows=True)
LONG = Type("long", "q", 30, overflows=True)
UNSIGNED = Type("unsigned", "I", 32)
BYTE = Type("uint8_t", "B", 8)
INTEGERS = [
    INT,
    LONG,
    UNSIGNED,
    BYTE,
    Type("uint64_t", "Q", 64),
    Type("short", "h", 16),
    Type("int8_t", "b", 8),
]
SCALARS = [DOUBLE] * 5 + [FLOAT] * 3 + [INT] * 2 + INTEGERS
COMPLEX = Type("complex_t", "dd")
CELL = Type("cell_t", "fid")
FIELDS = {"x": FLOAT, "k": INT, "y": DOUBLE}

#: The least and greatest value in one run; None if that run never gets there.
Range = tuple[int, int] | None


@dataclass(frozen=True)
class Index:
    text: str
    ranges: tuple[Range, ...]

    def map(self, text: str, f: Callable[[int, int], tuple[int, int]]) -> Index:
        return Index(text, tuple(r and f(*r) for r in self.ranges))

    def zip(
        self, text: str, other: Index, f: Callable[[int, int, int, int], Range]
    ) -> Index:
        pairs = zip(self.ranges, other.ranges, strict=True)
        return Index(text, tuple(a and b and f(*a, *b) for a, b in pairs))

    def plus(self, amount: int) -> Index:
        if not amount:
            return self
        text = f"{self.text} {'+' if amount > 0 else '-'} {abs(amount)}"
        return self.map(text, lambda lo, hi: (lo + amount, hi + amount))

    def add(self, other: Index) -> Index:
        text = f"{self.text} + {other.text}"
        return self.zip(text, other, lambda a, b, c, d: (a + c, b + d))

    def sub(self, other: Index) -> Index:
        text = f"{self.text} - {other.text}"
        return self.zip(text, other, lambda a, b, c, d: (a - d, b - c))

    @property
    def least(self) -> int:
        return min((r[0] for r in self.ranges if r), default=0)

    @property
    def greatest(self) -> int:
        return max((r[1] for r in self.ranges if r), default=0)


class Form(Enum):
    GLOBAL = auto()  # T a[5][7];
    VLA = auto()  # T a[a_0][a_1]
    ROWS = auto()  # T (*a)[7]
    FLAT = auto()  # a[i * a_1 + j]
    MEMBER = auto()  # g->a[i * g->a_1 + j]


@dataclass
class Array:
    name: str
    type: Type
    form: Form
    #: For each dimension, its extent in each run.
    extents: list[list[int]]
    written: bool = False
    restrict: bool = False
    #: Whether only the statement that created it may use it.
    reserved: bool = False
    #: Whether, in the second run, the rows of a flat array overlap each other.
    squeezed: bool = False

    def at(self, *indices: Index) -> str:
        for extents, index in zip(self.extents, indices, strict=True):
            assert index.least >= 0, index
            for run, reach in enumerate(index.ranges):
                extents[run] = max(extents[run], reach[1] + 1 if reach else 0)
        if self.form not in (Form.FLAT, Form.MEMBER):
            return self.name + "".join(f"[{index.text}]" for index in indices)
        name = f"g->{self.name}" if self.form is Form.MEMBER else self.name
        offset = indices[0].text
        for dimension, index in enumerate(indices[1:], 1):
            outer = offset if offset.isalnum() else f"({offset})"
            offset = f"{outer} * {name}_{dimension} + ({index.text})"
        return f"{name}[{offset}]"


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type


@dataclass(frozen=True)
class Scope:
    """What is visible at one point of a region."""

    counters: tuple[Index, ...] = ()
    variables: tuple[Variable, ...] = ()

    def declare(self, variable: Variable) -> Scope:
        return replace(self, variables=(*self.variables, variable))


@dataclass
class Region:
    """The choices made for a whole region, and what its statements have used."""

    random: Random
    name: str
    depth: int
    sizes: list[Index]
    size_type: str
    #: The chance of a construct that is not a plain affine one.
    oddness: float
    #: Whether each outermost iteration keeps to its own row of what is written.
    independent: bool
    types: list[Type]
    forms: list[Form]
    #: Whether its loops may count from `far`, which can be any long.
    is_far: bool
    arrays: list[Array] = field(default_factory=list)
    #: Declared before the region, and compared after it.
    results: list[Variable] = field(default_factory=list)
    clauses: list[Text | str] = field(default_factory=list)
    declarations: list[str] = field(default_factory=list)
    names: int = 0
    #: The most iterations that a loop may make in one run.
    work: int = 0

    @property
    def runs(self) -> int:
        return len(self.sizes[0].ranges)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def odd(self) -> bool:
        return self.chance(self.oddness)

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def between(self, text: str, least: int, greatest: int) -> Index:
        return Index(text, ((least, greatest),) * self.runs)

    def constant(self, value: int) -> Index:
        return self.between(str(value), value, value)

    def enter(self, scope: Scope, counter: Index) -> Scope:
        counters = (*scope.counters, counter)
        for ranges in zip(*(c.ranges for c in counters), strict=True):
            self.work = max(
                self.work, prod(r[1] - r[0] + 1 if r else 0 for r in ranges)
            )
        return replace(scope, counters=counters)

    def add_array(self, element: Type, rank: int, form: Form | None = None) -> Array:
        form = form or self.random.choice(self.forms)
        name = self.fresh(f"{self.name}_a" if form is Form.GLOBAL else "a")
        extents = [[1] * self.runs for _ in range(rank)]
        array = Array(name, element, form, extents, restrict=self.chance(0.2))
        self.arrays.append(array)
        return array

    def add_result(self, element: Type, prefix: str = "s") -> Variable:
        self.results.append(Variable(self.fresh(prefix), element))
        return self.results[-1]
