"""Prints Constants.h. It needs mpmath, which is python3-mpmath in Debian:

python3 constants.py | clang-format-22 --assume-filename=Constants.h > Constants.h
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from mpmath import mp

Real = Any
Function = Callable[[Real], Real]

mp.prec = 320


@dataclass
class Fit:
    """Asks for the P, or P / Q, that makes `form` closest to `exact`."""

    name: str
    form: str
    interval: tuple[Real, Real]
    # How many coefficients P has, in float and in double.
    terms: tuple[int, int]
    exact: Function
    # The form is offset(x) + factor(x) * P(x^power).
    offset: Function
    factor: Function
    power: int = 1
    # How many Q has, besides its constant 1.
    divisor_terms: tuple[int, int] = (0, 0)
    # What an error is measured against, if not `exact`.
    unit: Function | None = None


def odd(
    name: str, end: Real, terms: tuple[int, int], text: str, exact: Function
) -> Fit:
    form = f"{text} = x + x^3 P(x^2)"
    return Fit(name, form, (0, end), terms, exact, lambda x: x, lambda x: x**3, 2)


# Of numbers with few digits, these bring the quotient in "Erfc" closest.
SLOPE, OFFSET, SHIFT = 36 / 64, 63 / 64, 105 / 64
# Here the two ways to compute erf are about equally accurate.
ERF_SPLIT = 3 / 4


def erfc_divisor(x: Real) -> Real:
    return (x + SHIFT) * x + OFFSET


def fits(wide: bool) -> Iterator[Fit]:
    # Reductions overshoot a little, since they choose their multiple inexactly.
    exp_end = mp.ln2 / 2 * 1.0001
    sine_end = mp.pi / 4 * (1.001 if wide else 1.006)
    log_end = 2 * (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)

    def log(x: Real) -> Real:
        return 2 * mp.atanh(x / 2)

    yield Fit(
        "Exp",
        "e^x = 1 + x + x^2 P(x)",
        (-exp_end, exp_end),
        (5, 10),
        mp.exp,
        lambda x: 1 + x,
        lambda x: x**2,
    )
    yield Fit(
        "Expm1",
        "e^x - 1 = x + x^2 / 2 + x^3 P(x)",
        (-exp_end, exp_end),
        (5, 10),
        mp.expm1,
        lambda x: x + x**2 / 2,
        lambda x: x**3,
    )
    yield odd("Log", log_end, (3, 7), "2 atanh(x / 2)", log)
    yield Fit(
        "PreciseLog",
        "2 atanh(x / 2) = x + x^3 / 12 + x^5 P(x^2)",
        (0, log_end),
        (3, 8),
        log,
        lambda x: x + x**3 / 12,
        lambda x: x**5,
        power=2,
    )
    yield odd("Sin", sine_end, (4, 6), "sin x", mp.sin)
    yield Fit(
        "Cos",
        "cos x = 1 - x^2 / 2 + x^4 P(x^2)",
        (0, sine_end),
        (3, 6),
        mp.cos,
        lambda x: 1 - x**2 / 2,
        lambda x: x**4,
        power=2,
    )
    yield odd("Tan", sine_end, (4, 9), "2 tan(x / 2)", lambda x: 2 * mp.tan(x / 2))
    yield odd("Asin", 0.5, (6, 13), "asin x", mp.asin)
    yield odd("Atan", 0.5, (6, 13), "atan x", mp.atan)
    yield Fit(
        "Cbrt",
        "1 / cbrt x = P(x)",
        (mp.sqrt(0.5), mp.sqrt(2)),
        (6, 6),
        lambda x: 1 / mp.cbrt(x),
        lambda x: 0,
        lambda x: 1,
    )
    yield Fit(
        "Erf",
        "erf x = x + x P(x^2)",
        (0, ERF_SPLIT),
        (6, 12),
        mp.erf,
        lambda x: x,
        lambda x: x,
        power=2,
    )
    yield Fit(
        "LogErfc",
        "erf(ErfSplit + x) = 1 - e^P(x) / 4",
        (0, (6 if wide else 4) - ERF_SPLIT),
        (8, 20),
        lambda x: mp.log(4 * mp.erfc(ERF_SPLIT + x)),
        lambda x: 0,
        lambda x: 1,
        unit=lambda x: mp.erf(ERF_SPLIT + x) / mp.erfc(ERF_SPLIT + x),
    )
    yield Fit(
        "Erfc",
        "e^(x^2) erfc x = (Slope x + Offset + P(x) / Q(x)) / (x^2 + Shift x + Offset)",
        (0, 27.5 if wide else 10.25),
        (7, 12),
        lambda x: mp.exp(x**2) * mp.erfc(x),
        lambda x: (SLOPE * x + OFFSET) / erfc_divisor(x),
        lambda x: 1 / erfc_divisor(x),
        divisor_terms=(5, 10),
    )
    yield Fit(
        "Stirling",
        "gamma(y) e^y / y^(y - 1/2) = sqrt(2 pi) e^(x P(x^2)), where x = 1 / y",
        (0, 0.125),
        (2, 6),
        lambda x: mp.loggamma(1 / x),
        lambda x: (0.5 - 1 / x) * mp.log(x) - 1 / x + mp.log(2 * mp.pi) / 2,
        lambda x: x,
        power=2,
        unit=lambda x: 1,
    )


def rounded(x: Real, digits: int) -> Real:
    with mp.workprec(digits):
        return +x


def least_squares(
    rows: list[list[Real]], values: list[Real], weights: list[Real]
) -> list[Real]:
    columns = [
        [entry * weight for entry, weight in zip(column, weights, strict=True)]
        for column in (*zip(*rows, strict=True), values)
    ]
    right = columns.pop()
    normal = [[mp.fdot(a, b) for b in columns] for a in columns]
    return list(mp.lu_solve(normal, [mp.fdot(a, right) for a in columns]))


def solve(fit: Fit, wide: bool) -> tuple[list[Real], list[Real], Real]:
    """Returns P, Q and the form's largest relative error.

    Least squares on Chebyshev nodes, reweighted by Lawson's method, converges to
    the minimax fit. P / Q = v is made linear as P - (Q - 1) v = v.
    """
    low, high = map(mp.mpf, fit.interval)
    count, nodes = fit.terms[wide], 160
    rows, values, scales = [], [], []
    for node in range(nodes):
        x = low + (high - low) * mp.sinpi(mp.mpf(node + 0.5) / nodes / 2) ** 2
        value = (fit.exact(x) - fit.offset(x)) / fit.factor(x)
        rows.append(
            [x ** (fit.power * i) for i in range(count)]
            + [-value * x ** (i + 1) for i in range(fit.divisor_terms[wide])]
        )
        values.append(value)
        scales.append(abs(fit.factor(x) / (fit.unit or fit.exact)(x)))

    def assess(found: list[Real]) -> tuple[list[Real], list[Real]]:
        """The relative error at each node, and what turns a residual into that."""
        errors, factors = [], []
        for row, value, scale in zip(rows, values, scales, strict=True):
            divisor = 1 - mp.fdot(row[count:], found[count:]) / value
            factors.append(scale / abs(divisor))
            errors.append(abs(mp.fdot(row, found) - value) * factors[-1])
        return errors, factors

    emphasis, weights = [mp.one] * nodes, scales
    for step in range(30):
        errors, factors = assess(least_squares(rows, values, weights))
        # Q settles first.
        if step >= 8:
            emphasis = [a * mp.sqrt(b) for a, b in zip(emphasis, errors, strict=True)]
        weights = [a * b for a, b in zip(emphasis, factors, strict=True)]

    # Rounds one coefficient at a time, so that the others can make up for it.
    fixed: list[Real] = []
    for i in range(len(rows[0])):
        rest = [
            value - mp.fdot(row[:i], fixed)
            for row, value in zip(rows, values, strict=True)
        ]
        first = least_squares([row[i:] for row in rows], rest, weights)[0]
        fixed.append(rounded(first, 53 if wide else 24))
    return fixed[:count], [mp.one, *fixed[count:]], max(assess(fixed)[0])


def parts(x: Real, *digits: int) -> list[Real]:
    """Numbers of so many digits each, whose sum is nearly x."""
    result: list[Real] = []
    for each in digits:
        result.append(rounded(x - sum(result), each))
    return result


def print_constants(wide: bool) -> None:
    kind, digits, exponent_bits = ("double", 53, 11) if wide else ("float", 24, 8)

    def define(declarator: str, numbers: list[Real]) -> None:
        texts = (float(number).hex().split("p") for number in numbers)
        body = ", ".join(f"{a.rstrip('0').rstrip('.')}p{b}" for a, b in texts)
        print(f"static constexpr {declarator} = {{{body}}};")

    print(f"\ntemplate <> struct Constants<{kind}> {{")
    print("/// The product of Ln2.Hi and any exponent is exact.")
    define(f"Pair<{kind}> Ln2", parts(mp.ln2, digits - exponent_bits, digits))
    for name, value in {
        "Ln10": mp.ln10,
        "Log2E": 1 / mp.ln2,
        "Log10E": 1 / mp.ln10,
        "LogRootOfTwoPi": mp.log(2 * mp.pi) / 2,
        "Twelfth": mp.one / 12,
    }.items():
        define(f"Pair<{kind}> {name}", parts(value, digits, digits))
    define(f"{kind} HalfPi[]", parts(mp.pi / 2, digits, digits, digits))
    for name, value in {"Slope": SLOPE, "Offset": OFFSET, "Shift": SHIFT}.items():
        print(f"static constexpr {kind} Erfc{name} = {value};")
    print(f"static constexpr {kind} ErfSplit = {ERF_SPLIT};")
    for fit in fits(wide):
        dividend, divisor, error = solve(fit, wide)
        print(f"\n/// {fit.form}, within 2^{float(mp.log(error, 2)):.1f}.")
        define(f"{kind} {fit.name}[]", dividend)
        if len(divisor) > 1:
            define(f"{kind} {fit.name}Divisor[]", divisor)
    print("};")


def main() -> None:
    print("""\
// Written by constants.py. Coefficients begin with the constant term, and
// errors are relative.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_CONSTANTS_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_CONSTANTS_H

#include "Pair.h"

namespace accel::math {

template <typename T> struct Constants;""")
    print_constants(wide=False)
    print_constants(wide=True)
    with mp.workprec(1400):
        words = [int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64 for i in range(20)]
    print("\n/// The bits of 2 / pi. The binary point follows the first word.")
    print("inline constexpr uint64_t TwoOverPiBits[] = {")
    print(", ".join(map(hex, words)) + "};")
    print("\n} // namespace accel::math\n\n#endif")


if __name__ == "__main__":
    main()
