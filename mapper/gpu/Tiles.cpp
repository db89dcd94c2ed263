// Kernels in which each thread runs whole iterations of the parallel loops.

#include "gpu/Tiles.h"

#include "gpu/Copies.h"
#include "gpu/Locals.h"
#include "gpu/Reductions.h"
#include "gpu/Strips.h"
#include "gpu/Tables.h"
#include "support/Format.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

namespace {
/// What one iteration of the parallel loops runs, and keeps for itself.
struct Iteration {
  Iteration(Draft &Kernel);

  Dimensions Band;
  Nest Body;
  Scope AtPoint;
  StorageMap Locals;
  std::vector<PrivateTile> Privates;
  /// For all of those, if they can be in registers.
  std::optional<int64_t> Registers;
};
} // namespace

Iteration::Iteration(Draft &Kernel)
    : Band(isUnordered(Kernel.Site.Tree) ? bandOf(Kernel.Site.Tree)
                                         : Dimensions{}),
      Body(asSingleLoops(Band.empty() ? Kernel.Site.Tree
                                      : Kernel.Site.Tree.child())),
      AtPoint(Kernel.Site.Here.at(Band)),
      Locals(sizeLocals(AtPoint, Body, Kernel.Arrays)),
      Registers(registersFor(Kernel, Locals)) {
  // Locals must be private, so they have the first claim on the registers.
  Privates = choosePrivateTiles(
      Kernel, AtPoint, Body,
      registerBudget(Kernel.Machine, std::max(Kernel.threads(), BlockThreads)) -
          Registers.value_or(0));
  if (Registers)
    *Registers += registersFor(Privates);
}

static std::string summarize(const Draft &Kernel, const Shape &Sizes) {
  if (Sizes.Tile.empty())
    return "one thread, since no loop is parallel";
  std::string Text =
      format("{}, on {} threads", describe(Sizes.Tile), Kernel.threads());
  if (int64_t Points = pointsOf(Sizes.Tile); Points > 1)
    Text += format(" that each run {} iterations together", Points);
  if (Sizes.PassesBudget)
    Text += "; no register tile, since it would pass the budget";
  return Text;
}

static void build(Draft &Kernel, Shape Sizes) {
  const Scope &Here = Kernel.Site.Here;
  Axes &Tile = Sizes.Tile;
  assignThreads(Kernel, Tile);
  Kernel.Built.Summary = summarize(Kernel, Sizes);
  reduceAcrossGrid(Kernel, pointsOf(Tile));
  loadScalars(Kernel);
  placeConstantTables(Kernel, Tile);
  placeSharedTables(Kernel);

  Iteration Each(Kernel);
  placeLocals(Kernel, Each.Locals, pointsOf(Tile));
  placePrivateTiles(Kernel, Each.Privates, pointsOf(Tile));
  std::vector<SharedTile> Shared =
      chooseSharedTiles(Kernel, {.Tile = Tile, .Tree = Each.Body});
  placeSharedTiles(Kernel, Shared);

  const Scope InGrid = withinGrid(Here, Tile);
  const Scope InTile = withinTile(InGrid, Tile);
  bool Again = Kernel.loopsOverTiles() ||
               std::ranges::any_of(
                   Tile, [](const Axis &Along) { return Along.Repeats > 1; });
  Block Work = runTile(Kernel, Sizes, {InTile, InGrid.at(Each.Band)}, Each.Body,
                       Each.Privates, Again);
  Kernel.finish(forEachTile(
      Kernel, Here, Tile,
      aroundCopies(Kernel, InTile, Shared, std::move(Work), Again)));
}

std::vector<Variant> tiledVariants(const KernelSite &Site,
                                   const Accesses &Uses) {
  // The shapes are settled before any group gets a shared tile.
  Draft Trial(Site, Uses);
  Iteration Each(Trial);
  std::vector<Variant> Result;
  for (const Shape &Sizes : chooseShapes(Trial, Each.Band, Each.Registers))
    Result.push_back(
        {Sizes.When, [Sizes](Draft &Kernel) { build(Kernel, Sizes); }});
  return Result;
}

} // namespace accel::gpu
