// When a kernel can compute its indices in 32 bits, which saves registers and
// instructions.
//
//   for (i < n) for (j < m) a[4 * (i * m + j)]
//     fits if 4|n||m| + 4|m| < 2^31
//
// This is interval arithmetic whose bounds are polynomials in the magnitudes of
// the kernel's arguments. One polynomial that dominates those of all
// subexpressions is left for the host to evaluate.

#include "gpu/rewrite/Rewrites.h"

#include <cmath>

namespace accel::gpu {

using Kind = Expr::Kind;

namespace {
/// Positive coefficients for products of magnitudes.
using Bound = std::map<std::multiset<std::string>, double>;

/// -Below <= value <= Above.
struct Interval {
  Bound Below;
  Bound Above;
};
} // namespace

static Bound number(double Value) {
  return Value > 0 ? Bound{{{}, Value}} : Bound{};
}

static Bound sum(Bound A, const Bound &B) {
  for (const auto &[Product, Coefficient] : B)
    A[Product] += Coefficient;
  return A;
}

static Bound larger(Bound A, const Bound &B) {
  for (const auto &[Product, Coefficient] : B)
    A[Product] = std::max(A[Product], Coefficient);
  return A;
}

/// Either would be right; this one is smaller for typical sizes.
static Bound smaller(const Bound &A, const Bound &B) {
  auto Typical = [](const Bound &Sum) {
    double Value = 0;
    for (const auto &[Product, Coefficient] : Sum)
      Value += Coefficient * std::pow(4096.0, Product.size());
    return Value;
  };
  return Typical(A) <= Typical(B) ? A : B;
}

static Bound product(const Bound &A, const Bound &B) {
  Bound Result;
  for (const auto &[First, X] : A)
    for (const auto &[Second, Y] : B) {
      std::multiset<std::string> Both = First;
      Both.insert(Second.begin(), Second.end());
      Result[Both] += X * Y;
    }
  return Result;
}

static Interval apply(const Expr &Operation, const Interval &A,
                      const Interval &B) {
  switch (Operation.kind()) {
  case Kind::Add:
    return {sum(A.Below, B.Below), sum(A.Above, B.Above)};
  case Kind::Sub:
    return {sum(A.Below, B.Above), sum(A.Above, B.Below)};
  case Kind::Mul:
    return {larger(product(A.Above, B.Below), product(A.Below, B.Above)),
            larger(product(A.Above, B.Above), product(A.Below, B.Below))};
  case Kind::FloorDiv:
  case Kind::Div: {
    int64_t Divisor = Operation.operands()[1].constant().value_or(1);
    Bound Scale = number(1 / static_cast<double>(Divisor));
    return {sum(product(A.Below, Scale), number(!A.Below.empty())),
            product(A.Above, Scale)};
  }
  case Kind::Rem:
    return {smaller(A.Below, B.Above), smaller(A.Above, B.Above)};
  case Kind::Min:
    return {larger(A.Below, B.Below), smaller(A.Above, B.Above)};
  case Kind::Max:
    return {smaller(A.Below, B.Below), larger(A.Above, B.Above)};
  case Kind::Select:
    return {larger(A.Below, B.Below), larger(A.Above, B.Above)};
  default:
    return {{}, number(1)};
  }
}

namespace {
class IntervalAnalysis {
public:
  using Variables = std::map<std::string, Interval>;

  Interval visit(const Expr &Value, const Variables &Known) {
    Interval Result;
    if (std::optional<int64_t> Constant = Value.constant()) {
      auto Real = static_cast<double>(*Constant);
      Result = {number(-Real), number(Real)};
    } else if (Value.kind() == Kind::Variable) {
      Bound Magnitude{{{Value.name()}, 1}};
      auto Found = Known.find(Value.name());
      Result =
          Found == Known.end() ? Interval{Magnitude, Magnitude} : Found->second;
    } else {
      std::vector<Interval> Operands;
      for (const Expr &Operand : Value.operands())
        Operands.push_back(visit(Operand, Known));
      Result = apply(Value, Operands[Operands.size() - 2], Operands.back());
    }
    Largest = larger(larger(std::move(Largest), Result.Below), Result.Above);
    return Result;
  }

  void visit(const plan::Block &Code, Variables Known) {
    for (const plan::Node &Any : Code) {
      if (const auto *Definition = std::get_if<plan::Let>(&Any)) {
        Known[Definition->Variable] = visit(Definition->Value, Known);
      } else if (const auto *Loop = std::get_if<plan::For>(&Any)) {
        Variables Inside = Known;
        Inside[Loop->Variable] = {visit(Loop->Begin, Known).Below,
                                  visit(Loop->End, Known).Above};
        visit(variable(Loop->Variable) + Loop->Step, Inside);
        visit(Loop->Body, std::move(Inside));
      } else {
        for (const Expr *Value : expressionsOf(Any))
          if (!Value->constant() || std::abs(*Value->constant()) > Small)
            visit(*Value, Known);
        for (const plan::Block *Inner : blocksOf(Any))
          visit(*Inner, Known);
      }
    }
  }

  static constexpr int64_t Small = 1 << 16;
  Bound Largest = number(Small);
};
} // namespace

Expr fitsIn32Bits(const plan::Kernel &Built, const std::array<Expr, 3> &Grid) {
  IntervalAnalysis Bounds;
  IntervalAnalysis::Variables Known;
  for (size_t D = 0; D < Grid.size(); ++D) {
    Known[plan::BlockIndex[D]] =
        Known[plan::GridSize[D]] = {{}, Bounds.visit(Grid[D], {}).Above};
    Known[plan::ThreadIndex[D]] = {
        {}, number(static_cast<double>(Built.Threads[D]))};
  }
  walk(Built.Body, [&](const plan::Node &Any) {
    for (const plan::Address *Place : addressesOf(Any))
      Known[Place->Buffer] = {};
  });
  Bounds.visit(Built.Body, Known);

  // Products saturate at 2^31, so that the test itself cannot overflow.
  constexpr int64_t Limit = int64_t{1} << 31;
  Expr Total;
  for (const auto &[Product, Coefficient] : Bounds.Largest) {
    Expr Term =
        static_cast<int64_t>(std::min<double>(std::ceil(Coefficient), Limit));
    for (const std::string &Name : Product) {
      // The least 64-bit integer has no negative.
      Expr Factor = max(variable(Name), -Limit);
      Term = min(Term, Limit) * min(max(Factor, 0 - Factor), Limit);
    }
    Total = Total + min(Term, Limit);
  }
  return less(Total, Limit);
}

} // namespace accel::gpu
