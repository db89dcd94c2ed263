// How large the parameters may be before a kernel's own arithmetic overflows.
//
// Kernels do not check for overflow. A sum that wraps is still right, but one
// that is then divided or compared is not, and isl makes such sums larger than
// the source's: `(i - u) % 7` becomes a division of `i + 6 * u`. So this bounds
// each variable of such a sum, and the region is entered only within the
// bounds.

#include "analysis/Dependences.h"
#include "analysis/Storage.h"
#include "host/Entry.h"
#include "support/Isl.h"

#include <bit>
#include <cmath>
#include <map>

namespace accel {

using Kind = Expr::Kind;

/// The largest input of a loop's bounds, and so roughly the largest counter.
static constexpr double LargestBound = 0x1p56;
/// What the terms of one sum may add up to, which leaves room for a constant.
static constexpr double Room = 0x1p63 - 0x1p57;
/// Stands for any loop counter.
static constexpr const char *Counter = "";

using Weights = std::map<std::string, double>;

/// Adds how much each variable contributes to the magnitude of \p Value.
static void weigh(const Expr &Value, double Scale, Weights &Found) {
  const std::vector<Expr> &Operands = Value.operands();
  if (Value.kind() == Kind::Variable)
    Found[Value.name()] += Scale;
  for (const Expr &Operand : Operands)
    if (std::optional<int64_t> Constant = Operand.constant()) {
      double Size = std::abs(static_cast<double>(*Constant));
      if (Value.kind() == Kind::Mul)
        Scale *= Size;
      else if (Value.kind() == Kind::FloorDiv)
        Scale /= Size;
    }
  for (const Expr &Operand : Operands)
    weigh(Operand, Scale, Found);
}

/// Whether \p Factor times \p Value only clears low bits, as
/// `256 * floordiv(x, 256)` does. That is right even if x has wrapped.
static bool onlyMasks(const Expr &Factor, const Expr &Value) {
  if (!Factor.constant() || Value.kind() != Kind::FloorDiv)
    return false;
  int64_t Divisor = Value.operands()[1].constant().value_or(0);
  return std::has_single_bit(static_cast<uint64_t>(Divisor)) &&
         *Factor.constant() % Divisor == 0;
}

/// Lowers \p Limits so that the operands of \p Operation fit.
static void limitOperands(const Expr &Operation, Weights &Limits) {
  auto Lower = [&](const std::string &Name, double Limit) {
    double &Old = Limits.try_emplace(Name, Limit).first->second;
    Old = std::min(Old, Limit);
  };
  for (const Expr &Operand : Operation.operands()) {
    Weights Found;
    weigh(Operand, 1, Found);
    double Counters = 0;
    if (auto Weight = Found.extract(Counter)) {
      Counters = std::min(Weight.mapped() * LargestBound, Room / 4);
      // Only in a dividend does isl give a counter a factor of its own.
      if (Operation.kind() == Kind::FloorDiv)
        Lower(Counter, Counters / Weight.mapped());
    }
    for (const auto &[Name, Weight] : Found)
      Lower(Name, (Room - Counters) / std::max(Weight, 1.0) /
                      static_cast<double>(Found.size()));
  }
}

static void findLimits(const Expr &Value, Weights &Limits) {
  const std::vector<Expr> &Operands = Value.operands();
  switch (Value.kind()) {
  case Kind::Mul:
    for (size_t Side : {0, 1})
      if (onlyMasks(Operands[1 - Side], Operands[Side]))
        return findLimits(Operands[Side].operands()[0], Limits);
    break;
  case Kind::FloorDiv:
  case Kind::Equal:
  case Kind::LessEqual:
    limitOperands(Value, Limits);
    break;
  default:
    break;
  }
  for (const Expr &Operand : Operands)
    findLimits(Operand, Limits);
}

Expr noOverflowCondition(const Region &Model) {
  Weights Limits = {{Counter, LargestBound}};
  std::set<std::string> InBounds;
  for (const Statement &Stmt : Model.Statements) {
    const std::vector<Expr> Counters(Stmt.Loops.size(), variable(Counter));
    Expr Domain = toExpr(Stmt.Domain, Counters);
    Domain.collectVariables(InBounds);
    findLimits(Domain, Limits);
    for (const isl::pw_aff &Operand : Stmt.Operands)
      findLimits(toExpr(Operand, Counters), Limits);
    for (const Reference &Ref : Stmt.References) {
      if (Ref.IsView)
        continue;
      isl::pw_multi_aff Subscripts = subscriptFunction(Ref);
      for (int D = 0; D < static_cast<int>(Model.Arrays[Ref.Array].rank()); ++D)
        findLimits(toExpr(Subscripts.at(D), Counters), Limits);
    }
  }
  for (const std::string &Name : InBounds)
    Limits[Name] =
        std::min(Limits[Counter], Limits.contains(Name) ? Limits[Name] : Room);
  Limits.erase(Counter);

  Expr Result = 1;
  for (const auto &[Name, Real] : Limits) {
    auto Limit = static_cast<int64_t>(Real);
    Result = Result && lessEqual(-Limit, variable(Name)) &&
             lessEqual(variable(Name), Limit);
  }
  return Result;
}

} // namespace accel
