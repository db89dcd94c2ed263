"""Statements that set a variable `v` from memory."""

from __future__ import annotations

from collections.abc import Callable

from irregular.model import SUBSCRIPTS, Intent, Loop, Scope


def row_table(scope: Scope, count: str, width: str, lengths: str = "0") -> str:
    return scope.input(
        "rows", "double **", f'rows(@, "d", {count}, {width}, {lengths})'
    )


def row_width(scope: Scope) -> str:
    return scope.pick("3", scope.input("w", "int", "2 + run % 4"))


def row_offsets(scope: Scope) -> tuple[str, str]:
    """A table of where each row starts, and an inner loop of `j` over row i."""
    type = scope.pick("int", "int", "long", "unsigned", "size_t")
    starts = scope.block("start", type, "offsets", "n")
    return starts, f"for ({type} j = {starts}[i]; j < {starts}[i + 1]; j++)"


def element(loop: Loop, v: str) -> str:
    scope = loop.scope
    x = scope.array(type="double", elementwise=True)
    if scope.chance(0.3):
        scope.hazard(f"{x}[spot] = NAN, {x}[other] = -0.0;", Intent.PASS)
    return f"{v} = {x}[i];"


def neighbours(loop: Loop, v: str) -> str:
    scope = loop.scope
    x = scope.array("n + 1", "double")
    other = scope.pick("i + 1", "n - i", "i / 2", "i > 0 ? i - 1 : 0", "(i + 3) % n")
    return f"{v} = 0.5 * ({x}[i] + {x}[{other}]);"


def gather(loop: Loop, v: str) -> str:
    scope = loop.scope
    at = f"{scope.table()}[i]"
    if scope.chance(0.3):
        at = f"{scope.table()}[{at}]"
    at = scope.pick(at, at, at, f"n - 1 - {at}", loop.position())
    if scope.chance(0.2):
        x = scope.array("3 * n", "double")
        return f"for (int j = 0; j < 3; j++)\n{v} = 0.5 * {v} + {x}[3 * ({at}) + j];"
    return f"{v} = {scope.array(type=scope.pick('double', 'double', 'float'))}[{at}];"


def guarded_gather(loop: Loop, v: str) -> str:
    """The table may hold subscripts that the loop does not use."""
    scope = loop.scope
    at, x = scope.block("at", "int", "subscripts", "n", "n"), scope.array(type="double")
    scope.hazard(f"{at}[spot] = -2000000000, {at}[other] = n;", Intent.PASS)
    test = scope.pick(f"{at}[i] >= 0 && {at}[i] < n", f"(size_t){at}[i] < (size_t)n")
    return f"if ({test})\n{v} = {x}[{at}[i]];"


def gather_through_own_table(loop: Loop, v: str) -> str:
    """The loop writes the table, before or after it follows it."""
    scope = loop.scope
    at, x = scope.table(written=True), scope.array(type="double")
    source = "i"
    if not scope.independent and scope.chance(0.25):
        source, scope.is_serial = scope.pick("i / 2", f"{at}[i]"), True
    steps = [f"{at}[i] = {loop.position()};", f"{v} = {x}[{at}[{source}]];"]
    scope.random.shuffle(steps)
    return "\n".join(steps)


def sparse_row(loop: Loop, v: str) -> str:
    scope = loop.scope
    starts, inner = row_offsets(scope)
    entries = scope.array(f"{starts}[n]", "double")
    if scope.chance(0.3):
        test = f"e {scope.pick('<', '!=')} {entries} + {starts}[i + 1]"
        inner = f"for (double *e = {entries} + {starts}[i]; {test}; e++)"
        return f"{inner}\n{v} = 0.5 * {v} + *e;"
    at = scope.block("at", scope.pick(*SUBSCRIPTS), "subscripts", f"{starts}[n]", "n")
    x = scope.array(type="double")
    return f"{inner}\n{v} = 0.5 * {v} + 0.5 * {entries}[j] - {x}[{at}[j]] / 4;"


def row(loop: Loop, v: str) -> str:
    scope = loop.scope
    width = row_width(scope)
    table = row_table(scope, "n + 1", width)
    which = scope.pick("i", "i + 1", "n - i", "any")
    which = f"{scope.table()}[i]" if which == "any" else which
    total = f"for (int j = 0; j < {width}; j++)\n{v} = 0.5 * {v} + {table}[{which}][j];"
    if scope.chance(0.7):
        return total
    scope.hazard(f"{table}[spot] = 0;", Intent.PASS)
    return f"if ({table}[{which}])\n{total}"


def chosen_pointer(loop: Loop, v: str) -> str:
    scope = loop.scope
    a, b = scope.array(type="double"), scope.array(type="double")
    test = scope.pick("i & 1", "i < n / 2", loop.condition())
    return f"{v} = ({test} ? {a} : {b})[i];"


def base_in_struct(loop: Loop, v: str) -> str:
    """The struct may lie in a table of pointers that the loop fills."""
    scope = loop.scope
    tag = f"struct {scope.name}_{scope.fresh('view')}"
    scope.globals.insert(0, f"{tag} {{ double *data; }};")
    view = scope.input("view", f"{tag} *", "pointers(1)")
    slots = scope.input("slots", "double **", "pointers(n)")
    first, second = scope.array(type="double"), scope.array(type="double")
    scope.setup.append(f"{view}->data = {first};")
    scope.report.append(f"SAY(n && {slots}[n / 2] == {second});")
    scope.hazard(f"{view} = (void *)&{slots}[spot], {view}->data = {first};")
    return f"{v} = {view}->data[i];\n{slots}[i] = {second};"


def strided(loop: Loop, v: str) -> str:
    """Two strides, which come in either order."""
    scope = loop.scope
    x = scope.array("3 * n", "double")
    outer = scope.input("s", "long", "run & 1 ? 3 : 1")
    inner = scope.input("s", "long", "run & 1 ? 1 : n")
    at = f"i * {outer} + j * {inner}"
    return f"for (int j = 0; j < 3; j++)\n{v} = 0.5 * {v} + {x}[{at}];"


def quotient(loop: Loop, v: str) -> str:
    """A division that traps if it is made ahead of its test."""
    scope = loop.scope
    by, x = scope.block("by", "int", "subscripts", "n", "3"), scope.array(type="double")
    return f"if ({by}[i])\n{v} = {x}[i / {by}[i]];"


def optional_input(loop: Loop, v: str) -> str:
    """Through a pointer that is null in the runs that do not follow it."""
    scope = loop.scope
    x = scope.array("n + 1", "double")
    table = scope.input("maybe", "double **", "run & 1 ? pointers(1) : 0")
    scope.setup.append(f"if ({table})\n*{table} = {x};")
    test = scope.pick(table, scope.input("has", "int", "run & 1"))
    return f"if ({test})\n{v} = (*{table})[{scope.pick('0', 'i')}];"


def signed_offsets(loop: Loop, v: str) -> str:
    """Subscripts that lead back from the array's end, or from the position."""
    scope = loop.scope
    x, at = scope.array("2 * n", "double"), scope.table()
    base = scope.pick(f"{x} + 2 * n - 1", f"{x} + n + i")
    return f"{v} = ({base})[-(long){at}[i]];"


def cases(loop: Loop, v: str) -> str:
    scope = loop.scope
    kinds = scope.block("kind", "uint8_t", "subscripts", "n", "5")
    first, second = element(loop, v), gather(loop, v)
    arms = f"case 0:\n{first}\nbreak;\ncase 1:\n{second}\ncase 3:\n{v} /= 2;"
    return f"switch ({kinds}[i]) {{\n{arms}\n}}"


def through_scratch(loop: Loop, v: str, t: str, size: str) -> str:
    """Fills `t`, and reads it in another order."""
    at = loop.scope.pick("0", f"i % {size}", f"({loop.integer()} + 112) % {size}")
    filling = f"for (int j = 0; j < {size}; j++)\n{t}[j] = {loop.value()} / (1 + j);"
    return f"{filling}\n{v} = 0.5 * ({t}[{size} - 1] - {t}[{at}]);"


def inner_scratch(loop: Loop, v: str) -> str:
    size = loop.scope.pick("2", "5", "40")
    return f"{{\ndouble t[{size}];\n{through_scratch(loop, v, 't', size)}\n}}"


def outer_scratch(loop: Loop, v: str) -> str:
    """An array of the function. Some iterations may leave part of it as it was."""
    scope = loop.scope
    t, size = scope.fresh("t"), scope.pick("2", "3", "5", "40")
    scope.locals.append(f"double {t}[{size}] = {{0.5}};")
    if scope.independent:
        scope.clauses.append(f"private({t})")
        return through_scratch(loop, v, t, size)
    for at in ("0", f"{size} - 1") if scope.chance(0.5) else ():
        scope.show(f"{t}[{at}]", "double")
    if scope.chance(0.85):
        return through_scratch(loop, v, t, size)
    scope.is_serial = True
    return f"if ({loop.condition()})\n{t}[i % {size}] = {loop.value()};\n{v} = {t}[1];"


def heap_scratch(loop: Loop, v: str) -> str:
    scope = loop.scope
    scope.needs_cpu = True
    size = scope.pick("4", "(1 + i % 5)", row_width(scope))
    memory = scope.pick(f"malloc({size} * sizeof *t)", f"calloc({size}, sizeof *t)")
    use = through_scratch(loop, v, "t", size)
    return f"{{\ndouble *t = {memory};\n{use}\nfree(t);\n}}"


def temporary(loop: Loop, v: str) -> str:
    """A variable of the function that is set, and used, under a branch."""
    scope = loop.scope
    t = scope.local("t", "double", "0.5")
    return f"if ({loop.condition()}) {{\n{t} = {loop.value()};\n{v} = {t} / 2;\n}}"


def second_induction(loop: Loop, v: str) -> str:
    scope = loop.scope
    type, step = scope.pick("int", "long", "unsigned"), scope.pick("1", "2", "3")
    k = scope.result("next", type, "0", steers=True)
    x = scope.array("3 * n + 1", "double")
    loop.prelude.append(f"{k} = 0;")
    scope.is_serial |= loop.skips
    if scope.chance(0.3):
        step = scope.input("step", "int", "run % 4")
    return scope.pick(f"{v} = {x}[{k}];\n{k} += {step};", f"{v} = {x}[{k} += {step}];")


def linked_list(loop: Loop, v: str) -> str:
    scope = loop.scope
    scope.needs_cpu = True
    heads = scope.input("heads", "link_t **", "lists(@, n)")
    walk = f"for (link_t *e = {heads}[i]; e; e = e->next)"
    if scope.chance(0.5):
        return f"{walk}\n{v} = 0.5 * {v} + e->value;"
    shown = 'record("link", "d", &e->value, sizeof e->value);'
    scope.report.append(f"for (long i = 0; i < n; i++)\n{walk}\n{shown}")
    scope.hazard(f"{heads}[spot] = {heads}[other];")
    return f"{walk}\n{v} = e->value = 0.5 * ({v} + e->value) + 0.125;"


def opaque_call(loop: Loop, v: str) -> str:
    loop.scope.needs_cpu = True
    return f"{v} = damped_elsewhere({loop.value()});"


Read = Callable[[Loop, str], str]

READS: list[Read] = [
    *[element, gather] * 4,
    *[sparse_row, row] * 2,
    neighbours,
    guarded_gather,
    gather_through_own_table,
    chosen_pointer,
    base_in_struct,
    strided,
    quotient,
    optional_input,
    signed_offsets,
    cases,
    inner_scratch,
    outer_scratch,
    heap_scratch,
    linked_list,
]
#: Those that `independent` rules out, and those that need it.
CARRYING_READS: list[Read] = [temporary, second_induction]
VOUCHED_READS: list[Read] = [linked_list, opaque_call] * 4
