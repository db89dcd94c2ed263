// Unrolling, and unroll-and-jam of the iterations that one thread runs.
//
//   for (k) S(i, k);   =>   for (k) { S(i0, k); S(i1, k); }
//
// Jamming interleaves iterations and keeps the order within each. That is legal
// for a tile's iterations, which are independent or only update a reduction.

#include "gpu/rewrite/Rewrites.h"

namespace accel::gpu {

using namespace plan;

Block unrollAndJam(Block Code, const Axes &Tile) {
  const int64_t Unroll = unrollOf(Tile);
  if (Unroll == 1)
    return substitute(std::move(Code), bindIteration(Tile, 0));
  NameSet Differing;
  for (const Axis &Along : Tile)
    if (Along.Unroll > 1)
      Differing.insert(Along.Dim->Name);

  Block Result, Pending;
  auto Flush = [&] {
    for (int64_t Index = 0; Index < Unroll && !Pending.empty(); ++Index)
      append(Result, substitute(Pending, bindIteration(Tile, Index)));
    Pending.clear();
  };
  for (Node &Next : Code) {
    std::vector<Expr *> Controls = expressionsOf(Next);
    if (blocksOf(Next).empty() || any_of(Controls, [&](const Expr *Control) {
          return mentions(*Control, Differing);
        })) {
      Pending.push_back(std::move(Next));
      continue;
    }
    Flush();
    for (Expr *Control : Controls)
      *Control = substitute(*Control, bindIteration(Tile, 0));
    for (Block *Inner : blocksOf(Next))
      *Inner = unrollAndJam(std::move(*Inner), Tile);
    if (auto *Loop = std::get_if<For>(&Next))
      Loop->How = For::Hint::Plain;
    Result.push_back(std::move(Next));
  }
  Flush();
  return Result;
}

/// The nodes that \p Parent would be with all its constant loops unrolled.
static double unrolledSize(const Node &Parent) {
  double Size = blocksOf(Parent).empty();
  for (const Block *Inner : blocksOf(Parent))
    for (const Node &Child : *Inner)
      Size += unrolledSize(Child);
  const auto *Loop = std::get_if<For>(&Parent);
  return Size * static_cast<double>(Loop ? tripCount(*Loop).value_or(1) : 1);
}

static Block unrollLoops(Block Code, int64_t Limit,
                         const std::function<bool(const For &)> &IsWanted) {
  Block Result;
  for (Node &Next : Code) {
    auto *Loop = std::get_if<For>(&Next);
    std::optional<int64_t> Trips = Loop ? tripCount(*Loop) : std::nullopt;
    if (Trips && unrolledSize(Next) <= static_cast<double>(Limit) &&
        IsWanted(*Loop)) {
      for (int64_t Trip = 0; Trip < *Trips; ++Trip) {
        const Bindings Counter{
            {Loop->Variable, Loop->Begin + Trip * Loop->Step}};
        append(Result, unrollLoops(substitute(Loop->Body, Counter),
                                   Limit / *Trips, IsWanted));
      }
      continue;
    }
    for (Block *Inner : blocksOf(Next))
      *Inner = unrollLoops(std::move(*Inner), Limit, IsWanted);
    Result.push_back(std::move(Next));
  }
  return Result;
}

/// Roughly the instructions that \p Code compiles to.
static int64_t codeSize(const Block &Code, const Region &Model) {
  int64_t Size = 0;
  walk(Code, [&](const Node &Any) {
    const auto *Instance = std::get_if<Call>(&Any);
    Size += Instance ? statementNamed(Model, Instance->Statement).Cost : 1;
  });
  return Size;
}

Block unroll(Block Code, const Region &Model, UnrollLimits Limits,
             const std::function<bool(const For &)> &IsWanted) {
  const int64_t MaxSize = codeSize(Code, Model) + Limits.Growth;
  for (int64_t Limit = Limits.NodesPerLoop; Limit > 0; Limit /= 2)
    if (Block Unrolled = unrollLoops(Code, Limit, IsWanted);
        codeSize(Unrolled, Model) <= MaxSize)
      return Unrolled;
  return Code;
}

Block unrollPrivateIndices(Block Code, const Region &Model,
                           const BufferTable &Buffers, UnrollLimits Limits) {
  // In a copy's addresses, `i - origin` cancels only once terms are collected.
  walk(Code, [&](Node &Any) {
    for (Address *Place : addressesOf(Any))
      if (Buffers.spaceOf(Place->Buffer) != Memory::Global &&
          !Place->Offset.constant())
        Place->Offset = normalize(Place->Offset);
  });
  return unroll(std::move(Code), Model, Limits, [&](const For &Loop) {
    bool IndexesPrivate = false;
    walk(Loop.Body, [&](const Node &Any) {
      for (const Address *Place : addressesOf(Any))
        IndexesPrivate |= Buffers.spaceOf(Place->Buffer) == Memory::Private &&
                          mentions(Place->Offset, {Loop.Variable});
    });
    return IndexesPrivate;
  });
}

} // namespace accel::gpu
