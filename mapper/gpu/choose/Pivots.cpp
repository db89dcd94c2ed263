// Blocks an elimination, such as LU or Cholesky factorization, by its pivots.
//
//   for (p) for (r > p) for (c > p) m[r][c] -= m[r][p] * m[p][c];
//
// takes a launch and a pass over the matrix for each p. Instead, the instances
// of 32 pivots are split by the element that they write, into four phases:
//
//   diagonal | row       the diagonal tile in one block; then a block for each
//   ---------+------     tile of the row, and of the column; then the rest,
//   column   | rest      which is a matrix product over those 32 pivots
//
// Nothing is assumed of the algorithm. The split is made only if no dependence
// leads to an earlier phase, or joins two of a phase's parallel iterations. So
// each element gets the same operations, in the source's order.

#include "gpu/choose/Candidates.h"
#include "schedule/Skew.h"

namespace accel::gpu {

using Kind = Nest::Kind;

/// The row and the column that each statement of \p Tree writes, if each writes
/// one element of a matrix.
static std::vector<Dimension> writtenElement(const Region &Model,
                                             const Nest &Tree) {
  std::vector<Dimension> Result{{"_row", "rows"}, {"_column", "columns"}};
  for (ReferenceId Id : referencesOf(Model, Tree.Statements)) {
    const Reference &Ref = lookUp(Model, Id);
    if (!Ref.Writes)
      continue;
    if (Ref.IsView || Model.Arrays[Ref.Array].rank() != Result.size() ||
        subscriptFunction(Ref).n_piece() != 1)
      return {};
    const isl::multi_aff Element = interiorPiece(Ref).Subscripts;
    for (int D = 0; D < std::ssize(Result); ++D)
      if (!isIntegerAffine(Element.at(D)) ||
          !Result[D].Values.emplace(Id.Statement, Element.at(D)).second)
        return {};
  }
  if (Result.front().Values.size() != Tree.Statements.size())
    return {};
  return Result;
}

/// \p Here without the statements that have no instance there.
static Scope withoutIdle(const Scope &Here) {
  std::vector<unsigned> Busy = Here.statements();
  std::erase_if(Busy, [&](unsigned S) {
    return Here.instances(S).intersect_params(Here.known()).is_empty();
  });
  return Here.only(Busy);
}

/// The pairs of \p Dep that lead from an instance of \p From to one of \p To.
static isl::map between(const Dependence &Dep, const Scope &From,
                        const Scope &To) {
  if (!has(From.statements(), Dep.Source) || !has(To.statements(), Dep.Sink))
    return isl::map::empty(Dep.Pairs.space());
  return Dep.Pairs.intersect_domain(From.instances(Dep.Source))
      .intersect_range(To.instances(Dep.Sink))
      .intersect_params(From.known());
}

/// Whether \p Phases, in order, keep \p Dep.
static bool keeps(const std::vector<PivotPhase> &Phases, const Dependence &Dep,
                  const Dimension &Pivot) {
  for (auto Phase = Phases.begin(); Phase != Phases.end(); ++Phase) {
    if (!std::all_of(Phases.begin(), Phase, [&](const PivotPhase &Earlier) {
          return between(Dep, Phase->Here, Earlier.Here).is_empty();
        }))
      return false;
    // The diagonal phase has only one tile, and the source's own loops.
    const isl::map Within = between(Dep, Phase->Here, Phase->Here);
    if (Phase == Phases.begin() || Within.is_empty())
      continue;
    for (const Dimension &Dim : Phase->Tree.Band)
      if (!Within.is_subset(agreeingIn(Dep, Dim)))
        return false;
    // For one element and pivot, the rest runs its statements in source order.
    if (Phase->Tree.Type == Kind::Parallel && Dep.Source >= Dep.Sink &&
        !Within.is_disjoint(agreeingIn(Dep, Pivot)))
      return false;
  }
  return true;
}

std::vector<PivotPhase> blockPivots(const Tuning &Tune,
                                    const KernelSite &Site) {
  const Region &Model = Site.Here.region();
  const Nest &Tree = Site.Tree;
  const unsigned Heaviest = heaviestStatement(Model, Tree);
  if (dimensionsOf(Tree, Heaviest).size() != 3 || hasRequests(Model, Tree) ||
      !unplacedLocals(Model, Tree, Site.Global).empty() || hasReduction(Tree) ||
      anyNode(Tree, [](const Nest &Node) { return Node.Type == Kind::Tiled; }))
    return {};
  const std::vector<Dimension> Element = writtenElement(Model, Tree);
  if (Element.empty())
    return {};
  const Dimension &Pivot = Tree.Band.front();
  const Dimension &Row = Element[0], &Column = Element[1];

  const isl::aff First =
      parameter(Site.Here.ctx(), PivotBlock).scale(Tune.Pivots);
  const isl::aff Last = First.add_constant(Tune.Pivots - 1);
  const isl::aff Next = First.add_constant(Tune.Pivots);
  const Scope Block =
      Site.Here.only(Tree.Statements).within(Pivot, First, Last);
  // The phases leave out whatever lies before the diagonal tile.
  const Scope Covered = Block.from(Row, First).from(Column, First);
  for (unsigned S : Tree.Statements)
    if (!Block.instances(S).is_subset(Covered.instances(S)))
      return {};

  std::vector<PivotPhase> Phases;
  auto AddPanel = [&](const Scope &Part, const Dimension &Along) {
    const Scope Here = withoutIdle(Part);
    if (const std::vector<unsigned> Busy = Here.statements(); !Busy.empty())
      Phases.push_back(
          {Here, {Kind::Tiled, Busy, {Along}, {restricted(Tree, Busy)}}});
  };
  AddPanel(Block.within(Row, First, Last).within(Column, First, Last), Column);
  if (Phases.empty())
    return {};
  AddPanel(Block.within(Row, First, Last).from(Column, Next), Column);
  AddPanel(Block.from(Row, Next).within(Column, First, Last), Row);

  const Scope Rest = withoutIdle(Block.from(Row, Next).from(Column, Next));
  const std::vector<unsigned> Busy = Rest.statements();
  if (!has(Busy, Heaviest) || !all_of(Busy, [&](unsigned S) {
        return rankOf(Model, S, Element, &Pivot) ==
               Model.Statements[S].Loops.size();
      }))
    return {};
  const Dependences All = findDependences(Model);
  auto EndWith = [&](const std::vector<std::vector<unsigned>> &Parts) {
    std::vector<PivotPhase> Result = Phases;
    for (const std::vector<unsigned> &Part : Parts) {
      const Nest Steps{Kind::Sequential, Part, {Pivot}, {{Kind::Leaf, Part}}};
      Result.push_back(
          {Rest.only(Part), {Kind::Parallel, Part, Element, {Steps}}});
    }
    if (!all_of(All, [&](const Dependence &Dep) {
          return keeps(Result, Dep, Pivot);
        }))
      Result.clear();
    return Result;
  };
  // Where two statements have a triangle each, no tile of both would be full.
  auto IsDeep = [&](unsigned S) {
    return Model.Statements[S].Loops.size() >= 3;
  };
  if (Busy.size() == 2 && all_of(Busy, IsDeep))
    if (auto Apart = EndWith({{Busy[0]}, {Busy[1]}}); !Apart.empty())
      return Apart;
  return EndWith({Busy});
}

} // namespace accel::gpu
