"""Puts statements together into loops, and loops into host control."""

from __future__ import annotations

from text import Text, join, lines, optional

from irregular import writes
from irregular.headers import HEADERS, MARK, disturbed, upward
from irregular.model import Loop, Scope
from irregular.rare_paths import checked_subscript, inner_path, rare_path
from irregular.reads import CARRYING_READS, READS, VOUCHED_READS, Read
from irregular.results import ORDERED_RESULTS, REDUCTIONS


def read(loop: Loop, how: Read) -> Text:
    v = loop.scope.fresh("v")
    code = how(loop, v)
    loop.values.append(v)
    return join(f"double {v} = 0.25;\n", optional(code))


def effect(loop: Loop) -> Text:
    """A write or a result, which some iterations may skip."""
    scope = loop.scope
    if scope.independent:
        choices = [*writes.WRITES, *REDUCTIONS * 2, *[writes.opaque_call] * 4]
    elif scope.chance(0.04):
        return optional(writes.appended(loop))
    else:
        choices = [*writes.WRITES, *REDUCTIONS * 2, *ORDERED_RESULTS]
    code = scope.pick(*choices)(loop)
    if scope.chance(0.15):
        code = f"if ({loop.condition()}) {{\n{code}\n}}"
    elif scope.chance(0.08):
        label = scope.fresh("skip")
        code = f"if ({loop.condition()})\ngoto {label};\n{code}\n{label}:;"
    return optional(code)


def body(loop: Loop, size: int) -> list[Text | str]:
    scope = loop.scope
    may_leave = not scope.independent and scope.chance(0.35)
    is_search = may_leave and scope.chance(0.2)
    reads = READS + (VOUCHED_READS if scope.independent else CARRYING_READS)
    steps = ["read"] * scope.random.randint(0, size - 1)
    steps += ["effect"] * (0 if is_search else scope.random.randint(0, size - 1))
    steps += ["leave"] * (scope.pick(1, 1, 1, 2) if may_leave else 0)
    steps += ["skip"] * (loop.may_continue and scope.chance(0.08))
    scope.random.shuffle(steps)
    steps = ["read", *steps] + ["effect"] * (not is_search)

    parts: list[Text | str] = []
    for step in steps:
        if step == "read":
            parts.append(read(loop, scope.pick(*reads)))
        elif step == "effect":
            parts.append(effect(loop))
        elif step == "skip":
            parts.append(optional(f"if ({loop.condition()})\ncontinue;"))
            loop.skips = True
        elif scope.chance(0.15):
            parts.append(read(loop, checked_subscript))
        elif scope.chance(0.15):
            parts.append(optional(inner_path(loop)))
        else:
            is_reached = not any("continue;" in str(part) for part in parts)
            path = rare_path(loop, is_reached)
            # A raised bound relies on the path.
            parts.append(path if loop.open_bound else optional(path))
    return parts


def pragma_line(scope: Scope) -> str:
    word = ["independent"] * scope.independent
    return " ".join(["#pragma accel", *word, *scope.clauses, MARK])


def nest(
    scope: Scope,
    size: int,
    is_region: bool = False,
    step: str = "",
    feeds: bool = False,
) -> Text:
    """`step` sets the value `own`. One that `feeds` writes a table for the next."""
    loop = Loop(scope)
    headers = [disturbed] if scope.chance(0.02) else HEADERS
    header = (upward if scope.independent else scope.pick(*headers))(loop)
    if step:
        loop.values.append("own")
        loop.open_bound = None
    parts = body(loop, size)
    if feeds:
        parts.append(optional(writes.table(loop)))
    scope.earlier = list(scope.arrays)
    pragma = pragma_line(scope) if is_region else ""
    opening = [f"{header.opening} {MARK}", header.first, step]
    code = lines([pragma, *opening, *parts, header.last, header.closing])
    if header.guard:
        code = join(f"if ({header.guard}) {{\n", code, "}")
    return lines([*loop.prelude, code])


def solver(scope: Scope) -> Text:
    """A time loop around a sweep between two buffers, host code, and another nest."""
    now, then = (scope.array("n + 1", "double", written=True) for _ in "ab")
    t, change = scope.local("t", "int", "0"), scope.local("change", "int", "9")
    probe = scope.result("probe", "double", "0")
    source = scope.pick("i + 1", "any")
    source = f"{scope.table()}[i]" if source == "any" else source
    sweep = (
        f"double own = {then}[i] = 0.25 * ({now}[i] + {now}[{source}]);\n"
        f"{change} = larger({change}, quantize(own - {now}[i]));"
    )
    has_second = scope.chance(0.4)
    first = nest(scope, 1, step=sweep, feeds=has_second)
    steps: list[Text | str] = [f"{change} = 0;", first]
    of_numbers = [each for each in scope.arrays if each.type != "cell_t"]
    for array in scope.random.sample(of_numbers, 2):
        at = f"{array.name}[{t} % ({array.length})]"
        code = f"{probe} = {probe} / 2 + {at};"
        if scope.chance(0.5):
            code = f"{at} = {f'{t} % n' if array.is_table else '0.5'};"
        steps.append(optional(f"if ({array.length} > 0)\n{code}"))
    if has_second:
        second = nest(scope, 1, step=f"double own = {then}[i + 1];")
        test = scope.pick("1", f"{t} & 1", f"{change} > 3")
        steps.append(optional(f"if ({test}) {{\n", second, "}"))
    if scope.chance(0.8):
        steps.append(optional(f"double *old = {now};\n{now} = {then}, {then} = old;"))
    scope.show(f"{now}[0]", "double")
    opening, closing = scope.pick(
        (f"for ({t} = 0; {t} < 3; {t}++) {{", "}"),
        (f"while ({change} > 1 && {t} < 5) {{", f"{t}++;\n}}"),
        ("do {", f"}} while (++{t} < 5 && {change} > 1);"),
        ("for (;;) {", f"if ({change} < 2 || ++{t} == 4)\nbreak;\n}}"),
    )
    return lines([pragma_line(scope), opening, *steps, closing])


def sequence(scope: Scope) -> Text:
    """Two nests, of which the second reads what the first may have left on a device."""
    if scope.chance(0.5):
        both = [nest(scope, 2, feeds=True), nest(scope, 2)]
        return lines([pragma_line(scope), "{", *both, "}"])
    first = nest(scope, 2, is_region=True, feeds=True)
    scope.clauses = []
    second = nest(scope, 2, is_region=True)
    mapped = [each for each in scope.arrays if each.is_table or scope.chance(0.7)]
    sections = ", ".join(f"{each.name}[0:{each.length}]" for each in mapped)
    # The sections of a data directive must not overlap.
    scope.arrays = [each for each in scope.arrays if each not in mapped]
    return lines(
        [f"#pragma accel data map(tofrom : {sections})", "{", first, second, "}"]
    )


def region(scope: Scope) -> Text:
    kind = scope.random.random()
    if kind < 0.12:
        code = solver(scope)
    elif kind > 0.88:
        code = sequence(scope)
    else:
        scope.independent = kind < 0.24
        code = nest(scope, scope.pick(1, 2, 2, 3), is_region=True)
    writes.add_overlaps(scope)
    return code
