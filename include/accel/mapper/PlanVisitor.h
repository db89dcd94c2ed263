// The parts of a plan's nodes, and walks over them. Each function takes const
// and mutable nodes alike.

#ifndef ACCEL_MAPPER_PLANVISITOR_H
#define ACCEL_MAPPER_PLANVISITOR_H

#include "accel/mapper/Plan.h"

#include <type_traits>

namespace accel::plan {

/// Pointers to parts of a \p Whole, which are const if that is.
template <typename Part, typename Whole>
using PartsOf =
    std::vector<std::conditional_t<std::is_const_v<Whole>, const Part, Part> *>;

// These three give the direct parts of a node, not those of nested nodes.

template <typename AnyNode> PartsOf<Block, AnyNode> blocksOf(AnyNode &Parent) {
  if (auto *Loop = std::get_if<For>(&Parent))
    return {&Loop->Body};
  if (auto *Simd = std::get_if<Lanes>(&Parent))
    return {&Simd->Body};
  if (auto *Branch = std::get_if<If>(&Parent))
    return {&Branch->Then, &Branch->Else};
  PartsOf<Block, AnyNode> Result;
  if (auto *Options = std::get_if<Choice>(&Parent))
    for (auto &Option : Options->Candidates)
      Result.push_back(&Option.Body);
  return Result;
}

template <typename AnyNode>
PartsOf<Address, AnyNode> addressesOf(AnyNode &Parent) {
  PartsOf<Address, AnyNode> Result;
  auto Add = [&](auto &Running) {
    Result.push_back(&Running.Value);
    if (Running.Position)
      Result.push_back(&*Running.Position);
  };
  if (auto *Instance = std::get_if<Call>(&Parent)) {
    for (auto &Reference : Instance->References)
      Result.push_back(&Reference);
  } else if (auto *Move = std::get_if<Copy>(&Parent)) {
    Result = {&Move->To, &Move->From};
  } else if (auto *Early = std::get_if<Prefetch>(&Parent)) {
    Result = {&Early->Line};
  } else if (auto *Tile = std::get_if<Mma>(&Parent)) {
    Result = {&Tile->Sum, &Tile->Left.First, &Tile->Right.First};
  } else if (auto *Start = std::get_if<Reset>(&Parent)) {
    Add(Start->To);
  } else if (auto *Merge = std::get_if<Combine>(&Parent)) {
    Add(Merge->To);
    Add(Merge->From);
  } else if (auto *Shuffle = std::get_if<WarpReduce>(&Parent)) {
    Add(Shuffle->Own);
  }
  return Result;
}

template <typename AnyNode>
PartsOf<Expr, AnyNode> expressionsOf(AnyNode &Parent) {
  if (auto *Loop = std::get_if<For>(&Parent))
    return {&Loop->Begin, &Loop->End, &Loop->Step};
  if (auto *Branch = std::get_if<If>(&Parent))
    return {&Branch->Condition};
  if (auto *Definition = std::get_if<Let>(&Parent))
    return {&Definition->Value};
  if (auto *Allocation = std::get_if<Allocate>(&Parent))
    return {&Allocation->Storage.Bytes};
  if (auto *Run = std::get_if<Launch>(&Parent))
    return {&Run->Grid[0], &Run->Grid[1], &Run->Grid[2], &Run->Work};
  PartsOf<Expr, AnyNode> Result;
  if (auto *Options = std::get_if<Choice>(&Parent))
    for (auto &Option : Options->Candidates)
      Result.insert(Result.end(), {&Option.Legal, &Option.Preferred});
  if (auto *Instance = std::get_if<Call>(&Parent))
    for (auto &Operand : Instance->Operands)
      Result.push_back(&Operand);
  for (auto *Place : addressesOf(Parent))
    Result.push_back(&Place->Offset);
  return Result;
}

/// Visits every node of a block, parents first.
void walk(auto &Code, const auto &Visit) {
  for (auto &Parent : Code) {
    Visit(Parent);
    for (auto *Inner : blocksOf(Parent))
      walk(*Inner, Visit);
  }
}

/// Whether there is a \p NodeType at any depth.
template <typename NodeType> bool contains(const Block &Code) {
  bool Found = false;
  walk(Code, [&](const Node &Any) {
    Found |= std::holds_alternative<NodeType>(Any);
  });
  return Found;
}

/// The chain of branches that makes the default choice among \p Options.
inline Block byPreference(const Choice &Options) {
  const std::vector<Candidate> &All = Options.Candidates;
  Block Code = All.back().Body;
  for (size_t C = All.size() - 1; C-- > 0;)
    Code = {If{All[C].Preferred && All[C].Legal, All[C].Body, std::move(Code)}};
  return Code;
}

} // namespace accel::plan

#endif
