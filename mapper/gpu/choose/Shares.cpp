// Shares out the loops whose bounds are data, which are inside statements.
//
//   parallel r                      parallel r
//     sum = 0                         sum = 0
//     for (e in row r) sum += ..  =>  reduction lane < 32
//     y[r] = sum                        for (every 32nd e from lane) sum += ..
//                                     y[r] = sum
//
// A statement's shares become iterations of new loops, over warps and over
// lanes, which teams then run like any others. The lanes take the innermost of
// its own loops, and the warps the outermost. Statement::SharedFunction is the
// front end's word that the shares are independent, apart from their updates.

#include "gpu/choose/Candidates.h"

namespace accel::gpu {

using Kind = Nest::Kind;

/// The arrays that all shares of \p Stmt update.
static std::vector<unsigned> reducedArrays(const Statement &Stmt) {
  std::vector<unsigned> Result;
  for (const Reference &Ref : Stmt.References)
    if (Ref.Writes && !Ref.IsView)
      Result.push_back(Ref.Array);
  std::ranges::sort(Result);
  return Result;
}

static bool canShare(const KernelFacts &Facts, unsigned S) {
  const Statement &Stmt = Facts.Model.Statements[S];
  // No version is both shared and atomic.
  auto NeedsAtomics = [&](const Reference &Ref) {
    return Ref.IsView && anyNode(Facts.Tree, [&](const Nest &Node) {
             return has(Node.Reduced, Ref.Array);
           });
  };
  return Stmt.SharedFunction && none_of(Stmt.References, NeedsAtomics) &&
         all_of(reducedArrays(Stmt),
                [&](unsigned Array) {
                  return referencesOf(Facts.Model, {S}, Array).size() == 1;
                }) &&
         !findAround(Facts.Tree.child(), S, [&](const Nest &Node) {
           return Facts.isWorkShared(Node);
         });
}

/// Whether the shares of \p Shared may run in different blocks, each of which
/// repeats the other statements.
static bool canSpanBlocks(const KernelFacts &Facts, unsigned Shared) {
  const Statement &Stmt = Facts.Model.Statements[Shared];
  auto IsWrittenByShares = [&](unsigned Array) {
    return any_of(Stmt.References, [&](const Reference &Ref) {
      return Ref.Writes && Ref.Array == Array;
    });
  };
  return dimensionsOf(Facts.Tree.child(), Shared).empty() &&
         all_of(Facts.Uses.of(Facts.Tree.Statements), [&](const Access *Use) {
           const Reference &Ref = *Use->Ref;
           if (Use->Id.Statement != Shared)
             return !IsWrittenByShares(Ref.Array) &&
                    !(Ref.Writes && Facts.isGlobal(Ref.Array));
           return !Ref.Writes || (Ref.IsView ? Facts.isGlobal(Ref.Array)
                                             : Facts.isReduced(Ref.Array));
         });
}

static void pullBack(Nest &Tree, unsigned S, const isl::multi_aff &Outer) {
  for (Dimension &Dim : Tree.Band)
    if (auto Found = Dim.Values.find(S); Found != Dim.Values.end())
      Found->second = isl::pw_aff(Found->second).pullback(Outer).as_aff();
  for (Nest &Child : Tree.Children)
    pullBack(Child, S, Outer);
}

/// Puts \p S in new innermost loops with \p Trips, and returns their counters.
static std::vector<isl::aff> addLoops(SharedSite &Site, unsigned S,
                                      const std::vector<int64_t> &Trips) {
  Statement &Stmt = Site.Model.Statements[S];
  const unsigned Depth = Stmt.Loops.size();
  const isl::space Space = Stmt.Domain.space().params().add_named_tuple(
      Stmt.Name, Depth + Trips.size());
  const isl::multi_aff Outer = outerCoordinates(Space, Depth);
  Stmt.Domain = Stmt.Domain.preimage(Outer);
  std::vector<isl::aff> Counters;
  for (int64_t Count : Trips) {
    Counters.push_back(coordinate(Space, Stmt.Loops.size()));
    Stmt.Domain = Stmt.Domain.intersect(
        whereBetween(Counters.back(), constant(Space.ctx(), 0),
                     constant(Space.ctx(), Count - 1)));
    Stmt.Loops.push_back(Site.Model.Loops.size());
    Site.Model.Loops.emplace_back();
  }
  for (isl::pw_aff &Operand : Stmt.Operands)
    Operand = Operand.pullback(Outer);
  for (Reference &Ref : Stmt.References)
    Ref.Access =
        Ref.Access.preimage_domain(Outer).intersect_domain(Stmt.Domain);
  pullBack(Site.Tree, S, Outer);
  return Counters;
}

/// Makes \p Stmt run the share of \p Lane in \p Warp, which is one of \p Warps.
static void passShare(Statement &Stmt, const isl::aff &Warp, int64_t Warps,
                      const isl::aff &Lane) {
  const isl::aff Zero = Stmt.Domain.space().zero_aff_on_domain();
  for (unsigned Loop = 0; Loop < Stmt.SharedLoops; ++Loop) {
    isl::aff First = Loop == 0 ? Warp : Zero;
    int64_t Step = Loop == 0 ? Warps : 1;
    if (Loop + 1 == Stmt.SharedLoops) {
      First = First.scale(WarpSize).add(Lane);
      Step *= WarpSize;
    }
    Stmt.Operands.emplace_back(First);
    Stmt.Operands.emplace_back(Zero.add_constant(Step));
  }
  Stmt.Function = *Stmt.SharedFunction;
}

/// Replaces the statement of \p Band, in its leaf of \p Tree, by that band.
static void insertBand(Nest &Tree, const Nest &Band) {
  const unsigned S = Band.Statements.front();
  if (Tree.Type != Kind::Leaf) {
    for (Nest &Child : Tree.Children)
      if (has(Child.Statements, S))
        insertBand(Child, Band);
    return;
  }
  const std::vector<unsigned> &All = Tree.Statements;
  const auto At = std::ranges::find(All, S);
  std::vector<Nest> Parts{
      {Kind::Leaf, {All.begin(), At}}, Band, {Kind::Leaf, {At + 1, All.end()}}};
  std::erase_if(Parts,
                [](const Nest &Part) { return Part.Statements.empty(); });
  Tree = Parts.size() == 1 ? Band : sequenceOf(Parts);
}

/// Gives each of \p Shared to \p Warps warps. They are a team or, with
/// \p InGrid, each is a team of its own.
static SharedSite share(const KernelFacts &Facts,
                        const std::vector<unsigned> &Shared, int64_t Warps,
                        bool InGrid, const Expr &Preferred) {
  SharedSite Site{Facts.Model, Facts.Tree, WarpSize * (InGrid ? 1 : Warps),
                  Preferred};
  Dimension Grid{"_warp", "warps"};
  for (unsigned S : Facts.Tree.Statements) {
    if (!has(Shared, S)) {
      if (InGrid)
        Grid.Values[S] = addLoops(Site, S, {Warps}).front();
      continue;
    }
    const std::vector<isl::aff> Counters = addLoops(Site, S, {Warps, WarpSize});
    Statement &Stmt = Site.Model.Statements[S];
    passShare(Stmt, Counters[0], Warps, Counters[1]);
    const std::string Number = std::to_string(S);
    const std::vector<unsigned> Reduced = reducedArrays(Stmt);
    Nest Band{Reduced.empty() ? Kind::Parallel : Kind::Reduction,
              {S},
              {},
              {{Kind::Leaf, {S}}},
              Reduced};
    if (InGrid)
      Grid.Values[S] = Counters[0];
    else
      Band.Band.push_back({"_warp" + Number, "warps", {{S, Counters[0]}}});
    Band.Band.push_back({"_lane" + Number, "lanes", {{S, Counters[1]}}});
    insertBand(Site.Tree, Band);
  }
  if (InGrid)
    Site.Tree.Band.push_back(std::move(Grid));
  return Site;
}

/// The elements of the largest view of \p S, if it has one. That is the host's
/// only measure of how long its loops are, over all instances. It saturates.
static std::optional<Expr> viewedElements(const KernelFacts &Facts,
                                          unsigned S) {
  constexpr int64_t Plenty = int64_t{1} << 31;
  std::optional<Expr> Most;
  for (const Access *Use : Facts.Uses.of({S})) {
    if (!Use->Ref->IsView)
      continue;
    const isl::set Elements = Facts.Here.footprint({Use->Id});
    Expr Count = 1;
    for (unsigned D = 0; D < Elements.tuple_dim(); ++D) {
      const Range Side =
          coveringRange(projectOnto(Elements, D), Facts.Here.known());
      Count = min(Count * min(Side.size(), Plenty), Plenty);
    }
    Most = max(Most.value_or(Count), Count);
  }
  return Most;
}

std::vector<SharedSite> shareLoops(const KernelFacts &Facts) {
  const Nest &Tree = Facts.Tree;
  const Tuning &Tune = Facts.Tune;
  const unsigned Heaviest = heaviestStatement(Facts.Model, Tree);
  if (!isUnordered(Tree) || hasRequests(Facts.Model, Tree) ||
      !canShare(Facts, Heaviest))
    return {};
  std::vector<unsigned> Shared = Tree.Statements;
  std::erase_if(Shared, [&](unsigned S) { return !canShare(Facts, S); });

  const Expr Iterations = iterationsOf(Facts.Here, bandOf(Tree));
  const std::optional<Expr> Elements = viewedElements(Facts, Heaviest);
  auto FewerThan = [&](int64_t PerProcessor) {
    return less(Iterations, PerProcessor * Facts.Machine.Processors);
  };
  auto RowsHave = [&](int64_t Length) {
    return Elements ? lessEqual(Length * Iterations, *Elements) : 1;
  };
  const Expr FewAndLong =
      FewerThan(Tune.VeryFewIterations) && RowsHave(Tune.BlockThreads);
  // With a second parallel loop, or with no view, a thread for each iteration
  // may well coalesce.
  const Expr Long =
      RowsHave(Tune.MinSharedRow) &&
      (Tree.Band.size() == 1 && Elements ? 1 : FewerThan(Tune.FewIterations));
  return {canSpanBlocks(Facts, Heaviest)
              ? share(Facts, {Heaviest}, Tune.Slices, true, FewAndLong)
              : share(Facts, Shared, Tune.BlockThreads / WarpSize, false,
                      FewAndLong),
          share(Facts, Shared, 1, false, Long)};
}

} // namespace accel::gpu
