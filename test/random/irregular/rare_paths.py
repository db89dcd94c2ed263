"""Paths that print or leave the loop, and the inputs that take them."""

from __future__ import annotations

from irregular.model import Hazard, Intent, Loop


def trigger(loop: Loop) -> tuple[str, str]:
    """A condition, and the statement that makes it hold at the position `{}`."""
    scope = loop.scope
    form = scope.pick("counter", "flag", "gathered", "costly", "computed")
    if form == "counter":
        stop = scope.input("stop", "long", "-1")
        return f"i == {stop}", f"{stop} = {{}};"
    if form == "flag":
        flags = scope.block("flags", scope.pick("uint8_t", "int"), "zeros", "n")
        return f"{flags}[i]", f"{flags}[{{}}] = 1;"
    peaks = scope.block("peaks", "double", "numbers", "n")
    if form == "gathered":
        at = scope.block("at", "int", "permutation", "n")
        return f"{peaks}[{at}[i]] > 1e6", f"{peaks}[{at}[{{}}]] = 1e9;"
    cost = f"{peaks}[i] + {loop.value()}"
    if form == "costly":
        cost = f"{peaks}[i] + iterated({loop.value()})"
    return f"{cost} > 1e6", f"{peaks}[{{}}] = 1e9;"


def action(loop: Loop, kind: str) -> str:
    scope = loop.scope
    if kind == "print":
        return "SAY(i);" + scope.pick("", "\ncontinue;" * loop.may_continue)
    if kind == "exit":
        return "SAY(i);\nexit(0);"
    if kind == "return":
        return "return i;"
    note = ""
    if scope.chance(0.7):
        note = f"{scope.result('found', 'long', '-1')} = i;\n"
    if kind == "break":
        return f"{note}break;"
    label = scope.fresh("out")
    scope.epilogue[:0] = ["SAY(-1);", f"{label}:;"]
    return f"{note}goto {label};"


def rare_path(loop: Loop, is_reached: bool) -> str:
    """`is_reached` says that no iteration skips the test."""
    scope = loop.scope
    kind = scope.pick("print", "print", "exit", "return", "break", "break", "goto")
    condition, cause = trigger(loop)
    causes = [cause.format("spot")] * 2 + [cause.format("spot") + cause.format("other")]
    if loop.open_bound and is_reached and kind != "print":
        causes.append(f"{cause.format('n - 1')}\n{loop.open_bound} = n + 5000;")
    scope.hazards += [Hazard(each, Intent.LEAVE, kind == "exit") for each in causes]
    return f"if ({condition}) {{\n{action(loop, kind)}\n}}"


def inner_path(loop: Loop) -> str:
    """It starts in the middle of an inner loop that writes."""
    scope = loop.scope
    kind = scope.pick("exit", "return", "goto", "print")
    peaks = scope.block("peaks", "double", "numbers", "3 * n")
    y = scope.array("3 * n", "double", written=True)
    for cause in (f"{peaks}[3 * spot + {j}] = 1e9;" for j in range(3)):
        scope.hazards.append(Hazard(cause, Intent.LEAVE, kind == "exit"))
    steps = [
        f"if ({peaks}[3 * i + j] > 1e6) {{\n{action(loop, kind)}\n}}",
        loop.store(f"{y}[3 * i + j]"),
    ]
    scope.random.shuffle(steps)
    return "\n".join(["for (int j = 0; j < 3; j++) {", *steps, "}"])


def checked_subscript(loop: Loop, v: str) -> str:
    """Sets `v` through a subscript that would fault, were it not for the path."""
    scope = loop.scope
    at, x = scope.block("at", "int", "subscripts", "n", "n"), scope.array(type="double")
    kind = scope.pick("exit", "return", "break", "goto")
    for wild in ("n", "-2000000000"):
        cause = f"{at}[spot] = {wild};"
        scope.hazards.append(Hazard(cause, Intent.LEAVE, kind == "exit"))
    check = f"if ({at}[i] < 0 || {at}[i] >= n) {{\n{action(loop, kind)}\n}}"
    return f"{check}\n{v} = {x}[{at}[i]];"
