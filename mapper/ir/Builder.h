// Builds pieces of a plan, and folds the branches and loops that are constant.

#ifndef ACCEL_MAPPER_IR_BUILDER_H
#define ACCEL_MAPPER_IR_BUILDER_H

#include "accel/mapper/PlanVisitor.h"
#include "support/Polynomial.h"

namespace accel {

inline Expr variable(std::string Name) {
  return Expr::variable(std::move(Name));
}

/// `if (Condition) Body else Otherwise`, or less if the condition is constant.
plan::Block when(const Expr &Condition, plan::Block Body,
                 plan::Block Otherwise = {});

/// `for (Variable = Begin; Variable < End; Variable += Step) Body`, or just the
/// body if the trip count is 1.
plan::Block loop(const std::string &Variable, const Expr &Begin,
                 const Expr &End, const Expr &Step, plan::Block Body,
                 plan::For::Hint How = plan::For::Hint::Plain);

/// The trip count of \p Loop, if it is a constant.
std::optional<int64_t> tripCount(const plan::For &Loop);

using Bindings = std::map<std::string, Expr>;

Expr substitute(const Expr &Value, const Bindings &Values);
/// Also drops the branches that become dead. \p Code must not define any of
/// the variables.
plan::Block substitute(plan::Block Code, const Bindings &Values);

} // namespace accel

#endif
