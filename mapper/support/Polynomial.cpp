// Expressions in a normal form, for comparing addresses and reading off steps.

#include "support/Polynomial.h"

#include <algorithm>

namespace accel {

using Kind = Expr::Kind;

bool mentions(const Expr &Value, const NameSet &Variables) {
  if (Value.kind() == Kind::Variable)
    return Variables.contains(Value.name());
  return any_of(Value.operands(), [&](const Expr &Operand) {
    return mentions(Operand, Variables);
  });
}

/// Coefficients wrap around, which keeps the value of any sum that fits.
static int64_t multiplyAdd(uint64_t A, uint64_t B, uint64_t C = 0) {
  return static_cast<int64_t>(A * B + C);
}

Polynomial::Polynomial(const Expr &Value) { add(Value, 1); }

void Polynomial::add(Monomial Product, int64_t Coefficient) {
  std::sort(Product.begin(), Product.end());
  int64_t &Sum = Product.empty() ? Constant : Terms[Product];
  Sum = multiplyAdd(1, Sum, Coefficient);
  if (Sum == 0)
    Terms.erase(Product);
}

void Polynomial::add(const Expr &Value, int64_t Scale) {
  const std::vector<Expr> &Operands = Value.operands();
  if (std::optional<int64_t> Known = Value.constant()) {
    Constant = multiplyAdd(*Known, Scale, Constant);
  } else if (Value.kind() == Kind::Add || Value.kind() == Kind::Sub) {
    add(Operands[0], Scale);
    add(Operands[1], multiplyAdd(Scale, Value.kind() == Kind::Add ? 1 : -1));
  } else if (Value.kind() == Kind::Mul) {
    Polynomial Left(Operands[0]);
    add(Operands[1], multiplyAdd(Left.Constant, Scale));
    if (Left.Terms.empty())
      return;
    Polynomial Right(Operands[1]);
    Right.Terms[{}] = Right.Constant;
    for (const auto &[First, A] : Left.Terms)
      for (const auto &[Second, B] : Right.Terms) {
        Monomial Product = First;
        Product.insert(Product.end(), Second.begin(), Second.end());
        add(std::move(Product), multiplyAdd(multiplyAdd(A, B), Scale));
      }
  } else {
    add(Monomial{{Value.str(), Value}}, Scale);
  }
}

Expr Polynomial::expr() const {
  Expr Sum;
  for (const auto &[Atoms, Coefficient] : Terms) {
    Expr Product = Coefficient;
    for (const Atom &Factor : Atoms)
      Product = Product * Factor.Value;
    Sum = Sum + Product;
  }
  return Sum + Constant;
}

std::optional<int64_t> Polynomial::slope(const std::string &Variable) const {
  int64_t Result = 0;
  for (const auto &[Atoms, Coefficient] : Terms)
    for (const Atom &Factor : Atoms) {
      if (Atoms.size() == 1 && Factor.Text == Variable)
        Result = Coefficient;
      else if (mentions(Factor.Value, {Variable}))
        return std::nullopt;
    }
  return Result;
}

std::optional<Span> spanOf(const Expr &Value, const Spans &Over) {
  Span Result{.First = Value};
  for (auto Counter = Over.rbegin(); Counter != Over.rend(); ++Counter) {
    Polynomial Least(Result.First);
    std::optional<int64_t> Slope = Least.slope(Counter->Variable);
    int64_t Width = 0;
    if (!Slope || __builtin_mul_overflow(*Slope, Counter->Size - 1, &Width) ||
        __builtin_add_overflow(Result.Size, std::abs(Width), &Result.Size))
      return std::nullopt;
    Result.First =
        Result.First + std::min<int64_t>(Width, 0) +
        *Slope * (Counter->First - Expr::variable(Counter->Variable));
  }
  Result.First = normalize(Result.First);
  return Result;
}

Expr throughout(const Expr &Condition, const Spans &Over) {
  const std::vector<Expr> &Operands = Condition.operands();
  auto AtMost = [&](const Expr &Low, const Expr &High) {
    std::optional<Span> Slack = spanOf(High - Low, Over);
    return Slack ? lessEqual(0, Slack->First) : 0;
  };
  switch (Condition.kind()) {
  case Kind::And:
    return throughout(Operands[0], Over) && throughout(Operands[1], Over);
  case Kind::Or:
    return throughout(Operands[0], Over) || throughout(Operands[1], Over);
  case Kind::LessEqual:
    return AtMost(Operands[0], Operands[1]);
  case Kind::Equal:
    return AtMost(Operands[0], Operands[1]) && AtMost(Operands[1], Operands[0]);
  default:
    return Condition.constant().value_or(0);
  }
}

} // namespace accel
