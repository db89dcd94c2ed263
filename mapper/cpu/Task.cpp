// What one worker does with its share of a kernel.

#include "cpu/Task.h"

#include "cpu/Blocking.h"

#include <algorithm>

namespace accel::cpu {

using plan::Block;

/// The values of \p Dim that the bundles of \p Chosen want to see at once.
static int64_t demandFor(const Strategy &Chosen, const Dimension *Dim) {
  int64_t Result = 1;
  for (const Strategy &Child : Chosen.Children)
    Result = std::max(Result, demandFor(Child, Dim));
  if (!Chosen.Bundle)
    return Result;
  const Shape &Bundle = *Chosen.Bundle;
  const bool Packed = Bundle.Blocks == Shape::Blocking::Packed;
  if (Dim == Bundle.Jam)
    return Bundle.Rows * (Packed ? 64 : 1);
  if (Dim != Bundle.Lane)
    return 1;
  return Bundle.Blocks == Shape::Blocking::Streamed ? 64 * Bundle.strip()
         : Packed                                   ? Bundle.packedStrip()
                                                    : 2 * Bundle.strip();
}

static Block runParts(Draft &Kernel, const Scope &Here, Dimensions Pending,
                      const Strategy &Chosen, Places Where) {
  const Nest &Tree = *Chosen.Tree;
  Block Code;
  Kernel.placeLocals(Here, Tree, {}, Where.Arrays, Code);
  if (Tree.Type == Nest::Kind::Parallel)
    for (const Dimension &Dim : Tree.Band)
      Pending.push_back(&Dim);
  auto Children = [&](const Scope &Inside) {
    Block Body;
    for (const Strategy &Child : Chosen.Children)
      append(Body, runTask(Kernel, Inside, Pending, Child, Where));
    return Body;
  };
  bool IsLoop =
      Tree.Type == Nest::Kind::Sequential || Tree.Type == Nest::Kind::Reduction;
  append(Code, IsLoop ? loopOver(Here, Tree.Band.front(),
                                 plan::For::Hint::Plain, Children)
                      : Children(Here));
  return Code;
}

Block runTask(Draft &Kernel, const Scope &Outer, const Dimensions &Pending,
              const Strategy &Chosen, const Places &Where) {
  const Nest &Tree = *Chosen.Tree;
  const Scope Here = Outer.only(Tree.Statements);
  if (Chosen.Bundle)
    return runBundles(Kernel, Here, Pending, Tree, *Chosen.Bundle, Where);
  if (Tree.Type >= Nest::Kind::Parallel)
    return runParts(Kernel, Here, Pending, Chosen, Where);

  // The parts take turns on one tile, whose data stays in the cache.
  Tiling Sizes;
  Dimensions Kept;
  for (const Dimension *Dim : Pending) {
    Sizes.emplace_back(Dim, demandFor(Chosen, Dim));
    if (Sizes.back().second > 1)
      Kept.push_back(Dim);
  }
  return loopOverTiles(Kernel, Here, Sizes, [&](const Scope &Tile) {
    return runParts(Kernel, Tile, Kept, Chosen, Where);
  });
}

Block runShares(Draft &Kernel, const Scope &Here,
                const std::vector<Share> &Shares, const BodyBuilder &Body) {
  Block Code;
  Scope Own = Here;
  isl::set Holds = Here.known();
  for (const auto &[Dim, Values, TileSize] : Shares) {
    const std::string First = Kernel.fresh("first"),
                      Last = Kernel.fresh("last");
    Code.emplace_back(plan::Let{First, Values.Begin});
    Code.emplace_back(plan::Let{Last, Values.End - 1});
    Own = Own.within(*Dim, parameter(Here.ctx(), First),
                     parameter(Here.ctx(), Last));
    if (TileSize) {
      Own = Own.assuming(Last, First, *TileSize);
      continue;
    }
    // Then the share's bounds replace the dimension's own in all that follows.
    const isl::set Cover = convexCover(Here.values(*Dim));
    Holds = Holds.intersect(whereMember(First, Cover))
                .intersect(whereMember(Last, Cover));
  }
  append(Code, provided(Own, Holds.intersect(Own.whereAnyRuns()), Body));
  return Code;
}

Expr countTasks(const Expr &Work, int64_t PerWorker) {
  constexpr int64_t LeastWork = 8192;
  // With few tasks, each worker gets as many as the next.
  const Expr Workers = variable(plan::Workers), Repaid = Work / LeastWork;
  return max(
      min(Repaid, Workers * max(min(Repaid / Workers / 4, PerWorker), 1)), 1);
}

Range shareOf(const Range &Whole, int64_t Unit, const Expr &Index,
              const Expr &Count) {
  const Expr Units = ceilDiv(Whole.size(), Unit);
  auto Start = [&](const Expr &Part) {
    return Whole.Begin +
           (Units / Count * Part + Units % Count * Part / Count) * Unit;
  };
  return {Start(Index), min(Start(Index + 1), Whole.End)};
}

} // namespace accel::cpu
