"""Loops under a directive of OpenMP or OpenACC.

Each has one result under every schedule: an iteration writes only its own element of
an array, sets a private variable before it reads it, and reduces small integers.

The plain build of an OpenMP program uses OpenMP. That of an OpenACC program is serial,
so `SERIALLY(...)` holds what the directives add to the code's meaning.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import TypeVar

from text import Text, expand, join, lines, optional

T = TypeVar("T")

#: Each has SIZE elements. `bins` has 16, and is only added to.
ARRAYS = {"a": "double", "b": "double", "c": "float", "p": "int", "q": "int"}
SIZE = "n * m + 1"

#: Operator, update of `@`, types, and values to start from.
INTEGERS = ["int", "long", "unsigned", "short", "uint8_t"]
REALS = ["double", "float"]
EXTREMES = ["0", "5", "-INFINITY", "INFINITY"]
REDUCTIONS = [
    ("+", "@ += $int % 4;", ["int", "long", "uint8_t", *REALS], ["0", "3"]),
    ("+", "@ = @ - $int % 4;", ["long", "unsigned", *REALS], ["0", "3"]),
    ("+", "@++;", ["int", "long"], ["0", "3"]),
    ("*", "@ *= $int & 1 ? -1 : 1;", ["int", *REALS], ["1", "3"]),
    ("&", "@ &= ~(1 << ($int & 7));", INTEGERS, ["-1", "85"]),
    ("|", "@ |= 1 << ($int & 7);", INTEGERS, ["0", "85"]),
    ("^", "@ ^= $int;", INTEGERS, ["0", "85"]),
    ("&&", "@ = @ && $int != 9;", ["_Bool", "double", *INTEGERS], ["0", "1", "5"]),
    ("||", "@ = @ || $int == 9;", ["_Bool", "double", *INTEGERS], ["0", "1", "5"]),
    ("max", "{\nint v = $int;\nif (v > @)\n@ = v;\n}", ["int", "short"], ["0", "-999"]),
    ("min", "{\nint v = $int;\n@ = MIN(@, v);\n}", ["int", "long"], ["0", "999"]),
    ("max", "@ = fmax(@, $int);", REALS, EXTREMES),
    ("min", "{\nint v = $int;\nif (v < @)\n@ = v;\n}", REALS, EXTREMES),
]

#: Each runs `#` over 0 to `@` - 1, with a counter `?` of the given type.
HEADERS = [
    *[("int", "? = 0; ? < @; ?++", "?")] * 6,
    ("long", "? = 0; ? != @; ++?", "?"),
    ("size_t", "? = 0; ? < (size_t)@; ? += 1", "?"),
    ("int", "? = @ - 1; ? >= 0; ?--", "?"),
    ("unsigned", "? = @; ? > 0; ?--", "? - 1"),
    ("int", "? = 1; @ >= ?; ? = ? + 1", "? - 1"),
    ("int", "? = 0; ? < @; ? += 3", "?"),
    ("int", "? = 0; ? < @; ? += step", "?"),
    ("long", "? = far; ? < far + @; ?++", "? - far"),
    ("double *", "? = a; ? < a + @; ?++", "? - a"),
]

HOST_LOOPS = ["parallel for"] * 3 + ["parallel for simd", "parallel loop"]
TARGET_LOOPS = [
    *["target teams distribute parallel for"] * 3,
    "target teams distribute parallel for simd",
    "target teams distribute",
    "target teams loop",
    "target parallel for",
]
TEAM_LOOPS = ["for", "for", "for simd"]
ACC_LOOPS = [
    *["parallel loop", "parallel loop gang", "kernels loop independent"] * 2,
    "parallel loop gang vector",
    "parallel loop auto",
    "kernels loop",
    "serial loop",
]
#: Under a dynamic one that is not monotonic, libomp sometimes loses a `lastprivate`.
SCHEDULES = ["static", "static, 3", "monotonic : dynamic, 5", "monotonic : guided"]


@dataclass
class Function:
    """The variables of the function that the loops are in."""

    random: Random
    #: "omp" or "acc".
    standard: str
    declarations: list[str] = field(default_factory=list)
    #: Expressions to print at the end.
    shown: list[str] = field(default_factory=list)
    numbers: count[int] = field(default_factory=count)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def variable(self, stem: str, type: str, value: str, is_shown: bool = True) -> str:
        name = f"{stem}{next(self.numbers)}"
        self.declarations.append(f"{type} {name} = {value};")
        self.shown += [name] * is_shown
        return name


class Loop:
    """One directive, its clauses, and the nest under it."""

    def __init__(self, function: Function, directive: str) -> None:
        self.function, self.directive = function, directive
        self.is_acc = function.standard == "acc"
        self.is_target = directive.startswith("target")
        self.written = function.random.sample(list(ARRAYS), function.pick(1, 1, 2))
        self.clauses: list[str] = []
        self.before: list[str] = []
        self.after: list[str] = []
        #: Variables that hold a value in this iteration.
        self.values: list[str] = ["e % 7 * 0.125"]

    def fill(self, pattern: str) -> str:
        return expand(pattern, self.part)

    def part(self, name: str) -> str:
        pick = self.function.pick
        match name:
            case "out":
                return f"{pick(*self.written)}[e]"
            case "in":
                array = pick(*ARRAYS)
                others = ["e + 1", "n * m - e", "e / 2", "at[e]", "0"]
                at = "e" if array in self.written else pick("e", "e", *others)
                scale = " / 1024.0" * (ARRAYS[array] == "int")
                return f"({array}[{at}]{scale})"
            case "v":
                own = pick(*self.values[-2:])
                return self.fill(pick("$in", f"({own})", f"0.5 * ($in - {own})"))
            case "int":
                return self.fill("quantize($v)")
            case "c":
                return self.fill(pick("$v > 0", "$v > 0", "e % 3 == 1", "$v > 99"))
        raise KeyError(name)

    def store(self) -> str:
        element = self.part("out")
        value = "$int" if ARRAYS[element[0]] == "int" else "$v"
        return self.fill(
            f"{element} = {self.function.pick('', f'{element} / 2 + ')}{value};"
        )

    def keep(self, name: str) -> None:
        """The loop has its own copy of the variable."""
        if self.is_acc:
            self.before.append(f"SERIALLY(__auto_type old_{name} = {name};)")
            self.after.append(f"SERIALLY({name} = old_{name};)")

    def private(self) -> str:
        function = self.function
        t = function.variable("t", "double", "0.5")
        clauses = ["private"] * 3
        if self.is_acc:
            # A scalar in no clause is firstprivate.
            clauses += [""] * self.directive.startswith(("parallel", "serial"))
        else:
            clauses += ["lastprivate"] * 2 * ("loop" not in self.directive)
        if clause := function.pick(*clauses):
            self.clauses.append(f"{clause}({t})")
        self.keep(t)
        code = self.fill(f"{t} = $v;")
        self.values.append(t)
        return code

    def scratch(self) -> str:
        # Under `simd`, Clang 22 gives all lanes one copy of a private array.
        if "simd" in self.directive:
            return self.store()
        t = self.function.variable("t", "double", "{1, 2, 3}", is_shown=False)
        self.function.declarations[-1] = f"double {t}[3] = {{1, 2, 3}};"
        self.function.shown += [f"{t}[1]"] * (not self.is_acc)
        self.clauses.append(f"private({t})")
        code = self.fill(f"for (int k = 0; k < 3; k++)\n{t}[k] = $v / (k + 1);")
        self.values.append(f"{t}[e % 3]")
        return code

    def first_private(self) -> str:
        t = self.function.variable("f", "double", "0.25 * step")
        takes = ("parallel", "serial") if self.is_acc else ("",)
        if self.directive.startswith(takes) and (
            self.is_acc or "for" in self.directive
        ):
            self.clauses.append(f"firstprivate({t})")
        self.values.append(t)
        return ""

    def reduction(self) -> str:
        function = self.function
        operator, update, types, starts = function.pick(*REDUCTIONS)
        type, start = function.pick(*types), function.pick(*starts)
        r = item = element = function.variable("r", type, start)
        elements = [r]
        # Clang 22 miscompiles a reduction of an array under `simd`, or of `_Bool`s.
        if function.chance(0.25) and "simd" not in self.directive and type != "_Bool":
            function.declarations[-1] = f"{type} {r}[3] = {{{start}, {start}, 1}};"
            function.shown[-1:] = [f"{r}[{k}]" for k in range(3)]
            item, length = function.pick((r, 3), (f"{r}[0:2]", 2))
            elements = [f"{r}[{k}]" for k in range(length)]
            element = f"{r}[{function.pick('1', 'e % 2', 'at[e] & 1')}]"
        self.clauses.append(f"reduction({operator} : {item})")
        # The result is combined with the operator's identity.
        if self.is_acc and operator in ("&&", "||"):
            self.before += [f"SERIALLY({each} = !!{each};)" for each in elements]
        code = self.fill(update).replace("@", element)
        return self.fill(f"if ($c)\n{code}") if function.chance(0.4) else code

    def atomic(self) -> str:
        if "simd" in self.directive or (not self.is_acc and "loop" in self.directive):
            return self.store()
        function = self.function
        target = self.fill("bins[$int & 15]")
        if function.chance(0.4):
            target = function.variable("total", function.pick("int", "double"), "2")
            if self.is_acc or self.is_target:
                self.clauses.append(
                    f"copy({target})" if self.is_acc else f"map({target})"
                )
        elif self.is_acc or self.is_target:
            shared = "copy(bins[0:16])" if self.is_acc else "map(bins[0:16])"
            self.clauses += [shared] * (shared not in self.clauses)
        update = self.fill(function.pick("@++;", "@ += $int % 4;", "@ = @ - 2;"))
        return f"#pragma {function.standard} atomic\n{update.replace('@', target)}"

    def inner_loop(self) -> str:
        """A reduction of its own in each iteration."""
        function = self.function
        s = f"s{next(function.numbers)}"
        operator, start, update = function.pick(
            *[("+", "1", "@ += x;")] * 3,
            ("max", "-INFINITY", "if (x > 9)\n@ = fmax(@, x);"),
            ("||", "5", "if (x > 9)\n@ = @ || x == 12;"),
        )
        kinds = ["acc loop", "acc loop seq"] if self.is_acc else ["omp simd"]
        if self.is_acc and "vector" not in self.directive:
            kinds.append("acc loop vector")
        source = function.pick(*(name for name in ARRAYS if name not in self.written))
        self.values.append(f"({s} < -DBL_MAX ? 0.5 : fmax({s}, -1) / 512)")
        return (
            f"double {s} = {start};\n"
            f"{f'SERIALLY({s} = 1;)' * (self.is_acc and operator == '||')}\n"
            f"#pragma {function.pick(*kinds)} reduction({operator} : {s})\n"
            f"for (int k = 0; k < {function.pick('m', 'MIN(e, 9)')}; k++) {{\n"
            f"int x = quantize({source}[k]);\n{update.replace('@', s)}\n}}"
        )

    def header(self, limit: str, position: str) -> tuple[str, str]:
        function = self.function
        type, text, at = function.pick(*HEADERS)
        if type == "double *" and limit != "n * m":
            type, text, at = HEADERS[0]
        k, declared = f"k{next(function.numbers)}", f"{type} "
        if function.chance(0.3) and type != "double *":
            # What `simd` and `loop` leave in a counter depends on the implementation.
            is_kept = self.is_acc or not (
                "simd" in self.directive or "loop" in self.directive
            )
            k, declared = function.variable("k", type, "7", is_kept), ""
            self.keep(k)
        text = text.replace("?", k).replace("@", f"({limit})")
        return f"for ({declared}{text})", f"int {position} = {at.replace('?', k)};"

    def hints(self) -> list[str]:
        function = self.function
        hints = []
        if "for" in self.directive and function.chance(0.3):
            hints.append(f"schedule({function.pick(*SCHEDULES)})")
        if self.directive not in TEAM_LOOPS and function.chance(0.1):
            hints.append("if(step != 2)")
        if self.is_acc and function.chance(0.1):
            hints.append("async(1)")
            self.after.insert(0, "#pragma acc wait")
        if self.is_acc or self.is_target:
            for name in function.random.sample(list(ARRAYS), function.pick(0, 2, 5)):
                both, to = (
                    ("copy(", "copyin(") if self.is_acc else ("map(", "map(to : ")
                )
                hints.append(f"{both if name in self.written else to}{name}[0:{SIZE}])")
        return hints

    def text(self) -> Text:
        function = self.function
        if function.chance(0.3):
            (outer, i), (inner, j) = self.header("n", "i"), self.header("m", "j")
            self.clauses.append("collapse(2)")
            opening = f"{outer}\n{inner} {{\n{i}\n{j}\nint e = i * m + j;"
        else:
            opening = "{} {{\n{}".format(*self.header("n * m", "e"))
        setters = [self.private, self.scratch, self.first_private, self.inner_loop]
        effects = [*[self.store] * 3, *[self.reduction] * 3, self.atomic]
        # A setter stays, since what follows may read its variable.
        body: list[Text | str] = [
            *(function.pick(*setters)() for _ in range(function.pick(0, 1, 1, 2))),
            *(optional(function.pick(*effects)()) for _ in range(function.pick(1, 2))),
        ]
        hints = [optional(f" {hint}") for hint in self.hints()]
        clauses = "".join(f" {clause}" for clause in self.clauses)
        pragma = join(f"#pragma {function.standard} {self.directive}{clauses}", *hints)
        return lines([*self.before, pragma, opening, *body, "}", *self.after])
