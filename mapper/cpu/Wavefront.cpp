// Tiles of a permutable band, run diagonal by diagonal.
//
// No dependence runs backwards along any dimension of the band, so the tiles
// whose indices have the same sum are independent. Each launch runs one such
// diagonal. It spans two or three dimensions, and a task loops over the rest.

#include "cpu/Cpu.h"
#include "cpu/Interior.h"
#include "cpu/Task.h"

#include <algorithm>

namespace accel::cpu {

using plan::Block;

/// The last dimension of the band that runs along the rows of \p Statement's
/// largest array.
static size_t contiguousDimension(const Region &Model, const Nest &Tree,
                                  unsigned Statement) {
  size_t Result = Tree.Band.size() - 1;
  unsigned Rank = 0;
  for (const Reference &Ref : Model.Statements[Statement].References) {
    const Array &Of = Model.Arrays[Ref.Array];
    if (Ref.IsView || Of.isLocal() || Of.rank() <= Rank)
      continue;
    Rank = Of.rank();
    const isl::aff Column =
        interiorPiece(Ref).Subscripts.at(static_cast<int>(Rank) - 1);
    for (size_t D = 0; D < Tree.Band.size(); ++D)
      for (unsigned Loop = 0; Loop < Ref.Access.domain_tuple_dim(); ++Loop)
        if (coefficient(Column, Loop) != 0 &&
            coefficient(Tree.Band[D].Values.at(Statement), Loop) != 0)
          Result = D;
  }
  return Result;
}

/// Tiles are long along rows. Without lanes they are walked across the rows, so
/// they have no more of those than the prefetchers can follow.
static std::vector<int64_t> chooseSizes(const Facts &Given, const Nest &Tree,
                                        const Shape &Bundle, bool HasInterior) {
  const size_t Rank = Tree.Band.size();
  const unsigned Heaviest = heaviestStatement(Given.Model, Tree);
  std::vector<int64_t> Sizes(Rank, !Bundle.Lane ? 32 : Rank == 2 ? 64 : 16);
  Sizes[contiguousDimension(Given.Model, Tree, Heaviest)] =
      Bundle.Lane ? 2048 : 1024;
  // Loops inside the band's reuse the rows and columns of a square.
  if (dimensionsOf(Tree, Heaviest).size() > Rank)
    Sizes.assign(Rank, 64);
  // Only tiles away from every diagonal are interior, so these are small.
  if (HasInterior)
    Sizes.assign(Rank, 48);
  const std::vector<int64_t> &Requested = Given.Model.TileSizes;
  std::copy_n(Requested.begin(), std::min(Rank, Requested.size()),
              Sizes.begin());
  return Sizes;
}

namespace {
/// A dimension of the band, cut into Count tiles of Size from Begin.
struct Axis {
  Expr Begin;
  Expr Size;
  Expr Count;
};
} // namespace

/// Smaller tiles than \p Most, if there would be too few for the workers.
static Axis cutAxis(Draft &Kernel, const Range &Whole, int64_t Most,
                    Block &Host) {
  const Expr Size =
      Kernel.define(Host, "size",
                    min(max(ceilDiv(Whole.size(), variable(plan::Workers) * 2),
                            (Most + 7) / 8),
                        Most));
  const Expr Begin =
      Kernel.define(Host, "begin", floorDiv(Whole.Begin, Size) * Size);
  return {
      Begin, Size,
      Kernel.define(Host, "tiles", ceilDiv(max(Whole.End - Begin, 0), Size))};
}

/// Loops over aligned tiles of the band's dimensions from \p First on.
static Block loopOverRest(Draft &Kernel, const Scope &Here, const Nest &Tree,
                          const std::vector<int64_t> &Sizes, size_t First,
                          const BodyBuilder &Body) {
  if (First == Tree.Band.size())
    return Body(Here);
  const Range Whole = Here.range(Tree.Band[First]);
  const int64_t Size = Sizes[First];
  const std::string Origin = Kernel.fresh("tile");
  const Scope Tile = Here.within(Tree.Band[First], Origin, Size);
  return {plan::For{Origin, floorDiv(Whole.Begin, Size) * Size, Whole.End, Size,
                    plan::For::Hint::Plain,
                    loopOverRest(Kernel, Tile, Tree, Sizes, First + 1, Body)}};
}

Block mapWavefront(const KernelSite &Site) {
  const Nest &Tree = Site.Tree;
  Draft Kernel(Site);
  const Strategy Chosen = chooseStrategy(Kernel, {}, Tree.child());
  const std::vector<Nest> Interiors = findInteriorNests(Kernel, Tree);
  const std::vector<int64_t> Sizes =
      chooseSizes(Kernel, Tree, Chosen.dominant(), !Interiors.empty());

  KernelSite Allocated = Site;
  Block Host = Allocated.allocateLocals(Tree);
  const Places Where{Allocated.Global};

  const size_t Rank = std::clamp<size_t>(Tree.Band.size() - 1, 2, 3);
  std::vector<Axis> Axes;
  Expr Steps = 0;
  for (size_t D = 0; D < Rank; ++D) {
    Axes.push_back(
        cutAxis(Kernel, Site.Here.range(Tree.Band[D]), Sizes[D], Host));
    Steps = Steps + Axes.back().Count - 1;
  }
  Steps = Kernel.define(Host, "steps", Steps);

  // A task names all indices but the last, which is what the sum leaves.
  plan::For Diagonals{Kernel.fresh("diagonal"), 0, Steps + 1};
  const Expr Sum = variable(Diagonals.Variable);
  std::vector<Share> Shares;
  Expr Tasks = 1, Left = Sum;
  std::string Summary;
  for (size_t D = 0; D < Rank; ++D) {
    const auto &[Begin, Size, Count] = Axes[D];
    Expr Index = Left;
    if (D + 1 < Rank) {
      const Expr First = Kernel.define(Diagonals.Body, "first",
                                       max(Sum - (Steps - (Count - 1)), 0));
      const Expr Choices = Kernel.define(Diagonals.Body, "choices",
                                         max(min(Sum + 1, Count) - First, 1));
      Index = First + variable(plan::BlockIndex[0]) / Tasks % Choices;
      Left = Left - Index;
      Tasks = Tasks * Choices;
    }
    const Expr Start = Begin + Index * Size;
    Shares.push_back({&Tree.Band[D], {Start, Start + Size}, Sizes[D]});
    Summary += (D == 0 ? "tiles of " : ", ") + Tree.Band[D].Spelling;
  }
  Block Body = runShares(Kernel, Site.Here, Shares, [&](const Scope &Own) {
    return loopOverRest(Kernel, Own, Tree, Sizes, Rank, [&](const Scope &Tile) {
      Block Code = runTask(Kernel, Tile, {}, Chosen, Where);
      for (const Nest &Interior : Interiors)
        Code = preferInterior(Kernel, Tile, Interior, Where, std::move(Code));
      return Code;
    });
  });

  const Expr Work = Kernel.define(
      Host, "work", workOf(Site.Here, Chosen.dominant()) / max(Steps + 1, 1));
  Diagonals.Body.emplace_back(Kernel.finish(
      std::move(Body),
      Summary + " across workers, by diagonals" + describe(Chosen.dominant()),
      Tasks, Work, Sizes));
  Host.emplace_back(std::move(Diagonals));
  return limitCopies(Site, Kernel, std::move(Host));
}

} // namespace accel::cpu
