// The loops and guarded calls with which one thread runs part of the schedule.
//
//   for (k) if (the thread's i < n) call S(&c[i], &a[i][k]);
//
// The loops keep the schedule's order. They may cover too much, and the guard
// at each call makes them exact.

#include "gpu/lower/Lower.h"

#include <utility>

namespace accel::gpu {

using namespace plan;

static Block lowerCall(const KernelFacts &Facts, const AddressMap &Addresses,
                       const Scope &Here, unsigned S, bool IsUnclamped) {
  const Region &Model = Facts.Model;
  const Expr Guard = Here.guard(S);
  if (Guard.is(0))
    return {};
  const std::vector<Expr> Instance = Here.instance(S);
  std::vector<Address> Places;
  for (const Access *Use : Facts.Uses.of({S})) {
    std::vector<Expr> Element;
    if (Use->Ref->IsView || (Use->Interior && !IsUnclamped))
      Element = elementOf(Model, Use->Id, Instance);
    else
      for (const Polynomial &Subscript : Use->Subscripts)
        Element.push_back(Subscript.expr());
    Places.push_back(
        Addresses.storageOf(*Use, IsUnclamped)
            .address(Element, Use->Ref->IsView ? 0 : Use->Ref->Offset));
  }

  Block Code, Merges;
  for (const auto &[Id, Split] : Addresses.SplitUpdates) {
    if (Id.Statement != S)
      continue;
    const Reference &Ref = lookUp(Model, Id);
    const Accumulator &Temporary = Split.Temporary;
    Accumulator Place{std::exchange(Places[Id.Index], Temporary.Value)};
    if (Temporary.Position)
      Place.Position =
          std::exchange(Places[*Ref.Reduction->Position], *Temporary.Position);
    Code.emplace_back(Reset{Split.How, Temporary});
    append(Merges,
           when(toExpr(Ref.Access.domain().gist(Model.Statements[S].Domain),
                       Instance),
                {Combine{Split.How, Place, Temporary, Split.IsAtomic}}));
  }
  Code.push_back(callStatement(
      Model, S, Instance, [&](ReferenceId Id) { return Places[Id.Index]; },
      Addresses.AtomicStatements.contains(S)));
  append(Code, std::move(Merges));
  return when(Guard, std::move(Code));
}

/// Appends \p More, joining neighbouring branches on one condition.
static void appendJoined(Block &To, Block More) {
  auto *Last = To.empty() ? nullptr : std::get_if<If>(&To.back());
  auto *Next = More.size() == 1 ? std::get_if<If>(&More.front()) : nullptr;
  if (Last && Next && Last->Condition == Next->Condition)
    append(Last->Then, std::move(Next->Then));
  else
    append(To, std::move(More));
}

/// The loop of \p Tree's band, or only its body if that runs at most once.
static Block lowerLoop(const Scope &Here, const Nest &Tree,
                       const BodyBuilder &Body) {
  const Dimension &Dim = Tree.Band.front();
  if (isl::set Values = Here.values(Dim).intersect_params(Here.known());
      Values.is_singleton() && !Values.is_empty())
    return substitute(Body(Here.at(Dim)),
                      {{Dim.Name, toExpr(Values.as_pw_multi_aff().at(0))}});
  const bool IsInnermost = Tree.child().Type == Nest::Kind::Leaf;
  return loopOver(Here, Dim,
                  IsInnermost ? For::Hint::Optimize : For::Hint::Plain, Body);
}

Block lowerSerially(const KernelFacts &Facts, const AddressMap &Addresses,
                    const Scope &Outer, const Nest &Tree, bool IsUnclamped) {
  auto Lower = [&](const Scope &Inside, const Nest &Part) {
    return lowerSerially(Facts, Addresses, Inside, Part, IsUnclamped);
  };
  if (Tree.Type == Nest::Kind::Tiled || Tree.Band.size() > 1)
    return Lower(Outer, asSingleLoops(Tree));
  const Scope Here = Outer.only(Tree.Statements);
  if (Tree.Band.empty()) {
    Block Code;
    if (Tree.Type == Nest::Kind::Leaf)
      for (unsigned S : Tree.Statements)
        appendJoined(Code, lowerCall(Facts, Addresses, Here, S, IsUnclamped));
    for (const Nest &Child : Tree.Children)
      appendJoined(Code, Lower(Here, Child));
    return Code;
  }
  Block Code = lowerLoop(Here, Tree, [&](const Scope &Inside) {
    return Lower(Inside, Tree.child());
  });
  if (Code.empty())
    return Code;
  for (const RegisterTile &Tile : Addresses.registersAround(Tree.Band[0])) {
    Block Around = copyRegisters(Facts, Here, Tile, Direction::In);
    append(Around, std::move(Code));
    append(Around, copyRegisters(Facts, Here, Tile, Direction::Out));
    Code = std::move(Around);
  }
  return Code;
}

} // namespace accel::gpu
