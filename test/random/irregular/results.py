"""Statements that leave a value in a variable that outlives the loop."""

from __future__ import annotations

from collections.abc import Callable

from irregular.model import Loop


def declare(loop: Loop, operator: str, name: str, needed: bool = False) -> None:
    scope = loop.scope
    if needed or scope.independent or (name.isalnum() and scope.chance(0.2)):
        scope.clauses.append(f"reduction({operator} : {name})")


def last_value(loop: Loop) -> str:
    scope = loop.scope
    type, value = scope.pick(
        ("double", loop.value()), ("int", loop.integer()), ("long", "i")
    )
    last = scope.result("last", type, "-1")
    return scope.pick("", f"if ({loop.condition()})\n") + f"{last} = {value};"


def integer_sum(loop: Loop) -> str:
    scope, e = loop.scope, loop.integer()
    type = scope.pick("uint64_t", "uint64_t", "int", "unsigned", "uint8_t")
    s = scope.result("sum", type, "3")
    forms = [
        ("+", f"{s} += {e};"),
        ("+", f"{s} = {s} - {e};"),
        ("+", f"if ({loop.condition()})\n{s}++;"),
        ("+", f"for (int j = 0; j < i % 3; j++)\n{s} += j + {e};"),
        ("^", f"{s} ^= {e};"),
        ("|", f"{s} |= 1 << ({e} & 7);"),
    ]
    if type == "uint64_t":
        forms += [("+", f"{s} = plus({e}, {s});"), ("+", f"add_to(&{s}, {e});")] * 2
        forms += [("*", f"{s} *= {e} | 1;")]
    operator, code = scope.pick(*forms)
    declare(loop, operator, s)
    return code


def exact_sum(loop: Loop) -> str:
    """Of small integers, so that their order cannot show."""
    s, e = loop.scope.local("sum", "double", "1"), loop.integer()
    declare(loop, "+", s, needed=True)
    return loop.scope.pick(f"{s} += {e};", f"{s} = fma({e}, 2, {s});")


def integer_extreme(loop: Loop) -> str:
    scope, e = loop.scope, loop.integer()
    m = scope.result("extreme", "int", scope.pick("0", "500", "-500"))
    operator, code = scope.pick(
        ("max", f"{m} = larger({m}, {e});"),
        ("min", f"lower(&{m}, {e});"),
        ("min", f"{m} = MIN({m}, {e});"),
    )
    declare(loop, operator, m)
    return code


def real_extreme(loop: Loop) -> str:
    """Zeros of both signs tie, and a NaN loses every comparison."""
    scope = loop.scope
    if scope.chance(0.3):
        m = scope.local("extreme", "double", "0.125")
        declare(loop, "max", m, needed=True)
        return f"{m} = fmax({m}, fabs({loop.value()}));"
    m = scope.result("extreme", "double", scope.pick("0.5", "-0.5"))
    e = scope.pick(loop.value(), f"{loop.integer()} * 0.0")
    return scope.pick(
        f"if ({e} < {m})\n{m} = {e};",
        f"{m} = {e} > {m} ? {e} : {m};",
    )


def recorded_extreme(loop: Loop) -> str:
    """A minimum or a maximum, with values from the iteration that holds it."""
    scope = loop.scope
    type, test = scope.pick("double", "int"), scope.pick("<", "<", ">", "<=", ">=")
    key = (
        scope.pick(loop.integer(), loop.value()) if type == "double" else loop.integer()
    )
    start = scope.pick("0", "900" if "<" in test else "-900")
    best = scope.result("best", type, start)
    beside = [("long", "i"), ("double", loop.value()), ("int", loop.integer())]
    steps = [
        f"{scope.result('beside', type, '-1')} = {value};"
        for type, value in scope.random.sample(beside, scope.pick(1, 2, 3))
    ]
    steps.insert(scope.random.randint(0, len(steps)), f"{best} = key;")
    update = "\n".join(steps)
    return f"{{\n{type} key = {key};\nif (key {test} {best}) {{\n{update}\n}}\n}}"


def near_miss(loop: Loop) -> str:
    """Looks like a reduction or a last value, and is none."""
    scope, e = loop.scope, loop.integer()
    scope.is_serial = True
    s = scope.result("state", "unsigned", "3")
    seen = scope.result("seen", "unsigned", "0")
    return scope.pick(
        f"{s} = {e} - {s};",
        f"{s} = 3 * {s} + {e};",
        f"if ({s} < 500)\n{s} += {e} & 7;",
        f"if ({loop.condition()})\n{s} += {e};\nelse\n{s} ^= 5;",
        f"if ({loop.condition()})\n{s} = 0;\n{s} += {e};",
        f"{s} += {e};\nif ({loop.condition()})\n{seen} = {s};",
        f"{seen} = {s};\n{s} = {e};",
        f"if ({e} + 112u > {s})\n{s} = {e} + 112u, {seen}++;",
        f"if ({e} + 112u > {s})\n{seen} = {s}, {s} = {e} + 112u;",
        f"if ({e} + 112u > {s})\n{s} = {e} + 110u, {seen} = i;",
        f"if ({e} + 112u > {s})\n{s} = {e} + 112u;\nelse\n{seen} = i;",
        f"{s} = (uint8_t){s} + {e};",
    )


REDUCTIONS: list[Callable[[Loop], str]] = [
    integer_sum,
    integer_sum,
    exact_sum,
    integer_extreme,
]
#: `independent` rules these out.
ORDERED_RESULTS: list[Callable[[Loop], str]] = [
    *[last_value, recorded_extreme] * 3,
    real_extreme,
    near_miss,
    near_miss,
]
