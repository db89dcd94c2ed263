"""The C++ that a program is put together from.

Each is defined whatever its operands are, and whichever of them are one object.

    $T     the program's type of element      $out   an element to write
    $v     a value without side effects       $in    one to read
    $c     a condition                        $row   a range of `width` to write
    $s     a variable that outlives the loop  $from  one to read
    $k     a value that the caller passes     $to    a single statement
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Holder:
    """How a function is given the vector `@`, and how it names element `#`."""

    #: `auto` for one that only a template can take.
    type: str
    argument: str
    elements: tuple[str, ...]


VECTOR = (
    *["@[#]"] * 4,
    "@.at(#)",
    "@.data()[#]",
    "(*(@.begin() + (#)))",
    "@.rbegin()[#]",
    "(*std::next(@.begin(), #))",
    "@.end()[-1 - long(#)]",
)
SPAN = (*["@[#]"] * 3, "@.subspan(#).front()", "@.first(# + 1).back()")
#: `shift` is 0 to 2, and `far` is a number of any size.
HOLDERS = [
    *[Holder("std::vector<$T> &", "@", VECTOR)] * 4,
    *[Holder("std::span<$T>", "std::span(@).subspan(shift)", SPAN)] * 2,
    Holder("$T *", "@.data() + shift", ("@[#]", "(*(@ + (#)))")),
    Holder("std::vector<$T> *", "&@", ("(*@)[#]", "@->at(#)")),
    Holder("std::vector<$T>::iterator", "@.begin() + shift", ("@[#]",)),
    Holder("std::reference_wrapper<std::vector<$T>>", "std::ref(@)", ("@.get()[#]",)),
    Holder(
        "Strided<$T>",
        "Strided<$T>{run & 1 ? &@.back() : &@[0], run & 1 ? -1 : shift}",
        ("@(#)",),
    ),
    Holder("Shifted<$T>", "Shifted<$T>{&@[0], far}", ("@[@.origin + long(#)]",)),
    Holder(
        "Derived<$T>",
        "Derived<$T>{{}, {&@[0]}}",
        ("@.get(#)", "throughBase<$T>(&@, #)"),
    ),
    Holder("auto", "[&](long at) -> $T & { return @[at]; }", ("@(#)",)),
    Holder("auto", "[p = &@[shift]](auto at) -> auto & { return p[at]; }", ("@(#)",)),
    Holder("auto", "@ | std::views::reverse", ("@[#]",)),
]

#: These name row `#` of a matrix.
MATRICES = [
    Holder("Grid<$T>", "Grid<$T>{&@[shift], size_t(width - (run == 4))}", ()),
    Holder("std::vector<std::vector<$T>> &", "@", ()),
]

VALUES = [
    *["$in"] * 8,
    *["$k"] * 3,
    *["($v + $v) / 2", "$v - $v", "$in * $in + $v"] * 2,
    "$T(i % 5)",
    "($c ? $v : $v)",
    "std::min<$T>($v, $v)",
    "std::max($in, $in)",
    "std::max<$T>({$v, $v, $v})",
    "std::clamp<$T>($v, 0, 1)",
    "scaled<$T>($v)",
    "total($in, $v)",
    "elided<$T>($v).value",
    "passed(Counted<$T>($v)).value",
    "Pair<$T>{$v}.y",
    "(Pair<$T>{$v, $v} + Pair<$T>()).x",
    "std::get<1>(std::make_tuple(1, $T($v)))",
    "std::optional<$T>($v).value_or(2)",
    "[&] { return $T($v); }()",
    "[i](auto x) { return x + $T(i & 3); }($in)",
    "std::plus<>()($in, $in)",
    "std::invoke(&Pair<$T>::y, Pair<$T>{$v})",
    "std::array<$T, 3>{$in, $in}[i % 3]",
    "$from[i % width]",
    "[](auto &&r) { return std::accumulate(r.begin(), r.end(), $T(1)); }($from)",
    "*std::ranges::max_element($from)",
    "$T(whole(std::norm(std::complex<double>($in, $v))))",
]

CONDITIONS = ["$in < $in", "whole($v) > 110", "i % 3 == 1", "i > 4", "$k > $in"]

STATEMENTS = [
    *["$out = $v;", "$out += $v;"] * 6,
    "if ($c)\n$to\nelse\n$to",
    "if ($T x = $v; x > $in)\n$out = x;",
    "if ($c)\ncontinue;",
    # References.
    "auto &r = $out;\n$to\nr += $v;",
    "auto &r = $out;\nconst auto &old = r;\nr = $v;\n$out = old;",
    "const $T &x = $v;\n$to\n$out = x;",
    "const $T &x = std::min($in, $in);\n$to\n$out = x;",
    "const double &x = $in;\n$to\n$out = $T(whole(x));",
    "auto &&x = Pair<$T>{$v}.y;\nx += $v;\n$out = x;",
    "($c ? $out : $out) = $v;",
    "chosen($c, $out, $out) += $v;",
    "($out = $v) += 1;",
    "update($out, $in, $in);",
    "auto &r = $out;\nupdate<$T>(r, $v, r);",
    "$T x = $v;\nupdate(x, x, x);\n$out = x;",
    "std::swap($out, $out);",
    "$out = std::exchange($out, $v);",
    "Proxy<$T> p{$out};\np = $T(p) + $v;",
    "auto r = std::ref($out);\nif ($c)\nr = $out;\nr.get() += $v;",
    "std::memcpy(&$out, &static_cast<const $T &>($T($v)), sizeof($T));",
    "long j = i;\nconst long &at = j;\nj = n - 1 - j;\n[&](long i) { $out = $v; }(at);",
    # The order of evaluation.
    "auto &r = $out;\nr += bump(r);",
    "$T x = $v;\nPair<$T> p{bump(x), bump(x)};\n$out = p.y * 2 - p.x;",
    "$T t[3] = {};\nint j = 0;\nt[j++] = $T(j) + $v;\n$out = t[0] + t[j];",
    "$out = (bump($out), $v);",
    # Tuples and bindings.
    "std::tie($out, $out) = std::pair<$T, $T>($v, $v);",
    "auto [x, y] = Pair<$T>{$v};\nx += y;\n$out = x;",
    "Pair<$T> p{$v};\nauto &[x, y] = p;\np.x = $v;\ny += x;\n$out = p.y;",
    "auto [x, y] = std::tie($out, $in);\nx = $v;\nx += y;",
    "auto [x, y] = std::minmax($in, $in);\n$out = x;\n$out += y;",
    "Pair<$T> p{$v};\np += p;\n$out = p.*($c ? &Pair<$T>::x : &Pair<$T>::y);",
    "std::optional<$T> x;\nif ($c)\nx = $v;\nif (x)\n$out = *x;",
    # Constructors and destructors.
    "Counted<$T> x($v, $out);\n$out += x.value;",
    "Counted<$T> x{$v}, y = x, z = std::move(x);\ny = z;\n$out = x.value + y.value;",
    "auto x = $c ? elided<$T>($v) : passed(elided<$T>($v));\n$out = x.value;",
    "OnExit<$T> last{$out, $v};\n$to",
    "OnExit<$T>{$out, $v}, $out += $v;",
    "SelfPointing<$T> x{$v}, y = x;\n*y.self += $v;\n$out = x.value - y.value;",
    "Square<$T> square;\nconst Shape<$T> &shape = square;\n$out = shape.area($v);",
    "std::vector<$T> t(1 + i % 3, $v);\nt.back() += $v;\n$out = t[0];",
    "std::array<$T, 3> t;\nt.fill($v);\nt[i % 3] = $v;\nauto u = t;\n$out = u[1];",
    "static const $T table[] = {1, 2, 4};\n$out = $v / table[i % 3];",
    # Lambdas.
    "auto f = [&]($T x) { $out += x; };\nf($v);\nf($v);",
    "$T x = $v;\nauto f = [x] { return x; };\nx = $v;\n$out = f() - x;",
    "$T x = $v;\nauto f = [&x] { return x; };\nx = $v;\n$out = f() + x;",
    "auto f = [x = $in]() mutable { return x += 1; };\nf();\nauto g = f;\n$out = g();",
    "auto f = [&r = $out](auto x) { if (x > r) return; r = x; };\nf($v);",
    "apply_to([](auto &r, auto &&x) -> auto & { return r = x; }, $out, $v) += 1;",
    "$T (*f)($T) = []($T x) { return x / 2; };\n$out = f($v);",
    # Inner loops.
    "for (auto &x : $row)\nx = x / 2 + $v;",
    "for (auto x : $from)\n$out += x;",
    "for ($T x : {$in, $in})\n$out += x;",
    "for (int j = 0; j < width; j++)\n$row[j] = $from[width - 1 - j] + $v;",
    "for (int j : std::views::iota(1, width))\n$row[j] += $from[j - 1];",
    "std::ranges::fill($row, $v);",
    "std::ranges::reverse($row);",
    "auto &&r = $row;\nstd::partial_sum(r.begin(), r.end(), r.begin());",
    "auto &&r = $row;\nstd::for_each(r.begin(), r.end(), [&]($T &x) { x += $v; });",
    # Variables that outlive the loop.
    *["$s += $v;", "$s = $v;", "$s = std::max<$T>($s, $v);"] * 2,
    "auto &r = $s;\nr = $v;\n$out = r;",
    "[&] { $s += $T(whole($v) & 3); }();",
    "if ($T x = $v; x < $s)\n$s = x, place = i;",
    "place += $c;",
    "std::tie($s, place) = std::min(std::pair($s, place), {$v, i});",
    # Rare paths.
    "if (i == stop)\nthrow long(i);",
    "OnExit<$T> last{$out, $v};\nif (i == stop)\nthrow long(i);",
    "try {\nif (i == stop)\nthrow 1;\n$to\n} catch (int) {\n$out = 3;\n}",
    "if (i == stop && $c)\nbreak;",
]

#: Each defines `i`, from 0 to n - 1. `order` holds those numbers.
HEADERS = [
    *["for (int i = 0; i < n; i++) {", "for (long i = 0; i != n; ++i) {"] * 3,
    "for (size_t at = 0; at < order.size(); at++) {\nconst long i = at;",
    "for (long i : std::views::iota(0, n)) {",
    "for (long i : std::views::iota(0, n) | std::views::reverse) {",
    "for (long i : order) {",
    "for (const int &at : order) {\nlong i = &at - order.data();",
    "for (long i = -1; [[maybe_unused]] int at : order) {\ni++;",
    "for (auto at = order.begin(); at != order.end(); ++at) {\n"
    "long i = at - order.begin();",
    "for (auto at = order.rbegin(); at < order.rend(); at++) {\nlong i = *at;",
    "for (long at = far; at < far + n; at++) {\nauto i = at - far;",
    "for (auto [i, end] = std::pair(0L, n); i < end; i++) {",
    "for (int pass = 0; pass < 2; pass++)\nfor (long i = 0; i < n; i++) {",
]
