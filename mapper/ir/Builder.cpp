// Builds pieces of a plan, and folds the branches and loops that are constant.

#include "ir/Builder.h"

namespace accel {

using namespace plan;

Block when(const Expr &Condition, Block Body, Block Otherwise) {
  if (Condition.constant())
    return Condition.is(0) ? std::move(Otherwise) : std::move(Body);
  if (Body.empty() && Otherwise.empty())
    return {};
  return {If{Condition, std::move(Body), std::move(Otherwise)}};
}

Expr substitute(const Expr &Value, const Bindings &Values) {
  return Value.substitute([&](const std::string &Name) {
    auto Found = Values.find(Name);
    return Found == Values.end() ? std::nullopt : std::optional(Found->second);
  });
}

Block substitute(Block Code, const Bindings &Values) {
  Block Result;
  for (Node &Next : Code) {
    for (Expr *Value : expressionsOf(Next))
      *Value = substitute(*Value, Values);
    for (Block *Inner : blocksOf(Next))
      *Inner = substitute(std::move(*Inner), Values);
    if (auto *Branch = std::get_if<If>(&Next))
      append(Result, when(Branch->Condition, std::move(Branch->Then),
                          std::move(Branch->Else)));
    else
      Result.push_back(std::move(Next));
  }
  return Result;
}

std::optional<int64_t> tripCount(const For &Loop) {
  if (!Loop.Step.constant())
    return std::nullopt;
  return max(ceilDiv(normalize(Loop.End - Loop.Begin), Loop.Step), 0)
      .constant();
}

Block loop(const std::string &Variable, const Expr &Begin, const Expr &End,
           const Expr &Step, Block Body, For::Hint How) {
  For Loop{Variable, Begin, End, Step, How, std::move(Body)};
  if (Loop.Body.empty() || tripCount(Loop) == 1)
    return substitute(std::move(Loop.Body), {{Variable, Begin}});
  return {std::move(Loop)};
}

} // namespace accel
