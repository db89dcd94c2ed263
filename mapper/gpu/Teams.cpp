// Kernels in which a team of threads shares each iteration's inner loops.

#include "gpu/Teams.h"

#include "gpu/Points.h"
#include "gpu/Shapes.h"
#include "gpu/TeamCode.h"
#include "support/Format.h"

#include <algorithm>

namespace accel::gpu {

/// A team for each iteration of the site's band, which runs \p Part of it.
static void build(Draft &Kernel, Team Members, const Nest &Part,
                  Slicing *Sliced = nullptr) {
  const KernelSite &Site = Kernel.Site;
  const Nest &Body = Site.Tree.child();
  Axes Tile;
  for (const Dimension *Dim : Kernel.Uses.byContiguity(Body, bandOf(Site.Tree)))
    Tile.push_back({.Dim = Dim});
  Members.Rank = Expr::variable(plan::ThreadIndex[Members.Adjacent ? 0 : 1]);
  Members.Index =
      Members.Count > 1
          ? Expr::variable(plan::ThreadIndex[Members.Adjacent ? 1 : 0])
          : 0;
  Kernel.Built.Threads[Members.Adjacent ? 0 : 1] = Members.Size;
  Kernel.Built.Threads[Members.Adjacent ? 1 : 0] = Members.Count;
  Tile.front().Threads = Members.Count;
  Tile.front().Lane = Members.Index;
  Kernel.Built.Summary =
      format("{}; {} threads share each iteration's inner loops",
             describe(Tile), Members.Size);
  reduceAcrossGrid(Kernel, TeamPoints);
  plan::Block Code = runOnTeam(
      Kernel, Members, withinGrid(Site.Here, Tile).at(dimensionsOf(Tile)), Part,
      TeamPoints, Sliced);
  Kernel.finish(
      forEachTile(Kernel, Site.Here, Tile, jam(std::move(Code), Tile)));
}

/// The same in two kernels, of which the first spreads \p Loop over more
/// blocks.
static void buildSliced(Draft &Kernel, const Team &Members, const Nest &Loop) {
  Slicing Sliced{Loop, Kernel};
  Draft First(Kernel.Site, Kernel.Uses);
  First.Narrow = true;
  First.Layers = Slicing::Slices;
  build(First, Members, Loop, &Sliced);
  First.Built.Summary += format(", in each of {} blocks", Slicing::Slices);
  append(Kernel.Before, First.launch());
  build(Kernel, Members, Kernel.Site.Tree.child(), &Sliced);
  // The slices' totals are indexed by block, so each block must have one tile.
  Kernel.When = Kernel.When && First.When && !Kernel.loopsOverTiles();
}

/// Whether \p Loop is a reduction that can run before all else in the site.
static bool canSlice(const KernelSite &Site, const Accesses &Uses,
                     const Nest &Loop) {
  if (Site.Tree.Type != Nest::Kind::Parallel ||
      Loop.Type != Nest::Kind::Reduction)
    return false;
  for (const Access *Own : Uses.of(Loop.Statements))
    for (const Access *Other : Uses.of(Site.Tree.Statements))
      if (Own->Source == Other->Source &&
          (Own->Ref->Writes || Other->Ref->Writes) &&
          std::ranges::count(Loop.Statements, Other->Id.Statement) == 0 &&
          std::ranges::count(Loop.Reduced, Own->Ref->Array) == 0)
        return false;
  const Scope AtPoint = Site.Here.at(bandOf(Site.Tree)).only(Loop.Statements);
  return std::ranges::all_of(Loop.Reduced, [&](unsigned Array) {
    return fitsAccumulators(AtPoint, Loop, Array);
  });
}

bool hasRequests(const KernelSite &Site) {
  const Region &Model = Site.Here.region();
  return !Model.TileSizes.empty() || !Model.ThreadCounts.empty() ||
         std::ranges::any_of(
             referencesOf(Model, Site.Tree.Statements), [&](ReferenceId Id) {
               return Model.Arrays[lookUp(Model, Id).Array].Requested >
                      Memory::Global;
             });
}

std::vector<Variant> teamVariants(const KernelSite &Site,
                                  const Accesses &Uses) {
  Draft Trial(Site, Uses);
  Trial.Reduced.insert(Site.Tree.Reduced.begin(), Site.Tree.Reduced.end());
  const Nest &Body = Site.Tree.child();
  const Nest *Inner =
      findAround(Body, heaviestStatement(Trial.Model, Body),
                 [&](const Nest &Each) { return isShared(Trial, Each); });
  if (!Inner || hasRequests(Site))
    return {};
  const Dimension &Outer = *Uses.byContiguity(Body, bandOf(Site.Tree)).front();
  const Dimension &Shared = *Uses.byContiguity(Body, bandOf(*Inner)).front();
  const Expr Points = iterationsOf(Site.Here, bandOf(Site.Tree));
  const Expr Length =
      iterationsOf(Site.Here.only(Inner->Statements), bandOf(*Inner));
  const bool Flat = isFlat(Trial, Body);
  const bool AlongRows =
      Uses.contiguity(Body, Shared) > Uses.contiguity(Body, Outer);
  const bool IsProduct = findCrossAxis(Trial, Outer);
  const int64_t Processors = Trial.Machine.Processors;

  std::vector<Variant> Result;
  auto Add = [&](const Expr &When, Team Members) {
    Result.push_back({When, [Members, &Body](Draft &Kernel) {
                        build(Kernel, Members, Body);
                      }});
  };
  // Along columns, adjacent threads must keep adjacent iterations.
  const Team Wide = Flat && !AlongRows
                        ? Team{.Size = 16, .Count = WarpSize, .Adjacent = false}
                        : Team{.Size = BlockThreads};
  if (Flat && canSlice(Site, Uses, *Inner))
    Result.push_back(
        {less(Points, Wide.Count * Processors) &&
             lessEqual(Slicing::Slices * Wide.Size * TeamPoints, Length),
         [Wide, Inner](Draft &Kernel) { buildSliced(Kernel, Wide, *Inner); }});
  if (AlongRows && !IsProduct) {
    Add(lessEqual(8 * BlockThreads, Length) ||
            (lessEqual(BlockThreads, Length) && less(Points, 4 * Processors)),
        {.Size = BlockThreads});
    Add(lessEqual(FewestShared, Length),
        {.Size = WarpSize, .Count = Flat ? 4 : 1});
    return Result;
  }
  // Tiles of a product reuse their operands, and so need fewer threads.
  Add(less(Points, Processors * (IsProduct || !Flat ? 8 : 512)) &&
          lessEqual(BlockThreads, Length),
      Wide);
  return Result;
}

} // namespace accel::gpu
