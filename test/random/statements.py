"""Random loops and statements."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from expressions import (
    byte,
    choose_array,
    condition,
    element,
    expression,
    leaf,
    load,
    narrowed,
    scalar_part,
)
from model import (
    BYTE,
    CELL,
    COMPLEX,
    DOUBLE,
    FLOAT,
    INT,
    INTEGERS,
    LONG,
    SCALARS,
    UNSIGNED,
    Form,
    Index,
    Range,
    Region,
    Scope,
    Type,
    Variable,
)
from text import Text, join, lines, optional

COUNTER_TYPES = [INT] * 5 + [LONG] * 2 + INTEGERS


def assign(region: Region, scope: Scope, target: str, kind: Type, op: str = "") -> Text:
    """Assigns or updates a scalar, keeping it in the range that Type promises."""
    op = op or region.random.choice(["=", "=", "=", "+=", "+=", "-="])
    source = expression(region, scope)
    if kind.bits and (kind.overflows or not source.bits or kind.bits < 32):
        source = narrowed(source, 16 if op == "=" else 8)
    return join(f"{target} {op} ", source.text, ";")


def store(region: Region, scope: Scope) -> Text:
    array = choose_array(region, scope, written=True)
    target = element(region, scope, array, 0.15)
    if array.type in (CELL, COMPLEX) and region.chance(0.5):
        other = element(region, scope, array, 0.3)
        if array.type is CELL:
            return join(
                f"{target} = advanced({other}, ", leaf(region, scope).text, ");"
            )
        return join(f"{target} = {other} * rotation + ", leaf(region, scope).text, ";")
    return assign(region, scope, *scalar_part(region, target, array.type))


def product(region: Region, scope: Scope) -> Text:
    """A contraction, such as a matrix product, over the loops that it leaves out."""
    if len(scope.counters) < 2:
        return store(region, scope)
    kind = region.random.choice([DOUBLE, DOUBLE, FLOAT, UNSIGNED])
    counters = list(scope.counters)
    summed = counters.pop(region.random.randrange(region.independent, len(counters)))
    total = region.add_array(kind, len(counters))
    total.written = True
    factors = []
    for own in (counters[:-1], counters[-1:]):
        indices = region.random.sample([*own, summed], len(own) + 1)
        factors.append(region.add_array(kind, len(indices)).at(*indices))
    return join(f"{total.at(*counters)} += {' * '.join(factors)};")


def update_variable(region: Region, scope: Scope) -> Text:
    if not scope.variables:
        return store(region, scope)
    variable = region.random.choice(scope.variables[-3:])
    return assign(region, scope, variable.name, variable.type)


def branch(region: Region, scope: Scope) -> Text:
    test, then = condition(region, scope), block(region, scope, 1)
    otherwise = (
        optional(" else ", block(region, scope, 1)) if region.chance(0.4) else ""
    )
    return join("if (", test, ") ", then, otherwise)


def guarded(region: Region, scope: Scope) -> Text:
    """Accesses that are in bounds only because of the condition around them."""
    counters = list(scope.counters)
    position = region.random.randrange(len(counters))
    i = counters[position]
    ranges = [(max(r[0], 2), r[1]) if r and r[1] >= 2 else None for r in i.ranges]
    counters[position] = Index(i.text, tuple(ranges))
    inner = replace(scope, counters=tuple(counters))
    return join(f"if ({i.text} >= 2) ", block(region, inner, 1))


def switch(region: Region, scope: Scope) -> Text:
    selector = narrowed(leaf(region, scope), 16).text
    cases = [
        optional(label, "\n", store(region, scope), "\nbreak;" * region.chance(0.7))
        for label in ("case 0:", "case 2:", "default:")
    ]
    return join("switch (", selector, " & 3) {\n", lines(cases), "}")


def leave(region: Region, scope: Scope) -> Text:
    inner = len(scope.counters) > 1 and region.chance(0.3)
    return join(
        "if (", condition(region, scope), ") ", "break;" if inner else "continue;"
    )


def while_loop(region: Region, scope: Scope) -> Text:
    count = Variable(region.fresh("w"), INT)
    start = narrowed(load(region, scope), 8).text
    test = condition(region, scope)
    after = store(region, scope.declare(count))
    return lines(
        [
            join(f"{{\nint {count.name} = ", start, " & 7;"),
            f"while ({count.name}-- > 0) {{",
            optional("if (", test, f" && {count.name} == 2) break;"),
            optional(update_variable(region, scope)),
            "}",
            after,
            "}",
        ]
    )


def sparse_row(region: Region, scope: Scope) -> Text:
    """A loop whose bounds are data."""
    values = region.add_array(DOUBLE, 1, Form.GLOBAL)
    values.reserved = True
    first, k = byte(region, scope).text, region.fresh("k")
    total = Variable(region.fresh("t"), DOUBLE)
    return lines(
        [
            f"{{\ndouble {total.name} = 0;",
            f"for (int {k} = {first}; {k} < {first} + {first} % 5; {k}++)",
            f"{total.name} += {values.at(region.between(k, 0, 259))};",
            store(region, scope.declare(total)),
            "}",
        ]
    )


def through_pointer(region: Region, scope: Scope) -> Text:
    array = choose_array(region, scope, written=True)
    target, kind = scalar_part(region, element(region, scope, array, 0.1), array.type)
    if kind is DOUBLE:
        return join(f"accumulate(&{target}, ", expression(region, scope).text, ");")
    pointer = region.fresh("q")
    update = assign(region, scope, f"*{pointer}", kind)
    return join(f"{{\n{kind.name} *{pointer} = &{target};\n", update, "\n}")


def through_row(region: Region, scope: Scope) -> Text:
    """A pointer into a row and a temporary index, with a subscript below zero."""
    if region.independent:
        return store(region, scope)
    array = region.add_array(region.random.choice(SCALARS), 2)
    array.written = True
    row, column = region.random.choice(scope.counters), scope.counters[-1]
    pointer, index = region.fresh("q"), region.fresh("x")
    array.at(row, column.plus(1))
    start = array.at(row, region.constant(1))
    offset = region.random.choice([0, 1])
    return lines(
        [
            f"{{\n{array.type.name} *{pointer} = &{start};",
            f"long {index} = (long){column.text} - {offset};",
            assign(region, scope, f"{pointer}[{index}]", array.type),
            "}",
        ]
    )


def append(region: Region, scope: Scope) -> Text:
    """A position that is carried from iteration to iteration, and wraps around."""
    if region.independent:
        return store(region, scope)
    position = region.add_result(region.random.choice([BYTE, INT]), "r")
    array = region.add_array(DOUBLE, 1, Form.GLOBAL)
    array.written = array.reserved = True
    index = f"{position.name}++" + " % 256" * (position.type is INT)
    target = array.at(region.between(index, 0, 255))
    return assign(region, scope, target, DOUBLE, "=")


def scratch_array(region: Region, scope: Scope) -> Text:
    """An array that is filled and then read: a local, or one declared outside."""
    name, k = region.fresh("u"), region.fresh("k")
    length = region.random.choice([2, 3, 5])
    declaration = f"double {name}[{length}];"
    if region.chance(0.4) and not region.independent:
        region.declarations.append(declaration)
        region.clauses.append(optional(f" private({name})" * region.chance(0.5)))
        declaration = ""
    index = region.random.choice([*scope.counters, byte(region, scope)]).text
    result = Variable(region.fresh("t"), DOUBLE)
    return lines(
        [
            f"{{\n{declaration}\nfor (int {k} = 0; {k} < {length}; {k}++)",
            join(f"{name}[{k}] = {k} + 0.5 * ", expression(region, scope).text, ";"),
            f"double {result.name} = {name}[{index} % {length}] - {name}[1];",
            store(region, scope.declare(result)),
            "}",
        ]
    )


def reduction(region: Region, scope: Scope) -> Text:
    """Floating-point terms are small integers, so that their order cannot show."""
    kind = region.random.choice([INT, LONG, UNSIGNED, DOUBLE, DOUBLE, FLOAT])
    name = region.add_result(kind, "r").name
    term = narrowed(expression(region, scope, 1), 8).text
    updates: list[tuple[str, list[Text | str]]] = [
        ("+", [f"{name} += ", term, " % 4;"]),
        ("+", [f"{name} = {name} + ", term, " % 4;"]),
        ("max", ["{\nint v = ", term, f";\nif (v > {name}) {name} = v;\n}}"]),
        ("min", ["{\nint v = ", term, f";\n{name} = MIN({name}, v);\n}}"]),
    ]
    if kind.bits:
        updates += [(op, [f"{name} {op}= ", term, ";"]) for op in "^|&"]
        updates += [(op, [f"{name} = {name} {op} ", term, ";"]) for op in ("&&", "||")]
    else:
        updates += [
            ("max", [f"{name} = fmax({name}, ", term, ");"]),
            ("*", [f"{name} *= ", term, " & 1 ? -1 : 1;"]),
        ]
    op, parts = region.random.choice(updates)
    if region.independent or region.chance(0.4 if kind.bits else 0.8):
        region.clauses.append(f" reduction({op}: {name})")
    return join(*parts)


def extremum_position(region: Region, scope: Scope) -> Text:
    if region.independent:
        return store(region, scope)
    best, where = region.add_result(DOUBLE, "r").name, region.add_result(LONG, "r").name
    relation = region.random.choice(["<", ">", ">="])
    return lines(
        [
            join("{\ndouble v = ", load(region, scope).text, ";"),
            f"if (v {relation} {best}) {{\n{best} = v;",
            f"{where} = {scope.counters[-1].text};\n}}\n}}",
        ]
    )


def histogram(region: Region, scope: Scope) -> Text:
    kind = region.random.choice([INT, UNSIGNED, DOUBLE])
    bins = region.add_array(kind, 1, region.random.choice([Form.GLOBAL, Form.FLAT]))
    bins.written = bins.reserved = True
    if region.independent or region.chance(0.5):
        region.clauses.append(f" reduction(+: {bins.name}[0:256])")
    return join(bins.at(byte(region, scope)), region.random.choice(["++;", " += 3;"]))


Statement = Callable[[Region, Scope], Text]
PLAIN: list[Statement] = [*[store] * 6, *[update_variable] * 3, product, reduction]
ODD: list[Statement] = [
    *[branch] * 3,
    guarded,
    switch,
    leave,
    while_loop,
    sparse_row,
    through_pointer,
    through_row,
    append,
    scratch_array,
    reduction,
    extremum_position,
    histogram,
]


def loop_range(region: Region, scope: Scope) -> tuple[Index, Index, int]:
    """The first value and a limit; the counter plus the margin is below that."""
    pick = region.random.choice
    first, limit = region.constant(pick([0, 0, 0, 0, 1, 2])), pick(region.sizes)
    if scope.counters and region.chance(0.15):
        outer = pick(scope.counters).plus(pick([0, 1]))
        first, limit = pick([(outer, limit), (first, outer)])
    elif region.chance(0.12):
        limit = region.constant(pick([3, 4, 5, 7, 16]))
    elif region.odd():
        other = pick([*region.sizes, *scope.counters]).plus(pick([0, 3]))
        limit = limit.zip(
            f"MIN({limit.text}, {other.text})",
            other,
            lambda a, b, c, d: (min(a, c), min(b, d)),
        )
    return first, limit, pick([0, 0, 0, 1, 2])


def loop_header(
    region: Region, scope: Scope, bounds: tuple[Index, Index, int] | None = None
) -> tuple[str, Scope]:
    """One of the ways to write a loop over `bounds`, and the scope of its body."""
    pick = region.random.choice
    first, limit, margin = bounds or loop_range(region, scope)

    def reach(least: int, _: int, __: int, end: int) -> Range:
        return (least, end - 1 - margin) if least < end - margin else None

    if region.is_far and region.chance(0.6):
        i, type = region.fresh("i"), pick(["long", "long", "uint64_t"])
        start, end = (f"({type})far + (long)({each.text})" for each in (first, limit))
        header = (
            f"{type} {i} = {start}; {i} + {margin} < {end}; {i} += {pick([1, 1, 3])}"
        )
        counter = first.zip(f"(long)({i} - far)", limit, reach)
        return f"for ({header}) ", region.enter(scope, counter)
    kind = pick(COUNTER_TYPES) if region.odd() else INT
    if max(first.greatest, limit.greatest) + 4 >= 2 ** (kind.bits - 1):
        kind = INT
    if region.chance(0.2) and not region.independent:
        i = start = region.add_result(kind, "i").name
    else:
        i = region.fresh("i")
        start = f"{kind.name} {i}"
    step = pick([2, 3]) if region.odd() else 1
    # Sizes or counters that are unsigned must not be taken below zero.
    signed = kind.overflows and region.size_type != "size_t"
    signed = signed and limit in region.sizes and first.least == first.greatest
    if signed and first.text.isdigit() and region.chance(0.15):
        top = limit.plus(-1 - margin).text
        header = f"{start} = {top}; {i} >= {first.text}; {i} -= {step}"
    elif not bounds and region.odd() and region.chance(0.3):
        header, margin = f"{start} = {limit.text}; {i} > {first.text}; {i}--", 0
        first, limit = first.plus(1), limit.plus(1)
    else:
        test = f"{i}{f' + {margin}' * bool(margin)} < {limit.text}"
        if signed:
            test = f"{i} < {limit.plus(-margin).text}"
            test = pick([test, test, f"{i} <= {limit.plus(-1 - margin).text}"])
        if step == 1 and not margin and first.greatest == 0 and region.odd():
            test = f"{i} != {limit.text}"
        advance = f"{i}++" if step == 1 else f"{i} += {step}"
        header = f"{start} = {first.text}; {test}; {advance}"
    return f"for ({header}) ", region.enter(scope, first.zip(i, limit, reach))


def loop(region: Region, scope: Scope) -> Text:
    header, inner = loop_header(region, scope)
    return join(header, body(region, inner))


def statement(region: Region, scope: Scope) -> Text:
    odd = scope.counters and region.odd()
    return region.random.choice(ODD if odd else PLAIN)(region, scope)


def block(region: Region, scope: Scope, count: int) -> Text:
    statements = [optional(statement(region, scope)) for _ in range(count)]
    return join("{\n", lines(statements), "}")


def body(region: Region, scope: Scope) -> Text:
    """The body of a loop: perhaps a local, inner loops, and statements."""
    pick = region.random.choice
    parts: list[Text] = []
    outer = scope
    if region.chance(0.25):
        local = Variable(region.fresh("t"), pick(SCALARS))
        start = f"{local.type.name} {local.name}"
        if region.chance(0.3) and not region.independent:
            local = region.add_result(local.type)
            start = local.name
        parts.append(assign(region, scope, start, local.type, "="))
        scope = scope.declare(local)
    makers: list[Statement] = [statement] * pick([1, 1, 1, 2, 3])
    if len(scope.counters) < region.depth and region.chance(0.9):
        makers = [loop] * pick([1, 1, 1, 1, 2])
        makers += [statement] * pick([0, 0, 0, 1, 2])
        region.random.shuffle(makers)
    parts += [optional(make(region, scope)) for make in makers]
    if scope is not outer:
        parts.append(optional(store(region, scope)))
    return join("{\n", lines(parts), "}")
