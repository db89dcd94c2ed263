// Reshapes a site's outer band into the loops that a grid should span.
//
//   parallel c < 3                reduction i
//     reduction i           =>      parallel c < 3
//       sum[c] += x[i][c]             sum[c] += x[i][c]
//
// It only joins, splits and interchanges bands whose iterations may run in any
// order, or runs a reduction in the source's order, so it is always legal.

#include "gpu/Registers.h"
#include "gpu/choose/Candidates.h"

#include <algorithm>

namespace accel::gpu {

using Kind = Nest::Kind;

/// Whether each array that \p Tree reduces can go to accumulators or atomics.
static bool canReduceAcrossGrid(const Tuning &Tune, const Scope &Here,
                                const Nest &Tree) {
  const Region &Model = Here.region();
  auto CanBeAtomic = [&](ReferenceId Id) {
    const Reference &Ref = lookUp(Model, Id);
    if (!Ref.Reduction || Ref.Reduction->Position ||
        Ref.Type == ScalarType::Opaque)
      return false;
    if (Ref.IsView)
      return Model.Statements[Id.Statement].AtomicFunction.has_value();
    // Atomics come in another order in each run, which rounding would show.
    // That is allowed only where data chooses the element.
    return (Ref.Type != ScalarType::F32 && Ref.Type != ScalarType::F64) ||
           (Ref.Reduction->Op != Operator::Add &&
            Ref.Reduction->Op != Operator::Multiply);
  };
  return all_of(Tree.Reduced, [&](unsigned Array) {
    return fitsAccumulators(Tune, Here, Tree, Array) ||
           all_of(referencesOf(Model, Tree.Statements, Array), CanBeAtomic);
  });
}

/// Joins each band with those directly inside it that carry nothing more.
static Nest joinBands(Nest Tree) {
  for (Nest &Child : Tree.Children)
    Child = joinBands(std::move(Child));
  if (!isUnordered(Tree))
    return Tree;
  Nest Inner = Tree.child();
  if (isUnordered(Inner) &&
      std::ranges::includes(Tree.Reduced, Inner.Reduced)) {
    append(Tree.Band, std::move(Inner.Band));
    Tree.Children = std::move(Inner.Children);
  }
  return Tree;
}

/// Moves a parallel band inside the reduction under it, if a thread can have an
/// accumulator for each of its iterations. The grid then spans the long loop.
static Nest sinkTinyBand(const Tuning &Tune, const Scope &Here,
                         const Nest &Tree) {
  if (Tree.Type != Kind::Parallel || Tree.child().Type != Kind::Reduction)
    return Tree;
  int64_t Iterations = 1;
  for (const Dimension &Dim : Tree.Band)
    Iterations =
        std::min(Iterations * Here.likelyExtent(Dim), Tune.MaxAccumulators + 1);
  Nest Outer = Tree.child();
  if (Iterations > Tune.MaxAccumulators ||
      !all_of(Outer.Reduced, [&](unsigned Array) {
        return fitsAccumulators(Tune, Here, Outer, Array);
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

Nest reshapeBands(const Tuning &Tune, const Scope &Here, const Nest &Tree) {
  if (Tree.Type == Kind::Reduction && !canReduceAcrossGrid(Tune, Here, Tree))
    return {Kind::Sequential, Tree.Statements, Tree.Band, Tree.Children};
  return sinkTinyBand(Tune, Here, sinkSlidingLoops(Here, joinBands(Tree)));
}

std::optional<Alternative> hoistScatter(const KernelFacts &Facts) {
  const Nest &Tree = Facts.Tree;
  if (Tree.Type != Kind::Parallel || hasRequests(Facts.Model, Tree) ||
      Tree.child().Type != Kind::Reduction ||
      none_of(Tree.child().Reduced,
              [&](unsigned Array) { return isViewed(Facts, Array); }))
    return std::nullopt;
  const Tuning &Tune = Facts.Tune;
  Nest Outer = Tree.child();
  Outer.Children = {
      {Kind::Parallel, Tree.Statements, Tree.Band, Outer.Children}};
  if (!canReduceAcrossGrid(Tune, Facts.Here, Outer))
    return std::nullopt;
  const Expr Width = iterationsOf(Facts.Here, bandOf(Tree));
  const Expr Length = iterationsOf(Facts.Here, bandOf(Tree.child()));
  return Alternative{
      std::move(Outer),
      less(Width, Tune.FewIterations * Facts.Machine.Processors) &&
          less(Width, Length)};
}

} // namespace accel::gpu
