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
// Floyd-Warshall also updates the rows and columns before the pivot's, which
// makes nine phases. Its later pivots change what the rest has yet to read, so
// it first gets copies of each pivot's row and column, as they were then.
//
// Nothing is assumed of the algorithm. The split is made only if no dependence
// leads to an earlier phase, or joins two of a phase's parallel iterations. So
// each element gets the same operations, in the source's order.

#include "gpu/choose/Candidates.h"
#include "schedule/Schedule.h"
#include "transform/Transforms.h"

#include <span>

namespace accel::gpu {

using Kind = Nest::Kind;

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

Scope withinPivots(const Tuning &Tune, const KernelSite &Site) {
  const isl::aff First =
      parameter(Site.Here.ctx(), PivotBlock).scale(Tune.Pivots);
  return Site.Here.only(Site.Tree.Statements)
      .within(Site.Tree.Band.front(), First,
              First.add_constant(Tune.Pivots - 1));
}

/// The row and the column of each instance, if \p Site could be an elimination.
static std::vector<Dimension> matrixOf(const KernelSite &Site) {
  const Region &Model = Site.Here.region();
  const Nest &Tree = Site.Tree;
  // A local needs a copy for each pivot of a block, which only a row can have.
  auto IsRow = [&](unsigned Local) { return Model.Arrays[Local].rank() <= 2; };
  if (dimensionsOf(Tree, heaviestStatement(Model, Tree)).size() != 3 ||
      hasRequests(Model, Tree) || hasReduction(Tree) ||
      !all_of(unplacedLocals(Model, Tree, Site.Global), IsRow) ||
      anyNode(Tree, [](const Nest &Node) { return Node.Type == Kind::Tiled; }))
    return {};
  return writtenElement(Model, Tree, 2);
}

std::vector<PivotPhase> blockPivots(const Tuning &Tune,
                                    const KernelSite &Site) {
  const Region &Model = Site.Here.region();
  const Nest &Tree = Site.Tree;
  const std::vector<Dimension> Element = matrixOf(Site);
  if (Element.empty())
    return {};
  const Dimension &Pivot = Tree.Band.front();
  const Dimension &Row = Element[0], &Column = Element[1];

  const Scope Block = withinPivots(Tune, Site);
  const isl::aff First =
      parameter(Site.Here.ctx(), PivotBlock).scale(Tune.Pivots);
  enum Side : uint8_t { Before, Among, After };
  auto Cut = [&](const Scope &Here, const Dimension &Dim, Side Where) {
    if (Where == Among)
      return Here.within(Dim, First, First.add_constant(Tune.Pivots - 1));
    if (Where == After)
      return Here.from(Dim, First.add_constant(Tune.Pivots));
    Dimension Mirrored = Dim;
    for (auto &[S, Value] : Mirrored.Values)
      Value = Value.neg();
    return Here.from(Mirrored, First.neg().add_constant(1));
  };
  auto PartAt = [&](Side Rows, Side Columns) {
    return withoutIdle(Cut(Cut(Block, Row, Rows), Column, Columns));
  };

  std::vector<PivotPhase> Phases;
  auto AddPanel = [&](const Scope &Here, const Dimension &Along) {
    if (const std::vector<unsigned> Busy = Here.statements(); !Busy.empty())
      Phases.push_back(
          {Here, {Kind::Tiled, Busy, {Along}, {restricted(Tree, Busy)}}});
  };
  AddPanel(PartAt(Among, Among), Column);
  if (Phases.empty())
    return {};
  std::vector<Scope> Rests;
  for (Side Own : {Before, After}) {
    AddPanel(PartAt(Among, Own), Column);
    AddPanel(PartAt(Own, Among), Row);
    for (Side Other : {Before, After})
      Rests.push_back(PartAt(Own, Other));
  }

  auto IsDeep = [&](unsigned S) {
    return Model.Statements[S].Loops.size() >= 3;
  };
  auto IsPlaced = [&](unsigned S) {
    return rankOf(Model, S, Element, &Pivot) ==
           Model.Statements[S].Loops.size();
  };
  if (none_of(Rests.back().statements(), IsDeep) ||
      !all_of(Rests, [&](const Scope &Rest) {
        return all_of(Rest.statements(), IsPlaced);
      }))
    return {};
  const Dependences All = findDependences(Model);
  // Where two statements have a triangle each, no tile of both would be full.
  for (const bool Apart : {true, false}) {
    std::vector<PivotPhase> Result = Phases;
    for (const Scope &Rest : Rests) {
      const std::vector<unsigned> Busy = Rest.statements();
      auto Add = [&](const std::vector<unsigned> &Part) {
        const Nest Steps{Kind::Sequential, Part, {Pivot}, {{Kind::Leaf, Part}}};
        Result.push_back(
            {Rest.only(Part), {Kind::Parallel, Part, Element, {Steps}}});
      };
      if (Apart && Busy.size() == 2 && all_of(Busy, IsDeep)) {
        Add({Busy[0]});
        Add({Busy[1]});
      } else if (!Busy.empty()) {
        Add(Busy);
      }
    }
    if (all_of(All, [&](const Dependence &Dep) {
          return keeps(Result, Dep, Pivot);
        }))
      return Result;
  }
  return {};
}

/// \p Model with the loops inside \p Tree distributed as in its schedule, if
/// that has the source's outermost loop and keeps the order of the statements.
static std::optional<Region> distributed(Region Model, const Nest &Tree) {
  if (Tree.child().Type != Kind::Sequence)
    return std::nullopt;
  unsigned Next = Tree.Statements.front();
  for (const Nest &Stage : Tree.child().Children) {
    std::map<unsigned, unsigned> Renamed;
    for (unsigned S : Stage.Statements) {
      Statement &Stmt = Model.Statements[S];
      if (S != Next++ || !Tree.Band.front().Values.at(S).as_map().is_equal(
                             coordinate(Stmt.Domain.space(), 0).as_map()))
        return std::nullopt;
      for (unsigned &Counter : std::span(Stmt.Loops).subspan(1)) {
        auto [Entry, IsNew] = Renamed.try_emplace(Counter, Model.Loops.size());
        if (IsNew)
          Model.Loops.push_back(Model.Loops[Counter]);
        Counter = Entry->second;
      }
    }
  }
  // Other statements of that loop would have to be reordered too.
  const unsigned Pivots = Model.Statements[Next - 1].Loops.front();
  if (count_if(Model.Statements, [&](const Statement &Stmt) {
        return has(Stmt.Loops, Pivots);
      }) != std::ssize(Tree.Statements))
    return std::nullopt;
  return Model;
}

std::optional<ScheduledRegion> copyPivots(const KernelSite &Site) {
  // Nine pieces of one statement, and a few more.
  constexpr size_t MostStatements = 12;
  const std::vector<unsigned> &Statements = Site.Tree.Statements;
  if (!Site.machine().UseShared || Statements.size() > MostStatements ||
      matrixOf(Site).empty())
    return std::nullopt;
  const std::optional<Region> Model =
      distributed(Site.Here.region(), Site.Tree);
  if (!Model)
    return std::nullopt;
  const Scope AtPivot = Site.Here.at(Site.Tree.Band.front());
  std::vector<ReferenceId> Reads = referencesOf(*Model, Statements);
  std::erase_if(Reads, [&](ReferenceId Id) {
    const Reference &Ref = lookUp(*Model, Id);
    return !isEverWritten(*Model, Ref.Array) || !canCopyEarly(*Model, Id, 1) ||
           Ref.Access.intersect_domain(AtPivot.instances(Id.Statement))
               .is_injective();
  });
  if (Reads.empty())
    return std::nullopt;

  ScheduledRegion Result{copyEarly(*Model, Reads, 1)};
  const Nest Whole = schedule(Result.Model, findDependences(Result.Model),
                              ScheduleStyle::Gpu, nullptr);
  const Nest *Loop =
      findAround(Whole, Statements.front(),
                 [](const Nest &Node) { return !Node.Band.empty(); });
  if (!Loop || Loop->Type != Kind::Sequential ||
      Loop->Statements.size() != Statements.size() + Reads.size())
    return std::nullopt;
  Result.Tree = *Loop;
  return Result;
}

} // namespace accel::gpu
