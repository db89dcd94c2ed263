// Reshapes a site's outer band into the loops that a grid should span.

#include "gpu/Bands.h"

#include "gpu/Reductions.h"

#include <algorithm>

namespace accel::gpu {

using Kind = Nest::Kind;

/// Joins each band with those directly inside it that carry nothing more.
static Nest joinBands(Nest Tree) {
  for (Nest &Child : Tree.Children)
    Child = joinBands(std::move(Child));
  if (!isUnordered(Tree))
    return Tree;
  Nest Inner = Tree.child();
  if (isUnordered(Inner) &&
      std::ranges::includes(Tree.Reduced, Inner.Reduced)) {
    std::ranges::move(Inner.Band, std::back_inserter(Tree.Band));
    Tree.Children = std::move(Inner.Children);
  }
  return Tree;
}

/// Moves a parallel band of a few iterations inside the reduction under it, so
/// that the grid spans the long loop.
static Nest sinkTinyBand(const Scope &Here, const Nest &Tree) {
  if (Tree.Type != Kind::Parallel || Tree.child().Type != Kind::Reduction)
    return Tree;
  constexpr int64_t Most = 16;
  int64_t Iterations = 1;
  for (const Dimension &Dim : Tree.Band)
    Iterations =
        std::min(Iterations * Here.extent(Dim).value_or(Most + 1), Most + 1);
  Nest Outer = Tree.child();
  if (Iterations > Most || !std::ranges::all_of(Outer.Reduced, [&](unsigned A) {
        return fitsAccumulators(Here, Outer, A);
      }))
    return Tree;
  Outer.Children = {
      {Kind::Parallel, Tree.Statements, Tree.Band, Outer.Children}};
  return Outer;
}

/// Moves inward each loop whose bounds both follow the loops outside it, as in
/// a banded matrix. Nearly all of its bounding box would be empty.
static Nest sinkSlidingLoops(const Scope &Here, Nest Tree) {
  if (!isUnordered(Tree))
    return Tree;
  Scope Inside = Here;
  NameSet Outer;
  std::vector<Dimension> Kept, Sunk;
  for (Dimension &Dim : Tree.Band) {
    Range Values = Inside.range(Dim);
    bool Slides = mentions(Values.Begin, Outer) && mentions(Values.End, Outer);
    Inside = Inside.at(Dim);
    Outer.insert(Dim.Name);
    (Slides ? Sunk : Kept).push_back(std::move(Dim));
  }
  Tree.Band = std::move(Kept);
  if (!Sunk.empty())
    Tree.Children = {{Tree.Type, Tree.Statements, std::move(Sunk),
                      std::move(Tree.Children), Tree.Reduced}};
  return Tree;
}

Nest reshapeBands(const Scope &Here, const Nest &Tree) {
  if (Tree.Type == Kind::Reduction && !canReduceAcrossGrid(Here, Tree))
    return {Kind::Sequential, Tree.Statements, Tree.Band, Tree.Children};
  return sinkTinyBand(Here, sinkSlidingLoops(Here, joinBands(Tree)));
}

} // namespace accel::gpu
