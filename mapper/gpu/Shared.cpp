// Tiles in shared memory: which are worth it, and how they are laid out.

#include "gpu/Shared.h"

#include "support/Format.h"

#include <algorithm>
#include <cmath>

namespace accel::gpu {

/// The unit in which global memory is read.
static constexpr int64_t SectorBytes = 32;

static Spans boxOf(const Stage &What) {
  Spans Result = boxOf(What.Tile);
  if (What.Strip)
    Result.push_back(boxOf(Axes{*What.Strip}).front());
  return Result;
}

/// Adds \p Next to a read-only tile that it overlaps or adjoins, if that saves
/// space; otherwise to the list.
static void merge(std::vector<SharedTile> &Tiles, SharedTile Next) {
  for (SharedTile &Each : Tiles) {
    if (Each.isContested() || Next.isContested() ||
        Each.array() != Next.array() ||
        Each.field().Offset != Next.field().Offset ||
        Each.field().Bytes != Next.field().Bytes)
      continue;
    std::optional<Footprint> Both = unite(Each.Elements, Next.Elements);
    if (Both &&
        Both->volume() <= Each.Elements.volume() + Next.Elements.volume()) {
      Each.Elements = *Both;
      std::ranges::copy(Next.Members, std::back_inserter(Each.Members));
      return;
    }
  }
  Tiles.push_back(std::move(Next));
}

/// Roughly how many distinct elements of \p Each one thread touches.
static double elementsPerThread(const Draft &Kernel, const Stage &What,
                                const SharedTile &Each) {
  std::set<int64_t> All;
  for (const Access *Member : Each.Members) {
    // An element's number in the tile, up to a constant.
    auto Number = [&](const auto &PartOf) {
      int64_t Sum = 0;
      for (size_t D = 0; D < Member->Subscripts.size(); ++D)
        Sum = Sum * Each.Elements.Sides[D].Size +
              PartOf(Member->Subscripts[D], D);
      return Sum;
    };
    std::set<int64_t> Own{Number([&](const Polynomial &Subscript, size_t D) {
      return Subscript.constant() -
             Each.Members.front()->Subscripts[D].constant();
    })};
    auto Extend = [&](const Dimension &Dim, int64_t Count) {
      const int64_t Step = Number([&](const Polynomial &Subscript, size_t) {
        return Subscript.slope(Dim.Name).value_or(0);
      });
      for (int64_t First : std::set(Own))
        for (int64_t Trip = 1; Step != 0 && Trip < Count; ++Trip)
          Own.insert(First + Trip * Step);
    };
    for (const Axis &Along : What.Tile)
      Extend(*Along.Dim, Along.Points);
    if (What.Strip)
      Extend(*What.Strip->Dim, What.Strip->Points);
    // A long loop adds none, or there would be no tile: in `w[k - j]`, a short
    // loop over k slides along with j.
    const unsigned S = Member->Id.Statement;
    for (const Dimension *Dim : dimensionsOf(What.Tree, S))
      if (Member->variesWith(*Dim) && Kernel.Uses.isShort(S, *Dim))
        Extend(*Dim, Kernel.Uses.window(S, *Dim)->Size);
    All.merge(Own);
  }
  return static_cast<double>(All.size());
}

/// Sets Readers and Uncoalesced, and says why a tile would not pay, or null.
static const char *appraise(const Draft &Kernel, const Stage &What,
                            SharedTile &Each) {
  const Axis &Adjacent = What.Tile.front();
  const int64_t Volume = Each.Elements.volume();
  Each.Readers = elementsPerThread(Kernel, What, Each) *
                 static_cast<double>(Kernel.threads()) /
                 static_cast<double>(Volume);
  bool Scattered = std::ranges::any_of(Each.Members, [&](const Access *Member) {
    return Member->changesRow(*Adjacent.Dim);
  });
  // The tile must have runs that fill a sector, and be mostly used.
  Each.Uncoalesced =
      Scattered && Each.Readers > 0.5 &&
      Volume / Adjacent.size() * Each.field().Bytes >= SectorBytes &&
      Each.Elements.Sides.back().Size > 1;
  if (Each.Uncoalesced)
    return nullptr;
  if (Each.Readers < 2 || Each.isContested())
    return Scattered ? "no reuse, and no long runs for a tile to coalesce"
           : Each.Members.size() > 1 && !Each.isContested()
               ? "already coalesced, and mostly reused in registers"
               : "no reuse and already coalesced";
  bool Looped = std::ranges::any_of(Each.Members, [&](const Access *Member) {
    return Kernel.Uses.trips(What.Tree, Member->Id.Statement) > 1;
  });
  if (!What.Strip && !Looped && Each.Members.size() <= 2)
    return "a thread reads it so seldom that the cache serves";
  return nullptr;
}

/// Widens the rows of \p Each to whole aligned vectors, where that is possible.
static void alignRows(const Draft &Kernel, SharedTile &Each) {
  const int64_t Bytes = Each.field().Bytes;
  const int64_t VectorBytes = Kernel.Machine.VectorBytes;
  if (Each.isContested() || !Kernel.Machine.UsePrivate ||
      VectorBytes % Bytes != 0 ||
      !Kernel.Arrays.at(Each.array()).Strides.back().is(Bytes))
    return;
  const int64_t Width = VectorBytes / Bytes;
  Span &Row = Each.Elements.Sides.back();
  Polynomial First(Row.First);
  for (const auto &Term : First.terms())
    if (Term.second % Width != 0)
      return;
  int64_t Before = First.constant() & (Width - 1);
  int64_t Size = (Before + Row.Size + Width - 1) / Width * Width;
  if (2 * Size > 3 * Row.Size)
    return;
  Row = {.First = Row.First - Before, .Size = Size};
  Each.Width = Width;
}

/// Pads the subscripts that differ within a warp, so that its threads meet in
/// different banks.
static std::vector<int64_t> paddingOf(const Stage &What,
                                      const SharedTile &Each) {
  constexpr int64_t BankBytes = 4;
  std::vector<int64_t> Result(Each.Elements.Sides.size() - 1);
  int64_t Unit = std::max(Each.Width * Each.field().Bytes, BankBytes);
  for (size_t D = 0; D < Result.size(); ++D) {
    // Half a warp reads four doubles from each of four rows for an mma.
    if (What.ForMma)
      Result[D] = SectorBytes;
    else
      for (const Axis &Along : axesInWarp(What.Tile))
        for (const Access *Member : Each.Members)
          if (Member->Subscripts[D].slope(Along.Dim->Name) != 0)
            Result[D] = Unit;
  }
  return Result;
}

std::vector<SharedTile> chooseSharedTiles(Draft &Kernel, const Stage &What) {
  if (What.Tile.empty())
    return {};
  std::vector<SharedTile> Result;
  for (const Group &Refs : copyableGroups(Kernel, What.Tree, Memory::Shared)) {
    auto Moves = [&](const Access *Each) {
      return !What.Strip || Each->variesWith(*What.Strip->Dim);
    };
    if (Refs.source().rank() == 0) {
      Kernel.Obstacles[{Refs.array(), Memory::Shared}] = "it is a scalar";
    } else if (std::optional<Footprint> Elements =
                   footprintOf(Kernel, Refs, What.Tree, boxOf(What))) {
      if (std::ranges::any_of(Refs.Members, Moves))
        merge(Result, {Refs, *Elements});
    } else {
      Kernel.Obstacles.try_emplace(
          {Refs.array(), Memory::Shared},
          "a block's part of it has no small constant size");
    }
  }
  auto Asked = [&](const SharedTile &Each) {
    return Kernel.isRequested(Each.array(), Memory::Shared);
  };
  std::multimap<std::pair<bool, double>, SharedTile, std::greater<>> ByMerit;
  for (SharedTile &Each : Result) {
    if (const char *Why = appraise(Kernel, What, Each); Why && !Asked(Each)) {
      Kernel.Obstacles[{Each.array(), Memory::Shared}] = Why;
      continue;
    }
    alignRows(Kernel, Each);
    Each.Copy =
        layOut(Each, Each.Elements, Memory::Shared, paddingOf(What, Each));
    // A scattered access fetches a sector for each element.
    double Saving = Each.Readers * (Each.Uncoalesced ? 8 : 1);
    ByMerit.emplace(std::pair(Asked(Each), Saving), std::move(Each));
  }
  Result.clear();
  for (auto &Entry : ByMerit)
    Result.push_back(std::move(Entry.second));
  return Result;
}

static std::string reasonFor(const SharedTile &Each) {
  if (Each.Readers >= 2)
    return format("read by {} threads each", std::lround(Each.Readers));
  return Each.Uncoalesced ? "so that its accesses coalesce"
                          : "as the place clause asks";
}

void placeSharedTiles(Draft &Kernel, std::vector<SharedTile> &Tiles,
                      const std::optional<Expr> &Half) {
  const int64_t VectorBytes = Kernel.Machine.VectorBytes;
  std::vector<SharedTile> Placed;
  for (SharedTile &Each : Tiles) {
    Expr Bytes = ceilDiv(Each.bytes(), VectorBytes) * VectorBytes;
    Each.Copy.Offset = Half.value_or(0) * Bytes + Each.Copy.Offset;
    Each.Copy.Buffer.Bytes = Bytes * (Half ? 2 : 1);
    std::string Shape = describe(Each.Copy.Sizes, Each.field().Type);
    if (Each.bytes() > Kernel.sharedBytesLeft()) {
      Kernel.Obstacles[{Each.array(), Memory::Shared}] =
          "a tile of " + Shape + " does not fit in shared memory";
      continue;
    }
    Kernel.declare(Each.source().Name, Each.Copy);
    if (!Each.isWritten())
      Kernel.ReadOnlyTiles.insert(Each.Copy.Buffer.Name);
    Kernel.explain(Each.array(), Memory::Shared,
                   format("{}, {}{}", Shape, reasonFor(Each),
                          Half ? ", double-buffered" : ""));
    for (const Access *Member : Each.Members) {
      Kernel.Copies[Member->Id] = Each.Copy;
      if (Member->Interior)
        Kernel.CopiedInInterior.insert(Member->Id);
    }
    Placed.push_back(std::move(Each));
  }
  Tiles = std::move(Placed);
}

} // namespace accel::gpu
