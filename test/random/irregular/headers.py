"""The ways in which a loop counts. Each defines the position `i` for its body."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from irregular.model import Intent, Loop

#: Ends each line that starts a loop which is meant to be parallel.
MARK = "// parallel"

#: With the greatest bound that leaves room for a step past it.
COUNTERS = {
    "int": 60_000,
    "long": 60_000,
    "unsigned": 60_000,
    "size_t": 60_000,
    "uint16_t": 60_000,
    "short": 30_000,
    "uint8_t": 250,
}


@dataclass
class Header:
    opening: str
    #: The first and the last statements of the body.
    first: str = ""
    last: str = ""
    closing: str = "}"
    #: A condition without which the loop must not start.
    guard: str | None = None


def counter_type(loop: Loop, *allowed: str) -> str:
    type = loop.scope.random.choice(allowed or ["int", "int", "long", *COUNTERS])
    loop.scope.most = min(loop.scope.most, COUNTERS[type])
    return type


def counter(loop: Loop, type: str) -> tuple[str, str]:
    """Its name, and what a `for` puts before that."""
    if loop.scope.chance(0.35):
        return loop.scope.result("k", type, "7", steers=True), ""
    return loop.scope.fresh("k"), f"{type} "


def position(loop: Loop, value: str) -> str:
    return f"{loop.scope.pick('int', 'long', 'long')} i = {value};"


def upward(loop: Loop) -> Header:
    scope, type = loop.scope, counter_type(loop)
    k, declared = counter(loop, type)
    bound = scope.input("m", type, "n")
    step = scope.pick(1, 1, 1, 2, 3)
    test = scope.pick("<", "<", "!=") if step == 1 else "<"
    start = "0"
    if step > 1:
        scope.grain = 6
    elif test == "<" and scope.chance(0.3):
        start = scope.input("from", type, "run % 3")
    elif COUNTERS[type] >= 60_000:
        loop.open_bound = bound
    opening = f"for ({declared}{k} = {start}; {k} {test} {bound}; {k} += {step}) {{"
    return Header(opening, position(loop, k))


def inclusive(loop: Loop) -> Header:
    type = counter_type(loop)
    k, declared = counter(loop, type)
    bound = loop.scope.input("m", type, "n")
    opening = f"for ({declared}{k} = 1; {k} <= {bound}; {k}++) {{"
    return Header(opening, position(loop, f"{k} - 1"))


def downward(loop: Loop) -> Header:
    type = counter_type(loop)
    k, declared = counter(loop, type)
    forms = [(f"n; {k}-- > 0;", k), (f"n; {k} != 0; {k}--", f"{k} - 1")]
    if type in ("int", "long", "short"):
        forms += [(f"n - 1; {k} >= 0; {k} -= {step}", k) for step in (1, 1, 2)]
    rest, at = loop.scope.pick(*forms)
    return Header(f"for ({declared}{k} = {rest}) {{", position(loop, at))


def wrapping(loop: Loop) -> Header:
    """An unsigned counter that may pass through 0 on its way to the bound."""
    scope = loop.scope
    type = counter_type(loop, "uint8_t", "uint16_t", "unsigned", "size_t")
    k, declared = counter(loop, type)
    start, stop = scope.input("from", type, "2"), scope.input("to", type, "n + 2")
    scope.hazard(f"{start} = -1 - spot, {stop} = {start} + n;")
    opening = f"for ({declared}{k} = {start}; {k} != {stop}; {k}++) {{"
    return Header(opening, position(loop, f"({type})({k} - {start})"))


def while_loop(loop: Loop) -> Header:
    scope = loop.scope
    k = scope.local("k", counter_type(loop), "0")
    loop.prelude.append(f"{k} = 0;")
    form = scope.pick("first", "last", "do")
    if form == "first":
        return Header(f"while ({k} < n) {{", position(loop, f"{k}++"))
    if form == "do":
        closing = f"}} while (++{k} {scope.pick('<', '!=')} n);"
        return Header("do {", position(loop, k), closing=closing, guard="n > 0")
    loop.may_continue = False
    return Header(f"while ({k} < n) {{", position(loop, k), f"{k}++;")


def walking(loop: Loop) -> Header:
    scope = loop.scope
    base = scope.array(type="double", new=True)
    p, v = scope.local("p", "double *", base), scope.fresh("v")
    scope.show(f"{p} - {base}", "long")
    loop.values.append(v)
    here = position(loop, f"{p} - {base}")
    form = scope.pick("up", "down", "counted")
    if form == "up":
        test = f"{p} {scope.pick('<', '!=')} {base} + n"
        opening = f"for ({p} = {base}; {test}; {p}++) {{"
        return Header(opening, f"{here}\ndouble {v} = *{p};")
    if form == "down":
        loop.prelude.append(f"{p} = {base} + n;")
        return Header(f"while ({p} != {base}) {{", f"double {v} = *--{p};\n{here}")
    left = scope.local("left", counter_type(loop), "0")
    loop.prelude.append(f"{p} = {base}, {left} = n;")
    return Header(f"while ({left}--) {{", f"{here}\ndouble {v} = *{p}++;")


def bound_in_struct(loop: Loop) -> Header:
    """The struct may lie in an array that the loop fills with lower bounds."""
    scope = loop.scope
    k, declared = counter(loop, counter_type(loop, "int", "long"))
    tag = f"struct {scope.name}_{scope.fresh('size')}"
    scope.globals.insert(0, f"{tag} {{ int n; }};")
    size = scope.input("size", f"{tag} *", 'zeros(@, "i", 1)')
    marks = scope.block("marks", "int", "zeros", "n")
    scope.setup.append(f"{size}->n = n;")
    scope.hazard(f"{size} = (void *)&{marks}[spot], {size}->n = n;")
    scope.hazard(f"{size}->n = -3;", Intent.IDLE)
    opening = f"for ({declared}{k} = 0; {k} < {size}->n; {k}++) {{"
    return Header(opening, f"{position(loop, k)}\n{marks}[i] = MIN(i + 3, n);")


def two_tests(loop: Loop) -> Header:
    """Either of two bounds may come first, or a mark in the data."""
    scope = loop.scope
    type = counter_type(loop)
    k, declared = counter(loop, type)
    if scope.chance(0.5):
        second = f"{k} < {scope.input('m', type, 'run & 1 ? n + 3 : n / 2')}"
    else:
        marks = scope.block("flags", "uint8_t", "zeros", "n")
        scope.hazard(f"{marks}[spot] = 1;", Intent.LEAVE)
        second = f"!{marks}[{k}]"
    if scope.chance(0.7):
        opening = f"for ({declared}{k} = 0; {k} < n && {second}; {k}++) {{"
        return Header(opening, position(loop, k))
    test = f"if ({k} >= n || !({second}))\nbreak;"
    return Header(f"for ({declared}{k} = 0;; {k}++) {{", f"{test}\n{position(loop, k)}")


def disturbed(loop: Loop) -> Header:
    """The body moves the counter or the bound."""
    scope = loop.scope
    scope.is_serial = True
    type = counter_type(loop, "int", "long")
    (k, declared), bound = counter(loop, type), scope.input("m", type, "n")
    change = scope.pick(f"{k}++;", f"{bound}--;", f"{bound} = MIN({bound}, i + 9);")
    first = f"{position(loop, k)}\nif (i % 11 == 7)\n{change}"
    return Header(f"for ({declared}{k} = 0; {k} < {bound}; {k}++) {{", first)


def two_loops(loop: Loop) -> Header:
    """Rows of 4 or 7 positions. A `break` ends only the row."""
    scope = loop.scope
    type = counter_type(loop, "int", "int", "long", "unsigned", "size_t")
    width = scope.pick("4", scope.input("w", type, "run & 1 ? 7 : 4"))
    height = scope.input("h", type, f"n / {width}")
    (r, declared), c = counter(loop, type), scope.fresh("c")
    end = scope.pick(width, width, f"MIN({r}, {width})")
    outer = f"for ({declared}{r} = 0; {r} < {height}; {r}++) {MARK}"
    inner = f"for ({type} {c} = 0; {c} < {end}; {c}++) {{"
    at = scope.pick(f"{r} * {width} + {c}", f"{c} * {height} + {r}")
    return Header(f"{outer}\n{inner}", position(loop, at))


HEADERS: list[Callable[[Loop], Header]] = [
    *[upward] * 6,
    two_tests,
    two_tests,
    inclusive,
    downward,
    downward,
    wrapping,
    while_loop,
    while_loop,
    walking,
    walking,
    bound_in_struct,
    two_loops,
    two_loops,
]
