"""Statements that write arrays, and the inputs that make their iterations meet."""

from __future__ import annotations

from collections.abc import Callable
from itertools import permutations

from irregular.model import LAYOUTS, NUMBERS, SUBSCRIPTS, Intent, Loop, Scope
from irregular.reads import row_offsets, row_table, row_width


def element(loop: Loop) -> str:
    scope = loop.scope
    type = scope.pick(*NUMBERS)
    y = scope.array(type=type, written=True, elementwise=True)
    return loop.store(f"{y}[i]", type)


def distinct_positions(scope: Scope) -> str:
    to = scope.block("to", scope.pick(*SUBSCRIPTS), "permutation", "n")
    scope.hazard(f"{to}[spot] = {to}[other];")
    if scope.chance(0.3):
        scope.hazard(f"for (long i = 0; i < n; i++)\n{to}[i] /= 3;")
    return to


def scatter(loop: Loop) -> str:
    scope = loop.scope
    at, type = f"{distinct_positions(scope)}[i]", scope.pick(*NUMBERS)
    if scope.chance(0.2):
        at = f"{distinct_positions(scope)}[{at}]"
    if scope.chance(0.75):
        return loop.store(f"{scope.array(type=type, written=True)}[{at}]", type)
    y = scope.array("2 * n", type, written=True)
    return "\n".join(loop.store(f"{y}[2 * {at} + {j}]", type) for j in (1, 0))


def scatter_beside_gather(loop: Loop) -> str:
    """Reads the upper half of the array whose lower half it writes."""
    scope = loop.scope
    y, to = scope.array("2 * n", "double", written=True), distinct_positions(scope)
    at = scope.block("at", "int", "subscripts", "n", "n")
    scope.setup.append(f"for (long i = 0; i < n; i++)\n{at}[i] += n;")
    target = scope.pick("{}", to + "[{}]")
    scope.hazard(f"{at}[spot] = {target.format('other')};")
    scope.hazard(f"{at}[spot] = {target.format('spot')};", Intent.PASS)
    return f"{y}[{target.format('i')}] = 0.5 * {y}[{at}[i]] + {loop.value()};"


def histogram(loop: Loop) -> str:
    scope = loop.scope
    if scope.independent:
        return scatter(loop)
    bins = scope.block("bins", "unsigned", "numbers", "n")
    return f"{bins}[{distinct_positions(scope)}[i]] += {loop.integer()};"


def members(loop: Loop) -> str:
    """Whole structs, or one member while other iterations read another."""
    scope = loop.scope
    y = scope.array(type="cell_t", written=True)
    to, at = distinct_positions(scope), scope.table()
    if scope.chance(0.5):
        return f"{y}[{to}[i]].y = {y}[{at}[i]].x + {loop.value()};"
    x = scope.array(type="cell_t")
    return f"{y}[{to}[i]] = advanced({x}[{at}[i]], {loop.value()});"


def table(loop: Loop) -> str:
    """It may turn out to be one that the loop follows."""
    return f"{loop.scope.table(written=True, type='int')}[i] = {loop.position()};"


def row(loop: Loop) -> str:
    scope = loop.scope
    width = row_width(scope)
    out = row_table(scope, "n + 1", width)
    scope.hazard(f"{out}[spot] = {out}[other];")
    scope.hazard(f"{out}[spot] = {out}[other] + 1;")
    inner = f"for (int j = 0; j < {width}; j++)"
    form = scope.pick("alone", "same", "next", "column")
    if form == "alone":
        return f"{inner}\n{loop.store(f'{out}[i][j]')}"
    if form == "column":
        return f"{out}[i][0] = 0.5 * {out}[i + 1][1] + {loop.value()};"
    source = row_table(scope, "n + 1", width)
    scope.hazard(f"{source} = {out};", Intent.PASS if form == "same" else Intent.FAIL)
    scope.hazard(f"{source}[spot + {int(form == 'next')}] = {out}[other];")
    read = f"{source}[{'i' if form == 'same' else 'i + 1'}][j]"
    return f"{inner}\n{out}[i][j] = 0.5 * {read} + {loop.value()};"


def ragged_row(loop: Loop) -> str:
    scope = loop.scope
    lengths = scope.block("length", "int", "subscripts", "n", "6")
    out = row_table(scope, "n", "5", lengths)
    scope.hazard(f"{out}[spot] = {out}[other], {lengths}[spot] = {lengths}[other];")
    scope.hazard(f"{lengths}[spot] = 0, {out}[spot] = 0;", Intent.PASS)
    if scope.chance(0.7):
        return f"for (int j = 0; j < {lengths}[i]; j++)\n{loop.store(f'{out}[i][j]')}"
    start = f"double *e = {out}[i];\nint left = {lengths}[i];"
    return f"{{\n{start}\nwhile (left--)\n*e++ = {loop.value()};\n}}"


def sparse_row(loop: Loop) -> str:
    scope = loop.scope
    starts, inner = row_offsets(scope)
    y = scope.array(f"{starts}[n]", "double", written=True)
    scope.hazard(f"{starts}[MIN(spot + 2, n - 1)] = 0;")
    return f"{inner}\n{loop.store(f'{y}[j]')}"


def copied_row(loop: Loop) -> str:
    """Through the C library, with a length that may come from a table."""
    scope = loop.scope
    lengths = scope.block("length", "int", "subscripts", "n", "4")
    size = f"{scope.pick('3', f'{lengths}[i]')} * sizeof(double)"
    y = scope.array("3 * n", "double", written=True)
    at = scope.pick("i", "any")
    to = f"&{y}[3 * {f'{distinct_positions(scope)}[i]' if at == 'any' else at}]"
    if scope.chance(0.3):
        return f"memset({to}, 0, {size});"
    x = scope.array("3 * n", "double")
    return f"memmove({to}, &{x}[3 * {scope.table()}[i]], {size});"


def chosen_pointer(loop: Loop) -> str:
    scope = loop.scope
    a, b = (scope.array(type="double", written=True, elementwise=True) for _ in "ab")
    test = scope.pick("i & 1", "i < n / 2", loop.condition())
    choice = f"double *to = {test} ? {a} : {b};"
    if scope.chance(0.3):
        choice = f"double *both[] = {{{a}, {b}}}, *to = both[i & 1];"
    return f"{{\n{choice}\n{loop.store('to[i]')}\n}}"


def strided(loop: Loop) -> str:
    scope = loop.scope
    y = scope.array("3 * n", "double", written=True)
    outer = scope.input("s", scope.pick("int", "long"), "run & 1 ? 3 : 1")
    inner = scope.input("s", scope.pick("int", "long"), "run & 1 ? 1 : n")
    scope.hazard(f"{outer} = {scope.pick(0, 1, 2)}, {inner} = 1;")
    scope.hazard(f"{outer} = 1, {inner} = n - 1;")
    at = f"i * {outer} + j * {inner}"
    return f"for (int j = 0; j < 3; j++)\n{loop.store(f'{y}[{at}]')}"


def shifted(loop: Loop) -> str:
    """Reads the array that it writes, at a distance."""
    scope = loop.scope
    y = scope.array("2 * n", "double", written=True)
    distance = scope.input(
        "d", scope.pick("int", "long", "unsigned"), "run & 1 ? n : 0"
    )
    scope.hazard(f"{distance} = {scope.pick('1', 'n - 1', '1 + spot')};")
    a, b = scope.pick(("i", f"i + {distance}"), (f"i + {distance}", "i"))
    return f"{y}[{a}] = 0.5 * {y}[{b}] + {loop.value()};"


def narrow_subscript(loop: Loop) -> str:
    """It wraps around, and comes back to the same elements if n is over 256."""
    scope = loop.scope
    scope.most = min(scope.most, 200)
    y = scope.array("256", "double", written=True)
    start = scope.input("from", "int", "run")
    scope.hazard(f"{start} = 255 - spot;")
    return loop.store(f"{y}[(uint8_t)(i + {start})]")


def appended(loop: Loop) -> str:
    """Walks a pointer. Under a condition, that keeps the iterations in order."""
    scope = loop.scope
    y = scope.array(type="double", written=True)
    p = scope.local("p", "double *", y)
    scope.is_serial |= loop.skips
    loop.prelude.append(f"{p} = {y};")
    scope.show(f"{p} - {y}", "long")
    return f"*{p}++ = {loop.value()};"


def opaque_call(loop: Loop) -> str:
    loop.scope.needs_cpu = True
    y = loop.scope.array(type="double", written=True, elementwise=True)
    return f"store_elsewhere(&{y}[i], {loop.value()});"


def add_overlaps(scope: Scope) -> None:
    """Lets an output be exactly an input, lie next to one, or cover part of one."""
    pairs = [
        (a, b)
        for a, b in permutations(scope.arrays, 2)
        if a.is_written and (a.type, a.is_table) == (b.type, b.is_table)
    ]
    for a, b in scope.random.sample(pairs, min(len(pairs), 2)):
        sizes = f"{a.length} + {b.length} + 3" + ", n" * a.is_table
        maker = "subscripts" if a.is_table else "numbers"
        both = f'{a.type} *both = {maker}("both", "{LAYOUTS[a.type]}", {sizes});'
        first, second = scope.pick((a, b), (b, a))
        start = f"{both}\n{first.name} = both, {second.name} = both + "
        in_step = a.is_elementwise and b.is_elementwise
        scope.hazard(f"{start}0;", Intent.PASS if in_step else Intent.FAIL)
        scope.hazard(f"{start}{scope.pick('1', '3', f'MIN(spot, {first.length})')};")
        if scope.chance(0.4):
            scope.hazard(f"{start}{first.length};", Intent.PASS)


Write = Callable[[Loop], str]

WRITES: list[Write] = [
    *[element] * 6,
    *[scatter, row] * 3,
    scatter_beside_gather,
    histogram,
    members,
    table,
    ragged_row,
    copied_row,
    sparse_row,
    chosen_pointer,
    strided,
    shifted,
    narrow_subscript,
]
